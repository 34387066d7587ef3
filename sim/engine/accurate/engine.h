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

#define NEVER (UINT64_MAX >> 8) /* leaves room to pack a number below a cycle */

enum { MAX_WAVE_SLOTS = 10, MAX_SHADER_ENGINES = 4, REPLAY_ENTRIES = 27 };

/* A SIMD issues to each of these at most once in a turn. */
enum unit { UNIT_NONE, UNIT_VALU, UNIT_SCALAR, UNIT_LDS, UNIT_VMEM, UNIT_EXPORT, UNITS };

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

/* What a wave has executed in run-ahead, but has yet to spend the time for. */
struct replay_log {
    struct step *next; /* after all of it; NULL if the wave stopped */
    uint16_t ops;
    uint8_t read, written;
    /* One for each branch and LDS instruction among them. A jump to other code ends the replay log.
     */
    union replay_entry {
        int32_t distance; /* in steps, to the one that came next */
        struct bank_cycles banks;
    } entries[REPLAY_ENTRIES];
};

struct timed_wave {
    /* All that a wave with a replay log needs, kept together for prefetch.h. */
    _Alignas(CACHE_LINE_BYTES) struct launch *launch;
    struct simd *simd;
    struct step *step;   /* the next to be timed */
    uint64_t ready;      /* when nothing but its unit keeps it from acting */
    uint64_t salu_ready; /* when the VALU's scalar results are in */
    uint64_t fetched_line;
    uint64_t asked[2]; /* when it asked for the line after that one, and for the next */
    uint64_t stall_cycles;
    uint64_t vm_end, lds_end; /* of the latest operation in each queue that keeps its order */
    enum action action;
    uint8_t priority;
    struct wave *wave;
    struct replay_log replay;
    struct counter counters[COUNTER_KINDS];

    struct memory_port port; /* wave->port leads here */
    struct timed_group *group;
    struct windows windows;
    struct late_results late;
    struct late_scalar_loads scalar_loads;
    uint64_t parked_at; /* its `ready`, which is NEVER while it waits at a barrier */
    struct wave_event event;
};

struct timed_group {
    struct group *group;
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
    uint64_t first_vgprs; /* as in its step */
    uint8_t action;       /* enum action */
    uint8_t priority;
    bool executes; /* its replay log has run out */
};

struct simd {
    _Alignas(CACHE_LINE_BYTES) struct cu *cu;
    uint32_t index, count;
    uint32_t chosen;     /* the place of the wave that acts next */
    uint32_t used_slots; /* a bit for each */
    uint8_t first_priority;
    /* By priority, then age. */
    uint8_t units[MAX_WAVE_SLOTS];
    uint64_t unit_free[UNITS];
    uint64_t ready[MAX_WAVE_SLOTS];
    struct resident residents[MAX_WAVE_SLOTS];
    uint64_t since, occupied_cycles; /* when it last became empty or occupied; and in all */
};

struct cu {
    uint64_t next[SIMDS_PER_CU]; /* the cycle of each SIMD's next action, or NEVER */
    struct cache *instruction_cache;
    uint32_t index, shared_index;
    uint32_t waves, groups;
    uint32_t next_simd;
    bool used;
    struct server lds_ports[SIMDS_PER_CU / 2], lds_banks, l1;
    struct simd simds[SIMDS_PER_CU];
};

struct launch {
    struct gpu *gpu;
    struct accurate *accurate;
    const struct workload *workload;
    const struct observer *observer; /* never NULL */
    struct error *error;
    bool failed;
    bool watches_ops, checks, prefetches_code;
    /* Its waves may pass data to each other, so they reach beyond their CU in exact order of time.
     */
    bool is_exact;
    uint64_t now;         /* that of the CU that is furthest behind */
    uint64_t burst_start; /* see issue.c */
    struct capacity capacity;
    uint64_t host_state;
    const struct wave *entered; /* whose MODE the host's floating-point state has */

    struct cu *cus;
    struct server *scalar_ports; /* one for each scalar cache */
    struct server export_buses[MAX_SHADER_ENGINES], gds;
    struct trip trip; /* of the memory instruction that is running */
    struct memory_work work;
    struct late_stores *late_stores; /* made on demand */
    uint64_t unit_cycles[UNITS], unit_waits[UNITS];
    uint64_t wave_cycles, stalls[STALL_COUNT];
    uint64_t instructions;
    struct op_memo *memos[RECENT_PLACES];
    struct arena arena;
};

/* The first cycle from `cycle` on in which the SIMD has its turn. */
static inline uint64_t simd_turn(const struct simd *simd, uint64_t cycle)
{
    return cycle + (simd->index - cycle) % ISSUE_CYCLES;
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
void simd_admit(struct simd *simd, struct timed_wave *timed, uint64_t cycle);
void simd_dismiss(struct simd *simd, struct timed_wave *timed);
/* Takes the SIMD's next action, which is not ACTION_LEAVE. */
void simd_issue(struct launch *launch, struct simd *simd);

/* execute.c */

/* Executes the run at the wave's step, which issues at `now`, and perhaps some that follow. The
 * wave's replay log must be empty. */
void execute_from_step(struct timed_wave *timed, uint64_t now);
/* Calls an observer's hook for the wave, if it is not NULL. */
void observe_op(struct timed_wave *timed, const struct op *op,
                void (*hook)(void *context, const struct wave_event *event, const struct op *op));

/* queues.c */

extern const struct memory_port timed_port;

/* Before the handler of a memory instruction that reaches beyond the CU. */
void queues_begin(struct timed_wave *timed, uint64_t now);
/* After that of any memory instruction. Returns the cycle from which its wave can go on. */
uint64_t queues_finish(struct timed_wave *timed, uint64_t now);

/* hang.c */

enum prognosis { PROGNOSIS_UNKNOWN, PROGNOSIS_ENDS, PROGNOSIS_HANGS };

/* Whether some wave will end, or the launch never can, in which case its error is set. `wave` is
 * any that is running. */
enum prognosis launch_prognosis(struct launch *launch, struct wave *wave);

#endif
