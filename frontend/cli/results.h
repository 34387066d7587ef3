/* What `test` and `fuzz` do with their results. */
#ifndef FRONTEND_CLI_RESULTS_H
#define FRONTEND_CLI_RESULTS_H

#include "frontend/cli/jobs.h"
#include "tools/regress/results.h"

#define RESULT_OPTIONS OPTION_JSON, OPTION_HTML, OPTION_JUNIT, OPTION_SHARD

/* One line, and the message below it. Threads may call it at once. */
void cli_print_result(const json_t *result);

/* Those of the options that were given, as flags. `ids` ends with OPTION_NONE. */
json_t *cli_flags(const struct invocation *invocation, const enum option_id *ids);

/* This run, as an element of results.parts. */
json_t *cli_part(const struct invocation *invocation, const char *suite, struct shard shard);

/* Prints the totals, writes the reports that were asked for, and fails as the tests did. Frees the
 * results. */
bool cli_finish_results(const struct invocation *invocation, struct results results,
                        struct error *error);

#endif
