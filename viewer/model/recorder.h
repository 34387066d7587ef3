/* What touch.c, which follows a spot from launch to launch, shares with touch_waves.c, which
 * watches the waves of each. */
#ifndef VIEWER_MODEL_RECORDER_H
#define VIEWER_MODEL_RECORDER_H

#include "tools/diff/locate.h"
#include "viewer/model/touch.h"

/* The target in which the spot was last sought. */
struct located_pixel {
    struct target_image image;
    struct spot spot; /* in that target's format */
    bool is_inside;
    uint32_t x, y;
};

struct recorder {
    struct arena *arena;
    struct quarry quarry;
    struct touches touches;
    bool matches_items;   /* a pixel stands for the work-item of its place */
    bool is_second_run;   /* the touches are known, and some lack their traces */
    uint32_t solo_launch; /* it faulted, so only the pixel's own waves run in it */
    uint32_t traced;
    bool is_cut; /* a trace is full, which has ended the run */

    struct playback playback;
    const atomic_bool *cancel; /* the worker's */
    atomic_bool stop;          /* the run's: set when cancelled, and when enough has been seen */
    struct observer observer;
    struct touch **recordings; /* by wave slot */
    struct located_pixel located;
    uint64_t result_address;
    uint64_t copied_from; /* since the last launch, or 0 */
    uint8_t value[MAX_ELEMENT_BYTES];

    /* Of the launch that is running. */
    uint32_t launch, runs, first_touch;
    const struct workload *workload;
    bool may_be_drivers;
    bool has_pixel; /* a target holds the spot, at `located` */
};

struct touch *recorder_add_touch(struct recorder *recorder, enum touch_kind kind,
                                 struct lane_name name);

/* For the launch that is about to run. Watching each instruction slows the engine. */
const struct observer *recorder_watch(struct recorder *recorder, bool traces);

static inline bool has_lane(const struct touch *touch)
{
    return touch->kind == TOUCH_SHADED || touch->kind == TOUCH_LANE;
}

/* The first of the last MAX_TRACES. */
static inline uint32_t first_traced(const struct touches *touches)
{
    return touches->list.count - MIN(touches->list.count, MAX_TRACES);
}

#endif
