/* Captures what a GPU is given, as records. Whoever submits tells it of each turn that a submission
 * takes on the GPU, and it finds what the host has changed in memory since the last.
 *
 * Every function does nothing if the writer is NULL. */
#ifndef DRIVER_CAPTURE_WRITER_H
#define DRIVER_CAPTURE_WRITER_H

#include "driver/capture/format.h"
#include "sim/cp/ring.h"
#include "util/file.h"

struct device;

/* Both ends are included, and count from 1. */
struct capture_range {
    uint64_t first, last;
};

/* Takes "N", "N-M" or "N-". NULL stands for everything. */
bool capture_range_parse(const char *text, struct capture_range *range, struct error *error);

struct capture_options {
    struct capture_range frames, submissions;
    void (*send)(void *context, struct bytes records); /* for capture_file_append */
    void *context;
};

/* It takes the GPU's poll hook. */
struct capture_writer *capture_writer_create(const struct device *device,
                                             const struct capture_options *options);
void capture_writer_destroy(struct capture_writer *writer);

/* Host memory that memory_map_host maps, perhaps several times. It starts as zeros, but for what
 * its owner sets. */
struct capture_buffer {
    const uint8_t *bytes;
    uint64_t size;
    bool host_writes; /* if not, only the GPU does; it may become true at any time */
    bool is_foreign;  /* the program's own memory, which it may unmap */
    struct shadow *shadow;
};

/* Says which buffer is behind a mapping of host memory. Without one, the mapping is taken for
 * memory that never changes. */
typedef struct capture_buffer *capture_buffer_finder(const struct allocation *mapping);
void capture_set_finder(struct capture_writer *writer, capture_buffer_finder *finder);

/* Before the buffer's memory goes. */
void capture_forget_buffer(struct capture_writer *writer, struct capture_buffer *buffer);

/* What messages and lists call the turns from now on: "kernel blur". It must last through them. */
void capture_set_name(struct capture_writer *writer, const char *name);

/* A submission of 0 stands for the one after the last. */
void capture_begin_turn(struct capture_writer *writer, struct launch_place place);
void capture_end_turn(struct capture_writer *writer);

/* Within a turn: before ring_start, before ring_run, and once that has said RING_IDLE. SDMA has no
 * ring. */
void capture_start(struct capture_writer *writer, struct record_queue queue,
                   const struct ring *ring, uint64_t address, uint32_t dwords);
void capture_run(struct capture_writer *writer, struct record_queue queue);
void capture_idle(struct capture_writer *writer, struct record_queue queue);

/* After a fault or hang, which ends the capture. */
void capture_reset(struct capture_writer *writer);

/* The program has presented a frame. */
void capture_frame(struct capture_writer *writer, const struct surface *picture);

#endif
