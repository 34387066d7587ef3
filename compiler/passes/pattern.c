/* The patterns of rules.def. */
#include "compiler/passes/pattern.h"

#include <assert.h>
#include <stdlib.h>

#include "compiler/ir/evaluate.h"

/* Not strtod(), whose decimal point depends on the locale. Literals have one decimal at most. */
static void parse_number(struct pattern *pattern, const char **text)
{
    bool negative = **text == '-';
    char *end;
    pattern->kind = PATTERN_INTEGER;
    pattern->number = (double)strtoul(*text + negative, &end, 10);
    if (*end == '.') {
        pattern->kind = PATTERN_FLOAT;
        pattern->number += (double)strtoul(end + 1, &end, 10) / 10;
    }
    pattern->number = negative ? -pattern->number : pattern->number;
    *text = end;
}

static void note_shape(struct pattern *pattern, uint32_t index)
{
    const struct pattern *src = pattern->srcs[index];
    if (src->kind == PATTERN_VARIABLE && !src->needs_constant)
        return;
    const enum ir_op op = src->kind == PATTERN_OP ? src->op : IR_CONST;
    pattern->ops |= pattern_op_bit(op);
    pattern->ops_below |= src->ops;
    pattern->shape |= (uint64_t)op << 8 * index;
    pattern->shape_mask |= (uint64_t)UINT8_MAX << 8 * index;
}

static const struct pattern *parse(struct arena *arena, const char **text)
{
    struct pattern *pattern = arena_new(arena, struct pattern);
    *text += **text == ' ';
    if (**text == '(') {
        size_t length = 0;
        for (++*text; (*text)[length] > '!';)
            length++;
        pattern->op = ir_find_op(*text, length);
        assert(pattern->op != IR_OP_COUNT);
        pattern->needs_one_use = (*text)[length] == '!';
        *text += length + pattern->needs_one_use;
        for (uint32_t i = 0; i < (uint32_t)ir_ops[pattern->op].src_count; i++) {
            pattern->srcs[i] = parse(arena, text);
            note_shape(pattern, i);
        }
        assert(**text == ')');
        ++*text;
    } else if (**text == '#' || **text >= 'a') {
        pattern->kind = PATTERN_VARIABLE;
        pattern->needs_constant = **text == '#';
        *text += pattern->needs_constant;
        pattern->variable = (uint32_t)(*(*text)++ - 'a');
    } else {
        parse_number(pattern, text);
    }
    return pattern;
}

const struct pattern *pattern_parse(struct arena *arena, const char *text)
{
    return parse(arena, &text);
}

static uint64_t literal_bits(const struct pattern *pattern, uint32_t bit_size)
{
    return pattern->kind == PATTERN_FLOAT ? ir_float_bits(bit_size, pattern->number)
                                          : (uint64_t)(int64_t)pattern->number;
}

/* What is still to be matched. Carrying it along lets a later failure undo an earlier choice. */
struct goal {
    const struct pattern *pattern;
    struct ir_inst *value;
    const struct goal *next;
};

static bool match_goal(const struct goal *goal, struct match *match);

static bool match_variable(const struct goal *goal, struct match *match)
{
    struct ir_inst **bound = &match->variables[goal->pattern->variable];
    if (goal->pattern->needs_constant && !ir_is_const(goal->value))
        return false;
    if (*bound)
        return *bound == goal->value && match_goal(goal->next, match);
    *bound = goal->value;
    if (match_goal(goal->next, match))
        return true;
    *bound = NULL;
    return false;
}

static bool is_only_used_by_one(const struct ir_inst *value)
{
    ir_foreach_use (use, value) {
        if (use->user != value->uses->user)
            return false;
    }
    return true;
}

static bool match_op(const struct goal *goal, struct match *match)
{
    const struct ir_inst *inst = goal->value;
    if (inst->op != goal->pattern->op ||
        (goal->pattern->needs_one_use && !is_only_used_by_one(inst)) ||
        (ir_has(inst, IR_READS_FLOAT | IR_MAKES_FLOAT) && match->needed_flags & ~inst->flags))
        return false;
    const uint64_t shape = pattern_shape_of(inst);
    for (uint32_t swap = 0; swap <= ir_has(inst, IR_COMMUTES); swap++) {
        if ((shape >> 32 * swap & goal->pattern->shape_mask) != goal->pattern->shape)
            continue;
        struct goal srcs[IR_MAX_ALU_SRCS];
        for (uint32_t i = 0; i < inst->src_count; i++)
            srcs[i] = (struct goal){goal->pattern->srcs[i], ir_src(inst, i < 2 ? i ^ swap : i),
                                    i + 1 < inst->src_count ? &srcs[i + 1] : goal->next};
        if (match_goal(srcs, match))
            return true;
    }
    return false;
}

static bool match_goal(const struct goal *goal, struct match *match)
{
    if (!goal)
        return !match->test || match->test(match);
    if (goal->pattern->kind == PATTERN_OP)
        return match_op(goal, match);
    if (goal->pattern->kind == PATTERN_VARIABLE)
        return match_variable(goal, match);
    return ir_is_const(goal->value) &&
           ir_is_value(goal->value, literal_bits(goal->pattern, goal->value->bit_size)) &&
           match_goal(goal->next, match);
}

bool pattern_match(const struct pattern *pattern, struct match *match)
{
    return match_goal(&(struct goal){pattern, match->root}, match);
}

static bool is_literal(const struct pattern *pattern)
{
    return pattern->kind == PATTERN_INTEGER || pattern->kind == PATTERN_FLOAT;
}

struct ir_inst *pattern_build(struct ir_builder *b, const struct pattern *pattern,
                              const struct match *match, uint32_t bit_size)
{
    if (pattern->kind == PATTERN_VARIABLE)
        return match->variables[pattern->variable];
    if (is_literal(pattern))
        return ir_int(b, bit_size, literal_bits(pattern, bit_size));

    enum ir_op op = pattern->op;
    uint32_t count = (uint32_t)ir_ops[op].src_count, literal_size = bit_size;
    struct ir_inst *srcs[IR_MAX_ALU_SRCS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (is_literal(pattern->srcs[i]))
            continue;
        srcs[i] = pattern_build(b, pattern->srcs[i], match, bit_size);
        if (i == 0 ? op != IR_SELECT : !ir_takes_count(op))
            literal_size = srcs[i]->bit_size;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!srcs[i])
            srcs[i] = pattern_build(b, pattern->srcs[i], match, literal_size);
    }
    return ir_ops[op].size == IR_SIZE_GIVEN ? ir_convert(b, op, bit_size, srcs[0])
                                            : ir_op(b, op, srcs);
}
