/* The colour block: unpacks a wave's exports, blends them and writes them to the targets. */
#include "sim/graphics/fragments.h"
#include "sim/graphics/pixel_rows.h"

static uint32_t export_channels(enum export_format format)
{
    return format == EXPORT_FORMAT_32_R    ? 0x1
           : format == EXPORT_FORMAT_32_GR ? 0x3
           : format == EXPORT_FORMAT_32_AR ? 0x9
                                           : ALL_CHANNELS;
}

/* One target's part in one wave. */
struct color_writer {
    const struct color_buffer *buffer;
    const struct mapped_surface *surface;
    const struct converter *converter;
    const uint32_t *written_bits;
    struct blend_inputs inputs;
    bool is_covered;               /* every pixel of its quads is */
    struct quad quads[WAVE_QUADS]; /* covered where the wave exported */
};

static void unpack_halves(struct export_slot *slot, enum number_format number)
{
    struct converter converter;
    struct texels dwords, channels;

    if (number == NFMT_FLOAT) { /* the commonest, in place */
        foreach_vector (first) {
            const vu32 pairs[] = {row_load(slot->values[0], first),
                                  row_load(slot->values[1], first)};
#pragma GCC unroll 4
            for (uint32_t c = 0; c < 4; c++)
                row_store(slot->values[c], first, (vu32)vf32_from_half(pairs[c / 2] >> c % 2 * 16));
        }
        return;
    }
    HOST(converter_init)(&converter, (struct element_format){DFMT_16_16_16_16, number});
    memcpy(dwords.rows, slot->values, 2 * sizeof *dwords.rows);
    HOST(convert_decode)(&converter, ALL_CHANNELS, &dwords, &channels);
    HOST(convert_divide)(&converter, ALL_CHANNELS, &channels);
    memcpy(slot->values, channels.rows, sizeof slot->values);
}

/* Leaves four 32-bit channels in the slot, with 0, 0, 0, 1 for those that did not come. */
static void expand_export(struct export_slot *slot, enum export_format format, uint32_t one)
{
    uint32_t present = slot->enable & export_channels(format);

    if (slot->compr) {
        unpack_halves(slot, export_halves(format));
        present = (slot->enable & 0x3 ? 0x3 : 0) | (slot->enable & 0xc ? 0xc : 0);
    }
    foreach_bit (c, ALL_CHANNELS & ~present)
        row_fill(slot->values[c], c == 3 ? one : 0);
}

/* Moves `bytes` of each covered pixel to or from a row. */
INLINE void move_quads(struct mapped_surface surface, const struct quad *quads, uint32_t start,
                       uint32_t end, uint32_t bytes, bool store, bool is_covered, uint32_t *row)
{
    for (uint32_t n = start; n < end; n++) {
        if (store)
            surface_store(&surface, quads[n], bytes, is_covered, (int4)quad_get(row, n));
        else
            quad_set(row, n, (float4)surface_load(&surface, quads[n], bytes));
    }
}

/* Of 8, 12 or 16 bytes. The pixels that are not covered go to and from a spare place. */
INLINE void move_wide_quads(struct mapped_surface surface, const struct quad *quads, uint32_t start,
                            uint32_t end, uint32_t bytes, bool store, struct texels *dwords)
{
    uint8_t spare[MAX_ELEMENT_BYTES] = {0};

    for (uint32_t n = start; n < end; n++) {
        uint8_t *places[QUAD_LANES];
        float4 vectors[4] = {0};
        surface_covered_pixels(&surface, quads[n], spare, places);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            if (!store)
                memcpy(&vectors[i], places[i], bytes);
            else if (4 * i < bytes)
                vectors[i] = quad_get(dwords->rows[i], n);
        }
        quad_transpose(vectors);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++) {
            if (store)
                memcpy(places[i], &vectors[i], bytes);
            else if (4 * i < bytes)
                quad_set(dwords->rows[i], n, vectors[i]);
        }
    }
}

INLINE void move_pixels(const struct color_writer *writer, uint32_t start, uint32_t end, bool store,
                        struct texels *dwords)
{
    const struct mapped_surface surface = *writer->surface;
    const uint32_t bytes = writer->converter->layout->bytes;

    if (bytes == 1)
        move_quads(surface, writer->quads, start, end, 1, store, false, dwords->rows[0]);
    if (bytes == 2)
        move_quads(surface, writer->quads, start, end, 2, store, false, dwords->rows[0]);
    if (bytes == 4 && store && writer->is_covered)
        move_quads(surface, writer->quads, start, end, 4, true, true, dwords->rows[0]);
    else if (bytes == 4)
        move_quads(surface, writer->quads, start, end, 4, store, false, dwords->rows[0]);
    if (bytes == 8)
        move_wide_quads(surface, writer->quads, start, end, 8, store, dwords);
    if (bytes == 12)
        move_wide_quads(surface, writer->quads, start, end, 12, store, dwords);
    if (bytes == 16)
        move_wide_quads(surface, writer->quads, start, end, 16, store, dwords);
}

/* Gives the components that the target holds, as a T# with its dst_sel would. */
static void decode_destination(struct color_writer *writer, const struct texels *dwords,
                               struct texels *channels, struct texels *constants)
{
    const struct color_buffer *buffer = writer->buffer;

    HOST(convert_decode)(writer->converter, ALL_CHANNELS, dwords, channels);
    HOST(convert_divide)(writer->converter, ALL_CHANNELS, channels);
    for (uint32_t c = 0; c < 4; c++) {
        enum select select = c == 3 && buffer->hides_alpha ? SELECT_ONE : buffer->select[c];
        if (select < SELECT_X)
            row_fill(constants->rows[c], select == SELECT_ONE ? format_one(buffer->format) : 0);
        writer->inputs.destination[c] =
            select < SELECT_X ? constants->rows[c] : channels->rows[select - SELECT_X];
    }
}

/* Bit 2 * s + d of the operation gives the result for a source bit s and a destination bit d. */
INLINE vu32 logic_op(uint32_t rop3, vu32 source, vu32 destination)
{
    vu32 result = {0};

    foreach_bit (term, rop3 & 0xf)
        result |= (term & 2 ? source : ~source) & (term & 1 ? destination : ~destination);
    return result;
}

/* Blending, the logic operation and the write mask. */
static void merge_pixels(struct color_writer *writer, const struct texels *old,
                         struct texels *fresh)
{
    const struct color_buffer *buffer = writer->buffer;
    const uint32_t dwords = divide_up(writer->converter->layout->bytes, 4);
    struct texels channels, constants, blended;
    const uint32_t *components[4];

    if (buffer->blends) {
        decode_destination(writer, old, &channels, &constants);
        HOST(blend_rows)(buffer, &writer->inputs, &blended);
    }
    for (uint32_t c = 0; c < 4; c++)
        components[c] = buffer->blends ? blended.rows[c] : writer->inputs.source[c];
    HOST(convert_encode)(writer->converter, buffer->select, components, fresh);
    for (uint32_t n = 0; n < dwords; n++) {
        foreach_vector (first) {
            const vu32 before = row_load(old->rows[n], first);
            const vu32 after = logic_op(buffer->rop3, row_load(fresh->rows[n], first), before);
            row_store(fresh->rows[n], first, before ^ ((before ^ after) & writer->written_bits[n]));
        }
    }
}

/* The quads must share no pixel. */
static void update_quads(struct color_writer *writer, uint32_t start, uint32_t end)
{
    struct texels old, fresh;

    for (uint32_t n = 0; n < divide_up(writer->converter->layout->bytes, 4); n++)
        row_fill(old.rows[n], 0);
    move_pixels(writer, start, end, false, &old);
    merge_pixels(writer, &old, &fresh);
    move_pixels(writer, start, end, true, &fresh);
}

/* Other lanes get zeros. */
static void load_fragments(const struct fragment_walk *walk, struct texels *dwords)
{
    const uint32_t bytes = walk->color->element_bytes;

    for (uint32_t n = 0; n < divide_up(bytes, 4); n++) {
        row_fill(dwords->rows[n], 0);
        foreach_lane (lane, walk->lanes) {
            if (bytes < 4)
                memcpy(&dwords->rows[n][lane], walk->from[lane], bytes);
            else
                memcpy(&dwords->rows[n][lane], walk->from[lane] + 4 * n, 4);
        }
    }
}

static void store_fragments(const struct fragment_walk *walk, const struct texels *dwords)
{
    const uint32_t bytes = walk->color->element_bytes;

    for (uint32_t n = 0; n < divide_up(bytes, 4); n++) {
        foreach_lane (lane, walk->lanes) {
            if (bytes < 4)
                memcpy(walk->to[lane], &dwords->rows[n][lane], bytes);
            else
                memcpy(walk->to[lane] + 4 * n, &dwords->rows[n][lane], 4);
        }
    }
}

/* Returns whether the write mask leaves out a channel that the format has. */
static bool find_written_bits(const struct color_buffer *buffer, struct target_plan *plan)
{
    const struct format_layout *layout = plan->converter.layout;
    bool is_partial = false;

    memset(plan->written_bits, UINT8_MAX, sizeof plan->written_bits);
    foreach_bit (c, ALL_CHANNELS & ~buffer->write_mask) {
        uint32_t bit = 0;
        if (buffer->select[c] < SELECT_X)
            continue;
        for (uint32_t channel = 0; channel + SELECT_X < buffer->select[c]; channel++)
            bit += layout->bits[channel];
        plan->written_bits[bit / 32] &=
            ~(low_mask(layout->bits[buffer->select[c] - SELECT_X]) << bit % 32);
        is_partial = true;
    }
    return is_partial;
}

void HOST(plan_colors)(const struct color_block *color, struct color_plan *plan)
{
    plan->targets = 0;
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_buffer *buffer = &color->buffers[n];
        struct target_plan *own = &plan->each[n];
        if (!buffer->write_mask)
            continue;
        plan->targets |= 1U << n;
        HOST(converter_init)(&own->converter, buffer->format);
        own->keeps_old =
            find_written_bits(buffer, own) || buffer->blends || buffer->rop3 != ROP3_COPY;
    }
}

/* Leaves the writer's quads covered only in those lanes. */
static void take_quads(struct color_writer *writer, const struct wave_quads *quads, uint64_t lanes)
{
    const vu32 numbers = vu32_lane_numbers(), field = -(numbers % 2) & QUAD_FULL;
    vu32 gaps = {0};

#pragma GCC unroll 8
    for (uint32_t first = 0; first < WAVE_QUADS; first += PACKED_QUADS) {
        const vu32 own =
            vu32_splat((uint32_t)(lanes >> first * QUAD_LANES)) >> numbers / 2 * QUAD_LANES;
        const vu32 packed = vu32_load(&quads->quads[first]) & (own | ~field);
        vu32_store(&writer->quads[first], packed);
        gaps |= ~packed & field;
    }
    writer->is_covered = vu32_is_zero(gaps);
}

/* The end of the longest run of quads that share no pixel, or with `samples` no sample. One shape's
 * quads never do. */
INLINE uint32_t end_of_run(const struct quad *quads, const uint64_t *samples, uint32_t start,
                           uint32_t count)
{
    if (quads[start].slot == quads[count - 1].slot)
        return count;
    for (uint32_t end = start + 1, shape_start = start; end < count; end++) {
        shape_start = quads[end].slot == quads[end - 1].slot ? shape_start : end;
        for (uint32_t n = start; n < shape_start; n++)
            if (quads[n].x == quads[end].x && quads[n].y == quads[end].y &&
                (samples ? samples[n] & samples[end] : quads[n].covered & quads[end].covered))
                return end;
    }
    return count;
}

static void write_fragments(struct color_writer *writer, struct fragment_walk *walk, uint32_t count,
                            bool keeps_old)
{
    struct texels old, fresh;

    if (!keeps_old)
        HOST(convert_encode)(writer->converter, writer->buffer->select, writer->inputs.source,
                             &fresh);
    for (uint32_t start = 0, end; start < count; start = end) {
        end = end_of_run(writer->quads, walk->left, start, count);
        while (fragments_to_write(walk, start, end, keeps_old)) {
            if (keeps_old) {
                load_fragments(walk, &old);
                merge_pixels(writer, &old, &fresh);
            }
            store_fragments(walk, &fresh);
        }
    }
}

static void write_target(const struct pipeline *pipeline, const struct target_plan *plan,
                         const struct exports *exports, uint32_t number,
                         const struct wave_quads *quads)
{
    const uint32_t count = quads->count;
    const struct color_buffer *buffer = &pipeline->state.color.buffers[number];
    const struct export_slot *source = &exports->slots[EXPORT_MRT0 + buffer->export];
    const struct export_slot *second =
        get_bit(exports->written, EXPORT_MRT0 + 1) ? &exports->slots[EXPORT_MRT0 + 1] : source;
    struct color_writer writer;

    writer.buffer = buffer;
    writer.surface = &pipeline->colors[number];
    writer.converter = &plan->converter;
    writer.written_bits = plan->written_bits;
    writer.inputs.constant = pipeline->state.color.blend_constant;
    for (uint32_t c = 0; c < 4; c++) {
        writer.inputs.source[c] = source->values[c];
        writer.inputs.second_source[c] = second->values[c];
    }
    take_quads(&writer, quads, source->lanes);
    if (buffer->samples.samples_log2) {
        struct fragment_walk walk;
        fragments_start(&walk, pipeline, number, writer.quads, quads->coverage, count);
        write_fragments(&writer, &walk, count, plan->keeps_old);
        return;
    }
    for (uint32_t n = 0; pipeline->state.samples.enabled && n < count; n++)
        writer.quads[n].covered &= sample_pixels(quads->coverage[n].live, 0);
    writer.is_covered &= !pipeline->state.samples.enabled;
    if (!plan->keeps_old) {
        struct texels dwords;
        HOST(convert_encode)(writer.converter, buffer->select, writer.inputs.source, &dwords);
        move_pixels(&writer, 0, count, true, &dwords);
        return;
    }
    for (uint32_t start = 0, end; start < count; start = end) {
        end = end_of_run(writer.quads, NULL, start, count);
        update_quads(&writer, start, end);
    }
}

/* Keeps only the bits that each channel has room for, where other chips would clamp. */
static void wrap_integers(struct export_slot *slot, const struct color_buffer *buffer)
{
    const struct format_layout *layout = format_layout(buffer->format.data);

    for (uint32_t c = 0; c < 4; c++) {
        const uint32_t bits =
            buffer->select[c] < SELECT_X ? 0 : layout->bits[buffer->select[c] - SELECT_X];
        for (uint32_t lane = 0; bits && bits < 16 && lane < WAVE_LANES; lane++) {
            uint32_t *value = &slot->values[c][lane];
            *value = buffer->format.number == NFMT_SINT ? (uint32_t)sign_extend(*value, bits)
                                                        : *value & (uint32_t)low_mask(bits);
        }
    }
}

void HOST(write_colors)(const struct pipeline *pipeline, const struct color_plan *plan,
                        struct exports *exports, const struct wave_quads *quads)
{
    const struct color_block *color = &pipeline->state.color;
    const uint64_t written = exports->written >> EXPORT_MRT0 & low_mask(MAX_COLOR_TARGETS);
    uint32_t integers = 0, targets = 0;

    foreach_bit (n, plan->targets) {
        const struct color_buffer *buffer = &color->buffers[n];
        if (get_bit(written, buffer->export) &&
            exports->slots[EXPORT_MRT0 + buffer->export].enable) {
            targets |= 1U << n;
            integers |= (uint32_t)format_is_integer(buffer->format) << buffer->export;
        }
    }
    foreach_bit (n, written)
        expand_export(&exports->slots[EXPORT_MRT0 + n], color->export_formats[n],
                      get_bit(integers, n) ? 1 : FLOAT_ONE_BITS);
    foreach_bit (n, targets) {
        struct export_slot *slot = &exports->slots[EXPORT_MRT0 + color->buffers[n].export];
        if (slot->compr && format_is_integer(color->buffers[n].format) &&
            target_has(&pipeline->gpu->options.target, QUIRK_INTEGER_EXPORTS_WRAP))
            wrap_integers(slot, &color->buffers[n]);
        write_target(pipeline, &plan->each[n], exports, n, quads);
    }
}

/* The mean of each pixel's samples, of those that are known. sRGB is averaged as linear. */
static void average_fragments(const struct converter *converter, struct fragment_walk *walk,
                              uint32_t count, struct texels *dwords)
{
    const float share = 1.0f / (float)(1U << walk->format.samples_log2);
    _Alignas(64) uint32_t known[WAVE_LANES] = {0};
    struct texels channels, sums;

    for (uint32_t c = 0; c < 4; c++)
        row_fill(sums.rows[c], F32_SIGN);
    while (fragments_to_read(walk, count)) {
        load_fragments(walk, dwords);
        HOST(convert_decode)(converter, ALL_CHANNELS, dwords, &channels);
        HOST(convert_divide)(converter, ALL_CHANNELS, &channels);
        foreach_vector (first) {
            const vf32 weight = vf32_from_int((vi32)row_load(walk->weights, first)) * share;
            row_store(known, first, (vu32)(row_floats(known, first) + weight));
            for (uint32_t c = 0; c < 4; c++) {
                const vf32 sum = row_floats(sums.rows[c], first);
                const vf32 part = vf32_mul(row_floats(channels.rows[c], first), weight);
                row_store(sums.rows[c], first,
                          (vu32)vf32_select(weight == 0, sum, vf32_add(sum, part)));
            }
        }
    }
    for (uint32_t c = 0; c < 4; c++)
        foreach_vector (first)
            row_store(sums.rows[c], first,
                      (vu32)(row_floats(sums.rows[c], first) /
                             vf32_max(row_floats(known, first), vf32_splat(share))));
    HOST(convert_encode)(
        converter, (const uint8_t[])SELECT_XYZW,
        (const uint32_t *[]){sums.rows[0], sums.rows[1], sums.rows[2], sums.rows[3]}, dwords);
}

/* Target 1 gets the format of target 0, whatever its own. Integers are those of the first sample.
 */
void HOST(resolve_colors)(const struct pipeline *pipeline, const struct quad *quads, uint32_t count)
{
    const struct element_format format = pipeline->state.color.buffers[0].format;
    struct converter converter;
    struct color_writer writer = {.surface = &pipeline->colors[1], .converter = &converter};
    struct fragment_walk walk;
    struct texels dwords;

    HOST(converter_init)(&converter, format);
    for (uint32_t first = 0; first < count; first += WAVE_QUADS) {
        const uint32_t taken = MIN(count - first, WAVE_QUADS);
        memcpy(writer.quads, quads + first, taken * sizeof *quads);
        fragments_start(&walk, pipeline, 0, writer.quads, NULL, taken);
        if (format_is_integer(format)) {
            fragments_to_read(&walk, taken);
            load_fragments(&walk, &dwords);
        } else {
            average_fragments(&converter, &walk, taken, &dwords);
        }
        move_pixels(&writer, 0, taken, true, &dwords);
    }
}
