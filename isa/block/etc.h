/* ETC2 and EAC. A block is a big-endian number, and `texel` is x + 4 * y. */
#ifndef ISA_BLOCK_ETC_H
#define ISA_BLOCK_ETC_H

#include <stdbool.h>
#include <stdint.h>

/* With `punches_through`, a texel may be transparent black. */
void etc2_decode(uint64_t block, uint32_t texel, bool punches_through, uint8_t rgba[4]);

uint8_t eac_decode_alpha(uint64_t block, uint32_t texel);

/* From 0 to 2047, or from -1023 to 1023. */
int32_t eac_decode_11_bits(uint64_t block, uint32_t texel, bool is_signed);

#endif
