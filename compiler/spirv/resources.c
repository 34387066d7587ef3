/* Buffers, images and samplers: their bindings, and the table that their descriptors are in. */
#include <stdlib.h>

#include "compiler/spirv/reader.h"

enum { MAX_DESCRIPTORS = 1 << 20, DESCRIPTOR_UNIT = 16 };

/* Only the table's last array can be of unknown size. Any other gets this many descriptors. */
enum { UNSIZED_CAPACITY = 4096 };

static enum binding_kind binding_kind(struct reader *r, const struct spirv_type *pointer)
{
    const struct spirv_type *type = spirv_without_arrays(pointer->element);
    if (pointer->storage != SpvStorageClassUniformConstant) {
        bool is_storage = pointer->storage == SpvStorageClassStorageBuffer ||
                          spirv_decoration(r, type->id, WHOLE_ID, SpvDecorationBufferBlock);
        return is_storage ? BINDING_STORAGE_BUFFER : BINDING_UNIFORM_BUFFER;
    }
    if (type->op == SpvOpTypeSampler)
        return BINDING_SAMPLER;
    if (type->op != SpvOpTypeImage && type->op != SpvOpTypeSampledImage)
        spirv_refuse(r, "a uniform that is no buffer, image or sampler");
    if (type->image.dim == SpvDimBuffer)
        return BINDING_TEXEL_BUFFER;
    if (type->op == SpvOpTypeSampledImage)
        return BINDING_IMAGE_SAMPLER;
    return type->image.storage ? BINDING_STORAGE_IMAGE : BINDING_SAMPLED_IMAGE;
}

bool spirv_is_storage(struct reader *r, const struct spirv_type *pointer)
{
    return binding_kind(r, pointer) == BINDING_STORAGE_BUFFER ||
           spirv_without_arrays(pointer->element)->image.storage;
}

static uint64_t descriptor_count(const struct spirv_type *type)
{
    return spirv_is_array(type) ? MIN(type->length * descriptor_count(type->element), UINT32_MAX)
                                : 1;
}

/* An image or sampler is itself an array, of the 16-byte units of its descriptors. */
static const struct ir_type *resource_type(struct reader *r, const struct spirv_type *type,
                                           uint32_t element_bytes)
{
    struct arena *arena = r->shader->arena;
    if (spirv_is_array(type))
        return ir_sequence_type(arena, IR_TYPE_RESOURCES,
                                resource_type(r, type->element, element_bytes), type->length,
                                (uint32_t)descriptor_count(type->element) * element_bytes);
    if (type->op == SpvOpTypeStruct)
        return type->in_memory;
    return ir_sequence_type(arena, IR_TYPE_RESOURCES, ir_scalar_type(64),
                            element_bytes / DESCRIPTOR_UNIT, DESCRIPTOR_UNIT);
}

const struct ir_type *spirv_pointee_type(struct reader *r, const struct spirv_type *pointer)
{
    enum ir_mode mode = spirv_mode(r, pointer->storage);
    uint32_t id = spirv_without_arrays(pointer->element)->id;
    bool is_block = spirv_decoration(r, id, WHOLE_ID, SpvDecorationBlock) ||
                    spirv_decoration(r, id, WHOLE_ID, SpvDecorationBufferBlock);
    if (mode == IR_MODE_OPAQUE || (mode == IR_MODE_BUFFER && is_block))
        return resource_type(r, pointer->element, binding_element_bytes(binding_kind(r, pointer)));
    return pointer->element->in_memory;
}

struct resource {
    struct binding binding;
    struct ir_variable *variable;
    bool is_writable;
};

static int compare_resources(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;
    if (!a->binding.count != !b->binding.count)
        return a->binding.count ? -1 : 1;
    if (a->binding.set != b->binding.set)
        return a->binding.set < b->binding.set ? -1 : 1;
    if (a->binding.binding != b->binding.binding)
        return a->binding.binding < b->binding.binding ? -1 : 1;
    return a->variable->index < b->variable->index ? -1 : 1;
}

static struct resource describe_resource(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *pointer = spirv_type(r, inst->type);
    struct ir_variable *variable = r->ids[inst->result].variable;
    struct resource_shape *declaration =
        spirv_declaration(r, spirv_without_arrays(pointer->element));
    declaration->is_used = r->ids[inst->result].members_used;
    struct binding binding = {
        .name = arena_strdup(r->compilation->output, variable->name),
        .kind = binding_kind(r, pointer),
        .set = spirv_decoration_or(r, inst->result, WHOLE_ID, SpvDecorationDescriptorSet, 0),
        .binding = spirv_decoration_or(r, inst->result, WHOLE_ID, SpvDecorationBinding, 0),
        .count = (uint32_t)descriptor_count(pointer->element),
        .declaration = declaration,
    };
    if (spirv_holds_plain_uniforms(r, pointer->element)) {
        binding.name = declaration->is_used ? "uniforms" : "";
        binding.set = PLAIN_UNIFORM_SET;
        binding.binding = r->kernel->stage;
    }
    const struct spirv_type *type = spirv_without_arrays(pointer->element);
    const uint32_t access =
        r->ids[inst->result].value.access | spirv_decorated_access(r, type->id, 0);
    return (struct resource){binding, variable, !(access & IR_ACCESS_READ_ONLY)};
}

static bool share_a_binding(const struct binding *a, const struct binding *b)
{
    const uint32_t image_and_sampler = 1 << BINDING_SAMPLED_IMAGE | 1 << BINDING_SAMPLER;
    return a->set == b->set && a->binding == b->binding &&
           (1U << a->kind | 1U << b->kind) != image_and_sampler;
}

static uint32_t rank(const struct resource *resource)
{
    return 2 * resource->binding.kind + resource->is_writable;
}

/* OpenGL and HLSL number each class of resource apart. Where two meet, the one of higher rank
 * moves to the next set. */
static void separate_classes(struct resource *resources, uint32_t count)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct resource *a = resources; a < resources + count; a++) {
            for (struct resource *b = a + 1; b < resources + count; b++) {
                if (!share_a_binding(&a->binding, &b->binding))
                    continue;
                (rank(b) < rank(a) ? a : b)->binding.set++;
                moved = true;
            }
        }
    }
}

/* Variables that alias one binding share its descriptors. Returns its offset in the table. */
static uint32_t add_binding(struct reader *r, struct binding binding)
{
    struct kernel *kernel = r->kernel;
    if (kernel->bindings.count) {
        struct binding *last = array_last(&kernel->bindings);
        if (last->set == binding.set && last->binding == binding.binding &&
            last->kind == binding.kind && last->count == binding.count) {
            if (!last->declaration->is_used)
                last->declaration = binding.declaration;
            return last->table_offset;
        }
        if (!last->count)
            last->count = UNSIZED_CAPACITY;
        binding.table_offset = last->table_offset + last->count * binding_element_bytes(last->kind);
    }
    if (binding.table_offset / DESCRIPTOR_UNIT + (uint64_t)binding.count > MAX_DESCRIPTORS)
        spirv_refuse(r, "a table of over %d descriptors", MAX_DESCRIPTORS);
    array_push(r->compilation->output, &kernel->bindings, binding);
    return binding.table_offset;
}

/* After the vertex inputs, which are in the table already. */
void spirv_lay_out_resources(struct reader *r)
{
    struct resource *resources = arena_array(r->arena, struct resource, r->globals.count + 1);
    uint32_t count = 0;
    bool has_classes = r->source->language == LANGUAGE_HLSL;
    array_foreach (inst, &r->globals) {
        has_classes |= spirv_holds_plain_uniforms(r, spirv_type(r, inst->type)->element);
        if (ir_is_resource(r->ids[inst->result].variable->mode))
            resources[count++] = describe_resource(r, inst);
    }
    if (has_classes)
        separate_classes(resources, count);
    qsort(resources, count, sizeof *resources, compare_resources);
    for (uint32_t i = 0; i < count; i++)
        resources[i].variable->offset = add_binding(r, resources[i].binding);
}
