/* Fences, and the sync files that carry them. */
#include <stdlib.h>
#include <string.h>

#include "frontend/drm/node.h"

/* A queue runs in order, so a fence needs only the last submission to each. */
void fence_add(struct fence *fence, uint64_t number)
{
    const struct submission *added = scheduler_find(number);
    uint32_t count = 0;

    if (!added)
        return;
    uint64_t *kept = node_allocate((fence->count + 1) * sizeof *kept);
    for (uint32_t i = 0; i < fence->count; i++) {
        const struct submission *other = scheduler_find(fence->submissions[i]);
        if (other && queue_equals(&other->queue, &added->queue))
            number = MAX(number, other->number);
        else if (other)
            kept[count++] = other->number;
    }
    kept[count++] = number;
    free(fence->submissions);
    *fence = (struct fence){kept, count};
}

void fence_merge(struct fence *fence, const struct fence *other)
{
    for (uint32_t i = 0; i < other->count; i++)
        fence_add(fence, other->submissions[i]);
}

void fence_clear(struct fence *fence)
{
    free(fence->submissions);
    *fence = (struct fence){0};
}

bool fence_is_signaled(const struct fence *fence)
{
    for (uint32_t i = 0; i < fence->count; i++)
        if (scheduler_find(fence->submissions[i]))
            return false;
    return true;
}

bool fence_wait(const struct fence *fence, int64_t deadline)
{
    struct fence copy = {0};

    fence_merge(&copy, fence);
    if (!fence_is_signaled(&copy))
        scheduler_run();
    while (!fence_is_signaled(&copy) && node_wait(deadline))
        continue;
    const bool is_signaled = fence_is_signaled(&copy);
    fence_clear(&copy);
    return is_signaled;
}

int serve_sync_merge(struct fence *fence, struct sync_merge_data *request)
{
    const struct fence *other = descriptor_object(request->fd2, DESCRIPTOR_SYNC_FILE);
    struct fence both = {0};

    if (!other)
        return -ENOENT;
    fence_merge(&both, fence);
    fence_merge(&both, other);
    request->fence = descriptor_create_sync_file(&both);
    fence_clear(&both);
    return MIN(request->fence, 0);
}

int serve_sync_info(struct fence *fence, struct sync_file_info *request)
{
    const struct sync_fence_info info = {
        .obj_name = "gcnsim", .driver_name = "amdgpu", .status = fence_wait(fence, 0)};

    if (request->num_fences && !request->sync_fence_info)
        return -EFAULT;
    if (request->num_fences)
        *USER(struct sync_fence_info, request->sync_fence_info) = info;
    memcpy(request->name, info.obj_name, sizeof request->name);
    request->status = info.status;
    request->num_fences = 1;
    return 0;
}
