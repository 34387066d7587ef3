/* What a pixel wave starts with: the VGPRs that SPI_PS_INPUT_ENA asks for, and its primitives'
 * attributes in LDS. With one sample, a pixel's centre is also its sample and its centroid. */
#include "sim/graphics/parameters.h"
#include "sim/graphics/pipeline.h"

enum input_value {
    INPUT_ZERO,
    INPUT_I,
    INPUT_J,
    INPUT_LINEAR_I,
    INPUT_LINEAR_J,
    INPUT_I_OVER_W,
    INPUT_J_OVER_W,
    INPUT_INVERSE_W,
    INPUT_X,
    INPUT_Y,
    INPUT_Z,
    INPUT_W,
    INPUT_FACE,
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
    [PIXEL_ANCILLARY] = {1, {INPUT_ZERO}},
    [PIXEL_COVERAGE] = {1, {INPUT_COVERAGE}},
    [PIXEL_POSITION_FIXED] = {1, {INPUT_PACKED_POSITION}},
};

/* Undoes the division by w of a vertex's weight. */
static float vertex_w(const struct batch *batch, const struct shape *shape, uint32_t vertex)
{
    return batch->vertices[batch->primitives[shape->primitive].vertices[vertex]].position[3];
}

static inline float4 input_value(const struct batch *batch, enum input_value value,
                                 struct quad quad, const struct shape_slot *slot)
{
    const struct planes *planes = &slot->planes;
    int4 x = quad.x + (int4){0, 1, 0, 1}, y = quad.y + (int4){0, 0, 1, 1};

    switch (value) {
    case INPUT_I:
        return planes_value(planes, VALUE_I_OVER_W, quad) /
               planes_value(planes, VALUE_INVERSE_W, quad);
    case INPUT_J:
        return planes_value(planes, VALUE_J_OVER_W, quad) /
               planes_value(planes, VALUE_INVERSE_W, quad);
    case INPUT_LINEAR_I:
        return planes_value(planes, VALUE_I_OVER_W, quad) * vertex_w(batch, slot->shape, 1);
    case INPUT_LINEAR_J:
        return planes_value(planes, VALUE_J_OVER_W, quad) * vertex_w(batch, slot->shape, 2);
    case INPUT_I_OVER_W:
        return planes_value(planes, VALUE_I_OVER_W, quad);
    case INPUT_J_OVER_W:
        return planes_value(planes, VALUE_J_OVER_W, quad);
    case INPUT_INVERSE_W:
        return planes_value(planes, VALUE_INVERSE_W, quad);
    case INPUT_X:
        return quad_to_float(x) + 0.5f;
    case INPUT_Y:
        return quad_to_float(y) + 0.5f;
    case INPUT_Z:
        return planes_value(planes, VALUE_DEPTH, quad);
    case INPUT_W:
        return 1 / planes_value(planes, VALUE_INVERSE_W, quad);
    case INPUT_FACE:
        return splat(slot->shape->front ? 1 : -1);
    case INPUT_COVERAGE:
        return (float4)(quad_mask(quad.covered) & 1);
    case INPUT_PACKED_POSITION:
        return (float4)(x | y << 16);
    default:
        return splat(0);
    }
}

static void load_vgprs(const struct pipeline *pipeline, struct wave *wave, const struct quad *quads,
                       uint32_t count, const struct shape_slot *slots)
{
    const struct pixel_interface *pixel = &pipeline->draw->pixel;
    uint32_t vgpr = 0, used = wave->group->shader->code->vgpr_count;

    foreach_bit (input, (pixel->input_address | pixel->input_enable) & low_mask(PIXEL_INPUT_COUNT)) {
        for (uint32_t k = 0; k < inputs[input].vgprs && vgpr < used; k++, vgpr++) {
            if (!get_bit(pixel->input_enable, input))
                continue;
            uint32_t *lanes = wave->vgpr[vgpr];
            enum input_value value = inputs[input].values[k];
            for (uint32_t n = 0; n < count; n++)
                quad_set(lanes, n,
                         input_value(&pipeline->batch, value, quads[n], &slots[quads[n].slot]));
        }
    }
    wave->group->defined_vgprs = vgpr;
}

static void write_record(uint8_t *record, float4 p0, float4 p10, float4 p20)
{
    float4 words[] = {{p0[0], p10[0], p0[1], p10[1]}, {p0[2], p10[2], p0[3], p10[3]}, p20};
    memcpy(record, words, PARAMETER_RECORD_BYTES);
}

static void write_attribute(const struct pipeline *pipeline, const struct primitive *primitive,
                            uint32_t number, uint8_t *record)
{
    const struct draw *draw = pipeline->draw;
    const struct attribute *attribute = &draw->attributes[number];
    const float4 *values = &pipeline->batch.attributes[number], zero = {0};
    size_t stride = draw->attribute_count;

    if (attribute->source == ATTRIBUTE_DEFAULT) {
        write_record(record, zero, zero, zero);
    } else if (attribute->source == ATTRIBUTE_PRIMITIVE_ID) {
        write_record(record, (float4)(uint4){primitive->id}, zero, zero);
    } else if (attribute->source == ATTRIBUTE_POINT_COORD ||
               draw->geometry.topology == TOPOLOGY_RECTANGLE) {
        write_record(record, (float4){0, 0, 0, 1}, (float4){1, 0}, (float4){0, 1});
    } else if (attribute->flat) {
        write_record(record, values[primitive->provoking * stride], zero, zero);
    } else {
        float4 p0 = values[primitive->vertices[0] * stride];
        write_record(record, p0, values[primitive->vertices[1] * stride] - p0,
                     values[primitive->vertices[2] * stride] - p0);
    }
}

/* `first_quads` has a bit for the first quad of each primitive. */
static void load_lds(const struct pipeline *pipeline, uint8_t *lds, const struct quad *quads,
                     uint32_t first_quads, const struct shape_slot *slots)
{
    uint32_t primitives = count_bits(first_quads), place = 0;

    foreach_bit (n, first_quads) {
        const struct primitive *primitive =
            &pipeline->batch.primitives[slots[quads[n].slot].shape->primitive];
        for (uint32_t a = 0; a < pipeline->draw->attribute_count; a++)
            write_attribute(pipeline, primitive, a, lds + parameter_record(a, place, primitives));
        place++;
    }
}

void start_pixel_wave(const struct pipeline *pipeline, struct group *group, uint64_t number,
                      const struct quad *quads, uint32_t count, const struct shape_slot *slots)
{
    uint64_t covered = quads[0].covered;
    uint32_t new_primitives = 0;

    for (uint32_t n = 1; n < count; n++) {
        covered |= (uint64_t)quads[n].covered << n * QUAD_LANES;
        new_primitives |= (uint32_t)(quads[n].slot != quads[n - 1].slot) << n;
    }
    uint32_t m0 = new_primitives << M0_NEW_PRIMITIVE_SHIFT;
    struct wave *wave = pipeline_start_wave(group, number, &m0, 1);

    wave_set_sgpr64(wave, SGPR_EXEC, covered);
    load_vgprs(pipeline, wave, quads, count, slots);
    load_lds(pipeline, group->lds, quads, new_primitives | 1, slots);
}
