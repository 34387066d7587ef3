/* Groups start in the workload's order, and go round the CUs. */
#include "sim/engine/accurate/dispatcher.h"

#include "isa/fields.h"
#include "sim/check/check.h"
#include "sim/engine/accurate/prefetch.h"

/* The cycles that one shader engine takes to start a wave: it sets up 16 work-items or pixels in a
 * cycle, but only one vertex. */
static const uint32_t wave_cycles[] = {
    [HW_CS] = WAVE_LANES / 16, [HW_VS] = WAVE_LANES, [HW_PS] = WAVE_LANES / 16,
    [HW_LS] = WAVE_LANES,      [HW_HS] = WAVE_LANES, [HW_ES] = WAVE_LANES,
    [HW_GS] = WAVE_LANES,
};

/* One command processor hands out every compute group. */
enum { COMPUTE_GROUP_CYCLES = 4 };

/* A launch with more waves at once outgrows the host's TLB and its nearer caches. */
enum { FEW_WAVES = 128 };

static bool has_work(const struct dispatcher *dispatcher)
{
    return dispatcher->stream.index < dispatcher->launch->workload->stream_count;
}

static void note_room(struct dispatcher *dispatcher, const struct cu *cu)
{
    const struct launch *launch = dispatcher->launch;
    const bool is_full =
        cu->groups >= launch->capacity.cu_groups ||
        cu->waves + launch->workload->waves_per_group > launch->capacity.simd_waves * SIMDS_PER_CU;
    uint64_t *word = &dispatcher->with_room[cu->index / 64];

    *word = (*word & ~(UINT64_C(1) << cu->index % 64)) | (uint64_t)!is_full << cu->index % 64;
}

void HOST(dispatcher_init)(struct dispatcher *dispatcher, struct launch *launch, uint64_t now)
{
    size_t stream_bytes = align_up(launch->workload->stream_bytes, CACHE_LINE_BYTES);
    *dispatcher =
        (struct dispatcher){.launch = launch, .next = now, .free_at = now, .first_end = NEVER};
    dispatcher->stream.data = arena_alloc(&launch->arena, stream_bytes);
    for (uint32_t cu = 0; cu < launch->gpu->options.target.cus; cu++)
        note_room(dispatcher, &launch->cus[cu]);
}

/* The first from next_cu on, round the chip. */
static struct cu *find_room(const struct dispatcher *dispatcher)
{
    const uint32_t words = COUNT_OF(dispatcher->with_room), first = dispatcher->next_cu;

    for (uint32_t i = 0; i <= words; i++) {
        const uint32_t word = (first / 64 + i) % words;
        const uint64_t cus = dispatcher->with_room[word] & UINT64_MAX << (i ? 0 : first % 64);
        if (cus)
            return &dispatcher->launch->cus[64 * word + lowest_bit(cus)];
    }
    return NULL;
}

static size_t rough_group_bytes(const struct workload *workload)
{
    enum { OTHER_WAVE_BYTES = 16 * 1024 };
    const size_t vgprs = shader_allocated_vgprs(workload->shader, workload->code);

    return workload->waves_per_group * (vgprs * VGPR_BYTES + OTHER_WAVE_BYTES) +
           workload->shader->lds_bytes;
}

static struct timed_group *create_group(struct launch *launch, uint32_t first_slot)
{
    const uint32_t waves = launch->workload->waves_per_group;
    const struct waitcnt limits = waitcnt_limits(launch->gpu->options.target.gfx);
    struct arena *arena = &launch->arena;

    launch->is_crowded = first_slot >= FEW_WAVES;
    if (launch->is_crowded || launch->accurate->pool.blocks.count)
        page_pool_lend(&launch->accurate->pool, arena, rough_group_bytes(launch->workload));
    struct timed_group *group = arena_new(arena, struct timed_group);
    group->group = group_create(arena, launch->gpu, launch->workload, first_slot, launch->error);
    group->group->memos = launch->memos;
    group->waves = arena_array(arena, struct timed_wave, waves);
    const struct exports *exports = group->group->waves->exports;
    group->data = group->group->data;
    group->exports = exports;
    group->export_slots = exports ? exports->slots : NULL;
    if (launch->checks)
        check_attach(arena, group->group, waves);
    for (uint32_t i = 0; i < waves; i++) {
        struct timed_wave *timed = &group->waves[i];
        timed->launch = launch;
        timed->group = group;
        timed->recent = group->group->recent;
        timed->wave = &group->group->waves[i];
        timed->wave->port = &launch->port;
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
            timed->counters[kind] = counter_create(arena, count_for(limits, kind));
    }
    return group;
}

/* A group that waits to retire keeps its share of scratch, so there may be none to be had. */
static bool find_idle_group(struct dispatcher *dispatcher)
{
    struct launch *launch = dispatcher->launch;
    uint32_t first_slot = dispatcher->groups.count * launch->workload->waves_per_group;

    if (!dispatcher->idle.count && first_slot + launch->workload->waves_per_group <=
                                       workload_wave_slots(launch->gpu, launch->workload)) {
        struct timed_group *group = create_group(launch, first_slot);
        array_push(&launch->arena, &dispatcher->groups, group);
        array_push(&launch->arena, &dispatcher->idle, group);
    }
    return dispatcher->idle.count;
}

/* False when the workload has no more. */
static bool take_work(struct dispatcher *dispatcher, struct timed_group *group)
{
    const struct workload *workload = dispatcher->launch->workload;
    struct stream *stream = &dispatcher->stream;

    for (; has_work(dispatcher); stream->index++, stream->groups_started = 0) {
        if (workload->next_group(workload->context, stream, group->group)) {
            stream->groups_started++;
            group->earlier = dispatcher->latest;
            group->later = NULL;
            if (group->earlier && workload->retire_group)
                group->earlier->later = group;
            else
                group->earlier = NULL;
            dispatcher->latest = group;
            return true;
        }
        dispatcher->latest = NULL;
    }
    return false;
}

static struct simd *emptiest_simd(struct cu *cu)
{
    struct simd *best = &cu->simds[cu->next_simd];
    for (uint32_t i = 1; i < SIMDS_PER_CU; i++) {
        struct simd *simd = &cu->simds[(cu->next_simd + i) % SIMDS_PER_CU];
        if (simd->count < best->count)
            best = simd;
    }
    cu->next_simd = (best->index + 1) % SIMDS_PER_CU;
    return best;
}

/* The HW_ID register's WAVE_ID, SIMD_ID, CU_ID, SH_ID and SE_ID. */
static uint32_t hardware_id(const struct target *target, const struct wave_event *place)
{
    return (uint32_t)(put_bits(place->slot, 3, 0) | put_bits(place->simd, 5, 4) |
                      put_bits(place->cu / target->shader_engines, 12, 8) |
                      put_bits(place->cu % target->shader_engines, 14, 13));
}

static void start_wave(struct launch *launch, struct timed_wave *timed, struct cu *cu, uint64_t now)
{
    struct simd *simd = emptiest_simd(cu);
    uint32_t slot = lowest_bit(~simd->used_slots);

    if (!simd->used_slots)
        simd->since = now;
    simd->used_slots |= 1u << slot;
    timed->event = (struct wave_event){timed->wave, now, cu->index, simd->index, slot, now};
    timed->stall_cycles = 0;
    timed->wave->hardware_id = hardware_id(&launch->gpu->options.target, &timed->event);
    if (launch->observer->wave_start)
        launch->observer->wave_start(launch->observer->context, &timed->event);
    HOST(simd_admit)(launch, simd, timed, now + launch->latencies.wave_start);
}

static uint32_t group_cycles(const struct launch *launch, uint32_t waves)
{
    enum hardware_stage stage = launch->workload->shader->stage;
    uint32_t cycles = waves * wave_cycles[stage] / launch->gpu->options.target.shader_engines;
    return MAX(cycles, stage == HW_CS ? COMPUTE_GROUP_CYCLES : 1);
}

struct cu *HOST(dispatcher_start_group)(struct dispatcher *dispatcher)
{
    struct launch *launch = dispatcher->launch;
    const uint64_t now = dispatcher->next;
    struct cu *cu = find_room(dispatcher);

    leave_handlers(launch);
    dispatcher->next = NEVER;
    launch->accurate->back_end.now = now;
    if (!cu || !find_idle_group(dispatcher) ||
        !take_work(dispatcher, *array_last(&dispatcher->idle)))
        return NULL;

    struct timed_group *group = array_pop(&dispatcher->idle);
    const uint32_t waves = group->group->wave_count;
    group->cu = cu;
    group->running = group->resident = waves;
    group->acquired = group->last_arrival = 0;
    cu->waves += waves;
    cu->groups++;
    cu->used = true;
    note_room(dispatcher, cu);
    hierarchy_open_cu(&launch->accurate->hierarchy, cu->index);
    if (launch->checks)
        check_group_start(group->group);
    for (uint32_t i = 0; i < waves; i++)
        start_wave(launch, &group->waves[i], cu, now);

    dispatcher->next_cu = cu->index + 1;
    dispatcher->busy_cycles += group_cycles(launch, waves);
    dispatcher->free_at = now + group_cycles(launch, waves);
    if (launch->workload->shader->stage == HW_PS) {
        const uint64_t ready = back_end_ready(&launch->accurate->back_end);
        dispatcher->free_at = MAX(dispatcher->free_at, ready);
    }
    dispatcher->next = dispatcher->free_at;
    return cu;
}

/* Retires the group, if it is its stream's oldest, and then those that waited for it. */
static void retire(struct dispatcher *dispatcher, struct timed_group *group)
{
    struct launch *launch = dispatcher->launch;
    const struct workload *workload = launch->workload;

    for (; group && !group->resident && !group->earlier; group = group->later) {
        if (group->later && !group->later->resident)
            prefetch_results(group->later, workload->group_bytes);
        if (workload->retire_group)
            workload->retire_group(workload->context, group->group);
        if (group->later)
            group->later->earlier = NULL;
        if (dispatcher->latest == group)
            dispatcher->latest = NULL;
        array_push(&launch->arena, &dispatcher->idle, group);
    }
}

static void free_slot(struct simd *simd, struct timed_wave *timed, uint64_t now)
{
    simd->used_slots &= ~(1u << timed->event.slot);
    if (!simd->used_slots) {
        simd->occupied_cycles += now - simd->since;
        simd->since = now;
    }
    HOST(simd_dismiss)(simd, timed);
}

void HOST(dispatcher_end_wave)(struct dispatcher *dispatcher, struct timed_wave *timed,
                               uint64_t now)
{
    struct launch *launch = dispatcher->launch;
    struct timed_group *group = timed->group;

    if (launch->workload->retire_group && !group->earlier) {
        prefetch_results(group, launch->workload->group_bytes);
        prefetch_bytes(group->later ? group->later : group, 0, sizeof *group);
    }
    leave_handlers(launch);
    timed->event.cycle = now;
    timed->event.stall_cycles = timed->stall_cycles;
    if (launch->observer->wave_end)
        launch->observer->wave_end(launch->observer->context, &timed->event);
    launch->wave_cycles += now - timed->event.start_cycle;
    launch->accurate->back_end.now = now;
    dispatcher->first_end = MIN(dispatcher->first_end, now);
    free_slot(timed->simd, timed, now);
    group->cu->waves--;

    if (--group->resident == 0) {
        group->cu->groups--;
        group_count(group->group, &launch->gpu->counts);
        retire(dispatcher, group);
    }
    note_room(dispatcher, group->cu);
    if (has_work(dispatcher))
        dispatcher->next = MAX(now, dispatcher->free_at);
}

void HOST(dispatcher_abandon)(const struct dispatcher *dispatcher)
{
    array_foreach (group, &dispatcher->groups) {
        if ((*group)->resident)
            group_count((*group)->group, &dispatcher->launch->gpu->counts);
    }
}
