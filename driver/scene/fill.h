/* Clearing a render target from the host. */
#ifndef DRIVER_SCENE_FILL_H
#define DRIVER_SCENE_FILL_H

#include "driver/draw_call.h"

/* The area starts at the surface's corner. If it `is_whole`, the padding may be filled too. */
bool fill_surface(struct gpu *gpu, const struct surface *surface, const struct rectangle *area,
                  bool is_whole, const void *pixel, struct error *error);

#endif
