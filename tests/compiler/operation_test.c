/* Every algebraic rule, and the lowering of every operation at every size, on awkward values.
 * Each expression is run before and after the passes. */
#include <math.h>

#include "compiler/ir/evaluate.h"
#include "compiler/passes/pattern.h"
#include "tests/compiler/harness.h"

enum { LANE_WORDS = 8 };

struct expression {
    struct ir_builder b;
    struct ir_inst *offset; /* of this lane's words */
    struct buffers buffers;
    struct random *random;
    uint32_t inputs;
    uint32_t result_size;
    bool is_float;
};

static void begin(struct expression *e, struct arena *arena, struct random *random)
{
    struct kernel *kernel = arena_new(arena, struct kernel);
    *kernel = (struct kernel){.group_size = {WAVE_LANES, 1, 1}, .max_group_size = WAVE_LANES};
    *e = (struct expression){.b = {ir_shader_create(arena, kernel)}, .random = random};
    e->b.block = &ir_function_create(e->b.shader, "main")->body;
    e->offset = ir_op_int(&e->b, IR_SHL, ir_local_id(&e->b, 0), lowest_bit(4 * LANE_WORDS));
}

static struct ir_inst *new_input(struct expression *e, uint32_t bit_size, bool is_tame)
{
    struct ir_builder *b = &e->b;
    uint32_t word = 2 * e->inputs++;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint64_t value = is_tame && bit_size > 1
                             ? ir_float_bits(bit_size, (random_below(e->random, 200) + 1) / 32.0)
                             : harness_awkward_value(e->random, bit_size);
        memcpy(&e->buffers.input[lane * LANE_WORDS + word], &value, sizeof value);
    }
    struct ir_inst *load =
        ir_load(b, (struct ir_memory){IR_SPACE_BUFFER, 8, 4}, ir_load_table(b, ir_u32(b, 0), 4),
                ir_op_int(b, IR_IADD, e->offset, 4 * word));
    struct ir_inst *low = ir_extract(b, load, 0);
    if (bit_size == 64)
        return ir_op2(b, IR_PACK64, low, ir_extract(b, load, 1));
    if (bit_size == 1) /* through a shuffle, so that no rule sees a comparison */
        return ir_op2(b, IR_SHUFFLE, ir_op_int(b, IR_INE, low, 0), ir_lane_id(b));
    return ir_convert(b, IR_U2U, bit_size, low);
}

static void finish(struct expression *e, struct ir_inst *result)
{
    struct ir_builder *b = &e->b;
    e->result_size = result->bit_size;
    e->is_float = ir_has(result, IR_MAKES_FLOAT);
    if (result->bit_size == 1)
        result = ir_select(b, result, ir_u32(b, 1), ir_u32(b, 0));
    result = ir_convert(b, IR_U2U, 64, result);
    struct ir_inst *halves[] = {ir_op1(b, IR_LOW32, result), ir_op1(b, IR_HIGH32, result)};
    ir_store(b, (struct ir_memory){IR_SPACE_BUFFER, 8, 4}, ir_load_table(b, ir_u32(b, 16), 4),
             e->offset, ir_vec(b, 2, halves));
}

static bool agree(const struct expression *e, uint64_t before, uint64_t after, double tolerance)
{
    if (before == after || (!e->is_float && !tolerance))
        return before == after;
    double x = ir_float_value(e->result_size, before), y = ir_float_value(e->result_size, after);
    return (isnan(x) && isnan(y)) ||
           (tolerance && fabs(x - y) <= tolerance * (fabs(x) + (tolerance > 1e-9)));
}

static void check_passes(struct expression *e, const char *const *passes, const char *gpu,
                         double tolerance, const char *what)
{
    struct buffers before = e->buffers, after = e->buffers;
    struct error error;
    REQUIRE(harness_run(e->b.shader, &before, 0, &error), "%s", error.message);
    for (; *passes; passes++)
        harness_run_pass(e->b.shader, *passes, gpu);
    REQUIRE(harness_run(e->b.shader, &after, 0, &error), "%s", error.message);
    for (uint32_t at = 0; at < WAVE_LANES * LANE_WORDS; at += LANE_WORDS) {
        uint64_t x, y, inputs[2];
        memcpy(&x, &before.output[at], sizeof x);
        memcpy(&y, &after.output[at], sizeof y);
        memcpy(inputs, &before.input[at], sizeof inputs);
        if (!agree(e, x, y, tolerance)) {
            CHECK(false, "%s of %#lx, %#lx gave %#lx and then %#lx:\n%s", what, inputs[0],
                  inputs[1], x, y, harness_print(e->b.shader));
            return;
        }
    }
}

/* A stand-in for a pattern's variable: an input, or something that the rules' tests know about. */
static struct ir_inst *any_value(struct expression *e, uint32_t bit_size, bool is_float,
                                 bool is_tame)
{
    struct ir_inst *input = new_input(e, bit_size, is_tame);
    if (bit_size == 1 || random_below(e->random, 2))
        return input;
    static const enum ir_op telling[] = {IR_FABS, IR_FCEIL, IR_FSAT};
    if (is_float)
        return ir_op1(&e->b, telling[random_below(e->random, COUNT_OF(telling))], input);
    return is_tame ? input
                   : ir_op_int(&e->b, IR_AND, input, low_mask(1 + random_below(e->random, 24)));
}

static uint32_t source_size(enum ir_op op, uint32_t index, uint32_t size, uint32_t usual)
{
    if (op == IR_SELECT && index == 0)
        return 1;
    if (op == IR_LOW32 || op == IR_HIGH32)
        return 64;
    if (op == IR_PACK64 || op == IR_FROM_HALF || (index == 1 && ir_takes_count(op)))
        return 32;
    return ir_ops[op].size == 1 ? usual : size;
}

struct instance {
    struct expression *e;
    struct match match;
    uint32_t usual_size;
    bool is_tame;
};

/* NULL if the pattern cannot have this size. */
static struct ir_inst *instantiate(struct instance *in, const struct pattern *pattern,
                                   uint32_t size, bool is_float)
{
    struct expression *e = in->e;
    if (pattern->kind == PATTERN_VARIABLE) {
        struct ir_inst **bound = &in->match.variables[pattern->variable];
        if (!*bound && !pattern->needs_constant)
            *bound = any_value(e, size, is_float, in->is_tame);
        else if (!*bound)
            *bound = in->is_tame ? ir_float(&e->b, size, (random_below(e->random, 8) + 1) / 2.0)
                                 : ir_int(&e->b, size, harness_awkward_value(e->random, size));
        return (*bound)->bit_size == size ? *bound : NULL;
    }
    if (pattern->kind != PATTERN_OP)
        return size >= 16 || pattern->kind == PATTERN_INTEGER
                   ? pattern_build(&e->b, pattern, &in->match, size)
                   : NULL;
    const struct ir_op_info *info = &ir_ops[pattern->op];
    bool is_logic = (pattern->op >= IR_AND && pattern->op <= IR_NOT) || pattern->op == IR_SELECT;
    if (info->size <= 64 ? info->size != size : size == 1 && !is_logic)
        return NULL;
    struct ir_inst *srcs[3];
    for (int32_t i = 0; i < info->src_count; i++) {
        srcs[i] =
            instantiate(in, pattern->srcs[i], source_size(pattern->op, i, size, in->usual_size),
                        info->properties & IR_READS_FLOAT);
        if (!srcs[i])
            return NULL;
    }
    return ir_build(&e->b, pattern->op, size, info->src_count, srcs);
}

/* Returns whether the pass rewrote the instance. */
static bool try_rule(const char *text, bool is_exact, struct random *random, struct arena *arena)
{
    static const uint32_t sizes[] = {1, 32, 32, 64};
    struct expression e;
    begin(&e, arena, random);
    e.b.flags = IR_NSZ;
    const struct pattern *pattern = pattern_parse(arena, text);
    struct instance instance = {&e, .usual_size = 32, .is_tame = !is_exact};
    uint32_t size = sizes[random_below(random, COUNT_OF(sizes))];
    bool only_32 = strstr(text, "bfe") || strstr(text, "half") || strstr(text, "flog2");
    struct ir_inst *root = instantiate(&instance, pattern, only_32 ? 32 : size, false);
    if (!root)
        return false;
    finish(&e, root);
    check_passes(&e, (const char *[]){is_exact ? "algebraic" : "fast-math", NULL}, "fiji",
                 is_exact ? 0 : 1e-5, text);
    return !root->block;
}

TEST(every_rule_keeps_values)
{
    static const struct {
        const char *pattern, *test;
        bool is_exact;
    } rules[] = {
#define EXACT(pattern, replacement, test) {pattern, #test, true},
#define FAST(pattern, replacement, test) {pattern, #test, false},
#include "compiler/passes/rules.def"
    };
    struct random random = {1};
    for (uint32_t i = 0; i < COUNT_OF(rules); i++) {
        uint32_t fired = 0;
        for (uint32_t tries = 0; tries < 400 && fired < 6; tries++) {
            struct arena arena = {0};
            fired += try_rule(rules[i].pattern, rules[i].is_exact, &random, &arena);
            arena_free(&arena);
        }
        CHECK(fired || !strcmp(rules[i].test, "c_is_undefined"), "%s never applied",
              rules[i].pattern);
    }
}

/* Three siblings, with their own a and e. */
static void check_regrouping(const char *text, struct random *random, struct arena *arena)
{
    struct expression e;
    begin(&e, arena, random);
    e.b.flags = IR_NSZ;
    struct instance instance = {&e, .usual_size = 32, .is_tame = true};
    struct ir_inst *roots[3], *greatest = NULL;
    for (uint32_t i = 0; i < COUNT_OF(roots); i++) {
        instance.match.a = instance.match.e = NULL;
        roots[i] = instantiate(&instance, pattern_parse(arena, text), 32, false);
        greatest = greatest ? ir_op2(&e.b, IR_FMAX, greatest, roots[i]) : roots[i];
    }
    finish(&e, greatest);
    check_passes(&e, (const char *[]){"regroup", NULL}, "fiji", 1e-5, text);
    for (uint32_t i = 0; i < COUNT_OF(roots); i++)
        CHECK(!roots[i]->block, "%s was not applied", text);
}

TEST(every_regrouping_keeps_values)
{
    static const char *const patterns[] = {
#define REGROUP(pattern, replacement, siblings) pattern,
#include "compiler/passes/regroup.def"
    };
    struct random random = {1};
    for (uint32_t i = 0; i < 4 * COUNT_OF(patterns); i++)
        check_regrouping(patterns[i / 4], &random, test_arena());
}

static bool has_size(enum ir_op op, uint32_t from, uint32_t to)
{
    const struct ir_op_info *info = &ir_ops[op];
    bool only_32 = op == IR_UMUL24 || (op >= IR_UBFE && op <= IR_BFI) ||
                   (op >= IR_FEXP2 && op <= IR_FCOS) || (op >= IR_CUBE_ID && op <= IR_CUBE_MA) ||
                   (op >= IR_TO_HALF && op <= IR_PACK64);
    if (!(info->properties & IR_IS_ALU) || op == IR_LOW32 || op == IR_HIGH32 ||
        (only_32 && from != 32))
        return false;
    if ((info->properties & IR_READS_FLOAT && from < 16) ||
        (info->properties & IR_MAKES_FLOAT && to < 16))
        return false;
    return info->size == IR_SIZE_GIVEN ? from != to || (op >= IR_F2I && op <= IR_U2F) : from == to;
}

static void check_lowering(enum ir_op op, uint32_t from, uint32_t to, bool constant_second,
                           struct random *random)
{
    static const char *const passes[] = {
        "lower-narrow", "lower-division",     "lower-float", "lower-wide",
        "dead-code",    "analyze-divergence", NULL};
    struct arena arena = {0};
    struct expression e;
    begin(&e, &arena, random);
    struct ir_inst *srcs[3];
    bool is_rough = op == IR_FDIV && from < 64;
    for (int32_t i = 0; i < ir_ops[op].src_count; i++) {
        uint32_t size = source_size(op, i, from, from);
        srcs[i] = i == 1 && constant_second
                      ? ir_int(&e.b, size, harness_awkward_value(random, size))
                      : new_input(&e, size, is_rough);
    }
    finish(&e, ir_ops[op].size == IR_SIZE_GIVEN ? ir_convert(&e.b, op, to, srcs[0])
                                                : ir_op(&e.b, op, srcs));
    check_passes(&e, passes, "tahiti",
                 is_rough        ? (from == 16 ? 1e-3 : 3e-7)
                 : op == IR_FDIV ? 3e-16
                                 : 0,
                 ir_ops[op].name);
    arena_free(&arena);
}

TEST(lowering_keeps_values)
{
    struct random random = {2};
    for (enum ir_op op = 0; op < IR_OP_COUNT; op++) {
        for (uint32_t from = 8; from <= 64; from *= 2) {
            for (uint32_t to = 8; to <= 64; to *= 2) {
                for (uint32_t i = 0; i < 4 && has_size(op, from, to); i++)
                    check_lowering(op, from, to, false, &random);
            }
        }
    }
}

TEST(division_by_constants)
{
    struct random random = {3};
    for (uint32_t i = 0; i < 1200; i++)
        check_lowering(IR_UDIV + i % 4, i % 3 ? 32 : 16, 0, true, &random);
}
