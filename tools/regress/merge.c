/* Joins the results of shards, and checks that they make a whole. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tools/regress/results.h"
#include "util/json_file.h"

struct merge {
    struct arena *arena;
    struct results results;
    ARRAY(json_t *) tests; /* references that it holds */
    json_t *sources;       /* the file that each shard, or test of no known shard, came from */
};

static json_int_t part_number(const json_t *part, const char *key)
{
    return json_integer_value(json_object_get(part, key));
}

static const char *shard_name(struct arena *arena, const json_t *part, json_int_t shard)
{
    const char *options = result_string(part, "options");

    return arena_printf(arena,
                        "shard %" JSON_INTEGER_FORMAT "/%" JSON_INTEGER_FORMAT " of the %s%s%s",
                        shard, part_number(part, "shards"), result_string(part, "suite"),
                        *options ? " with " : "", options);
}

static bool add_source(struct merge *merge, const char *what, const char *path, struct error *error)
{
    const char *earlier = json_string_value(json_object_get(merge->sources, what));

    if (earlier)
        return fail(error, STATUS_BAD_INPUT, "%s is repeated: it is in %s too", what, earlier);
    json_object_set_new(merge->sources, what, json_text(path));
    return true;
}

static bool add_part(struct merge *merge, json_t *part, const char *path, struct error *error)
{
    const json_int_t shard = part_number(part, "shard");

    if (shard < 1 || shard > part_number(part, "shards"))
        return fail(error, STATUS_BAD_INPUT, "a part's shard is not from 1 to its shards");
    const char *name = shard_name(merge->arena, part, shard);
    if (json_is_true(json_object_get(part, "interrupted")))
        return fail(error, STATUS_BAD_INPUT, "%s was interrupted", name);
    json_array_append(merge->results.parts, part);
    return add_source(merge, name, path, error);
}

/* A file without parts tells its shard only in the name of fuzz's last result. */
static json_t *part_from_name(struct arena *arena, const json_t *tests)
{
    const char *name = result_string(json_array_get(tests, json_array_size(tests) - 1), "name");
    struct shard shard;
    struct error error;

    if (fnmatch("fuzz --seed * --shard *", name, 0) != 0 ||
        !shard_parse(strrchr(name, ' ') + 1, &shard, &error))
        return NULL;
    return part_json(arena_strndup(arena, name, strstr(name, " --shard") - name), "", shard);
}

static bool add_tests(struct merge *merge, json_t *tests, const char *unchecked_path,
                      struct error *error)
{
    json_error_t problem;
    json_t *test;
    const char *name = NULL;
    int status = 0;
    size_t index;

    json_array_foreach (tests, index, test) {
        if (json_unpack_ex(test, &problem, 0, "{s:s, s:i}", "name", &name, "status", &status))
            return fail(error, STATUS_BAD_INPUT, "test %zu: %s", index + 1, problem.text);
        if (status < STATUS_OK || status > STATUS_FAULT)
            return fail(error, STATUS_BAD_INPUT, "test %zu: %d is no status", index + 1, status);
        if (unchecked_path && !add_source(merge, name, unchecked_path, error))
            return false;
        array_push(merge->arena, &merge->tests, json_incref(test));
    }
    return true;
}

static bool add_file(struct merge *merge, json_t *root, const char *path,
                     struct path_list *unchecked, struct error *error)
{
    json_t *tests = NULL, *parts = NULL, *part;
    int version = 0;
    size_t index;

    if (json_unpack(root, "{s:i, s:o, s?o}", "version", &version, "tests", &tests, "parts",
                    &parts) ||
        !json_is_array(tests))
        return fail(error, STATUS_BAD_INPUT,
                    "this is not what gcnsim test or fuzz writes with --json");
    if (version > RESULTS_VERSION)
        return fail(error, STATUS_UNSUPPORTED, "version %d needs a later gcnsim", version);
    if (!json_array_size(parts)) {
        parts = json_pack("[o*]", part_from_name(merge->arena, tests));
        json_object_set_new(root, "parts", parts);
    }
    json_array_foreach (parts, index, part) {
        if (!add_part(merge, part, path, error))
            return false;
    }
    if (!json_array_size(parts))
        array_push(merge->arena, unchecked, path);
    return add_tests(merge, tests, json_array_size(parts) ? NULL : path, error);
}

/* If each shard's successor is there, round to the first, then all are. */
static bool check_whole(const struct merge *merge, struct error *error)
{
    const json_t *part;
    size_t index;

    json_array_foreach (merge->results.parts, index, part) {
        const char *next = shard_name(merge->arena, part,
                                      part_number(part, "shard") % part_number(part, "shards") + 1);
        if (!json_object_get(merge->sources, next))
            return fail(error, STATUS_BAD_INPUT, "%s is missing", next);
    }
    return true;
}

static int by_name(const void *left, const void *right)
{
    json_t *const *a = left, *const *b = right;
    return strverscmp(result_string(*a, "name"), result_string(*b, "name"));
}

bool results_merge(struct arena *arena, struct results results, char *const *paths,
                   struct path_list *unchecked, struct error *error)
{
    struct merge merge = {arena, results, .sources = json_object()};
    bool merged = true;

    for (; merged && *paths; paths++) {
        json_t *root = json_file_read(*paths, error);
        merged = root &&
                 (add_file(&merge, root, *paths, unchecked, error) || fail_in(error, "%s", *paths));
        json_decref(root);
    }
    merged = merged && check_whole(&merge, error);
    if (merge.tests.count)
        qsort(merge.tests.items, merge.tests.count, sizeof(json_t *), by_name);
    array_foreach (test, &merge.tests)
        json_array_append_new(results.tests, *test);
    json_decref(merge.sources);
    return merged;
}
