/* Where all lanes update one place, the first does so for the wave, and the others work out what
 * they would have read. The L2 and LDS do one atomic at a time on an address. */
#include "compiler/ir/clone.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

enum { BASE, OFFSET, AMOUNT, COMPARAND };

static const enum ir_op operations[] = {
    [IR_ATOMIC_ADD] = IR_IADD,  [IR_ATOMIC_SUB] = IR_ISUB,  [IR_ATOMIC_IMIN] = IR_IMIN,
    [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_IMAX] = IR_IMAX, [IR_ATOMIC_UMAX] = IR_UMAX,
    [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR,
};

/* Past a buffer's end every lane reads zero, so a result is only worked out at a constant offset.
 */
static bool is_candidate(const struct ir_inst *inst)
{
    return inst->op == IR_ATOMIC && inst->memory.atomic < COUNT_OF(operations) &&
           inst->bit_size == 32 && (!inst->uses || ir_is_const(ir_src(inst, OFFSET)));
}

/* As under `if (index == 0)`, where the shader has most likely chosen one lane itself. */
static bool is_elected(const struct ir_inst *atomic)
{
    const struct ir_inst *branch = atomic->block->parent;
    if (!branch || branch->op != IR_IF || atomic->block != branch->arms[0] ||
        ir_src(branch, 0)->op != IR_IEQ)
        return false;
    const struct ir_inst *index = ir_src(ir_src(branch, 0), 0);
    return branch->divergent && (index->op == IR_SYSTEM || index->op == IR_COUNT_BELOW);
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

/* A reduction or scan of the amounts. If these are equal, a sum only needs the number of lanes. */
static struct ir_inst *gather(struct ir_builder *b, enum ir_op kind, const struct ir_inst *atomic,
                              struct ir_inst *lanes)
{
    const enum ir_op listed = operations[atomic->memory.atomic];
    const enum ir_op op = listed == IR_ISUB ? IR_IADD : listed;
    struct ir_inst *amount = ir_src(atomic, AMOUNT);
    if (op == IR_IADD && !amount->divergent)
        return ir_op2(b, IR_IMUL, lanes, amount);
    struct ir_inst *result = ir_op1(b, kind, amount);
    result->reduction = (struct ir_reduction){op, WAVE_LANES};
    return result;
}

static struct ir_inst *update_once(struct ir_builder *b, const struct ir_inst *atomic)
{
    struct ir_inst *active = ir_op1(b, IR_BALLOT, ir_bool(b, true));
    struct ir_inst *rank = ir_op1(b, IR_COUNT_BELOW, active);
    struct ir_inst *srcs[] = {ir_src(atomic, BASE), ir_src(atomic, OFFSET),
                              gather(b, IR_REDUCE, atomic, ir_op1(b, IR_BIT_COUNT, active)),
                              ir_src(atomic, COMPARAND)};

    struct ir_inst *branch = ir_begin_if(b, ir_op_int(b, IR_IEQ, rank, 0));
    struct ir_inst *old = end_if_with(b, branch, ir_clone_with(b, atomic, srcs));
    struct ir_inst *first = ir_op1(b, IR_READ_FIRST, old);
    return ir_op2(b, operations[atomic->memory.atomic], first,
                  gather(b, IR_EXCLUSIVE_SCAN, atomic, rank));
}

/* A helper lane neither counts nor may be the one that updates. */
static struct ir_inst *update_without_helpers(struct ir_builder *b, const struct ir_inst *atomic)
{
    struct ir_inst *is_helper = ir_build(b, IR_IS_HELPER, 1, 0, NULL);
    struct ir_inst *branch = ir_begin_if(b, ir_op1(b, IR_NOT, is_helper));
    return end_if_with(b, branch, update_once(b, atomic));
}

bool pass_combine_atomics(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    const bool is_fragment = compilation->kernel->stage == STAGE_FRAGMENT;
    ARRAY(struct ir_inst *) atomics = {0};
    bool progress = false;

    ir_foreach_node (inst, ir_entry_block(shader))
        if (is_candidate(inst))
            array_push(compilation->scratch, &atomics, inst);
    if (atomics.count)
        ir_find_divergence(shader);
    /* From the last, so that no source has been replaced by one of unknown divergence. */
    while (atomics.count) {
        struct ir_inst *atomic = array_pop(&atomics);
        if (ir_src(atomic, BASE)->divergent || ir_src(atomic, OFFSET)->divergent ||
            is_elected(atomic))
            continue;
        struct ir_builder b = ir_builder_before(shader, atomic);
        ir_replace(atomic, (is_fragment ? update_without_helpers : update_once)(&b, atomic));
        progress = true;
    }
    return progress;
}
