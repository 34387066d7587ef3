/* The instruction set as data. One row in isa/opcodes/ feeds the decoder, encoder, printer,
 * assembler, validator and cost model. isa/inst.h says what dst and src[] mean in each format.
 *
 * A row bears its gfx9 mnemonic, or its last one if it was gone by gfx9. */
#ifndef ISA_OPCODE_H
#define ISA_OPCODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "isa/target.h"

enum opcode {
#define OP(mnemonic, ...) OP_##mnemonic,
#include "isa/opcodes/all.def"
#undef OP
    OP_COUNT
};

enum format {
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SMEM, /* SMRD before gfx8 */
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_VINTRP,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_FLAT,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
    FORMAT_EXP,
    FORMAT_COUNT,
};

enum operand_type {
    TYPE_NONE,
    TYPE_B16,
    TYPE_I16,
    TYPE_U16,
    TYPE_F16,
    TYPE_B32,
    TYPE_I32,
    TYPE_U32,
    TYPE_F32,
    TYPE_PK_I16, /* two in a dword */
    TYPE_PK_U16,
    TYPE_PK_F16,
    TYPE_B64,
    TYPE_I64,
    TYPE_U64,
    TYPE_F64,
    TYPE_MASK, /* a bit per lane, in an SGPR pair */
    TYPE_B96,
    TYPE_B128,
    TYPE_B256,
    TYPE_B512,
};

/* For what an instruction reads and writes, ask isa/effects.h: some of that has no flag. */
enum opcode_flag {
    OPCODE_LOAD = 1 << 0,
    OPCODE_STORE = 1 << 1,
    OPCODE_ATOMIC = 1 << 2,     /* such a row is neither LOAD nor STORE; see `atomic` */
    OPCODE_BRANCH = 1 << 3,     /* simm is a distance */
    OPCODE_ENDS_BLOCK = 1 << 4, /* may go on elsewhere than at the next instruction, or end */
    OPCODE_READS_SCC = 1 << 5,
    OPCODE_WRITES_SCC = 1 << 6,
    OPCODE_READS_EXEC = 1 << 7,
    OPCODE_WRITES_EXEC = 1 << 8,
    OPCODE_READS_M0 = 1 << 9,
    OPCODE_WRITES_M0 = 1 << 10,
    OPCODE_READS_VCC = 1 << 11, /* as VCCZ; other reads of VCC are operands */
    /* The destination is also a source, spelled out as src[2] (SOPK: src[0]). */
    OPCODE_READS_DST = 1 << 12,
    /* Some bits or lanes of the destination may survive, and it is not listed as a source. */
    OPCODE_KEEPS_DST = 1 << 13,
    OPCODE_COMMUTATIVE = 1 << 14, /* in src[0] and src[1] */
    /* DPP moves src[1]: the integer "rev" forms swap their sources first. The manuals omit this;
     * LLVM (pull request 216835) and ACO found it on hardware. */
    OPCODE_DPP_SRC1 = 1 << 15,
    OPCODE_SCALAR_DST = 1 << 16, /* a VALU instruction whose dst is an SGPR */
    OPCODE_ONE_FORM = 1 << 17,   /* it has no VOP3, SDWA or DPP form besides its own */
    OPCODE_CLAMP = 1 << 18,      /* takes clamp although its result is not a float */
    OPCODE_OMOD = 1 << 19,       /* likewise omod, which then has no effect */
    OPCODE_OP_SEL = 1 << 20,     /* VOP3 with op_sel */
    OPCODE_MIX = 1 << 21,        /* op_sel_hi picks f16 or f32 for each source */
    OPCODE_K_SRC1 = 1 << 22,     /* that source is always a literal */
    OPCODE_K_SRC2 = 1 << 23,
    OPCODE_SIMM = 1 << 24,         /* a SOPP or SOPK instruction that uses its immediate */
    OPCODE_INTERP = 1 << 25,       /* reads an attribute: VINTRP, and the f16 forms in VOP3 */
    OPCODE_IGNORES_EXEC = 1 << 26, /* although it is a vector instruction */
    OPCODE_SWAPS = 1 << 27,        /* exchanges dst and src[0] */
    OPCODE_INDEXED = 1 << 28,      /* M0 or the branch stack selects registers */
    OPCODE_WRITES_MODE = 1 << 29,
};

/* Cycles per wave, after CLRX's GcnTimings. F is target.f64_rate / 2. Memory instructions cost
 * according to opcode_info.bytes. */
enum cost {
    COST_INTERNAL, /* uses no unit: s_nop, s_waitcnt, s_barrier */
    COST_SALU,     /* 4 */
    COST_SALU_2X,  /* 8 */
    COST_BRANCH,
    COST_FULL,    /* 4 */
    COST_HALF,    /* 8 */
    COST_QUARTER, /* 16 */
    COST_TRANS,   /* 16: the transcendental unit */
    COST_FMA32,   /* 16, or 4 with FEATURE_FAST_FMA */
    COST_MUL32,   /* 16, or 8 with FEATURE_FAST_INT_MUL */
    COST_INT64,   /* 4F: 64-bit shifts and integer compares */
    COST_CVT64,   /* 4F */
    COST_ADD64,   /* 4F */
    COST_MUL64,   /* 8F */
    COST_TRANS64, /* 8F */
    COST_INTERP,
    COST_SMEM,
    COST_LDS,
    COST_VMEM,
    COST_SAMPLE, /* goes through the texture filter */
    COST_EXPORT,
    COST_COUNT,
};

/* What an atomic stores, given the `old` value in memory. DS has `data` in src[1] and `data2` in
 * src[2]; elsewhere they follow each other in the one data operand. */
enum atomic_op {
    ATOMIC_NONE,
    ATOMIC_SWAP,
    ATOMIC_CMPSWAP, /* old == data2 ? data : old */
    ATOMIC_CMPST,   /* old == data ? data2 : old */
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_RSUB,
    ATOMIC_SMIN,
    ATOMIC_UMIN,
    ATOMIC_SMAX,
    ATOMIC_UMAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,   /* old >= data ? 0 : old + 1 */
    ATOMIC_DEC,   /* old == 0 || old > data ? data : old - 1 */
    ATOMIC_MSKOR, /* old & ~data | data2 */
    ATOMIC_WRAP,  /* old >= data ? old - data : old + data2 */
    ATOMIC_CONDXCHG,
    ATOMIC_FCMPSWAP,
    ATOMIC_FCMPST,
    ATOMIC_FMIN,
    ATOMIC_FMAX,
    ATOMIC_FADD,
};

/* How a memory or image instruction differs from the plainest of its format. */
enum access_flag {
    ACCESS_SIGNED = 1 << 0,
    ACCESS_D16 = 1 << 1,      /* the data is in half a register */
    ACCESS_HI = 1 << 2,       /* the upper half; comes with D16 */
    ACCESS_FORMAT = 1 << 3,   /* converts; `bytes` is 4 per component */
    ACCESS_PAIR = 1 << 4,     /* DS: two places of `bytes` each */
    ACCESS_ST64 = 1 << 5,     /* comes with PAIR */
    ACCESS_SRC2 = 1 << 6,     /* DS: the data comes from a second place in LDS */
    ACCESS_ADDTID = 1 << 7,   /* DS: addressed by M0 and the lane */
    ACCESS_GDS = 1 << 8,      /* DS: must have the gds bit */
    ACCESS_BUFFER = 1 << 9,   /* SMEM: through a descriptor */
    ACCESS_SCRATCH = 1 << 10, /* SMEM */

    ACCESS_SAMPLER = 1 << 11,
    ACCESS_GATHER = 1 << 12,
    ACCESS_MIP = 1 << 13,
    ACCESS_PACKED = 1 << 14,    /* _pck: no conversion */
    ACCESS_OFFSET = 1 << 15,    /* _o */
    ACCESS_BIAS = 1 << 16,      /* _b */
    ACCESS_COMPARE = 1 << 17,   /* _c */
    ACCESS_DERIV = 1 << 18,     /* _d and _cd */
    ACCESS_COARSE = 1 << 19,    /* _cd */
    ACCESS_LOD = 1 << 20,       /* _l */
    ACCESS_LOD_ZERO = 1 << 21,  /* _lz */
    ACCESS_LOD_CLAMP = 1 << 22, /* _cl */
};

/* A VOPC compare is true if the relation of its sources is in its set. */
enum relation {
    RELATION_LESS = 1 << 0,
    RELATION_EQUAL = 1 << 1,
    RELATION_GREATER = 1 << 2,
    RELATION_UNORDERED = 1 << 3,
};

/* The table's opcode columns. */
enum isa_version { ISA_GFX6, ISA_GFX7, ISA_GFX8, ISA_GFX900, ISA_GFX906, ISA_VERSION_COUNT };

struct opcode_info {
    const char *name;
    enum format format; /* on its last generation: see opcode_format */
    uint32_t flags;     /* enum opcode_flag */
    enum cost cost;
    /* Memory rows give types for their data only: an atomic's dst is what it would return. MIMG's
     * sizes depend on dmask, and gfx8 does not pack D16 formats: see inst_data_dwords. */
    enum operand_type dst, sdst, src[4];
    uint32_t bytes;  /* of memory, per lane */
    uint32_t access; /* enum access_flag */
    enum atomic_op atomic;
    int16_t codes[ISA_VERSION_COUNT]; /* negative where the row is absent */
};

extern const struct opcode_info opcode_table[OP_COUNT];

static inline const struct opcode_info *opcode_info(enum opcode op)
{
    return &opcode_table[op];
}

/* Whether it has any of these flags. */
static inline bool opcode_has(enum opcode op, uint32_t flags)
{
    return opcode_table[op].flags & flags;
}

static inline enum isa_version isa_version(const struct target *target)
{
    return target_has(target, FEATURE_FMA_MIX) ? ISA_GFX906 : (enum isa_version)target->gfx;
}

static inline bool opcode_exists(enum opcode op, const struct target *target)
{
    const struct opcode_info *info = &opcode_table[op];
    /* Of what gfx906's column adds, gfx904 has only the mixes. */
    if (isa_version(target) == ISA_GFX906 && !target_has(target, FEATURE_DOT_PRODUCTS) &&
        info->codes[ISA_GFX900] < 0)
        return info->codes[ISA_GFX906] >= 0 && info->flags & OPCODE_MIX;
    return info->codes[isa_version(target)] >= 0;
}

/* A dozen VOP3 rows, such as v_ldexp_f32 and v_readlane_b32, are VOP2 before gfx8. */
enum format opcode_format(enum opcode op, const struct target *target);

/* The number in the opcode field of opcode_format's encoding, or of the VOP3 one. */
uint32_t opcode_code(enum opcode op, const struct target *target);
uint32_t opcode_vop3_code(enum opcode op, const struct target *target);

/* The inverse of both: FORMAT_VOP3 finds every row that has that form. OP_COUNT if none. */
enum opcode opcode_from_code(enum format format, uint32_t code, const struct target *target);

/* How this generation spells the row, and the inverse. A name that only other generations have
 * is found too: check opcode_exists. OP_COUNT if none. */
const char *opcode_name(enum opcode op, const struct target *target);
enum opcode opcode_from_name(const char *name, const struct target *target);

/* The enum relation bits of a VOPC row other than v_cmp_class. */
uint32_t opcode_relations(enum opcode op);

static inline bool format_is_salu(enum format format)
{
    return format <= FORMAT_SOPP;
}

static inline bool format_is_valu(enum format format)
{
    return format >= FORMAT_VOP1 && format <= FORMAT_VINTRP;
}

static inline bool format_is_vmem(enum format format)
{
    return format >= FORMAT_MUBUF && format <= FORMAT_SCRATCH;
}

static inline bool format_is_flat(enum format format)
{
    return format >= FORMAT_FLAT && format <= FORMAT_SCRATCH;
}

static inline uint32_t type_dwords(enum operand_type type)
{
    static const uint8_t wide[] = {3, 4, 8, 16};
    if (type >= TYPE_B96)
        return wide[type - TYPE_B96];
    return type >= TYPE_B64 ? 2 : type != TYPE_NONE;
}

static inline bool type_is_float(enum operand_type type)
{
    return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64 || type == TYPE_PK_F16;
}

static inline bool type_is_16bit(enum operand_type type)
{
    return type >= TYPE_B16 && type <= TYPE_F16;
}

static inline bool type_is_packed(enum operand_type type)
{
    return type >= TYPE_PK_I16 && type <= TYPE_PK_F16;
}

#endif
