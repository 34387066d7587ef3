/* What each operand of an instruction may be, and how it is stored. */
#ifndef ISA_CODEC_SIGNATURE_H
#define ISA_CODEC_SIGNATURE_H

#include "isa/codec/layout.h"

enum accepts {
    ACCEPT_SGPR = 1 << OPERAND_SGPR,
    ACCEPT_VGPR = 1 << OPERAND_VGPR,
    ACCEPT_INLINE = 1 << OPERAND_INLINE,
    ACCEPT_LITERAL = 1 << OPERAND_LITERAL,
};

enum storage {
    STORED_NOWHERE, /* there is no such operand */
    STORED_AS_CODE, /* a scalar operand code, or SOURCE_VGPR + a number */
    STORED_AS_VGPR,
    STORED_AS_LITERAL,
    IMPLIED_VCC,
    IMPLIED_SAME, /* the register of the operand that `field` names */
};

struct slot {
    const char *role; /* for messages */
    uint8_t storage;  /* enum storage */
    uint8_t field;    /* enum field */
    uint8_t accepts;  /* enum accepts */
    uint8_t dwords;
};

struct signature {
    struct slot slots[OPERAND_COUNT];
};

/* Depends on the opcode, the form and the modifiers, and on whether an SMEM offset register or a
 * FLAT saddr is present. */
struct signature inst_signature(const struct target *target, const struct inst *inst);

/* Whether the operand is of a kind that the slot, which is operand `index`, can hold. */
bool slot_accepts(enum opcode op, enum field index, const struct slot *slot,
                  struct operand operand);

/* The field that holds inst.simm. */
enum field simm_field(enum opcode op);

/* Operands by number: FIELD_DST to FIELD_SRC3. */
struct operand inst_operand(const struct inst *inst, enum field index);
void inst_set_operand(struct inst *inst, enum field index, struct operand operand);
enum operand_type inst_operand_type(const struct inst *inst, enum field index);

#endif
