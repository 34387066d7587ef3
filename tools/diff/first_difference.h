/* Where two traces of one lane part. They may come from different compilers. */
#ifndef TOOLS_DIFF_FIRST_DIFFERENCE_H
#define TOOLS_DIFF_FIRST_DIFFERENCE_H

#include "tools/diff/lane_trace.h"

/* Up to 32 bits of an output that is known to be wrong. */
struct wrong_word {
    uint32_t bits[2]; /* the reference's, and the actual ones */
    uint32_t width;
    /* What else a right program may compute, as an interpreter of its source has seen it. */
    const uint32_t *right_words;
    uint32_t right_count;
};

/* Of two numbers of up to 64 bits, the highest word that differs. */
struct wrong_word wrong_word_of(uint64_t reference, uint64_t actual, uint32_t width);

/* Whether the value has the word of that side, at any place where it is aligned. */
bool value_holds(const struct value *value, const struct wrong_word *wrong, uint32_t side);

/* Pairs each step with the reference's, which may have none, and sets `parting` to the first step
 * whose differing value reaches the wrong word. If that is NULL, it is the first export or store
 * that differs by more than rounding, or else by that; `parting` is NO_STEP if all agree.
 *
 * Unless that output is itself only rounded differently, floats that are count as equal. */
void trace_compare(struct lane_trace *trace, const struct lane_trace *reference,
                   const struct wrong_word *wrong);

static inline const struct step *step_partner(const struct lane_trace *trace,
                                              const struct step *step)
{
    return step->partner == NO_STEP ? NULL : &trace->reference->steps.items[step->partner];
}

/* False for a step with no partner. */
bool step_differs(const struct lane_trace *trace, const struct step *step);

#endif
