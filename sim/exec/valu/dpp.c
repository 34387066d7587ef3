#include "sim/exec/valu/dpp.h"

#include "isa/fields.h"
#include "sim/exec/lanes.h"

enum { ROW_LANES = 16, BANK_LANES = 4 };

/* Negative, or past the last lane, where there is none. */
INLINE vi32 source_lanes(int32_t control, vi32 lane)
{
    const int32_t count = control % ROW_LANES;
    const vi32 place = lane & (ROW_LANES - 1), row = lane - place;

    if (control < DPP_ROW_SHL)
        return (lane & ~3) + (vi32_splat(control) >> 2 * (lane & 3) & 3);
    /* clang-format off */
    switch (control < DPP_WAVE_SHL ? control - count : control) {
    case DPP_ROW_SHL:         return (lane + count) | (place + count >= ROW_LANES);
    case DPP_ROW_SHR:         return (lane - count) | (place < count);
    case DPP_ROW_ROR:         return row + ((place - count) & (ROW_LANES - 1));
    case DPP_WAVE_SHL:        return lane + 1;
    case DPP_WAVE_ROL:        return (lane + 1) & (WAVE_LANES - 1);
    case DPP_WAVE_SHR:        return lane - 1;
    case DPP_WAVE_ROR:        return (lane - 1) & (WAVE_LANES - 1);
    case DPP_ROW_MIRROR:      return lane ^ (ROW_LANES - 1);
    case DPP_ROW_HALF_MIRROR: return lane ^ (ROW_LANES / 2 - 1);
    case DPP_ROW_BCAST15:     return row - 1;
    case DPP_ROW_BCAST31:     return 31 | (lane <= 31);
    default:                  return vi32_splat(-1);
    }
    /* clang-format on */
}

INLINE vmask are_active(vu32 lanes, uint64_t exec)
{
    vu32 half = vu32_select((vi32)lanes < 32, vu32_splat((uint32_t)exec),
                            vu32_splat((uint32_t)(exec >> 32)));
    return ((half >> (lanes & 31) & 1) != 0) & (lanes < WAVE_LANES);
}

static uint64_t written_lanes(const struct valu_fields *fields)
{
    uint64_t banks = 0, lanes = 0;
    foreach_bit (bank, fields->bank_mask)
        banks |= low_mask(BANK_LANES) << bank * BANK_LANES;
    foreach_bit (row, fields->row_mask)
        lanes |= banks << row * ROW_LANES;
    return lanes;
}

uint64_t HOST(dpp_move)(const struct valu_fields *fields, uint64_t exec, const uint32_t *from,
                        uint32_t *to)
{
    uint64_t found = 0;

    foreach_vector (first) {
        vi32 sources =
            source_lanes(fields->dpp_control, (vi32)vu32_lane_numbers() + (int32_t)first);
        vmask exists = are_active((vu32)sources, exec);
        row_store(to, first, vu32_gather(from, sources * 4, exists));
        found |= lanes_of(exists, first);
    }
    return written_lanes(fields) & (fields->bound_ctrl ? ALL_LANES : found);
}
