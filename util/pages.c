#include "util/pages.h"

#include <string.h>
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

void move_and_discard(void *to, const void *from, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        char *source = (char *)from + done;
        step = MIN(HUGE_PAGE_BYTES - (uintptr_t)source % HUGE_PAGE_BYTES, size - done);
        memcpy((char *)to + done, source, step);
        if (step == HUGE_PAGE_BYTES)
            madvise(source, step, MADV_DONTNEED);
    }
}
