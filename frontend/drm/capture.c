/* What a capture needs to know from the node: the buffer behind a mapping, and the frames. */
#include "frontend/drm/node.h"

static struct capture_buffer *find_buffer(const struct allocation *allocation)
{
    const struct mapping *mapping = vm_find_bound(allocation->address);

    if (!mapping || !mapping->buffer)
        return NULL;
    struct buffer *buffer = mapping->buffer;
    buffer->captured.bytes = buffer->bytes;
    buffer->captured.size = buffer->info.bo_size;
    buffer->captured.is_foreign = buffer->is_user_memory;
    buffer->captured.host_writes |= buffer->is_user_memory;
    return &buffer->captured;
}

void node_start_capture(void)
{
    node.capture = session_capture(node.session);
    capture_set_finder(node.capture, find_buffer);
}

void buffer_note_mmap(struct buffer *buffer, uintptr_t start)
{
    static uint64_t mmaps;

    buffer->captured.host_writes = true;
    buffer->mmap_start = start;
    buffer->mmap_number = ++mmaps;
}

/* We do not see munmap, so of the buffers that were ever there, the latest is meant. */
static const struct buffer *buffer_mmapped_at(uintptr_t pointer)
{
    const struct buffer *latest = NULL;

    for (const struct mapping *mapping = NULL; (mapping = vm_next_bound(mapping));) {
        const struct buffer *buffer = mapping->buffer;
        if (buffer && buffer->mmap_number > (latest ? latest->mmap_number : 0) &&
            pointer - buffer->mmap_start < buffer->info.bo_size)
            latest = buffer;
    }
    return latest;
}

void node_capture_frame(const struct buffer *buffer, uint64_t offset, struct surface picture)
{
    for (const struct mapping *mapping = NULL; buffer && (mapping = vm_next_bound(mapping));) {
        if (mapping->buffer == buffer && offset - mapping->offset < mapping->size)
            picture.address = mapping->address + offset - mapping->offset;
    }
    capture_frame(node.capture, &picture);
}

void node_present_rows(const struct shared_image *image, const void *rows)
{
    const struct buffer *buffer = buffer_mmapped_at((uintptr_t)rows);
    const struct surface picture = {
        .width = image->width,
        .height = image->height,
        .pitch = image->stride / image->pixel_bytes,
        .element_bytes = image->pixel_bytes,
        .tiling = node.target->gfx >= GFX9 ? SWIZZLE_LINEAR : TILING_LINEAR_GENERAL,
    };

    if (buffer)
        node_capture_frame(buffer, (uintptr_t)rows - buffer->mmap_start, picture);
}
