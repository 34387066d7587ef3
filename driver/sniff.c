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

struct clue {
    const char *pattern, *extension;
};

static const char *follow_clues(const char *text, const struct clue *clues, int flags)
{
    while (clues->pattern && !matches(text, clues->pattern, flags))
        clues++;
    return clues->extension;
}

/* A stage's short name, at the end of a file's name or before that of its language. */
#define STAGE_NAME(names) "(\\.(" names ")|[._-](" names ")\\.(glsl|hlsl|essl|shader))$"

static const char *stage_by_name(const char *path)
{
    static const struct clue clues[] = {
        {STAGE_NAME("frag|fragment|fs|fsh|fp|frg|ps|psh|glslf|fshader"), ".frag"},
        {STAGE_NAME("vert|vertex|vs|vsh|vp|vrt|glslv|vshader"), ".vert"},
        {STAGE_NAME("comp|compute|cs|csh"), ".comp"},
        {STAGE_NAME("geom|geometry|gs|gsh|tesc|tese|tcs|tes"), ".geom"},
        {0}};

    return follow_clues(path, clues, REG_ICASE);
}

/* A file that holds several stages chooses one by a macro. */
static const char *stage_by_macro(const struct option_values *macros)
{
    static const struct clue clues[] = {
        {"^_*(COMPIL[A-Z]*_|STAGE_)?(FRAGMENT|FRAG|PIXEL|FS)(_?SHADER|_STAGE)?_*(=1)?$", ".frag"},
        {"^_*(COMPIL[A-Z]*_|STAGE_)?(VERTEX|VERT|VS)(_?SHADER|_STAGE)?_*(=1)?$", ".vert"},
        {0}};
    const char *extension = NULL;

    for (uint32_t i = 0; macros && i < macros->count && !extension; i++)
        extension = follow_clues(macros->items[i], clues, 0);
    return extension;
}

static const char *stage_by_contents(const char *text, bool is_hlsl)
{
    static const struct clue glsl[] = {
        {"\\bmainImage\\b", ".frag"},
        {"\\b(EmitVertex|gl_TessLevelOuter|gl_TessCoord)\\b", ".geom"},
        {"\\b(local_size_[xyz]|gl_GlobalInvocationID|gl_WorkGroupID)", ".comp"},
        {"\\bgl_Position\\b", ".vert"},
        {NULL, ".frag"}};
    static const struct clue hlsl[] = {{"\\[ *numthreads\\b", ".comp"},
                                       {": *SV_(Target|Depth)|\\)\\s*: *COLOR", ".frag"},
                                       {NULL, ".vert"}};

    return is_hlsl ? follow_clues(text, hlsl, REG_ICASE) : follow_clues(text, glsl, 0);
}

bool sniff_is_hlsl(const char *path, const char *text)
{
    if (matches(path, "\\.(hlsl|fx)$", REG_ICASE))
        return true;
    return !strstr(text, "#version") && !strstr(text, "mainImage") &&
           matches(text, "^[^/]*(: *SV_[A-Z]|\\[ *numthreads\\b|\\[\\[vk::)", REG_ICASE);
}

const char *sniff_extension(const char *path, const char *text, const struct option_values *macros)
{
    static const struct clue others[] = {
        {"^[ \t]*OpCapability\\b", ".spvasm"},
        {"^[ \t]*([[:alnum:]_.]+:[ \t]*)?([sv]_[a-z0-9_]+([ \t]+[^ \t=]|[ \t]*$)|"
         "\\.amdgcn_target)",
         ".s"},
        {"\\b(__)?kernel[ \t\n]+(void|__attribute__)", ".cl"},
        {"\\bgl_Position\\b", ".vert"},
        {"\\bgl_FragColor\\b", ".frag"},
        {0}};
    const bool is_hlsl = sniff_is_hlsl(path, text);

    if (stage_by_name(path))
        return stage_by_name(path);
    if (matches(path, "\\.(asm|isa)$", REG_ICASE))
        return ".s";
    if (matches(text, "^#!amber", 0))
        return ".amber";
    if (!is_hlsl && !matches(path, "\\.(glsl|essl|shadertoy)$", REG_ICASE) &&
        !matches(text, "^[ \t]*(#[ \t]*version[ \t]+[0-9]|void[ \t]+mainImage\\b)", 0))
        return follow_clues(text, others, 0);
    return stage_by_macro(macros) ? stage_by_macro(macros) : stage_by_contents(text, is_hlsl);
}

bool sniff_stage_of_function(const char *name, enum stage *stage)
{
    static const char *const patterns[] = {
        [STAGE_COMPUTE] = "^(cs|CS)([A-Z_0-9]|main|$)|(CS|_cs|[Cc]ompute(_?[Mm]ain|Shader)?)$",
        [STAGE_VERTEX] = "^(vs|VS)([A-Z_0-9]|main|$)|(VS|_vs|[Vv]ert(ex)?(_?[Mm]ain|Shader)?)$",
        [STAGE_FRAGMENT] = ("^(ps|PS|fs|FS)([A-Z_0-9]|main|$)|(PS|FS|_ps|_fs|"
                            "([Pp]ixel|[Ff]rag(ment)?)(_?[Mm]ain|Shader)?)$")};

    for (enum stage candidate = STAGE_COMPUTE; candidate <= STAGE_FRAGMENT; candidate++) {
        if (matches(name, patterns[candidate], 0)) {
            *stage = candidate;
            return true;
        }
    }
    return false;
}
