/* The GPU's 48-bit address space: mappings of host memory, with nothing between them. Every call
 * also takes an address that is sign-extended to 64 bits. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "util/array.h"

enum { CACHE_LINE_BYTES = 64, GPU_PAGE_BYTES = 4096, ADDRESS_BITS = 48 };
enum { MAX_SPARE_OBJECTS = 16, MAX_SPARE_BYTES = 32 << 20 };

#define ADDRESS_LIMIT (UINT64_C(1) << ADDRESS_BITS)
#define SIGN_EXTENSION (-ADDRESS_LIMIT)
#define ALLOCATION_LIMIT (UINT64_C(1) << 34)

enum mapping_flag {
    MAPPING_READ_ONLY = 1 << 0,
    /* The host can read a cache line past the end. Without that, an access to the last line, or to
     * an image that reaches it, goes a lane at a time. */
    MAPPING_PADDED = 1 << 1,
    MAPPING_SPARSE = 1 << 2,  /* set by memory_map_sparse */
    MAPPING_BOUNDED = 1 << 3, /* set by memory_set_bound */
};

/* One mapping. Host bytes exist for every whole cache line that it touches. */
struct allocation {
    uint64_t address;
    uint64_t size; /* as far as vector code may go, which reads up to a line beyond */
    uint8_t *bytes;
    uint32_t flags; /* enum mapping_flag */
    uint64_t end;
    struct buffer_object *object; /* NULL if the host memory is someone else's */
    char name[48];
};

/* A zeroed struct memory is empty. Its mappings must not change during a launch. */
struct memory {
    /* By address. One in the upper half is listed again at its sign-extended address. */
    ARRAY(struct allocation) allocations;
    uint64_t next_address;
    /* May be NULL. Hears of each mapped range just before it goes. */
    void (*before_unmap)(void *context, uint64_t address, uint64_t size);
    void *context;
    /* Released, but kept for the next frame: new pages cost ten times as much as clearing old ones.
     */
    struct buffer_object *spares[MAX_SPARE_OBJECTS];
    struct arena arena;
};

/* Drops a sign extension. Other high bits stay, so that such an address is never mapped. */
static inline uint64_t canonical_address(uint64_t address)
{
    return address >= -(ADDRESS_LIMIT / 2) ? address - SIGN_EXTENSION : address;
}

/* Allocations: memory of the simulator's own, exact to the byte. */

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

/* Only the first `size` bytes of the allocation at the address are meant to be written. A store to
 * the rest still happens, as it does on a card, and is a finding. */
void memory_set_bound(struct memory *memory, uint64_t address, uint64_t size);

/* Unmaps the mapping that starts at the address, if any does. 0 stands for none. */
void memory_release(struct memory *memory, uint64_t address);
void memory_free(struct memory *memory);

/* Page tables. Addresses and sizes are whole pages, and whatever was mapped there is replaced. */

/* The host memory stays the caller's, and must last while it is mapped. It may be mapped more than
 * once. */
bool memory_map_host(struct memory *memory, uint64_t address, uint64_t size, void *host,
                     uint32_t flags, const char *name, struct error *error);

/* A partially resident (PRT) range, which reads as zeros and drops stores. */
bool memory_map_sparse(struct memory *memory, uint64_t address, uint64_t size, const char *name,
                       struct error *error);

/* The range may have holes, and parts of mappings. */
bool memory_unmap(struct memory *memory, uint64_t address, uint64_t size, struct error *error);

/* Copies, which may span mappings. They pass by the caches: see gpu_write. Each does nothing and
 * returns false if a byte is unmapped, or is read-only and would be written. */

bool memory_read(const struct memory *memory, uint64_t address, void *data, uint64_t size);
bool memory_write(const struct memory *memory, uint64_t address, const void *data, uint64_t size);
bool memory_can_write(const struct memory *memory, uint64_t address, uint64_t size);

/* As memory_read, but the range may cover all of an allocation's first and last cache lines.
 * Loads are checked so, because compilers widen aligned ones. */
bool memory_load(const struct memory *memory, uint64_t address, void *data, uint64_t size);

/* The host's view of a range. It is NULL unless all is mapped, and is in one piece on the host. */

/* For reading and writing, so NULL for a read-only or sparse range. */
uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size);

const uint8_t *memory_const_bytes(const struct memory *memory, uint64_t address, uint64_t size);

/* Of what memory_load would read in one mapping, which may be read-only. */
uint8_t *memory_line_bytes(const struct memory *memory, uint64_t address, uint64_t size);

/* The last mapping whose first cache line starts at or below the address, or NULL. */
const struct allocation *memory_nearest(const struct memory *memory, uint64_t address);

/* False for NULL. */
static inline bool allocation_holds(const struct allocation *allocation, uint64_t address,
                                    uint64_t size)
{
    return allocation && size <= allocation->size &&
           address - allocation->address <= allocation->size - size;
}

static inline bool allocation_is_writable(const struct allocation *allocation)
{
    return !(allocation->flags & (MAPPING_READ_ONLY | MAPPING_SPARSE));
}

#endif
