/* An ordinary OpenCL program that runs one workload on the first platform. It prints the workload's
 * name, the host's CPU seconds for the best run, and that run's seconds by the device's clock.
 * With -o it saves each buffer as FOLDER/N.bin, where N is the argument's number, and with -c it
 * fails unless its buffers agree with those in such a folder. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tests/opencl/witness/workloads.h"

struct session {
    struct arena arena;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    struct work work;
    cl_mem buffers[MAX_WORK_ARGUMENTS];
    uint8_t *contents[MAX_WORK_ARGUMENTS];
};

struct request {
    uint32_t scale, runs;
    const char *output, *reference; /* folders, or NULL */
};

struct times {
    double cpu, device;
};

static _Noreturn void give_up(const char *message)
{
    fprintf(stderr, "opencl_witness: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(cl_int code, const char *what)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "opencl_witness: OpenCL error %d\n", code);
        give_up(what);
    }
}

static void open_device(struct session *session)
{
    cl_platform_id platform = NULL;
    cl_int code = CL_SUCCESS;

    check(clGetPlatformIDs(1, &platform, NULL), "no platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session->device, NULL), "no device");
    session->context = clCreateContext(NULL, 1, &session->device, NULL, NULL, &code);
    check(code, "no context");
    session->queue =
        clCreateCommandQueue(session->context, session->device, CL_QUEUE_PROFILING_ENABLE, &code);
    check(code, "no queue");
}

static void build_kernel(struct session *session, const struct workload *workload)
{
    struct error error;
    const char *source =
        file_read_text(&session->arena, workload_source_path(&session->arena, workload), &error);
    static char log[1 << 16];
    cl_int code = CL_SUCCESS;

    if (!source)
        give_up(error.message);
    session->program = clCreateProgramWithSource(session->context, 1, &source, NULL, &code);
    check(code, "no program");
    code = clBuildProgram(session->program, 0, NULL, "", NULL, NULL);
    clGetProgramBuildInfo(session->program, session->device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                          NULL);
    check(code, log);
    session->kernel = clCreateKernel(session->program, workload->name, &code);
    check(code, "no kernel of the workload's name");
}

static void set_argument(struct session *session, uint32_t index)
{
    const struct work_argument *argument = &session->work.arguments[index];
    cl_int code = CL_SUCCESS;

    if (work_is_buffer(argument)) {
        session->contents[index] = work_buffer_contents(&session->arena, &session->work, index);
        session->buffers[index] = clCreateBuffer(session->context, 0, argument->size, NULL, &code);
        check(code, "no buffer");
        code = clSetKernelArg(session->kernel, index, sizeof(cl_mem), &session->buffers[index]);
    } else {
        code = clSetKernelArg(session->kernel, index, argument->size,
                              argument->kind == WORK_VALUE ? &argument->bits : NULL);
    }
    check(code, "an argument does not fit the kernel");
}

static void reset_buffers(const struct session *session)
{
    for (uint32_t i = 0; i < MAX_WORK_ARGUMENTS; i++) {
        if (session->buffers[i])
            check(clEnqueueWriteBuffer(session->queue, session->buffers[i], CL_TRUE, 0,
                                       session->work.arguments[i].size, session->contents[i], 0,
                                       NULL, NULL),
                  "cannot write a buffer");
    }
}

static double device_seconds(cl_event event, cl_profiling_info moment)
{
    cl_ulong nanoseconds = 0;
    check(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL),
          "no time");
    return (double)nanoseconds * 1e-9;
}

static struct times run_once(const struct session *session)
{
    const struct work *work = &session->work;
    cl_event event = NULL;

    reset_buffers(session);
    clock_t start = clock();
    check(clEnqueueNDRangeKernel(session->queue, session->kernel, work->grid[1] ? 2 : 1, NULL,
                                 work->grid, work->group, 0, NULL, &event),
          "cannot launch the kernel");
    check(clWaitForEvents(1, &event), "the kernel failed");
    struct times times = {(double)(clock() - start) / CLOCKS_PER_SEC};
    times.device = device_seconds(event, CL_PROFILING_COMMAND_END) -
                   device_seconds(event, CL_PROFILING_COMMAND_START);
    clReleaseEvent(event);
    return times;
}

static const char *buffer_path(struct session *session, const char *folder, uint32_t index)
{
    return arena_printf(&session->arena, "%s/%u.bin", folder, index);
}

static void save_or_compare(struct session *session, uint32_t index, const struct request *request)
{
    const struct work_argument *argument = &session->work.arguments[index];
    uint8_t *ours = session->contents[index];
    struct bytes theirs;
    struct error error;

    check(clEnqueueReadBuffer(session->queue, session->buffers[index], CL_TRUE, 0, argument->size,
                              ours, 0, NULL, NULL),
          "cannot read a buffer");
    if (request->output &&
        !file_write(buffer_path(session, request->output, index), ours, argument->size, &error))
        give_up(error.message);
    if (!request->reference)
        return;
    const char *path = buffer_path(session, request->reference, index);
    if (!file_read(&session->arena, path, &theirs, &error))
        give_up(error.message);
    if (theirs.size != argument->size || !work_buffers_agree(argument, ours, theirs.data))
        give_up(arena_printf(&session->arena, "argument %u differs from %s", index, path));
}

static void close_session(struct session *session)
{
    for (uint32_t i = 0; i < MAX_WORK_ARGUMENTS; i++) {
        if (session->buffers[i])
            clReleaseMemObject(session->buffers[i]);
    }
    clReleaseKernel(session->kernel);
    clReleaseProgram(session->program);
    clReleaseCommandQueue(session->queue);
    clReleaseContext(session->context);
    arena_free(&session->arena);
}

/* Some platforms compile at the first launch, so timing needs at least two runs. */
static void run(const struct workload *workload, const struct request *request)
{
    struct session session = {.work = workload->describe(request->scale)};
    struct times best = {INFINITY};

    open_device(&session);
    build_kernel(&session, workload);
    for (uint32_t i = 0; session.work.arguments[i].kind != WORK_END; i++)
        set_argument(&session, i);
    for (uint32_t i = 0; i < request->runs; i++) {
        struct times times = run_once(&session);
        best = times.cpu < best.cpu ? times : best;
    }
    printf("%s %.6f %.9f\n", workload->name, best.cpu, best.device);
    for (uint32_t i = 0; (request->output || request->reference) && i < MAX_WORK_ARGUMENTS; i++) {
        if (session.buffers[i])
            save_or_compare(&session, i, request);
    }
    close_session(&session);
}

static void list_workloads(void)
{
    for (uint32_t i = 0; workload_at(i); i++) {
        const struct workload *workload = workload_at(i);
        printf("%s\t%s\t%u\t%s\n", workload->folder, workload->name, workload->benchmark_scale,
               workload->stresses);
    }
}

int main(int argc, char **argv)
{
    const char *usage =
        "usage: opencl_witness [-s SCALE] [-r RUNS] [-o FOLDER] [-c FOLDER] NAME, or -l to list";
    struct request request = {.scale = 1, .runs = 1};

    for (int option; (option = getopt(argc, argv, "s:r:o:c:l")) != -1;) {
        if (option == 's') {
            request.scale = (uint32_t)strtoul(optarg, NULL, 10);
        } else if (option == 'r') {
            request.runs = (uint32_t)strtoul(optarg, NULL, 10);
        } else if (option == 'o') {
            request.output = optarg;
        } else if (option == 'c') {
            request.reference = optarg;
        } else if (option == 'l') {
            list_workloads();
            return EXIT_SUCCESS;
        } else {
            give_up(usage);
        }
    }
    const struct workload *workload = optind + 1 == argc ? workload_find(argv[optind]) : NULL;
    if (!workload || !request.scale || !request.runs)
        give_up(usage);
    run(workload, &request);
    return EXIT_SUCCESS;
}
