/* Running a wave's handlers. */
#ifndef SIM_ENGINE_ACCURATE_EXECUTE_H
#define SIM_ENGINE_ACCURATE_EXECUTE_H

#include "sim/check/check_op.h"
#include "sim/engine/accurate/engine.h"

/* These execute from the wave's step, which issues at `now`. The wave must have no ops ahead. */

/* One run, an op at a time, for an observer or for old values. */
void HOST(execute_on_time)(struct launch *launch, struct timed_wave *timed, uint64_t now);
/* All the private runs that follow each other, up to a limit. */
void HOST(execute_ahead)(struct launch *launch, struct timed_wave *timed);

/* Calls an observer's hook for the wave, if it is not NULL. */
void HOST(observe_op)(struct timed_wave *timed, const struct op *op,
                      void (*hook)(void *context, const struct wave_event *event,
                                   const struct op *op));

INLINE void enter_handlers(struct launch *launch, struct timed_wave *timed)
{
    if (launch->entered != timed->wave)
        wave_take_over(timed->wave, launch->entered);
    launch->entered = timed->wave;
    launch->running = timed;
}

INLINE bool must_be_on_time(const struct launch *launch, const struct timed_wave *timed)
{
    return launch->watches_ops || timed->has_old_values || !timed->step->run.is_plain ||
           launch->accurate->hierarchy.code_may_be_stale ||
           (launch->has_transfers && timed->group->transfers.count);
}

/* After the wave's ops ahead have executed. */
INLINE void count_executed(struct launch *launch, struct timed_wave *timed, struct step *after)
{
    struct wave *wave = timed->wave;

    wave->executed += timed->ops_ahead;
    launch->instructions += timed->ops_ahead;
    timed->after = after;
    if (after)
        wave->op = after->op;
    else
        timed->is_at_barrier = wave->state == WAVE_AT_BARRIER;
    if (after || timed->is_at_barrier ? wave->executed > launch->step_limit && wave_must_stop(wave)
                                      : wave->state == WAVE_FAULTED)
        launch->failed = true;
}

/* An op that is a run of its own, and not private. */
INLINE void execute_alone(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    struct wave *wave = timed->wave;
    struct step *step = timed->step;

    if (launch->profiles || must_be_on_time(launch, timed)) {
        HOST(execute_on_time)(launch, timed, now);
        return;
    }
    if (launch->checks)
        check_op(wave, step->op, &step->summary);
    enter_handlers(launch, timed);
    const struct op *next = step->op->run(wave, step->op);
    timed->ops_ahead = 1;
    count_executed(launch, timed, !next ? NULL : next == step[1].op ? step + 1 : step_at(next));
}

#endif
