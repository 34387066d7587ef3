/* The colour block: unpacks a wave's exports, blends them and writes them to the targets. */
#include "sim/graphics/pipeline.h"

enum { ALL_CHANNELS = 0xf };

static const struct {
    uint8_t channels;
    bool packed;
    enum number_format number; /* of the packed halves */
} export_formats[] = {
    [EXPORT_FORMAT_NONE] = {ALL_CHANNELS},
    [EXPORT_FORMAT_32_R] = {0x1},
    [EXPORT_FORMAT_32_GR] = {0x3},
    [EXPORT_FORMAT_32_AR] = {0x9},
    [EXPORT_FORMAT_FP16] = {ALL_CHANNELS, true, NFMT_FLOAT},
    [EXPORT_FORMAT_UNORM16] = {ALL_CHANNELS, true, NFMT_UNORM},
    [EXPORT_FORMAT_SNORM16] = {ALL_CHANNELS, true, NFMT_SNORM},
    [EXPORT_FORMAT_UINT16] = {ALL_CHANNELS, true, NFMT_UINT},
    [EXPORT_FORMAT_SINT16] = {ALL_CHANNELS, true, NFMT_SINT},
    [EXPORT_FORMAT_32_ABGR] = {ALL_CHANNELS},
};

/* One target's part in one wave. */
struct color_writer {
    const struct color_target *target;
    struct mapped_surface surface;
    const struct export_slot *source, *second_source;
    bool blends;
    /* For four UNORM8 channels: each component's shift, and the bits that may be written. */
    uint32_t shifts[4];
    int32_t writable;
};

/* As half_to_float. */
static float4 widen_halves(uint4 halves)
{
    const uint32_t rebias = (127 - 15) << 23;
    int4 size = (int4)(halves & 0x7fff);
    uint4 normal = ((uint4)size << 13) + rebias + ((uint4)(size >= 0x7c00) & rebias);
    float4 value = choose(size < 0x400, quad_to_float(size) * 0x1p-24f, (float4)normal);

    return (float4)((uint4)value | (halves & 0x8000) << 16);
}

static void unpack_halves(struct export_slot *slot, enum number_format number)
{
    /* From the top down, because channel c comes from register c / 2. */
    for (uint32_t c = 4; c--;) {
        for (uint32_t n = 0; n < WAVE_QUADS; n++) {
            uint4 halves = (uint4)quad_get(slot->values[c / 2], n) >> c % 2 * 16 & UINT16_MAX;
            if (number == NFMT_FLOAT)
                quad_set(slot->values[c], n, widen_halves(halves));
            else
                for (uint32_t k = 0; k < QUAD_LANES; k++)
                    slot->values[c][n * QUAD_LANES + k] = format_decode_field(number, 16, halves[k]);
        }
    }
}

/* Leaves four 32-bit channels in the slot, with 0, 0, 0, 1 for those that did not come. */
static void expand_export(struct export_slot *slot, enum export_format format, uint32_t one)
{
    uint32_t present = slot->enable & export_formats[format].channels;

    if (slot->compr) {
        unpack_halves(slot,
                      export_formats[format].packed ? export_formats[format].number : NFMT_FLOAT);
        present = (slot->enable & 0x3 ? 0x3 : 0) | (slot->enable & 0xc ? 0xc : 0);
    }
    foreach_bit (c, ALL_CHANNELS & ~present)
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            slot->values[c][lane] = c == 3 ? one : 0;
}

/* Blending into a normalised format first clamps its inputs to that format's range. */
static float4 blend_input(const struct color_target *target, float4 value)
{
    if (target->format.number == NFMT_UNORM || target->format.number == NFMT_SRGB)
        return quad_clamp(value, 0, 1);
    return target->format.number == NFMT_SNORM ? quad_clamp(value, -1, 1) : value;
}

/* `inputs` has the destination and the constant. */
static void blend_source(const struct color_writer *writer, uint32_t n, struct blend_inputs *inputs,
                         float4 color[4])
{
    for (uint32_t c = 0; c < 4; c++) {
        inputs->source[c] = blend_input(writer->target, quad_get(writer->source->values[c], n));
        inputs->second_source[c] =
            blend_input(writer->target, quad_get(writer->second_source->values[c], n));
    }
    blend_quad(writer->target, inputs, color);
}

static void write_any_format(const struct color_writer *writer, struct quad quad, uint32_t n,
                             struct blend_inputs *inputs)
{
    const struct color_target *target = writer->target;
    uint32_t old[QUAD_LANES][4] = {{0}};
    float4 color[4];

    if (writer->blends || target->write_mask != ALL_CHANNELS)
        foreach_bit (pixel, quad.covered)
            format_read(target->format, target->select,
                        surface_pixel(&writer->surface, quad, pixel), old[pixel]);
    for (uint32_t c = 0; c < 4; c++) {
        inputs->destination[c] = (float4)(uint4){old[0][c], old[1][c], old[2][c], old[3][c]};
        color[c] = quad_get(writer->source->values[c], n);
    }
    if (writer->blends)
        blend_source(writer, n, inputs, color);
    foreach_bit (pixel, quad.covered) {
        foreach_bit (c, target->write_mask & ALL_CHANNELS)
            old[pixel][c] = ((uint4)color[c])[pixel];
        format_write(target->format, target->select, old[pixel],
                     surface_pixel(&writer->surface, quad, pixel));
    }
}

/* The commonest format, with the same bits as write_any_format would give. */
static void write_unorm8(const struct color_writer *writer, struct quad quad, uint32_t n,
                         struct blend_inputs *inputs)
{
    int4 old = surface_load(&writer->surface, quad, 4);
    uint4 packed = {0};
    float4 color[4];

    if (writer->blends) {
        for (uint32_t c = 0; c < 4; c++)
            inputs->destination[c] = quad_to_float(old >> writer->shifts[c] & UINT8_MAX) / UINT8_MAX;
        blend_source(writer, n, inputs, color);
    } else {
#pragma GCC unroll 4
        for (uint32_t c = 0; c < 4; c++)
            color[c] = quad_get(writer->source->values[c], n);
    }
#pragma GCC unroll 4
    for (uint32_t c = 0; c < 4; c++)
        packed |= (uint4)quad_to_unorm(quad_clamp(color[c], 0, 1), UINT8_MAX) << writer->shifts[c];
    surface_store(&writer->surface, quad, 4,
                  choose_int((int4){0} + writer->writable, (int4)packed, old));
}

/* False unless the target is four UNORM8 channels in some order. */
static bool prepare_unorm8(struct color_writer *writer)
{
    const struct color_target *target = writer->target;
    uint32_t channels = 0, writable = 0;

    for (uint32_t c = 0; c < 4; c++) {
        writer->shifts[c] = target->select[c] % 4 * 8;
        channels |= 1u << target->select[c];
        writable |= (uint32_t)(get_bit(target->write_mask, c) * UINT8_MAX) << writer->shifts[c];
    }
    writer->writable = (int32_t)writable;
    return target->format.data == DFMT_8_8_8_8 && target->format.number == NFMT_UNORM &&
           channels == ALL_CHANNELS << SELECT_X;
}

static void write_target(const struct pipeline *pipeline, const struct exports *exports,
                         uint32_t number, const struct quad *quads, uint32_t count)
{
    const struct color_target *target = &pipeline->draw->colors[number];
    uint32_t second = get_bit(exports->written, EXPORT_MRT0 + 1) ? 1 : number;
    struct color_writer writer = {
        .target = target,
        .surface = pipeline->colors[number],
        .source = &exports->slots[EXPORT_MRT0 + number],
        .second_source = &exports->slots[EXPORT_MRT0 + second],
        .blends = target->blend && !format_is_integer(target->format),
    };
    bool unorm8 = prepare_unorm8(&writer);
    struct blend_inputs inputs;

    for (uint32_t c = 0; c < 4; c++)
        inputs.constant[c] = blend_input(target, splat(pipeline->draw->blend_constant[c]));
    for (uint32_t n = 0; n < count; n++) {
        struct quad quad = quads[n];
        quad.covered &= writer.source->lanes >> n * QUAD_LANES;
        if (unorm8)
            write_unorm8(&writer, quad, n, &inputs);
        else
            write_any_format(&writer, quad, n, &inputs);
    }
}

void write_colors(const struct pipeline *pipeline, struct exports *exports,
                  const struct quad *quads, uint32_t count)
{
    const struct draw *draw = pipeline->draw;
    uint64_t written = exports->written >> EXPORT_MRT0 & low_mask(MAX_COLOR_TARGETS);

    foreach_bit (n, written)
        expand_export(&exports->slots[EXPORT_MRT0 + n],
                      MIN(draw->pixel.color_formats[n], EXPORT_FORMAT_32_ABGR),
                      format_one(draw->colors[n].format));
    foreach_bit (n, written)
        if (pipeline->colors[n].bytes && exports->slots[EXPORT_MRT0 + n].enable)
            write_target(pipeline, exports, n, quads, count);
}
