/* A SIMD: which wave goes next, and when each instruction lets its wave go on. Of the waves whose
 * unit is free, that of the highest priority wins, and then the oldest.
 *
 * The winner issues a burst: it goes on, with no new arbitration, while it finds its units free.
 * Their time is booked from the burst's start without gaps, so the others lose only that much. */
#include "sim/check/check.h"
#include "sim/engine/accurate/prefetch.h"

/* LDS has two queues in series, which long bursts would leave with gaps. */
enum { BURST_CYCLES = 128, LDS_BURST_CYCLES = 32 };

/* A burst may be longer if it would have won every arbitration, and left the VALU few gaps. */
enum { LONG_BURST_CYCLES = 1024, LONG_BURST_GAP_CYCLES = 32 };

/* From CLRX's GcnTimings. Other waves can use these cycles. */
enum { TAKEN_BRANCH_CYCLES = 20, CONDITION_CYCLES = 4 };

/* A wave's instruction buffer holds 12 dwords (AnandTech's RX 480 preview), so it has room for the
 * next line once four have issued. With prefetch, it is assumed to ask two lines ahead. */
enum { BUFFER_ROOM_CYCLES = 4 * ISSUE_CYCLES };

static const uint8_t units[] = {
    [ACTION_VALU] = UNIT_VALU,
    [ACTION_SALU] = UNIT_SCALAR,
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
    simd->cu->next[simd->index] = first / PLACES;
    simd->chosen = first % PLACES;
}

/* Tells the arbiter of a wave's next action. */
static inline void post(struct simd *simd, uint32_t place)
{
    struct resident *resident = &simd->residents[place];
    const struct timed_wave *timed = resident->timed;

    simd->ready[place] = timed->ready;
    simd->units[place] = units[timed->action];
    resident->action = (uint8_t)timed->action;
    resident->executes = !timed->replay.ops;
    resident->first_vgprs = timed->step->first_vgprs;
}

static void move_place(struct simd *simd, uint32_t to, uint32_t from)
{
    simd->residents[to] = simd->residents[from];
    simd->ready[to] = simd->ready[from];
    simd->units[to] = simd->units[from];
}

static uint32_t place_of(const struct timed_wave *timed)
{
    uint32_t place = 0;
    while (timed->simd->residents[place].timed != timed)
        place++;
    return place;
}

static void enlist(struct simd *simd, struct timed_wave *timed)
{
    const struct wave *wave = timed->wave;
    uint32_t place = simd->count++;

    for (; place && simd->residents[place - 1].priority < timed->priority; place--)
        move_place(simd, place, place - 1);
    simd->residents[place] = (struct resident){
        timed, wave, wave->sgpr, wave->vgpr, wave->check, .priority = timed->priority};
    simd->first_priority = simd->residents[0].priority;
    post(simd, place);
    choose(simd);
}

void simd_dismiss(struct simd *simd, struct timed_wave *timed)
{
    simd->count--;
    for (uint32_t place = place_of(timed); place < simd->count; place++)
        move_place(simd, place, place + 1);
    simd->first_priority = simd->residents[0].priority;
    choose(simd);
}

/* Holds the wave until `cycle`, and blames its step. */
INLINE void stall_until(struct timed_wave *timed, uint64_t cycle, enum stall reason)
{
    if (cycle <= timed->ready)
        return;
    uint64_t cycles = simd_turn(timed->simd, cycle) - timed->ready;
    timed->ready += cycles;
    timed->stall_cycles += cycles;
    timed->step->costs->stalls[reason] += cycles;
    timed->launch->stalls[reason] += cycles;
}

static inline void wait_for_unit(struct timed_wave *timed, uint64_t cycle, enum unit unit)
{
    const uint64_t ready = timed->ready;

    stall_until(timed, cycle, STALL_UNIT);
    timed->launch->unit_waits[unit] += timed->ready - ready;
}

static bool fetches_in_order(const struct timed_wave *timed)
{
    return timed->step->fetch_line == timed->fetched_line + CACHE_LINE_BYTES;
}

static inline void enter_line(struct timed_wave *timed, uint64_t arrival)
{
    const uint64_t asked = fetches_in_order(timed) ? timed->asked[1] : timed->ready;

    timed->fetched_line = timed->step->fetch_line;
    stall_until(timed, arrival, STALL_FETCH);
    timed->asked[0] = timed->launch->prefetches_code ? asked : timed->ready + BUFFER_ROOM_CYCLES;
    timed->asked[1] = timed->ready;
}

INLINE bool is_fetched(struct timed_wave *timed)
{
    const struct line *line =
        cache_use_again(timed->simd->cu->instruction_cache, timed->step->fetch_line);
    if (!line)
        return false;
    timed->launch->accurate->statistics.instruction_cache.hits++;
    if (line->stale)
        timed->launch->accurate->hierarchy.code_may_be_stale = true;
    enter_line(timed, line->arrival);
    return true;
}

/* Works out the next action of a wave that has come to its step. */
INLINE void await_step(struct timed_wave *timed)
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

/* Where a wave goes on as it starts or leaves a barrier. */
static struct step *resume_step(const struct timed_wave *timed)
{
    wave_leave_outdated_code(timed->wave);
    timed->launch->failed |= timed->wave->state == WAVE_FAULTED;
    return step_at(timed->wave->op);
}

void simd_admit(struct simd *simd, struct timed_wave *timed, uint64_t cycle)
{
    timed->simd = simd;
    timed->ready = simd_turn(simd, cycle);
    timed->fetched_line = NEVER;
    timed->windows.open = timed->priority = 0;
    timed->stall_cycles = 0;
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        counter_restart(&timed->counters[kind]);
    timed->step = resume_step(timed);
    await_step(timed);
    enlist(simd, timed);
}

static void fetch(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    if (!is_fetched(timed)) { /* another wave may have asked meanwhile */
        const uint64_t asked = fetches_in_order(timed) ? MIN(timed->asked[0], now) : now;
        struct trip trip = {.cu = timed->simd->cu->index, .now = launch->now, .start = now};
        enter_line(timed, hierarchy_fetch(&launch->accurate->hierarchy, &trip,
                                          timed->step->fetch_line, now - asked));
    }
    await_step(timed);
}

/* Spends the time of the run at the wave's step, which issues as the wave is ready, and leaves the
 * wave at the run's last step. */
static inline void take_run(struct timed_wave *timed)
{
    const struct run *run = &timed->step->run;

    if (run->salu_delay)
        timed->salu_ready = timed->ready + run->salu_delay;
    timed->ready += run->cycles;
    timed->replay.ops -= run->length;
    timed->step += run->length - 1;
}

/* Only a jump forward pays it. */
static inline uint32_t landing_penalty(const struct step *from, const struct step *to)
{
    return to->landing_penalty && to->op->address > from->op->address ? to->landing_penalty : 0;
}

/* Goes from the step just taken to `next`. */
INLINE void move_to(struct timed_wave *timed, struct step *next)
{
    const struct step *last = timed->step;
    const bool jumps = last->action == ACTION_BRANCH && next != last + 1;

    timed->step = next;
    if (jumps) {
        uint32_t extra = TAKEN_BRANCH_CYCLES - last->cycles + landing_penalty(last, next);
        timed->ready += extra;
        last->costs->jump_cycles += extra;
    }
    if (last->conditions_set & next->conditions_tested)
        stall_until(timed, timed->ready + CONDITION_CYCLES, STALL_DEPENDENCY);
    await_step(timed);
}

/* NULL if the wave has stopped. */
static inline struct step *following(struct timed_wave *timed)
{
    struct replay_log *replay = &timed->replay;
    if (!replay->ops)
        return replay->next;
    if (timed->step->action == ACTION_BRANCH)
        return timed->step + replay->entries[replay->read++].distance;
    return timed->step + 1;
}

static void open_barrier(struct launch *launch, struct timed_group *group)
{
    const uint64_t now = group->last_arrival;

    group->at_barrier = 0;
    if (launch->checks)
        check_barrier(group->group);
    for (uint32_t i = 0; i < group->group->wave_count; i++) {
        struct timed_wave *timed = &group->waves[i];
        if (timed->wave->state != WAVE_AT_BARRIER)
            continue;
        timed->wave->state = WAVE_RUNNING;
        timed->ready = timed->parked_at;
        stall_until(timed, now + (group->running > 1 ? launch->accurate->latencies.barrier : 0),
                    STALL_BARRIER);
        move_to(timed, resume_step(timed));
        post(timed->simd, place_of(timed));
    }
    for (uint32_t i = 0; i < SIMDS_PER_CU; i++)
        choose(&group->cu->simds[i]);
}

/* A wave keeps its slot until its last memory operation is done. */
static void stop(struct launch *launch, struct timed_wave *timed)
{
    struct timed_group *group = timed->group;

    group->last_arrival = MAX(group->last_arrival, timed->ready - ISSUE_CYCLES);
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
        open_barrier(launch, group);
}

/* False if the launch has failed. */
static inline bool take_step(struct launch *launch, struct timed_wave *timed)
{
    const struct step *step = timed->step;
    const uint64_t now = timed->ready;

    if (step->action >= FIRST_SHARED_ACTION)
        queues_begin(timed, now);
    if (!timed->replay.ops) {
        execute_from_step(timed, now);
        if (launch->failed)
            return false;
    }
    take_run(timed);
    if (step->action == ACTION_INTERNAL) {
        timed->priority = (uint8_t)timed->wave->priority;
    } else if (step->action >= ACTION_LDS) {
        wait_for_unit(timed, queues_finish(timed, now), units[step->action]);
        if (launch->watches_ops)
            observe_op(timed, step->op, launch->observer->after_op);
    }
    return true;
}

static inline void book_unit(struct launch *launch, struct timed_wave *timed)
{
    const enum unit unit = units[timed->action];
    const uint32_t busy = timed->action < ACTION_LDS ? timed->step->run.busy : ISSUE_CYCLES;
    uint64_t *free = &timed->simd->unit_free[unit];

    *free = unit == UNIT_NONE ? 0 : MAX(*free, launch->burst_start) + busy;
    launch->unit_cycles[unit] += busy;
}

/* `preempted` is when a wave that comes before this one can act. */
static inline bool burst_has_time(const struct launch *launch, const struct timed_wave *timed,
                                  uint64_t preempted)
{
    const uint64_t length = timed->ready - launch->burst_start;

    if (timed->action >= ACTION_LDS)
        return length < (timed->action == ACTION_LDS ? LDS_BURST_CYCLES : BURST_CYCLES);
    return length < BURST_CYCLES ||
           (length < LONG_BURST_CYCLES && timed->ready < preempted &&
            timed->ready < timed->simd->unit_free[UNIT_VALU] + LONG_BURST_GAP_CYCLES);
}

static inline bool burst_goes_on(const struct launch *launch, const struct timed_wave *timed,
                                 uint64_t preempted)
{
    const struct simd *simd = timed->simd;

    return timed->action < (launch->is_exact ? FIRST_SHARED_ACTION : ACTION_FETCH) &&
           simd->unit_free[units[timed->action]] <= timed->ready &&
           timed->priority >= simd->first_priority && burst_has_time(launch, timed, preempted);
}

static void issue_burst(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    uint64_t preempted = NEVER;

    for (uint32_t place = 0; place < timed->simd->chosen; place++)
        preempted = MIN(preempted, timed->simd->ready[place]);
    launch->burst_start = now;
    wait_for_unit(timed, now, units[timed->action]);
    do {
        book_unit(launch, timed);
        if (!take_step(launch, timed))
            return;
        struct step *next = following(timed);
        if (!next) {
            stop(launch, timed);
            return;
        }
        move_to(timed, next);
    } while (burst_goes_on(launch, timed, preempted));
}

void simd_issue(struct launch *launch, struct simd *simd)
{
    const uint32_t place = simd->chosen;
    const uint64_t now = simd->cu->next[simd->index];
    struct timed_wave *timed = simd->residents[place].timed;

    if (timed->action == ACTION_FETCH)
        fetch(launch, timed, now);
    else
        issue_burst(launch, timed, now);

    if (timed->priority != simd->residents[place].priority) {
        simd_dismiss(simd, timed);
        enlist(simd, timed);
    } else {
        post(simd, place);
        choose(simd);
    }
}
