/* Gives an arena a large block to allocate from. */
#include "util/huge.h"

#include <sys/mman.h>

#include "util/bits.h"

enum { HUGE_PAGE_BYTES = 2 << 20, BLOCK_BYTES = 4 * HUGE_PAGE_BYTES };

void arena_prefer_huge_pages(struct arena *arena, size_t size)
{
    if (arena->left >= size)
        return;
    char *block = arena_alloc(arena, BLOCK_BYTES + HUGE_PAGE_BYTES);
    arena->next = block + -(uintptr_t)block % HUGE_PAGE_BYTES;
    arena->left = BLOCK_BYTES;
    madvise(arena->next, arena->left, MADV_HUGEPAGE);
}
