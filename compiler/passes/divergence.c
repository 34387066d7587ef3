/* Divergence analysis. Everything starts as uniform, and a loop is gone over until its phis settle.
 * As there is no `continue`, the lanes that go round a loop always do so together. */
#include "compiler/passes/divergence.h"

#include "compiler/compilation.h"

static bool is_uniform_system_value(enum ir_system_value value)
{
    return (value >= IR_SYSTEM_GROUP_ID_X && value <= IR_SYSTEM_GROUP_COUNT_Z) ||
           value == IR_SYSTEM_BASE_VERTEX || value == IR_SYSTEM_BASE_INSTANCE;
}

static bool any_source_diverges(const struct ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (ir_src(inst, i)->divergent)
            return true;
    }
    return false;
}

static bool diverges(const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_SYSTEM:
        return !is_uniform_system_value(inst->system);
    case IR_BALLOT:
    case IR_READ_FIRST:
    case IR_READ_LANE:
        return false;
    case IR_REDUCE:
        return inst->reduction.cluster < WAVE_LANES;
    case IR_PHI:
        return any_source_diverges(inst) || (!ir_is_header_phi(inst) && inst->construct->divergent);
    case IR_LOAD:
        return any_source_diverges(inst) || inst->memory.space == IR_SPACE_SCRATCH;
    case IR_ATOMIC:
    case IR_FLAT_INPUT:
    case IR_INTERPOLATE:
    case IR_IS_HELPER:
    case IR_COUNT_BELOW:
    case IR_INCLUSIVE_SCAN:
    case IR_EXCLUSIVE_SCAN:
        return true;
    default:
        return ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE || any_source_diverges(inst);
    }
}

static void analyze_block(struct ir_block *block, bool is_partial);

static void analyze_loop(struct ir_inst *loop)
{
    for (bool changed = true; changed;) {
        analyze_block(loop->loop.body, false);
        changed = false;
        ir_foreach_phi (phi, loop->loop.body->first)
            changed |= diverges(phi) != phi->divergent;
    }
}

/* `is_partial`: only some of the lanes that are going round the innermost loop may be here. */
static void analyze_block(struct ir_block *block, bool is_partial)
{
    ir_foreach_inst (inst, block) {
        if (inst->op == IR_LOOP) {
            analyze_loop(inst);
        } else if (inst->op == IR_BREAK) {
            inst->divergent = is_partial;
            inst->construct->divergent |= is_partial;
        } else {
            inst->divergent = diverges(inst);
            for (uint32_t i = 0; i < ir_child_count(inst); i++)
                analyze_block(inst->arms[i], is_partial || inst->divergent);
        }
    }
}

void ir_find_divergence(struct ir_shader *shader)
{
    ir_foreach_node (inst, ir_entry_block(shader))
        inst->divergent = false;
    analyze_block(ir_entry_block(shader), false);
}

bool pass_analyze_divergence(struct compilation *compilation)
{
    ir_find_divergence(compilation->shader);
    ir_renumber(compilation->shader);
    compilation->shader->lowered = true;
    return true;
}
