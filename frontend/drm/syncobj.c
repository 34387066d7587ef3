/* Sync objects: binary ones, which hold a fence or none, and timelines. */
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "frontend/drm/node.h"

enum {
    WAIT_ALL = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL,
    WAIT_FOR_SUBMIT = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
    WAIT_AVAILABLE = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
};

/* The fence includes those of all earlier points. */
struct point {
    TAILQ_ENTRY(point) link;
    uint64_t value;
    struct fence fence;
};

/* It takes its point's fence as soon as there is one, so a later reset does not affect it. */
struct waiter {
    LIST_ENTRY(waiter) link;
    struct syncobj *syncobj;
    uint64_t point;
    bool has_fence;
    struct fence fence;
};

struct syncobj {
    uint32_t references;
    TAILQ_HEAD(points, point) points; /* rising; a binary one's has the value 0 */
    LIST_HEAD(, waiter) waiters;
};

struct syncobj *syncobj_create(void)
{
    struct syncobj *syncobj = node_allocate(sizeof *syncobj);

    syncobj->references = 1;
    TAILQ_INIT(&syncobj->points);
    return syncobj;
}

static struct syncobj *retain(struct syncobj *syncobj)
{
    syncobj->references++;
    return syncobj;
}

static void drop_first_point(struct syncobj *syncobj)
{
    struct point *first = TAILQ_FIRST(&syncobj->points);

    TAILQ_REMOVE(&syncobj->points, first, link);
    fence_clear(&first->fence);
    free(first);
}

static void reset(struct syncobj *syncobj)
{
    while (!TAILQ_EMPTY(&syncobj->points))
        drop_first_point(syncobj);
}

void syncobj_release(void *object)
{
    struct syncobj *syncobj = object;

    if (--syncobj->references)
        return;
    reset(syncobj);
    free(syncobj);
}

/* Leaves at most one signaled point, which is then the first. */
static void drop_passed_points(struct syncobj *syncobj)
{
    const struct point *first, *second;

    while ((first = TAILQ_FIRST(&syncobj->points)) && (second = TAILQ_NEXT(first, link)) &&
           fence_is_signaled(&second->fence))
        drop_first_point(syncobj);
}

/* NULL if nothing has been submitted for the point. */
static const struct fence *fence_at(const struct syncobj *syncobj, uint64_t value)
{
    const struct point *point = TAILQ_LAST(&syncobj->points, points), *earlier;

    if (!point || point->value < value)
        return NULL;
    while (value && (earlier = TAILQ_PREV(point, points, link)) && earlier->value >= value)
        point = earlier;
    return &point->fence;
}

static void offer_fence(struct waiter *waiter)
{
    const struct fence *fence = waiter->has_fence ? NULL : fence_at(waiter->syncobj, waiter->point);

    if (fence) {
        fence_merge(&waiter->fence, fence);
        waiter->has_fence = true;
    }
}

void syncobj_set(struct syncobj *syncobj, uint64_t value, const struct fence *fence)
{
    struct point *point = node_allocate(sizeof *point);

    fence_merge(&point->fence, fence);
    if (!value)
        reset(syncobj);
    const struct point *last = TAILQ_LAST(&syncobj->points, points);
    point->value = last ? MAX(value, last->value) : value;
    if (last)
        fence_merge(&point->fence, &last->fence);
    TAILQ_INSERT_TAIL(&syncobj->points, point, link);
    drop_passed_points(syncobj);

    for (struct waiter *waiter = LIST_FIRST(&syncobj->waiters); waiter;
         waiter = LIST_NEXT(waiter, link))
        offer_fence(waiter);
    pthread_cond_broadcast(&node.changed);
}

static void start_waiting(struct waiter *waiter, struct syncobj *syncobj, uint64_t point)
{
    *waiter = (struct waiter){.syncobj = retain(syncobj), .point = point};
    LIST_INSERT_HEAD(&syncobj->waiters, waiter, link);
    offer_fence(waiter);
}

static void stop_waiting(struct waiter *waiter)
{
    LIST_REMOVE(waiter, link);
    fence_clear(&waiter->fence);
    syncobj_release(waiter->syncobj);
}

/* The kernel gives up after five seconds, but here the thread that will submit may be simulating
 * for longer than that. */
int syncobj_find_fence(const struct client *client, uint32_t handle, uint64_t point, uint32_t flags,
                       struct fence *fence)
{
    struct syncobj *syncobj = handles_get(&client->syncobjs, handle);
    struct waiter waiter;

    if (!syncobj)
        return -ENOENT;
    start_waiting(&waiter, syncobj, point);
    while (!waiter.has_fence && flags & WAIT_FOR_SUBMIT)
        node_wait(-1);
    fence_merge(fence, &waiter.fence);
    stop_waiting(&waiter);
    return waiter.has_fence ? 0 : -EINVAL;
}

int serve_syncobj_create(struct client *client, struct drm_syncobj_create *request)
{
    if (request->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
        return node_refuse("SYNCOBJ_CREATE with flags 0x%x", request->flags);
    struct syncobj *syncobj = syncobj_create();
    if (request->flags)
        syncobj_set(syncobj, 0, &(struct fence){0});
    request->handle = handles_add(&client->syncobjs, syncobj);
    return 0;
}

int serve_syncobj_destroy(struct client *client, struct drm_syncobj_destroy *request)
{
    struct syncobj *syncobj = handles_remove(&client->syncobjs, request->handle);

    if (!syncobj)
        return -EINVAL;
    syncobj_release(syncobj);
    return 0;
}

int serve_syncobj_export(struct client *client, struct drm_syncobj_handle *request)
{
    struct syncobj *syncobj = handles_get(&client->syncobjs, request->handle);

    if (request->flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
        return node_refuse("SYNCOBJ_HANDLE_TO_FD with flags 0x%x", request->flags);
    if (!syncobj)
        return -ENOENT;
    if (!request->flags)
        request->fd = descriptor_create(DESCRIPTOR_SYNCOBJ, retain(syncobj), true);
    else if (fence_at(syncobj, 0))
        request->fd = descriptor_create_sync_file(fence_at(syncobj, 0));
    else
        return -EINVAL;
    return MIN(request->fd, 0);
}

int serve_syncobj_import(struct client *client, struct drm_syncobj_handle *request)
{
    if (request->flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
        return node_refuse("SYNCOBJ_FD_TO_HANDLE with flags 0x%x", request->flags);
    if (request->fd >= 0 && descriptor_kind(request->fd) == DESCRIPTOR_FOREIGN)
        return node_refuse("importing a fence of another process or device");
    void *object =
        descriptor_object(request->fd, request->flags ? DESCRIPTOR_SYNC_FILE : DESCRIPTOR_SYNCOBJ);
    if (!object)
        return -EINVAL;
    if (!request->flags) {
        request->handle = handles_add(&client->syncobjs, retain(object));
        return 0;
    }
    struct syncobj *syncobj = handles_get(&client->syncobjs, request->handle);
    if (!syncobj)
        return -ENOENT;
    syncobj_set(syncobj, 0, object);
    return 0;
}

static int check_handles(const struct client *client, uint64_t handles, uint32_t count)
{
    if (!count)
        return -EINVAL;
    if (!handles)
        return -EFAULT;
    for (uint32_t i = 0; i < count; i++)
        if (!handles_get(&client->syncobjs, USER(uint32_t, handles)[i]))
            return -ENOENT;
    return 0;
}

static struct syncobj *syncobj_at(const struct client *client, uint64_t handles, uint32_t index)
{
    return handles_get(&client->syncobjs, USER(uint32_t, handles)[index]);
}

static uint64_t point_at(uint64_t points, uint32_t index)
{
    return points ? USER(uint64_t, points)[index] : 0;
}

static bool is_wait_over(const struct waiter *waiters, struct drm_syncobj_timeline_wait *request)
{
    uint32_t ready = 0;

    for (uint32_t i = request->count_handles; i-- > 0;) {
        if (waiters[i].has_fence &&
            (request->flags & WAIT_AVAILABLE || fence_is_signaled(&waiters[i].fence))) {
            request->first_signaled = i;
            ready++;
        }
    }
    return request->flags & WAIT_ALL ? ready == request->count_handles : ready > 0;
}

static int wait(const struct waiter *waiters, struct drm_syncobj_timeline_wait *request)
{
    for (uint32_t i = 0; i < request->count_handles; i++)
        if (!waiters[i].has_fence && !(request->flags & (WAIT_FOR_SUBMIT | WAIT_AVAILABLE)))
            return -EINVAL;
    if (!is_wait_over(waiters, request))
        scheduler_run();
    while (!is_wait_over(waiters, request))
        if (!node_wait(MAX(request->timeout_nsec, 0)))
            return -ETIME;
    return 0;
}

int serve_syncobj_timeline_wait(struct client *client, struct drm_syncobj_timeline_wait *request)
{
    const uint32_t count = request->count_handles;
    int result = check_handles(client, request->handles, count);

    if (request->flags & ~(WAIT_ALL | WAIT_FOR_SUBMIT | WAIT_AVAILABLE))
        return node_refuse("SYNCOBJ_WAIT with flags 0x%x", request->flags);
    if (result < 0)
        return result;
    struct waiter *waiters = node_allocate(count * sizeof *waiters);
    for (uint32_t i = 0; i < count; i++)
        start_waiting(&waiters[i], syncobj_at(client, request->handles, i),
                      point_at(request->points, i));
    result = wait(waiters, request);
    for (uint32_t i = 0; i < count; i++)
        stop_waiting(&waiters[i]);
    free(waiters);
    return result;
}

int serve_syncobj_wait(struct client *client, struct drm_syncobj_wait *request)
{
    struct drm_syncobj_timeline_wait general = {.handles = request->handles,
                                                .timeout_nsec = request->timeout_nsec,
                                                .count_handles = request->count_handles,
                                                .flags = request->flags};
    const int result = serve_syncobj_timeline_wait(client, &general);

    request->first_signaled = general.first_signaled;
    return result;
}

int serve_syncobj_reset(struct client *client, struct drm_syncobj_array *request)
{
    const int result = check_handles(client, request->handles, request->count_handles);

    for (uint32_t i = 0; result == 0 && i < request->count_handles; i++)
        reset(syncobj_at(client, request->handles, i));
    return result;
}

int serve_syncobj_timeline_signal(struct client *client, struct drm_syncobj_timeline_array *request)
{
    const int result = check_handles(client, request->handles, request->count_handles);

    for (uint32_t i = 0; result == 0 && i < request->count_handles; i++)
        syncobj_set(syncobj_at(client, request->handles, i), point_at(request->points, i),
                    &(struct fence){0});
    return result;
}

int serve_syncobj_signal(struct client *client, struct drm_syncobj_array *request)
{
    struct drm_syncobj_timeline_array general = {.handles = request->handles,
                                                 .count_handles = request->count_handles};

    return serve_syncobj_timeline_signal(client, &general);
}

static uint64_t last_point(struct syncobj *syncobj, bool may_be_pending)
{
    drop_passed_points(syncobj);
    const struct point *point =
        may_be_pending ? TAILQ_LAST(&syncobj->points, points) : TAILQ_FIRST(&syncobj->points);
    return point && (may_be_pending || fence_is_signaled(&point->fence)) ? point->value : 0;
}

int serve_syncobj_query(struct client *client, struct drm_syncobj_timeline_array *request)
{
    const int result = check_handles(client, request->handles, request->count_handles);

    if (!request->points)
        return -EFAULT;
    for (uint32_t i = 0; result == 0 && i < request->count_handles; i++)
        USER(uint64_t, request->points)
    [i] = last_point(syncobj_at(client, request->handles, i),
                     request->flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED);
    return result;
}

int serve_syncobj_transfer(struct client *client, struct drm_syncobj_transfer *request)
{
    struct fence fence = {0};
    int result =
        syncobj_find_fence(client, request->src_handle, request->src_point, request->flags, &fence);
    struct syncobj *destination = handles_get(&client->syncobjs, request->dst_handle);

    if (!destination)
        result = -ENOENT;
    if (result == 0)
        syncobj_set(destination, request->dst_point, &fence);
    fence_clear(&fence);
    return result;
}
