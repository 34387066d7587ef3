/* One instruction between its three shapes: machine words, struct inst and text. */
#ifndef ISA_CODEC_H
#define ISA_CODEC_H

#include "isa/inst.h"
#include "util/text.h"

enum { MAX_INST_WORDS = 2 };

/* Decodes the instruction that starts at `bytes`, of which `size` may be read. Fails if the words
 * are cut short, or name an opcode, operand code or register range that the target lacks. Like the
 * hardware, it ignores unused bits and does not mind the constant bus. */
bool isa_decode(const struct target *target, const void *bytes, size_t size, struct inst *inst);

/* Whether the target can encode the instruction in its form; if not, the error says why.
 * Registers above the hardware's count pass as virtual ones, so machine IR can be checked too. */
bool isa_validate(const struct target *target, const struct inst *inst, struct error *error);

/* Validates and encodes. Returns the number of words, or 0. */
uint32_t isa_encode(const struct target *target, const struct inst *inst,
                    uint32_t words[MAX_INST_WORDS], struct error *error);

/* Appends the instruction in LLVM's syntax, with no newline. It need not be valid. */
void isa_print(const struct target *target, const struct inst *inst, struct text *text);

/* Reads one instruction, with no labels or comments. The result may have virtual registers, and is
 * not validated. Without a suffix such as _e64 it gets the short form if that is valid. */
bool isa_parse(const struct target *target, const char *text, struct inst *inst,
               struct error *error);

/* Appends a register or constant as isa_print would, without its modifiers. */
void isa_print_operand(const struct target *target, struct operand operand, enum operand_type type,
                       struct text *text);

/* Whether the target has the opcode in this form. FORM_VOP3 is true of VOP3 rows too. */
bool inst_form_exists(const struct target *target, enum opcode op, enum form form);

/* Whether it breaks RULE_CONSTANT_BUS. */
bool inst_overloads_constant_bus(const struct inst *inst);

/* What the number of the first SGPR of a range must be a multiple of. */
static inline uint32_t sgpr_alignment(uint32_t dwords)
{
    return dwords > 2 ? 4 : dwords;
}

/* Whether neg and abs apply to src[index], in a form that has them. */
bool source_takes_float_modifiers(enum opcode op, uint32_t index);

/* The registers of data that a buffer or image instruction moves, not counting TFE's. */
uint32_t inst_data_dwords(const struct target *target, const struct inst *inst);

/* MIMG does not encode its number of address registers, which depends on the T#. This is the
 * least that the opcode takes, and what the decoder puts in src[0].dwords. */
uint32_t inst_least_address_dwords(const struct inst *inst);

#endif
