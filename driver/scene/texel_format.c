/* Finds the data format, number format and dst_sel that have a type's layout. */
#include "driver/scene/texel_format.h"

#include "util/bits.h"

enum { FP16_SIGNIFICANT_BITS = 11 };

static const enum number_format number_formats[] = {
    [SCALAR_UINT] = NFMT_UINT,       [SCALAR_SINT] = NFMT_SINT,       [SCALAR_SFLOAT] = NFMT_FLOAT,
    [SCALAR_UFLOAT] = NFMT_FLOAT,    [SCALAR_UNORM] = NFMT_UNORM,     [SCALAR_SNORM] = NFMT_SNORM,
    [SCALAR_USCALED] = NFMT_USCALED, [SCALAR_SSCALED] = NFMT_SSCALED, [SCALAR_SRGB] = NFMT_SRGB,
};

/* Selects each channel from the layout's field that starts at the same bit and is as wide. */
static bool select_fields(const struct data_type *type, const struct format_layout *layout,
                          uint8_t select[TEXEL_CHANNELS])
{
    uint32_t matched = 0, wanted = 0;
    for (uint32_t i = 0; i < TEXEL_CHANNELS; i++) {
        const struct scalar *channel = &type->channels[i];
        select[i] = i == TEXEL_CHANNELS - 1 ? SELECT_ONE : SELECT_ZERO;
        wanted += channel->bits != 0;
        for (uint32_t field = 0, bit = 0; field < layout->channels; bit += layout->bits[field++]) {
            if (channel->bit_offset == bit && channel->bits == layout->bits[field]) {
                select[i] = SELECT_X + field;
                matched++;
            }
        }
    }
    bool fills_layout = type->has_depth ? layout->bytes == type->size : layout->channels == wanted;
    return matched == wanted && wanted && fills_layout;
}

bool texel_format_find(const struct data_type *type, struct texel_format *found)
{
    if (type->channels[0].bits == 64) {
        enum data_format data = type->channels[1].bits ? DFMT_32_32_32_32 : DFMT_32_32;
        *found = (struct texel_format){{data, NFMT_UINT}, SELECT_XYZW};
        return true;
    }
    for (enum data_format data = 0; data < DFMT_COUNT; data++) {
        found->format = (struct element_format){data, number_formats[type->channels[0].kind]};
        if (format_is_supported(found->format) &&
            select_fields(type, format_layout(data), found->select))
            return true;
    }
    return false;
}

bool image_format_find(const struct data_type *type, bool is_written, struct texel_format *found)
{
    if (!type->block.data)
        return texel_format_find(type, found) && format_bytes(found->format) == type->size;
    *found = (struct texel_format){
        type->block, {SELECT_X, SELECT_Y, SELECT_Z, type->block_is_opaque ? SELECT_ONE : SELECT_W}};
    return !is_written;
}

struct texel_format texels_widen(const struct data_type *type, const uint8_t *from, uint64_t stride,
                                 uint64_t count, void *to)
{
    const struct scalar *red = &type->channels[0];
    bool is_integer = scalar_is_integer(red);
    uint32_t *dwords = to;
    for (uint64_t i = 0; i < count; i++) {
        double rgba[TEXEL_CHANNELS];
        texel_read(type, from + i * stride, rgba);
        for (uint32_t c = 0; c < TEXEL_CHANNELS; c++)
            *dwords++ = is_integer ? (uint32_t)(int64_t)rgba[c] : f32_bits((float)rgba[c]);
    }
    enum number_format number = is_integer ? number_formats[red->kind] : NFMT_FLOAT;
    return (struct texel_format){{DFMT_32_32_32_32, number}, SELECT_XYZW};
}

enum export_format texel_export_format(const struct data_type *type)
{
    const struct scalar *red = &type->channels[0];
    if (red->bits > 16 || scalar_is_integer(red))
        return EXPORT_FORMAT_32_ABGR;
    if (red->bits <= FP16_SIGNIFICANT_BITS || scalar_is_float(red))
        return EXPORT_FORMAT_FP16;
    if (red->kind == SCALAR_UNORM)
        return EXPORT_FORMAT_UNORM16;
    return red->kind == SCALAR_SNORM ? EXPORT_FORMAT_SNORM16 : EXPORT_FORMAT_32_ABGR;
}
