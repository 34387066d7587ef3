/* The results of `gcnsim test` or `gcnsim fuzz`. They are kept as JSON, so that one shard's file
 * holds all that the merged reports need. docs/regression.md gives the keys. */
#ifndef TOOLS_REGRESS_RESULTS_H
#define TOOLS_REGRESS_RESULTS_H

#include <jansson.h>

#include "util/image.h"
#include "util/text.h"

enum { RESULTS_VERSION = 1 };

/* What became of one test. */
struct test_result {
    const char *name;
    enum status status;
    bool updated;        /* its golden image was written */
    bool skipped;        /* it was only named */
    const char *gpu;     /* may be NULL */
    const char *options; /* those that its golden image remembers; may be NULL */
    const char *message; /* may be NULL */
    uint64_t cycles;
    double seconds;
    struct image golden, actual, difference; /* each may have no pixels */
};

/* Which tests one of several machines takes: those whose number leaves `index` over `count`. */
struct shard {
    uint32_t index, count;
};

/* "K/N" with K from 1, or NULL for everything. */
bool shard_parse(const char *text, struct shard *shard, struct error *error);

static inline bool shard_takes(struct shard shard, uint64_t number)
{
    return number % shard.count == shard.index;
}

/* Two JSON arrays: a result for each test, and a part for each run that made them. */
struct results {
    json_t *tests, *parts;
};

void results_free(struct results results);

/* Shards belong together if they agree in `suite`, `options` and their count. */
json_t *part_json(const char *suite, const char *options, struct shard shard);

/* Flags are a JSON object with an array of values for each option's name; "" is a switch's value.
 * Appends them as a shell would take them, each after a space. */
void flags_append(struct text *text, json_t *flags);

/* One element of a list of results. */
json_t *result_json(const struct test_result *result);

const char *result_string(const json_t *result, const char *key); /* "" if it is absent */
enum status result_status(const json_t *result);
const char *result_outcome(const json_t *result); /* "passed", "failed" and so on */

/* Appends "3 passed, 1 failed" and the like. */
void results_summarize(const json_t *results, struct text *text);

/* A mismatch if there is one, and otherwise the first other failure. */
enum status results_status(const json_t *results);

bool results_write_json(struct results results, const char *path, struct error *error);
bool results_write_junit(const json_t *results, const char *path, struct error *error);

/* The page needs no other file. */
bool results_write_html(struct results results, const char *path, struct error *error);

/* Joins files from results_write_json, in order of name, and refuses missing and repeated shards.
 * `paths` ends with NULL. Files that do not tell their shard are added to `unchecked`. */
bool results_merge(struct arena *arena, struct results results, char *const *paths,
                   struct path_list *unchecked, struct error *error);

#endif
