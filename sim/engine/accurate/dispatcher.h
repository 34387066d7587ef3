/* The dispatcher: it starts a workload's groups on CUs that have room, and retires them. */
#ifndef SIM_ENGINE_ACCURATE_DISPATCHER_H
#define SIM_ENGINE_ACCURATE_DISPATCHER_H

#include "sim/engine/accurate/engine.h"

struct dispatcher {
    struct launch *launch;
    uint64_t next;    /* the cycle of its next attempt, or NEVER until a wave leaves */
    uint64_t free_at; /* when it will have finished with its last group */
    uint64_t busy_cycles;
    uint64_t first_end; /* of any wave */
    uint32_t next_cu;
    uint64_t with_room[MAX_CUS / 64]; /* a bit for each CU that can take a group */
    struct stream stream;
    struct timed_group *latest; /* of the stream, unless that has retired */
    ARRAY(struct timed_group *) groups, idle;
};

void HOST(dispatcher_init)(struct dispatcher *dispatcher, struct launch *launch, uint64_t now);

/* Makes the attempt that is due. Returns the CU that got a group, or NULL. */
struct cu *HOST(dispatcher_start_group)(struct dispatcher *dispatcher);

/* Takes ACTION_LEAVE. */
void HOST(dispatcher_end_wave)(struct dispatcher *dispatcher, struct timed_wave *timed,
                               uint64_t now);

/* After a fault, adds what the unfinished groups did to the GPU's counts. */
void HOST(dispatcher_abandon)(const struct dispatcher *dispatcher);

#endif
