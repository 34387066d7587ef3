/* SSA construction. Each scalar of a private variable that is only ever named by constant indices
 * is a slot. One walk over the tree keeps every slot's current value, with a log to undo an arm's
 * stores, and makes phis for the slots that an `if` or a loop stores to. */
#include "compiler/ir/deref.h"
#include "compiler/passes/rewrite.h"

enum { MAX_SCALARS = 1 << 14 };

struct slot {
    struct ir_inst *value; /* NULL before the first store */
    struct ir_inst *phi;   /* the latest made for it */
    uint32_t last_load;    /* a position in source order */
    uint32_t stamp;        /* equals the promotion's if the walk at hand has met it */
    uint8_t bit_size;
    bool starts_as_zero;
};

struct change {
    struct slot *slot;
    struct ir_inst *value;
};

struct changes {
    struct change *items;
    uint32_t count, capacity;
};

struct promotion {
    struct arena *arena;
    struct ir_shader *shader;
    struct slot **slots;     /* by variable; NULL if it stays in memory */
    uint32_t *starts, *ends; /* by id: the positions that an `if` or loop spans */
    uint32_t stamp;
    uint32_t outermost_loop;     /* where it starts; 0 outside all loops */
    struct changes log;          /* the values that were replaced */
    const struct changes *exits; /* the phis after the innermost loop */
};

static bool is_plain_access(const struct ir_use *use)
{
    enum ir_op op = use->user->op;
    return ir_use_index(use) == 0 && (op == IR_LOAD_DEREF || op == IR_STORE_DEREF);
}

static bool keeps_in_memory(const struct ir_inst *deref)
{
    uint32_t position;
    ir_foreach_use (use, deref) {
        bool narrows = use->user->op == IR_DEREF_MEMBER || use->user->op == IR_DEREF_ELEMENT;
        if (!narrows && !(is_plain_access(use) && ir_deref_position(deref, &position)))
            return true;
    }
    return false;
}

/* Returns whether there are any. */
static bool choose_variables(struct promotion *p)
{
    enum { UNUSED, PROMOTED, KEPT };
    uint8_t *fates = arena_array(p->arena, uint8_t, p->shader->variables.count + 1);
    ir_foreach_node (inst, ir_entry_block(p->shader)) {
        const struct ir_variable *variable = ir_is_deref(inst) ? ir_deref_variable(inst) : NULL;
        if (variable && variable->mode == IR_MODE_PRIVATE && fates[variable->index] != KEPT)
            fates[variable->index] =
                variable->type->scalars > MAX_SCALARS || keeps_in_memory(inst) ? KEPT : PROMOTED;
    }
    bool any = false;
    array_foreach (variable, &p->shader->variables) {
        if (fates[(*variable)->index] != PROMOTED)
            continue;
        p->slots[(*variable)->index] =
            arena_array(p->arena, struct slot, (*variable)->type->scalars + 1);
        any = true;
    }
    return any;
}

static bool is_promoted(const struct promotion *p, const struct ir_inst *deref)
{
    const struct ir_variable *variable = ir_deref_variable(deref);
    return variable && p->slots[variable->index];
}

static bool is_promoted_access(const struct promotion *p, const struct ir_inst *inst, enum ir_op op)
{
    return inst->op == op && is_promoted(p, ir_src(inst, 0));
}

/* NULL if it is out of range. */
static struct slot *slot_of(const struct promotion *p, const struct ir_inst *access)
{
    const struct ir_variable *variable = ir_deref_variable(ir_src(access, 0));
    uint32_t position = IR_OUT_OF_RANGE;
    ir_deref_position(ir_src(access, 0), &position);
    if (position == IR_OUT_OF_RANGE)
        return NULL;
    struct slot *slot = &p->slots[variable->index][position + access->memory.component];
    slot->bit_size = ir_accessed_size(access);
    slot->starts_as_zero = variable->starts_as_zero;
    return slot;
}

/* Returns the last position that it gave out. */
static uint32_t find_last_loads(struct promotion *p, const struct ir_block *block,
                                uint32_t position)
{
    ir_foreach_inst (inst, block) {
        position++;
        struct slot *slot = is_promoted_access(p, inst, IR_LOAD_DEREF) ? slot_of(p, inst) : NULL;
        if (slot)
            slot->last_load = position;
        p->starts[inst->id] = position;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            position = find_last_loads(p, ir_child(inst, i), position);
        p->ends[inst->id] = position;
    }
    return position;
}

static bool is_live_after(const struct promotion *p, const struct slot *slot,
                          const struct ir_inst *construct)
{
    return slot->last_load > (p->outermost_loop ? p->outermost_loop : p->ends[construct->id]);
}

static struct ir_inst *value_of(const struct promotion *p, const struct slot *slot)
{
    return slot->value            ? slot->value
           : slot->starts_as_zero ? ir_constant(p->shader, slot->bit_size, 0)
                                  : ir_undefined(p->shader, slot->bit_size);
}

static void assign(struct promotion *p, struct slot *slot, struct ir_inst *value)
{
    array_push(p->arena, &p->log, (struct change){slot, slot->value});
    slot->value = value;
}

/* Returns the value that each slot had reached. */
static struct changes undo(struct promotion *p, uint32_t mark)
{
    struct changes reached = {0};
    for (p->stamp++; p->log.count > mark;) {
        struct change change = array_pop(&p->log);
        if (change.slot->stamp != p->stamp)
            array_push(p->arena, &reached, (struct change){change.slot, change.slot->value});
        change.slot->stamp = p->stamp;
        change.slot->value = change.value;
    }
    return reached;
}

/* Makes a slot's value at the end of one arm a source of its phi. */
static void join_arm(struct promotion *p, struct ir_inst *branch, uint32_t arm,
                     struct change change)
{
    struct slot *slot = change.slot;
    if (ir_ends_in_break(branch->arms[arm]) || !is_live_after(p, slot, branch))
        return;
    if (!slot->phi || slot->phi->construct != branch) {
        slot->phi = ir_phi_after(p->shader, branch, slot->bit_size);
        ir_set_src(slot->phi, !arm, value_of(p, slot));
        assign(p, slot, slot->phi);
    }
    ir_set_src(slot->phi, arm, change.value);
}

static void promote_block(struct promotion *p, struct ir_block *block);

static void promote_if(struct promotion *p, struct ir_inst *branch)
{
    struct changes arms[2];
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t mark = p->log.count;
        promote_block(p, branch->arms[i]);
        arms[i] = undo(p, mark);
    }
    for (uint32_t i = 0; i < 2; i++) {
        array_foreach (change, &arms[i])
            join_arm(p, branch, i, *change);
    }
}

static void find_stores(struct promotion *p, const struct ir_block *block, struct changes *stored)
{
    ir_foreach_inst (inst, block) {
        struct slot *slot = is_promoted_access(p, inst, IR_STORE_DEREF) ? slot_of(p, inst) : NULL;
        if (slot && slot->stamp != p->stamp && slot->last_load > p->outermost_loop) {
            slot->stamp = p->stamp;
            array_push(p->arena, stored, (struct change){slot});
        }
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            find_stores(p, ir_child(inst, i), stored);
    }
}

static void promote_loop(struct promotion *p, struct ir_inst *loop)
{
    const struct changes *outer_exits = p->exits;
    uint32_t outer_start = p->outermost_loop, mark = p->log.count;
    struct changes carried = {0}, exits = {0};
    p->outermost_loop = outer_start ? outer_start : p->starts[loop->id];
    p->stamp++;
    find_stores(p, loop->loop.body, &carried);
    array_foreach (change, &carried) {
        struct slot *slot = change->slot;
        change->value = ir_header_phi(p->shader, loop, slot->bit_size);
        ir_set_src(change->value, 0, value_of(p, slot));
        assign(p, slot, change->value);
        if (outer_start || slot->last_load > p->ends[loop->id])
            array_push(p->arena, &exits,
                       (struct change){slot, ir_phi_after(p->shader, loop, slot->bit_size)});
    }

    p->exits = &exits;
    promote_block(p, loop->loop.body);
    array_foreach (change, &carried)
        ir_set_src(change->value, 1, value_of(p, change->slot));
    undo(p, mark);
    array_foreach (change, &exits)
        assign(p, change->slot, change->value);
    p->exits = outer_exits;
    p->outermost_loop = outer_start;
}

static void promote_block(struct promotion *p, struct ir_block *block)
{
    ir_foreach_inst_safe (inst, block) {
        if (inst->op == IR_IF) {
            promote_if(p, inst);
        } else if (inst->op == IR_LOOP) {
            promote_loop(p, inst);
        } else if (inst->op == IR_BREAK) {
            array_foreach (change, p->exits)
                ir_set_src(change->value, inst->break_index, value_of(p, change->slot));
        } else if (is_promoted_access(p, inst, IR_LOAD_DEREF)) {
            const struct slot *slot = slot_of(p, inst);
            ir_replace(inst, slot ? value_of(p, slot) : ir_constant(p->shader, inst->bit_size, 0));
        } else if (is_promoted_access(p, inst, IR_STORE_DEREF)) {
            struct slot *slot = slot_of(p, inst);
            if (slot)
                assign(p, slot, ir_src(inst, 1));
            ir_remove(inst);
        }
    }
    ir_foreach_inst_reverse (inst, block) {
        if (ir_is_deref(inst) && is_promoted(p, inst))
            ir_remove(inst);
    }
}

bool pass_promote_vars(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    if (!shader->variables.count)
        return false;
    struct promotion p = {
        .arena = compilation->scratch,
        .shader = shader,
        .slots = ir_variable_table(compilation, struct slot *),
    };
    bool progress = ir_remove_casts(shader);
    if (!choose_variables(&p))
        return progress;
    p.ends = ir_table(compilation, uint32_t);
    p.starts = ir_table(compilation, uint32_t);
    find_last_loads(&p, ir_entry_block(shader), 0);
    promote_block(&p, ir_entry_block(shader));
    return true;
}
