/* Advice to the host about large blocks of memory. */
#ifndef UTIL_PAGES_H
#define UTIL_PAGES_H

#include "util/array.h"

/* Huge pages for an arena that takes megabytes again and again. They spare the host's TLB, and
 * reusing them spares its page faults. Zeroed, it is empty; arena_free on its arena ends it. */
struct page_pool {
    ARRAY(char *) blocks;
    size_t lent, dirty; /* bytes from its start: that are in use, and that ever have been */
    struct arena arena;
};

/* Makes sure that the arena's next `size` bytes, or a few MiB of them, come from the pool. */
void page_pool_lend(struct page_pool *pool, struct arena *arena, size_t size);
/* After that arena is freed. */
void page_pool_take_back(struct page_pool *pool);

/* Gives the whole pages of a range back to the host. They may then read as zeros. */
void discard_pages(void *start, size_t size);

/* As memcpy, but gives the source's pages back to the host on the way, so that the two never take
 * twice the room. The source, which is in an arena, may then read as zeros. */
void move_and_discard(void *to, const void *from, size_t size);

#endif
