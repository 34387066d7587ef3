/* Programs: where they come from, and what they say of themselves. */
#include "frontend/opencl/icd.h"
#include "isa/elf.h"
#include "util/text.h"

#define BITCODE_MAGIC "BC\xc0\xde"

void program_clear_binary(cl_program program)
{
    if (program->code)
        device_unload(icd_gpu(), program->code);
    program->code = 0;
    program->executable = (struct program){0};
    program->binary = (struct bytes){0};
    program->binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
}

static void destroy(void *object)
{
    cl_program program = object;

    program_clear_binary(program);
    arena_free(&program->build_arena);
}

cl_program program_create(cl_context context)
{
    cl_program program = object_create(OBJECT_PROGRAM, sizeof *program, context, destroy);

    program->status = CL_BUILD_NONE;
    return program;
}

static bool load(cl_program program, struct bytes binary, struct error *error)
{
    struct settings settings = {.gpu.target = *icd_target()};

    if (program_read_elf(&program->build_arena, binary, &program->executable, error) &&
        settings_adopt_target(&settings, &program->executable, error))
        program->code = device_load(icd_gpu(), &program->executable, 0, error);
    return program->code;
}

bool program_set_binary(cl_program program, struct bytes binary, struct error *error)
{
    size_t magic_size = strlen(BITCODE_MAGIC);
    bool is_bitcode = binary.size > magic_size && !memcmp(binary.data, BITCODE_MAGIC, magic_size);

    if (!is_bitcode && !load(program, binary, error))
        return false;
    program->binary = binary;
    program->binary_type =
        is_bitcode ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return true;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    if (!count || !strings)
        return icd_result(NULL, CL_INVALID_VALUE, code_out);
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return icd_result(NULL, CL_INVALID_VALUE, code_out);
    }

    cl_program program = program_create(context);
    struct text source = {.arena = &program->object.arena};
    for (cl_uint i = 0; i < count; i++) {
        size_t length =
            lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]);
        text_append_bytes(&source, strings[i], length);
    }
    program->source = text_string(&source);
    return icd_result(program, CL_SUCCESS, code_out);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    cl_int code = count ? check_devices(count, devices) : CL_INVALID_VALUE;
    struct error error;

    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    if (code || !lengths || !binaries)
        return icd_result(NULL, code ? code : CL_INVALID_VALUE, code_out);
    if (!lengths[0] || !binaries[0]) {
        icd_result(NULL, CL_INVALID_VALUE, binary_status);
        return icd_result(NULL, CL_INVALID_VALUE, code_out);
    }

    cl_program program = program_create(context);
    struct bytes binary = {arena_copy(&program->object.arena, binaries[0], lengths[0]), lengths[0]};
    if (!program_set_binary(program, binary, &error)) {
        object_release(program);
        program = NULL;
        code = CL_INVALID_BINARY;
    }
    for (cl_uint i = 0; binary_status && i < count; i++)
        binary_status[i] = code;
    return icd_result(program, code, code_out);
}

static cl_int answer_binaries(struct query query, cl_program program)
{
    uint8_t *destination = NULL;

    if (query.value && query.room >= sizeof destination)
        destination = *(uint8_t **)query.value;
    if (destination && program->binary.size)
        memcpy(destination, program->binary.data, program->binary.size);
    return answer_pointer(query, destination);
}

static cl_int answer_kernel_names(struct query query, cl_program program)
{
    struct arena arena = {0};
    struct text names = {.arena = &arena};

    array_foreach (kernel, &program->executable.kernels)
        text_printf(&names, "%s%s", names.length ? ";" : "", kernel->name);
    cl_int code = answer_string(query, text_string(&names));
    arena_free(&arena);
    return code;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!program->code && (name == CL_PROGRAM_NUM_KERNELS || name == CL_PROGRAM_KERNEL_NAMES))
        return CL_INVALID_PROGRAM_EXECUTABLE;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return answer_uint(query, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return answer_pointer(query, program->object.context);
    case CL_PROGRAM_NUM_DEVICES:
        return answer_uint(query, 1);
    case CL_PROGRAM_DEVICES:
        return answer_pointer(query, &icd_device);
    case CL_PROGRAM_SOURCE:
        return answer_string(query, program->source);
    case CL_PROGRAM_BINARY_SIZES:
        return answer_size(query, program->binary.size);
    case CL_PROGRAM_BINARIES:
        return answer_binaries(query, program);
    case CL_PROGRAM_NUM_KERNELS:
        return answer_size(query, program->executable.kernels.count);
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_kernel_names(query, program);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (device != &icd_device)
        return CL_INVALID_DEVICE;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return answer_uint(query, (cl_uint)program->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_string(query, program->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_string(query, program->log);
    case CL_PROGRAM_BINARY_TYPE:
        return answer_uint(query, program->binary_type);
    default:
        return CL_INVALID_VALUE;
    }
}
