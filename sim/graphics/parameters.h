/* How a pixel wave's attributes lie in LDS: written by the rasteriser, read by v_interp.
 * Each attribute has one record for each of the wave's primitives (CLRX, GcnInstrsVintrp). */
#ifndef SIM_GRAPHICS_PARAMETERS_H
#define SIM_GRAPHICS_PARAMETERS_H

#include "util/bits.h"

enum { PARAMETER_RECORD_BYTES = 48, M0_NEW_PRIMITIVE_SHIFT = 15 };

/* Numbered as v_interp_mov_f32 selects them. P10 and P20 are differences from P0. */
enum parameter { PARAMETER_P10, PARAMETER_P20, PARAMETER_P0 };

/* Bit n is set if quad n is of another primitive than the quad before. */
static inline uint32_t m0_new_primitives(uint32_t m0)
{
    return get_bits(m0, 30, 16) << 1;
}

static inline uint32_t parameter_record(uint32_t attribute, uint32_t primitive, uint32_t primitives)
{
    return (attribute * primitives + primitive) * PARAMETER_RECORD_BYTES;
}

/* The byte offset in a record. */
static inline uint32_t parameter_offset(enum parameter parameter, uint32_t channel)
{
    if (parameter == PARAMETER_P20)
        return 32 + 4 * channel;
    return 8 * channel + (parameter == PARAMETER_P10 ? 4 : 0);
}

#endif
