/* What the layouts of the generations share. Their rules are those of AMD's addrlib. */
#ifndef ISA_SURFACE_EQUATION_H
#define ISA_SURFACE_EQUATION_H

#include "isa/surface.h"

/* Pipes take turns every 256 bytes on all of the chips. */
enum { INTERLEAVE_LOG2 = 8, INTERLEAVE_BYTES = 1 << INTERLEAVE_LOG2, EQUATION_BITS = 32 };

/* For each bit of an offset, the coordinate bits whose XOR it is. */
struct equation {
    uint64_t bits[EQUATION_BITS];
    uint32_t length;
    uint32_t used[SURFACE_AXES]; /* how many of each coordinate's low bits were appended */
};

static inline uint64_t coordinate_bit(enum surface_axis axis, uint32_t bit)
{
    return UINT64_C(1) << (16 * axis + bit);
}

/* Appends the next `count` bits of a coordinate. */
void equation_append(struct equation *equation, enum surface_axis axis, uint32_t count);

/* Appends bits by name, lowest first: "x0y0x1". */
void equation_spell(struct equation *equation, const char *names);

/* Adds the equation to the layout as a pattern with these block sizes. */
struct surface_pattern *layout_add_pattern(struct surface_layout *layout,
                                           const struct equation *equation,
                                           const uint32_t block_log2[SURFACE_AXES]);

/* The blocks of one of gfx9's swizzle modes. */
struct block_kind {
    const char *name, *suffix;
    uint8_t bytes_log2; /* 0 where no chip has it */
    bool xors;          /* the pipe and bank depend on higher bits too */
    bool is_prt;        /* but on none outside the block, so that all blocks are alike */
};

const struct block_kind *swizzle_block_kind(uint32_t tiling);

/* Of all shader engines, from GB_ADDR_CONFIG. */
static inline uint32_t pipes_log2_gfx9(uint32_t config)
{
    return get_bits(config, 2, 0) + get_bits(config, 20, 19);
}

/* Both leave the size in 64 bits, for surface_lay_out to check. */
bool lay_out_tile_mode(const struct target *target, const struct surface *surface,
                       struct surface_layout *layout, struct error *error);
bool lay_out_swizzle_mode(const struct target *target, const struct surface *surface,
                          struct surface_layout *layout, struct error *error);

/* LINEAR_GENERAL: level follows level, and the only padding is the pitch, which halves. */
void lay_out_packed(const struct surface *surface, struct surface_layout *layout);

static inline struct surface_level linear_level(const struct surface *surface, uint64_t offset,
                                                uint32_t pitch, uint32_t rows)
{
    uint32_t bytes = surface->element_bytes;
    return (struct surface_level){(uint32_t)offset,
                                  {bytes, pitch * bytes, pitch * bytes * rows},
                                  .pitch = pitch,
                                  .rows = rows};
}

#endif
