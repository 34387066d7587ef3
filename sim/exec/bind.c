#include "sim/exec/bind.h"

#include "sim/core/wave.h"
#include "sim/engine/accurate/schedule.h"
#include "sim/exec/lanes.h"

bool HOST(vector_bind)(struct op *op, const struct target *target)
{
    const enum format format = opcode_info(op->inst.opcode)->format;

    if (opcode_has(op->inst.opcode, OPCODE_INTERP))
        return HOST(interp_bind)(op, target);
    if (format_is_valu(format))
        return HOST(valu_bind)(op, target);
    if (format_is_flat(format))
        return HOST(flat_bind)(op, target);
    if (format == FORMAT_DS)
        return HOST(ds_bind)(op, target);
    if (format == FORMAT_MIMG)
        return HOST(image_bind)(op, target);
    if (format == FORMAT_EXP)
        return HOST(export_bind)(op, target);
    return HOST(buffer_bind)(op, target);
}

/* For so few bytes, memset takes longer to start than this does to finish. */
INLINE void start_registers(const struct group *group, const struct wave *wave)
{
    const struct wave_origin *origin = &group->origin;
    const uint32_t ids = origin->id_vgprs, stale = origin->stale_vgprs;
    uint32_t(*const vgprs)[WAVE_LANES] = wave->vgpr, *const sgprs = wave->sgpr;

    for (uint32_t n = 0; n < ids; n++)
        block_copy(vgprs[n], &origin->local_ids[n][wave->index * WAVE_LANES]);
    for (uint32_t n = ids; n < stale; n++)
        row_fill(vgprs[n], 0);
#pragma GCC unroll 32
    for (uint32_t n = 0; n < SGPR_HARDWARE_COUNT; n += VECTOR_LANES)
        row_store(sgprs, n,
                  n < MAX_GFX9_USER_SGPRS ? row_load(origin->user_sgprs, n) : vu32_splat(0));
    if (group->code->sgpr_count > SGPR_HARDWARE_COUNT)
        memset(sgprs + SGPR_HARDWARE_COUNT, 0,
               (group->code->sgpr_count - SGPR_HARDWARE_COUNT) * sizeof *sgprs);
}

static void start_waves(const struct group *group, uint64_t number)
{
    for (struct wave *wave = group->waves, *end = wave + group->wave_count; wave < end; wave++) {
        start_registers(group, wave);
        wave_set_sgpr64(wave, SGPR_EXEC, UINT64_MAX);
        wave->scc = false;
        wave->alu = (struct alu_state){0};
        wave->mode = group->origin.mode;
        wave->trap_status = wave->priority = wave->gws_ticket = 0;
        wave->state = WAVE_RUNNING;
        wave->op = group->code->ops;
        wave->executed = wave->out_of_range = 0;
        wave->number = number++;
        if (wave->exports) {
            wave->exports->written = 0;
            wave->exports->has_valid_mask = wave->exports->done = false;
        }
    }
}

const struct host_routines HOST(routines) = {HOST(vector_bind), start_waves,
                                             HOST(classify_vertices), HOST(shade_pixels),
                                             HOST(schedule_run)};
