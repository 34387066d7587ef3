/* What a debugger may ask about a pixel wave. */
#ifndef SIM_GRAPHICS_LANE_PIXEL_H
#define SIM_GRAPHICS_LANE_PIXEL_H

#include <stdbool.h>
#include <stdint.h>

struct wave;

struct lane_pixel {
    uint32_t x, y;
    uint32_t primitive; /* in its instance */
    bool helper;        /* not covered: the lane only completes a quad */
};

/* What a lane of a draw's pixel wave shades. False for other waves, and for lanes in no quad. */
bool draw_lane_pixel(const struct wave *wave, uint32_t lane, struct lane_pixel *pixel);

#endif
