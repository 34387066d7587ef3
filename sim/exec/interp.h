/* What v_interp computes, for one host vector. */
#ifndef SIM_EXEC_INTERP_H
#define SIM_EXEC_INTERP_H

#include "sim/graphics/parameters.h"
#include "sim/graphics/pixel_rows.h"

/* Where each quad finds the attribute that an instruction names. */
struct records {
    const uint8_t *first;
    uint32_t new_primitives;
};

/* An attribute that is not all within the wave's LDS reads as zero. */
INLINE struct records find_records(const struct wave *wave, uint32_t m0, uint32_t attribute)
{
    static const uint8_t zeros[PARAMETER_RECORD_BYTES];
    uint32_t new_primitives = m0_new_primitives(m0);
    uint32_t primitives = count_bits(new_primitives) + 1;
    uint32_t start = get_bits(m0, 15, 0) + parameter_record(attribute, 0, primitives);

    if (start + parameter_record(1, 0, primitives) > wave->group->lds_bytes)
        return (struct records){zeros};
    return (struct records){wave->group->lds + start, new_primitives};
}

INLINE vu32 read_parameter(struct records records, uint32_t offset, size_t first)
{
    const void *quads[VECTOR_QUADS];
    uint32_t shared;

    if (!records.new_primitives) {
        memcpy(&shared, records.first + offset, sizeof shared);
        return vu32_splat(shared);
    }
#pragma GCC unroll 4
    for (uint32_t n = 0; n < VECTOR_QUADS; n++) {
        uint32_t primitive =
            count_bits(records.new_primitives & low_mask(first / QUAD_LANES + n + 1));
        quads[n] = records.first + (size_t)primitive * PARAMETER_RECORD_BYTES;
    }
    return spread_quads(quads, offset);
}

/* The 32-bit encodings. P1 adds to P0, and P2 to `sums`. */
INLINE vu32 interpolate_vector(struct records records, enum opcode opcode, enum parameter moved,
                               uint32_t channel, vu32 weights, vu32 sums, size_t first)
{
    const bool is_second = opcode == OP_v_interp_p2_f32;
    const uint32_t slope = parameter_offset(is_second ? PARAMETER_P20 : PARAMETER_P10, channel);

    if (opcode == OP_v_interp_mov_f32)
        return read_parameter(records, parameter_offset(moved, channel), first);
    if (!is_second)
        sums = read_parameter(records, parameter_offset(PARAMETER_P0, channel), first);
    return (vu32)vf32_fma((vf32)read_parameter(records, slope, first), (vf32)weights, (vf32)sums);
}

#endif
