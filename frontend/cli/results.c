#include "frontend/cli/results.h"

#include <stdio.h>
#include <string.h>

void cli_print_result(const json_t *result)
{
    flockfile(stdout);
    printf("%-11s %s\n", result_outcome(result), result_string(result, "name"));
    for (const char *line = result_string(result, "message"); *line;) {
        int length = (int)strcspn(line, "\n");
        printf("    %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    fflush(stdout);
    funlockfile(stdout);
}

bool cli_finish_results(const struct invocation *invocation, json_t *results, struct error *error)
{
    const char *json = cli_value(invocation, OPTION_JSON),
               *html = cli_value(invocation, OPTION_HTML);
    const char *junit = cli_value(invocation, OPTION_JUNIT);
    struct text summary = {.arena = invocation->arena};

    results_summarize(results, &summary);
    puts(text_string(&summary));
    if ((!json || results_write_json(results, json, error)) &&
        (!html || results_write_html(results, html, error)) &&
        (!junit || results_write_junit(results, junit, error)))
        *error = (struct error){.status = results_status(results)};
    json_decref(results);
    return error->status == STATUS_OK;
}
