/* The two traces may have different registers, orders and instructions, and many harmless
 * disagreements. So the search goes backwards from the wrong output, along the data flow of both
 * at once, through copies and spills, and stops at the step whose operands are all right. Where the
 * two have the same opcode, their operands are compared; elsewhere an operand is right if the
 * reference had its value at any time.
 *
 * If the reference has the very same instruction, control flow is to blame. The steps are also
 * paired by opcode, as a text diff pairs lines, and the search starts again at the first pair that
 * differs in EXEC or in its branch. */
#include "tools/diff/first_difference.h"

#include <stdlib.h>

#include "tools/diff/align.h"
#include "tools/diff/compare.h"

enum {
    SEARCH_REACH = 49, /* fewer steps are skipped to get back in step */
    MATCH_LENGTH = 3,  /* opcodes that must then agree */
};

enum { REFERENCE, ACTUAL };

/* A step whose wrong value reaches the output. */
struct lead {
    bool is_wrong;
    bool is_paired;     /* the reference has computed in the same way from here to the output */
    uint32_t reference; /* its counterpart, or else that of the last step which had one */
};

struct search {
    const struct lane_trace *traces[2];
    ARRAY(uint32_t) words[2]; /* that each side has had, in order of size */
    uint32_t tolerance;       /* in ulps */
    struct lead *leads;       /* by step */
};

static const struct step *step_at(const struct search *search, uint32_t side, uint32_t index)
{
    return index < search->traces[side]->steps.count ? &search->traces[side]->steps.items[index]
                                                     : NULL;
}

static enum opcode opcode_of(const struct step *step)
{
    return step->instruction->inst.opcode;
}

static bool opcodes_match(const void *context, uint32_t actual, uint32_t reference)
{
    const struct step *a = step_at(context, ACTUAL, actual),
                      *b = step_at(context, REFERENCE, reference);
    return a && b && opcode_of(a) == opcode_of(b);
}

/* The ends are paired last, so that a longer loop on one side does not hide the exports. */
static void pair_steps(const struct search *search, struct lane_trace *trace)
{
    const struct alignment alignment = {opcodes_match, search, MATCH_LENGTH, SEARCH_REACH};
    const uint32_t reference_count = search->traces[REFERENCE]->steps.count;

    for (uint32_t at[2] = {0, 0}; at[0] < trace->steps.count && at[1] < reference_count;) {
        uint32_t skipped[] = {1, 1};
        if (opcodes_match(search, at[0], at[1]))
            trace->steps.items[at[0]].partner = at[1];
        else
            realign(&alignment, at, skipped);
        at[0] += skipped[0], at[1] += skipped[1];
    }
    for (uint32_t i = trace->steps.count - 1, j = reference_count - 1;
         opcodes_match(search, i, j) && trace->steps.items[i].partner == NO_STEP;)
        trace->steps.items[i--].partner = j--;
}

bool step_differs(const struct lane_trace *trace, const struct step *step)
{
    return step->partner != NO_STEP &&
           !values_equal(&step->value, &trace->reference->steps.items[step->partner].value);
}

struct wrong_word wrong_word_of(uint64_t reference, uint64_t actual, uint32_t width)
{
    const uint32_t shift = (reference ^ actual) >> 32 ? 32 : 0;
    return (struct wrong_word){{(uint32_t)(reference >> shift), (uint32_t)(actual >> shift)},
                               CLAMP(width, 8, 32)};
}

/* The index of the word, or -1. */
static int find_word(const struct value *value, const struct wrong_word *wrong, uint32_t side)
{
    for (int i = 0; i < value->count && value->kind != VALUE_MASK; i++) {
        for (uint32_t bit = 0; bit + wrong->width <= 32; bit += wrong->width) {
            if (get_bits(value->words[i], bit + wrong->width - 1, bit) == wrong->bits[side])
                return i;
        }
    }
    return -1;
}

bool value_holds(const struct value *value, const struct wrong_word *wrong, uint32_t side)
{
    return find_word(value, wrong, side) >= 0;
}

static int compare_words(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void collect_words(struct arena *arena, struct search *search, uint32_t side)
{
    array_push(arena, &search->words[side], 0);
    array_foreach (step, &search->traces[side]->steps) {
        for (uint32_t i = 0; i < step->value.count; i++)
            array_push(arena, &search->words[side], step->value.words[i]);
        for (uint32_t i = 0; i < step->read_count && !step->is_idle; i++)
            array_push(arena, &search->words[side], step->reads[i].word);
    }
    qsort(search->words[side].items, search->words[side].count, sizeof(uint32_t), compare_words);
}

static uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

static bool has_had(const struct search *search, uint32_t side, uint32_t word, uint32_t tolerance)
{
    const uint32_t *words = search->words[side].items;
    uint32_t low = 0, high = search->words[side].count;

    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if ((uint64_t)words[middle] + tolerance < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low < search->words[side].count && distance(words[low], word) <= tolerance;
}

static bool is_copy(enum opcode opcode)
{
    return opcode == OP_v_mov_b32 || opcode == OP_s_mov_b32 || opcode == OP_s_mov_b64 ||
           opcode == OP_v_readfirstlane_b32;
}

/* A reload is matched with its spill by value. */
static bool is_spill_of(const struct step *reload, const struct step *step)
{
    const enum format format = opcode_info(opcode_of(reload))->format;

    if (opcode_of(reload) == OP_v_readlane_b32)
        return opcode_of(step) == OP_v_writelane_b32;
    return opcode_has(opcode_of(step), OPCODE_STORE) &&
           opcode_info(opcode_of(step))->format == format && !step->is_idle;
}

static bool may_reload(enum opcode opcode)
{
    const enum format format = opcode_info(opcode)->format;
    return opcode == OP_v_readlane_b32 ||
           (opcode_has(opcode, OPCODE_LOAD) &&
            (format == FORMAT_MUBUF || format == FORMAT_SCRATCH || format == FORMAT_DS));
}

static const struct read *read_of(const struct step *step, uint32_t word)
{
    const uint32_t count = inst_is_output(&step->instruction->inst)
                               ? MIN(step->value.count, step->read_count)
                               : step->read_count;

    for (uint32_t i = 0; i < count; i++) {
        if (step->reads[i].word == word)
            return &step->reads[i];
    }
    return NULL;
}

/* The step that computed what was read, or else the first copy of an input. */
static uint32_t origin_of(const struct search *search, uint32_t side, struct read read)
{
    for (const struct step *step; (step = step_at(search, side, read.producer));) {
        const struct read *earlier = is_copy(opcode_of(step)) ? read_of(step, read.word) : NULL;
        for (uint32_t i = read.producer; !earlier && may_reload(opcode_of(step)) && i--;)
            earlier = is_spill_of(step, step_at(search, side, i))
                          ? read_of(step_at(search, side, i), read.word)
                          : NULL;
        if (!earlier || earlier->producer == NO_STEP)
            break;
        read = *earlier;
    }
    return read.producer;
}

static uint32_t tolerance_of(const struct search *search, struct read read)
{
    const struct step *origin = step_at(search, ACTUAL, origin_of(search, ACTUAL, read));
    return origin && origin->value.kind == VALUE_FLOAT ? search->tolerance : 0;
}

/* Returns false if the value is an input, which no step computed. */
static bool add_lead(const struct search *search, struct read read, struct lead lead)
{
    const uint32_t origin = origin_of(search, ACTUAL, read);

    if (origin != NO_STEP && !search->leads[origin].is_paired)
        search->leads[origin] = lead;
    return origin != NO_STEP;
}

static bool is_loaded(const struct search *search, uint32_t side, struct read read)
{
    const struct step *origin = step_at(search, side, origin_of(search, side, read));
    return origin && opcode_has(opcode_of(origin), OPCODE_LOAD);
}

/* Both return whether an operand is wrong. */
static bool follow_paired(const struct search *search, const struct step *step,
                          const struct step *other)
{
    const uint64_t excused = search->traces[ACTUAL]->has_own_addresses ? UINT64_MAX : 0;
    uint64_t unmatched[2] = {low_mask(other->read_count) & ~(other->address_reads & excused),
                             low_mask(step->read_count) & ~(step->address_reads & excused)};

    /* First each with its own place, and then with others, since operands may have been commuted.
     */
    for (uint32_t turn = 0; turn < 2u * step->read_count; turn++) {
        const uint32_t i = turn % step->read_count;
        foreach_bit (j, unmatched[REFERENCE] & (turn == i ? UINT64_C(1) << i : UINT64_MAX)) {
            if (get_bit(unmatched[ACTUAL], i) &&
                distance(step->reads[i].word, other->reads[j].word) <=
                    tolerance_of(search, step->reads[i]))
                unmatched[ACTUAL] ^= UINT64_C(1) << i, unmatched[REFERENCE] ^= UINT64_C(1) << j;
        }
    }
    /* One may have a constant in a register, and the other in the instruction. */
    foreach_bit (j, unmatched[REFERENCE]) {
        const struct step *producer = step_at(search, REFERENCE, other->reads[j].producer);
        if (producer && producer->is_constant &&
            count_bits(unmatched[REFERENCE]) > count_bits(unmatched[ACTUAL]))
            unmatched[REFERENCE] ^= UINT64_C(1) << j;
    }
    bool found = false;
    const bool is_one = count_bits(unmatched[ACTUAL]) == 1 && count_bits(unmatched[REFERENCE]) == 1;
    foreach_bit (i, unmatched[ACTUAL]) {
        const struct read *theirs =
            unmatched[REFERENCE] ? &other->reads[lowest_bit(unmatched[REFERENCE])] : NULL;
        unmatched[REFERENCE] &= unmatched[REFERENCE] - 1;
        /* A right value may stand where another belongs, as when its clamp is lost. */
        if (!has_had(search, REFERENCE, step->reads[i].word,
                     tolerance_of(search, step->reads[i])) ||
            (is_one && theirs &&
             (!is_loaded(search, ACTUAL, step->reads[i]) || is_loaded(search, REFERENCE, *theirs))))
            found |=
                add_lead(search, step->reads[i],
                         (struct lead){true, true,
                                       theirs ? origin_of(search, REFERENCE, *theirs) : NO_STEP});
    }
    return found;
}

/* Constants, such as a selector of bytes, are the instruction's own business. So are a load's
 * address and descriptor, which another compiler splits in another way. */
static bool follow_alone(const struct search *search, const struct step *step, uint32_t reference)
{
    bool found = false;

    for (uint32_t i = 0; i < step->read_count && !opcode_has(opcode_of(step), OPCODE_LOAD); i++) {
        const struct step *producer = step_at(search, ACTUAL, step->reads[i].producer);
        if (producer && !producer->is_constant &&
            !has_had(search, REFERENCE, step->reads[i].word, tolerance_of(search, step->reads[i])))
            found |= add_lead(search, step->reads[i], (struct lead){true, false, reference});
    }
    return found;
}

/* Moves to the earliest step that makes a wrong value from right ones. Once the two compute in
 * different ways, an equal opcode is mere chance. */
static void walk_back(const struct search *search, uint32_t at[2])
{
    if (at[ACTUAL] == NO_STEP)
        return;
    memset(search->leads, 0, at[ACTUAL] * sizeof *search->leads);
    search->leads[at[ACTUAL]] = (struct lead){true, true, at[REFERENCE]};
    for (uint32_t i = at[ACTUAL] + 1; i--;) {
        const struct lead lead = search->leads[i];
        const struct step *step = step_at(search, ACTUAL, i);
        if (lead.is_wrong &&
            !(lead.is_paired && opcodes_match(search, i, lead.reference)
                  ? follow_paired(search, step, step_at(search, REFERENCE, lead.reference))
                  : follow_alone(search, step, lead.reference)))
            at[ACTUAL] = i, at[REFERENCE] = lead.reference;
    }
}

/* The origin of word `index` of a step's value. */
static uint32_t origin_of_word(const struct search *search, uint32_t side, uint32_t at, int index)
{
    const struct step *step = step_at(search, side, at);
    const struct read *data =
        inst_is_output(&step->instruction->inst) ? read_of(step, step->value.words[index]) : NULL;

    return origin_of(
        search, side,
        data && data->producer != NO_STEP ? *data : (struct read){step->value.words[index], at});
}

/* The last output that has the word, or else the last step, as for a function's result. */
static uint32_t find_origin(const struct search *search, uint32_t side,
                            const struct wrong_word *wrong)
{
    for (int any = 0; any < 2; any++) {
        for (uint32_t i = search->traces[side]->steps.count; i--;) {
            const struct step *step = step_at(search, side, i);
            if ((any || inst_is_output(&step->instruction->inst)) &&
                value_holds(&step->value, wrong, side))
                return origin_of_word(search, side, i, find_word(&step->value, wrong, side));
        }
    }
    return NO_STEP;
}

/* Whether word `index` of an output is the reference's `right` but for rounding. */
static bool is_rounded(const struct search *search, uint32_t at, int index, uint32_t right)
{
    const struct step *step = step_at(search, ACTUAL, at);
    const struct step *origin = step_at(search, ACTUAL, origin_of_word(search, ACTUAL, at, index));
    const uint32_t word = step->value.words[index];

    if (step->value.kind == VALUE_HALVES)
        return distance(word >> 16, right >> 16) <= 1 &&
               distance(word & UINT16_MAX, right & UINT16_MAX) <= 1;
    return origin && origin->value.kind == VALUE_FLOAT && distance(word, right) <= ROUNDING_ULPS;
}

/* Returns false if all the outputs agree. */
static bool find_differing_output(struct search *search, bool skips_rounding, uint32_t at[2])
{
    const struct lane_trace *trace = search->traces[ACTUAL];

    for (uint32_t i = 0; i < trace->steps.count; i++) {
        const struct step *step = &trace->steps.items[i],
                          *other = step_at(search, REFERENCE, step->partner);
        if (!inst_is_output(&step->instruction->inst))
            continue;
        for (int k = 0; k < step->value.count; k++) {
            const uint32_t word = step->value.words[k];
            const bool is_paired = other && k < other->value.count;
            if (is_paired ? word == other->value.words[k] ||
                                (skips_rounding && is_rounded(search, i, k, other->value.words[k]))
                          : !other && has_had(search, REFERENCE, word, 0))
                continue;
            at[ACTUAL] = origin_of_word(search, ACTUAL, i, k);
            at[REFERENCE] =
                is_paired ? origin_of_word(search, REFERENCE, step->partner, k) : NO_STEP;
            if (!skips_rounding || (is_paired && step->value.kind != VALUE_HALVES &&
                                    distance(word, other->value.words[k]) <= ROUNDING_ULPS))
                search->tolerance = 0;
            return true;
        }
        if (other && other->value.count != step->value.count)
            return true;
    }
    return false;
}

static bool reference_has(const struct search *search, const struct step *step)
{
    array_foreach (other, &search->traces[REFERENCE]->steps) {
        if (!strcmp(other->instruction->text, step->instruction->text))
            return true;
    }
    return false;
}

static bool takes_branch(const struct search *search, uint32_t side, uint32_t index)
{
    const struct step *step = step_at(search, side, index),
                      *next = step_at(search, side, index + 1);
    return next && next->instruction->pc != step->instruction->pc + step->instruction->inst.size;
}

static void find_turning(const struct search *search, uint32_t at[2])
{
    for (uint32_t i = 0; i < search->traces[ACTUAL]->steps.count; i++) {
        const struct step *step = step_at(search, ACTUAL, i),
                          *other = step_at(search, REFERENCE, step->partner);
        if (other && step->is_idle != other->is_idle && step->exec.producer != NO_STEP) {
            at[ACTUAL] = step->exec.producer;
            at[REFERENCE] = other->exec.producer;
            return;
        }
        if (other &&
            takes_branch(search, ACTUAL, i) != takes_branch(search, REFERENCE, step->partner)) {
            at[ACTUAL] = i;
            at[REFERENCE] = step->partner;
            return;
        }
    }
}

/* For a store that went elsewhere, or nowhere: the step that is paired with the reference's. */
static void find_misplaced(const struct search *search, const struct wrong_word *wrong,
                           uint32_t at[2])
{
    array_foreach (step, &search->traces[ACTUAL]->steps) {
        if (inst_is_output(&step->instruction->inst) &&
            value_holds(&step->value, wrong, REFERENCE)) {
            at[ACTUAL] = step - search->traces[ACTUAL]->steps.items;
            at[REFERENCE] = step->partner;
        }
    }
}

/* Whether `b` reads every value that `a` does, or one that is only rounded differently. */
static bool reads_alike(const struct step *a, const struct step *b)
{
    uint32_t found = a->address_reads;

    for (uint32_t i = 0; i < a->read_count; i++) {
        for (uint32_t j = 0; j < b->read_count; j++)
            found |= (uint32_t)(distance(a->reads[i].word, b->reads[j].word) <= ROUNDING_ULPS) << i;
    }
    return found == low_mask(a->read_count);
}

/* Between two compilers the search may end with no counterpart of its own, and name a later step.
 * One that has the same operands is the better guess. */
static void refine_partner(const struct lane_trace *trace)
{
    struct step *step = &trace->steps.items[trace->parting];
    const struct step *partner = step_partner(trace, step);

    if (step->read_count < 2 || step->address_reads || (partner && reads_alike(step, partner)))
        return;
    array_foreach (other, &trace->reference->steps) {
        if (!other->is_idle && reads_alike(step, other) && reads_alike(other, step))
            step->partner = other - trace->reference->steps.items;
    }
}

void trace_compare(struct lane_trace *trace, const struct lane_trace *reference,
                   const struct wrong_word *wrong)
{
    struct arena arena = {0};
    struct search search = {{reference, trace},
                            .tolerance = ROUNDING_ULPS,
                            arena_array(&arena, struct lead, trace->steps.count + 1)};
    uint32_t at[] = {NO_STEP, NO_STEP};

    trace->reference = reference;
    pair_steps(&search, trace);
    for (uint32_t i = 0; wrong && i < wrong->right_count; i++)
        array_push(&arena, &search.words[REFERENCE], wrong->right_words[i]);
    for (uint32_t side = 0; side < 2; side++) {
        collect_words(&arena, &search, side);
        at[side] = wrong ? find_origin(&search, side, wrong) : NO_STEP;
    }
    if (wrong && distance(wrong->bits[0], wrong->bits[1]) <= ROUNDING_ULPS)
        search.tolerance = 0;
    const bool is_wrong = wrong || find_differing_output(&search, true, at);
    trace->is_rounding = !is_wrong && find_differing_output(&search, false, at);
    if (is_wrong || trace->is_rounding) {
        if (wrong && at[ACTUAL] == NO_STEP)
            find_misplaced(&search, wrong, at);
        walk_back(&search, at);
        if (at[ACTUAL] == NO_STEP || reference_has(&search, &trace->steps.items[at[ACTUAL]])) {
            find_turning(&search, at);
            walk_back(&search, at);
        }
    }
    trace->parting = at[ACTUAL];
    if (at[ACTUAL] != NO_STEP && at[REFERENCE] != NO_STEP)
        trace->steps.items[at[ACTUAL]].partner = at[REFERENCE];
    if (at[ACTUAL] != NO_STEP && trace->has_own_addresses)
        refine_partner(trace);
    arena_free(&arena);
}
