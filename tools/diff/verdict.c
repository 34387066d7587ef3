/* Words and JSON for a struct diff_result. */
#include "tools/diff/verdict.h"

#include <inttypes.h>

enum { JSON_VERSION = 1, MAX_CHANGE_LINES = 40 };

static const struct {
    const char *key, *words;
} verdicts[] = {
    [DIFF_SAME] = {"same", "no difference"},
    [DIFF_VALUES] = {"values", "the result changed"},
    [DIFF_FINDING] = {"finding", "a checker has a new finding"},
    [DIFF_FAULT] = {"fault", "the GPU faulted"},
    [DIFF_SKIPPED] = {"skipped", "nothing could be judged"},
};

static void print_places(struct text *text, const char *label, const struct diff_places *places)
{
    if (!places->count)
        return;
    text_printf(text, "%-16s %" PRIu64 " %s%s, first ", label, places->count,
                places->is_pixel ? "pixel" : "element", places->count == 1 ? "" : "s");
    if (places->is_pixel)
        text_printf(text, "(%u, %u) of %s\n", places->x, places->y, places->output);
    else
        text_printf(text, "at byte %" PRIu64 " of %s\n", places->offset, places->output);
    text_printf(text, "  reference      %s\n  actual         %s\n", places->reference,
                places->actual);
}

static void print_change(struct text *text, const char *change)
{
    uint32_t lines = 0;

    for (const char *line = change; *line; line += strcspn(line, "\n") + 1) {
        if (lines++ < MAX_CHANGE_LINES)
            text_append_bytes(text, line, strcspn(line, "\n") + 1);
    }
    if (lines > MAX_CHANGE_LINES)
        text_printf(text, "... and %u more lines\n", lines - MAX_CHANGE_LINES);
    if (!lines)
        text_append(text, "The pass changed nothing, but its rule holds from here on.\n");
}

static void print_excuses(const struct diff_result *result, struct text *text)
{
    if (result->ill_conditioned.count || result->unspecified.count ||
        result->order_dependent.count || result->own_findings.count)
        text_append(text, "\nThese are not miscompiles:\n");
    print_places(text, "ill-conditioned", &result->ill_conditioned);
    print_places(text, "unspecified", &result->unspecified);
    print_places(text, "wave order", &result->order_dependent);
    array_foreach (finding, &result->own_findings) {
        text_printf(text, "%-16s ", "from the start");
        report_finding(finding, text);
    }
}

static void print_list(struct text *text, const char *label, const char *const *items,
                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(text, "%-16s %s\n", i ? "" : label, items[i]);
}

static void print_instruction(struct text *text, const struct diff_instruction *instruction)
{
    static const char *const sides[] = {"reference", "actual"};

    text_printf(text, "instruction      at PC 0x%" PRIx64 ", in lane %u", instruction->pc,
                instruction->lane);
    if (instruction->line)
        text_printf(text, ", from line %u", instruction->line);
    for (uint32_t side = 0; side < 2; side++) {
        const char *value = instruction->values[side];
        text_printf(text, "\n  %-14s %s%s%s", sides[side],
                    instruction->texts[side] ? instruction->texts[side] : "has no such instruction",
                    value ? "  ; " : "", value ? value : "");
    }
    text_append(text, "\n");
}

static void print_entries(struct text *text, const struct diff_result *result)
{
    uint32_t counts[DIFF_SKIPPED + 1] = {0};
    uint64_t trials = 0, by_ir = 0, by_builds = 0;

    array_foreach (entry, &result->entries) {
        counts[entry->verdict]++;
        trials += entry->trials, by_ir += entry->by_ir, by_builds += entry->by_builds;
    }
    text_printf(text, "entry points     %u right, %u wrong, %u skipped\n", counts[DIFF_SAME],
                result->entries.count - counts[DIFF_SAME] - counts[DIFF_SKIPPED],
                counts[DIFF_SKIPPED]);
    array_foreach (entry, &result->entries) {
        if (entry->verdict != DIFF_SAME)
            text_printf(text, "  %-14s %s: %s\n",
                        entry->verdict == DIFF_SKIPPED ? "skipped" : "wrong", entry->name,
                        entry->reason);
    }
    text_printf(text,
                "judged           %" PRIu64 " run%s: %" PRIu64 " bytes against the IR, %" PRIu64
                " against other builds\n",
                trials, trials == 1 ? "" : "s", by_ir, by_builds);
}

void verdict_print(const struct diff_result *result, struct text *text)
{
    print_list(text, "first bad launch", &result->launch_names[1], result->launch_names[1] != NULL);
    print_list(text, result->launch_names[1] ? "  paired with" : "first bad launch",
               &result->launch_names[0], result->launch_names[0] != NULL);
    if (result->first_bad_pass)
        text_printf(text, "first bad pass   %s, in %s\n", result->first_bad_pass,
                    result->shader_name);
    print_list(text, "suspect passes", result->suspects.items, result->suspects.count);
    print_list(text, "evidence", &result->evidence, result->evidence != NULL);
    text_printf(text, "verdict          %s\n", verdicts[result->verdict].words);
    if (result->stage_count)
        text_printf(text, "stages           %u run of %u\n", result->stages_run,
                    result->stage_count);
    if (result->fault)
        text_printf(text, "fault            %s\n", result->fault);
    if (result->finding) {
        text_append(text, "finding          ");
        report_finding(result->finding, text);
    }
    if (result->approximation)
        text_printf(text, "%-16s with --approx %s, which the manuals allow\n", "seen",
                    approximation_name(result->approximation));
    print_places(text, "wrong", &result->wrong);
    print_list(text, "  judged by", &result->reference_name, result->reference_name != NULL);
    print_list(text, "inputs", result->inputs.items, result->inputs.count);
    print_list(text, "stage", &result->stage_name, result->stage_name != NULL);
    if (result->instruction)
        print_instruction(text, result->instruction);
    if (result->entries.count)
        print_entries(text, result);
    print_list(text, "compared", &result->coverage, result->coverage != NULL);
    print_list(text, "note", result->notes.items, result->notes.count);
    if (result->lacks_type)
        text_append(
            text,
            "note             its element type is unknown, so --ulps does not apply: give one, "
            "as in --arg out:f32=FILE:BYTES\n");
    if (result->change) {
        text_append(text, "\n");
        print_change(text, result->change);
    }
    print_excuses(result, text);
}

static json_t *string_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

static json_t *places_json(const struct diff_places *places)
{
    if (!places->count)
        return json_null();
    return json_pack("{sI so so sI so so}", "count", (json_int_t)places->count, "output",
                     json_text(places->output), "pixel",
                     places->is_pixel ? json_pack("[ii]", places->x, places->y) : json_null(),
                     "offset", (json_int_t)places->offset, "reference",
                     json_text(places->reference), "actual", json_text(places->actual));
}

static json_t *instruction_json(const struct diff_instruction *instruction)
{
    if (!instruction)
        return json_null();
    return json_pack(
        "{sI si si so so so so}", "pc", (json_int_t)instruction->pc, "line", instruction->line,
        "lane", instruction->lane, "reference", string_or_null(instruction->texts[0]), "actual",
        json_text(instruction->texts[1]), "reference_value", string_or_null(instruction->values[0]),
        "actual_value", string_or_null(instruction->values[1]));
}

static json_t *list_json(const char *const *items, uint32_t count)
{
    json_t *list = json_array();

    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, json_text(items[i]));
    return list;
}

static json_t *entries_json(const struct diff_result *result)
{
    json_t *list = json_array();

    array_foreach (entry, &result->entries)
        json_array_append_new(list, json_pack("{so ss so si sI sI}", "name", json_text(entry->name),
                                              "verdict", verdicts[entry->verdict].key, "reason",
                                              string_or_null(entry->reason), "runs", entry->trials,
                                              "bytes_by_ir", (json_int_t)entry->by_ir,
                                              "bytes_by_builds", (json_int_t)entry->by_builds));
    return list;
}

json_t *verdict_json(const struct diff_result *result)
{
    json_t *json =
        json_pack("{si ss}", "version", JSON_VERSION, "verdict", verdicts[result->verdict].key);
    json_t *own_findings = json_array();

    array_foreach (finding, &result->own_findings)
        json_array_append_new(own_findings, report_finding_json(finding));
    json_object_set_new(json, "first_bad_pass", string_or_null(result->first_bad_pass));
    json_object_set_new(json, "first_bad_launch",
                        result->first_bad_launch ? json_integer(result->first_bad_launch)
                                                 : json_null());
    json_object_set_new(json, "stage", string_or_null(result->stage_name));
    json_object_set_new(json, "shader", string_or_null(result->shader_name));
    json_object_set_new(json, "wrong", places_json(&result->wrong));
    json_object_set_new(
        json, "approx",
        string_or_null(result->approximation ? approximation_name(result->approximation) : NULL));
    json_object_set_new(json, "finding",
                        result->finding ? report_finding_json(result->finding) : json_null());
    json_object_set_new(json, "fault", string_or_null(result->fault));
    json_object_set_new(json, "change", string_or_null(result->change));
    json_object_set_new(json, "ill_conditioned", places_json(&result->ill_conditioned));
    json_object_set_new(json, "unspecified", places_json(&result->unspecified));
    json_object_set_new(json, "order_dependent", places_json(&result->order_dependent));
    json_object_set_new(json, "own_findings", own_findings);
    json_object_set_new(json, "stages", json_integer(result->stage_count));
    json_object_set_new(json, "stages_run", json_integer(result->stages_run));
    json_object_set_new(json, "row_sample", json_integer(1));
    json_object_set_new(json, "instruction", instruction_json(result->instruction));
    json_object_set_new(json, "entry_points", entries_json(result));
    json_object_set_new(json, "suspects",
                        list_json(result->suspects.items, result->suspects.count));
    json_object_set_new(json, "evidence", string_or_null(result->evidence));
    json_object_set_new(json, "inputs", list_json(result->inputs.items, result->inputs.count));
    json_object_set_new(json, "notes", list_json(result->notes.items, result->notes.count));
    return json;
}
