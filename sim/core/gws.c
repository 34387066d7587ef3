#include "sim/core/gws.h"

static bool pass_semaphore(struct gws_resource *resource, struct wave *wave)
{
    resource->queued += !wave->gws_ticket;
    wave->gws_ticket = resource->counter <= 0;
    if (wave->gws_ticket)
        return false;
    resource->counter--;
    resource->queued--;
    return true;
}

/* The wave that finds the counter at zero opens the barrier, and sets the count for next time. */
static bool pass_barrier(struct gws_resource *resource, struct wave *wave, int32_t next_count)
{
    if (!wave->gws_ticket) {
        wave->gws_ticket = resource->openings + 1;
        if (resource->counter-- <= 0) {
            resource->counter = next_count;
            resource->openings++;
        }
    }
    if (resource->openings < wave->gws_ticket)
        return false;
    wave->gws_ticket = 0;
    return true;
}

static bool apply(struct gws_resource *resource, struct wave *wave, enum opcode opcode,
                  int32_t value)
{
    if (opcode == OP_ds_gws_sema_p)
        return pass_semaphore(resource, wave);
    if (opcode == OP_ds_gws_barrier)
        return pass_barrier(resource, wave, value);

    if (opcode == OP_ds_gws_init)
        resource->counter = value;
    else if (opcode == OP_ds_gws_sema_release_all)
        resource->counter = (int32_t)resource->queued;
    else
        resource->counter =
            MIN(resource->counter, INT16_MAX) + (opcode == OP_ds_gws_sema_br ? value : 1);
    return true;
}

const struct op *run_gws(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const uint64_t exec = wave_exec(wave);
    struct gws *gws = wave->group->gpu->gws;
    uint32_t id = ((wave->sgpr[SGPR_M0] >> 16) + (uint32_t)inst->memory.offset) % GWS_RESOURCES;
    int32_t value = 0;

    if (inst->src[0].kind == OPERAND_VGPR)
        value = wave->vgpr[inst->src[0].value][exec ? lowest_bit(exec) : 0] & UINT16_MAX;
    while (atomic_flag_test_and_set(&gws->busy)) {
    }
    bool passed = apply(&gws->resources[id], wave, inst->opcode, value);
    atomic_flag_clear(&gws->busy);
    return passed ? op + 1 : op;
}
