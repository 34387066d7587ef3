/* Gives the two sides of a copy one register, wherever they are never live at once. A tuple can
 * join another that has room for it, so values are computed straight into the vectors that memory
 * instructions read. Copies in deeper loops go first. Needs phis to be gone. */
#include "compiler/gcn/allocate/allocate.h"

#include <stdlib.h>

struct coalescer {
    struct arena *arena;
    struct mir *mir;
    enum bank bank;
    struct liveness live;
    uint32_t *parent; /* a forest of registers; a tuple's roots are always a part of one tuple */
};

static uint32_t find_root(const struct coalescer *c, uint32_t reg)
{
    while (c->parent[reg] != reg)
        reg = c->parent[reg] = c->parent[c->parent[reg]];
    return reg;
}

/* Tries to lay the tuple of `guest` over that of `host`, so that these two coincide. */
static bool join(struct coalescer *c, uint32_t host, uint32_t guest)
{
    const struct mir_register *large = &c->mir->registers[c->bank].items[host];
    const struct mir_register *small = &c->mir->registers[c->bank].items[guest];
    uint32_t base = host - (guest - small->first);
    if (large->first == small->first || base < large->first ||
        base + small->dwords > large->first + large->dwords ||
        base % tuple_alignment(c->bank, small->dwords))
        return false;
    for (uint32_t i = 0; i < small->dwords; i++)
        if (live_ranges_overlap(&c->live.of[base + i], &c->live.of[small->first + i]))
            return false;
    for (uint32_t i = 0; i < small->dwords; i++) {
        live_ranges_merge(c->arena, &c->live.of[base + i], &c->live.of[small->first + i]);
        c->parent[small->first + i] = base + i;
    }
    return true;
}

static int compare_copies(const void *a, const void *b)
{
    const struct mir_inst *x = *(struct mir_inst *const *)a, *y = *(struct mir_inst *const *)b;
    if (x->block->loop_depth != y->block->loop_depth)
        return x->block->loop_depth > y->block->loop_depth ? -1 : 1;
    return x->position < y->position ? -1 : 1;
}

static bool is_virtual_copy(const struct mir_inst *inst, enum bank bank)
{
    struct operand dst = inst->hw.dst, src = inst->hw.src[0];
    return mir_is_copy(inst) && in_bank(dst, bank) && operand_is_virtual(dst) &&
           in_bank(src, bank) && operand_is_virtual(src);
}

static bool coalesce_bank(struct compilation *compilation, enum bank bank)
{
    struct mir *mir = mir_of(compilation);
    struct arena *arena = compilation->scratch;
    ARRAY(struct mir_inst *) copies = {0};
    mir_foreach_block (block, mir)
        mir_foreach_inst (inst, block)
            if (is_virtual_copy(inst, bank))
                array_push(arena, &copies, inst);
    if (!copies.count)
        return false;

    struct coalescer c = {arena, mir, bank, mir_liveness(arena, mir, bank)};
    c.parent = arena_array(arena, uint32_t, c.live.registers);
    for (uint32_t reg = 0; reg < c.live.registers; reg++)
        c.parent[reg] = reg;
    qsort(copies.items, copies.count, sizeof *copies.items, compare_copies);
    array_foreach (copy, &copies) {
        uint32_t dst = find_root(&c, (*copy)->hw.dst.value);
        uint32_t src = find_root(&c, (*copy)->hw.src[0].value);
        if (!join(&c, src, dst))
            join(&c, dst, src);
    }
    for (uint32_t reg = 0; reg < c.live.registers; reg++)
        c.parent[reg] = find_root(&c, reg);
    return rename_registers(compilation, bank, c.parent);
}

bool gcn_coalesce(struct compilation *compilation)
{
    bool progress = coalesce_bank(compilation, BANK_SGPR);
    return coalesce_bank(compilation, BANK_VGPR) || progress;
}
