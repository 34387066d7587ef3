/* Register pressure by position, as a segment tree. */
#include "compiler/gcn/allocate/pressure_tree.h"

/* `peak` counts what was freed all through this node's span, but not through its ancestors'. */
struct pressure_node {
    uint32_t peak, freed;
};

static void update_peak(struct pressure_node *nodes, uint32_t node)
{
    nodes[node].peak = MAX(nodes[2 * node].peak, nodes[2 * node + 1].peak) - nodes[node].freed;
}

struct pressure_tree pressure_tree_create(struct arena *arena, const uint32_t *pressure,
                                          uint32_t positions)
{
    uint32_t leaves = UINT32_C(2) << highest_bit(positions | 1);
    struct pressure_node *nodes = arena_array(arena, struct pressure_node, 2 * leaves);
    for (uint32_t i = 0; i < positions; i++)
        nodes[leaves + i].peak = pressure[i];
    for (uint32_t node = leaves; --node;)
        update_peak(nodes, node);
    return (struct pressure_tree){nodes, leaves};
}

/* Gives the peak of the range within the node's span, before it is lowered by `freed`. */
static uint32_t visit(struct pressure_node *nodes, uint32_t node, struct live_range span,
                      struct live_range range, uint32_t freed)
{
    if (MAX(span.start, range.start) >= MIN(span.end, range.end))
        return 0;
    if (range.start <= span.start && span.end <= range.end) {
        nodes[node].freed += freed;
        nodes[node].peak -= freed;
        return nodes[node].peak + freed;
    }
    uint32_t middle = (span.start + span.end) / 2;
    uint32_t left = visit(nodes, 2 * node, (struct live_range){span.start, middle}, range, freed);
    uint32_t right =
        visit(nodes, 2 * node + 1, (struct live_range){middle, span.end}, range, freed);
    update_peak(nodes, node);
    return MAX(left, right) - nodes[node].freed;
}

uint32_t pressure_tree_peak(const struct pressure_tree *tree, struct live_range range)
{
    return visit(tree->nodes, 1, (struct live_range){0, tree->leaves}, range, 0);
}

void pressure_tree_lower(const struct pressure_tree *tree, struct live_range range)
{
    visit(tree->nodes, 1, (struct live_range){0, tree->leaves}, range, 1);
}
