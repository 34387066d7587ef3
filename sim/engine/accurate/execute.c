/* Functional run-ahead with timing replay. Thousands of waves take turns in simulated time, and
 * their registers do not fit in the host's caches. So a wave executes as far as no other wave can
 * observe, and leaves a log from which issue.c replays the timing. */
#include "sim/engine/accurate/execute.h"

#include "sim/cache/stale.h"

enum { MAX_OPS_AHEAD = 2048 };

void HOST(observe_op)(struct timed_wave *timed, const struct op *op,
                      void (*hook)(void *context, const struct wave_event *event,
                                   const struct op *op))
{
    if (hook) {
        leave_handlers(timed->launch);
        timed->event.stall_cycles = timed->stall_cycles;
        hook(timed->launch->observer->context, &timed->event, op);
    }
}

INLINE void start_log(struct launch *launch, struct timed_wave *timed)
{
    launch->work.banks = (struct bank_cycles){0};
    timed->read = timed->written = 0;
}

__attribute__((noinline)) static struct step *
find_following(struct timed_wave *timed, struct step *last, const struct op *next)
{
    struct step *following = step_at(next);

    if (next->code != last->op->code) {
        timed->written = REPLAY_ENTRIES;
    } else if (last->action == ACTION_BRANCH) {
        timed->log[timed->written++].distance = (int32_t)(following - last);
        last->target = following;
    }
    return following;
}

/* Adds to the log the steps from `first` to `last`, which have just run. Returns the next step, or
 * NULL if the wave stopped. */
INLINE struct step *record(struct launch *launch, struct timed_wave *timed, struct step *first,
                           struct step *last, const struct op *next)
{
    if (launch->profiles) {
        first->entries++;
        last[1].entries--;
    }
    timed->ops_ahead += last + 1 - first;
    if (!next)
        return NULL;
    if (last->action == ACTION_LDS) {
        timed->log[timed->written++].banks = launch->work.banks;
        launch->work.banks = (struct bank_cycles){0};
    }
    if (last->action != ACTION_BRANCH)
        return last[1].op == next ? last + 1 : find_following(timed, last, next);

    struct step *following = last[1].op == next ? last + 1 : last->target;
    if (!following || following->op != next)
        return find_following(timed, last, next);
    timed->log[timed->written++].distance = (int32_t)(following - last);
    return following;
}

/* As check_op, for a stretch that its summary does not cover. The more of it that is checked, the
 * more can run as one. */
__attribute__((noinline)) static uint32_t check_further(struct wave *wave, struct step *step,
                                                        uint32_t checked)
{
    while (checked < step->stretch && can_check_early(wave, &step[checked].summary))
        checked += check_op(wave, step[checked].op, &step[checked].summary);
    return checked;
}

void HOST(execute_ahead)(struct launch *launch, struct timed_wave *timed)
{
    struct wave *wave = timed->wave;
    const bool checks = launch->checks;
    struct step *step = timed->step, *last;

    start_log(launch, timed);
    enter_handlers(launch, timed);
    do {
        const struct op *op = step->op;
        uint32_t length = checks ? check_op(wave, op, &step->summary) : step->stretch, done = 0;

        if (length < step->stretch && op->translated)
            length = check_further(wave, step, length);
        if (length == step->stretch && op->translated) {
            op = op->translated(wave, op);
            done = (uint32_t)(op - step->op);
        }
        for (; done < length && op; done++)
            op = op->run(wave, op);
        last = step + done - 1;
        step = record(launch, timed, step, last, op);
    } while (step &&
             (last->run.length > 1 || (step->run.is_private && timed->written < REPLAY_ENTRIES &&
                                       timed->ops_ahead < MAX_OPS_AHEAD)));
    count_executed(launch, timed, step);
}

/* The op may see old values, and someone may be watching. */
static const struct op *run_on_time(struct timed_wave *timed, struct step *step, uint64_t now)
{
    struct launch *launch = timed->launch;
    struct wave *wave = timed->wave;
    const struct hierarchy *hierarchy = &launch->accurate->hierarchy;
    const struct op *op = step->op, *next;
    struct register_set hidden;

    timed->event.cycle = now;
    wave->op = op;
    HOST(observe_op)(timed, op, launch->observer->before_op);
    if (hierarchy->code_may_be_stale &&
        !stale_check_fetch(&hierarchy->copies, timed->cu->instruction_cache, wave, op))
        return NULL;
    if (timed->group->transfers.count)
        HOST(late_effects_land)(timed, op, now);
    if (step->is_late)
        late_save(&timed->late, &launch->arena, wave, op->inst.dst, now);
    const bool hides = timed->late.any && late_may_show(&timed->late, &step->summary, now);
    if (hides)
        hidden = late_hide(&timed->late, wave, &op->inst);
    if (launch->checks && op->valid)
        check_op(wave, op, &step->summary);

    enter_handlers(launch, timed);
    if (step->opens_window || timed->windows.open)
        next = windows_run(&timed->windows, &launch->arena, wave, op, step->opens_window);
    else
        next = op->run(wave, op);

    if (hides)
        late_reveal(&timed->late, wave, &op->inst, hidden);
    if (step->action < ACTION_LDS) /* the others, once they have been queued */
        HOST(observe_op)(timed, op, launch->observer->after_op);
    return next;
}

void HOST(execute_on_time)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    struct step *step = timed->step;

    start_log(launch, timed);
    for (uint32_t left = step->run.length; left && step; left--) {
        const uint64_t issue = now;
        now += step->cycles;
        step = record(launch, timed, step, step, run_on_time(timed, step, issue));
    }
    timed->has_old_values = timed->late.any || timed->windows.open;
    count_executed(launch, timed, step);
}
