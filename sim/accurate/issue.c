/* A SIMD: which wave goes next, and when each instruction lets its wave go on. Of the waves whose
 * unit is free, that of the highest priority wins, and then the oldest. */
#include "sim/accurate/engine.h"

#include "sim/check/check.h"

/* From CLRX's GcnTimings. Other waves can use these cycles. */
enum { TAKEN_BRANCH_CYCLES = 20, CONDITION_CYCLES = 4, VALU_TO_SALU_CYCLES = 16 };

/* For the last wave's arrival to be heard by the others. */
enum { BARRIER_CYCLES = 16 };

static const uint8_t units[] = {
    [ACTION_VALU] = UNIT_VALU,
    [ACTION_SALU] = UNIT_SCALAR,
    [ACTION_BRANCH] = UNIT_BRANCH,
    [ACTION_LDS] = UNIT_LDS,
    [ACTION_GDS] = UNIT_LDS,
    [ACTION_SCALAR_MEMORY] = UNIT_SCALAR,
    [ACTION_VECTOR_MEMORY] = UNIT_VMEM,
    [ACTION_EXPORT] = UNIT_EXPORT,
    [ACTION_LEAVE] = UNIT_NONE,
};

static const enum stall counter_stalls[] = {
    [COUNTER_VM] = STALL_VMCNT, [COUNTER_LGKM] = STALL_LGKMCNT, [COUNTER_EXP] = STALL_EXPCNT};

static inline void choose(struct simd *simd)
{
    enum { PLACES = 16 };
    uint64_t first = NEVER * PLACES;
    for (uint32_t i = 0; i < simd->count; i++) {
        uint64_t cycle = MAX(simd->ready[i], simd->unit_free[simd->units[i]]);
        first = MIN(first, cycle * PLACES + i);
    }
    simd->next = first / PLACES;
    simd->chosen = first % PLACES;
}

/* Tells the arbiter of a wave's next action. */
static inline void post(struct simd *simd, uint32_t place)
{
    simd->ready[place] = simd->waves[place]->ready;
    simd->units[place] = units[simd->waves[place]->action];
}

static void post_all(struct simd *simd)
{
    for (uint32_t place = 0; place < simd->count; place++)
        post(simd, place);
    choose(simd);
}

static void enlist(struct simd *simd, struct timed_wave *timed)
{
    uint32_t place = simd->count++;
    for (; place && simd->waves[place - 1]->wave->priority < timed->wave->priority; place--)
        simd->waves[place] = simd->waves[place - 1];
    simd->waves[place] = timed;
    post_all(simd);
}

void simd_dismiss(struct simd *simd, struct timed_wave *timed)
{
    uint32_t kept = 0;
    for (uint32_t place = 0; place < simd->count; place++)
        if (simd->waves[place] != timed)
            simd->waves[kept++] = simd->waves[place];
    simd->count = kept;
    post_all(simd);
}

/* Holds the wave until `cycle`, and blames its step. */
static inline void stall_until(struct timed_wave *timed, uint64_t cycle, enum stall reason)
{
    if (cycle <= timed->ready)
        return;
    uint64_t cycles = simd_turn(timed->simd, cycle) - timed->ready;
    timed->ready += cycles;
    timed->event.stall_cycles += cycles;
    timed->step->profile->stalls[reason] += cycles;
    timed->launch->accurate->statistics.stalls[reason] += cycles;
}

static bool is_fetched(struct timed_wave *timed)
{
    struct accurate *accurate = timed->launch->accurate;
    struct cache *cache = &accurate->hierarchy.instruction_caches[timed->cu->shared_index];
    const struct line *line = cache_use(cache, timed->step->fetch_line);
    if (!line)
        return false;
    accurate->statistics.instruction_cache.hits++;
    timed->fetched_line = line->address;
    stall_until(timed, line->arrival, STALL_FETCH);
    return true;
}

/* Works out the next action of a wave that has come to its step. */
static inline void await_step(struct timed_wave *timed)
{
    const struct step *step = timed->step;

    if (step->fetch_line != timed->fetched_line && !is_fetched(timed)) {
        timed->action = ACTION_FETCH;
        return;
    }
    timed->action = step->action;
    if (step->action == ACTION_SALU)
        stall_until(timed, timed->salu_ready, STALL_DEPENDENCY);
    foreach_bit (kind, step->waits)
        stall_until(timed, counter_falls_to(&timed->counters[kind], step->counts[kind]),
                    counter_stalls[kind]);
}

static inline void go_to(struct timed_wave *timed, const struct op *op)
{
    struct launch *launch = timed->launch;
    uint32_t index = (uint32_t)(op - launch->code->ops);
    if (launch->steps[index].action == ACTION_UNKNOWN)
        steps_prepare(launch->steps, index, launch->code, launch->profile);
    timed->step = &launch->steps[index];
    timed->wave->op = op;
}

void simd_admit(struct simd *simd, struct timed_wave *timed, uint64_t cycle)
{
    timed->simd = simd;
    timed->ready = simd_turn(simd, cycle);
    timed->fetched_line = NEVER;
    timed->windows.open = 0;
    go_to(timed, timed->wave->op);
    await_step(timed);
    enlist(simd, timed);
}

static void fetch(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    if (!is_fetched(timed)) { /* another wave may have asked meanwhile */
        struct trip trip = {.cu = timed->cu->index, .now = now, .start = now};
        hierarchy_fetch(&launch->accurate->hierarchy, &trip, timed->step->fetch_line);
        timed->fetched_line = timed->step->fetch_line;
        stall_until(timed, trip.ready + launch->accurate->latencies.scalar_cache, STALL_FETCH);
    }
    await_step(timed);
}

static inline void enter(struct launch *launch, struct wave *wave)
{
    if (launch->entered != wave)
        alu_enter(wave);
    launch->entered = wave;
}

static void observe(struct timed_wave *timed, const struct op *op,
                    void (*hook)(void *context, const struct wave_event *, const struct op *))
{
    if (hook) {
        leave_handlers(timed->launch);
        hook(timed->launch->observer->context, &timed->event, op);
    }
}

/* The handler, when the op may see old values or someone watches. */
static const struct op *execute_with_care(struct launch *launch, struct timed_wave *timed,
                                          const struct step *step, uint64_t now)
{
    struct wave *wave = timed->wave;
    const struct op *op = step->op;
    struct register_set hidden = step->touched;

    timed->event.cycle = now;
    wave->op = op;
    observe(timed, op, launch->observer->before_op);
    late_settle(&timed->late, now);
    late_exchange(&timed->late, wave, &hidden);
    if (launch->checks)
        check_op(wave, op);
    enter(launch, wave);
    const struct op *next =
        step->opens_window || timed->windows.open
            ? windows_run(&timed->windows, &launch->arena, wave, op, step->opens_window)
            : op->run(wave, op);

    if (step->action >= ACTION_LDS) { /* what it has just loaded replaces the earlier load's */
        struct register_set loaded = {0};
        register_set_add(&loaded, op->inst.dst);
        for (uint32_t i = 0; i < REGISTER_SET_WORDS; i++)
            hidden.words[i] &= ~loaded.words[i];
    }
    late_exchange(&timed->late, wave, &hidden);
    if (step->action < ACTION_LDS)
        observe(timed, op, launch->observer->after_op);
    return next;
}

static inline const struct op *execute(struct launch *launch, struct timed_wave *timed,
                                       const struct step *step, uint64_t now)
{
    step->profile->issues++;
    if (launch->watches_ops | step->opens_window | timed->windows.open ||
        (timed->late.any && late_affects(&timed->late, &step->touched)))
        return execute_with_care(launch, timed, step, now);
    if (launch->checks)
        check_op(timed->wave, step->op);
    return step->op->run(timed->wave, step->op);
}

/* Issues the step and those that it continues into, and leaves the wave at the last of them. */
static inline const struct op *issue_run(struct launch *launch, struct timed_wave *timed,
                                         uint64_t *busy)
{
    const struct step *step = timed->step;
    const struct op *next;
    uint64_t now = timed->ready;

    for (;; step++) {
        next = execute(launch, timed, step, now);
        *busy += step->cycles;
        now += step->cycles + step->fetch_penalty;
        step->profile->cycles += step->cycles + step->fetch_penalty;
        if (step->delays_salu)
            timed->salu_ready = now + VALU_TO_SALU_CYCLES;
        if (!step->continues || !next)
            break;
    }
    timed->wave->executed += (uint64_t)(step - timed->step) + 1;
    launch->instructions += (uint64_t)(step - timed->step) + 1;
    timed->step = step;
    timed->ready = now;
    return next;
}

static const struct op *issue_memory(struct launch *launch, struct timed_wave *timed)
{
    const struct step *step = timed->step;
    uint64_t now = timed->ready;

    queues_begin(timed, now);
    const struct op *next = execute(launch, timed, step, now);
    timed->wave->executed++;
    launch->instructions++;
    timed->ready += step->cycles;
    step->profile->cycles += step->cycles;
    stall_until(timed, queues_finish(timed, now), STALL_UNIT);
    observe(timed, step->op, launch->observer->after_op);
    return next;
}

static inline void move_on(struct timed_wave *timed, const struct op *next)
{
    const struct step *last = timed->step;

    go_to(timed, next);
    if (next != last->op + 1 && last->action == ACTION_BRANCH) {
        uint32_t extra = TAKEN_BRANCH_CYCLES - last->cycles - last->fetch_penalty +
                         (next > last->op ? timed->step->landing_penalty : 0);
        timed->ready += extra;
        last->profile->cycles += extra;
    }
    if (last->conditions_set & timed->step->conditions_tested)
        stall_until(timed, timed->ready + CONDITION_CYCLES, STALL_DEPENDENCY);
    await_step(timed);
}

static void open_barrier(struct launch *launch, struct timed_group *group, uint64_t now)
{
    group->at_barrier = 0;
    if (launch->checks)
        check_barrier(group->group);
    for (uint32_t i = 0; i < group->group->wave_count; i++) {
        struct timed_wave *timed = &group->waves[i];
        if (timed->wave->state != WAVE_AT_BARRIER)
            continue;
        timed->wave->state = WAVE_RUNNING;
        timed->ready = timed->parked_at;
        stall_until(timed, now + (group->running > 1 ? BARRIER_CYCLES : 0), STALL_BARRIER);
        move_on(timed, timed->wave->op);
    }
    for (uint32_t i = 0; i < SIMDS_PER_CU; i++)
        post_all(&group->cu->simds[i]);
}

/* A wave keeps its slot until its last memory operation is done. */
static void stop(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    struct timed_group *group = timed->group;

    if (timed->wave->state == WAVE_FAULTED) {
        launch->failed = true;
        return;
    }
    if (timed->wave->state == WAVE_AT_BARRIER) {
        group->at_barrier++;
        timed->parked_at = timed->ready;
        timed->ready = NEVER;
    } else {
        group->running--;
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
            stall_until(timed, counter_falls_to(&timed->counters[kind], 0), counter_stalls[kind]);
        timed->action = ACTION_LEAVE;
    }
    if (group->at_barrier && group->at_barrier == group->running)
        open_barrier(launch, group, now);
}

static void issue(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    const enum unit unit = units[timed->action];
    const struct op *next;
    uint64_t busy = 0;

    stall_until(timed, now, STALL_UNIT);
    enter(launch, timed->wave);
    if (timed->action >= ACTION_LDS) {
        next = issue_memory(launch, timed);
        busy = ISSUE_CYCLES;
    } else {
        next = issue_run(launch, timed, &busy);
    }
    if (unit != UNIT_NONE)
        timed->simd->unit_free[unit] = now + busy;
    else if (timed->late.any)
        late_settle(&timed->late, now);
    launch->unit_cycles[unit] += busy;

    if (!next) {
        stop(launch, timed, now);
        return;
    }
    move_on(timed, next);
    if (timed->wave->executed > launch->gpu->options.step_limit)
        launch->failed = wave_must_stop(timed->wave);
}

void simd_issue(struct launch *launch, struct simd *simd)
{
    const uint32_t place = simd->chosen;
    struct timed_wave *timed = simd->waves[place];
    const uint32_t priority = timed->wave->priority;

    if (timed->action == ACTION_FETCH)
        fetch(launch, timed, simd->next);
    else
        issue(launch, timed, simd->next);

    if (timed->wave->priority != priority) {
        simd_dismiss(simd, timed);
        enlist(simd, timed);
    } else {
        post(simd, place);
        choose(simd);
    }
}
