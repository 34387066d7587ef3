/* Commands that run kernels. */
#include "frontend/opencl/icd.h"

struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

/* A pointer does not tell which sub-buffer it came from, so stores to a buffer may go as far as the
 * last of its parts that the kernel was given to write. */
static size_t writable_end(cl_event command, cl_mem root)
{
    size_t end = 0;

    array_foreach (object, &command->held) {
        cl_mem part = *object;
        if (object_is(part, OBJECT_BUFFER) && buffer_root(part) == root &&
            !(part->flags & CL_MEM_READ_ONLY))
            end = MAX(end, part->origin + part->size);
    }
    return end ? end : root->size;
}

static cl_int execute_launch(cl_event command)
{
    array_foreach (object, &command->held) {
        if (!object_is(*object, OBJECT_BUFFER))
            continue;
        cl_mem root = buffer_root(*object);
        memory_set_bound(&icd_gpu()->gpu->memory, root->address, writable_end(command, root));
    }
    return icd_launch(command->object.context, command->data);
}

static cl_int check_kernel(cl_kernel kernel, cl_context context)
{
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->object.context != context)
        return CL_INVALID_CONTEXT;
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const struct kernel_argument *argument = &kernel->arguments[i];
        if (!argument->is_set || (argument->buffer && !object_is(argument->buffer, OBJECT_BUFFER)))
            return CL_INVALID_KERNEL_ARGS;
    }
    return kernel_lds_bytes(kernel) > target_lds_limit(icd_target()) ? CL_OUT_OF_RESOURCES
                                                                     : CL_SUCCESS;
}

static cl_int check_range(const struct range *range, const struct kernel *kernel)
{
    if (range->dimensions < 1 || range->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    if (!range->global)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    for (cl_uint axis = 0; axis < range->dimensions; axis++) {
        size_t global = range->global[axis], local = range->local ? range->local[axis] : 1;
        if (global == 0 || global > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (range->offset && range->offset[axis] > SIZE_MAX - global)
            return CL_INVALID_GLOBAL_OFFSET;
        if (local > DEVICE_GROUP_LIMIT)
            return CL_INVALID_WORK_ITEM_SIZE;
        if (local == 0 || global % local)
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    return !range->local && kernel->group_size[0] ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static cl_int shape_launch(const struct range *range, struct launch *launch)
{
    struct error error;

    launch->dimensions = range->dimensions;
    for (cl_uint axis = 0; axis < 3; axis++) {
        bool used = axis < range->dimensions;
        launch->grid[axis] = used ? (uint32_t)range->global[axis] : 1;
        launch->group[axis] = used && range->local ? (uint32_t)range->local[axis] : 1;
        launch->global_offset[axis] = used && range->offset ? range->offset[axis] : 0;
    }
    if (!range->local)
        kernel_choose_group(launch->kernel, launch->grid, launch->group);
    return launch->group[0] * launch->group[1] * launch->group[2] <= DEVICE_GROUP_LIMIT &&
                   kernel_check_group(launch->kernel, launch->group, &error)
               ? CL_SUCCESS
               : CL_INVALID_WORK_GROUP_SIZE;
}

static cl_int submit_launch(struct request request, cl_kernel kernel, struct range range)
{
    ENTER_DRIVER;
    cl_int code = request_check(&request);

    if (code || (code = check_kernel(kernel, request.queue->object.context)) ||
        (code = check_range(&range, kernel->kernel)))
        return code;
    struct launch shape = {.kernel = kernel->kernel};
    if ((code = shape_launch(&range, &shape)))
        return code;

    cl_event command = command_create(&request, execute_launch, &shape, sizeof shape);
    kernel_snapshot(&command->object.arena, kernel, command->data);
    command_hold(command, kernel);
    for (cl_uint i = 0; i < kernel->argument_count; i++)
        command_hold(command, kernel->arguments[i].buffer);
    return command_submit(&request, command);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct request request = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, waits, event};
    return submit_launch(request, kernel, (struct range){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    const size_t one = 1;
    struct request request = {queue, CL_COMMAND_TASK, wait_count, waits, event};
    return submit_launch(request, kernel, (struct range){1, NULL, &one, &one});
}
