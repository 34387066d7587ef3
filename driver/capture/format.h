/* The records of a capture, as docs/captures.md describes them. All numbers are little-endian, and
 * no struct has padding. A change of meaning needs a new CAPTURE_VERSION. */
#ifndef DRIVER_CAPTURE_FORMAT_H
#define DRIVER_CAPTURE_FORMAT_H

#include "isa/surface.h"

enum {
    CAPTURE_VERSION = 1,
    MAX_BLOCK_BYTES = 4 << 20, /* of records, before compression */
    CAPTURE_QUEUES = 16,
};

#define MAX_CAPTURE_BUFFER (UINT64_C(1) << 36)

/* Each with its body, and what follows that. */
enum capture_record {
    CAPTURE_CHIP = 1, /* text for target_parse; it comes first */
    CAPTURE_BUFFER,   /* record_range: its number, counted from 0, and size. It holds zeros */
    CAPTURE_FREE,     /* record_range: a buffer's number */
    CAPTURE_MAP,      /* record_map, and a name */
    CAPTURE_UNMAP,    /* record_range: where a mapping starts */
    CAPTURE_BOUND,    /* record_range, for memory_set_bound */
    CAPTURE_WRITE,    /* an address, and bytes within one mapping */
    CAPTURE_GDS,      /* all of it */
    CAPTURE_RING,     /* record_queue, and what ring_save gave */
    CAPTURE_TURN,     /* record_turn, and a name: a submission begins, or goes on after a wait */
    CAPTURE_START,    /* record_start */
    CAPTURE_RUN,      /* record_queue: it runs until it ends or must wait */
    CAPTURE_WAKE,     /* record_wake */
    CAPTURE_YIELD,    /* the turn is over */
    CAPTURE_FRAME,    /* record_frame */
    CAPTURE_RESET,    /* the GPU faulted or hung */
    CAPTURE_END,
};

struct record_header {
    uint32_t kind, size; /* of what follows */
};

struct record_range {
    uint64_t start, size;
};

enum backing { BACKING_BUFFER, BACKING_OWN /* exact to the byte */, BACKING_SPARSE };

struct record_map {
    uint64_t address, size;
    uint64_t buffer, offset; /* with BACKING_BUFFER */
    uint32_t backing, is_read_only;
};

enum queue_kind { QUEUE_GRAPHICS, QUEUE_COMPUTE, QUEUE_SDMA };

struct record_queue {
    uint32_t number, kind;
};

struct record_turn {
    uint64_t submission, launches; /* as in struct launch_place */
};

struct record_start {
    struct record_queue queue;
    uint64_t address, dwords;
};

/* A wait has ended on this value, which the host may have written since the turn began. */
struct record_wake {
    struct record_queue queue;
    uint64_t address, value;
};

/* A picture that the program has presented. Its address is 0 if the GPU cannot see it. */
struct record_frame {
    uint64_t number, address;
    uint32_t width, height, pitch, pixel_bytes;
    uint32_t tiling, has_tile_mode;
    struct tile_mode tile_mode;
};
_Static_assert(sizeof(struct record_frame) == 48, "struct tile_mode is part of the format");

#endif
