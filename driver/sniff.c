#include "driver/sniff.h"

#include <jansson.h>
#include <regex.h>
#include <string.h>

enum { SHORT_FILE_BYTES = 16, LONG_FILE_BYTES = 256, UNITS_PER_STRAY_CONTROL = 64, DELETE = 0x7f };

static bool is_control(uint32_t character)
{
    return character == DELETE ||
           (character < ' ' && (!character || !strchr("\t\n\v\f\r\x1a\x1b", (int)character)));
}

/* Hardly a control character, and if short, UTF-8 or mostly ASCII: a scalar instruction has a high
 * byte in every four. */
static bool has_text_units(struct bytes contents, size_t unit, bool is_big_endian)
{
    const size_t count = contents.size / unit;
    size_t high = 0, controls = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t character = 0;
        for (size_t byte = 0; byte < unit; byte++)
            character =
                character << 8 | contents.data[i * unit + (is_big_endian ? byte : unit - 1 - byte)];
        if (is_control(character) && ++controls > count / UNITS_PER_STRAY_CONTROL)
            return false;
        high += character > DELETE;
    }
    if (4 * high < count || unit > 1)
        return 4 * high < count;
    if (count >= LONG_FILE_BYTES && !controls && memchr(contents.data, '\n', count))
        return true;
    json_t *utf8 = json_stringn((const char *)contents.data, contents.size);
    const bool is_utf8 = utf8;
    json_decref(utf8);
    return is_utf8;
}

bool sniff_is_text(const char *path, struct bytes contents)
{
    /* A few vector instructions can be printable by chance. */
    if (contents.size < SHORT_FILE_BYTES)
        return has_text_units(contents, 1, false) &&
               (contents.size % 4 ||
                !(path_has_extension(path, ".raw") || path_has_extension(path, ".bin")));
    if (has_text_units(contents, 2, false) || has_text_units(contents, 2, true))
        return true;
    contents.size -= !contents.data[contents.size - 1]; /* a C string that was dumped whole */
    return has_text_units(contents, 1, false);
}

static bool matches(const char *text, const char *pattern, int flags)
{
    regex_t regex;

    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE | flags) != 0)
        return false;
    const bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

static const char *glsl_extension(const char *text)
{
    if (matches(text, "\\b(EmitVertex|gl_TessLevelOuter|gl_TessCoord)\\b", 0))
        return ".geom";
    if (matches(text, "\\b(local_size_[xyz]|gl_GlobalInvocationID|gl_WorkGroupID)", 0))
        return ".comp";
    return matches(text, "\\bgl_Position\\b", 0) ? ".vert" : ".frag";
}

const char *sniff_extension(const char *path, const char *text)
{
    static const struct clue {
        const char *pattern, *extension;
    } names[] = {{"\\.(fs|fsh|frag\\.glsl|fs\\.glsl)$", ".frag"},
                 {"\\.(vs|vsh|vert\\.glsl|vs\\.glsl)$", ".vert"},
                 {"\\.(comp|cs)\\.glsl$", ".comp"},
                 {"\\.(asm|isa)$", ".s"}},
      contents[] = {{"^#!amber", ".amber"},
                    {"^[ \t]*OpCapability\\b", ".spvasm"},
                    {"^[ \t]*([[:alnum:]_.]+:[ \t]*)?([sv]_[a-z0-9_]+([ \t]+[^ \t=]|[ \t]*$)|"
                     "\\.amdgcn_target)",
                     ".s"},
                    {"\\b(__)?kernel[ \t\n]+(void|__attribute__)", ".cl"}};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (matches(path, names[i].pattern, REG_ICASE))
            return names[i].extension;
    }
    if (!matches(text, contents[0].pattern, 0) &&
        (path_has_extension(path, ".glsl") ||
         matches(text, "^[ \t]*(#[ \t]*version[ \t]+[0-9]|void[ \t]+mainImage\\b)", 0)))
        return glsl_extension(text);
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        if (matches(text, contents[i].pattern, 0))
            return contents[i].extension;
    }
    return NULL;
}
