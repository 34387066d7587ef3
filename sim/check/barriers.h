/* Finds a launch, or a packet, that reads what an earlier launch of the same submission wrote,
 * without the wait or the flush that the chip needs between them. Launches never overlap here, so
 * the values come out right; on a card they may not. Likewise it finds an image read of what a card
 * would hold compressed. Every call takes NULL, and then does nothing. */
#ifndef SIM_CHECK_BARRIERS_H
#define SIM_CHECK_BARRIERS_H

#include "sim/exec/memory/access.h"

struct barriers;

/* The parts of the chip that touch memory. Those up to BLOCK_DEPTH write it, and have a bit each in
 * the masks below. */
enum block {
    BLOCK_GEOMETRY, /* every shader before the rasteriser */
    BLOCK_PIXEL,
    BLOCK_COMPUTE,
    BLOCK_COLOR,
    BLOCK_DEPTH,
    BLOCK_INDICES,
    BLOCK_ARGUMENTS, /* of an indirect draw or dispatch */
    BLOCK_PACKETS,
};

enum {
    WRITING_BLOCKS = BLOCK_DEPTH + 1,
    BLOCKS_OF_TARGETS = 1 << BLOCK_COLOR | 1 << BLOCK_DEPTH,
    BLOCKS_OF_DRAWS = 1 << BLOCK_GEOMETRY | 1 << BLOCK_PIXEL | BLOCKS_OF_TARGETS,
    BLOCKS_OF_LAUNCHES = BLOCKS_OF_DRAWS | 1 << BLOCK_COMPUTE,
};

/* How a card would hold a render target's bytes, which are always plain here. */
enum encoding_bit {
    ENCODING_COMPRESSED = 1 << 0, /* a T# with COMPRESSION_EN can read them */
    ENCODING_CLEARED = 1 << 1,    /* to a colour that is only in the target's registers */
};

/* What a draw does to those bits. Zeros leave the bytes plain. */
struct recoding {
    uint8_t keeps, adds;
};

/* A draw reads each of its targets. */
struct target_use {
    enum block block;
    bool writes;
    struct recoding recoding;
    bool decompresses; /* even if it does not write */
};

struct barriers *barriers_create(struct gpu *gpu);
void barriers_destroy(struct barriers *barriers);

/* Before its ring runs. What other rings and earlier submissions wrote counts as complete. */
void barriers_resume(struct barriers *barriers);

/* What the packets do. Each covers the launches so far. */

void barriers_wait(struct barriers *barriers, uint32_t blocks);
/* The colour and depth caches, in the pipeline's order. */
void barriers_flush(struct barriers *barriers, uint32_t blocks);
/* Of enum cache_action. */
void barriers_cache_action(struct barriers *barriers, uint32_t actions);
/* An event that writes to the address once the blocks are done, and a wait for that. */
void barriers_signal(struct barriers *barriers, uint64_t address, uint32_t blocks);
void barriers_await(struct barriers *barriers, uint64_t address);
/* The ring stood still, so the host may have seen any of its signals. */
void barriers_await_all(struct barriers *barriers);

/* Before each dispatch: whether it may run beside an earlier one, and either has large groups. */
bool barriers_overlaps_large_groups(struct barriers *barriers, bool has_large_groups);

/* Accesses. */

void barriers_access(struct barriers *barriers, struct wave *wave, const struct op *op,
                     const struct access *access);
/* False if the submission has written nowhere near the line. */
bool barriers_may_object(struct barriers *barriers, uint64_t line);
void barriers_read(struct barriers *barriers, enum block reader, uint64_t address, uint64_t size);
/* A packet's own write takes effect in order. */
void barriers_write(struct barriers *barriers, uint64_t address, uint64_t size);
/* For a mask of the bytes of one cache line. */
void barriers_use_target(struct barriers *barriers, const struct target_use *use, uint64_t line,
                         uint64_t bytes);
/* Gives the bytes an encoding, and asks for no wait or flush. */
void barriers_fast_clear(struct barriers *barriers, enum block writer, uint8_t encoding,
                         uint64_t address, uint64_t size);

#endif
