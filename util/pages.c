#include "util/pages.h"

#include <string.h>
#include <sys/mman.h>

#include "util/bits.h"

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, BLOCK_BYTES = 4 * HUGE_PAGE_BYTES };

void arena_prefer_huge_pages(struct arena *arena, size_t size)
{
    if (arena->left >= size)
        return;
    char *block = arena_alloc(arena, BLOCK_BYTES + HUGE_PAGE_BYTES);
    arena->next = block + -(uintptr_t)block % HUGE_PAGE_BYTES;
    arena->left = BLOCK_BYTES;
    madvise(arena->next, arena->left, MADV_HUGEPAGE);
}

void discard_pages(void *start, size_t size)
{
    size_t skipped = MIN(-(uintptr_t)start % PAGE_BYTES, size);

    madvise((char *)start + skipped, (size - skipped) / PAGE_BYTES * PAGE_BYTES, MADV_DONTNEED);
}

void move_and_discard(void *to, const void *from, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        char *source = (char *)from + done;
        step = MIN(HUGE_PAGE_BYTES - (uintptr_t)source % HUGE_PAGE_BYTES, size - done);
        memcpy((char *)to + done, source, step);
        if (step == HUGE_PAGE_BYTES)
            discard_pages(source, step);
    }
}
