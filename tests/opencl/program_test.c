/* Building, linking and caching programs in the OpenCL driver. */
#include <malloc.h>
#include <stdlib.h>

#include "tests/opencl/host.h"
#include "util/array.h"

/* Runs the program's kernel, releases the program, and returns the int that the kernel stored. */
static cl_int result_of(const struct host *host, cl_program program)
{
    cl_mem buffer = host_buffer(host, NULL, sizeof(cl_int));
    cl_kernel kernel = host_kernel_of(program, buffer);
    cl_int result = 0;

    CHECK_CL(clEnqueueTask(host->queue, kernel, 0, NULL, NULL));
    host_read(host, buffer, &result, sizeof result);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    return result;
}

static cl_int build_and_run(const struct host *host, const char *source, const char *options)
{
    cl_program program = host_program(host, source);

    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    REQUIRE(code == CL_SUCCESS, "%s", host_build_log(host, program));
    return result_of(host, program);
}

TEST(a_failed_build_leaves_a_log)
{
    struct host host = host_open(0);
    cl_program program = host_program(&host, "\nkernel void test(global int *a) { *a = oops; }");
    cl_int code = CL_SUCCESS;

    CHECK_CODE(clBuildProgram(program, 0, NULL, "-fplugin=x.so", NULL, NULL),
               CL_INVALID_BUILD_OPTIONS);
    CHECK_CODE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    CHECK_CONTAINS(host_build_log(&host, program), ":2:40: error: use of undeclared identifier");
    clCreateKernel(program, "test", &code);
    CHECK_CODE(code, CL_INVALID_PROGRAM_EXECUTABLE);

    CHECK_CL(clBuildProgram(program, 0, NULL, "-D oops=\"(3 + 4)\"", NULL, NULL));
    CHECK_EQUAL(result_of(&host, program), 7);
    host_close(&host);
}

TEST(the_cache_tells_options_and_headers_apart)
{
    static const char source[] = "kernel void test(global int *a) { *a = N; }";
    struct host host = host_open(0);
    const char *cache = test_path("the cache");
    const char *including =
        arena_printf(test_arena(), "#include \"%s\"\n%s", test_file("n.h", "#define N 3"), source);

    setenv("GCNSIM_CACHE", cache, true);
    CHECK_EQUAL(build_and_run(&host, source, "-DN=1"), 1);
    CHECK_EQUAL(build_and_run(&host, source, "-DN=2"), 2);
    CHECK_EQUAL(build_and_run(&host, including, NULL), 3);
    test_file("n.h", "#define N 4");
    CHECK_EQUAL(build_and_run(&host, including, NULL), 4);

    setenv("TMPDIR", "/nonexistent", true); /* clang cannot link without one */
    CHECK_EQUAL(build_and_run(&host, source, "-DN=1"), 1);
    unsetenv("TMPDIR");
    CHECK_EQUAL(test_shell("truncate -s 40 '%s'/*", cache).status, 0);
    CHECK_EQUAL(build_and_run(&host, source, "-DN=2"), 2);
    unsetenv("GCNSIM_CACHE");
    host_close(&host);
}

/* Releases the program, and returns a new one made from its binary. */
static cl_program through_binary(const struct host *host, cl_program program)
{
    size_t size = 0;

    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = arena_alloc(test_arena(), size);
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    clReleaseProgram(program);
    return clCreateProgramWithBinary(host->context, 1, &host->device, &size, &binary, NULL, NULL);
}

TEST(objects_and_libraries_link)
{
    struct host host = host_open(0);
    const char *header_name = "lib/cube.h";
    cl_program header = host_program(&host, "int cube(int x);");
    cl_program callee = host_program(&host, "int cube(int x) { return pown((float)x, 3) + 0.5f; }");
    cl_program parts[2] = {host_program(
        &host, "#include \"lib/cube.h\"\n"
               "kernel void test(global int *a) { *a = cube(get_global_size(0) + 2); }")};
    cl_int code = CL_SUCCESS;

    CHECK_CL(clCompileProgram(parts[0], 0, NULL, NULL, 1, &header, &header_name, NULL, NULL));
    CHECK_CL(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    parts[0] = through_binary(&host, parts[0]);
    parts[1] =
        clLinkProgram(host.context, 0, NULL, "-create-library", 1, &callee, NULL, NULL, NULL);

    cl_program lacking = clLinkProgram(host.context, 0, NULL, NULL, 1, parts, NULL, NULL, &code);
    CHECK_CODE(code, CL_LINK_PROGRAM_FAILURE);
    CHECK_CONTAINS(host_build_log(&host, lacking), "cube");
    cl_program whole = clLinkProgram(host.context, 0, NULL, NULL, 2, parts, NULL, NULL, &code);
    REQUIRE(code == CL_SUCCESS, "%s", host_build_log(&host, whole));
    whole = through_binary(&host, whole);
    CHECK_CL(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
    CHECK_EQUAL(result_of(&host, whole), 27);

    const cl_program rest[] = {header, callee, parts[0], parts[1], lacking};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        clReleaseProgram(rest[i]);
    host_close(&host);
}

TEST(a_fault_fails_its_event_and_not_the_device)
{
    struct host host = host_open(0);
    cl_kernel kernel = host_kernel(&host, "kernel void test(global int *a) { *a = 1; }", NULL);
    cl_event event = NULL;

    CHECK_CL(clEnqueueTask(host.queue, kernel, 0, NULL, &event));
    CHECK_CODE(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_CODE(clFinish(host.queue), CL_OUT_OF_RESOURCES);
    clReleaseEvent(event);
    clReleaseKernel(kernel);
    CHECK_EQUAL(build_and_run(&host, "kernel void test(global int *a) { *a = 1; }", NULL), 1);
    host_close(&host);
}

TEST(the_device_is_no_more_than_it_says)
{
    struct host host = host_open(0);
    cl_program program = host_program(
        &host,
        "#ifdef cl_khr_3d_image_writes\n#error\n#endif\n"
        "kernel __attribute__((reqd_work_group_size(32, 16, 1))) void test(global int *a) {}");
    cl_mem buffer = host_buffer(&host, NULL, 4);
    const size_t size[] = {32, 16};
    cl_int code = 0;

    CHECK_CODE(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL),
               CL_INVALID_BUILD_OPTIONS);
    CHECK_CL(clCompileProgram(program, 0, NULL, "-cl-std=CL1.1", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(host.context, 0, NULL, "-cl-no-signed-zeroes", 1, &program,
                                      NULL, NULL, &code);
    REQUIRE(code == CL_SUCCESS, "linking gave %d", code);
    cl_kernel kernel = host_kernel_of(linked, buffer);
    CHECK_CODE(clEnqueueNDRangeKernel(host.queue, kernel, 2, NULL, size, size, 0, NULL, NULL),
               CL_INVALID_WORK_GROUP_SIZE);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
    host_close(&host);
}

TEST(rebuilding_keeps_no_memory)
{
    struct host host = host_open(0);
    cl_program program = host_program(&host, "kernel void test(global int *a) { *a = 1; }");
    cl_mem buffer = host_buffer(&host, NULL, 4);
    size_t before = 0;

    setenv("GCNSIM_CACHE", test_path("cache"), true);
    for (uint32_t i = 0; i < 100; i++) {
        before = i == 10 ? mallinfo2().uordblks : before;
        CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        clRetainProgram(program);
        cl_kernel kernel = host_kernel_of(program, buffer);
        CHECK_CL(clEnqueueTask(host.queue, kernel, 0, NULL, NULL));
        clReleaseKernel(kernel);
    }
    CHECK(mallinfo2().uordblks < before + 65536, "%zu bytes more", mallinfo2().uordblks - before);
    unsetenv("GCNSIM_CACHE");
    clReleaseMemObject(buffer);
    clReleaseProgram(program);
    host_close(&host);
}
