#include "sim/engine/accurate/profile.h"

#include "sim/core/code_cache.h"
#include "sim/engine/accurate/op_timing.h"

static bool is_profile_of(const struct profile *profile, const struct code *code)
{
    if (code->base)
        return profile->base == code->base && !profile->bytes;
    return profile->base == code->start && profile->size == code->end - code->start &&
           memcmp(profile->bytes, code->bytes, profile->size) == 0;
}

static struct profile *profile_for(struct profiles *profiles, const struct code *code,
                                   enum hardware_stage stage)
{
    array_foreach (profile, &profiles->all) {
        if (is_profile_of(*profile, code))
            return *profile;
    }
    struct profile *profile = arena_new(&profiles->arena, struct profile);
    *profile = (struct profile){code->base, stage};
    if (!code->base) {
        profile->base = code->start;
        profile->size = code->end - code->start;
        profile->bytes = arena_copy(&profiles->arena, code->bytes, profile->size);
    }
    array_push(&profiles->arena, &profiles->all, profile);
    return profile;
}

static uint32_t rows_below(const struct profile *profile, uint64_t pc)
{
    uint32_t low = 0, high = profile->ops.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (profile->ops.items[middle].pc < pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct op_profile *find_row(struct arena *arena, struct profile *profile,
                                   struct op_profile fresh)
{
    uint32_t place = rows_below(profile, fresh.pc);

    for (; place < profile->ops.count && profile->ops.items[place].pc == fresh.pc; place++) {
        if (profile->ops.items[place].encoding == fresh.encoding)
            return &profile->ops.items[place];
    }
    array_push(arena, &profile->ops, fresh);
    struct op_profile *row = &profile->ops.items[place];
    memmove(row + 1, row, (profile->ops.count - 1 - place) * sizeof *row);
    *row = fresh;
    return row;
}

static struct op_profile *row_for(struct arena *arena, struct profile *profile, const struct op *op)
{
    const struct op_profile fresh = {
        .pc = op_pc(op), .encoding = op_encoding(op), .inst = op->inst};
    return find_row(arena, profile, fresh);
}

void profile_add(struct arena *arena, struct profile *profile, const struct op_profile *part)
{
    struct op_profile *sum = find_row(
        arena, profile,
        (struct op_profile){.pc = part->pc, .inst = part->inst, .encoding = part->encoding});

    sum->issues += part->issues;
    sum->cycles += part->cycles;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        sum->stalls[stall] += part->stalls[stall];
    sum->l1_misses += part->l1_misses;
    sum->l2_misses += part->l2_misses;
    sum->lds_conflict_cycles += part->lds_conflict_cycles;
}

static void add_step(struct op_profile *row, const struct step *step, uint64_t issues)
{
    struct op_costs *costs = step->costs;

    row->issues += issues;
    row->cycles += issues * step->cycles + costs->jump_cycles;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        row->stalls[stall] += costs->stalls[stall];
    row->l1_misses += costs->l1_misses;
    row->l2_misses += costs->l2_misses;
    row->lds_conflict_cycles += costs->lds_conflict_cycles;
    *costs = (struct op_costs){0};
}

static void collect(struct profiles *profiles, const struct code *code, enum hardware_stage stage)
{
    struct steps *steps = code->steps;
    uint64_t issues = 0;

    if (!steps->profile)
        steps->profile = profile_for(profiles, code, stage);
    for (uint32_t index = steps->first; index <= steps->end; index++) {
        struct step *step = &steps->items[index];
        issues += (uint64_t)step->entries;
        step->entries = 0;
        if (issues && step->op->valid)
            add_step(row_for(&profiles->arena, steps->profile, step->op), step, issues);
    }
}

void profiles_collect(struct profiles *profiles, const struct gpu *gpu, enum hardware_stage stage)
{
    for (const struct code *code = NULL; (code = code_next_in_launch(gpu, code));) {
        if (code->steps)
            collect(profiles, code, stage);
    }
}
