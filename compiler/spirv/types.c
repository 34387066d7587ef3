/* SPIR-V's types, and the IR types that they have in memory. */
#include "compiler/spirv/reader.h"

enum { MAX_TYPE_DEPTH = 256 };

const struct spirv_type *spirv_child_type(const struct spirv_type *type, uint32_t index)
{
    return type->op == SpvOpTypeStruct ? type->members[index] : type->element;
}

uint32_t spirv_first_scalar(const struct spirv_type *type, uint32_t index)
{
    if (type->op == SpvOpTypeStruct)
        return type->in_memory->members[index].first_scalar;
    return index * type->element->scalars;
}

enum ir_mode spirv_mode(struct reader *r, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return IR_MODE_PRIVATE;
    case SpvStorageClassInput:
        return IR_MODE_INPUT;
    case SpvStorageClassOutput:
        return IR_MODE_OUTPUT;
    case SpvStorageClassPushConstant:
        return IR_MODE_PUSH;
    case SpvStorageClassWorkgroup:
        return IR_MODE_SHARED;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return IR_MODE_BUFFER;
    case SpvStorageClassPhysicalStorageBuffer:
        return IR_MODE_GLOBAL;
    case SpvStorageClassUniformConstant:
        return IR_MODE_OPAQUE;
    default:
        spirv_refuse(r, "storage class %u", storage);
    }
}

/* A member's type, with the member's matrix layout worked into whatever matrices it holds. */
static const struct ir_type *with_matrix_layout(struct reader *r, const struct spirv_type *type,
                                                uint32_t stride, bool row_major)
{
    struct arena *arena = r->shader->arena;
    const struct ir_type *plain = type->in_memory;
    if (spirv_is_array(type)) {
        const struct ir_type *element = with_matrix_layout(r, type->element, stride, row_major);
        return ir_sequence_type(arena, IR_TYPE_ARRAY, element, plain->length, plain->stride);
    }
    if (type->op != SpvOpTypeMatrix)
        return plain;
    uint32_t scalar_bytes = type->bit_size / 8;
    const struct ir_type *column =
        ir_sequence_type(arena, IR_TYPE_VECTOR, ir_scalar_type(type->bit_size),
                         type->element->length, row_major ? stride : scalar_bytes);
    return ir_sequence_type(arena, IR_TYPE_ARRAY, column, type->length,
                            row_major ? scalar_bytes : stride);
}

static void read_struct(struct reader *r, struct spirv_type *type, const struct spirv_inst *inst)
{
    struct ir_member *members = arena_array(r->shader->arena, struct ir_member, inst->count);
    type->length = inst->count;
    type->members = arena_array(r->arena, const struct spirv_type *, inst->count);
    type->member_access = arena_array(r->arena, uint32_t, inst->count);
    for (int32_t i = 0; i < (int32_t)inst->count; i++) {
        const struct spirv_type *member = type->members[i] = spirv_type(r, inst->args[i]);
        uint32_t stride = spirv_decoration_or(r, type->id, i, SpvDecorationMatrixStride, 0);
        bool row_major = spirv_decoration(r, type->id, i, SpvDecorationRowMajor);
        members[i].type =
            stride ? with_matrix_layout(r, member, stride, row_major) : member->in_memory;
        members[i].offset = spirv_decoration_or(r, type->id, i, SpvDecorationOffset, 0);
        type->member_access[i] = spirv_decorated_access(r, type->id, i);
        type->depth = MAX(type->depth, member->depth + 1);
    }
    type->in_memory = ir_struct_type(r->shader->arena, members, inst->count);
}

static void read_sequence(struct reader *r, struct spirv_type *type, uint32_t element_id,
                          uint32_t length)
{
    const struct spirv_type *element = type->element = spirv_type(r, element_id);
    bool is_vector = type->op == SpvOpTypeVector;
    uint32_t stride = is_vector
                          ? ir_scalar_bytes(element->bit_size)
                          : spirv_decoration_or(r, type->id, WHOLE_ID, SpvDecorationArrayStride, 0);
    type->length = length;
    type->bit_size = element->bit_size;
    type->is_signed = element->is_signed;
    type->is_float = element->is_float;
    type->image = element->image;
    type->depth = element->depth + 1;
    type->in_memory = ir_sequence_type(r->shader->arena, is_vector ? IR_TYPE_VECTOR : IR_TYPE_ARRAY,
                                       element->in_memory, length, stride);
}

static void read_scalar(struct spirv_type *type, uint32_t bit_size)
{
    type->bit_size = bit_size;
    type->in_memory = ir_scalar_type(bit_size);
}

static void read_image_type(struct reader *r, struct spirv_type *type,
                            const struct spirv_inst *inst)
{
    enum { SAMPLED_TYPE, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };
    enum { WITHOUT_SAMPLER = 2 };
    if (inst->args[MULTISAMPLED])
        spirv_refuse(r, "a multisampled image");
    type->element = spirv_type(r, inst->args[SAMPLED_TYPE]);
    type->image = (struct spirv_image_type){inst->args[DIM], inst->args[ARRAYED],
                                            inst->args[SAMPLED] == WITHOUT_SAMPLER &&
                                                inst->args[DIM] != SpvDimSubpassData,
                                            type->element, inst->args[FORMAT]};
    read_scalar(type, 64);
}

static bool describe_type(struct reader *r, struct spirv_type *type, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
        type->in_memory = ir_struct_type(r->shader->arena, NULL, 0);
        break;
    case SpvOpTypeBool:
        read_scalar(type, 1);
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->is_float = inst->op == SpvOpTypeFloat;
        type->is_signed = !type->is_float && inst->args[1];
        read_scalar(type, inst->args[0]);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        read_sequence(r, type, inst->args[0], inst->args[1]);
        break;
    case SpvOpTypeArray:
        read_sequence(r, type, inst->args[0], spirv_constant(r, inst->args[1]));
        if (!type->length)
            spirv_refuse(r, "an array of no elements");
        break;
    case SpvOpTypeRuntimeArray:
        read_sequence(r, type, inst->args[0], 0);
        break;
    case SpvOpTypeStruct:
        read_struct(r, type, inst);
        break;
    case SpvOpTypePointer:
        type->storage = inst->args[0];
        type->element = spirv_type(r, inst->args[1]);
        read_scalar(type, 64);
        break;
    case SpvOpTypeImage:
        read_image_type(r, type, inst);
        break;
    case SpvOpTypeSampler:
    case SpvOpTypeForwardPointer:
        read_scalar(type, 64);
        break;
    case SpvOpTypeSampledImage: /* the image, then the sampler */
        read_sequence(r, type, inst->args[0], 2);
        break;
    default:
        return false;
    }
    return true;
}

bool spirv_read_type(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_type type = {.op = inst->op, .id = inst->result};
    if (!describe_type(r, &type, inst))
        return false;
    if (inst->op == SpvOpTypeForwardPointer) {
        type.op = SpvOpTypePointer;
        type.id = inst->args[0];
    }
    if (type.depth > MAX_TYPE_DEPTH)
        spirv_refuse(r, "a type nested over %d deep", MAX_TYPE_DEPTH);
    type.scalars = type.in_memory->scalars;

    struct spirv_id *id = &r->ids[type.id];
    if (!id->type)
        id->type = arena_new(r->arena, struct spirv_type);
    *id->type = type;
    return true;
}
