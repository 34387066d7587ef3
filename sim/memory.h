/* The GPU's address space: allocations backed by host memory, with nothing between them. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "util/array.h"

enum { CACHE_LINE_BYTES = 64 };

#define ALLOCATION_LIMIT (UINT64_C(1) << 34)

/* Host bytes exist for every whole cache line that the allocation touches. */
struct allocation {
    uint64_t address, size;
    uint8_t *bytes;
    char name[48];
};

/* A zeroed struct memory is empty. It must not change during a launch. */
struct memory {
    ARRAY(struct allocation) allocations; /* by address */
    uint64_t next_address;
    struct arena arena;
};

/* Returns the address of `size` zero bytes, aligned to a page, or 0. Untouched pages cost nothing.
 */
uint64_t memory_allocate(struct memory *memory, uint64_t size, const char *name,
                         struct error *error);

/* Likewise, filled from `data`. */
uint64_t memory_upload(struct memory *memory, const void *data, uint64_t size, const char *name,
                       struct error *error);

/* Likewise at a chosen address. Two allocations cannot share a cache line. */
bool memory_map(struct memory *memory, uint64_t address, uint64_t size, const char *name,
                struct error *error);

void memory_release(struct memory *memory, uint64_t address);
void memory_free(struct memory *memory);

/* The last allocation whose first cache line starts at or below the address, or NULL. */
const struct allocation *memory_nearest(const struct memory *memory, uint64_t address);

/* False for NULL. */
static inline bool allocation_holds(const struct allocation *allocation, uint64_t address,
                                    uint64_t size)
{
    return allocation && size <= allocation->size &&
           address - allocation->address <= allocation->size - size;
}

/* The host's view of the range, or NULL unless one allocation holds all of it. */
uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size);

/* As memory_bytes, but the range may cover all of the allocation's first and last cache lines.
 * Loads are checked so, because compilers widen aligned ones. */
uint8_t *memory_line_bytes(const struct memory *memory, uint64_t address, uint64_t size);

#endif
