/* Live ranges, found for one register at a time by walking back from each read to the writes. */
#include "compiler/gcn/liveness.h"

/* A read if the position is even, a write if it is odd. */
struct occurrence {
    uint32_t position, block;
    struct occurrence *next;
};

/* All that the walk needs of a block, packed together. */
struct block_marks {
    const uint32_t *preds;
    uint32_t pred_count, start, end;
    uint32_t live_in, live_out, written; /* the register for which this holds, plus one */
};

struct finder {
    struct arena *arena;
    const struct mir *mir;
    enum bank bank;
    struct occurrence **occurrences; /* by register, in order of position */
    struct occurrence *spares;
    uint32_t spare_count;
    struct block_marks *marks;
    ARRAY(uint32_t) work;
    uint32_t lowest, highest; /* of the blocks that the register touches */
    struct live_ranges found;
};

/* Called in falling order of position. */
static inline void note(struct finder *f, struct operand operand, const struct mir_block *block,
                        uint32_t position)
{
    enum { BATCH = 128 };
    for (uint32_t i = 0; in_bank(operand, f->bank) && i < operand.dwords; i++) {
        if (!f->spare_count) {
            f->spares = arena_array(f->arena, struct occurrence, BATCH);
            f->spare_count = BATCH;
        }
        struct occurrence *occurrence = &f->spares[--f->spare_count];
        *occurrence =
            (struct occurrence){position, block->index, f->occurrences[operand.value + i]};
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
            /* With 16 banks it reads its source again after it has begun to write. */
            if (inst->hw.opcode == OP_v_interp_p1_f32 &&
                target_has(mir->target, QUIRK_16_LDS_BANKS))
                note(f, inst->hw.src[0], block, inst->position + 2);
            mir_foreach_def (def, inst)
                note(f, *def, block, inst->position + 1);
            mir_foreach_src (src, inst)
                note(f, *src, block, inst->position);
        }
        array_foreach (phi, &block->phis)
            note(f, phi->dst, block, block->start + 1);
    }
}

static void mark_live_in(struct finder *f, uint32_t block, uint32_t stamp)
{
    if (f->marks[block].live_in != stamp)
        array_push(f->arena, &f->work, block);
    f->marks[block].live_in = stamp;
}

static void include_block(struct finder *f, uint32_t block)
{
    f->lowest = MIN(f->lowest, block);
    f->highest = MAX(f->highest, block);
}

/* Walks back from the reads, and stops at the blocks that write the register. */
static void mark_blocks(struct finder *f, uint32_t reg)
{
    uint32_t stamp = reg + 1;
    f->lowest = f->highest = f->occurrences[reg]->block;
    for (const struct occurrence *at = f->occurrences[reg]; at; at = at->next) {
        include_block(f, at->block);
        if (at->position & 1)
            f->marks[at->block].written = stamp;
        else if (f->marks[at->block].written != stamp)
            mark_live_in(f, at->block, stamp);
    }
    while (f->work.count) {
        const struct block_marks *marks = &f->marks[array_pop(&f->work)];
        for (const uint32_t *pred = marks->preds; pred < marks->preds + marks->pred_count; pred++) {
            include_block(f, *pred);
            f->marks[*pred].live_out = stamp;
            if (f->marks[*pred].written != stamp)
                mark_live_in(f, *pred, stamp);
        }
    }
}

static void start_range(struct finder *f, uint32_t position)
{
    if (!f->found.count || array_last(&f->found)->end < position)
        array_push(f->arena, &f->found, (struct live_range){position, position + 1});
}

static struct live_ranges collect_ranges(struct finder *f, uint32_t reg)
{
    const struct occurrence *at = f->occurrences[reg];
    uint32_t stamp = reg + 1;
    f->found.count = 0;
    for (uint32_t block = f->lowest; block <= f->highest; block++) {
        const struct block_marks *marks = &f->marks[block];
        if (marks->live_in == stamp)
            start_range(f, marks->start);
        for (; at && at->block == block; at = at->next) {
            if (at->position & 1)
                start_range(f, at->position);
            array_last(&f->found)->end = at->position + 1;
        }
        if (marks->live_out == stamp)
            array_last(&f->found)->end = marks->end;
    }
    uint32_t count = f->found.count;
    return (struct live_ranges){
        arena_copy(f->arena, f->found.items, count * sizeof *f->found.items), count, count};
}

static struct block_marks *copy_graph(struct arena *arena, const struct mir *mir, enum bank bank)
{
    struct block_marks *marks = arena_array(arena, struct block_marks, mir->blocks.count);
    mir_foreach_block (block, mir) {
        uint32_t count = block->preds[bank].count, *preds = arena_array(arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            preds[i] = block->preds[bank].items[i]->index;
        marks[block->index] = (struct block_marks){preds, count, block->start, block->end};
    }
    return marks;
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
        .marks = copy_graph(arena, mir, bank),
    };
    note_occurrences(&f);
    for (uint32_t reg = 0; reg < live.registers; reg++) {
        /* M0 and EXEC, which are never allocated. */
        bool special = bank == BANK_SGPR && reg >= SGPR_M0 && reg < SGPR_HARDWARE_COUNT;
        if (!f.occurrences[reg] || special || mir->registers[bank].items[reg].reserved)
            continue;
        mark_blocks(&f, reg);
        live.of[reg] = collect_ranges(&f, reg);
    }
    return live;
}

uint32_t *mir_pressure(struct arena *arena, const struct mir *mir, enum bank bank,
                       const struct liveness *live)
{
    uint32_t *pressure = arena_array(arena, uint32_t, live->positions + 1), reserved = 0;
    for (uint32_t reg = 0; reg < live->registers; reg++) {
        if (bank == BANK_SGPR && reg >= SGPR_VCC && reg < SGPR_HARDWARE_COUNT)
            continue;
        reserved += mir->registers[bank].items[reg].reserved;
        array_foreach (range, &live->of[reg]) {
            pressure[range->start]++;
            pressure[range->end]--;
        }
    }
    pressure[0] += reserved;
    for (uint32_t position = 1; position <= live->positions; position++)
        pressure[position] += pressure[position - 1];
    return pressure;
}

uint32_t highest_pressure(const uint32_t *pressure, uint32_t start, uint32_t end)
{
    uint32_t highest = 0;
    for (uint32_t position = start; position < end; position++)
        highest = MAX(highest, pressure[position]);
    return highest;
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
