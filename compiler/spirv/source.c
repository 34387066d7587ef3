/* Gets a valid SPIR-V module from glslang and SPIRV-Tools, and words their errors as ours. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "compiler/spirv/spirv.h"
#include "util/bits.h"

enum { DEFAULT_GLSL_VERSION = 450 };

/* The validator's time is quadratic in a function's blocks, so beyond this glslang is trusted. */
enum { MAX_CHECKED_GLSLANG_WORDS = 1 << 16 };

/* The first error of a log whose lines read "ERROR: name:LINE: cause". */
static bool fail_with_log(const struct shader_source *source, const char *log, struct error *error)
{
    const char *text = strstr(log, "ERROR: ");
    text = text ? text + strlen("ERROR: ") : log;
    int length = (int)strcspn(text, "\n");
    if (strstr(text, " memory exhausted\n")) /* its parser's stack */
        return fail(error, STATUS_UNSUPPORTED, "%s is nested too deeply for glslang", source->path);
    for (const char *colon = text; (colon = strchr(colon, ':')) && colon < text + length; colon++) {
        char *end;
        uint32_t line = (uint32_t)strtoul(colon + 1, &end, 10);
        if (end == colon + 1 || strncmp(end, ": ", 2) != 0)
            continue;
        const char *cause = end + 2;
        if (!strncmp(cause, "'' :", 4))
            cause += 4 + strspn(cause + 4, " ");
        length -= (int)(cause - text);
        while (length > 0 && cause[length - 1] == ' ')
            length--;
        return fail_at(error, STATUS_BAD_INPUT, source->path, line + source->line_offset, "%.*s",
                       length, cause);
    }
    return fail(error, STATUS_BAD_INPUT, "%s: %.*s", source->path, length, text);
}

static glslang_input_t describe_glsl(const struct shader_source *source)
{
    static const glslang_stage_t stages[] = {
        [STAGE_COMPUTE] = GLSLANG_STAGE_COMPUTE,
        [STAGE_VERTEX] = GLSLANG_STAGE_VERTEX,
        [STAGE_FRAGMENT] = GLSLANG_STAGE_FRAGMENT,
    };
    uint32_t version = MAX(source->spirv_version, GLSLANG_TARGET_SPV_1_3);
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stages[source->stage],
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = version >= GLSLANG_TARGET_SPV_1_6   ? GLSLANG_TARGET_VULKAN_1_3
                          : version >= GLSLANG_TARGET_SPV_1_4 ? GLSLANG_TARGET_VULKAN_1_2
                                                              : GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = version,
        .code = (const char *)source->code.data,
        .default_version = DEFAULT_GLSL_VERSION,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
}

static bool link_glsl(struct arena *arena, const struct shader_source *source,
                      const glslang_input_t *input, glslang_shader_t *shader,
                      struct spirv_module *module, struct error *error)
{
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    bool linked = glslang_program_link(program, input->messages);
    if (linked) {
        glslang_spv_options_t options = {.generate_debug_info = true, .disable_optimizer = true};
        glslang_program_set_source_file(program, input->stage, "shader");
        glslang_program_SPIRV_generate_with_options(program, input->stage, &options);
        module->count = glslang_program_SPIRV_get_size(program);
        module->words =
            arena_copy(arena, glslang_program_SPIRV_get_ptr(program), 4 * module->count);
    } else {
        fail_with_log(source, glslang_program_get_info_log(program), error);
    }
    glslang_program_delete(program);
    return linked;
}

static bool compile_glsl(struct arena *arena, const struct shader_source *source,
                         struct spirv_module *module, struct error *error)
{
    /* Never finalised: glslang's tables of built-ins take longer to make than most shaders. */
    glslang_initialize_process();
    glslang_input_t input = describe_glsl(source);
    glslang_shader_t *shader = glslang_shader_create(&input);
    bool ok = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input)
                  ? link_glsl(arena, source, &input, shader, module, error)
                  : fail_with_log(source, glslang_shader_get_info_log(shader), error);
    glslang_shader_delete(shader);
    return ok;
}

static bool assemble(struct arena *arena, spv_context context, const struct shader_source *source,
                     struct spirv_module *module, struct error *error)
{
    spv_binary binary = NULL;
    spv_diagnostic problem = NULL;
    const char *text = (const char *)source->code.data;
    if (spvTextToBinary(context, text, source->code.size, &binary, &problem) != SPV_SUCCESS) {
        fail_at(error, STATUS_BAD_INPUT, source->path,
                source->line_offset + (uint32_t)(problem ? problem->position.line : 0) + 1, "%s",
                problem ? problem->error : "not SPIR-V assembly");
        spvDiagnosticDestroy(problem);
        return false;
    }
    uint32_t *words = arena_copy(arena, binary->code, 4 * binary->wordCount);
    *module = (struct spirv_module){words, binary->wordCount};
    if (source->spirv_version)
        words[1] = source->spirv_version;
    spvBinaryDestroy(binary);
    return true;
}

static bool copy_binary(struct arena *arena, const struct shader_source *source,
                        struct spirv_module *module, struct error *error)
{
    size_t count = source->code.size / 4;
    uint32_t *words = arena_copy(arena, source->code.data, source->code.size);
    if (count && words[0] == __builtin_bswap32(SpvMagicNumber)) {
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    }
    if (count < SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return fail(error, STATUS_BAD_INPUT, "%s: not a SPIR-V module", source->path);
    if (source->code.size % 4)
        return fail(error, STATUS_BAD_INPUT, "%s: the SPIR-V ends within a word", source->path);
    *module = (struct spirv_module){words, count};
    return true;
}

static bool is_valid(spv_context context, const char *path, struct spirv_module module,
                     struct error *error)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_const_binary_t binary = {module.words, module.count};
    spv_diagnostic problem = NULL;
    bool valid = spvValidateWithOptions(context, options, &binary, &problem) == SPV_SUCCESS;
    if (!valid) {
        const char *cause = problem ? problem->error : "no cause given";
        fail(error, STATUS_BAD_INPUT, "%s: invalid SPIR-V: %.*s", path, (int)strcspn(cause, "\n"),
             cause);
    }
    spvDiagnosticDestroy(problem);
    spvValidatorOptionsDestroy(options);
    return valid;
}

/* The rules changed between versions, so text that names none may keep to any one's. */
static bool validate_any_version(spv_context context, const char *path, struct spirv_module module,
                                 struct error *error)
{
    static const uint32_t versions[] = {GLSLANG_TARGET_SPV_1_3, GLSLANG_TARGET_SPV_1_6};
    struct error later_error;
    for (uint32_t i = 0; i < COUNT_OF(versions); i++) {
        ((uint32_t *)module.words)[1] = versions[i];
        if (is_valid(context, path, module, i ? &later_error : error)) {
            error->status = STATUS_OK;
            return true;
        }
    }
    return false;
}

bool spirv_from_source(struct arena *arena, const struct shader_source *source,
                       struct spirv_module *module, struct error *error)
{
    char own_name[THREAD_NAME_BYTES];
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, FRONT_END_THREAD_NAME);

    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    bool ok = source->language == LANGUAGE_GLSL ? compile_glsl(arena, source, module, error)
              : source->language == LANGUAGE_SPIRV
                  ? copy_binary(arena, source, module, error)
                  : assemble(arena, context, source, module, error);
    if (ok && source->language == LANGUAGE_SPIRV_TEXT && !source->spirv_version)
        ok = validate_any_version(context, source->path, *module, error);
    else if (ok &&
             (source->language != LANGUAGE_GLSL || module->count <= MAX_CHECKED_GLSLANG_WORDS))
        ok = is_valid(context, source->path, *module, error);
    spvContextDestroy(context);
    prctl(PR_SET_NAME, own_name);
    return ok;
}

const char *spirv_describe(struct arena *arena, const uint32_t *instruction)
{
    uint32_t length = instruction[0] >> SpvWordCountShift;
    uint32_t *words = arena_array(arena, uint32_t, SPIRV_HEADER_WORDS + length);
    memcpy(words, (uint32_t[]){SpvMagicNumber, SpvVersion, 0, UINT32_MAX}, 16);
    memcpy(words + SPIRV_HEADER_WORDS, instruction, 4 * length);

    const char *description =
        arena_printf(arena, "Op%s", spvOpcodeString(instruction[0] & SpvOpCodeMask));
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_text text = NULL;
    spv_diagnostic problem = NULL;
    if (spvBinaryToText(context, words, SPIRV_HEADER_WORDS + length,
                        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, &problem) == SPV_SUCCESS)
        description = arena_strndup(arena, text->str, strcspn(text->str, "\n"));
    spvDiagnosticDestroy(problem);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return description;
}
