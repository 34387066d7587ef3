/* Live ranges, found for one register at a time by walking back from each read to the writes. */
#include "compiler/gcn/liveness.h"

#include <stdlib.h>

/* A read if the position is even, a write if it is odd. */
struct occurrence {
    uint32_t position;
    struct mir_block *block;
    struct occurrence *next;
};

struct block_marks {
    uint32_t live_in, live_out, written; /* the register for which this holds, plus one */
    uint32_t last_write;
};

struct finder {
    struct arena *arena;
    const struct mir *mir;
    enum bank bank;
    struct occurrence **occurrences; /* by register, in order of position */
    struct block_marks *marks;
    ARRAY(struct mir_block *) work;
    struct live_ranges found;
};

/* Called in falling order of position. */
static void note(struct finder *f, struct operand operand, struct mir_block *block,
                 uint32_t position)
{
    for (uint32_t i = 0; in_bank(operand, f->bank) && i < operand.dwords; i++) {
        struct occurrence *occurrence = arena_new(f->arena, struct occurrence);
        *occurrence = (struct occurrence){position, block, f->occurrences[operand.value + i]};
        f->occurrences[operand.value + i] = occurrence;
    }
}

static void note_occurrences(struct finder *f)
{
    const struct mir *mir = f->mir;
    ARRAY(struct operand) *phi_reads = arena_alloc(f->arena, mir->blocks.count * sizeof *phi_reads);
    mir_foreach_block (block, mir)
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                array_push(f->arena, &phi_reads[source->from->index], source->value);

    for (uint32_t index = mir->blocks.count; index--;) {
        struct mir_block *block = mir->blocks.items[index];
        array_foreach (value, &phi_reads[index])
            note(f, *value, block, block->end - 2);
        mir_foreach_inst_reverse (inst, block) {
            mir_foreach_def (def, inst)
                note(f, *def, block, inst->position + 1);
            mir_foreach_src (src, inst)
                note(f, *src, block, inst->position);
        }
        array_foreach (phi, &block->phis)
            note(f, phi->dst, block, block->start + 1);
    }
}

static void add_range(struct finder *f, uint32_t start, uint32_t end)
{
    struct live_range *last = f->found.count ? array_last(&f->found) : NULL;
    if (last && last->start == start)
        last->end = MAX(last->end, end);
    else
        array_push(f->arena, &f->found, (struct live_range){start, end});
}

static void mark_live_in(struct finder *f, struct mir_block *block, uint32_t stamp)
{
    if (f->marks[block->index].live_in != stamp)
        array_push(f->arena, &f->work, block);
    f->marks[block->index].live_in = stamp;
}

static void find_ranges(struct finder *f, uint32_t reg)
{
    uint32_t stamp = reg + 1;
    for (const struct occurrence *at = f->occurrences[reg]; at; at = at->next) {
        struct block_marks *marks = &f->marks[at->block->index];
        if (at->position & 1) {
            marks->written = stamp;
            marks->last_write = at->position;
        }
        bool local = marks->written == stamp;
        add_range(f, local ? marks->last_write : at->block->start, at->position + 1);
        if (!local)
            mark_live_in(f, at->block, stamp);
    }
    while (f->work.count) {
        const struct mir_block *block = array_pop(&f->work);
        array_foreach (pred, &block->preds[f->bank]) {
            struct block_marks *marks = &f->marks[(*pred)->index];
            if (marks->live_out == stamp)
                continue;
            marks->live_out = stamp;
            bool local = marks->written == stamp;
            add_range(f, local ? marks->last_write : (*pred)->start, (*pred)->end);
            if (!local)
                mark_live_in(f, *pred, stamp);
        }
    }
}

static int compare_starts(const void *a, const void *b)
{
    const struct live_range *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

/* Sorts what was found, and joins ranges that touch. */
static struct live_ranges take_ranges(struct finder *f)
{
    struct live_range *items = f->found.items;
    if (f->found.count > 1)
        qsort(items, f->found.count, sizeof *items, compare_starts);
    uint32_t count = 0;
    array_foreach (range, &f->found) {
        if (count && range->start <= items[count - 1].end)
            items[count - 1].end = MAX(items[count - 1].end, range->end);
        else
            items[count++] = *range;
    }
    f->found.count = 0;
    return (struct live_ranges){arena_copy(f->arena, items, count * sizeof *items), count, count};
}

struct liveness mir_liveness(struct arena *arena, struct mir *mir, enum bank bank)
{
    struct liveness live = {.registers = mir->registers[bank].count, .positions = mir_number(mir)};
    live.of = arena_array(arena, struct live_ranges, live.registers);
    struct finder f = {
        .arena = arena,
        .mir = mir,
        .bank = bank,
        .occurrences = arena_array(arena, struct occurrence *, live.registers),
        .marks = arena_array(arena, struct block_marks, mir->blocks.count),
    };
    note_occurrences(&f);
    for (uint32_t reg = 0; reg < live.registers; reg++) {
        bool special = bank == BANK_SGPR && reg >= SGPR_M0 && reg < SGPR_HARDWARE_COUNT;
        if (!f.occurrences[reg] || special || mir->registers[bank].items[reg].reserved)
            continue;
        find_ranges(&f, reg);
        live.of[reg] = take_ranges(&f);
    }
    return live;
}

uint32_t *mir_pressure(struct arena *arena, const struct mir *mir, enum bank bank,
                       const struct liveness *live)
{
    uint32_t *pressure = arena_array(arena, uint32_t, live->positions + 1);
    for (uint32_t reg = 0; reg < live->registers; reg++) {
        if (bank == BANK_SGPR && reg >= SGPR_VCC && reg < SGPR_HARDWARE_COUNT)
            continue;
        pressure[0] += mir->registers[bank].items[reg].reserved;
        array_foreach (range, &live->of[reg]) {
            pressure[range->start]++;
            pressure[range->end]--;
        }
    }
    for (uint32_t position = 1; position <= live->positions; position++)
        pressure[position] += pressure[position - 1];
    return pressure;
}

/* The index of the first range that ends after the position. */
static uint32_t first_after(const struct live_ranges *ranges, uint32_t position)
{
    uint32_t low = 0, high = ranges->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (ranges->items[middle].end > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool overlaps(const struct live_ranges *ranges, struct live_range range)
{
    uint32_t index = first_after(ranges, range.start);
    return index < ranges->count && ranges->items[index].start < range.end;
}

bool live_at(const struct live_ranges *ranges, uint32_t position)
{
    return overlaps(ranges, (struct live_range){position, position + 1});
}

bool live_ranges_overlap(const struct live_ranges *a, const struct live_ranges *b)
{
    if (a->count > b->count)
        return live_ranges_overlap(b, a);
    array_foreach (range, a)
        if (overlaps(b, *range))
            return true;
    return false;
}

void live_ranges_merge(struct arena *arena, struct live_ranges *into, struct live_ranges *from)
{
    struct live_ranges large = into->count >= from->count ? *into : *from;
    struct live_ranges small = into->count >= from->count ? *from : *into;
    array_reserve(arena, &large, large.count + small.count);
    array_foreach (range, &small) {
        uint32_t index = first_after(&large, range->start);
        struct live_range *at = &large.items[index];
        memmove(at + 1, at, (large.count++ - index) * sizeof *at);
        *at = *range;
    }
    *into = large;
    *from = (struct live_ranges){0};
}
