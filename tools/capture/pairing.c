/* Two runs of one driver make the same launches, and all are paired. Two drivers clear, copy and
 * resolve in their own ways, so then the program's draws are paired in order, and between them the
 * dispatches that have one shape and do more than move data. */
#include "tools/capture/pairing.h"

static const struct launch_shape *shape_at(const struct capture_summary *summary, uint32_t index)
{
    return &summary->launches->items[index].shape;
}

static bool have_one_shape(const struct capture_summary summaries[2], uint32_t a, uint32_t b)
{
    return memcmp(shape_at(&summaries[0], a), shape_at(&summaries[1], b),
                  sizeof(struct launch_shape)) == 0;
}

static bool is_programs_draw(const struct capture_summary *summary, uint32_t index)
{
    return shape_at(summary, index)->is_draw && !launch_is_drivers_draw(shape_at(summary, index));
}

/* A draw, or an OpenCL kernel. Nothing tells a program's other dispatches from its driver's. */
static bool is_surely_programs(const struct capture_summary *summary, uint32_t index)
{
    return is_programs_draw(summary, index) || launch_is_kernel(&summary->details.items[index]);
}

static bool computes(const struct capture_summary *summary, uint32_t index)
{
    return !shape_at(summary, index)->is_draw && !summary->details.items[index].only_moves_data;
}

static uint32_t next_sure(const struct capture_summary *summary, uint32_t index)
{
    while (index < summary->launches->count && !is_surely_programs(summary, index))
        index++;
    return index;
}

static void add_pair(struct arena *arena, struct pairing *pairing, uint32_t a, uint32_t b)
{
    array_push(arena, &pairing->pairs, (struct launch_pair){{a + 1, b + 1}});
}

static void pair_dispatches(struct arena *arena, const struct capture_summary summaries[2],
                            const uint32_t start[2], const uint32_t end[2], struct pairing *pairing)
{
    for (uint32_t a = start[0], first = start[1]; a < end[0]; a++) {
        uint32_t b = computes(&summaries[0], a) ? first : end[1];
        while (b < end[1] && !(computes(&summaries[1], b) && have_one_shape(summaries, a, b)))
            b++;
        if (b < end[1]) {
            add_pair(arena, pairing, a, b);
            first = b + 1;
        }
    }
}

static bool are_alike_throughout(const struct capture_summary summaries[2])
{
    const uint32_t count = summaries[0].launches->count;

    for (uint32_t i = 0; i < count && count == summaries[1].launches->count; i++) {
        if (!have_one_shape(summaries, i, i) ||
            summaries[0].details.items[i].targets != summaries[1].details.items[i].targets)
            return false;
    }
    return count == summaries[1].launches->count;
}

/* A program that draws nothing gives its driver no cause to compute. */
static void find_lone_dispatch(const struct capture_summary summaries[2], struct pairing *pairing)
{
    uint32_t lone[2] = {0};

    for (uint32_t side = 0; side < 2; side++) {
        const struct launch_pair *pair = pairing->pairs.items;
        for (uint32_t i = 0, next = 0; i < summaries[side].launches->count && !lone[side]; i++) {
            if (next < pairing->pairs.count && pair[next].launches[side] == i + 1)
                next++;
            else if (computes(&summaries[side], i))
                lone[side] = i + 1;
        }
    }
    if (lone[0] || lone[1])
        pairing->unmatched.launches[lone[1] != 0] = lone[lone[1] != 0];
}

struct pairing pair_launches(struct arena *arena, const struct capture_summary summaries[2])
{
    struct pairing pairing = {0};
    uint32_t start[2] = {0}, end[2];

    if (are_alike_throughout(summaries)) {
        for (uint32_t i = 0; i < summaries[0].launches->count; i++)
            add_pair(arena, &pairing, i, i);
        return pairing;
    }
    for (;; start[0] = end[0] + 1, start[1] = end[1] + 1) {
        for (uint32_t side = 0; side < 2; side++)
            end[side] = next_sure(&summaries[side], start[side]);
        pair_dispatches(arena, summaries, start, end, &pairing);
        if (end[0] == summaries[0].launches->count || end[1] == summaries[1].launches->count)
            break;
        add_pair(arena, &pairing, end[0], end[1]);
    }
    for (uint32_t side = 0; side < 2; side++)
        pairing.unmatched.launches[side] =
            end[side] < summaries[side].launches->count ? end[side] + 1 : 0;
    if (!start[0] && !pairing.unmatched.launches[0] && !pairing.unmatched.launches[1])
        find_lone_dispatch(summaries, &pairing);
    return pairing;
}
