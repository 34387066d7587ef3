#include "sim/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/bits.h"
#include "util/trap.h"

/* Allocations start above 4 GiB, so that a pointer that lost its high half faults, and have a gap
 * between them, so that an overrun does too. */
#define FIRST_ADDRESS UINT64_C(0x100000000)
enum { GAP_BYTES = 64 * 1024 };

/* Host memory of our own, which goes with its last mapping. */
struct buffer_object {
    uint8_t *pages;
    size_t size;
    uint32_t mappings;
    bool is_reusable;
};

static uint64_t lines_start(const struct allocation *allocation)
{
    return allocation->address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}

static uint64_t lines_end(const struct allocation *allocation)
{
    return align_up(MAX(allocation->end, allocation->address + 1), CACHE_LINE_BYTES);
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

/* The last mapping that shares a cache line with `wanted`, or NULL. */
static const struct allocation *find_overlap(const struct memory *memory,
                                             const struct allocation *wanted)
{
    const struct allocation *last = memory_nearest(memory, lines_end(wanted) - 1);
    return last && lines_end(last) > lines_start(wanted) ? last : NULL;
}

static void insert_entry(struct memory *memory, struct allocation entry)
{
    uint32_t place = count_at_or_below(memory, entry.address);

    array_push(&memory->arena, &memory->allocations, entry);
    struct allocation *slot = &memory->allocations.items[place];
    memmove(slot + 1, slot, (memory->allocations.count - 1 - place) * sizeof entry);
    *slot = entry;
}

static void remove_entry(struct memory *memory, uint64_t address)
{
    uint32_t after = count_at_or_below(memory, address);
    struct allocation *slot = &memory->allocations.items[after - 1];

    memmove(slot, slot + 1, (memory->allocations.count-- - after) * sizeof *slot);
}

static bool is_in_upper_half(uint64_t address)
{
    return address >= ADDRESS_LIMIT / 2;
}

/* The second entry lets the handlers' fast paths take sign-extended pointers as they come. */
static void add_mapping(struct memory *memory, struct allocation mapping)
{
    const uint64_t size = mapping.end - mapping.address;

    mapping.size = mapping.flags & MAPPING_PADDED ? size : size - CACHE_LINE_BYTES;
    if (mapping.object)
        mapping.object->mappings++;
    insert_entry(memory, mapping);
    if (is_in_upper_half(mapping.address)) {
        mapping.address += SIGN_EXTENSION;
        mapping.end += SIGN_EXTENSION;
        insert_entry(memory, mapping);
    }
}

static void free_object(struct buffer_object *object)
{
    if (object)
        munmap(object->pages, object->size);
    free(object);
}

/* The latest come first, and push out the oldest. */
static void keep_spare(struct memory *memory, struct buffer_object *object)
{
    size_t total = 0;

    for (uint32_t i = 0; i < MAX_SPARE_OBJECTS && object; i++) {
        struct buffer_object *older = memory->spares[i];
        total += object->size;
        memory->spares[i] = total <= MAX_SPARE_BYTES ? object : NULL;
        if (!memory->spares[i])
            free_object(object);
        object = older;
    }
    free_object(object);
}

static void release_object(struct memory *memory, struct buffer_object *object)
{
    if (!object || --object->mappings)
        return;
    if (object->is_reusable)
        keep_spare(memory, object);
    else
        free_object(object);
}

/* Takes the addresses from `start` to `end` out of the mapping, and keeps what is on each side. */
static void cut_mapping(struct memory *memory, struct allocation mapping, uint64_t start,
                        uint64_t end)
{
    struct allocation before = mapping, after = mapping;

    start = MAX(start, mapping.address);
    end = MIN(end, mapping.end);
    if (memory->before_unmap)
        memory->before_unmap(memory->context, start, end - start);
    remove_entry(memory, mapping.address);
    if (is_in_upper_half(mapping.address))
        remove_entry(memory, mapping.address + SIGN_EXTENSION);

    before.end = start;
    after.address = end;
    after.bytes += end - mapping.address;
    if (start > mapping.address)
        add_mapping(memory, before);
    if (end < mapping.end)
        add_mapping(memory, after);
    release_object(memory, mapping.object);
}

static bool check_range(uint64_t address, uint64_t size, const char *name, struct error *error)
{
    return (size < ADDRESS_LIMIT && address < ADDRESS_LIMIT - size) ||
           fail(error, STATUS_BAD_INPUT, "%s at 0x%" PRIx64 " is beyond 48-bit addresses", name,
                address);
}

static struct allocation describe(uint64_t address, uint64_t size, uint32_t flags, const char *name)
{
    struct allocation mapping = {.address = address, .flags = flags, .end = address + size};

    snprintf(mapping.name, sizeof mapping.name, "%s", name);
    return mapping;
}

static struct buffer_object *take_spare(struct memory *memory, size_t size)
{
    for (uint32_t i = 0; i < MAX_SPARE_OBJECTS; i++) {
        struct buffer_object *spare = memory->spares[i];
        if (spare && spare->size == size) {
            memory->spares[i] = NULL;
            memset(spare->pages, 0, size);
            return spare;
        }
    }
    return NULL;
}

static struct buffer_object *new_object(size_t size, bool is_writable)
{
    uint8_t *pages = mmap(NULL, size, PROT_READ | (is_writable ? PROT_WRITE : 0),
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;

    struct buffer_object *object = malloc(sizeof *object);
    if (!object)
        out_of_memory();
    *object = (struct buffer_object){pages, size,
                                     .is_reusable = is_writable && size <= MAX_SPARE_BYTES / 2};
    return object;
}

/* Gives the mapping zeroed, padded host memory. */
static bool create_object(struct memory *memory, struct allocation *mapping, struct error *error)
{
    const size_t size = lines_end(mapping) - lines_start(mapping) + CACHE_LINE_BYTES;
    const bool is_writable = allocation_is_writable(mapping);

    mapping->object = is_writable ? take_spare(memory, size) : NULL;
    if (!mapping->object)
        mapping->object = new_object(size, is_writable);
    if (!mapping->object)
        return fail(error, STATUS_BAD_INPUT, "the host has no room for %s (%" PRIu64 " bytes)",
                    mapping->name, mapping->end - mapping->address);
    mapping->bytes = mapping->object->pages + mapping->address % CACHE_LINE_BYTES;
    mapping->flags |= MAPPING_PADDED;
    return true;
}

bool memory_map(struct memory *memory, uint64_t address, uint64_t size, const char *name,
                struct error *error)
{
    struct allocation fresh = describe(canonical_address(address), size, 0, name);

    if (size > ALLOCATION_LIMIT)
        return fail(error, STATUS_BAD_INPUT,
                    "%s needs %" PRIu64 " bytes; one allocation is limited to %" PRIu64 " GiB",
                    name, size, ALLOCATION_LIMIT >> 30);
    if (!check_range(fresh.address, size, name, error))
        return false;

    const struct allocation *other = find_overlap(memory, &fresh);
    if (other)
        return fail(error, STATUS_BAD_INPUT,
                    "%s at 0x%" PRIx64 " overlaps %s, or shares a 64-byte line with it", name,
                    address, other->name);
    if (!create_object(memory, &fresh, error))
        return false;
    add_mapping(memory, fresh);
    return true;
}

uint64_t memory_allocate(struct memory *memory, uint64_t size, const char *name,
                         struct error *error)
{
    const uint64_t span = MIN(size, ALLOCATION_LIMIT) + GAP_BYTES;
    struct allocation wanted = {.address = MAX(memory->next_address, FIRST_ADDRESS)};

    for (;;) {
        wanted.end = wanted.address + span;
        const struct allocation *mapped = find_overlap(memory, &wanted);
        if (!mapped)
            break;
        wanted.address = align_up(lines_end(mapped), GPU_PAGE_BYTES) + GAP_BYTES;
    }
    if (!memory_map(memory, wanted.address, size, name, error))
        return 0;
    memory->next_address = align_up(lines_end(&wanted), GPU_PAGE_BYTES);
    return wanted.address;
}

uint64_t memory_upload(struct memory *memory, const void *data, uint64_t size, const char *name,
                       struct error *error)
{
    uint64_t address = memory_allocate(memory, size, name, error);
    if (address)
        memory_write(memory, address, data, size);
    return address;
}

void memory_release(struct memory *memory, uint64_t address)
{
    if (!address)
        return;
    address = canonical_address(address);
    const struct allocation *found = memory_nearest(memory, address);
    if (found && found->address == address)
        cut_mapping(memory, *found, address, found->end);
}

void memory_set_bound(struct memory *memory, uint64_t address, uint64_t size)
{
    struct allocation *allocation =
        &memory->allocations.items[count_at_or_below(memory, address) - 1];

    allocation->size = size;
    allocation->flags |= MAPPING_BOUNDED;
}

void memory_free(struct memory *memory)
{
    array_foreach (allocation, &memory->allocations) {
        if (allocation->address < ADDRESS_LIMIT)
            release_object(memory, allocation->object);
    }
    for (uint32_t i = 0; i < MAX_SPARE_OBJECTS; i++)
        free_object(memory->spares[i]);
    arena_free(&memory->arena);
    *memory = (struct memory){0};
}

static bool check_pages(const struct allocation *range, struct error *error)
{
    const uint64_t size = range->end - range->address;

    if (!size || (range->address | size) % GPU_PAGE_BYTES)
        return fail(error, STATUS_BAD_INPUT,
                    "%s (%" PRIu64 " bytes at 0x%" PRIx64 ") is not one or more whole pages",
                    range->name, size, range->address);
    return check_range(range->address, size, range->name, error);
}

static void clear_pages(struct memory *memory, const struct allocation *range)
{
    for (const struct allocation *mapped; (mapped = find_overlap(memory, range));)
        cut_mapping(memory, *mapped, range->address, range->end);
}

bool memory_map_host(struct memory *memory, uint64_t address, uint64_t size, void *host,
                     uint32_t flags, const char *name, struct error *error)
{
    struct allocation fresh = describe(canonical_address(address), size, flags, name);

    if (!check_pages(&fresh, error))
        return false;
    if (!host || (uintptr_t)host % CACHE_LINE_BYTES)
        return fail(error, STATUS_BAD_INPUT, "the host memory of %s is not aligned to 64 bytes",
                    name);
    fresh.bytes = host;
    clear_pages(memory, &fresh);
    add_mapping(memory, fresh);
    return true;
}

/* The host's own zero page stands behind it, so that loads need know nothing of it. */
bool memory_map_sparse(struct memory *memory, uint64_t address, uint64_t size, const char *name,
                       struct error *error)
{
    struct allocation fresh = describe(canonical_address(address), size, MAPPING_SPARSE, name);

    if (!check_pages(&fresh, error) || !create_object(memory, &fresh, error))
        return false;
    clear_pages(memory, &fresh);
    add_mapping(memory, fresh);
    return true;
}

bool memory_unmap(struct memory *memory, uint64_t address, uint64_t size, struct error *error)
{
    const struct allocation range =
        describe(canonical_address(address), size, 0, "the range to unmap");

    if (!check_pages(&range, error))
        return false;
    clear_pages(memory, &range);
    return true;
}

/* The mappings that cover a range without a gap, from `first` to `last`. */
struct cover {
    const struct allocation *first, *last; /* NULL if there is a gap */
    uint8_t *bytes;                        /* NULL unless they adjoin on the host too */
    uint32_t flags;                        /* of any */
};

static struct cover find_cover(const struct memory *memory, uint64_t address, uint64_t size)
{
    address = canonical_address(address);
    const struct allocation *last = memory_nearest(memory, address);
    if (!last || address < last->address || address > last->end || size > ADDRESS_LIMIT)
        return (struct cover){0};

    struct cover cover = {last, last, last->bytes + (address - last->address), last->flags};
    for (; last->end < address + size; cover.last = ++last) {
        if (last == array_last(&memory->allocations) || last[1].address != last->end)
            return (struct cover){0};
        if (last[1].bytes != last->bytes + (last->end - last->address))
            cover.bytes = NULL;
        cover.flags |= last[1].flags;
    }
    return cover;
}

/* The part of a range that lies in one mapping of its cover. */
struct portion {
    uint8_t *bytes;
    uint64_t offset, size; /* in the range */
};

static struct portion portion_in(const struct allocation *mapping, uint64_t address, uint64_t size)
{
    address = canonical_address(address);
    const uint64_t start = MAX(address, mapping->address), end = MIN(address + size, mapping->end);
    return (struct portion){mapping->bytes + (start - mapping->address), start - address,
                            end - start};
}

bool memory_read(const struct memory *memory, uint64_t address, void *data, uint64_t size)
{
    const struct cover cover = find_cover(memory, address, size);

    if (!cover.first || !size)
        return !size;
    for (const struct allocation *mapping = cover.first; mapping <= cover.last; mapping++) {
        const struct portion portion = portion_in(mapping, address, size);
        memcpy((uint8_t *)data + portion.offset, portion.bytes, portion.size);
    }
    return true;
}

static bool takes_stores(struct cover cover)
{
    return cover.first && !(cover.flags & MAPPING_READ_ONLY);
}

bool memory_can_write(const struct memory *memory, uint64_t address, uint64_t size)
{
    return !size || takes_stores(find_cover(memory, address, size));
}

bool memory_write(const struct memory *memory, uint64_t address, const void *data, uint64_t size)
{
    const struct cover cover = find_cover(memory, address, size);

    if (!takes_stores(cover) || !size)
        return !size;
    for (const struct allocation *mapping = cover.first; mapping <= cover.last; mapping++) {
        const struct portion portion = portion_in(mapping, address, size);
        if (allocation_is_writable(mapping))
            memmove(portion.bytes, (const uint8_t *)data + portion.offset, portion.size);
    }
    return true;
}

bool memory_load(const struct memory *memory, uint64_t address, void *data, uint64_t size)
{
    const uint8_t *bytes = memory_line_bytes(memory, address, size);

    if (bytes)
        memcpy(data, bytes, size);
    return bytes || memory_read(memory, address, data, size);
}

uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size)
{
    const struct cover cover = find_cover(memory, address, size);
    return cover.flags & (MAPPING_READ_ONLY | MAPPING_SPARSE) ? NULL : cover.bytes;
}

const uint8_t *memory_const_bytes(const struct memory *memory, uint64_t address, uint64_t size)
{
    return find_cover(memory, address, size).bytes;
}

uint8_t *memory_line_bytes(const struct memory *memory, uint64_t address, uint64_t size)
{
    address = canonical_address(address);
    const struct allocation *found = memory_nearest(memory, address);
    if (!found || address >= lines_end(found) || size > lines_end(found) - address)
        return NULL;
    return found->bytes + (int64_t)(address - found->address);
}
