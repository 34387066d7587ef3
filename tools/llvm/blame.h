/* The pass of llc that is to blame for a trial that went wrong. */
#ifndef TOOLS_LLVM_BLAME_H
#define TOOLS_LLVM_BLAME_H

#include "tools/diff/diff.h"
#include "tools/llvm/build.h"

enum { MAX_WITNESSES = 2 };

struct failure {
    const struct trial *trial;
    struct observed observed;
    struct observed witnesses[MAX_WITNESSES];
    uint32_t witness_count;
    struct judgement judgement;
    enum diff_verdict verdict;
};

enum outcome {
    OUTCOME_RIGHT,
    OUTCOME_SAME_FAILURE,
    OUTCOME_OTHER_FAILURE,
    OUTCOME_UNKNOWN, /* it cannot be built or run */
};

enum outcome failure_retry(const struct workshop *workshop, const struct failure *failure,
                           struct build *build);

/* Sets the result's first_bad_pass or its suspects, and the evidence. It takes the result's
 * instruction into account. `good` is another build of llc that gets the trial right, or NULL. */
void blame_pass(const struct workshop *workshop, const struct failure *failure,
                const struct llc *good, struct diff_result *result);

#endif
