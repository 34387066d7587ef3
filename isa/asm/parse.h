/* One instruction, from text. */
#ifndef ISA_ASM_PARSE_H
#define ISA_ASM_PARSE_H

#include "isa/asm/scan.h"

/* Reads to the end of the statement. `literal` gets the expression behind a literal operand. */
bool parse_inst(struct scanner *scanner, struct inst *inst, struct value *literal);

struct parser {
    struct scanner *scanner;
    struct inst *inst;
    struct value *literal;
    bool has_suffix;
};

/* Reads operand `index` of the instruction, or "off". sext() sets the form. */
bool parse_operand(struct parser *parser, enum field index);

/* Whether a register or a named constant, rather than a number, comes next. */
bool starts_with_register(struct scanner scanner);

/* The operand that is inst->simm, in its opcode's syntax. */
bool parse_simm(struct scanner *scanner, struct inst *inst);

/* What follows "offset:" on ds_swizzle_b32, if it starts with "swizzle". */
bool parse_swizzle(struct scanner *scanner, uint32_t *offset);

/* Modifiers get their defaults before the form is known; those of other forms go afterwards. */
void parse_default_modifiers(struct inst *inst);
void parse_drop_unused_defaults(struct inst *inst);

/* Reads the next modifier. One that belongs to SDWA or DPP sets the form. */
bool parse_modifier(struct scanner *scanner, struct inst *inst);

#endif
