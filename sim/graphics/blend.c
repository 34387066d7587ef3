/* The blend equations. */
#include "sim/graphics/pipeline.h"

enum { ALPHA = 3 };

static float4 factor_value(const struct blend_inputs *in, enum blend_factor factor, uint32_t c)
{
    switch (factor) {
    case BLEND_ZERO:
        return splat(0);
    case BLEND_ONE:
        return splat(1);
    case BLEND_SRC_COLOR:
        return in->source[c];
    case BLEND_ONE_MINUS_SRC_COLOR:
        return 1 - in->source[c];
    case BLEND_DST_COLOR:
        return in->destination[c];
    case BLEND_ONE_MINUS_DST_COLOR:
        return 1 - in->destination[c];
    case BLEND_SRC_ALPHA:
        return in->source[ALPHA];
    case BLEND_ONE_MINUS_SRC_ALPHA:
        return 1 - in->source[ALPHA];
    case BLEND_DST_ALPHA:
        return in->destination[ALPHA];
    case BLEND_ONE_MINUS_DST_ALPHA:
        return 1 - in->destination[ALPHA];
    case BLEND_CONSTANT_COLOR:
        return in->constant[c];
    case BLEND_ONE_MINUS_CONSTANT_COLOR:
        return 1 - in->constant[c];
    case BLEND_CONSTANT_ALPHA:
        return in->constant[ALPHA];
    case BLEND_ONE_MINUS_CONSTANT_ALPHA:
        return 1 - in->constant[ALPHA];
    case BLEND_SRC_ALPHA_SATURATE:
        return c == ALPHA ? splat(1) : quad_min(in->source[ALPHA], 1 - in->destination[ALPHA]);
    case BLEND_SRC1_COLOR:
        return in->second_source[c];
    case BLEND_ONE_MINUS_SRC1_COLOR:
        return 1 - in->second_source[c];
    case BLEND_SRC1_ALPHA:
        return in->second_source[ALPHA];
    default:
        return 1 - in->second_source[ALPHA];
    }
}

/* A factor of zero hides even a NaN. */
static float4 weighted(float4 value, float4 factor)
{
    return choose(factor == 0, factor, value * factor);
}

static float4 blend_channel(const struct blend_inputs *in, const struct blend_equation *equation,
                            uint32_t c)
{
    if (equation->op == BLEND_MIN)
        return quad_min(in->source[c], in->destination[c]);
    if (equation->op == BLEND_MAX)
        return quad_max(in->source[c], in->destination[c]);

    float4 source = weighted(in->source[c], factor_value(in, equation->source, c));
    float4 destination = weighted(in->destination[c], factor_value(in, equation->destination, c));
    if (equation->op == BLEND_ADD)
        return source + destination;
    return equation->op == BLEND_SUBTRACT ? source - destination : destination - source;
}

void blend_quad(const struct color_target *target, const struct blend_inputs *inputs,
                float4 result[4])
{
    for (uint32_t c = 0; c < 4; c++)
        result[c] = blend_channel(inputs, c == ALPHA ? &target->alpha : &target->color, c);
}
