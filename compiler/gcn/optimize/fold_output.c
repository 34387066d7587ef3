/* fold-omod and fold-clamp: a multiply by 2, 4 or 0.5, or a saturation, becomes an output modifier
 * of the instruction that made its source. The hardware applies omod first and then clamp.
 * Both need SSA form, and operands that are not yet legalized. */
#include "compiler/gcn/mir.h"

struct scaling {
    struct mir_inst *producer; /* NULL if the instruction is no such multiply */
    double factor;
};

static double inline_float(struct operand constant, enum operand_type type)
{
    uint64_t bits = inline_value(constant.value, type);
    return type == TYPE_F64 ? f64_from_bits(bits) : f32_from_bits((uint32_t)bits);
}

/* Recognises a multiply by an inline constant that is the only reader of a float result. */
static struct scaling match_scaling(const struct mir *mir, const struct mir_inst *inst)
{
    const struct inst *hw = &inst->hw;
    if ((hw->opcode != OP_v_mul_f32 && hw->opcode != OP_v_mul_f64) || hw->valu.omod)
        return (struct scaling){0};
    bool constant_first = hw->src[0].kind == OPERAND_INLINE;
    struct operand constant = hw->src[!constant_first], value = hw->src[constant_first];
    if (constant.kind != OPERAND_INLINE || has_modifiers(constant) || has_modifiers(value) ||
        !mir_used_once(mir, value))
        return (struct scaling){0};
    struct mir_inst *producer = mir_def(mir, value);
    enum operand_type type = opcode_info(hw->opcode)->dst;
    if (!producer || opcode_info(producer->hw.opcode)->dst != type ||
        !same_operand(producer->hw.dst, value) || mir_has(producer, OPCODE_INTERP))
        return (struct scaling){0};
    return (struct scaling){producer, inline_float(constant, type)};
}

/* The producer takes over the multiply's result, and its clamp. */
static void absorb(struct mir *mir, struct mir_inst *producer, struct mir_inst *multiply)
{
    producer->hw.dst = multiply->hw.dst;
    producer->hw.valu.clamp |= multiply->hw.valu.clamp;
    for (uint32_t i = 0; i < producer->hw.dst.dwords; i++)
        mir_register(mir, producer->hw.dst)[i].def = producer;
    mir_remove(multiply);
}

static enum omod omod_for(double factor)
{
    return factor == 2     ? OMOD_MUL2
           : factor == 4   ? OMOD_MUL4
           : factor == 0.5 ? OMOD_DIV2
                           : OMOD_NONE;
}

/* The hardware ignores omod in IEEE mode and with output denormals, and omod turns -0 into +0.
 * Only the multiply's own flag can allow that: its source's says nothing about its readers. */
static bool omod_is_allowed(const struct compilation *compilation, const struct mir_inst *multiply)
{
    const struct mir *mir = mir_of(compilation);
    bool wide = multiply->hw.opcode == OP_v_mul_f64;
    if (mir->mode & MODE_IEEE && !bug_injected(compilation, BUG_OMOD_IEEE))
        return false;
    if (mir->mode & (wide ? MODE_DENORM_OUT_F64 : MODE_DENORM_OUT_F32))
        return false;
    return mir->no_signed_zeros || multiply->flags & MIR_NSZ ||
           bug_injected(compilation, BUG_OMOD_SIGNED_ZERO);
}

static bool fold_omod(const struct compilation *compilation, struct mir_inst *multiply)
{
    struct scaling scaling = match_scaling(mir_of(compilation), multiply);
    struct mir_inst *producer = scaling.producer;
    if (!producer || !omod_for(scaling.factor) || producer->hw.valu.omod ||
        producer->hw.valu.clamp || !omod_is_allowed(compilation, multiply))
        return false;
    producer->hw.valu.omod = omod_for(scaling.factor);
    absorb(mir_of(compilation), producer, multiply);
    return true;
}

/* A saturation is a multiply by 1 with the clamp bit. */
static bool fold_clamp(const struct compilation *compilation, struct mir_inst *multiply)
{
    struct scaling scaling = match_scaling(mir_of(compilation), multiply);
    if (!scaling.producer || scaling.factor != 1 || !multiply->hw.valu.clamp)
        return false;
    absorb(mir_of(compilation), scaling.producer, multiply);
    return true;
}

bool gcn_fold_omod(struct compilation *compilation)
{
    mir_count_uses(mir_of(compilation));
    return mir_rewrite(compilation, fold_omod);
}

bool gcn_fold_clamp(struct compilation *compilation)
{
    mir_count_uses(mir_of(compilation));
    return mir_rewrite(compilation, fold_clamp);
}
