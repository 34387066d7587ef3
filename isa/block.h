/* Formats whose element is a block of texels: BC1 to BC7, ETC2, and the pairs of GB_GR and BG_RG.
 * Only the texture unit reads them, and nothing writes them. */
#ifndef ISA_BLOCK_H
#define ISA_BLOCK_H

#include "isa/format.h"

bool block_is_supported(struct element_format format);

/* As format_decode, for the texel at x + 4 * y in the block. The host must round to nearest. */
void block_decode(struct element_format format, const void *block, uint32_t texel,
                  uint32_t channels[4]);

#endif
