/* Memory that is freed all at once. A zeroed struct arena is empty and ready.
 * Lack of host memory ends the whole operation (util/trap.h), so check sizes that come from users
 * before allocating. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stddef.h>

#include "util/error.h"

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for any type up to a host vector: to 64 bytes if size is a multiple of 64. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *string);
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Frees everything and leaves the arena empty. */
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

/* A zeroed `type` that lives in an arena of its own, its `member`: arena_free on that ends it. */
#define arena_new_owner(type, member) \
    ((type *)arena_alloc_owner(sizeof(type), offsetof(type, member)))
void *arena_alloc_owner(size_t size, size_t member_offset);

#endif
