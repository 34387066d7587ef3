/* GLSL to SPIR-V through glslang, whose errors are worded as ours. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/spirv/spirv.h"
#include "util/bits.h"
#include "util/process.h"

enum { DEFAULT_GLSL_VERSION = 450 };
enum { PREPROCESSOR_SECONDS = 2 }; /* of CPU time, and one more for each MiB of source */

/* The first error of a log whose lines read "ERROR: name:LINE: cause". */
static bool fail_with_log(const struct shader_source *source, const char *log, struct error *error)
{
    if (strstr(log, "Missing entry point"))
        return fail(error, STATUS_BAD_INPUT, "%s: there is no main()", source->path);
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

static glslang_input_t describe_glsl(const struct shader_source *source)
{
    static const glslang_stage_t stages[] = {
        [STAGE_COMPUTE] = GLSLANG_STAGE_COMPUTE,
        [STAGE_VERTEX] = GLSLANG_STAGE_VERTEX,
        [STAGE_FRAGMENT] = GLSLANG_STAGE_FRAGMENT,
    };
    uint32_t version = MAX(source->spirv_version, SPIRV_1_3);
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

void glsl_make_built_ins(const struct shader_source *source)
{
    const char *directive = strstr((const char *)source->code.data, "#version");
    char *rest = "", text[64];
    const long version =
        directive ? strtol(directive + strlen("#version"), &rest, 10) : DEFAULT_GLSL_VERSION;
    const bool is_es = strncmp(rest + strspn(rest, " \t"), "es", 2) == 0;
    glslang_input_t input = describe_glsl(source);

    snprintf(text, sizeof text, "#version %ld %s\n", version, is_es ? "es" : "");
    input.code = text;
    glslang_initialize_process(); /* never finalised, which would free the tables */
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_shader_preprocess(shader, &input);
    glslang_shader_delete(shader);
}

static bool preprocess(const struct shader_source *source, const glslang_input_t *input,
                       glslang_shader_t *shader)
{
    process_limit_time(PREPROCESSOR_SECONDS + (uint32_t)(source->code.size >> 20));
    const bool done = glslang_shader_preprocess(shader, input);
    process_limit_time(FRONT_END_SECONDS);
    return done;
}

bool spirv_from_glsl(struct arena *arena, const struct shader_source *source,
                     struct spirv_module *module, struct error *error)
{
    glslang_initialize_process();
    glslang_input_t input = describe_glsl(source);
    glslang_shader_t *shader = glslang_shader_create(&input);
    bool ok = preprocess(source, &input, shader) && glslang_shader_parse(shader, &input)
                  ? link_glsl(arena, source, &input, shader, module, error)
                  : fail_with_log(source, glslang_shader_get_info_log(shader), error);
    glslang_shader_delete(shader);
    return ok;
}
