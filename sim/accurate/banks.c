/* LDS bank conflicts and L1 coalescing. The rules are from AMD's OpenCL optimization guide and its
 * article on memory coalescing; docs/timing.md says which come from measurements instead. */
#include "sim/accurate/banks.h"

enum {
    LDS_BANKS = 32,
    LDS_ROW_BYTES = 4 * LDS_BANKS,
    ROW_LANES = 16,     /* of a wave, which coalesce together or not at all */
    L1_LANE_BYTES = 16, /* aligned: what a lane gets in a cycle */
    SECTOR_BYTES = 32,  /* the texture unit reads a low and a high half of a line in a cycle */
};

/* The most rows that the lanes want from one bank. `shift` turns an address into the number of a
 * run of banks as wide as a lane's data. */
static uint32_t conflict_degree(const struct access *access, uint64_t lanes, uint32_t shift)
{
    uint32_t wanted[LDS_BANKS][LDS_BANKS];
    uint8_t counts[LDS_BANKS] = {0};
    const bool broadcasts = access->kind != ACCESS_ATOMIC;
    uint32_t degree = 0;

    foreach_lane (lane, lanes) {
        uint32_t word = (uint32_t)access->address[lane] >> shift;
        uint32_t bank = word & ((LDS_ROW_BYTES >> shift) - 1), seen = 0;
        while (seen < counts[bank] && !(broadcasts && wanted[bank][seen] == word))
            seen++;
        if (seen == counts[bank]) {
            wanted[bank][counts[bank]++] = word;
            degree = MAX(degree, counts[bank]);
        }
    }
    return degree;
}

/* The common case, without a branch: every lane finds its own word in its bank. */
static bool is_conflict_free(const uint64_t *addresses, uint32_t count, uint32_t shift)
{
    const uint32_t last_bank = (LDS_ROW_BYTES >> shift) - 1;
    uint32_t wanted[LDS_BANKS], differences = 0;

#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        wanted[addresses[i] >> shift & last_bank] = (uint32_t)addresses[i];
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        differences |= wanted[addresses[i] >> shift & last_bank] ^ (uint32_t)addresses[i];
    return differences < LDS_ROW_BYTES;
}

/* Each cycle serves as many lanes as could fill a row. */
struct bank_cycles lds_cycles(const struct access *access)
{
    const uint32_t shift = access->bytes <= 4 ? 2 : access->bytes == 8 ? 3 : 4;
    const uint32_t together = LDS_ROW_BYTES >> shift;
    struct bank_cycles cycles = {WAVE_LANES / together, 0};

    for (uint32_t first = 0; first < WAVE_LANES; first += together) {
        uint64_t all = low_mask(together) << first, lanes = access->lanes & all;
        if (lanes == all && access->kind != ACCESS_ATOMIC &&
            is_conflict_free(&access->address[first], together, shift))
            continue;
        if (lanes)
            cycles.conflicts += conflict_degree(access, lanes, shift) - 1;
    }
    cycles.total += cycles.conflicts;
    return cycles;
}

static uint64_t quad_lanes(const struct access *access, uint32_t first)
{
    return access->lanes & UINT64_C(0xf) << first;
}

/* Whether the lanes want one element, or any of four neighbouring ones. */
static bool quad_coalesces(const struct access *access, uint32_t first)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    foreach_lane (lane, quad_lanes(access, first)) {
        lowest = MIN(lowest, access->address[lane]);
        highest = MAX(highest, access->address[lane]);
    }
    return highest < lowest || highest - lowest <= 3 * access->bytes;
}

static uint32_t single_element_cycles(const struct access *access)
{
    uint32_t cycles = 0;
    for (uint32_t row = 0; row < WAVE_LANES; row += ROW_LANES) {
        bool coalesces = true;
        for (uint32_t first = row; first < row + ROW_LANES && coalesces; first += 4)
            coalesces = quad_coalesces(access, first);
        cycles += coalesces ? 1 : ROW_LANES / 4;
    }
    return cycles;
}

static bool quad_is_misaligned(const struct access *access, uint32_t first)
{
    foreach_lane (lane, quad_lanes(access, first)) {
        if (access->address[lane] % L1_LANE_BYTES + access->bytes > L1_LANE_BYTES)
            return true;
    }
    return false;
}

static bool quad_sectors_collide(const struct access *access, uint32_t first)
{
    uint64_t wanted[2] = {0};
    foreach_lane (lane, quad_lanes(access, first)) {
        uint64_t sector = access->address[lane] / SECTOR_BYTES;
        if (wanted[sector % 2] && wanted[sector % 2] != sector)
            return true;
        wanted[sector % 2] = sector;
    }
    return false;
}

/* A cycle for each quad, and a second for those that are `slow`. */
static uint32_t quad_cycles(const struct access *access,
                            bool (*slow)(const struct access *access, uint32_t first))
{
    uint32_t cycles = QUAD_CYCLES;
    for (uint32_t first = 0; first < WAVE_LANES; first += 4)
        cycles += slow(access, first);
    return cycles;
}

uint32_t l1_cycles(const struct target *target, const struct inst *inst,
                   const struct access *access)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (info->format == FORMAT_MIMG)
        return access->bytes > 8 ? quad_cycles(access, quad_sectors_collide) : QUAD_CYCLES;
    if (access->kind == ACCESS_ATOMIC)
        return info->atomic == ATOMIC_CMPSWAP || info->atomic == ATOMIC_FCMPSWAP ? 2 * QUAD_CYCLES
                                                                                 : QUAD_CYCLES;
    if (access->bytes <= 4)
        return info->bytes <= 4 ? single_element_cycles(access) : QUAD_CYCLES;

    bool slow_pair = access->bytes == 8 && access->kind == ACCESS_LOAD && target->gfx < GFX9;
    return quad_cycles(access, quad_is_misaligned) + (slow_pair ? 2 : 0);
}

/* The filter takes four 32-bit taps for each of four lanes in a cycle, and wider ones in
 * proportion. */
uint32_t tap_cycles(const struct access *access)
{
    return QUAD_CYCLES / 4 * (uint32_t)divide_up(access->bytes, 4);
}
