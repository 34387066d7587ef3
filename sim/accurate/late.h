/* Results that arrive late. A load writes its registers at once. If some instruction might touch
 * them before it is waited for, what they held is kept, and put back while that instruction runs.
 * So correct code pays nothing. */
#ifndef SIM_ACCURATE_LATE_H
#define SIM_ACCURATE_LATE_H

#include "sim/wave.h"

/* SGPRs by operand code, then VGPRs. */
enum { REGISTER_SET_WORDS = (SGPR_HARDWARE_COUNT + VGPR_HARDWARE_COUNT) / 64 };

struct register_set {
    uint64_t words[REGISTER_SET_WORDS];
};

/* Zeroed, it has nothing pending. */
struct late_results {
    bool any;
    struct late_store *store; /* made on demand */
};

/* The L1 invalidates are the vector memory instructions that vmcnt does not count. */
static inline bool inst_is_invalidate(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format == FORMAT_MUBUF && !opcode_info(inst->opcode)->bytes;
}

/* Whether the memory instruction's result could be used too early. */
bool late_needed(const struct code *code, const struct op *load);

/* Before such a load's handler, and after it. */
void late_save(struct late_results *late, struct arena *arena, const struct wave *wave,
               struct operand dst, uint64_t now);
void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival);

/* Around the handler of an instruction that issues while any result is pending. */
struct register_set late_hide(struct late_results *late, struct wave *wave, const struct inst *inst,
                              uint64_t now);
void late_reveal(struct late_results *late, struct wave *wave, const struct inst *inst,
                 struct register_set hidden);

#endif
