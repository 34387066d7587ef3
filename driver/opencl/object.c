/* What all objects share: the lock, reference counts, callbacks and the answering of queries. */
#include <pthread.h>
#include <stdlib.h>

#include "driver/opencl/icd.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct callback *due, **due_end = &due;

/* As with arenas, running out of host memory aborts. */
static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

struct callback *callback_create(const struct callback *model, const char *message)
{
    size_t size = strlen(message) + 1;
    struct callback *callback = allocate(sizeof *callback + size);

    *callback = *model;
    memcpy(callback->message, message, size);
    return callback;
}

void callback_schedule(struct callback *callback)
{
    if (!callback->on_buffer)
        object_retain(callback->subject);
    callback->next = NULL;
    *due_end = callback;
    due_end = &callback->next;
}

static void call(const struct callback *callback)
{
    if (callback->on_event)
        callback->on_event(callback->subject, callback->status, callback->data);
    else if (callback->on_buffer)
        callback->on_buffer(callback->subject, callback->data);
    else if (callback->on_program)
        callback->on_program(callback->subject, callback->data);
    else
        callback->on_error(callback->message, NULL, 0, callback->data);
}

/* Each is called without the lock, since it may call OpenCL. */
static void run_due_callbacks(void)
{
    while (due) {
        struct callback *callback = due;
        due = callback->next;
        if (!due)
            due_end = &due;
        pthread_mutex_unlock(&lock);
        call(callback);
        pthread_mutex_lock(&lock);
        if (!callback->on_buffer)
            object_release(callback->subject);
        free(callback);
    }
}

bool icd_lock(void)
{
    return pthread_mutex_lock(&lock) == 0;
}

void icd_unlock(const bool *locked)
{
    (void)locked;
    run_due_callbacks();
    pthread_mutex_unlock(&lock);
}

void icd_sleep(void)
{
    if (due)
        run_due_callbacks(); /* one of them may be what the caller waits for */
    else
        pthread_cond_wait(&changed, &lock);
}

void icd_wake(void)
{
    pthread_cond_broadcast(&changed);
}

void *object_create(enum object_kind kind, size_t size, cl_context context,
                    void (*destroy)(void *object))
{
    struct object *object = allocate(size);

    *object = (struct object){&icd_dispatch, kind, 1, context, destroy};
    if (context)
        object_retain(context);
    return object;
}

bool object_is(const void *handle, enum object_kind kind)
{
    const struct object *object = handle;
    return object && object->dispatch == &icd_dispatch && object->kind == kind;
}

void *object_retain(void *handle)
{
    ((struct object *)handle)->references++;
    return handle;
}

void object_release(void *handle)
{
    struct object *object = handle;

    if (!object || --object->references)
        return;
    if (object->destroy)
        object->destroy(object);
    object_release(object->context);
    arena_free(&object->arena);
    explicit_bzero(object, sizeof *object);
    free(object);
}

static cl_int retain(void *handle, enum object_kind kind, cl_int if_invalid)
{
    HOLD_LOCK;
    if (!object_is(handle, kind))
        return if_invalid;
    object_retain(handle);
    return CL_SUCCESS;
}

static cl_int release(void *handle, enum object_kind kind, cl_int if_invalid)
{
    HOLD_LOCK;
    if (!object_is(handle, kind))
        return if_invalid;
    object_release(handle);
    return CL_SUCCESS;
}

#define REFERENCE_CALLS(Name, type, kind, if_invalid) \
    cl_int clRetain##Name(type handle)                \
    {                                                 \
        return retain(handle, kind, if_invalid);      \
    }                                                 \
    cl_int clRelease##Name(type handle)               \
    {                                                 \
        return release(handle, kind, if_invalid);     \
    }

REFERENCE_CALLS(Context, cl_context, OBJECT_CONTEXT, CL_INVALID_CONTEXT)
REFERENCE_CALLS(CommandQueue, cl_command_queue, OBJECT_QUEUE, CL_INVALID_COMMAND_QUEUE)
REFERENCE_CALLS(MemObject, cl_mem, OBJECT_BUFFER, CL_INVALID_MEM_OBJECT)
REFERENCE_CALLS(Program, cl_program, OBJECT_PROGRAM, CL_INVALID_PROGRAM)
REFERENCE_CALLS(Kernel, cl_kernel, OBJECT_KERNEL, CL_INVALID_KERNEL)
REFERENCE_CALLS(Event, cl_event, OBJECT_EVENT, CL_INVALID_EVENT)

void *icd_result(void *object, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    return object;
}

cl_int answer_bytes(struct query query, const void *bytes, size_t size)
{
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, bytes, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int answer_string(struct query query, const char *string)
{
    return string ? answer_bytes(query, string, strlen(string) + 1) : answer_bytes(query, "", 1);
}

cl_int answer_uint(struct query query, cl_uint value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_ulong(struct query query, cl_ulong value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_size(struct query query, size_t value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_pointer(struct query query, const void *pointer)
{
    return answer_bytes(query, &pointer, sizeof pointer);
}
