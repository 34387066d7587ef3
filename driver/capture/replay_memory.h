/* The records that change a replay's memory. None is trusted. */
#ifndef DRIVER_CAPTURE_REPLAY_MEMORY_H
#define DRIVER_CAPTURE_REPLAY_MEMORY_H

#include "driver/capture/format.h"
#include "sim/gpu.h"
#include "util/file.h"

/* A capture's pages also hold what the GPU left there. This has a bit for each of their words, in
 * order, which is set if the word changed memory and so came from the host. */
struct host_writes {
    ARRAY(uint64_t) masks;
    struct arena *arena;
};

struct replay_memory {
    struct gpu *gpu;
    ARRAY(struct bytes) buffers; /* by number; one that was freed has no data */
    struct host_writes *noted;   /* these two may be NULL */
    const struct host_writes *obeyed;
    uint32_t next_mask;
    struct arena arena;
};

/* False if the record makes no sense. */
bool replay_memory_apply(struct replay_memory *memory, enum capture_record kind, struct bytes body);
void replay_memory_free(struct replay_memory *memory);

/* Takes a struct off the front of a record, if it is long enough. */
static inline bool record_take(struct bytes *body, void *fields, size_t size)
{
    if (body->size < size)
        return false;
    memcpy(fields, body->data, size);
    *body = (struct bytes){body->data + size, body->size - size};
    return true;
}

/* The rest of a record as a name that is safe to print. */
void record_take_name(struct bytes body, char *name, size_t size);

#endif
