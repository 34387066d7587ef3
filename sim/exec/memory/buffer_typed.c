/* Buffer accesses that convert between an element's format and its components. */
#include "sim/exec/convert.h"
#include "sim/exec/memory/buffer.h"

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
                                    .packed = info->access & ACCESS_D16 && gfx == GFX9,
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

static uint32_t read_component(const struct conversion *conversion, uint32_t (*rows)[WAVE_LANES],
                               uint32_t c, uint32_t lane)
{
    if (!conversion->d16)
        return rows[c][lane];
    uint32_t half =
        conversion->packed ? rows[c / 2][lane] >> 16 * (c % 2 + conversion->high) : rows[c][lane];
    return format_widen(conversion->format, (uint16_t)half);
}

static void encode_elements(struct transfer *transfer, const struct conversion *conversion)
{
    uint32_t(*rows)[WAVE_LANES] = &transfer->wave->vgpr[transfer->op->inst.src[1].value];

    foreach_lane (lane, transfer->access.lanes) {
        uint32_t components[4] = {0}, element[MAX_ACCESS_DWORDS] = {0};
        for (uint32_t c = 0; c < conversion->components; c++)
            components[c] = read_component(conversion, rows, c, lane);
        format_write(conversion->format, conversion->select, components, element);
        for (uint32_t i = 0; i < MAX_ACCESS_DWORDS; i++)
            transfer->staging[i][lane] = element[i];
    }
}

static void decode_channels(const struct transfer *transfer, struct element_format format,
                            struct texels *channels)
{
    struct converter converter;
    struct texels dwords;

    HOST(converter_init)(&converter, format);
    memcpy(dwords.rows, transfer->staging,
           divide_up(transfer->access.bytes, 4) * sizeof *dwords.rows);
    HOST(convert_decode)(&converter, ALL_CHANNELS, &dwords, channels);
    HOST(convert_divide)(&converter, ALL_CHANNELS, channels);
}

/* Turns the staged elements into components, in place. Lanes out of range get zeros, or from gfx8
 * on, ones where dst_sel says so. */
static void decode_elements(struct transfer *transfer, const struct conversion *conversion,
                            uint64_t in_range)
{
    const bool gives_ones = wave_target(transfer->wave)->gfx >= GFX8;
    const uint32_t one = format_one(conversion->format);
    struct texels channels;

    if (in_range)
        decode_channels(transfer, conversion->format, &channels);
    for (uint32_t c = 0; c < conversion->components; c++) {
        const enum select select = conversion->select[c];
        uint32_t *row = transfer->staging[c];

        row_fill(row, select == SELECT_ONE && gives_ones ? one : 0);
        if (select >= SELECT_X && in_range)
            row_copy(row, channels.rows[select - SELECT_X], in_range);
        if (select == SELECT_ONE && !gives_ones)
            foreach_vector (first)
                row_merge(row, first, vu32_splat(one), in_range);
        foreach_lane (lane, conversion->d16 ? transfer->access.lanes : 0)
            row[lane] = format_narrow(conversion->format, row[lane]);
    }
}

static void deliver_components(struct transfer *transfer, const struct conversion *conversion)
{
    uint32_t(*dst)[WAVE_LANES] = &transfer->wave->vgpr[transfer->op->inst.dst.value];

    if (!conversion->d16) {
        HOST(transfer_end)(transfer);
        return;
    }
    for (uint32_t c = 0; c < conversion->components; c++) {
        if (conversion->packed)
            row_merge_half(dst[c / 2], transfer->staging[c], c % 2 || conversion->high,
                           transfer->access.lanes);
        else
            row_copy(dst[c], transfer->staging[c], transfer->access.lanes);
    }
}

/* An element is in range or out as a whole. */
const struct op *HOST(buffer_typed)(struct wave *wave, const struct op *op)
{
    const struct conversion conversion = conversion_of(wave, &op->inst);
    struct transfer transfer;
    struct buffer_parts parts;
    struct addresses addresses;
    struct access *access = &transfer.access;

    if (!HOST(transfer_begin)(&transfer, wave, op, PATH_TEXTURE))
        return op + 1;
    alu_need(wave, NEED_NEAREST);
    access->bytes = format_bytes(conversion.format);
    access->data = transfer.staging;
    HOST(buffer_parts_read)(&parts, wave, &op->inst, access->bytes);
    buffer_set_policy(&transfer, &parts.descriptor);
    if (access->kind == ACCESS_STORE)
        encode_elements(&transfer, &conversion);

    const uint64_t exec = access->lanes;
    const uint64_t in_range =
        access->bytes ? exec & HOST(buffer_locate)(&parts, 0, access->bytes, &addresses) : 0;
    wave->out_of_range += count_bits(exec & ~in_range);
    access->lanes = in_range;
    if (!HOST(move_global)(wave, op, access, addresses.low, addresses.high))
        return NULL;
    access->lanes = exec;

    if (access->kind == ACCESS_LOAD) {
        decode_elements(&transfer, &conversion, in_range);
        deliver_components(&transfer, &conversion);
    }
    return buffer_finish(wave, op);
}
