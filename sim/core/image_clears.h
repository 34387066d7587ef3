/* What the texture unit reads where an image's DCC or HTILE says that it is cleared. */
#ifndef SIM_CORE_IMAGE_CLEARS_H
#define SIM_CORE_IMAGE_CLEARS_H

#include "sim/core/image_view.h"
#include "sim/gpu.h"

/* Finds the metadata of a view with COMPRESSION_EN, whose layout is known. */
void image_find_metadata(const struct target *target, struct image_view *view);

/* Replaces the dwords of the texels that are cleared. Any thread may call this. */
bool image_apply_clears(const struct gpu *gpu, const struct image_view *view,
                        const uint32_t *offsets, uint64_t lanes, uint32_t (*dwords)[WAVE_LANES],
                        struct error *error);

#endif
