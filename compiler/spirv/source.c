/* Gets a valid SPIR-V module from any source, with the help of SPIRV-Tools. */
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "compiler/glsl/glsl.h"
#include "util/text.h"

/* The validator's time is quadratic in a function's blocks, so beyond this glslang is trusted. */
enum { MAX_CHECKED_GLSLANG_BLOCKS = 512 };

/* The assembler knows no source language that is newer than it. */
static const char *forget_source_language(struct arena *arena, const char *text)
{
    const char *found = strstr(text, "OpSource ");

    if (!found)
        return text;
    const char *language = found + strlen("OpSource") + strspn(found + strlen("OpSource"), " ");
    return arena_printf(arena, "%.*sUnknown%s", (int)(language - text), text,
                        language + strcspn(language, " \t\n"));
}

static struct spirv_module simplified(struct arena *arena, struct spirv_module module)
{
    return spirv_expand_mixed_dots(arena, spirv_strip(arena, module));
}

static bool assemble(struct arena *arena, spv_context context, const struct shader_source *source,
                     struct spirv_module *module, struct error *error)
{
    spv_binary binary = NULL;
    spv_diagnostic problem = NULL;
    const char *text = forget_source_language(arena, (const char *)source->code.data);
    if (spvTextToBinary(context, text, strlen(text), &binary, &problem) != SPV_SUCCESS) {
        fail_at(error, STATUS_BAD_INPUT, source->path,
                source->line_offset + (uint32_t)(problem ? problem->position.line : 0) + 1, "%s",
                problem ? problem->error : "not SPIR-V assembly");
        spvDiagnosticDestroy(problem);
        return false;
    }
    uint32_t *words = arena_copy(arena, binary->code, 4 * binary->wordCount);
    if (source->spirv_version)
        words[SPIRV_VERSION_WORD] = source->spirv_version;
    *module = simplified(arena, (struct spirv_module){words, binary->wordCount});
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(problem); /* some are only warnings */
    return true;
}

bool spirv_from_binary(struct arena *arena, const struct shader_source *source,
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
    *module = simplified(arena, (struct spirv_module){words, count});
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
        const char *unknown = "Invalid capability operand: ";
        if (strncmp(cause, unknown, strlen(unknown)) == 0)
            fail(error, STATUS_UNSUPPORTED, "%s: SPIR-V's capability %s is not supported", path,
                 cause + strlen(unknown));
        else
            fail(error, STATUS_BAD_INPUT, "%s: invalid SPIR-V: %.*s", path,
                 (int)strcspn(cause, "\n"), cause);
    }
    spvDiagnosticDestroy(problem);
    spvValidatorOptionsDestroy(options);
    return valid;
}

/* The rules changed between versions, so text that names none may keep to any one's. */
static bool validate_any_version(spv_context context, const char *path, struct spirv_module module,
                                 struct error *error)
{
    static const uint32_t versions[] = {SPIRV_1_3, SPIRV_1_6};
    struct error later_error;
    for (uint32_t i = 0; i < COUNT_OF(versions); i++) {
        ((uint32_t *)module.words)[SPIRV_VERSION_WORD] = versions[i];
        if (is_valid(context, path, module, i ? &later_error : error)) {
            error->status = STATUS_OK;
            return true;
        }
    }
    return false;
}

static uint32_t count_blocks(struct spirv_module module)
{
    uint32_t blocks = 0;
    for (size_t at = SPIRV_HEADER_WORDS; at < module.count;
         at += module.words[at] >> SpvWordCountShift)
        blocks += (module.words[at] & SpvOpCodeMask) == SpvOpLabel;
    return blocks;
}

static bool read_spirv(struct arena *arena, const struct shader_source *source,
                       struct spirv_module *module, struct error *error)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    const bool is_text = source->language == LANGUAGE_SPIRV_TEXT;
    bool ok = is_text ? assemble(arena, context, source, module, error)
                      : spirv_from_binary(arena, source, module, error);

    if (ok)
        ok = (is_text && !source->spirv_version ? validate_any_version
                                                : is_valid)(context, source->path, *module, error);
    spvContextDestroy(context);
    return ok;
}

/* OpenGL's varyings and rectangle textures are outside Vulkan's rules. */
static bool compile_as(struct arena *arena, const struct shader_source *source,
                       enum glsl_dialect dialect, struct spirv_module *module, struct error *error)
{
    if (!glslang_compile(arena, source, dialect, module, error))
        return false;
    *module = spirv_expand_mixed_dots(arena, *module);
    spv_context context =
        spvContextCreate(dialect == GLSL_OPENGL ? SPV_ENV_UNIVERSAL_1_6 : SPV_ENV_VULKAN_1_3);
    const bool ok = count_blocks(*module) > MAX_CHECKED_GLSLANG_BLOCKS ||
                    spirv_precheck(spirv_strip(arena, *module)) ||
                    is_valid(context, source->path, *module, error);
    spvContextDestroy(context);
    if (ok)
        *error = (struct error){0};
    return ok;
}

/* Text that names no version of SPIR-V gets a later one if it needs it. */
static bool compile_for_vulkan(struct arena *arena, const struct shader_source *source,
                               struct spirv_module *module, struct error *error)
{
    struct shader_source later = *source;

    later.spirv_version = SPIRV_1_5;
    return compile_as(arena, source, GLSL_VULKAN, module, error) ||
           (!source->spirv_version &&
            (strstr(error->message, "SPIR-V 1.") || strstr(error->message, "SPIR-V version")) &&
            compile_as(arena, &later, GLSL_VULKAN, module, error));
}

/* GLSL that is valid in both dialects is Vulkan's. */
bool spirv_translate(struct arena *arena, const struct shader_source *source,
                     struct spirv_module *module, struct error *error)
{
    if (language_is_spirv(source->language))
        return read_spirv(arena, source, module, error);
    const uint32_t dialects = source->language == LANGUAGE_GLSL
                                  ? glsl_dialects((const char *)source->code.data)
                                  : GLSL_VULKAN;
    return (dialects & GLSL_VULKAN && compile_for_vulkan(arena, source, module, error)) ||
           (dialects & GLSL_OPENGL && compile_as(arena, source, GLSL_OPENGL, module, error));
}

const char *spirv_describe(struct arena *arena, const uint32_t *instruction)
{
    uint32_t length = instruction[0] >> SpvWordCountShift;
    uint32_t *words = arena_array(arena, uint32_t, SPIRV_HEADER_WORDS + length);
    words[0] = SpvMagicNumber;
    words[SPIRV_VERSION_WORD] = SpvVersion;
    words[SPIRV_BOUND_WORD] = UINT32_MAX;
    memcpy(words + SPIRV_HEADER_WORDS, instruction, 4 * length);

    const char *description =
        arena_printf(arena, "Op%s", spvOpcodeString(instruction[0] & SpvOpCodeMask));
    spv_text text = NULL;
    spv_diagnostic problem = NULL;

    pthread_mutex_lock(&khronos_lock);
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    const spv_result_t result =
        spvBinaryToText(context, words, SPIRV_HEADER_WORDS + length,
                        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, &problem);
    pthread_mutex_unlock(&khronos_lock);
    if (result == SPV_SUCCESS)
        description = arena_strndup(arena, text->str, strcspn(text->str, "\n"));
    spvDiagnosticDestroy(problem);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return description;
}
