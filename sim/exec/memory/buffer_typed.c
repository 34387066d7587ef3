/* Buffer accesses that convert between an element's format and its components. */
#include "sim/exec/convert.h"
#include "sim/exec/memory/buffer.h"
#include "sim/exec/memory/ring_bounds.h"

/* What a typed instruction converts between. */
struct conversion {
    struct element_format format;
    uint8_t select[4];
    uint32_t components;
    bool d16, packed, high; /* gfx8 keeps each half in a register of its own */
};

static struct conversion conversion_of(const struct wave *wave, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const enum gfx_level gfx = wave_target(wave)->gfx;
    struct buffer_descriptor buffer =
        buffer_descriptor_unpack(gfx, &wave->sgpr[inst->src[2].value]);
    struct conversion conversion = {.format = buffer.format,
                                    .components = info->bytes / 4,
                                    .d16 = info->access & ACCESS_D16,
                                    .packed = info->access & ACCESS_D16 &&
                                              target_has(wave_target(wave), FEATURE_PACKED_D16),
                                    .high = info->access & ACCESS_HI};

    memcpy(conversion.select, buffer.select, sizeof buffer.select);
    if (info->format == FORMAT_MTBUF) {
        conversion.format = (struct element_format){inst->memory.dfmt, inst->memory.nfmt};
        for (uint32_t c = 0; c < 4; c++)
            conversion.select[c] =
                c < format_layout(inst->memory.dfmt)->channels ? SELECT_X + c : SELECT_ZERO;
    }
    return conversion;
}

static void encode_elements(struct memory_op *memory, const struct conversion *conversion)
{
    uint32_t(*rows)[WAVE_LANES] = &memory->wave->vgpr[memory->op->inst.src[1].value];
    const uint32_t *components[] = {zero_row(), zero_row(), zero_row(), zero_row()};
    struct converter converter;
    struct texels widened, dwords;

    for (uint32_t c = 0; c < conversion->components; c++) {
        const uint32_t *own = rows[conversion->packed ? c / 2 : c];
        const uint32_t shift = conversion->packed ? 16 * (c % 2 + conversion->high) : 0;
        for (uint32_t lane = 0; conversion->d16 && lane < WAVE_LANES; lane++)
            widened.rows[c][lane] =
                format_widen(conversion->format, (uint16_t)(own[lane] >> shift));
        components[c] = conversion->d16 ? widened.rows[c] : own;
    }
    HOST(converter_init)(&converter, conversion->format);
    HOST(convert_encode)(&converter, conversion->select, components, &dwords);
    memcpy(memory->staging, dwords.rows, divide_up(memory->access.bytes, 4) * sizeof *dwords.rows);
}

static void decode_channels(const struct memory_op *memory, struct element_format format,
                            struct texels *channels)
{
    struct converter converter;
    struct texels dwords;

    HOST(converter_init)(&converter, format);
    memcpy(dwords.rows, memory->staging, divide_up(memory->access.bytes, 4) * sizeof *dwords.rows);
    HOST(convert_decode)(&converter, ALL_CHANNELS, &dwords, channels);
    HOST(convert_divide)(&converter, ALL_CHANNELS, channels);
    if (format_has_signed_2_bit_alpha(format) &&
        target_has(wave_target(memory->wave), QUIRK_UNSIGNED_2_BIT_ALPHA)) {
        /* Each signed number format follows its unsigned one. */
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            channels->rows[3][lane] =
                format_decode_field(format.number - 1, 2, dwords.rows[0][lane] >> 30);
    }
}

/* Turns the staged elements into components, in place. Lanes out of range get zeros, or on some
 * chips, ones where dst_sel says so. */
static void decode_elements(struct memory_op *memory, const struct conversion *conversion,
                            uint64_t in_range)
{
    const bool gives_ones = target_has(wave_target(memory->wave), QUIRK_DST_SEL_ONE_OUT_OF_RANGE);
    const uint32_t one = format_one(conversion->format);
    struct texels channels;

    if (in_range)
        decode_channels(memory, conversion->format, &channels);
    for (uint32_t c = 0; c < conversion->components; c++) {
        const enum select select = conversion->select[c];
        uint32_t *row = memory->staging[c];

        row_fill(row, select == SELECT_ONE && gives_ones ? one : 0);
        if (select >= SELECT_X && in_range)
            row_copy(row, channels.rows[select - SELECT_X], in_range);
        if (select == SELECT_ONE && !gives_ones)
            foreach_vector (first)
                row_merge(row, first, vu32_splat(one), in_range);
        foreach_lane (lane, conversion->d16 ? memory->access.lanes : 0)
            row[lane] = format_narrow(conversion->format, row[lane]);
    }
}

static void deliver_components(struct memory_op *memory, const struct conversion *conversion)
{
    uint32_t(*dst)[WAVE_LANES] = &memory->wave->vgpr[memory->op->inst.dst.value];

    if (!conversion->d16) {
        HOST(memory_op_deliver)(memory);
        return;
    }
    for (uint32_t c = 0; c < conversion->components; c++) {
        if (conversion->packed)
            row_merge_half(dst[c / 2], memory->staging[c], c % 2 || conversion->high,
                           memory->access.lanes);
        else
            row_copy(dst[c], memory->staging[c], memory->access.lanes);
    }
}

/* An element is in range or out as a whole. */
const struct op *HOST(buffer_typed)(struct wave *wave, const struct op *op)
{
    const struct conversion conversion = conversion_of(wave, &op->inst);
    struct memory_op memory;
    struct address_rows rows;
    struct access *access = &memory.access;

    if (!memory_op_begin(&memory, wave, op, PATH_TEXTURE, DATA_ANY))
        return op + 1;
    alu_need(wave, NEED_NEAREST);
    access->bytes = format_bytes(conversion.format);
    access->data = memory.staging;
    const struct buffer_parts parts = buffer_parts_of(&memory);
    if (wave->rings)
        HOST(check_ring_bounds)(wave, op, access->kind, access->bytes);
    access->policy = parts.policy;
    if (access->kind == ACCESS_STORE)
        encode_elements(&memory, &conversion);

    const struct addresses addresses =
        buffer_addresses(&parts, access->bytes ? access->lanes : 0, 0, access->bytes, &rows);
    wave->out_of_range += count_bits(access->lanes & ~addresses.lanes);
    if (!move_global(wave, op, access, addresses))
        return NULL;

    if (access->kind == ACCESS_LOAD) {
        decode_elements(&memory, &conversion, addresses.lanes);
        deliver_components(&memory, &conversion);
    }
    buffer_write_tfe(wave, op);
    return op + 1;
}
