/* Speculative execution, for hang.c: copies of waves run untimed on the GPU's memory, and an undo
 * log then puts that back. */
#ifndef SIM_ENGINE_ACCURATE_PROBE_H
#define SIM_ENGINE_ACCURATE_PROBE_H

#include "sim/engine/accurate/engine.h"

/* What the accesses of the next ops are noted as. */
enum probe_mark {
    MARK_POLLED = 1,      /* the bytes decide where a wave goes */
    MARK_OVERWRITTEN = 2, /* by whoever might let that wave out */
};

struct probe {
    struct memory_port port; /* first, so that a wave's port leads here */
    struct launch *launch;
    uint32_t marks;
    const struct cu *cu; /* if set, loads see the stale lines in its caches */
    bool is_full;        /* too much has been touched to go on */
    struct error error;  /* of a copy that faulted */

    struct touched_line **table; /* open addressing */
    uint32_t table_size;
    ARRAY(struct touched_line *) lines;
    struct arena arena;
};

void probe_open(struct probe *probe, struct launch *launch);
void probe_close(struct probe *probe);

/* The copy has its own LDS and waves. */
struct group *probe_copy_group(struct probe *probe, const struct group *group);

/* Runs one op, after alu_enter. False if the wave ends or faults, or if the op cannot be undone. */
bool probe_step(struct probe *probe, struct wave *wave);

/* Of the bytes with MARK_POLLED. */
struct polled_summary {
    bool any_overwritten, any_changed;
    bool all_lines_changed;
};

struct polled_summary probe_summarize(const struct probe *probe);

#endif
