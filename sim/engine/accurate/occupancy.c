/* Occupancy, after AMD's OpenCL optimization guide and Mesa's ac_gpu_info.c. */
#include "sim/engine/accurate/occupancy.h"

#include "isa/fields.h"

enum { BARRIERS_PER_CU = 16 };

struct limit {
    uint32_t count;
    enum occupancy_limiter limiter;
};

static void tighten(struct limit *limit, uint32_t count, enum occupancy_limiter limiter)
{
    if (count < limit->count)
        *limit = (struct limit){count, limiter};
}

static struct limit simd_limit(const struct target *target, const struct workload *workload)
{
    const struct shader_state *shader = workload->shader;
    struct limit waves = {target->wave_slots, LIMITER_WAVE_SLOTS};
    uint32_t by_vgprs = VGPR_HARDWARE_COUNT / shader_allocated_vgprs(shader, workload->code);

    if (workload->code->rules & RULE_ALLOCATED) {
        const uint32_t sgprs = shader_allocated_sgprs(shader, target);
        tighten(&waves, by_vgprs, LIMITER_VGPRS);
        tighten(&waves, target->sgprs_per_simd / sgprs, LIMITER_SGPRS);
    } else { /* virtual registers take only the host's memory, and a group always fits */
        uint32_t one_group = (uint32_t)divide_up(workload->waves_per_group, SIMDS_PER_CU);
        tighten(&waves, MAX(by_vgprs, one_group), LIMITER_VGPRS);
    }
    return waves;
}

static struct limit cu_limit(const struct target *target, const struct workload *workload)
{
    const struct scratch_ring *scratch = &workload->shader->scratch;
    struct limit groups = {UINT32_MAX, LIMITER_WAVE_SLOTS};
    uint32_t lds_bytes = (uint32_t)align_up(workload->shader->lds_bytes, target->lds_granule);
    if (lds_bytes)
        tighten(&groups, MAX_LDS_BYTES / lds_bytes, LIMITER_LDS);
    if (workload->waves_per_group > 1)
        tighten(&groups, BARRIERS_PER_CU, LIMITER_BARRIERS);
    if (scratch->wave_bytes)
        tighten(&groups,
                (uint32_t)divide_up(scratch->waves, target->cus * workload->waves_per_group),
                LIMITER_SCRATCH);
    return groups;
}

bool capacity_for(const struct target *target, const struct workload *workload,
                  struct capacity *capacity, struct error *error)
{
    const uint32_t group_waves = workload->waves_per_group;
    const struct limit waves = simd_limit(target, workload);
    const struct limit groups = cu_limit(target, workload);

    struct limit fitting = {waves.count * SIMDS_PER_CU / group_waves, waves.limiter};
    tighten(&fitting, groups.count, groups.limiter);
    if (!fitting.count)
        return fail(error, STATUS_BAD_INPUT,
                    "a workgroup of %u waves does not fit on a CU of %s: it needs too many %s",
                    group_waves, target->name,
                    fitting.limiter == LIMITER_LDS ? "bytes of LDS" : limiter_name(waves.limiter));

    uint32_t per_simd = (uint32_t)divide_up(fitting.count * group_waves, SIMDS_PER_CU);
    if (fitting.limiter == LIMITER_WAVE_SLOTS && per_simd < waves.count)
        fitting.limiter = LIMITER_GROUP_SIZE;
    *capacity =
        (struct capacity){waves.count, groups.count, {per_simd, fitting.count, fitting.limiter}};
    return true;
}
