/* The blend equations. */
#include "sim/graphics/pixel_rows.h"

enum { ALPHA = 3 };

enum factor_input { FROM_ZERO, FROM_SOURCE, FROM_SECOND, FROM_DESTINATION, FROM_CONSTANT };

static const struct {
    enum factor_input input;
    bool alpha, one_minus;
} factors[] = {
    [BLEND_ZERO] = {FROM_ZERO},
    [BLEND_ONE] = {FROM_ZERO, .one_minus = true},
    [BLEND_SRC_COLOR] = {FROM_SOURCE},
    [BLEND_ONE_MINUS_SRC_COLOR] = {FROM_SOURCE, .one_minus = true},
    [BLEND_DST_COLOR] = {FROM_DESTINATION},
    [BLEND_ONE_MINUS_DST_COLOR] = {FROM_DESTINATION, .one_minus = true},
    [BLEND_SRC_ALPHA] = {FROM_SOURCE, .alpha = true},
    [BLEND_ONE_MINUS_SRC_ALPHA] = {FROM_SOURCE, .alpha = true, .one_minus = true},
    [BLEND_DST_ALPHA] = {FROM_DESTINATION, .alpha = true},
    [BLEND_ONE_MINUS_DST_ALPHA] = {FROM_DESTINATION, .alpha = true, .one_minus = true},
    [BLEND_CONSTANT_COLOR] = {FROM_CONSTANT},
    [BLEND_ONE_MINUS_CONSTANT_COLOR] = {FROM_CONSTANT, .one_minus = true},
    [BLEND_CONSTANT_ALPHA] = {FROM_CONSTANT, .alpha = true},
    [BLEND_ONE_MINUS_CONSTANT_ALPHA] = {FROM_CONSTANT, .alpha = true, .one_minus = true},
    [BLEND_SRC_ALPHA_SATURATE] = {FROM_DESTINATION, .alpha = true, .one_minus = true},
    [BLEND_SRC1_COLOR] = {FROM_SECOND},
    [BLEND_ONE_MINUS_SRC1_COLOR] = {FROM_SECOND, .one_minus = true},
    [BLEND_SRC1_ALPHA] = {FROM_SECOND, .alpha = true},
    [BLEND_ONE_MINUS_SRC1_ALPHA] = {FROM_SECOND, .alpha = true, .one_minus = true},
};

/* Blending into a normalised format first clamps its inputs to that format's range. */
struct input_range {
    bool clamps;
    float low;
};

INLINE vf32 in_range(struct input_range range, vf32 value)
{
    return range.clamps ? vf32_min(vf32_max(value, vf32_splat(range.low)), vf32_splat(1)) : value;
}

/* Multiplies a row by a factor. A factor of zero hides even a NaN. */
INLINE void weigh(const struct blend_inputs *in, struct input_range range, enum blend_factor factor,
                  uint32_t c, const uint32_t *values, uint32_t *products)
{
    if (factor == BLEND_SRC_ALPHA_SATURATE && c == ALPHA)
        factor = BLEND_ONE;

    uint32_t from = factors[factor].alpha ? ALPHA : c;
    const uint32_t *const rows[FROM_CONSTANT + 1] = {[FROM_SOURCE] = in->source[from],
                                                     [FROM_SECOND] = in->second_source[from],
                                                     [FROM_DESTINATION] = in->destination[from]};
    const uint32_t *row = rows[factors[factor].input];
    vf32 constant = vf32_splat(factors[factor].input == FROM_CONSTANT ? in->constant[from] : 0);
    bool one_minus = factors[factor].one_minus;

#pragma GCC unroll 4
    foreach_vector (first) {
        vf32 weight = in_range(range, row ? row_floats(row, first) : constant);
        weight = one_minus ? 1 - weight : weight;
        if (factor == BLEND_SRC_ALPHA_SATURATE)
            weight = vf32_min(in_range(range, row_floats(in->source[ALPHA], first)), weight);
        vf32 product = vf32_mul(in_range(range, row_floats(values, first)), weight);
        row_store(products, first, (vu32)product & (vu32)(weight != 0));
    }
}

INLINE vf32 combine(enum blend_op op, vf32 source, vf32 destination)
{
    if (op == BLEND_ADD)
        return vf32_add(source, destination);
    if (op == BLEND_MIN || op == BLEND_MAX)
        return op == BLEND_MIN ? vf32_min(source, destination) : vf32_max(source, destination);
    return op == BLEND_SUBTRACT ? vf32_sub(source, destination) : vf32_sub(destination, source);
}

void HOST(blend_rows)(const struct color_buffer *buffer, const struct blend_inputs *inputs,
                      struct texels *result)
{
    enum number_format number = buffer->format.number;
    struct input_range range = {number == NFMT_UNORM || number == NFMT_SRGB || number == NFMT_SNORM,
                                number == NFMT_SNORM ? -1 : 0};
    _Alignas(64) uint32_t sources[WAVE_LANES], destinations[WAVE_LANES];

    for (uint32_t c = 0; c < 4; c++) {
        struct blend_equation equation = c == ALPHA ? buffer->alpha : buffer->color;
        if (equation.op == BLEND_MIN || equation.op == BLEND_MAX)
            equation.source = equation.destination = BLEND_ONE;
        weigh(inputs, range, equation.source, c, inputs->source[c], sources);
        weigh(inputs, range, equation.destination, c, inputs->destination[c], destinations);
        foreach_vector (first)
            row_store(result->rows[c], first,
                      (vu32)combine(equation.op, row_floats(sources, first),
                                    row_floats(destinations, first)));
    }
}
