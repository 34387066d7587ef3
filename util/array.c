#include "util/array.h"

#include <string.h>

#include "util/bits.h"

void *array_grow(struct arena *arena, void *items, uint32_t *capacity, uint32_t wanted,
                 size_t item_size)
{
    uint32_t larger = MAX(MAX(wanted, 4), *capacity * 2);
    void *copy = arena_alloc(arena, larger * item_size);
    if (items)
        memcpy(copy, items, *capacity * item_size);
    *capacity = larger;
    return copy;
}
