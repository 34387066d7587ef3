/* Buffer objects, and their export as dma-bufs.
 *
 * A buffer is a shared anonymous mapping, and the program's mmap makes an alias of it. So the host
 * frees the pages when the last user has gone, and no limit on file sizes applies. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "frontend/drm/node.h"

/* GEM_MMAP's offset is the handle, above the bits of any offset within a buffer. */
enum { MMAP_HANDLE_SHIFT = 36 };

enum { PADDING_BYTES = PAGE_BYTES }; /* for MAPPING_PADDED */

enum { ON_CHIP_DOMAINS = AMDGPU_GEM_DOMAIN_GDS | AMDGPU_GEM_DOMAIN_GWS | AMDGPU_GEM_DOMAIN_OA };

static struct buffer *keep(struct buffer model)
{
    struct buffer *buffer = node_allocate(sizeof *buffer);

    *buffer = model;
    node.heap_usage[buffer->heap] += buffer->info.bo_size;
    return buffer_retain(buffer);
}

/* What does not fit in VRAM is evicted to system memory, so only both together run out. */
static bool has_room(enum heap heap, uint64_t size)
{
    const uint64_t used = node.heap_usage[HEAP_VRAM] + node.heap_usage[HEAP_GTT];

    return size <= card_heap_size(heap) &&
           used + size <= card_heap_size(HEAP_VRAM) + card_heap_size(HEAP_GTT);
}

int buffer_create(const struct drm_amdgpu_gem_create_in *info, struct buffer **buffer)
{
    struct buffer model = {.info = *info, .heap = HEAP_NONE};

    if (!info->bo_size || info->domains & ~(uint64_t)AMDGPU_GEM_DOMAIN_MASK ||
        info->domain_flags & AMDGPU_GEM_CREATE_ENCRYPTED)
        return -EINVAL;
    if (!(info->domains & ON_CHIP_DOMAINS)) {
        model.heap = info->domains & AMDGPU_GEM_DOMAIN_VRAM ? HEAP_VRAM : HEAP_GTT;
        if (!has_room(model.heap, info->bo_size))
            return -ENOMEM;
        model.info.bo_size = align_up(info->bo_size, PAGE_BYTES);
        model.bytes = mmap(NULL, model.info.bo_size + PADDING_BYTES, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (model.bytes == MAP_FAILED)
            return -ENOMEM;
    }
    *buffer = keep(model);
    return 0;
}

struct buffer *buffer_retain(struct buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_release(void *object)
{
    struct buffer *buffer = object;

    if (!buffer || --buffer->references)
        return;
    capture_forget_buffer(node.capture, &buffer->captured);
    if (buffer->heap != HEAP_NONE)
        munmap(buffer->bytes, buffer->info.bo_size + PADDING_BYTES);
    node.heap_usage[buffer->heap] -= buffer->info.bo_size;
    fence_clear(&buffer->busy);
    free(buffer);
}

/* The program may unmap or protect its own memory at any time. */
bool buffer_is_backed(const struct buffer *buffer)
{
    const int advice = buffer->is_read_only ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;

    if (!buffer->is_user_memory)
        return true;
    if (madvise(buffer->bytes, 0, advice) < 0) /* before Linux 5.14 */
        return msync(buffer->bytes, buffer->info.bo_size, MS_ASYNC) == 0;
    return madvise(buffer->bytes, buffer->info.bo_size, advice) == 0;
}

int serve_gem_create(struct client *client, union drm_amdgpu_gem_create *request)
{
    struct buffer *buffer;

    descriptors_release_closed();
    const int result = buffer_create(&request->in, &buffer);
    if (result == 0)
        request->out = (struct drm_amdgpu_gem_create_out){handles_add(&client->buffers, buffer)};
    return result;
}

int serve_gem_userptr(struct client *client, struct drm_amdgpu_gem_userptr *request)
{
    const struct buffer model = {
        .bytes = USER(uint8_t, request->addr),
        .info = {.bo_size = request->size, .domains = AMDGPU_GEM_DOMAIN_GTT},
        .heap = HEAP_NONE,
        .is_user_memory = true,
        .is_read_only = request->flags & AMDGPU_GEM_USERPTR_READONLY,
    };

    if (!request->size || (request->addr | request->size) % PAGE_BYTES)
        return -EINVAL;
    if (!buffer_is_backed(&model))
        return -EFAULT;
    request->handle = handles_add(&client->buffers, keep(model));
    return 0;
}

int serve_gem_close(struct client *client, struct drm_gem_close *request)
{
    struct buffer *buffer = handles_remove(&client->buffers, request->handle);

    if (!buffer)
        return -EINVAL;
    if (buffer->references > 1)
        vm_unmap_buffer(client, buffer);
    buffer_release(buffer);
    descriptors_release_closed();
    return 0;
}

static bool is_mappable(const struct buffer *buffer)
{
    return buffer->heap != HEAP_NONE;
}

int serve_gem_mmap(struct client *client, union drm_amdgpu_gem_mmap *request)
{
    const struct buffer *buffer = handles_get(&client->buffers, request->in.handle);

    if (!buffer)
        return -ENOENT;
    if (!is_mappable(buffer))
        return -EPERM;
    /* Programs that were written for a software driver do this. */
    if (buffer->info.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
        fputs("gcnsim: warning: the program maps memory that is not host visible, which fails on a "
              "card\n",
              stderr);
    request->out.addr_ptr = (uint64_t)request->in.handle << MMAP_HANDLE_SHIFT;
    return 0;
}

int buffer_mmap(int fd, void **address, size_t length, int protection, int flags, uint64_t offset)
{
    const struct client *client = descriptor_object(fd, DESCRIPTOR_NODE);
    struct buffer *buffer = client ? handles_get(&client->buffers, offset >> MMAP_HANDLE_SHIFT)
                                   : descriptor_object(fd, DESCRIPTOR_DMA_BUF);

    if (client)
        offset &= low_mask(MMAP_HANDLE_SHIFT);
    if (!buffer || !(flags & MAP_SHARED) || offset > buffer->info.bo_size ||
        length > buffer->info.bo_size - offset)
        return -EINVAL;
    if (!is_mappable(buffer))
        return -EPERM;
    const int how = MREMAP_MAYMOVE | (flags & MAP_FIXED ? MREMAP_FIXED : 0);
    *address = mremap(buffer->bytes + offset, 0, length, how, *address);
    if (*address == MAP_FAILED)
        return -errno;
    buffer_note_mmap(buffer, (uintptr_t)*address - offset);
    if (protection != (PROT_READ | PROT_WRITE))
        mprotect(*address, length, protection);
    return 0;
}

int serve_gem_metadata(struct client *client, struct drm_amdgpu_gem_metadata *request)
{
    struct buffer *buffer = handles_get(&client->buffers, request->handle);

    if (!buffer)
        return -ENOENT;
    if (request->op == AMDGPU_GEM_METADATA_OP_GET_METADATA)
        request->data = buffer->metadata.data;
    else if (request->op != AMDGPU_GEM_METADATA_OP_SET_METADATA)
        return node_refuse("GEM_METADATA operation %u", request->op);
    else if (request->data.data_size_bytes > sizeof request->data.data)
        return -EINVAL;
    else
        buffer->metadata.data = request->data;
    return 0;
}

int serve_gem_op(struct client *client, struct drm_amdgpu_gem_op *request)
{
    struct buffer *buffer = handles_get(&client->buffers, request->handle);

    if (!buffer)
        return -ENOENT;
    switch (request->op) {
    case AMDGPU_GEM_OP_GET_GEM_CREATE_INFO:
        if (!request->value)
            return -EFAULT;
        *USER(struct drm_amdgpu_gem_create_in, request->value) = buffer->info;
        return 0;
    case AMDGPU_GEM_OP_SET_PLACEMENT:
        if (buffer->heap == HEAP_NONE)
            return -EPERM;
        buffer->info.domains = request->value & ~(uint64_t)ON_CHIP_DOMAINS;
        return 0;
    default:
        return node_refuse("GEM_OP operation %u", request->op);
    }
}

int serve_gem_wait_idle(struct client *client, union drm_amdgpu_gem_wait_idle *request)
{
    const struct buffer *buffer = handles_get(&client->buffers, request->in.handle);
    struct fence busy = {0};

    if (!buffer)
        return -ENOENT;
    fence_merge(&busy, &buffer->busy);
    if (buffer->info.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
        scheduler_fence_client(client, &busy); /* it is in every submission, unlisted */
    const bool is_idle = fence_wait(&busy, (int64_t)request->in.timeout);
    request->out = (struct drm_amdgpu_gem_wait_idle_out){.status = !is_idle};
    fence_clear(&busy);
    return 0;
}

int serve_prime_export(struct client *client, struct drm_prime_handle *request)
{
    struct buffer *buffer = handles_get(&client->buffers, request->handle);

    if (!buffer)
        return -ENOENT;
    if (buffer->heap == HEAP_NONE || buffer->info.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
        return -EPERM;
    request->fd =
        descriptor_create(DESCRIPTOR_DMA_BUF, buffer_retain(buffer), request->flags & DRM_CLOEXEC);
    return MIN(request->fd, 0);
}

int serve_prime_import(struct client *client, struct drm_prime_handle *request)
{
    struct buffer *buffer = descriptor_object(request->fd, DESCRIPTOR_DMA_BUF);

    if (fcntl(request->fd, F_GETFD) < 0)
        return -EBADF;
    if (!buffer)
        return node_refuse("importing a dma-buf of another process or device");
    request->handle = handles_find(&client->buffers, buffer);
    if (!request->handle)
        request->handle = handles_add(&client->buffers, buffer_retain(buffer));
    return 0;
}

int serve_dma_buf_sync(struct buffer *buffer, struct dma_buf_sync *request)
{
    if (!(request->flags & DMA_BUF_SYNC_END))
        fence_wait(&buffer->busy, -1);
    return 0;
}

int serve_dma_buf_export(struct buffer *buffer, struct dma_buf_export_sync_file *request)
{
    request->fd = descriptor_create_sync_file(&buffer->busy);
    return MIN(request->fd, 0);
}

int serve_dma_buf_import(struct buffer *buffer, struct dma_buf_import_sync_file *request)
{
    const struct fence *fence = descriptor_object(request->fd, DESCRIPTOR_SYNC_FILE);

    if (!fence)
        return -EINVAL;
    fence_merge(&buffer->busy, fence);
    return 0;
}
