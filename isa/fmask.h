/* FMASK: which of a pixel's stored colours, its fragments, each of its samples has.
 * Memory holds a field of 1, 2 or 4 bits for each sample. Expanded, as shaders load it, each sample
 * has four bits. */
#ifndef ISA_FMASK_H
#define ISA_FMASK_H

#include "isa/format.h"
#include "isa/target.h"

/* Expanded, for a sample whose colour was not kept. That needs fewer fragments than samples. */
enum { FRAGMENT_UNKNOWN = 8 };

struct fmask_format {
    uint8_t samples_log2, fragments_log2;
};

uint32_t fmask_bytes(struct fmask_format format);
uint64_t fmask_expand(struct fmask_format format, uint64_t stored);
uint64_t fmask_pack(struct fmask_format format, uint64_t expanded);

/* Whether a T#'s format is one of FMASK's. If so, it becomes the integer format of that size. */
bool fmask_image_format(enum gfx_level gfx, struct element_format *format,
                        struct fmask_format *fmask);

#endif
