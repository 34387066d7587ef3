/* As in the Khronos Data Format Specification, "ETC2 Compressed Texture Image Formats". */
#include "isa/block/etc.h"

#include "util/bits.h"

enum { FLIP_BIT = 32, DIFFERENTIAL_BIT = 33, TRANSPARENT_INDEX = 2 };

/* A texel is its colour plus a modifier that is the same in each channel. */
struct paint {
    int32_t color[3], modifier;
};

static const uint8_t distances[] = {3, 6, 11, 16, 23, 32, 41, 64};

/* Blocks list their texels column by column. */
static uint32_t column_order(uint32_t texel)
{
    return texel % 4 * 4 + texel / 4;
}

static int32_t to_byte(uint32_t value, uint32_t bits)
{
    return (int32_t)(value << (8 - bits) | value >> (2 * bits - 8));
}

static struct paint paint_of_nibbles(uint32_t rgb, int32_t modifier)
{
    return (struct paint){{to_byte(rgb >> 8, 4), to_byte(rgb >> 4 & 15, 4), to_byte(rgb & 15, 4)},
                          modifier};
}

static struct paint paint_t(uint64_t block, uint32_t index)
{
    const uint32_t first = get_bits(block, 60, 59) << 10 | get_bits(block, 57, 48);
    const int32_t distance = distances[get_bits(block, 35, 34) << 1 | get_bit(block, 32)];

    return index ? paint_of_nibbles(get_bits(block, 47, 36), (2 - (int32_t)index) * distance)
                 : paint_of_nibbles(first, 0);
}

static struct paint paint_h(uint64_t block, uint32_t index)
{
    const uint32_t first =
        get_bits(block, 62, 56) << 5 | get_bits(block, 52, 51) << 3 | get_bits(block, 49, 47);
    const uint32_t second = get_bits(block, 46, 35);
    const int32_t distance =
        distances[get_bit(block, 34) << 2 | get_bit(block, 32) << 1 | (first >= second)];

    return paint_of_nibbles(index < 2 ? first : second, index % 2 ? -distance : distance);
}

/* The colours at the origin, four texels right of it, and four below it. */
static struct paint paint_planar(uint64_t block, int32_t x, int32_t y)
{
    const uint32_t fields[3][3] = {
        {get_bits(block, 62, 57), get_bits(block, 38, 34) << 1 | get_bit(block, 32),
         get_bits(block, 18, 13)},
        {get_bit(block, 56) << 6 | get_bits(block, 54, 49), get_bits(block, 31, 25),
         get_bits(block, 12, 6)},
        {get_bit(block, 48) << 5 | get_bits(block, 44, 43) << 3 | get_bits(block, 41, 39),
         get_bits(block, 24, 19), get_bits(block, 5, 0)}};
    struct paint paint = {0};

    for (uint32_t c = 0; c < 3; c++) {
        const uint32_t bits = c == 1 ? 7 : 6;
        paint.color[c] = ((4 - x - y) * to_byte(fields[c][0], bits) +
                          x * to_byte(fields[c][1], bits) + y * to_byte(fields[c][2], bits) + 2) >>
                         2;
    }
    return paint;
}

static uint32_t channel_byte(uint64_t block, uint32_t c)
{
    return get_bits(block, 63 - 8 * c, 56 - 8 * c);
}

/* Five bits, plus a signed difference of three. */
static uint32_t second_base(uint32_t byte)
{
    return (byte >> 3) + (uint32_t)sign_extend(byte, 3);
}

/* Each half of the block has a colour, and a pair of modifiers. */
static struct paint paint_half(uint64_t block, uint32_t texel, uint32_t index, bool differential)
{
    static const uint8_t modifiers[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                            {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const bool second = (get_bit(block, FLIP_BIT) ? texel / 4 : texel % 4) >= 2;
    const int32_t modifier = modifiers[block >> (second ? 34 : 37) & 7][index % 2];
    struct paint paint = {.modifier = index < 2 ? modifier : -modifier};

    for (uint32_t c = 0; c < 3; c++) {
        const uint32_t byte = channel_byte(block, c);
        paint.color[c] = differential ? to_byte(second ? second_base(byte) : byte >> 3, 5)
                                      : to_byte(second ? byte & 15 : byte >> 4, 4);
    }
    return paint;
}

/* The first channel whose difference overflows chooses the T, H or planar mode. */
void etc2_decode(uint64_t block, uint32_t texel, bool punches_through, uint8_t rgba[4])
{
    const uint32_t place = column_order(texel);
    const uint32_t index = get_bit(block, 16 + place) << 1 | get_bit(block, place);
    const bool differential = punches_through || get_bit(block, DIFFERENTIAL_BIT);
    const bool has_holes = punches_through && !get_bit(block, DIFFERENTIAL_BIT);
    uint32_t mode = differential ? 0 : 3;

    while (mode < 3 && second_base(channel_byte(block, mode)) < 32)
        mode++;
    struct paint paint = mode == 0   ? paint_t(block, index)
                         : mode == 1 ? paint_h(block, index)
                         : mode == 2 ? paint_planar(block, (int32_t)texel % 4, (int32_t)texel / 4)
                                     : paint_half(block, texel, index, differential);
    const bool is_hole = has_holes && mode != 2 && index == TRANSPARENT_INDEX;

    if (has_holes && mode == 3 && !index)
        paint.modifier = 0;
    for (uint32_t c = 0; c < 3; c++)
        rgba[c] = is_hole ? 0 : CLAMP(paint.color[c] + paint.modifier, 0, UINT8_MAX);
    rgba[3] = is_hole ? 0 : UINT8_MAX;
}

/* The first four of a table's modifiers are the complements of these last four. */
static int32_t eac_modifier(uint64_t block, uint32_t texel)
{
    static const uint8_t tables[16][4] = {
        {2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10},
        {3, 6, 7, 10}, {2, 4, 7, 10}, {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
        {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8}};
    const uint32_t index = block >> (45 - 3 * column_order(texel)) & 7;
    const int32_t modifier = tables[get_bits(block, 51, 48)][index % 4];

    return index < 4 ? ~modifier : modifier;
}

uint8_t eac_decode_alpha(uint64_t block, uint32_t texel)
{
    const int32_t base = (int32_t)get_bits(block, 63, 56), scale = (int32_t)get_bits(block, 55, 52);

    return CLAMP(base + scale * eac_modifier(block, texel), 0, UINT8_MAX);
}

int32_t eac_decode_11_bits(uint64_t block, uint32_t texel, bool is_signed)
{
    const int32_t byte = (int32_t)get_bits(block, 63, 56), scale = (int32_t)get_bits(block, 55, 52);
    const int32_t change = MAX(8 * scale, 1) * eac_modifier(block, texel);

    return is_signed ? CLAMP(8 * MAX((int8_t)byte, -INT8_MAX) + change, -1023, 1023)
                     : CLAMP(8 * byte + 4 + change, 0, 2047);
}
