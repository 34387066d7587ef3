/* s_sendmsg, by which a geometry wave emits vertices and cuts strips. */
#include "sim/exec/salu/message.h"

#include "isa/fields.h"
#include "sim/core/shader_rings.h"

enum { OPERATION_CUT = 1 << 0, OPERATION_EMIT = 1 << 1, WAVE_ID_BITS = 8 };

/* A lane that has emitted VGT_GS_MAX_VERT_OUT vertices emits no more. */
static void record(struct emissions *emissions, uint32_t immediate, uint64_t exec)
{
    const uint32_t operation = field_get(immediate, MESSAGE_OPERATION);
    const uint32_t stream = field_get(immediate, MESSAGE_STREAM);
    uint16_t *counts = emissions->counts[stream];

    foreach_lane (lane, exec & emissions->lanes) {
        if (operation & OPERATION_EMIT && counts[lane] < emissions->max_vertices)
            counts[lane]++;
        if (operation & OPERATION_CUT)
            emission_cuts(emissions, stream)[counts[lane]] |= UINT64_C(1) << lane;
    }
}

static const struct op *tell_grouper(struct wave *wave, const struct op *op, bool is_done)
{
    struct emissions *emissions = wave->rings ? wave->rings->emissions : NULL;
    const uint32_t wave_id = get_bits(wave->sgpr[SGPR_M0], WAVE_ID_BITS - 1, 0);

    if (wave->group->shader->stage != HW_GS)
        return wave_fault(wave, op, STATUS_FAULT, NO_LANE,
                          "a %s wave sends a message that is for geometry waves",
                          hardware_stage_name(wave->group->shader->stage));
    if (!emissions) /* a merged wave that has only ES lanes */
        return op + 1;
    if (wave_id != emissions->wave_id)
        return wave_fault(wave, op, STATUS_FAULT, NO_LANE,
                          "the message names GS wave %u in M0, but comes from GS wave %u,", wave_id,
                          emissions->wave_id);
    if (!emissions->is_done)
        record(emissions, (uint32_t)op->inst.simm, wave_exec(wave));
    emissions->is_done |= is_done;
    return op + 1;
}

/* An interrupt has no listener. */
const struct op *run_sendmsg(struct wave *wave, const struct op *op)
{
    const uint32_t message = field_get((uint32_t)op->inst.simm, MESSAGE_ID);

    if (message == MESSAGE_GS || message == MESSAGE_GS_DONE)
        return tell_grouper(wave, op, message == MESSAGE_GS_DONE);
    if (message == MESSAGE_INTERRUPT)
        return op + 1;
    return wave_fault(wave, op, STATUS_UNSUPPORTED, NO_LANE,
                      "s_sendmsg with message %u is not simulated", message);
}
