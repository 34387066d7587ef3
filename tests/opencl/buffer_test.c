/* Buffers through the OpenCL driver. */
#include <string.h>

#include "tests/opencl/host.h"

TEST(rectangles_follow_their_pitches)
{
    struct host host = host_open(0);
    char text[] = "................";
    const size_t origin[] = {1, 1, 0}, corner[] = {0, 0, 0}, region[] = {2, 2, 1};
    cl_mem buffer = host_buffer(&host, text, sizeof text);

    CHECK_CL(clEnqueueWriteBufferRect(host.queue, buffer, CL_FALSE, origin, corner, region, 4, 0, 3,
                                      0, "ab-cd-", 0, NULL, NULL));
    /* The columns interleave without touching. */
    CHECK_CL(clEnqueueCopyBufferRect(host.queue, buffer, buffer, origin, (size_t[]){3, 1, 0},
                                     (size_t[]){1, 2, 1}, 4, 0, 4, 0, 0, NULL, NULL));
    host_read(&host, buffer, text, sizeof text);
    CHECK_STRING(text, ".....aba.cdc....");

    CHECK_CODE(clEnqueueCopyBufferRect(host.queue, buffer, buffer, origin, corner, region, 4, 0, 4,
                                       0, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
    CHECK_CODE(clEnqueueReadBufferRect(host.queue, buffer, CL_TRUE,
                                       (size_t[]){0, SIZE_MAX / 4 + 1, 0}, corner, region, 4, 0, 0,
                                       0, text, 0, NULL, NULL),
               CL_INVALID_VALUE);
    clReleaseMemObject(buffer);
    host_close(&host);
}

TEST(a_sub_buffer_is_a_window_that_keeps_its_parent)
{
    struct host host = host_open(0);
    cl_mem parent = host_buffer(&host, NULL, 1024);
    char text[16] = "";
    cl_int code = CL_SUCCESS;

    clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4, 16}, &code);
    CHECK_CODE(code, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    cl_mem window = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){256, sizeof text}, NULL);
    CHECK_CL(clEnqueueFillBuffer(host.queue, parent, "xy", 2, 252, 10, 0, NULL, NULL));
    CHECK_CODE(clEnqueueCopyBuffer(host.queue, parent, window, 260, 0, 8, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
    clReleaseMemObject(parent);
    host_read(&host, window, text, sizeof text);
    CHECK_STRING(text, "xyxyxy");
    clReleaseMemObject(window);
    host_close(&host);
}

TEST(mapping_synchronises_the_hosts_own_memory)
{
    struct host host = host_open(0);
    char own[] = "abcdef", copy[sizeof own];
    cl_mem buffer = clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL);

    CHECK_CL(clEnqueueFillBuffer(host.queue, buffer, "-", 1, 2, 2, 0, NULL, NULL));
    char *mapped = clEnqueueMapBuffer(host.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 1, 4,
                                      0, NULL, NULL, NULL);
    REQUIRE(mapped == own + 1, "the mapping is not in the host's memory");
    CHECK_STRING(own, "ab--ef");
    mapped[0] = 'B';
    CHECK_CL(clEnqueueUnmapMemObject(host.queue, buffer, mapped, 0, NULL, NULL));
    CHECK_CODE(clEnqueueUnmapMemObject(host.queue, buffer, mapped, 0, NULL, NULL),
               CL_INVALID_VALUE);
    host_read(&host, buffer, copy, sizeof copy);
    CHECK_STRING(copy, "aB--ef");
    clReleaseMemObject(buffer);
    host_close(&host);
}

static void note_first(cl_mem buffer, void *order)
{
    (void)buffer;
    *strchr(order, '\0') = '1';
}

static void note_second(cl_mem buffer, void *order)
{
    (void)buffer;
    *strchr(order, '\0') = '2';
}

TEST(destructors_wait_for_commands_and_run_in_reverse)
{
    struct host host = host_open(0);
    cl_mem buffer = host_buffer(&host, NULL, 4);
    cl_event gate = clCreateUserEvent(host.context, NULL);
    char order[4] = "";

    CHECK_CL(clSetMemObjectDestructorCallback(buffer, note_first, order));
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, note_second, order));
    CHECK_CL(clEnqueueFillBuffer(host.queue, buffer, "-", 1, 0, 4, 1, &gate, NULL));
    clReleaseMemObject(buffer);
    CHECK_STRING(order, "");
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_STRING(order, "21");
    clReleaseEvent(gate);
    host_close(&host);
}

TEST(calls_of_later_versions_fail)
{
    struct host host = host_open(0);
    cl_int code = CL_SUCCESS;

    CHECK(!clSVMAlloc(host.context, CL_MEM_READ_WRITE, 4, 0), "there is shared memory");
    CHECK(!clCreatePipe(host.context, 0, 4, 1, NULL, &code), "there is a pipe");
    CHECK_CODE(code, CL_INVALID_OPERATION);
    host_close(&host);
}
