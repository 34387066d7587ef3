/* Dot products, as the reader has taken them apart. */
#ifndef COMPILER_PASSES_DOT_H
#define COMPILER_PASSES_DOT_H

#include "compiler/ir/builder.h"

enum { MAX_TERMS = 4 };

/* A sum of products, the last first. */
struct dot {
    struct ir_inst *factors[MAX_TERMS][2];
    uint32_t count;
};

/* Every operation must be nsz, and each but the last have one use. */
bool dot_match(const struct ir_inst *sum, struct dot *dot);

/* Whether the sum only starts a longer one. */
bool dot_is_partial(const struct ir_inst *sum);

/* Adds a product to a sum, which is NULL at first. */
struct ir_inst *dot_accumulate(struct ir_builder *b, struct ir_inst *sum, struct ir_inst *x,
                               struct ir_inst *y);

#endif
