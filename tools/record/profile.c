/* A stall is charged to the instruction that waited, and a miss to the one that missed. */
#include "tools/record/profile.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "isa/program.h"
#include "sim/engine/accurate/accurate.h"

/* An instruction with this share of the time is marked. */
static const double hot_percent = 5;

static uint64_t stall_cycles(const struct op_profile *op)
{
    uint64_t cycles = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        cycles += op->stalls[stall];
    return cycles;
}

static const char *main_stall(const struct op_profile *op)
{
    enum stall longest = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        if (op->stalls[stall] > op->stalls[longest])
            longest = stall;
    return op->stalls[longest] ? stall_name(longest) : "";
}

/* Zeros are left blank, so that the rest stands out. */
static void print_count(struct text *text, int width, uint64_t count)
{
    text_printf(text, " %*.0" PRIu64, width, count);
}

static void print_op(const struct target *target, const struct op_profile *op, uint64_t total,
                     struct text *text)
{
    uint64_t stalled = stall_cycles(op);
    double percent = 100.0 * (double)(op->cycles + stalled) / (double)total;

    text_printf(text, "%6" PRIx64 " %5.1f%%%c", op->pc, percent,
                percent >= hot_percent ? '*' : ' ');
    print_count(text, 9, op->issues);
    print_count(text, 11, stalled);
    text_printf(text, " %-10s", main_stall(op));
    print_count(text, 8, op->l1_misses);
    print_count(text, 8, op->l2_misses);
    print_count(text, 9, op->lds_conflict_cycles);
    text_append(text, "  ");
    isa_print(target, &op->inst, text);
    text_append(text, "\n");
}

/* NULL unless the code has source lines. */
static const struct program *source_of(const struct device *device, const struct profile *profile)
{
    const struct program *found = NULL;
    for (uint32_t i = 0; device && i < device->sources.count; i++)
        if (device->sources.items[i].base == profile->base)
            found = &device->sources.items[i].program;
    return found && found->lines.count ? found : NULL;
}

void profile_print_code(const struct target *target, const struct profile *profile,
                        const struct program *source, struct text *text)
{
    const struct op_profile *previous = NULL;
    uint64_t total = 0;

    array_foreach (op, &profile->ops)
        total += op->cycles + stall_cycles(op);
    text_printf(text, "%s code at 0x%" PRIx64 ": %" PRIu64 " cycles, summed over its waves\n",
                hardware_stage_name(profile->stage), profile->base, total);
    if (source)
        text_printf(text, "lines are those of %s\n%6s", source->source_path, "line");
    text_printf(text, "%6s %6s  %9s %11s %-10s %8s %8s %9s  %s\n", "pc", "time", "issues",
                "stalled", "mostly on", "L1 miss", "L2 miss", "conflicts", "instruction");

    array_foreach (op, &profile->ops) {
        if (previous && op->pc > previous->pc + previous->inst.size)
            text_append(text, "   ...\n");
        if (source)
            print_count(text, 5, program_line_at(source, op->pc));
        print_op(target, op, total, text);
        previous = op;
    }
}

void profile_print(const struct gpu *gpu, const struct device *device, struct text *text)
{
    const struct profile *profile;
    for (uint32_t i = 0; (profile = accurate_profile(gpu, i)); i++) {
        text_append(text, i ? "\n" : "");
        profile_print_code(&gpu->options.target, profile, source_of(device, profile), text);
    }
}
