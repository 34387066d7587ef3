/* The depth block: depth bounds, stencil and depth tests, in Vulkan's order.
 * Depths are compared as floats, which hold the integers of the UNORM formats exactly. */
#include "sim/graphics/pipeline.h"

enum { UNORM24_LARGEST = 0xffffff };

static uint32_t compare(enum compare_op op, float4 a, float4 b)
{
    return (op & COMPARE_LESS ? quad_bits(a < b) : 0) | (op & COMPARE_EQUAL ? quad_bits(a == b) : 0) |
           (op & COMPARE_GREATER ? ~quad_bits(a <= b) & QUAD_FULL : 0);
}

static int4 load_depth(const struct pipeline *pipeline, struct quad quad)
{
    if (pipeline->draw->depth.format == DEPTH_UNORM16)
        return surface_load(&pipeline->depth, quad, 2);
    return surface_load(&pipeline->depth, quad, 4);
}

static void store_depth(const struct pipeline *pipeline, struct quad quad, int4 bits, int4 old)
{
    enum depth_format format = pipeline->draw->depth.format;

    if (format == DEPTH_UNORM16)
        surface_store(&pipeline->depth, quad, 2, bits);
    else
        surface_store(&pipeline->depth, quad, 4,
                      format == DEPTH_UNORM24 ? (old & ~UNORM24_LARGEST) | bits : bits);
}

static int4 encode_depth(enum depth_format format, float4 depth)
{
    depth = quad_clamp(depth, 0, 1);
    if (format == DEPTH_FLOAT32)
        return (int4)depth;
    return quad_to_unorm(depth, format == DEPTH_UNORM16 ? UINT16_MAX : UNORM24_LARGEST);
}

static float4 comparable(enum depth_format format, int4 bits)
{
    return format == DEPTH_FLOAT32 ? (float4)bits : quad_to_float(bits & UNORM24_LARGEST);
}

static uint32_t test_bounds(const struct depth_state *state, int4 stored)
{
    float4 bounds = {state->min_bound, state->max_bound}, value = comparable(state->format, stored);

    bounds = comparable(state->format, encode_depth(state->format, bounds));
    return quad_bits((value >= bounds[0]) & (value <= bounds[1]));
}

static uint32_t test_depth(const struct pipeline *pipeline, struct quad quad, float4 depth)
{
    const struct depth_state *state = &pipeline->draw->depth;
    const struct viewport *viewport = &pipeline->draw->raster.viewport;

    if (!pipeline->depth.bytes || !state->test)
        return quad.covered;
    if (pipeline->draw->raster.depth_clamp)
        depth = quad_clamp(depth, MIN(viewport->min_depth, viewport->max_depth),
                           MAX(viewport->min_depth, viewport->max_depth));

    int4 bits = encode_depth(state->format, depth), old = load_depth(pipeline, quad);
    quad.covered &=
        compare(state->compare, comparable(state->format, bits), comparable(state->format, old));
    if (state->write)
        store_depth(pipeline, quad, bits, old);
    return quad.covered;
}

static int4 apply_stencil_op(enum stencil_op op, int4 value, int4 reference)
{
    /* A vector comparison gives -1 where it holds. */
    switch (op) {
    case STENCIL_ZERO:
        return (int4){0};
    case STENCIL_REPLACE:
        return reference;
    case STENCIL_INCREMENT_CLAMP:
        return value - (value < UINT8_MAX);
    case STENCIL_DECREMENT_CLAMP:
        return value + (value > 0);
    case STENCIL_INVERT:
        return ~value;
    case STENCIL_INCREMENT_WRAP:
        return value + 1;
    case STENCIL_DECREMENT_WRAP:
        return value - 1;
    default:
        return value;
    }
}

static uint32_t test_stencil_and_depth(const struct pipeline *pipeline, struct quad quad,
                                       const struct stencil_face *face, float4 depth,
                                       const uint32_t *references)
{
    int4 reference = references ? (int4)quad_get(references, 0) : (int4){0} + face->reference;
    int4 old = surface_load(&pipeline->stencil, quad, 1);
    struct quad passing = quad;

    passing.covered &= compare(face->compare, quad_to_float(reference & face->compare_mask),
                               quad_to_float(old & face->compare_mask));
    uint32_t visible = test_depth(pipeline, passing, depth);

    int4 value = apply_stencil_op(face->fail, old, reference);
    value = choose_int(quad_mask(passing.covered),
                       apply_stencil_op(face->depth_fail, old, reference), value);
    value = choose_int(quad_mask(visible), apply_stencil_op(face->pass, old, reference), value);
    surface_store(&pipeline->stencil, quad, 1, choose_int((int4){0} + face->write_mask, value, old));
    return visible;
}

uint32_t test_quad(const struct pipeline *pipeline, struct quad quad, bool front, float4 depth,
                   const uint32_t *references)
{
    const struct draw *draw = pipeline->draw;

    if (pipeline->depth.bytes && draw->depth.test_bounds)
        quad.covered &= test_bounds(&draw->depth, load_depth(pipeline, quad));
    if (!pipeline->stencil.bytes)
        return test_depth(pipeline, quad, depth);
    return test_stencil_and_depth(pipeline, quad, front ? &draw->stencil.front : &draw->stencil.back,
                                  depth, references);
}
