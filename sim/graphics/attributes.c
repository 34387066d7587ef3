/* Puts the attributes of a pixel wave's primitives in its LDS, for v_interp to read. */
#include "sim/graphics/parameters.h"
#include "sim/graphics/pipeline.h"
#include "util/half.h"

/* An attribute over a primitive is P0 + I * P10 + J * P20. */
struct record {
    float4 p0, p10, p20;
};

static void write_record(uint8_t *bytes, const struct record *record)
{
    const float4 p0 = record->p0, p10 = record->p10;
    const float4 words[] = {
        {p0[0], p10[0], p0[1], p10[1]}, {p0[2], p10[2], p0[3], p10[3]}, record->p20};

    memcpy(bytes, words, PARAMETER_RECORD_BYTES);
}

static float4 subtract_halves(float4 a, float4 b)
{
    uint4 result = {0};

    for (uint32_t n = 0; n < 8; n++) {
        const uint32_t c = n / 2, shift = n % 2 * 16;
        const double difference =
            (double)half_to_float(((uint4)a)[c] >> shift) - half_to_float(((uint4)b)[c] >> shift);
        result[c] |= (uint32_t)half_from_double(difference, ROUND_NEAREST_EVEN) << shift;
    }
    return (float4)result;
}

static struct record make_record(const struct pipeline *pipeline, const struct primitive *primitive,
                                 uint32_t number)
{
    static const float4 constants[] = {{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 1}};
    const struct attribute *attribute = &pipeline->state.interpolator.attributes[number];
    const size_t stride = pipeline->state.interpolator.attribute_count;
    const float4 *values = &pipeline->batch.attributes[number];
    const float4 a = values[primitive->vertices[0] * stride];
    const float4 b = values[primitive->vertices[1] * stride];
    const float4 c = values[primitive->vertices[2] * stride];

    switch (attribute->source) {
    case ATTRIBUTE_SMOOTH:
        return (struct record){a, b - a, c - a};
    case ATTRIBUTE_SMOOTH_HALVES:
        return (struct record){a, subtract_halves(b, a), subtract_halves(c, a)};
    case ATTRIBUTE_FLAT:
        return (struct record){values[primitive->provoking * stride]};
    case ATTRIBUTE_EACH_VERTEX:
        return (struct record){a, b, c};
    default:
        return (struct record){constants[attribute->constant]};
    }
}

/* I goes across a point, and J down it. */
static void apply_sprite(const struct interpolator_state *interpolator,
                         const struct attribute *attribute, struct record *record)
{
    static const enum sprite_select generated[] = {SPRITE_KEEP, SPRITE_KEEP, SPRITE_S, SPRITE_T};
    const bool upwards = interpolator->sprite_starts_at_bottom;

    for (uint32_t c = 0; c < 4; c++) {
        const enum sprite_select select =
            (attribute->is_generated ? generated : interpolator->sprite)[c];
        if (select >= SPRITE_KEEP)
            continue;
        record->p0[c] = select == SPRITE_ONE || (select == SPRITE_T && upwards);
        record->p10[c] = select == SPRITE_S;
        record->p20[c] = select != SPRITE_T ? 0.0f : upwards ? -1.0f : 1.0f;
    }
}

void load_attributes(const struct pipeline *pipeline, const struct wave_quads *quads,
                     uint32_t first_quads, uint8_t *lds)
{
    const struct interpolator_state *interpolator = &pipeline->state.interpolator;
    uint32_t primitives = count_bits(first_quads), place = 0;

    foreach_bit (n, first_quads) {
        const struct shape *shape = quads->slots[n]->shape;
        struct primitive primitive = pipeline->batch.primitives[shape->primitive];
        if (shape->is_point)
            primitive.vertices[0] = primitive.vertices[1] = primitive.vertices[2] =
                primitive.vertices[shape->point_vertex];
        for (uint32_t a = 0; a < interpolator->attribute_count; a++) {
            struct record record = make_record(pipeline, &primitive, a);
            if (shape->is_point && interpolator->attributes[a].is_sprite_coordinate)
                apply_sprite(interpolator, &interpolator->attributes[a], &record);
            write_record(lds + parameter_record(a, place, primitives), &record);
        }
        place++;
    }
}
