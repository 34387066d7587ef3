/* What the stages of a draw share in starting their waves. */
#include "sim/graphics/front.h"

enum { MERGED_SYSTEM_SGPRS = 8 };

void give_vertex_inputs(struct wave *wave, uint32_t first, uint32_t count,
                        const struct vertex_name *names, uint32_t lanes)
{
    for (uint32_t n = 0; n < count && first + n < wave->vgpr_count; n++) {
        for (uint32_t lane = 0; lane < lanes; lane++)
            wave->vgpr[first + n][lane] = names[lane].inputs[n];
    }
}

void give_system_sgprs(struct wave *wave, const uint32_t *sgprs, uint32_t count)
{
    struct group *group = wave->group;
    uint32_t next = shader_user_sgprs(group->shader);

    for (uint32_t n = 0; n < count; n++)
        wave->sgpr[next++] = sgprs[n];
    if (group->shader->rsrc2 & RSRC2_SCRATCH)
        wave->sgpr[next++] = wave_scratch_offset(wave);
    group->defined_sgprs = next;
}

struct wave *pipeline_start_wave(struct group *group, uint64_t number, const uint32_t *sgprs,
                                 uint32_t sgpr_count)
{
    group_start(group, 1, number);
    give_system_sgprs(group->waves, sgprs, sgpr_count);
    return group->waves;
}

void give_merged_sgprs(struct wave *wave, const uint32_t user_data_address[2],
                       struct merged_inputs inputs)
{
    struct group *group = wave->group;
    const uint32_t user_sgprs = shader_user_sgprs(group->shader);
    const uint32_t merged_wave_info = inputs.lanes[0] | inputs.lanes[1] << 8 |
                                      inputs.wave_id << 16 | wave->index << 24 |
                                      group->wave_count << 28;
    const uint32_t system[MERGED_SYSTEM_SGPRS] = {
        user_data_address[0],     user_data_address[1], inputs.s2, merged_wave_info, inputs.s4,
        wave_scratch_offset(wave)};

    memcpy(wave->sgpr, system, sizeof system);
    memcpy(wave->sgpr + MERGED_SYSTEM_SGPRS, group->shader->user_sgprs,
           user_sgprs * sizeof *wave->sgpr);
    wave_set_sgpr64(wave, SGPR_EXEC, low_mask(MAX(inputs.lanes[0], inputs.lanes[1])));
    group->defined_sgprs = MERGED_SYSTEM_SGPRS + user_sgprs;
}

void start_stage_group(struct pipeline *pipeline, struct group *group, uint32_t n, uint32_t waves,
                       uint32_t waves_per_group)
{
    struct wave_rings *rings = group->data;

    group_start(group, waves,
                pipeline->waves_before[group->shader->stage] + (uint64_t)n * waves_per_group);
    group->id[0] = n;
    for (uint32_t i = 0; i < waves; i++) {
        rings[i] = (struct wave_rings){.bases = pipeline->ring_bases};
        group->waves[i].rings = &rings[i];
    }
}

bool run_stage(struct pipeline *pipeline, struct workload workload)
{
    workload.context = pipeline;
    workload.uses_floats = true;
    workload.group_bytes = workload.waves_per_group * sizeof(struct wave_rings);
    const bool ran = gpu_run(pipeline->gpu, &workload, pipeline->error);

    pipeline->waves_before[workload.shader->stage] +=
        workload.stream_count * workload.waves_per_group;
    return ran;
}
