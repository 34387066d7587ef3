/* Temporal decoupling: the CU that is furthest behind runs until it is a quantum ahead of the next.
 * What it sends to shared queues joins them in that order, but is answered by its own time. */
#include "sim/engine/accurate/schedule.h"

#include <inttypes.h>

#include "sim/engine/accurate/prefetch.h"
#include "sim/engine/jit/jit.h"

enum {
    QUANTUM_CYCLES = 128,
    /* These count the instructions of all waves. */
    CHECK_INTERVAL = 1 << 16,
    PROGRESS_INTERVAL = 1 << 20,
    FIRST_HANG_PROBE = 1 << 22,
    STEP_LIMITS_WITHOUT_END = 20,
};

struct schedule {
    struct launch *launch;
    struct dispatcher *dispatcher;
    uint64_t now;
    /* A tournament: node n is the lesser of 2n and 2n + 1, and a leaf is cycle * MAX_CUS + CU. */
    uint64_t *tree;
    uint32_t leaves;
    const struct resident **firsts; /* who acts next in each CU */
    uint64_t prefetched;            /* a leaf */
    uint64_t next_progress, last_update;
    uint64_t last_end, probe_after; /* instructions until a wave last ended, and from then on */
};

static void reschedule(struct schedule *schedule, struct cu *cu)
{
    const uint64_t turn = first_turn(cu);
    uint64_t *tree = schedule->tree, key = turn_cycle(turn) * MAX_CUS + cu->index;

    schedule->firsts[cu->index] = turn_resident(cu, turn);
    for (uint32_t node = schedule->leaves + cu->index; node; node /= 2) {
        tree[node] = key;
        key = MIN(key, tree[node ^ 1]);
    }
}

/* The earliest cycle of any other CU, which the host is told to fetch. */
INLINE uint64_t others_cycle(struct schedule *schedule, uint32_t cu)
{
    uint64_t key = UINT64_MAX;
    for (uint32_t node = schedule->leaves + cu; node > 1; node /= 2)
        key = MIN(key, schedule->tree[node ^ 1]);
    if (schedule->launch->is_crowded && key / MAX_CUS != NEVER && key != schedule->prefetched) {
        schedule->prefetched = key;
        prefetch_cu(&schedule->launch->cus[key % MAX_CUS]);
        prefetch_wave(schedule->firsts[key % MAX_CUS]);
    }
    return key / MAX_CUS;
}

static bool has_hung(struct schedule *schedule, struct wave *wave)
{
    struct launch *launch = schedule->launch;
    const uint64_t since_end = launch->instructions - schedule->last_end;
    const bool is_overdue = since_end / STEP_LIMITS_WITHOUT_END >
                            MAX(launch->gpu->options.step_limit, DEFAULT_STEP_LIMIT);

    if (since_end < schedule->probe_after && !is_overdue)
        return false;
    schedule->probe_after = 2 * since_end;
    const enum prognosis prognosis = launch_prognosis(launch, wave);
    if (!is_overdue || prognosis == PROGNOSIS_HANGS)
        return prognosis == PROGNOSIS_HANGS;
    schedule->last_end = launch->instructions;
    if (prognosis == PROGNOSIS_UNKNOWN)
        wave_fault(wave, wave->op, STATUS_FAULT, NO_LANE,
                   "the GPU hung: no wave ended in %" PRIu64
                   " instructions, which a higher step limit would allow,",
                   since_end);
    return prognosis == PROGNOSIS_UNKNOWN;
}

/* Translations only serve waves that run ahead. */
static void update_jit(struct schedule *schedule)
{
    const struct launch *launch = schedule->launch;
    const uint64_t started = schedule->dispatcher->stream.index;
    const uint64_t left =
        launch->workload->stream_count - MIN(started, launch->workload->stream_count);

    jit_update(launch->watches_ops ? NULL : launch->gpu->jit, launch->workload,
               (struct launch_progress){launch->instructions - schedule->last_update,
                                        left * (launch->instructions / (started + 1))});
    schedule->last_update = launch->instructions;
}

static void check_in(struct schedule *schedule, struct wave *wave, uint64_t cycle)
{
    struct launch *launch = schedule->launch;
    const struct observer *observer = launch->observer;

    leave_handlers(launch);
    update_jit(schedule);
    launch->next_check = launch->instructions + CHECK_INTERVAL;
    if (observer->progress && launch->instructions >= schedule->next_progress) {
        schedule->next_progress = launch->instructions + PROGRESS_INTERVAL;
        observer->progress(observer->context, &(struct progress){cycle, launch->instructions,
                                                                 schedule->dispatcher->stream.index,
                                                                 launch->workload->stream_count});
    }
    launch->failed = wave_must_stop(wave) || has_hung(schedule, wave);
}

static void end_wave(struct schedule *schedule, struct timed_wave *timed, uint64_t now)
{
    HOST(dispatcher_end_wave)(schedule->dispatcher, timed, now);
    schedule->now = now;
    schedule->last_end = schedule->launch->instructions;
}

static void run_cu(struct schedule *schedule, struct cu *cu)
{
    struct launch *launch = schedule->launch;
    const uint64_t others = others_cycle(schedule, cu->index);
    const uint64_t horizon = MIN(MIN(others, schedule->dispatcher->next), NEVER - 1);
    uint64_t cycle;

    for (bool goes_on = true; goes_on;) {
        const uint64_t turn =
            HOST(cu_run)(launch, cu, horizon, MIN(horizon + QUANTUM_CYCLES, NEVER - 1));
        cycle = turn_cycle(turn);
        if (launch->failed || cycle == NEVER)
            break;
        struct timed_wave *timed = turn_resident(cu, turn)->timed;
        goes_on = timed->action != ACTION_LEAVE && launch->instructions >= launch->next_check;
        if (goes_on) /* which must not change the order of anything */
            check_in(schedule, timed->wave, cycle);
        else if (timed->action == ACTION_LEAVE && cycle <= horizon)
            end_wave(schedule, timed, cycle); /* the dispatcher may have room now */
    }
    if (launch->failed && cycle != NEVER)
        schedule->now = MAX(schedule->now, cycle);
    reschedule(schedule, cu);
}

uint64_t HOST(schedule_run)(struct launch *launch, struct dispatcher *dispatcher, uint64_t start)
{
    launch->port = HOST(timed_port);
    HOST(lds_shapes_trim)(&launch->accurate->lds_shapes);
    HOST(dispatcher_init)(dispatcher, launch, start);

    struct schedule schedule = {launch,
                                dispatcher,
                                dispatcher->next,
                                .leaves = 1,
                                .next_progress = PROGRESS_INTERVAL,
                                .probe_after = FIRST_HANG_PROBE};
    while (schedule.leaves < launch->gpu->options.target.cus)
        schedule.leaves *= 2;
    schedule.tree = arena_array(&launch->arena, uint64_t, 2 * schedule.leaves);
    schedule.firsts = arena_array(&launch->arena, const struct resident *, schedule.leaves);
    memset(schedule.tree, 0xff, 2 * schedule.leaves * sizeof *schedule.tree);

    while (!launch->failed) {
        uint64_t cycle = schedule.tree[1] / MAX_CUS;
        if (cycle < dispatcher->next) {
            run_cu(&schedule, &launch->cus[schedule.tree[1] % MAX_CUS]);
        } else if (dispatcher->next == NEVER) {
            break;
        } else {
            struct cu *cu = HOST(dispatcher_start_group)(dispatcher);
            if (cu)
                reschedule(&schedule, cu);
        }
    }
    leave_handlers(launch);
    update_jit(&schedule);
    if (launch->failed)
        HOST(dispatcher_abandon)(dispatcher);
    return schedule.now;
}
