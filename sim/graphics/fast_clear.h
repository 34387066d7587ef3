/* Fast clears. Before a draw uses a slice whose metadata says that it is cleared, the clear value
 * is written to all of it, and its keys are marked as expanded. So the rest of the pipeline sees
 * plain surfaces, and an eliminate or decompress pass is a draw that does only this. */
#ifndef SIM_GRAPHICS_FAST_CLEAR_H
#define SIM_GRAPHICS_FAST_CLEAR_H

#include "isa/metadata.h"
#include "isa/pm4/registers.h"
#include "sim/gpu.h"

/* A draw's targets are numbered: first the colour targets, and then these. */
enum {
    TARGET_DEPTH = MAX_COLOR_TARGETS,
    TARGET_STENCIL,
    TARGET_FMASK /* one for each colour target */
};

/* The colour target that has this number, or whose FMASK has. */
static inline uint32_t color_target_of(uint32_t number)
{
    return number >= TARGET_FMASK ? number - TARGET_FMASK : number;
}

/* A draw can reach the layers from surface->view_layer to last_layer. */
struct bound_target {
    uint32_t number;
    const struct surface *surface;
    const struct surface_layout *layout;
    uint32_t last_layer;
    struct surface fmask; /* as the colour target's registers give it, even if it has none */
    uint64_t cmask_swizzle;
};

bool expand_fast_clears(struct gpu *gpu, const struct register_file *registers,
                        const struct bound_target *target, struct error *error);

#endif
