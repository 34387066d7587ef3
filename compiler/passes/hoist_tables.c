/* A constant array that is indexed at run time is a private variable that glslang fills anew before
 * each use. This moves it to the shader's constant data, and turns its loads into loads from there.
 * Every scalar takes a dword, or two if the table has a 64-bit one, so scalar loads can read it. */
#include "compiler/ir/deref.h"
#include "compiler/passes/rewrite.h"

/* Up to MAX_SELECTS choices, selects are cheaper than a load. */
enum { MAX_SCALARS = 1 << 16, MAX_SELECTS = 4 };

struct cell {
    const struct ir_inst *value;
    uint32_t fill; /* the last that wrote it */
};

/* A fill is a run of stores in one block. A load must come after a whole one. */
struct table {
    struct cell *cells;
    const struct ir_block *block;
    uint32_t fill, filled;
    uint32_t stride, offset; /* in bytes; the offset is in the constant data */
    bool is_constant, is_indexed, is_placed;
};

struct hoister {
    struct arena *arena;
    struct table *tables; /* by variable */
};

/* NULL unless the deref is into a private variable. */
static struct table *table_of(const struct hoister *h, const struct ir_inst *deref)
{
    const struct ir_variable *variable = ir_deref_variable(deref);
    if (!variable || variable->mode != IR_MODE_PRIVATE || variable->type->scalars > MAX_SCALARS)
        return NULL;
    struct table *table = &h->tables[variable->index];
    if (!table->cells)
        *table = (struct table){arena_array(h->arena, struct cell, variable->type->scalars + 1),
                                .stride = 4, .is_constant = true};
    return table;
}

static uint32_t scalars_of(const struct ir_inst *access)
{
    return ir_deref_variable(ir_src(access, 0))->type->scalars;
}

static bool is_filled_for(const struct table *table, const struct ir_inst *access)
{
    return table->block && table->filled == scalars_of(access) &&
           ir_block_contains(table->block, access->block);
}

static bool note_store(struct table *table, const struct ir_inst *store)
{
    const struct ir_inst *value = ir_src(store, 1);
    uint32_t position;
    if (!ir_is_const(value) || !ir_deref_position(ir_src(store, 0), &position) ||
        position == IR_OUT_OF_RANGE)
        return false;
    if (table->block != store->block && !is_filled_for(table, store)) {
        table->block = store->block;
        table->fill++;
        table->filled = 0;
    }
    struct cell *cell = &table->cells[position + store->memory.component];
    bool agrees = !cell->value || cell->value == value;
    table->filled += cell->fill != table->fill;
    table->stride = MAX(table->stride, value->bit_size / 8u);
    *cell = (struct cell){value, table->fill};
    return agrees;
}

static bool keeps_constant(struct table *table, const struct ir_inst *inst, uint32_t src)
{
    if (inst->op == IR_LOAD_DEREF) {
        table->is_indexed |= ir_deref_choice_count(ir_src(inst, 0)) > MAX_SELECTS;
        return is_filled_for(table, inst);
    }
    if (inst->op == IR_STORE_DEREF && src == 0)
        return note_store(table, inst);
    return inst->op == IR_DEREF_MEMBER || inst->op == IR_DEREF_ELEMENT;
}

/* Tables with the same contents share their place. */
static bool place(const struct hoister *h, struct ir_shader *shader, struct table *table,
                  uint32_t scalars)
{
    uint32_t dwords = scalars * table->stride / 4, *words = arena_array(h->arena, uint32_t, dwords);
    for (uint32_t i = 0; i < scalars; i++)
        memcpy(&words[i * table->stride / 4], &table->cells[i].value->bits, table->stride);
    struct bytes data = ir_constant_data(shader);
    const uint8_t *twin = data.size ? memmem(data.data, data.size, words, 4 * dwords) : NULL;
    if (twin && (twin - data.data) % 4 == 0) {
        table->offset = (uint32_t)(twin - data.data);
        return true;
    }
    if (shader->constant_data.count + dwords > IR_MAX_CONSTANT_DWORDS)
        return false;
    table->offset = (uint32_t)data.size;
    for (uint32_t i = 0; i < dwords; i++)
        array_push(shader->arena, &shader->constant_data, words[i]);
    return true;
}

static struct ir_inst *load_dword(struct ir_builder *b, struct ir_inst *varying, uint32_t constant)
{
    struct ir_memory memory = {IR_SPACE_CONSTANT, 4, 4, IR_ACCESS_READ_ONLY};
    struct ir_inst *offset = ir_op_int(b, IR_IADD, varying, constant);
    if (offset->op == IR_IADD)
        offset->flags |= IR_NO_WRAP;
    return ir_load(b, memory, ir_undef(b, 32), offset);
}

static struct ir_inst *load_from(struct ir_builder *b, const struct table *table,
                                 const struct ir_inst *load)
{
    struct ir_inst *varying = ir_u32(b, 0);
    uint32_t constant = table->offset + load->memory.component * table->stride;
    for (const struct ir_inst *at = ir_src(load, 0); at->op != IR_DEREF_VAR; at = ir_src(at, 0)) {
        const struct ir_type *parent = ir_src(at, 0)->deref.type;
        if (at->op == IR_DEREF_MEMBER) {
            constant += parent->members[at->deref.index].first_scalar * table->stride;
        } else {
            uint32_t stride = parent->element->scalars * table->stride;
            varying = ir_op2(b, IR_IADD, varying, ir_op_int(b, IR_IMUL, ir_src(at, 1), stride));
        }
    }
    struct ir_inst *low = load_dword(b, varying, constant);
    if (load->bit_size == 64)
        return ir_op2(b, IR_PACK64, low, load_dword(b, varying, constant + 4));
    return load->bit_size == 1 ? ir_op_int(b, IR_INE, low, 0)
                               : ir_convert(b, IR_U2U, load->bit_size, low);
}

static struct ir_inst *hoist(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    if (inst->op != IR_LOAD_DEREF && inst->op != IR_STORE_DEREF)
        return NULL;
    struct table *table = table_of(context, ir_src(inst, 0));
    if (!table || !table->is_constant || !table->is_indexed)
        return NULL;
    if (!table->is_placed)
        table->is_placed = table->is_constant = place(context, b->shader, table, scalars_of(inst));
    if (!table->is_placed)
        return NULL;
    return inst->op == IR_STORE_DEREF ? ir_undef(b, 32) : load_from(b, table, inst);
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
