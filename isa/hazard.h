/* Pairs of instructions that software must keep apart, because the hardware does not. */
#ifndef ISA_HAZARD_H
#define ISA_HAZARD_H

#include "isa/effects.h"

enum { MAX_HAZARD_WAIT_STATES = 5 };

struct hazard {
    const char *description; /* "a VALU writes VCC, then v_div_fmas reads it" */
    uint8_t wait_states[GFX_LEVEL_COUNT];
    bool (*starts)(const struct inst *first);
    bool (*ends)(const struct inst *then);
    bool (*links)(const struct inst *first, const struct inst *then); /* NULL if any two do */
};

/* The hazard that wants the most wait states between the two, or NULL. */
const struct hazard *hazard_between(const struct target *target, const struct inst *first,
                                    const struct inst *then);

/* That number of wait states, or 0. */
uint32_t hazard_wait_states(const struct target *target, const struct inst *first,
                            const struct inst *then);

/* Sets of hazards, for a quick test: there is none between two instructions unless
 * hazards_started(first) & hazards_ended(then). */
uint32_t hazards_started(const struct target *target, const struct inst *inst);
uint32_t hazards_ended(const struct target *target, const struct inst *inst);

/* What the instruction is worth to the two around it. */
static inline uint32_t wait_states_supplied(const struct inst *inst)
{
    return inst->opcode == OP_s_nop ? (uint32_t)(inst->simm & 15) + 1 : 1;
}

#endif
