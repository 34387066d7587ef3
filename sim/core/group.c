/* Making workgroups, and starting them afresh. */
#include "isa/fields.h"
#include "sim/core/code_cache.h"
#include "sim/core/workload.h"

enum { VGPR_BLOCK = 4, SGPR_BLOCK = 8 };

/* One past the highest target that a wave of the group may export to. */
static uint32_t export_slots(const struct group *group)
{
    const struct code *code = group->code;
    const enum hardware_stage stage = group->shader->stage;

    if (code->use != CODE_STEPPED && !code->export_targets &&
        !(code->has_exits && hardware_stage_exports(stage)))
        return 0;
    if (!group->gpu->options.executor.run && code->use == CODE_LAUNCHED && !code->has_exits)
        return code->export_targets;
    return MAX(stage == HW_PS && code->use != CODE_STEPPED ? EXPORT_NULL + 1 : EXPORT_TARGET_COUNT,
               code->export_targets);
}

static struct exports *exports_create(struct arena *arena, uint32_t count)
{
    struct exports *exports = arena_alloc(arena, align_up(sizeof *exports, CACHE_LINE_BYTES));

    exports->slots = arena_array(arena, struct export_slot, count);
    exports->count = count;
    return exports;
}

/* The accurate engine has thousands of waves at once, and one thread. So they start with what the
 * launch grants, and grow if they jump to code that may need more. */
static uint32_t first_vgprs(const struct group *group)
{
    const struct code *code = group->code;
    const uint32_t granted = shader_allocated_vgprs(group->shader, code);

    if (group->gpu->options.fast || code->use != CODE_LAUNCHED)
        return code->vgpr_count;
    return MIN(MAX(code->own_vgprs, granted), code->vgpr_count);
}

static void wave_create(struct arena *arena, struct group *group, uint32_t index, uint32_t slot)
{
    const struct code *code = group->code;
    struct wave *wave = &group->waves[index];

    *wave = (struct wave){.group = group, .index = index, .slot = slot, .state = WAVE_ENDED};
    wave_grow_vgprs(wave, arena, first_vgprs(group));
    wave->sgpr = arena_array(arena, uint32_t, align_up(code->sgpr_count, 16));
    if (export_slots(group))
        wave->exports = exports_create(arena, export_slots(group));
}

static struct wave_origin origin_of(const struct shader_state *shader, const struct code *code)
{
    const uint32_t user_sgprs = shader_user_sgprs(shader);
    struct wave_origin origin = {
        .mode = mode_from_rsrc1(shader->rsrc1),
        .stale_vgprs = MIN(code->live_vgprs, shader_allocated_vgprs(shader, code)),
    };

    memcpy(origin.user_sgprs, shader->user_sgprs, user_sgprs * sizeof *origin.user_sgprs);
    return origin;
}

struct group *group_create(struct arena *arena, struct gpu *gpu, const struct workload *workload,
                           uint32_t first_slot, struct error *error)
{
    struct group *group = arena_alloc(arena, align_up(sizeof *group, CACHE_LINE_BYTES));
    const struct shader_state *shader = workload->shader;

    *group = (struct group){.gpu = gpu,
                            .jumps = code_jump_cache(gpu),
                            .shader = shader,
                            .code = workload->code,
                            .origin = origin_of(shader, workload->code),
                            .is_alone = !gpu->options.fast,
                            .arena = arena,
                            .error = error};
    group->lds_bytes = (uint32_t)align_up(shader->lds_bytes, gpu->options.target.lds_granule);
    group->lds = arena_alloc(arena, group->lds_bytes + CACHE_LINE_BYTES);
    group->data = arena_alloc(arena, align_up(workload->group_bytes, CACHE_LINE_BYTES));
    group->waves = arena_alloc(
        arena, align_up(workload->waves_per_group * sizeof(struct wave), CACHE_LINE_BYTES));
    for (uint32_t i = 0; i < workload->waves_per_group; i++)
        wave_create(arena, group, i, first_slot + i);
    return group;
}

uint32_t shader_allocated_vgprs(const struct shader_state *shader, const struct code *code)
{
    if (!(code->rules & RULE_ALLOCATED))
        return code->vgpr_count;
    return (field_get(shader->rsrc1, RSRC1_VGPRS) + 1) * VGPR_BLOCK;
}

uint32_t shader_allocated_sgprs(const struct shader_state *shader, const struct target *target)
{
    return (uint32_t)align_up((field_get(shader->rsrc1, RSRC1_SGPRS) + 1) * SGPR_BLOCK,
                              target->sgpr_granule);
}

void group_start(struct group *group, uint32_t wave_count, uint64_t first_wave_number)
{
    group->wave_count = wave_count;
    group->defined_sgprs = group->defined_vgprs = group->defined_lds_bytes = UINT32_MAX;
    if (group->lds_bytes)
        memset(group->lds, 0, group->lds_bytes);
    group->gpu->host->start_waves(group, first_wave_number);
}

void group_count(const struct group *group, struct gpu_counts *counts)
{
    counts->waves += group->wave_count;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        counts->instructions += group->waves[i].executed;
        counts->out_of_range += group->waves[i].out_of_range;
    }
}
