/* What the checkers remember about a wave and a group, and their entry points. */
#ifndef SIM_CHECK_SHADOW_H
#define SIM_CHECK_SHADOW_H

#include "isa/hazard.h"
#include "sim/check/check.h"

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
};

/* An operation's hold on a register. It lasts until the queue has completed the ticket. */
struct claim {
    const struct op *op;
    uint32_t ticket;
    uint8_t queue;
};

struct register_claims {
    struct claim writer, reader;
};

/* Tickets go on rising from one group to the next, so that old claims need no clearing. */
struct wait_shadow {
    uint32_t issued[QUEUE_COUNT], completed[QUEUE_COUNT];
    uint32_t busy_queues;
    bool vccz_unreliable;
    struct register_claims *vgprs, *sgprs;
};

struct hazard_shadow {
    uint64_t clock; /* in wait states */
    struct {
        const struct op *op;
        uint64_t end; /* the clock just after it */
    } recent[8];      /* more than MAX_HAZARD_WAIT_STATES, by count */
    uint32_t count;
    uint32_t lately_started; /* at least the hazards of those that are still near */
};

struct undefined_shadow {
    uint64_t *vgprs; /* a bit for each lane */
    uint32_t *sgprs; /* a bit for each bit, because lane masks are built up piecemeal */
    bool scc;
};

enum { LDS_LOG_READS = 64 };

struct lds_read {
    uint64_t lanes;
    uint32_t ticket, bytes;
    uint16_t addresses[WAVE_LANES];
};

struct wave_check {
    struct register_bits settled; /* see settled.c */
    struct wait_shadow waits;
    struct hazard_shadow hazards;
    struct undefined_shadow undefined;
    uint32_t lds_published; /* other waves are ordered after LDS tickets up to this one */
    uint32_t lds_written;   /* the ticket of its last write */
    uint32_t lds_logged, lds_logged_ticket; /* how many reads, and the last one's ticket */
    struct lds_read *lds_log;
    uint32_t allocated_vgprs;
};

struct lds_touch {
    uint32_t ticket;
    uint8_t wave, bytes; /* a bit for each byte of the dword */
};

struct lds_shadow {
    struct lds_touch write, reads[2]; /* the last reads by two different waves */
};

struct group_check {
    struct lds_shadow *lds; /* for each dword; NULL if the group has one wave */
    uint32_t most_waves;
};

void check_waits(struct wave *wave, const struct op *op);
void check_flat_reaches_lds(struct wave *wave, const struct op *op);
void check_wait_states(struct wave *wave, const struct op *op);
void check_undefined(struct wave *wave, const struct op *op);
void check_lds_race(struct wave *wave, const struct op *op, const struct access *access);

/* Brings `settled` up to date for the registers that a checked instruction names. */
void settle_registers(struct wave_check *check, const struct op *op);

/* Whether the instruction can neither break the rules for waits and undefined values, nor change
 * their shadows. */
static inline bool is_settled(const struct wave_check *check, const struct op *op)
{
    uint64_t unsettled = 0;
    for (size_t i = 0; i < COUNT_OF(op->named.words); i++)
        unsettled |= op->named.words[i] & ~check->settled.words[i];
    return op->only_computes && !unsettled && !check->waits.vccz_unreliable;
}

static inline bool claim_stands(const struct wait_shadow *waits, struct claim claim)
{
    return claim.ticket > waits->completed[claim.queue];
}

void propagate_salu(struct wave *wave, const struct op *op);
void propagate_valu(struct wave *wave, const struct op *op);

enum { REGISTER_NAME_BYTES = 32 };

/* Spells one dword of an operand into `name`, and returns that. */
const char *register_name(const struct wave *wave, struct operand operand, uint32_t dword,
                          char name[REGISTER_NAME_BYTES]);

/* Orders the LDS accesses that the wave has waited for before whatever other waves do next. */
void publish_lds(struct wave_check *check);

/* The lanes for which an operand is undefined: all or none, for an SGPR. */
static inline uint64_t undefined_lanes(const struct undefined_shadow *shadow,
                                       struct operand operand)
{
    uint64_t lanes = 0;
    if (operand.kind == OPERAND_VGPR) {
        for (uint32_t i = 0; i < operand.dwords; i++)
            lanes |= shadow->vgprs[operand.value + i];
    } else if (operand.kind == OPERAND_SGPR) {
        for (uint32_t i = 0; i < operand.dwords; i++)
            lanes |= shadow->sgprs[operand.value + i] == UINT32_MAX ? UINT64_MAX : 0;
    }
    return lanes;
}

/* The undefined bits of a scalar operand of one or two dwords. */
static inline uint64_t undefined_bits(const struct undefined_shadow *shadow, struct operand operand)
{
    if (operand.kind != OPERAND_SGPR)
        return 0;
    const uint32_t *bits = &shadow->sgprs[operand.value];
    return bits[0] | (operand.dwords > 1 ? (uint64_t)bits[1] << 32 : 0);
}

/* Sets the undefined bits of a scalar destination. Any that go to EXEC are a finding. */
void set_undefined_bits(struct wave *wave, const struct op *op, struct operand dst, uint64_t bits);

#endif
