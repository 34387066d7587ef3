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

/* For a few rows, memset takes longer to start than this does to finish. */
static void clear_vgprs(struct wave *wave, uint32_t count)
{
    for (uint32_t(*row)[WAVE_LANES] = wave->vgpr, (*end)[WAVE_LANES] = row + count; row < end;
         row++)
        row_fill(*row, 0);
}

const struct host_routines HOST(routines) = {HOST(vector_bind), clear_vgprs, HOST(shade_pixels)};
