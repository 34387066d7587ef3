/* Each client's address space. The GPU has the mappings of the one that submitted last. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "frontend/drm/node.h"

#define RESERVED_BYTES (UINT64_C(2) << 20)
#define LEGACY_SPACE (UINT64_C(128) << 30)

static struct client *bound;

struct address_range vm_low_range(void)
{
    return (struct address_range){RESERVED_BYTES, vm_kernel_address()};
}

struct address_range vm_high_range(void)
{
    if (node.target->gfx < GFX9)
        return (struct address_range){0};
    return (struct address_range){-(ADDRESS_LIMIT / 2), -RESERVED_BYTES};
}

uint64_t vm_kernel_address(void)
{
    return (node.target->gfx < GFX9 ? LEGACY_SPACE : ADDRESS_LIMIT / 2) - RESERVED_BYTES;
}

/* The ranges have been checked, so the GPU refuses none of these. */
static void map_on_gpu(const struct mapping *mapping)
{
    const struct buffer *buffer = mapping->buffer;
    struct memory *memory = &node.gpu->memory;
    struct error error;
    char name[32];
    bool mapped;

    if (buffer) {
        const bool writable = mapping->flags & AMDGPU_VM_PAGE_WRITEABLE && !buffer->is_read_only;
        snprintf(name, sizeof name, "buffer object %u", mapping->handle);
        mapped = memory_map_host(
            memory, mapping->address, mapping->size, buffer->bytes + mapping->offset,
            (writable ? 0 : MAPPING_READ_ONLY) | (buffer->is_user_memory ? 0 : MAPPING_PADDED),
            name, &error);
    } else {
        mapped = memory_map_sparse(memory, mapping->address, mapping->size, "sparse range", &error);
    }
    assert(mapped);
}

static void unmap_on_gpu(uint64_t address, uint64_t size)
{
    struct error error;
    const bool unmapped = memory_unmap(&node.gpu->memory, address, size, &error);

    assert(unmapped);
}

void vm_bind(struct client *client)
{
    if (client == bound)
        return;
    if (bound)
        array_foreach (mapping, &bound->mappings)
            unmap_on_gpu(mapping->address, mapping->size);
    bound = client;
    array_foreach (mapping, &client->mappings)
        map_on_gpu(mapping);
}

/* The first mapping that ends above the address. */
static uint32_t find(const struct client *client, uint64_t address)
{
    uint32_t low = 0, high = client->mappings.count;

    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const struct mapping *mapping = &client->mappings.items[middle];
        if (mapping->address + mapping->size > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct mapping *vm_find_bound(uint64_t address)
{
    const uint32_t index = find(bound, address);
    const struct mapping *found =
        index < bound->mappings.count ? &bound->mappings.items[index] : NULL;

    return found && found->address <= address ? found : NULL;
}

const struct mapping *vm_next_bound(const struct mapping *mapping)
{
    if (!bound || !bound->mappings.count || mapping == array_last(&bound->mappings))
        return NULL;
    return mapping ? mapping + 1 : bound->mappings.items;
}

static void insert(struct client *client, uint32_t index, struct mapping mapping)
{
    array_push(&client->arena, &client->mappings, mapping);
    struct mapping *place = &client->mappings.items[index];
    memmove(place + 1, place, (client->mappings.count - 1 - index) * sizeof *place);
    *place = mapping;
    buffer_retain(mapping.buffer);
}

static void drop(struct client *client, uint32_t index)
{
    struct mapping *place = &client->mappings.items[index];

    if (client == bound)
        unmap_on_gpu(place->address, place->size);
    buffer_release(place->buffer);
    memmove(place, place + 1, (--client->mappings.count - index) * sizeof *place);
}

/* The kernel keeps the page tables as they are for the submissions that were made before. */
static void retire(struct client *client, uint32_t index)
{
    if (client->pending)
        client->mappings.items[index].is_retired = client->has_retired_mappings = true;
    else
        drop(client, index);
}

/* Returns the index of the first mapping at or above the address, having split any across it. */
static uint32_t split_at(struct client *client, uint64_t address)
{
    const uint32_t index = find(client, address);

    if (index == client->mappings.count || client->mappings.items[index].address >= address)
        return index;
    struct mapping *lower = &client->mappings.items[index], upper = *lower;
    lower->size = address - lower->address;
    upper.address = address;
    upper.offset += lower->size;
    upper.size -= lower->size;
    insert(client, index + 1, upper);
    return index + 1;
}

static void clear(struct client *client, uint64_t address, uint64_t size,
                  void (*remove)(struct client *client, uint32_t index))
{
    const uint32_t first = split_at(client, address);

    for (uint32_t i = split_at(client, address + size); i-- > first;)
        remove(client, i);
}

static bool is_free(const struct client *client, uint64_t address, uint64_t size)
{
    for (uint32_t i = find(client, address);
         i < client->mappings.count && client->mappings.items[i].address < address + size; i++)
        if (!client->mappings.items[i].is_retired)
            return false;
    return true;
}

static int map(struct client *client, const struct mapping *mapping, bool replaces)
{
    const struct buffer *buffer = mapping->buffer;

    if (buffer && (!buffer->bytes || mapping->offset > buffer->info.bo_size ||
                   mapping->size > buffer->info.bo_size - mapping->offset))
        return -EINVAL;
    if (!replaces && !is_free(client, mapping->address, mapping->size))
        return -EINVAL;
    clear(client, mapping->address, mapping->size, drop);
    insert(client, find(client, mapping->address), *mapping);
    if (client == bound)
        map_on_gpu(mapping);
    return 0;
}

static int unmap(struct client *client, const struct mapping *wanted)
{
    const uint32_t index = find(client, wanted->address);

    if (index == client->mappings.count)
        return -ENOENT;
    const struct mapping *mapping = &client->mappings.items[index];
    if (mapping->address != wanted->address || mapping->buffer != wanted->buffer ||
        mapping->is_retired)
        return -ENOENT;
    retire(client, index);
    return 0;
}

void vm_unmap_buffer(struct client *client, const struct buffer *buffer)
{
    for (uint32_t i = client->mappings.count; i-- > 0;)
        if (client->mappings.items[i].buffer == buffer)
            retire(client, i);
}

void vm_drop_retired(struct client *client)
{
    for (uint32_t i = client->mappings.count; client->has_retired_mappings && i-- > 0;)
        if (client->mappings.items[i].is_retired)
            drop(client, i);
    client->has_retired_mappings = false;
}

void vm_close(struct client *client)
{
    while (client->mappings.count)
        drop(client, client->mappings.count - 1);
    if (client == bound)
        bound = NULL;
}

static bool range_holds(struct address_range range, uint64_t address, uint64_t size)
{
    return address >= range.start && address < range.end && size <= range.end - address;
}

int serve_gem_va(struct client *client, struct drm_amdgpu_gem_va *request)
{
    const uint64_t address = request->va_address, size = request->map_size;
    const bool needs_buffer =
        request->operation != AMDGPU_VA_OP_CLEAR && !(request->flags & AMDGPU_VM_PAGE_PRT);
    const struct mapping mapping = {
        .address = canonical_address(address),
        .size = size,
        .buffer = needs_buffer ? handles_get(&client->buffers, request->handle) : NULL,
        .handle = request->handle,
        .offset = request->offset_in_bo,
        .flags = request->flags,
    };

    if (needs_buffer && !mapping.buffer)
        return -ENOENT;
    if (request->operation == AMDGPU_VA_OP_UNMAP)
        return unmap(client, &mapping);
    if (!size || (address | size | mapping.offset) % PAGE_BYTES ||
        !(range_holds(vm_low_range(), address, size) ||
          range_holds(vm_high_range(), address, size)))
        return -EINVAL;
    switch (request->operation) {
    case AMDGPU_VA_OP_MAP:
    case AMDGPU_VA_OP_REPLACE:
        return map(client, &mapping, request->operation == AMDGPU_VA_OP_REPLACE);
    case AMDGPU_VA_OP_CLEAR:
        clear(client, mapping.address, size, retire);
        return 0;
    default:
        return node_refuse("GEM_VA operation %u", request->operation);
    }
}
