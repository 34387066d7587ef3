/* Temporal decoupling: the CU that is furthest behind runs until it is a quantum ahead of the next.
 * What it sends to shared queues joins them in that order, but is answered by its own time. */
#include "sim/engine/accurate/schedule.h"

#include <inttypes.h>

#include "sim/engine/accurate/prefetch.h"
#include "sim/engine/jit/jit.h"

enum {
    MAX_CUS = 256,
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
    uint64_t next_check, next_progress, last_update;
    uint64_t last_end, probe_after; /* instructions until a wave last ended, and from then on */
};

/* The CU's next action: its cycle, or NEVER, and who takes it. */
struct turn {
    uint64_t cycle;
    struct simd *simd;
};

static inline struct turn first_turn(struct cu *cu)
{
    uint64_t key = UINT64_MAX;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SIMDS_PER_CU; i++)
        key = MIN(key, cu->next[i] * SIMDS_PER_CU + i);
    return (struct turn){key / SIMDS_PER_CU, &cu->simds[key % SIMDS_PER_CU]};
}

static void reschedule(struct schedule *schedule, struct cu *cu)
{
    const struct turn turn = first_turn(cu);
    uint64_t *tree = schedule->tree, key = turn.cycle * MAX_CUS + cu->index;

    schedule->firsts[cu->index] = &turn.simd->residents[turn.simd->chosen];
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
    if (key / MAX_CUS != NEVER && key != schedule->prefetched) {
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
    schedule->next_check = launch->instructions + CHECK_INTERVAL;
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
    dispatcher_end_wave(schedule->dispatcher, timed, now);
    schedule->now = now;
    schedule->last_end = schedule->launch->instructions;
}

/* The wave that is likely to act after this SIMD's. */
INLINE void prefetch_runner_up(const struct cu *cu, const struct simd *first, uint64_t limit)
{
    uint64_t key = UINT64_MAX;
#pragma GCC unroll 4
    for (uint32_t i = 1; i < SIMDS_PER_CU; i++) {
        const uint32_t other = (first->index + i) % SIMDS_PER_CU;
        key = MIN(key, cu->next[other] * SIMDS_PER_CU + other);
    }
    const struct simd *simd = &cu->simds[key % SIMDS_PER_CU];
    if (key / SIMDS_PER_CU <= MIN(limit, NEVER - 1))
        prefetch_wave(&simd->residents[simd->chosen]);
}

static void run_cu(struct schedule *schedule, struct cu *cu)
{
    struct launch *launch = schedule->launch;
    const uint64_t horizon = MIN(others_cycle(schedule, cu->index), schedule->dispatcher->next);
    const enum action first_exact = launch->is_exact ? FIRST_SHARED_ACTION : ACTION_LEAVE;
    struct turn turn;

    while ((turn = first_turn(cu)).cycle != NEVER && !launch->failed) {
        struct simd *simd = turn.simd;
        const struct resident *first = &simd->residents[simd->chosen];
        if (turn.cycle > horizon + (first->action < first_exact ? QUANTUM_CYCLES : 0))
            break;
        if (first->action == ACTION_LEAVE) {
            end_wave(schedule, first->timed, turn.cycle);
            break; /* the dispatcher may have room now */
        }
        launch->now = MIN(turn.cycle, horizon);
        prefetch_runner_up(cu, simd, horizon + QUANTUM_CYCLES);
        if (launch->instructions >= schedule->next_check)
            check_in(schedule, first->timed->wave, turn.cycle);
        else
            simd_issue(launch, simd);
    }
    if (launch->failed && turn.cycle != NEVER)
        schedule->now = MAX(schedule->now, turn.cycle);
    reschedule(schedule, cu);
}

uint64_t schedule_run(struct launch *launch, struct dispatcher *dispatcher)
{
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
            struct cu *cu = dispatcher_start_group(dispatcher);
            if (cu)
                reschedule(&schedule, cu);
        }
    }
    leave_handlers(launch);
    update_jit(&schedule);
    return schedule.now;
}
