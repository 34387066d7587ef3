#include "sim/engine/fast/peephole.h"

#include "isa/hazard.h"
#include "sim/exec/salu/control.h"
#include "sim/exec/salu/operand.h"

enum { MAX_LOOK_AHEAD = 64 };

/* A search for a read of a lane mask, along every way that a wave can go. */
struct search {
    struct operand mask;
    enum code_use use;
    uint32_t ops_left;
};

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

/* Whether it goes on to the next op, and touches no SGPR that its operands do not name. */
static bool is_straightforward(const struct op *op)
{
    return op_only_waits(op) || has_opcode(op, OP_s_barrier) ||
           (op->valid && !control_handler(op->inst.opcode) && !alu_reads_status(&op->inst) &&
            !opcode_has(op->inst.opcode, OPCODE_KEEPS_DST));
}

static bool branches_on_scc_or_exec(const struct op *op)
{
    return has_opcode(op, OP_s_cbranch_scc0) || has_opcode(op, OP_s_cbranch_scc1) ||
           has_opcode(op, OP_s_cbranch_execz) || has_opcode(op, OP_s_cbranch_execnz);
}

static bool reads(const struct op *op, struct operand registers)
{
    for (size_t i = 0; i < COUNT_OF(op->inst.src); i++)
        if (operands_overlap(op->inst.src[i], registers))
            return true;
    return false;
}

/* Every run of code ends in an op that is not valid, which stops the search. */
static bool is_dead_at(struct search *search, const struct op *op)
{
    while (op && search->ops_left) {
        search->ops_left--;
        if (has_opcode(op, OP_s_endpgm))
            return search->use == CODE_LAUNCHED;
        if (has_opcode(op, OP_s_branch)) {
            op = op->branch_target;
        } else if (branches_on_scc_or_exec(op)) {
            op = is_dead_at(search, op->branch_target) ? op + 1 : NULL;
        } else if (!is_straightforward(op) || reads(op, search->mask)) {
            return false;
        } else if (same_registers(op->inst.sdst, search->mask) ||
                   same_registers(op->inst.dst, search->mask)) {
            return true;
        } else {
            op++;
        }
    }
    return false;
}

/* Whether nothing reads the lane mask that `writer` writes. Of the special registers, all but VCC
 * are read without being named. */
static bool mask_is_dead(const struct op *writer, enum code_use use)
{
    struct search search = {writer->inst.sdst, use, MAX_LOOK_AHEAD};
    const uint32_t first = search.mask.value, end = first + search.mask.dwords;
    const bool is_special = end > SGPR_FLAT_SCRATCH_GFX8 && first < SGPR_HARDWARE_COUNT;

    return (!is_special || first == SGPR_VCC) && is_dead_at(&search, writer + 1);
}

static bool is_plain(const struct op *op, enum opcode opcode)
{
    const struct inst *inst = &op->inst;
    return has_opcode(op, opcode) && inst->form <= FORM_VOP3 && !inst_has_modifiers(inst) &&
           !alu_reads_status(inst);
}

/* The two halves of a 64-bit addition, as compilers write it. */
static bool adds_pair(const struct op *op, enum code_use use)
{
    const struct inst *low = &op[0].inst, *high = &op[1].inst;

    if (!is_plain(op, OP_v_add_co_u32) || !is_plain(op + 1, OP_v_addc_co_u32))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (operands_overlap(high->src[i], low->dst) || operands_overlap(high->src[i], low->sdst))
            return false;
    return high->dst.value == low->dst.value + 1 && same_registers(high->src[2], low->sdst) &&
           same_registers(high->sdst, low->sdst) && mask_is_dead(op + 1, use);
}

/* An addition with a carry has no room for an SGPR, so compilers move the high half of a base
 * address into the register that the sum will replace. */
static bool moves_into_pair(const struct op *op)
{
    const struct operand moved = op->inst.dst;

    return is_plain(op, OP_v_mov_b32) && op->inst.src[0].kind != OPERAND_VGPR &&
           op[1].saving == SAVING_ADD_PAIR && !reads(op + 1, moved) &&
           same_registers(op[2].inst.dst, moved);
}

enum op_saving saving_of(const struct op *op, enum code_use use)
{
    if (moves_into_pair(op))
        return SAVING_MOVED_PAIR;
    if (adds_pair(op, use))
        return SAVING_ADD_PAIR;
    bool carries = has_opcode(op, OP_v_add_co_u32) || has_opcode(op, OP_v_sub_co_u32) ||
                   has_opcode(op, OP_v_subrev_co_u32);
    return carries && mask_is_dead(op, use) ? SAVING_DEAD_CARRY : SAVING_NONE;
}
