#include "sim/exec/bind.h"

#include "sim/core/wave.h"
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
static void start_registers(struct wave *wave)
{
    const struct group *group = wave->group;
    uint32_t(*const vgprs)[WAVE_LANES] = wave->vgpr, *const sgprs = wave->sgpr;

    for (uint32_t n = 0, count = group->origin.stale_vgprs; n < count; n++)
        row_fill(vgprs[n], 0);
#pragma GCC unroll 32
    for (uint32_t n = 0; n < SGPR_HARDWARE_COUNT; n += VECTOR_LANES)
        row_store(sgprs, n,
                  n < MAX_GFX9_USER_SGPRS ? row_load(group->origin.user_sgprs, n) : vu32_splat(0));
    if (group->code->sgpr_count > SGPR_HARDWARE_COUNT)
        memset(sgprs + SGPR_HARDWARE_COUNT, 0,
               (group->code->sgpr_count - SGPR_HARDWARE_COUNT) * sizeof *sgprs);
}

const struct host_routines HOST(routines) = {HOST(vector_bind), start_registers,
                                             HOST(shade_pixels)};
