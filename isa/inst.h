/* One machine instruction, decoded. The decoder, the assembler and the compiler make these; the
 * encoder, the printer and the simulator take them.
 *
 * Operands that an encoding leaves implicit but that the operation reads or writes as data are
 * spelled out (VCC in VOP2, VOPC and v_div_fmas; v_mac's addend; v_madak's constant), so that the
 * meaning never depends on the encoding. EXEC, SCC, M0 and MODE stay implicit.
 *
 *   format     dst          sdst          src[0]   src[1]    src[2]   src[3]
 *   SOP1/2/C   sdst                       ssrc0    ssrc1
 *   SOPK       sdst                       sdst where it is read; s_setreg_imm32's literal
 *   SMEM       loaded data                sbase    offset    data to store
 *   VALU       vdst, or the lane mask of  sources in arithmetic order: v_madmk's K is src[1];
 *              SGPR of a    a compare or  the carry in, the v_cndmask selector and an accumulator
 *              lane read    a carry out   are src[2]; v_div_fmas's VCC is src[3]
 *   VINTRP     vdst                       I or J             p2's accumulator
 *   DS         vdst                       addr     data0     data1
 *   MUBUF/MTBUF loaded data               vaddr    data      srsrc    soffset
 *   MIMG       loaded data                vaddr    data      srsrc    ssamp
 *   FLAT       vdst                       vaddr    data      saddr
 *   EXP                                   the four sources; with compr, src[0] and src[1]
 *
 * An atomic has a dst only if it returns the old value. */
#ifndef ISA_INST_H
#define ISA_INST_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/opcode.h"

/* Scalar operand codes. FLAT_SCRATCH and the trap temporaries move between generations. */
enum {
    SGPR_FLAT_SCRATCH_GFX8 = 102,
    SGPR_FLAT_SCRATCH_GFX7 = 104,
    SGPR_VCC = 106,
    SGPR_M0 = 124,
    SGPR_EXEC = 126,
    SGPR_HARDWARE_COUNT = 128, /* the compiler's virtual SGPRs are numbered from here */
    VGPR_HARDWARE_COUNT = 256,

    INLINE_ZERO = 128, /* up to INLINE_ZERO + 64, then -1 to -16 */
    INLINE_SHARED_BASE = 235,
    INLINE_SHARED_LIMIT = 236,
    INLINE_PRIVATE_BASE = 237,
    INLINE_PRIVATE_LIMIT = 238,
    INLINE_POPS_WAVE_ID = 239,
    INLINE_HALF = 240, /* then -0.5, 1, -1, 2, -2, 4, -4, and from gfx8 1/(2 pi) */
    INLINE_INVERSE_2PI = 248,
    INLINE_VCCZ = 251,
    INLINE_EXECZ = 252,
    INLINE_SCC = 253,
    INLINE_LDS_DIRECT = 254,
};

enum operand_kind {
    OPERAND_NONE,
    OPERAND_SGPR,    /* value: the scalar operand code, so VCC, M0 and EXEC are SGPRs too */
    OPERAND_VGPR,    /* value: the register's number; above 255 only in machine IR */
    OPERAND_INLINE,  /* value: an INLINE_ code */
    OPERAND_LITERAL, /* value: the dword after the instruction */
};

/* SDWA's selections. The hardware's codes are one lower, and 6 for the dword. */
enum part { PART_DWORD, PART_BYTE0, PART_BYTE1, PART_BYTE2, PART_BYTE3, PART_WORD0, PART_WORD1 };
enum unused_bits { UNUSED_PAD, UNUSED_SEXT, UNUSED_PRESERVE };
enum omod { OMOD_NONE, OMOD_MUL2, OMOD_MUL4, OMOD_DIV2 };

struct operand {
    uint32_t value;
    uint8_t kind;   /* enum operand_kind */
    uint8_t dwords; /* consecutive registers */
    uint8_t part;   /* enum part */
    bool neg : 1, abs : 1, sext : 1;
};

/* Which of its encodings an instruction takes. */
enum form {
    FORM_NATIVE, /* that of the opcode's format */
    FORM_VOP3,   /* VOP1, VOP2, VOPC or VINTRP in 64 bits */
    FORM_SDWA,
    FORM_DPP,
    FORM_SMRD_LITERAL, /* gfx7: the offset follows as a dword */
};

struct valu_fields {
    bool clamp;
    uint8_t omod;       /* enum omod */
    uint8_t dst_unused; /* enum unused_bits */
    /* Bit n is for src[n]; bit 3 of a VOP3 op_sel is for dst. VOP3P's neg_lo is operand.neg, and
     * v_mad_mix's neg_hi is operand.abs. */
    uint8_t op_sel, op_sel_hi, neg_hi;
    uint16_t dpp_control;
    uint8_t row_mask, bank_mask;
    bool bound_ctrl;
};

enum interp_parameter { INTERP_P10, INTERP_P20, INTERP_P0 };

struct interp_fields {
    uint8_t attribute, channel;
    uint8_t parameter; /* v_interp_mov_f32: enum interp_parameter */
    bool high;
};

struct memory_fields {
    /* In bytes, also where SMRD counts dwords. A DS pair has its raw fields in offset and
     * offset1. */
    int64_t offset;
    uint8_t offset1;
    uint8_t dfmt, nfmt, dmask;
    bool glc, slc, nv, tfe, lds, gds;
    bool offen, idxen, addr64;
    bool unorm, da, r128, a16, lwe, d16;
    bool has_offset; /* SMEM: the immediate is present */
};

enum {
    EXPORT_MRT0 = 0,
    EXPORT_MRTZ = 8,
    EXPORT_NULL = 9,
    EXPORT_POS0 = 12,
    EXPORT_PARAM0 = 32,
    EXPORT_TARGET_COUNT = 64,
};

struct export_fields {
    uint8_t target, enable;
    bool compr, done, vm;
};

struct inst {
    enum opcode opcode;
    uint8_t form; /* enum form */
    uint8_t size; /* in bytes; set by the decoder */
    /* SOPP and SOPK, sign-extended. A branch goes to the next instruction + 4 * simm. */
    int32_t simm;
    struct operand dst, sdst, src[4];
    struct valu_fields valu;
    struct interp_fields interp;
    struct memory_fields memory;
    struct export_fields export;
};

static inline struct operand sgpr_operand(uint32_t number, uint32_t dwords)
{
    return (struct operand){.kind = OPERAND_SGPR, .value = number, .dwords = (uint8_t)dwords};
}

static inline struct operand vgpr_operand(uint32_t number, uint32_t dwords)
{
    return (struct operand){.kind = OPERAND_VGPR, .value = number, .dwords = (uint8_t)dwords};
}

static inline bool operand_is_virtual(struct operand operand)
{
    return (operand.kind == OPERAND_SGPR && operand.value >= SGPR_HARDWARE_COUNT) ||
           (operand.kind == OPERAND_VGPR && operand.value >= VGPR_HARDWARE_COUNT);
}

static inline bool has_modifiers(struct operand operand)
{
    return operand.neg || operand.abs;
}

/* Source modifiers, clamp or omod. Machine code may have them where assembly has no such syntax. */
static inline bool inst_has_modifiers(const struct inst *inst)
{
    return inst->valu.clamp || inst->valu.omod || has_modifiers(inst->src[0]) ||
           has_modifiers(inst->src[1]) || has_modifiers(inst->src[2]);
}

#endif
