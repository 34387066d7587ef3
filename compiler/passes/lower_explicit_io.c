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
    return !follows_it || ir_use_index(use) != 0;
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
        ir_set_src(use->user, ir_use_index(use), bits);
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
    ir_foreach_inst_reverse (inst, block) {
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            remove_derefs(ir_child(inst, i));
        if (ir_is_deref(inst))
            ir_remove(inst);
    }
}

static bool is_in_device_memory(const struct ir_inst *inst)
{
    if (ir_attributes_of(inst) == IR_ATTRIBUTES_MEMORY)
        return inst->memory.space == IR_SPACE_BUFFER || inst->memory.space == IR_SPACE_GLOBAL;
    return ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE;
}

static bool may_alias_buffers(const struct ir_inst *inst)
{
    return is_in_device_memory(inst) &&
           (ir_attributes_of(inst) != IR_ATTRIBUTES_IMAGE || inst->image.flags & IR_IMAGE_BUFFER);
}

static bool writes_any(const struct ir_block *body, bool (*is_of_kind)(const struct ir_inst *inst))
{
    ir_foreach_node (inst, body) {
        if (is_of_kind(inst) && ir_has(inst, IR_HAS_EFFECT))
            return true;
    }
    return false;
}

static void mark_loads_read_only(const struct ir_block *body)
{
    ir_foreach_node (inst, body) {
        if (inst->op == IR_LOAD && is_in_device_memory(inst) && !inst->memory.access)
            inst->memory.access = IR_ACCESS_READ_ONLY;
    }
}

bool pass_lower_explicit_io(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct ir_block *body = ir_entry_block(shader);
    bool progress = ir_rewrite(shader, lower, compilation);
    remove_derefs(body);
    shader->variables.count = 0;

    /* Bindings may alias, so an undecorated one is read-only only if the shader writes none. As in
     * Mesa's nir_opt_access, an image is not taken to alias a buffer. */
    if (!writes_any(body, may_alias_buffers))
        mark_loads_read_only(body);
    if (shader->kernel->stage == STAGE_FRAGMENT && writes_any(body, is_in_device_memory))
        shader->kernel->pixel.has_side_effects = true;
    return progress;
}
