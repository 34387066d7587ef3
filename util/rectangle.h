/* Rectangles of pixels. */
#ifndef UTIL_RECTANGLE_H
#define UTIL_RECTANGLE_H

#include "util/bits.h"

/* From left and top, up to but without right and bottom. */
struct rectangle {
    int32_t left, top, right, bottom;
};

static inline struct rectangle rectangle_overlap(struct rectangle a, struct rectangle b)
{
    return (struct rectangle){MAX(a.left, b.left), MAX(a.top, b.top), MIN(a.right, b.right),
                              MIN(a.bottom, b.bottom)};
}

static inline bool rectangle_is_empty(struct rectangle rectangle)
{
    return rectangle.left >= rectangle.right || rectangle.top >= rectangle.bottom;
}

static inline bool rectangle_holds(struct rectangle rectangle, int32_t x, int32_t y)
{
    return x >= rectangle.left && x < rectangle.right && y >= rectangle.top && y < rectangle.bottom;
}

#endif
