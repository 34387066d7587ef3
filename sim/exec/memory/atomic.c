#include "sim/exec/memory/atomic.h"

#include <math.h>

/* One atomic's values, zero-extended from `bits`. */
struct atomic_values {
    uint32_t bits;
    uint64_t old, data, data2;
};

static bool float_is_nan(uint64_t value, uint32_t bits)
{
    return (value & low_mask(bits - 1)) > (bits == 32 ? f32_bits(INFINITY) : f64_bits(INFINITY));
}

/* Floats are compared as integers, so that the host's denormal mode does not matter. */
static int64_t float_rank(uint64_t value, uint32_t bits)
{
    int64_t magnitude = (int64_t)(value & low_mask(bits - 1));
    return get_bit(value, bits - 1) ? -magnitude - 1 : magnitude;
}

static bool floats_equal(uint64_t a, uint64_t b, uint32_t bits)
{
    return (a == b && !float_is_nan(a, bits)) || !((a | b) & low_mask(bits - 1));
}

/* As v_min and v_max: a number wins over a NaN, and -0 is below +0. */
static uint64_t float_extreme(struct atomic_values v, bool want_least)
{
    if (float_is_nan(v.data, v.bits))
        return v.old;
    if (float_is_nan(v.old, v.bits))
        return v.data;
    return (float_rank(v.data, v.bits) < float_rank(v.old, v.bits)) == want_least ? v.data : v.old;
}

/* Each dword whose top bit is set is stored without that bit. */
static uint64_t conditional_exchange(struct atomic_values v)
{
    uint64_t tops = v.data & UINT64_C(0x8000000080000000), chosen = (tops >> 31) * UINT32_MAX;
    return (v.old & ~chosen) | (v.data & chosen & ~tops);
}

static uint64_t float_sum(struct atomic_values v)
{
    const uint32_t quiet = 0x400000, invalid = 0xffc00000;
    float sum = f32_from_bits((uint32_t)v.old) + f32_from_bits((uint32_t)v.data);

    if (float_is_nan(v.old, 32) || float_is_nan(v.data, 32))
        return (float_is_nan(v.old, 32) ? v.old : v.data) | quiet;
    return isnan(sum) ? invalid : f32_bits(sum);
}

INLINE uint64_t atomic_result(enum atomic_op op, struct atomic_values v)
{
    const bool data_is_less = sign_extend(v.data, v.bits) < sign_extend(v.old, v.bits);

    /* clang-format off */
    switch (op) {
    case ATOMIC_SWAP:     return v.data;
    case ATOMIC_CMPSWAP:  return v.old == v.data2 ? v.data : v.old;
    case ATOMIC_CMPST:    return v.old == v.data ? v.data2 : v.old;
    case ATOMIC_ADD:      return v.old + v.data;
    case ATOMIC_SUB:      return v.old - v.data;
    case ATOMIC_RSUB:     return v.data - v.old;
    case ATOMIC_SMIN:     return data_is_less ? v.data : v.old;
    case ATOMIC_UMIN:     return MIN(v.old, v.data);
    case ATOMIC_SMAX:     return data_is_less ? v.old : v.data;
    case ATOMIC_UMAX:     return MAX(v.old, v.data);
    case ATOMIC_AND:      return v.old & v.data;
    case ATOMIC_OR:       return v.old | v.data;
    case ATOMIC_XOR:      return v.old ^ v.data;
    case ATOMIC_INC:      return v.old >= v.data ? 0 : v.old + 1;
    case ATOMIC_DEC:      return v.old == 0 || v.old > v.data ? v.data : v.old - 1;
    case ATOMIC_MSKOR:    return (v.old & ~v.data) | v.data2;
    case ATOMIC_WRAP:     return v.old >= v.data ? v.old - v.data : v.old + v.data2;
    case ATOMIC_CONDXCHG: return conditional_exchange(v);
    case ATOMIC_FCMPSWAP: return floats_equal(v.old, v.data2, v.bits) ? v.data : v.old;
    case ATOMIC_FCMPST:   return floats_equal(v.old, v.data, v.bits) ? v.data2 : v.old;
    case ATOMIC_FMIN:     return float_extreme(v, true);
    case ATOMIC_FMAX:     return float_extreme(v, false);
    case ATOMIC_FADD:     return float_sum(v);
    case ATOMIC_NONE:     break;
    }
    /* clang-format on */
    return v.old;
}

INLINE uint64_t read_operand(uint32_t (*registers)[WAVE_LANES], uint32_t bits, uint32_t lane)
{
    if (!registers)
        return 0;
    return registers[0][lane] | (bits == 64 ? (uint64_t)registers[1][lane] << 32 : 0);
}

/* Stores `fresh` if memory still holds v->old; otherwise reloads v->old. */
INLINE bool commit(void *bytes, struct atomic_values *v, uint64_t fresh)
{
    if (fresh == v->old)
        return true;
    if (v->bits == 64)
        return atomic_compare_exchange_weak((_Atomic uint64_t *)bytes, &v->old, fresh);
    uint32_t old = (uint32_t)v->old;
    bool stored = atomic_compare_exchange_weak((_Atomic uint32_t *)bytes, &old, (uint32_t)fresh);
    v->old = old;
    return stored;
}

INLINE void perform(const struct access *access, enum atomic_op op, uint32_t bits, uint32_t lane,
                    uint8_t *bytes)
{
    struct atomic_values v = {bits, 0, read_operand(access->operands[0], bits, lane),
                              read_operand(access->operands[1], bits, lane)};

    if (access->is_alone)
        v.old = bits == 64 ? *(uint64_t *)bytes : *(uint32_t *)bytes;
    else
        v.old = bits == 64 ? *(_Atomic uint64_t *)bytes : *(_Atomic uint32_t *)bytes;
    if (!access->is_alone && op == ATOMIC_ADD && bits == 32) {
        v.old = atomic_fetch_add((_Atomic uint32_t *)bytes, (uint32_t)v.data);
    } else if (!access->is_alone) {
        while (!commit(bytes, &v, atomic_result(op, v))) {
        }
    } else if (bits == 64) {
        memcpy(bytes, &(uint64_t){atomic_result(op, v)}, 8);
    } else {
        memcpy(bytes, &(uint32_t){(uint32_t)atomic_result(op, v)}, 4);
    }
    if (access->drops_result)
        return;
    access->data[0][lane] = (uint32_t)v.old;
    if (bits == 64)
        access->data[1][lane] = (uint32_t)(v.old >> 32);
}

void atomic_perform(const struct access *access, uint32_t lane, uint8_t *bytes)
{
    perform(access, access->atomic, access->bytes * 8, lane, bytes);
}

INLINE void perform_dwords(const struct access *access, enum atomic_op op, uint8_t *base,
                           const uint32_t *offsets, uint32_t bias)
{
    if (access->is_alone && access->drops_result && access->lanes == UINT64_MAX &&
        access->operands[0]) {
        /* A copy with constant fields, for the compiler to fold. */
        const struct access plain = {.is_alone = true,
                                     .drops_result = true,
                                     .operands = {access->operands[0], access->operands[1]}};
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            perform(&plain, op, 32, lane, base + (uint32_t)(offsets[lane] + bias));
        return;
    }
    foreach_lane (lane, access->lanes)
        perform(access, op, 32, lane, base + (uint32_t)(offsets[lane] + bias));
}

/* Lanes that add to one dword do so at once, for threads fight over each host atomic's line. */
static void add_together(const struct access *access, uint8_t *base, const uint32_t *offsets,
                         uint32_t bias)
{
    uint32_t places[WAVE_LANES], sums[WAVE_LANES], earlier[WAVE_LANES];
    uint8_t slots[WAVE_LANES];
    uint64_t taken = 0, joined = 0;

    foreach_lane (lane, access->lanes) {
        const uint32_t place = offsets[lane] + bias, slot = slots[lane] = place / 4 % WAVE_LANES;
        if (!get_bit(taken, slot)) {
            places[slot] = place;
            sums[slot] = 0;
        } else if (places[slot] != place) {
            perform(access, ATOMIC_ADD, 32, lane, base + place);
            continue;
        }
        earlier[lane] = sums[slot];
        sums[slot] += access->operands[0][0][lane];
        taken |= UINT64_C(1) << slot;
        joined |= UINT64_C(1) << lane;
    }
    foreach_bit (slot, taken)
        sums[slot] = atomic_fetch_add((_Atomic uint32_t *)(base + places[slot]), sums[slot]);
    foreach_lane (lane, access->drops_result ? 0 : joined)
        access->data[0][lane] = sums[slots[lane]] + earlier[lane];
}

/* The commonest get loops of their own. */
void atomic_perform_lanes(const struct access *access, uint8_t *base, const uint32_t *offsets,
                          uint32_t bias)
{
    if (access->bytes == 4 && access->atomic == ATOMIC_ADD && !access->is_alone) {
        add_together(access, base, offsets, bias);
        return;
    }
    /* clang-format off */
    switch (access->bytes == 4 ? access->atomic : ATOMIC_NONE) {
    case ATOMIC_ADD:  perform_dwords(access, ATOMIC_ADD, base, offsets, bias); break;
    case ATOMIC_SMIN: perform_dwords(access, ATOMIC_SMIN, base, offsets, bias); break;
    case ATOMIC_UMIN: perform_dwords(access, ATOMIC_UMIN, base, offsets, bias); break;
    case ATOMIC_SMAX: perform_dwords(access, ATOMIC_SMAX, base, offsets, bias); break;
    case ATOMIC_UMAX: perform_dwords(access, ATOMIC_UMAX, base, offsets, bias); break;
    case ATOMIC_OR:   perform_dwords(access, ATOMIC_OR, base, offsets, bias); break;
    case ATOMIC_CMPSWAP: perform_dwords(access, ATOMIC_CMPSWAP, base, offsets, bias); break;
    /* clang-format on */
    default:
        foreach_lane (lane, access->lanes)
            atomic_perform(access, lane, base + (uint32_t)(offsets[lane] + bias));
    }
}

void atomic_move_lanes(const struct access *access, uint8_t *base, const uint32_t *offsets,
                       uint32_t bias)
{
    foreach_lane (lane, access->lanes) {
        uint8_t *bytes = base + (uint32_t)(offsets[lane] + bias);
        uint32_t *data = &access->data[0][lane];
        if ((uintptr_t)bytes % sizeof *data)
            access_transfer(access, lane, bytes);
        else if (access->kind == ACCESS_LOAD)
            *data = atomic_load_explicit((_Atomic uint32_t *)bytes, memory_order_acquire);
        else
            atomic_store_explicit((_Atomic uint32_t *)bytes, *data, memory_order_release);
    }
}
