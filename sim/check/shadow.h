/* What the checkers remember about a wave and a group, and their entry points. */
#ifndef SIM_CHECK_SHADOW_H
#define SIM_CHECK_SHADOW_H

#include "sim/check/check.h"

/* An operation's hold on some lanes of a register. It lasts until the queue has completed the
 * ticket. */
struct claim {
    const struct op *op;
    uint64_t lanes;
    uint32_t ticket;
    uint8_t queue;
};

/* Branches of divergent code may each load into their own lanes of one register. */
enum { CLAIMS_PER_REGISTER = 3 };

struct register_claims {
    struct claim writers[CLAIMS_PER_REGISTER], readers[CLAIMS_PER_REGISTER];
};

/* Tickets go on rising from one group to the next, so that old claims need no clearing. */
struct wait_shadow {
    uint32_t busy_queues;
    uint32_t claiming_queues; /* those in which a claim may stand */
    bool vccz_unreliable;
    struct tickets {
        uint32_t issued, completed;
    } queues[QUEUE_COUNT];
    struct register_claims *vgprs, *sgprs; /* made for the first claim */
};

/* The last few instructions, of those that may start a hazard. */
struct hazard_shadow {
    uint32_t count;
    struct hazard_start {
        const struct op *op;
        uint32_t wait_states; /* since */
    } starts[MAX_HAZARD_WAIT_STATES];
};

/* It is up to date only after defined_set_flush. */
struct undefined_shadow {
    bool scc;
    bool came_from_lds; /* some undefined value has */
    uint64_t *vgprs;    /* a bit for each lane */
    uint32_t *sgprs;    /* a bit for each bit, because lane masks are built up piecemeal */
    struct register_set recorded; /* those that it has taken over from the defined set */
    struct register_set partial;  /* those of them that are undefined in some idle lane */
};

enum { PENDING_ACCESSES = 8, SEEN_FLAGS = 4 };

/* The last few accesses of one kind. Each lasts until its queue has completed the ticket. */
struct pending_accesses {
    uint32_t count;
    struct pending_access {
        const struct op *op;
        uint64_t start, end;
        uint64_t lanes; /* between memory and LDS: each has a dword, from `start` on */
        uint32_t ticket;
        uint8_t wave;
        bool writes;
    } items[PENDING_ACCESSES];
};

struct order_shadow {
    const struct op *scalar_store;         /* the last that has not been written back, or NULL */
    uint32_t writer;                       /* its number in the release log, or 0 */
    uint32_t last_store;                   /* a ticket */
    uint32_t newest_scalar, newest_vector; /* the last tickets in wave_check's lists */
};

struct wave_check {
    _Alignas(CACHE_LINE_BYTES) struct register_set defined; /* see defined_set.c */
    uint64_t exec;                                          /* for which they are */
    uint32_t allocated_vgprs;
    uint8_t allocated_sgprs;
    uint8_t active_checkers; /* enum checker_bit: what every instruction needs for now */
    bool has_vgpr_shadow, has_sgpr_shadow; /* those parts of `undefined` are filled in */

    struct wait_shadow waits;
    struct order_shadow order;
    struct undefined_shadow undefined;
    struct register_set claimed; /* at least those on which a claim stands */
    struct hazard_shadow hazards;
    struct pending_accesses scalar_accesses, vector_accesses;
};

struct lds_contents {
    bool is_followed;
    bool *defined;    /* for each dword */
    uint32_t leading; /* so many, from the first, are known to be */
};

static inline bool is_within_leading(const struct lds_contents *contents,
                                     const struct lds_footprint *footprint)
{
    return footprint->end <= 4 * contents->leading;
}

/* A write of another CU's that the group has read, and that may have passed a store. */
struct seen_flag {
    const struct op *reader;
    uint64_t dword, pc;
    uint32_t writer, ticket;
    uint32_t invalidates; /* the group's, until then */
};

struct group_check {
    struct lds_watch *lds; /* NULL if no two waves could race */
    struct lds_contents contents;
    struct pending_accesses transfers; /* between memory and LDS */
    struct seen_flag flags[SEEN_FLAGS];
    uint32_t flag_count, invalidates;
    uint32_t most_waves;
    struct arena *arena;
};

void check_waits(struct wave *wave, const struct op *op, const struct check_summary *summary);
void check_flat_reaches_lds(struct wave *wave, const struct op *op);
void check_wait_states(struct wave *wave, const struct op *op, const struct check_summary *summary);
void check_undefined(struct wave *wave, const struct op *op);
void check_alignment(struct wave *wave, const struct op *op);

/* ACO exports v128 for a channel that the shader leaves undefined, whatever the wave's VGPRs. */
static inline bool is_undefined_channel(const struct inst *inst, uint32_t source)
{
    return inst->opcode == OP_exp && inst->src[source].kind == OPERAND_VGPR &&
           inst->src[source].value == 128;
}

static inline void set_checker_active(struct wave_check *check, enum checker_bit checker, bool on)
{
    check->active_checkers =
        (uint8_t)(on ? check->active_checkers | checker : check->active_checkers & ~checker);
}

INLINE void complete_all_but(struct wait_shadow *waits, enum queue queue, uint32_t left)
{
    struct tickets *tickets = &waits->queues[queue];

    tickets->completed = tickets->issued - MIN(tickets->issued - tickets->completed, left);
    waits->busy_queues &= ~((uint32_t)(tickets->completed == tickets->issued) << queue);
}

INLINE void apply_wait(struct wait_shadow *waits, const uint8_t counts[COUNTER_KINDS])
{
    const uint32_t common = 1 << QUEUE_VMEM | 1 << QUEUE_LDS | 1 << QUEUE_UNORDERED;

    if (get_bit(waits->busy_queues, QUEUE_VMEM))
        complete_all_but(waits, QUEUE_VMEM, counts[COUNTER_VM]);
    if (get_bit(waits->busy_queues, QUEUE_LDS))
        complete_all_but(waits, QUEUE_LDS, counts[COUNTER_LGKM]);
    if (get_bit(waits->busy_queues, QUEUE_UNORDERED) && !counts[COUNTER_LGKM])
        complete_all_but(waits, QUEUE_UNORDERED, 0);
    foreach_bit (queue, waits->busy_queues & ~common)
        complete_all_but(waits, queue, counts[counter_of(queue)]);
}

INLINE void issue_ticket(struct wait_shadow *waits, enum queue queue)
{
    waits->queues[queue].issued++;
    waits->busy_queues |= 1u << queue;
}

enum { FEWEST_IN_FLIGHT = 7 }; /* that fill any counter */

/* A wave stalls while a counter is full, so no more than that many are ever in flight. */
INLINE void enqueue(struct wait_shadow *waits, const struct check_summary *summary,
                    enum queue queue)
{
    struct tickets *tickets = &waits->queues[queue];

    issue_ticket(waits, queue);
    if (tickets->issued - tickets->completed > FEWEST_IN_FLIGHT && queue != QUEUE_UNORDERED)
        complete_all_but(waits, queue, summary->counts[counter_of(queue)]);
}

/* rules.c */

/* A number for check_rule, or 0 if the op can break none. */
uint8_t rule_at_risk(const struct op *op);
void check_rule(struct wave *wave, const struct op *op, uint8_t number);
void check_narrow_store(struct wave *wave, const struct op *op, const struct access *access);
void check_scratch_shape(struct wave *wave, const struct op *op, const struct access *access);
void check_launch_state(struct group *group);
void report_quirk(struct wave *wave, const struct op *op, enum finding_kind kind, int32_t lane,
                  enum quirk quirk);

/* resources.c */

/* Sets vgpr_end and sgpr_end. */
void summarise_registers(struct check_summary *summary, const struct op *op);
void check_allocation(struct wave *wave, const struct op *op, struct check_summary *summary);
void check_scratch_bounds(struct wave *wave, const struct op *op, const struct access *access);

/* overtaking.c and release.c */

void check_overtaking(struct wave *wave, const struct op *op, const struct access *access,
                      bool remembers);
void check_lds_transfers(struct wave *wave, const struct op *op, const struct access *access);
void check_release(struct wave *wave, const struct op *op, const struct access *access,
                   struct access_place place);
struct release_log *release_log_create(struct arena *arena);
struct release_log *checker_releases(struct checker *checker);

/* undefined_lds.c */

void lds_contents_start(struct group *group);
void follow_lds_contents(struct wave *wave, const struct op *op, const struct access *access,
                         const struct lds_footprint *footprint);

/* static_hazards.c */

bool result_is_at_risk(const struct target *target, const struct op *op);
bool sources_are_at_risk(const struct target *target, const struct op *op);
bool may_be_overtaken(const struct op *op);
enum cfg_result hazard_reach_of(const struct target *target, const struct op *op);

/* lds_race.c */

struct lds_watch *lds_watch_create(struct arena *arena, uint32_t lds_bytes, uint32_t waves);
void check_lds_race(struct wave *wave, const struct op *op, const struct access *access,
                    const struct lds_footprint *footprint);
/* Orders the LDS accesses that the wave has waited for before whatever other waves do next. */
void publish_lds(const struct wave *wave);
/* After each of the group's waves has. */
void lds_watch_settle(const struct group *group);

/* defined_set.c */

void defined_set_start(struct wave_check *check, const struct group *group);
void defined_set_follow_exec(struct wave *wave);
/* Looks up those registers that are not known, for the EXEC that was last followed. Those that are
 * undefined stay in `wanted`, and make this return false. */
bool defined_set_extend(struct wave *wave, struct register_set *wanted);
/* Before and after an instruction is followed through the undefined_shadow. */
void defined_set_flush(struct wave *wave);
void defined_set_forget(struct wave_check *check, const struct register_set *registers);

/* Whether propagate_valu reads any register but EXEC. */
bool valu_looks_at_values(const struct inst *inst);
void propagate_salu(struct wave *wave, const struct op *op);
void propagate_valu(struct wave *wave, const struct op *op);

enum { REGISTER_NAME_BYTES = 32 };

/* Spells one dword of an operand into `name`, and returns that. */
const char *register_name(const struct wave *wave, struct operand operand, uint32_t dword,
                          char name[REGISTER_NAME_BYTES]);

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
