/* The types of a scene's buffers: scalars, vectors, matrices and structs in a std140 or std430
 * layout, and Vulkan's image formats. */
#ifndef DRIVER_SCENE_DATA_TYPE_H
#define DRIVER_SCENE_DATA_TYPE_H

#include "isa/format.h"
#include "util/array.h"

enum { MAX_TYPE_BYTES = 1 << 20, TEXEL_CHANNELS = 4, VEC4_BYTES = 16 };

enum scalar_kind {
    SCALAR_UINT,
    SCALAR_SINT,
    SCALAR_SFLOAT,
    SCALAR_UFLOAT,
    SCALAR_UNORM,
    SCALAR_SNORM,
    SCALAR_USCALED,
    SCALAR_SSCALED,
    SCALAR_SRGB,
};

/* A number within an element. */
struct scalar {
    enum scalar_kind kind;
    uint32_t bit_offset, bits;
};

struct data_type {
    const char *name;
    uint32_t size, alignment; /* of an element, in bytes */

    /* What a script lists for each element. A packed format is one integer. */
    ARRAY(struct scalar) values;

    /* The element as a texel: red (or depth), green, blue and alpha. An absent channel has no bits,
     * and matrices and structs have none at all. Stencil is kept in a plane of its own. */
    struct scalar channels[TEXEL_CHANNELS];
    bool is_format, has_depth, has_stencil;

    /* A BC format's element is a block of 4x4 texels. Its values are bytes, and it has no channels.
     */
    struct element_format block;
    bool block_is_opaque;
};

struct struct_member {
    const char *type_name;
    const struct struct_type *nested; /* if the type is a struct */
    bool has_offset;
    uint32_t offset, array_stride, matrix_stride; /* a stride of 0 is the layout's own */
};

struct struct_type {
    const char *name;
    uint32_t stride, depth;
    ARRAY(struct struct_member) members;
};

enum data_layout { LAYOUT_STD430, LAYOUT_STD140 };

/* Takes a name such as "B8G8R8A8_UNORM". Returns NULL if it is no format. */
const struct data_type *data_type_from_format(struct arena *arena, const char *name);

/* Takes a format, or a name such as "vec3<float>[]". Returns NULL if it is no type. */
const struct data_type *data_type_from_name(struct arena *arena, const char *name,
                                            enum data_layout layout);

/* Returns NULL if members overlap or the struct is over MAX_TYPE_BYTES. */
const struct data_type *data_type_from_struct(struct arena *arena, const struct struct_type *type,
                                              enum data_layout layout);

bool data_types_equal(const struct data_type *a, const struct data_type *b);

/* Where value number `index` of a buffer lies: the offset of its element, and its place in that. */
static inline const struct scalar *data_type_value(const struct data_type *type, uint64_t index,
                                                   uint64_t *element_offset)
{
    *element_offset = index / type->values.count * type->size;
    return &type->values.items[index % type->values.count];
}

static inline bool scalar_is_float(const struct scalar *scalar)
{
    return scalar->kind == SCALAR_SFLOAT || scalar->kind == SCALAR_UFLOAT;
}

static inline bool scalar_is_signed(const struct scalar *scalar)
{
    return scalar->kind == SCALAR_SINT || scalar->kind == SCALAR_SNORM ||
           scalar->kind == SCALAR_SSCALED;
}

static inline bool scalar_is_integer(const struct scalar *scalar)
{
    return scalar->kind == SCALAR_UINT || scalar->kind == SCALAR_SINT;
}

uint64_t scalar_load(const struct scalar *scalar, const uint8_t *element);
void scalar_store(const struct scalar *scalar, uint8_t *element, uint64_t bits);

/* The number as a script writes it, so that a normalised one is an integer. */
double scalar_number(const struct scalar *scalar, uint64_t bits);
const char *scalar_text(struct arena *arena, const struct scalar *scalar, uint64_t bits);

/* How many values of its type lie below it. */
uint64_t scalar_rank(const struct scalar *scalar, uint64_t bits);

/* The number as a shader reads it. */
double scalar_meaning(const struct scalar *scalar, uint64_t bits);

/* The bits of a signed float. Like Amber, it cuts a 16-bit one short rather than round it. */
uint64_t scalar_float_bits(const struct scalar *scalar, double value);

/* Absent channels read as 0, 0, 0 and 1. */
void texel_read(const struct data_type *type, const uint8_t *element, double rgba[TEXEL_CHANNELS]);

#endif
