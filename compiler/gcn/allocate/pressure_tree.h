/* Register pressure by position, as a segment tree: a range is read or lowered in logarithmic time.
 */
#ifndef COMPILER_GCN_ALLOCATE_PRESSURE_TREE_H
#define COMPILER_GCN_ALLOCATE_PRESSURE_TREE_H

#include "compiler/gcn/liveness.h"

struct pressure_tree {
    struct pressure_node *nodes; /* the root is at 1 */
    uint32_t leaves;
};

struct pressure_tree pressure_tree_create(struct arena *arena, const uint32_t *pressure,
                                          uint32_t positions);

/* Whether the pressure is above the limit anywhere in the range. */
bool pressure_tree_exceeds(const struct pressure_tree *tree, struct live_range range,
                           uint32_t limit);

/* Frees one register all through the range. */
void pressure_tree_lower(const struct pressure_tree *tree, struct live_range range);

#endif
