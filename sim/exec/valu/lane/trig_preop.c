/* The step from which libraries build exact range reduction. */
#include <math.h>

#include "sim/exec/valu/lane/lane.h"
#include "util/array.h"
#include "util/bits.h"

/* The first 1201 bits after the point, 64 at a time. */
static uint64_t two_over_pi_word(uint32_t index)
{
    static const uint64_t bits[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
    };
    return index < COUNT_OF(bits) ? bits[index] : 0;
}

/* Segment s1 of the bits of 2/pi that matter when multiplying s0. */
void lane_trig_preop_f64(struct lane *l)
{
    enum { SEGMENT_BITS = 53, LAST_UNSHIFTED = 1077, FIRST_SCALED = 1968, LEAST_EXPONENT = -1074 };
    int exponent = (int)get_bits(l->s0.u, 62, 52);
    int shift = (int)get_bits(l->s1.u, 4, 0) * SEGMENT_BITS + MAX(exponent - LAST_UNSHIFTED, 0);
    int scale = -SEGMENT_BITS - shift + (exponent >= FIRST_SCALED ? 128 : 0);
    const uint32_t word = (uint32_t)shift / 64, bit = (uint32_t)shift % 64;
    uint64_t segment =
        two_over_pi_word(word) << bit | two_over_pi_word(word + 1) >> 1 >> (63 - bit);

    segment >>= 64 - SEGMENT_BITS;
    segment &= ~low_mask((uint32_t)MAX(LEAST_EXPONENT - scale, 0)); /* rounds towards zero */
    l->d.f = ldexp((double)segment, scale);
}
