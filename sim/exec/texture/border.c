/* Border colours. One replaces a texel's channels, before dst_sel, so the chip must undo the
 * format's own order: gfx9 by a field of the T#, and earlier chips by dst_sel in reverse. There a
 * view's swizzle therefore has no effect on the border (Mesa, radeonsi's known piglit failures). */
#include <inttypes.h>

#include "sim/exec/texture/texture.h"

static bool read_color(const struct texture *texture, uint64_t lanes, uint32_t color[4])
{
    const struct group *group = texture->wave->group;
    const enum border border = texture->sampler->border;
    const uint64_t table = group->shader->border_colors;
    const uint64_t address = table + texture->sampler->border_index * sizeof(uint32_t[4]);

    for (uint32_t c = 0; c < 4; c++)
        color[c] = border == BORDER_OPAQUE_WHITE || (border == BORDER_OPAQUE_BLACK && c == 3)
                       ? format_one(texture->format)
                       : 0;
    if (border != BORDER_TABLE ||
        (table && memory_read(&group->gpu->memory, address, color, sizeof(uint32_t[4]))))
        return true;
    if (table)
        wave_fault(texture->wave, texture->op, STATUS_FAULT, lowest_bit(lanes),
                   "memory fault: border colour %u is at 0x%" PRIx64 ", which is not mapped",
                   texture->sampler->border_index, address);
    else
        wave_fault(texture->wave, texture->op, STATUS_UNSUPPORTED, NO_LANE,
                   "unsupported: a border colour from the table, with no TA_BC_BASE_ADDR");
    return false;
}

static uint32_t component_of(const struct texture *texture, uint32_t channel)
{
    static const uint8_t swizzles[8][4] = {
        [BORDER_XYZW] = {0, 1, 2, 3}, [BORDER_XWYZ] = {0, 3, 1, 2}, [BORDER_WZYX] = {3, 2, 1, 0},
        [BORDER_WXYZ] = {3, 0, 1, 2}, [BORDER_ZYXW] = {2, 1, 0, 3}, [BORDER_YXWZ] = {1, 0, 3, 2},
    };

    if (target_has(wave_target(texture->wave), FEATURE_BORDER_SWIZZLE))
        return swizzles[texture->image->border_swizzle][channel];
    for (uint32_t component = 0; component < 4; component++)
        if (texture->image->select[component] == SELECT_X + channel)
            return component;
    return channel;
}

/* Within the format's range, and on the scale of its decoded texels. */
static uint32_t as_texel(const struct texture *texture, uint32_t channel, uint32_t value)
{
    const struct element_format format = texture->format;
    const uint32_t bits = texture->converter.layout->bits[channel];
    vf32 number = (vf32)vu32_splat(value);

    if (format_is_integer(format))
        return format_decode_field(format.number, bits,
                                   format_encode_field(format.number, bits, value));
    if (format.data == DFMT_BC6)
        return format.number == NFMT_SNORM ? value : f32_bits(clamp_number(number, 0, INFINITY)[0]);
    if (format.number == NFMT_UNORM || format.number == NFMT_SRGB || format.number == NFMT_SNORM)
        number = clamp_number(number, format.number == NFMT_SNORM ? -1 : 0, 1);
    return f32_bits(number[0] * texture->converter.fields[channel].divisor);
}

bool HOST(paint_border)(const struct texture *texture, uint64_t lanes, struct texels *texels)
{
    uint32_t color[4];

    if (!read_color(texture, lanes, color))
        return false;
    foreach_bit (c, texture->channels & low_mask(texture->converter.layout->channels)) {
        uint32_t value = as_texel(texture, c, color[component_of(texture, c)]);
        foreach_active_vector (first, lanes)
            row_merge(texels->rows[c], first, vu32_splat(value), lanes);
    }
    return true;
}
