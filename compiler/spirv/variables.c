/* Declares variables, and lays out the resource table that their descriptors are in. */
#include <stdlib.h>

#include "compiler/spirv/reader.h"

enum { MAX_DESCRIPTORS = 1 << 20, DESCRIPTOR_UNIT = 16 };

/* Only the table's last array can be of unknown size. Any other gets this many descriptors. */
enum { UNSIZED_CAPACITY = 4096 };

static bool is_array(const struct spirv_type *type)
{
    return type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
}

static const struct spirv_type *without_arrays(const struct spirv_type *type)
{
    while (is_array(type))
        type = type->element;
    return type;
}

static enum binding_kind binding_kind(struct reader *r, const struct spirv_type *pointer)
{
    const struct spirv_type *type = without_arrays(pointer->element);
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

static uint64_t descriptor_count(const struct spirv_type *type)
{
    return is_array(type) ? MIN(type->length * descriptor_count(type->element), UINT32_MAX) : 1;
}

/* An image or sampler is itself an array, of the 16-byte units of its descriptors. */
static const struct ir_type *resource_type(struct reader *r, const struct spirv_type *type,
                                           uint32_t element_bytes)
{
    struct arena *arena = r->shader->arena;
    if (is_array(type))
        return ir_sequence_type(arena, IR_TYPE_RESOURCES,
                                resource_type(r, type->element, element_bytes), type->length,
                                (uint32_t)descriptor_count(type->element) * element_bytes);
    if (type->op == SpvOpTypeStruct)
        return type->in_memory;
    return ir_sequence_type(arena, IR_TYPE_RESOURCES, ir_scalar_type(64),
                            element_bytes / DESCRIPTOR_UNIT, DESCRIPTOR_UNIT);
}

static bool is_resource(enum ir_mode mode)
{
    return mode == IR_MODE_BUFFER || mode == IR_MODE_OPAQUE;
}

const struct ir_type *spirv_pointee_type(struct reader *r, const struct spirv_type *pointer)
{
    enum ir_mode mode = spirv_mode(r, pointer->storage);
    uint32_t id = without_arrays(pointer->element)->id;
    bool is_block = spirv_decoration(r, id, WHOLE_ID, SpvDecorationBlock) ||
                    spirv_decoration(r, id, WHOLE_ID, SpvDecorationBufferBlock);
    if (mode == IR_MODE_OPAQUE || (mode == IR_MODE_BUFFER && is_block))
        return resource_type(r, pointer->element, binding_element_bytes(binding_kind(r, pointer)));
    return pointer->element->in_memory;
}

/* A block without an instance name goes by the name of its type. */
static const char *variable_name(const struct reader *r, const struct spirv_inst *inst)
{
    const char *name = r->ids[inst->result].name;
    if (!name || !*name)
        name = r->ids[without_arrays(spirv_type(r, inst->type)->element)->id].name;
    return name ? name : "";
}

void spirv_declare_variable(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *pointer = spirv_type(r, inst->type);
    const struct ir_type *type = spirv_pointee_type(r, pointer);
    uint32_t access = spirv_decorated_access(r, inst->result, WHOLE_ID);
    enum ir_mode mode = spirv_mode(r, pointer->storage);

    if (is_resource(mode)) {
        enum binding_kind kind = binding_kind(r, pointer);
        if (kind != BINDING_STORAGE_BUFFER && !without_arrays(pointer->element)->image.storage)
            access = IR_ACCESS_READ_ONLY;
    } else if (mode == IR_MODE_PUSH) {
        uint64_t bytes = MIN(align_up(ir_type_extent(type), 4), UINT32_MAX);
        r->kernel->push_constant_bytes = MAX(r->kernel->push_constant_bytes, (uint32_t)bytes);
    } else if (mode == IR_MODE_INPUT && spirv_is_computed_builtin(r, inst->result)) {
        mode = IR_MODE_PRIVATE;
    }
    struct spirv_id *id = &r->ids[inst->result];
    id->variable = ir_variable_create(r->shader, variable_name(r, inst), mode, type);
    id->variable->starts_as_zero = true;
    id->value = (struct spirv_value){.type = pointer, .access = access};
}

void spirv_initialize_variable(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_id *id = &r->ids[inst->result];
    if (inst->args[0] == SpvStorageClassInput && id->variable->mode == IR_MODE_PRIVATE) {
        if (id->in_interface)
            spirv_compute_builtin(r, inst->result);
    } else if (inst->count > 1 && id->variable->mode == IR_MODE_SHARED) {
        r->shader->zero_shared = true;
    } else if (inst->count > 1 && (id->variable->mode != IR_MODE_OUTPUT || id->in_interface)) {
        spirv_store(r, spirv_scalar(r, inst->result), spirv_value(r, inst->args[1]));
    }
}

struct resource {
    struct binding binding;
    struct ir_variable *variable;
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
    struct binding binding = {
        .name = arena_strdup(r->compilation->output, variable->name),
        .kind = binding_kind(r, pointer),
        .set = spirv_decoration_or(r, inst->result, WHOLE_ID, SpvDecorationDescriptorSet, 0),
        .binding = spirv_decoration_or(r, inst->result, WHOLE_ID, SpvDecorationBinding, 0),
        .count = (uint32_t)descriptor_count(pointer->element),
    };
    return (struct resource){binding, variable};
}

/* Variables that alias one binding share its descriptors. Returns its offset in the table. */
static uint32_t add_binding(struct reader *r, struct binding binding)
{
    struct kernel *kernel = r->kernel;
    if (kernel->bindings.count) {
        struct binding *last = array_last(&kernel->bindings);
        if (last->set == binding.set && last->binding == binding.binding &&
            last->kind == binding.kind && last->count == binding.count)
            return last->table_offset;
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
    array_foreach (inst, &r->globals) {
        if (is_resource(r->ids[inst->result].variable->mode))
            resources[count++] = describe_resource(r, inst);
    }
    qsort(resources, count, sizeof *resources, compare_resources);
    for (uint32_t i = 0; i < count; i++)
        resources[i].variable->offset = add_binding(r, resources[i].binding);
}
