/* Where gfx9 puts each metablock of DCC or CMASK. */
#ifndef ISA_SURFACE_META_EQUATION_H
#define ISA_SURFACE_META_EQUATION_H

#include "isa/metadata.h"

/* How many bits of a key's address, from the pipe interleave up, choose its pipe, its render
 * backend and its uncompressed fragment. block_log2 is the metablock's size in pixels. `surface` is
 * the colour surface for DCC, and its FMASK for CMASK. */
uint32_t meta_equation_channel_bits(const struct target *target, const struct metadata *metadata,
                                    const struct surface *surface,
                                    const uint32_t block_log2[SURFACE_AXES]);

#endif
