/* The fixed-function state of a pipeline: VIEWPORT, POLYGON_MODE, DEPTH, STENCIL and BLEND. */
#include "driver/scene/parser.h"

const struct keyword compare_op_keywords[] = {
    {"never", COMPARE_NEVER},
    {"less", COMPARE_LESS},
    {"equal", COMPARE_EQUAL},
    {"less_or_equal", COMPARE_LESS_EQUAL},
    {"greater", COMPARE_GREATER},
    {"not_equal", COMPARE_NOT_EQUAL},
    {"greater_or_equal", COMPARE_GREATER_EQUAL},
    {"always", COMPARE_ALWAYS},
    {0},
};

static const struct keyword stencil_ops[] = {
    {"keep", STENCIL_KEEP},
    {"zero", STENCIL_ZERO},
    {"replace", STENCIL_REPLACE},
    {"increment_and_clamp", STENCIL_INCREMENT_CLAMP},
    {"decrement_and_clamp", STENCIL_DECREMENT_CLAMP},
    {"invert", STENCIL_INVERT},
    {"increment_and_wrap", STENCIL_INCREMENT_WRAP},
    {"decrement_and_wrap", STENCIL_DECREMENT_WRAP},
    {0},
};

static const struct keyword blend_factors[] = {
    {"zero", BLEND_ZERO},
    {"one", BLEND_ONE},
    {"src_color", BLEND_SRC_COLOR},
    {"one_minus_src_color", BLEND_ONE_MINUS_SRC_COLOR},
    {"dst_color", BLEND_DST_COLOR},
    {"one_minus_dst_color", BLEND_ONE_MINUS_DST_COLOR},
    {"src_alpha", BLEND_SRC_ALPHA},
    {"one_minus_src_alpha", BLEND_ONE_MINUS_SRC_ALPHA},
    {"dst_alpha", BLEND_DST_ALPHA},
    {"one_minus_dst_alpha", BLEND_ONE_MINUS_DST_ALPHA},
    {"constant_color", BLEND_CONSTANT_COLOR},
    {"one_minus_constant_color", BLEND_ONE_MINUS_CONSTANT_COLOR},
    {"constant_alpha", BLEND_CONSTANT_ALPHA},
    {"one_minus_constant_alpha", BLEND_ONE_MINUS_CONSTANT_ALPHA},
    {"src_alpha_saturate", BLEND_SRC_ALPHA_SATURATE},
    {"src1_color", BLEND_SRC1_COLOR},
    {"one_minus_src1_color", BLEND_ONE_MINUS_SRC1_COLOR},
    {"src1_alpha", BLEND_SRC1_ALPHA},
    {"one_minus_src1_alpha", BLEND_ONE_MINUS_SRC1_ALPHA},
    {0},
};

/* Amber's manual spells "substract", and its parser "subtract". */
static const struct keyword blend_ops[] = {
    {"add", BLEND_ADD},
    {"subtract", BLEND_SUBTRACT},
    {"substract", BLEND_SUBTRACT},
    {"reverse_subtract", BLEND_REVERSE_SUBTRACT},
    {"reverse_substract", BLEND_REVERSE_SUBTRACT},
    {"min", BLEND_MIN},
    {"max", BLEND_MAX},
    {0},
};

static const char advanced_blend_ops[] =
    " zero src dst src_over dst_over src_in dst_in src_out dst_out src_atop dst_atop xor multiply"
    " screen overlay darken lighten color_dodge color_burn hard_light soft_light difference"
    " exclusion invert invert_rgb linear_dodge linear_burn vivid_light linear_light pin_light"
    " hard_mix hsl_hue hsl_saturation hsl_color hsl_luminosity plus plus_clamped plus_clamped_alpha"
    " plus_darker minus minus_clamped contrast invert_org red green blue ";

static float read_labelled(struct reader *in, const char *label)
{
    read_word(in, label);
    return (float)read_real(in);
}

void parse_viewport(struct parser *parser)
{
    struct reader *in = parser->in;
    struct viewport *viewport = &parser->pipeline->raster.viewport;
    parser->pipeline->has_viewport = true;
    viewport->x = (float)read_real(in);
    viewport->y = (float)read_real(in);
    viewport->width = read_labelled(in, "SIZE");
    viewport->height = (float)read_real(in);
    viewport->min_depth = 0;
    viewport->max_depth = 1;
    while (!reader_at_line_end(in)) {
        if (read_optional(in, "MIN_DEPTH"))
            viewport->min_depth = (float)read_real(in);
        else
            viewport->max_depth = read_labelled(in, "MAX_DEPTH");
    }
}

void parse_polygon_mode(struct parser *parser)
{
    static const struct keyword modes[] = {
        {"fill", POLYGON_FILL}, {"line", POLYGON_LINE}, {"point", POLYGON_POINT}, {0}};
    parser->pipeline->raster.polygon_mode = read_keyword(parser->in, modes);
}

void parse_depth(struct parser *parser)
{
    struct reader *in = parser->in;
    struct depth_state *depth = &parser->pipeline->depth;
    struct raster_state *raster = &parser->pipeline->raster;
    for (uint32_t line = in->line; reader_in_block(in, "DEPTH", line);) {
        if (read_optional(in, "TEST")) {
            depth->test = read_switch(in);
        } else if (read_optional(in, "WRITE")) {
            depth->write = read_switch(in);
        } else if (read_optional(in, "COMPARE_OP")) {
            depth->compare = read_keyword(in, compare_op_keywords);
        } else if (read_optional(in, "CLAMP")) {
            raster->depth_clamp = read_switch(in);
        } else if (read_optional(in, "BOUNDS")) {
            depth->min_bound = read_labelled(in, "min");
            depth->max_bound = read_labelled(in, "max");
            depth->test_bounds = depth->min_bound > 0 || depth->max_bound < 1;
        } else if (read_optional(in, "BIAS")) {
            raster->bias_constant = read_labelled(in, "constant");
            raster->bias_clamp = read_labelled(in, "clamp");
            raster->bias_slope = read_labelled(in, "slope");
        } else {
            reader_expected(in, "TEST, WRITE, COMPARE_OP, CLAMP, BOUNDS, BIAS or END");
        }
    }
}

static void parse_stencil_face(struct reader *in, struct stencil_state *stencil,
                               struct stencil_face *face)
{
    for (uint32_t line = in->line; reader_in_block(in, "STENCIL", line);) {
        if (read_optional(in, "TEST"))
            stencil->test = read_switch(in);
        else if (read_optional(in, "FAIL_OP"))
            face->fail = read_keyword(in, stencil_ops);
        else if (read_optional(in, "PASS_OP"))
            face->pass = read_keyword(in, stencil_ops);
        else if (read_optional(in, "DEPTH_FAIL_OP"))
            face->depth_fail = read_keyword(in, stencil_ops);
        else if (read_optional(in, "COMPARE_OP"))
            face->compare = read_keyword(in, compare_op_keywords);
        else if (read_optional(in, "COMPARE_MASK"))
            face->compare_mask = read_u32(in, 0, UINT32_MAX);
        else if (read_optional(in, "WRITE_MASK"))
            face->write_mask = read_u32(in, 0, UINT32_MAX);
        else if (read_optional(in, "REFERENCE"))
            face->reference = read_u32(in, 0, UINT32_MAX);
        else
            reader_expected(in, "TEST, an operation, a mask, REFERENCE or END");
    }
}

void parse_stencil(struct parser *parser)
{
    enum { FRONT = 1, BACK = 2 };
    static const struct keyword sides[] = {
        {"front", FRONT}, {"back", BACK}, {"front_and_back", FRONT | BACK}, {0}};

    struct reader *in = parser->in;
    struct stencil_state *stencil = &parser->pipeline->stencil;
    uint32_t faces = read_keyword(in, sides);
    const struct reader at_block = *in;
    if (faces & FRONT)
        parse_stencil_face(in, stencil, &stencil->front);
    if (faces & BACK && !in->failed) {
        *in = at_block;
        parse_stencil_face(in, stencil, &stencil->back);
    }
}

static enum blend_op read_blend_op(struct reader *in)
{
    uint32_t op = BLEND_ADD;
    if (read_optional_keyword(in, blend_ops, &op))
        return op;
    const char *name = read_name(in, "a blend operation");
    if (strstr(advanced_blend_ops, arena_printf(in->arena, " %s ", name)))
        reader_refuse(in, "advanced blending is not supported: no GCN chip has it (%s)", name);
    else
        reader_fail(in, "'%s' is not a blend operation", name);
    return op;
}

void parse_blend(struct parser *parser)
{
    struct reader *in = parser->in;
    struct color_target *target = &parser->pipeline->blend;
    target->blend = true;
    for (uint32_t line = in->line; reader_in_block(in, "BLEND", line);) {
        if (read_optional(in, "SRC_COLOR_FACTOR"))
            target->color.source = read_keyword(in, blend_factors);
        else if (read_optional(in, "DST_COLOR_FACTOR"))
            target->color.destination = read_keyword(in, blend_factors);
        else if (read_optional(in, "COLOR_OP"))
            target->color.op = read_blend_op(in);
        else if (read_optional(in, "SRC_ALPHA_FACTOR"))
            target->alpha.source = read_keyword(in, blend_factors);
        else if (read_optional(in, "DST_ALPHA_FACTOR"))
            target->alpha.destination = read_keyword(in, blend_factors);
        else if (read_optional(in, "ALPHA_OP"))
            target->alpha.op = read_blend_op(in);
        else
            reader_expected(in, "a blend factor or operation, or END");
    }
}
