/* The data and number formats of buffers. */
#include "tests/semantics/conversion.h"

/* From the lowest bit. */
static const uint8_t channel_widths[DATA_FORMATS][4] = {
    {0},
    {8},
    {16},
    {8, 8},
    {32},
    {16, 16},
    {11, 11, 10},
    {10, 11, 11},
    {2, 10, 10, 10},
    {10, 10, 10, 2},
    {8, 8, 8, 8},
    {32, 32},
    {16, 16, 16, 16},
    {32, 32, 32},
    {32, 32, 32, 32},
};

uint32_t conversion_channels(const struct conversion *conversion)
{
    return strnlen((const char *)channel_widths[conversion->dfmt], 4);
}

static bool is_integer(uint32_t nfmt)
{
    return nfmt == UINT || nfmt == SINT;
}

static bool has_sign(uint32_t nfmt)
{
    return nfmt == SNORM || nfmt == SSCALED || nfmt == SINT;
}

static bool is_settled(const struct trial *trial, uint32_t width)
{
    uint32_t nfmt = trial->conversion.nfmt;

    if (nfmt == FLOAT && width < 10)
        return false;
    if (width == 32)
        return !trial->d16 && (nfmt == FLOAT || is_integer(nfmt));
    /* Of the fault that `decoded` has, Mesa tells only about loads of an alpha. */
    if (width == 2 && has_sign(nfmt) && trial->chip->gfx < GFX9 &&
        (trial->effect == STORES || channel_widths[trial->conversion.dfmt][3] != 2))
        return false;
    if (trial->effect == STORES)
        return nfmt != USCALED && nfmt != SSCALED;
    /* No manual says how a load rounds to f16. */
    return !trial->d16 || nfmt >= UINT || (nfmt >= USCALED && width <= 11);
}

bool conversion_set(struct trial *trial, uint32_t dfmt, uint32_t nfmt)
{
    struct conversion *conversion = &trial->conversion;
    uint32_t bits = 0;

    conversion->dfmt = dfmt;
    conversion->nfmt = nfmt;
    uint32_t channels = conversion_channels(conversion);
    bool settled = channels && (nfmt <= SINT || nfmt == FLOAT) &&
                   (trial->effect == LOADS || conversion->components >= channels);
    for (uint32_t i = 0; i < 4; i++) {
        conversion->dst_sel[i] = i < channels ? SELECT_R + i : SELECT_0;
        settled &= i >= channels || is_settled(trial, channel_widths[dfmt][i]);
        bits += channel_widths[dfmt][i];
    }
    trial->bytes = bits / 8;
    return settled;
}

static uint32_t first_bit(const struct conversion *conversion, uint32_t channel)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < channel; i++)
        first += channel_widths[conversion->dfmt][i];
    return first;
}

static uint32_t get_channel(const struct trial *trial, const struct step *step, uint32_t channel)
{
    uint32_t first = first_bit(&trial->conversion, channel);
    uint32_t width = channel_widths[trial->conversion.dfmt][channel], dword = 0;

    memcpy(&dword, step->places[first / 32 * 4], MIN(trial->bytes, 4));
    return field(dword, first % 32, width);
}

static void set_channel(const struct trial *trial, const struct step *step, uint32_t channel,
                        uint32_t bits)
{
    uint32_t first = first_bit(&trial->conversion, channel), dword = 0;
    uint32_t mask = low_mask(channel_widths[trial->conversion.dfmt][channel]) << first % 32;

    memcpy(&dword, step->places[first / 32 * 4], MIN(trial->bytes, 4));
    dword = (dword & ~mask) | (bits << first % 32 & mask);
    memcpy(step->places[first / 32 * 4], &dword, MIN(trial->bytes, 4));
}

static enum operand_type register_type(const struct trial *trial)
{
    return trial->d16 ? TYPE_F16 : TYPE_F32;
}

/* The 10 and 11-bit floats are f16 without its sign and its last bits. */
static uint32_t shift_to_half(uint32_t width)
{
    return width == 16 ? 0 : 15 - width;
}

static uint32_t decoded(const struct trial *trial, uint32_t bits, uint32_t width)
{
    uint32_t nfmt = trial->conversion.nfmt;

    /* Mesa's shaders restore the sign, from 0, 1/3, 2/3 and 1, or from 0 to 3. */
    if (width == 2 && has_sign(nfmt) && trial->chip->gfx < GFX9)
        nfmt = nfmt == SNORM ? UNORM : nfmt == SSCALED ? USCALED : UINT;
    int64_t whole = has_sign(nfmt) ? sign_extend(bits, width) : bits;
    real x = whole;

    if (width == 32 || is_integer(nfmt))
        return (uint32_t)whole;
    if (nfmt == FLOAT)
        x = real_of(bits << shift_to_half(width), TYPE_F16);
    if (nfmt == UNORM || nfmt == SNORM)
        x = fmaxl(x / low_mask(width - has_sign(nfmt)), -1);
    return bits_of(rounded(x, register_type(trial), TO_NEAREST), register_type(trial));
}

static uint32_t encoded(const struct trial *trial, uint32_t value, uint32_t width)
{
    uint32_t nfmt = trial->conversion.nfmt;
    real x = real_of(value, register_type(trial));

    if (width == 32 || is_integer(nfmt))
        return value;
    if (nfmt == FLOAT)
        return bits_of(x, TYPE_F16) >> shift_to_half(width);
    return isnan(x) ? 0 : llrintl(CLAMP(x, -has_sign(nfmt), 1) * low_mask(width - has_sign(nfmt)));
}

/* gfx9 packs two 16-bit components in a register, and gfx8 gives each its own. */
static uint32_t *component_register(const struct trial *trial, struct dwords operand,
                                    uint32_t component, uint32_t *shift)
{
    bool packed = trial->d16 && trial->chip->gfx == GFX9;

    *shift = packed ? 16 * (component % 2 + trial->high) : 0;
    return &operand.first[(packed ? component / 2 : component) * operand.stride];
}

static void set_component(const struct trial *trial, struct dwords operand, uint32_t component,
                          uint32_t value)
{
    uint32_t shift, *dword = component_register(trial, operand, component, &shift);
    uint32_t mask = low_mask(width_of(register_type(trial))) << shift;

    *dword = (*dword & ~mask) | (value << shift & mask);
}

static uint32_t channel_bits(struct trial *trial, uint32_t width)
{
    uint32_t bits = any_value(&trial->chip->random, TYPE_B32) & low_mask(width);

    if (!trial_pick(trial, 4))
        bits ^= 1u << (width - 1);
    if (trial->conversion.nfmt == FLOAT && width < 32 &&
        isnan(real_of(bits << shift_to_half(width), TYPE_F16)))
        return 0x7c00 >> shift_to_half(width); /* infinity */
    return bits;
}

void conversion_choose_operands(struct trial *trial, const struct step *step)
{
    const struct conversion *conversion = &trial->conversion;
    bool keeps_other_half = trial->chip->gfx == GFX9 && conversion->components == 1;

    for (uint32_t i = 0; i < conversion_channels(conversion); i++) {
        uint32_t width = channel_widths[conversion->dfmt][i], bits = channel_bits(trial, width);

        if (trial->effect == LOADS && step->places[0])
            set_channel(trial, step, i, bits);
        else if (trial->effect == STORES)
            set_component(trial, step->data, i,
                          conversion->nfmt <= SNORM && bits % 2
                              ? any_value(&trial->chip->random, register_type(trial))
                              : decoded(trial, bits, width));
    }
    /* The other unused halves may be cleared or kept. */
    if (trial->effect == LOADS && trial->d16 && !keeps_other_half) {
        for (uint32_t i = 0; i < trial_data_dwords(trial); i++)
            step->result.first[i * step->result.stride] &= 0xffff;
    }
}

static uint32_t selected(const struct trial *trial, const struct step *step, uint32_t selection)
{
    const struct conversion *conversion = &trial->conversion;

    if (selection == SELECT_1)
        return is_integer(conversion->nfmt) ? 1 : bits_of(1, register_type(trial));
    if (selection == SELECT_0 || !step->places[0])
        return 0;
    return decoded(trial, get_channel(trial, step, selection - SELECT_R),
                   channel_widths[conversion->dfmt][selection - SELECT_R]);
}

void conversion_apply(const struct trial *trial, const struct step *step)
{
    const struct conversion *conversion = &trial->conversion;

    if (trial->effect == LOADS) {
        for (uint32_t i = 0; i < conversion->components; i++)
            set_component(trial, step->result, i, selected(trial, step, conversion->dst_sel[i]));
        return;
    }
    for (uint32_t i = 0; step->places[0] && i < conversion_channels(conversion); i++) {
        uint32_t shift, *dword = component_register(trial, step->data, i, &shift);
        set_channel(trial, step, i,
                    encoded(trial, *dword >> shift, channel_widths[conversion->dfmt][i]));
    }
}
