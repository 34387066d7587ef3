/* The depth block: depth bounds, stencil and depth tests, in Vulkan's order.
 * Depths are compared as floats, which hold the integers of the UNORM formats exactly. */
#include "sim/graphics/pixel_rows.h"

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

INLINE struct depth_test depth_test_of(const struct pipeline *pipeline, const struct shape *shape)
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
        surface_store(&test->surface, quad, 2, false, bits);
    else if (test->write)
        surface_store(&test->surface, quad, 4, false,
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

    surface_store(&pipeline->stencil, quad, 1, false,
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

uint32_t HOST(test_quad)(const struct pipeline *pipeline, const struct shape *shape,
                         struct quad quad, float4 depth, const uint32_t *references)
{
    return test_all(pipeline, shape, quad, depth, references, true);
}

/* A sample that the depth target lacks is tested against its anchor: the one with the same low
 * bits. So the anchors, which alone are written, come last. */
uint64_t HOST(test_samples)(const struct pipeline *pipeline, const struct shape *shape,
                            struct quad quad, uint64_t live, struct quad_depth depth,
                            const uint32_t *references)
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

/* The depth test alone, on host vectors, for a target in which each quad's samples are consecutive
 * dwords. A step takes a vector's worth of quads, or one quad in several vectors. */

enum { MAX_STEP_LANES = QUAD_LANES * 8 };

/* For each dword of a step. */
struct step_lanes {
    _Alignas(64) uint32_t bits[MAX_STEP_LANES]; /* its own in struct coverage */
    uint32_t positions[MAX_STEP_LANES];         /* in its quad: x, and y in the high half */
    uint32_t slopes[MAX_STEP_LANES];            /* floats, from the depth at its pixel's centre */
};

INLINE void lay_out_step(const struct sample_state *state, const struct planes *planes,
                         uint32_t samples_log2, struct step_lanes *lanes)
{
    const float step_x = planes->step_x[VALUE_DEPTH], step_y = planes->step_y[VALUE_DEPTH];
    const bool slopes = state->joined_log2 && (step_x != 0 || step_y != 0);

    for (uint32_t first = 0; first < (uint32_t)QUAD_LANES << samples_log2; first += VECTOR_LANES) {
        const vu32 lane = vu32_lane_numbers() + first, pixel = (lane >> samples_log2) % QUAD_LANES;
        const vu32 bit = (lane & (uint32_t)low_mask(samples_log2)) * QUAD_LANES + pixel;
        vf32 offsets[2] = {{0}};
        for (uint32_t axis = 0; axis < 2 && slopes; axis++) {
            const uint32_t *locations = (const uint32_t *)state->locations[axis];
            const vu32 location = vu32_select(bit < 16, vu32_lookup(locations, bit),
                                              vu32_lookup(locations + 16, bit));
            offsets[axis] = vf32_from_int((vi32)location) / (float)SUBPIXELS;
        }
        row_store(lanes->bits, first, vu32_splat(1) << bit);
        row_store(lanes->positions, first, (pixel & 1) | (pixel & 2) << 15);
        row_store(lanes->slopes, first,
                  slopes ? (vu32)(step_x * offsets[0] + step_y * offsets[1])
                         : vu32_splat(F32_SIGN));
    }
}

/* As planes_value, at positions with x in the low half. */
INLINE vf32 depths_at(const struct planes *planes, vu32 positions)
{
    return planes->base[VALUE_DEPTH] +
           (planes->step_x[VALUE_DEPTH] *
                vf32_from_int((vi32)(positions & UINT16_MAX) - planes->x) +
            planes->step_y[VALUE_DEPTH] * vf32_from_int((vi32)(positions >> 16) - planes->y));
}

/* As test_depth, with four dwords at each place. The last places may repeat one before them, with
 * no lane alive. Returns the lanes that fail. */
INLINE uint32_t test_vector(const struct depth_test *test, uint8_t *const places[VECTOR_QUADS],
                            vf32 depths, vmask alive)
{
    const vu32 old = load_quads(places);
    vf32 fresh = vf32_min(vf32_max(depths, vf32_splat(test->low)), vf32_splat(test->high));
    vf32 stored = (vf32)old;
    vu32 bits = (vu32)fresh;

    if (test->format == DEPTH_UNORM24) {
        /* Up to a half, a sum has no bits for a fraction, and above it nor has the product. */
        const vf32 rounder = (vf32)((vu32)(fresh <= 0.5f) & f32_bits(0x1p23f));
        fresh = vf32_fma(fresh, vf32_splat(UNORM24_LARGEST), rounder) - rounder;
        stored = vf32_from_int((vi32)old & UNORM24_LARGEST);
        bits = (old & ~(uint32_t)UNORM24_LARGEST) | (vu32)vf32_to_int(fresh);
    }
    const vmask passes = alive & vf32_relates(test->compare, fresh, stored);

    if (test->write)
        store_quads(places, vu32_select(passes, bits, old));
    return vmask_bits(alive & ~passes);
}

/* Takes from `live` the samples that fail, and returns whether any did. The quads after the last
 * repeat it, with none live. */
INLINE bool test_step(const struct depth_test *test, const struct planes *planes,
                      const struct step_lanes *lanes, uint32_t samples_log2,
                      const struct quad *const quads[VECTOR_QUADS], uint32_t live[VECTOR_QUADS])
{
    const uint32_t end = (uint32_t)QUAD_LANES << samples_log2;
    bool has_failed = false;

#pragma GCC unroll 8
    for (uint32_t first = 0; first < end; first += VECTOR_LANES) {
        const void *sources[VECTOR_QUADS], *lives[VECTOR_QUADS];
        uint8_t *places[VECTOR_QUADS];
#pragma GCC unroll 4
        for (uint32_t n = 0; n < VECTOR_QUADS; n++) {
            const struct quad *quad = quads[n >> samples_log2];
            sources[n] = quad;
            lives[n] = &live[n >> samples_log2];
            places[n] = surface_pixel(&test->surface, surface_sample(&test->surface, *quad, 0), 0) +
                        (first / QUAD_LANES + n) % (1U << samples_log2) * sizeof(int4);
        }
        vf32 depths = depths_at(planes, spread_quads(sources, offsetof(struct quad, x)) +
                                            row_load(lanes->positions, first));
        depths += row_floats(lanes->slopes, first);
        const uint32_t failed = test_vector(
            test, places, depths, (spread_quads(lives, 0) & row_load(lanes->bits, first)) != 0);
        foreach_bit (lane, failed)
            live[lane / QUAD_LANES >> samples_log2] &= ~lanes->bits[first + lane];
        has_failed |= failed != 0;
    }
    return has_failed;
}

INLINE uint32_t test_in_steps(const struct pipeline *pipeline, const struct shape_slot *slot,
                              uint32_t samples_log2, struct quad *quads, struct coverage *coverage,
                              uint32_t count)
{
    const uint32_t step = MAX(VECTOR_QUADS >> samples_log2, 1);
    const struct depth_test test = depth_test_of(pipeline, slot->shape);
    const struct planes planes = slot->planes;
    struct step_lanes lanes;

    lay_out_step(&pipeline->state.samples, &planes, samples_log2, &lanes);
    for (uint32_t first = 0; first < count; first += step) {
        const struct quad *taken[VECTOR_QUADS];
        uint32_t live[VECTOR_QUADS];
#pragma GCC unroll 4
        for (uint32_t n = 0; n < step; n++) {
            const uint32_t at = MIN(first + n, count - 1);
            taken[n] = &quads[at];
            live[n] = (uint32_t)coverage[at].live & -(uint32_t)(first + n < count);
        }
        if (!test_step(&test, &planes, &lanes, samples_log2, taken, live))
            continue;
        for (uint32_t n = 0; n < step && first + n < count; n++)
            coverage[first + n].live = live[n];
    }
    return keep_live_quads(quads, coverage, count);
}

/* Without samples, a step takes two vectors' worth. It reads that much past the last quad. */
static uint32_t test_pixels(const struct pipeline *pipeline, const struct shape_slot *slot,
                            struct quad *quads, uint32_t count)
{
    const struct depth_test test = depth_test_of(pipeline, slot->shape);
    const struct planes planes = slot->planes;
    const uint32_t layer = surface_layer_term(&test.surface, quads->layer);
    struct quad *next = quads;

    for (uint32_t first = 0; first < count; first += PACKED_QUADS) {
        const vu32 packed = vu32_load(quads + first);
        uint32_t passed = 0;
#pragma GCC unroll 2
        for (uint32_t half = 0; half < 2; half++) {
            const uint32_t start = first + half * VECTOR_QUADS;
            uint8_t *places[VECTOR_QUADS];
            if (start >= count)
                break;
#pragma GCC unroll 4
            for (uint32_t n = 0; n < VECTOR_QUADS; n++) {
                const struct quad *quad = &quads[MIN(start + n, count - 1)];
                places[n] = surface_place(&test.surface, quad->x, quad->y, layer);
            }
            const vmask alive =
                packed_coverage(packed, half) &
                ((vi32)vu32_lane_numbers() < (int32_t)((count - start) * QUAD_LANES));
            const uint32_t failed = test_vector(
                &test, places, depths_at(&planes, packed_positions(packed, half)), alive);
            passed |= (vmask_bits(alive) & ~failed) << half * VECTOR_LANES;
        }
        next = store_covered(next, packed, passed);
    }
    return next - quads;
}

static uint32_t test_each_quad(const struct pipeline *pipeline, const struct shape_slot *slot,
                               struct quad *quads, struct coverage *coverage, uint32_t count)
{
    const struct depth_test test = depth_test_of(pipeline, slot->shape);
    const struct planes planes = slot->planes;
    const bool depth_only =
        !pipeline->state.depth.tests_stencil && !pipeline->state.depth.tests_bounds;
    uint32_t kept = 0;

    if (coverage) {
        for (uint32_t n = 0; n < count; n++)
            coverage[n].live = HOST(test_samples)(pipeline, slot->shape, quads[n], coverage[n].live,
                                                  depth_of(&planes, quads[n]), NULL);
        return keep_live_quads(quads, coverage, count);
    }
    for (uint32_t n = 0; n < count; n++) {
        const struct quad quad = quads[n];
        const float4 depth = planes_value(&planes, VALUE_DEPTH, quad);
        const uint32_t covered = depth_only
                                     ? test_depth(&test, quad, depth)
                                     : HOST(test_quad)(pipeline, slot->shape, quad, depth, NULL);
        quad_put(&quads[kept], quad.x, quad.y, covered, quad);
        kept += covered != 0;
    }
    return kept;
}

uint32_t HOST(test_shape)(const struct pipeline *pipeline, const struct shape_slot *slot,
                          struct quad *quads, struct coverage *coverage, uint32_t count)
{
    const struct depth_block *block = &pipeline->state.depth;
    const uint32_t samples_log2 = pipeline->depth.samples_log2;

    if (block->tests_stencil || block->tests_bounds || !pipeline->depth.has_whole_quads ||
        (coverage ? !samples_log2 || samples_log2 != pipeline->state.samples.live_log2
                  : samples_log2))
        return test_each_quad(pipeline, slot, quads, coverage, count);
    switch (samples_log2) {
    case 0:
        return test_pixels(pipeline, slot, quads, count);
    case 1:
        return test_in_steps(pipeline, slot, 1, quads, coverage, count);
    case 2:
        return test_in_steps(pipeline, slot, 2, quads, coverage, count);
    default:
        return test_in_steps(pipeline, slot, 3, quads, coverage, count);
    }
}
