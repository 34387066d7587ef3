/* The memory through which an HSA kernel learns of its launch: the dispatch packet, the queue and
 * the arguments, both explicit and hidden. Layouts are from LLVM's AMDGPUUsage and ROCr. */
#include "driver/kernel/launch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/kernel/printf.h"
#include "isa/link.h"
#include "util/bits.h"

enum {
    PACKET_TYPE_KERNEL_DISPATCH = 2,
    USUAL_GROUP_SIZE = 256,
    LARGEST_ALIGNMENT = 16,
    HIDDEN_ARGUMENT_BYTES = 256,
    MAX_KERNARG_BYTES = 1 << 20,
};

/* hsa_kernel_dispatch_packet_t */
struct dispatch_packet {
    uint16_t header, dimensions;
    uint16_t group[3], reserved;
    uint32_t grid[3];
    uint32_t private_bytes, lds_bytes;
    uint64_t kernel_object, kernargs;
    uint64_t unused[2];
};

/* amd_queue_t, of which kernels read only the high dwords of the apertures. */
struct queue {
    uint8_t before[0x40];
    uint32_t shared_aperture, private_aperture;
    uint8_t after[0x100 - 0x48];
};

struct launch_memory {
    struct dispatch_packet packet;
    struct queue queue;
    uint8_t no_room[CACHE_LINE_BYTES]; /* zeros: the printf buffer of a program with no formats */
    uint8_t kernargs[];
};

static bool is_hidden(const struct kernel_arg *arg)
{
    return strncmp(arg->kind, "hidden_", strlen("hidden_")) == 0;
}

uint32_t kernel_parameter_count(const struct kernel *kernel)
{
    uint32_t count = 0;
    while (count < kernel->args.count && !is_hidden(&kernel->args.items[count]))
        count++;
    return count;
}

enum parameter_kind kernel_parameter_kind(const struct kernel_arg *arg)
{
    if (strcmp(arg->kind, "by_value") == 0)
        return PARAMETER_VALUE;
    if (strcmp(arg->kind, "global_buffer") == 0)
        return PARAMETER_BUFFER;
    return strcmp(arg->kind, "dynamic_shared_pointer") == 0 ? PARAMETER_LOCAL : PARAMETER_OPAQUE;
}

uint32_t kernel_group_limit(const struct kernel *kernel)
{
    return kernel->max_group_size ? MIN(kernel->max_group_size, MAX_GROUP_SIZE) : MAX_GROUP_SIZE;
}

void kernel_choose_group(const struct kernel *kernel, const uint32_t grid[3], uint32_t group[3])
{
    uint32_t room = MIN(kernel_group_limit(kernel), USUAL_GROUP_SIZE);

    if (kernel->group_size[0]) {
        memcpy(group, kernel->group_size, sizeof kernel->group_size);
        return;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        group[axis] = room;
        while (grid[axis] % group[axis])
            group[axis]--;
        room /= group[axis];
    }
}

bool kernel_check_group(const struct kernel *kernel, const uint32_t group[3], struct error *error)
{
    const uint32_t *required = kernel->group_size;
    uint32_t limit = kernel_group_limit(kernel);

    if (required[0] && memcmp(required, group, sizeof kernel->group_size) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s was built for groups of %u,%u,%u", kernel->name,
                    required[0], required[1], required[2]);
    if ((double)group[0] * group[1] * group[2] > limit)
        return fail(error, STATUS_BAD_INPUT, "%s takes at most %u work-items in a group",
                    kernel->name, limit);
    return true;
}

/* Where argument `index` starts in LDS, if those before it end at `used`. */
static uint64_t place_in_lds(const struct kernel *kernel, uint32_t index, uint64_t used)
{
    uint32_t alignment = index < kernel->args.count ? kernel->args.items[index].pointee_align : 0;
    return align_up(used, alignment ? alignment : LARGEST_ALIGNMENT);
}

uint64_t launch_lds_bytes(const struct launch *launch)
{
    uint64_t used = (uint64_t)launch->kernel->lds_bytes + launch->dynamic_lds_bytes;

    for (uint32_t i = 0; i < launch->argument_count; i++) {
        if (!launch->arguments[i].bytes)
            used = place_in_lds(launch->kernel, i, used) + launch->arguments[i].size;
    }
    return used;
}

/* Enough for the metadata's layout, and for any that natural alignment gives. */
static uint64_t kernarg_room(const struct launch *launch)
{
    uint64_t described = launch->kernel->kernarg_bytes,
             natural = HIDDEN_ARGUMENT_BYTES + 4 * LARGEST_ALIGNMENT;

    array_foreach (arg, &launch->kernel->args)
        described = MAX(described, (uint64_t)arg->offset + arg->size);
    for (uint32_t i = 0; i < launch->argument_count; i++)
        natural += launch->arguments[i].size + 2 * LARGEST_ALIGNMENT;
    return MAX(described + HIDDEN_ARGUMENT_BYTES + LARGEST_ALIGNMENT, natural);
}

/* Returns where they end. */
static uint64_t write_explicit_arguments(const struct launch *launch, uint8_t *kernargs)
{
    const struct kernel *kernel = launch->kernel;
    const uint32_t start = launch->call ? 0 : kernarg_start(launch->program->abi);
    uint64_t lds_used = kernel->lds_bytes + launch->dynamic_lds_bytes, next = 0;

    for (uint32_t i = 0; i < launch->argument_count; i++) {
        struct launch_argument argument = launch->arguments[i];
        uint32_t lds_offset = (uint32_t)place_in_lds(kernel, i, lds_used);
        if (!argument.bytes) {
            lds_used = lds_offset + argument.size;
            argument = (struct launch_argument){&lds_offset, sizeof lds_offset};
        }
        if (i < kernel->args.count) {
            const struct kernel_arg *arg = &kernel->args.items[i];
            memcpy(kernargs + arg->offset, argument.bytes, MIN(argument.size, arg->size));
            next = MAX((uint64_t)arg->offset + arg->size, start) - start;
        } else {
            next = align_up(next, CLAMP(argument.size & -argument.size, 1, LARGEST_ALIGNMENT));
            memcpy(kernargs + start + next, argument.bytes, argument.size);
            next += argument.size;
        }
    }
    return start + next;
}

struct hidden_argument {
    const char *kind;
    uint32_t offset, size; /* in the block of code object version 5 */
    uint64_t value;
};

static void write_hidden(uint8_t *place, uint32_t size, uint64_t value)
{
    memcpy(place, &value, MIN(size, sizeof value));
}

/* Those not listed are zero: they serve device-side enqueue, the heap and multi-GPU grids. */
static void write_hidden_arguments(const struct launch *launch, uint64_t address,
                                   uint64_t printf_buffer, uint8_t *kernargs, uint64_t explicit_end)
{
    const struct kernel *kernel = launch->kernel;
    const uint32_t *grid = launch->grid, *group = launch->group;
    const uint64_t no_room = address + offsetof(struct launch_memory, no_room);
    const struct hidden_argument all[] = {
        {"hidden_block_count_x", 0, 4, grid[0] / group[0]},
        {"hidden_block_count_y", 4, 4, grid[1] / group[1]},
        {"hidden_block_count_z", 8, 4, grid[2] / group[2]},
        {"hidden_group_size_x", 12, 2, group[0]},
        {"hidden_group_size_y", 14, 2, group[1]},
        {"hidden_group_size_z", 16, 2, group[2]},
        {"hidden_remainder_x", 18, 2, grid[0] % group[0]},
        {"hidden_remainder_y", 20, 2, grid[1] % group[1]},
        {"hidden_remainder_z", 22, 2, grid[2] % group[2]},
        {"hidden_global_offset_x", 40, 8, launch->global_offset[0]},
        {"hidden_global_offset_y", 48, 8, launch->global_offset[1]},
        {"hidden_global_offset_z", 56, 8, launch->global_offset[2]},
        {"hidden_grid_dims", 64, 2, launch->dimensions},
        {"hidden_printf_buffer", 72, 8, printf_buffer ? printf_buffer : no_room},
        {"hidden_hostcall_buffer", 80, 8, no_room},
        {"hidden_dynamic_lds_size", 120, 4, launch_lds_bytes(launch) - kernel->lds_bytes},
        {"hidden_private_base", 192, 4, PRIVATE_APERTURE >> 32},
        {"hidden_shared_base", 196, 4, SHARED_APERTURE >> 32},
        {"hidden_queue_ptr", 200, 8, address + offsetof(struct launch_memory, queue)},
    };
    const bool has_block =
        launch->call ? launch->code_object_version != 4 : launch->program->abi != ABI_HSA;

    for (const struct hidden_argument *hidden = all; hidden < all + COUNT_OF(all); hidden++) {
        if (has_block)
            write_hidden(kernargs + align_up(explicit_end, 4) + hidden->offset, hidden->size,
                         hidden->value);
        for (uint32_t i = kernel_parameter_count(kernel); i < kernel->args.count; i++) {
            const struct kernel_arg *arg = &kernel->args.items[i];
            if (strcmp(arg->kind, hidden->kind) == 0)
                write_hidden(kernargs + arg->offset, arg->size, hidden->value);
        }
    }
}

/* What Mesa's OpenCL driver gives: the grid's dimensions and offset after the arguments and, if the
 * triple has no OS, the numbers of groups and work-items and the group's size before them. */
static void write_mesa_arguments(const struct launch *launch, uint8_t *kernargs,
                                 uint64_t explicit_end)
{
    uint32_t before[3][3], after[4] = {launch->dimensions};

    for (uint32_t axis = 0; axis < 3; axis++) {
        before[0][axis] = (uint32_t)divide_up(launch->grid[axis], launch->group[axis]);
        before[1][axis] = launch->grid[axis];
        before[2][axis] = launch->group[axis];
        after[axis + 1] = (uint32_t)launch->global_offset[axis];
    }
    if (!launch->call)
        memcpy(kernargs, before, kernarg_start(launch->program->abi));
    memcpy(kernargs + align_up(explicit_end, 4), after, sizeof after);
}

static void write_launch_memory(const struct launch *launch, uint64_t address,
                                uint64_t printf_buffer, struct launch_memory *memory)
{
    const struct kernel *kernel = launch->kernel;

    memory->packet = (struct dispatch_packet){
        .header = PACKET_TYPE_KERNEL_DISPATCH,
        .dimensions = launch->dimensions,
        .group = {launch->group[0], launch->group[1], launch->group[2]},
        .grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
        .private_bytes = device_scratch_bytes(kernel),
        .lds_bytes = launch_lds_bytes(launch),
        .kernargs = address + offsetof(struct launch_memory, kernargs),
    };
    memory->queue.shared_aperture = SHARED_APERTURE >> 32;
    memory->queue.private_aperture = PRIVATE_APERTURE >> 32;
    const uint64_t end = write_explicit_arguments(launch, memory->kernargs);
    write_hidden_arguments(launch, address, printf_buffer, memory->kernargs, end);
    if (launch->program->abi == ABI_MESA || launch->program->abi == ABI_NONE)
        write_mesa_arguments(launch, memory->kernargs, end);
}

static bool dispatch_grid(struct device *device, const struct launch *launch, uint64_t address,
                          struct error *error)
{
    struct dispatch_call dispatch = {.keeps_caches = launch->keeps_caches};
    struct user_values values = {
        .dispatch_packet = address + offsetof(struct launch_memory, packet),
        .queue = address + offsetof(struct launch_memory, queue),
        .kernargs = address + offsetof(struct launch_memory, kernargs),
    };

    for (uint32_t axis = 0; axis < 3; axis++) {
        dispatch.grid[axis] = launch->grid[axis];
        dispatch.group[axis] = launch->group[axis];
        values.group_count[axis] = (uint32_t)divide_up(launch->grid[axis], launch->group[axis]);
    }
    if (!device_bind(device, launch->code, launch->kernel, &values, &dispatch.shader, error))
        return false;
    dispatch.shader.lds_bytes = (uint32_t)launch_lds_bytes(launch);
    if (launch->call)
        return launch->call(launch->context, &dispatch.shader, error);
    return submit_dispatch(device->submitter, &dispatch, error);
}

static bool check_limits(const struct launch *launch, const struct target *target,
                         struct error *error)
{
    uint64_t lds_bytes = launch_lds_bytes(launch);

    if (lds_bytes > target_lds_limit(target))
        return fail(error, STATUS_BAD_INPUT, "%s needs %" PRIu64 " bytes of LDS; a group has %u",
                    launch->kernel->name, lds_bytes, target_lds_limit(target));
    if (kernarg_room(launch) > MAX_KERNARG_BYTES)
        return fail(error, STATUS_BAD_INPUT, "the arguments of %s take more than %d bytes",
                    launch->kernel->name, MAX_KERNARG_BYTES);
    return kernel_check_group(launch->kernel, launch->group, error);
}

/* A fault's message has the address that it was at. Returns false. */
static bool name_undefined_symbol(const struct program *program, struct error *error)
{
    for (const char *at = error->message; error->status == STATUS_FAULT && (at = strstr(at, "0x"));
         at++) {
        const char *name = program_import_at(program, strtoull(at, NULL, 16));
        if (name)
            return fail_in(error, "%s " UNDEFINED_SYMBOL_FAULT, name);
    }
    return false;
}

static bool run_with_arguments(struct device *device, const struct launch *launch,
                               uint64_t printf_buffer, struct error *error)
{
    struct memory *memory = &device->gpu->memory;
    uint64_t size = sizeof(struct launch_memory) + kernarg_room(launch);
    uint64_t address = memory_allocate(memory, size, "kernel arguments", error);

    if (!address)
        return false;
    write_launch_memory(launch, address, printf_buffer,
                        (void *)memory_bytes(memory, address, size));
    bool ran = dispatch_grid(device, launch, address, error) ||
               name_undefined_symbol(launch->program, error);
    memory_release(memory, address);
    return ran;
}

bool launch_run(struct device *device, const struct launch *launch, struct text *printed,
                struct error *error)
{
    struct memory *memory = &device->gpu->memory;

    if (!check_limits(launch, &device->gpu->options.target, error))
        return false;
    if (!launch->program->printf_formats.count)
        return run_with_arguments(device, launch, 0, error);

    uint64_t address = memory_allocate(memory, PRINTF_BUFFER_BYTES, "the printf buffer", error);
    if (!address)
        return false;
    struct printf_buffer *buffer = (void *)memory_bytes(memory, address, sizeof *buffer);
    printf_buffer_reset(buffer);
    bool ran = run_with_arguments(device, launch, address, error);
    printf_format_records(launch->program, buffer, printed);
    memory_release(memory, address);
    return ran;
}
