/* One set of inputs for an entry point: what the IR says of the results, and what a build gives. */
#ifndef TOOLS_LLVM_TRIAL_H
#define TOOLS_LLVM_TRIAL_H

#include "driver/job.h"
#include "sim/check/check.h"
#include "tools/llvm/machine.h"

struct trial {
    struct inputs inputs;
    struct machine machine; /* that has run on them */
};

/* What is common to the trials of one entry point. */
struct trial_plan {
    struct machine machine; /* with what its caller sets */
    struct maker maker;
    uint32_t count;
    uint32_t races;       /* trials of many work-items in a row that had one */
    uint64_t work;        /* of the interpreter, so far */
    bool involves_others; /* it has an atomic, or works across lanes */
    bool has_barrier, was_blind, asks_for_id[3], asks_for_group[3];
};

/* Makes up inputs for which the IR is defined. If it fails, trial->machine tells why. */
bool trial_make_up(struct arena *arena, struct trial_plan *plan, struct trial *trial);

/* Takes the inputs from --arg, --grid and --group. The machine may have stopped. */
bool trial_take(struct arena *arena, const struct trial_plan *plan,
                const struct job_options *options, struct trial *trial, struct error *error);

/* Runs another module, or the same again, on a trial's inputs. It gives one result that the IR
 * allows, since a range would soon hide what an expansion of a division computes. */
bool trial_replay(struct arena *arena, const struct trial *trial, const struct ll_module *module,
                  enum approximation approximation, struct watch *watch, struct trial *again);

struct observed {
    const uint8_t **areas; /* as the run left each of the trial's, or NULL if it cannot be seen */
    const char *fault;     /* or a breach of the calling convention; else NULL */
    const struct finding *finding; /* one that is never the IR's own; or NULL */
    uint64_t instructions;
};

/* The settings choose the engine. A fault is a result and not an error. */
bool trial_run(struct arena *arena, const struct trial *trial, const struct job *job,
               const struct settings *settings, struct observed *observed, struct error *error);

/* What the interpreter holds likeliest, as if a build had given it. */
struct observed trial_likeliest(struct arena *arena, const struct trial *trial,
                                const struct trial *replayed);

/* One scalar that is wrong. */
struct mismatch {
    uint32_t area;
    uint64_t offset;
    struct ll_scalar scalar;
    const struct stored *stored; /* NULL if the IR leaves it as it was */
    uint128 reference, actual;
    bool is_by_builds;
};

struct judgement {
    uint64_t by_ir, by_builds; /* bytes of results that were compared */
    uint64_t unjudged;         /* those that are unspecified, or opaque with no agreed value */
    uint64_t opaque;           /* those that only other builds can judge */
    uint64_t wrong_count;
    struct mismatch first;
};

/* An opaque result is wrong if all the witnesses, of which there may be none, agree on another. */
struct judgement trial_judge(const struct trial *trial, const struct observed *observed,
                             const struct observed *witnesses, uint32_t witness_count);

/* Whether the run has the same wrong bits at that place. */
bool mismatch_recurs(const struct mismatch *mismatch, const struct observed *observed);

#endif
