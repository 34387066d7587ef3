/* Creates the GPU, loads programs, and fills in user SGPRs and scratch as a driver does. */
#include "driver/device.h"

#include "isa/codec.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "isa/link.h"
#include "isa/source.h"
#include "sim/core/stage_registers.h"
#include "util/bits.h"

enum {
    MAX_CODE_BYTES = 64 << 20,
    SCRATCH_LANE_GRANULE = 16,       /* COMPUTE_TMPRING_SIZE counts a wave's scratch in KiB */
    DYNAMIC_STACK_BYTES = 16 * 1024, /* per lane, where the compiler cannot bound the stack */
    SCRATCH_WAVES_PER_CU = 32,       /* as Mesa's ac_gpu_info.c allots */
    MTYPE_HSA = 1,                   /* CACHED on gfx7, NC on gfx8: see docs/accuracy.md */
};

struct device *device_create(const struct settings *settings, struct error *error)
{
    struct gpu_options options = settings->gpu;
    options.target = *settings_target(settings);

    struct gpu *gpu = gpu_create(&options, error);
    if (!gpu)
        return NULL;
    struct device *device = arena_new_owner(struct device, arena);
    device->gpu = gpu;
    device->submitter = submitter_create(gpu);
    device->settings = *settings;
    return device;
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    submitter_destroy(device->submitter);
    gpu_destroy(device->gpu);
    arena_free(&device->arena);
}

/* Returns the address of `size` bytes that start `shift` bytes into a page, or 0. */
static uint64_t allocate_shifted(struct memory *memory, uint64_t size, uint64_t shift,
                                 struct error *error)
{
    const uint64_t page = memory_allocate(memory, shift + size, "code", error);

    if (!page || !shift)
        return page;
    memory_release(memory, page);
    return memory_map(memory, page + shift, size, "code", error) ? page + shift : 0;
}

uint64_t device_load(struct device *device, const struct program *program, uint64_t entry,
                     struct error *error)
{
    struct memory *memory = &device->gpu->memory;
    uint64_t code_bytes = 0;

    array_foreach (section, &program->sections)
        code_bytes += section->executable ? section->size : 0;
    if (code_bytes > MAX_CODE_BYTES)
        return fail(error, STATUS_BAD_INPUT, "a program is limited to %d MiB of code",
                    MAX_CODE_BYTES >> 20);

    const uint64_t base =
        allocate_shifted(memory, program->image_size, -entry % BASE_ALIGNMENT, error);
    if (base) {
        memory_write(memory, base, program->image, program->image_size);
        program_relocate(program, memory_bytes(memory, base, program->image_size), base);
        code_describe_image(device->gpu, base, program);
        if (device->settings.gpu.profile)
            array_push(&device->arena, &device->sources,
                       (struct device_source){base, program_copy_source(&device->arena, program)});
    }
    return base;
}

void device_unload(struct device *device, uint64_t code)
{
    if (code)
        memory_release(&device->gpu->memory, code);
}

/* The first that has a whole word at or after the offset, or NULL. */
static const struct section *next_code_section(const struct program *program, uint64_t offset)
{
    const struct section *next = NULL;

    array_foreach (section, &program->sections) {
        if (section->executable &&
            MAX(offset, section->offset) + CODE_WORD_BYTES <= section->offset + section->size &&
            (!next || section->offset < next->offset))
            next = section;
    }
    return next;
}

bool device_next_inst(const struct device *device, const struct program *program, uint64_t *offset,
                      struct inst *inst)
{
    for (const struct section *section; (section = next_code_section(program, *offset));) {
        const uint64_t at = MAX(*offset, section->offset);
        const bool valid = isa_decode(&device->gpu->options.target, program->image + at,
                                      section->offset + section->size - at, inst);
        *offset = at + (valid ? inst->size : CODE_WORD_BYTES);
        if (valid)
            return true;
    }
    return false;
}

enum environment device_environment(const struct device *device, const struct kernel *kernel)
{
    return device->settings.has_environment ? device->settings.environment : kernel->environment;
}

uint32_t device_mtype(const struct device *device, enum environment environment)
{
    enum gfx_level gfx = device->gpu->options.target.gfx;
    return environment == ENV_HSA && (gfx == GFX7 || gfx == GFX8) ? MTYPE_HSA : 0;
}

uint32_t device_scratch_bytes(const struct kernel *kernel)
{
    uint64_t bytes = kernel->scratch_bytes;
    if (kernel->dynamic_stack)
        bytes += DYNAMIC_STACK_BYTES;
    return (uint32_t)MIN(align_up(bytes, SCRATCH_LANE_GRANULE), UINT32_MAX);
}

/* A wave's offset is one SGPR, so the ring is under 4 GiB, and fewer waves run if it must be. */
static uint32_t scratch_waves(const struct device *device, uint32_t wave_bytes)
{
    const struct gpu *gpu = device->gpu;
    const uint32_t wanted =
        gpu->accurate ? gpu->options.target.cus * SCRATCH_WAVES_PER_CU : gpu_wave_slots(gpu);
    const uint32_t slots = MIN(wanted, field_get(UINT32_MAX, SPI_TMPRING_SIZE_WAVES));

    return wave_bytes ? MIN(slots, UINT32_MAX / wave_bytes) : 0;
}

bool device_reserve_scratch(struct device *device, const struct kernel *kernel, struct error *error)
{
    const uint32_t most = field_get(UINT32_MAX, SPI_TMPRING_SIZE_WAVESIZE) * SCRATCH_LANE_GRANULE;
    const uint32_t bytes = device_scratch_bytes(kernel);
    struct memory *memory = &device->gpu->memory;

    if (bytes > most)
        return fail(error, STATUS_UNSUPPORTED,
                    "%u bytes of scratch for each work-item is more than the chip's limit of %u",
                    bytes, most);
    const uint64_t size = (uint64_t)bytes * WAVE_LANES * scratch_waves(device, bytes * WAVE_LANES);
    if (size <= device->scratch_size)
        return true;
    memory_release(memory, device->scratch_address);
    device->scratch_address = memory_allocate(memory, size, "scratch", error);
    device->scratch_size = device->scratch_address ? size : 0;
    return device->scratch_address;
}

static struct scratch_ring scratch_ring(const struct device *device, const struct kernel *kernel)
{
    const uint32_t wave_bytes = device_scratch_bytes(kernel) * WAVE_LANES;

    return (struct scratch_ring){wave_bytes, scratch_waves(device, wave_bytes),
                                 device->scratch_address & -(uint64_t)PRIVATE_BASE_ALIGNMENT};
}

static void pack_scratch_descriptor(const struct device *device, const struct kernel *kernel,
                                    uint32_t words[BUFFER_DESCRIPTOR_DWORDS])
{
    struct buffer_descriptor scratch = {
        .address = device->scratch_address,
        .num_records = UINT32_MAX,
        .format = {DFMT_32, NFMT_UINT},
        .select = {SELECT_X, SELECT_Y, SELECT_Z, SELECT_W},
        .swizzle = true,
        .add_tid = true,
        .index_stride = WAVE_LANES,
        .element_bytes = kernel->scratch_element_bytes ? kernel->scratch_element_bytes : 4,
        .mtype = 0, /* as in ROCr, so that a _vol invalidate spares scratch */
    };
    buffer_descriptor_pack(device->gpu->options.target.gfx, &scratch, words);
}

/* Before gfx9: an offset from the hidden private base, and the size for each lane. */
static uint64_t flat_scratch_init(const struct device *device, const struct kernel *kernel)
{
    if (device->gpu->options.target.gfx >= GFX9)
        return device->scratch_address;
    return (uint64_t)device_scratch_bytes(kernel) << 32 |
           device->scratch_address % PRIVATE_BASE_ALIGNMENT;
}

/* The kinds of user data that are a number of one or two dwords. */
static uint64_t user_number(const struct device *device, const struct kernel *kernel,
                            const struct user_data *data, const struct user_values *values)
{
    const uint64_t numbers[] = {
        [USER_DISPATCH_POINTER] = values->dispatch_packet,
        [USER_QUEUE_POINTER] = values->queue,
        [USER_KERNARG_POINTER] = values->kernargs,
        [USER_DISPATCH_ID] = values->dispatch_id,
        [USER_FLAT_SCRATCH_INIT] = flat_scratch_init(device, kernel),
        [USER_PRIVATE_SIZE] = device_scratch_bytes(kernel),
        [USER_GROUP_COUNT] = values->group_count[data->index % 3],
        [USER_RESOURCE_TABLE] = values->resource_table,
        [USER_PUSH_POINTER] = values->push_constants,
        [USER_BASE_VERTEX] = values->base_vertex,
        [USER_BASE_INSTANCE] = values->base_instance,
    };
    return data->kind < COUNT_OF(numbers) ? numbers[data->kind] : 0;
}

/* What the launch does not provide reads as zeros, like an unbound resource. */
static void copy_from_gpu(const struct gpu *gpu, uint64_t address, uint32_t *words, size_t size)
{
    const uint8_t *bytes = memory_bytes(&gpu->memory, address, size);
    if (bytes)
        memcpy(words, bytes, size);
}

static void patch_scratch(const struct device *device, uint64_t code, const struct kernel *kernel)
{
    uint32_t words[BUFFER_DESCRIPTOR_DWORDS];

    pack_scratch_descriptor(device, kernel, words);
    array_foreach (patch, &kernel->scratch_patches)
        memory_write(&device->gpu->memory, code + patch->offset, words + patch->first_dword,
                     patch->dwords * sizeof *words);
}

static void fill_user_data(const struct device *device, uint64_t code, const struct kernel *kernel,
                           const struct user_data *data, const struct user_values *values,
                           uint32_t *sgprs)
{
    const struct gpu *gpu = device->gpu;
    uint32_t words[MAX_USER_SGPRS] = {0};
    size_t size = data->dwords * sizeof(uint32_t);

    if (data->kind == USER_SCRATCH_DESCRIPTOR) {
        pack_scratch_descriptor(device, kernel, words);
    } else if (data->kind == USER_PUSH_CONSTANT) {
        copy_from_gpu(gpu, values->push_constants + data->index * sizeof(uint32_t), words, size);
    } else if (data->kind == USER_DESCRIPTOR) {
        copy_from_gpu(gpu, values->resource_table + data->index, words, size);
    } else {
        uint64_t number = data->kind == USER_IMAGE_ADDRESS
                              ? code + data->index
                              : user_number(device, kernel, data, values);
        memcpy(words, &number, sizeof number);
    }
    memcpy(sgprs + data->sgpr, words, size);
}

bool device_bind(struct device *device, uint64_t code, const struct kernel *kernel,
                 const struct user_values *values, struct shader_state *state, struct error *error)
{
    if (kernel_refusal(kernel))
        return fail(error, STATUS_UNSUPPORTED, "%s: %s", kernel->name, kernel->refusal);
    if ((code + kernel->entry) % BASE_ALIGNMENT)
        return fail(error, STATUS_BAD_INPUT, "%s must start on a multiple of %d bytes",
                    kernel->name, BASE_ALIGNMENT);
    if (!device_reserve_scratch(device, kernel, error))
        return false;
    patch_scratch(device, code, kernel);
    *state = (struct shader_state){
        .entry = code + kernel->entry,
        .stage = hardware_stage_for(kernel->stage),
        .rsrc1 = kernel->rsrc1,
        .rsrc2 = kernel->rsrc2,
        .lds_bytes = kernel->lds_bytes,
        .scratch = scratch_ring(device, kernel),
        .default_mtype = device_mtype(device, device_environment(device, kernel)),
    };
    array_foreach (data, &kernel->user_data) {
        if ((uint64_t)data->sgpr + data->dwords > MAX_USER_SGPRS)
            return fail(error, STATUS_BAD_INPUT, "%s asks for more than %d user SGPRs",
                        kernel->name, MAX_USER_SGPRS);
        fill_user_data(device, code, kernel, data, values, state->user_sgprs);
    }
    return true;
}
