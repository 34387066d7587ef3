/* BC6H and BC7, by the Khronos Data Format Specification's chapter on BPTC. */
#ifndef ISA_BLOCK_BPTC_H
#define ISA_BLOCK_BPTC_H

#include <stdbool.h>
#include <stdint.h>

/* A block of a reserved mode gives zeros. */
void bc6h_decode(const uint64_t block[2], uint32_t texel, bool is_signed, uint16_t halves[3]);
void bc7_decode(const uint64_t block[2], uint32_t texel, uint8_t bytes[4]);

#endif
