/* Where each encoding keeps its fields. Decoder and encoder meet in an array of field values. */
#ifndef ISA_CODEC_LAYOUT_H
#define ISA_CODEC_LAYOUT_H

#include "isa/inst.h"

enum field {
    /* The operands, in the order of inst_operand. */
    FIELD_DST,
    FIELD_SDST,
    FIELD_SRC0,
    FIELD_SRC1,
    FIELD_SRC2,
    FIELD_SRC3,

    FIELD_OP,
    FIELD_SIMM,
    FIELD_OFFSET,
    FIELD_IMM, /* SMEM: OFFSET is a number, not an SGPR */
    FIELD_SOE, /* SMEM: SRC1 is in use */
    FIELD_NEG, /* a bit per source, like the next two */
    FIELD_ABS,
    FIELD_SEXT,
    FIELD_DST_SEL,
    FIELD_SRC0_SEL,
    FIELD_SRC1_SEL,
    FIELD_SD, /* SDWA compare: SDST is in use, not VCC */
    FIELD_DPP_CONTROL,

    /* Each of these is one byte of struct inst: see inst_field. */
    FIELD_CLAMP,
    FIELD_OMOD,
    FIELD_DST_UNUSED,
    FIELD_OP_SEL,
    FIELD_OP_SEL_HI,
    FIELD_NEG_HI,
    FIELD_ROW_MASK,
    FIELD_BANK_MASK,
    FIELD_BOUND_CTRL,
    FIELD_ATTRIBUTE,
    FIELD_CHANNEL,
    FIELD_HIGH,
    FIELD_OFFSET1,
    FIELD_DFMT,
    FIELD_NFMT,
    FIELD_DMASK,
    FIELD_GLC,
    FIELD_SLC,
    FIELD_NV,
    FIELD_TFE,
    FIELD_LDS,
    FIELD_GDS,
    FIELD_OFFEN,
    FIELD_IDXEN,
    FIELD_ADDR64,
    FIELD_UNORM,
    FIELD_DA,
    FIELD_R128,
    FIELD_A16,
    FIELD_LWE,
    FIELD_D16,
    FIELD_TARGET,
    FIELD_ENABLE,
    FIELD_COMPR,
    FIELD_DONE,
    FIELD_VM,
    FIELD_COUNT,

    FIRST_BYTE_FIELD = FIELD_CLAMP,
    OPERAND_COUNT = FIELD_SRC3 + 1,
};

/* Values of a source field that are not registers or inline constants. */
enum { SOURCE_SDWA = 249, SOURCE_DPP = 250, SOURCE_LITERAL = 255, SOURCE_VGPR = 256 };
enum { SADDR_OFF = 0x7f, SDWA_SEL_DWORD = 6 };

/* Bits high:low of the instruction are the field's bits from `shift` up. */
struct piece {
    uint8_t field;
    uint8_t high, low;
    uint8_t generations; /* a bit per gfx level; 0 ends a list */
    uint8_t shift;
    bool inverted;
};

struct layout {
    const char *name;
    enum format format;
    uint32_t mask, match; /* of the first word */
    uint8_t generations;
    uint8_t words;
    const struct piece *pieces;
};

/* The layout that claims this first word, or NULL. It tells the opcode, and layout_of the rest. */
const struct layout *layout_matching(uint32_t word, enum gfx_level gfx);

/* The opcode must exist on the target, and have this form. */
const struct layout *layout_of(const struct target *target, enum opcode op, enum form form);

/* The second word of SDWA and DPP; NULL for other forms. */
const struct piece *layout_extension(enum opcode op, enum form form);

void layout_unpack(const struct piece *pieces, enum gfx_level gfx, uint64_t bits,
                   uint32_t fields[FIELD_COUNT]);

/* Takes what it packs out of `fields`, so what is left over has no place in the layout. */
uint64_t layout_pack(const struct piece *pieces, enum gfx_level gfx, uint32_t fields[FIELD_COUNT]);

/* A field's name, as a modifier is spelled. */
const char *field_name(enum field field);

/* The member that holds a field from FIRST_BYTE_FIELD on. */
uint8_t inst_field(const struct inst *inst, enum field field);
void inst_set_field(struct inst *inst, enum field field, uint8_t value);

#endif
