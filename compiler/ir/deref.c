/* Chains of derefs. */
#include "compiler/ir/deref.h"

struct ir_variable *ir_deref_variable(const struct ir_inst *deref)
{
    while (deref->op == IR_DEREF_MEMBER || deref->op == IR_DEREF_ELEMENT)
        deref = ir_src(deref, 0);
    return deref->op == IR_DEREF_VAR ? deref->deref.variable : NULL;
}

bool ir_deref_position(const struct ir_inst *deref, uint32_t *position)
{
    uint64_t sum = 0;
    for (; deref->op != IR_DEREF_VAR; deref = ir_src(deref, 0)) {
        const struct ir_type *parent = ir_src(deref, 0)->deref.type;
        if (deref->op == IR_DEREF_MEMBER)
            sum += parent->members[deref->deref.index].first_scalar;
        else if (!ir_is_const(ir_src(deref, 1)))
            return false;
        else if (ir_src(deref, 1)->bits >= parent->length)
            sum += IR_OUT_OF_RANGE;
        else
            sum += ir_src(deref, 1)->bits * parent->element->scalars;
    }
    *position = (uint32_t)MIN(sum, IR_OUT_OF_RANGE);
    return true;
}

uint32_t ir_deref_choice_count(const struct ir_inst *deref)
{
    uint32_t count = 1;
    for (; deref->op != IR_DEREF_VAR; deref = ir_src(deref, 0))
        if (deref->op == IR_DEREF_ELEMENT && !ir_is_const(ir_src(deref, 1)))
            count *= ir_src(deref, 0)->deref.type->length;
    return count;
}

struct ir_choices ir_deref_choices(struct arena *arena, struct ir_builder *b, struct ir_inst *deref)
{
    if (deref->op == IR_DEREF_VAR) {
        struct ir_choice only = {deref};
        return (struct ir_choices){arena_copy(arena, &only, sizeof only), 1};
    }
    struct ir_choices parents = ir_deref_choices(arena, b, ir_src(deref, 0));
    struct ir_inst *index = deref->op == IR_DEREF_ELEMENT ? ir_src(deref, 1) : NULL;
    bool varies = index && !ir_is_const(index);
    uint32_t width = varies ? ir_src(deref, 0)->deref.type->length : 1;
    struct ir_choices choices = {arena_array(arena, struct ir_choice, parents.count * width)};
    for (uint32_t i = 0; i < parents.count * width; i++) {
        struct ir_choice choice = parents.items[i / width];
        uint32_t child = varies ? i % width : index ? (uint32_t)index->bits : deref->deref.index;
        choice.deref = ir_deref_child(b, choice.deref, child);
        if (varies) {
            struct ir_inst *matches = ir_op_int(b, IR_IEQ, index, child);
            choice.condition =
                choice.condition ? ir_op2(b, IR_AND, choice.condition, matches) : matches;
        }
        choices.items[choices.count++] = choice;
    }
    return choices;
}

bool ir_remove_casts(struct ir_shader *shader)
{
    bool progress = false;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        /* Only pointers to global memory can change their type. */
        if (inst->op == IR_DEREF_CAST && ir_is_deref(ir_src(inst, 0)) &&
            inst->deref.mode != IR_MODE_GLOBAL) {
            ir_replace(inst, ir_src(inst, 0));
            progress = true;
        }
    }
    return progress;
}
