/* Steps for the vector ALU's modifiers, and for interpolation. */
#include "sim/exec/valu/modifiers.h"
#include "sim/engine/jit/steps/step.h"
#include "sim/exec/interp.h"

STEP(vu32, select, vu32 value, struct selection selection)
{
    return apply_selection(selection, value);
}

STEP(vu32, widen, vu32 value, uint32_t type, uint32_t half_mode)
{
    return widen(value, type, half_mode);
}

/* `factor` holds a float's bits, here and below. */
STEP(vu32, finish_f32, vu32 value, uint32_t factor, uint32_t clamp, uint32_t mode)
{
    return (vu32)finish_f32((vf32)value, f32_from_bits(factor), clamp, mode);
}

STEP(vu32, finish_f16, vu32 value, uint32_t factor, uint32_t clamp, uint32_t half_mode)
{
    return finish_f16((vf32)value, f32_from_bits(factor), clamp, half_mode);
}

STEP(struct vu64, finish_f64, struct vu64 value, uint32_t factor, uint32_t clamp, uint32_t mode)
{
    return finish_f64(value, f32_from_bits(factor), clamp, mode);
}

STEP(vu32, saturate, vu32 value, uint32_t type)
{
    return saturate_to_16_bits(value, type);
}

STEP(vu32, place, vu32 result, vu32 old, uint32_t part, uint32_t unused)
{
    return place_in_part(result, old, part_bits(part), unused);
}

STEP(struct records, find_records, const struct wave *wave, uint32_t m0, uint32_t attribute)
{
    return find_records(wave, m0, attribute);
}

STEP(vu32, interpolate, struct records records, uint32_t opcode, uint32_t moved, uint32_t channel,
     vu32 weights, vu32 sums, uint32_t first)
{
    return interpolate_vector(records, opcode, moved, channel, weights, sums, first);
}
