/* SAMPLER. */
#include <math.h>

#include "driver/scene/parser.h"

static int32_t read_lod(struct reader *in)
{
    return (int32_t)fmin(fmax(read_real(in) * LOD_ONE, 0), LOD_LARGEST);
}

static void parse_border(struct reader *in, struct scene_sampler *sampler)
{
    enum { INTEGER = 1 << 8 };
    static const struct keyword borders[] = {
        {"float_transparent_black", BORDER_TRANSPARENT_BLACK},
        {"float_opaque_black", BORDER_OPAQUE_BLACK},
        {"float_opaque_white", BORDER_OPAQUE_WHITE},
        {"int_transparent_black", BORDER_TRANSPARENT_BLACK | INTEGER},
        {"int_opaque_black", BORDER_OPAQUE_BLACK | INTEGER},
        {"int_opaque_white", BORDER_OPAQUE_WHITE | INTEGER},
        {0},
    };
    uint32_t border = read_keyword(in, borders);
    sampler->state.border = border & ~INTEGER;
    sampler->has_integer_border = border & INTEGER;
}

static void parse_sampler_property(struct reader *in, struct scene_sampler *sampler)
{
    static const struct keyword filters[] = {
        {"nearest", FILTER_POINT}, {"linear", FILTER_LINEAR}, {0}};
    static const struct keyword axes[] = {
        {"ADDRESS_MODE_U", 0}, {"ADDRESS_MODE_V", 1}, {"ADDRESS_MODE_W", 2}, {0}};
    static const struct keyword wraps[] = {{"repeat", WRAP_REPEAT},
                                           {"mirrored_repeat", WRAP_MIRROR},
                                           {"clamp_to_edge", WRAP_EDGE},
                                           {"clamp_to_border", WRAP_BORDER},
                                           {"mirrored_clamp_to_edge", WRAP_MIRROR_ONCE_EDGE},
                                           {"mirror_clamp_to_edge", WRAP_MIRROR_ONCE_EDGE},
                                           {0}};

    struct sampler_descriptor *state = &sampler->state;
    uint32_t axis = 0;
    if (read_optional(in, "MAG_FILTER"))
        state->mag_filter = read_keyword(in, filters);
    else if (read_optional(in, "MIN_FILTER"))
        state->min_filter = read_keyword(in, filters);
    else if (read_optional_keyword(in, axes, &axis))
        state->wrap[axis] = read_keyword(in, wraps);
    else if (read_optional(in, "BORDER_COLOR"))
        parse_border(in, sampler);
    else if (read_optional(in, "MIN_LOD"))
        state->min_lod = read_lod(in);
    else if (read_optional(in, "MAX_LOD"))
        state->max_lod = read_lod(in);
    else if (read_optional(in, "NORMALIZED_COORDS"))
        state->unnormalized = false;
    else if (read_optional(in, "UNNORMALIZED_COORDS"))
        state->unnormalized = true;
    else if (read_optional(in, "COMPARE"))
        sampler->compares = read_switch(in);
    else if (read_optional(in, "COMPARE_OP"))
        state->compare = read_keyword(in, compare_op_keywords);
    else
        reader_expected(in, "a property of a sampler");
}

void parse_sampler(struct parser *parser)
{
    struct scene_sampler *sampler = arena_new(parser->arena, struct scene_sampler);
    struct sampler_descriptor *state = &sampler->state;
    sampler->name = read_name(parser->in, "the sampler's name");
    parser_declare(parser, NAME_SAMPLER, sampler->name, sampler);

    *state = (struct sampler_descriptor){.mip_filter = MIP_POINT, .max_lod = LOD_ONE};
    while (!reader_at_line_end(parser->in))
        parse_sampler_property(parser->in, sampler);
    if (state->unnormalized)
        state->min_lod = state->max_lod = 0;
    if (state->max_lod < state->min_lod)
        reader_fail(parser->in, "MAX_LOD is less than MIN_LOD");
    /* Vulkan's nearest texel is the floor of the exact coordinate. */
    state->truncate = state->mag_filter == FILTER_POINT && state->min_filter == FILTER_POINT;
}
