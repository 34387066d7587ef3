/* Where a traced lane's loads went, and what they found. */
#ifndef VIEWER_MODEL_TAP_H
#define VIEWER_MODEL_TAP_H

#include "viewer/model/touch.h"

/* For the load that is the trace's last step. */
void taps_record(struct arena *arena, struct touch *touch, const struct wave *wave,
                 const struct op *op, const struct access *access);

/* A step's taps lie together. NULL unless it is a load. */
const struct tap *first_tap(const struct touch *touch, uint32_t step);

/* Where the step loads from in each version: the texel or word that differs most, or else the
 * first. Returns by how much. A version that has no such load gets no address. */
double taps_choose(const struct touch *touch, uint32_t step, struct spot spots[SIDE_COUNT]);

/* The load of a lane that stores or exports just what it has loaded, as a driver's blit does. */
const struct tap *tap_of_copy(const struct touch *touch);

#endif
