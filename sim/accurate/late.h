/* Results that arrive late. A load writes its registers at once, and what they held is kept here.
 * Only an instruction that touches them too early, which correct code never has, pays for putting
 * the old values back while it runs. */
#ifndef SIM_ACCURATE_LATE_H
#define SIM_ACCURATE_LATE_H

#include "sim/wave.h"

/* SGPRs by operand code, then VGPRs. */
enum { REGISTER_SET_WORDS = (SGPR_HARDWARE_COUNT + VGPR_HARDWARE_COUNT) / 64 };

struct register_set {
    uint64_t words[REGISTER_SET_WORDS];
};

/* Ignores an operand that is no register. */
void register_set_add(struct register_set *set, struct operand operand);

struct late_results {
    bool any;
    struct register_set pending;
    struct late_register {
        uint64_t arrival, lanes;
    } *registers;
    uint32_t *old_sgpr;
    uint32_t (*old_vgpr)[WAVE_LANES];
};

void late_init(struct late_results *late, struct arena *arena, const struct code *code);

/* Before a load's handler, and after it. */
void late_save(struct late_results *late, const struct wave *wave, struct operand dst,
               uint64_t now);
void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival);

/* Forgets the results that have arrived. */
void late_settle(struct late_results *late, uint64_t now);

static inline bool late_affects(const struct late_results *late, const struct register_set *touched)
{
    uint64_t common = 0;
    for (uint32_t i = 0; i < REGISTER_SET_WORDS; i++)
        common |= late->pending.words[i] & touched->words[i];
    return common;
}

/* Exchanges the loaded and the old values of those registers that are pending. */
void late_exchange(struct late_results *late, struct wave *wave,
                   const struct register_set *registers);

#endif
