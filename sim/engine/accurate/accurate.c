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
    arena_free(&accurate->arena);
}

/* The address of code that has been unloaded is never used again. */
static struct steps *steps_for(struct accurate *accurate, const struct shader_state *shader)
{
    for (uint32_t i = accurate->codes.count; i--;) {
        if (accurate->codes.items[i]->profile.base == shader->code->base)
            return accurate->codes.items[i];
    }
    struct steps *steps = steps_create(&accurate->arena, shader);
    array_push(&accurate->arena, &accurate->codes, steps);
    return steps;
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
    launch->code = launch->workload->shader->code;
    launch->observer = gpu->options.observer ? gpu->options.observer : &nobody;
    launch->watches_ops = launch->observer->before_op || launch->observer->after_op;
    launch->checks = gpu->checker;
    launch->steps = steps_for(gpu->accurate, launch->workload->shader);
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
    busy[RESOURCE_L2] += busiest(hierarchy->l2.slices, target->l2_slices);
    busy[RESOURCE_DRAM] += busiest(hierarchy->l2.channels, target->dram_channels);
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
    steps_collect(launch->steps);
    statistics->launches++;
    statistics->cycles = end;
    statistics->seconds = (double)end / (launch->gpu->options.target.mhz * 1e6);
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
    cycle = hierarchy_flush(&accurate->hierarchy, cycle) + accurate->latencies.launch_end;
    cycle = align_up(cycle, ISSUE_CYCLES);

    collect_busy_cycles(&launch, &dispatcher);
    count_launch(&launch, cycle);
    if (launch.observer->launch_end)
        launch.observer->launch_end(launch.observer->context, workload, cycle);
    arena_free(&launch.arena);
    return !launch.failed;
}

const struct statistics *accurate_statistics(const struct gpu *gpu)
{
    return gpu->accurate ? &gpu->accurate->statistics : NULL;
}

const struct profile *accurate_profile(const struct gpu *gpu, uint32_t index)
{
    const struct accurate *accurate = gpu->accurate;
    return accurate && index < accurate->codes.count ? &accurate->codes.items[index]->profile
                                                     : NULL;
}
