/* Sums up what a launch did with each resource. */
#include "sim/engine/accurate/usage.h"

#include "sim/core/code_cache.h"

/* What is the same each time that a run issues is added up only here. */
static void collect_runs(struct launch *launch, const struct steps *steps)
{
    for (struct step *step = &steps->items[steps->first]; step < &steps->items[steps->end];
         step++) {
        launch->unit_cycles[step->run.unit] += step->runs * step->run.busy;
        step->runs = 0;
    }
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

void usage_collect_memory(struct l2 *l2, struct usage *usage)
{
    usage->busy[CAUSE_L2] = busiest(l2->slices, l2->target->l2_slices);
    usage->busy[CAUSE_DRAM] = dram_collect(&l2->dram);
}

static void collect_simds(const struct launch *launch, struct usage *usage)
{
    const struct cu *end = launch->cus + launch->gpu->options.target.cus;
    double simds = 0, occupied = 0, tail = 0;

    for (const struct cu *cu = launch->cus; cu < end; cu++) {
        for (const struct simd *simd = cu->simds; cu->used && simd < cu->simds + SIMDS_PER_CU;
             simd++) {
            if (!simd->occupied_cycles)
                continue;
            simds++;
            occupied += (double)simd->occupied_cycles;
            tail += (double)(usage->end - MIN(simd->since, usage->end));
        }
    }
    simds = MAX(simds, 1);
    usage->occupied = occupied / simds;
    usage->tail = tail / simds;
    usage->busy[CAUSE_VALU] = (double)launch->unit_cycles[UNIT_VALU] / simds;
    usage->busy[CAUSE_SALU] = (double)launch->unit_cycles[UNIT_SCALAR] / simds;
    usage->share_of_cus = simds / SIMDS_PER_CU / launch->gpu->options.target.cus;
}

static void collect_cus(struct launch *launch, struct usage *usage)
{
    double cus = 0, lds = 0, l1 = 0;

    for (struct cu *cu = launch->cus; cu < launch->cus + launch->gpu->options.target.cus; cu++) {
        if (!cu->used)
            continue;
        const double scalar = server_collect(cu->scalar_port);
        double ports = busiest(cu->lds_ports, COUNT_OF(cu->lds_ports));
        double banks = server_collect(&cu->lds_banks);
        usage->busy[CAUSE_SCALAR_CACHE] = MAX(usage->busy[CAUSE_SCALAR_CACHE], scalar);
        cus++;
        lds += MAX(ports, banks);
        l1 += server_collect(&cu->l1);
    }
    usage->busy[CAUSE_LDS] = lds / MAX(cus, 1);
    usage->busy[CAUSE_L1] = l1 / MAX(cus, 1);
}

/* A wave that is issuing, or between two of its own instructions, leaves the other units idle. */
static void collect_waits(const struct launch *launch, struct usage *usage)
{
    static const enum cause by_stall[] = {
        [STALL_VMCNT] = CAUSE_MEMORY_LATENCY,  [STALL_LGKMCNT] = CAUSE_LGKM_LATENCY,
        [STALL_EXPCNT] = CAUSE_EXPORT_LATENCY, [STALL_BARRIER] = CAUSE_BARRIERS,
        [STALL_FETCH] = CAUSE_FETCH,           [STALL_DEPENDENCY] = CAUSE_FEW_WAVES};
    static const enum cause by_unit[] = {
        [UNIT_NONE] = CAUSE_FEW_WAVES,      [UNIT_VALU] = CAUSE_VALU,
        [UNIT_SCALAR] = CAUSE_SALU,         [UNIT_LDS] = CAUSE_LDS,
        [UNIT_VMEM] = CAUSE_MEMORY_LATENCY, [UNIT_EXPORT] = CAUSE_EXPORT};
    double issuing = (double)launch->wave_cycles;

    for (enum stall stall = STALL_VMCNT; stall < STALL_COUNT; stall++) {
        usage->waits[by_stall[stall]] += (double)launch->stalls[stall];
        issuing -= (double)launch->stalls[stall];
    }
    for (enum unit unit = 0; unit < UNITS; unit++) {
        usage->waits[by_unit[unit]] += (double)launch->unit_waits[unit];
        issuing -= (double)launch->unit_waits[unit];
    }
    usage->waits[CAUSE_VALU] += (double)launch->unit_cycles[UNIT_VALU];
    usage->waits[CAUSE_FEW_WAVES] += MAX(issuing - (double)launch->unit_cycles[UNIT_VALU], 0);
}

struct usage usage_of(struct launch *launch, const struct dispatcher *dispatcher, uint64_t start,
                      uint64_t end)
{
    const struct target *target = &launch->gpu->options.target;
    struct accurate *accurate = launch->accurate;
    const double slots = (double)target->cus * launch->capacity.occupancy.groups_per_cu *
                         launch->workload->waves_per_group;
    struct usage usage = {start, end, MIN(dispatcher->first_end, end), dispatcher->free_at,
                          .slots = (double)launch->wave_cycles / slots};

    for (const struct code *code = NULL; (code = code_next_in_launch(launch->gpu, code));) {
        if (code->steps)
            collect_runs(launch, code->steps);
    }
    accurate->statistics.instruction_cache.hits += launch->fetch_hits;
    collect_simds(launch, &usage);
    collect_cus(launch, &usage);
    collect_waits(launch, &usage);
    usage.busy[CAUSE_EXPORT] = busiest(launch->export_buses, target->shader_engines);
    if (launch->workload->shader->stage == HW_PS)
        back_end_collect(&accurate->back_end, &usage);
    else /* a pixel wave's start is the rasteriser's work */
        usage.busy[CAUSE_DISPATCH] = (double)dispatcher->busy_cycles;
    usage_collect_memory(&accurate->hierarchy.l2, &usage);
    return usage;
}
