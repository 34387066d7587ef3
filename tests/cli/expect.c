/* Checks on the command line's statuses, messages and files. */
#include "tests/cli/expect.h"

#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/text.h"

void expect_error(enum status status, const char *command, const char *cause)
{
    const char *text = expect_status(status, command), *end = strchr(text, '\n');

    CHECK(end && !end[1], "%s: not one line:\n%s", command, text);
    CHECK_CONTAINS(text, cause);
}

const char *json_at(const char *file, const char *path)
{
    json_t *root = json_load_file(test_path(file), 0, NULL), *value = root;
    char *rest = arena_strdup(test_arena(), path);

    for (const char *key; (key = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = arena_strdup(test_arena(), dumped ? dumped : "(missing)");
    free(dumped);
    json_decref(root);
    return text;
}

const char *words_of(const char *file)
{
    struct text text = {.arena = test_arena()};
    struct bytes bytes;
    struct error error;

    if (!file_read(test_arena(), test_path(file), &bytes, &error))
        return "(missing)";
    for (size_t i = 0; i < bytes.size / sizeof(uint32_t); i++)
        text_printf(&text, "%s%x", i ? " " : "", ((const uint32_t *)bytes.data)[i]);
    return text_string(&text);
}
