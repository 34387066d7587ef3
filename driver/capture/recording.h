/* What the two halves of the writer share. */
#ifndef DRIVER_CAPTURE_RECORDING_H
#define DRIVER_CAPTURE_RECORDING_H

#include "driver/capture/writer.h"
#include "util/text.h"

/* A mapping as the capture has it. */
struct recorded_mapping {
    struct record_map record;
    const uint8_t *bytes;
    uint64_t bound;                /* UINT64_MAX without one */
    struct capture_buffer *buffer; /* good only in the turn that found it, unless it is `own` */
    struct capture_buffer *own;    /* for memory that no finder knows; freed with the mapping */
};

struct mapping_list {
    struct recorded_mapping *items;
    uint32_t count, capacity;
};

enum recording_state { BEFORE_RANGE, IN_RANGE, AFTER_RANGE };

struct capture_writer {
    const struct device *device;
    struct capture_options options;
    capture_buffer_finder *finder;
    const char *name;

    enum recording_state state;
    uint64_t submission, frames; /* the last so far */
    uint32_t open_queues;        /* a bit for each that is within a buffer */
    uint32_t waiting_queues;     /* and for each whose last poll failed */
    struct record_queue running;
    uint32_t known_queues; /* and for each whose ring the capture has */

    struct mapping_list mappings, spare; /* by address */
    uint64_t buffer_count;
    struct text records; /* that are yet to be sent */
    struct arena arena;
};

/* Returns where the `extra` bytes after the body go. */
uint8_t *recording_add(struct capture_writer *writer, enum capture_record kind, const void *body,
                       size_t size, size_t extra);

/* writer_memory.c */
void recording_update_memory(struct capture_writer *writer); /* as a turn begins */
void recording_note_results(struct capture_writer *writer);  /* as it ends */
void recording_free_memory(struct capture_writer *writer);

#endif
