/* LDS bank conflicts and L1 coalescing. The rules are from AMD's OpenCL optimization guide and its
 * article on memory coalescing; docs/timing.md says which come from measurements instead. */
#include "sim/engine/accurate/banks.h"

#include "sim/exec/memory/address.h"

enum {
    LDS_BANKS = 32,
    LDS_ROW_BYTES = 4 * LDS_BANKS,
    ROW_LANES = 16, /* of a wave, which coalesce together or not at all */
    MOST_SHAPES = 1024,
    SHAPE_SLOT_BITS = 12,
};

struct lds_shape {
    _Alignas(64) uint32_t offsets[WAVE_LANES]; /* from the base; 0 in idle lanes */
    uint64_t lanes;
    uint32_t bytes;
    struct bank_cycles cycles;
    struct lds_footprint footprint; /* with a base of 0 */
    uint16_t short_offsets[WAVE_LANES];
};

/* Turns an address into the number of a run of banks as wide as a lane's data. */
static uint32_t word_shift(const struct access *access)
{
    return access->bytes <= 4 ? 2 : access->bytes == 8 ? 3 : 4;
}

/* The most rows that the lanes want from one bank. */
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

/* The same without a branch, for lanes that lie within 64 rows. */
static uint32_t near_conflict_degree(const struct access *access, uint64_t lanes, uint32_t shift)
{
    uint64_t rows[LDS_BANKS] = {0};
    uint32_t degree = 0;

    foreach_lane (lane, lanes) {
        uint64_t *bank = &rows[access->low[lane] % LDS_ROW_BYTES >> shift];
        *bank |= UINT64_C(1) << access->low[lane] / LDS_ROW_BYTES % 64;
        degree = MAX(degree, count_bits(*bank));
    }
    return degree;
}

/* Atomics on one word take turns too. */
static uint32_t atomic_degree(const struct access *access, uint64_t lanes, uint32_t shift)
{
    const uint32_t *low = access->low;
    uint8_t counts[LDS_BANKS] = {0}, degree = 0;

    foreach_lane (lane, lanes)
        counts[low[lane] % LDS_ROW_BYTES >> shift]++;
    for (uint32_t bank = 0; bank < LDS_BANKS; bank++)
        degree = MAX(degree, counts[bank]);
    return degree;
}

/* Each cycle serves as many lanes as could fill a row. */
__attribute__((noinline)) static struct bank_cycles lds_cycles(const struct access *access,
                                                               uint32_t span)
{
    const uint32_t shift = word_shift(access), together = LDS_ROW_BYTES >> shift;
    uint32_t (*const degree_of)(const struct access *, uint64_t, uint32_t) =
        access->kind == ACCESS_ATOMIC ? atomic_degree
        : span <= 63 * LDS_ROW_BYTES  ? near_conflict_degree
                                      : conflict_degree;
    struct bank_cycles cycles = {WAVE_LANES / together, 0};

    for (uint32_t first = 0; first < WAVE_LANES; first += together) {
        const uint64_t lanes = access->lanes & low_mask(together) << first;
        cycles.conflicts += lanes ? degree_of(access, lanes, shift) - 1 : 0;
    }
    cycles.total += cycles.conflicts;
    return cycles;
}

static struct lds_footprint footprint_of(const struct access *access)
{
    const uint32_t first_lane = lowest_bit(access->lanes), lead = access->low[first_lane];
    _Alignas(64) uint32_t addresses[WAVE_LANES];
    uint32_t lowest = lead, highest = lead;
    uint64_t in_order = 0;

    foreach_vector (first) {
        const vu32 low = row_load(access->low, first);
        const vu32 number = vu32_lane_numbers() + (uint32_t)first - first_lane;
        row_store(addresses, first,
                  vu32_select(lanes_at(access->lanes, first), low, vu32_splat(lead)));
        in_order |= lanes_equal(low, lead + number * access->bytes, first);
    }
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        lowest = MIN(lowest, addresses[lane]);
        highest = MAX(highest, addresses[lane]);
    }
    return (struct lds_footprint){lowest, highest + access->bytes,
                                  stretch_lanes(access->lanes, in_order, first_lane) ==
                                      access->lanes};
}

void HOST(lds_shapes_trim)(struct lds_shapes *shapes)
{
    if (shapes->count < MOST_SHAPES / 2)
        return;
    memset(shapes->slots, 0, sizeof *shapes->slots << SHAPE_SLOT_BITS);
    shapes->count = 0;
}

INLINE bool has_shape(const struct lds_shape *shape, const struct access *access,
                      const uint32_t *offsets)
{
    vu32 differences = {0};

#pragma GCC unroll 8
    foreach_vector (first)
        differences |= row_load(shape->offsets, first) ^ row_load(offsets, first);
    return vu32_is_zero(differences) && shape->lanes == access->lanes &&
           shape->bytes == access->bytes;
}

/* NULL if there is no room. */
__attribute__((noinline)) static const struct lds_shape *
add_shape(struct lds_shapes *shapes, uint16_t *slot, const struct access *access,
          const uint32_t *offsets, uint32_t base)
{
    if (shapes->count == MOST_SHAPES)
        return NULL;
    struct lds_shape *shape = &shapes->items[shapes->count++];

    *slot = (uint16_t)shapes->count;
    block_copy(shape->offsets, offsets);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        shape->short_offsets[lane] = (uint16_t)offsets[lane];
    shape->lanes = access->lanes;
    shape->bytes = access->bytes;
    shape->footprint = footprint_of(access);
    shape->cycles = lds_cycles(access, shape->footprint.end - shape->footprint.start);
    shape->footprint.start -= base;
    shape->footprint.end -= base;
    return shape;
}

INLINE const struct lds_shape *find_shape(struct lds_shapes *shapes, const struct access *access,
                                          uint32_t base)
{
    enum { PROBES = 4 };
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    _Alignas(64) uint32_t offsets[WAVE_LANES];
    uint64_t hash = access->lanes * golden + access->bytes;

#pragma GCC unroll 8
    foreach_vector (first)
        row_store(offsets, first, row_load(access->low, first) - base);
    if (access->lanes != ALL_LANES)
        row_copy(offsets, zero_row(), ~access->lanes);
#pragma GCC unroll 8
    for (uint32_t lane = 1; lane <= WAVE_LANES; lane *= 2)
        hash = 9 * hash + offsets[MIN(lane, WAVE_LANES - 1)];
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        uint16_t *slot = &shapes->slots[hash * golden >> (64 - SHAPE_SLOT_BITS) ^ probe];
        if (!*slot)
            return add_shape(shapes, slot, access, offsets, base);
        if (has_shape(&shapes->items[*slot - 1], access, offsets))
            return &shapes->items[*slot - 1];
    }
    return NULL;
}

/* Moving an access by whole words only rotates its banks. Atomics seldom repeat a shape. */
struct bank_cycles HOST(lds_measure)(struct lds_shapes *shapes, const struct access *access,
                                     struct lds_footprint *footprint)
{
    const uint32_t base = access->low[lowest_bit(access->lanes)] & UINT32_MAX << word_shift(access);

    if (!shapes->slots) {
        shapes->slots = arena_array(shapes->arena, uint16_t, 1 << SHAPE_SLOT_BITS);
        shapes->items = arena_array(shapes->arena, struct lds_shape, MOST_SHAPES);
    }
    const struct lds_shape *shape =
        access->kind == ACCESS_ATOMIC ? NULL : find_shape(shapes, access, base);
    if (!shape) {
        *footprint = footprint_of(access);
        return lds_cycles(access, footprint->end - footprint->start);
    }
    *footprint =
        (struct lds_footprint){shape->footprint.start + base, shape->footprint.end + base,
                               shape->footprint.is_array, (uint16_t)base, shape->short_offsets};
    return shape->cycles;
}

static uint64_t quad_lanes(const struct access *access, uint32_t first)
{
    return access->lanes & UINT64_C(0xf) << first;
}

/* The lanes that are more than `reach` from the one `turn` places on in their quad. Timing takes
 * addresses modulo 4 GiB. */
INLINE uint64_t far_lanes(const struct access *access, uint32_t turn)
{
    const uint32_t reach = 3 * access->bytes;
    const uint64_t lanes = access->lanes, ahead = UINT64_MAX / 0xf * low_mask(4 - turn);
    uint64_t near = 0;

#pragma GCC unroll 8
    foreach_vector (first) {
        const vu32 low = row_load(access->low, first);
        const vu32 distance = vu32_permute_quads(low, vu32_lane_numbers() + turn) - low;
        near |= lanes_below(distance + reach, 2 * reach + 1, first);
    }
    return ~near & lanes & ((lanes >> turn & ahead) | (lanes << (4 - turn) & ~ahead));
}

/* A row is slow unless each of its quads wants one element, or any of four neighbouring ones. */
static uint32_t single_element_cycles(const struct access *access)
{
    const uint64_t quad_leaders = UINT64_MAX / 0xf;
    uint32_t cycles = WAVE_LANES / ROW_LANES;

    if (!(stretch_starts(access->lanes, access->pattern.adjoining) & ~quad_leaders))
        return cycles;
    const uint64_t far = far_lanes(access, 1) | far_lanes(access, 2);
    for (uint32_t row = 0; row < WAVE_LANES; row += ROW_LANES)
        cycles += far >> row & low_mask(ROW_LANES) ? ROW_LANES / 4 - 1 : 0;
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

uint32_t HOST(l1_cycles)(const struct wave *wave, const struct inst *inst,
                         const struct access *access)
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
