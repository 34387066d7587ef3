/* The register side of an image instruction: descriptors, address parts and data. */
#ifndef SIM_EXEC_TEXTURE_OPERANDS_H
#define SIM_EXEC_TEXTURE_OPERANDS_H

#include "sim/exec/texture/texture.h"

enum { MAX_HALF_PARTS = 11 };

/* Room for the parts of a 16-bit address, once widened. */
struct widened_address {
    _Alignas(64) uint32_t rows[MAX_HALF_PARTS][WAVE_LANES];
};

/* Sets texture->address. Which parts there are depends on the opcode and on the image's type. */
void HOST(image_read_address)(struct texture *texture, struct widened_address *widened);

/* The components that a store sends; those outside dmask are zero. */
void HOST(image_read_data)(const struct texture *texture, struct texels *components);

/* Writes the components in `mask` to consecutive registers, and then TFE's status. NULL is zero. */
void HOST(image_write_result)(const struct texture *texture, const uint32_t *const components[4],
                              uint32_t mask);

#endif
