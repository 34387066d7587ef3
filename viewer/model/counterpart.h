/* Pairs the touches of two versions, and finds where their lanes part. */
#ifndef VIEWER_MODEL_COUNTERPART_H
#define VIEWER_MODEL_COUNTERPART_H

#include "tools/diff/first_difference.h"
#include "viewer/model/touch.h"

/* Gives each of the actual version's its `reference`, and adds a TOUCH_MISSED for each of the
 * reference's that has none. Captures have addresses of their own. */
void touches_pair(struct arena *arena, struct touches sides[SIDE_COUNT], struct partners partners,
                  bool are_captures);

/* Whether the lane's output differs from the reference's by more than rounding. */
static inline bool touch_parts(const struct touch *touch)
{
    return touch->trace && touch->trace->parting != NO_STEP && !touch->trace->is_rounding;
}

/* Whether the spot is known to hold other values in the two versions after the launch. */
bool touch_differs(const struct touch *touch);

#endif
