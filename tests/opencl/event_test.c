/* The order of commands, events, callbacks and threads in the OpenCL driver. */
#include <pthread.h>

#include "tests/opencl/host.h"
#include "util/bits.h"

static const char add_source[] = "kernel void test(global int *sum, int term)"
                                 "{ atomic_add(sum, term); }";

static cl_int status_of(cl_event event)
{
    cl_int status = 0;
    CHECK_CL(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static cl_int add(const struct host *host, cl_kernel kernel, cl_int term, cl_event wait,
                  cl_event *event)
{
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof term, &term));
    return clEnqueueTask(host->queue, kernel, wait != NULL, wait ? &wait : NULL, event);
}

static void *open_gate(void *gate)
{
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

TEST(a_user_event_holds_back_the_queue_with_its_arguments)
{
    struct host host = host_open(0);
    cl_mem buffer = host_buffer(&host, NULL, sizeof(cl_int));
    cl_kernel kernel = host_kernel(&host, add_source, buffer);
    cl_event gate = clCreateUserEvent(host.context, NULL), second = NULL;
    cl_int sum = 0;
    pthread_t thread;

    CHECK_CL(add(&host, kernel, 1, gate, NULL));
    CHECK_CL(add(&host, kernel, 20, NULL, &second));
    clReleaseKernel(kernel);
    CHECK_CODE(status_of(second), CL_QUEUED);
    pthread_create(&thread, NULL, open_gate, gate);
    host_read(&host, buffer, &sum, sizeof sum);
    pthread_join(thread, NULL);
    CHECK_EQUAL(sum, 21);
    CHECK_CODE(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);

    clReleaseEvent(second);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    host_close(&host);
}

static void record_status(cl_event event, cl_int status, void *seen)
{
    CHECK_CODE(status_of(event), status); /* a callback may call OpenCL */
    *(cl_int *)seen = status;
}

TEST(out_of_order_commands_stop_only_at_barriers)
{
    struct host host = host_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = host_buffer(&host, NULL, 4);
    cl_event gate = clCreateUserEvent(host.context, NULL), events[3];
    char text[4] = "";
    cl_int seen = CL_QUEUED;

    CHECK_CL(clEnqueueFillBuffer(host.queue, buffer, "a", 1, 0, 1, 1, &gate, &events[0]));
    CHECK_CL(clEnqueueFillBuffer(host.queue, buffer, "b", 1, 0, 2, 0, NULL, &events[1]));
    CHECK_CL(clEnqueueBarrierWithWaitList(host.queue, 0, NULL, NULL));
    CHECK_CL(clEnqueueFillBuffer(host.queue, buffer, "c", 1, 2, 1, 0, NULL, &events[2]));
    CHECK_CL(clSetEventCallback(events[0], CL_COMPLETE, record_status, &seen));
    CHECK_CODE(status_of(events[1]), CL_COMPLETE);
    CHECK_CODE(status_of(events[2]), CL_QUEUED);

    CHECK_CL(clSetUserEventStatus(gate, -1));
    CHECK_CODE(seen, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_CODE(clWaitForEvents(3, events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    host_read(&host, buffer, text, sizeof text);
    CHECK_STRING(text, "bbc");

    for (uint32_t i = 0; i < 3; i++)
        clReleaseEvent(events[i]);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    host_close(&host);
}

struct chain {
    cl_command_queue queue;
    uint32_t links_left, depth, deepest;
};

static void add_link(cl_event done, cl_int status, void *context)
{
    struct chain *chain = context;
    cl_event next = NULL;

    (void)done, (void)status;
    if (--chain->links_left == 0)
        return;
    chain->depth++;
    chain->deepest = MAX(chain->deepest, chain->depth);
    CHECK_CL(clEnqueueMarkerWithWaitList(chain->queue, 0, NULL, &next));
    CHECK_CL(clSetEventCallback(next, CL_COMPLETE, add_link, chain));
    clReleaseEvent(next);
    chain->depth--;
}

TEST(a_chain_of_callbacks_does_not_nest)
{
    struct host host = host_open(0);
    struct chain chain = {host.queue, .links_left = 100};

    add_link(NULL, CL_COMPLETE, &chain);
    CHECK_EQUAL(chain.links_left, 0);
    CHECK_EQUAL(chain.deepest, 2); /* the first link is not a callback */
    host_close(&host);
}

static cl_ulong nanoseconds_for(const struct host *host, cl_kernel kernel, size_t items)
{
    cl_ulong start = 0, end = 0;
    cl_event event = NULL;

    CHECK_CL(clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
    CHECK_CL(
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK_CL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    clReleaseEvent(event);
    return end - start;
}

TEST(profiling_gives_simulated_time)
{
    struct host host = host_open(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = host_buffer(&host, NULL, 1 << 20);
    cl_kernel kernel =
        host_kernel(&host, "kernel void test(global int *a) { a[get_global_id(0)] = 1; }", buffer);

    cl_ulong small = nanoseconds_for(&host, kernel, 64);
    cl_ulong large = nanoseconds_for(&host, kernel, 1 << 18);
    /* Fiji's 512 GB/s take 2 us for the megabyte; simulating it takes the host milliseconds. */
    CHECK(small > 0 && large > small + 2000 && large < 100000, "%lu and %lu ns", small, large);

    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    host_close(&host);
}

enum { THREADS = 4, LAUNCHES = 50 };

struct adder {
    cl_command_queue queue;
    cl_kernel kernel;
};

static void *keep_adding(void *context)
{
    const struct adder *adder = context;

    for (uint32_t i = 0; i < LAUNCHES; i++) {
        cl_event event = NULL;
        clEnqueueTask(adder->queue, adder->kernel, 0, NULL, &event);
        clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    return NULL;
}

TEST(threads_share_a_queue)
{
    struct host host = host_open(0);
    cl_mem buffer = host_buffer(&host, NULL, sizeof(cl_int));
    struct adder adder = {host.queue, host_kernel(&host, add_source, buffer)};
    pthread_t threads[THREADS];
    cl_int sum = 0;

    CHECK_CL(add(&host, adder.kernel, 1, NULL, NULL));
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, keep_adding, &adder);
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    host_read(&host, buffer, &sum, sizeof sum);
    CHECK_EQUAL(sum, 1 + THREADS * LAUNCHES);

    clReleaseKernel(adder.kernel);
    clReleaseMemObject(buffer);
    host_close(&host);
}
