#include "util/pages.h"

#include <string.h>
#include <sys/mman.h>

#include "util/bits.h"

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, BLOCK_BYTES = 4 * HUGE_PAGE_BYTES };

enum { SLICE_BYTES = 64 * 1024 };

static void add_block(struct page_pool *pool)
{
    char *block = arena_alloc(&pool->arena, BLOCK_BYTES + HUGE_PAGE_BYTES);

    block += -(uintptr_t)block % HUGE_PAGE_BYTES;
    madvise(block, BLOCK_BYTES, MADV_HUGEPAGE);
    array_push(&pool->arena, &pool->blocks, block);
}

static void lend_slice(struct page_pool *pool, struct arena *arena)
{
    if (pool->lent / BLOCK_BYTES == pool->blocks.count)
        add_block(pool);
    char *slice = pool->blocks.items[pool->lent / BLOCK_BYTES] + pool->lent % BLOCK_BYTES;

    if (pool->lent < pool->dirty)
        memset(slice, 0, SLICE_BYTES);
    if (!arena->next || arena->next + arena->left != slice)
        *arena = (struct arena){arena->chunks, slice};
    arena->left += SLICE_BYTES;
    pool->lent += SLICE_BYTES;
}

void page_pool_lend(struct page_pool *pool, struct arena *arena, size_t size)
{
    while (arena->left <= MIN(size, BLOCK_BYTES / 2))
        lend_slice(pool, arena);
}

void page_pool_take_back(struct page_pool *pool)
{
    pool->dirty = MAX(pool->dirty, pool->lent);
    pool->lent = 0;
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
