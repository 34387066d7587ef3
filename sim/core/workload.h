/* The work of one launch, in a form that either engine can run: streams of workgroups.
 *
 * Streams are independent, and the fast engine gives them to different threads. In a compute grid
 * each group is a stream; in a draw, each screen tile's pixel waves are one. The accurate engine
 * empties the streams in order, and has many groups of a stream running at once. */
#ifndef SIM_CORE_WORKLOAD_H
#define SIM_CORE_WORKLOAD_H

#include "sim/core/wave.h"

struct stream {
    uint64_t index;
    uint64_t groups_started;
    void *data; /* workload.stream_bytes, kept from whatever stream came before */
};

struct workload {
    const struct shader_state *shader;
    uint32_t waves_per_group; /* at most */
    uint64_t stream_count;
    size_t stream_bytes, group_bytes;
    void *context;

    /* Calls group_start and then sets the stage's own registers, LDS and EXEC. Returns false
     * instead if the stream has no more. */
    bool (*next_group)(void *context, struct stream *stream, struct group *group);
    /* Takes a finished group's exports, in the order in which its stream started them. May be
     * NULL. */
    void (*retire_group)(void *context, struct group *group);

    bool uses_floats; /* those two do, and so need the host's own controls */

    struct grid_shape shape;
    /* If that has a size: starts only the first wave of a stream's one group, unless it is partial.
     */
    bool (*start_first_wave)(void *context, uint64_t stream, struct group *group);

    const struct code *code; /* at the entry point; gpu_run sets it in the copy that it hands on */
};

/* The caches stay as the launch leaves them: see gpu_cache_action. */
bool gpu_run(struct gpu *gpu, const struct workload *workload, struct error *error);

/* For executors: leaves a workload to the engine. */
bool gpu_run_engine(struct gpu *gpu, const struct workload *workload, struct error *error);

/* For workloads: readies the first `wave_count` waves at the entry point, with zeroed registers
 * and LDS, the user SGPRs, MODE from RSRC1, and full EXEC. */
void group_start(struct group *group, uint32_t wave_count, uint64_t first_wave_number);

/* For engines: a group that can be started again and again. Its waves take the slots from
 * `first_slot`, below workload_wave_slots. Faults are written to `error`. */
struct group *group_create(struct arena *arena, struct gpu *gpu, const struct workload *workload,
                           uint32_t first_slot, struct error *error);

/* The GPU's, or as many as the scratch ring has room for. */
uint32_t workload_wave_slots(const struct gpu *gpu, const struct workload *workload);

/* For engines: adds a finished or faulted group's work to the counts. */
void group_count(const struct group *group, struct gpu_counts *counts);

#endif
