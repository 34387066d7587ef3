/* Spilling. A spilled tuple lives in slots, and each instruction that touches it gets a short-lived
 * register instead, which the readers just after it share. SGPR slots are the lanes of reserved
 * VGPRs, which v_writelane and v_readlane reach whatever EXEC is; VGPR slots are scratch memory. A
 * constant is simply made again. */
#include "compiler/gcn/allocate/allocate.h"

#include <stdlib.h>

#include "compiler/gcn/allocate/pressure_tree.h"

/* Making a constant again is about this much cheaper than a store and a load. */
enum { CONSTANT_DISCOUNT = 4 };

/* In positions: how long a temporary waits for another reader. */
enum { SHARING_REACH = 64 };

/* In positions: how far ahead of its reader a load from scratch may start. */
enum { PREFETCH_REACH = 128, MAX_PREFETCHES = 8 };

/* A temporary that still holds a spilled operand. */
struct reload {
    struct operand spilled;
    uint32_t temporary, last_use;
};

/* What the code does with a tuple. */
struct usage {
    uint32_t first, writes;
    float cost; /* its reads and writes, weighted by loop depth */
    const struct mir_inst *last_write;
    struct live_range span;
};

struct spiller {
    const struct compilation *compilation;
    struct mir *mir;
    enum bank bank;
    const bool *chosen;
    uint32_t registers; /* before any was added */
    struct usage *usage;
    uint32_t *slots;              /* by register */
    uint32_t base;                /* of slot 0: a VGPR's number, or an offset in scratch */
    ARRAY(struct reload) reloads; /* the least recently used first */
    uint32_t room;                /* for them, in registers */
    /* The readers of the last few reloads, oldest first. The next reload goes before the oldest,
     * so that as many are in flight. */
    struct mir_inst *readers[MAX_PREFETCHES];
    uint32_t reader_count, prefetches;
    uint32_t *stored_at; /* by register: the position of its last write so far */
};

static bool is_constant_tuple(const struct mir *mir, const struct usage *usage)
{
    const struct mir_inst *write = usage->last_write;
    return usage->writes == 1 && mir_is_copy(write) && is_constant(write->hw.src[0]) &&
           write->hw.dst.dwords == mir_register(mir, write->hw.dst)->dwords;
}

static void note_usage(const struct mir *mir, struct usage *table, const struct mir_inst *inst,
                       struct operand operand, bool writes)
{
    enum { LOOP_WEIGHT_BITS = 3, DEEPEST = 6 };
    struct usage *usage = &table[mir_register(mir, operand)->first];
    usage->cost +=
        (float)(operand.dwords << LOOP_WEIGHT_BITS * MIN(inst->block->loop_depth, DEEPEST));
    usage->writes += writes;
    usage->last_write = writes ? inst : usage->last_write;
}

/* By a tuple's first register. */
static struct usage *find_usage(struct arena *arena, const struct mir *mir, enum bank bank,
                                const struct liveness *live)
{
    struct usage *table = arena_array(arena, struct usage, live->registers);
    for (uint32_t reg = 0; reg < live->registers; reg++) {
        const struct live_ranges *ranges = &live->of[reg];
        struct usage *usage = &table[mir->registers[bank].items[reg].first];
        table[reg] = (struct usage){.first = reg, .span.start = UINT32_MAX};
        if (ranges->count) {
            usage->span.start = MIN(usage->span.start, ranges->items[0].start);
            usage->span.end = MAX(usage->span.end, array_last(ranges)->end);
        }
    }
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            mir_foreach_src (src, inst)
                if (in_bank(*src, bank))
                    note_usage(mir, table, inst, *src, false);
            mir_foreach_def (def, inst)
                if (in_bank(*def, bank))
                    note_usage(mir, table, inst, *def, true);
        }
    }
    return table;
}

static int compare_costs(const void *a, const void *b)
{
    const struct usage *x = a, *y = b;
    if (x->cost != y->cost)
        return x->cost < y->cost ? -1 : 1;
    return x->first < y->first ? -1 : 1;
}

/* A range's ends still need a register after the spill, so only its inside counts. */
static struct live_range inside_of(struct live_range range)
{
    return (struct live_range){range.start + 1, range.end - 1};
}

/* Takes a tuple's dwords out of the pressure, if that helps anywhere. */
static bool relieve(const struct pressure_tree *tree, const struct live_ranges *ranges,
                    uint32_t dwords, uint32_t limit)
{
    bool helps = false;
    for (uint32_t i = 0; i < dwords; i++)
        array_foreach (range, &ranges[i])
            helps = helps || pressure_tree_exceeds(tree, inside_of(*range), limit);
    for (uint32_t i = 0; i < dwords && helps; i++)
        array_foreach (range, &ranges[i])
            pressure_tree_lower(tree, inside_of(*range));
    return helps;
}

bool choose_spills(struct arena *arena, const struct mir *mir, enum bank bank,
                   const struct liveness *live, uint32_t limit, uint32_t room, bool *chosen)
{
    const struct mir_register *registers = mir->registers[bank].items;
    uint32_t *pressure = mir_pressure(arena, mir, bank, live);
    if (highest_pressure(pressure, 0, live->positions) <= limit)
        return false;
    limit -= room;
    uint32_t *crowded =
        arena_array(arena, uint32_t, live->positions + 1); /* how many before each */
    for (uint32_t at = 0; at < live->positions; at++)
        crowded[at + 1] = crowded[at] + (pressure[at] > limit);

    struct usage *usage = find_usage(arena, mir, bank, live);
    ARRAY(struct usage) candidates = {0};
    for (uint32_t first = first_virtual(bank); first < live->registers;
         first += registers[first].dwords) {
        uint32_t relief = 0;
        for (uint32_t i = 0; i < registers[first].dwords; i++)
            array_foreach (range, &live->of[first + i])
                relief += crowded[range->end] - crowded[range->start];
        if (!relief || registers[first].unspillable)
            continue;
        usage[first].cost /=
            (float)relief * (is_constant_tuple(mir, &usage[first]) ? CONSTANT_DISCOUNT : 1);
        array_push(arena, &candidates, usage[first]);
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_costs);
    struct pressure_tree tree = pressure_tree_create(arena, pressure, live->positions);
    bool any = false;
    array_foreach (candidate, &candidates) {
        uint32_t first = candidate->first;
        chosen[first] = relieve(&tree, &live->of[first], registers[first].dwords, limit);
        any |= chosen[first];
    }
    return any;
}

/* A slot is free again once the span of its last tenant is over. Returns how many are needed. */
static uint32_t assign_slots(struct spiller *s)
{
    ARRAY(uint32_t) busy_until = {0};
    for (uint32_t reg = first_virtual(s->bank); reg < s->registers; reg++) {
        const struct usage *usage = &s->usage[s->mir->registers[s->bank].items[reg].first];
        if (!s->chosen[usage->first] || is_constant_tuple(s->mir, usage))
            continue;
        uint32_t slot = 0;
        while (slot < busy_until.count && busy_until.items[slot] > usage->span.start)
            slot++;
        if (slot == busy_until.count)
            array_push(s->compilation->scratch, &busy_until, 0);
        busy_until.items[slot] = usage->span.end;
        s->slots[reg] = slot;
        s->mir->spills++;
    }
    return busy_until.count;
}

static void access_lane(const struct spiller *s, struct mir_builder *b, struct operand sgpr,
                        uint32_t slot, bool store)
{
    struct operand vgpr = vgpr_operand(s->base + slot / WAVE_LANES, 1);
    struct operand lane = mir_u32(s->mir, slot % WAVE_LANES);
    if (store)
        mir_op_to(b, OP_v_writelane_b32, vgpr, sgpr, lane);
    else
        mir_op_to(b, OP_v_readlane_b32, sgpr, vgpr, lane);
}

/* What the immediate cannot hold is added to soffset for the moment. That one is not swizzled, so
 * it counts the bytes of the whole wave. */
static void access_scratch(const struct spiller *s, struct mir_builder *b, struct operand vgpr,
                           uint32_t slot, bool store)
{
    uint32_t offset = s->base + 4 * slot, immediate = offset & MAX_BUFFER_OFFSET;
    uint32_t lanes = bug_injected(s->compilation, BUG_SPILL_OFFSET) ? 1 : WAVE_LANES;
    struct operand soffset = s->mir->scratch_offset;
    struct operand overflow = mir_u32(s->mir, (offset - immediate) * lanes);
    struct inst hw = {
        .opcode = store ? OP_buffer_store_dword : OP_buffer_load_dword,
        .src = {[2] = s->mir->scratch_descriptor, [3] = soffset},
        .memory.offset = immediate,
    };
    *(store ? &hw.src[1] : &hw.dst) = vgpr;
    if (offset != immediate)
        mir_op_to(b, OP_s_add_u32, soffset, soffset, overflow);
    mir_emit(b, hw)->flags |= MIR_PRIVATE;
    if (offset != immediate)
        mir_op_to(b, OP_s_sub_u32, soffset, soffset, overflow);
}

/* A later round may spill the register of such an access, and must keep outside the addition. */
static bool moves_soffset(const struct spiller *s, const struct mir_inst *inst, enum opcode opcode)
{
    return inst && inst->hw.opcode == opcode && same_operand(inst->hw.dst, s->mir->scratch_offset);
}

static struct mir_builder before_access(const struct spiller *s, struct mir_inst *inst)
{
    return mir_before(s->mir, moves_soffset(s, inst->prev, OP_s_add_u32) ? inst->prev : inst);
}

static struct mir_builder after_access(const struct spiller *s, struct mir_inst *inst)
{
    return mir_after(s->mir, moves_soffset(s, inst->next, OP_s_sub_u32) ? inst->next : inst);
}

/* Moves the value of `spilled` between its slots and `temporary`. */
static void transfer(const struct spiller *s, struct mir_builder *b, struct operand temporary,
                     struct operand spilled, bool store)
{
    const struct usage *usage = &s->usage[mir_register(s->mir, spilled)->first];
    for (uint32_t i = 0; i < spilled.dwords; i++) {
        struct operand dword = {temporary.value + i, temporary.kind, 1};
        uint32_t reg = spilled.value + i;
        if (is_constant_tuple(s->mir, usage))
            mir_copy(b, dword, mir_dword(s->mir, usage->last_write->hw.src[0], reg - usage->first));
        else
            (s->bank == BANK_SGPR ? access_lane : access_scratch)(s, b, dword, s->slots[reg],
                                                                  store);
    }
}

static bool is_spilled(const struct spiller *s, struct operand operand)
{
    return in_bank(operand, s->bank) && operand.value < s->registers &&
           s->chosen[mir_register(s->mir, operand)->first];
}

static uint32_t new_temporary(const struct spiller *s, uint32_t dwords)
{
    struct operand temporary = mir_new_register(s->mir, s->bank, dwords);
    mir_register(s->mir, temporary)->unspillable = true;
    return temporary.value;
}

static void forget_reloads(struct spiller *s, struct operand spilled)
{
    uint32_t kept = 0;
    array_foreach (reload, &s->reloads)
        if (!operands_overlap(reload->spilled, spilled))
            s->reloads.items[kept++] = *reload;
    s->reloads.count = kept;
}

static void remember_reload(struct spiller *s, struct reload reload)
{
    forget_reloads(s, reload.spilled);
    array_push(s->compilation->scratch, &s->reloads, reload);
    uint32_t held = 0;
    array_foreach (other, &s->reloads)
        held += other->spilled.dwords;
    while (held > s->room) {
        held -= s->reloads.items->spilled.dwords;
        forget_reloads(s, s->reloads.items->spilled);
    }
}

/* The instruction that a reload goes before: an earlier reader if it can, or else its own. */
static struct mir_inst *place_reload(struct spiller *s, struct mir_inst *inst,
                                     struct operand spilled)
{
    const struct usage *usage = &s->usage[mir_register(s->mir, spilled)->first];
    if (!s->prefetches || spilled.dwords > 1 || is_constant_tuple(s->mir, usage))
        return inst;
    struct mir_inst *place = inst;
    for (uint32_t i = s->reader_count; i--;)
        if (s->readers[i]->position > s->stored_at[spilled.value] &&
            inst->position - s->readers[i]->position <= PREFETCH_REACH)
            place = s->readers[i];
    if (s->reader_count == s->prefetches)
        memmove(s->readers, s->readers + 1, --s->reader_count * sizeof(struct mir_inst *));
    s->readers[s->reader_count++] = inst;
    return place;
}

/* A temporary that is shared or loaded early lives longer, so a later round must be free to spill
 * it. */
static uint32_t find_or_reload(struct spiller *s, struct mir_inst *inst, struct operand spilled)
{
    struct operand temporary = spilled;
    array_foreach (reload, &s->reloads) {
        if (same_operand(reload->spilled, spilled) &&
            inst->position - reload->last_use <= SHARING_REACH) {
            temporary.value = reload->temporary;
            mir_register(s->mir, temporary)->unspillable = false;
            return temporary.value;
        }
    }
    struct mir_inst *place = place_reload(s, inst, spilled);
    struct mir_builder before = before_access(s, place);
    temporary.value = new_temporary(s, spilled.dwords);
    mir_register(s->mir, temporary)->unspillable = place == inst;
    transfer(s, &before, temporary, spilled, false);
    return temporary.value;
}

static void spill_in(struct spiller *s, struct mir_inst *inst)
{
    struct mir_builder after = after_access(s, inst);
    const struct operand *tied = mir_tied_source(inst);
    mir_foreach_src (src, inst) {
        struct operand spilled = *src;
        if (!is_spilled(s, spilled))
            continue;
        uint32_t temporary = find_or_reload(s, inst, spilled);
        mir_foreach_src (twin, inst) /* two SGPRs would not fit the constant bus */
            if (same_operand(*twin, spilled))
                twin->value = temporary;
        remember_reload(s, (struct reload){spilled, temporary, inst->position});
    }
    mir_foreach_def (def, inst) {
        struct operand spilled = *def;
        if (!is_spilled(s, spilled))
            continue;
        if (is_constant_tuple(s->mir, &s->usage[mir_register(s->mir, spilled)->first])) {
            mir_remove(inst);
            return;
        }
        def->value = tied ? tied->value : new_temporary(s, spilled.dwords);
        transfer(s, &after, *def, spilled, true);
        forget_reloads(s, spilled);
        for (uint32_t i = 0; i < spilled.dwords; i++)
            s->stored_at[spilled.value + i] = inst->position;
        if (!tied)
            remember_reload(s, (struct reload){spilled, def->value, inst->position});
    }
}

void spill_registers(const struct compilation *compilation, enum bank bank,
                     const struct liveness *live, const bool *chosen, uint32_t room)
{
    struct mir *mir = mir_of(compilation);
    uint32_t prefetches = bank == BANK_VGPR ? MIN(room / 2, MAX_PREFETCHES) : 0;
    struct spiller s = {
        .compilation = compilation,
        .mir = mir,
        .bank = bank,
        .chosen = chosen,
        .room = room - prefetches,
        .prefetches = prefetches,
        .stored_at = arena_array(compilation->scratch, uint32_t, live->registers),
        .registers = live->registers,
        .usage = find_usage(compilation->scratch, mir, bank, live),
        .slots = arena_array(compilation->scratch, uint32_t, live->registers),
        .base = bank == BANK_SGPR ? mir->fixed[BANK_VGPR] : mir->scratch_bytes,
    };
    uint32_t slots = assign_slots(&s);
    if (bank == BANK_SGPR) {
        uint32_t left = VGPR_HARDWARE_COUNT - s.base; /* allocate-vgprs refuses a full file */
        mir_fix_register(mir, BANK_VGPR, MIN((uint32_t)divide_up(slots, WAVE_LANES), left), true);
    } else {
        mir->scratch_bytes += 4 * slots;
    }
    mir_foreach_block (block, mir) {
        s.reloads.count = s.reader_count = 0;
        mir_foreach_inst (inst, block) {
            spill_in(&s, inst);
            if (inst_writes_exec(&inst->hw)) /* a reload has only the lanes that were active */
                s.reloads.count = s.reader_count = 0;
        }
    }
}
