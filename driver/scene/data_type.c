/* Names of types and formats, and where each puts its numbers. */
#include "driver/scene/data_type.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "isa/block.h"
#include "util/bits.h"

enum { MAX_CHANNEL_BITS = 64, MAX_FORMAT_PARTS = 4 };

/* A scalar, vector or matrix, or an array of them. */
struct shape {
    struct scalar scalar;
    uint32_t rows, columns;
    bool is_array;
    uint32_t length; /* 1 unless a length is given */
};

static const struct {
    const char *name;
    enum scalar_kind kind;
    uint32_t bits;
} scalar_names[] = {
    {"int8", SCALAR_SINT, 8},     {"int16", SCALAR_SINT, 16},    {"int32", SCALAR_SINT, 32},
    {"int64", SCALAR_SINT, 64},   {"uint8", SCALAR_UINT, 8},     {"uint16", SCALAR_UINT, 16},
    {"uint32", SCALAR_UINT, 32},  {"uint64", SCALAR_UINT, 64},   {"float16", SCALAR_SFLOAT, 16},
    {"float", SCALAR_SFLOAT, 32}, {"double", SCALAR_SFLOAT, 64},
};

static const char *const kind_suffixes[] = {
    [SCALAR_UINT] = "_UINT",       [SCALAR_SINT] = "_SINT",       [SCALAR_SFLOAT] = "_SFLOAT",
    [SCALAR_UFLOAT] = "_UFLOAT",   [SCALAR_UNORM] = "_UNORM",     [SCALAR_SNORM] = "_SNORM",
    [SCALAR_USCALED] = "_USCALED", [SCALAR_SSCALED] = "_SSCALED", [SCALAR_SRGB] = "_SRGB",
};

/* Formats with depth or stencil, and the colour format that has the layout of their first plane. */
static const struct {
    const char *name, *plane;
    bool has_depth, has_stencil;
} depth_formats[] = {
    {"D16_UNORM", "R16_UNORM", true, false},
    {"X8_D24_UNORM_PACK32", "X8R24_UNORM_PACK32", true, false},
    {"D32_SFLOAT", "R32_SFLOAT", true, false},
    {"D16_UNORM_S8_UINT", "R16_UNORM", true, true},
    {"D24_UNORM_S8_UINT", "X8R24_UNORM_PACK32", true, true},
    {"D32_SFLOAT_S8_UINT", "R32_SFLOAT", true, true},
    {"S8_UINT", "R8_UINT", false, true},
};

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool skip_number(const char **text, uint32_t low, uint32_t high, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    unsigned long value = strtoul(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value >= low && value <= high;
}

/* The channels of a format, in the order of its name. */
struct format_name {
    char letters[MAX_FORMAT_PARTS];
    uint32_t bits[MAX_FORMAT_PARTS];
    uint32_t count, total_bits, pack_bits;
    enum scalar_kind kind;
};

static bool has_storable_channels(const struct format_name *format)
{
    if (format->pack_bits) {
        bool is_small_float = format->kind == SCALAR_UFLOAT && format->count == 3 &&
                              format->bits[0] == 10 && format->bits[1] == 11;
        return format->pack_bits == format->total_bits && is_power_of_two(format->pack_bits) &&
               format->kind != SCALAR_SFLOAT && (format->kind != SCALAR_UFLOAT || is_small_float);
    }
    uint32_t least = format->kind == SCALAR_SFLOAT ? 16 : 8;
    for (uint32_t i = 0; i < format->count; i++) {
        if (format->bits[i] != format->bits[0])
            return false;
    }
    return format->bits[0] >= least && is_power_of_two(format->bits[0]) &&
           format->kind != SCALAR_UFLOAT;
}

static bool parse_format_name(const char *name, struct format_name *format)
{
    for (; *name && strchr("RGBAX", *name) && format->count < MAX_FORMAT_PARTS; format->count++) {
        if (memchr(format->letters, *name, format->count))
            return false;
        format->letters[format->count] = *name++;
        if (!skip_number(&name, 1, MAX_CHANNEL_BITS, &format->bits[format->count]))
            return false;
        format->total_bits += format->bits[format->count];
    }
    while (!skip(&name, kind_suffixes[format->kind])) {
        if (++format->kind == COUNT_OF(kind_suffixes))
            return false;
    }
    if (skip(&name, "_PACK") && !skip_number(&name, 8, 32, &format->pack_bits))
        return false;
    return !*name && format->count && has_storable_channels(format);
}

/* A packed format names its channels from the highest bit, and the others from the first byte. */
static struct data_type *lay_out_format(struct arena *arena, const struct format_name *format)
{
    static const char order[] = "RGBA";
    struct data_type *type = arena_new(arena, struct data_type);
    type->size = type->alignment = format->total_bits / 8;
    type->is_format = true;
    if (format->pack_bits)
        array_push(arena, &type->values, (struct scalar){SCALAR_UINT, 0, format->pack_bits});

    for (uint32_t i = 0, used = 0; i < format->count; used += format->bits[i++]) {
        struct scalar scalar = {format->kind, used, format->bits[i]};
        if (scalar.kind == SCALAR_SRGB && format->letters[i] == 'A')
            scalar.kind = SCALAR_UNORM;
        if (format->pack_bits)
            scalar.bit_offset = format->pack_bits - used - scalar.bits;
        else
            array_push(arena, &type->values, scalar);
        const char *channel = strchr(order, format->letters[i]);
        if (channel)
            type->channels[channel - order] = scalar;
    }
    return type;
}

/* Such as "BC1_RGBA_UNORM_BLOCK". Returns NULL for other names. */
static const struct data_type *block_type(struct arena *arena, const char *name)
{
    static const char *const families[] = {"BC1_RGBA", "BC2", "BC3", "BC4", "BC5", "BC6H", "BC7"};
    struct data_type type = {name, .is_format = true};
    const char *rest = name;

    for (uint32_t i = 0; i < COUNT_OF(families) && !type.block.data; i++)
        type.block.data = skip(&rest, families[i]) ? DFMT_BC1 + i : DFMT_INVALID;
    type.block_is_opaque = !type.block.data && skip(&rest, "BC1_RGB");
    if (type.block_is_opaque)
        type.block.data = DFMT_BC1;

    bool has_floats = type.block.data == DFMT_BC6;
    if (skip(&rest, has_floats ? "_SFLOAT" : "_SNORM"))
        type.block.number = NFMT_SNORM;
    else if (skip(&rest, "_SRGB"))
        type.block.number = NFMT_SRGB;
    else if (!skip(&rest, has_floats ? "_UFLOAT" : "_UNORM"))
        return NULL;
    if (strcmp(rest, "_BLOCK") != 0 || !block_is_supported(type.block))
        return NULL;
    type.size = type.alignment = format_bytes(type.block);
    for (uint32_t i = 0; i < type.size; i++)
        array_push(arena, &type.values, (struct scalar){SCALAR_UINT, 8 * i, 8});
    return arena_copy(arena, &type, sizeof type);
}

const struct data_type *data_type_from_format(struct arena *arena, const char *name)
{
    uint32_t row = 0;
    while (row < COUNT_OF(depth_formats) && strcmp(name, depth_formats[row].name) != 0)
        row++;
    bool is_color = row == COUNT_OF(depth_formats);

    struct format_name format = {0};
    if (!parse_format_name(is_color ? name : depth_formats[row].plane, &format))
        return block_type(arena, name);
    struct data_type *type = lay_out_format(arena, &format);
    type->name = name;
    type->has_depth = !is_color && depth_formats[row].has_depth;
    type->has_stencil = !is_color && depth_formats[row].has_stencil;
    return type;
}

static bool skip_scalar(const char **name, struct scalar *scalar)
{
    for (uint32_t i = 0; i < COUNT_OF(scalar_names); i++) {
        if (skip(name, scalar_names[i].name)) {
            *scalar = (struct scalar){scalar_names[i].kind, 0, scalar_names[i].bits};
            return true;
        }
    }
    return false;
}

static bool skip_dimensions(const char **name, struct shape *shape)
{
    if (skip(name, "vec"))
        return skip_number(name, 2, 4, &shape->rows) && skip(name, "<");
    if (skip(name, "mat"))
        return skip_number(name, 2, 4, &shape->columns) && skip(name, "x") &&
               skip_number(name, 2, 4, &shape->rows) && skip(name, "<");
    return true;
}

static bool parse_shape(const char *name, struct shape *shape)
{
    *shape = (struct shape){.rows = 1, .columns = 1, .length = 1};
    if (!skip_dimensions(&name, shape) || !skip_scalar(&name, &shape->scalar) ||
        (shape->rows > 1 && !skip(&name, ">")))
        return false;
    shape->is_array = skip(&name, "[");
    if (shape->is_array && *name != ']' &&
        !skip_number(&name, 1, MAX_TYPE_BYTES / VEC4_BYTES, &shape->length))
        return false;
    return strcmp(name, shape->is_array ? "]" : "") == 0;
}

/* The size is that of a struct's member: a lone vec3 leaves room for a scalar after it. */
static struct data_type *lay_out_shape(struct arena *arena, const struct shape *shape,
                                       const struct struct_member *strides, enum data_layout layout)
{
    struct data_type *type = arena_new(arena, struct data_type);
    uint32_t bytes = shape->scalar.bits / 8;
    bool repeats = shape->is_array || shape->columns > 1;
    type->alignment = bytes * (shape->rows == 3 ? 4 : shape->rows);
    if (repeats && layout == LAYOUT_STD140)
        type->alignment = align_up(type->alignment, VEC4_BYTES);

    uint64_t column_stride = MAX(strides->matrix_stride, bytes * shape->rows);
    if (!strides->matrix_stride)
        column_stride = type->alignment;
    uint64_t item_stride = MAX(strides->array_stride, column_stride * shape->columns);
    if (strides->array_stride && shape->columns == 1)
        item_stride = MAX(strides->array_stride, bytes * shape->rows);
    if (item_stride * shape->length > MAX_TYPE_BYTES)
        return NULL;
    type->size = repeats ? item_stride * shape->length : bytes * shape->rows;

    for (uint32_t column = 0; column < shape->length * shape->columns; column++) {
        struct scalar scalar = shape->scalar;
        scalar.bit_offset =
            8 * (column / shape->columns * item_stride + column % shape->columns * column_stride);
        for (uint32_t row = 0; row < shape->rows; row++, scalar.bit_offset += scalar.bits)
            array_push(arena, &type->values, scalar);
    }
    if (type->values.count == shape->rows)
        memcpy(type->channels, type->values.items, shape->rows * sizeof(struct scalar));
    return type;
}

const struct data_type *data_type_from_name(struct arena *arena, const char *name,
                                            enum data_layout layout)
{
    struct shape shape;
    if (!parse_shape(name, &shape))
        return data_type_from_format(arena, name);

    struct data_type *type = lay_out_shape(arena, &shape, &(struct struct_member){0}, layout);
    if (type) {
        type->name = name;
        type->size = align_up(type->size, type->alignment);
    }
    return type;
}

static const struct data_type *member_type(struct arena *arena, const struct struct_member *member,
                                           enum data_layout layout)
{
    struct shape shape;
    if (member->nested)
        return data_type_from_struct(arena, member->nested, layout);
    return parse_shape(member->type_name, &shape) ? lay_out_shape(arena, &shape, member, layout)
                                                  : NULL;
}

const struct data_type *data_type_from_struct(struct arena *arena, const struct struct_type *type,
                                              enum data_layout layout)
{
    struct data_type *whole = arena_new(arena, struct data_type);
    whole->name = type->name;
    whole->alignment = layout == LAYOUT_STD140 ? VEC4_BYTES : 1;
    array_foreach (member, &type->members) {
        const struct data_type *part = member_type(arena, member, layout);
        if (!part)
            return NULL;
        uint64_t offset =
            member->has_offset ? member->offset : align_up(whole->size, part->alignment);
        if (offset < whole->size || offset + part->size > MAX_TYPE_BYTES)
            return NULL;
        array_foreach (value, &part->values) {
            array_push(arena, &whole->values, *value);
            array_last(&whole->values)->bit_offset += 8 * offset;
        }
        whole->size = offset + part->size;
        whole->alignment = MAX(whole->alignment, part->alignment);
    }
    if (type->stride && (type->stride < whole->size || type->stride > MAX_TYPE_BYTES))
        return NULL;
    whole->size = type->stride ? type->stride : align_up(whole->size, whole->alignment);
    return whole;
}

bool data_types_equal(const struct data_type *a, const struct data_type *b)
{
    return a->size == b->size && a->values.count == b->values.count &&
           memcmp(a->values.items, b->values.items, a->values.count * sizeof(struct scalar)) == 0;
}
