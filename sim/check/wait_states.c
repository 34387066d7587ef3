/* Finds pairs from isa/hazard.h that ran too close together. */
#include <inttypes.h>

#include "sim/check/shadow.h"

static void check_pair(struct wave *wave, struct hazard_start first, const struct op *then)
{
    const struct target *target = wave_target(wave);
    const struct quirk_info *hazard = hazard_between(target, &first.op->inst, &then->inst);

    if (hazard && first.wait_states < hazard->wait_states)
        check_report(wave, then, FINDING_MISSING_WAIT_STATES, NO_LANE,
                     "%s: that needs %u wait states after PC 0x%" PRIx64 ", and has %u",
                     hazard->text, hazard->wait_states, op_pc(first.op), first.wait_states);
}

void check_wait_states(struct wave *wave, const struct op *op, const struct check_summary *summary)
{
    struct hazard_shadow *shadow = &wave->check->hazards;
    uint32_t kept = 0;

    for (uint32_t i = 0; i < shadow->count; i++) {
        struct hazard_start start = shadow->starts[i];
        check_pair(wave, start, op);
        start.wait_states += wait_states_supplied(wave_target(wave), &op->inst);
        if (start.wait_states < MAX_HAZARD_WAIT_STATES &&
            !hazard_is_cancelled(&start.op->inst, &op->inst))
            shadow->starts[kept++] = start;
    }
    if (summary->hazard_reach != CFG_UNREACHABLE)
        shadow->starts[kept++] = (struct hazard_start){op};
    shadow->count = kept;
    set_checker_active(wave->check, CHECKER_WAIT_STATES, kept);
}
