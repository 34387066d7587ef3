/* LDS bank conflicts and L1 coalescing. The rules are from AMD's OpenCL optimization guide and its
 * article on memory coalescing; docs/timing.md says which come from measurements instead. */
#include "sim/engine/accurate/banks.h"

enum {
    LDS_BANKS = 32,
    LDS_ROW_BYTES = 4 * LDS_BANKS,
    ROW_LANES = 16, /* of a wave, which coalesce together or not at all */
};

/* The most rows that the lanes want from one bank. `shift` turns an address into the number of a
 * run of banks as wide as a lane's data. */
static uint32_t conflict_degree(const struct access *access, uint64_t lanes, uint32_t shift)
{
    uint32_t wanted[LDS_BANKS][LDS_BANKS];
    uint8_t counts[LDS_BANKS] = {0};
    uint32_t degree = 0;

    foreach_lane (lane, lanes) {
        uint32_t word = access->low[lane] >> shift;
        uint32_t bank = word & ((LDS_ROW_BYTES >> shift) - 1), seen = 0;
        while (seen < counts[bank] && wanted[bank][seen] != word)
            seen++;
        if (seen == counts[bank]) {
            wanted[bank][counts[bank]++] = word;
            degree = MAX(degree, counts[bank]);
        }
    }
    return degree;
}

/* Atomics on one word take turns too. */
static uint32_t atomic_degree(const struct access *access, uint64_t lanes, uint32_t shift)
{
    uint32_t counts[LDS_BANKS] = {0}, degree = 0;

    foreach_lane (lane, lanes)
        counts[access->low[lane] % LDS_ROW_BYTES >> shift]++;
    for (uint32_t bank = 0; bank < LDS_BANKS; bank++)
        degree = MAX(degree, counts[bank]);
    return degree;
}

/* A quicker test, without a branch: every lane finds its own word in its bank. */
static bool is_conflict_free(const uint32_t *addresses, uint32_t count, uint32_t shift)
{
    const uint32_t last_bank = (LDS_ROW_BYTES >> shift) - 1;
    uint32_t wanted[LDS_BANKS], differences = 0;

#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        wanted[addresses[i] >> shift & last_bank] = addresses[i];
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        differences |= wanted[addresses[i] >> shift & last_bank] ^ addresses[i];
    return differences < LDS_ROW_BYTES;
}

/* The commonest reason why there are no conflicts. */
static bool spans_one_row(const struct access *access, uint64_t lanes, uint32_t shift)
{
    const struct address_range range = access_range(access, lanes);
    return (range.highest >> shift) - (range.lowest >> shift) < (uint32_t)LDS_ROW_BYTES >> shift;
}

/* Each cycle serves as many lanes as could fill a row. */
struct bank_cycles lds_cycles(const struct access *access)
{
    const uint32_t shift = access->bytes <= 4 ? 2 : access->bytes == 8 ? 3 : 4;
    const uint32_t together = LDS_ROW_BYTES >> shift;
    struct bank_cycles cycles = {WAVE_LANES / together, 0};

    for (uint32_t first = 0; first < WAVE_LANES; first += together) {
        uint64_t all = low_mask(together) << first, lanes = access->lanes & all;
        if (!lanes)
            continue;
        if (access->kind == ACCESS_ATOMIC)
            cycles.conflicts += atomic_degree(access, lanes, shift) - 1;
        else if (!spans_one_row(access, lanes, shift) &&
                 !(lanes == all && is_conflict_free(&access->low[first], together, shift)))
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
        lowest = MIN(lowest, access_address(access, lane));
        highest = MAX(highest, access_address(access, lane));
    }
    return highest < lowest || highest - lowest <= 3 * access->bytes;
}

static uint32_t single_element_cycles(const struct access *access)
{
    const uint64_t quad_leaders = UINT64_MAX / 0xf;
    uint64_t doubtful = stretch_starts(access->lanes, access->pattern.adjoining) & ~quad_leaders;
    uint32_t cycles = WAVE_LANES / ROW_LANES;

    while (doubtful) {
        const uint32_t first = lowest_bit(doubtful) / 4 * 4;
        if (quad_coalesces(access, first)) {
            doubtful &= ~quad_lanes(access, first);
        } else {
            doubtful &= ~(low_mask(ROW_LANES) << first / ROW_LANES * ROW_LANES);
            cycles += ROW_LANES / 4 - 1;
        }
    }
    return cycles;
}

/* A lane gets an aligned block in a cycle. */
static uint32_t misaligned_quads(const struct access *access)
{
    uint32_t quads = 0;
    foreach_lane (lane, access->lanes & ~access->pattern.in_one_block) {
        if (access->low[lane] % MAX_ACCESS_BYTES + access->bytes > MAX_ACCESS_BYTES)
            quads |= 1u << lane / 4;
    }
    return count_bits(quads);
}

/* Fitted to perftest: of 128-bit texels, a cycle reads one even pair and one odd pair of a row. */
static bool quad_pairs_collide(const uint32_t *xs, uint64_t lanes)
{
    uint32_t wanted[2] = {0};
    foreach_lane (lane, lanes) {
        const uint32_t pair = xs[lane] / 2;
        if (wanted[pair % 2] && wanted[pair % 2] != pair + 1)
            return true;
        wanted[pair % 2] = pair + 1;
    }
    return false;
}

static uint32_t colliding_quads(const uint32_t *xs, const struct access *access)
{
    uint32_t quads = 0;
    for (uint32_t first = 0; first < WAVE_LANES; first += 4)
        quads += quad_pairs_collide(xs, quad_lanes(access, first));
    return quads;
}

uint32_t l1_cycles(const struct wave *wave, const struct inst *inst, const struct access *access)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (info->format == FORMAT_MIMG)
        return QUAD_CYCLES +
               (access->bytes > 8 ? colliding_quads(wave->vgpr[inst->src[0].value], access) : 0);
    if (access->kind == ACCESS_ATOMIC)
        return info->atomic == ATOMIC_CMPSWAP || info->atomic == ATOMIC_FCMPSWAP ? 2 * QUAD_CYCLES
                                                                                 : QUAD_CYCLES;
    if (access->bytes <= 4)
        return info->bytes <= 4 ? single_element_cycles(access) : QUAD_CYCLES;

    bool slow_pair = access->bytes == 8 && access->kind == ACCESS_LOAD &&
                     target_has(wave_target(wave), QUIRK_SLOW_DWORDX2_LOADS);
    return QUAD_CYCLES + misaligned_quads(access) + (slow_pair ? 2 : 0);
}

/* The filter takes four 32-bit taps for each of four lanes in a cycle, and wider ones in
 * proportion. */
uint32_t tap_cycles(const struct access *access)
{
    return QUAD_CYCLES / 4 * (uint32_t)divide_up(access->bytes, 4);
}
