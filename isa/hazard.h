/* Pairs of instructions that software must keep apart, because the hardware does not. */
#ifndef ISA_HAZARD_H
#define ISA_HAZARD_H

#include "isa/effects.h"

enum { MAX_HAZARD_WAIT_STATES = 5 };

/* The hazard that wants the most wait states between the two, or NULL. */
const struct quirk_info *hazard_between(const struct target *target, const struct inst *first,
                                        const struct inst *then);

/* That number of wait states, or 0. */
uint32_t hazard_wait_states(const struct target *target, const struct inst *first,
                            const struct inst *then);

/* The same for a compiler, which also heeds the hazards that the sources dispute. */
uint32_t hazard_safe_wait_states(const struct target *target, const struct inst *first,
                                 const struct inst *then);

/* Whether a scalar load replaces the SGPRs that `first` wrote, so that nothing later reads those.
 * ACO counts on that. */
bool hazard_is_cancelled(const struct inst *first, const struct inst *between);

/* For two of a run of scalar memory instructions: see RULE_XNACK_SCALAR_CLAUSES. */
bool hazard_spoils_replay(const struct inst *first, const struct inst *then);

/* Sets of hazards, for a quick test: there is none between two instructions unless
 * hazards_started(first) & hazards_ended(then). */
uint32_t hazards_started(const struct target *target, const struct inst *inst);
uint32_t hazards_ended(const struct target *target, const struct inst *inst);

/* What the instruction is worth to the two around it. */
static inline uint32_t wait_states_supplied(const struct target *target, const struct inst *inst)
{
    if (inst->opcode != OP_s_nop)
        return 1;
    return (uint32_t)(inst->simm & (target_has(target, FEATURE_LONG_NOP) ? 15 : 7)) + 1;
}

#endif
