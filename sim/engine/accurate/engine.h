/* The accurate engine's own state: CUs, SIMDs and the waves in their slots.
 *
 * It is event-driven. Each wave knows the cycle from which it can take its next action, each SIMD
 * which of its waves comes first, and schedule.c turns to the CU that is furthest behind. */
#ifndef SIM_ENGINE_ACCURATE_ENGINE_H
#define SIM_ENGINE_ACCURATE_ENGINE_H

#include "sim/cache/hierarchy.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/accurate/back_end.h"
#include "sim/engine/accurate/banks.h"
#include "sim/engine/accurate/counter.h"
#include "sim/engine/accurate/hazard_window.h"
#include "sim/engine/accurate/late_effects.h"
#include "sim/engine/accurate/occupancy.h"
#include "sim/engine/accurate/op_timing.h"
#include "sim/engine/accurate/pending_loads.h"
#include "sim/engine/accurate/profile.h"
#include "sim/timing/overlap.h"
#include "util/pages.h"

#define NEVER (UINT64_MAX >> 9) /* leaves room to pack a number below a cycle */

enum { MAX_CUS = 128, MAX_WAVE_SLOTS = 10, MAX_SHADER_ENGINES = 4, REPLAY_ENTRIES = 44 };

/* What the CUs of one scalar cache and one instruction cache have in common. */
struct shared_by_cus {
    struct server scalar_port;
    /* For each set of the instruction cache: 1 + its most recently used line, if that has long
     * since arrived. */
    uint64_t newest_code[MOST_CACHE_SETS];
};

/* What lasts from launch to launch. */
struct accurate {
    struct gpu *gpu;
    struct latencies latencies;
    struct hierarchy hierarchy;
    struct statistics statistics;
    uint64_t longest_launch;
    struct overlap overlap;
    struct back_end back_end;
    uint64_t back_end_start;
    struct profiles profiles;
    struct lds_shapes lds_shapes;
    struct cu *cus; /* all are idle between launches */
    struct shared_by_cus *shared;
    struct page_pool pool; /* for launches' waves */
    struct arena arena;
};

/* What the accesses of the memory instruction that is running add up to. */
struct memory_work {
    struct bank_cycles banks;
    uint32_t l1_cycles, scalar_dwords;
    uint32_t texel_bytes; /* of a sample */
    bool formats;
};

/* Enough of the first access of an LDS pair to work out the second. */
struct noted_access {
    uint64_t lanes;
    uint32_t address; /* of the first of them */
    struct lds_footprint footprint;
};

/* One for each branch and LDS instruction that a wave has executed in run-ahead, but has yet to
 * spend the time for. A jump to other code ends the log. */
union replay_entry {
    int32_t distance; /* in steps, to the one that came next */
    struct bank_cycles banks;
};

/* In order of how often it is needed, for the host's caches: see prefetch.h. */
struct timed_wave {
    _Alignas(CACHE_LINE_BYTES) struct step *step; /* the next to be timed */
    uint64_t ready;                               /* when nothing but its units keeps it waiting */
    uint64_t salu_ready;                          /* when the VALU's scalar results are in */
    uint64_t fetched_line;
    /* When it came to that line, and to the one before; or the same again if it jumped there. */
    uint64_t entered, entered_before;
    struct step *after;    /* all the ops ahead; NULL if the wave stopped */
    uint16_t ops_ahead;    /* executed, but not timed */
    uint8_t read, written; /* places in `log` */
    uint8_t action;        /* enum action */
    uint8_t priority;
    uint8_t turn;            /* its SIMD's index */
    bool is_at_barrier : 1;  /* if it has stopped */
    bool has_old_values : 1; /* in `late` or `windows` */

    struct counter counters[COUNTER_KINDS];
    uint64_t lds_end; /* of the latest operation in that queue, which keeps its order */
    struct wave *wave;
    struct cu *cu;
    struct simd *simd;
    struct timed_group *group;
    const struct host_range *recent; /* its group's */
    union replay_entry log[REPLAY_ENTRIES];

    struct launch *launch;
    uint64_t stall_cycles; /* only if is_detailed */
    struct windows windows;
    struct late_results late;
    uint64_t parked_at; /* its `ready`, which is NEVER while it waits at a barrier */
    struct wave_event event;
    struct late_scalar_loads scalar_loads;
};

struct timed_group {
    _Alignas(CACHE_LINE_BYTES) struct group *group;
    const void *data, *exports, *export_slots; /* the group's and its first wave's, to prefetch */
    struct timed_wave *waves;
    struct cu *cu;
    uint32_t running;      /* waves that have not ended */
    uint32_t at_barrier;   /* of those */
    uint32_t resident;     /* waves that still hold a slot */
    uint64_t last_arrival; /* at the barrier */
    uint64_t acquired;     /* as in struct trip */
    /* Its neighbours among the stream's groups that have yet to retire. */
    struct timed_group *earlier, *later;
    ARRAY(struct lds_transfer) transfers;
};

/* A wave in a SIMD, with enough to prefetch all of it without a look at any. */
struct resident {
    _Alignas(CACHE_LINE_BYTES) struct timed_wave *timed;
    const void *wave, *sgpr, *vgpr, *check;
    const void *recent;   /* the first host_range that it needs, or as it leaves its timed_group */
    uint64_t first_vgprs; /* as in its step */
    uint8_t action;       /* enum action */
    uint8_t priority;
    bool executes; /* its replay log has run out */
};

struct simd {
    _Alignas(CACHE_LINE_BYTES) struct cu *cu;
    uint64_t *next; /* its place in cu.next */
    uint32_t index, count;
    uint32_t used_slots; /* a bit for each */
    uint8_t first_priority;
    /* By priority, then age. */
    uint8_t units[MAX_WAVE_SLOTS];
    uint64_t unit_free[UNITS];
    uint64_t ready[MAX_WAVE_SLOTS];
    uint64_t since, occupied_cycles; /* when it last became empty or occupied; and in all */
    struct resident residents[MAX_WAVE_SLOTS];
};

struct cu {
    uint64_t next[SIMDS_PER_CU]; /* the turn of each SIMD's next action */
    struct cache *instruction_cache, *scalar_cache;
    uint64_t *newest_code;
    struct server *scalar_port;
    uint32_t index, shared_index;
    uint32_t waves, groups;
    uint32_t next_simd;
    bool used;
    struct server lds_ports[SIMDS_PER_CU / 2], lds_banks, l1;
    struct simd simds[SIMDS_PER_CU];
};

struct launch {
    struct memory_port port;    /* first, so that a wave's port leads here */
    struct timed_wave *running; /* whose handlers were called last */
    struct gpu *gpu;
    struct accurate *accurate;
    const struct workload *workload;
    const struct observer *observer; /* never NULL */
    struct error *error;
    bool failed;
    bool is_detailed; /* for a profile, or an observer that sees waves */
    bool watches_ops, checks, profiles, prefetches_code;
    bool is_compute;
    bool is_crowded;    /* its waves overflow the host's nearer caches */
    bool has_transfers; /* some group has had a load to LDS */
    /* Its waves may pass data to each other, so they reach beyond their CU in exact order of time.
     */
    bool is_exact;
    uint64_t now;         /* that of the CU that is furthest behind */
    uint64_t burst_start; /* see issue.c */
    struct capacity capacity;
    uint64_t host_state;
    const struct wave *entered; /* whose MODE the host's floating-point state has */

    struct cu *cus;
    struct server export_buses[MAX_SHADER_ENGINES], gds;
    struct trip trip; /* of the memory instruction that is running */
    struct memory_work work;
    struct noted_access last_shared;
    struct latencies latencies;
    uint64_t last_scalar_arrival;    /* of any load that a store could overtake */
    struct late_stores *late_stores; /* made on demand */
    uint64_t unit_cycles[UNITS], unit_waits[UNITS];
    uint64_t wave_cycles, stalls[STALL_COUNT]; /* but for STALL_UNIT */
    uint64_t fetch_hits;
    uint64_t instructions, step_limit;
    uint64_t next_check; /* the count of instructions at which cu_run returns to the schedule */
    struct op_memo *memos[RECENT_PLACES];
    struct arena arena;
};

/* The first cycle from `cycle` on in which the SIMD with that index has its turn. */
static inline uint64_t simd_turn(uint32_t index, uint64_t cycle)
{
    return cycle + (index - cycle) % ISSUE_CYCLES;
}

/* A turn packs an action's cycle, or NEVER, with its SIMD and its wave's place there. The least
 * comes first. */
enum { PLACE_BITS = 4, TURN_SHIFT = PLACE_BITS + 2 };

static inline uint64_t turn_of(uint64_t cycle, uint32_t simd, uint32_t place)
{
    return cycle << TURN_SHIFT | simd << PLACE_BITS | place;
}

static inline uint64_t turn_cycle(uint64_t turn)
{
    return turn >> TURN_SHIFT;
}

static inline uint32_t turn_simd(uint64_t turn)
{
    return (turn >> PLACE_BITS) % SIMDS_PER_CU;
}

static inline uint32_t turn_place(uint64_t turn)
{
    return turn % (1 << PLACE_BITS);
}

INLINE uint64_t first_turn(const struct cu *cu)
{
    return MIN(MIN(cu->next[0], cu->next[1]), MIN(cu->next[2], cu->next[3]));
}

INLINE struct resident *turn_resident(struct cu *cu, uint64_t turn)
{
    return &cu->simds[turn_simd(turn)].residents[turn_place(turn)];
}

/* Before a call to anything but a handler that may compute with floats. */
static inline void leave_handlers(struct launch *launch)
{
    if (launch->entered)
        alu_restore_host_state(launch->host_state);
    launch->entered = NULL;
}

/* accurate.c */

/* The command processor is busy for so long. */
void accurate_spend(struct accurate *accurate, uint64_t cycles);

/* issue.c */

/* Gives a started wave a slot, from which it can fetch at `cycle`. */
void HOST(simd_admit)(struct launch *launch, struct simd *simd, struct timed_wave *timed,
                      uint64_t cycle);
void HOST(simd_dismiss)(struct simd *simd, struct timed_wave *timed);
/* Takes the CU's actions up to the last cycle, or only up to `horizon`, the other CUs' time, for
 * those that need exact order. It stops early at ACTION_LEAVE, at next_check or at a fault. Returns
 * the turn that it stopped at. */
uint64_t HOST(cu_run)(struct launch *launch, struct cu *cu, uint64_t horizon, uint64_t last);

/* port.c */

extern const struct memory_port HOST(timed_port);

/* queues.c */

/* These are for the instruction at the wave's step, and return the cycle from which the wave can go
 * on. The first two execute it as well. */
uint64_t HOST(issue_vector)(struct launch *launch, struct timed_wave *timed, uint64_t now);
uint64_t HOST(issue_scalar_or_gds)(struct launch *launch, struct timed_wave *timed, uint64_t now);
uint64_t HOST(replay_lds)(struct launch *launch, struct timed_wave *timed, uint64_t now);
uint64_t HOST(replay_export)(struct launch *launch, struct timed_wave *timed, uint64_t now);

/* hang.c */

enum prognosis { PROGNOSIS_UNKNOWN, PROGNOSIS_ENDS, PROGNOSIS_HANGS };

/* Whether some wave will end, or the launch never can, in which case its error is set. `wave` is
 * any that is running. */
enum prognosis launch_prognosis(struct launch *launch, struct wave *wave);

#endif
