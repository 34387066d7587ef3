/* Moves the constants and invariant SGPRs that legalize-operands put in VGPRs out of loops, as far
 * as there are registers. Loops that use no vector memory need few waves, and so may take more.
 * Needs SSA form, and runs after the loads have had their share. */
#include "compiler/gcn/liveness.h"
#include "compiler/gcn/occupancy.h"
#include "compiler/gcn/optimize/budget.h"

enum { WAVES_FOR_ARITHMETIC = 6, MAX_CONSTANTS = 32 };

struct hoister {
    struct mir *mir;
    struct register_budget budget;
    uint32_t limit;
    const bool *feeds_phi; /* by VGPR, like the next */
    uint32_t *replaced;    /* the one that stands for it, or 0 */
    bool progress;
};

/* Those that have left one loop. */
struct constants {
    const struct mir_inst *moves[MAX_CONSTANTS];
    uint32_t count, room;
};

/* Whether it is a constant, or an SGPR that is set before that block. */
static bool is_invariant(const struct mir *mir, struct operand src, uint32_t first)
{
    const struct mir_inst *def = mir_def(mir, src);
    if (operand_is_virtual(src))
        return is_sgpr(src) && def && def->block->index < first;
    return mir_is_stable(mir, src);
}

static bool is_constant_move(const struct hoister *h, const struct mir_inst *inst, uint32_t first)
{
    const struct operand dst = inst->hw.dst;
    return mir_is_copy(inst) && is_vgpr(dst) && operand_is_virtual(dst) &&
           is_invariant(h->mir, inst->hw.src[0], first) && mir_register(h->mir, dst)->dwords == 1 &&
           !h->feeds_phi[dst.value];
}

static void hoist(struct hoister *h, struct constants *hoisted, struct mir_block *preheader,
                  struct mir_inst *move)
{
    for (uint32_t i = 0; i < hoisted->count; i++) {
        if (same_operand(hoisted->moves[i]->hw.src[0], move->hw.src[0])) {
            h->replaced[move->hw.dst.value] = hoisted->moves[i]->hw.dst.value;
            mir_remove(move);
            return;
        }
    }
    if (hoisted->count == hoisted->room)
        return;
    struct mir_builder b = mir_before_branch(h->mir, preheader);
    mir_remove(move);
    mir_insert(&b, move);
    hoisted->moves[hoisted->count++] = move;
    h->progress = true;
}

/* The loop is the blocks from `first` to `last`, and every lane comes to it from the one before. */
static void hoist_from_loop(struct hoister *h, uint32_t first, uint32_t last)
{
    struct mir_block **blocks = h->mir->blocks.items;
    uint32_t *pressure = h->budget.pressure[BANK_VGPR];
    const uint32_t start = blocks[first]->start, end = blocks[last]->end;
    const uint32_t taken = MIN(highest_pressure(pressure, start, end), h->limit);
    struct constants hoisted = {.room = MIN(h->limit - taken, MAX_CONSTANTS)};
    for (uint32_t i = first; i <= last; i++)
        mir_foreach_inst (inst, blocks[i])
            if (blocks[i]->loop_depth == blocks[first]->loop_depth &&
                is_constant_move(h, inst, first))
                hoist(h, &hoisted, blocks[first - 1], inst);
    for (uint32_t position = start; position < end; position++)
        pressure[position] += hoisted.count;
}

/* Inner loops go first. Returns the last block of the loop that starts at `first`. */
static uint32_t visit_loop(struct hoister *h, uint32_t first)
{
    struct mir_block **blocks = h->mir->blocks.items;
    const uint32_t depth = blocks[first]->loop_depth;
    uint32_t last = first;
    while (last + 1 < h->mir->blocks.count && blocks[last + 1]->loop_depth >= depth)
        last = blocks[last + 1]->loop_depth > depth ? visit_loop(h, last + 1) : last + 1;
    if (first)
        hoist_from_loop(h, first, last);
    return last;
}

static void rename_sources(const struct hoister *h)
{
    mir_foreach_block (block, h->mir)
        mir_foreach_inst (inst, block)
            mir_foreach_src (src, inst)
                while (is_vgpr(*src) && h->replaced[src->value])
                    src->value = h->replaced[src->value];
}

bool gcn_hoist_constants(struct compilation *compilation)
{
    struct hoister h = {mir_of(compilation)};
    bool has_any = false, loads = false;
    if (h.mir->blocks.count == 1)
        return false;
    h.feeds_phi = mir_find_phi_sources(compilation->scratch, h.mir);
    mir_count_uses(h.mir);
    mir_foreach_block (block, h.mir) {
        for (struct mir_inst *inst = block->first; inst && block->loop_depth; inst = inst->next) {
            has_any |= is_constant_move(&h, inst, block->index);
            loads |= format_is_vmem(mir_format(inst));
        }
    }
    if (!has_any)
        return false;
    h.budget = budget_measure(compilation);
    h.limit = h.budget.limit[BANK_VGPR];
    if (!loads)
        h.limit = MAX(h.limit, comfortable_registers(compilation, BANK_VGPR, WAVES_FOR_ARITHMETIC));
    h.replaced = arena_array(compilation->scratch, uint32_t, h.mir->registers[BANK_VGPR].count);
    visit_loop(&h, 0);
    rename_sources(&h);
    return h.progress;
}
