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

static struct depth_test depth_test_of(const struct pipeline *pipeline, const struct shape *shape)
{
    const struct depth_block *block = &pipeline->state.depth;
    const struct viewport_transform *viewport = &pipeline->state.viewports[shape->viewport];
    float4 range = {viewport->min_depth, viewport->max_depth};

    if (block->clears)
        range = (float4){block->clear_depth, block->clear_depth};
    if (block->format != DEPTH_FLOAT32)
        range = quad_clamp(range, 0, 1);
    return (struct depth_test){pipeline->depth,     block->format, block->compare,
                               block->writes_depth, range[0],      range[1]};
}

INLINE int4 load_depth(const struct depth_test *test, struct quad quad)
{
    return test->format == DEPTH_UNORM16 ? surface_load(&test->surface, quad, 2)
                                         : surface_load(&test->surface, quad, 4);
}

/* For the UNORM formats, the depths must be from 0 to 1. */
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

static uint32_t test_bounds(const struct depth_block *block, int4 stored)
{
    float4 bounds = {block->min_bound, block->max_bound};
    float4 value = comparable(block->format, stored);

    if (block->format != DEPTH_FLOAT32)
        bounds = comparable(block->format, encode_depth(block->format, quad_clamp(bounds, 0, 1)));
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

static int4 apply_stencil_op(enum stencil_op op, int4 value, int4 reference, int32_t operand)
{
    const int4 sum = value + operand, difference = value - operand;

    /* A vector comparison gives -1 where it holds. */
    switch (op) {
    case STENCIL_KEEP:
        return value;
    case STENCIL_ZERO:
        return (int4){0};
    case STENCIL_ONES:
        return ~(int4){0};
    case STENCIL_REPLACE:
        return reference;
    case STENCIL_REPLACE_WITH_OPERAND:
        return (int4){0} + operand;
    case STENCIL_INCREMENT_CLAMP:
        return sum | (sum > UINT8_MAX);
    case STENCIL_DECREMENT_CLAMP:
        return difference & (difference > 0);
    case STENCIL_INVERT:
        return ~value;
    case STENCIL_INCREMENT_WRAP:
        return sum;
    case STENCIL_DECREMENT_WRAP:
        return difference;
    case STENCIL_AND:
        return value & operand;
    case STENCIL_OR:
        return value | operand;
    case STENCIL_XOR:
        return value ^ operand;
    case STENCIL_NAND:
        return ~(value & operand);
    case STENCIL_NOR:
        return ~(value | operand);
    default:
        return ~(value ^ operand);
    }
}

/* Those that are `visible` passed the depth test as well as being `passing`. */
static void update_stencil(const struct pipeline *pipeline, const struct stencil_test *face,
                           struct quad quad, uint32_t passing, uint32_t visible, int4 reference)
{
    const int4 old = surface_load(&pipeline->stencil, quad, 1);
    const int4 failed = apply_stencil_op(face->fail, old, reference, face->operand);
    const int4 hidden = apply_stencil_op(face->depth_fail, old, reference, face->operand);
    const int4 passed = apply_stencil_op(face->pass, old, reference, face->operand);
    const int4 value =
        choose_int(quad_mask(visible), passed, choose_int(quad_mask(passing), hidden, failed));

    surface_store(&pipeline->stencil, quad, 1,
                  choose_int((int4){0} + face->write_mask, value, old));
}

/* It leaves depth and stencil as they are unless it `updates`. */
static uint32_t test_all(const struct pipeline *pipeline, const struct shape *shape,
                         struct quad quad, float4 depth, const uint32_t *references, bool updates)
{
    const struct depth_block *block = &pipeline->state.depth;
    const struct stencil_test *face = &block->stencil[shape->face];
    int4 reference = references ? (int4)quad_get(references, 0) : (int4){0} + face->reference;
    struct depth_test test = depth_test_of(pipeline, shape);

    test.write &= updates;
    if (block->tests_bounds)
        quad.covered &= test_bounds(block, load_depth(&test, quad));

    struct quad passing = quad;
    if (block->tests_stencil)
        passing.covered &=
            compare(face->compare, quad_to_float(reference & face->compare_mask),
                    quad_to_float(surface_load(&pipeline->stencil, quad, 1) & face->compare_mask));
    uint32_t visible = block->tests_depth ? test_depth(&test, passing, depth) : passing.covered;
    if (block->tests_stencil && face->write_mask && updates)
        update_stencil(pipeline, face, quad, passing.covered, visible, reference);
    return visible;
}

uint32_t test_quad(const struct pipeline *pipeline, const struct shape *shape, struct quad quad,
                   float4 depth, const uint32_t *references)
{
    return test_all(pipeline, shape, quad, depth, references, true);
}

uint32_t test_shape(const struct pipeline *pipeline, const struct shape_slot *slot,
                    struct quad *quads, uint32_t count)
{
    const struct depth_test test = depth_test_of(pipeline, slot->shape);
    const struct planes planes = slot->planes;
    bool depth_only = !pipeline->state.depth.tests_stencil && !pipeline->state.depth.tests_bounds;
    uint32_t kept = 0;

    for (uint32_t n = 0; n < count; n++) {
        struct quad quad = quads[n];
        float4 depth = planes_value(&planes, VALUE_DEPTH, quad);
        uint32_t covered = depth_only ? test_depth(&test, quad, depth)
                                      : test_quad(pipeline, slot->shape, quad, depth, NULL);
        quads[kept] = quads[n];
        quads[kept].covered = covered;
        kept += covered != 0;
    }
    return kept;
}

/* A sample that the depth target lacks is tested against its anchor: the one with the same low
 * bits. So the anchors, which alone are written, come last. */
uint64_t test_samples(const struct pipeline *pipeline, const struct shape *shape, struct quad quad,
                      uint64_t live, struct quad_depth depth, const uint32_t *references)
{
    const struct sample_state *state = &pipeline->state.samples;
    const struct depth_block *block = &pipeline->state.depth;
    const struct depth_test test = depth_test_of(pipeline, shape);
    const struct mapped_surface *target = test.surface.bytes ? &test.surface : &pipeline->stencil;
    const bool slopes = state->joined_log2 && (depth.step_x != 0 || depth.step_y != 0);
    uint64_t passed = 0;

    for (uint32_t sample = 1U << state->live_log2; sample--;) {
        const uint32_t anchor = sample & low_mask(target->samples_log2);
        struct quad part = surface_sample(target, quad, anchor);
        float4 z = depth.centres;
        part.covered = sample_pixels(live, sample);
        if (!part.covered)
            continue;
        if (slopes)
            z += depth.step_x * sample_offset(state, sample, 0) +
                 depth.step_y * sample_offset(state, sample, 1);
        const uint64_t pixels =
            sample == anchor && !block->tests_stencil && !block->tests_bounds
                ? test_depth(&test, part, z)
                : test_all(pipeline, shape, part, z, references, sample == anchor);
        passed |= pixels << QUAD_LANES * sample;
    }
    return passed;
}
