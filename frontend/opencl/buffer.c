/* Buffers and sub-buffers. A CL_MEM_USE_HOST_PTR buffer is a copy in the GPU's memory, as on a
 * discrete card: mapping it is what brings the host's bytes up to date. */
#include "frontend/opencl/icd.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    FROM_HOST = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    PLACEMENT = FROM_HOST | CL_MEM_ALLOC_HOST_PTR,
};

static void destroy(void *object)
{
    cl_mem buffer = object;

    while (buffer->destructors) {
        struct callback *callback = buffer->destructors;
        buffer->destructors = callback->next;
        callback_schedule(callback);
    }
    if (buffer->parent)
        object_release(buffer->parent);
    else
        memory_release(&icd_gpu()->gpu->memory, buffer->address);
}

static bool flags_are_valid(cl_mem_flags flags)
{
    return !(flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT)) &&
           count_bits(flags & KERNEL_ACCESS) <= 1 && count_bits(flags & HOST_ACCESS) <= 1 &&
           (!(flags & CL_MEM_USE_HOST_PTR) || (flags & PLACEMENT) == CL_MEM_USE_HOST_PTR);
}

static cl_mem create(cl_context context, cl_mem_flags flags, uint64_t address, size_t size)
{
    cl_mem buffer = object_create(OBJECT_BUFFER, sizeof *buffer, context, destroy);

    buffer->flags = flags;
    buffer->address = address;
    buffer->size = size;
    buffer->bytes = memory_bytes(&icd_gpu()->gpu->memory, address, size);
    return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer,
                      cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    struct error error;

    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    if (!flags_are_valid(flags))
        return icd_result(NULL, CL_INVALID_VALUE, code_out);
    if (size == 0 || size > MAX_BUFFER_BYTES)
        return icd_result(NULL, CL_INVALID_BUFFER_SIZE, code_out);
    if (!host_pointer != !(flags & FROM_HOST))
        return icd_result(NULL, CL_INVALID_HOST_PTR, code_out);
    /* Whole pages, as on a card, where a small overrun does not fault. */
    uint64_t address = memory_allocate(&icd_gpu()->gpu->memory, align_up(size, GPU_PAGE_BYTES),
                                       "a buffer's pages", &error);
    if (!address)
        return icd_result(NULL, CL_MEM_OBJECT_ALLOCATION_FAILURE, code_out);

    cl_mem buffer = create(context, flags ? flags : CL_MEM_READ_WRITE, address, size);
    if (host_pointer)
        memcpy(buffer->bytes, host_pointer, size);
    if (flags & CL_MEM_USE_HOST_PTR)
        buffer->host_pointer = host_pointer;
    return icd_result(buffer, CL_SUCCESS, code_out);
}

/* A sub-buffer may give up access that its parent has, but not gain any. */
static bool narrows_access(cl_mem_flags parent, cl_mem_flags child)
{
    cl_mem_flags kernel_limit = parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_limit = parent & HOST_ACCESS;

    return !(kernel_limit && child & KERNEL_ACCESS & ~kernel_limit) &&
           !(host_limit && child & HOST_ACCESS & ~(host_limit | CL_MEM_HOST_NO_ACCESS));
}

static cl_int check_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                               const cl_buffer_region *region)
{
    if (!object_is(parent, OBJECT_BUFFER) || parent->parent)
        return CL_INVALID_MEM_OBJECT;
    if (!flags_are_valid(flags) || flags & PLACEMENT || !narrows_access(parent->flags, flags) ||
        type != CL_BUFFER_CREATE_TYPE_REGION || !region ||
        !buffer_holds(parent, region->origin, region->size))
        return CL_INVALID_VALUE;
    if (region->size == 0)
        return CL_INVALID_BUFFER_SIZE;
    return region->origin % BUFFER_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    const cl_buffer_region *region = info;
    cl_int code = check_sub_buffer(parent, flags, type, region);

    if (code)
        return icd_result(NULL, code, code_out);
    cl_mem_flags inherited = PLACEMENT | (flags & KERNEL_ACCESS ? 0 : KERNEL_ACCESS) |
                             (flags & HOST_ACCESS ? 0 : HOST_ACCESS);
    cl_mem buffer = create(parent->object.context, flags | (parent->flags & inherited),
                           parent->address + region->origin, region->size);
    buffer->parent = object_retain(parent);
    buffer->origin = region->origin;
    buffer->host_pointer = parent->host_pointer ? parent->host_pointer + region->origin : NULL;
    return icd_result(buffer, CL_SUCCESS, code_out);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void (*notify)(cl_mem buffer, void *data),
                                        void *data)
{
    ENTER_DRIVER;
    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    if (!notify)
        return CL_INVALID_VALUE;
    struct callback model = {buffer->destructors, .on_buffer = notify, .subject = buffer,
                             .data = data};
    buffer->destructors = callback_create(&model, "");
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void *value, size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    switch (name) {
    case CL_MEM_TYPE:
        return answer_uint(query, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return answer_ulong(query, buffer->flags);
    case CL_MEM_SIZE:
        return answer_size(query, buffer->size);
    case CL_MEM_HOST_PTR:
        return answer_pointer(query, buffer->host_pointer);
    case CL_MEM_MAP_COUNT:
        return answer_uint(query, buffer->mappings.count);
    case CL_MEM_REFERENCE_COUNT:
        return answer_uint(query, buffer->object.references);
    case CL_MEM_CONTEXT:
        return answer_pointer(query, buffer->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer_pointer(query, buffer->parent);
    case CL_MEM_OFFSET:
        return answer_size(query, buffer->origin);
    default:
        return CL_INVALID_VALUE;
    }
}
