/* The values of SPIR-V ids. */
#include "compiler/ir/clone.h"
#include "compiler/spirv/reader.h"

void spirv_close(struct reader *r, struct ir_inst *construct)
{
    ir_end(r->b, construct);
    while (r->closed.count <= construct->id)
        array_push(r->arena, &r->closed, false);
    r->closed.items[construct->id] = true;
}

static bool is_visible(const struct reader *r, const struct ir_inst *value)
{
    const struct ir_inst *construct = value->block ? value->block->parent : NULL;
    return !construct || construct->id >= r->closed.count || !r->closed.items[construct->id];
}

/* SPIR-V lets a value that dominates a loop's exits be used after it; the IR does not. A pointer is
 * made again, so that its variable stays known. Anything else goes through a new variable. */
struct ir_inst *spirv_make_visible(struct reader *r, struct ir_inst *value)
{
    if (is_visible(r, value))
        return value;
    if (ir_is_deref(value)) {
        struct ir_inst *srcs[2];
        for (uint32_t i = 0; i < value->src_count; i++)
            srcs[i] = spirv_make_visible(r, ir_src(value, i));
        return ir_clone_with(r->b, value, srcs);
    }
    struct ir_variable *variable =
        ir_variable_create(r->shader, "escape", IR_MODE_PRIVATE, ir_scalar_type(value->bit_size));
    struct ir_builder after = {r->shader, value->block, value->next, value->line};
    ir_store_deref(&after, ir_deref_var(&after, variable), 0, value);
    return ir_load_deref(r->b, ir_deref_var(r->b, variable), 0);
}

struct ir_inst **spirv_new_scalars(struct reader *r, const struct spirv_type *type)
{
    if (type->scalars > SPIRV_MAX_SCALARS)
        spirv_refuse(r, "a value of over %d scalars", SPIRV_MAX_SCALARS);
    return arena_array(r->arena, struct ir_inst *, MAX(type->scalars, 1));
}

struct spirv_value spirv_value(struct reader *r, uint32_t id)
{
    struct spirv_id *entry = &r->ids[id];
    struct spirv_value value = entry->value;
    if (!value.scalars && !entry->variable)
        spirv_refuse(r, "the use of %%%u as a value", id);
    if (!value.scalars) {
        value.scalars = spirv_new_scalars(r, value.type);
        value.scalars[0] = ir_deref_var(r->b, entry->variable);
        entry->members_used = UINT64_MAX;
        return value;
    }
    for (uint32_t i = 0; i < value.type->scalars; i++) {
        if (is_visible(r, value.scalars[i]))
            continue;
        if (value.scalars == entry->value.scalars)
            value.scalars =
                arena_copy(r->arena, value.scalars, value.type->scalars * sizeof *value.scalars);
        value.scalars[i] = spirv_make_visible(r, value.scalars[i]);
    }
    return value;
}

struct ir_inst *spirv_scalar(struct reader *r, uint32_t id)
{
    return spirv_value(r, id).scalars[0];
}

uint32_t spirv_constant(struct reader *r, uint32_t id)
{
    const struct ir_inst *value = spirv_scalar(r, id);
    if (!ir_is_const(value))
        spirv_refuse(r, "a run-time value for %%%u", id);
    return (uint32_t)value->bits;
}

struct ir_inst **spirv_define(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *type = spirv_type(r, inst->type);
    struct spirv_value *value = &r->ids[inst->result].value;
    *value = (struct spirv_value){type, spirv_new_scalars(r, type), r->pointer_access};
    return value->scalars;
}
