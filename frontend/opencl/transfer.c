/* Commands that move bytes. Reads, writes, copies, maps and unmaps are all one copy of a box. */
#include "frontend/opencl/icd.h"

enum {
    NO_HOST_READS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    NO_HOST_WRITES = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    MAP_WRITES = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION,
    MAX_PATTERN_BYTES = 128,
};

/* One end of a copy: a buffer or host memory, with the box's place in it. */
struct side {
    cl_mem buffer;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch; /* 0 for tightly packed */
    uint8_t *start;                /* the box's first byte, once it has been placed */
};

struct copy {
    struct side to, from;
    size_t extent[3];
};

struct fill {
    uint8_t *start;
    size_t size, pattern_size;
    uint8_t pattern[MAX_PATTERN_BYTES];
};

static uint8_t *row_start(const struct side *side, size_t y, size_t z)
{
    return side->start + z * side->slice_pitch + y * side->row_pitch;
}

static cl_int execute_copy(cl_event command)
{
    const struct copy *copy = command->data;
    uint64_t bytes = copy->extent[0] * copy->extent[1] * copy->extent[2];
    bool crosses_bus = !copy->to.buffer || !copy->from.buffer;

    icd_spend_on_transfer(crosses_bus ? bytes : 2 * bytes, crosses_bus);
    if (copy->to.start == copy->from.start) /* a mapping of the GPU's own bytes */
        return CL_SUCCESS;
    for (size_t z = 0; z < copy->extent[2]; z++) {
        for (size_t y = 0; y < copy->extent[1]; y++)
            memmove(row_start(&copy->to, y, z), row_start(&copy->from, y, z), copy->extent[0]);
    }
    return CL_SUCCESS;
}

/* The offset of a byte, or SIZE_MAX if that overflows. */
static size_t offset_of(const struct side *side, size_t x, size_t y, size_t z)
{
    size_t rows, slices;
    bool overflows = __builtin_mul_overflow(y, side->row_pitch, &rows) ||
                     __builtin_mul_overflow(z, side->slice_pitch, &slices) ||
                     __builtin_add_overflow(x, rows, &x) || __builtin_add_overflow(x, slices, &x);
    return overflows ? SIZE_MAX : x;
}

/* Fills in the pitches and the start. False if they are invalid or the box is out of bounds. */
static bool place(struct side *side, const size_t extent[3])
{
    size_t packed_slice;

    side->row_pitch = side->row_pitch ? side->row_pitch : extent[0];
    if (!side->origin || side->row_pitch < extent[0] ||
        __builtin_mul_overflow(extent[1], side->row_pitch, &packed_slice))
        return false;
    side->slice_pitch = side->slice_pitch ? side->slice_pitch : packed_slice;
    if (side->slice_pitch < packed_slice)
        return false;

    size_t offset = offset_of(side, side->origin[0], side->origin[1], side->origin[2]);
    size_t span = offset_of(side, extent[0], extent[1] - 1, extent[2] - 1);
    if (side->buffer ? !buffer_holds(side->buffer, offset, span) : !side->host)
        return false;
    side->start = (side->buffer ? side->buffer->bytes : (uint8_t *)side->host) + offset;
    return true;
}

/* The rows of each box lie in order of address, so the two lists can be merged. */
static bool boxes_overlap(const struct copy *copy)
{
    size_t height = copy->extent[1], rows = height * copy->extent[2];

    if (buffer_root(copy->to.buffer) != buffer_root(copy->from.buffer))
        return false;
    for (size_t to = 0, from = 0; to < rows && from < rows;) {
        const uint8_t *a = row_start(&copy->to, to % height, to / height);
        const uint8_t *b = row_start(&copy->from, from % height, from / height);
        if (a + copy->extent[0] <= b)
            to++;
        else if (b + copy->extent[0] <= a)
            from++;
        else
            return true;
    }
    return false;
}

static cl_int submit_copy(const struct request *request, const struct copy *copy)
{
    cl_event command = command_create(request, execute_copy, copy, sizeof *copy);

    command_hold(command, copy->to.buffer);
    command_hold(command, copy->from.buffer);
    return command_submit(request, command);
}

static bool place_both(struct copy *copy, const size_t *extent)
{
    if (!extent || !extent[0] || !extent[1] || !extent[2])
        return false;
    memcpy(copy->extent, extent, sizeof copy->extent);
    return place(&copy->to, extent) && place(&copy->from, extent);
}

/* `forbidding` are the buffer's flags that rule the transfer out. */
static cl_int copy_with_host(struct request request, struct copy copy, const size_t *extent,
                             cl_mem_flags forbidding)
{
    ENTER_DRIVER;
    cl_mem buffer = copy.to.buffer ? copy.to.buffer : copy.from.buffer;
    cl_int code = request_check_buffer(&request, buffer);

    if (code)
        return code;
    if (!place_both(&copy, extent))
        return CL_INVALID_VALUE;
    return buffer->flags & forbidding ? CL_INVALID_OPERATION : submit_copy(&request, &copy);
}

static cl_int copy_on_device(struct request request, struct copy copy, const size_t *extent)
{
    ENTER_DRIVER;
    cl_int code = request_check_buffer(&request, copy.from.buffer);

    if (code || (code = request_check_buffer(&request, copy.to.buffer)))
        return code;
    if (!place_both(&copy, extent))
        return CL_INVALID_VALUE;
    return boxes_overlap(&copy) ? CL_MEM_COPY_OVERLAP : submit_copy(&request, &copy);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    struct request request = {queue, CL_COMMAND_READ_BUFFER, wait_count, waits, event, blocking};
    struct copy copy = {{NULL, host, (size_t[3]){0}}, {buffer, NULL, (size_t[3]){offset}}};
    return copy_with_host(request, copy, (size_t[]){size, 1, 1}, NO_HOST_READS);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    struct request request = {queue, CL_COMMAND_WRITE_BUFFER, wait_count, waits, event, blocking};
    struct copy copy = {{buffer, NULL, (size_t[3]){offset}}, {NULL, host, (size_t[3]){0}}};
    return copy_with_host(request, copy, (size_t[]){size, 1, 1}, NO_HOST_WRITES);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    struct request request = {queue, CL_COMMAND_COPY_BUFFER, wait_count, waits, event};
    struct copy copy = {{to, NULL, (size_t[3]){to_offset}}, {from, NULL, (size_t[3]){from_offset}}};
    return copy_on_device(request, copy, (size_t[]){size, 1, 1});
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct request request = {queue,   CL_COMMAND_READ_BUFFER_RECT, wait_count, waits, event,
                              blocking};
    struct copy copy = {{NULL, host, host_origin, host_row_pitch, host_slice_pitch},
                        {buffer, NULL, origin, row_pitch, slice_pitch}};
    return copy_with_host(request, copy, region, NO_HOST_READS);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    struct request request = {queue,   CL_COMMAND_WRITE_BUFFER_RECT, wait_count, waits, event,
                              blocking};
    struct copy copy = {{buffer, NULL, origin, row_pitch, slice_pitch},
                        {NULL, host, host_origin, host_row_pitch, host_slice_pitch}};
    return copy_with_host(request, copy, region, NO_HOST_WRITES);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    struct request request = {queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, waits, event};
    struct copy copy = {{to, NULL, to_origin, to_row_pitch, to_slice_pitch},
                        {from, NULL, from_origin, from_row_pitch, from_slice_pitch}};
    return copy_on_device(request, copy, region);
}

static cl_int execute_fill(cl_event command)
{
    const struct fill *fill = command->data;

    icd_spend_on_transfer(fill->size, false);
    memcpy(fill->start, fill->pattern, MIN(fill->pattern_size, fill->size));
    for (size_t done = fill->pattern_size; done < fill->size; done *= 2)
        memcpy(fill->start + done, fill->start, MIN(done, fill->size - done));
    return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    ENTER_DRIVER;
    struct request request = {queue, CL_COMMAND_FILL_BUFFER, wait_count, waits, event};
    cl_int code = request_check_buffer(&request, buffer);

    if (code)
        return code;
    if (!pattern || !is_power_of_two(pattern_size) || pattern_size > MAX_PATTERN_BYTES ||
        offset % pattern_size || size % pattern_size || !buffer_holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    struct fill fill = {buffer->bytes + offset, size, pattern_size};
    memcpy(fill.pattern, pattern, pattern_size);
    cl_event command = command_create(&request, execute_fill, &fill, sizeof fill);
    command_hold(command, buffer);
    return command_submit(&request, command);
}

/* Copies the mapped bytes to the GPU or from it; with a size of 0, only takes its turn. */
static cl_int submit_mapping(const struct request *request, cl_mem buffer,
                             const struct mapping *mapping, size_t size)
{
    struct side host = {.start = mapping->pointer};
    struct side gpu = {buffer, .start = buffer->bytes + mapping->offset};
    bool maps = request->type == CL_COMMAND_MAP_BUFFER;

    return submit_copy(request, &(struct copy){maps ? host : gpu, maps ? gpu : host, {size, 1, 1}});
}

static cl_int check_map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    if (flags & ~(cl_map_flags)(CL_MAP_READ | MAP_WRITES) || size == 0 ||
        (flags & CL_MAP_WRITE_INVALIDATE_REGION && flags != CL_MAP_WRITE_INVALIDATE_REGION) ||
        !buffer_holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    if ((flags & CL_MAP_READ && buffer->flags & NO_HOST_READS) ||
        (flags & MAP_WRITES && buffer->flags & NO_HOST_WRITES))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event *waits, cl_event *event, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    struct request request = {queue, CL_COMMAND_MAP_BUFFER, wait_count, waits, event, blocking};
    cl_int code = request_check_buffer(&request, buffer);

    if (code || (code = check_map(buffer, flags, offset, size)))
        return icd_result(NULL, code, code_out);
    uint8_t *base = buffer->host_pointer ? buffer->host_pointer : buffer->bytes;
    struct mapping mapping = {base + offset, offset, size, flags != CL_MAP_READ};
    code = submit_mapping(&request, buffer, &mapping,
                          flags == CL_MAP_WRITE_INVALIDATE_REGION ? 0 : size);
    if (code)
        return icd_result(NULL, code, code_out);
    array_push(&buffer->object.arena, &buffer->mappings, mapping);
    return icd_result(mapping.pointer, CL_SUCCESS, code_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *pointer,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENTER_DRIVER;
    struct request request = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, wait_count, waits, event};
    cl_int code = request_check_buffer(&request, buffer);

    if (code)
        return code;
    array_foreach (entry, &buffer->mappings) {
        if (entry->pointer == pointer) {
            struct mapping mapping = *entry;
            *entry = array_pop(&buffer->mappings);
            return submit_mapping(&request, buffer, &mapping, mapping.writes ? mapping.size : 0);
        }
    }
    return CL_INVALID_VALUE;
}

/* Buffers never leave the one device, so there is nothing to move. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *waits, cl_event *event)
{
    ENTER_DRIVER;
    struct request request = {queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, wait_count, waits, event};

    if (!count || !buffers ||
        flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        cl_int code = request_check_buffer(&request, buffers[i]);
        if (code)
            return code;
    }
    return command_submit(&request, command_create(&request, NULL, NULL, 0));
}
