/* The checkers' work for each instruction. All that correct code mostly needs is inline. */
#ifndef SIM_CHECK_CHECK_OP_H
#define SIM_CHECK_CHECK_OP_H

#include "sim/check/shadow.h"
#include "util/tags.h"

/* As check_op, in any case. */
uint32_t check_op_in_full(struct wave *wave, const struct op *op, struct check_summary *summary);

INLINE bool sources_are_defined(const struct wave *wave, const struct check_summary *summary)
{
    return covers_6_qwords(wave->check->defined.words, summary->reads.words) &&
           !(wave->mode & MODE_GPR_IDX_EN);
}

INLINE void define_results(struct wave_check *check, const struct check_summary *summary)
{
    _Static_assert(REGISTER_SET_WORDS == 6, "the size of the operations on sets");
    unite_6_qwords(check->defined.words, summary->writes.words);
}

INLINE bool fits_allocation(const struct wave_check *check, const struct check_summary *summary)
{
    return summary->vgpr_end <= check->allocated_vgprs &&
           summary->sgpr_end <= check->allocated_sgprs;
}

/* Just before a valid op's handler. Returns how many ops, from this one on, that has checked. */
INLINE uint32_t check_op(struct wave *wave, const struct op *op, struct check_summary *summary)
{
    struct wave_check *check = wave->check;

    if (wave_exec(wave) != check->exec)
        defined_set_follow_exec(wave);
    if ((summary->checkers & ~CHECKER_QUEUES) | check->active_checkers ||
        !fits_allocation(check, summary) || !sources_are_defined(wave, summary))
        return check_op_in_full(wave, op, summary);
    define_results(check, summary);
    if (summary->has_wait)
        apply_wait(&check->waits, summary->least_counts);
    else if (summary->checkers)
        enqueue(&check->waits, summary, summary->queue);
    return summary->length;
}

/* Whether check_op may come before the ALU ops that precede this one have run, if none of them
 * changes EXEC or MODE. */
INLINE bool can_check_early(const struct wave *wave, const struct check_summary *summary)
{
    if ((summary->checkers & ~CHECKER_VALUES) | wave->check->active_checkers ||
        wave->mode & MODE_GPR_IDX_EN)
        return false;
    return !summary->looks_at_values || (!summary->checkers && sources_are_defined(wave, summary));
}

/* Whether a scalar load that hits has nothing for check_global_access. */
INLINE bool scalar_load_is_plain(const struct wave *wave, const struct op *op,
                                 const struct check_summary *summary)
{
    const struct wave_check *check = wave->check;

    return !summary->may_be_overtaken &&
           check->order.newest_vector <= check->waits.queues[QUEUE_VMEM].completed &&
           !(op->code->reads_coherently && wave->group->check->flag_count);
}

/* Likewise for a vector access. */
INLINE bool vector_access_is_plain(const struct wave *wave, const struct op *op,
                                   const struct access *access, const struct check_summary *summary)
{
    const struct wave_check *check = wave->check;

    return !(access->policy.is_scratch | summary->may_be_overtaken | op->code->reads_coherently) &&
           (access->kind == ACCESS_LOAD || access->bytes >= 4) &&
           check->order.newest_scalar <= check->waits.queues[QUEUE_UNORDERED].completed;
}

#endif
