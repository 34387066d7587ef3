/* algebraic and fast-math apply the rules of rules.def, whose conditions are here. Both keep the
 * control flow, and leave what they make unused to dead-code. */
#include <math.h>

#include "compiler/ir/evaluate.h"
#include "compiler/ir/range.h"
#include "compiler/passes/pattern.h"
#include "compiler/passes/rewrite.h"

static uint32_t bound(const struct match *m, const struct ir_inst *value)
{
    return ir_upper_bound(m->shader, value);
}

static double number(const struct ir_inst *constant)
{
    return ir_float_value(constant->bit_size, constant->bits);
}

static bool a_has_32_bits(const struct match *m)
{
    return m->a->bit_size == 32;
}

static bool root_has_32_bits(const struct match *m)
{
    return m->root->bit_size == 32;
}

static bool a_is_not_b(const struct match *m)
{
    return a_has_32_bits(m) && m->a != m->b;
}

static bool b_and_d_are_variables(const struct match *m)
{
    return !ir_is_const(m->b) && !ir_is_const(m->d);
}

/* Then any but zero is at least 2^-126. */
static bool a_is_never_denormal(const struct match *m)
{
    return a_has_32_bits(m) && !m->shader->float_mode.keep_denormals32;
}

static bool a_has_64_bits(const struct match *m)
{
    return m->a->bit_size == 64;
}

static bool b_is_boolean(const struct match *m)
{
    return m->b->bit_size == 1;
}

static bool c_is_undefined(const struct match *m)
{
    return m->c->op == IR_UNDEF;
}

static bool b_is_positive(const struct match *m)
{
    return sign_extend(m->b->bits, m->b->bit_size) > 0;
}

static bool b_is_power_of_two(const struct match *m)
{
    return is_power_of_two(m->b->bits);
}

static bool b_is_shift_in_32_bits(const struct match *m)
{
    return a_has_32_bits(m) && b_is_power_of_two(m) && m->b->bits > 1;
}

static bool b_is_low_mask(const struct match *m)
{
    return a_has_32_bits(m) && m->b->bits < UINT32_MAX && is_power_of_two(m->b->bits + 1);
}

static bool b_is_narrower_mask(const struct match *m)
{
    return b_is_low_mask(m) && m->e->bits < 32 && count_bits(m->b->bits) <= m->e->bits;
}

static bool a_is_not_negative(const struct match *m)
{
    return bound(m, m->a) <= INT32_MAX;
}

static bool a_is_below_b(const struct match *m)
{
    return a_has_32_bits(m) && bound(m, m->a) < m->b->bits;
}

static bool both_fit_24_bits(const struct match *m)
{
    return bound(m, m->b) >> 24 == 0 && bound(m, m->a) >> 24 == 0;
}

static bool b_keeps_all_of_a(const struct match *m)
{
    uint64_t possible =
        low_mask(highest_bit(bound(m, m->a) | 1) + 1) & ~low_mask(ir_trailing_zeros(m->a));
    return a_has_32_bits(m) && !(possible & ~m->b->bits);
}

static bool b_shifts_out_a(const struct match *m)
{
    return a_has_32_bits(m) && bound(m, m->a) >> m->b->bits % 32 == 0;
}

static bool shifts_add_up(const struct match *m)
{
    return m->b->bits + m->c->bits < m->a->bit_size;
}

/* Whether it is only the offset of loads and stores, or part of one. A constant is free there. */
static bool is_offset(const struct ir_inst *value, uint32_t depth)
{
    enum { MAX_USES = 16 };
    uint32_t uses = 0;
    ir_foreach_use (use, value) {
        enum ir_op op = use->user->op;
        bool accesses = (op == IR_LOAD || op == IR_STORE) && ir_use_index(use) == 1;
        if (++uses > MAX_USES ||
            !(accesses || (depth && op == IR_IADD && is_offset(use->user, depth - 1))))
            return false;
    }
    return true;
}

static bool root_is_offset(const struct match *m)
{
    return is_offset(m->root, 2);
}

/* The field (c, d) of the field (b, e) of a. */
static bool field_is_inside(const struct match *m)
{
    return m->e->bits < 32 && m->c->bits + m->d->bits <= m->e->bits &&
           m->b->bits + m->e->bits <= 32;
}

static bool shift_is_inside(const struct match *m)
{
    return m->e->bits < 32 && m->c->bits < m->e->bits && m->b->bits + m->e->bits <= 32;
}

static bool field_is_in_mask(const struct match *m)
{
    return m->c->bits + m->d->bits <= 32 && !(low_mask(m->d->bits) << m->c->bits & ~m->b->bits);
}

static bool field_is_all_of_a(const struct match *m)
{
    return m->b->bits < 32 && bound(m, m->a) >> m->b->bits == 0;
}

static bool field_is_all_of_positive_a(const struct match *m)
{
    return m->b->bits && m->b->bits < 32 && bound(m, m->a) >> (m->b->bits - 1) == 0;
}

static bool a_is_whole(const struct match *m)
{
    enum ir_op op = m->a->op;
    return op == IR_I2F || op == IR_U2F || op == IR_FFLOOR || op == IR_FCEIL || op == IR_FTRUNC ||
           op == IR_FROUND;
}

/* Before gfx9, the chip's sine takes up to 256 turns. */
static bool a_is_few_turns(const struct match *m)
{
    return a_has_32_bits(m) && ir_float_bound(m->a) <= 128;
}

static bool a_has_no_sign(const struct match *m)
{
    return ir_has_no_sign(m->a);
}

static bool both_have_no_sign(const struct match *m)
{
    return ir_has_no_sign(m->a) && ir_has_no_sign(m->b);
}

static bool b_is_less_than_c(const struct match *m)
{
    return number(m->b) < number(m->c) && (number(m->b) != 0 || number(m->c) != 1);
}

static bool b_can_be_squared(const struct match *m)
{
    return a_has_32_bits(m) && a_has_no_sign(m) &&
           (!ir_is_const(m->b) || !number(m->b) || ir_is_moderate(number(m->b), 32));
}

static bool is_exact_scale(const struct ir_inst *constant)
{
    double x = number(constant);
    return ir_is_moderate(x, constant->bit_size) && fabs(frexp(x, &(int){0})) == 0.5;
}

static bool b_has_exact_inverse(const struct match *m)
{
    return is_exact_scale(m->b);
}

static bool b_is_exact_inverse_of_c(const struct match *m)
{
    return a_has_32_bits(m) && is_exact_scale(m->b) && number(m->b) * number(m->c) == 1;
}

static bool c_scales_exactly(const struct match *m)
{
    return a_has_32_bits(m) && is_exact_scale(m->c) && ir_is_moderate(number(m->b), 32);
}

static bool product_is_ordinary(const struct match *m)
{
    return ir_is_moderate(number(m->b) * number(m->c), m->b->bit_size);
}

/* Whether the source of the root that holds `a` dies once every such rule has been applied. */
static bool inner_only_feeds(const struct match *m, enum ir_op op, enum ir_op unary)
{
    enum { MAX_USES = 8 };
    const struct ir_inst *inner = ir_src(m->root, ir_is_const(ir_src(m->root, 0)));
    uint32_t uses = 0;
    ir_foreach_use (use, inner) {
        const struct ir_inst *user = use->user;
        bool joins = ir_is_fast(user, op) && ir_is_const(ir_src(user, !ir_use_index(use)));
        if (++uses > MAX_USES || !(joins || ir_is_fast(user, unary)))
            return false;
    }
    return true;
}

static bool scales_join(const struct match *m)
{
    return product_is_ordinary(m) && inner_only_feeds(m, IR_FMUL, IR_FRCP);
}

static bool scales_two_values(const struct match *m)
{
    return m->a != m->d && product_is_ordinary(m);
}

static bool scale_leaves_reciprocal(const struct match *m)
{
    return a_has_32_bits(m) && ir_is_moderate(number(m->b), 16) &&
           inner_only_feeds(m, IR_FMUL, IR_FRCP);
}

/* Every reader can take it as a source modifier. */
static bool sign_is_free(const struct match *m)
{
    ir_foreach_use (use, m->root) {
        if (!ir_has(use->user, IR_READS_FLOAT))
            return false;
    }
    return true;
}

static bool has_constant_weights(const struct ir_inst *sum, uint32_t depth)
{
    if (!depth || !ir_has_one_use(sum))
        return false;
    if (ir_is_fast(sum, IR_FMUL))
        return ir_is_const(ir_src(sum, 1)) && ir_is_moderate(number(ir_src(sum, 1)), 16);
    return ir_is_fast(sum, IR_FADD) && has_constant_weights(ir_src(sum, 0), depth - 1) &&
           has_constant_weights(ir_src(sum, 1), depth - 1);
}

/* A sum would have taken the product into a multiply-add. */
static bool weights_take_scale(const struct match *m)
{
    enum { MAX_DEPTH = 4 };
    if (!a_has_32_bits(m) || !product_is_ordinary(m) || !has_constant_weights(m->d, MAX_DEPTH))
        return false;
    const enum ir_op reader = m->root->uses->user->op;
    return reader != IR_FADD && reader != IR_FSUB && !ir_may_feed_hash(m->root);
}

static bool has_no_large_constant(const struct match *m)
{
    return !ir_may_round_by_adding(m->a) && !ir_may_round_by_adding(m->b);
}

static bool constants_are_alike(const struct match *m)
{
    return !ir_may_round_by_adding(m->b) && !ir_may_round_by_adding(m->c);
}

static bool offsets_join(const struct match *m)
{
    return constants_are_alike(m) &&
           (number(m->b) == -number(m->c) || inner_only_feeds(m, IR_FADD, IR_OP_COUNT));
}

static bool offset_is_small(const struct match *m)
{
    return a_has_32_bits(m) && constants_are_alike(m) && !ir_may_round_by_adding(m->d) &&
           fabs(number(m->b) * number(m->c)) < 4 && !ir_may_feed_hash(m->root);
}

static bool difference_is_exact(const struct match *m)
{
    const double difference = number(m->c) - number(m->b);
    return a_has_32_bits(m) && constants_are_alike(m) && (float)difference == difference;
}

static const struct rule_text {
    const char *pattern, *replacement;
    bool (*test)(const struct match *match);
    bool is_exact;
} rule_texts[] = {
#define EXACT(pattern, replacement, test) {pattern, replacement, test, true},
#define FAST(pattern, replacement, test) {pattern, replacement, test, false},
#include "compiler/passes/rules.def"
#undef EXACT
#undef FAST
};

struct rule {
    const struct rule_text *text;
    const struct pattern *pattern, *replacement; /* the latter is parsed when it is first needed */
};

/* Most shaders use few ops, so the rules for each are parsed when it is first met. */
struct rule_set {
    struct arena *arena;
    bool is_parsed[IR_OP_COUNT];
    ARRAY(struct rule) rules[2][IR_OP_COUNT]; /* by is_exact, and by the op at the root */
};

static void parse_rules(struct rule_set *set, enum ir_op op)
{
    set->is_parsed[op] = true;
    for (const struct rule_text *text = rule_texts; text < rule_texts + COUNT_OF(rule_texts);
         text++)
        if (pattern_has_root(text->pattern, op))
            array_push(set->arena, &set->rules[text->is_exact][op],
                       (struct rule){text, pattern_parse(set->arena, text->pattern)});
}

static struct ir_inst *apply_rules(struct ir_builder *b, struct ir_inst *inst, struct rule_set *set,
                                   bool is_exact)
{
    if (!set->is_parsed[inst->op])
        parse_rules(set, inst->op);
    if (!set->rules[is_exact][inst->op].count)
        return NULL;
    const uint64_t shape = pattern_shape_of(inst), below = pattern_ops_below(inst);
    array_foreach (rule, &set->rules[is_exact][inst->op]) {
        if (rule->pattern->ops_below & ~below || !pattern_may_match(rule->pattern, shape))
            continue;
        struct match match = {b->shader, rule->text->test, is_exact ? 0 : IR_NSZ, inst};
        if (!pattern_match(rule->pattern, &match))
            continue;
        if (!rule->replacement)
            rule->replacement = pattern_parse(set->arena, rule->text->replacement);
        return pattern_build(b, rule->replacement, &match, inst->bit_size);
    }
    return NULL;
}

static bool is_select_of_constants(const struct ir_inst *value)
{
    return value->op == IR_SELECT && ir_is_const(ir_src(value, 1)) && ir_is_const(ir_src(value, 2));
}

/* Of a select between 0 and 1, which costs no more than the subtraction. */
static bool is_complement(const struct ir_inst *inst, const struct ir_inst *select)
{
    const uint64_t one = ir_float_bits(32, 1), first = ir_src(select, 1)->bits;
    return inst->op == IR_FSUB && ir_is_value(ir_src(inst, 0), one) && (!first || first == one) &&
           ir_src(select, 2)->bits == (first ^ one);
}

/* op(select(c, k1, k2), k3) is select(c, op(k1, k3), op(k2, k3)). */
static struct ir_inst *spread_over_select(struct ir_builder *b, const struct ir_inst *inst)
{
    const struct ir_inst *select = NULL;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct ir_inst *src = ir_src(inst, i);
        if (!ir_is_const(src) && (select || !is_select_of_constants(src)))
            return NULL;
        select = ir_is_const(src) ? select : src;
    }
    if (!select || inst->bit_size == 64 ||
        (inst->bit_size > 1 && !ir_has_one_use(select) && !is_complement(inst, select)))
        return NULL;
    struct ir_inst *arms[2], *srcs[IR_MAX_ALU_SRCS];
    for (uint32_t arm = 0; arm < 2; arm++) {
        for (uint32_t i = 0; i < inst->src_count; i++)
            srcs[i] = ir_src(inst, i) == select ? ir_src(select, 1 + arm) : ir_src(inst, i);
        arms[arm] = ir_build(b, inst->op, inst->bit_size, inst->src_count, srcs);
    }
    return ir_select(b, ir_src(select, 0), arms[0], arms[1]);
}

/* A constant goes second, where later passes look for it. */
static bool order_sources(struct ir_inst *inst)
{
    struct ir_inst *first = ir_src(inst, 0);
    if (!ir_has(inst, IR_COMMUTES) || !ir_is_const(first) || ir_is_const(ir_src(inst, 1)))
        return false;
    ir_set_src(inst, 0, ir_src(inst, 1));
    ir_set_src(inst, 1, first);
    return true;
}

static struct ir_inst *simplify_exactly(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    const struct compilation *compilation = context;
    if (!ir_has(inst, IR_IS_ALU) || !inst->uses)
        return NULL;
    struct ir_inst *result = ir_fold(b, inst);
    bool reordered = !result && order_sources(inst);
    result = result ? result : spread_over_select(b, inst);
    result = result ? result : apply_rules(b, inst, compilation->rules, true);
    return result || !reordered ? result : inst;
}

/* pow(x, n) is exp2(log2(x) * n), which takes nine issue slots. For a small whole n, squaring takes
 * fewer. */
static struct ir_inst *expand_power(struct ir_builder *b, const struct ir_inst *inst)
{
    enum { MAX_POWER = 64, MAX_PRODUCTS = 6 };
    if (!ir_is_fast(inst, IR_FEXP2) || inst->bit_size != 32)
        return NULL;
    const struct ir_inst *product = ir_src(inst, 0);
    if (!ir_is_fast(product, IR_FMUL) || !ir_is_fast(ir_src(product, 0), IR_FLOG2) ||
        !ir_is_const(ir_src(product, 1)))
        return NULL;
    double power = number(ir_src(product, 1));
    uint32_t n = power >= 2 && power <= MAX_POWER ? (uint32_t)power : 0;
    if (!n || n != power || highest_bit(n) + count_bits(n) - 1 > MAX_PRODUCTS)
        return NULL;
    struct ir_inst *x = ir_src(ir_src(product, 0), 0), *result = x;
    for (uint32_t bit = highest_bit(n); bit--;) {
        result = ir_op2(b, IR_FMUL, result, result);
        result = get_bit(n, bit) ? ir_op2(b, IR_FMUL, result, x) : result;
    }
    return result;
}

static struct ir_inst *simplify_fast(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    const struct compilation *compilation = context;
    if (!ir_has(inst, IR_IS_ALU) || !inst->uses)
        return NULL;
    struct ir_inst *power = expand_power(b, inst);
    return power ? power : apply_rules(b, inst, compilation->rules, false);
}

static bool simplify(struct compilation *compilation, ir_rewriter *rewriter)
{
    if (!compilation->rules) {
        compilation->rules = arena_new(compilation->arena, struct rule_set);
        compilation->rules->arena = compilation->arena;
    }
    return ir_rewrite(compilation->shader, rewriter, compilation);
}

bool pass_algebraic(struct compilation *compilation)
{
    return simplify(compilation, simplify_exactly);
}

bool pass_fast_math(struct compilation *compilation)
{
    return simplify(compilation, simplify_fast);
}
