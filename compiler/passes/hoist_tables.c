/* A constant array that is indexed at run time is a private variable that glslang fills anew before
 * each use. One that stays in scratch is filled once instead, at the start of the shader. */
#include "compiler/ir/clone.h"
#include "compiler/ir/deref.h"
#include "compiler/passes/rewrite.h"

enum { MAX_SCALARS = 1 << 15 };

struct table {
    struct ir_inst **stores; /* the first to each scalar */
    uint32_t filled;
    bool is_constant;
};

struct hoister {
    struct arena *arena;
    struct table *tables; /* by variable */
};

/* NULL unless the deref is into a private variable. */
static struct table *table_of(struct hoister *h, const struct ir_inst *deref)
{
    const struct ir_variable *variable = ir_deref_variable(deref);
    if (!variable || variable->mode != IR_MODE_PRIVATE || variable->type->scalars > MAX_SCALARS)
        return NULL;
    struct table *table = &h->tables[variable->index];
    if (!table->stores)
        *table = (struct table){
            arena_array(h->arena, struct ir_inst *, variable->type->scalars + 1), 0, true};
    return table;
}

/* NULL if the index varies, or is out of range. */
static struct ir_inst **first_store(const struct table *table, const struct ir_inst *store)
{
    uint32_t position;
    if (!ir_deref_position(ir_src(store, 0), &position) || position == IR_OUT_OF_RANGE)
        return NULL;
    return &table->stores[position + store->memory.component];
}

static bool keeps_constant(struct table *table, struct ir_inst *inst, uint32_t src)
{
    if (inst->op == IR_LOAD_DEREF)
        return table->filled == ir_deref_variable(ir_src(inst, 0))->type->scalars;
    if (inst->op != IR_STORE_DEREF || src != 0)
        return inst->op == IR_DEREF_MEMBER || inst->op == IR_DEREF_ELEMENT;
    struct ir_inst **first = first_store(table, inst);
    if (!first || !ir_is_const(ir_src(inst, 1)))
        return false;
    if (!*first) {
        *first = inst;
        table->filled++;
    }
    return ir_src(*first, 1) == ir_src(inst, 1);
}

static struct ir_inst *clone_chain(struct ir_builder *b, const struct ir_inst *inst)
{
    if (inst->op == IR_DEREF_VAR)
        return ir_clone_with(b, inst, NULL);
    struct ir_inst *srcs[] = {clone_chain(b, ir_src(inst, 0)), ir_src(inst, inst->src_count - 1)};
    return ir_clone_with(b, inst, srcs);
}

static struct ir_inst *hoist(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    const struct table *table =
        inst->op == IR_STORE_DEREF ? table_of(context, ir_src(inst, 0)) : NULL;
    if (!table || !table->is_constant)
        return NULL;
    if (*first_store(table, inst) != inst)
        return ir_undef(b, 32);
    if (!inst->block->parent)
        return NULL;
    struct ir_builder start = ir_builder_at_start(b->shader);
    return clone_chain(&start, inst);
}

bool pass_hoist_tables(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct hoister h = {compilation->scratch, ir_variable_table(compilation, struct table)};
    ir_foreach_node (inst, ir_entry_block(shader)) {
        for (uint32_t i = 0; i < inst->src_count; i++) {
            struct table *table = table_of(&h, ir_src(inst, i));
            if (table && table->is_constant)
                table->is_constant = keeps_constant(table, inst, i);
        }
    }
    return ir_rewrite(shader, hoist, &h);
}
