/* Liveness in linear time, for the passes that only need to know the register pressure. */
#include "compiler/gcn/liveness.h"

struct spanner {
    enum bank bank;
    struct live_range *spans;       /* by register; empty until it is met */
    ARRAY(struct live_range) loops; /* around the block at hand, the outermost first */
};

static void note_write(const struct spanner *s, struct operand def, uint32_t position)
{
    for (uint32_t i = 0; in_bank(def, s->bank) && i < def.dwords; i++) {
        struct live_range *span = &s->spans[def.value + i];
        span->start = span->end ? span->start : position;
        span->end = MAX(span->end, position + 1);
    }
}

/* What is read before any write is an input, and so lives from the start. */
static void note_read(const struct spanner *s, struct operand src, uint32_t position)
{
    for (uint32_t i = 0; in_bank(src, s->bank) && i < src.dwords; i++) {
        struct live_range *span = &s->spans[src.value + i];
        span->end = MAX(span->end, position + 1);
        for (uint32_t n = s->loops.count; n && s->loops.items[n - 1].start > span->start; n--)
            span->end = MAX(span->end, s->loops.items[n - 1].end);
    }
}

struct block_facts {
    uint32_t loop_end;                 /* of the loop that this block starts, or 0 */
    ARRAY(struct operand) phi_sources; /* read at its end */
};

static const struct block_facts *survey_blocks(struct arena *arena, const struct mir *mir)
{
    struct block_facts *facts = arena_array(arena, struct block_facts, mir->blocks.count);
    mir_foreach_block (block, mir) {
        const struct mir_block *target = mir_branch_target(block);
        if (target && target->index <= block->index)
            facts[target->index].loop_end = block->end;
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                array_push(arena, &facts[source->from->index].phi_sources, source->value);
    }
    return facts;
}

static void note_block(struct arena *arena, struct spanner *s, const struct mir_block *block,
                       const struct block_facts *facts)
{
    while (s->loops.count && array_last(&s->loops)->end <= block->start)
        s->loops.count--;
    if (facts->loop_end)
        array_push(arena, &s->loops, (struct live_range){block->start, facts->loop_end});
    array_foreach (phi, &block->phis)
        note_write(s, phi->dst, block->start + 1);
    mir_foreach_inst (inst, block) {
        mir_foreach_src (src, inst)
            note_read(s, *src, inst->position);
        mir_foreach_def (def, inst)
            note_write(s, *def, inst->position + 1);
    }
    array_foreach (source, &facts->phi_sources)
        note_read(s, *source, block->end - 2);
}

struct liveness mir_live_spans(struct arena *arena, struct mir *mir, enum bank bank)
{
    struct liveness live = {.registers = mir->registers[bank].count, .positions = mir_number(mir)};
    struct spanner s = {bank, arena_array(arena, struct live_range, live.registers)};
    const struct block_facts *facts = survey_blocks(arena, mir);
    mir_foreach_block (block, mir)
        note_block(arena, &s, block, &facts[block->index]);
    live.of = arena_array(arena, struct live_ranges, live.registers);
    for (uint32_t reg = 0; reg < live.registers; reg++)
        if (s.spans[reg].end && !mir->registers[bank].items[reg].reserved)
            live.of[reg] = (struct live_ranges){&s.spans[reg], 1, 1};
    return live;
}
