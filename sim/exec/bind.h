/* Each family of vector instructions chooses its own handlers. All return false for an op that has
 * none. This folder is compiled once for each host path, so external names go through HOST. */
#ifndef SIM_EXEC_BIND_H
#define SIM_EXEC_BIND_H

#include "sim/core/code.h"

bool HOST(vector_bind)(struct op *op, const struct target *target);

bool HOST(valu_bind)(struct op *op, const struct target *target);
bool HOST(interp_bind)(struct op *op, const struct target *target); /* every v_interp */
bool HOST(export_bind)(struct op *op, const struct target *target);
bool HOST(image_bind)(struct op *op, const struct target *target);
bool HOST(buffer_bind)(struct op *op, const struct target *target);
bool HOST(flat_bind)(struct op *op, const struct target *target);
bool HOST(ds_bind)(struct op *op, const struct target *target);

/* Sets the VGPRs that a pixel wave starts with. */
void HOST(load_pixel_inputs)(const struct pipeline *pipeline, const struct wave_quads *quads,
                             struct wave *wave);
/* Writes a wave's colour exports to its quads' covered pixels. The exports are overwritten. */
void HOST(write_colors)(const struct pipeline *pipeline, struct exports *exports,
                        const struct wave_quads *quads);
/* Averages the samples of the covered pixels of target 0, into target 1. */
void HOST(resolve_colors)(const struct pipeline *pipeline, const struct quad *quads,
                          uint32_t count);

#endif
