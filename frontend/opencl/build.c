/* Building, compiling and linking. A compiled object or a library is LLVM bitcode. */
#include "driver/kernel/clang.h"
#include "frontend/opencl/icd.h"

typedef void program_notify(cl_program program, void *data);

/* What each of the three calls returns for bad options, a missing tool, and a failure. */
struct step_codes {
    cl_int bad_options, no_tool, failed;
};

static const struct step_codes build_codes = {CL_INVALID_BUILD_OPTIONS, CL_COMPILER_NOT_AVAILABLE,
                                              CL_BUILD_PROGRAM_FAILURE};
static const struct step_codes compile_codes = {
    CL_INVALID_COMPILER_OPTIONS, CL_COMPILER_NOT_AVAILABLE, CL_COMPILE_PROGRAM_FAILURE};
static const struct step_codes link_codes = {CL_INVALID_LINKER_OPTIONS, CL_LINKER_NOT_AVAILABLE,
                                             CL_LINK_PROGRAM_FAILURE};

static cl_int run_clang(cl_program program, struct clang_build *build,
                        const struct step_codes *codes, struct error *error)
{
    struct clang_result result;

    build->target = icd_target();
    program_clear_binary(program);
    /* clang would define the macro of this extension, which the device does not have. */
    array_push(&program->build_arena, &build->options, "-Xclang");
    array_push(&program->build_arena, &build->options, "-cl-ext=-cl_khr_3d_image_writes");
    bool built = clang_run(&program->build_arena, build, &result, error);
    program->log = result.log;
    if (!built && error->status == STATUS_UNSUPPORTED)
        return codes->no_tool;
    return built && program_set_binary(program, result.binary, error) ? CL_SUCCESS : codes->failed;
}

/* Frees the last build, unless the program has only a binary, which the next one starts from. */
static void forget_build(cl_program program)
{
    if (!program->source)
        return;
    program_clear_binary(program);
    program->options = program->log = "";
    program->status = CL_BUILD_NONE;
    arena_free(&program->build_arena);
}

/* Without source, the program holds an executable already. */
static cl_int run_step(cl_program program, struct clang_build *build, const char *options,
                       const struct step_codes *codes)
{
    struct arena *arena = &program->build_arena;
    struct error error;
    cl_int code = CL_SUCCESS;

    program->log = "";
    program->options = arena_strdup(arena, options ? options : "");
    if (!clang_add_options(arena, build, program->options, &error))
        code = codes->bad_options;
    else if (build->source)
        code = run_clang(program, build, codes, &error);
    if (code && !*program->log)
        program->log = arena_printf(arena, "%s\n", error.message);
    program->status = code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    return code;
}

static void notify_when_done(cl_program program, program_notify *notify, void *data)
{
    struct callback model = {.on_program = notify, .subject = program, .data = data};

    if (notify)
        callback_schedule(callback_create(&model, ""));
}

static cl_int check_rebuild(cl_program program, cl_uint device_count, const cl_device_id *devices,
                            program_notify *notify, const void *data)
{
    if (!object_is(program, OBJECT_PROGRAM))
        return CL_INVALID_PROGRAM;
    cl_int code = data && !notify ? CL_INVALID_VALUE : check_devices(device_count, devices);
    return !code && program->kernel_count ? CL_INVALID_OPERATION : code;
}

static bool is_linkable(cl_program program)
{
    return program->binary_type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
           program->binary_type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

cl_int clBuildProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                      const char *options, program_notify *notify, void *data)
{
    ENTER_DRIVER;
    cl_int code = check_rebuild(program, device_count, devices, notify, data);

    if (code)
        return code;
    if (!program->source && !program->binary.size)
        return CL_INVALID_OPERATION;
    forget_build(program);
    struct clang_build build = {.source = program->source};
    if (!program->source && is_linkable(program)) {
        build.source = "";
        array_push(&program->build_arena, &build.objects, program->binary);
    }
    code = run_step(program, &build, options, &build_codes);
    notify_when_done(program, notify, data);
    return code;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *headers,
                        const char **header_names, program_notify *notify, void *data)
{
    ENTER_DRIVER;
    cl_int code = check_rebuild(program, device_count, devices, notify, data);

    if (code)
        return code;
    if (!header_count != !headers || !header_count != !header_names)
        return CL_INVALID_VALUE;
    if (!program->source)
        return CL_INVALID_OPERATION;
    for (cl_uint i = 0; i < header_count; i++) {
        if (!object_is(headers[i], OBJECT_PROGRAM) || !headers[i]->source || !header_names[i])
            return CL_INVALID_VALUE;
    }
    forget_build(program);
    struct clang_build build = {.source = program->source, .to_bitcode = true};
    /* Last to first, for of two headers with one name the first counts. */
    for (cl_uint i = header_count; i-- > 0;) {
        array_push(&program->build_arena, &build.headers,
                   (struct clang_header){header_names[i], headers[i]->source});
    }
    code = run_step(program, &build, options, &compile_codes);
    notify_when_done(program, notify, data);
    return code;
}

static cl_int check_link_inputs(cl_uint count, const cl_program *inputs)
{
    if (!count || !inputs)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!object_is(inputs[i], OBJECT_PROGRAM))
            return CL_INVALID_PROGRAM;
        if (!is_linkable(inputs[i]))
            return CL_INVALID_OPERATION;
    }
    return CL_SUCCESS;
}

/* Blanks out the option, and returns whether it was there. */
static bool take_option(char *options, const char *option)
{
    char *found = strstr(options, option);
    if (found)
        memset(found, ' ', strlen(option));
    return found;
}

static cl_int link_into(cl_program program, const char *options, cl_uint count,
                        const cl_program *inputs)
{
    struct arena *arena = &program->build_arena;
    char *for_clang = arena_strdup(arena, options);
    struct clang_build build = {.source = ""};

    build.to_bitcode = take_option(for_clang, "-create-library");
    if (build.to_bitcode)
        take_option(for_clang, "-enable-link-options");
    for (cl_uint i = 0; i < count; i++)
        array_push(arena, &build.objects, inputs[i]->binary);
    cl_int code = run_step(program, &build, for_clang, &link_codes);
    program->options = arena_strdup(arena, options);
    if (!code && build.to_bitcode)
        program->binary_type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    return code;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         program_notify *notify, void *data, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    cl_int code = data && !notify ? CL_INVALID_VALUE : check_devices(device_count, devices);

    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    if (code || (code = check_link_inputs(input_count, inputs)))
        return icd_result(NULL, code, code_out);
    cl_program program = program_create(context);
    code = link_into(program, options ? options : "", input_count, inputs);
    if (code && code != CL_LINK_PROGRAM_FAILURE) { /* a link that began leaves a log to read */
        object_release(program);
        return icd_result(NULL, code, code_out);
    }
    notify_when_done(program, notify, data);
    return icd_result(program, code, code_out);
}
