#include "util/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/bits.h"
#include "util/trap.h"

enum { SMALL_ALIGNMENT = 16, VECTOR_ALIGNMENT = 64, LEAST_CHUNK_BYTES = 4096 };

/* Under AddressSanitizer every allocation is a chunk of its own, and the padding around it is
 * poisoned, so that overruns are seen. */
#ifdef GCNSIM_SANITIZE
#include <sanitizer/asan_interface.h>
static const size_t chunk_size = 0;
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
static const size_t chunk_size = 64 * 1024;
#endif

struct arena_chunk {
    struct arena_chunk *next;
    size_t total; /* of it and those that follow */
};

static size_t padding(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static char *add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = calloc(1, sizeof *chunk + VECTOR_ALIGNMENT + size);
    if (!chunk)
        out_of_memory();
    *chunk = (struct arena_chunk){arena->chunks, size + (arena->chunks ? arena->chunks->total : 0)};
    arena->chunks = chunk;
    char *data = (char *)(chunk + 1);
    size_t skip = padding(data, VECTOR_ALIGNMENT);
    ASAN_POISON_MEMORY_REGION(data, skip);
    ASAN_POISON_MEMORY_REGION(data + skip + size, VECTOR_ALIGNMENT - skip);
    return data + skip;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    const bool is_large = size >= chunk_size / 4;
    size_t skip = padding(arena->next, size % VECTOR_ALIGNMENT && !is_large ? SMALL_ALIGNMENT
                                                                            : VECTOR_ALIGNMENT);

    if (is_large && (!chunk_size || size >= arena->left || skip + size >= arena->left))
        return add_chunk(arena, size);
    if (skip + size >= arena->left) {
        /* Most arenas are small and brief, and would spend their time clearing a whole chunk. */
        const size_t so_far = arena->chunks ? arena->chunks->total : 0;
        arena->left = MIN(MAX(so_far, LEAST_CHUNK_BYTES) + size, chunk_size);
        arena->next = add_chunk(arena, arena->left);
        skip = 0;
    }
    char *block = arena->next + skip;
    arena->next = block + size;
    arena->left -= skip + size;
    return block;
}

void *arena_alloc_owner(size_t size, size_t member_offset)
{
    struct arena arena = {0};
    char *owner = arena_alloc(&arena, size);
    memcpy(owner + member_offset, &arena, sizeof arena);
    return owner;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), string, length);
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_strndup(arena, string, strlen(string));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *string = arena_alloc(arena, size);
    va_start(args, format);
    vsnprintf(string, size, format, args);
    va_end(args);
    return string;
}

void arena_free(struct arena *arena)
{
    struct arena_chunk *chunk = arena->chunks;

    *arena = (struct arena){0}; /* first, for it may lie in one of its own chunks */
    while (chunk) {
        struct arena_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}
