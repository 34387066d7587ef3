/* Finds reads of cached bytes that someone else has overwritten in L2, and names the writer. */
#ifndef SIM_CACHE_STALE_H
#define SIM_CACHE_STALE_H

#include "sim/cache/copies.h"

/* For a hit on a line that has stale bytes. */
void stale_check_read(const struct copies *copies, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, struct piece piece);

#endif
