/* Pixels are chosen by their place alone, so every stage of a job shades the same ones. */
#include "tools/diff/bands.h"

#include "sim/graphics/draw.h"

enum { BAND_ROWS = 2 }; /* whole quads */

static uint64_t chosen_lanes(const struct wave *wave, uint32_t stride)
{
    uint64_t chosen = 0;
    struct lane_pixel pixel;

    foreach_lane (lane, wave_exec(wave)) {
        if (draw_lane_pixel(wave, lane, &pixel) && pixel.y / BAND_ROWS % stride == 0)
            chosen |= UINT64_C(1) << lane;
    }
    return chosen;
}

static bool next_group(void *context, struct stream *stream, struct group *group)
{
    const struct bands *bands = context;

    for (; bands->whole->next_group(bands->whole->context, stream, group);
         stream->groups_started++) {
        wave_set_sgpr64(group->waves, SGPR_EXEC, chosen_lanes(group->waves, bands->stride));
        if (wave_exec(group->waves))
            return true;
    }
    return false;
}

static void retire_group(void *context, struct group *group)
{
    const struct bands *bands = context;
    bands->whole->retire_group(bands->whole->context, group);
}

struct workload bands_workload(struct bands *bands)
{
    struct workload workload = *bands->whole;

    workload.context = bands;
    workload.next_group = next_group;
    workload.retire_group = retire_group;
    return workload;
}
