/* Kernel objects and their arguments. */
#include <stdio.h>

#include "frontend/opencl/icd.h"

static void destroy(void *object)
{
    cl_kernel kernel = object;

    kernel->program->kernel_count--;
    object_release(kernel->program);
}

static cl_kernel create(cl_program program, const struct kernel *entry)
{
    cl_kernel kernel =
        object_create(OBJECT_KERNEL, sizeof *kernel, program->object.context, destroy);
    struct arena *arena = &kernel->object.arena;

    program->kernel_count++;
    kernel->program = object_retain(program);
    kernel->kernel = entry;
    kernel->argument_count = kernel_parameter_count(entry);
    kernel->arguments = arena_array(arena, struct kernel_argument, kernel->argument_count);
    return kernel;
}

static cl_int check_executable(cl_program program)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    return program->code ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    cl_int code = check_executable(program);

    if (code || !name)
        return icd_result(NULL, code ? code : CL_INVALID_VALUE, code_out);
    array_foreach (entry, &program->executable.kernels) {
        if (strcmp(entry->name, name) == 0)
            return icd_result(create(program, entry), CL_SUCCESS, code_out);
    }
    return icd_result(NULL, CL_INVALID_KERNEL_NAME, code_out);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count_out)
{
    ENTER_DRIVER;
    cl_int code = check_executable(program);

    if (code)
        return code;
    cl_uint count = program->executable.kernels.count;
    if (kernels && room < count)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; kernels && i < count; i++)
        kernels[i] = create(program, &program->executable.kernels.items[i]);
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

static cl_int check_argument(const struct kernel_arg *arg, size_t size, const void *value)
{
    switch (kernel_parameter_kind(arg)) {
    case PARAMETER_VALUE:
        if (size != arg->size)
            return CL_INVALID_ARG_SIZE;
        return value ? CL_SUCCESS : CL_INVALID_ARG_VALUE;
    case PARAMETER_BUFFER:
        if (size != sizeof(cl_mem))
            return CL_INVALID_ARG_SIZE;
        cl_mem buffer = value ? *(const cl_mem *)value : NULL;
        return !buffer || object_is(buffer, OBJECT_BUFFER) ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
    case PARAMETER_LOCAL:
        if (value)
            return CL_INVALID_ARG_VALUE;
        return size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
    default:
        if (size != sizeof(void *))
            return CL_INVALID_ARG_SIZE;
        return strcmp(arg->kind, "sampler") == 0 ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT;
    }
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    ENTER_DRIVER;
    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->argument_count)
        return CL_INVALID_ARG_INDEX;
    const struct kernel_arg *arg = &kernel->kernel->args.items[index];
    cl_int code = check_argument(arg, size, value);
    if (code)
        return code;

    struct kernel_argument *argument = &kernel->arguments[index];
    enum parameter_kind kind = kernel_parameter_kind(arg);
    argument->is_set = true;
    argument->size = MIN(size, UINT32_MAX);
    if (kind == PARAMETER_LOCAL)
        return CL_SUCCESS;
    if (!argument->bytes)
        argument->bytes = arena_alloc(&kernel->object.arena, size);
    argument->buffer = kind == PARAMETER_BUFFER && value ? *(const cl_mem *)value : NULL;
    uint64_t address = argument->buffer ? argument->buffer->address : 0;
    memcpy(argument->bytes, kind == PARAMETER_BUFFER ? &address : value, size);
    return CL_SUCCESS;
}

void kernel_snapshot(struct arena *arena, cl_kernel kernel, struct launch *launch)
{
    struct launch_argument *arguments =
        arena_array(arena, struct launch_argument, kernel->argument_count);

    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const struct kernel_argument *argument = &kernel->arguments[i];
        arguments[i].size = argument->size;
        if (argument->bytes)
            arguments[i].bytes = arena_copy(arena, argument->bytes, argument->size);
    }
    launch->program = &kernel->program->executable;
    launch->code = kernel->program->code;
    launch->kernel = kernel->kernel;
    launch->arguments = arguments;
    launch->argument_count = kernel->argument_count;
}

uint64_t kernel_lds_bytes(cl_kernel kernel)
{
    struct arena arena = {0};
    struct launch launch = {0};

    kernel_snapshot(&arena, kernel, &launch);
    uint64_t bytes = launch_lds_bytes(&launch);
    arena_free(&arena);
    return bytes;
}

static cl_int answer_attributes(struct query query, const struct kernel *kernel)
{
    char text[64] = "";

    if (kernel->group_size[0])
        snprintf(text, sizeof text, "reqd_work_group_size(%u,%u,%u)", kernel->group_size[0],
                 kernel->group_size[1], kernel->group_size[2]);
    return answer_string(query, text);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                       size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_string(query, kernel->kernel->name);
    case CL_KERNEL_NUM_ARGS:
        return answer_uint(query, kernel->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return answer_uint(query, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return answer_pointer(query, kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return answer_pointer(query, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return answer_attributes(query, kernel->kernel);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct kernel_arg *arg)
{
    if (strcmp(arg->address_space, "global") == 0)
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (strcmp(arg->address_space, "constant") == 0)
        return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    return strcmp(arg->address_space, "local") == 0 ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                                    : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                          void *value, size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->argument_count)
        return CL_INVALID_ARG_INDEX;
    const struct kernel_arg *arg = &kernel->kernel->args.items[index];
    cl_program program = kernel->program;
    if (!*arg->name || (program->source && !strstr(program->options, "-cl-kernel-arg-info")))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_KERNEL_ARG_NAME:
        return answer_string(query, arg->name);
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_string(query, arg->type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer_uint(query, address_qualifier(arg));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer_uint(query, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer_ulong(query, (arg->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                                       (arg->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                                       (arg->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(kernel, OBJECT_KERNEL))
        return CL_INVALID_KERNEL;
    if (device && device != &icd_device)
        return CL_INVALID_DEVICE;
    const uint32_t *required = kernel->kernel->group_size;
    const size_t compiled_size[] = {required[0], required[1], required[2]};
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return answer_size(query, MIN(kernel_group_limit(kernel->kernel), DEVICE_GROUP_LIMIT));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer_bytes(query, compiled_size, sizeof compiled_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer_ulong(query, kernel_lds_bytes(kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer_size(query, WAVE_LANES);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return answer_ulong(query, kernel->kernel->scratch_bytes);
    default:
        return CL_INVALID_VALUE;
    }
}
