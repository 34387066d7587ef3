/* Advice to the host about large blocks of memory. */
#ifndef UTIL_PAGES_H
#define UTIL_PAGES_H

#include "util/arena.h"

/* Has the arena's next small allocations, up to `size` bytes of them, lie in huge pages if the host
 * gives those. That spares the host's TLB, but only for an arena that will take megabytes. */
void arena_prefer_huge_pages(struct arena *arena, size_t size);

/* Gives the whole pages of a range back to the host. They may then read as zeros. */
void discard_pages(void *start, size_t size);

/* As memcpy, but gives the source's pages back to the host on the way, so that the two never take
 * twice the room. The source, which is in an arena, may then read as zeros. */
void move_and_discard(void *to, const void *from, size_t size);

#endif
