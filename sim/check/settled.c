/* Lets most ALU instructions pass the checkers with one test. A register is settled once it is
 * known to be wholly defined and in no operation's hold. Only an instruction that names it can
 * change that for the worse, so only those registers are looked at again. */
#include "sim/check/shadow.h"

enum {
    SCC_BIT = SGPR_M0 + 1, /* an operand code that no register has */
    FIRST_VGPR_BIT = SGPR_HARDWARE_COUNT,
    BIT_COUNT = 8 * sizeof(struct register_bits),
};

static void name_bit(struct op *op, uint32_t bit)
{
    op->named.words[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void name_operand(struct op *op, struct operand operand)
{
    const bool is_vgpr = operand.kind == OPERAND_VGPR;
    const uint32_t first = operand.value + (is_vgpr ? FIRST_VGPR_BIT : 0);

    if (!is_vgpr && operand.kind != OPERAND_SGPR)
        return;
    for (uint32_t bit = first; bit < first + operand.dwords; bit++) {
        if (bit < (is_vgpr ? BIT_COUNT : FIRST_VGPR_BIT) && bit != SCC_BIT)
            name_bit(op, bit);
        else
            op->only_computes = false;
    }
}

void check_prepare(struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    const bool is_alu = format_is_salu(info->format) || format_is_valu(info->format);
    const bool indexes =
        info->flags & (OPCODE_READS_M0 | OPCODE_WRITES_M0) && !(info->flags & OPCODE_INTERP);

    op->only_computes =
        is_alu && !indexes && inst->opcode != OP_s_waitcnt && inst->opcode != OP_s_endpgm;
    name_operand(op, inst->dst);
    name_operand(op, inst->sdst);
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        name_operand(op, inst->src[i]);
    if (info->flags & (OPCODE_READS_SCC | OPCODE_WRITES_SCC))
        name_bit(op, SCC_BIT);
    if (info->flags & OPCODE_READS_VCC)
        name_operand(op, sgpr_operand(SGPR_VCC, 2));
    if (info->flags & OPCODE_WRITES_EXEC || info->format == FORMAT_EXP || inst->memory.gds)
        name_operand(op, sgpr_operand(SGPR_EXEC, 2));
}

static bool has_settled(const struct wave_check *check, uint32_t bit)
{
    if (bit == SCC_BIT)
        return !check->undefined.scc;

    const bool is_vgpr = bit >= FIRST_VGPR_BIT;
    const uint32_t number = bit % FIRST_VGPR_BIT;
    const struct register_claims *claims =
        &(is_vgpr ? check->waits.vgprs : check->waits.sgprs)[number];
    return !(is_vgpr ? check->undefined.vgprs[number] : check->undefined.sgprs[number]) &&
           !claim_stands(&check->waits, claims->writer) &&
           !claim_stands(&check->waits, claims->reader);
}

void settle_registers(struct wave_check *check, const struct op *op)
{
    for (uint32_t word = 0; word < COUNT_OF(op->named.words); word++) {
        uint64_t settled = check->settled.words[word] & ~op->named.words[word];
        foreach_bit (bit, op->named.words[word])
            settled |= (uint64_t)has_settled(check, 64 * word + (uint32_t)bit) << bit;
        check->settled.words[word] = settled;
    }
}
