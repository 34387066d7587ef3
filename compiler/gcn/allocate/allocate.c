/* Register allocation: spill until the pressure fits, assign, and spill again if tuples left some
 * value without a place. SGPRs go first, since their spills take VGPRs. */
#include "compiler/gcn/allocate/allocate.h"

#include "compiler/gcn/occupancy.h"

bool rename_registers(const struct compilation *compilation, enum bank bank,
                      const uint32_t *numbers)
{
    struct mir *mir = mir_of(compilation);
    if (compilation->options->validate &&
        !check_renaming(compilation->scratch, mir, bank, numbers, compilation->error))
        return false;
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            mir_foreach_src (src, inst)
                if (in_bank(*src, bank))
                    src->value = numbers[src->value];
            mir_foreach_def (def, inst)
                if (in_bank(*def, bank))
                    def->value = numbers[def->value];
            if (mir_is_copy(inst) && same_operand(inst->hw.dst, inst->hw.src[0]))
                mir_remove(inst);
        }
    }
    return true;
}

enum outcome { ALL_PLACED, MUST_SPILL, CANNOT_FIT };

static enum outcome choose_unplaced(const struct mir *mir, enum bank bank,
                                    const struct liveness *live, const uint32_t *assigned,
                                    bool *chosen)
{
    const struct mir_register *registers = mir->registers[bank].items;
    enum outcome outcome = ALL_PLACED;
    for (uint32_t reg = first_virtual(bank); reg < live->registers; reg++) {
        if (assigned[reg] != UNASSIGNED || !live->of[reg].count)
            continue;
        if (registers[registers[reg].first].unspillable)
            return CANNOT_FIT;
        chosen[registers[reg].first] = true;
        outcome = MUST_SPILL;
    }
    return outcome;
}

static enum outcome try_to_allocate(struct compilation *compilation, struct arena *arena,
                                    enum bank bank, uint32_t limit)
{
    struct mir *mir = mir_of(compilation);
    struct liveness live = mir_liveness(arena, mir, bank);
    bool *chosen = arena_array(arena, bool, live.registers);
    enum outcome outcome = MUST_SPILL;
    if (!choose_spills(arena, mir, bank, &live, limit, chosen)) {
        const uint32_t *assigned = assign_registers(arena, mir, bank, &live, limit);
        outcome = choose_unplaced(mir, bank, &live, assigned, chosen);
        if (outcome == ALL_PLACED)
            rename_registers(compilation, bank, assigned);
    }
    if (outcome == MUST_SPILL)
        spill_registers(compilation, bank, &live, chosen);
    return outcome;
}

static bool allocate(struct compilation *compilation, enum bank bank)
{
    uint32_t limit = register_limit(compilation, bank);
    enum outcome outcome = mir_of(compilation)->fixed[bank] < limit ? MUST_SPILL : CANNOT_FIT;
    while (outcome == MUST_SPILL) {
        struct arena arena = {0};
        outcome = try_to_allocate(compilation, &arena, bank, limit);
        arena_free(&arena);
    }
    if (outcome == CANNOT_FIT)
        return fail(compilation->error, STATUS_UNSUPPORTED,
                    "%s: the shader does not fit in %u %s even with spills", compilation->path,
                    limit, bank == BANK_VGPR ? "VGPRs" : "SGPRs");
    return true;
}

bool gcn_allocate_sgprs(struct compilation *compilation)
{
    return allocate(compilation, BANK_SGPR);
}

bool gcn_allocate_vgprs(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    if (!allocate(compilation, BANK_VGPR))
        return false;
    mir->properties |= MIR_ALLOCATED;
    mir_foreach_block (block, mir)
        block->preds[BANK_VGPR].count = 0;
    return true;
}
