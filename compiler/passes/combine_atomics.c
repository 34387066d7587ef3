/* Where every lane adds the same amount to one counter, the first adds it for all, and the others
 * work out what they would have read. The L2 does one atomic at a time on an address. */
#include "compiler/ir/clone.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

enum { BASE, OFFSET, AMOUNT, COMPARAND };

static bool adds_to_counter(const struct ir_inst *inst)
{
    return inst->op == IR_ATOMIC && inst->memory.atomic == IR_ATOMIC_ADD && inst->bit_size == 32 &&
           inst->memory.space != IR_SPACE_SHARED && ir_is_const(ir_src(inst, OFFSET));
}

/* Ends an `if` without an else. The value is zero in the lanes that stayed out. */
static struct ir_inst *end_if_with(struct ir_builder *b, struct ir_inst *branch,
                                   struct ir_inst *value)
{
    struct ir_inst *phi = ir_phi_after(b->shader, branch, 32);
    ir_set_src(phi, 0, value);
    ir_set_src(phi, 1, ir_u32(b, 0));
    ir_end(b, branch);
    return phi;
}

static struct ir_inst *add_once(struct ir_builder *b, const struct ir_inst *atomic)
{
    struct ir_inst *amount = ir_src(atomic, AMOUNT);
    struct ir_inst *active = ir_op1(b, IR_BALLOT, ir_bool(b, true));
    struct ir_inst *rank = ir_op1(b, IR_COUNT_BELOW, active);
    struct ir_inst *total = ir_op2(b, IR_IMUL, ir_op1(b, IR_BIT_COUNT, active), amount);
    struct ir_inst *srcs[] = {ir_src(atomic, BASE), ir_src(atomic, OFFSET), total,
                              ir_src(atomic, COMPARAND)};

    struct ir_inst *branch = ir_begin_if(b, ir_op_int(b, IR_IEQ, rank, 0));
    struct ir_inst *old = end_if_with(b, branch, ir_clone_with(b, atomic, srcs));
    struct ir_inst *first = ir_op1(b, IR_READ_FIRST, old);
    return ir_op2(b, IR_IADD, ir_op2(b, IR_IMUL, rank, amount), first);
}

/* A helper lane neither counts nor may be the one that adds. */
static struct ir_inst *add_without_helpers(struct ir_builder *b, const struct ir_inst *atomic)
{
    struct ir_inst *is_helper = ir_build(b, IR_IS_HELPER, 1, 0, NULL);
    struct ir_inst *branch = ir_begin_if(b, ir_op1(b, IR_NOT, is_helper));
    return end_if_with(b, branch, add_once(b, atomic));
}

bool pass_combine_atomics(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    const bool is_fragment = compilation->kernel->stage == STAGE_FRAGMENT;
    ARRAY(struct ir_inst *) atomics = {0};
    bool progress = false;

    ir_foreach_node (inst, ir_entry_block(shader))
        if (adds_to_counter(inst))
            array_push(compilation->scratch, &atomics, inst);
    if (atomics.count)
        ir_find_divergence(shader);
    /* From the last, so that no source has been replaced by one of unknown divergence. */
    while (atomics.count) {
        struct ir_inst *atomic = array_pop(&atomics);
        if (ir_src(atomic, BASE)->divergent || ir_src(atomic, AMOUNT)->divergent)
            continue;
        struct ir_builder b = ir_builder_before(shader, atomic);
        ir_replace(atomic, is_fragment ? add_without_helpers(&b, atomic) : add_once(&b, atomic));
        progress = true;
    }
    return progress;
}
