/* The OpenCL calls that every test of the driver starts and ends with. */
#include "tests/opencl/host.h"

#include <stdlib.h>

struct host host_open(cl_command_queue_properties properties)
{
    struct host host = {0};
    cl_platform_id platform = NULL;

    setenv("OCL_ICD_VENDORS", OPENCL_DRIVER, true);
    REQUIRE(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS, "cannot load " OPENCL_DRIVER);
    CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, NULL);
    host.queue = clCreateCommandQueue(host.context, host.device, properties, NULL);
    REQUIRE(host.queue, "no queue");
    return host;
}

void host_close(struct host *host)
{
    cl_uint references = 0;

    CHECK_CL(clReleaseCommandQueue(host->queue));
    CHECK_CL(clGetContextInfo(host->context, CL_CONTEXT_REFERENCE_COUNT, sizeof references,
                              &references, NULL));
    CHECK_EQUAL(references, 1);
    CHECK_CL(clReleaseContext(host->context));
}

cl_mem host_buffer(const struct host *host, const void *contents, size_t size)
{
    cl_mem buffer = clCreateBuffer(host->context, contents ? CL_MEM_COPY_HOST_PTR : 0, size,
                                   (void *)contents, NULL);
    REQUIRE(buffer, "no buffer");
    return buffer;
}

void host_read(const struct host *host, cl_mem buffer, void *bytes, size_t size)
{
    CHECK_CL(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
}

cl_program host_program(const struct host *host, const char *source)
{
    return clCreateProgramWithSource(host->context, 1, &source, NULL, NULL);
}

const char *host_build_log(const struct host *host, cl_program program)
{
    size_t size = 0;

    CHECK_CL(clGetProgramBuildInfo(program, host->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = arena_alloc(test_arena(), size + 1);
    CHECK_CL(clGetProgramBuildInfo(program, host->device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    return log;
}

cl_kernel host_kernel_of(cl_program program, cl_mem buffer)
{
    cl_kernel kernel = clCreateKernel(program, "test", NULL);

    REQUIRE(kernel, "no kernel");
    CHECK_CL(clReleaseProgram(program));
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

cl_kernel host_kernel(const struct host *host, const char *source, cl_mem buffer)
{
    cl_program program = host_program(host, source);

    cl_int code = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    REQUIRE(code == CL_SUCCESS, "%s", host_build_log(host, program));
    return host_kernel_of(program, buffer);
}
