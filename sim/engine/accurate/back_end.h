/* The time of a draw's fixed-function blocks: setup, the rasterisers, and the depth and colour back
 * ends with their caches. sim/graphics/timing.c tells them what passes through. */
#ifndef SIM_ENGINE_ACCURATE_BACK_END_H
#define SIM_ENGINE_ACCURATE_BACK_END_H

#include "sim/cache/l2.h"
#include "sim/timing/breakdown.h"

/* The back ends fetch and write 8x8 pixels at once. */
enum { BLOCK_SIDE = 8, BLOCK_PIXELS = BLOCK_SIDE * BLOCK_SIDE };

/* A screen's tiles are spread finely over the shader engines and back ends, so all the units of a
 * kind are one server. */
struct back_end {
    struct l2 *l2;
    const struct target *target;
    uint64_t now;
    struct server units[RESOURCE_COUNT - CAUSE_SETUP]; /* by enum cause, from there */
    uint64_t memory_done;
    bool has_work; /* that no launch has accounted for */

    struct cached_block *blocks; /* made on demand */
    uint64_t pixels_drawn;
    ARRAY(uint64_t) positions; /* pixels_drawn as each of the binned shapes began */
    struct arena *arena;
};

/* Keeps one unit of the kind busy, for quarters of a cycle. */
void back_end_work(struct back_end *back_end, enum cause unit, uint64_t quarters);

/* Announces the binned shapes in the order of drawing. The first is number 0. */
void back_end_add_shape(struct back_end *back_end, uint32_t number, uint64_t pixels);

struct block_access {
    enum cause unit; /* CAUSE_DEPTH or CAUSE_COLOR */
    uint32_t shape;
    uint32_t pixel_bytes; /* of all the targets that share the cache */
    uint64_t address;
    uint32_t lines; /* after compression */
    bool reads, writes;
};

void back_end_access(struct back_end *back_end, const struct block_access *access);

/* When the next pixel wave can start, and when all is done. */
uint64_t back_end_ready(const struct back_end *back_end);
uint64_t back_end_idle(const struct back_end *back_end);

/* Adds the units' busy cycles since the last call, and moves the end to theirs. */
void back_end_collect(struct back_end *back_end, struct usage *usage);

#endif
