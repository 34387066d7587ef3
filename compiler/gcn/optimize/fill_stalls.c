/* Where an instruction would wait for a load, later arithmetic that is ready moves ahead of it, as
 * far as occupancy allows. It runs after schedule has started the loads as early as it can. Needs
 * SSA form. */
#include "compiler/gcn/optimize/budget.h"

/* In issue slots of four cycles. The latency of vector memory is that of a hit in L2. */
enum { SMEM_LATENCY = 12, LDS_LATENCY = 14, VMEM_LATENCY = 64, WINDOW = 96 };

struct filler {
    struct mir *mir;
    struct register_budget budget;
    uint32_t *ready[BANK_COUNT]; /* by register: when it can be read, or 0 before its write */
    uint32_t now;
};

static uint32_t latency_of(const struct mir_inst *inst)
{
    enum format format = mir_format(inst);
    if (format_is_vmem(format))
        return VMEM_LATENCY;
    return format == FORMAT_SMEM ? SMEM_LATENCY : format == FORMAT_DS ? LDS_LATENCY : 0;
}

/* UINT32_MAX if a source is still to be computed in this block. */
static uint32_t ready_time(const struct filler *f, struct mir_inst *inst)
{
    uint32_t time = 0;
    mir_foreach_src (src, inst) {
        for (uint32_t i = 0; operand_is_virtual(*src) && i < src->dwords; i++) {
            uint32_t ready = f->ready[bank_of(*src)][src->value + i];
            time = MAX(time, ready || !mir_register(f->mir, *src)[i].def ? ready : UINT32_MAX);
        }
    }
    return time;
}

static void issue(struct filler *f, struct mir_inst *inst)
{
    f->now++;
    mir_foreach_def (def, inst)
        for (uint32_t i = 0; operand_is_virtual(*def) && i < def->dwords; i++)
            f->ready[bank_of(*def)][def->value + i] = f->now + latency_of(inst);
}

/* The registers that the instruction takes, less those that it frees. */
static int32_t growth_of(const struct filler *f, struct mir_inst *inst, enum bank bank)
{
    int32_t growth = in_bank(mir_result(inst), bank) ? mir_result(inst).dwords : 0;
    mir_foreach_src (src, inst) {
        const struct mir_inst *def = mir_def(f->mir, *src);
        if (in_bank(*src, bank) && def && def->block == inst->block && mir_used_once(f->mir, *src))
            growth -= src->dwords;
    }
    return growth;
}

/* Books the registers for a move up to `stalled`, if there are enough. */
static bool reserve(const struct filler *f, const struct mir_inst *stalled, struct mir_inst *inst)
{
    int32_t growth[BANK_COUNT];
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        growth[bank] = growth_of(f, inst, bank);
    for (const struct mir_inst *other = stalled; other != inst; other = other->next)
        if (!budget_has_room(&f->budget, other, growth))
            return false;
    for (const struct mir_inst *other = stalled; other != inst; other = other->next)
        budget_book(&f->budget, other, other, growth);
    return true;
}

/* A move is cheap, and would only lengthen the life of a tuple or hinder coalescing. */
static bool can_fill(const struct filler *f, struct mir_inst *inst)
{
    return mir_is_alu(inst) && !mir_is_copy(inst) && operand_is_virtual(mir_result(inst)) &&
           mir_is_movable(f->mir, inst) && ready_time(f, inst) <= f->now;
}

static bool fill_before(struct filler *f, struct mir_inst *stalled, uint32_t until)
{
    struct mir_builder b = mir_before(f->mir, stalled);
    struct mir_inst *next = stalled->next;
    bool progress = false;
    for (uint32_t window = WINDOW; next && window && f->now < until; window--) {
        struct mir_inst *inst = next;
        next = inst->next;
        if (inst_writes_exec(&inst->hw))
            break;
        if (!can_fill(f, inst))
            continue;
        if (!reserve(f, stalled, inst))
            break;
        mir_remove(inst);
        mir_insert(&b, inst);
        issue(f, inst);
        progress = true;
    }
    return progress;
}

bool gcn_fill_stalls(struct compilation *compilation)
{
    struct filler f = {.mir = mir_of(compilation), .budget = budget_measure(compilation)};
    bool progress = false;
    mir_count_uses(f.mir);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        f.ready[bank] = arena_array(compilation->scratch, uint32_t, f.mir->registers[bank].count);
    mir_foreach_block (block, f.mir) {
        for (struct mir_inst *inst = block->first; inst; inst = inst->next) {
            uint32_t ready = ready_time(&f, inst);
            if (ready > f.now && ready != UINT32_MAX) {
                if (!(inst->flags & MIR_GLUED) && !inst_writes_exec(&inst->hw))
                    progress |= fill_before(&f, inst, ready);
                f.now = MAX(f.now, ready);
            }
            issue(&f, inst);
        }
    }
    return progress;
}
