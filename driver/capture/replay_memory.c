#include "driver/capture/replay_memory.h"

#include <sys/mman.h>

enum { PADDING_BYTES = GPU_PAGE_BYTES }; /* for MAPPING_PADDED */
enum { WORD_BYTES = 4, MASK_BYTES = 64 * WORD_BYTES };

void record_take_name(struct bytes body, char *name, size_t size)
{
    const size_t length = MIN(body.size, size - 1);

    for (size_t i = 0; i < length; i++)
        name[i] = body.data[i] >= ' ' && body.data[i] <= '~' ? (char)body.data[i] : '?';
    name[length] = '\0';
}

static bool create_buffer(struct replay_memory *memory, struct record_range record)
{
    if (record.start != memory->buffers.count || record.size > MAX_CAPTURE_BUFFER)
        return false;
    const uint8_t *bytes = mmap(NULL, record.size + PADDING_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    array_push(&memory->arena, &memory->buffers, (struct bytes){bytes, record.size});
    return true;
}

static struct bytes *find_buffer(const struct replay_memory *memory, uint64_t number)
{
    return number < memory->buffers.count && memory->buffers.items[number].data
               ? &memory->buffers.items[number]
               : NULL;
}

/* Its mappings go with it. */
static bool free_buffer(struct replay_memory *memory, uint64_t number)
{
    struct memory *space = &memory->gpu->memory;
    struct bytes *buffer = find_buffer(memory, number);

    if (!buffer)
        return false;
    for (uint32_t i = space->allocations.count; i-- > 0;) {
        const struct allocation *mapping = &space->allocations.items[i];
        if (i < space->allocations.count && mapping->address < ADDRESS_LIMIT &&
            (uintptr_t)mapping->bytes - (uintptr_t)buffer->data < buffer->size)
            memory_release(space, mapping->address);
    }
    munmap((void *)buffer->data, buffer->size + PADDING_BYTES);
    buffer->data = NULL;
    return true;
}

static bool map(struct replay_memory *memory, struct bytes body)
{
    struct memory *space = &memory->gpu->memory;
    struct record_map record;
    struct error refusal;
    char name[sizeof space->allocations.items->name];

    if (!record_take(&body, &record, sizeof record) || !record.address ||
        record.address >= ADDRESS_LIMIT)
        return false;
    record_take_name(body, name, sizeof name);
    if (record.backing == BACKING_SPARSE)
        return memory_map_sparse(space, record.address, record.size, name, &refusal);
    if (record.backing == BACKING_OWN)
        return memory_map(space, record.address, record.size, name, &refusal);

    const struct bytes *buffer = find_buffer(memory, record.buffer);
    return record.backing == BACKING_BUFFER && buffer && record.offset <= buffer->size &&
           record.size <= buffer->size - record.offset &&
           memory_map_host(
               space, record.address, record.size, (uint8_t *)buffer->data + record.offset,
               MAPPING_PADDED | (record.is_read_only ? MAPPING_READ_ONLY : 0), name, &refusal);
}

/* The one that holds the whole range, unless it is sparse. */
static const struct allocation *find_mapping(const struct memory *space, uint64_t address,
                                             uint64_t size)
{
    const struct allocation *mapping = memory_nearest(space, address);

    if (!mapping || address >= ADDRESS_LIMIT || address < mapping->address ||
        address > mapping->end || size > mapping->end - address)
        return NULL;
    return mapping->flags & MAPPING_SPARSE ? NULL : mapping;
}

static void write_words(struct replay_memory *memory, uint8_t *to, const uint8_t *from, size_t size)
{
    const struct host_writes *obeyed = memory->obeyed;
    const uint64_t wanted = obeyed && memory->next_mask < obeyed->masks.count
                                ? obeyed->masks.items[memory->next_mask++]
                                : UINT64_MAX;
    uint64_t changed = 0;

    foreach_bit (word, wanted & low_mask(divide_up(size, WORD_BYTES))) {
        const size_t at = word * WORD_BYTES, length = MIN(WORD_BYTES, size - at);
        changed |= (uint64_t)(memcmp(to + at, from + at, length) != 0) << word;
        memcpy(to + at, from + at, length);
    }
    if (memory->noted)
        array_push(memory->noted->arena, &memory->noted->masks, changed);
}

/* As the host does, it passes by the caches and the page's protection. */
static bool write_bytes(struct replay_memory *memory, struct bytes body)
{
    uint64_t address;

    if (!record_take(&body, &address, sizeof address))
        return false;
    const struct allocation *mapping = find_mapping(&memory->gpu->memory, address, body.size);
    if (!mapping)
        return false;
    uint8_t *place = mapping->bytes + (address - mapping->address);
    if (!memory->noted && !memory->obeyed)
        return memcpy(place, body.data, body.size);
    for (size_t at = 0; at < body.size; at += MASK_BYTES)
        write_words(memory, place + at, body.data + at, MIN(MASK_BYTES, body.size - at));
    return true;
}

static bool set_bound(struct memory *space, struct record_range record)
{
    const struct allocation *mapping = find_mapping(space, record.start, record.size);

    if (!mapping || mapping->address != record.start)
        return false;
    memory_set_bound(space, record.start, record.size);
    return true;
}

bool replay_memory_apply(struct replay_memory *memory, enum capture_record kind, struct bytes body)
{
    struct memory *space = &memory->gpu->memory;
    struct record_range range;

    if (kind == CAPTURE_MAP)
        return map(memory, body);
    if (kind == CAPTURE_WRITE)
        return write_bytes(memory, body);
    if (kind == CAPTURE_GDS)
        return record_take(&body, memory->gpu->gds, GDS_BYTES);
    if (!record_take(&body, &range, sizeof range))
        return false;
    switch (kind) {
    case CAPTURE_BUFFER:
        return create_buffer(memory, range);
    case CAPTURE_FREE:
        return free_buffer(memory, range.start);
    case CAPTURE_UNMAP:
        memory_release(space, range.start);
        return true;
    default:
        return kind == CAPTURE_BOUND && set_bound(space, range);
    }
}

void replay_memory_free(struct replay_memory *memory)
{
    struct memory *space = &memory->gpu->memory;

    while (space->allocations.count)
        memory_release(space, array_last(&space->allocations)->address);
    for (uint32_t number = 0; number < memory->buffers.count; number++)
        free_buffer(memory, number);
    arena_free(&memory->arena);
}
