/* Objects that live in an arena of their own, so that arena_free on that member ends them. */
#ifndef UTIL_OWNER_H
#define UTIL_OWNER_H

#include "util/arena.h"

static inline void *arena_alloc_owner(size_t size, size_t member_offset)
{
    struct arena arena = {0};
    char *owner = arena_alloc(&arena, size);
    *(struct arena *)(owner + member_offset) = arena;
    return owner;
}

/* A zeroed `type` whose `member` is the arena that holds it. */
#define arena_new_owner(type, member) \
    ((type *)arena_alloc_owner(sizeof(type), offsetof(type, member)))

#endif
