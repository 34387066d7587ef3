/* The accurate engine from outside: launches, and what they leave for reports. */
#include "sim/engine/accurate/accurate.h"

#include "sim/engine/accurate/schedule.h"

struct accurate *accurate_create(struct gpu *gpu)
{
    struct accurate *accurate = arena_new_owner(struct accurate, arena);

    accurate->gpu = gpu;
    accurate->latencies = latencies_of(&gpu->options.target);
    hierarchy_init(&accurate->hierarchy, &accurate->arena, gpu, &accurate->latencies,
                   &accurate->statistics);
    return accurate;
}

void accurate_destroy(struct accurate *accurate)
{
    arena_free(&accurate->profiles.arena);
    arena_free(&accurate->arena);
}

static void create_cus(struct launch *launch)
{
    const struct target *target = &launch->gpu->options.target;

    launch->cus = arena_array(&launch->arena, struct cu, target->cus);
    launch->scalar_ports =
        arena_array(&launch->arena, struct server, launch->accurate->hierarchy.shared_count);
    for (uint32_t index = 0; index < target->cus; index++) {
        struct cu *cu = &launch->cus[index];
        cu->index = index;
        cu->shared_index = hierarchy_shared_index(target, index);
        cu->instruction_cache = &launch->accurate->hierarchy.instruction_caches[cu->shared_index];
        for (uint32_t i = 0; i < SIMDS_PER_CU; i++) {
            cu->simds[i] = (struct simd){.cu = cu, .index = i};
            cu->next[i] = NEVER;
        }
    }
}

static void set_up(struct launch *launch)
{
    static const struct observer nobody;
    const struct gpu *gpu = launch->gpu;

    launch->accurate = gpu->accurate;
    launch->observer = gpu->options.observer ? gpu->options.observer : &nobody;
    launch->watches_ops = launch->observer->before_op || launch->observer->after_op;
    launch->checks = gpu->checker;
    gpu->accurate->hierarchy.code_may_be_stale = false;
    launch->host_state = alu_save_host_state();
    create_cus(launch);
}

static double busiest(struct server *servers, uint32_t count)
{
    double most = 0;
    for (uint32_t i = 0; i < count; i++) {
        double cycles = server_collect(&servers[i]);
        most = MAX(most, cycles);
    }
    return most;
}

static void collect_memory_cycles(struct accurate *accurate)
{
    const struct l2 *l2 = &accurate->hierarchy.l2;
    double *busy = accurate->statistics.busy_cycles;

    busy[RESOURCE_L2] += busiest(l2->slices, l2->target->l2_slices);
    busy[RESOURCE_DRAM] += busiest(l2->channels, l2->target->dram_channels);
}

/* The command processor's share of a launch's end follows the cache actions that come after it. */
static void go_idle(struct accurate *accurate, uint64_t cycle)
{
    struct statistics *statistics = &accurate->statistics;

    accurate->idle_since = cycle;
    statistics->cycles = align_up(cycle + accurate->latencies.launch_end, ISSUE_CYCLES);
    statistics->seconds = (double)statistics->cycles / (accurate->gpu->options.target.mhz * 1e6);
}

static void collect_busy_cycles(struct launch *launch, const struct dispatcher *dispatcher)
{
    const struct target *target = &launch->gpu->options.target;
    struct hierarchy *hierarchy = &launch->accurate->hierarchy;
    double *busy = launch->accurate->statistics.busy_cycles;
    double cus = 0, lds = 0, l1 = 0;

    for (struct cu *cu = launch->cus; cu < launch->cus + target->cus; cu++) {
        double ports = busiest(cu->lds_ports, COUNT_OF(cu->lds_ports));
        double banks = server_collect(&cu->lds_banks);
        cus += cu->used;
        lds += MAX(ports, banks);
        l1 += server_collect(&cu->l1);
    }
    cus = MAX(cus, 1);
    busy[RESOURCE_VALU] += (double)launch->unit_cycles[UNIT_VALU] / SIMDS_PER_CU / cus;
    busy[RESOURCE_SALU] += (double)launch->unit_cycles[UNIT_SCALAR] / SIMDS_PER_CU / cus;
    busy[RESOURCE_LDS] += lds / cus;
    busy[RESOURCE_L1] += l1 / cus;
    busy[RESOURCE_SCALAR_CACHE] += busiest(launch->scalar_ports, hierarchy->shared_count);
    collect_memory_cycles(launch->accurate);
    busy[RESOURCE_EXPORT] += busiest(launch->export_buses, target->shader_engines);
    busy[RESOURCE_DISPATCH] += (double)dispatcher->busy_cycles;
}

static void count_launch(struct launch *launch, uint64_t end)
{
    struct accurate *accurate = launch->accurate;
    struct statistics *statistics = &accurate->statistics;

    if (end - statistics->cycles > accurate->longest_launch) {
        accurate->longest_launch = end - statistics->cycles;
        statistics->occupancy = launch->capacity.occupancy;
    }
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        statistics->stalls[stall] += launch->stalls[stall];
    if (launch->gpu->options.profile)
        profiles_collect(&accurate->profiles, launch->gpu, launch->workload->shader->stage);
    statistics->launches++;
    go_idle(accurate, end);
    statistics->overhead_cycles +=
        accurate->latencies.launch_start + accurate->latencies.launch_end;
}

bool accurate_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    struct accurate *accurate = gpu->accurate;
    struct launch launch = {.gpu = gpu, .workload = workload, .error = error};
    struct dispatcher dispatcher;
    uint64_t cycle = accurate->statistics.cycles;

    if (!capacity_for(&gpu->options.target, workload, &launch.capacity, error))
        return false;
    set_up(&launch);
    if (launch.observer->launch_start)
        launch.observer->launch_start(launch.observer->context, workload, cycle);

    /* Starting on a whole turn makes a launch take as long whatever came before it. */
    dispatcher_init(&dispatcher, &launch,
                    align_up(cycle + accurate->latencies.launch_start, ISSUE_CYCLES));
    cycle = schedule_run(&launch, &dispatcher);
    if (launch.failed)
        dispatcher_abandon(&dispatcher);

    collect_busy_cycles(&launch, &dispatcher);
    count_launch(&launch, cycle);
    if (launch.observer->launch_end)
        launch.observer->launch_end(launch.observer->context, workload,
                                    accurate->statistics.cycles);
    arena_free(&launch.arena);
    return !launch.failed;
}

void accurate_cache_action(struct accurate *accurate, uint32_t actions)
{
    const uint64_t done = hierarchy_act(&accurate->hierarchy, actions, accurate->idle_since);

    collect_memory_cycles(accurate);
    if (done > accurate->idle_since)
        go_idle(accurate, done);
}

void accurate_note_write(struct accurate *accurate, uint64_t address, uint64_t size)
{
    hierarchy_note_write(&accurate->hierarchy, address, size, accurate->idle_since);
}

void accurate_forget(struct accurate *accurate, uint64_t address, uint64_t size)
{
    hierarchy_forget(&accurate->hierarchy, address, size);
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
