/* The queues in which memory and export instructions are in flight, and the registers that they
 * hold meanwhile. */
#ifndef SIM_CHECK_QUEUE_H
#define SIM_CHECK_QUEUE_H

#include "isa/fields.h"
#include "isa/hazard.h"

/* Operations complete in order within a queue. Several queues share each hardware counter. */
enum queue {
    QUEUE_VMEM,
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_UNORDERED, /* scalar memory, and FLAT that reaches LDS: only lgkmcnt(0) is safe */
    QUEUE_COLOR_EXPORT,
    QUEUE_POSITION_EXPORT,
    QUEUE_PARAMETER_EXPORT,
    QUEUE_STORE_DATA, /* of GDS, and of gfx6's vector stores */
    QUEUE_COUNT,
    QUEUE_NONE = QUEUE_COUNT,
};

enum counter_kind { COUNTER_VM, COUNTER_LGKM, COUNTER_EXP, COUNTER_KINDS };

static inline enum counter_kind counter_of(enum queue queue)
{
    if (queue == QUEUE_VMEM)
        return COUNTER_VM;
    return queue >= QUEUE_COLOR_EXPORT ? COUNTER_EXP : COUNTER_LGKM;
}

static inline uint32_t count_for(struct waitcnt counts, enum counter_kind kind)
{
    const uint32_t by_counter[] = {counts.vm, counts.lgkm, counts.exp};
    return by_counter[kind];
}

/* The L1 invalidates are the vector memory instructions that vmcnt does not count. */
static inline bool inst_is_invalidate(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format == FORMAT_MUBUF && !opcode_info(inst->opcode)->bytes;
}

/* A result may follow another into the same register if both come from one ordered queue. */
static inline bool results_keep_order(enum queue first, enum queue then)
{
    return first == then && first != QUEUE_UNORDERED;
}

/* Although vmcnt counts them in order, results that were sampled and others pass each other. */
static inline bool takes_same_path(const struct inst *first, const struct inst *then)
{
    return !((opcode_info(first->opcode)->access ^ opcode_info(then->opcode)->access) &
             ACCESS_SAMPLER);
}

/* QUEUE_NONE if the instruction completes at once. */
enum queue queue_of(const struct inst *inst);

/* Exports and GDS read their registers and EXEC late; so do gfx6's stores, their data. Returns the
 * queue that tells when they have, or QUEUE_NONE. */
enum queue late_read_queue_of(const struct target *target, const struct inst *inst);

/* For an instruction that has a late_read_queue_of. */
struct register_list registers_read_late(const struct inst *inst);

#endif
