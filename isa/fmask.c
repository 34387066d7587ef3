/* The codes are those of the values that Mesa clears FMASK to (si_compute_blit.c). */
#include "isa/fmask.h"

#include "util/array.h"
#include "util/bits.h"

/* Before gfx9 each format is a data format. On gfx9 they are the number formats of one. */
enum { DFMT_FIRST_FMASK = 44, DFMT_FMASK_GFX9 = 45 };

static uint32_t field_bits(struct fmask_format format)
{
    const uint32_t bits = format.fragments_log2 + (format.samples_log2 > format.fragments_log2);
    return bits > 2 ? 4 : bits;
}

uint32_t fmask_bytes(struct fmask_format format)
{
    return MAX((field_bits(format) << format.samples_log2) / 8, 1);
}

uint64_t fmask_expand(struct fmask_format format, uint64_t stored)
{
    const uint32_t bits = field_bits(format);
    uint64_t expanded = 0;

    for (uint32_t n = 0; n < 1U << format.samples_log2 && stored; n++, stored >>= bits) {
        const uint64_t field = stored & low_mask(bits);
        expanded |= (field >> format.fragments_log2 ? FRAGMENT_UNKNOWN : field) << 4 * n;
    }
    return expanded;
}

uint64_t fmask_pack(struct fmask_format format, uint64_t expanded)
{
    const uint32_t bits = field_bits(format);
    uint64_t stored = 0;

    for (uint32_t n = 0; expanded; n++, expanded >>= 4)
        stored |= MIN(expanded & 0xf, UINT64_C(1) << format.fragments_log2) << bits * n;
    return stored;
}

bool fmask_image_format(enum gfx_level gfx, struct element_format *format,
                        struct fmask_format *fmask)
{
    static const struct fmask_format formats[] = {{1, 0}, {2, 0}, {3, 0}, {1, 1}, {2, 1},
                                                  {2, 2}, {4, 0}, {3, 1}, {4, 1}, {3, 2},
                                                  {3, 3}, {4, 2}, {4, 3}};
    static const uint8_t integers[] = {DFMT_8, DFMT_16, DFMT_32, DFMT_32_32};
    const uint32_t index = gfx < GFX9 ? format->data - DFMT_FIRST_FMASK : format->number;

    if (index >= COUNT_OF(formats) || (gfx == GFX9 && format->data != DFMT_FMASK_GFX9))
        return false;
    *fmask = formats[index];
    *format = (struct element_format){integers[highest_bit(fmask_bytes(*fmask))], NFMT_UINT};
    return true;
}
