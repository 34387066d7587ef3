/* If-conversion: when both arms are short and harmless, all lanes run both, and phis become
 * selects. That saves the work on EXEC and the branches. */
#include "compiler/passes/cost.h"
#include "compiler/passes/rewrite.h"

enum { MAX_COST = 12, MAX_LIKELY_COST = 24, TOO_COSTLY = MAX_LIKELY_COST + 1 };

static uint32_t speculation_cost(const struct ir_inst *inst)
{
    if (ir_is_discard(inst))
        return 1;
    if (!ir_can_speculate(inst) || inst->op == IR_DESCRIPTOR)
        return TOO_COSTLY;
    bool loads_descriptor = inst->op == IR_LOAD && inst->memory.space == IR_SPACE_TABLE;
    return loads_descriptor ? 0 : ir_cost(inst); /* most arrive in user SGPRs */
}

/* Two floats that were computed are seldom equal, so a wave nearly always runs that arm. */
static bool is_likely(const struct ir_inst *branch, uint32_t arm)
{
    const struct ir_inst *condition = ir_src(branch, 0);
    return condition->op == (arm ? IR_FEQ : IR_FNEQ) &&
           ir_has(ir_src(condition, 0), IR_MAKES_FLOAT) &&
           ir_has(ir_src(condition, 0), IR_READS_FLOAT);
}

static bool is_worth_converting(const struct ir_inst *branch)
{
    uint32_t costs[2] = {0};
    for (uint32_t i = 0; i < 2; i++) {
        for (const struct ir_inst *inst = branch->arms[i]->first; inst && costs[i] < TOO_COSTLY;
             inst = inst->next)
            costs[i] += speculation_cost(inst);
    }
    for (uint32_t i = 0; i < 2; i++) {
        if (is_likely(branch, i) && costs[i] <= MAX_LIKELY_COST && !costs[!i])
            return true;
    }
    return costs[0] + costs[1] <= MAX_COST;
}

/* A discard takes the condition of its arm along. */
static void hoist_arm(struct ir_shader *shader, struct ir_inst *branch, uint32_t index)
{
    ir_foreach_inst_safe (inst, branch->arms[index]) {
        ir_move(branch->block, branch, inst);
        if (!ir_is_discard(inst))
            continue;
        struct ir_builder b = ir_builder_before(shader, inst);
        struct ir_inst *taken = index ? ir_op1(&b, IR_NOT, ir_src(branch, 0)) : ir_src(branch, 0);
        ir_set_src(inst, 0, ir_op2(&b, IR_AND, taken, ir_src(inst, 0)));
    }
}

static void convert(struct ir_shader *shader, struct ir_inst *branch)
{
    hoist_arm(shader, branch, 0);
    hoist_arm(shader, branch, 1);
    struct ir_builder b = ir_builder_before(shader, branch);
    ir_foreach_phi (phi, branch->next)
        ir_replace(phi, ir_select(&b, ir_src(branch, 0), ir_src(phi, 0), ir_src(phi, 1)));
}

static bool convert_block(struct ir_shader *shader, struct ir_block *block)
{
    bool progress = false;
    for (struct ir_inst *inst = block->first, *next; inst; inst = next) {
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            progress |= convert_block(shader, ir_child(inst, i));
        next = ir_skip_phis(inst->next);
        if (inst->op == IR_IF && is_worth_converting(inst)) {
            convert(shader, inst);
            ir_remove(inst);
            progress = true;
        }
    }
    return progress;
}

bool pass_convert_ifs(struct compilation *compilation)
{
    return convert_block(compilation->shader, ir_entry_block(compilation->shader));
}
