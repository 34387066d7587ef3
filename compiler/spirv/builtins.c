/* Built-in inputs that come from a wave's first registers. Each is a private variable that is set
 * at the start of the shader. */
#include "compiler/spirv/reader.h"

bool spirv_is_computed_builtin(const struct reader *r, uint32_t id)
{
    const struct spirv_decoration *builtin =
        spirv_decoration(r, id, WHOLE_ID, SpvDecorationBuiltIn);
    return builtin && builtin->value != SpvBuiltInPointCoord &&
           builtin->value != SpvBuiltInPrimitiveId && builtin->value != SpvBuiltInClipDistance &&
           builtin->value != SpvBuiltInCullDistance;
}

static struct ir_inst *global_id(struct reader *r, uint32_t axis)
{
    struct ir_inst *group = ir_system(r->b, IR_SYSTEM_GROUP_ID_X + axis);
    struct ir_inst *first = ir_op_int(r->b, IR_IMUL, group, r->kernel->group_size[axis]);
    return ir_op2(r->b, IR_IADD, first, ir_local_id(r->b, axis));
}

static struct ir_inst *lane_mask(struct ir_builder *b, SpvBuiltIn builtin, uint32_t word)
{
    if (word >= 2)
        return ir_u32(b, 0);
    bool inverted = builtin == SpvBuiltInSubgroupLtMask || builtin == SpvBuiltInSubgroupLeMask;
    bool past_own = builtin == SpvBuiltInSubgroupGtMask || builtin == SpvBuiltInSubgroupLeMask;
    uint64_t pattern = builtin == SpvBuiltInSubgroupEqMask ? 1 : UINT64_MAX << past_own;
    struct ir_inst *mask = ir_op2(b, IR_SHL, ir_int(b, 64, pattern), ir_lane_id(b));
    mask = ir_op1(b, word ? IR_HIGH32 : IR_LOW32, mask);
    return inverted ? ir_op1(b, IR_NOT, mask) : mask;
}

static struct ir_inst *sum(struct ir_builder *b, enum ir_system_value x, enum ir_system_value y)
{
    struct ir_inst *first = ir_system(b, x);
    return ir_op2(b, IR_IADD, first, ir_system(b, y));
}

static struct ir_inst *compute(struct reader *r, const struct spirv_decoration *builtin, uint32_t i)
{
    struct ir_builder *b = r->b;
    switch (builtin->value) {
    case SpvBuiltInLocalInvocationId:
        return ir_local_id(b, i);
    case SpvBuiltInLocalInvocationIndex:
        return ir_local_index(b);
    case SpvBuiltInGlobalInvocationId:
        return global_id(r, i);
    case SpvBuiltInWorkgroupId:
        return ir_system(b, IR_SYSTEM_GROUP_ID_X + i);
    case SpvBuiltInNumWorkgroups:
        return ir_system(b, IR_SYSTEM_GROUP_COUNT_X + i);
    case SpvBuiltInSubgroupSize:
        return ir_u32(b, WAVE_LANES);
    case SpvBuiltInSubgroupLocalInvocationId:
        return ir_lane_id(b);
    case SpvBuiltInNumSubgroups:
        return ir_u32(b, divide_up(r->kernel->max_group_size, WAVE_LANES));
    case SpvBuiltInSubgroupId:
        return ir_op_int(b, IR_UDIV, ir_op1(b, IR_READ_FIRST, ir_local_index(b)), WAVE_LANES);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return lane_mask(b, builtin->value, i);
    case SpvBuiltInVertexIndex:
        return sum(b, IR_SYSTEM_VERTEX_ID, IR_SYSTEM_BASE_VERTEX);
    case SpvBuiltInInstanceIndex:
        return sum(b, IR_SYSTEM_INSTANCE_ID, IR_SYSTEM_BASE_INSTANCE);
    case SpvBuiltInBaseVertex:
        return ir_system(b, IR_SYSTEM_BASE_VERTEX);
    case SpvBuiltInBaseInstance:
        return ir_system(b, IR_SYSTEM_BASE_INSTANCE);
    case SpvBuiltInFragCoord:
        return i < 3 ? ir_system(b, IR_SYSTEM_POSITION_X + i)
                     : ir_op1(b, IR_FRCP, ir_system(b, IR_SYSTEM_POSITION_W));
    case SpvBuiltInFrontFacing:
        return ir_op2(b, IR_FLT, ir_float(b, 32, 0), ir_system(b, IR_SYSTEM_FRONT_FACE));
    case SpvBuiltInHelperInvocation:
        return ir_build(b, IR_IS_HELPER, 1, 0, NULL);
    case SpvBuiltInSampleMask:
        return i ? ir_u32(b, 0) : ir_system(b, IR_SYSTEM_COVERAGE);
    case SpvBuiltInSamplePosition:
        return ir_float(b, 32, 0.5);
    case SpvBuiltInSampleId: /* there is one of each of these */
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInDrawIndex:
        return ir_u32(b, 0);
    default:
        spirv_refuse_instruction(r, builtin->words);
    }
}

void spirv_compute_builtin(struct reader *r, uint32_t id)
{
    const struct spirv_decoration *builtin =
        spirv_decoration(r, id, WHOLE_ID, SpvDecorationBuiltIn);
    const struct spirv_type *type = r->ids[id].value.type->element;
    struct spirv_value value = {type, spirv_new_scalars(r, type)};
    for (uint32_t i = 0; i < type->scalars; i++)
        value.scalars[i] = compute(r, builtin, i);
    spirv_store(r, spirv_scalar(r, id), value);
}
