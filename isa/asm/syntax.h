/* What the printer and the parser share: the order of operands, and LLVM's names for things. */
#ifndef ISA_ASM_SYNTAX_H
#define ISA_ASM_SYNTAX_H

#include "isa/codec/signature.h"

/* What stands between two commas: an operand's number, or one of these. */
enum item {
    ITEM_SIMM = OPERAND_COUNT,
    ITEM_SCALAR_OFFSET,
    ITEM_ATTRIBUTE,
    ITEM_PARAMETER,
};

struct item_list {
    uint8_t items[OPERAND_COUNT];
    uint32_t count;
};

/* Depends on the opcode and on the glc, lds and compr modifiers. */
struct item_list syntax_items(const struct inst *inst);

enum simm_syntax {
    SIMM_NUMBER,
    SIMM_BRANCH,
    SIMM_WAITCNT,
    SIMM_HWREG,
    SIMM_MESSAGE,
    SIMM_INDEX_MODE
};

enum simm_syntax simm_syntax(enum opcode op);

/* Tables of names end with a NULL name. */
struct name {
    const char *name;
    uint32_t value;
    enum gfx_level since;
};

extern const struct name syntax_inlines[], syntax_parts[], syntax_unused_bits[],
    syntax_parameters[], syntax_hwregs[], syntax_messages[], syntax_index_modes[],
    syntax_data_formats[], syntax_number_formats[], syntax_dpp_controls[];

/* The first name for the value that the generation has, or NULL. */
const char *syntax_name(const struct name *names, uint32_t value, enum gfx_level gfx);

/* Export targets are a name and, if count > 1, a number. The last has a NULL name. */
struct export_name {
    const char *name;
    uint32_t first, count;
};

extern const struct export_name syntax_exports[];

/* NULL for a reserved target. */
const struct export_name *syntax_export_name(uint32_t target);

/* The names of a message's operations; NULL if it has none. */
const struct name *syntax_operations(uint32_t message);

/* What MTBUF gets if no format is written. */
enum { DEFAULT_DFMT = 1 };

/* A literal, or an inline constant that is written as a number. */
bool operand_is_number(struct operand operand);

/* Whether LLVM's assembler reads what isa_print writes for this valid instruction. */
bool llvm_can_write(const struct target *target, const struct inst *inst);

#endif
