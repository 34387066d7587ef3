/* Results as JSON: making, counting and saving them. */
#include "tools/regress/results.h"

#include <resolv.h>
#include <string.h>

#include "tools/report.h"
#include "util/bits.h"
#include "util/json_file.h"
#include "util/number.h"
#include "util/shell.h"

bool shard_parse(const char *text, struct shard *shard, struct error *error)
{
    uint32_t parts[2] = {1, 1};

    if (text && (!strchr(text, '/') || !number_parse_extent(text, '/', parts, 2, error) ||
                 parts[0] > parts[1]))
        return fail(error, STATUS_BAD_INPUT, "--shard: '%s' is not K/N with K from 1 to N", text);
    *shard = (struct shard){parts[0] - 1, parts[1]};
    return true;
}

static void add_picture(json_t *result, const char *key, const struct image *image)
{
    struct arena arena = {0};
    struct bytes png;
    struct error error;

    if (image->pixels && image_encode_png(&arena, image, &png, &error)) {
        size_t size = 4 * divide_up(png.size, 3) + 1;
        char *base64 = arena_alloc(&arena, size);
        b64_ntop(png.data, png.size, base64, size);
        json_object_set_new(result, key, json_string(base64));
    }
    arena_free(&arena);
}

json_t *result_json(const struct test_result *result)
{
    json_t *json = json_pack("{s:o, s:i, s:b, s:o, s:I, s:f}", "name", json_text(result->name),
                             "status", result->status, "updated", result->updated, "message",
                             json_text(result->message ? result->message : ""), "cycles",
                             (json_int_t)result->cycles, "seconds", result->seconds);

    if (result->skipped)
        json_object_set_new(json, "skipped", json_true());
    if (result->gpu)
        json_object_set_new(json, "gpu", json_text(result->gpu));
    if (result->options)
        json_object_set_new(json, "options", json_text(result->options));
    add_picture(json, "golden", &result->golden);
    add_picture(json, "actual", &result->actual);
    add_picture(json, "difference", &result->difference);
    return json;
}

const char *result_string(const json_t *result, const char *key)
{
    const char *string = json_string_value(json_object_get(result, key));
    return string ? string : "";
}

enum status result_status(const json_t *result)
{
    return (enum status)json_integer_value(json_object_get(result, "status"));
}

static const char *const outcomes[] = {"passed",  "failed",  "broken", "unsupported",
                                       "faulted", "updated", "skipped"};

enum { OUTCOME_UPDATED = STATUS_FAULT + 1, OUTCOME_SKIPPED };

const char *result_outcome(const json_t *result)
{
    if (json_is_true(json_object_get(result, "updated")))
        return outcomes[OUTCOME_UPDATED];
    if (json_is_true(json_object_get(result, "skipped")))
        return outcomes[OUTCOME_SKIPPED];
    return outcomes[result_status(result)];
}

/* How many tests the result stands for. */
static size_t result_count(const json_t *result)
{
    const json_t *count = json_object_get(result, "count");
    return count ? (size_t)MAX(json_integer_value(count), 0) : 1;
}

void results_summarize(const json_t *results, struct text *text)
{
    for (size_t kind = 0; kind < COUNT_OF(outcomes); kind++) {
        size_t count = 0;
        for (size_t i = 0; i < json_array_size(results); i++) {
            const json_t *result = json_array_get(results, i);
            count += result_outcome(result) == outcomes[kind] ? result_count(result) : 0;
        }
        if (count || kind <= STATUS_MISMATCH)
            text_printf(text, "%s%zu %s", kind ? ", " : "", count, outcomes[kind]);
    }
}

enum status results_status(const json_t *results)
{
    enum status worst = STATUS_OK;

    for (size_t i = 0; i < json_array_size(results); i++) {
        enum status status = result_status(json_array_get(results, i));
        if (worst == STATUS_OK || status == STATUS_MISMATCH)
            worst = status;
    }
    return worst;
}

bool results_write_json(struct results results, const char *path, struct error *error)
{
    return json_file_write(json_pack("{s:i, s:O, s:O}", "version", RESULTS_VERSION, "parts",
                                     results.parts, "tests", results.tests),
                           path, error);
}

void results_free(struct results results)
{
    json_decref(results.tests);
    json_decref(results.parts);
}

json_t *part_json(const char *suite, const char *options, struct shard shard)
{
    return json_pack("{s:o, s:o, s:I, s:I}", "suite", json_text(suite), "options",
                     json_text(options), "shard", (json_int_t)shard.index + 1, "shards",
                     (json_int_t)shard.count);
}

void flags_append(struct text *text, json_t *flags)
{
    const char *name;
    json_t *values, *value;
    size_t index;

    json_object_foreach (flags, name, values) {
        json_array_foreach (values, index, value) {
            text_printf(text, " --%s", name);
            if (json_string_length(value))
                shell_append_word(text, json_string_value(value));
        }
    }
}
