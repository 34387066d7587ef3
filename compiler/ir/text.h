/* The IR as text. docs/compiler.md shows the syntax. */
#ifndef COMPILER_IR_TEXT_H
#define COMPILER_IR_TEXT_H

#include "compiler/ir/ir.h"
#include "util/text.h"

void ir_print(const struct ir_shader *shader, struct text *text);

/* Without the blocks that it holds, and without a newline. */
void ir_print_inst(const struct ir_shader *shader, const struct ir_inst *inst, struct text *text);

/* Also validates. The shader has a kernel of its own, with the fields that the text gives. */
struct ir_shader *ir_parse(struct arena *arena, const char *path, const char *text,
                           struct error *error);

#endif
