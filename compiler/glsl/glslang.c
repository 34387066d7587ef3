/* GLSL and HLSL to SPIR-V through glslang, whose errors are worded as ours. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "util/bits.h"
#include "util/process.h"
#include "util/text.h"

enum { DEFAULT_GLSL_VERSION = 450, REWRITTEN_GLSL_VERSION = 460 };
enum { PREPROCESSOR_SECONDS = 2 }; /* of CPU time, and one more for each MiB of source */

/* TShader::setEntryPoint, which the C interface lacks. Its shader starts with the TShader's
 * address. */
void cxx_set_entry_point(void *shader,
                         const char *name) __asm__("_ZN7glslang7TShader13setEntryPointEPKc");

static const char *entry_name(const struct shader_source *source)
{
    return source->language == LANGUAGE_HLSL && source->entry_point ? source->entry_point : "main";
}

/* The first error of a log whose lines read "ERROR: name:LINE: cause". */
static bool fail_with_log(const struct shader_source *source, const char *log, struct error *error)
{
    if (strstr(log, "Missing entry point") || strstr(log, "Entry point not found"))
        return fail(error, STATUS_BAD_INPUT, "%s: there is no %s()", source->path,
                    entry_name(source));
    if (strstr(log, " memory exhausted\n")) /* its parser's stack */
        return fail(error, STATUS_UNSUPPORTED, "%s is nested too deeply for glslang", source->path);

    const char *text = strstr(log, "ERROR: ");
    text = text ? text + strlen("ERROR: ") : log;
    int length = (int)strcspn(text, "\n");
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
        if (text + strspn(text, "0123456789") != colon) /* a #line has named another file */
            return fail(error, STATUS_BAD_INPUT, "%.*s:%u: %.*s", (int)(colon - text), text, line,
                        length, cause);
        return fail_at(error, STATUS_BAD_INPUT, source->path, line + source->line_offset, "%.*s",
                       length, cause);
    }
    return fail(error, STATUS_BAD_INPUT, "%s: %.*s", source->path, length, text);
}

static glslang_input_t describe(const struct shader_source *source, enum glsl_dialect dialect)
{
    static const glslang_stage_t stages[] = {
        [STAGE_COMPUTE] = GLSLANG_STAGE_COMPUTE,
        [STAGE_VERTEX] = GLSLANG_STAGE_VERTEX,
        [STAGE_FRAGMENT] = GLSLANG_STAGE_FRAGMENT,
    };
    uint32_t version = MAX(source->spirv_version, SPIRV_1_3);
    const bool is_hlsl = source->language == LANGUAGE_HLSL;
    const uint32_t hlsl_rules = GLSLANG_MSG_READ_HLSL_BIT | GLSLANG_MSG_HLSL_OFFSETS_BIT |
                                GLSLANG_MSG_HLSL_LEGALIZATION_BIT;
    return (glslang_input_t){
        .language = is_hlsl ? GLSLANG_SOURCE_HLSL : GLSLANG_SOURCE_GLSL,
        .stage = stages[source->stage],
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = version >= GLSLANG_TARGET_SPV_1_6   ? GLSLANG_TARGET_VULKAN_1_3
                          : version >= GLSLANG_TARGET_SPV_1_4 ? GLSLANG_TARGET_VULKAN_1_2
                                                              : GLSLANG_TARGET_VULKAN_1_1,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = version,
        .code = (const char *)source->code.data,
        .default_version = dialect == GLSL_OPENGL ? REWRITTEN_GLSL_VERSION : DEFAULT_GLSL_VERSION,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages =
            GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT | (is_hlsl ? hlsl_rules : 0),
        .resource = glslang_default_resource(),
    };
}

/* HLSL needs the optimiser to become valid SPIR-V. */
static bool link_shader(struct arena *arena, const struct shader_source *source,
                        const glslang_input_t *input, glslang_shader_t *shader,
                        struct spirv_module *module, struct error *error)
{
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    const bool is_hlsl = source->language == LANGUAGE_HLSL;
    const bool linked = glslang_program_link(program, input->messages) &&
                        !strstr(glslang_program_get_info_log(program), "Entry point not found") &&
                        (!is_hlsl || glslang_program_map_io(program));
    if (linked) {
        glslang_spv_options_t options = {.generate_debug_info = true,
                                         .disable_optimizer = !is_hlsl};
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

static glslang_shader_t *create_shader(const glslang_input_t *input)
{
    const int automatic = GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS;
    glslang_shader_t *shader = glslang_shader_create(input);

    if (input->default_version == REWRITTEN_GLSL_VERSION)
        glslang_shader_set_options(shader, automatic | GLSLANG_SHADER_VULKAN_RULES_RELAXED);
    else if (input->language == GLSLANG_SOURCE_HLSL)
        glslang_shader_set_options(shader, automatic);
    return shader;
}

void glslang_make_built_ins(const struct shader_source *source)
{
    const char *code = (const char *)source->code.data;
    const bool is_opengl = source->language == LANGUAGE_GLSL && glsl_dialects(code) == GLSL_OPENGL;
    const char *directive = is_opengl ? NULL : strstr(code, "#version");
    glslang_input_t input = describe(source, is_opengl ? GLSL_OPENGL : GLSL_VULKAN);
    char *rest, text[64] = "\n";

    if (directive) {
        const long version = strtol(directive + strlen("#version"), &rest, 10);
        snprintf(text, sizeof text, "#version %ld %s\n", version,
                 strncmp(rest + strspn(rest, " \t"), "es", 2) == 0 ? "es" : "");
    }
    input.code = text;
    glslang_initialize_process(); /* never finalised, which would free the tables */
    glslang_shader_t *shader = create_shader(&input);
    glslang_shader_preprocess(shader, &input);
    glslang_shader_delete(shader);
}

static const char *define_macros(struct arena *arena, const struct source_options *options)
{
    struct text text = {.arena = arena};

    for (uint32_t i = 0; options && i < options->macros.count; i++) {
        const char *macro = options->macros.items[i], *equals = strchrnul(macro, '=');
        text_printf(&text, "#undef %.*s\n#define %.*s %s\n", (int)strcspn(macro, "=("), macro,
                    (int)(equals - macro), macro, *equals ? equals + 1 : "1");
    }
    return text_string(&text);
}

static bool preprocess(const struct shader_source *source, const glslang_input_t *input,
                       const char *macros, glslang_shader_t *shader, struct error *error)
{
    glslang_shader_set_preamble(shader, macros);
    process_limit_time(PREPROCESSOR_SECONDS + (uint32_t)(source->code.size >> 20));
    const bool done = glslang_shader_preprocess(shader, input);
    process_limit_time(FRONT_END_SECONDS);
    glslang_shader_set_preamble(shader, "");
    return done || fail_with_log(source, glslang_shader_get_info_log(shader), error);
}

static bool compile(struct arena *arena, const struct shader_source *source,
                    const glslang_input_t *input, const char *macros, struct spirv_module *module,
                    struct error *error)
{
    glslang_shader_t *shader = create_shader(input);

    if (source->language == LANGUAGE_HLSL)
        cxx_set_entry_point(*(void **)shader, entry_name(source));
    const bool ok = preprocess(source, input, macros, shader, error) &&
                    (glslang_shader_parse(shader, input)
                         ? link_shader(arena, source, input, shader, module, error)
                         : fail_with_log(source, glslang_shader_get_info_log(shader), error));
    glslang_shader_delete(shader);
    return ok;
}

static bool compile_with_shapes(struct arena *arena, const struct shader_source *source,
                                const char *text, struct channel_shapes shapes,
                                struct spirv_module *module, struct error *error)
{
    glslang_input_t input = describe(source, GLSL_OPENGL);

    text = glsl_extract_samplers(arena, glsl_add_built_ins(arena, text, source, shapes));
    input.code = glsl_add_layouts(arena, text, source->stage);
    return compile(arena, source, &input, "", module, error);
}

static bool is_overload_error(const struct error *error)
{
    return strstr(error->message, "no matching overloaded function");
}

/* A channel that cannot be 2D is a cube if it can be, and else a volume. Should no choice compile,
 * an error that the choice did not cause is the one to report. */
static bool guess_channel_shapes(struct arena *arena, const struct shader_source *source,
                                 const char *text, struct spirv_module *module, struct error *error)
{
    uint32_t used = 0;

    for (uint32_t n = 0; n < SHADERTOY_CHANNELS; n++)
        used |= (uint32_t)(strstr(text, arena_printf(arena, "iChannel%u", n)) != NULL) << n;
    for (uint32_t choice = 1; choice < 2 << SHADERTOY_CHANNELS && is_overload_error(error);
         choice++) {
        const uint32_t channels = choice & low_mask(SHADERTOY_CHANNELS);
        const struct channel_shapes shapes = {channels, source->volume_channels |
                                                            (choice == channels ? 0 : channels)};
        struct error other;
        if (!channels || channels & ~used)
            continue;
        if (compile_with_shapes(arena, source, text, shapes, module, &other))
            return true;
        if (!strstr(other.message, "'tex") && !strstr(other.message, "sampler"))
            *error = other;
    }
    return false;
}

static bool compile_rewritten(struct arena *arena, const struct shader_source *source,
                              const char *text, bool hides_built_ins, struct spirv_module *module,
                              struct error *error)
{
    const struct channel_shapes given = {0, source->volume_channels};

    text = glsl_update_words(arena, text, source->stage, hides_built_ins);
    return compile_with_shapes(arena, source, text, given, module, error) ||
           guess_channel_shapes(arena, source, text, module, error);
}

/* glslang lets a shader overload a built-in function, but not define one of its forms again. */
static bool compile_opengl(struct arena *arena, const struct shader_source *source,
                           struct spirv_module *module, struct error *error)
{
    glslang_input_t input = describe(source, GLSL_OPENGL);

    input.code = glsl_update_directives(arena, input.code);
    glslang_shader_t *shader = create_shader(&input);
    const char *text =
        preprocess(source, &input, define_macros(arena, source->options), shader, error)
            ? arena_strdup(arena, glslang_shader_get_preprocessed_code(shader))
            : NULL;
    glslang_shader_delete(shader);
    return text && (compile_rewritten(arena, source, text, false, module, error) ||
                    (strstr(error->message, "overloaded functions must") &&
                     compile_rewritten(arena, source, text, true, module, error)));
}

bool glslang_compile(struct arena *arena, const struct shader_source *source,
                     enum glsl_dialect dialect, struct spirv_module *module, struct error *error)
{
    const glslang_input_t input = describe(source, dialect);

    glslang_initialize_process();
    if (dialect == GLSL_OPENGL)
        return compile_opengl(arena, source, module, error);
    return compile(arena, source, &input, define_macros(arena, source->options), module, error);
}
