/* Finds pairs from isa/hazard.h that ran too close together. */
#include <inttypes.h>

#include "sim/check/shadow.h"

static void check_pair(struct wave *wave, const struct op *first, const struct op *then,
                       uint64_t between)
{
    const struct target *target = wave_target(wave);
    const struct hazard *hazard = hazard_between(target, &first->inst, &then->inst);

    if (hazard && between < hazard->wait_states[target->gfx])
        check_report(wave, then, FINDING_MISSING_WAIT_STATES, NO_LANE,
                     "%s: that needs %u wait states after PC 0x%" PRIx64 ", and has %" PRIu64,
                     hazard->description, hazard->wait_states[target->gfx], wave_pc(wave, first),
                     between);
}

void check_wait_states(struct wave *wave, const struct op *op)
{
    struct hazard_shadow *shadow = &wave->check->hazards;
    const uint32_t ring = COUNT_OF(shadow->recent);

    if (op->hazards_ended & shadow->lately_started) {
        shadow->lately_started = 0;
        for (uint32_t i = 0; i < ring; i++) {
            const struct op *first = shadow->recent[i].op;
            uint64_t between = shadow->clock - shadow->recent[i].end;
            if (!first || between >= MAX_HAZARD_WAIT_STATES)
                continue;
            shadow->lately_started |= first->hazards_started;
            if (first->hazards_started & op->hazards_ended)
                check_pair(wave, first, op, between);
        }
    }
    shadow->clock += wait_states_supplied(&op->inst);
    if (op->hazards_started) {
        uint32_t slot = shadow->count++ % ring;
        shadow->recent[slot].op = op;
        shadow->recent[slot].end = shadow->clock;
        shadow->lately_started |= op->hazards_started;
    }
}
