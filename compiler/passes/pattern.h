/* The patterns of rules.def: parsed, matched against instructions, and built. */
#ifndef COMPILER_PASSES_PATTERN_H
#define COMPILER_PASSES_PATTERN_H

#include "compiler/ir/builder.h"

enum { PATTERN_VARIABLES = 5 };

struct pattern {
    enum { PATTERN_OP, PATTERN_VARIABLE, PATTERN_INTEGER, PATTERN_FLOAT } kind;
    enum ir_op op;
    uint32_t variable;
    bool needs_constant, needs_one_use;
    double number;
    const struct pattern *srcs[IR_MAX_ALU_SRCS];
    uint64_t shape, shape_mask; /* the ops that its sources must have, a byte for each */
    uint64_t ops, ops_below;    /* those of its sources and of theirs, as sets of pattern_op_bit */
};

struct match {
    const struct ir_shader *shader;
    bool (*test)(const struct match *match); /* may be NULL */
    uint8_t needed_flags;                    /* of each float operation */
    struct ir_inst *root;
    void *context; /* for the test */
    union {
        struct ir_inst *variables[PATTERN_VARIABLES];
        struct {
            struct ir_inst *a, *b, *c, *d, *e;
        };
    };
};

/* The text is ours, so it must be well formed. */
const struct pattern *pattern_parse(struct arena *arena, const char *text);

static inline bool pattern_has_root(const char *text, enum ir_op op)
{
    const char *name = ir_ops[op].name;
    for (text++; *name && *name == *text; name++)
        text++;
    return !*name && *text == ' ';
}

/* The ops of an ALU instruction's sources; and in the upper half again, in the other order that it
 * allows. */
static inline uint64_t pattern_shape_of(const struct ir_inst *inst)
{
    const uint32_t swap = ir_has(inst, IR_COMMUTES);
    uint64_t shape = 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const uint64_t op = ir_src(inst, i)->op;
        shape |= op << 8 * i | op << (32 + 8 * (i < 2 ? i ^ swap : i));
    }
    return shape;
}

static inline uint64_t pattern_op_bit(enum ir_op op)
{
    return UINT64_C(1) << op % 64;
}

/* An instruction can match only if this includes the pattern's ops_below. */
static inline uint64_t pattern_ops_below(const struct ir_inst *inst)
{
    uint64_t ops = 0;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct ir_inst *src = ir_src(inst, i);
        for (uint32_t j = 0; j < MIN(src->src_count, IR_MAX_ALU_SRCS); j++)
            ops |= pattern_op_bit(ir_src(src, j)->op);
    }
    return ops;
}

/* A look one level down, which is all that most attempts need to fail. */
static inline bool pattern_may_match(const struct pattern *pattern, uint64_t shape)
{
    return (shape & pattern->shape_mask) == pattern->shape ||
           (shape >> 32 & pattern->shape_mask) == pattern->shape;
}

/* Matches match->root and binds the variables, in any way that passes the test. */
bool pattern_match(const struct pattern *pattern, struct match *match);

struct ir_inst *pattern_build(struct ir_builder *b, const struct pattern *pattern,
                              const struct match *match, uint32_t bit_size);

#endif
