/* Huge pages, for memory that is used at random and would overflow the host's TLB. */
#ifndef UTIL_HUGE_H
#define UTIL_HUGE_H

#include "util/arena.h"

/* Has the arena's next small allocations, up to `size` bytes of them, lie in huge pages if the host
 * gives those. It is worth it only for an arena that will take megabytes. */
void arena_prefer_huge_pages(struct arena *arena, size_t size);

#endif
