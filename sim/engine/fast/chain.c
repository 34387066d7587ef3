#include "sim/engine/fast/chain.h"

enum { MAX_CHAIN_OPS = 256 }; /* a build without tail calls keeps a frame for each */

static const struct op *end_chain(struct wave *wave, const struct op *op)
{
    (void)wave;
    return op;
}

bool op_only_waits(const struct op *op)
{
    return op->valid && (op->inst.opcode == OP_s_waitcnt || op->inst.opcode == OP_s_nop);
}

/* Backwards, so that each op links to a handler that is final. */
void code_chain(struct code *code)
{
    for (uint32_t i = code->op_count; i-- > 0;) {
        struct op *op = &code->ops[i];
        if (!op->valid)
            continue;
        const struct op *next = op + 1;
        op->next = op_only_waits(next) ? next->next : next;
        bool last = i / MAX_CHAIN_OPS != (op->next - code->ops) / MAX_CHAIN_OPS;
        op->then = last ? end_chain : op->next->run;
        op->steps = (uint32_t)(op->next - op) - last;
    }
}

void code_unchain(struct code *code)
{
    for (struct op *op = code->ops; op < code->ops + code->op_count; op++)
        op->then = NULL;
}
