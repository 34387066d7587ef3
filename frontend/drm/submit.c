/* The CS ioctl: reads a submission's chunks, and hands it to the scheduler. */
#include <stdlib.h>
#include <string.h>

#include "frontend/drm/node.h"

enum { MAX_IB_DWORDS = 0xfffff /* INDIRECT_BUFFER's field */ };

struct buffer_list {
    uint32_t count;
    struct buffer *buffers[];
};

struct signal {
    uint32_t syncobj;
    uint64_t point;
};

struct parser {
    struct client *client;
    struct submission *submission;
    bool has_queue;
    struct buffer_list *own_list; /* from a BO_HANDLES chunk */
    ARRAY(struct signal) signals;
};

void submission_free(struct submission *submission)
{
    fence_clear(&submission->dependencies);
    buffer_release(submission->user_fence);
    arena_free(&submission->arena);
}

void buffer_list_free(void *object)
{
    struct buffer_list *list = object;

    for (uint32_t i = 0; list && i < list->count; i++)
        buffer_release(list->buffers[i]);
    free(list);
}

static int read_buffer_list(const struct client *client, const struct drm_amdgpu_bo_list_in *in,
                            struct buffer_list **result)
{
    if (in->bo_number && (!in->bo_info_ptr || in->bo_info_size < sizeof(uint32_t)))
        return -EINVAL;
    struct buffer_list *list = node_allocate(sizeof *list + in->bo_number * sizeof(void *));
    for (; list->count < in->bo_number; list->count++) {
        const uint64_t entry = in->bo_info_ptr + (uint64_t)list->count * in->bo_info_size;
        struct buffer *buffer = handles_get(&client->buffers, *USER(uint32_t, entry));
        if (!buffer) {
            buffer_list_free(list);
            return -ENOENT;
        }
        list->buffers[list->count] = buffer_retain(buffer);
    }
    *result = list;
    return 0;
}

int serve_buffer_list(struct client *client, union drm_amdgpu_bo_list *request)
{
    const struct drm_amdgpu_bo_list_in in = request->in;
    struct handles *lists = &client->buffer_lists;
    struct buffer_list *list = NULL;

    if (in.operation > AMDGPU_BO_LIST_OP_UPDATE)
        return node_refuse("BO_LIST operation %u", in.operation);
    if (in.operation != AMDGPU_BO_LIST_OP_CREATE && !handles_get(lists, in.list_handle))
        return -ENOENT;
    if (in.operation == AMDGPU_BO_LIST_OP_DESTROY) {
        buffer_list_free(handles_remove(lists, in.list_handle));
        return 0;
    }
    const int result = read_buffer_list(client, &in, &list);
    if (result < 0)
        return result;
    if (in.operation == AMDGPU_BO_LIST_OP_CREATE) {
        request->out = (struct drm_amdgpu_bo_list_out){handles_add(lists, list)};
    } else {
        buffer_list_free(handles_replace(lists, in.list_handle, list));
        request->out = (struct drm_amdgpu_bo_list_out){in.list_handle};
    }
    return 0;
}

/* A gang's last buffer names the queue that the submission belongs to. */
static int read_indirect_buffer(struct parser *parser, const void *data)
{
    const struct drm_amdgpu_cs_chunk_ib *ib = data;
    struct submission *submission = parser->submission;

    if (!card_queue_count(ib->ip_type))
        return node_refuse("a submission to hardware IP %u of %s", ib->ip_type, node.target->name);
    if (ib->flags & AMDGPU_IB_FLAG_CE)
        return node_refuse("a submission to the constant engine");
    if (ib->ip_instance || ib->ring >= card_queue_count(ib->ip_type) ||
        ib->ib_bytes / 4 > MAX_IB_DWORDS)
        return -EINVAL;
    struct job *job = &submission->jobs[ib->ip_type];
    if (!job->buffers.count)
        job->first_flags = ib->flags;
    job->last_flags = ib->flags;
    array_push(&submission->arena, &job->buffers,
               (struct command_buffer){ib->va_start, ib->ib_bytes / 4});
    submission->queue.engine = ib->ip_type;
    submission->queue.index = ib->ring;
    parser->has_queue = true;
    return 0;
}

static int read_user_fence(struct parser *parser, const void *data)
{
    const struct drm_amdgpu_cs_chunk_fence *fence = data;
    struct submission *submission = parser->submission;
    struct buffer *buffer = handles_get(&parser->client->buffers, fence->handle);

    if (!buffer || buffer->heap == HEAP_NONE || submission->user_fence ||
        fence->offset + sizeof(uint64_t) > buffer->info.bo_size)
        return -EINVAL;
    submission->user_fence = buffer_retain(buffer);
    buffer->captured.host_writes = true;
    submission->user_fence_offset = fence->offset;
    return 0;
}

static int read_buffers(struct parser *parser, const void *data)
{
    return parser->own_list ? -EINVAL : read_buffer_list(parser->client, data, &parser->own_list);
}

static int read_dependency(struct parser *parser, const void *data)
{
    const struct drm_amdgpu_cs_chunk_dep *on = data;
    const struct drm_amdgpu_fence name = {on->ctx_id, on->ip_type, on->ip_instance, on->ring,
                                          on->handle};

    return context_find_fence(parser->client, &name, &parser->submission->dependencies);
}

static int read_timeline_wait(struct parser *parser, const void *data)
{
    const struct drm_amdgpu_cs_chunk_syncobj *wait = data;

    return syncobj_find_fence(parser->client, wait->handle, wait->point, wait->flags,
                              &parser->submission->dependencies);
}

static int read_timeline_signal(struct parser *parser, const void *data)
{
    const struct drm_amdgpu_cs_chunk_syncobj *signal = data;

    array_push(&parser->submission->arena, &parser->signals,
               (struct signal){signal->handle, signal->point});
    return 0;
}

static int read_wait(struct parser *parser, const void *handle)
{
    return read_timeline_wait(parser,
                              &(struct drm_amdgpu_cs_chunk_syncobj){*(const uint32_t *)handle});
}

static int read_signal(struct parser *parser, const void *handle)
{
    return read_timeline_signal(parser,
                                &(struct drm_amdgpu_cs_chunk_syncobj){*(const uint32_t *)handle});
}

static const struct chunk_kind {
    int (*read)(struct parser *parser, const void *entry);
    uint32_t entry_bytes;
    bool is_array;
} chunk_kinds[] = {
#define ONE(id, read, type) [AMDGPU_CHUNK_ID_##id] = {read, sizeof(struct drm_amdgpu_##type), false}
#define MANY(id, read, type) [AMDGPU_CHUNK_ID_##id] = {read, sizeof(struct drm_amdgpu_##type), true}
    ONE(IB, read_indirect_buffer, cs_chunk_ib),
    ONE(FENCE, read_user_fence, cs_chunk_fence),
    ONE(BO_HANDLES, read_buffers, bo_list_in),
    MANY(DEPENDENCIES, read_dependency, cs_chunk_dep),
    MANY(SCHEDULED_DEPENDENCIES, read_dependency, cs_chunk_dep),
    MANY(SYNCOBJ_IN, read_wait, cs_chunk_sem),
    MANY(SYNCOBJ_OUT, read_signal, cs_chunk_sem),
    MANY(SYNCOBJ_TIMELINE_WAIT, read_timeline_wait, cs_chunk_syncobj),
    MANY(SYNCOBJ_TIMELINE_SIGNAL, read_timeline_signal, cs_chunk_syncobj),
};

static int read_chunk(struct parser *parser, const struct drm_amdgpu_cs_chunk *chunk)
{
    if (!chunk || (chunk->length_dw && !chunk->chunk_data))
        return -EFAULT;
    if (chunk->chunk_id >= COUNT_OF(chunk_kinds) || !chunk_kinds[chunk->chunk_id].read)
        return node_refuse("a submission's chunk of kind %u", chunk->chunk_id);
    const struct chunk_kind *kind = &chunk_kinds[chunk->chunk_id];
    const uint64_t room = (uint64_t)chunk->length_dw * 4 / kind->entry_bytes;
    int result = kind->is_array || room ? 0 : -EINVAL;

    for (uint64_t i = 0; result == 0 && i < (kind->is_array ? room : 1); i++)
        result = kind->read(parser, USER(const char, chunk->chunk_data) + i * kind->entry_bytes);
    return result;
}

/* Reading the chunks may give up the lock, so handles are looked up only after that. */
static int check(const struct parser *parser, const struct context *context,
                 const struct buffer_list *list)
{
    if (!context || !parser->has_queue)
        return -EINVAL;
    if (context_is_lost(context))
        return -ECANCELED;
    array_foreach (signal, &parser->signals)
        if (!handles_get(&parser->client->syncobjs, signal->syncobj))
            return -EINVAL;
    for (uint32_t i = 0; list && i < list->count; i++)
        if (!buffer_is_backed(list->buffers[i]))
            return -EFAULT;
    return 0;
}

static int enqueue(struct parser *parser, union drm_amdgpu_cs *request)
{
    struct client *client = parser->client;
    struct submission *submission = parser->submission;
    struct context *context = handles_get(&client->contexts, request->in.ctx_id);
    const struct buffer_list *list = parser->own_list;

    if (request->in.bo_list_handle &&
        (list || !(list = handles_get(&client->buffer_lists, request->in.bo_list_handle))))
        return -EINVAL;
    const int result = check(parser, context, list);
    if (result < 0)
        return result;

    submission->client = client;
    submission->queue.context = context->serial;
    submission->sequence = ++context->sequences[submission->queue.engine][submission->queue.index];
    scheduler_add(submission);

    struct fence fence = {0};
    fence_add(&fence, submission->number);
    array_foreach (signal, &parser->signals)
        syncobj_set(handles_get(&client->syncobjs, signal->syncobj), signal->point, &fence);
    for (uint32_t i = 0; list && i < list->count; i++)
        fence_merge(&list->buffers[i]->busy, &fence);
    fence_clear(&fence);
    request->out.handle = submission->sequence;
    return 0;
}

/* The submission runs before the call returns, unless it must wait. So no timeout in the program
 * runs out because simulating is slow, and a fault is told at once. */
int serve_cs(struct client *client, union drm_amdgpu_cs *request)
{
    struct parser parser = {client, arena_new_owner(struct submission, arena)};
    const uint64_t *chunks = USER(uint64_t, request->in.chunks);
    int result = chunks ? 0 : -EINVAL;

    for (uint32_t i = 0; result == 0 && i < request->in.num_chunks; i++)
        result = read_chunk(&parser, USER(struct drm_amdgpu_cs_chunk, chunks[i]));
    if (result == 0)
        result = enqueue(&parser, request);
    buffer_list_free(parser.own_list);
    if (result < 0) {
        submission_free(parser.submission);
        return result;
    }
    const uint32_t resets = node.resets;
    scheduler_run();
    return node.resets == resets ? 0 : -ECANCELED;
}
