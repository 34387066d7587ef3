/* Records the page tables, and the pages that have changed since the last turn.
 *
 * Each buffer that the host can write has a shadow copy to compare with. The program's threads go
 * on writing while the GPU runs, so a page that changes during a turn cannot be put down to the
 * GPU, and is recorded at the next. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "driver/capture/recording.h"
#include "driver/device.h"
#include "util/trap.h"

enum { PAGE_BYTES = GPU_PAGE_BYTES, PAGES_AT_ONCE = 1024 };

enum page_state {
    PAGE_UNSEEN,  /* the replay has zeros */
    PAGE_COPIED,  /* it has what the shadow has */
    PAGE_UNKNOWN, /* it has whatever the GPU has written */
};

struct shadow {
    uint64_t number; /* in the capture */
    uint8_t *bytes;
    uint8_t *pages;         /* enum page_state */
    size_t size;            /* of both */
    bool has_run_unwatched; /* then unseen pages are unknown too */
};

static struct shadow *create_shadow(uint64_t buffer_size)
{
    const size_t pages = divide_up(buffer_size, PAGE_BYTES) + 1, size = pages * (PAGE_BYTES + 1);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct shadow *shadow = bytes == MAP_FAILED ? NULL : malloc(sizeof *shadow);

    if (!shadow)
        out_of_memory();
    *shadow = (struct shadow){.bytes = bytes, .pages = bytes + pages * PAGE_BYTES, .size = size};
    return shadow;
}

static void free_shadow(struct capture_buffer *buffer)
{
    munmap(buffer->shadow->bytes, buffer->shadow->size);
    free(buffer->shadow);
    buffer->shadow = NULL;
}

static void declare_buffer(struct capture_writer *writer, struct capture_buffer *buffer)
{
    const struct record_range record = {writer->buffer_count++, buffer->size};

    buffer->shadow = create_shadow(buffer->size);
    buffer->shadow->number = record.start;
    recording_add(writer, CAPTURE_BUFFER, &record, sizeof record, 0);
}

void capture_forget_buffer(struct capture_writer *writer, struct capture_buffer *buffer)
{
    if (!writer || !buffer->shadow)
        return;
    const struct record_range record = {buffer->shadow->number};
    if (writer->state == IN_RANGE)
        recording_add(writer, CAPTURE_FREE, &record, sizeof record, 0);
    free_shadow(buffer);
}

static void free_own(struct recorded_mapping *mapping)
{
    if (mapping->own)
        free_shadow(mapping->own);
    free(mapping->own);
}

void recording_free_memory(struct capture_writer *writer)
{
    array_foreach (mapping, &writer->mappings)
        free_own(mapping);
}

static struct recorded_mapping describe(struct capture_writer *writer,
                                        const struct allocation *allocation)
{
    struct recorded_mapping mapping = {
        {allocation->address, allocation->end - allocation->address, .backing = BACKING_OWN,
         .is_read_only = (allocation->flags & MAPPING_READ_ONLY) != 0},
        allocation->bytes,
        UINT64_MAX};

    if (allocation->flags & MAPPING_SPARSE)
        mapping.record.backing = BACKING_SPARSE;
    else if (!allocation->object && writer->finder)
        mapping.buffer = writer->finder(allocation);
    if (mapping.buffer) {
        if (!mapping.buffer->shadow)
            declare_buffer(writer, mapping.buffer);
        mapping.record.backing = BACKING_BUFFER;
        mapping.record.buffer = mapping.buffer->shadow->number;
        mapping.record.offset = allocation->bytes - mapping.buffer->bytes;
    }
    return mapping;
}

static bool is_same(const struct recorded_mapping *a, const struct recorded_mapping *b)
{
    return a->bytes == b->bytes && memcmp(&a->record, &b->record, sizeof a->record) == 0;
}

static void add_mapping(struct capture_writer *writer, struct recorded_mapping *mapping,
                        const struct allocation *allocation)
{
    const size_t length = strlen(allocation->name);

    memcpy(recording_add(writer, CAPTURE_MAP, &mapping->record, sizeof mapping->record, length),
           allocation->name, length);
    if (mapping->record.backing != BACKING_OWN)
        return;
    if (!(mapping->own = malloc(sizeof *mapping->own)))
        out_of_memory();
    *mapping->own = (struct capture_buffer){
        mapping->bytes, mapping->record.size,
        .host_writes = allocation->object && allocation->address != writer->device->scratch_address,
        .shadow = create_shadow(mapping->record.size)};
}

/* Lists the GPU's mappings in writer->spare, and records the end of those that have gone. Returns
 * whether each is new. */
static bool *drop_old_mappings(struct arena *arena, struct capture_writer *writer)
{
    struct mapping_list *now = &writer->spare;
    uint32_t next = 0;

    now->count = 0;
    array_foreach (allocation, &writer->device->gpu->memory.allocations) {
        if (allocation->address < ADDRESS_LIMIT)
            array_push(&writer->arena, now, describe(writer, allocation));
    }
    bool *is_new = memset(arena_array(arena, bool, now->count + 1), true, now->count);
    array_foreach (old, &writer->mappings) {
        while (next < now->count && now->items[next].record.address < old->record.address)
            next++;
        if (next < now->count && is_same(old, &now->items[next])) {
            now->items[next].own = old->own;
            now->items[next].bound = old->bound;
            is_new[next] = false;
            continue;
        }
        const struct record_range record = {old->record.address};
        recording_add(writer, CAPTURE_UNMAP, &record, sizeof record, 0);
        free_own(old);
    }
    return is_new;
}

/* Reading a page that was never touched would make the host allocate it. Such a page is not
 * resident, but neither is one in swap. */
static void find_touched(const struct capture_buffer *buffer, const uint8_t *start, size_t size,
                         bool host_swaps, uint8_t touched[PAGES_AT_ONCE])
{
    if (buffer->is_foreign) {
        const bool can_check = madvise((void *)start, 0, MADV_POPULATE_READ) == 0; /* Linux 5.14 */
        memset(touched,
               (can_check ? madvise((void *)start, size, MADV_POPULATE_READ)
                          : msync((void *)start, size, MS_ASYNC)) == 0,
               PAGES_AT_ONCE);
    } else if (host_swaps || mincore((void *)start, size, touched) != 0) {
        memset(touched, true, PAGES_AT_ONCE);
    }
}

static bool host_swaps(void)
{
    struct sysinfo host;

    return sysinfo(&host) != 0 || host.freeswap != host.totalswap;
}

enum scan { SCAN_RECORD, SCAN_NOTE };

static void scan_page(struct capture_writer *writer, const struct recorded_mapping *mapping,
                      uint64_t offset, enum scan scan)
{
    const struct shadow *shadow = mapping->buffer->shadow;
    const uint64_t in_buffer = mapping->record.offset + offset;
    const uint64_t address = mapping->record.address + offset;
    const size_t size = MIN(mapping->record.size - offset, PAGE_BYTES);
    uint8_t *state = &shadow->pages[in_buffer / PAGE_BYTES], *copy = shadow->bytes + in_buffer;

    if (*state != PAGE_UNKNOWN && (*state == PAGE_COPIED || !shadow->has_run_unwatched) &&
        memcmp(mapping->bytes + offset, copy, size) == 0)
        return;
    *state = scan == SCAN_NOTE ? PAGE_UNKNOWN : PAGE_COPIED;
    if (scan == SCAN_NOTE)
        return;
    uint8_t *recorded = recording_add(writer, CAPTURE_WRITE, &address, sizeof address, size);
    memcpy(recorded, mapping->bytes + offset, size);
    if (mapping->buffer->host_writes)
        memcpy(copy, recorded, size);
    else
        *state = PAGE_UNKNOWN;
}

static void scan_mapping(struct capture_writer *writer, const struct recorded_mapping *mapping,
                         enum scan scan, bool swaps)
{
    uint8_t touched[PAGES_AT_ONCE];

    for (uint64_t start = 0; start < mapping->record.size; start += sizeof touched * PAGE_BYTES) {
        const size_t size = MIN(mapping->record.size - start, sizeof touched * PAGE_BYTES);
        find_touched(mapping->buffer, mapping->bytes + start, size, swaps, touched);
        for (size_t page = 0; page * PAGE_BYTES < size; page++) {
            if (touched[page] & 1)
                scan_page(writer, mapping, start + page * PAGE_BYTES, scan);
        }
    }
}

static void update_bound(struct capture_writer *writer, struct recorded_mapping *mapping,
                         const struct allocation *allocation)
{
    const struct record_range record = {allocation->address, allocation->size};

    if (allocation->flags & MAPPING_BOUNDED && mapping->bound != allocation->size) {
        recording_add(writer, CAPTURE_BOUND, &record, sizeof record, 0);
        mapping->bound = allocation->size;
    }
}

void recording_update_memory(struct capture_writer *writer)
{
    struct arena arena = {0};
    const bool *is_new = drop_old_mappings(&arena, writer);
    const struct mapping_list old = writer->mappings;
    const bool swaps = host_swaps();

    writer->mappings = writer->spare;
    writer->spare = old;
    for (uint32_t i = 0; i < writer->mappings.count; i++) {
        const struct allocation *allocation = &writer->device->gpu->memory.allocations.items[i];
        struct recorded_mapping *mapping = &writer->mappings.items[i];
        if (is_new[i])
            add_mapping(writer, mapping, allocation);
        update_bound(writer, mapping, allocation);
        if (mapping->own)
            mapping->buffer = mapping->own;
        if (!mapping->buffer)
            continue;
        if (is_new[i] || mapping->buffer->host_writes)
            scan_mapping(writer, mapping, SCAN_RECORD, swaps);
    }
    arena_free(&arena);
}

void recording_note_results(struct capture_writer *writer)
{
    const bool swaps = host_swaps();

    array_foreach (mapping, &writer->mappings) {
        if (mapping->buffer && mapping->buffer->host_writes)
            scan_mapping(writer, mapping, SCAN_NOTE, swaps);
        else if (mapping->buffer)
            mapping->buffer->shadow->has_run_unwatched = true;
    }
}
