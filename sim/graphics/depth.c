/* The depth block: depth bounds, stencil and depth tests, in Vulkan's order.
 * Depths are compared as floats, which hold the integers of the UNORM formats exactly. */
#include "sim/graphics/pipeline.h"

enum { UNORM24_LARGEST = 0xffffff };

/* What the depth test needs of a draw. */
struct depth_test {
    struct mapped_surface surface;
    enum depth_format format;
    enum compare_op compare;
    bool write;
    float low, high;
};

static inline uint32_t compare(enum compare_op op, float4 a, float4 b)
{
    return (op & COMPARE_LESS ? quad_bits(a < b) : 0) |
           (op & COMPARE_EQUAL ? quad_bits(a == b) : 0) |
           (op & COMPARE_GREATER ? ~quad_bits(a <= b) & QUAD_FULL : 0);
}

static struct depth_test depth_test_of(const struct pipeline *pipeline)
{
    const struct depth_state *state = &pipeline->draw->depth;
    const struct viewport *viewport = &pipeline->draw->raster.viewport;
    struct depth_test test = {pipeline->depth, state->format, state->compare, state->write, 0, 1};

    if (pipeline->draw->raster.depth_clamp) {
        float4 range = quad_clamp((float4){viewport->min_depth, viewport->max_depth}, 0, 1);
        test.low = MIN(range[0], range[1]);
        test.high = MAX(range[0], range[1]);
    }
    return test;
}

static inline int4 load_depth(const struct depth_test *test, struct quad quad)
{
    return test->format == DEPTH_UNORM16 ? surface_load(&test->surface, quad, 2)
                                         : surface_load(&test->surface, quad, 4);
}

/* The depths must be from 0 to 1. */
static inline int4 encode_depth(enum depth_format format, float4 depth)
{
    if (format == DEPTH_FLOAT32)
        return (int4)depth;
    return quad_to_unorm(depth, format == DEPTH_UNORM16 ? UINT16_MAX : UNORM24_LARGEST);
}

static inline float4 comparable(enum depth_format format, int4 bits)
{
    return format == DEPTH_FLOAT32 ? (float4)bits : quad_to_float(bits & UNORM24_LARGEST);
}

static uint32_t test_bounds(const struct depth_state *state, int4 stored)
{
    float4 bounds = quad_clamp((float4){state->min_bound, state->max_bound}, 0, 1);
    float4 value = comparable(state->format, stored);

    bounds = comparable(state->format, encode_depth(state->format, bounds));
    return quad_bits((value >= bounds[0]) & (value <= bounds[1]));
}

__attribute__((always_inline)) static inline uint32_t test_depth(const struct depth_test *test,
                                                                 struct quad quad, float4 depth)
{
    int4 bits = encode_depth(test->format, quad_clamp(depth, test->low, test->high));
    int4 old = load_depth(test, quad);

    quad.covered &=
        compare(test->compare, comparable(test->format, bits), comparable(test->format, old));
    if (test->write && test->format == DEPTH_UNORM16)
        surface_store(&test->surface, quad, 2, bits);
    else if (test->write)
        surface_store(&test->surface, quad, 4,
                      test->format == DEPTH_UNORM24 ? (old & ~UNORM24_LARGEST) | bits : bits);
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

/* Those that are `visible` passed the depth test as well as being `passing`. */
static void update_stencil(const struct pipeline *pipeline, const struct stencil_face *face,
                           struct quad quad, uint32_t passing, uint32_t visible, int4 reference)
{
    int4 old = surface_load(&pipeline->stencil, quad, 1);
    int4 value = apply_stencil_op(face->fail, old, reference);

    value =
        choose_int(quad_mask(passing), apply_stencil_op(face->depth_fail, old, reference), value);
    value = choose_int(quad_mask(visible), apply_stencil_op(face->pass, old, reference), value);
    surface_store(&pipeline->stencil, quad, 1,
                  choose_int((int4){0} + face->write_mask, value, old));
}

uint32_t test_quad(const struct pipeline *pipeline, struct quad quad, bool front, float4 depth,
                   const uint32_t *references)
{
    const struct draw *draw = pipeline->draw;
    const struct stencil_face *face = front ? &draw->stencil.front : &draw->stencil.back;
    int4 reference = references ? (int4)quad_get(references, 0) : (int4){0} + face->reference;
    struct depth_test test = depth_test_of(pipeline);

    if (test.surface.bytes && draw->depth.test_bounds)
        quad.covered &= test_bounds(&draw->depth, load_depth(&test, quad));

    struct quad passing = quad;
    if (pipeline->stencil.bytes)
        passing.covered &=
            compare(face->compare, quad_to_float(reference & face->compare_mask),
                    quad_to_float(surface_load(&pipeline->stencil, quad, 1) & face->compare_mask));
    uint32_t visible = test.surface.bytes && draw->depth.test ? test_depth(&test, passing, depth)
                                                              : passing.covered;
    if (pipeline->stencil.bytes)
        update_stencil(pipeline, face, quad, passing.covered, visible, reference);
    return visible;
}

uint32_t test_shape(const struct pipeline *pipeline, const struct shape_slot *slot,
                    struct quad *quads, uint32_t count)
{
    const struct depth_test test = depth_test_of(pipeline);
    const struct planes planes = slot->planes;
    bool depth_only = !pipeline->stencil.bytes && !pipeline->draw->depth.test_bounds;
    uint32_t kept = 0;

    for (uint32_t n = 0; n < count; n++) {
        struct quad quad = quads[n];
        float4 depth = planes_value(&planes, VALUE_DEPTH, quad);
        uint32_t covered = depth_only ? test_depth(&test, quad, depth)
                                      : test_quad(pipeline, quad, slot->shape->front, depth, NULL);
        quads[kept] = quads[n];
        quads[kept].covered = covered;
        kept += covered != 0;
    }
    return kept;
}
