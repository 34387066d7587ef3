/* What the passes over the IR share. */
#include "compiler/passes/rewrite.h"

bool ir_rewrite(struct ir_shader *shader, ir_rewriter *rewriter, void *context)
{
    bool progress = false;
    for (struct ir_inst *inst = ir_entry_block(shader)->first, *next; inst; inst = next) {
        struct ir_builder b = ir_builder_before(shader, inst);
        struct ir_inst *before = inst->prev;
        next = ir_next_in_tree(inst);
        struct ir_inst *replacement = rewriter(&b, inst, context);
        progress |= replacement != NULL;
        if (!replacement || replacement == inst)
            continue;
        if (inst->prev != before)
            next = before ? before->next : inst->block->first;
        ir_replace(inst, replacement);
    }
    return progress;
}

/* Only pointers to global memory can change their type. */
static struct ir_inst *remove_cast(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)b, (void)context;
    if (inst->op != IR_DEREF_CAST || !ir_is_deref(ir_src(inst, 0)))
        return NULL;
    struct ir_inst *pointer = ir_src(inst, 0);
    return inst->deref.mode != IR_MODE_GLOBAL ? pointer : NULL;
}

bool ir_remove_casts(struct ir_shader *shader)
{
    return ir_rewrite(shader, remove_cast, NULL);
}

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
            sum += UINT32_MAX;
        else
            sum += ir_src(deref, 1)->bits * parent->element->scalars;
    }
    *position = (uint32_t)MIN(sum, UINT32_MAX);
    return true;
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

struct ir_inst *ir_carry(struct ir_builder *b, struct ir_inst *loop, struct ir_inst *initial)
{
    struct ir_inst *phi = ir_header_phi(b->shader, loop, initial->bit_size);
    ir_set_src(phi, 0, initial);
    return phi;
}

struct ir_inst *ir_end_loop_with(struct ir_builder *b, struct ir_inst *loop,
                                 struct ir_inst *condition, struct ir_inst *value)
{
    ir_break_if(b, condition);
    struct ir_inst *phi = ir_phi_after(b->shader, loop, value->bit_size);
    ir_set_src(phi, 0, value);
    ir_end(b, loop);
    return phi;
}

uint32_t ir_cost(const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_FNEG:
    case IR_FABS:
    case IR_FSAT:
    case IR_VEC:
    case IR_EXTRACT:
    case IR_PACK64:
    case IR_LOW32:
    case IR_HIGH32:
    case IR_SYSTEM:
    case IR_PHI:
    case IR_DESCRIPTOR:
        return 0;
    case IR_UDIV:
    case IR_UREM:
    case IR_IDIV:
    case IR_IREM:
        return ir_is_const(ir_src(inst, 1)) ? 4 : 24;
    case IR_FDIV:
        return inst->bit_size == 64 ? 16 : 3;
    default:
        return ir_is_deref(inst) ? 0 : ir_has(inst, IR_IS_ROUGH) ? 2 : 1;
    }
}

bool ir_is_safe_load(const struct ir_inst *inst)
{
    return inst->op == IR_LOAD && inst->memory.access & IR_ACCESS_READ_ONLY &&
           inst->memory.space != IR_SPACE_GLOBAL && ir_is_const(ir_src(inst, 1));
}
