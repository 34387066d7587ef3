#include "frontend/cli/results.h"

#include <stdio.h>
#include <string.h>

#include "util/json_file.h"

void cli_print_result(const json_t *result)
{
    flockfile(stdout);
    printf("%-11s %s", result_outcome(result), result_string(result, "name"));
    if (*result_string(result, "options"))
        printf(" (golden image made with %s)", result_string(result, "options"));
    putchar('\n');
    for (const char *line = result_string(result, "message"); *line;) {
        int length = (int)strcspn(line, "\n");
        printf("    %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    fflush(stdout);
    funlockfile(stdout);
}

json_t *cli_flags(const struct invocation *invocation, const enum option_id *ids)
{
    json_t *flags = json_object();

    for (; *ids; ids++) {
        json_t *values = json_array();
        array_foreach (value, &invocation->values[*ids])
            json_array_append_new(values, json_text(*value));
        if (json_array_size(values))
            json_object_set(flags, cli_option_info(*ids)->name, values);
        json_decref(values);
    }
    return flags;
}

json_t *cli_part(const struct invocation *invocation, const char *suite, struct shard shard)
{
    static const enum option_id ids[] = {CHIP_OPTIONS,  COMPILER_OPTIONS, OPTION_SIZE,
                                         OPTION_TIME,   OPTION_TOLERANCE, OPTION_MAX_CYCLES,
                                         MODEL_OPTIONS, OPTION_UPDATE,    OPTION_NONE};
    struct text options = {.arena = invocation->arena};
    json_t *flags = cli_flags(invocation, ids);

    flags_append(&options, flags);
    json_decref(flags);
    return part_json(suite, text_string(&options) + (options.length > 0), shard);
}

bool cli_finish_results(const struct invocation *invocation, struct results results,
                        struct error *error)
{
    const char *json = cli_value(invocation, OPTION_JSON), *html = cli_html_path(invocation);
    const char *junit = cli_value(invocation, OPTION_JUNIT);
    struct text summary = {.arena = invocation->arena};

    results_summarize(results.tests, &summary);
    puts(text_string(&summary));
    if ((!json || results_write_json(results, json, error)) &&
        (!html || results_write_html(results, html, error)) &&
        (!junit || results_write_junit(results.tests, junit, error)))
        *error = (struct error){.status = results_status(results.tests)};
    results_free(results);
    return error->status == STATUS_OK;
}
