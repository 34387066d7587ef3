/* Pointers, and the loads and stores through them, one scalar at a time. */
#include "compiler/spirv/reader.h"
#include "isa/descriptor.h"

static struct ir_inst *cast(struct reader *r, struct ir_inst *value, const struct spirv_type *type)
{
    return ir_deref_cast(r->b, value, spirv_mode(r, type->storage), spirv_pointee_type(r, type));
}

struct ir_inst *spirv_pointer(struct reader *r, uint32_t id)
{
    struct spirv_value value = spirv_value(r, id);
    struct ir_inst *pointer = value.scalars[0];
    return ir_is_deref(pointer) ? pointer : cast(r, pointer, value.type);
}

static struct spirv_value part_of(struct spirv_value whole, uint32_t index)
{
    const struct spirv_type *type = whole.type;
    uint32_t access = whole.access | (type->op == SpvOpTypeStruct ? type->member_access[index] : 0);
    return (struct spirv_value){spirv_child_type(type, index),
                                whole.scalars + spirv_first_scalar(type, index), access};
}

static bool has_parts(const struct spirv_type *type)
{
    return type->in_memory->kind == IR_TYPE_ARRAY || type->in_memory->kind == IR_TYPE_STRUCT;
}

/* An image or sampler is just the pointer to its descriptor. */
static bool load_opaque(struct reader *r, struct ir_inst *deref, struct spirv_value into)
{
    enum { SAMPLER_UNIT = 2 };
    if (deref->deref.mode != IR_MODE_OPAQUE || into.type->op == SpvOpTypeArray)
        return false;
    into.scalars[0] = deref;
    if (into.type->op == SpvOpTypeSampledImage)
        into.scalars[1] = ir_deref_child(r->b, deref, SAMPLER_UNIT);
    return true;
}

void spirv_load(struct reader *r, struct ir_inst *deref, struct spirv_value into)
{
    if (load_opaque(r, deref, into) || !into.type->scalars)
        return;
    if (has_parts(into.type)) {
        for (uint32_t i = 0; i < into.type->length; i++)
            spirv_load(r, ir_deref_child(r->b, deref, i), part_of(into, i));
        return;
    }
    /* A variable may share its type, and so NonWritable members, with a buffer. */
    if (deref->deref.mode != IR_MODE_BUFFER && deref->deref.mode != IR_MODE_GLOBAL)
        into.access &= ~IR_ACCESS_READ_ONLY;
    for (uint32_t i = 0; i < into.type->scalars; i++) {
        into.scalars[i] = ir_load_deref(r->b, deref, i);
        into.scalars[i]->memory.access = into.access;
    }
}

void spirv_store(struct reader *r, struct ir_inst *deref, struct spirv_value value)
{
    if (has_parts(value.type)) {
        for (uint32_t i = 0; i < value.type->length && value.type->scalars; i++)
            spirv_store(r, ir_deref_child(r->b, deref, i), part_of(value, i));
        return;
    }
    for (uint32_t i = 0; i < value.type->scalars; i++)
        ir_store_deref(r->b, deref, i, value.scalars[i])->memory.access = value.access;
}

/* What the pointer's decorations and the memory operands from args[first] on ask for. */
static uint32_t access_of(const struct reader *r, const struct spirv_inst *inst, uint32_t pointer,
                          uint32_t first)
{
    uint32_t operands = first < inst->count ? inst->args[first] : 0;
    uint32_t access = r->ids[inst->args[pointer]].value.access;
    if (operands & SpvMemoryAccessVolatileMask)
        access |= IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT;
    if (operands &
        (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask))
        access |= IR_ACCESS_COHERENT;
    if (operands & SpvMemoryAccessNontemporalMask)
        access |= IR_ACCESS_STREAMING;
    return access;
}

static void read_load(struct reader *r, const struct spirv_inst *inst)
{
    if (spirv_decoration_or(r, inst->args[0], WHOLE_ID, SpvDecorationBuiltIn, 0) ==
        SpvBuiltInHelperInvocation)
        spirv_compute_builtin(r, inst->args[0]); /* it changes with each demote */
    struct ir_inst *deref = spirv_pointer(r, inst->args[0]);
    spirv_define(r, inst);
    struct spirv_value *result = &r->ids[inst->result].value;
    spirv_load(r, deref,
               (struct spirv_value){result->type, result->scalars, access_of(r, inst, 0, 1)});
    if (deref->deref.mode == IR_MODE_OPAQUE)
        result->access = r->ids[inst->args[0]].value.access;
}

static void read_store(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value value = spirv_value(r, inst->args[1]);
    value.access = access_of(r, inst, 0, 2);
    spirv_store(r, spirv_pointer(r, inst->args[0]), value);
}

static void read_copy(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *type = r->ids[inst->args[1]].value.type->element;
    struct spirv_value value = {type, spirv_new_scalars(r, type), access_of(r, inst, 1, 2)};
    spirv_load(r, spirv_pointer(r, inst->args[1]), value);
    value.access = access_of(r, inst, 0, 2);
    spirv_store(r, spirv_pointer(r, inst->args[0]), value);
}

/* Addresses of global memory keep their 64 bits; all others have 32. */
static struct ir_inst *index_for(struct reader *r, const struct ir_inst *deref, uint32_t id)
{
    struct ir_inst *index = spirv_scalar(r, id);
    bool is_wide = deref->deref.mode == IR_MODE_GLOBAL && index->bit_size == 64;
    struct ir_builder folding = *r->b;
    folding.fold = true;
    return ir_convert(&folding, IR_I2I, is_wide ? 64 : 32, index);
}

static struct ir_inst *step(struct reader *r, struct ir_inst *deref,
                            const struct spirv_type *pointer, struct ir_inst *index)
{
    struct ir_inst *next = ir_op2(r->b, IR_DEREF_STEP, deref, index);
    next->deref = (struct ir_deref){deref->deref.type, .mode = deref->deref.mode};
    if (deref->deref.mode == IR_MODE_BUFFER || deref->deref.mode == IR_MODE_GLOBAL)
        next->deref.index =
            spirv_decoration_or(r, pointer->id, WHOLE_ID, SpvDecorationArrayStride, 0);
    return next;
}

static void read_access_chain(struct reader *r, const struct spirv_inst *inst, bool steps)
{
    struct spirv_id *base = &r->ids[inst->args[0]];
    const struct spirv_type *type = base->value.type->element;
    uint32_t access = base->value.access;
    uint64_t members_used = base->members_used; /* taking the pointer counts as a use of all */
    struct ir_inst *deref = spirv_pointer(r, inst->args[0]);
    if (steps)
        deref = step(r, deref, base->value.type, index_for(r, deref, inst->args[1]));
    else if (type->op == SpvOpTypeStruct && inst->count > 1)
        base->members_used = members_used | spirv_member_bit(spirv_constant(r, inst->args[1]));

    for (uint32_t i = 1 + steps; i < inst->count; i++) {
        if (type->op == SpvOpTypeStruct) {
            uint32_t member = spirv_constant(r, inst->args[i]);
            access |= type->member_access[member];
            deref = ir_deref_child(r->b, deref, member);
            type = type->members[member];
        } else {
            deref = ir_deref_element(r->b, deref, index_for(r, deref, inst->args[i]));
            type = type->element;
        }
    }
    *spirv_define(r, inst) = deref;
    r->ids[inst->result].value.access = access;
}

/* See BINDING_STORAGE_BUFFER for the padding. */
static void read_array_length(struct reader *r, const struct spirv_inst *inst)
{
    enum { INDEX_STRIDE_DWORD = 3, INDEX_STRIDE_FIRST_BIT = 21, INDEX_STRIDE_BITS = 2 };
    struct ir_builder *b = r->b;
    struct ir_inst *array = ir_deref_child(b, spirv_pointer(r, inst->args[0]), inst->args[1]);
    if (array->deref.mode != IR_MODE_BUFFER)
        spirv_refuse(r, "the length of an array in global memory");
    struct ir_inst *descriptor = spirv_descriptor(b, array, BUFFER_DESCRIPTOR_DWORDS);
    struct ir_inst *padding = ir_field(b, IR_UBFE, ir_extract(b, descriptor, INDEX_STRIDE_DWORD),
                                       INDEX_STRIDE_FIRST_BIT, INDEX_STRIDE_BITS);
    struct ir_inst *size =
        ir_op2(b, IR_ISUB, ir_extract(b, descriptor, SPIRV_NUM_RECORDS_DWORD), padding);
    struct ir_inst *start = ir_op1(b, IR_BUFFER_OFFSET, array);
    struct ir_inst *bytes = ir_op2(b, IR_ISUB, ir_op2(b, IR_UMAX, size, start), start);
    *spirv_define(r, inst) = ir_op_int(b, IR_UDIV, bytes, array->deref.type->stride);
}

static void read_pointer_difference(struct reader *r, const struct spirv_inst *inst)
{
    struct ir_builder *b = r->b;
    struct ir_inst *from = spirv_pointer(r, inst->args[1]);
    struct ir_inst *next = step(r, from, r->ids[inst->args[0]].value.type, ir_u32(b, 1));
    struct ir_inst *origin = ir_op1(b, IR_BUFFER_OFFSET, from);
    struct ir_inst *stride = ir_op2(b, IR_ISUB, ir_op1(b, IR_BUFFER_OFFSET, next), origin);
    struct ir_inst *to = ir_op1(b, IR_BUFFER_OFFSET, spirv_pointer(r, inst->args[0]));
    struct ir_inst *elements = ir_op2(b, IR_IDIV, ir_op2(b, IR_ISUB, to, origin), stride);
    *spirv_define(r, inst) = ir_convert(b, IR_I2I, spirv_type(r, inst->type)->bit_size, elements);
}

struct ir_inst *spirv_descriptor(struct ir_builder *b, struct ir_inst *pointer, uint32_t dwords)
{
    struct ir_inst *descriptor = ir_build(b, IR_DESCRIPTOR, 32, 1, &pointer);
    descriptor->components = dwords;
    return descriptor;
}

void spirv_retype_pointer(struct reader *r, uint32_t id)
{
    struct spirv_value *value = &r->ids[id].value;
    if (value->type->op == SpvOpTypePointer)
        value->scalars[0] = cast(r, value->scalars[0], value->type);
}

bool spirv_read_memory(struct reader *r, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
        read_load(r, inst);
        return true;
    case SpvOpStore:
        read_store(r, inst);
        return true;
    case SpvOpCopyMemory:
        read_copy(r, inst);
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        read_access_chain(r, inst, false);
        return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        read_access_chain(r, inst, true);
        return true;
    case SpvOpArrayLength:
        read_array_length(r, inst);
        return true;
    case SpvOpPtrDiff:
        read_pointer_difference(r, inst);
        return true;
    default:
        return false;
    }
}
