/* The rarer integer instructions. Results are exact here; clamp saturates them afterwards. */
#include "sim/exec/valu/lane/lane.h"
#include "util/array.h"
#include "util/bits.h"

static uint32_t element(uint64_t packed, uint32_t width, uint32_t index)
{
    return get_bits(packed, width * index + width - 1, width * index);
}

/* With `masked`, elements whose reference is 0 are left out. */
static uint64_t sum_of_distances(uint64_t values, uint64_t references, uint32_t width, bool masked)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 32 / width; i++) {
        uint32_t value = element(values, width, i), reference = element(references, width, i);
        if (!masked || reference)
            sum += value > reference ? value - reference : reference - value;
    }
    return sum;
}

static void v_sad_u8(struct lane *l)
{
    l->d.u = sum_of_distances(l->s0.u, l->s1.u, 8, false) + l->s2.u;
}

static void v_sad_hi_u8(struct lane *l)
{
    l->d.u = (sum_of_distances(l->s0.u, l->s1.u, 8, false) << 16) + l->s2.u;
}

static void v_sad_u16(struct lane *l)
{
    l->d.u = sum_of_distances(l->s0.u, l->s1.u, 16, false) + l->s2.u;
}

static void v_msad_u8(struct lane *l)
{
    l->d.u = sum_of_distances(l->s0.u, l->s1.u, 8, true) + l->s2.u;
}

/* Slides a window of four bytes along s0, and adds each position's distance to one of `sums`. */
static uint64_t sliding_distances(const struct lane *l, uint32_t start, uint64_t sums,
                                  uint32_t width, bool masked)
{
    uint64_t result = 0;
    for (uint32_t i = 0; i < 64 / width; i++) {
        uint64_t sum = sum_of_distances(l->s0.u >> 8 * (start + i), l->s1.u, 8, masked) +
                       element(sums, width, i);
        result |= (l->frame->clamp ? MIN(sum, low_mask(width)) : sum & low_mask(width))
                  << width * i;
    }
    return result;
}

static void v_qsad_pk_u16_u8(struct lane *l)
{
    l->d.u = sliding_distances(l, 0, l->s2.u, 16, false);
}

static void v_mqsad_pk_u16_u8(struct lane *l)
{
    l->d.u = sliding_distances(l, 0, l->s2.u, 16, true);
}

static void v_mqsad_u32_u8(struct lane *l)
{
    l->d.u = sliding_distances(l, 0, l->s2.u, 32, true);
    l->d.upper = sliding_distances(l, 2, l->s2.upper, 32, true);
}

static void v_lerp_u8(struct lane *l)
{
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t sum = element(l->s0.u, 8, i) + element(l->s1.u, 8, i) + get_bit(l->s2.u, 8 * i);
        l->d.u |= sum / 2 << 8 * i;
    }
}

static void dot_product(struct lane *l, uint32_t width)
{
    bool is_signed = l->frame->dst_type == TYPE_I32;

    l->d.i = l->s2.i;
    for (uint32_t i = 0; i < 32 / width; i++) {
        uint64_t a = element(l->s0.u, width, i), b = element(l->s1.u, width, i);
        l->d.i += is_signed ? sign_extend(a, width) * sign_extend(b, width) : (int64_t)(a * b);
    }
}

static void v_dot2(struct lane *l)
{
    dot_product(l, 16);
}

static void v_dot4(struct lane *l)
{
    dot_product(l, 8);
}

static void v_dot8(struct lane *l)
{
    dot_product(l, 4);
}

static void v_sat_pk_u8_i16(struct lane *l)
{
    int64_t low = sign_extend(l->s0.u, 16), high = sign_extend(l->s0.u >> 16, 16);
    l->d.i = CLAMP(high, 0, UINT8_MAX) << 8 | CLAMP(low, 0, UINT8_MAX);
}

/* The shader engines that a rectangle touches: the manual's table, a hex digit for each entry. */
static void v_screen_partition_4se_b32(struct lane *l)
{
    static const uint64_t engines[] = {
        0x137f5fff7fffffff, 0xf26efafffbffffff, 0xdf4cff5fffdfffff, 0x9bf8fffafffeffff,
        0xffff4cdf6fffefff, 0xfffff89bf99ffdff, 0xffff7f13ff9fffbf, 0xffff6ef26ff6fff7,
        0xbfffffff23bfafff, 0xf7fffffff19df5ff, 0xffefffffef8cffaf, 0xfffdffff67f4fff5,
        0x9fffdfffffff8cef, 0xf66ffefffffff467, 0xff6fff7fffffbf23, 0x9ff9fffbffff9df1,
    };
    l->d.u = element(engines[get_bits(l->s0.u, 7, 4)], 4, 15 - get_bits(l->s0.u, 3, 0));
}

static lane_meaning *const meanings[] = {
    [OP_v_sad_u8] = v_sad_u8,
    [OP_v_sad_hi_u8] = v_sad_hi_u8,
    [OP_v_sad_u16] = v_sad_u16,
    [OP_v_msad_u8] = v_msad_u8,
    [OP_v_qsad_pk_u16_u8] = v_qsad_pk_u16_u8,
    [OP_v_mqsad_pk_u16_u8] = v_mqsad_pk_u16_u8,
    [OP_v_mqsad_u32_u8] = v_mqsad_u32_u8,
    [OP_v_lerp_u8] = v_lerp_u8,
    [OP_v_dot2_i32_i16] = v_dot2,
    [OP_v_dot2_u32_u16] = v_dot2,
    [OP_v_dot4_i32_i8] = v_dot4,
    [OP_v_dot4_u32_u8] = v_dot4,
    [OP_v_dot8_i32_i4] = v_dot8,
    [OP_v_dot8_u32_u4] = v_dot8,
    [OP_v_sat_pk_u8_i16] = v_sat_pk_u8_i16,
    [OP_v_screen_partition_4se_b32] = v_screen_partition_4se_b32,
};

lane_meaning *lane_integer_meaning(enum opcode opcode)
{
    return opcode < COUNT_OF(meanings) ? meanings[opcode] : NULL;
}
