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
};

struct match {
    const struct ir_shader *shader;
    bool (*test)(const struct match *match); /* may be NULL */
    uint8_t needed_flags;                    /* of each float operation */
    struct ir_inst *root;
    union {
        struct ir_inst *variables[PATTERN_VARIABLES];
        struct {
            struct ir_inst *a, *b, *c, *d, *e;
        };
    };
};

/* The text is ours, so it must be well formed. */
const struct pattern *pattern_parse(struct arena *arena, const char *text);

/* Matches match->root and binds the variables, in any way that passes the test. */
bool pattern_match(const struct pattern *pattern, struct match *match);

struct ir_inst *pattern_build(struct ir_builder *b, const struct pattern *pattern,
                              const struct match *match, uint32_t bit_size);

#endif
