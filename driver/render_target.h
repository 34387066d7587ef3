/* The registers that say where a draw's colour, depth and stencil surfaces lie. Each surface is a
 * view that surface_level_view gave, or has the address 0 if there is none. */
#ifndef DRIVER_RENDER_TARGET_H
#define DRIVER_RENDER_TARGET_H

#include "isa/pm4/packets.h"
#include "isa/surface.h"

void emit_color_surface(struct pm4_stream *stream, uint32_t n, const struct surface *surface);
void emit_depth_surfaces(struct pm4_stream *stream, const struct target *target,
                         enum depth_format format, const struct surface *depth,
                         const struct surface *stencil);

#endif
