/* The accurate engine from outside: launches, and what they leave for reports. */
#include "sim/engine/accurate/accurate.h"

#include "sim/engine/accurate/usage.h"

/* Assumed: the command processor writes memory at this rate. */
enum { WRITTEN_BYTES_PER_CYCLE = 32 };

/* What a launch finds, apart from the SIMDs' places. */
static void reset_cu(struct accurate *accurate, uint32_t index)
{
    const uint32_t shared = accurate->hierarchy.shared_indices[index];
    struct cu *cu = &accurate->cus[index];

    memset(cu, 0, offsetof(struct cu, simds));
    cu->index = index;
    cu->shared_index = shared;
    cu->instruction_cache = &accurate->hierarchy.instruction_caches[shared];
    cu->scalar_cache = scalar_cache_of(&accurate->hierarchy, index);
    cu->newest_code = accurate->shared[shared].newest_code;
    cu->scalar_port = &accurate->shared[shared].scalar_port;
    for (uint32_t i = 0; i < SIMDS_PER_CU; i++) {
        struct simd *simd = &cu->simds[i];
        memset(simd, 0, offsetof(struct simd, residents));
        simd->cu = cu;
        simd->index = i;
        simd->next = &cu->next[i];
        cu->next[i] = turn_of(NEVER, i, 0);
    }
}

static void reset_used_cus(struct accurate *accurate)
{
    bool is_reset[MAX_CUS] = {0};

    for (uint32_t index = 0; index < accurate->gpu->options.target.cus; index++) {
        const struct cu *cu = &accurate->cus[index];
        if (!cu->used)
            continue;
        if (!is_reset[cu->shared_index])
            accurate->shared[cu->shared_index] = (struct shared_by_cus){0};
        is_reset[cu->shared_index] = true;
        reset_cu(accurate, index);
    }
}

struct accurate *accurate_create(struct gpu *gpu)
{
    struct accurate *accurate = arena_new_owner(struct accurate, arena);

    accurate->gpu = gpu;
    accurate->latencies = latencies_of(&gpu->options.target);
    hierarchy_init(&accurate->hierarchy, &accurate->arena, gpu, &accurate->latencies,
                   &accurate->statistics);
    accurate->overlap = (struct overlap){&accurate->latencies, &accurate->statistics};
    accurate->back_end =
        (struct back_end){&accurate->hierarchy.l2, &gpu->options.target, .arena = &accurate->arena};
    accurate->lds_shapes.arena = &accurate->arena;
    accurate->cus = arena_array(&accurate->arena, struct cu, gpu->options.target.cus);
    accurate->shared =
        arena_array(&accurate->arena, struct shared_by_cus, accurate->hierarchy.shared_count);
    for (uint32_t index = 0; index < gpu->options.target.cus; index++)
        reset_cu(accurate, index);
    return accurate;
}

void accurate_destroy(struct accurate *accurate)
{
    arena_free(&accurate->profiles.arena);
    arena_free(&accurate->pool.arena);
    arena_free(&accurate->arena);
}

static void set_up(struct launch *launch)
{
    static const struct observer nobody;
    const struct gpu *gpu = launch->gpu;

    launch->accurate = gpu->accurate;
    launch->observer = gpu->options.observer ? gpu->options.observer : &nobody;
    launch->watches_ops = launch->observer->before_op || launch->observer->after_op;
    launch->latencies = gpu->accurate->latencies;
    launch->is_detailed = observer_sees_waves(gpu->options.observer) || gpu->options.profile;
    launch->is_compute = launch->workload->shader->stage == HW_CS;
    launch->checks = gpu->checker;
    launch->profiles = gpu->options.profile;
    launch->step_limit = gpu->options.step_limit;
    launch->is_exact = launch->workload->code->reads_coherently;
    launch->prefetches_code = target_has(&gpu->options.target, FEATURE_INSTRUCTION_PREFETCH);
    gpu->accurate->hierarchy.code_may_be_stale = false;
    launch->host_state = alu_save_host_state();
    launch->cus = gpu->accurate->cus;
}

static void update_seconds(struct accurate *accurate)
{
    struct statistics *statistics = &accurate->statistics;

    statistics->seconds = (double)statistics->cycles / (accurate->gpu->options.target.mhz * 1e6);
}

void accurate_spend(struct accurate *accurate, uint64_t cycles)
{
    overlap_spend(&accurate->overlap, cycles);
    update_seconds(accurate);
}

/* A launch that overlaps earlier ones starts with empty queues: see overlap.h. */
static uint64_t start_stage(struct accurate *accurate, enum hardware_stage stage)
{
    const uint64_t start = overlap_start(&accurate->overlap, stage);

    if (start < accurate->overlap.idle)
        l2_rewind(&accurate->hierarchy.l2);
    return start;
}

/* Returns the cycle at which the command processor can know of its end. */
static uint64_t count_launch(struct launch *launch, const struct usage *usage)
{
    struct accurate *accurate = launch->accurate;
    const enum hardware_stage stage = launch->workload->shader->stage;

    if (usage->end - usage->start > accurate->longest_launch) {
        accurate->longest_launch = usage->end - usage->start;
        accurate->statistics.occupancy = launch->capacity.occupancy;
    }
    if (launch->profiles)
        profiles_collect(&accurate->profiles, launch->gpu, stage);
    accurate->statistics.launches++;
    const uint64_t end = overlap_add(&accurate->overlap, stage, usage);
    update_seconds(accurate);
    return end + accurate->latencies.idle;
}

bool accurate_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    struct launch launch = {.gpu = gpu, .workload = workload, .error = error};
    struct dispatcher dispatcher;

    if (!capacity_for(&gpu->options.target, workload, &launch.capacity, error))
        return false;
    set_up(&launch);
    const uint64_t start = start_stage(gpu->accurate, workload->shader->stage);
    if (launch.observer->launch_start)
        launch.observer->launch_start(launch.observer->context, workload, start);

    const uint64_t last_wave =
        host_routines(gpu->options.host_path)->run_in_time(&launch, &dispatcher, start);
    const struct usage usage = usage_of(&launch, &dispatcher, start, last_wave);
    const uint64_t end = count_launch(&launch, &usage);
    if (launch.observer->launch_end)
        launch.observer->launch_end(launch.observer->context, workload, end);
    reset_used_cus(gpu->accurate);
    arena_free(&launch.arena);
    page_pool_take_back(&gpu->accurate->pool);
    return !launch.failed;
}

void accurate_open_back_end(struct accurate *accurate)
{
    accurate->back_end.now = accurate->back_end_start = start_stage(accurate, HW_PS);
}

/* Primitives that were culled, or only tested for depth, have no launch to account for them. */
void accurate_close_back_end(struct accurate *accurate)
{
    const uint64_t start = accurate->back_end_start;
    struct usage usage = {start, start, start, start};

    if (!accurate->back_end.has_work)
        return;
    back_end_collect(&accurate->back_end, &usage);
    usage_collect_memory(&accurate->hierarchy.l2, &usage);
    usage.dispatched = usage.end;
    overlap_add(&accurate->overlap, HW_PS, &usage);
    update_seconds(accurate);
}

struct back_end *accurate_back_end(struct accurate *accurate)
{
    return &accurate->back_end;
}

/* The write-backs follow all work so far. */
void accurate_cache_action(struct accurate *accurate, uint32_t actions)
{
    const uint64_t now = accurate->statistics.cycles;
    const uint64_t done = hierarchy_act(&accurate->hierarchy, actions, now);

    usage_collect_memory(&accurate->hierarchy.l2, &(struct usage){0});
    if (done > now)
        overlap_write_back(&accurate->overlap, done);
    update_seconds(accurate);
}

void accurate_note_write(struct accurate *accurate, uint64_t address, uint64_t size)
{
    hierarchy_note_write(&accurate->hierarchy, address, size, accurate->overlap.now);
    accurate_spend(accurate, size / WRITTEN_BYTES_PER_CYCLE);
}

void accurate_forget(struct accurate *accurate, uint64_t address, uint64_t size)
{
    hierarchy_forget(&accurate->hierarchy, address, size);
}

static const struct timed_wave *timed_of(const struct wave *wave)
{
    const struct launch *launch = (const struct launch *)wave->port;
    const struct cu *end = launch->cus + launch->gpu->options.target.cus;

    for (const struct cu *cu = launch->cus; cu < end; cu++) {
        for (const struct simd *simd = cu->simds; simd < cu->simds + SIMDS_PER_CU; simd++) {
            for (uint32_t place = 0; place < simd->count; place++) {
                if (simd->residents[place].timed->wave == wave)
                    return simd->residents[place].timed;
            }
        }
    }
    return NULL;
}

struct wait_counts accurate_wait_counts(const struct wave *wave)
{
    const struct timed_wave *timed = timed_of(wave);
    if (!timed) /* it is just starting */
        return (struct wait_counts){0};
    return (struct wait_counts){
        .vm = counter_value(&timed->counters[COUNTER_VM], timed->event.cycle),
        .exp = counter_value(&timed->counters[COUNTER_EXP], timed->event.cycle),
        .lgkm = counter_value(&timed->counters[COUNTER_LGKM], timed->event.cycle),
    };
}

const struct statistics *accurate_statistics(const struct gpu *gpu)
{
    return gpu->accurate ? &gpu->accurate->statistics : NULL;
}

const struct profile *accurate_profile(const struct gpu *gpu, uint32_t index)
{
    const struct accurate *accurate = gpu->accurate;
    return accurate && index < accurate->profiles.all.count ? accurate->profiles.all.items[index]
                                                            : NULL;
}

void accurate_clear_profiles(struct gpu *gpu)
{
    for (uint32_t i = 0; accurate_profile(gpu, i); i++)
        gpu->accurate->profiles.all.items[i]->ops.count = 0;
}
