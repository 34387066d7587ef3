/* Finds reads of cached bytes that someone else has overwritten in L2, and names the writer. */
#ifndef SIM_ACCURATE_STALE_H
#define SIM_ACCURATE_STALE_H

#include "sim/accurate/coalesce.h"
#include "sim/accurate/l2.h"

struct stale_watch;

/* `caches` are all that hold data above L2. */
struct stale_watch *stale_watch_create(struct arena *arena, struct cache *caches, uint32_t count,
                                       const struct l2 *l2);

void stale_note_fill(struct stale_watch *watch, const struct cache *cache, uint64_t address);

/* After bytes of a line were written in L2, by way of the cache `through`. */
void stale_note_write(struct stale_watch *watch, const struct trip *trip,
                      const struct cache *through, uint64_t address, uint64_t bytes);

/* For a hit on bytes that line->stale marks. */
void stale_check_read(const struct stale_watch *watch, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, const struct piece *piece);

#endif
