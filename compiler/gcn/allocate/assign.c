/* Chooses hardware registers. A tuple keeps its place for its whole life, so no moves are added;
 * each dword occupies its register only while it is live.
 *
 * Tuples are taken in order of difficulty, and then of their first position. Each gets a place
 * that saves a copy or allows a short encoding if one is free, and otherwise the lowest. */
#include "compiler/gcn/allocate/allocate.h"

#include <stdlib.h>

enum { SET_WORDS = VGPR_HARDWARE_COUNT / 64 };

struct register_set {
    uint64_t words[SET_WORDS];
};

/* A node of a segment tree over positions: the registers that are taken in all of its span, and in
 * any of it. A range is the union of a few nodes, and overlaps the ancestors of its two ends. */
struct span {
    struct register_set throughout, somewhere;
};

/* Dword `dword` of a tuple would like to be where register `other` is. */
struct hint {
    uint32_t dword, other;
    struct hint *next;
};

enum urgency { URGENCY_UNSPILLABLE, URGENCY_FIXED_HINT, URGENCY_WIDE, URGENCY_SINGLE };

struct tuple {
    uint32_t first, dwords, start;
    enum urgency urgency;
};

struct assigner {
    struct arena *arena;
    const struct mir *mir;
    enum bank bank;
    const struct liveness *live;
    uint32_t limit;
    uint32_t *assigned;
    struct hint **hints; /* by a tuple's first register, strongest first */
    bool *fixed_hint;    /* likewise: it is copied to or from a hardware register */
    struct span *tree;   /* leaves from live->positions on */
    struct register_set reserved;
};

static void add_register(struct register_set *set, uint32_t reg)
{
    set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static void add_set(struct register_set *set, const struct register_set *other)
{
    for (uint32_t i = 0; i < SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static void occupy(struct assigner *a, uint32_t reg, const struct live_ranges *ranges)
{
    array_foreach (range, ranges) {
        uint32_t low = range->start + a->live->positions, high = range->end + a->live->positions;
        for (uint32_t left = low, right = high - 1; right; left /= 2, right /= 2) {
            add_register(&a->tree[left].somewhere, reg);
            add_register(&a->tree[right].somewhere, reg);
        }
        for (; low < high; low = (low + 1) / 2, high /= 2) {
            if (low % 2) {
                add_register(&a->tree[low].throughout, reg);
                add_register(&a->tree[low].somewhere, reg);
            }
            if (high % 2) {
                add_register(&a->tree[high - 1].throughout, reg);
                add_register(&a->tree[high - 1].somewhere, reg);
            }
        }
    }
}

static struct register_set busy_during(const struct assigner *a, const struct live_ranges *ranges)
{
    struct register_set busy = a->reserved;
    array_foreach (range, ranges) {
        uint32_t low = range->start + a->live->positions, high = range->end + a->live->positions;
        for (uint32_t left = low, right = high - 1; right; left /= 2, right /= 2) {
            add_set(&busy, &a->tree[left].throughout);
            add_set(&busy, &a->tree[right].throughout);
        }
        for (; low < high; low = (low + 1) / 2, high /= 2) {
            if (low % 2)
                add_set(&busy, &a->tree[low].somewhere);
            if (high % 2)
                add_set(&busy, &a->tree[high - 1].somewhere);
        }
    }
    return busy;
}

static void add_hint(struct assigner *a, struct operand operand, struct operand other)
{
    if (!in_bank(operand, a->bank) || !in_bank(other, a->bank) || !operand_is_virtual(operand))
        return;
    uint32_t first = mir_register(a->mir, operand)->first;
    struct hint *hint = arena_new(a->arena, struct hint);
    *hint = (struct hint){operand.value - first, other.value, a->hints[first]};
    a->hints[first] = hint;
}

static void hint_short_encoding(struct assigner *a, const struct inst *hw)
{
    add_hint(a, hw->sdst, VCC_OPERAND);
    if (reads_lane_mask(hw))
        add_hint(a, hw->src[2], VCC_OPERAND);
    if (hw->opcode == OP_v_mad_f32)
        add_hint(a, hw->dst, hw->src[2]);
}

static void hint_copy(struct assigner *a, struct operand operand, struct operand other)
{
    add_hint(a, operand, other);
    if (in_bank(operand, a->bank) && in_bank(other, a->bank) && other.value != SGPR_EXEC &&
        !operand_is_virtual(other))
        a->fixed_hint[mir_register(a->mir, operand)->first] = true;
}

static void collect_hints(struct assigner *a)
{
    mir_foreach_block (block, a->mir)
        mir_foreach_inst (inst, block)
            hint_short_encoding(a, &inst->hw);
    mir_foreach_block (block, a->mir) {
        mir_foreach_inst (inst, block) {
            if (mir_is_copy(inst)) {
                hint_copy(a, inst->hw.dst, inst->hw.src[0]);
                hint_copy(a, inst->hw.src[0], inst->hw.dst);
            }
        }
    }
}

static bool fits(const struct assigner *a, const struct tuple *tuple,
                 const struct register_set *busy, uint32_t base)
{
    bool in_vcc = a->bank == BANK_SGPR && base == SGPR_VCC && tuple->dwords == 2;
    if (!in_vcc && (base >= a->limit || base + tuple->dwords > a->limit))
        return false;
    for (uint32_t i = 0; i < tuple->dwords; i++)
        if (get_bit(busy[i].words[(base + i) / 64], (base + i) % 64))
            return false;
    return base % tuple_alignment(a->bank, tuple->dwords) == 0;
}

static uint32_t choose_place(const struct assigner *a, const struct tuple *tuple)
{
    struct register_set busy[MIR_MAX_TUPLE];
    for (uint32_t i = 0; i < tuple->dwords; i++)
        busy[i] = busy_during(a, &a->live->of[tuple->first + i]);
    for (const struct hint *hint = a->hints[tuple->first]; hint; hint = hint->next) {
        uint32_t place = a->assigned[hint->other];
        if (place != UNASSIGNED && fits(a, tuple, busy, place - hint->dword))
            return place - hint->dword;
    }
    for (uint32_t base = 0; base < a->limit; base++)
        if (fits(a, tuple, busy, base))
            return base;
    return UNASSIGNED;
}

static int compare_tuples(const void *a, const void *b)
{
    const struct tuple *x = a, *y = b;
    if (x->urgency != y->urgency)
        return x->urgency < y->urgency ? -1 : 1;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return x->first < y->first ? -1 : 1;
}

static struct tuple describe_tuple(const struct assigner *a, uint32_t first)
{
    const struct mir_register *reg = &a->mir->registers[a->bank].items[first];
    struct tuple tuple = {first, reg->dwords, UINT32_MAX,
                          reg->unspillable       ? URGENCY_UNSPILLABLE
                          : a->fixed_hint[first] ? URGENCY_FIXED_HINT
                          : reg->dwords > 1      ? URGENCY_WIDE
                                                 : URGENCY_SINGLE};
    for (uint32_t i = 0; i < tuple.dwords; i++)
        if (a->live->of[first + i].count)
            tuple.start = MIN(tuple.start, a->live->of[first + i].items[0].start);
    return tuple;
}

struct tuples {
    struct tuple *items;
    uint32_t count, capacity;
};

/* Those that are ever live. */
static struct tuples order_tuples(const struct assigner *a)
{
    struct tuples tuples = {0};
    for (uint32_t first = first_virtual(a->bank); first < a->live->registers;) {
        struct tuple tuple = describe_tuple(a, first);
        if (tuple.start != UINT32_MAX)
            array_push(a->arena, &tuples, tuple);
        first += tuple.dwords;
    }
    if (tuples.count)
        qsort(tuples.items, tuples.count, sizeof *tuples.items, compare_tuples);
    return tuples;
}

uint32_t *assign_registers(struct arena *arena, const struct mir *mir, enum bank bank,
                           const struct liveness *live, uint32_t limit)
{
    struct assigner a = {
        .arena = arena,
        .mir = mir,
        .bank = bank,
        .live = live,
        .limit = limit,
        .assigned = arena_array(arena, uint32_t, live->registers),
        .hints = arena_array(arena, struct hint *, live->registers),
        .fixed_hint = arena_array(arena, bool, live->registers),
        .tree = arena_array(arena, struct span, 2 * live->positions),
    };
    for (uint32_t reg = 0; reg < live->registers; reg++)
        a.assigned[reg] = reg < first_virtual(bank) ? reg : UNASSIGNED;
    for (uint32_t reg = 0; reg < first_virtual(bank); reg++) {
        occupy(&a, reg, &live->of[reg]);
        if (mir->registers[bank].items[reg].reserved)
            add_register(&a.reserved, reg);
    }
    collect_hints(&a);

    struct tuples tuples = order_tuples(&a);
    array_foreach (tuple, &tuples) {
        uint32_t base = choose_place(&a, tuple);
        for (uint32_t i = 0; base != UNASSIGNED && i < tuple->dwords; i++) {
            a.assigned[tuple->first + i] = base + i;
            occupy(&a, base + i, &live->of[tuple->first + i]);
        }
    }
    return a.assigned;
}
