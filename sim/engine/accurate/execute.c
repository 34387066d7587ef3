/* Functional run-ahead with timing replay. Thousands of waves take turns in simulated time, and
 * their registers do not fit in the host's caches. So a wave executes as far as no other wave can
 * observe, and leaves a log from which issue.c replays the timing. */
#include "sim/engine/accurate/engine.h"

#include "sim/cache/stale.h"
#include "sim/check/check.h"

enum { MAX_REPLAY_OPS = 1024 };

static void enter(struct launch *launch, struct wave *wave)
{
    wave_take_over(wave, launch->entered);
    launch->entered = wave;
}

void observe_op(struct timed_wave *timed, const struct op *op,
                void (*hook)(void *context, const struct wave_event *event, const struct op *op))
{
    if (hook) {
        leave_handlers(timed->launch);
        timed->event.stall_cycles = timed->stall_cycles;
        hook(timed->launch->observer->context, &timed->event, op);
    }
}

/* Adds to the replay log the steps from `first` to `last`, which have just run. Returns the next
 * step, or NULL if the wave stopped. */
static inline struct step *record(struct timed_wave *timed, struct step *first, struct step *last,
                                  const struct op *next)
{
    struct launch *launch = timed->launch;
    struct replay_log *replay = &timed->replay;

    first->entries++;
    last[1].entries--;
    replay->ops += last + 1 - first;
    if (!next)
        return NULL;
    if (first->action == ACTION_LDS) {
        replay->entries[replay->written++].banks = launch->work.banks;
        launch->work.banks = (struct bank_cycles){0};
    }
    if (first->action != ACTION_BRANCH && last[1].op == next)
        return last + 1;

    struct step *following = step_at(next);
    if (next->code != last->op->code)
        replay->written = REPLAY_ENTRIES;
    else if (first->action == ACTION_BRANCH)
        replay->entries[replay->written++].distance = (int32_t)(following - last);
    return following;
}

/* The steps are one, or part of a stretch. */
static inline struct step *run_together(struct timed_wave *timed, struct step *step,
                                        uint32_t length)
{
    struct wave *wave = timed->wave;
    const struct op *op = step->op;
    uint32_t done = 0;

    if (length > 1 && length == step->stretch && op->translated) {
        op = op->translated(wave, op);
        done = (uint32_t)(op - step->op);
    }
    for (; done < length && op; done++)
        op = op->run(wave, op);
    return record(timed, step, step + done - 1, op);
}

static struct step *run_ahead(struct timed_wave *timed, struct step *step)
{
    struct wave *wave = timed->wave;
    const struct replay_log *replay = &timed->replay;
    const bool checks = timed->launch->checks;
    bool inside_stretch;

    enter(timed->launch, wave);
    do {
        uint32_t length = checks ? check_op(wave, step->op, &step->summary) : step->stretch;
        inside_stretch = length < step->stretch;
        step = run_together(timed, step, length);
    } while (step && (inside_stretch || (step->run.is_private && replay->written < REPLAY_ENTRIES &&
                                         replay->ops < MAX_REPLAY_OPS)));
    return step;
}

/* The op may see old values, and someone may be watching. */
static struct step *run_on_time(struct timed_wave *timed, struct step *step, uint64_t now)
{
    struct launch *launch = timed->launch;
    struct wave *wave = timed->wave;
    const struct hierarchy *hierarchy = &launch->accurate->hierarchy;
    const struct op *op = step->op, *next;
    struct register_set hidden;

    timed->event.cycle = now;
    wave->op = op;
    observe_op(timed, op, launch->observer->before_op);
    if (hierarchy->code_may_be_stale &&
        !stale_check_fetch(&hierarchy->copies, timed->simd->cu->instruction_cache, wave, op))
        return NULL;
    if (timed->group->transfers.count)
        late_effects_land(timed, op, now);
    if (step->is_late)
        late_save(&timed->late, &launch->arena, wave, op->inst.dst, now);
    const bool hides = timed->late.any;
    if (hides)
        hidden = late_hide(&timed->late, wave, &op->inst, now);
    if (launch->checks && op->valid)
        check_op(wave, op, &step->summary);

    enter(launch, wave);
    if (step->opens_window || timed->windows.open)
        next = windows_run(&timed->windows, &launch->arena, wave, op, step->opens_window);
    else
        next = op->run(wave, op);

    if (hides)
        late_reveal(&timed->late, wave, &op->inst, hidden);
    if (step->action < ACTION_LDS) /* the others, once they have been queued */
        observe_op(timed, op, launch->observer->after_op);
    return record(timed, step, step, next);
}

void execute_from_step(struct timed_wave *timed, uint64_t now)
{
    struct launch *launch = timed->launch;
    struct wave *wave = timed->wave;
    struct step *step = timed->step;

    timed->replay.read = timed->replay.written = 0;
    launch->work.banks = (struct bank_cycles){0};
    if (step->run.is_private && !launch->watches_ops && !timed->late.any && !timed->windows.open &&
        !timed->group->transfers.count && !launch->accurate->hierarchy.code_may_be_stale) {
        step = run_ahead(timed, step);
    } else {
        for (uint32_t left = step->run.length; left && step; left--) {
            uint64_t issue = now;
            now += step->cycles;
            step = run_on_time(timed, step, issue);
        }
    }
    wave->executed += timed->replay.ops;
    launch->instructions += timed->replay.ops;
    if (step)
        wave->op = step->op;
    launch->failed =
        wave->state == WAVE_FAULTED ||
        (step && wave->executed > launch->gpu->options.step_limit && wave_must_stop(wave));
    timed->replay.next = step;
}
