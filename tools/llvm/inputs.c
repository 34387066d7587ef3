#include "tools/llvm/inputs.h"

#include <math.h>

#include "sim/gpu.h"

enum {
    IMAGE_SIZE = 8,
    IMAGE_LAYERS = 6,
    LDS_POINTERS = 4,
    POINTER32_START = 1 << 30,
    POINTER32_SHIFT = 20
};

uint128 bytes_get(const uint8_t *bytes, struct ll_scalar scalar)
{
    const uint32_t width = MIN(scalar.bits, DATUM_BITS);
    uint128 bits = 0;

    if (scalar.offset % 8 == 0)
        memcpy(&bits, bytes + scalar.offset / 8, divide_up(width, 8));
    for (uint32_t i = 0; scalar.offset % 8 && i < width; i++)
        bits |= (uint128)get_bit(bytes[(scalar.offset + i) / 8], (scalar.offset + i) % 8) << i;
    return bits & wide_mask(width);
}

void bytes_put(uint8_t *bytes, struct ll_scalar scalar, uint128 bits)
{
    const uint32_t width = MIN(scalar.bits, DATUM_BITS);

    if ((scalar.offset | width) % 8 == 0) {
        memcpy(bytes + scalar.offset / 8, &bits, width / 8);
        return;
    }
    for (uint32_t i = 0, at = scalar.offset; i < width; i++, at++)
        bytes[at / 8] = (bytes[at / 8] & ~(1 << at % 8)) | (bits >> i & 1) << at % 8;
}

bool maker_assign(struct maker *maker, uint64_t sources, enum role role)
{
    bool is_new = false;

    foreach_bit (source, sources) {
        is_new |= maker->roles[source] < role;
        maker->roles[source] = MAX(maker->roles[source], role);
    }
    return is_new;
}

bool maker_note_alignment(struct maker *maker, uint64_t sources, uint32_t alignment)
{
    bool is_new = false;

    foreach_bit (source, sources) {
        is_new |= maker->alignments[source] < alignment;
        maker->alignments[source] = MAX(maker->alignments[source], alignment);
    }
    return is_new;
}

void maker_note_real(struct maker *maker, uint64_t sources, struct ll_scalar real)
{
    foreach_bit (source, sources)
        maker->reals[source] = real;
}

static uint32_t below(struct maker *maker, uint32_t limit)
{
    return random_below(&maker->random, limit);
}

static uint128 any_bits(struct maker *maker)
{
    const uint128 high = random_next(&maker->random);
    return high << 64 | random_next(&maker->random);
}

/* Mostly the value itself. */
static uint128 near(struct maker *maker, uint128 value)
{
    static const int8_t steps[] = {0, 0, 0, -1, -1, 1};
    return value + steps[below(maker, COUNT_OF(steps))];
}

static uint128 either_sign(struct maker *maker, uint128 value)
{
    return below(maker, 2) ? value : -value;
}

/* A constant may be compared with, or be a mask, a shift or a width. The last three make narrower
 * integers, which have bounds of their own. */
static uint128 from_constant(struct maker *maker, uint32_t width)
{
    const struct ll_global *function = maker->function;
    const uint128 constant =
        function->integers.count
            ? (int64_t)function->integers.items[below(maker, function->integers.count)]
            : 0;

    if (below(maker, 2))
        return near(maker, constant);
    if (!constant || constant >= width)
        return below(maker, 2) ? constant / 2 + 1
                               : constant * below(maker, 1 << 12) - below(maker, 2);
    const uint32_t bits[] = {constant - 1, constant, width - 1 - constant};
    return near(maker, either_sign(maker, (uint128)1 << bits[below(maker, COUNT_OF(bits))]));
}

/* `width` bits that lie at or next to a tie, when they are rounded to the first few. A rounding in
 * two steps shows only there. */
static uint128 near_tie(struct maker *maker, uint32_t width, uint32_t leading_bits)
{
    static const uint8_t precisions[] = {8, 11, 24, 53};
    const uint32_t usual = precisions[below(maker, COUNT_OF(precisions))] - leading_bits;
    const uint32_t dropped =
        usual < width && below(maker, 4) ? width - usual : below(maker, width) + 1;
    const uint128 tie = (any_bits(maker) & ~wide_mask(dropped)) | (uint128)1 << (dropped - 1);
    const uint128 nudge = below(maker, 2) ? below(maker, 2) : (uint128)1 << below(maker, dropped);

    return (tie + either_sign(maker, nudge)) & wide_mask(width);
}

/* So that a sum just carries, or a quotient is just short of whole. */
static uint128 from_last_integer(struct maker *maker, uint32_t width)
{
    const uint128 last = maker->last_integer & wide_mask(width),
                  factor = below(maker, 2u << below(maker, 12)) + 1;
    const uint128 related[] = {last, last, -last, last * factor, last / factor + 1};

    return near(maker, related[below(maker, COUNT_OF(related))]);
}

static uint128 draw_integer(struct maker *maker, uint32_t width)
{
    const uint128 least = (uint128)1 << (width - 1);

    switch (below(maker, 19)) {
    case 0:
        return below(maker, 2);
    case 1:
        return ~(uint128)0;
    case 2:
        return near(maker, least);
    case 3:
    case 4:
        return below(maker, width + 2);
    case 5:
        return -(uint128)below(maker, 20);
    case 6:
    case 7:
        return near(maker, either_sign(maker, (uint128)1 << below(maker, width)));
    case 8:
    case 9:
    case 10:
        return from_constant(maker, width);
    case 11:
    case 13:
        return from_last_integer(maker, width);
    case 14: {
        const uint32_t length = below(maker, width) + 1;
        return either_sign(maker, near_tie(maker, length, 0) | (uint128)1 << (length - 1));
    }
    case 15: { /* it may hold narrower ones */
        const uint32_t half = divide_up(width, 2);
        const uint128 low = draw_integer(maker, half) & wide_mask(half);
        return draw_integer(maker, half) << half | low;
    }
    case 12: {
        const uint128 mask = wide_mask(below(maker, width) + 1);
        return either_sign(maker, any_bits(maker) & mask);
    }
    default:
        return any_bits(maker);
    }
}

static double fraction(struct maker *maker)
{
    return (double)(random_next(&maker->random) >> 11) * 0x1p-53;
}

/* Also where a narrower format overflows, or has denormals. */
static uint64_t real_near_tie(struct maker *maker, struct ll_scalar scalar, uint32_t fraction_bits)
{
    static const struct {
        int16_t least, count;
    } exponents[] = {{-2, 8}, {-26, 13}, {13, 4}, {0, 66}, {-151, 26}, {126, 3}};
    const uint32_t row = below(maker, COUNT_OF(exponents));
    const int exponent = exponents[row].least + (int)below(maker, exponents[row].count);
    const uint64_t all_ones = below(maker, 8) ? 0 : ~low_mask(below(maker, fraction_bits));

    return real_to_bits(scalar.kind, ldexp(1, exponent)) |
           ((near_tie(maker, fraction_bits, 1) | all_ones) & low_mask(fraction_bits));
}

static uint64_t draw_real(struct maker *maker, struct ll_scalar scalar)
{
    const struct ll_global *function = maker->function;
    const uint64_t infinity = real_to_bits(scalar.kind, INFINITY),
                   least_normal = infinity & -infinity;
    const uint64_t sign = (uint64_t)below(maker, 2) << (scalar.bits - 1);
    const uint64_t bounds[] = {0,
                               0,
                               infinity,
                               infinity | least_normal / 2,
                               infinity + 1,
                               infinity - 1,
                               1,
                               least_normal - 1,
                               least_normal};
    const double constant =
        function->reals.count ? function->reals.items[below(maker, function->reals.count)] : 1;

    switch (below(maker, 18)) {
    case 0:
    case 1:
    case 2:
        return sign | bounds[below(maker, COUNT_OF(bounds))];
    case 3:
    case 4:
        return near(maker, real_to_bits(scalar.kind, constant));
    case 5:
        return sign ^ near(maker, real_to_bits(scalar.kind, maker->last_real));
    case 6:
        return sign | near(maker, real_to_bits(scalar.kind, ldexp(1, (int)below(maker, 68) - 3)));
    case 7:
        return sign | real_to_bits(scalar.kind, below(maker, 20) / 2.0);
    case 8:
    case 9:
        return random_next(&maker->random);
    case 10: {
        const int exponent = (int)below(maker, 34);
        return sign | real_to_bits(scalar.kind, ldexp(fraction(maker), exponent));
    }
    case 11:
    case 12:
        return sign | real_near_tie(maker, scalar, lowest_bit(least_normal));
    default:
        return sign | real_to_bits(scalar.kind, 2 * fraction(maker));
    }
}

static uint64_t draw_real_and_remember(struct maker *maker, struct ll_scalar scalar)
{
    const uint64_t bits = draw_real(maker, scalar) & low_mask(scalar.bits);

    maker->last_real = real_from_bits(scalar.kind, bits);
    return bits;
}

/* A float that is too wide goes on in the next such integer. */
static uint128 draw_bits_of_reals(struct maker *maker, uint32_t width, struct ll_scalar real)
{
    uint128 bits = 0;

    for (uint32_t filled = 0; filled < width;) {
        if (!maker->real_rest_bits) {
            maker->real_rest = draw_real_and_remember(maker, real);
            maker->real_rest_bits = real.bits;
        }
        const uint32_t taken = MIN(width - filled, maker->real_rest_bits);
        bits |= (uint128)(maker->real_rest & low_mask(taken)) << filled;
        maker->real_rest = (uint128)maker->real_rest >> taken;
        maker->real_rest_bits -= taken;
        filled += taken;
    }
    return bits;
}

static uint64_t draw_fresh_pointer(struct maker *maker, enum address_space space, enum role role)
{
    const uint32_t lds = target_lds_limit(maker->target), number = maker->pointer_count++;

    if (space == ADDRESS_SPACE_PRIVATE)
        return SCRATCH_POINTERS_START +
               number % LDS_POINTERS *
                   ((SCRATCH_POINTERS_END - SCRATCH_POINTERS_START) / LDS_POINTERS);
    /* The largest offsets fit only from the start. */
    if (space == ADDRESS_SPACE_LOCAL && role == ROLE_TINY && !below(maker, 2))
        return 0;
    if (space == ADDRESS_SPACE_LOCAL)
        return lds / 2 + number % LDS_POINTERS * (lds / 2 / LDS_POINTERS);
    if (pointer_bytes(space) == sizeof(uint32_t))
        return POINTER32_START + ((uint64_t)number % 1024 << POINTER32_SHIFT);
    return POINTERS_ADDRESS + ((uint64_t)(number % 1000 + 1) << POINTER_SHIFT);
}

static uint64_t draw_pointer(struct maker *maker, enum address_space space, uint32_t source)
{
    const uint64_t fresh = draw_fresh_pointer(maker, space, maker->roles[source]),
                   alignment = maker->alignments[source];

    if (maker->placement == PLACED_AWRY) {
        const uint64_t distance = alignment * (2 * below(maker, 1u << below(maker, 4)) + 1);
        return pointer_bytes(space) == sizeof(uint64_t) ? fresh - distance : fresh + distance;
    }
    if (maker->placement == PLACED_APART || space >= COUNT_OF(maker->last_pointers))
        return fresh;
    uint64_t *last = &maker->last_pointers[space];
    if (!*last || !below(maker, 4))
        return *last = fresh;
    return *last + (below(maker, 2) ? 0 : alignment * below(maker, 4));
}

/* One level and one filter, so that no result depends on the lanes around. */
static void draw_descriptor(struct maker *maker, enum role role, uint32_t source,
                            uint32_t words[IMAGE_DESCRIPTOR_DWORDS])
{
    const uint32_t resource = source % RESOURCE_COUNT;
    const uint64_t address = RESOURCES_ADDRESS + (uint64_t)resource * RESOURCE_BYTES;
    const enum image_type type = maker->image_type;
    const uint32_t layers = type == IMAGE_1D || type == IMAGE_2D ? 1 : IMAGE_LAYERS;
    const struct element_format floats = {DFMT_32_32_32_32, NFMT_FLOAT},
                                words_format = {maker->atomic_bits == 64 ? DFMT_32_32 : DFMT_32,
                                                NFMT_UINT};
    const struct image_descriptor image = {
        address,
        IMAGE_SIZE,
        type == IMAGE_1D || type == IMAGE_1D_ARRAY ? 1 : IMAGE_SIZE,
        layers,
        .last_layer = layers - 1,
        .type = type,
        .format = maker->atomic_bits ? words_format : floats,
        .select = SELECT_XYZW,
        .tiling = maker->target->gfx < GFX9 ? TILING_THIN_1D : SWIZZLE_LINEAR};
    const struct buffer_descriptor buffer = {address, sizeof(uint32_t), RESOURCE_BYTES / 16, floats,
                                             SELECT_XYZW};

    if (role == ROLE_SAMPLER) {
        sampler_descriptor_pack(&(struct sampler_descriptor){.compare = COMPARE_LESS}, words);
        return;
    }
    maker->resources |= 1u << resource;
    if (role == ROLE_IMAGE)
        image_descriptor_pack(maker->target->gfx, &image, words);
    else
        buffer_descriptor_pack(maker->target->gfx, &buffer, words);
}

static uint128 draw_scalar(struct maker *maker, struct ll_scalar scalar, uint32_t source,
                           struct ll_range range)
{
    const enum role role = maker->roles[source];
    const uint32_t width = MIN(scalar.bits, DATUM_BITS);
    uint32_t words[IMAGE_DESCRIPTOR_DWORDS];

    if (scalar.kind == LL_POINTER && width == DATUM_BITS) {
        draw_descriptor(maker, ROLE_BUFFER, source, words);
        return bytes_get((const uint8_t *)words, (struct ll_scalar){.bits = width});
    }
    if (scalar.kind == LL_POINTER && scalar.space == ADDRESS_SPACE_FLAT &&
        (role == ROLE_SHARED || role == ROLE_PRIVATE))
        return role == ROLE_SHARED
                   ? SHARED_APERTURE | draw_pointer(maker, ADDRESS_SPACE_LOCAL, source)
                   : PRIVATE_APERTURE | draw_pointer(maker, ADDRESS_SPACE_PRIVATE, source);
    if (scalar.kind == LL_POINTER || (role == ROLE_ADDRESS && width == 64))
        return draw_pointer(maker, scalar.space, source) + maker->skews[source];
    if (scalar_is_real(scalar))
        return draw_real_and_remember(maker, scalar);
    if (range.low != range.high)
        return range.low +
               draw_integer(maker, width) % ((range.high - range.low) & low_mask(width));
    if (role == ROLE_ANY && maker->reals[source].bits && (maker->real_rest_bits || below(maker, 3)))
        return draw_bits_of_reals(maker, width, maker->reals[source]);
    return maker->last_integer = role == ROLE_ANY     ? draw_integer(maker, width)
                                 : role == ROLE_SMALL ? below(maker, 2 << below(maker, 6))
                                 : role == ROLE_TINY  ? below(maker, 4)
                                                      : 16 * below(maker, 16);
}

void maker_draw(struct maker *maker, const struct ll_type *type, uint32_t source,
                struct ll_range range, uint8_t *bytes)
{
    uint32_t words[IMAGE_DESCRIPTOR_DWORDS] = {0};
    const enum role role = maker->roles[source];

    if (role >= ROLE_SAMPLER && (type->size == sizeof words || type->size == sizeof words / 2) &&
        type->scalars.items->kind == LL_INTEGER) {
        draw_descriptor(maker, type->size == sizeof words ? ROLE_IMAGE : role, source, words);
        memcpy(bytes, words, type->size);
        return;
    }
    array_foreach (scalar, &type->scalars)
        bytes_put(bytes, *scalar, draw_scalar(maker, *scalar, source, range));
}
