/* Tells the dialects of GLSL apart, before the preprocessor has run. */
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "compiler/glsl/tokens.h"

enum { FIRST_VULKAN_VERSION = 140, ES_2 = 100, ES_3 = 300, ES_3_2 = 320, UNSTATED_VERSION = 110 };

struct version {
    long number; /* 0 if there is no #version */
    bool is_es, is_compatibility;
};

static bool is_directive(const struct token *token, const char *names)
{
    return token->starts_line && token_is(token, "#") && word_is_among(token[1].text, names);
}

static struct version find_version(const struct tokens *tokens)
{
    array_foreach (token, tokens) {
        if (!is_directive(token, "version") || token[2].starts_line)
            continue;
        const long number = strtol(token[2].text, NULL, 10);
        return (struct version){number, number == ES_2 || (number >= ES_3 && number <= ES_3_2),
                                token_is(token + 3, "compatibility")};
    }
    return (struct version){0};
}

static bool is_shadertoy(const struct tokens *tokens)
{
    array_foreach (token, tokens) {
        if (token_is(token, "void") && token_is(token + 1, "main"))
            return false;
    }
    return tokens_find(tokens, "mainImage");
}

bool glsl_is_shadertoy(const char *text)
{
    struct arena arena = {0};
    const struct tokens tokens = tokens_read(&arena, strstr(text, "mainImage") ? text : "", false);
    const bool found = is_shadertoy(&tokens);

    arena_free(&arena);
    return found;
}

static bool has_vulkan_words(const struct tokens *tokens)
{
    bool in_layout = false;

    array_foreach (token, tokens) {
        in_layout = token_is(token, "layout") || (in_layout && !token_is(token, ")"));
        if (word_is_among(token->text, in_layout
                                           ? "set push_constant constant_id input_attachment_index"
                                           : "gl_VertexIndex gl_InstanceIndex"))
            return true;
    }
    return false;
}

/* Only what the preprocessor is sure to keep counts. It saves glslang a first attempt. */
static bool has_opengl_words(const struct tokens *tokens)
{
    bool in_directive = false;
    int conditions = 0;

    array_foreach (token, tokens) {
        in_directive = token->starts_line ? token_is(token, "#") : in_directive;
        conditions += is_directive(token, "if ifdef ifndef") - is_directive(token, "endif");
        if (is_directive(token, "define") &&
            word_is_among(token[2].text, "uniform varying gl_FragColor"))
            return false;
        if (!in_directive && !conditions &&
            (word_is_among(token->text, "varying gl_FragColor") ||
             (token_is(token, "uniform") &&
              word_is_among(token[1].text, "float int vec2 vec3 vec4 mat4"))))
            return true;
    }
    return false;
}

uint32_t glsl_dialects(const char *text)
{
    struct arena arena = {0};
    const struct tokens tokens = tokens_read(&arena, text, false);
    const struct version version = find_version(&tokens);
    uint32_t dialects = has_vulkan_words(&tokens) ? GLSL_VULKAN : GLSL_VULKAN | GLSL_OPENGL;

    if (is_shadertoy(&tokens) || (dialects & GLSL_OPENGL && has_opengl_words(&tokens)) ||
        version.is_compatibility || version.number == ES_3 ||
        (version.number && version.number < FIRST_VULKAN_VERSION))
        dialects = GLSL_OPENGL;
    arena_free(&arena);
    return dialects;
}

/* An extension that glslang has not heard of is most likely part of GLSL 4.60. If not, its first
 * use is an error. */
static void update_directive(struct token *hash)
{
    struct token *end = hash + 1;

    while (!end->starts_line)
        end++;
    if (is_directive(hash, "extension") && token_is(end - 1, "require"))
        end[-1].text = "enable";
    if (is_directive(hash, "version") ||
        strncmp(hash[1].text, "iChannel", strlen("iChannel")) == 0 ||
        (is_directive(hash, "pragma") && !token_is(hash + 2, "STDGL")))
        tokens_erase(hash, end);
}

static const char *update_macro(struct arena *arena, const char *name, long version)
{
    if (strcmp(name, "__VERSION__") == 0)
        return GLSL_PREFIX "VERSION";
    if (word_is_among(name, "GL_ES GL_es_profile GL_OES_standard_derivatives GL_EXT_frag_depth "
                            "GL_EXT_shader_texture_lod GL_EXT_draw_buffers"))
        return GLSL_PREFIX "ES";
    if (word_is_among(name, "VULKAN GL_SPIRV") ||
        (version < FIRST_VULKAN_VERSION && strcmp(name, "GL_core_profile") == 0))
        return arena_printf(arena, GLSL_PREFIX "%s", name);
    return name;
}

/* Shaders that count their characters make mainImage a macro, for the site's main to expand. */
static const char macro_caller[] =
    "\nvoid gcnsim_image(out vec4 gcnsim_c, vec2 gcnsim_p) { mainImage(gcnsim_c, gcnsim_p); }\n"
    "#undef mainImage\n"
    "void mainImage(out vec4 gcnsim_c, vec2 gcnsim_p) { gcnsim_image(gcnsim_c, gcnsim_p); }\n";

const char *glsl_update_directives(struct arena *arena, const char *text)
{
    const struct tokens tokens = tokens_read(arena, text, false);
    const bool is_toy = is_shadertoy(&tokens);
    struct version version = find_version(&tokens);
    bool image_is_macro = false;

    if (!version.number)
        version = (struct version){is_toy ? ES_3 : UNSTATED_VERSION, is_toy};
    array_foreach (token, &tokens) {
        image_is_macro |= is_directive(token, "define") && token_is(token + 2, "mainImage") &&
                          token_is(token + 3, "(") && !*token[3].space;
        if (token->starts_line && token_is(token, "#"))
            update_directive(token);
        token->text = update_macro(arena, token->text, version.number);
    }
    return arena_printf(arena, "#define " GLSL_PREFIX "VERSION %ld\n%s%s#line 1\n%s%s",
                        version.number, version.is_es ? "#define " GLSL_PREFIX "ES 1\n" : "",
                        is_toy ? "#ifndef HW_PERFORMANCE\n#define HW_PERFORMANCE 1\n#endif\n" : "",
                        tokens_print(arena, tokens.items, tokens.items + tokens.count),
                        image_is_macro ? macro_caller : "");
}
