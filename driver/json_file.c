/* Reads JSON as text, so that a byte-order mark and CRLF change nothing. */
#include "driver/json_file.h"

#include "util/file.h"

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
