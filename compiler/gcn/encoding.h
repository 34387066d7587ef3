/* What the VALU's encodings can hold, and the rewrites that help an instruction fit them. */
#ifndef COMPILER_GCN_ENCODING_H
#define COMPILER_GCN_ENCODING_H

#include "compiler/gcn/mir.h"

enum { VALU_SOURCES = 3 };

/* Whether the operand comes over the constant bus, which carries one value per instruction. */
static inline bool uses_constant_bus(struct operand operand)
{
    return is_sgpr(operand) || is_literal(operand);
}

/* How many different such values these three sources have. */
uint32_t constant_bus_values(const struct operand src[VALU_SOURCES]);

/* Whether the opcode has a 32-bit encoding on this chip. */
bool has_short_form(const struct mir *mir, enum opcode op);

/* Whether that encoding can hold the instruction as it stands. */
bool fits_short_form(const struct mir *mir, const struct inst *hw);

/* Exchanges the first two sources, if some opcode then gives the same result. */
bool swap_sources(const struct mir *mir, struct inst *hw);

/* The compare that holds exactly where this one does not. */
enum opcode inverse_compare(const struct mir *mir, enum opcode op);

/* The branch that is taken exactly where this one is not. */
enum opcode inverse_branch(enum opcode op);

/* If a VGPR is a byte or word of another, extended, that one with `part` and `sext` set as SDWA
 * would have them; otherwise NO_OPERAND. Needs SSA form and mir_count_uses. */
struct operand mir_extracted_part(const struct mir *mir, struct operand value);

#endif
