/* Growable arrays that live in an arena. A zeroed array is empty. Growing moves the items. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <stdint.h>

#include "util/arena.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

#define ARRAY(type)               \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

/* Returns items, or a copy of its first *capacity entries, with room for `wanted`. */
void *array_grow(struct arena *arena, void *items, uint32_t *capacity, uint32_t wanted,
                 size_t item_size);

#define array_reserve(arena, array, wanted)                                                 \
    ((void)((wanted) > (array)->capacity &&                                                 \
            ((array)->items = array_grow(arena, (array)->items, &(array)->capacity, wanted, \
                                         sizeof *(array)->items))))

/* The value must not itself change the array. */
#define array_push(arena, array, ...)                        \
    ((void)(array_reserve(arena, array, (array)->count + 1), \
            (array)->items[(array)->count] = (__VA_ARGS__), (array)->count++))

#define array_pop(array) ((array)->items[--(array)->count])
#define array_last(array) (&(array)->items[(array)->count - 1])

/* Declares `item`, a pointer to each entry in turn. */
#define array_foreach(item, array)                             \
    for (__typeof__((array)->items + 0) item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)

#endif
