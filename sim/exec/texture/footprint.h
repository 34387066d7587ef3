/* Where a sample falls in one level: on each axis, the two texels around it and their weights. */
#ifndef SIM_EXEC_TEXTURE_FOOTPRINT_H
#define SIM_EXEC_TEXTURE_FOOTPRINT_H

#include "sim/exec/texture/address.h"

struct footprint_axis {
    _Alignas(64) uint32_t texels[2][WAVE_LANES]; /* their coordinates */
    uint32_t terms[2][WAVE_LANES];  /* of their offsets; the first axis has the layer's too */
    uint32_t fractions[WAVE_LANES]; /* the second texel's weight, out of WEIGHT_ONE */
    uint32_t places[WAVE_LANES];    /* of the first texel, before wrapping */
    uint64_t outside[2];            /* lanes in the border, or off a cube's face */
};

struct footprint {
    struct footprint_axis axes[MAX_AXES];
    _Alignas(64) uint32_t layers[WAVE_LANES];
    struct lane_levels groups;
    const uint32_t *levels;
    uint64_t linear[MAX_AXES]; /* the lanes that use both texels; the others use the first */
    bool has_border;           /* whether any lane's texel lies there */
};

enum { CORNERS = 4 };

/* A footprint of two axes. A corner's number has a bit for each. */
struct square {
    struct texel_places corners[CORNERS];
    _Alignas(64) uint32_t fractions[2][WAVE_LANES];
};

/* The same as the two below, for a plain sample. Only the first corner is set unless some lane is
 * `linear`. Every lane gets a place in the image. */
void HOST(footprint_place_plainly)(const struct texture *texture, const uint32_t *levels,
                                   uint64_t lanes, uint64_t linear, struct square *square);

/* Fills in the footprint from its `levels` and `linear`. */
void HOST(footprint_place)(const struct texture *texture, struct footprint *footprint);

/* Gives the texels at one corner, which has a bit for each axis. Returns those of
 * `lanes` that fall in the border instead. */
uint64_t HOST(footprint_corner)(const struct texture *texture, const struct footprint *footprint,
                                uint32_t corner, uint64_t lanes, struct texel_places *places);

#endif
