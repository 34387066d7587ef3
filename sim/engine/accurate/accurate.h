/* The accurate engine: it runs the handlers in simulated time, over caches that hold data.
 * docs/timing.md describes the model. */
#ifndef SIM_ENGINE_ACCURATE_ACCURATE_H
#define SIM_ENGINE_ACCURATE_ACCURATE_H

#include "sim/core/workload.h"
#include "sim/engine/accurate/observer.h"
#include "sim/timing/statistics.h"

struct accurate *accurate_create(struct gpu *gpu);
void accurate_destroy(struct accurate *accurate);

/* Runs one launch. */
bool accurate_run(struct gpu *gpu, const struct workload *workload, struct error *error);

/* The caches' parts of gpu_cache_action, gpu_write and unmapping. */
void accurate_cache_action(struct accurate *accurate, uint32_t actions);
void accurate_note_write(struct accurate *accurate, uint64_t address, uint64_t size);
void accurate_forget(struct accurate *accurate, uint64_t address, uint64_t size);

/* The fixed-function blocks take work only between these two, and launches of pixel waves may come
 * in between. */
void accurate_open_back_end(struct accurate *accurate);
void accurate_close_back_end(struct accurate *accurate);
struct back_end *accurate_back_end(struct accurate *accurate);

/* Totals over every launch so far; NULL with the fast engine. */
const struct statistics *accurate_statistics(const struct gpu *gpu);

/* With gpu_options.profile, one for each image or other piece of code that has run, in order of
 * first use; NULL past the last. They last as long as the GPU, even if the code is unmapped. */
const struct profile *accurate_profile(const struct gpu *gpu, uint32_t index);

/* Between launches: empties each, which keeps its index. */
void accurate_clear_profiles(struct gpu *gpu);

enum memory_level { LEVEL_MEMORY, LEVEL_L2, LEVEL_VECTOR_L1, LEVEL_SCALAR_CACHE };

/* One place's copy of a cache line. */
struct line_view {
    enum memory_level level;
    uint32_t unit; /* the L2 slice, the CU, or the first of the CUs that share the scalar cache */
    bool is_volatile;
    uint64_t dirty; /* a bit for each byte that the level below has not seen yet */
    uint8_t bytes[CACHE_LINE_BYTES];
};

/* Lists every copy of the line that holds the address, from memory upwards, and returns their
 * number: 0 if it is not mapped. It is meant for an observer's hooks, and disturbs nothing. */
uint32_t accurate_view_line(const struct gpu *gpu, uint64_t address, struct arena *arena,
                            struct line_view **views);

/* How many of the wave's operations each counter of s_waitcnt is waiting for. */
struct wait_counts {
    uint32_t vm, exp, lgkm;
};

/* For an observer's hooks. */
struct wait_counts accurate_wait_counts(const struct wave *wave);

/* What an instruction takes if it never waits: for memory, its unit or another wave. */
uint32_t inst_issue_cycles(const struct target *target, const struct inst *inst);

#endif
