/* The text around a shader that defines Shadertoy's mainImage. */
#include "driver/shadertoy.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"

/* The block matches struct frame_constants. Shadertoy's y runs upwards and Vulkan's down. */
static const char prologue[] =
    "#version 450\n"
    "layout(push_constant) uniform GcnsimFrame {\n"
    "    vec2 gcnsim_resolution; float iTime; int iFrame; vec4 iMouse; vec4 iDate;\n"
    "    vec3 iResolution; float iTimeDelta; float iFrameRate;\n"
    "};\n"
    "layout(location = 0) out vec4 gcnsim_color;\n"
    "vec4 gcnsim_position() {\n"
    "    return vec4(gl_FragCoord.x, iResolution.y - gl_FragCoord.y, gl_FragCoord.zw);\n"
    "}\n"
    "#define gl_FragCoord gcnsim_position()\n"
    "#define dFdy(value) (-dFdy(value))\n"
    "#line 1\n";

static const char epilogue[] = "\nvoid main() { vec4 color = vec4(0); "
                               "mainImage(color, gl_FragCoord.xy); "
                               "gcnsim_color = vec4(color.rgb, 1); }\n";

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Returns the end of the comment, name or other character at `at`. */
static const char *skip_token(const char *at)
{
    if (strncmp(at, "//", 2) == 0)
        return strchrnul(at, '\n');
    if (strncmp(at, "/*", 2) == 0) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    if (!is_name_character(*at))
        return at + 1;
    while (is_name_character(*at))
        at++;
    return at;
}

/* The first use of the name outside comments, or NULL. */
static const char *find_name(const char *code, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = code; *at; at = skip_token(at)) {
        if (strncmp(at, name, length) == 0 && !is_name_character(at[length]))
            return at;
    }
    return NULL;
}

/* The shader's own #version, which may have blanks after its '#', or NULL. */
static const char *find_version(const char *code)
{
    for (const char *at = code; *at; at = skip_token(at)) {
        if (*at == '#' &&
            strncmp(at + 1 + strspn(at + 1, " \t"), "version", strlen("version")) == 0)
            return at;
    }
    return NULL;
}

void shadertoy_wrap(struct arena *arena, struct shader_source *source)
{
    const char *code = (const char *)source->code.data;
    if (source->language != LANGUAGE_GLSL || source->stage != STAGE_FRAGMENT ||
        !find_name(code, "mainImage") || find_name(code, "main"))
        return;

    struct text text = {.arena = arena};
    text_append(&text, prologue);
    const char *own_version = find_version(code);
    if (own_version) {
        text_append_bytes(&text, code, own_version - code);
        code = strchrnul(own_version, '\n');
    }
    text_append(&text, code);
    text_append(&text, epilogue);
    source->code = (struct bytes){(const uint8_t *)text.chars, text.length};
}
