/* Resource tables: a descriptor for each of a kernel's bindings, from what the pipeline binds.
 * What is left unbound gets a null descriptor, through which a shader reads zeros. */
#include <inttypes.h>

#include "driver/scene/images.h"
#include "driver/scene/texel_format.h"
#include "driver/texture.h"
#include "driver/uniforms.h"

#define USES(a, b) (1U << (a) | 1U << (b))

/* For each kind of binding in a shader: its name, and the uses that can fill it. */
static const struct {
    const char *name;
    uint32_t uses;
} binding_kinds[] = {
    [BINDING_UNIFORM_BUFFER] = {"a uniform buffer", USES(USE_UNIFORM, USE_STORAGE)},
    [BINDING_STORAGE_BUFFER] = {"a storage buffer", USES(USE_STORAGE, USE_UNIFORM)},
    [BINDING_TEXEL_BUFFER] = {"a texel buffer", USES(USE_UNIFORM_TEXELS, USE_STORAGE_TEXELS)},
    [BINDING_SAMPLED_IMAGE] = {"a sampled image", USES(USE_SAMPLED_IMAGE, USE_IMAGE_SAMPLER)},
    [BINDING_STORAGE_IMAGE] = {"a storage image", 1U << USE_STORAGE_IMAGE},
    [BINDING_SAMPLER] = {"a sampler", USES(USE_SAMPLER, USE_IMAGE_SAMPLER)},
    [BINDING_IMAGE_SAMPLER] = {"a combined image and sampler", 1U << USE_IMAGE_SAMPLER},
};

struct table_writer {
    struct runner *runner;
    const struct scene_command *command;
    const struct target *target;
    enum gfx_level gfx;
    uint8_t mtype;
    bool turns_images; /* over, for Shadertoy's y */
};

/* Elements in the GPU's memory. */
struct texel_view {
    uint64_t address, count;
    uint32_t stride;
    struct texel_format format;
};

/* As drivers do with a format that the hardware lacks, gives the shader a converted copy. */
static bool widen_view(struct runner *runner, const struct data_type *type, bool is_written,
                       struct texel_view *view)
{
    if (is_written || !type->channels[0].bits)
        return fail(runner->error, STATUS_UNSUPPORTED,
                    "%s texels of type %s is not supported: GCN has no such format",
                    is_written ? "storing" : "reading", type->name);

    uint8_t *wide = NULL;
    uint64_t address = runner_allocate(runner, view->count * MAX_ELEMENT_BYTES, type->name, &wide);
    if (!address)
        return false;
    const uint8_t *narrow = memory_bytes(runner->memory, view->address, 0);
    view->format = texels_widen(type, narrow, view->stride, view->count, wide);
    view->address = address;
    view->stride = MAX_ELEMENT_BYTES;
    return true;
}

static bool write_typed_buffer(const struct table_writer *writer, const struct data_type *type,
                               bool is_written, struct texel_view view, uint32_t *words)
{
    bool is_native = texel_format_find(type, &view.format) &&
                     view.format.format.data <= DFMT_32_32_32_32 &&
                     view.format.format.number <= NFMT_FLOAT &&
                     !(format_has_signed_2_bit_alpha(view.format.format) &&
                       target_has(writer->target, QUIRK_UNSIGNED_2_BIT_ALPHA));
    if (!is_native && !widen_view(writer->runner, type, is_written, &view))
        return false;

    /* Only gfx8 counts a strided buffer's records in bytes. */
    uint64_t bytes = view.count * view.stride;
    if (view.count && format_bytes(view.format.format) > view.stride)
        bytes += format_bytes(view.format.format) - view.stride;
    struct buffer_descriptor descriptor = {
        .address = view.address,
        .stride = view.stride,
        .num_records = MIN(writer->gfx == GFX8 ? bytes : view.count, UINT32_MAX),
        .format = view.format.format,
        .mtype = writer->mtype,
    };
    memcpy(descriptor.select, view.format.select, sizeof descriptor.select);
    buffer_descriptor_pack(writer->gfx, &descriptor, words);
    return true;
}

/* The bytes of an element up to the end of its last channel. */
static uint32_t texel_bytes(const struct data_type *type)
{
    const struct scalar *last = array_last(&type->values);
    return (last->bit_offset + last->bits) / 8;
}

/* A dvec3 or dvec4 goes on into the next location. */
static struct vertex_input find_vertex_input(const struct table_writer *writer, uint32_t location)
{
    struct vertex_input input = draw_vertex_input(writer->command, location);
    if (input.buffer || location == 0)
        return input;
    struct vertex_input before = draw_vertex_input(writer->command, location - 1);
    if (!before.buffer || before.type->channels[2].bits != 64)
        return input;
    const char *rest = before.type->channels[3].bits ? "R64G64_UINT" : "R64_UINT";
    before.type = data_type_from_format(&writer->runner->command_arena, rest);
    before.offset += MAX_ELEMENT_BYTES;
    return before;
}

static bool write_vertex_input(const struct table_writer *writer, uint32_t location,
                               uint32_t *words)
{
    struct vertex_input input = find_vertex_input(writer, location);
    if (!input.buffer)
        return true;
    uint64_t size = buffer_size(input.buffer),
             end = (uint64_t)input.offset + texel_bytes(input.type);
    struct texel_view view = {
        .address = runner_plain(writer->runner, input.buffer, false) + input.offset,
        .count = end <= size ? (size - end) / input.stride + 1 : 0,
        .stride = input.stride,
    };
    return write_typed_buffer(writer, input.type, false, view, words);
}

/* Narrow accesses may be merged into dwords, and a dword that crosses the end is out of range as a
 * whole. So sizes are rounded up, as RADV rounds them. */
static void write_raw_buffer(const struct table_writer *writer, uint64_t address, uint64_t size,
                             uint32_t *words)
{
    const struct buffer_descriptor descriptor = {
        .address = address,
        .num_records = align_up(size, sizeof(uint32_t)),
        .index_stride = 8 << (align_up(size, sizeof(uint32_t)) - size),
        .format = {DFMT_32, NFMT_FLOAT},
        .select = SELECT_XYZW,
        .mtype = writer->mtype,
    };
    buffer_descriptor_pack(writer->gfx, &descriptor, words);
}

static bool write_buffer(const struct table_writer *writer, enum resource_use use,
                         const struct resource *resource, uint32_t *words)
{
    const struct scene_buffer *buffer = resource->buffer;
    uint64_t size = buffer_size(buffer), offset = resource->offset;
    uint64_t range = resource->range == WHOLE_BUFFER ? size - MIN(offset, size) : resource->range;
    if (offset + range > size)
        return fail(writer->runner->error, STATUS_BAD_INPUT,
                    "the bound range runs past the end of '%s', which has %" PRIu64 " bytes",
                    buffer->name, size);

    uint64_t address =
        runner_plain(writer->runner, buffer, use == USE_STORAGE || use == USE_STORAGE_TEXELS) +
        offset;
    if (use == USE_UNIFORM_TEXELS || use == USE_STORAGE_TEXELS) {
        struct texel_view view = {address, range / buffer->type->size, buffer->type->size};
        return write_typed_buffer(writer, buffer->type, use == USE_STORAGE_TEXELS, view, words);
    }
    write_raw_buffer(writer, address, range, words);
    return true;
}

/* They start as whatever is bound in their place. */
static bool write_plain_uniforms(const struct table_writer *writer, const struct binding *binding,
                                 const struct scene_binding *bound, uint32_t *words)
{
    struct runner *runner = writer->runner;
    const struct resource_shape *block = binding->declaration;
    const struct option_values *settings = &runner->device->settings.source.uniforms;
    const struct scene_buffer *given =
        bound && bound->elements.count ? bound->elements.items->buffer : NULL;
    uint8_t *bytes = NULL;
    const uint64_t address = runner_allocate(
        runner, align_up(block->header_bytes, sizeof(uint32_t)), "the plain uniforms", &bytes);
    const char *unset = uniforms_left_unset(&runner->command_arena, block, settings);

    if (!address)
        return false;
    if (given)
        memcpy(bytes, runner_bytes(runner, given, false),
               MIN(buffer_size(given), block->header_bytes));
    else if (unset && block->is_used)
        job_add_note(runner->run,
                     arena_printf(runner->run->arena,
                                  "no --uniform sets these, so they are zero: %s", unset));
    write_raw_buffer(writer, address, block->header_bytes, words);
    return uniforms_store(&runner->command_arena, block, settings, bytes, runner->has_uniform,
                          runner->error);
}

static bool convert_image(struct runner *runner, const struct scene_buffer *image, bool is_written,
                          bool turns, struct texel_format *format, struct surface *surface)
{
    const uint32_t bytes = image->type->size;
    struct texel_view view = {runner_plain(runner, image, false),
                              runner->placements[image->index].size / bytes, bytes};

    if (!image_format_find(image->type, is_written, &view.format) &&
        !widen_view(runner, image->type, is_written, &view))
        return false;
    uint8_t *texels = memory_bytes(runner->memory, view.address, 0);
    if (turns) {
        texels = arena_copy(&runner->command_arena, texels, view.count * view.stride);
        texture_turn_over(image, view.stride, texels);
    }
    *format = view.format;
    return runner_converted_surface(runner, image, view.stride, texels, surface);
}

static bool write_image(const struct table_writer *writer, const struct resource *resource,
                        bool is_written, uint32_t *words)
{
    struct runner *runner = writer->runner;
    const struct scene_buffer *buffer = resource->buffer;
    struct texel_format texel;
    struct surface converted;
    if (!buffer->count ||
        (!buffer->width && (buffer->count > MAX_IMAGE_SIZE || buffer->type->block.data)))
        return fail(runner->error, STATUS_BAD_INPUT,
                    "'%s' is bound as an image, but has no WIDTH and is no attachment",
                    buffer->name);

    const struct surface *surface = NULL;
    const bool turns = writer->turns_images && !is_written && buffer->name &&
                       buffer->image_type == IMAGE_2D && !buffer->type->block.data;
    if (!turns && image_format_find(buffer->type, is_written, &texel))
        surface = runner_surface(runner, buffer, is_written);
    else if (convert_image(runner, buffer, is_written, turns, &texel, &converted))
        surface = &converted;
    if (!surface)
        return false;

    struct image_descriptor image = {.base_level = resource->base_level,
                                     .type = buffer->image_type,
                                     .format = texel.format,
                                     .mtype = writer->mtype};
    /* A scene's borders are grey, so only alpha has to find its channel. */
    image.border_swizzle = texel.select[3] == SELECT_X ? BORDER_WZYX : BORDER_XYZW;
    memcpy(image.select, texel.select, sizeof image.select);
    image_describe_surface(writer->gfx, surface, &image);
    image_descriptor_pack(writer->gfx, &image, words);
    return true;
}

static bool write_resource(const struct table_writer *writer, enum binding_kind kind,
                           enum resource_use use, const struct resource *resource, uint32_t *words)
{
    switch (kind) {
    case BINDING_SAMPLER:
        sampler_descriptor_pack(&resource->sampler->state, words);
        return true;
    case BINDING_IMAGE_SAMPLER:
        sampler_descriptor_pack(&resource->sampler->state, words + IMAGE_DESCRIPTOR_DWORDS);
        return write_image(writer, resource, false, words);
    case BINDING_SAMPLED_IMAGE:
    case BINDING_STORAGE_IMAGE:
        return write_image(writer, resource, use == USE_STORAGE_IMAGE, words);
    default:
        return write_buffer(writer, use, resource, words);
    }
}

static uint32_t element_count(const struct pipeline *pipeline, const struct binding *binding)
{
    if (binding->count)
        return binding->count;
    const struct scene_binding *bound =
        pipeline_find_binding(pipeline, binding->set, binding->binding);
    return bound ? bound->elements.count : 1;
}

/* A scalar load fetches even from an empty buffer, so that has an address: the table's. */
static void map_null_buffers(const struct table_writer *writer, const struct binding *binding,
                             uint64_t table, uint32_t *words)
{
    if (!target_has(writer->target, QUIRK_SMEM_FETCHES_OUT_OF_RANGE) ||
        (binding->kind != BINDING_UNIFORM_BUFFER && binding->kind != BINDING_STORAGE_BUFFER))
        return;
    for (uint32_t i = element_count(writer->command->pipeline, binding); i > 0; i--) {
        buffer_descriptor_pack(writer->gfx, &(struct buffer_descriptor){.address = table}, words);
        words += binding_element_bytes(binding->kind) / sizeof *words;
    }
}

static bool write_binding(const struct table_writer *writer, const struct binding *binding,
                          uint32_t *words)
{
    const struct pipeline *pipeline = writer->command->pipeline;
    uint32_t count = element_count(pipeline, binding);
    uint32_t dwords = binding_element_bytes(binding->kind) / sizeof *words;
    if (binding->kind == BINDING_VERTEX_INPUT) {
        for (uint32_t i = 0; i < count; i++) {
            if (!write_vertex_input(writer, binding->binding + i, words + i * dwords))
                return false;
        }
        return true;
    }

    const struct scene_binding *bound =
        pipeline_find_binding(pipeline, binding->set, binding->binding);
    if (binding_holds_plain_uniforms(binding) && binding->declaration &&
        binding->declaration->numbers.count && binding->declaration->numbers.items->name)
        return write_plain_uniforms(writer, binding, bound, words);
    if (bound && !get_bit(binding_kinds[binding->kind].uses, bound->use))
        return fail(writer->runner->error, STATUS_BAD_INPUT,
                    "the shader has %s at set %u, binding %u, but '%s' binds something else there",
                    binding_kinds[binding->kind].name, binding->set, binding->binding,
                    pipeline->name);
    for (uint32_t i = 0; bound && i < MIN(count, bound->elements.count); i++) {
        if (!write_resource(writer, binding->kind, bound->use, &bound->elements.items[i],
                            words + i * dwords))
            return false;
    }
    return true;
}

uint64_t runner_resource_table(struct runner *runner, const struct scene_command *command,
                               const struct kernel *kernel)
{
    const struct device *device = runner->device;
    const struct target *target = &device->gpu->options.target;
    const struct table_writer writer = {
        runner,
        command,
        target,
        target->gfx,
        device_mtype(device, device_environment(device, kernel)),
        command->pipeline->stages[kernel->stage].shader->is_shadertoy};
    uint64_t size = 0;
    array_foreach (binding, &kernel->bindings) {
        uint64_t count = element_count(command->pipeline, binding);
        size = MAX(size, align_up(binding->table_offset, sizeof(uint32_t)) +
                             count * binding_element_bytes(binding->kind));
    }

    uint8_t *table = NULL;
    uint64_t address = runner_allocate(runner, size, "the resource table", &table);
    array_foreach (binding, &kernel->bindings) {
        if (!address)
            return 0;
        uint32_t *words = (uint32_t *)(void *)table + binding->table_offset / sizeof(uint32_t);
        map_null_buffers(&writer, binding, address, words);
        if (!write_binding(&writer, binding, words))
            return 0;
    }
    return address;
}
