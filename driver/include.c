#include "driver/include.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

enum { MAX_DEPTH = 64, MAX_INCLUSIONS = 1 << 14, MAX_BYTES = 64 << 20 };

#define BLANKS " \t"
#define SPACE " \t\n"

struct expansion {
    struct text text;
    struct path_list *files;
    struct include_options options;
    struct path_list settled; /* real paths of guarded files whose guards are surely defined */
    uint32_t inclusions;
};

struct source_file {
    const struct source_file *includer;
    const char *path, *real_path;
    const char *text, *code; /* the second has blanks for comments */
    const char *guard;       /* the macro of its include guard, or NULL */
    uint32_t depth;
    bool has_own_guard, is_conditional;
};

static const char *blank_comments(struct arena *arena, const char *text)
{
    char *code = arena_strdup(arena, text);

    for (char *at = code; *(at += strcspn(at, "/\""));) {
        char *end = at + 1;
        if (*at == '"') {
            end += strcspn(end, "\"\n");
            at = end + (*end == '"');
        } else if (*end == '/' || *end == '*') {
            char *close = *end == '*' ? strstr(end + 1, "*/") : NULL;
            for (end = close ? close + 2 : strchrnul(at, '\n'); at < end; at++)
                *at = *at == '\n' ? '\n' : ' ';
        } else {
            at = end;
        }
    }
    return code;
}

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* What follows, if the line is a directive whose name starts so. */
static const char *directive(const char *line, const char *name)
{
    line += strspn(line, BLANKS);
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, BLANKS);
    if (strncmp(line, name, strlen(name)) != 0)
        return NULL;
    line += strlen(name);
    return line + strspn(line, BLANKS);
}

static int nesting_change(const char *line)
{
    return (directive(line, "if") != NULL) - (directive(line, "endif") != NULL);
}

static const char *find_guard(struct arena *arena, const char *code)
{
    const char *line = code + strspn(code, SPACE), *tested = directive(line, "ifndef");

    line = next_line(line);
    const char *defined = directive(line + strspn(line, SPACE), "define");
    const size_t length = tested ? strcspn(tested, SPACE) : 0;
    if (!length || !defined || strcspn(defined, SPACE) != length ||
        strncmp(tested, defined, length) != 0)
        return NULL;
    for (int nesting = 1; nesting && *line; line = next_line(line)) {
        if (nesting == 1 && directive(line, "el"))
            return NULL;
        nesting += nesting_change(line);
    }
    return line[strspn(line, SPACE)] ? NULL : arena_strndup(arena, tested, length);
}

static bool has_pragma_once(const char *code)
{
    for (const char *line = code; *line; line = next_line(line)) {
        const char *pragma = directive(line, "pragma");
        if (pragma && strncmp(pragma, "once", strlen("once")) == 0)
            return true;
    }
    return false;
}

/* An include guard in place of #pragma once, which glslang ignores. */
static const char *guard_once(struct arena *arena, const char *real_path)
{
    struct text name = {.arena = arena};

    text_append(&name, "gcnsim_once_");
    for (; *real_path; real_path++)
        text_printf(&name, isalnum((unsigned char)*real_path) ? "%c" : "_%x", (uint8_t)*real_path);
    return name.chars;
}

static void append_quoted_line(struct text *text, const char *string)
{
    text_append(text, "\"");
    for (; *string; string++)
        text_append_bytes(text, strchr("\"\\\n", *string) ? "?" : string, 1);
    text_append(text, "\"\n");
}

static void mark_line(struct text *text, const struct source_file *file, uint32_t line)
{
    text_printf(text, "#line %u ", line);
    if (file->includer)
        append_quoted_line(text, file->path);
    else
        text_append(text, "0\n");
}

static void allow_named_lines(struct expansion *expansion)
{
    text_append(&expansion->text,
                expansion->options.is_hlsl
                    ? "\n"
                    : "\n#extension GL_GOOGLE_cpp_style_line_directive : enable\n");
}

static void append_error(struct text *text, const char *message)
{
    text_append(text, "#error ");
    append_quoted_line(text, message);
}

/* Like glslangValidator, it goes on to the folders of the files that included this one. */
static const char *find_file(const struct expansion *expansion, const struct source_file *includer,
                             const char *name)
{
    struct arena *arena = expansion->text.arena;
    const struct option_values *folders = expansion->options.folders;

    for (const struct source_file *file = includer; file; file = file->includer) {
        const char *path = path_beside(arena, file->path, name);
        if (access(path, F_OK) == 0)
            return path;
    }
    for (uint32_t i = 0; folders && i < folders->count; i++) {
        const char *path = arena_printf(arena, "%s/%s", folders->items[i], name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return path_beside(arena, includer->path, name);
}

/* Without this, headers that include each other would grow exponentially. */
static bool is_guarded_out(const struct expansion *expansion, const struct source_file *file)
{
    for (const struct source_file *open = file->includer; open->includer; open = open->includer) {
        if (strcmp(open->real_path, file->real_path) == 0)
            return true;
    }
    array_foreach (path, &expansion->settled) {
        if (strcmp(*path, file->real_path) == 0)
            return true;
    }
    return false;
}

static void expand(struct expansion *expansion, const struct source_file *file);

static void include(struct expansion *expansion, struct source_file *file)
{
    struct text *text = &expansion->text;
    struct arena *arena = text->arena;
    char real_path[PATH_MAX];
    struct error error;

    if (file->depth > MAX_DEPTH || ++expansion->inclusions > MAX_INCLUSIONS ||
        text->length > MAX_BYTES) {
        append_error(text, "there are too many #includes: does a file include itself?");
        return;
    }
    file->text = file_read_text(arena, file->path, &error);
    if (!file->text) {
        append_error(text, error.message);
        return;
    }
    array_push(arena, expansion->files, file->path);
    file->real_path = realpath(file->path, real_path) ? arena_strdup(arena, real_path) : file->path;
    file->code = blank_comments(arena, file->text);
    file->guard = find_guard(arena, file->code);
    const bool needs_guard = !file->guard && has_pragma_once(file->code);
    if (needs_guard)
        file->guard = guard_once(arena, file->real_path);
    if (file->guard && is_guarded_out(expansion, file)) {
        text_printf(text, "#ifndef %s\n", file->guard);
        append_error(text, "#undef of an include guard is not supported");
        text_append(text, "#endif\n");
        return;
    }
    if (file->guard && !file->is_conditional)
        array_push(arena, &expansion->settled, file->real_path);
    if (needs_guard)
        text_printf(text, "#ifndef %s\n#define %s\n", file->guard, file->guard);
    file->has_own_guard = file->guard && !needs_guard;
    mark_line(text, file, 1);
    expand(expansion, file);
    text_append(text, needs_guard ? "\n#endif\n" : "\n");
}

/* The length of "NAME" or <NAME>, or 0. */
static size_t header_name_length(const char *name)
{
    if (!name || (*name != '"' && *name != '<'))
        return 0;
    const size_t length = 1 + strcspn(name + 1, *name == '"' ? "\"\n" : ">\n");
    return name[length] && name[length] != '\n' ? length + 1 : 0;
}

static void expand(struct expansion *expansion, const struct source_file *file)
{
    struct text *text = &expansion->text;
    struct arena *arena = text->arena;
    int nesting = file->has_own_guard ? -1 : 0;
    bool has_included = false;
    uint32_t number = 1;

    for (const char *line = file->code; *line; line = next_line(line), number++) {
        const char *name = directive(line, "include"), *kept = line;
        const size_t length = header_name_length(name);
        nesting += nesting_change(line);
        if (length) {
            text_append_bytes(text, file->text + (line - file->code), strcspn(line, "#"));
            allow_named_lines(expansion);
            mark_line(text, file, number);
            include(expansion,
                    &(struct source_file){
                        file,
                        find_file(expansion, file, arena_strndup(arena, name + 1, length - 2)),
                        .depth = file->depth + 1,
                        .is_conditional = file->is_conditional || nesting > 0});
            mark_line(text, file, number);
            kept = name + length;
            has_included = true;
        }
        text_append_bytes(text, file->text + (kept - file->code), next_line(line) - kept);
        /* A #line in a branch that is not taken has no effect. */
        if (has_included && *next_line(line) && (directive(line, "el") || directive(line, "endif")))
            mark_line(text, file, number + 1);
    }
}

const char *include_expand(struct arena *arena, const char *path, const char *text,
                           struct include_options options, struct path_list *files)
{
    struct expansion expansion = {{arena}, files, options};

    if (!options.first && !strstr(text, "include"))
        return text;
    const struct source_file file = {
        .path = path, .text = text, .code = blank_comments(arena, text)};
    if (options.first) {
        allow_named_lines(&expansion);
        mark_line(&expansion.text, &file, 1);
        include(&expansion, &(struct source_file){&file, options.first, .depth = 1});
        mark_line(&expansion.text, &file, 1);
    }
    expand(&expansion, &file);
    return text_string(&expansion.text);
}
