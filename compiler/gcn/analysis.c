/* The small analyses that many passes share: edges, use counts, positions and dominators. */
#include "compiler/gcn/mir.h"

bool mir_falls_through(const struct mir_block *block)
{
    const struct mir_inst *last = block->last;
    return !last || (last->hw.opcode != OP_s_branch && last->hw.opcode != OP_s_endpgm);
}

void mir_link_blocks(struct mir *mir)
{
    for (uint32_t i = 0; i < mir->blocks.count; i++) {
        mir->blocks.items[i]->index = i;
        mir->blocks.items[i]->preds[BANK_SGPR].count = 0;
    }
    mir_foreach_block (block, mir) {
        struct mir_block *next = NULL, *target = mir_branch_target(block);
        if (mir_falls_through(block) && block->index + 1 < mir->blocks.count) {
            next = mir->blocks.items[block->index + 1];
            array_push(mir->arena, &next->preds[BANK_SGPR], block);
        }
        if (target && target != next)
            array_push(mir->arena, &target->preds[BANK_SGPR], block);
    }
}

static void count_use(struct mir *mir, struct operand operand)
{
    for (uint32_t i = 0; is_register(operand) && i < operand.dwords; i++)
        mir_register(mir, operand)[i].uses++;
}

static void forget_uses(struct mir *mir, enum bank bank, uint32_t first, uint32_t end)
{
    struct mir_register *registers = mir->registers[bank].items;
    for (uint32_t i = first; i < end; i++) {
        registers[i].uses = 0;
        registers[i].def = NULL;
    }
}

/* Before allocation, no hardware register but the fixed ones and the special SGPRs is in use. */
void mir_count_uses(struct mir *mir)
{
    forget_uses(mir, BANK_SGPR, 0, mir->fixed[BANK_SGPR]);
    forget_uses(mir, BANK_SGPR, SGPR_VCC, mir->registers[BANK_SGPR].count);
    forget_uses(mir, BANK_VGPR, 0, mir->fixed[BANK_VGPR]);
    forget_uses(mir, BANK_VGPR, first_virtual(BANK_VGPR), mir->registers[BANK_VGPR].count);
    mir_foreach_block (block, mir) {
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                count_use(mir, source->value);
        mir_foreach_inst (inst, block) {
            mir_foreach_src (src, inst)
                count_use(mir, *src);
            mir_foreach_def (def, inst)
                for (uint32_t i = 0; operand_is_virtual(*def) && i < def->dwords; i++)
                    mir_register(mir, *def)[i].def = inst;
        }
    }
}

bool mir_used_once(const struct mir *mir, struct operand operand)
{
    if (!operand_is_virtual(operand))
        return false;
    for (uint32_t i = 0; i < operand.dwords; i++)
        if (mir_register(mir, operand)[i].uses != 1)
            return false;
    return true;
}

bool *mir_find_phi_sources(struct arena *arena, const struct mir *mir)
{
    bool *is_source = arena_array(arena, bool, mir->registers[BANK_VGPR].count);
    mir_foreach_block (block, mir)
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                if (is_vgpr(source->value))
                    is_source[source->value.value] = true;
    return is_source;
}

uint32_t mir_number(struct mir *mir)
{
    uint32_t position = 0;
    mir_foreach_block (block, mir) {
        block->start = position;
        position += 2;
        mir_foreach_inst (inst, block) {
            inst->position = position;
            position += 2;
        }
        position += 2;
        block->end = position;
    }
    return position;
}

static struct mir_block *common_dominator(struct mir_block *a, struct mir_block *b, enum bank bank)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator[bank];
        else
            b = b->dominator[bank];
    }
    return a;
}

/* One sweep is enough, for the graphs are reducible and laid out in order. */
void mir_find_dominators(struct mir *mir)
{
    mir_foreach_block (block, mir) {
        for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
            struct mir_block *found = block->index ? NULL : block;
            array_foreach (pred, &block->preds[bank])
                if ((*pred)->index < block->index && (*pred)->dominator[bank])
                    found = found ? common_dominator(found, *pred, bank) : *pred;
            block->dominator[bank] = found;
        }
    }
}

bool mir_dominates(const struct mir_block *a, const struct mir_block *b, enum bank bank)
{
    while (b && b->index > a->index)
        b = b->dominator[bank];
    return a == b;
}
