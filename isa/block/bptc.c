/* A block has one to three subsets of texels, each with two endpoints, and each texel has an index
 * between them. The tables are the specification's. */
#include "isa/block/bptc.h"

#include "util/bits.h"

enum { BLOCK_TEXELS = 16, FULL_WEIGHT = 64 };

/* The subset of each texel, in one bit or in two. */
static const uint16_t two_subsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
static const uint32_t three_subsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

/* The anchor texels, whose indices lack their top bit, as a hexadecimal digit for each partition:
 * of the second of two subsets, and of the second and third of three. The first's is texel 0. */
static const char *const anchors[3] = {
    "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f",
    "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33",
    "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8",
};

static uint32_t hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* Up to 16 bits, from bit `at` of the block. */
static uint32_t bits_at(const uint64_t block[2], uint32_t at, uint32_t count)
{
    uint64_t bits = at < 64 ? block[0] >> at | block[1] << 1 << (63 - at) : block[1] >> (at & 63);
    return bits & low_mask(count);
}

static uint32_t subset_of(uint32_t subsets, uint32_t partition, uint32_t texel)
{
    return subsets == 3   ? three_subsets[partition] >> 2 * texel & 3
           : subsets == 2 ? get_bit(two_subsets[partition], texel)
                          : 0;
}

/* The second endpoint's share, from indices of `bits` bits that start at bit `at`. */
static int32_t read_weight(const uint64_t block[2], uint32_t at, uint32_t bits, uint32_t subsets,
                           uint32_t partition, uint32_t texel)
{
    uint32_t short_ones = 1, largest = low_mask(bits);

    for (uint32_t n = 1; n < subsets; n++)
        short_ones |= 1u << hex_digit(anchors[subsets + n - 3][partition]);

    uint32_t index = bits_at(block, at + texel * bits - count_bits(short_ones & low_mask(texel)),
                             bits - get_bit(short_ones, texel));
    return (index * FULL_WEIGHT + largest / 2) / largest;
}

static int32_t interpolate(const int32_t ends[2], int32_t weight)
{
    return (ends[0] * (FULL_WEIGHT - weight) + ends[1] * weight + FULL_WEIGHT / 2) >> 6;
}

/* Counts of bits. A low bit is shared by an endpoint's channels, and perhaps by both endpoints. */
static const struct bc7_mode {
    uint8_t subsets, partition, rotation, selection, color, alpha;
    uint8_t low_bits; /* for each subset */
    uint8_t index, second_index;
} bc7_modes[8] = {
    {3, 4, 0, 0, 4, 0, 2, 3, 0}, {2, 6, 0, 0, 6, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 2, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 2, 2, 0},
};

/* Reads one subset's endpoints, widened to bytes. Returns where the indices start. */
static uint32_t bc7_endpoints(const uint64_t block[2], const struct bc7_mode *mode, uint32_t at,
                              uint32_t subset, int32_t ends[4][2])
{
    const uint32_t low_bits_at = at + 2 * mode->subsets * (3 * mode->color + mode->alpha);
    const uint32_t has_low = mode->low_bits != 0;

    for (uint32_t c = 0; c < 4; c++) {
        const uint32_t bits = c < 3 ? mode->color : mode->alpha;
        for (uint32_t n = 0; n < 2; n++) {
            uint32_t low_at = low_bits_at + subset * mode->low_bits + (mode->low_bits == 2 && n);
            uint32_t value = bits_at(block, at + (2 * subset + n) * bits, bits) << has_low |
                             bits_at(block, low_at, has_low);
            value <<= 8 - bits - has_low;
            ends[c][n] = bits ? value | value >> (bits + has_low) : UINT8_MAX;
        }
        at += 2 * mode->subsets * bits;
    }
    return at + mode->subsets * mode->low_bits;
}

void bc7_decode(const uint64_t block[2], uint32_t texel, uint8_t bytes[4])
{
    memset(bytes, 0, 4);
    if (!(block[0] & UINT8_MAX))
        return;

    uint32_t at = lowest_bit(block[0]) + 1;
    const struct bc7_mode *mode = &bc7_modes[at - 1];
    const uint32_t partition = bits_at(block, at, mode->partition);
    const uint32_t rotation = bits_at(block, at, mode->rotation);
    const uint32_t swaps_indices = bits_at(block, at + mode->rotation, mode->selection);
    int32_t ends[4][2], weights[2];

    at = bc7_endpoints(block, mode, at + mode->partition + mode->rotation + mode->selection,
                       subset_of(mode->subsets, partition, texel), ends);
    weights[0] = weights[1] = read_weight(block, at, mode->index, mode->subsets, partition, texel);
    if (mode->second_index)
        weights[1] = read_weight(block, at + BLOCK_TEXELS * mode->index - 1, mode->second_index, 1,
                                 0, texel);
    /* A rotation trades alpha for one of the colours. */
    for (uint32_t c = 0, traded = (rotation + 3) % 4; c < 4; c++)
        bytes[c == 3        ? traded
              : c == traded ? 3
                            : c] = interpolate(ends[c], weights[(c == 3) ^ swaps_indices]);
}

/* The fields in the order of the block. Each is a channel, an endpoint, and the first and last of
 * its bits. Endpoints after the first are differences from it, if they have fewer bits. */
#define TEN_BITS "r009 g009 b009 "
static const struct bc6h_mode {
    uint8_t bits, later_bits[3];
    const char *fields;
} bc6h_modes[32] = {
    /* clang-format off */
    [0] = {10, {5, 5, 5}, "g244 b244 b344 " TEN_BITS "r104 g344 g203 g104 b300 g303 b104 b311 b203 "
                          "r204 b322 r304 b333 "},
    [1] = {7, {6, 6, 6}, "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 "
                         "g105 g303 b105 b203 r205 r305 "},
    [2] = {11, {5, 4, 4}, TEN_BITS "r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 "
                          "b322 r304 b333 "},
    [6] = {11, {4, 5, 4}, TEN_BITS "r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 "
                          "b300 b322 r303 g244 b333 "},
    [10] = {11, {4, 4, 5}, TEN_BITS "r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 "
                           "b312 r303 b343 "},
    [14] = {9, {5, 5, 5}, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 "
                          "b203 r204 b322 r304 b333 "},
    [18] = {8, {6, 5, 5}, "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 "
                          "b311 b203 r205 r305 "},
    [22] = {8, {5, 6, 5}, "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 "
                          "b311 b203 r204 b322 r304 b333 "},
    [26] = {8, {5, 5, 6}, "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 "
                          "b105 b203 r204 b322 r304 b333 "},
    [30] = {6, {6, 6, 6}, "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 "
                          "g203 g105 g303 b105 b203 r205 r305 "},
    [3] = {10, {10, 10, 10}, TEN_BITS "r109 g109 b109 "},
    [7] = {11, {9, 9, 9}, TEN_BITS "r108 r0aa g108 g0aa b108 b0aa "},
    [11] = {12, {8, 8, 8}, TEN_BITS "r107 r0ba g107 g0ba b107 b0ba "},
    [15] = {16, {4, 4, 4}, TEN_BITS "r103 r0fa g103 g0fa b103 b0fa "},
    /* clang-format on */
};

/* Returns where the fields end. */
static uint32_t read_fields(const uint64_t block[2], const char *field, uint32_t at,
                            uint32_t values[3][4])
{
    for (; *field; field += 5) {
        uint32_t *value = &values[(field[0] != 'r') + (field[0] == 'b')][hex_digit(field[1])];
        uint32_t first = hex_digit(field[2]), last = hex_digit(field[3]);
        for (; first > last; first--)
            *value |= bits_at(block, at++, 1) << first;
        *value |= bits_at(block, at, last - first + 1) << first;
        at += last - first + 1;
    }
    return at;
}

/* To 16 bits, with the ends of the range exact. */
static int32_t unquantize(uint32_t field, uint32_t bits, bool is_signed)
{
    int32_t value = is_signed ? sign_extend(field, bits) : get_bits(field, bits - 1, 0);
    int32_t size = value < 0 ? -value : value;

    if (bits == 16 || !size)
        return value;
    if (size >= (int32_t)low_mask(bits - is_signed))
        size = low_mask(16 - is_signed);
    else
        size = (2 * size + 1) << (15 - bits);
    return value < 0 ? -size : size;
}

void bc6h_decode(const uint64_t block[2], uint32_t texel, bool is_signed, uint16_t halves[3])
{
    const uint32_t mode_bits = block[0] & 2 ? 5 : 2, number = bits_at(block, 0, mode_bits);
    const struct bc6h_mode *mode = &bc6h_modes[number];
    uint32_t values[3][4] = {0};

    memset(halves, 0, 3 * sizeof *halves);
    if (!mode->fields)
        return;

    const uint32_t at = read_fields(block, mode->fields, mode_bits, values);
    const uint32_t subsets = number % 4 == 3 ? 1 : 2, partition_bits = subsets == 2 ? 5 : 0;
    const uint32_t partition = bits_at(block, at, partition_bits);
    const uint32_t first = 2 * subset_of(subsets, partition, texel);
    const int32_t weight =
        read_weight(block, at + partition_bits, subsets == 2 ? 3 : 4, subsets, partition, texel);
    for (uint32_t c = 0; c < 3; c++) {
        int32_t ends[2];
        for (uint32_t n = 0; n < 2; n++) {
            uint32_t field = values[c][first + n];
            if (first + n && mode->later_bits[c] < mode->bits)
                field = values[c][0] + sign_extend(field, mode->later_bits[c]);
            ends[n] = unquantize(field, mode->bits, is_signed);
        }
        /* 31/32 of the range ends at the largest finite half. */
        int32_t value = interpolate(ends, weight);
        halves[c] = value < 0 ? 0x8000 | -value * 31 >> 5 : value * 31 >> (6 - is_signed);
    }
}
