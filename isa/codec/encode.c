/* struct inst to machine words. What the layout has no place for is an error. */
#include "isa/codec.h"
#include "isa/codec/rules.h"
#include "util/bits.h"

struct encoder {
    const struct target *target;
    const struct inst *inst;
    uint32_t fields[FIELD_COUNT];
    bool has_literal;
    uint32_t literal;
};

static uint32_t put_literal(struct encoder *encoder, uint32_t literal)
{
    encoder->has_literal = true;
    encoder->literal = literal;
    return SOURCE_LITERAL;
}

/* A virtual register counts as register 0, so that the rest can still be checked. */
static uint32_t operand_code(struct encoder *encoder, struct operand operand, enum storage storage)
{
    if (operand.kind == OPERAND_LITERAL)
        return put_literal(encoder, operand.value);
    uint32_t number = operand_is_virtual(operand) ? 0 : operand.value;
    bool is_marked = operand.kind == OPERAND_VGPR && storage == STORED_AS_CODE;
    return is_marked ? SOURCE_VGPR + number : number;
}

static void encode_operands(struct encoder *encoder, const struct signature *signature)
{
    uint32_t *fields = encoder->fields;
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        const struct slot *slot = &signature->slots[index];
        struct operand operand = inst_operand(encoder->inst, index);
        if (slot->storage == STORED_AS_CODE || slot->storage == STORED_AS_VGPR)
            fields[slot->field] = operand_code(encoder, operand, slot->storage);
        else if (slot->storage == STORED_AS_LITERAL)
            put_literal(encoder, operand.value);
        if (index >= FIELD_SRC0) {
            fields[FIELD_NEG] |= (uint32_t)operand.neg << (index - FIELD_SRC0);
            fields[FIELD_ABS] |= (uint32_t)operand.abs << (index - FIELD_SRC0);
            fields[FIELD_SEXT] |= (uint32_t)operand.sext << (index - FIELD_SRC0);
        }
    }
}

static uint32_t selection_code(struct operand operand, enum form form)
{
    if (form != FORM_SDWA || !operand.kind)
        return operand.part;
    return operand.part == PART_DWORD ? SDWA_SEL_DWORD : operand.part - PART_BYTE0;
}

static void encode_selections(struct encoder *encoder)
{
    const struct inst *inst = encoder->inst;
    uint32_t *fields = encoder->fields;
    fields[FIELD_DST_SEL] = selection_code(inst->dst, inst->form);
    fields[FIELD_SRC0_SEL] = selection_code(inst->src[0], inst->form);
    fields[FIELD_SRC1_SEL] = selection_code(inst->src[1], inst->form);
    if (inst->form != FORM_SDWA || encoder->target->gfx != GFX9)
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (!inst->src[i].kind)
            fields[FIELD_SRC0 + i] = SOURCE_VGPR; /* leaves its scalar bit clear */
    fields[FIELD_SD] = !inst->dst.kind && inst->sdst.kind && inst->sdst.value != SGPR_VCC;
    if (!fields[FIELD_SD])
        fields[FIELD_SDST] = 0;
}

static void encode_scalar_offset(struct encoder *encoder)
{
    const struct inst *inst = encoder->inst;
    uint32_t *fields = encoder->fields;
    int64_t offset = inst->memory.offset;
    bool has_register = inst->src[1].kind;
    if (has_register && !inst->memory.has_offset && !offset) {
        fields[FIELD_OFFSET] = fields[FIELD_SRC1];
        fields[FIELD_SRC1] = 0;
        return;
    }
    fields[FIELD_SOE] = has_register;
    fields[FIELD_IMM] = true;
    if (encoder->target->gfx >= GFX8) {
        fields[FIELD_OFFSET] = get_bits((uint64_t)offset, 20, 0);
    } else if (offset / 4 <= UINT8_MAX && inst->form != FORM_SMRD_LITERAL) {
        fields[FIELD_OFFSET] = (uint32_t)(offset / 4);
    } else {
        fields[FIELD_OFFSET] = put_literal(encoder, (uint32_t)(offset / 4));
        fields[FIELD_IMM] = false;
    }
}

static void encode_modifiers(struct encoder *encoder)
{
    const struct inst *inst = encoder->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t *fields = encoder->fields;
    for (enum field field = FIRST_BYTE_FIELD; field < FIELD_COUNT; field++)
        fields[field] = inst_field(inst, field);
    fields[FIELD_DPP_CONTROL] = inst->valu.dpp_control;
    if (info->flags & (OPCODE_SIMM | OPCODE_BRANCH))
        fields[simm_field(inst->opcode)] = (uint16_t)inst->simm;
    if (inst->opcode == OP_v_interp_mov_f32)
        fields[FIELD_SRC0] = inst->interp.parameter;
    if (info->format == FORMAT_VOP3P && !info->src[2])
        fields[FIELD_OP_SEL_HI] |= 1 << 2; /* as LLVM does */

    if (info->format == FORMAT_GLOBAL || info->format == FORMAT_SCRATCH) {
        fields[FIELD_OFFSET] = get_bits((uint64_t)inst->memory.offset, 12, 0);
        if (!inst->src[2].kind)
            fields[FIELD_SRC2] = SADDR_OFF;
    } else if (info->format == FORMAT_SMEM && info->src[1]) {
        encode_scalar_offset(encoder);
    } else {
        fields[FIELD_OFFSET] = (uint32_t)inst->memory.offset;
    }
}

static bool refuse_leftovers(const struct encoder *encoder, const char *encoding,
                             struct error *error)
{
    for (enum field field = FIELD_COUNT; field-- > 0;)
        if (encoder->fields[field])
            return fail(error, STATUS_BAD_INPUT, "the %s encoding of %s cannot hold this %s",
                        encoding, encoder->target->gfx_name, field_name(field));
    return true;
}

static uint32_t encode(const struct target *target, const struct inst *inst,
                       uint32_t words[MAX_INST_WORDS], struct error *error)
{
    struct encoder encoder = {.target = target, .inst = inst};
    struct signature signature = inst_signature(target, inst);
    if (!inst_check_rules(target, inst, &signature, error))
        return 0;
    encode_operands(&encoder, &signature);
    encode_modifiers(&encoder);
    encode_selections(&encoder);
    encoder.fields[FIELD_OP] = inst->form == FORM_VOP3 ? opcode_vop3_code(inst->opcode, target)
                                                       : opcode_code(inst->opcode, target);

    const struct layout *layout = layout_of(target, inst->opcode, inst->form);
    const struct piece *extension = layout_extension(inst->opcode, inst->form);
    const char *encoding = layout->name;
    uint64_t bits = layout->match | (uint64_t)encoder.literal << 32;
    if (extension) {
        encoding = inst->form == FORM_SDWA ? "SDWA" : "DPP";
        bits |= layout_pack(extension, target->gfx, encoder.fields);
        encoder.fields[FIELD_SRC0] = inst->form == FORM_SDWA ? SOURCE_SDWA : SOURCE_DPP;
    }
    bits |= layout_pack(layout->pieces, target->gfx, encoder.fields);
    if (!refuse_leftovers(&encoder, encoding, error))
        return 0;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return layout->words + (extension || encoder.has_literal);
}

bool isa_validate(const struct target *target, const struct inst *inst, struct error *error)
{
    uint32_t words[MAX_INST_WORDS];
    return encode(target, inst, words, error);
}

uint32_t isa_encode(const struct target *target, const struct inst *inst,
                    uint32_t words[MAX_INST_WORDS], struct error *error)
{
    for (enum field index = 0; index < OPERAND_COUNT; index++)
        if (operand_is_virtual(inst_operand(inst, index)))
            return fail(error, STATUS_BAD_INPUT, "%s lies beyond the last register",
                        field_name(index));
    return encode(target, inst, words, error);
}
