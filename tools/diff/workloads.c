/* Waves are left out whole, so that those that run compute what they always would. */
#include "tools/diff/workloads.h"

#include "isa/fields.h"
#include "sim/graphics/lane_pixel.h"
#include "util/random.h"

enum { LOCAL_ID_VGPRS = 3 };

static bool covers_any(const struct wave *wave, const struct pixel_set *pixels)
{
    struct lane_pixel pixel;

    foreach_lane (lane, wave_exec(wave)) {
        if (draw_lane_pixel(wave, lane, &pixel) && pixel.x < pixels->width &&
            pixel.y < pixels->height && pixels->has[(size_t)pixel.y * pixels->width + pixel.x])
            return true;
    }
    return false;
}

/* Each round is an involution that pairs `index` with another, so the whole is a permutation: the
 * swap-or-not shuffle. */
static uint64_t permute(uint64_t seed, uint64_t index, uint64_t count)
{
    enum { ROUNDS = 12 };
    struct random keys = {seed};

    if (seed < 2)
        return seed ? count - 1 - index : index;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint64_t key = random_next(&keys), partner = (key % count + count - index) % count;
        if (random_next(&(struct random){key ^ MAX(index, partner)}) & 1)
            index = partner;
    }
    return index;
}

/* The waves of a compute group trade their work-items. */
static void permute_waves(struct group *group, uint64_t seed)
{
    uint32_t ids[MAX_GROUP_WAVES][LOCAL_ID_VGPRS][WAVE_LANES];
    uint64_t lanes[MAX_GROUP_WAVES];
    const size_t size =
        (1 + MIN(field_get(group->shader->rsrc2, RSRC2_LOCAL_IDS), 2)) * sizeof **ids;

    for (uint32_t i = 0; i < group->wave_count; i++) {
        memcpy(ids[i], group->waves[i].vgpr, size);
        lanes[i] = wave_exec(&group->waves[i]);
    }
    for (uint32_t i = 0; i < group->wave_count; i++) {
        uint64_t from = permute(seed, i, group->wave_count);
        memcpy(group->waves[i].vgpr, ids[from], size);
        wave_set_sgpr64(&group->waves[i], SGPR_EXEC, lanes[from]);
    }
}

static bool next_group(void *context, struct stream *stream, struct group *group)
{
    const struct altered_workload *altered = context;
    const struct workload *whole = altered->whole;

    for (;; stream->groups_started++) {
        struct stream moved = *stream;
        moved.index = permute(altered->order_seed, stream->index, whole->stream_count);
        if (!whole->next_group(whole->context, &moved, group))
            return false;
        if (!altered->pixels || covers_any(group->waves, altered->pixels))
            break;
    }
    /* A wave that is told its place in the group has to keep it. */
    if (altered->order_seed && whole->shader->stage == HW_CS &&
        !(whole->shader->rsrc2 & RSRC2_GROUP_INFO))
        permute_waves(group, altered->order_seed);
    return true;
}

static void retire_group(void *context, struct group *group)
{
    const struct altered_workload *altered = context;
    altered->whole->retire_group(altered->whole->context, group);
}

struct workload workload_alter(struct altered_workload *altered)
{
    struct workload workload = *altered->whole;

    if (!altered->pixels && !altered->order_seed)
        return workload;
    workload.context = altered;
    workload.next_group = next_group;
    workload.retire_group = workload.retire_group ? retire_group : NULL;
    return workload;
}
