/* An independent check of an allocation, which knows nothing of live ranges.
 *
 * It runs the code symbolically. Each place holds the name of the register that was last written
 * to it; where paths meet with different names, it holds none. Every read must find its own name,
 * on all paths and in every round of a loop. Places that only one register has are not followed. */
#include "compiler/gcn/allocate/allocate.h"

#define NO_NAME UINT32_MAX

struct checker {
    const struct mir *mir;
    enum bank bank;
    const uint32_t *numbers;
    uint32_t *place; /* by new number: its index in a state, plus one; 0 if not followed */
    uint32_t places;
    uint32_t **exits; /* each block's final state; NULL until it is reached */
    uint32_t *state;
};

static bool check_shape(const struct checker *c, struct operand operand, struct error *error)
{
    uint32_t base = c->numbers[operand.value];
    bool whole = base != UNASSIGNED && base % tuple_alignment(c->bank, operand.dwords) == 0;
    for (uint32_t i = 0; whole && i < operand.dwords; i++) {
        uint32_t number = c->numbers[operand.value + i];
        whole = number == base + i && (!operand_is_virtual(operand) ||
                                       !c->mir->registers[c->bank].items[number].reserved);
    }
    return whole || fail(error, STATUS_MISMATCH, "register %u has no proper place", operand.value);
}

/* The name that the register's new place holds, or NULL if that place is not followed. */
static uint32_t *name_at(const struct checker *c, uint32_t reg)
{
    uint32_t place = c->place[c->numbers[reg]];
    return place ? &c->state[place - 1] : NULL;
}

static bool run_read(const struct checker *c, struct operand src, struct error *error)
{
    if (!check_shape(c, src, error))
        return false;
    for (uint32_t reg = src.value; reg < src.value + src.dwords; reg++)
        if (name_at(c, reg) && *name_at(c, reg) != reg)
            return fail(error, STATUS_MISMATCH, "register %u is overwritten before it is read",
                        reg);
    return true;
}

static bool run_write(const struct checker *c, struct operand def, struct error *error)
{
    if (!check_shape(c, def, error))
        return false;
    for (uint32_t reg = def.value; reg < def.value + def.dwords; reg++)
        if (name_at(c, reg))
            *name_at(c, reg) = reg;
    return true;
}

static bool run_inst(const struct checker *c, struct mir_inst *inst, struct error *error)
{
    mir_foreach_src (src, inst)
        if (in_bank(*src, c->bank) && !run_read(c, *src, error))
            return false;
    mir_foreach_def (def, inst)
        if (in_bank(*def, c->bank) && !run_write(c, *def, error))
            return false;
    return true;
}

/* Returns whether the block has been reached. At the start, hardware registers hold themselves. */
static bool enter_block(const struct checker *c, const struct mir_block *block)
{
    bool reached = block->index == 0;
    for (uint32_t reg = 0; reached && reg < c->mir->registers[c->bank].count; reg++)
        if (c->place[reg])
            c->state[c->place[reg] - 1] = reg < first_virtual(c->bank) ? reg : NO_NAME;
    array_foreach (pred, &block->preds[c->bank]) {
        const uint32_t *exit = c->exits[(*pred)->index];
        for (uint32_t i = 0; exit && i < c->places; i++)
            c->state[i] = !reached || c->state[i] == exit[i] ? exit[i] : NO_NAME;
        reached |= exit != NULL;
    }
    return reached;
}

static bool fail_in_inst(const struct checker *c, struct arena *arena, const struct mir_inst *inst,
                         struct error *error)
{
    struct text text = {.arena = arena};
    mir_print_inst(&text, c->mir, inst);
    return fail_in(error, "wrong allocation at '%s' in block%u", text_string(&text),
                   inst->block->index);
}

bool check_renaming(struct arena *arena, const struct mir *mir, enum bank bank,
                    const uint32_t *numbers, struct error *error)
{
    uint32_t count = mir->registers[bank].count;
    struct checker c = {mir, bank, numbers, arena_array(arena, uint32_t, count)};
    for (uint32_t reg = 0; reg < count; reg++)
        if (numbers[reg] != reg && numbers[reg] != UNASSIGNED && !c.place[numbers[reg]])
            c.place[numbers[reg]] = ++c.places;
    size_t size = c.places * sizeof *c.state;
    c.exits = arena_array(arena, uint32_t *, mir->blocks.count);
    c.state = arena_alloc(arena, size + 1);

    /* States only ever lose names, so a read that fails once would fail at the fixed point. */
    for (bool changed = true; changed;) {
        changed = false;
        mir_foreach_block (block, mir) {
            if (!enter_block(&c, block))
                continue;
            mir_foreach_inst (inst, block)
                if (!run_inst(&c, inst, error))
                    return fail_in_inst(&c, arena, inst, error);
            uint32_t **exit = &c.exits[block->index];
            changed |= !*exit || memcmp(*exit, c.state, size) != 0;
            *exit = memcpy(*exit ? *exit : arena_alloc(arena, size + 1), c.state, size);
        }
    }
    return true;
}
