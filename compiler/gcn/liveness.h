/* Where each register of one bank holds a value that is still needed, in or out of SSA form. */
#ifndef COMPILER_GCN_LIVENESS_H
#define COMPILER_GCN_LIVENESS_H

#include "compiler/gcn/mir.h"

/* Positions as mir_number gives them; `end` is not included. */
struct live_range {
    uint32_t start, end;
};

/* Sorted and disjoint. */
struct live_ranges {
    struct live_range *items;
    uint32_t count, capacity;
};

struct liveness {
    struct live_ranges *of; /* by register number; empty for reserved registers */
    uint32_t registers, positions;
};

/* Numbers the code. Takes time in proportion to the blocks that each register is live in. */
struct liveness mir_liveness(struct arena *arena, struct mir *mir, enum bank bank);

/* A quick estimate for code in SSA form: one range for each register, from its write to its last
 * read or to the end of the loop that reads it. Numbers the code. */
struct liveness mir_live_spans(struct arena *arena, struct mir *mir, enum bank bank);

/* For each position, how many general registers are live or reserved. */
uint32_t *mir_pressure(struct arena *arena, const struct mir *mir, enum bank bank,
                       const struct liveness *live);

uint32_t highest_pressure(const uint32_t *pressure, uint32_t start, uint32_t end);

bool live_at(const struct live_ranges *ranges, uint32_t position);
bool live_ranges_overlap(const struct live_ranges *a, const struct live_ranges *b);

/* Moves `from` into `into`. They must not overlap. */
void live_ranges_merge(struct arena *arena, struct live_ranges *into, struct live_ranges *from);

#endif
