/* Where the chip puts each element of an image: the tile modes of gfx6 to gfx8, and the swizzle
 * modes of gfx9. The texture unit, the colour and depth blocks and the driver share this.
 *
 * A level is a grid of blocks, and each address bit within a block is the XOR of some bits of the
 * coordinates. So an offset has one term for each axis, which surface_combine joins: blocks add,
 * and the bits within a block XOR. */
#ifndef ISA_SURFACE_H
#define ISA_SURFACE_H

#include <stddef.h>

#include "isa/target.h"
#include "util/bits.h"

enum { MAX_IMAGE_LEVELS = 16 };

/* SURFACE_Z counts the layers of an array, or the slices of a volume. */
enum surface_axis { SURFACE_X, SURFACE_Y, SURFACE_Z, SURFACE_SAMPLE, SURFACE_AXES };

/* Entries of the tile mode table, which every chip before gfx9 has in these places. */
enum {
    TILING_DEPTH_2D = 0,
    TILING_DEPTH_1D_GFX6 = 4,
    TILING_DEPTH_1D = 5,
    TILING_LINEAR_ALIGNED = 8,
    TILING_DISPLAY_1D = 9,
    TILING_DISPLAY_2D = 10, /* gfx6 has one for each size: 10, 11 and 12 */
    TILING_THIN_1D = 13,
    TILING_THIN_2D = 14, /* gfx6: 14 to 17 */
    TILING_LINEAR_GENERAL = 31,
};

/* A swizzle mode of gfx9 is the sum of a kind of block and an order within it. */
enum {
    SWIZZLE_LINEAR = 0,
    SWIZZLE_256B = 0,
    SWIZZLE_4KB = 4,
    SWIZZLE_64KB = 8,
    SWIZZLE_64KB_T = 16,
    SWIZZLE_4KB_X = 20,
    SWIZZLE_64KB_X = 24,
};
enum swizzle_order { SWIZZLE_Z, SWIZZLE_S, SWIZZLE_D, SWIZZLE_R };

enum array_mode {
    ARRAY_LINEAR_GENERAL,
    ARRAY_LINEAR_ALIGNED,
    ARRAY_1D_THIN,
    ARRAY_1D_THICK,
    ARRAY_2D_THIN,
    ARRAY_PRT_THIN,
    ARRAY_2D_THICK = 7,
    ARRAY_2D_XTHICK,
    ARRAY_PRT_THICK,
    ARRAY_3D_THIN = 12,
    ARRAY_3D_THICK,
    ARRAY_3D_XTHICK,
};
enum micro_mode { MICRO_DISPLAY, MICRO_THIN, MICRO_DEPTH, MICRO_ROTATED, MICRO_THICK };

/* A tile mode of gfx6 to gfx8, with each field coded as in GB_TILE_MODE and DB_DEPTH_INFO. */
struct tile_mode {
    uint8_t array_mode, micro_mode, pipe_config;
    uint8_t tile_split;                                 /* 64 << n bytes */
    uint8_t bank_width, bank_height, macro_tile_aspect; /* 1 << n */
    uint8_t num_banks;                                  /* 2 << n */
};

/* A surface as a T#, or the registers of a colour or depth target, describe it. Before gfx9 those
 * registers give one level, whose height is the slice's size over the pitch. */
struct surface {
    uint64_t address;              /* with the pipe and bank swizzle in its low bits */
    uint32_t width, height, depth; /* of level 0, in texels; each is at least 1 */
    uint32_t pitch; /* of level 0, in elements, or 0 for the least. A gfx9 mip chain has its own. */
    uint8_t element_bytes;
    uint8_t element_log2[2]; /* the texels across and down an element: 2, 2 for the BC formats */
    uint8_t last_level, samples_log2;
    uint8_t tiling; /* an index in the tile mode table, or on gfx9 a swizzle mode */
    bool is_3d;
    bool pow2_pad;      /* before gfx9 */
    bool has_tile_mode; /* the depth block of gfx7 and gfx8 gives this in place of an index */
    struct tile_mode tile_mode;
    uint32_t view_level, view_layer; /* where a target draws; they do not change the layout */
};

enum {
    PATTERN_NIBBLES = 3,    /* of a coordinate, that can matter within a block */
    PATTERN_SPLIT_BIT = 24, /* from here up, a pattern's bits number the piece of a split tile */
    MAX_SURFACE_PATTERNS = 4,
};

/* The order of elements within a block. A linear surface has blocks of one element. */
struct surface_pattern {
    uint32_t nibbles[SURFACE_AXES][PATTERN_NIBBLES][16]; /* to be XORed */
    uint32_t block_log2[SURFACE_AXES];                   /* in elements */
    uint32_t xor_mask;                                   /* the bits of an offset that do not add */
    /* The pipe and the bank start at the swizzle, and turn from each layer of blocks to the next.
     */
    struct surface_rotation {
        uint32_t start, step, mask;
    } rotations[2];
};

struct surface_level {
    uint32_t offset;
    uint32_t strides[SURFACE_AXES]; /* in bytes, from block to block */
    uint32_t split_stride;          /* from piece to piece of a split tile, or 0 */
    uint32_t pitch, rows;           /* in elements, with padding */
    uint8_t pattern;
    uint8_t array_mode; /* before gfx9, where small levels fall back to a simpler one */
};

struct surface_layout {
    uint64_t address; /* without the swizzle */
    uint64_t size;    /* under 4 GiB */
    uint32_t alignment;
    uint32_t pitch; /* for a T#: level 0's, or on gfx9 EPITCH + 1 */
    uint32_t pattern_count;
    struct surface_level levels[MAX_IMAGE_LEVELS];
    struct surface_pattern patterns[MAX_SURFACE_PATTERNS];
};

/* Fails, naming it, on a mode that is not modelled. */
bool surface_lay_out(const struct target *target, const struct surface *surface,
                     struct surface_layout *layout, struct error *error);

/* What the surface's index selects in the tables of gfx6 to gfx8. */
struct tile_mode surface_tile_mode(const struct target *target, const struct surface *surface);

uint32_t tile_mode_pipes_log2(struct tile_mode mode);

/* One level as the registers of a colour or depth target take it. On gfx9 that is the whole chain,
 * with EPITCH + 1 as its pitch. */
struct surface surface_level_view(const struct target *target, const struct surface *surface,
                                  const struct surface_layout *layout, uint32_t level);

/* The FMASK of a colour surface, whose samples are the fragments, for this many coverage samples.
 * It has no address yet. */
struct surface surface_fmask(const struct target *target, const struct surface *color,
                             uint32_t samples);

/* A level's size along x, y or z, in elements. */
static inline uint32_t surface_extent(const struct surface *surface, uint32_t level,
                                      enum surface_axis axis)
{
    if (axis == SURFACE_Z)
        return surface->is_3d ? MAX(surface->depth >> level, 1) : surface->depth;
    uint32_t texels = MAX((axis == SURFACE_X ? surface->width : surface->height) >> level, 1);
    return ((texels - 1) >> surface->element_log2[axis]) + 1;
}

static inline const struct surface_pattern *surface_pattern(const struct surface_layout *layout,
                                                            uint32_t level)
{
    return &layout->patterns[layout->levels[level].pattern];
}

/* These two are for scalars and for vectors. */
#define surface_combine(a, b, xor_mask) (((a) + ((b) & ~(xor_mask))) ^ ((b) & (xor_mask)))

#define surface_finish_z(term, blocks, pattern, level)                         \
    surface_combine((term) ^ SURFACE_ROTATE((pattern)->rotations[0], blocks) ^ \
                        SURFACE_ROTATE((pattern)->rotations[1], blocks),       \
                    (level)->offset, (pattern)->xor_mask)
#define SURFACE_ROTATE(by, blocks) (((by).start + (blocks) * (by).step) & (by).mask)

/* One coordinate's share of an offset. That of SURFACE_Z includes the level's own. */
uint32_t surface_term(const struct surface_layout *layout, uint32_t level, enum surface_axis axis,
                      uint32_t coordinate);

/* The terms of x or y from 0, for a count rounded up to a multiple of 16. */
void surface_terms(const struct surface_layout *layout, uint32_t level, enum surface_axis axis,
                   uint32_t count, uint32_t *terms);

/* An element's offset from layout->address. */
uint32_t surface_offset(const struct surface_layout *layout, uint32_t level, uint32_t x, uint32_t y,
                        uint32_t z, uint32_t sample);

/* Rows of one slice of a surface, from their first element, and the same rows in plain order. */
struct surface_rows {
    const struct surface_layout *layout;
    uint8_t *tiled; /* the host's view of layout->address */
    uint32_t element_bytes, level, z, first_row, row_count, width;
    uint8_t *plain; /* of the first row */
    size_t plain_stride;
};

void surface_tile(const struct surface_rows *rows);
void surface_untile(const struct surface_rows *rows);

#endif
