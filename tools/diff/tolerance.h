/* Judges the numbers that a pass changed against the spread that the shader allows them. */
#ifndef TOOLS_DIFF_TOLERANCE_H
#define TOOLS_DIFF_TOLERANCE_H

#include "tools/diff/compare.h"
#include "tools/diff/workloads.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

struct spread {
    struct arena *arena;
    bool is_exact;
    const struct job_result *plain[SIDE_COUNT];
    ARRAY(struct suspect) suspects;
    uint32_t unexplained;
};

struct spread spread_start(struct arena *arena, const struct job_result *before,
                           const struct job_result *after, bool is_exact);

/* Where the numbers that are still unexplained lie. */
struct pixel_set spread_pixels(struct arena *arena, const struct spread *spread);

/* Takes in the result of a perturbed run. */
void spread_widen(struct spread *spread, enum side side, const struct job_result *perturbed);

/* Explains the numbers that differ between two runs of the shader as it was written. */
void spread_excuse_open(struct spread *spread, const struct job_result *plain,
                        const struct job_result *perturbed);

/* The numbers that are outside the spread; and those within it that moved by more than rounding. */
void spread_sort(const struct spread *spread, struct sites *wrong, struct sites *unstable);

#endif
