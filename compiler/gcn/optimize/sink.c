/* Lowers the register pressure of crowded blocks by moving instructions down to their first reader.
 * A move must not keep more source registers alive than the result frees; a source whose own
 * instruction can follow costs only what that one does. schedule then lifts the loads again, as far
 * as there is room. Needs SSA form. */
#include "compiler/gcn/liveness.h"
#include "compiler/gcn/occupancy.h"

enum { MAX_DEPTH = 4, ORDER_SHIFT = 32, ORDER_STEP = 1 << 16 };

/* Below this occupancy, more waves hide more latency than early loads do. */
enum { FEW_WAVES = 5 };

/* Of one register, among the instructions of the block that have been passed so far. */
struct readers {
    struct mir_inst *first, *last;
};

struct sinker {
    struct mir *mir;
    struct liveness live[BANK_COUNT];
    struct readers *readers[BANK_COUNT];
    uint64_t *order;          /* by first position: rises along a block, with gaps to move into */
    struct mir_inst *barrier; /* the next change of EXEC */
    bool sinks_loads;         /* in this block, from vector memory too */
};

static uint64_t order_of(const struct sinker *s, const struct mir_inst *inst)
{
    return s->order[inst->position];
}

/* Either may be NULL. */
static struct mir_inst *earlier(const struct sinker *s, struct mir_inst *a, struct mir_inst *b)
{
    return !a || (b && order_of(s, b) < order_of(s, a)) ? b : a;
}

static struct readers *readers_of(const struct sinker *s, struct operand operand, uint32_t dword,
                                  const struct mir_block *block)
{
    struct readers *readers = &s->readers[bank_of(operand)][operand.value + dword];
    if (readers->first && readers->first->block != block)
        *readers = (struct readers){0};
    return readers;
}

static bool can_sink(const struct sinker *s, const struct mir_inst *inst)
{
    bool load = mir_format(inst) == FORMAT_SMEM ||
                (s->sinks_loads && mir_has(inst, OPCODE_LOAD) && inst->flags & MIR_REORDERABLE);
    return (mir_is_alu(inst) || load) && operand_is_virtual(mir_result(inst)) &&
           mir_is_movable(s->mir, inst);
}

static bool lives_until(const struct sinker *s, struct operand operand,
                        const struct mir_inst *place)
{
    const struct mir_inst *last = readers_of(s, operand, 0, place->block)->last;
    return (last && order_of(s, last) >= order_of(s, place)) ||
           live_at(&s->live[bank_of(operand)].of[operand.value], place->block->end - 1);
}

/* The registers of the bank that would have to live longer if the instruction went there. */
static uint32_t cost_of_move(const struct sinker *s, struct mir_inst *inst,
                             const struct mir_inst *place, enum bank bank, uint32_t depth)
{
    uint32_t cost = 0;
    mir_foreach_src (src, inst) {
        bool repeated = src > inst->hw.src && same_operand(src[-1], *src);
        if (!operand_is_virtual(*src) || !in_bank(*src, bank) || repeated ||
            lives_until(s, *src, place))
            continue;
        struct mir_inst *def = mir_def(s->mir, *src);
        uint32_t own = src->dwords;
        if (depth && def && def->block == inst->block && mir_used_once(s->mir, *src) &&
            can_sink(s, def)) {
            uint32_t inherited = cost_of_move(s, def, place, bank, depth - 1);
            own = MIN(own, inherited);
        }
        cost += own;
    }
    return cost;
}

/* The instruction that it can go before, or NULL. */
static struct mir_inst *latest_place(const struct sinker *s, struct mir_inst *inst)
{
    struct mir_inst *place = NULL;
    mir_foreach_def (def, inst)
        for (uint32_t i = 0; operand_is_virtual(*def) && i < def->dwords; i++)
            place = earlier(s, place, readers_of(s, *def, i, inst->block)->first);
    if (!place)
        return NULL;
    place = earlier(s, place, s->barrier);
    while (place->flags & MIR_GLUED)
        place = place->prev;
    return place == inst->next ? NULL : place;
}

static bool sink(const struct sinker *s, struct mir_inst *inst)
{
    struct operand result = mir_result(inst);
    struct mir_inst *place = can_sink(s, inst) ? latest_place(s, inst) : NULL;
    if (!place || cost_of_move(s, inst, place, bank_of(result), MAX_DEPTH) > result.dwords ||
        (is_sgpr(result) && cost_of_move(s, inst, place, BANK_VGPR, 0)))
        return false;
    uint64_t gap = order_of(s, place) - order_of(s, place->prev);
    if (gap < 2)
        return false;
    struct mir_builder b = mir_before(s->mir, place);
    s->order[inst->position] = order_of(s, place) - MIN(gap / 2, ORDER_STEP);
    mir_remove(inst);
    mir_insert(&b, inst);
    return true;
}

static void note_reads(const struct sinker *s, struct mir_inst *inst)
{
    mir_foreach_src (src, inst) {
        for (uint32_t i = 0; operand_is_virtual(*src) && i < src->dwords; i++) {
            struct readers *readers = readers_of(s, *src, i, inst->block);
            readers->first = earlier(s, readers->first, inst);
            if (!readers->last || earlier(s, readers->last, inst) != inst)
                readers->last = inst;
        }
    }
}

static bool sink_in_block(struct sinker *s, struct mir_block *block)
{
    bool progress = false;
    mir_foreach_inst (inst, block)
        s->order[inst->position] = (uint64_t)inst->position << ORDER_SHIFT;
    s->barrier = NULL;
    mir_foreach_inst_reverse (inst, block) {
        progress |= sink(s, inst);
        note_reads(s, inst);
        if (inst_writes_exec(&inst->hw))
            s->barrier = inst;
    }
    return progress;
}

bool gcn_sink(struct compilation *compilation)
{
    struct arena *arena = compilation->scratch;
    struct sinker s = {.mir = mir_of(compilation)};
    const struct target *target = s.mir->target;
    bool *crowded = arena_array(arena, bool, s.mir->blocks.count), progress = false;
    const uint32_t *pressure[BANK_COUNT];
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        s.live[bank] = mir_live_spans(arena, s.mir, bank);
        s.readers[bank] = arena_array(arena, struct readers, s.live[bank].registers);
        pressure[bank] = mir_pressure(arena, s.mir, bank, &s.live[bank]);
        uint32_t room = comfortable_registers(compilation, bank, target->wave_slots);
        mir_foreach_block (block, s.mir)
            crowded[block->index] |=
                highest_pressure(pressure[bank], block->start, block->end) > room;
    }
    s.order = arena_array(arena, uint64_t, s.live[BANK_VGPR].positions);
    mir_count_uses(s.mir);
    uint32_t plenty = comfortable_registers(compilation, BANK_VGPR, FEW_WAVES);
    mir_foreach_block (block, s.mir) {
        s.sinks_loads = highest_pressure(pressure[BANK_VGPR], block->start, block->end) > plenty;
        progress |= crowded[block->index] && sink_in_block(&s, block);
    }
    return progress;
}
