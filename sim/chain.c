#include "sim/chain.h"

#include "sim/scalar/control.h"
#include "sim/scalar/operand.h"

enum {
    MAX_CHAIN_OPS = 256, /* a build without tail calls keeps a frame for each */
    MAX_LOOK_AHEAD = 32,
};

static bool only_waits(const struct op *op)
{
    return op->valid && (op->inst.opcode == OP_s_waitcnt || op->inst.opcode == OP_s_nop);
}

static bool overlap(struct operand a, struct operand b)
{
    return a.kind == b.kind && a.value < b.value + b.dwords && b.value < a.value + a.dwords;
}

static bool same_registers(struct operand a, struct operand b)
{
    return a.kind == b.kind && a.value == b.value && a.dwords == b.dwords;
}

/* Whether it goes on to the next op, and touches no SGPR that its operands do not name. */
static bool is_straightforward(const struct op *op)
{
    return only_waits(op) ||
           (op->valid && !control_handler(op->inst.opcode) && !alu_reads_status(&op->inst) &&
            !opcode_has(op->inst.opcode, OPCODE_KEEPS_DST));
}

/* Whether the lane mask that `writer` writes is sure to be overwritten before it is read. */
static bool mask_is_dead(const struct op *writer)
{
    const struct operand mask = writer->inst.sdst;

    if (mask.value > SGPR_VCC && mask.value < SGPR_HARDWARE_COUNT)
        return false; /* M0 and EXEC are read without being named */
    for (const struct op *op = writer + 1; op <= writer + MAX_LOOK_AHEAD && is_straightforward(op);
         op++) {
        for (size_t i = 0; i < COUNT_OF(op->inst.src); i++)
            if (overlap(op->inst.src[i], mask))
                return false;
        if (same_registers(op->inst.sdst, mask) || same_registers(op->inst.dst, mask))
            return true;
    }
    return false;
}

static bool is_plain(const struct op *op, enum opcode opcode)
{
    const struct inst *inst = &op->inst;
    return op->valid && inst->opcode == opcode && inst->form <= FORM_VOP3 && !inst->valu.clamp &&
           !alu_reads_status(inst);
}

/* The two halves of a 64-bit addition, as compilers write it. */
static bool adds_pair(const struct op *op)
{
    const struct inst *low = &op[0].inst, *high = &op[1].inst;

    if (!is_plain(op, OP_v_add_co_u32) || !is_plain(op + 1, OP_v_addc_co_u32))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (overlap(high->src[i], low->dst) || overlap(high->src[i], low->sdst))
            return false;
    return high->dst.value == low->dst.value + 1 && same_registers(high->src[2], low->sdst) &&
           same_registers(high->sdst, low->sdst) && mask_is_dead(op + 1);
}

static enum op_saving saving_of(const struct op *op)
{
    if (adds_pair(op))
        return SAVING_ADD_PAIR;
    bool carries =
        op->valid && (op->inst.opcode == OP_v_add_co_u32 || op->inst.opcode == OP_v_sub_co_u32 ||
                      op->inst.opcode == OP_v_subrev_co_u32);
    return carries && mask_is_dead(op) ? SAVING_DEAD_CARRY : SAVING_NONE;
}

static const struct op *end_chain(struct wave *wave, const struct op *op)
{
    (void)wave;
    return op;
}

/* Backwards, so that each op links to a handler that is final. Every run of code ends in an op that
 * is not valid, which stops all looking ahead. */
void code_chain(struct code *code, enum host_path path)
{
    for (uint32_t i = code->op_count; i-- > 0;) {
        struct op *op = &code->ops[i];
        if (!op->valid)
            continue;
        op->saving = saving_of(op);
        if (op->saving != SAVING_NONE)
            host_bind(path, op, &code->target);

        const struct op *next = op + (op->saving == SAVING_ADD_PAIR ? 2 : 1);
        op->next = only_waits(next) ? next->next : next;
        bool last = i / MAX_CHAIN_OPS != (op->next - code->ops) / MAX_CHAIN_OPS;
        op->then = last ? end_chain : op->next->run;
        op->steps = (uint32_t)(op->next - op) - last;
    }
}
