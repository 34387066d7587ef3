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

static bool covers(struct live_range range, struct live_range span)
{
    return range.start <= span.start && span.end <= range.end;
}

static struct live_range half_of(struct live_range span, uint32_t side)
{
    const uint32_t middle = (span.start + span.end) / 2;
    return side ? (struct live_range){middle, span.end} : (struct live_range){span.start, middle};
}

static bool meets(struct live_range range, struct live_range span)
{
    return MAX(span.start, range.start) < MIN(span.end, range.end);
}

/* `limit` has what the node's ancestors freed added to it. */
static bool exceeds(const struct pressure_node *nodes, uint32_t node, struct live_range span,
                    struct live_range range, uint32_t limit)
{
    if (nodes[node].peak <= limit || !meets(range, span))
        return false;
    limit += nodes[node].freed;
    return covers(range, span) || exceeds(nodes, 2 * node, half_of(span, 0), range, limit) ||
           exceeds(nodes, 2 * node + 1, half_of(span, 1), range, limit);
}

static void lower(struct pressure_node *nodes, uint32_t node, struct live_range span,
                  struct live_range range)
{
    if (covers(range, span)) {
        nodes[node].freed++;
        nodes[node].peak--;
        return;
    }
    for (uint32_t side = 0; side < 2; side++)
        if (meets(range, half_of(span, side)))
            lower(nodes, 2 * node + side, half_of(span, side), range);
    update_peak(nodes, node);
}

bool pressure_tree_exceeds(const struct pressure_tree *tree, struct live_range range,
                           uint32_t limit)
{
    return exceeds(tree->nodes, 1, (struct live_range){0, tree->leaves}, range, limit);
}

void pressure_tree_lower(const struct pressure_tree *tree, struct live_range range)
{
    if (range.start < range.end)
        lower(tree->nodes, 1, (struct live_range){0, tree->leaves}, range);
}
