/* Reads JSON as text, so that a byte-order mark and CRLF change nothing. */
#include "util/json_file.h"

#include "util/file.h"
#include "util/text.h"

json_t *json_file_read(const char *path, struct error *error)
{
    struct arena arena = {0};
    const char *text = file_read_text(&arena, path, error);
    json_error_t problem;
    json_t *root = text ? json_loads(text, JSON_REJECT_DUPLICATES, &problem) : NULL;

    if (text && !*text)
        fail(error, STATUS_BAD_INPUT, "%s is empty", path);
    else if (text && !root)
        fail_at(error, STATUS_BAD_INPUT, path, (uint32_t)problem.line, "%s", problem.text);
    arena_free(&arena);
    return root;
}

static int append_json(const char *bytes, size_t size, void *text)
{
    text_append_bytes(text, bytes, size);
    return 0;
}

bool json_file_write(json_t *json, const char *path, struct error *error)
{
    struct arena arena = {0};
    struct text text = {.arena = &arena};

    json_dump_callback(json, append_json, &text, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(json);
    text_append(&text, "\n");
    bool written = file_write(path, text.chars, text.length, error);
    arena_free(&arena);
    return written;
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;

    struct arena arena = {0};
    char *ascii = arena_strdup(&arena, text);
    for (char *c = ascii; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    string = json_string(ascii);
    arena_free(&arena);
    return string;
}
