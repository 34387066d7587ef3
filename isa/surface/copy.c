/* Copies between a surface and plain rows, in the longest runs that are contiguous in both. */
#include "isa/surface.h"

enum { STRIP_ELEMENTS = 256 };

/* The columns of a strip, which is narrow enough for its blocks to stay in the host's cache. */
struct strip {
    uint32_t terms[STRIP_ELEMENTS];
    uint32_t first, width, xor_mask;
};

INLINE void move(uint8_t *tiled, uint8_t *plain, size_t bytes, bool tiles)
{
    memcpy(tiles ? tiled : plain, tiles ? plain : tiled, bytes);
}

/* The size of a run is a constant where it matters. */
INLINE void copy_strip(const struct surface_rows *rows, const struct strip *strip, uint32_t run,
                       uint32_t run_bytes, bool tiles)
{
    const uint32_t bytes = rows->element_bytes, xor_mask = strip->xor_mask;
    const uint32_t *whole_end = strip->terms + strip->width / run * run;
    const uint32_t rest = strip->width % run * bytes;

    for (uint32_t y = 0; y < rows->row_count; y++) {
        uint32_t start = surface_offset(rows->layout, rows->level, strip->first,
                                        rows->first_row + y, rows->z, 0);
        uint8_t *plain = rows->plain + y * rows->plain_stride + (size_t)strip->first * bytes;
        uint8_t *block = rows->tiled + (start & ~xor_mask);
        const uint32_t within = start & xor_mask, *term = strip->terms;
#pragma GCC unroll 8
        for (; term != whole_end; term += run, plain += run_bytes)
            move(block + (*term ^ within), plain, run_bytes, tiles);
        if (rest)
            move(block + (*term ^ within), plain, rest, tiles);
    }
}

/* Runs stay below the bits that select a pipe. */
static uint32_t run_length(const struct surface_rows *rows, const struct strip *strip)
{
    uint32_t run = 1;

    while (run < STRIP_ELEMENTS && strip->terms[run] == run * rows->element_bytes &&
           !(strip->terms[run] & strip->xor_mask & ~UINT8_MAX))
        run *= 2;
    return run;
}

INLINE void copy_rows(const struct surface_rows *rows, bool tiles)
{
    struct strip strip;

    strip.xor_mask = surface_pattern(rows->layout, rows->level)->xor_mask;
    surface_terms(rows->layout, rows->level, SURFACE_X, STRIP_ELEMENTS, strip.terms);

    uint32_t run = run_length(rows, &strip), run_bytes = run * rows->element_bytes;
    for (strip.first = 0; strip.first < rows->width; strip.first += STRIP_ELEMENTS) {
        strip.width = MIN(rows->width - strip.first, STRIP_ELEMENTS);
        if (run_bytes == 8)
            copy_strip(rows, &strip, run, 8, tiles);
        else if (run_bytes == 16)
            copy_strip(rows, &strip, run, 16, tiles);
        else
            copy_strip(rows, &strip, run, run_bytes, tiles);
    }
}

void surface_tile(const struct surface_rows *rows)
{
    copy_rows(rows, true);
}

void surface_untile(const struct surface_rows *rows)
{
    copy_rows(rows, false);
}
