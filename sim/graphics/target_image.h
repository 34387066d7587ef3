/* A draw's targets, for the tools that show and compare them. */
#ifndef SIM_GRAPHICS_TARGET_IMAGE_H
#define SIM_GRAPHICS_TARGET_IMAGE_H

#include "isa/format.h"
#include "sim/graphics/draw.h"
#include "sim/graphics/fast_clear.h"
#include "util/rectangle.h"

/* Layers of one level of a surface, from its view_level and view_layer. */
struct target_image {
    uint32_t number; /* of a colour target, or TARGET_DEPTH or TARGET_STENCIL */
    struct surface surface;
    struct element_format format;
    uint8_t select[4];              /* as in a T# that reads it */
    uint32_t width, height, layers; /* without the surface's padding, as far as is known */
};

struct draw_targets {
    struct target_image items[TARGET_STENCIL + 1]; /* by number */
    uint32_t count;
    struct rectangle scissor; /* no pixel outside it is drawn */
    bool shades_pixels;
};

/* Lists the targets that the draw reads or writes. Like the draw itself, it first expands their
 * fast clears, so that memory holds their pixels. */
bool draw_find_targets(struct gpu *gpu, const struct register_file *registers,
                       const struct draw_packet *packet, struct draw_targets *targets,
                       struct error *error);

#endif
