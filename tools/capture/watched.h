/* One launch of a replay, watched so that its outputs are known and it can be undone and rerun. */
#ifndef TOOLS_CAPTURE_WATCHED_H
#define TOOLS_CAPTURE_WATCHED_H

#include "driver/capture/replay.h"
#include "sim/engine/accurate/observer.h"

enum { CHUNK_BYTES = 4096 };

enum output_kind { OUTPUT_TARGET, OUTPUT_IMAGE, OUTPUT_BUFFER };

/* A target, or an image or buffer that a shader stored to. */
struct launch_output {
    enum output_kind kind;
    uint64_t address, size; /* a buffer's runs to the end of its mapping */
    uint8_t *bytes;
    uint8_t **old_chunks; /* what each part held before the launch; NULL where nothing was stored */
    bool is_unwritten;    /* it stands for one that only the other side wrote */

    uint64_t declared_size;    /* by a buffer's descriptor, or 0 */
    struct target_image image; /* unless it is a buffer */
    struct surface_layout *layout;
    struct rectangle area; /* that may have changed */
};

/* The lane that made a store. `run` counts the launch's workloads from 0. */
struct store_origin {
    bool is_found;
    enum hardware_stage stage;
    uint32_t run, lane;
    uint64_t wave;
};

struct watched {
    struct replay *replay;
    struct gpu *gpu; /* with the accurate engine */
    ARRAY(struct launch_output *) outputs;
    uint32_t first_outputs; /* how many of them the first run made */
    ARRAY(struct saved_chunk) saved;
    struct query_counters queries;
    uint8_t *gds;
    uint64_t entries[HW_STAGE_COUNT];   /* 0 for a stage that did not run */
    uint32_t code_sums[HW_STAGE_COUNT]; /* checksums */

    const uint8_t *sought; /* a byte of an output, whose last store is to be found; or NULL */
    struct store_origin origin;

    const struct observer *guest;
    uint32_t runs;
    struct arena arena;
};

/* The replay has stopped at a launch, which this runs. */
bool watched_run(struct watched *watched, struct replay *replay, struct gpu *gpu,
                 struct error *error);
void watched_free(struct watched *watched);

/* Undoes the launch and runs it again, under an observer or none. */
bool watched_rerun(struct watched *watched, const struct observer *observer);

/* A bit for each hardware stage whose code is not the same in both. */
uint32_t stages_that_differ(const struct watched launches[2]);

/* An element within one chunk, before the launch and now. */
static inline const uint8_t *output_before(const struct launch_output *output, uint64_t offset)
{
    const uint8_t *chunk = output->old_chunks[offset / CHUNK_BYTES];
    return chunk ? chunk + offset % CHUNK_BYTES : output->bytes + offset;
}

static inline const uint8_t *output_now(const struct launch_output *output, uint64_t offset)
{
    return output->is_unwritten ? output_before(output, offset) : output->bytes + offset;
}

#endif
