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

/* An eighth of the registers, up to 16, keep reloaded values. */
enum { RELOAD_SHARE = 8, MAX_RELOAD_ROOM = 16 };

/* In positions: a scalar load has arrived by then. */
enum { LOAD_SHADOW = 32 };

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

/* Whatever reuses an unread dword of a scalar load must first wait for that load. So such dwords
 * stay taken until the first of the others is free. */
static void hold_unread_dwords(const struct mir *mir, struct liveness *live)
{
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            if (mir_format(inst) != FORMAT_SMEM || !operand_is_virtual(inst->hw.dst))
                continue;
            struct live_ranges *ranges = &live->of[inst->hw.dst.value];
            uint32_t unread = 0, end = block->end;
            for (uint32_t i = 0; i < inst->hw.dst.dwords; i++) {
                if (ranges[i].count != 1 || ranges[i].items->start != inst->position + 1)
                    continue;
                if (ranges[i].items->end == inst->position + 2)
                    unread |= 1u << i;
                else
                    end = MIN(end, ranges[i].items->end);
            }
            foreach_bit (i, unread)
                ranges[i].items->end = MIN(end, inst->position + 2 + LOAD_SHADOW);
        }
    }
}

static enum outcome try_to_allocate(struct compilation *compilation, struct arena *arena,
                                    enum bank bank, uint32_t limit, uint32_t room)
{
    struct mir *mir = mir_of(compilation);
    struct liveness live = mir_liveness(arena, mir, bank);
    if (bank == BANK_SGPR && room)
        hold_unread_dwords(mir, &live);
    bool *chosen = arena_array(arena, bool, live.registers);
    enum outcome outcome = MUST_SPILL;
    if (!choose_spills(arena, mir, bank, &live, limit, room, chosen)) {
        const uint32_t *assigned = assign_registers(arena, mir, bank, &live, limit);
        outcome = choose_unplaced(mir, bank, &live, assigned, chosen);
        if (outcome == ALL_PLACED)
            rename_registers(compilation, bank, assigned);
    }
    if (outcome == MUST_SPILL && bank == BANK_VGPR && !mir->scratch_descriptor.kind)
        return CANNOT_FIT;
    if (outcome == MUST_SPILL)
        spill_registers(compilation, bank, &live, chosen, room);
    return outcome;
}

static bool allocate(struct compilation *compilation, enum bank bank)
{
    uint32_t limit = register_limit(compilation, bank);
    enum outcome outcome = mir_of(compilation)->fixed[bank] < limit ? MUST_SPILL : CANNOT_FIT;
    /* Only the first round shares reloads, so that the later ones are sure to shorten live ranges.
     */
    for (uint32_t room = MIN(limit / RELOAD_SHARE, MAX_RELOAD_ROOM); outcome == MUST_SPILL;
         room = 0) {
        struct arena arena = {0};
        outcome = try_to_allocate(compilation, &arena, bank, limit, room);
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
