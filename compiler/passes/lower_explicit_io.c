/* Replaces every deref that is left with address arithmetic, and what used it with plain accesses.
 * Every type must have its strides and offsets by now. */
#include "compiler/passes/address.h"
#include "compiler/passes/rewrite.h"

static bool takes_deref(const struct ir_inst *inst)
{
    return inst->op == IR_LOAD_DEREF || inst->op == IR_STORE_DEREF || inst->op == IR_ATOMIC_DEREF;
}

/* A pointer that is a plain value: in a phi, a comparison, a cast, or on its way to memory. */
static bool is_used_as_bits(const struct ir_use *use)
{
    const struct ir_inst *user = use->user;
    bool follows_it = takes_deref(user) || (ir_is_deref(user) && user->op != IR_DEREF_CAST);
    return !follows_it || use != &user->srcs[0];
}

static struct ir_inst *lower_pointer_uses(const struct compilation *compilation,
                                          struct ir_builder *b, struct ir_inst *deref)
{
    struct ir_inst *bits = NULL;
    for (struct ir_use *use = deref->uses, *next; use; use = next) {
        next = use->next;
        if (!is_used_as_bits(use))
            continue;
        if (!bits)
            bits = ir_lower_pointer(compilation, b, deref);
        ir_set_src(use->user, (uint32_t)(use - use->user->srcs), bits);
    }
    return deref;
}

static struct ir_inst *half_of(struct ir_builder *b, struct ir_inst *pointer, uint32_t half)
{
    if (pointer->op == IR_PACK64)
        return ir_src(pointer, half);
    return ir_op1(b, half ? IR_HIGH32 : IR_LOW32, pointer);
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    if (ir_is_deref(inst))
        return lower_pointer_uses(context, b, inst);
    if (takes_deref(inst))
        return ir_lower_access(context, b, inst);
    if (inst->op == IR_DESCRIPTOR)
        return ir_load_table(b, half_of(b, ir_src(inst, 0), 1), inst->components);
    return inst->op == IR_BUFFER_OFFSET ? half_of(b, ir_src(inst, 0), 0) : NULL;
}

static void remove_derefs(struct ir_block *block)
{
    for (struct ir_inst *inst = block->last, *previous; inst; inst = previous) {
        previous = inst->prev;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            remove_derefs(ir_child(inst, i));
        if (ir_is_deref(inst))
            ir_remove(inst);
    }
}

static bool is_in_device_memory(const struct ir_inst *inst)
{
    if (ir_ops[inst->op].attributes == IR_ATTRIBUTES_MEMORY)
        return inst->memory.space == IR_SPACE_BUFFER || inst->memory.space == IR_SPACE_GLOBAL;
    return ir_ops[inst->op].attributes == IR_ATTRIBUTES_IMAGE;
}

/* Bindings may alias, so an undecorated one is read-only only if the shader writes none. */
static void infer_read_only(struct ir_shader *shader)
{
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (is_in_device_memory(inst) && ir_has(inst, IR_HAS_EFFECT)) {
            shader->kernel->pixel.has_side_effects = shader->kernel->stage == STAGE_FRAGMENT;
            return;
        }
    }
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (inst->op == IR_LOAD && is_in_device_memory(inst) && !inst->memory.access)
            inst->memory.access = IR_ACCESS_READ_ONLY;
    }
}

bool pass_lower_explicit_io(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    bool progress = ir_rewrite(shader, lower, compilation);
    remove_derefs(ir_entry_block(shader));
    shader->variables.count = 0;
    infer_read_only(shader);
    return progress;
}
