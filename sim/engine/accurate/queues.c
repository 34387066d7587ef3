/* The CU's queues for LDS, scalar memory, vector memory and exports: when a memory instruction
 * lets its wave go on, and when it ends. Each queue is first come, first served. */
#include "sim/engine/accurate/execute.h"

enum {
    /* Assumed: a wave goes on once its instruction is this close to the head of the queue. */
    LDS_QUEUE_CYCLES = 32,
    /* Assumed: a SIMD sends no more while this much is ahead of its last. */
    VMEM_QUEUE_CYCLES = 256,
    /* A CU's share of its scalar cache: a request in a turn, and a dword in two cycles. */
    SCALAR_DWORD_CYCLES = 2,
    /* A shader engine's back end takes 16 lanes of 64 bits in a cycle. */
    EXPORT_CYCLES = WAVE_LANES / 16,
};

static uint64_t before(uint64_t cycle, uint64_t cycles)
{
    return cycle > cycles ? cycle - cycles : 0;
}

/* A server hears of the request at `booked`, which may be before it issues. */
static inline uint64_t take_turn(struct server *server, uint64_t booked, uint64_t now,
                                 uint64_t ticks)
{
    const uint64_t turn = server_take(server, booked, ticks);
    return MAX(turn, now);
}

static inline uint64_t take_own_turn(const struct launch *launch, struct server *server,
                                     uint64_t now, uint64_t cycles)
{
    return take_turn(server, launch->burst_start, now, cycles * TICKS_PER_CYCLE);
}

/* Two SIMDs share a port to the banks. Returns when the wave can go on; the operation ends at its
 * lds_end. */
INLINE uint64_t queue_lds(struct launch *launch, struct timed_wave *timed, uint64_t now,
                          struct bank_cycles banks, bool gds)
{
    const uint32_t port_cycles = timed->step->cycles;
    struct cu *cu = timed->cu;
    const uint64_t port_turn =
        take_own_turn(launch, &cu->lds_ports[timed->turn / 2], now, port_cycles);
    const uint64_t bank_turn =
        take_own_turn(launch, gds ? &launch->gds : &cu->lds_banks, now, banks.total);
    const uint64_t end = MAX(port_turn + port_cycles - ISSUE_CYCLES, bank_turn) + banks.conflicts +
                         (gds ? launch->latencies.gds : launch->latencies.lds);

    timed->lds_end = MAX(timed->lds_end, end);
    counter_add(&timed->counters[COUNTER_LGKM], timed->lds_end);
    if (banks.conflicts) {
        launch->accurate->statistics.lds_conflict_cycles += banks.conflicts;
        if (launch->profiles)
            timed->step->costs->lds_conflict_cycles += banks.conflicts;
    }
    return before(MAX(port_turn, bank_turn), LDS_QUEUE_CYCLES);
}

/* Scalar loads return in any order. Returns when this one ends. */
INLINE uint64_t queue_scalar(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    const uint32_t share = MAX(ISSUE_CYCLES, SCALAR_DWORD_CYCLES * launch->work.scalar_dwords);
    const uint32_t ticks =
        share * TICKS_PER_CYCLE / launch->gpu->options.target.cus_per_scalar_cache;
    const uint64_t turn = take_turn(timed->cu->scalar_port, launch->now, now, ticks);
    const uint64_t end =
        MAX(turn + ticks / TICKS_PER_CYCLE, launch->trip.ready) + launch->latencies.scalar_cache;

    counter_add(&timed->counters[COUNTER_LGKM], end);
    return end;
}

/* A line to or from L2 takes a cycle, as does each line that a texel comes from. 128-bit texels
 * cross the filter at a quarter of the rate, whether it filters or not (AMD's article on
 * coalescing). */
INLINE uint32_t vector_cycles(const struct launch *launch, struct vector_timing timing)
{
    const struct memory_work *work = &launch->work;
    uint32_t least = timing.least_cycles;

    if (timing.is_image)
        least = MAX(work->texel_bytes > 8 ? 4 * least : least, launch->trip.loaded_lines);
    return MAX(MAX(work->l1_cycles, least), launch->trip.l2_lines);
}

/* L1 answers in order, so it stops when too much is behind a line that is late. While its queue is
 * full the SIMD's waves wait unissued, and the oldest goes first. Returns when the result is in. */
INLINE uint64_t queue_vector(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    const struct latencies *latencies = &launch->latencies;
    const struct memory_work *work = &launch->work;
    const struct vector_timing *timing = &timed->step->vector;
    const uint64_t ready = launch->trip.ready;
    const uint32_t cycles = vector_cycles(launch, *timing);
    struct server *l1 = &timed->cu->l1;
    struct counter *vm = &timed->counters[COUNTER_VM];
    const uint64_t turn = take_own_turn(launch, l1, now, cycles);
    uint64_t end =
        MAX(turn + cycles, ready) + latencies->l1 + (work->formats ? latencies->format : 0);
    uint64_t *unit_free = &timed->simd->unit_free[UNIT_VMEM];

    if (ready > turn + latencies->l1_lag)
        server_hold(l1, ready - latencies->l1_lag);
    if (server_free_cycle(l1) > *unit_free + VMEM_QUEUE_CYCLES)
        *unit_free = simd_turn(timed->turn, server_free_cycle(l1) - VMEM_QUEUE_CYCLES);
    if (timing->is_flat) { /* it asks LDS too */
        queue_lds(launch, timed, now, work->banks, false);
        end = MAX(end, timed->lds_end);
    }
    if (timing->is_counted)
        counter_add_last(vm, MAX(vm->last, end));
    return work->banks.total && !work->l1_cycles ? timed->lds_end : vm->last;
}

uint64_t HOST(replay_export)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    const struct export_fields *export = &timed->step->op->inst.export;
    uint32_t cycles = EXPORT_CYCLES * (!export->compr && count_bits(export->enable) > 2 ? 2 : 1);
    uint32_t engine = timed->cu->index % launch->gpu->options.target.shader_engines;
    uint64_t turn =
        take_turn(&launch->export_buses[engine], launch->now, now, cycles * TICKS_PER_CYCLE);

    counter_add(&timed->counters[COUNTER_EXP], turn + cycles + launch->latencies.export);
    return 0;
}

static void hold_result(struct timed_wave *timed, uint64_t end)
{
    late_schedule(&timed->late, timed->step->op->inst.dst, end);
    timed->has_old_values = true;
}

uint64_t HOST(replay_lds)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    const uint64_t resumes = queue_lds(launch, timed, now, timed->log[timed->read++].banks, false);

    if (!timed->step->run.is_plain)
        hold_result(timed, timed->lds_end);
    return resumes;
}

/* `start` is when the first cache gets to it. False if the launch has failed. */
INLINE bool execute_access(struct launch *launch, struct timed_wave *timed, uint64_t now,
                           uint64_t start)
{
    launch->work = (struct memory_work){0};
    launch->trip = (struct trip){timed->wave, timed->step->op, timed->cu->index,
                                 launch->now, start,           &timed->group->acquired};
    timed->wave->clock = now;
    execute_alone(launch, timed, now);
    return !launch->failed;
}

static void count_misses(const struct launch *launch, struct timed_wave *timed)
{
    if (launch->profiles) {
        timed->step->costs->l1_misses += launch->trip.l1_misses;
        timed->step->costs->l2_misses += launch->trip.l2_misses;
    }
    timed->event.l1_misses += launch->trip.l1_misses;
    timed->event.l2_misses += launch->trip.l2_misses;
}

INLINE void finish_access(struct launch *launch, struct timed_wave *timed, uint64_t end)
{
    if (!timed->step->run.is_plain)
        hold_result(timed, end);
    if (launch->late_stores || launch->has_transfers)
        HOST(late_effects_schedule)(timed, end);
    if (launch->is_detailed)
        count_misses(launch, timed);
}

uint64_t HOST(issue_vector)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    if (execute_access(launch, timed, now, MAX(now, server_free_cycle(&timed->cu->l1))))
        finish_access(launch, timed, queue_vector(launch, timed, now));
    return now + timed->step->vector.send_cycles;
}

uint64_t HOST(issue_scalar_or_gds)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    if (!execute_access(launch, timed, now, now))
        return 0;
    const bool gds = timed->step->action == ACTION_GDS;
    const uint64_t resumes = gds ? queue_lds(launch, timed, now, launch->work.banks, true) : 0;

    finish_access(launch, timed, gds ? timed->lds_end : queue_scalar(launch, timed, now));
    return resumes;
}
