/* What a GPU has done so far, for people and for scripts. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "sim/check/check.h"
#include "util/json_file.h"
#include "util/text.h"

/* What one GPU has done, or several together. */
struct totals {
    const struct target *target;
    struct gpu_counts counts;
    const struct statistics *statistics; /* NULL with the fast engine */
};

/* A few lines: work, cycles, occupancy, hit rates and the bottleneck. */
void report_summary(const struct gpu *gpu, struct text *text);
void report_totals(const struct totals *totals, struct text *text);

/* Where it happened, what happened, the rule and the usual fix. */
void report_finding(const struct finding *finding, struct text *text);
json_t *report_finding_json(const struct finding *finding);

/* Each of the GPU's findings, from number `first` on. */
void report_findings(const struct gpu *gpu, uint32_t first, struct text *text);

/* A copy that outlasts its GPU. */
struct finding finding_copy(struct arena *arena, const struct finding *finding);

/* The instruction, or its first word if it is not valid. */
void report_op(const struct op *op, struct text *text);

/* docs/commands.md lists the keys. */
json_t *report_json(const struct gpu *gpu);
json_t *report_totals_json(const struct totals *totals, json_t *findings); /* takes `findings` */

#endif
