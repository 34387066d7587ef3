#include "sim/engine/fast/peephole.h"

#include "sim/core/cfg.h"
#include "sim/exec/salu/operand.h"

static bool has_opcode(const struct op *op, enum opcode opcode)
{
    return op->valid && op->inst.opcode == opcode;
}

bool op_only_waits(const struct op *op)
{
    return has_opcode(op, OP_s_waitcnt) || has_opcode(op, OP_s_nop);
}

static bool same_registers(struct operand a, struct operand b)
{
    return a.kind == b.kind && a.value == b.value && a.dwords == b.dwords;
}

/* Of the special registers, only VCC is ever left unwritten. */
static bool carry_is_dead(const struct target *target, const struct op *op, enum code_use use)
{
    const struct operand carry = op->inst.sdst;
    const bool is_special =
        carry.value + carry.dwords > SGPR_FLAT_SCRATCH_GFX8 && carry.value < SGPR_HARDWARE_COUNT;

    return (!is_special || carry.value == SGPR_VCC) &&
           !cfg_is_live_after(target, op, carry, use != CODE_LAUNCHED);
}

static bool is_plain(const struct op *op, enum opcode opcode)
{
    const struct inst *inst = &op->inst;
    return has_opcode(op, opcode) && inst->form <= FORM_VOP3 && !inst_has_modifiers(inst) &&
           !alu_reads_status(inst);
}

/* The two halves of a 64-bit addition, as compilers write it. */
static bool adds_pair(const struct target *target, const struct op *op, enum code_use use)
{
    const struct inst *low = &op[0].inst, *high = &op[1].inst;

    if (!is_plain(op, OP_v_add_co_u32) || !is_plain(op + 1, OP_v_addc_co_u32))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (operands_overlap(high->src[i], low->dst) || operands_overlap(high->src[i], low->sdst))
            return false;
    return high->dst.value == low->dst.value + 1 && same_registers(high->src[2], low->sdst) &&
           same_registers(high->sdst, low->sdst) && carry_is_dead(target, op + 1, use);
}

/* An addition with a carry has no room for an SGPR, so compilers move the high half of a base
 * address into the register that the sum will replace. */
static bool moves_into_pair(const struct target *target, const struct op *op)
{
    const struct operand moved = op->inst.dst;

    return is_plain(op, OP_v_mov_b32) && op->inst.src[0].kind != OPERAND_VGPR &&
           op[1].peephole == PEEPHOLE_ADD_PAIR && !inst_reads(target, &op[1].inst, moved) &&
           same_registers(op[2].inst.dst, moved);
}

enum peephole peephole_at(const struct target *target, const struct op *op, enum code_use use)
{
    if (moves_into_pair(target, op))
        return PEEPHOLE_MOVED_PAIR;
    if (adds_pair(target, op, use))
        return PEEPHOLE_ADD_PAIR;
    bool carries = has_opcode(op, OP_v_add_co_u32) || has_opcode(op, OP_v_sub_co_u32) ||
                   has_opcode(op, OP_v_subrev_co_u32);
    return carries && carry_is_dead(target, op, use) ? PEEPHOLE_DEAD_CARRY : PEEPHOLE_NONE;
}
