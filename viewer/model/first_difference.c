/* Finds where two traces of one lane part.
 *
 * The two may have different registers, orders and instructions, so their steps are first paired by
 * opcode, as a text diff pairs lines. A step then disagrees if its partner has another value or, if
 * it has no partner, if the reference never had its value. Many disagreements are harmless (a clamp
 * that is folded on one side only), so each is followed through the registers, and counts only if
 * it reaches an export or a store. */
#include <stdlib.h>

#include "util/bits.h"
#include "viewer/model/history.h"

enum {
    SEARCH_REACH = 48, /* steps that may be skipped to get back in step */
    MATCH_LENGTH = 3,  /* opcodes that must then agree */
};

static bool opcodes_match(const struct trace *a, uint32_t i, const struct trace *b, uint32_t j)
{
    return i < a->steps.count && j < b->steps.count &&
           a->steps.items[i].instruction->inst.opcode == b->steps.items[j].instruction->inst.opcode;
}

/* Moves both places on by the fewest steps that bring them back in step, or else by one each. */
static void skip_mismatch(const struct trace *a, uint32_t *i, const struct trace *b, uint32_t *j)
{
    for (uint32_t distance = 1; distance <= SEARCH_REACH; distance++) {
        for (uint32_t skipped = 0; skipped <= distance; skipped++) {
            uint32_t length = 0;
            while (length < MATCH_LENGTH &&
                   opcodes_match(a, *i + skipped + length, b, *j + distance - skipped + length))
                length++;
            if (length == MATCH_LENGTH) {
                *i += skipped;
                *j += distance - skipped;
                return;
            }
        }
    }
    ++*i, ++*j;
}

/* The ends are paired last, so that a longer loop on one side does not hide the exports. */
static void pair_steps(struct trace *trace, const struct trace *reference)
{
    for (uint32_t i = 0, j = 0; i < trace->steps.count && j < reference->steps.count;) {
        if (opcodes_match(trace, i, reference, j))
            trace->steps.items[i++].partner = j++;
        else
            skip_mismatch(trace, &i, reference, &j);
    }
    for (uint32_t i = trace->steps.count - 1, j = reference->steps.count - 1;
         opcodes_match(trace, i, reference, j) && trace->steps.items[i].partner == NO_STEP;)
        trace->steps.items[i--].partner = j--;
}

bool step_differs(const struct trace *trace, const struct step *step)
{
    return step->partner != NO_STEP &&
           !values_equal(&step->value, &trace->reference->steps.items[step->partner].value);
}

static int compare_values(const void *left, const void *right)
{
    const struct value *a = left, *b = right;
    return a->count != b->count ? a->count - b->count
                                : memcmp(a->words, b->words, a->count * sizeof *a->words);
}

/* For each register, the first of the disagreeing steps that its value came from, or NO_STEP. */
struct origins {
    uint32_t sgprs[SGPR_HARDWARE_COUNT], vgprs[VGPR_HARDWARE_COUNT];
};

/* NULL unless that dword of the operand is a register. */
static uint32_t *origin_of(struct origins *origins, struct operand operand, uint32_t dword)
{
    const uint32_t number = operand.value + dword;

    if (dword >= operand.dwords)
        return NULL;
    if (operand.kind == OPERAND_VGPR && number < VGPR_HARDWARE_COUNT)
        return &origins->vgprs[number];
    return operand.kind == OPERAND_SGPR && number < SGPR_HARDWARE_COUNT ? &origins->sgprs[number]
                                                                        : NULL;
}

static uint32_t earliest_origin(struct origins *origins, struct operand operand, uint32_t earliest)
{
    const uint32_t *origin;

    for (uint32_t i = 0; (origin = origin_of(origins, operand, i)); i++)
        earliest = MIN(earliest, *origin);
    return earliest;
}

static void set_origin(struct origins *origins, struct operand operand, uint32_t step)
{
    uint32_t *origin;

    for (uint32_t i = 0; (origin = origin_of(origins, operand, i)); i++)
        *origin = step;
}

/* Where the disagreement of this step began. */
static uint32_t blame(struct origins *origins, const struct trace *trace, uint32_t index)
{
    const struct step *step = &trace->steps.items[index];
    const bool partner_is_idle =
        step->partner != NO_STEP && trace->reference->steps.items[step->partner].is_idle;
    uint32_t origin = index;

    /* EXEC is to blame only if the lane is active on one side alone. */
    foreach_register (read, &step->instruction->effects.reads)
        if (!operands_overlap(*read, EXEC_OPERAND) ||
            opcode_info(step->instruction->inst.opcode)->format <= FORMAT_SMEM)
            origin = earliest_origin(origins, *read, origin);
    if (step->is_idle != partner_is_idle)
        origin = earliest_origin(origins, EXEC_OPERAND, origin);
    return origin;
}

static uint32_t find_parting(const struct trace *trace, const struct value *known,
                             size_t known_count)
{
    struct origins origins;

    memset(&origins, UINT8_MAX, sizeof origins);
    for (uint32_t i = 0; i < trace->steps.count; i++) {
        const struct step *step = &trace->steps.items[i];
        const struct inst *inst = &step->instruction->inst;
        const bool disagrees = step->partner != NO_STEP
                                   ? step_differs(trace, step)
                                   : step->value.count && !bsearch(&step->value, known, known_count,
                                                                   sizeof *known, compare_values);
        const uint32_t origin = disagrees ? blame(&origins, trace, i) : NO_STEP;
        if (disagrees && inst_is_output(inst))
            return origin;
        if (step->is_idle && !disagrees)
            continue;
        foreach_register (written, &step->instruction->effects.writes)
            set_origin(&origins, *written, origin);
    }
    return NO_STEP;
}

void trace_compare(struct trace *trace, const struct trace *reference)
{
    struct arena arena = {0};
    const uint32_t count = reference->steps.count;
    struct value *known = arena_array(&arena, struct value, count + 1);

    for (uint32_t i = 0; i < count; i++)
        known[i] = reference->steps.items[i].value;
    qsort(known, count, sizeof *known, compare_values);
    trace->reference = reference;
    pair_steps(trace, reference);
    trace->parting = find_parting(trace, known, count);
    arena_free(&arena);
}
