/* Steps for lane masks, which are vmasks within a slice. */
#include "sim/engine/jit/steps/step.h"
#include "util/vector.h"

/* Where LLVM sees that a vector is a mask, it keeps only a bit for each lane. Without mask
 * registers it does that badly. */
STEP(vmask, mask_from_bits, uint32_t bits)
{
    vmask mask = vmask_from_bits(bits);

#ifndef VECTOR_AVX512
    __asm__("" : "+x"(mask));
#endif
    return mask;
}

STEP(uint32_t, mask_bits, vmask mask)
{
    return vmask_bits(mask);
}

STEP(vu32, merge, vmask mask, vu32 set, vu32 clear)
{
    return vu32_select(mask, set, clear);
}

/* `table` is what the bitwise function gives for 0xc and 0xa. */
STEP(vu32, combine_masks, uint32_t table, vu32 a, vu32 b)
{
    return (-(uint32_t)get_bit(table, 0) & ~a & ~b) | (-(uint32_t)get_bit(table, 1) & ~a & b) |
           (-(uint32_t)get_bit(table, 2) & a & ~b) | (-(uint32_t)get_bit(table, 3) & a & b);
}
