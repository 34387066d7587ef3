/* The lifetimes of objects. */
#include <stdlib.h>

#include "frontend/opencl/icd.h"

void *icd_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        out_of_memory();
    return memory;
}

void *object_create(enum object_kind kind, size_t size, cl_context context,
                    void (*destroy)(void *object))
{
    struct object *object = icd_allocate(size);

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
    ENTER_DRIVER;
    if (!object_is(handle, kind))
        return if_invalid;
    object_retain(handle);
    return CL_SUCCESS;
}

static cl_int release(void *handle, enum object_kind kind, cl_int if_invalid)
{
    ENTER_DRIVER;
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
