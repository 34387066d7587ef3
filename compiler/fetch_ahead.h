/* The instructions of either IR are linked lists that mostly lie in order in memory. A walk over a
 * long shader would wait for the host's DRAM at each one, unless it fetches ahead. */
#ifndef COMPILER_FETCH_AHEAD_H
#define COMPILER_FETCH_AHEAD_H

#include <stdint.h>

/* The direction is 1 or -1. The address need not be valid, so it is computed as an integer. */
static inline void fetch_ahead(const void *inst, intptr_t direction)
{
    enum { DISTANCE = 3072, LINE = 64, LINES = 3 };
    const uintptr_t ahead = (uintptr_t)inst + (uintptr_t)(direction * DISTANCE);
    for (uintptr_t i = 0; i < LINES; i++)
        __builtin_prefetch((const void *)(ahead + i * LINE));
}

#endif
