/* Instruction selection: the pass, and the operands that stand for IR values. It needs the IR as
 * ir.h describes it after analyze-divergence, and leaves machine IR in SSA form. */
#include "compiler/gcn/select/selector.h"
#include "util/half.h"

static struct operand constant(struct selector *s, const struct ir_inst *value)
{
    uint64_t bits = ir_is_const(value) ? value->bits : 0;
    if (value->bit_size == 1)
        return mir_inline64(s->mir, bits ? UINT64_MAX : 0);
    if (value->bit_size < 64)
        return mir_u32(s->mir, (uint32_t)bits);
    struct operand operand = mir_inline64(s->mir, bits);
    struct operand halves[] = {mir_u32(s->mir, (uint32_t)bits), mir_u32(s->mir, bits >> 32)};
    return operand.kind ? operand : select_gather(s, BANK_SGPR, halves, 2);
}

struct operand select_value(struct selector *s, const struct ir_inst *value)
{
    if (value->op == IR_VEC)
        return select_tuple(s, s->facts[value->id].vector ? BANK_VGPR : BANK_SGPR, value);
    if (value->op == IR_CONST || value->op == IR_UNDEF)
        return constant(s, value);
    return s->values[value->id];
}

struct operand select_component(struct selector *s, const struct ir_inst *value, uint32_t index)
{
    if (value->op == IR_VEC || value->op == IR_PACK64)
        return select_src(s, value, index);
    if (value->op == IR_UNDEF)
        return mir_u32(s->mir, 0);
    if (value->op == IR_CONST)
        return mir_u32(s->mir, (uint32_t)(value->bits >> 32 * index));
    return mir_dword(s->mir, s->values[value->id], index);
}

struct operand select_gather(struct selector *s, enum bank bank, const struct operand *dwords,
                             uint32_t count)
{
    if (in_bank(dwords[0], bank) && mir_is_tuple(s->mir, dwords, count))
        return slice(dwords[0], 0, count);
    struct operand tuple = mir_new_register(s->mir, bank, count);
    for (uint32_t i = 0; i < count; i++)
        mir_copy(&s->b, slice(tuple, i, 1), dwords[i]);
    return tuple;
}

struct operand select_tuple(struct selector *s, enum bank bank, const struct ir_inst *value)
{
    struct operand dwords[IR_MAX_COMPONENTS] = {0};
    uint32_t count = value->bit_size == 64 ? 2 : value->components;
    if (value->op == IR_PACK64 && in_bank(s->values[value->id], bank))
        return s->values[value->id];
    for (uint32_t i = 0; i < count; i++)
        dwords[i] = select_component(s, value, i);
    return select_gather(s, bank, dwords, count);
}

struct operand select_scalar(struct selector *s, const struct ir_inst *value)
{
    struct operand operand = select_value(s, value);
    return is_vgpr(operand) ? mir_copy_to_bank(&s->b, BANK_SGPR, operand) : operand;
}

static struct operand select_is_helper(struct selector *s)
{
    if (!s->needs_helpers)
        return mir_inline64(s->mir, 0);
    return mir_op(&s->b, OP_s_not_b64, s->mir->live_mask);
}

static struct operand select_result(struct selector *s, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_VEC:
        return NO_OPERAND;
    case IR_EXTRACT:
        return select_component(s, ir_src(inst, 0), inst->index);
    case IR_SYSTEM:
        return s->inputs.system[inst->system];
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        return select_memory(s, inst);
    case IR_INTERPOLATE:
    case IR_FLAT_INPUT:
        return select_interpolation(s, inst);
    case IR_IS_HELPER:
        return select_is_helper(s);
    case IR_BARRIER:
        select_barrier(s, inst);
        return NO_OPERAND;
    case IR_EXPORT:
        select_export(s, inst);
        return NO_OPERAND;
    case IR_DEMOTE:
    case IR_TERMINATE:
        select_discard(s, inst);
        return NO_OPERAND;
    default:
        if (ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE)
            return select_image(s, inst);
        return ir_has(inst, IR_IS_ALU) ? select_alu(s, inst) : select_subgroup(s, inst);
    }
}

void select_inst(struct selector *s, const struct ir_inst *inst)
{
    const struct mir_inst *before = s->b.block->last;
    s->values[inst->id] = select_result(s, inst);
    if (s->facts[inst->id].reads_back)
        s->values[inst->id] = select_scalar(s, inst);
    if (select_needs_helpers(s, inst) && s->b.block->last != before)
        s->b.block->last->flags |= MIR_NEEDS_QUADS;
}

static uint32_t float_mode(uint32_t mode, struct ir_float_mode wanted)
{
    if (wanted.keep_denormals32)
        mode |= MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32;
    if (wanted.flush_denormals16_64)
        mode &= ~(uint32_t)(MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64);
    if (wanted.round_to_zero32)
        mode |= field_put(ROUND_TO_ZERO, MODE_ROUND_F32);
    if (wanted.round_to_zero16_64)
        mode |= field_put(ROUND_TO_ZERO, MODE_ROUND_F64);
    return mode;
}

bool gcn_select(struct compilation *compilation)
{
    const struct ir_shader *shader = compilation->shader;
    struct arena *scratch = compilation->scratch;
    struct mir *mir = mir_create(compilation);
    mir->mode = float_mode(mir->mode, shader->float_mode);
    mir->scratch_bytes = (uint32_t)align_up(compilation->kernel->scratch_bytes, 4);
    struct selector s = {
        .compilation = compilation,
        .shader = shader,
        .mir = mir,
        .b = {.mir = mir},
        .facts = arena_array(scratch, struct value_facts, shader->id_count),
        .values = arena_array(scratch, struct operand, shader->id_count),
        .lane_bools = arena_array(scratch, struct operand, shader->id_count),
    };
    select_survey(&s);
    select_begin(&s);
    select_inputs(&s);
    select_block(&s, ir_entry_block(shader));
    select_end(&s);
    mir_link_blocks(mir);
    mir_remove_dead_code(mir);
    return true;
}
