/* What `test` and `fuzz` do with their results. */
#ifndef FRONTEND_CLI_RESULTS_H
#define FRONTEND_CLI_RESULTS_H

#include "frontend/cli/cli.h"
#include "tools/regress/results.h"

#define RESULT_OPTIONS OPTION_JSON, OPTION_HTML, OPTION_JUNIT, OPTION_SHARD

/* One line, and the message below it. Threads may call it at once. */
void cli_print_result(const json_t *result);

/* Prints the totals, writes the reports that were asked for, and fails as the tests did. Gives up
 * the caller's reference. */
bool cli_finish_results(const struct invocation *invocation, json_t *results, struct error *error);

#endif
