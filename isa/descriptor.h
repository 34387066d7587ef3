/* The descriptors through which shaders reach buffers (V#), images (T#) and samplers (S#).
 * Fields hold plain quantities: sizes are not less one, and addresses are in bytes. */
#ifndef ISA_DESCRIPTOR_H
#define ISA_DESCRIPTOR_H

#include "isa/format.h"
#include "isa/surface.h"
#include "util/bits.h"

enum { BUFFER_DESCRIPTOR_DWORDS = 4, IMAGE_DESCRIPTOR_DWORDS = 8, SAMPLER_DESCRIPTOR_DWORDS = 4 };

enum {
    IMAGE_ALIGNMENT = 256,
    MAX_IMAGE_SIZE = 16384,
    MAX_IMAGE_DEPTH = 8192,
    CUBE_FACES = 6,
    LOD_FRACTION_BITS = 8,
    LOD_ONE = 1 << LOD_FRACTION_BITS,
    LOD_LARGEST = 16 * LOD_ONE - 1,
};

struct buffer_descriptor {
    uint64_t address;
    uint32_t stride, num_records;
    /* DFMT_INVALID marks an unbound buffer, even for untyped access. */
    struct element_format format;
    uint8_t select[4]; /* enum select */
    bool swizzle, add_tid;
    uint8_t index_stride;  /* 8, 16, 32 or 64; packing takes 0 for 8 */
    uint8_t element_bytes; /* 2, 4, 8 or 16, and always 4 on gfx9; packing takes 0 for 2 */
    uint8_t mtype;         /* before gfx9 */
    bool nv;               /* gfx9 */
};

enum image_type {
    IMAGE_NONE,
    IMAGE_1D = 8,
    IMAGE_2D,
    IMAGE_3D,
    IMAGE_CUBE, /* also an array of cubes */
    IMAGE_1D_ARRAY,
    IMAGE_2D_ARRAY,
    IMAGE_2D_MSAA,
    IMAGE_2D_MSAA_ARRAY,
};

/* For each channel of a texel, the component of the border colour that it takes. */
enum border_swizzle {
    BORDER_XYZW,
    BORDER_XWYZ,
    BORDER_WZYX,
    BORDER_WXYZ,
    BORDER_ZYXW,
    BORDER_YXWZ
};

/* Sizes are those of level 0, whatever the base level, and are at least 1. */
struct image_descriptor {
    uint64_t address;
    uint32_t width, height;
    uint32_t depth; /* slices or layers, counting each face of a cube */
    uint32_t pitch; /* in texels, but on gfx9 EPITCH + 1; packing takes 0 for the width */
    uint32_t base_layer, last_layer; /* on gfx9 a view always ends at depth - 1 */
    uint32_t base_level, last_level; /* with several samples, the last is log2 of their count */
    uint32_t max_mip; /* gfx9: the image's last level; packing takes at least the view's */
    uint32_t min_lod; /* in units of 1 / LOD_ONE */
    enum image_type type;
    struct element_format format;
    uint8_t select[4];
    uint8_t mtype;
    bool nv;
    uint8_t tiling;         /* as in struct surface */
    bool pow2_pad;          /* before gfx9 */
    uint8_t border_swizzle; /* gfx9: enum border_swizzle */

    /* From gfx8. The metadata is DCC, HTILE or CMASK. */
    bool is_compressed, alpha_is_on_msb;
    bool meta_pipe_aligned, meta_rb_aligned; /* gfx9 */
    uint64_t meta_address;
};

enum wrap_mode {
    WRAP_REPEAT,
    WRAP_MIRROR,
    WRAP_EDGE,
    WRAP_MIRROR_ONCE_EDGE,
    WRAP_HALF_BORDER,
    WRAP_MIRROR_ONCE_HALF_BORDER,
    WRAP_BORDER,
    WRAP_MIRROR_ONCE_BORDER,
};

/* The bits stand for less, equal and greater. Vulkan numbers them alike. */
enum compare_op {
    COMPARE_NEVER,
    COMPARE_LESS,
    COMPARE_EQUAL,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_NOT_EQUAL,
    COMPARE_GREATER_EQUAL,
    COMPARE_ALWAYS,
};

enum filter { FILTER_POINT, FILTER_LINEAR, FILTER_ANISO_POINT, FILTER_ANISO_LINEAR };
enum mip_filter { MIP_NONE, MIP_POINT, MIP_LINEAR };
enum reduction { REDUCE_BLEND, REDUCE_MIN, REDUCE_MAX };
enum border { BORDER_TRANSPARENT_BLACK, BORDER_OPAQUE_BLACK, BORDER_OPAQUE_WHITE, BORDER_TABLE };

struct sampler_descriptor {
    enum wrap_mode wrap[3];
    enum filter mag_filter, min_filter;
    enum mip_filter mip_filter;
    enum mip_filter z_filter; /* MIP_NONE follows the other two axes */
    enum reduction reduction;
    enum compare_op compare;
    enum border border;
    uint16_t border_index; /* in the table, whose entries are four floats or integers */
    int32_t min_lod, max_lod, lod_bias; /* in units of 1 / LOD_ONE; packing clamps them */
    uint8_t max_aniso_log2;
    bool aniso_needs_levels; /* from gfx8: a view of one level is filtered isotropically */
    bool unnormalized, force_srgb, no_cube_wrap;
    bool truncate; /* positions are cut to 1/256 texel, and layers to whole ones, not rounded */
};

static inline void descriptor_unpack_select(uint32_t word, uint8_t select[4])
{
#pragma GCC unroll 4 /* so that a caller's descriptor can stay in registers */
    for (uint32_t c = 0; c < 4; c++)
        select[c] = get_bits(word, 3 * c + 2, 3 * c);
}

static inline struct buffer_descriptor buffer_descriptor_unpack(enum gfx_level gfx,
                                                                const uint32_t words[4])
{
    struct buffer_descriptor buffer = {
        .address = words[0] | (uint64_t)get_bits(words[1], 15, 0) << 32,
        .stride = get_bits(words[1], 29, 16),
        .swizzle = get_bit(words[1], 31),
        .num_records = words[2],
        .format = {get_bits(words[3], 18, 15), get_bits(words[3], 14, 12)},
        .element_bytes = gfx == GFX9 ? 4 : 2 << get_bits(words[3], 20, 19),
        .index_stride = 8 << get_bits(words[3], 22, 21),
        .add_tid = get_bit(words[3], 23),
        .mtype = gfx == GFX9 ? 0 : get_bits(words[3], 29, 27),
        .nv = gfx == GFX9 && get_bit(words[3], 27),
    };
    descriptor_unpack_select(words[3], buffer.select);
    return buffer;
}

void buffer_descriptor_pack(enum gfx_level gfx, const struct buffer_descriptor *buffer,
                            uint32_t words[4]);

struct image_descriptor image_descriptor_unpack(enum gfx_level gfx, const uint32_t words[8]);
void image_descriptor_pack(enum gfx_level gfx, const struct image_descriptor *image,
                           uint32_t words[8]);

/* The same on every generation. */
struct sampler_descriptor sampler_descriptor_unpack(const uint32_t words[4]);
void sampler_descriptor_pack(const struct sampler_descriptor *sampler, uint32_t words[4]);

/* The whole mip chain. The format must be supported. */
struct surface image_surface(enum gfx_level gfx, const struct image_descriptor *image);

/* The reverse: sets the address, the sizes, the levels and the tiling, for a view of everything. */
void image_describe_surface(enum gfx_level gfx, const struct surface *surface,
                            struct image_descriptor *image);

#endif
