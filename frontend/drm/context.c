/* Contexts, and waiting for their submissions by sequence number. */
#include <stdlib.h>

#include "frontend/drm/node.h"

#define LAST_SEQUENCE UINT64_MAX

static int create(struct client *client, union drm_amdgpu_ctx *request)
{
    static uint64_t serial;
    struct context *context = node_allocate(sizeof *context);

    *context = (struct context){.serial = ++serial, .resets = node.resets};
    request->out =
        (union drm_amdgpu_ctx_out){.alloc.ctx_id = handles_add(&client->contexts, context)};
    return 0;
}

/* A reset is told as on a discrete card, which loses its VRAM. */
static uint64_t reset_flags(const struct context *context)
{
    if (!context_is_lost(context))
        return 0;
    return AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST |
           (context->is_guilty ? AMDGPU_CTX_QUERY2_FLAGS_GUILTY : 0);
}

int serve_context(struct client *client, union drm_amdgpu_ctx *request)
{
    const struct drm_amdgpu_ctx_in in = request->in;
    struct context *context = handles_get(&client->contexts, in.ctx_id);

    if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
        return create(client, request);
    if (!context)
        return -EINVAL;
    request->out = (union drm_amdgpu_ctx_out){0};
    switch (in.op) {
    case AMDGPU_CTX_OP_FREE_CTX:
        free(handles_remove(&client->contexts, in.ctx_id));
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE:
        request->out.state.reset_status =
            context_is_lost(context) ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET;
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE2:
        request->out.state.flags = reset_flags(context);
        return 0;
    case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
        request->out.pstate.flags = context->power_state;
        return 0;
    case AMDGPU_CTX_OP_SET_STABLE_PSTATE: /* the clocks never vary */
        context->power_state = in.flags & AMDGPU_CTX_STABLE_PSTATE_FLAGS_MASK;
        return 0;
    default:
        return node_refuse("AMDGPU_CTX operation %u", in.op);
    }
}

void context_blame(const struct submission *submission)
{
    array_foreach (object, &submission->client->contexts.objects) {
        struct context *context = *object;
        if (context && context->serial == submission->queue.context)
            context->is_guilty = true;
    }
}

int context_find_fence(const struct client *client, const struct drm_amdgpu_fence *name,
                       struct fence *fence)
{
    const struct context *context = handles_get(&client->contexts, name->ctx_id);

    if (!context || name->ip_instance || name->ring >= card_queue_count(name->ip_type))
        return -EINVAL;
    const uint64_t last = context->sequences[name->ip_type][name->ring];
    const uint64_t sequence = name->seq_no == LAST_SEQUENCE ? last : name->seq_no;
    if (sequence > last)
        return -EINVAL;
    const struct queue_id queue = {context->serial, name->ip_type, name->ring};
    const struct submission *submission = scheduler_find_in_queue(&queue, sequence);
    if (submission)
        fence_add(fence, submission->number);
    return 0;
}

int serve_wait_cs(struct client *client, union drm_amdgpu_wait_cs *request)
{
    const struct drm_amdgpu_wait_cs_in in = request->in;
    const struct drm_amdgpu_fence name = {in.ctx_id, in.ip_type, in.ip_instance, in.ring,
                                          in.handle};
    struct fence fence = {0};
    const int result = context_find_fence(client, &name, &fence);

    if (result == 0)
        request->out.status = !fence_wait(&fence, (int64_t)in.timeout);
    fence_clear(&fence);
    return result;
}

static int poll_fences(const struct client *client, const struct drm_amdgpu_wait_fences_in *in,
                       struct drm_amdgpu_wait_fences_out *out)
{
    uint32_t signaled = 0;

    for (uint32_t i = in->fence_count; i-- > 0;) {
        struct fence fence = {0};
        if (context_find_fence(client, &USER(struct drm_amdgpu_fence, in->fences)[i], &fence) < 0)
            return -EINVAL;
        if (fence_is_signaled(&fence)) {
            out->first_signaled = i;
            signaled++;
        }
        fence_clear(&fence);
    }
    out->status = in->wait_all ? signaled == in->fence_count : signaled > 0;
    return 0;
}

int serve_wait_fences(struct client *client, union drm_amdgpu_wait_fences *request)
{
    const struct drm_amdgpu_wait_fences_in in = request->in;
    int result;

    if (!in.fences)
        return -EFAULT;
    scheduler_run();
    do
        result = poll_fences(client, &in, &request->out);
    while (result == 0 && !request->out.status && node_wait((int64_t)in.timeout_ns));
    return result;
}

/* Returns a handle or a descriptor. */
static int export_fence(struct client *client, const struct fence *fence, uint32_t what)
{
    if (what == AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD)
        return descriptor_create_sync_file(fence);
    if (what != AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ && what != AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ_FD)
        return node_refuse("FENCE_TO_HANDLE of kind %u", what);
    struct syncobj *syncobj = syncobj_create();
    syncobj_set(syncobj, 0, fence);
    if (what == AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ)
        return (int)handles_add(&client->syncobjs, syncobj);
    return descriptor_create(DESCRIPTOR_SYNCOBJ, syncobj, true);
}

int serve_fence_to_handle(struct client *client, union drm_amdgpu_fence_to_handle *request)
{
    struct fence fence = {0};
    int result = context_find_fence(client, &request->in.fence, &fence);

    if (result == 0)
        result = export_fence(client, &fence, request->in.what);
    fence_clear(&fence);
    if (result >= 0)
        request->out.handle = result;
    return MIN(result, 0);
}
