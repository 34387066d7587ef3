/* Puts the attributes of a pixel wave's primitives in its LDS, for v_interp to read. */
#include "sim/graphics/parameters.h"
#include "sim/graphics/pipeline.h"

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

void load_attributes(const struct pipeline *pipeline, const struct wave_quads *quads,
                     uint32_t first_quads, uint8_t *lds)
{
    uint32_t primitives = count_bits(first_quads), place = 0;

    foreach_bit (n, first_quads) {
        const struct primitive *primitive =
            &pipeline->batch.primitives[quads->slots[n]->shape->primitive];
        for (uint32_t a = 0; a < pipeline->draw->attribute_count; a++)
            write_attribute(pipeline, primitive, a, lds + parameter_record(a, place, primitives));
        place++;
    }
}
