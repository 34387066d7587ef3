/* The CU's queues for LDS, scalar memory, vector memory and exports: when a memory instruction
 * lets its wave go on, and when it ends. Each queue is first come, first served. */
#include "sim/engine/accurate/engine.h"

#include "sim/check/barriers.h"
#include "sim/check/check.h"

enum {
    /* Assumed: a wave goes on once its instruction is this close to the head of the queue. */
    LDS_QUEUE_CYCLES = 32,
    /* Assumed: a SIMD sends no more while this much is ahead of its last. */
    VMEM_QUEUE_CYCLES = 256,
    /* A wave takes this long to send an instruction's addresses, or those and its data. */
    LOAD_SEND_CYCLES = 8,
    STORE_SEND_CYCLES = 16,
    /* A CU's share of its scalar cache: a request in a turn, and a dword in two cycles. */
    SCALAR_DWORD_CYCLES = 2,
    /* A shader engine's back end takes 16 lanes of 64 bits in a cycle. */
    EXPORT_CYCLES = WAVE_LANES / 16,
};

static struct timed_wave *timed_of(const struct wave *wave)
{
    return (struct timed_wave *)((char *)wave->port - offsetof(struct timed_wave, port));
}

static bool port_access(struct wave *wave, const struct op *op, const struct access *access)
{
    struct timed_wave *timed = timed_of(wave);
    struct launch *launch = timed->launch;
    struct memory_work *work = &launch->work;

    if (launch->observer->before_access)
        launch->observer->before_access(launch->observer->context, wave, op, access);
    if (access->path == PATH_SCALAR) {
        work->scalar_dwords += count_bits(access->lanes) * (uint32_t)divide_up(access->bytes, 4);
    } else if (opcode_info(op->inst.opcode)->cost == COST_SAMPLE) {
        work->l1_cycles += tap_cycles(access);
        work->texel_bytes = access->bytes;
    } else { /* a handler may split what the hardware does at once */
        uint32_t cycles = l1_cycles(wave, &op->inst, access);
        work->l1_cycles = MAX(work->l1_cycles, cycles);
    }
    work->formats |= access->path == PATH_TEXTURE;
    if (access->kind == ACCESS_LOAD && access->policy.glc)
        timed->group->acquired = launch->accurate->hierarchy.copies.writes;
    barriers_access(wave->group->gpu->barriers, wave, op, access);
    if (launch->checks)
        check_global_access(wave, op, access,
                            (struct access_place){(uint32_t)launch->accurate->statistics.launches,
                                                  launch->trip.cu});
    return late_effects_access(timed, op, access);
}

static void port_command(struct wave *wave, enum cache_command command)
{
    struct timed_wave *timed = timed_of(wave);
    struct trip *trip = &timed->launch->trip;

    if (command <= CACHE_INVALIDATE_SCALAR_VOLATILE)
        timed->group->acquired = timed->launch->accurate->hierarchy.copies.writes;
    if (timed->launch->checks)
        check_cache_command(wave, command);
    hierarchy_command(&timed->launch->accurate->hierarchy, trip, command);
}

static void port_note_shared(struct wave *wave, const struct op *op, const struct access *access)
{
    struct launch *launch = timed_of(wave)->launch;
    struct bank_cycles *sum = &launch->work.banks;
    /* The second of a pair is the first again, moved by a constant. */
    bool repeats = sum->total && opcode_info(op->inst.opcode)->access & ACCESS_PAIR;
    struct bank_cycles cycles = repeats ? *sum : lds_cycles(access);

    sum->total += cycles.total;
    sum->conflicts += cycles.conflicts;
    if (launch->checks)
        check_shared_access(wave, op, access);
    if (op->inst.memory.lds && access->kind == ACCESS_STORE)
        late_effects_hold_lds(timed_of(wave), access);
}

const struct memory_port timed_port = {port_access, port_command, port_note_shared};

struct wait_counts accurate_wait_counts(const struct wave *wave)
{
    const struct timed_wave *timed = timed_of(wave);
    return (struct wait_counts){
        .vm = counter_value(&timed->counters[COUNTER_VM], timed->event.cycle),
        .exp = counter_value(&timed->counters[COUNTER_EXP], timed->event.cycle),
        .lgkm = counter_value(&timed->counters[COUNTER_LGKM], timed->event.cycle),
    };
}

void queues_begin(struct timed_wave *timed, uint64_t now)
{
    struct launch *launch = timed->launch;
    const struct op *op = timed->step->op;
    uint64_t start =
        timed->action == ACTION_VECTOR_MEMORY ? server_free_cycle(&timed->simd->cu->l1) : 0;

    launch->work = (struct memory_work){0};
    launch->trip = (struct trip){
        timed->wave,           op, timed->simd->cu->index, launch->now, MAX(now, start),
        timed->group->acquired};
    timed->wave->clock = now;
}

/* When the wave can go on, and when the instruction ends. */
struct outcome {
    uint64_t resume, end;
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

/* Two SIMDs share a port to the banks. */
static struct outcome queue_lds(struct timed_wave *timed, uint64_t now)
{
    struct launch *launch = timed->launch;
    const struct latencies *latencies = &launch->accurate->latencies;
    const bool gds = timed->action == ACTION_GDS;
    const uint32_t port_cycles = timed->step->run.busy;
    const struct bank_cycles banks = timed->action == ACTION_LDS
                                         ? timed->replay.entries[timed->replay.read++].banks
                                         : launch->work.banks;

    struct server *port = &timed->simd->cu->lds_ports[timed->simd->index / 2];
    uint64_t port_turn = take_own_turn(launch, port, now, port_cycles);
    uint64_t bank_turn =
        take_own_turn(launch, gds ? &launch->gds : &timed->simd->cu->lds_banks, now, banks.total);
    uint64_t served = MAX(port_turn + port_cycles - ISSUE_CYCLES, bank_turn) + banks.conflicts;

    timed->lds_end = MAX(timed->lds_end, served + (gds ? latencies->gds : latencies->lds));
    counter_add(&timed->counters[COUNTER_LGKM], timed->lds_end);
    timed->step->costs->lds_conflict_cycles += banks.conflicts;
    launch->accurate->statistics.lds_conflict_cycles += banks.conflicts;
    return (struct outcome){before(MAX(port_turn, bank_turn), LDS_QUEUE_CYCLES), timed->lds_end};
}

/* Scalar loads return in any order. */
static struct outcome queue_scalar(struct timed_wave *timed, uint64_t now)
{
    struct launch *launch = timed->launch;
    const struct memory_work *work = &launch->work;
    uint32_t share = MAX(ISSUE_CYCLES, SCALAR_DWORD_CYCLES * work->scalar_dwords);
    uint64_t ticks = share * TICKS_PER_CYCLE / launch->gpu->options.target.cus_per_scalar_cache;
    uint64_t turn =
        take_turn(&launch->scalar_ports[timed->simd->cu->shared_index], launch->now, now, ticks);
    uint64_t end = MAX(turn + ticks / TICKS_PER_CYCLE, launch->trip.ready) +
                   launch->accurate->latencies.scalar_cache;

    counter_add(&timed->counters[COUNTER_LGKM], end);
    return (struct outcome){0, end};
}

/* Lanes that are idle or out of range still take their turn. A line to or from L2 takes a cycle, as
 * does each line that a texel comes from. 128-bit texels cross the filter at a quarter of the rate,
 * whether it filters or not (AMD's article on coalescing). */
static uint32_t vector_cycles(const struct launch *launch, const struct opcode_info *info)
{
    const struct memory_work *work = &launch->work;
    uint32_t least = info->bytes > 4 ? QUAD_CYCLES : ISSUE_CYCLES;

    if (info->format == FORMAT_MIMG)
        least =
            MAX(work->texel_bytes > 8 ? 4 * QUAD_CYCLES : QUAD_CYCLES, launch->trip.loaded_lines);
    return MAX(MAX(work->l1_cycles, least), launch->trip.l2_lines);
}

/* L1 answers in order, so it stops when too much is behind a line that is late. While its queue is
 * full the SIMD's waves wait unissued, and the oldest goes first. */
static struct outcome queue_vector(struct timed_wave *timed, uint64_t now)
{
    const struct latencies *latencies = &timed->launch->accurate->latencies;
    const struct memory_work *work = &timed->launch->work;
    const struct opcode_info *info = opcode_info(timed->step->op->inst.opcode);
    const uint64_t ready = timed->launch->trip.ready;
    const uint32_t cycles = vector_cycles(timed->launch, info);
    struct simd *simd = timed->simd;
    const uint64_t turn = take_own_turn(timed->launch, &simd->cu->l1, now, cycles);
    uint64_t end =
        MAX(turn + cycles, ready) + latencies->l1 + (work->formats ? latencies->format : 0);

    server_hold(&simd->cu->l1, before(ready, latencies->l1_lag));
    simd->unit_free[UNIT_VMEM] =
        MAX(simd->unit_free[UNIT_VMEM],
            simd_turn(simd, before(server_free_cycle(&simd->cu->l1), VMEM_QUEUE_CYCLES)));
    if (info->format == FORMAT_FLAT) { /* it asks LDS too */
        queue_lds(timed, now);
        end = MAX(end, timed->lds_end);
    }
    if (!inst_is_invalidate(&timed->step->op->inst)) {
        timed->vm_end = MAX(timed->vm_end, end);
        counter_add(&timed->counters[COUNTER_VM], timed->vm_end);
    }

    uint64_t sent = now + (info->flags & OPCODE_STORE ? STORE_SEND_CYCLES : LOAD_SEND_CYCLES);
    bool only_lds = work->banks.total && !work->l1_cycles;
    return (struct outcome){sent, only_lds ? timed->lds_end : timed->vm_end};
}

static struct outcome queue_export(struct timed_wave *timed, uint64_t now)
{
    struct launch *launch = timed->launch;
    const struct export_fields *export = &timed->step->op->inst.export;
    uint32_t cycles = EXPORT_CYCLES * (!export->compr && count_bits(export->enable) > 2 ? 2 : 1);
    uint32_t engine = timed->simd->cu->index % launch->gpu->options.target.shader_engines;
    uint64_t end =
        take_turn(&launch->export_buses[engine], launch->now, now, cycles * TICKS_PER_CYCLE) +
        cycles + launch->accurate->latencies.export;

    counter_add(&timed->counters[COUNTER_EXP], end);
    return (struct outcome){0, end};
}

uint64_t queues_finish(struct timed_wave *timed, uint64_t now)
{
    static struct outcome (*const queues[])(struct timed_wave *, uint64_t) = {
        [ACTION_LDS] = queue_lds,
        [ACTION_GDS] = queue_lds,
        [ACTION_SCALAR_MEMORY] = queue_scalar,
        [ACTION_VECTOR_MEMORY] = queue_vector,
        [ACTION_EXPORT] = queue_export,
    };
    const struct trip *trip = &timed->launch->trip;
    struct outcome outcome = queues[timed->action](timed, now);

    if (timed->step->is_late)
        late_schedule(&timed->late, timed->step->op->inst.dst, outcome.end);
    if (timed->action == ACTION_LDS)
        return outcome.resume;
    late_effects_schedule(timed, outcome.end);
    timed->step->costs->l1_misses += trip->l1_misses;
    timed->step->costs->l2_misses += trip->l2_misses;
    timed->event.l1_misses += trip->l1_misses;
    timed->event.l2_misses += trip->l2_misses;
    return outcome.resume;
}
