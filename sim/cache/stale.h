/* Finds reads of cached bytes that someone else has overwritten in L2, and names the writer. */
#ifndef SIM_CACHE_STALE_H
#define SIM_CACHE_STALE_H

#include "sim/cache/copies.h"

/* For a hit on a line that differs. */
void stale_check_read(const struct copies *copies, const struct trip *trip,
                      const struct cache *cache, const struct line *line,
                      const struct access *access, struct piece piece);

/* Before an op that may have been rewritten, with the instruction cache that serves its wave. Which
 * version the chip would run is not modelled, so without checkers the wave faults, and this returns
 * false. */
bool stale_check_fetch(const struct copies *copies, const struct cache *cache, struct wave *wave,
                       const struct op *op);

#endif
