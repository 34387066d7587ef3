/* The operands of each format, for the decoder, the encoder, the validator and the syntax. */
#include "isa/codec/signature.h"

#include "isa/codec.h"
#include "isa/fields.h"

enum {
    ACCEPT_SHORT_SCALAR = ACCEPT_SGPR | ACCEPT_INLINE,
    ACCEPT_SCALAR = ACCEPT_SHORT_SCALAR | ACCEPT_LITERAL,
};

static const char *const source_roles[] = {"src0", "src1", "src2", "src3"};

static struct slot slot(const char *role, enum storage storage, enum field field, uint32_t accepts,
                        uint32_t dwords)
{
    return dwords ? (struct slot){role, storage, field, accepts, dwords} : (struct slot){0};
}

static struct slot sgprs(const char *role, enum field field, uint32_t dwords)
{
    return slot(role, STORED_AS_CODE, field, ACCEPT_SGPR, dwords);
}

static struct slot vgprs(const char *role, enum field field, uint32_t dwords)
{
    return slot(role, STORED_AS_VGPR, field, ACCEPT_VGPR, dwords);
}

static struct slot vcc(const char *role)
{
    return slot(role, IMPLIED_VCC, 0, ACCEPT_SGPR, 2);
}

static void salu_slots(const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    slots[FIELD_DST] = sgprs("the destination", FIELD_DST, type_dwords(info->dst));
    for (uint32_t i = 0; i < 2; i++)
        slots[FIELD_SRC0 + i] = slot(source_roles[i], STORED_AS_CODE, FIELD_SRC0 + i, ACCEPT_SCALAR,
                                     type_dwords(info->src[i]));
    if (inst->opcode == OP_s_setreg_imm32_b32)
        slots[FIELD_SRC0] = slot("the value", STORED_AS_LITERAL, 0, ACCEPT_LITERAL, 1);
    else if (info->flags & OPCODE_READS_DST)
        slots[FIELD_SRC0] = slot("src0", IMPLIED_SAME, FIELD_DST, ACCEPT_SGPR, 1);
    else if (info->format == FORMAT_SOPK)
        slots[FIELD_SRC0] = sgprs("src0", FIELD_DST, type_dwords(info->src[0]));
}

static void smem_slots(const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    if (!info->atomic)
        slots[FIELD_DST] = sgprs("the destination", FIELD_DST, type_dwords(info->dst));
    else if (inst->memory.glc)
        slots[FIELD_DST] =
            slot("the result", IMPLIED_SAME, FIELD_SRC2, ACCEPT_SGPR, type_dwords(info->dst));
    slots[FIELD_SRC0] = sgprs("the base", FIELD_SRC0, type_dwords(info->src[0]));
    if (inst->src[1].kind)
        slots[FIELD_SRC1] = sgprs("the offset", FIELD_SRC1, type_dwords(info->src[1]));
    slots[FIELD_SRC2] = sgprs("the data", FIELD_DST, type_dwords(info->src[2]));
}

/* The sources that must be of one kind whatever the form; 0 for the rest. */
static uint32_t restricted_source(enum opcode op, uint32_t index)
{
    const struct opcode_info *info = opcode_info(op);
    if (info->src[index] == TYPE_MASK)
        return ACCEPT_SGPR;
    if (op == OP_v_writelane_b32)
        return index == 0 ? ACCEPT_SCALAR : ACCEPT_SHORT_SCALAR;
    if (op == OP_v_readlane_b32 && index == 1)
        return ACCEPT_SHORT_SCALAR;
    bool vector_only = info->flags & (OPCODE_INTERP | OPCODE_SCALAR_DST) ||
                       info->src[index] == TYPE_B128 || op == OP_v_swap_b32 ||
                       op == OP_v_movrels_b32 || op == OP_v_movrelsd_b32;
    return vector_only ? ACCEPT_VGPR : 0;
}

static struct slot valu_source(const struct target *target, const struct inst *inst, uint32_t index,
                               enum format encoding)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const char *role = source_roles[index];
    uint32_t dwords = type_dwords(info->src[index]);
    uint32_t restricted = restricted_source(inst->opcode, index);
    bool is_long = encoding == FORMAT_VOP3 || encoding == FORMAT_VOP3P;
    enum field field = FIELD_SRC0 + index;

    if (!dwords)
        return (struct slot){0};
    if (index == 2 && info->flags & OPCODE_READS_DST)
        return slot(role, IMPLIED_SAME, FIELD_DST, ACCEPT_VGPR, dwords);
    if (info->src[index] == TYPE_MASK && (!is_long || index == 3))
        return vcc(role);
    if (info->flags & (index == 1 ? OPCODE_K_SRC1 : index == 2 ? OPCODE_K_SRC2 : 0))
        return slot("the constant", STORED_AS_LITERAL, 0, ACCEPT_LITERAL, dwords);
    if (is_long || (inst->form == FORM_SDWA && target->gfx == GFX9)) {
        uint32_t accepts = restricted ? restricted : ACCEPT_VGPR | ACCEPT_SCALAR;
        return slot(role, STORED_AS_CODE, field, accepts & ~ACCEPT_LITERAL, dwords);
    }
    if (inst->form != FORM_NATIVE || encoding == FORMAT_VINTRP)
        return vgprs(role, field, dwords);
    if (index == 0 || restricted)
        return slot(role, STORED_AS_CODE, field,
                    restricted ? restricted : ACCEPT_VGPR | ACCEPT_SCALAR, dwords);
    return vgprs(role, FIELD_SRC1, dwords);
}

static void valu_slots(const struct target *target, const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    enum format encoding =
        inst->form == FORM_VOP3 ? FORMAT_VOP3 : opcode_format(inst->opcode, target);
    if (info->flags & OPCODE_SCALAR_DST)
        slots[FIELD_DST] = sgprs("the destination", FIELD_DST, 1);
    else
        slots[FIELD_DST] = vgprs("the destination", FIELD_DST, type_dwords(info->dst));

    const char *role = info->dst ? "the carry out" : "the destination";
    if (info->sdst && encoding == FORMAT_VOP3)
        slots[FIELD_SDST] = sgprs(role, info->dst ? FIELD_SDST : FIELD_DST, 2);
    else if (encoding == FORMAT_VOPC && inst->form == FORM_SDWA && target->gfx == GFX9)
        slots[FIELD_SDST] = sgprs(role, FIELD_SDST, 2);
    else if (info->sdst)
        slots[FIELD_SDST] = vcc(role);

    for (uint32_t i = 0; i < 4; i++)
        slots[FIELD_SRC0 + i] = valu_source(target, inst, i, encoding);
}

static void ds_slots(const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    slots[FIELD_DST] = vgprs("the destination", FIELD_DST, type_dwords(info->dst));
    slots[FIELD_SRC0] = vgprs("the address", FIELD_SRC0, type_dwords(info->src[0]));
    slots[FIELD_SRC1] = vgprs("data0", FIELD_SRC1, type_dwords(info->src[1]));
    slots[FIELD_SRC2] = vgprs("data1", FIELD_SRC2, type_dwords(info->src[2]));
}

uint32_t inst_data_dwords(const struct target *target, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    bool packs_d16 = target_has(target, FEATURE_PACKED_D16);
    if (info->format == FORMAT_MIMG) {
        uint32_t count = info->access & ACCESS_GATHER ? 4 : MAX(count_bits(inst->memory.dmask), 1);
        return inst->memory.d16 && packs_d16 ? (count + 1) / 2 : count;
    }
    if (info->access & ACCESS_FORMAT && !packs_d16)
        return info->bytes / 4;
    return type_dwords(info->src[1] ? info->src[1] : info->dst);
}

uint32_t inst_least_address_dwords(const struct inst *inst)
{
    uint32_t extras = ACCESS_OFFSET | ACCESS_BIAS | ACCESS_COMPARE | ACCESS_DERIV;
    return 1 + count_bits(opcode_info(inst->opcode)->access & extras);
}

/* Buffers and images have one field for the data, whichever way it goes. */
static void vdata_slots(const struct target *target, const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t dwords = inst_data_dwords(target, inst);
    if (info->src[1])
        slots[FIELD_SRC1] = vgprs("the data", FIELD_SRC1,
                                  dwords + (info->format == FORMAT_MIMG && inst->memory.tfe));
    else if (info->dst && !inst->memory.lds)
        slots[FIELD_DST] = vgprs("the destination", FIELD_SRC1, dwords + inst->memory.tfe);
    if (info->atomic && inst->memory.glc) {
        bool compares = info->atomic == ATOMIC_CMPSWAP || info->atomic == ATOMIC_FCMPSWAP;
        slots[FIELD_DST] = slot("the result", IMPLIED_SAME, FIELD_SRC1, ACCEPT_VGPR,
                                compares ? (dwords + 1) / 2 : dwords);
    }
}

static void buffer_slots(const struct target *target, const struct inst *inst, struct slot *slots)
{
    const struct memory_fields *memory = &inst->memory;
    if (!opcode_info(inst->opcode)->bytes)
        return;
    vdata_slots(target, inst, slots);
    slots[FIELD_SRC0] =
        vgprs("the address", FIELD_SRC0, memory->addr64 ? 2 : memory->idxen + memory->offen);
    slots[FIELD_SRC2] = sgprs("the descriptor", FIELD_SRC2, 4);
    slots[FIELD_SRC3] = slot("soffset", STORED_AS_CODE, FIELD_SRC3, ACCEPT_SHORT_SCALAR, 1);
}

static void image_slots(const struct target *target, const struct inst *inst, struct slot *slots)
{
    uint32_t address = inst->src[0].dwords;
    bool is_short = inst->memory.r128 && inst->src[2].dwords == 4;
    vdata_slots(target, inst, slots);
    slots[FIELD_SRC0] =
        vgprs("the address", FIELD_SRC0, MAX(address, inst_least_address_dwords(inst)));
    slots[FIELD_SRC2] = sgprs("the descriptor", FIELD_SRC2, is_short ? 4 : 8);
    if (opcode_info(inst->opcode)->access & ACCESS_SAMPLER)
        slots[FIELD_SRC3] = sgprs("the sampler", FIELD_SRC3, 4);
}

static void flat_slots(const struct inst *inst, struct slot *slots)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t address = info->format == FORMAT_SCRATCH ? 1 : 2;
    bool has_saddr = info->format != FORMAT_FLAT && inst->src[2].kind;
    if (info->atomic ? inst->memory.glc : !inst->memory.lds)
        slots[FIELD_DST] = vgprs("the destination", FIELD_DST, type_dwords(info->dst));
    slots[FIELD_SRC0] = vgprs("the address", FIELD_SRC0, address - has_saddr);
    slots[FIELD_SRC1] = vgprs("the data", FIELD_SRC1, type_dwords(info->src[1]));
    slots[FIELD_SRC2] = sgprs("saddr", FIELD_SRC2, has_saddr ? address : 0);
}

static void export_slots(const struct inst *inst, struct slot *slots)
{
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t channels = inst->export.compr ? 3 << 2 * i : 1 << i;
        if (inst->export.enable & channels)
            slots[FIELD_SRC0 + i] = vgprs(source_roles[i], FIELD_SRC0 + i, 1);
    }
}

struct signature inst_signature(const struct target *target, const struct inst *inst)
{
    struct signature signature = {0};
    enum format format = opcode_info(inst->opcode)->format;
    if (format_is_salu(format))
        salu_slots(inst, signature.slots);
    else if (format_is_valu(format))
        valu_slots(target, inst, signature.slots);
    else if (format_is_flat(format))
        flat_slots(inst, signature.slots);
    else if (format == FORMAT_SMEM)
        smem_slots(inst, signature.slots);
    else if (format == FORMAT_DS)
        ds_slots(inst, signature.slots);
    else if (format == FORMAT_MIMG)
        image_slots(target, inst, signature.slots);
    else if (format == FORMAT_EXP)
        export_slots(inst, signature.slots);
    else
        buffer_slots(target, inst, signature.slots);
    return signature;
}

bool slot_accepts(enum opcode op, enum field index, const struct slot *slot, struct operand operand)
{
    if (operand.kind != OPERAND_INLINE || operand.value != INLINE_LDS_DIRECT)
        return get_bit(slot->accepts, operand.kind);
    bool is_vector = slot->accepts & ACCEPT_VGPR && slot->storage == STORED_AS_CODE;
    bool takes_data = slot->accepts & ACCEPT_INLINE || opcode_has(op, OPCODE_SCALAR_DST);
    return index == FIELD_SRC0 && is_vector && takes_data && slot->dwords == 1;
}

enum field simm_field(enum opcode op)
{
    enum format format = opcode_info(op)->format;
    return format == FORMAT_SMEM ? FIELD_DST : format == FORMAT_SOPC ? FIELD_SRC1 : FIELD_SIMM;
}

static bool can_be_extended(const struct target *target, enum opcode op)
{
    const struct opcode_info *info = opcode_info(op);
    bool is_short = info->format >= FORMAT_VOP1 && info->format <= FORMAT_VOPC;
    bool is_wide = type_dwords(info->dst) > 1 || type_dwords(info->src[0]) > 1;
    return target_has(target, FEATURE_DPP) && is_short && !is_wide && op != OP_v_clrexcp &&
           !(info->flags & (OPCODE_ONE_FORM | OPCODE_READS_M0));
}

bool inst_form_exists(const struct target *target, enum opcode op, enum form form)
{
    enum format format = opcode_format(op, target);
    switch (form) {
    case FORM_VOP3:
        if (format == FORMAT_VINTRP)
            return target->gfx >= GFX8;
        return format == FORMAT_VOP3 ||
               (format >= FORMAT_VOP1 && format <= FORMAT_VOPC && !opcode_has(op, OPCODE_ONE_FORM));
    case FORM_SDWA:
        return can_be_extended(target, op) &&
               !(target->gfx == GFX9 && opcode_has(op, OPCODE_READS_DST));
    case FORM_DPP:
        return can_be_extended(target, op);
    case FORM_SMRD_LITERAL:
        return format == FORMAT_SMEM && target->gfx == GFX7;
    default:
        return true;
    }
}

bool source_takes_float_modifiers(enum opcode op, uint32_t index)
{
    if (index == 2 && opcode_has(op, OPCODE_READS_DST))
        return false;
    return type_is_float(opcode_info(op)->src[index]) || (op == OP_v_cndmask_b32 && index < 2);
}

struct operand inst_operand(const struct inst *inst, enum field index)
{
    if (index >= FIELD_SRC0)
        return inst->src[index - FIELD_SRC0];
    return index == FIELD_DST ? inst->dst : inst->sdst;
}

void inst_set_operand(struct inst *inst, enum field index, struct operand operand)
{
    if (index >= FIELD_SRC0)
        inst->src[index - FIELD_SRC0] = operand;
    else
        *(index == FIELD_DST ? &inst->dst : &inst->sdst) = operand;
}

enum operand_type inst_operand_type(const struct inst *inst, enum field index)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    if (index >= FIELD_SRC0)
        return info->src[index - FIELD_SRC0];
    return index == FIELD_DST ? info->dst : info->sdst;
}
