/* The summary, the findings and the JSON of a run. */
#include "tools/report.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "sim/engine/accurate/accurate.h"
#include "util/file.h"

enum { REPORT_VERSION = 1 };

static void append_hit_rate(struct text *text, const char *name, struct hit_counts counts)
{
    uint64_t total = counts.hits + counts.misses;

    if (total)
        text_printf(text, "%-13s%.1f%% hits (%" PRIu64 " of %" PRIu64 " lines)\n", name,
                    100.0 * (double)counts.hits / (double)total, counts.hits, total);
    else
        text_printf(text, "%-13snot used\n", name);
}

/* The causes that have at least a hundredth. */
static void append_breakdown(const struct statistics *statistics, struct text *text)
{
    enum cause causes[CAUSE_COUNT];
    const uint32_t count = statistics_causes(statistics, causes);

    for (uint32_t i = 0; i < count; i++) {
        const double percent =
            100.0 * (double)statistics->breakdown[causes[i]] / (double)statistics->cycles;
        if (percent >= 1)
            text_printf(text, "%-12s%3.0f%% %s\n", i ? "" : "breakdown", percent,
                        cause_name(causes[i]));
    }
}

static void append_timing(const struct target *target, const struct statistics *statistics,
                          struct text *text)
{
    bool is_short = statistics->seconds < 1e-3;

    text_printf(text, "cycles       %" PRIu64 " (%.3f %s at %u MHz)\n", statistics->cycles,
                statistics->seconds * (is_short ? 1e6 : 1e3), is_short ? "us" : "ms", target->mhz);
    text_printf(text, "occupancy    %u of %u waves per SIMD, limited by %s\n",
                statistics->occupancy.waves_per_simd, target->wave_slots,
                limiter_name(statistics->occupancy.limiter));
    append_hit_rate(text, "L1", statistics->l1);
    append_hit_rate(text, "L2", statistics->l2);
    append_hit_rate(text, "scalar cache", statistics->scalar_cache);
    text_printf(text, "DRAM         %" PRIu64 " bytes read, %" PRIu64 " written\n",
                statistics->dram_read_bytes, statistics->dram_written_bytes);
    text_printf(text, "bottleneck   %s\n", statistics_bottleneck(statistics));
    append_breakdown(statistics, text);
}

void report_totals(const struct totals *totals, struct text *text)
{
    const struct target *target = totals->target;
    const struct statistics *statistics = totals->statistics;

    text_printf(text, "gpu          %s (%s, %u CUs), %s engine\n", target->name, target->gfx_name,
                target->cus, statistics ? "accurate" : "fast");
    text_printf(text, "instructions %" PRIu64 " in %" PRIu64 " wave%s\n",
                totals->counts.instructions, totals->counts.waves,
                totals->counts.waves == 1 ? "" : "s");
    if (statistics && statistics->launches)
        append_timing(target, statistics, text);
    if (totals->counts.out_of_range)
        text_printf(text, "out of range %" PRIu64 " buffer accesses, which is legal\n",
                    totals->counts.out_of_range);
}

static struct totals totals_of(const struct gpu *gpu)
{
    return (struct totals){&gpu->options.target, gpu->counts, accurate_statistics(gpu)};
}

void report_summary(const struct gpu *gpu, struct text *text)
{
    const struct totals totals = totals_of(gpu);
    report_totals(&totals, text);
}

void report_finding(const struct finding *finding, struct text *text)
{
    const struct finding_info *info = finding_info(finding->kind);

    if (finding->has_no_wave)
        text_printf(text, "%s in %s, at launch %" PRIu64, info->name, finding->disassembly,
                    finding->place.launch);
    else
        text_printf(text, "%s at PC 0x%" PRIx64 " (%s), wave %" PRIu64, info->name, finding->pc,
                    finding->disassembly, finding->wave);
    if (finding->lane != NO_LANE)
        text_printf(text, ", lane %d", finding->lane);
    if (finding->place.submission && !finding->has_no_wave)
        text_printf(text, ", in the %s shader of %s %" PRIu64, hardware_stage_name(finding->stage),
                    finding->stage == HW_CS ? "dispatch" : "draw", finding->place.launch);
    if (finding->place.submission)
        text_printf(text, " of submission %" PRIu64, finding->place.submission);
    if (finding->source)
        text_printf(text, ", at %s", finding->source);
    if (finding->count > 1)
        text_printf(text, ", %" PRIu64 " times in all", finding->count);
    text_printf(text, "\n  %s\n  rule: %s\n  fix: %s\n", finding->message, info->rule, info->fix);
}

void report_findings(const struct gpu *gpu, uint32_t first, struct text *text)
{
    for (uint32_t i = first; i < gpu_finding_count(gpu); i++)
        report_finding(gpu_finding(gpu, i), text);
}

struct finding finding_copy(struct arena *arena, const struct finding *finding)
{
    struct finding copy = *finding;

    copy.disassembly = arena_strdup(arena, finding->disassembly);
    copy.message = arena_strdup(arena, finding->message);
    copy.source = finding->source ? arena_strdup(arena, finding->source) : NULL;
    return copy;
}

void report_op(const struct op *op, struct text *text)
{
    if (op->valid)
        isa_print(&op->code->target, &op->inst, text);
    else
        text_printf(text, ".long 0x%08x", op->word);
}

json_t *report_finding_json(const struct finding *finding)
{
    const struct finding_info *info = finding_info(finding->kind);
    json_t *lane = finding->lane == NO_LANE ? json_null() : json_integer(finding->lane);

    json_t *json =
        json_pack("{s:s, s:I, s:o, s:s, s:I, s:o, s:I, s:s, s:s}", "kind", info->name, "pc",
                  (json_int_t)finding->pc, "message", json_text(finding->message), "instruction",
                  finding->disassembly, "wave", (json_int_t)finding->wave, "lane", lane, "count",
                  (json_int_t)finding->count, "rule", info->rule, "fix", info->fix);

    if (finding->source)
        json_object_set_new(json, "source", json_text(finding->source));
    if (finding->place.submission)
        json_object_update_new(
            json, json_pack("{s:I, s:I, s:s}", "submission", (json_int_t)finding->place.submission,
                            "launch", (json_int_t)finding->place.launch, "stage",
                            finding->has_no_wave ? "none" : hardware_stage_name(finding->stage)));
    return json;
}

static json_t *findings_json(const struct gpu *gpu)
{
    json_t *list = json_array();

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        json_array_append_new(list, report_finding_json(gpu_finding(gpu, i)));
    return list;
}

static json_t *hits_json(struct hit_counts counts)
{
    return json_pack("{s:I, s:I}", "hits", (json_int_t)counts.hits, "misses",
                     (json_int_t)counts.misses);
}

static json_t *breakdown_json(const struct statistics *statistics)
{
    json_t *breakdown = json_object();

    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_object_set_new(breakdown, cause_name(cause),
                            json_integer((json_int_t)statistics->breakdown[cause]));
    return breakdown;
}

static json_t *timing_json(const struct statistics *statistics)
{
    json_t *timing = json_object();

    json_object_set_new(timing, "cycles", json_integer((json_int_t)statistics->cycles));
    json_object_set_new(timing, "seconds", json_real(statistics->seconds));
    json_object_set_new(timing, "l1", hits_json(statistics->l1));
    json_object_set_new(timing, "l2", hits_json(statistics->l2));
    json_object_set_new(timing, "scalar_cache", hits_json(statistics->scalar_cache));
    json_object_set_new(timing, "instruction_cache", hits_json(statistics->instruction_cache));
    json_object_set_new(timing, "dram",
                        json_pack("{s:I, s:I}", "read_bytes",
                                  (json_int_t)statistics->dram_read_bytes, "written_bytes",
                                  (json_int_t)statistics->dram_written_bytes));
    json_object_set_new(timing, "occupancy",
                        json_pack("{s:i, s:s}", "waves_per_simd",
                                  statistics->occupancy.waves_per_simd, "limiter",
                                  limiter_name(statistics->occupancy.limiter)));
    json_object_set_new(timing, "bottleneck", json_string(statistics_bottleneck(statistics)));
    json_object_set_new(timing, "breakdown", breakdown_json(statistics));
    return timing;
}

json_t *report_totals_json(const struct totals *totals, json_t *findings)
{
    const struct statistics *statistics = totals->statistics;
    json_t *timing = timing_json(statistics ? statistics : &(const struct statistics){0});
    json_t *report = json_pack("{s:i, s:s, s:s, s:I, s:I, s:I}", "version", REPORT_VERSION, "gpu",
                               totals->target->name, "engine", statistics ? "accurate" : "fast",
                               "instructions", (json_int_t)totals->counts.instructions, "waves",
                               (json_int_t)totals->counts.waves, "out_of_range",
                               (json_int_t)totals->counts.out_of_range);
    const char *key;
    json_t *value;

    json_object_foreach (timing, key, value) /* the fast engine has the same keys, all null */
        json_object_set(report, key, statistics ? value : json_null());
    json_decref(timing);
    json_object_set_new(report, "findings", findings);
    return report;
}

json_t *report_json(const struct gpu *gpu)
{
    const struct totals totals = totals_of(gpu);
    return report_totals_json(&totals, findings_json(gpu));
}
