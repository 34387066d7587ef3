#include "sim/engine/jit/translator/affine.h"

#include "isa/effects.h"

#define foreach_axis(axis) for (uint32_t axis = 0; axis < WAVE_AXES; axis++)

typedef LLVMValueRef binary_builder(LLVMBuilderRef, LLVMValueRef, LLVMValueRef, const char *);

static LLVMValueRef like(LLVMValueRef model, uint64_t value)
{
    return LLVMConstInt(LLVMTypeOf(model), value, false);
}

static LLVMValueRef times(LLVMBuilderRef at, LLVMValueRef x, LLVMValueRef y)
{
    return LLVMIsNull(x) ? x : LLVMIsNull(y) ? y : LLVMBuildMul(at, x, y, "");
}

struct affine affine_uniform(LLVMValueRef value)
{
    return (struct affine){value, {like(value, 0), like(value, 0)}};
}

bool affine_is_uniform(struct affine value)
{
    return LLVMIsNull(value.steps[ALONG_ROW]) && LLVMIsNull(value.steps[DOWN_ROWS]) && !value.width;
}

void affine_guard(struct affine_builder *b, LLVMValueRef failure)
{
    if (LLVMIsNull(failure))
        return;
    b->is_refuted |= LLVMIsAConstantInt(failure) != NULL;
    b->failures = b->failures ? LLVMBuildOr(b->at, b->failures, failure, "") : failure;
}

void affine_guard_at_most(struct affine_builder *b, LLVMValueRef value, LLVMValueRef limit)
{
    affine_guard(b,
                 LLVMBuildLShr(b->at, LLVMBuildSub(b->at, limit, value, ""), like(value, 63), ""));
}

void affine_refute(struct affine_builder *b)
{
    affine_guard(b, LLVMConstAllOnes(b->i64));
}

/* Returns the value, for the caller to go on with. */
static struct affine refute(struct affine_builder *b, struct affine value)
{
    affine_refute(b);
    return value;
}

static struct affine resize(const struct affine_builder *b, struct affine value, LLVMTypeRef type)
{
    value.base = LLVMBuildIntCast2(b->at, value.base, type, false, "");
    foreach_axis (axis)
        value.steps[axis] = LLVMBuildIntCast2(b->at, value.steps[axis], type, false, "");
    if (value.width)
        value.width = LLVMBuildIntCast2(b->at, value.width, type, false, "");
    value.never_wraps = false;
    return value;
}

static LLVMValueRef offset_of(LLVMBuilderRef at, struct affine value, LLVMValueRef column,
                              LLVMValueRef row)
{
    return LLVMBuildAdd(at, times(at, value.steps[ALONG_ROW], column),
                        times(at, value.steps[DOWN_ROWS], row), "");
}

LLVMValueRef affine_spread(const struct affine_builder *b, struct affine value)
{
    if (value.width)
        return value.width;
    return offset_of(b->at, value, like(value.base, b->row_lanes - 1),
                     like(value.base, b->rows - 1));
}

LLVMValueRef affine_in_lane(const struct affine_builder *b, LLVMBuilderRef at, struct affine value,
                            LLVMValueRef lane)
{
    lane = LLVMBuildIntCast2(at, lane, LLVMTypeOf(value.base), false, "");
    LLVMValueRef width = like(lane, b->row_lanes);
    LLVMValueRef offset = b->rows == 1 ? times(at, value.steps[ALONG_ROW], lane)
                                       : offset_of(at, value, LLVMBuildURem(at, lane, width, ""),
                                                   LLVMBuildUDiv(at, lane, width, ""));
    return LLVMBuildAdd(at, value.base, offset, "");
}

static LLVMValueRef last_of(const struct affine_builder *b, struct affine wide)
{
    return LLVMBuildAdd(b->at, wide.base, affine_spread(b, wide), "");
}

/* Guards that the lanes differ only in the low bits that `low` has. */
static void guard_varies_within(struct affine_builder *b, struct affine wide, LLVMValueRef low)
{
    if (affine_is_uniform(wide))
        return;
    if (b->predicts) { /* for the best case */
        wide.base = like(low, 0);
        foreach_axis (axis)
            wide.steps[axis] = LLVMIsPoison(wide.steps[axis]) ? like(low, 1) : wide.steps[axis];
    }
    LLVMValueRef varying = LLVMBuildXor(b->at, wide.base, last_of(b, wide), "");
    affine_guard(b, LLVMBuildAnd(b->at, varying, LLVMBuildNot(b->at, low, ""), ""));
}

static LLVMValueRef steps_joined(const struct affine_builder *b, struct affine value)
{
    return LLVMBuildOr(b->at, value.steps[ALONG_ROW], value.steps[DOWN_ROWS], "");
}

/* Of the low bits alone. */
static struct affine extend(struct affine_builder *b, struct affine value, uint32_t bits,
                            bool is_signed)
{
    struct affine wide = resize(b, value, b->i64);
    LLVMValueRef above = like(wide.base, 64 - bits);

    if (!value.never_wraps || bits < 32 || is_signed)
        guard_varies_within(b, wide, like(wide.base, low_mask(bits - is_signed)));
    wide.base = (is_signed ? LLVMBuildAShr : LLVMBuildLShr)(
        b->at, LLVMBuildShl(b->at, wide.base, above, ""), above, "");
    return wide;
}

struct affine affine_widen(struct affine_builder *b, struct affine value)
{
    return extend(b, value, 32, false);
}

static struct affine combine(const struct affine_builder *b, binary_builder *build, struct affine x,
                             struct affine y)
{
    x.base = build(b->at, x.base, y.base, "");
    foreach_axis (axis) {
        if (!LLVMIsNull(y.steps[axis]))
            x.steps[axis] = build(b->at, x.steps[axis], y.steps[axis], "");
    }
    x.never_wraps = false;
    return x;
}

static struct affine sum(const struct affine_builder *b, struct affine x, struct affine y)
{
    return combine(b, LLVMBuildAdd, x, y);
}

static struct affine scale(const struct affine_builder *b, struct affine x, LLVMValueRef factor)
{
    return (struct affine){
        times(b->at, x.base, factor),
        {times(b->at, x.steps[ALONG_ROW], factor), times(b->at, x.steps[DOWN_ROWS], factor)}};
}

/* Leaves y the uniform one. */
static void put_uniform_last(struct affine_builder *b, struct affine *x, struct affine *y)
{
    const struct affine first = *x;

    if (affine_is_uniform(*y))
        return;
    *x = *y;
    *y = affine_is_uniform(first) ? first : refute(b, first);
}

static struct affine product(struct affine_builder *b, struct affine x, struct affine y)
{
    put_uniform_last(b, &x, &y);
    return scale(b, x, y.base);
}

static struct affine shift_left(struct affine_builder *b, struct affine x, struct affine count)
{
    LLVMValueRef bits = LLVMBuildAnd(b->at, count.base, like(count.base, 31), "");

    if (!affine_is_uniform(count))
        return refute(b, x);
    return scale(b, x, LLVMBuildShl(b->at, like(bits, 1), bits, ""));
}

/* A shift's count, which must be a constant below 32. */
static uint32_t count_of(struct affine_builder *b, struct affine count)
{
    if (affine_is_uniform(count) && LLVMIsAConstantInt(count.base) &&
        LLVMConstIntGetZExtValue(count.base) < 32)
        return (uint32_t)LLVMConstIntGetZExtValue(count.base);
    affine_refute(b);
    return 0;
}

static bool keeps_its_step(struct affine value, uint64_t dropped_bits)
{
    LLVMValueRef step = value.steps[ALONG_ROW];
    return LLVMIsAConstantInt(step) && !LLVMIsNull(step) &&
           !(LLVMConstIntGetZExtValue(step) & dropped_bits);
}

/* It drops either no bit that varies, or all of them. */
static struct affine shift_right(struct affine_builder *b, struct affine wide, uint32_t count,
                                 bool is_signed)
{
    LLVMValueRef bits = like(wide.base, count), dropped = like(wide.base, low_mask(count));
    struct affine result =
        affine_uniform((is_signed ? LLVMBuildAShr : LLVMBuildLShr)(b->at, wide.base, bits, ""));

    if (!keeps_its_step(wide, low_mask(count))) {
        guard_varies_within(b, wide, dropped);
        return result;
    }
    affine_guard(b, LLVMBuildAnd(b->at, steps_joined(b, wide), dropped, ""));
    foreach_axis (axis)
        result.steps[axis] = LLVMBuildLShr(b->at, wide.steps[axis], bits, "");
    return result;
}

static LLVMValueRef bits_below_lowest(const struct affine_builder *b, LLVMValueRef x)
{
    return LLVMBuildAnd(b->at, LLVMBuildNot(b->at, x, ""), LLVMBuildSub(b->at, x, like(x, 1), ""),
                        "");
}

/* The bits that vary lie in the mask's lowest run of ones, or below it. */
static struct affine conjunction(struct affine_builder *b, struct affine x, struct affine mask)
{
    put_uniform_last(b, &x, &mask);
    const struct affine wide = resize(b, x, b->i64);
    LLVMValueRef ones = resize(b, mask, b->i64).base, below = bits_below_lowest(b, ones);

    x.base = LLVMBuildAnd(b->at, x.base, mask.base, "");
    if (affine_is_uniform(x))
        return x;
    if (LLVMIsAConstantInt(below) && !LLVMIsNull(below) &&
        !keeps_its_step(x, LLVMConstIntGetZExtValue(below))) {
        guard_varies_within(b, wide, LLVMBuildAnd(b->at, below, like(below, UINT32_MAX), ""));
        return affine_uniform(x.base);
    }
    LLVMValueRef zeros = LLVMBuildNot(b->at, LLVMBuildOr(b->at, ones, below, ""), "");
    affine_guard(b, LLVMBuildAnd(b->at, steps_joined(b, wide), below, ""));
    guard_varies_within(b, wide, bits_below_lowest(b, zeros));
    return x;
}

static LLVMValueRef reaches_bits_of(const struct affine_builder *b, struct affine lower,
                                    struct affine upper)
{
    upper = resize(b, upper, b->i64);
    LLVMValueRef bits = LLVMBuildOr(b->at, upper.base, steps_joined(b, upper), "");
    return LLVMBuildICmp(b->at, LLVMIntUGT, last_of(b, resize(b, lower, b->i64)),
                         bits_below_lowest(b, bits), "");
}

/* Compilers write an OR for a sum of which one part lies below the other's lowest bit. */
static struct affine disjunction(struct affine_builder *b, struct affine x, struct affine y)
{
    if (affine_is_uniform(x) && affine_is_uniform(y))
        return affine_uniform(LLVMBuildOr(b->at, x.base, y.base, ""));
    LLVMValueRef overlap =
        LLVMBuildAnd(b->at, reaches_bits_of(b, x, y), reaches_bits_of(b, y, x), "");
    affine_guard(b, LLVMBuildZExt(b->at, overlap, b->i64, ""));
    return sum(b, x, y);
}

static LLVMValueRef choose(const struct affine_builder *b, LLVMValueRef x, LLVMValueRef y,
                           bool wants_greater)
{
    return LLVMBuildSelect(
        b->at, LLVMBuildICmp(b->at, wants_greater ? LLVMIntSGT : LLVMIntSLT, x, y, ""), x, y, "");
}

/* The greater or the less. If one alone varies, it must win in every lane, as it does away from the
 * edges of an image. Compilers join the tests of two coordinates by choosing between them. */
static struct affine choice(struct affine_builder *b, struct affine x, struct affine y,
                            bool wants_greater, bool is_signed)
{
    if (affine_is_uniform(x))
        put_uniform_last(b, &x, &y);
    const struct affine wide = extend(b, x, 32, is_signed), other = extend(b, y, 32, is_signed);

    if (affine_is_uniform(x) || !affine_is_uniform(y)) {
        struct affine result = affine_uniform(choose(b, wide.base, other.base, wants_greater));
        if (!affine_is_uniform(y))
            result.width =
                LLVMBuildSub(b->at, choose(b, last_of(b, wide), last_of(b, other), wants_greater),
                             result.base, "");
        return resize(b, result, b->i32);
    }
    affine_guard_at_most(b, wants_greater ? other.base : last_of(b, wide),
                         wants_greater ? wide.base : other.base);
    x.never_wraps = true;
    return x;
}

static struct affine median(struct affine_builder *b, struct affine x, struct affine y,
                            struct affine z, bool is_signed)
{
    if (!affine_is_uniform(z))
        put_uniform_last(b, &y, &z);
    if (!affine_is_uniform(y))
        put_uniform_last(b, &x, &y);
    return choice(b, choice(b, x, choice(b, y, z, false, is_signed), true, is_signed),
                  choice(b, y, z, true, is_signed), false, is_signed);
}

static LLVMValueRef high_part(const struct affine_builder *b, struct affine high)
{
    LLVMValueRef wide = resize(b, high, b->i64).base;
    return LLVMBuildShl(b->at, wide, like(wide, 32), "");
}

static struct affine join(struct affine_builder *b, const struct affine words[2])
{
    const struct affine low = affine_widen(b, words[0]);

    return affine_is_uniform(words[1]) ? sum(b, low, affine_uniform(high_part(b, words[1])))
                                       : refute(b, low);
}

/* The high word must be the same in all lanes. */
static struct affine_results split(struct affine_builder *b, struct affine wide)
{
    LLVMValueRef word = like(wide.base, 32);
    struct affine low = resize(b, wide, b->i32);

    affine_guard(b, LLVMBuildLShr(b->at, steps_joined(b, wide), word, ""));
    guard_varies_within(b, wide, like(word, UINT32_MAX));
    low.never_wraps = true;
    return (struct affine_results){
        {low, resize(b, affine_uniform(LLVMBuildLShr(b->at, wide.base, word, "")), b->i32)}};
}

struct application {
    struct affine_builder *b;
    const struct affine (*words)[2];
    struct affine s0, s1, s2;
    bool wants_carry, is_signed;
};

static struct affine_results word(struct affine value)
{
    return (struct affine_results){{value}};
}

static struct affine_results with_carry(const struct application *a, binary_builder *build)
{
    struct affine_builder *b = a->b;
    const struct affine carry = a->s2.base ? a->s2 : affine_uniform(like(a->s0.base, 0));

    if (!a->wants_carry)
        return word(combine(b, build, combine(b, build, a->s0, a->s1), carry));
    struct affine_results results = split(
        b, combine(b, build, combine(b, build, affine_widen(b, a->s0), affine_widen(b, a->s1)),
                   affine_widen(b, carry)));
    results.carry = conjunction(b, results.words[1], affine_uniform(like(carry.base, 1)));
    return results;
}

static struct affine_results add(const struct application *a)
{
    return with_carry(a, LLVMBuildAdd);
}

static struct affine_results subtract(const struct application *a)
{
    return with_carry(a, LLVMBuildSub);
}

static struct affine_results move(const struct application *a)
{
    return word(a->s0);
}

static struct affine_results and_bits(const struct application *a)
{
    return word(conjunction(a->b, a->s0, a->s1));
}

static struct affine_results or_bits(const struct application *a)
{
    return word(disjunction(a->b, a->s0, a->s1));
}

static struct affine_results multiply(const struct application *a)
{
    return word(product(a->b, a->s0, a->s1));
}

static struct affine wide_product(const struct application *a, uint32_t bits)
{
    return product(a->b, extend(a->b, a->s0, bits, a->is_signed),
                   extend(a->b, a->s1, bits, a->is_signed));
}

static struct affine_results multiply_24(const struct application *a)
{
    const struct affine low = resize(a->b, wide_product(a, 24), a->b->i32);
    return word(a->s2.base ? sum(a->b, low, a->s2) : low);
}

static struct affine_results multiply_64(const struct application *a)
{
    if (a->wants_carry)
        affine_refute(a->b);
    return split(a->b, sum(a->b, wide_product(a, 32), join(a->b, a->words[2])));
}

static struct affine_results left(const struct application *a)
{
    return word(shift_left(a->b, a->s1, a->s0));
}

static struct affine_results left_add(const struct application *a)
{
    return word(sum(a->b, shift_left(a->b, a->s0, a->s1), a->s2));
}

static struct affine_results left_or(const struct application *a)
{
    return word(disjunction(a->b, shift_left(a->b, a->s0, a->s1), a->s2));
}

static struct affine_results add_left(const struct application *a)
{
    return word(shift_left(a->b, sum(a->b, a->s0, a->s1), a->s2));
}

static struct affine_results right(const struct application *a)
{
    const struct affine wide = extend(a->b, a->s1, 32, a->is_signed);
    return word(
        resize(a->b, shift_right(a->b, wide, count_of(a->b, a->s0), a->is_signed), a->b->i32));
}

static struct affine_results left_64(const struct application *a)
{
    const struct affine wide = join(a->b, a->words[1]);
    return split(a->b, scale(a->b, wide, like(wide.base, UINT64_C(1) << count_of(a->b, a->s0))));
}

/* To extend an index and scale it at once, LLVM puts it in the high word. */
static struct affine_results right_64(const struct application *a)
{
    struct affine_builder *b = a->b;
    const uint32_t count = count_of(b, a->s0);
    const struct affine high = extend(b, a->words[1][1], 32, a->is_signed);
    const struct affine low = shift_right(b, affine_widen(b, a->s1), count, false);

    return split(b, sum(b, scale(b, high, like(high.base, UINT64_C(1) << (32 - MAX(count, 1)))),
                        count ? low : refute(b, low)));
}

static struct affine_results minimum(const struct application *a)
{
    return word(choice(a->b, a->s0, a->s1, false, a->is_signed));
}

static struct affine_results maximum(const struct application *a)
{
    return word(choice(a->b, a->s0, a->s1, true, a->is_signed));
}

static struct affine_results middle(const struct application *a)
{
    return word(median(a->b, a->s0, a->s1, a->s2, a->is_signed));
}

static struct affine compared(const struct application *a, uint32_t slot)
{
    return a->words[slot][1].base ? join(a->b, a->words[slot])
                                  : extend(a->b, a->words[slot][0], 32, a->is_signed);
}

/* An order that holds in the first lane and in the last holds in all. */
static LLVMValueRef order(const struct application *a, LLVMIntPredicate predicate)
{
    struct affine_builder *b = a->b;
    const struct affine x = compared(a, 0), y = compared(a, 1);
    LLVMValueRef first = LLVMBuildICmp(b->at, predicate, x.base, y.base, "");
    LLVMValueRef last = LLVMBuildICmp(b->at, predicate, last_of(b, x), last_of(b, y), "");

    if (!affine_is_uniform(x) && !affine_is_uniform(y))
        affine_refute(b);
    affine_guard(b, LLVMBuildZExt(b->at, LLVMBuildXor(b->at, first, last, ""), b->i64, ""));
    return LLVMBuildZExt(b->at, first, b->i32, "");
}

static struct affine_results truth(LLVMValueRef bit)
{
    return (struct affine_results){.carry = affine_uniform(bit)};
}

static struct affine_results less(const struct application *a)
{
    return truth(order(a, a->is_signed ? LLVMIntSLT : LLVMIntULT));
}

static struct affine_results at_most(const struct application *a)
{
    return truth(order(a, LLVMIntULE));
}

static struct affine_results equal(const struct application *a)
{
    return truth(LLVMBuildXor(a->b->at, order(a, LLVMIntULE), order(a, LLVMIntULT), ""));
}

static const struct rule {
    const char *meaning;
    struct affine_results (*apply)(const struct application *a);
    bool is_signed;
} rules[] = {
    {"v_mov_b32", move},
    {"v_and_b32", and_bits},
    {"v_or_b32", or_bits},
    {"v_add_u32", add},
    {"v_add3_u32", add},
    {"v_add_co_u32", add},
    {"v_addc_co_u32", add},
    {"v_sub_u32", subtract},
    {"v_sub_co_u32", subtract},
    {"v_subb_co_u32", subtract},
    {"v_mul_lo_u32", multiply},
    {"v_mul_u32_u24", multiply_24},
    {"v_mad_u32_u24", multiply_24},
    {"v_mul_i32_i24", multiply_24, true},
    {"v_mad_i32_i24", multiply_24, true},
    {"v_mad_u64_u32", multiply_64},
    {"v_mad_i64_i32", multiply_64, true},
    {"v_lshlrev_b32", left},
    {"v_lshl_add_u32", left_add},
    {"v_lshl_or_b32", left_or},
    {"v_add_lshl_u32", add_left},
    {"v_lshrrev_b32", right},
    {"v_ashrrev_i32", right, true},
    {"v_lshlrev_b64", left_64},
    {"v_lshrrev_b64", right_64},
    {"v_ashrrev_i64", right_64, true},
    {"v_min_u32", minimum},
    {"v_min_i32", minimum, true},
    {"v_max_u32", maximum},
    {"v_max_i32", maximum, true},
    {"v_med3_u32", middle},
    {"v_med3_i32", middle, true},
    {"v_cmp_lt_i32", less, true},
    {"v_cmp_lt_i64", less, true},
    {"v_cmp_lt_u64", less},
    {"v_cmp_le_u32", at_most},
    {"v_cmp_eq_u32", equal},
    {"v_cmp_eq_u64", equal},
};

static const struct rule *rule_of(const struct op *op)
{
    for (size_t i = 0; op->alu.forms && i < COUNT_OF(rules); i++) {
        if (strcmp(op->alu.forms->meaning, rules[i].meaning) == 0)
            return &rules[i];
    }
    return NULL;
}

static bool is_whole(enum operand_type type)
{
    return !type_is_16bit(type) && !type_is_packed(type);
}

bool affine_has_rule(const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    bool is_plain = op->is_supported && format_is_valu(info->format) && is_whole(info->dst) &&
                    inst->form != FORM_SDWA && inst->form != FORM_DPP && !inst->valu.clamp &&
                    !inst->valu.omod && !(info->flags & (OPCODE_INDEXED | OPCODE_READS_M0)) &&
                    !inst_writes_exec(inst) && !alu_reads_status(inst);

    for (uint32_t n = 0; n < VALU_SOURCES; n++)
        is_plain &= is_whole(info->src[n]) && !inst->src[n].abs && !inst->src[n].neg;
    return is_plain && rule_of(op);
}

struct affine_results affine_apply(struct affine_builder *b, const struct op *op,
                                   const struct affine_sources *sources, bool wants_carry)
{
    const struct rule *rule = rule_of(op);
    struct affine_results results = rule->apply(
        &(struct application){b, sources->words, sources->words[0][0], sources->words[1][0],
                              sources->words[2][0], wants_carry, rule->is_signed});
    const bool takes_ranges =
        rule->apply == minimum || rule->apply == maximum || !results.words->base;

    for (uint32_t slot = 0; slot < VALU_SOURCES; slot++) {
        if ((sources->words[slot][0].width && !takes_ranges) || sources->words[slot][1].width)
            affine_refute(b);
    }
    if (op->alu.inverted)
        results.carry.base =
            LLVMBuildXor(b->at, results.carry.base, like(results.carry.base, 1), "");
    return results;
}
