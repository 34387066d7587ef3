/* Machine words to struct inst. The bytes are untrusted. */
#include "isa/codec.h"
#include "isa/codec/registers.h"
#include "isa/codec/signature.h"
#include "isa/fields.h"

struct decoder {
    const struct target *target;
    uint64_t bits; /* the first two words; a literal is always the second */
    uint32_t fields[FIELD_COUNT];
    struct inst *inst;
};

static uint32_t take_literal(struct decoder *decoder)
{
    decoder->inst->size = 8;
    return (uint32_t)(decoder->bits >> 32);
}

static enum form form_of(const struct decoder *decoder, enum format encoding)
{
    enum opcode op = decoder->inst->opcode;
    if (encoding == FORMAT_VOP3)
        return opcode_format(op, decoder->target) == FORMAT_VOP3 ? FORM_NATIVE : FORM_VOP3;
    bool is_short = encoding >= FORMAT_VOP1 && encoding <= FORMAT_VOPC;
    if (is_short && target_has(decoder->target, FEATURE_DPP) &&
        decoder->fields[FIELD_SRC0] == SOURCE_SDWA)
        return FORM_SDWA;
    if (is_short && target_has(decoder->target, FEATURE_DPP) &&
        decoder->fields[FIELD_SRC0] == SOURCE_DPP)
        return FORM_DPP;
    return FORM_NATIVE;
}

/* Finds the opcode and the form, and unpacks all fields. */
static bool identify(struct decoder *decoder)
{
    const struct target *target = decoder->target;
    struct inst *inst = decoder->inst;
    const struct layout *layout = layout_matching((uint32_t)decoder->bits, target->gfx);
    if (!layout)
        return false;
    layout_unpack(layout->pieces, target->gfx, decoder->bits, decoder->fields);
    inst->opcode = opcode_from_code(layout->format, decoder->fields[FIELD_OP], target);
    if (inst->opcode == OP_COUNT)
        return false;
    inst->form = form_of(decoder, layout->format);
    if (!inst_form_exists(target, inst->opcode, inst->form))
        return false;
    inst->size = 4 * layout->words;

    const struct layout *exact = layout_of(target, inst->opcode, inst->form);
    if (exact != layout) {
        memset(decoder->fields, 0, sizeof decoder->fields);
        layout_unpack(exact->pieces, target->gfx, decoder->bits, decoder->fields);
    }
    const struct piece *extension = layout_extension(inst->opcode, inst->form);
    if (extension) {
        inst->size = 8;
        decoder->fields[FIELD_SRC0] = 0;
        layout_unpack(extension, target->gfx, decoder->bits, decoder->fields);
    }
    if (inst->form == FORM_SDWA && !decoder->fields[FIELD_SD])
        decoder->fields[FIELD_SDST] = SGPR_VCC;
    return true;
}

/* Leaves an offset register in FIELD_SRC1, and marks src[1] as present. */
static void decode_scalar_offset(struct decoder *decoder)
{
    struct inst *inst = decoder->inst;
    enum gfx_level gfx = decoder->target->gfx;
    uint32_t *fields = decoder->fields;
    if (gfx == GFX7 && !fields[FIELD_IMM] && fields[FIELD_OFFSET] == SOURCE_LITERAL) {
        inst->form = FORM_SMRD_LITERAL;
        fields[FIELD_OFFSET] = take_literal(decoder);
        fields[FIELD_IMM] = true;
    }
    inst->memory.has_offset = fields[FIELD_IMM];
    if (fields[FIELD_IMM] && gfx < GFX8)
        inst->memory.offset = 4 * (int64_t)fields[FIELD_OFFSET];
    else if (fields[FIELD_IMM])
        inst->memory.offset = sign_extend(fields[FIELD_OFFSET], 21);
    else if (!fields[FIELD_SOE])
        fields[FIELD_SRC1] = fields[FIELD_OFFSET] & (gfx < GFX8 ? UINT8_MAX : INT8_MAX);
    if (fields[FIELD_SOE] || !fields[FIELD_IMM])
        inst->src[1].kind = OPERAND_SGPR;
}

static void decode_modifiers(struct decoder *decoder)
{
    struct inst *inst = decoder->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t *fields = decoder->fields;
    for (enum field field = FIRST_BYTE_FIELD; field < FIELD_COUNT; field++)
        if (fields[field])
            inst_set_field(inst, field, (uint8_t)fields[field]);
    inst->valu.dpp_control = (uint16_t)fields[FIELD_DPP_CONTROL];
    if (info->flags & (OPCODE_SIMM | OPCODE_BRANCH))
        inst->simm = (int16_t)fields[simm_field(inst->opcode)];
    if (inst->opcode == OP_v_interp_mov_f32)
        inst->interp.parameter = (uint8_t)fields[FIELD_SRC0];

    if (info->format == FORMAT_GLOBAL || info->format == FORMAT_SCRATCH) {
        inst->memory.offset = sign_extend(fields[FIELD_OFFSET], 13);
        inst->src[2].kind = fields[FIELD_SRC2] == SADDR_OFF ? OPERAND_NONE : OPERAND_SGPR;
    } else if (info->format == FORMAT_FLAT) {
        inst->memory.offset = get_bits(fields[FIELD_OFFSET], 11, 0);
    } else if (info->format != FORMAT_SMEM) {
        inst->memory.offset = fields[FIELD_OFFSET];
    } else if (info->src[1]) {
        decode_scalar_offset(decoder);
    }
}

static struct operand operand_of_code(struct decoder *decoder, uint32_t code)
{
    if (code >= SOURCE_VGPR)
        return vgpr_operand(code - SOURCE_VGPR, 0);
    if (code == SOURCE_LITERAL)
        return (struct operand){.kind = OPERAND_LITERAL, .value = take_literal(decoder)};
    return (struct operand){.kind = code < INLINE_ZERO ? OPERAND_SGPR : OPERAND_INLINE,
                            .value = code};
}

static struct operand stored_operand(struct decoder *decoder, const struct slot *slot)
{
    switch (slot->storage) {
    case STORED_AS_CODE:
        return operand_of_code(decoder, decoder->fields[slot->field]);
    case STORED_AS_VGPR:
        return vgpr_operand(decoder->fields[slot->field], 0);
    case STORED_AS_LITERAL:
        return operand_of_code(decoder, SOURCE_LITERAL);
    default:
        return sgpr_operand(SGPR_VCC, 0);
    }
}

static bool operand_exists(struct operand operand, enum gfx_level gfx)
{
    uint32_t end = operand.value + operand.dwords;
    if (operand.kind == OPERAND_SGPR)
        return scalar_file_at(operand.value, gfx) && end <= SGPR_HARDWARE_COUNT;
    if (operand.kind == OPERAND_VGPR)
        return end <= VGPR_HARDWARE_COUNT;
    return operand.kind == OPERAND_LITERAL || inline_exists(operand.value, gfx);
}

static bool decode_operands(struct decoder *decoder)
{
    struct signature signature = inst_signature(decoder->target, decoder->inst);
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        const struct slot *slot = &signature.slots[index];
        if (!slot->storage)
            continue;
        bool is_tied = slot->storage == IMPLIED_SAME;
        struct operand operand =
            stored_operand(decoder, is_tied ? &signature.slots[slot->field] : slot);
        operand.dwords = slot->dwords;
        if (!slot_accepts(decoder->inst->opcode, index, slot, operand) ||
            !operand_exists(operand, decoder->target->gfx))
            return false;
        if (index >= FIELD_SRC0 && !is_tied) {
            operand.neg = get_bit(decoder->fields[FIELD_NEG], index - FIELD_SRC0);
            operand.abs = get_bit(decoder->fields[FIELD_ABS], index - FIELD_SRC0);
            operand.sext = get_bit(decoder->fields[FIELD_SEXT], index - FIELD_SRC0);
        }
        inst_set_operand(decoder->inst, index, operand);
    }
    return true;
}

static bool decode_part(uint32_t selection, struct operand *operand)
{
    if (!operand->kind)
        return true;
    operand->part = selection < SDWA_SEL_DWORD ? selection + PART_BYTE0 : PART_DWORD;
    return selection <= SDWA_SEL_DWORD;
}

static bool decode_selections(struct decoder *decoder)
{
    struct inst *inst = decoder->inst;
    return decode_part(decoder->fields[FIELD_DST_SEL], &inst->dst) &&
           decode_part(decoder->fields[FIELD_SRC0_SEL], &inst->src[0]) &&
           decode_part(decoder->fields[FIELD_SRC1_SEL], &inst->src[1]) &&
           inst->valu.dst_unused <= UNUSED_PRESERVE;
}

bool isa_decode(const struct target *target, const void *bytes, size_t size, struct inst *inst)
{
    struct decoder decoder = {.target = target, .inst = inst};
    *inst = (struct inst){0};
    if (size < 4)
        return false;
    memcpy(&decoder.bits, bytes, MIN(size, sizeof decoder.bits));
    if (!identify(&decoder))
        return false;
    decode_modifiers(&decoder);
    if (inst->form == FORM_DPP && !dpp_control_exists(inst->valu.dpp_control))
        return false;
    if (inst->interp.parameter > INTERP_P0)
        return false;
    return decode_operands(&decoder) && (inst->form != FORM_SDWA || decode_selections(&decoder)) &&
           inst->size <= size;
}
