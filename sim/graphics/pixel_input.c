/* The VGPRs that SPI_PS_INPUT_ENA gives a pixel wave. Each is taken at the pixel's centre, its
 * centroid or the sample that is shaded. */
#include "sim/graphics/pixel_rows.h"

enum input_value {
    INPUT_Z = VALUE_DEPTH,
    INPUT_INVERSE_W = VALUE_INVERSE_W,
    INPUT_I_OVER_W = VALUE_I_OVER_W,
    INPUT_J_OVER_W = VALUE_J_OVER_W,
    INPUT_ZERO,
    INPUT_I,
    INPUT_J,
    INPUT_LINEAR_I,
    INPUT_LINEAR_J,
    INPUT_X,
    INPUT_Y,
    INPUT_W,
    INPUT_FACE,
    INPUT_ANCILLARY,
    INPUT_COVERAGE,
    INPUT_PACKED_POSITION,
};

static const struct {
    uint8_t vgprs, values[3];
} inputs[PIXEL_INPUT_COUNT] = {
    [PIXEL_PERSP_SAMPLE] = {2, {INPUT_I, INPUT_J}},
    [PIXEL_PERSP_CENTER] = {2, {INPUT_I, INPUT_J}},
    [PIXEL_PERSP_CENTROID] = {2, {INPUT_I, INPUT_J}},
    [PIXEL_PERSP_PULL_MODEL] = {3, {INPUT_I_OVER_W, INPUT_J_OVER_W, INPUT_INVERSE_W}},
    [PIXEL_LINEAR_SAMPLE] = {2, {INPUT_LINEAR_I, INPUT_LINEAR_J}},
    [PIXEL_LINEAR_CENTER] = {2, {INPUT_LINEAR_I, INPUT_LINEAR_J}},
    [PIXEL_LINEAR_CENTROID] = {2, {INPUT_LINEAR_I, INPUT_LINEAR_J}},
    [PIXEL_LINE_STIPPLE] = {1, {INPUT_ZERO}},
    [PIXEL_POSITION_X] = {1, {INPUT_X}},
    [PIXEL_POSITION_Y] = {1, {INPUT_Y}},
    [PIXEL_POSITION_Z] = {1, {INPUT_Z}},
    [PIXEL_POSITION_W] = {1, {INPUT_W}},
    [PIXEL_FRONT_FACE] = {1, {INPUT_FACE}},
    [PIXEL_ANCILLARY] = {1, {INPUT_ANCILLARY}},
    [PIXEL_COVERAGE] = {1, {INPUT_COVERAGE}},
    [PIXEL_POSITION_FIXED] = {1, {INPUT_PACKED_POSITION}},
};

/* What the inputs are made from: each lane's place, and its shape's values once they are needed. */
struct pixel_rows {
    const struct interpolator_state *interpolator;
    const struct sample_state *samples;
    const struct wave_quads *quads;
    const void *planes[WAVE_QUADS];
    bool has_one_shape;
    enum sample_place place;
    uint32_t evaluated; /* a bit for each row of `values` */
    struct texels values;
    _Alignas(64) uint32_t positions[WAVE_LANES];   /* x, and y in the high half */
    uint32_t across[WAVE_LANES], down[WAVE_LANES]; /* floats, from the planes' first pixel */
    uint32_t offsets[2][WAVE_LANES]; /* floats, from the pixel's centre to a place that is not */
};

/* A dword of each lane's planes. */
INLINE vu32 planes_field(const struct pixel_rows *rows, size_t first, size_t offset)
{
    if (rows->has_one_shape)
        return vu32_splat((uint32_t)load_pixel((const uint8_t *)rows->planes[0] + offset, 4));
    return spread_quads(&rows->planes[first / QUAD_LANES], offset);
}

/* Returns the lanes that are covered. */
static uint64_t place_pixels(struct pixel_rows *rows)
{
    const struct wave_quads *quads = rows->quads;
    uint64_t covered = 0;

    rows->has_one_shape = quads->slots[0] == quads->slots[WAVE_QUADS - 1];
    for (uint32_t n = 0; n < WAVE_QUADS; n++)
        rows->planes[n] = &quads->slots[n]->planes;
    foreach_vector (first) {
        const uint32_t half = first / VECTOR_LANES % 2;
        const vu32 packed = vu32_load(&quads->quads[first / QUAD_LANES - half * VECTOR_QUADS]);
        const vu32 position = packed_positions(packed, half);
        const vu32 x = planes_field(rows, first, offsetof(struct planes, x));
        const vu32 y = planes_field(rows, first, offsetof(struct planes, y));
        covered |= lanes_of(packed_coverage(packed, half), first);
        row_store(rows->positions, first, position);
        row_store(rows->across, first, (vu32)vf32_from_int((vi32)((position & UINT16_MAX) - x)));
        row_store(rows->down, first, (vu32)vf32_from_int((vi32)((position >> 16) - y)));
    }
    return covered;
}

static void move_to_place(struct pixel_rows *rows, enum sample_place place)
{
    for (uint32_t axis = 0; axis < 2; axis++) {
        uint32_t *row = axis ? rows->down : rows->across;
        if (rows->place != AT_CENTRE) {
            foreach_vector (first)
                row_store(row, first,
                          (vu32)(row_floats(row, first) - row_floats(rows->offsets[axis], first)));
        }
        place_offsets(rows->samples, rows->quads, place, axis, rows->offsets[axis]);
        foreach_vector (first)
            row_store(row, first,
                      (vu32)(row_floats(row, first) + row_floats(rows->offsets[axis], first)));
    }
    rows->place = place;
    rows->evaluated = 0;
}

/* As planes_value. */
static const uint32_t *value_row(struct pixel_rows *rows, uint32_t value)
{
    size_t skip = value * sizeof(float);

    if (get_bit(rows->evaluated, value))
        return rows->values.rows[value];
    foreach_vector (first) {
        vf32 base = (vf32)planes_field(rows, first, offsetof(struct planes, base) + skip);
        vf32 step_x = (vf32)planes_field(rows, first, offsetof(struct planes, step_x) + skip);
        vf32 step_y = (vf32)planes_field(rows, first, offsetof(struct planes, step_y) + skip);
        row_store(rows->values.rows[value], first,
                  (vu32)(base + (step_x * row_floats(rows->across, first) +
                                 step_y * row_floats(rows->down, first))));
    }
    rows->evaluated |= 1u << value;
    return rows->values.rows[value];
}

/* Multiplies a row, or 1 if it is NULL, by each pixel's w. */
static void times_pixel_w(struct pixel_rows *rows, const uint32_t *over_w, uint32_t *result)
{
    const uint32_t *inverse_w = value_row(rows, VALUE_INVERSE_W);

    foreach_vector (first)
        row_store(result, first,
                  (vu32)((over_w ? row_floats(over_w, first) : vf32_splat(1)) /
                         row_floats(inverse_w, first)));
}

/* A vertex's weight on the screen is its weight over w, times its own w. */
static void times_vertex_w(const struct pixel_rows *rows, const uint32_t *over_w, uint32_t vertex,
                           uint32_t *result)
{
    const size_t offset = offsetof(struct planes, vertex_w) + (vertex - 1) * sizeof(float);

    foreach_vector (first)
        row_store(result, first,
                  (vu32)(row_floats(over_w, first) * (vf32)planes_field(rows, first, offset)));
}

static void pixel_positions(const struct pixel_rows *rows, uint32_t axis, uint32_t *result)
{
    const bool is_corner = rows->interpolator->position_is_corner;

    foreach_vector (first) {
        vi32 place = (vi32)(row_load(rows->positions, first) >> 16 * axis & UINT16_MAX);
        vf32 position = vf32_from_int(place) + (is_corner ? 0 : 0.5f);
        if (rows->place != AT_CENTRE && !is_corner)
            position += row_floats(rows->offsets[axis], first);
        row_store(result, first, (vu32)position);
    }
}

static uint32_t face_input(const struct interpolator_state *interpolator, const struct shape *shape)
{
    if (interpolator->face_is_integer)
        return shape->face == FACE_FRONT;
    return f32_bits(shape->face == FACE_FRONT ? 1 : -1);
}

/* The layer is in bits 26:16, the sample in 11:8, and the kind of primitive in 1:0. */
static uint32_t ancillary_input(const struct pixel_rows *rows, uint32_t quad)
{
    const struct shape *shape = rows->quads->slots[quad]->shape;
    const uint32_t sample = rows->samples->enabled ? rows->quads->iterations[quad] : 0;
    const uint32_t kind = shape->is_point ? 0 : shape->kind == SHAPE_STRIP ? 1 : 2;

    return (uint32_t)shape->layer << 16 | sample << 8 | kind;
}

static uint32_t coverage_input(const struct pixel_rows *rows, uint32_t quad, uint32_t pixel)
{
    if (!get_bit(rows->quads->quads[quad].covered, pixel))
        return 0;
    return rows->samples->enabled
               ? exposed_coverage(rows->samples, rows->quads->coverage[quad].lit, pixel)
               : 1;
}

static void load_input(struct pixel_rows *rows, enum input_value input, uint32_t *result)
{
    switch (input) {
    case INPUT_I:
    case INPUT_J:
        times_pixel_w(rows, value_row(rows, input == INPUT_I ? VALUE_I_OVER_W : VALUE_J_OVER_W),
                      result);
        break;
    case INPUT_LINEAR_I:
        times_vertex_w(rows, value_row(rows, VALUE_I_OVER_W), 1, result);
        break;
    case INPUT_LINEAR_J:
        times_vertex_w(rows, value_row(rows, VALUE_J_OVER_W), 2, result);
        break;
    case INPUT_X:
    case INPUT_Y:
        pixel_positions(rows, input == INPUT_Y, result);
        break;
    case INPUT_W:
        times_pixel_w(rows, NULL, result);
        break;
    case INPUT_FACE:
    case INPUT_ANCILLARY:
        for (uint32_t n = 0; n < WAVE_QUADS; n++) {
            const struct shape *shape = rows->quads->slots[n]->shape;
            uint32_t value = input == INPUT_FACE ? face_input(rows->interpolator, shape)
                                                 : ancillary_input(rows, n);
            quad_set(result, n, (float4)((uint4){0} + value));
        }
        break;
    case INPUT_COVERAGE:
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            result[lane] = coverage_input(rows, lane / QUAD_LANES, lane % QUAD_LANES);
        break;
    case INPUT_PACKED_POSITION:
        row_copy(result, rows->positions, ALL_LANES);
        break;
    case INPUT_ZERO:
        break;
    default:
        row_copy(result, value_row(rows, input), ALL_LANES);
    }
}

void HOST(plan_pixel_inputs)(const struct draw_state *state, struct pixel_inputs *plan)
{
    const struct interpolator_state *pixel = &state->interpolator;

    plan->count = plan->vgpr_end = 0;
    plan->has_linear = false;
    foreach_bit (input,
                 (pixel->input_address | pixel->input_enable) & low_mask(PIXEL_INPUT_COUNT)) {
        for (uint32_t n = 0; n < inputs[input].vgprs; n++, plan->vgpr_end++) {
            if (!get_bit(pixel->input_enable, input))
                continue;
            plan->has_linear |= inputs[input].values[n] == INPUT_LINEAR_I;
            plan->rows[plan->count++] = (struct pixel_input_row){
                plan->vgpr_end, inputs[input].values[n], state->samples.input_places[input]};
        }
    }
}

uint64_t HOST(load_pixel_inputs)(const struct pipeline *pipeline, const struct pixel_inputs *plan,
                                 const struct wave_quads *quads, struct wave *wave)
{
    const uint32_t used = wave->group->code->vgpr_count;
    struct pixel_rows rows;

    rows.interpolator = &pipeline->state.interpolator;
    rows.quads = quads;
    rows.samples = &pipeline->state.samples;
    rows.place = AT_CENTRE;
    rows.evaluated = 0;
    const uint64_t covered = place_pixels(&rows);
    for (const struct pixel_input_row *row = plan->rows;
         row < plan->rows + plan->count && row->vgpr < used; row++) {
        if (row->place != rows.place)
            move_to_place(&rows, row->place);
        load_input(&rows, row->value, wave->vgpr[row->vgpr]);
    }
    wave->group->defined_vgprs = MIN(plan->vgpr_end, used);
    return covered;
}
