/* From clip space to the screen. These are for doubles and for vectors of them. */
#ifndef SIM_GRAPHICS_PROJECTION_H
#define SIM_GRAPHICS_PROJECTION_H

#include "sim/graphics/pipeline.h"

/* x or y, scaled so that dividing by w gives pixels. */
#define in_viewport(viewport, axis, coordinate, w) \
    ((coordinate) * (viewport)->scale[axis] + (viewport)->offset[axis] * (w))

#define screen_depth(viewport, z, inverse_w) \
    ((viewport)->offset[2] + (viewport)->scale[2] * (z) * (inverse_w))

#define near_distance(clip, z, w) ((clip)->near_is_minus_w ? (z) + (w) : (z))

/* From each plane before CLIP_DISTANCE, in their order. Negative outside. */
#define SIDE_DISTANCES(x, y, z, w, near) \
    {near,                               \
     (w) - (z),                          \
     (x) - (double)GUARD_LOW * (w),      \
     (double)GUARD_HIGH * (w) - (x),     \
     (y) - (double)GUARD_LOW * (w),      \
     (double)GUARD_HIGH * (w) - (y)}

#endif
