/* A SIMD: which wave goes next, and when each instruction lets its wave go on. Of the waves whose
 * unit is free, that of the highest priority wins, and then the oldest.
 *
 * The winner issues a burst: it goes on, with no new arbitration, while it finds its units free.
 * Their time is booked from the burst's start without gaps, so the others lose only that much. */
#include "sim/engine/accurate/execute.h"
#include "sim/engine/accurate/prefetch.h"
#include "sim/engine/accurate/stalls.h"

/* LDS has two queues in series, which long bursts would leave with gaps. */
enum { BURST_CYCLES = 128, LDS_BURST_CYCLES = 32 };

/* A burst may be longer if it would have won every arbitration, and left the VALU few gaps. */
enum { LONG_BURST_CYCLES = 1024, LONG_BURST_GAP_CYCLES = 32 };

/* From CLRX's GcnTimings. Other waves can use these cycles. */
enum { TAKEN_BRANCH_CYCLES = 20, CONDITION_CYCLES = 4 };

INLINE void choose(struct simd *simd)
{
    uint64_t first = turn_of(NEVER, 0, 0);

    for (uint64_t place = simd->count; place--;) {
        const uint64_t cycle = MAX(simd->ready[place], simd->unit_free[simd->units[place]]);
        first = MIN(first, (cycle << TURN_SHIFT) + place);
    }
    *simd->next = first | turn_of(0, simd->index, 0);
}

/* Tells the arbiter of a wave's next action. */
INLINE void post(struct simd *simd, uint32_t place, bool is_prefetched)
{
    struct resident *resident = &simd->residents[place];
    const struct timed_wave *timed = resident->timed;
    const struct step *step = timed->step;

    simd->ready[place] = timed->ready;
    simd->units[place] = timed->action < ACTION_FETCH ? step->run.unit : UNIT_NONE;
    resident->action = timed->action;
    if (!is_prefetched)
        return;
    resident->executes = !timed->ops_ahead;
    resident->first_vgprs = step->first_vgprs;
    resident->recent = timed->action == ACTION_LEAVE ? (const void *)timed->group
                                                     : &timed->recent[step->first_recent];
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
    post(simd, place, true);
    choose(simd);
}

void HOST(simd_dismiss)(struct simd *simd, struct timed_wave *timed)
{
    simd->count--;
    for (uint32_t place = place_of(timed); place < simd->count; place++)
        move_place(simd, place, place + 1);
    simd->first_priority = simd->residents[0].priority;
    choose(simd);
}

static void await_step_rarely(struct launch *launch, struct timed_wave *timed)
{
    await_step(launch, timed, timed->cu->newest_code, launch->is_detailed);
}

/* Where a wave goes on as it starts or leaves a barrier. */
static struct step *resume_step(struct launch *launch, const struct timed_wave *timed)
{
    if (timed->wave->op->code->is_outdated) {
        wave_leave_outdated_code(timed->wave);
        launch->failed |= timed->wave->state == WAVE_FAULTED;
    }
    return step_at(timed->wave->op);
}

void HOST(simd_admit)(struct launch *launch, struct simd *simd, struct timed_wave *timed,
                      uint64_t cycle)
{
    timed->simd = simd;
    timed->cu = simd->cu;
    timed->turn = (uint8_t)simd->index;
    timed->ready = simd_turn(simd->index, cycle);
    timed->fetched_line = NEVER;
    timed->priority = 0;
    if (timed->has_old_values)
        timed->windows.open = 0;
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        counter_restart(&timed->counters[kind]);
    timed->step = resume_step(launch, timed);
    await_step_rarely(launch, timed);
    enlist(simd, timed);
}

static void open_barrier(struct launch *launch, struct timed_group *group)
{
    const uint64_t opens =
        group->last_arrival + (group->running > 1 ? launch->latencies.barrier : 0);

    group->at_barrier = 0;
    if (launch->checks)
        check_barrier(group->group);
    for (uint32_t i = 0; i < group->group->wave_count; i++) {
        struct timed_wave *timed = &group->waves[i];
        if (timed->wave->state != WAVE_AT_BARRIER)
            continue;
        timed->wave->state = WAVE_RUNNING;
        timed->ready = timed->parked_at;
        if (opens > timed->ready)
            stall_until(launch, timed, opens, STALL_BARRIER, launch->is_detailed);
        timed->step = resume_step(launch, timed);
        await_step_rarely(launch, timed);
        post(timed->simd, place_of(timed), launch->is_crowded);
    }
    for (uint32_t i = 0; i < SIMDS_PER_CU; i++)
        choose(&group->cu->simds[i]);
}

/* A wave keeps its slot until its last memory operation is done. */
__attribute__((noinline)) static void stop(struct launch *launch, struct timed_wave *timed)
{
    struct timed_group *group = timed->group;

    group->last_arrival = MAX(group->last_arrival, timed->ready - ISSUE_CYCLES);
    if (timed->is_at_barrier) {
        group->at_barrier++;
        timed->parked_at = timed->ready;
        timed->ready = NEVER;
    } else {
        group->running--;
#pragma GCC unroll 3
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
            wait_for_counter(launch, timed, kind, 0, launch->is_detailed);
        timed->action = ACTION_LEAVE;
    }
    if (group->at_barrier && group->at_barrier == group->running)
        open_barrier(launch, group);
}

/* For a run that may be private. False if the launch has failed. */
INLINE bool have_executed(struct launch *launch, struct timed_wave *timed)
{
    if (timed->ops_ahead)
        return true;
    if (must_be_on_time(launch, timed) || !timed->step->run.is_private)
        HOST(execute_on_time)(launch, timed, timed->ready);
    else
        HOST(execute_ahead)(launch, timed);
    return !launch->failed;
}

INLINE void book_unit(const struct launch *launch, struct simd *simd, const struct run *run)
{
    simd->unit_free[run->unit] = MAX(simd->unit_free[run->unit], launch->burst_start) + run->busy;
    simd->unit_free[UNIT_NONE] = 0;
}

/* The functions that take the run at a wave's step execute it, unless it has run ahead, and spend
 * its time. They return false if the launch has failed. */

INLINE bool take_alu(struct launch *launch, struct timed_wave *timed)
{
    const struct run *run = &timed->step->run;

    if (!have_executed(launch, timed))
        return false;
    if (run->salu_delay)
        timed->salu_ready = timed->ready + run->salu_delay;
    timed->ready += run->cycles;
    return true;
}

__attribute__((noinline)) static bool take_internal(struct launch *launch, struct timed_wave *timed)
{
    if (timed->step->run.is_private) {
        have_executed(launch, timed);
    } else {
        execute_alone(launch, timed, timed->ready);
        timed->priority = (uint8_t)timed->wave->priority;
    }
    timed->ready += timed->step->run.cycles;
    return !launch->failed;
}

INLINE bool take_memory(struct launch *launch, struct timed_wave *timed, bool detailed)
{
    const struct step *step = timed->step;
    const uint64_t now = timed->ready;
    uint64_t resumes;

    if (step->action == ACTION_VECTOR_MEMORY)
        resumes = HOST(issue_vector)(launch, timed, now);
    else if (step->action == ACTION_SCALAR_MEMORY || step->action == ACTION_GDS)
        resumes = HOST(issue_scalar_or_gds)(launch, timed, now);
    else if (!have_executed(launch, timed))
        return false;
    else if (step->action == ACTION_LDS)
        resumes = HOST(replay_lds)(launch, timed, now);
    else
        resumes = HOST(replay_export)(launch, timed, now);
    if (launch->failed)
        return false;
    timed->ready = now + step->run.cycles;
    if (resumes > timed->ready)
        wait_for_unit(launch, timed, simd_turn(timed->turn, resumes) - timed->ready, detailed);
    if (detailed)
        HOST(observe_op)(timed, step->op, launch->observer->after_op);
    return true;
}

/* Only a jump forward pays a penalty for where it lands. */
INLINE void jump(const struct launch *launch, struct timed_wave *timed, const struct step *from,
                 const struct step *to, bool detailed)
{
    uint32_t extra = TAKEN_BRANCH_CYCLES - from->cycles;

    if (to->landing_penalty && to->op->address > from->op->address)
        extra += to->landing_penalty;
    timed->ready += extra;
    if (detailed && launch->profiles)
        from->costs->jump_cycles += extra;
}

/* Goes on from the run that was just taken. False if the wave has stopped. */
INLINE bool move_on(struct launch *launch, struct timed_wave *timed, const uint64_t *newest_code,
                    bool detailed)
{
    const struct run *run = &timed->step->run;
    const bool branches = timed->step->action == ACTION_BRANCH;
    struct step *last = timed->step + run->length - 1, *next = last + 1;

    timed->step->runs++;
    timed->ops_ahead -= run->length;
    if (!timed->ops_ahead)
        next = timed->after;
    else if (branches)
        next = last + timed->log[timed->read++].distance;
    if (next != last + 1) {
        if (!next) {
            timed->step = last;
            stop(launch, timed);
            return false;
        }
        if (branches)
            jump(launch, timed, last, next, detailed);
    }
    timed->step = next;
    if (run->conditions_set & next->conditions_tested)
        stall_until(launch, timed, timed->ready + CONDITION_CYCLES, STALL_DEPENDENCY, detailed);
    await_step(launch, timed, newest_code, detailed);
    return true;
}

/* Whether a wave that comes before the chosen one can act by then. */
INLINE bool is_preempted(const struct simd *simd, uint64_t cycle)
{
    for (uint32_t place = 0; place < turn_place(*simd->next); place++) {
        if (simd->ready[place] <= cycle)
            return true;
    }
    return false;
}

INLINE bool alu_burst_has_time(const struct launch *launch, const struct simd *simd, uint64_t cycle)
{
    const uint64_t length = cycle - launch->burst_start;

    return length < BURST_CYCLES || (length < LONG_BURST_CYCLES &&
                                     cycle < simd->unit_free[UNIT_VALU] + LONG_BURST_GAP_CYCLES &&
                                     !is_preempted(simd, cycle));
}

INLINE bool burst_goes_on(const struct launch *launch, const struct simd *simd,
                          const struct timed_wave *timed)
{
    const uint64_t ready = timed->ready;

    if (simd->unit_free[timed->step->run.unit] > ready || timed->priority < simd->first_priority ||
        timed->action >= ACTION_FETCH)
        return false;
    if (timed->action < ACTION_LDS)
        return alu_burst_has_time(launch, simd, ready);
    if (timed->action == ACTION_LDS)
        return ready < launch->burst_start + LDS_BURST_CYCLES;
    return ready < launch->burst_start + BURST_CYCLES && !launch->is_exact;
}

INLINE void issue_burst(struct launch *launch, struct simd *simd, struct timed_wave *timed,
                        uint64_t now, bool detailed)
{
    const uint64_t *newest_code = timed->cu->newest_code;
    bool taken;

    wait_for_unit(launch, timed, now - timed->ready, detailed);
    launch->burst_start = now;
    do {
        book_unit(launch, simd, &timed->step->run);
        if (timed->action < ACTION_INTERNAL)
            taken = take_alu(launch, timed);
        else if (timed->action > ACTION_INTERNAL)
            taken = take_memory(launch, timed, detailed);
        else
            taken = take_internal(launch, timed);
    } while (taken && move_on(launch, timed, newest_code, detailed) &&
             burst_goes_on(launch, simd, timed));
}

__attribute__((noinline)) static void change_priority(struct simd *simd, struct timed_wave *timed)
{
    HOST(simd_dismiss)(simd, timed);
    enlist(simd, timed);
}

INLINE void take_turn(struct launch *launch, struct simd *simd, uint64_t turn, bool detailed)
{
    const struct resident *resident = &simd->residents[turn_place(turn)];
    struct timed_wave *timed = resident->timed;

    if (timed->action == ACTION_FETCH) {
        HOST(fetch_line)(launch, timed, turn_cycle(turn));
        await_step_rarely(launch, timed);
    } else {
        issue_burst(launch, simd, timed, turn_cycle(turn), detailed);
    }
    if (timed->priority != resident->priority) {
        change_priority(simd, timed);
    } else {
        post(simd, turn_place(turn), launch->is_crowded);
        choose(simd);
    }
}

__attribute__((noinline)) static void take_plain_turn(struct launch *launch, struct simd *simd,
                                                      uint64_t turn)
{
    take_turn(launch, simd, turn, false);
}

__attribute__((noinline)) static void take_detailed_turn(struct launch *launch, struct simd *simd,
                                                         uint64_t turn)
{
    take_turn(launch, simd, turn, true);
}

uint64_t HOST(cu_run)(struct launch *launch, struct cu *cu, uint64_t horizon, uint64_t last)
{
    void (*const take)(struct launch *, struct simd *, uint64_t) =
        launch->is_detailed ? take_detailed_turn : take_plain_turn;

    for (;;) {
        const uint64_t turn = first_turn(cu), cycle = turn_cycle(turn);
        if (cycle > last || launch->instructions >= launch->next_check || launch->failed)
            return turn;
        const enum action action = turn_resident(cu, turn)->action;
        if (action == ACTION_LEAVE ||
            (launch->is_exact && action >= FIRST_SHARED_ACTION && cycle > horizon))
            return turn;
        launch->now = MIN(cycle, horizon);
        if (launch->is_crowded)
            prefetch_runner_up(cu, turn, last);
        take(launch, &cu->simds[turn_simd(turn)], turn);
    }
}
