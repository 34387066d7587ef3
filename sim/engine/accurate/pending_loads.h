/* Results that arrive late. A load writes its registers at once. If some instruction might touch
 * them before it is waited for, what they held is kept, and put back while that instruction runs.
 * So correct code pays nothing. */
#ifndef SIM_ENGINE_ACCURATE_PENDING_LOADS_H
#define SIM_ENGINE_ACCURATE_PENDING_LOADS_H

#include "sim/check/summary.h"
#include "sim/core/wave.h"

/* Zeroed, it has nothing pending. */
struct late_results {
    bool any;
    struct late_store *store; /* made on demand */
};

/* Before the handler of a load whose result is at risk, and after it. */
void late_save(struct late_results *late, struct arena *arena, const struct wave *wave,
               struct operand dst, uint64_t now);
void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival);

/* For an instruction that issues while any result is pending: whether its handler needs the next
 * two around it. */
bool late_may_show(struct late_results *late, const struct check_summary *summary, uint64_t now);
struct register_set late_hide(struct late_results *late, struct wave *wave,
                              const struct inst *inst);
void late_reveal(struct late_results *late, struct wave *wave, const struct inst *inst,
                 struct register_set hidden);

#endif
