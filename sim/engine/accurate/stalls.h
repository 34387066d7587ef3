/* What holds a wave up between two runs: its fetch, its counters, and results that it depends on.
 * `detailed` is launch.is_detailed, which the inner loop has as a constant. */
#ifndef SIM_ENGINE_ACCURATE_STALLS_H
#define SIM_ENGINE_ACCURATE_STALLS_H

#include "sim/engine/accurate/engine.h"

INLINE void blame_stall(const struct launch *launch, struct timed_wave *timed, uint64_t cycles,
                        enum stall reason)
{
    timed->stall_cycles += cycles;
    if (launch->profiles)
        timed->step->costs->stalls[reason] += cycles;
}

/* `cycle` is after the wave's `ready`. */
INLINE void stall_until(struct launch *launch, struct timed_wave *timed, uint64_t cycle,
                        enum stall reason, bool detailed)
{
    const uint64_t cycles = simd_turn(timed->turn, cycle) - timed->ready;

    timed->ready += cycles;
    launch->stalls[reason] += cycles;
    if (detailed)
        blame_stall(launch, timed, cycles, reason);
}

/* `cycles` are whole turns. */
INLINE void wait_for_unit(struct launch *launch, struct timed_wave *timed, uint64_t cycles,
                          bool detailed)
{
    timed->ready += cycles;
    launch->unit_waits[timed->step->run.unit] += cycles;
    if (detailed)
        blame_stall(launch, timed, cycles, STALL_UNIT);
}

INLINE void wait_for_counter(struct launch *launch, struct timed_wave *timed,
                             enum counter_kind kind, uint32_t count, bool detailed)
{
    static const enum stall stalls[] = {
        [COUNTER_VM] = STALL_VMCNT, [COUNTER_LGKM] = STALL_LGKMCNT, [COUNTER_EXP] = STALL_EXPCNT};
    const uint64_t cycle = counter_falls_to(&timed->counters[kind], count);

    if (cycle > timed->ready)
        stall_until(launch, timed, cycle, stalls[kind], detailed);
}

static inline bool fetches_in_order(const struct timed_wave *timed)
{
    return timed->step->fetch_line == timed->fetched_line + CACHE_LINE_BYTES;
}

INLINE void enter_line(struct timed_wave *timed)
{
    timed->entered_before = fetches_in_order(timed) ? timed->entered : timed->ready;
    timed->entered = timed->ready;
    timed->fetched_line = timed->step->fetch_line;
}

/* Brings the wave into its step's line, if the instruction cache holds that. */
bool HOST(fetch_hits)(struct launch *launch, struct timed_wave *timed);
/* Takes ACTION_FETCH. */
void HOST(fetch_line)(struct launch *launch, struct timed_wave *timed, uint64_t now);

INLINE bool is_fetched(struct launch *launch, struct timed_wave *timed, const uint64_t *newest_code)
{
    if (timed->step->fetch_line + 1 != newest_code[timed->step->fetch_set])
        return HOST(fetch_hits)(launch, timed);
    launch->fetch_hits++;
    enter_line(timed);
    return true;
}

/* Works out the next action of a wave that has come to its step. */
INLINE void await_step(struct launch *launch, struct timed_wave *timed, const uint64_t *newest_code,
                       bool detailed)
{
    const struct step *step = timed->step;

    if (step->fetch_line != timed->fetched_line && !is_fetched(launch, timed, newest_code)) {
        timed->action = ACTION_FETCH;
        return;
    }
    timed->action = step->action;
    if (step->waits) {
#pragma GCC unroll 3
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
            if (get_bit(step->waits, kind))
                wait_for_counter(launch, timed, kind, step->counts[kind], detailed);
        }
    }
    if ((timed->salu_ready > timed->ready) & (step->action == ACTION_SALU))
        stall_until(launch, timed, timed->salu_ready, STALL_DEPENDENCY, detailed);
}

#endif
