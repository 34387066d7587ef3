/* The history of a pixel: the launches that wrote it, each instruction of their lanes in both
 * versions, and the trail from a wrong value back to the place where the two part. */
#ifndef VIEWER_MODEL_HISTORY_H
#define VIEWER_MODEL_HISTORY_H

#include "tools/diff/first_difference.h"
#include "viewer/model/touch.h"
#include "viewer/model/worker.h"

struct source_file {
    const char *path, *text; /* the text is NULL if it cannot be read */
};

struct history {
    struct answer answer;
    /* The actual version's, hop by hop. The first hop is the focus, and each other is what the one
     * before it read. */
    ARRAY(struct touch *) touches;
    ARRAY(const char *) hops; /* their titles */
    uint32_t touch, step;     /* the most telling place */
    bool compares;
    ARRAY(struct source_file) sources;
    const char *fault; /* that ended a run, or NULL */
};

worker_service history_serve;

/* Where the step loads from, in each version; if they differ, at the texel or word that differs
 * most. False unless it is a load. */
bool touch_load_spots(const struct touch *touch, uint32_t step, struct spot spots[SIDE_COUNT]);

/* Whether the lane's output differs from the reference's by more than rounding. */
static inline bool touch_parts(const struct touch *touch)
{
    return touch->trace && touch->trace->parting != NO_STEP && !touch->trace->is_rounding;
}

/* Whether the spot is known to hold other values in the two versions after the launch. */
bool touch_differs(const struct touch *touch);

#endif
