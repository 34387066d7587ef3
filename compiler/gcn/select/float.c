/* Float arithmetic that is not one instruction for each op: changes of sign, multiply-adds and
 * halves. None of it changes a result. */
#include "compiler/gcn/select/selector.h"
#include "util/half.h"

/* Negation and absolute value change one bit. fold-mods knows these shapes. */
struct operand select_sign_change(struct selector *s, enum ir_op op, struct operand value)
{
    static const enum opcode opcodes[BANK_COUNT][2] = {{OP_s_and_b32, OP_s_xor_b32},
                                                       {OP_v_and_b32, OP_v_xor_b32}};
    uint32_t high = value.dwords - 1;
    struct operand result = mir_new_register(s->mir, bank_of(value), value.dwords);
    if (high)
        mir_copy(&s->b, slice(result, 0, 1), mir_dword(s->mir, value, 0));
    mir_op_to(&s->b, opcodes[bank_of(value)][op == IR_FNEG], slice(result, high, 1),
              mir_u32(s->mir, op == IR_FNEG ? SIGN_BIT : ~SIGN_BIT),
              mir_dword(s->mir, value, high));
    return result;
}

static struct operand negated(struct selector *s, struct operand value)
{
    if (is_constant(value))
        return mir_u32(s->mir, constant_u32(value) ^ SIGN_BIT);
    return select_sign_change(s, IR_FNEG, value);
}

static bool only_feeds_sums(const struct ir_inst *value)
{
    ir_foreach_use (use, value) {
        const struct ir_inst *user = use->user;
        bool sum = (user->op == IR_FADD || user->op == IR_FSUB) && !(user->flags & IR_EXACT);
        if (user->block != value->block || !(sum || (user->op == IR_FNEG && only_feeds_sums(user))))
            return false;
    }
    return true;
}

/* The product behind a term of a sum, if v_mac can absorb it at every use. */
static const struct ir_inst *absorbable_product(const struct ir_inst *term)
{
    enum { MAX_USES = 8 };
    const struct ir_inst *product = term->op == IR_FNEG ? ir_src(term, 0) : term;
    if (product->op != IR_FMUL || product->flags & IR_EXACT)
        return NULL;
    uint32_t uses = 0;
    ir_foreach_use (use, product)
        if (++uses > MAX_USES)
            return NULL;
    return only_feeds_sums(product) ? product : NULL;
}

/* v_mac rounds twice, just as the pair that it replaces, but always flushes denormals. */
struct mir_inst *select_multiply_add(struct selector *s, const struct ir_inst *sum)
{
    if (sum->bit_size != 32 || s->mir->mode & MODE_DENORM_OUT_F32)
        return NULL;
    const struct ir_inst *products[] = {absorbable_product(ir_src(sum, 0)),
                                        absorbable_product(ir_src(sum, 1))};
    uint32_t side = products[1] && (!products[0] || ir_has_one_use(products[1]));
    if (!products[side])
        return NULL;
    struct operand x = select_src(s, products[side], 0), y = select_src(s, products[side], 1);
    struct operand addend = select_src(s, sum, !side);
    if (sum->op == IR_FSUB && side == 0)
        addend = negated(s, addend);
    if ((sum->op == IR_FSUB && side == 1) != (ir_src(sum, side)->op == IR_FNEG)) {
        struct operand *factor = is_constant(y) ? &y : &x;
        *factor = negated(s, *factor);
    }
    return mir_op_to(&s->b, OP_v_mac_f32, NO_OPERAND, x, y, addend);
}

/* The half that a float was widened from, or NO_OPERAND. */
static struct operand narrow_source(struct selector *s, const struct ir_inst *value)
{
    if (value->op == IR_FROM_HALF && !ir_is_const(ir_src(value, 0)))
        return select_src(s, value, 0);
    if (ir_is_const(value)) {
        uint16_t half = half_from_double(f32_from_bits((uint32_t)value->bits), ROUND_NEAREST_EVEN);
        bool same = f32_bits(half_to_float(half)) == value->bits;
        return same ? constant_operand(half, TYPE_F16, s->mir->target->gfx) : NO_OPERAND;
    }
    if (value->op != IR_FNEG && value->op != IR_FABS)
        return NO_OPERAND;
    struct operand inner = narrow_source(s, ir_src(value, 0));
    inner.neg = value->op == IR_FNEG && !inner.neg;
    inner.abs |= value->op == IR_FABS;
    return is_register(inner) ? inner : NO_OPERAND;
}

/* The IR computes with halves as floats. A float has more than twice the digits, so rounding its
 * sum or product to a half gives just what the 16-bit instruction does. */
struct mir_inst *select_half_arithmetic(struct selector *s, const struct ir_inst *wide)
{
    static const struct {
        enum ir_op op;
        enum opcode narrow;
    } forms[] = {{IR_FADD, OP_v_add_f16},
                 {IR_FSUB, OP_v_sub_f16},
                 {IR_FMUL, OP_v_mul_f16},
                 {IR_FMIN, OP_v_min_f16},
                 {IR_FMAX, OP_v_max_f16}};
    if ((s->mir->mode & ~(uint32_t)MODE_IEEE) != MODE_GRAPHICS_DEFAULT)
        return NULL;
    for (uint32_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].op != wide->op || !opcode_exists(forms[i].narrow, s->mir->target))
            continue;
        struct operand x = narrow_source(s, ir_src(wide, 0)), y = narrow_source(s, ir_src(wide, 1));
        if (x.kind && y.kind && (is_register(x) || is_register(y)))
            return mir_op_to(&s->b, forms[i].narrow, NO_OPERAND, x, y);
    }
    return NULL;
}
