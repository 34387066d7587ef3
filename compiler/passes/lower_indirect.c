/* Turns varying indices into small private variables into selects among constant ones, so that
 * promote-vars can keep them in registers. Larger variables are left for scratch. */
#include "compiler/ir/deref.h"
#include "compiler/passes/rewrite.h"

enum { MAX_SCALARS = 64, MAX_CHOICES = 32 };

/* NULL unless the instruction loads or stores a small private variable. */
static const struct ir_variable *small_variable(const struct ir_inst *inst)
{
    if (inst->op != IR_LOAD_DEREF && inst->op != IR_STORE_DEREF)
        return NULL;
    const struct ir_variable *variable = ir_deref_variable(ir_src(inst, 0));
    bool is_small =
        variable && variable->mode == IR_MODE_PRIVATE && variable->type->scalars <= MAX_SCALARS;
    return is_small ? variable : NULL;
}

struct lowering {
    struct arena *arena;
    bool *too_costly; /* by variable */
};

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    const struct lowering *lowering = context;
    const struct ir_variable *variable = small_variable(inst);
    uint32_t component = inst->memory.component, position;
    if (!variable || lowering->too_costly[variable->index] ||
        ir_deref_position(ir_src(inst, 0), &position))
        return NULL;

    struct ir_choices choices = ir_deref_choices(lowering->arena, b, ir_src(inst, 0));
    struct ir_inst *result = NULL;
    array_foreach (choice, &choices) {
        struct ir_inst *held = ir_load_deref(b, choice->deref, component);
        if (inst->op == IR_STORE_DEREF)
            result = ir_store_deref(b, choice->deref, component,
                                    ir_select(b, choice->condition, ir_src(inst, 1), held));
        else
            result = result ? ir_select(b, choice->condition, held, result) : held;
    }
    return result;
}

bool pass_lower_indirect(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct lowering lowering = {compilation->scratch, ir_variable_table(compilation, bool)};
    ir_foreach_node (inst, ir_entry_block(shader)) {
        const struct ir_variable *variable = small_variable(inst);
        if (variable && ir_deref_choice_count(ir_src(inst, 0)) > MAX_CHOICES)
            lowering.too_costly[variable->index] = true;
    }
    return ir_rewrite(shader, lower, &lowering);
}
