#include "sim/engine/fast/chain.h"

#include "sim/engine/fast/peephole.h"

enum { MAX_CHAIN_OPS = 256 }; /* a build without tail calls keeps a frame for each */

static const struct op *end_chain(struct wave *wave, const struct op *op)
{
    (void)wave;
    return op;
}

static uint32_t ops_covered(enum peephole peephole)
{
    return peephole == PEEPHOLE_MOVED_PAIR ? 3 : peephole == PEEPHOLE_ADD_PAIR ? 2 : 1;
}

/* Backwards, so that each op links to a handler that is final. */
void code_chain(struct code *code, enum host_path path, enum code_use use)
{
    for (uint32_t i = code->op_count; i-- > 0;) {
        struct op *op = &code->ops[i];
        if (!op->valid)
            continue;
        op->peephole = peephole_at(&code->target, op, use);
        if (op->peephole != PEEPHOLE_NONE)
            host_bind(path, op, &code->target);

        const struct op *next = op + ops_covered(op->peephole);
        op->next = op_only_waits(next) ? next->next : next;
        bool last = i / MAX_CHAIN_OPS != (op->next - code->ops) / MAX_CHAIN_OPS;
        op->then = last ? end_chain : op->next->run;
        op->steps = (uint32_t)(op->next - op) - last;
    }
}

void code_unchain(struct code *code, enum host_path path)
{
    for (struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        op->then = NULL;
        if (op->peephole != PEEPHOLE_NONE) {
            op->peephole = PEEPHOLE_NONE;
            host_bind(path, op, &code->target);
        }
    }
}
