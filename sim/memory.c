#include "sim/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/bits.h"

/* Allocations start above 4 GiB, so that a pointer that lost its high half faults, and have a gap
 * between them, so that an overrun does too. */
#define FIRST_ADDRESS UINT64_C(0x100000000)
#define ADDRESS_LIMIT (UINT64_C(1) << 48)
enum { PAGE_BYTES = 4096, GAP_BYTES = 64 * 1024 };

static uint64_t lines_start(const struct allocation *allocation)
{
    return allocation->address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}

static uint64_t lines_end(const struct allocation *allocation)
{
    return align_up(allocation->address + MAX(allocation->size, 1), CACHE_LINE_BYTES);
}

/* One line more than is addressable, so that host code may read whole vectors at the end. */
static size_t host_size(const struct allocation *allocation)
{
    return lines_end(allocation) - lines_start(allocation) + CACHE_LINE_BYTES;
}

static uint32_t count_at_or_below(const struct memory *memory, uint64_t address)
{
    uint32_t low = 0, high = memory->allocations.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (lines_start(&memory->allocations.items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct allocation *memory_nearest(const struct memory *memory, uint64_t address)
{
    uint32_t below = count_at_or_below(memory, address);
    return below ? &memory->allocations.items[below - 1] : NULL;
}

static const struct allocation *find_overlap(const struct memory *memory,
                                             const struct allocation *wanted)
{
    const struct allocation *last = memory_nearest(memory, lines_end(wanted) - 1);
    return last && lines_end(last) > lines_start(wanted) ? last : NULL;
}

bool memory_map(struct memory *memory, uint64_t address, uint64_t size, const char *name,
                struct error *error)
{
    if (size > ALLOCATION_LIMIT)
        return fail(error, STATUS_BAD_INPUT,
                    "%s needs %" PRIu64 " bytes; one allocation is limited to %" PRIu64 " GiB",
                    name, size, ALLOCATION_LIMIT >> 30);
    if (address >= ADDRESS_LIMIT - size)
        return fail(error, STATUS_BAD_INPUT, "%s at 0x%" PRIx64 " is beyond 48-bit addresses", name,
                    address);

    struct allocation fresh = {.address = address, .size = size};
    const struct allocation *other = find_overlap(memory, &fresh);
    if (other)
        return fail(error, STATUS_BAD_INPUT,
                    "%s at 0x%" PRIx64 " overlaps %s, or shares a 64-byte line with it", name,
                    address, other->name);

    uint8_t *host = mmap(NULL, host_size(&fresh), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (host == MAP_FAILED)
        return fail(error, STATUS_BAD_INPUT, "the host has no room for %s (%" PRIu64 " bytes)",
                    name, size);
    fresh.bytes = host + address % CACHE_LINE_BYTES;
    snprintf(fresh.name, sizeof fresh.name, "%s", name);

    uint32_t place = count_at_or_below(memory, address);
    array_push(&memory->arena, &memory->allocations, fresh);
    struct allocation *slot = &memory->allocations.items[place];
    memmove(slot + 1, slot, (memory->allocations.count - 1 - place) * sizeof fresh);
    *slot = fresh;
    return true;
}

uint64_t memory_allocate(struct memory *memory, uint64_t size, const char *name,
                         struct error *error)
{
    struct allocation wanted = {.address = MAX(memory->next_address, FIRST_ADDRESS),
                                .size = MIN(size, ALLOCATION_LIMIT) + GAP_BYTES};
    for (const struct allocation *mapped; (mapped = find_overlap(memory, &wanted));)
        wanted.address = align_up(lines_end(mapped), PAGE_BYTES) + GAP_BYTES;

    if (!memory_map(memory, wanted.address, size, name, error))
        return 0;
    memory->next_address = align_up(lines_end(&wanted), PAGE_BYTES);
    return wanted.address;
}

uint64_t memory_upload(struct memory *memory, const void *data, uint64_t size, const char *name,
                       struct error *error)
{
    uint64_t address = memory_allocate(memory, size, name, error);
    if (address && size)
        memcpy(memory_bytes(memory, address, size), data, size);
    return address;
}

static void unmap(const struct allocation *allocation)
{
    munmap(allocation->bytes - allocation->address % CACHE_LINE_BYTES, host_size(allocation));
}

void memory_release(struct memory *memory, uint64_t address)
{
    uint32_t after = count_at_or_below(memory, address);
    if (!after || memory->allocations.items[after - 1].address != address)
        return;
    struct allocation *slot = &memory->allocations.items[after - 1];
    unmap(slot);
    memmove(slot, slot + 1, (memory->allocations.count-- - after) * sizeof *slot);
}

void memory_free(struct memory *memory)
{
    array_foreach (allocation, &memory->allocations)
        unmap(allocation);
    arena_free(&memory->arena);
    *memory = (struct memory){0};
}

uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size)
{
    const struct allocation *found = memory_nearest(memory, address);
    return allocation_holds(found, address, size) ? found->bytes + (address - found->address)
                                                  : NULL;
}

uint8_t *memory_line_bytes(const struct memory *memory, uint64_t address, uint64_t size)
{
    const struct allocation *found = memory_nearest(memory, address);
    if (!found || address >= lines_end(found) || size > lines_end(found) - address)
        return NULL;
    return found->bytes + (int64_t)(address - found->address);
}
