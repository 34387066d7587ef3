/* The results of `gcnsim test` or `gcnsim fuzz`. They are kept as JSON, so that one shard's file
 * holds all that the merged reports need. docs/regression.md gives the keys. */
#ifndef TOOLS_REGRESS_RESULTS_H
#define TOOLS_REGRESS_RESULTS_H

#include <jansson.h>

#include "util/image.h"
#include "util/text.h"

/* What became of one test. */
struct test_result {
    const char *name;
    enum status status;
    bool updated;        /* its golden image was written */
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

/* One element of a list of results. */
json_t *result_json(const struct test_result *result);

const char *result_string(const json_t *result, const char *key); /* "" if it is absent */
enum status result_status(const json_t *result);
const char *result_outcome(const json_t *result); /* "passed", "failed" and so on */

/* Appends "3 passed, 1 failed" and the like. */
void results_summarize(const json_t *results, struct text *text);

/* A mismatch if there is one, and otherwise the first other failure. */
enum status results_status(const json_t *results);

bool results_write_json(json_t *results, const char *path, struct error *error);
bool results_write_junit(const json_t *results, const char *path, struct error *error);

/* Writes index.html, which needs no other file, into the folder, and makes that if need be. */
bool results_write_html(const json_t *results, const char *folder, struct error *error);

/* Adds the results in a file from results_write_json, keeping the list in order of name. */
bool results_merge(json_t *results, const char *path, struct error *error);

#endif
