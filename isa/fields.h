/* Values packed into operands, immediates and hardware registers. */
#ifndef ISA_FIELDS_H
#define ISA_FIELDS_H

#include "isa/inst.h"
#include "util/bits.h"

/* What a source of this type reads from a numeric INLINE_ code. 16-bit and packed types get one
 * dword: an integer sign-extended, or a float constant in the low half (integer types: as f32). */
uint64_t inline_value(uint32_t code, enum operand_type type);
bool inline_is_number(uint32_t code);

/* Finds the INLINE_ code that gives these bits. Only the type's own width is compared. */
bool inline_find(uint64_t bits, enum operand_type type, enum gfx_level gfx, uint32_t *code);

/* An f64 takes the literal as its high dword, an i64 sign-extends it, and the rest zero-extend. */
uint64_t literal_value(uint32_t literal, enum operand_type type);

/* These bits as an inline constant, else as a literal; OPERAND_NONE if neither can give them. */
struct operand constant_operand(uint64_t bits, enum operand_type type, enum gfx_level gfx);

/* How many SGPRs a program can name as s0, s1 ... */
static inline uint32_t addressable_sgprs(enum gfx_level gfx)
{
    return gfx >= GFX8 ? SGPR_FLAT_SCRATCH_GFX8 : SGPR_FLAT_SCRATCH_GFX7;
}

/* gfx6 has none. */
static inline uint32_t flat_scratch_sgpr(enum gfx_level gfx)
{
    return addressable_sgprs(gfx);
}

/* The largest immediate offset of MUBUF and MTBUF. */
enum { MAX_BUFFER_OFFSET = 4095 };

/* Whether a memory instruction's immediate can hold this many bytes. On gfx7 an SMRD offset above
 * 1020 needs FORM_SMRD_LITERAL, which the encoder chooses by itself. */
bool offset_fits(enum opcode op, int64_t offset, enum gfx_level gfx);

/* A counter at its limit, or above it when packing, is not waited for. */
struct waitcnt {
    uint32_t vm, exp, lgkm;
};

struct waitcnt waitcnt_limits(enum gfx_level gfx);
struct waitcnt waitcnt_unpack(int32_t simm, enum gfx_level gfx);
int32_t waitcnt_pack(struct waitcnt counts, enum gfx_level gfx);

enum hwreg_id {
    HWREG_MODE = 1,
    HWREG_STATUS = 2,
    HWREG_TRAPSTS = 3,
    HWREG_HW_ID = 4,
    HWREG_GPR_ALLOC = 5,
    HWREG_LDS_ALLOC = 6,
    HWREG_IB_STS = 7,
    HWREG_SH_MEM_BASES = 15, /* gfx9, like those below */
    HWREG_TBA_LO = 16,
    HWREG_TBA_HI = 17,
    HWREG_TMA_LO = 18,
    HWREG_TMA_HI = 19,
};

/* The bits that s_getreg and s_setreg name. */
struct hwreg {
    uint32_t id, offset, width;
};

struct hwreg hwreg_unpack(int32_t simm);
int32_t hwreg_pack(struct hwreg hwreg);

enum dpp_control {
    DPP_QUAD_PERM = 0x000, /* + two bits for each lane of the quad */
    DPP_ROW_SHL = 0x100,   /* + 1 to 15, like the next two */
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
};

bool dpp_control_exists(uint32_t control);

/* The fields below are masks in place: field_get(rsrc1, RSRC1_VGPRS). */
static inline uint32_t field_get(uint32_t word, uint32_t mask)
{
    return (word & mask) >> lowest_bit(mask);
}

static inline uint32_t field_put(uint32_t value, uint32_t mask)
{
    return value << lowest_bit(mask) & mask;
}

/* s_sendmsg's immediate, and some values of its id. */
enum { MESSAGE_ID = 0xf, MESSAGE_OPERATION = 7 << 4, MESSAGE_STREAM = 3 << 8 };
enum { MESSAGE_INTERRUPT = 1, MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, MESSAGE_SYSTEM = 15 };

/* ds_swizzle's offset: masks for the lane's number, or from SWIZZLE_QUAD on another pattern. */
enum { SWIZZLE_AND = 31, SWIZZLE_OR = 31 << 5, SWIZZLE_XOR = 31 << 10 };
enum { SWIZZLE_QUAD = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000 };

enum {
    MODE_ROUND_F32 = 3 << 0, /* enum rounding */
    MODE_ROUND_F64 = 3 << 2, /* and f16 */
    MODE_DENORM_IN_F32 = 1 << 4,
    MODE_DENORM_OUT_F32 = 1 << 5,
    MODE_DENORM_IN_F64 = 1 << 6, /* and f16 */
    MODE_DENORM_OUT_F64 = 1 << 7,
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_FP16_OVFL = 1 << 23,
    MODE_GPR_IDX_EN = 1 << 27,
    MODE_VSKIP = 1 << 28,
    MODE_CSP_SHIFT = 29,

    MODE_GRAPHICS_DEFAULT = MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64 | MODE_DX10_CLAMP,
};

enum {
    RSRC1_VGPRS = 0x3f << 0,       /* blocks of 4, less one */
    RSRC1_SGPRS = 0xf << 6,        /* blocks of 8, less one */
    RSRC1_FLOAT_MODE = 0xff << 12, /* MODE's low byte */
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE = 1 << 23,
    RSRC1_VS_VGPR_COUNT = 3 << 24, /* vertex: input VGPRs, less one */
    RSRC1_FP16_OVFL = 1 << 26,     /* compute */

    RSRC2_SCRATCH = 1 << 0,
    RSRC2_USER_SGPRS = 0x1f << 1,
    RSRC2_TRAP = 1 << 6,
    RSRC2_GROUP_ID_X = 1 << 7, /* compute, like those below */
    RSRC2_GROUP_ID_Y = 1 << 8,
    RSRC2_GROUP_ID_Z = 1 << 9,
    RSRC2_GROUP_INFO = 1 << 10,
    RSRC2_LOCAL_IDS = 3 << 11,      /* VGPRs, less one */
    RSRC2_LDS_SIZE = 0x1ff << 15,   /* in target.lds_granule */
    RSRC2_USER_SGPRS_MSB = 1 << 28, /* gfx9, in the other stages */
};

/* The MODE that a wave starts with. */
uint32_t mode_from_rsrc1(uint32_t rsrc1);

/* `sgprs` includes VCC and FLAT_SCRATCH where they are used. */
uint32_t rsrc1_pack(uint32_t vgprs, uint32_t sgprs, uint32_t mode);

#endif
