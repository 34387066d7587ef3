#include "tests/isa/sample.h"

#include "isa/asm/syntax.h"
#include "isa/codec.h"
#include "isa/codec/registers.h"
#include "isa/fields.h"
#include "tests/support/test.h"
#include "util/array.h"

enum { INLINE_INTEGERS = 81, INLINE_OTHERS = INLINE_LDS_DIRECT + 1 - INLINE_SHARED_BASE };

static bool chance(struct random *random, uint32_t one_in)
{
    return random_below(random, one_in) == 0;
}

static struct operand sample_constant(const struct target *target, enum operand_kind kind,
                                      enum operand_type type, struct random *random)
{
    for (;;) {
        uint32_t code = chance(random, 2)
                            ? INLINE_ZERO + random_below(random, INLINE_INTEGERS)
                            : INLINE_SHARED_BASE + random_below(random, INLINE_OTHERS);
        uint32_t literal = (uint32_t)random_next(random) >> (type_is_16bit(type) ? 16 : 0);
        if (kind == OPERAND_INLINE && inline_exists(code, target->gfx))
            return (struct operand){code, kind};
        if (kind == OPERAND_LITERAL &&
            !inline_find(literal_value(literal, type), type, target->gfx, &code))
            return (struct operand){literal, kind};
    }
}

static struct operand sample_operand(const struct target *target, const struct slot *slot,
                                     enum operand_type type, struct random *random)
{
    enum operand_kind kind = chance(random, 2) ? OPERAND_VGPR : OPERAND_NONE;
    while (!get_bit(slot->accepts, kind))
        kind = random_below(random, OPERAND_LITERAL + 1);
    struct operand operand =
        vgpr_operand(random_below(random, VGPR_HARDWARE_COUNT + 1 - slot->dwords), 0);
    if (slot->storage == IMPLIED_VCC) {
        operand = sgpr_operand(SGPR_VCC, 0);
    } else if (kind == OPERAND_SGPR) {
        uint32_t alignment = MIN(slot->dwords, 4);
        operand =
            sgpr_operand(random_below(random, SGPR_HARDWARE_COUNT) / alignment * alignment, 0);
    } else if (kind != OPERAND_VGPR) {
        operand = sample_constant(target, kind, type, random);
    }
    operand.dwords = slot->dwords;
    return operand;
}

static void sample_operands(const struct target *target, struct inst *inst, struct random *random)
{
    struct signature signature = inst_signature(target, inst);
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        const struct slot *slot = &signature.slots[index];
        struct operand operand = {0};
        if (slot->storage)
            operand = sample_operand(target, slot, inst_operand_type(inst, index), random);
        inst_set_operand(inst, index, operand);
    }
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        struct operand operand = inst_operand(inst, index);
        if (signature.slots[index].storage == IMPLIED_SAME)
            operand.value = inst_operand(inst, signature.slots[index].field).value;
        inst_set_operand(inst, index, operand);
    }
}

/* What decides the operands, and what cannot be changed alone. */
static struct inst sample_shape(enum opcode op, enum form form, struct random *random)
{
    const struct opcode_info *info = opcode_info(op);
    struct inst inst = {.opcode = op, .form = form};
    bool is_buffer = (info->format == FORMAT_MUBUF || info->format == FORMAT_MTBUF) && info->bytes;
    inst.memory.gds = info->access & ACCESS_GDS;
    inst.memory.lds = op == OP_buffer_store_lds_dword || (info->dst && chance(random, 8));
    inst.memory.glc = info->dst && info->format != FORMAT_DS && chance(random, 3);
    inst.memory.tfe = info->dst && chance(random, 8);
    inst.memory.offen = is_buffer && chance(random, 3);
    inst.memory.idxen = is_buffer && chance(random, 3);
    inst.memory.addr64 = is_buffer && chance(random, 4);
    if (info->format == FORMAT_MIMG) {
        inst.memory.dmask = random_below(random, 16);
        inst.memory.d16 = chance(random, 4);
    }
    if (info->format == FORMAT_EXP) {
        inst.export.compr = chance(random, 2);
        inst.export.enable =
            inst.export.compr ? (random_below(random, 8) & 5) * 3 : random_below(random, 16);
    }
    if (format_is_flat(info->format))
        inst.src[2].kind = chance(random, 2);
    if (info->format == FORMAT_SMEM) {
        inst.src[1].kind = chance(random, 2);
        inst.memory.has_offset = info->src[1] && (!inst.src[1].kind || chance(random, 2));
    }
    if (form == FORM_DPP)
        inst.valu.dpp_control = random_below(random, DPP_ROW_BCAST31 + 1);
    return inst;
}

/* Changes one thing that leaves the operands as they are. */
static void vary(struct inst *inst, struct random *random)
{
    static const enum field flags[] = {
        FIELD_CLAMP, FIELD_BOUND_CTRL, FIELD_HIGH, FIELD_GLC, FIELD_SLC,  FIELD_GDS, FIELD_UNORM,
        FIELD_DA,    FIELD_R128,       FIELD_A16,  FIELD_LWE, FIELD_DONE, FIELD_VM};
    static const enum field numbers[] = {
        FIELD_OMOD,     FIELD_DST_UNUSED, FIELD_OP_SEL,    FIELD_OP_SEL_HI, FIELD_NEG_HI,
        FIELD_ROW_MASK, FIELD_BANK_MASK,  FIELD_ATTRIBUTE, FIELD_CHANNEL,   FIELD_OFFSET1,
        FIELD_DFMT,     FIELD_NFMT,       FIELD_TARGET};
    struct operand *src = &inst->src[random_below(random, 3)];
    int64_t bits = (int64_t)random_next(random) >> (40 + random_below(random, 24));
    switch (random_below(random, 12)) {
    case 0:
        src->neg = src->kind;
        break;
    case 1:
        src->abs = src->kind;
        break;
    case 2:
        src->sext = src->kind;
        break;
    case 3:
        src = chance(random, 3) ? &inst->dst : src;
        src->part = src->kind ? random_below(random, PART_WORD1 + 1) : 0;
        break;
    case 4:
        inst->memory.offset = chance(random, 2) ? bits * 4 : bits;
        break;
    case 5:
        inst->simm = opcode_has(inst->opcode, OPCODE_SIMM | OPCODE_BRANCH) ? (int16_t)bits : 0;
        if (inst->opcode == OP_s_waitcnt)
            inst->simm &= 0xf7f;
        if (inst->opcode == OP_v_interp_mov_f32)
            inst->interp.parameter = bits & 3;
        break;
    case 6:
    case 7:
    case 8:
        inst_set_field(inst, flags[random_below(random, COUNT_OF(flags))], true);
        break;
    default:
        inst_set_field(inst, numbers[random_below(random, COUNT_OF(numbers))],
                       (uint8_t)(bits & low_mask(random_below(random, 9))));
    }
}

struct inst sample_inst(const struct target *target, enum opcode op, enum form form,
                        struct random *random)
{
    struct error error;
    struct inst inst;
    uint32_t tries = 0;
    do {
        REQUIRE(tries++ < 5000, "no %s is valid: %s", opcode_info(op)->name, error.message);
        inst = sample_shape(op, form, random);
        sample_operands(target, &inst, random);
    } while (!isa_validate(target, &inst, &error) || !llvm_can_write(target, &inst));

    for (uint32_t changes = random_below(random, 30); changes > 0; changes--) {
        struct inst varied = inst;
        vary(&varied, random);
        if (isa_validate(target, &varied, &error) && llvm_can_write(target, &varied))
            inst = varied;
    }
    return inst;
}
