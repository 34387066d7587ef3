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

/* Draws the binned shapes, and empties the bins. */
bool HOST(shade_pixels)(struct pipeline *pipeline, struct error *error);

/* Sets `outside` and `corner` from the rest, for up to a wave's vertices. */
void HOST(classify_vertices)(const struct draw_state *state, struct vertex *vertices,
                             uint32_t count);

#endif
