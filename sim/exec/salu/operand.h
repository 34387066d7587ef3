/* Operands that are the same in every lane, as both ALUs read them. */
#ifndef SIM_EXEC_SALU_OPERAND_H
#define SIM_EXEC_SALU_OPERAND_H

#include "sim/core/wave.h"

/* For the types that an ALU's own handlers take: 64 bits at most. */
static inline bool type_is_pair(enum operand_type type)
{
    return type >= TYPE_B64;
}

/* Reads a constant, SCC, VCCZ, EXECZ or LDS_DIRECT. */
uint64_t alu_read_special(const struct wave *wave, struct operand operand, enum operand_type type);

/* Reads any source but a VGPR, without abs or neg. */
static inline uint64_t alu_read_scalar(const struct wave *wave, struct operand operand,
                                       enum operand_type type)
{
    if (operand.kind == OPERAND_SGPR)
        return type_is_pair(type) ? wave_sgpr64(wave, operand.value) : wave->sgpr[operand.value];
    return operand.kind == OPERAND_INLINE && operand.value == INLINE_ZERO
               ? 0
               : alu_read_special(wave, operand, type);
}

static inline uint64_t salu_source(const struct wave *wave, const struct op *op, uint32_t number)
{
    return alu_read_scalar(wave, op->inst.src[number], opcode_info(op->inst.opcode)->src[number]);
}

/* Whether a source is SCC, VCCZ, EXECZ or LDS_DIRECT, which an alu_word cannot express. */
bool alu_reads_status(const struct inst *inst);

/* abs and neg on one dword of a source: it becomes (dword & keep) ^ flip. */
struct sign_modifier {
    uint32_t keep, flip;
};

static inline struct sign_modifier sign_modifier_of(struct operand source, enum operand_type type,
                                                    uint32_t dword)
{
    const uint32_t sign = (uint32_t)(dword + 1 == type_dwords(type))
                          << (type_is_16bit(type) ? 15 : 31);
    return (struct sign_modifier){source.abs ? ~sign : UINT32_MAX, source.neg ? sign : 0};
}

/* Fills in low[slot] and high[slot]. */
void alu_bind_source(struct alu_operands *alu, uint32_t slot, struct operand operand,
                     enum operand_type type);

/* The part of a word that does not come from a VGPR. */
static inline uint32_t alu_scalar_word(const struct wave *wave, const struct alu_word *word)
{
    return (wave->sgpr[word->sgpr] & word->sgpr_keep) ^ word->flip;
}

/* Both words of a source that has no abs or neg. */
static inline uint64_t alu_scalar_pair(const struct wave *wave, const struct op *op, uint32_t slot)
{
    const struct alu_word *low = &op->alu.low[slot];

    if (__builtin_expect(low->sgpr_keep != 0, true))
        return wave_sgpr64(wave, low->sgpr);
    return low->flip | (uint64_t)op->alu.high[slot].flip << 32;
}

/* Each ALU row's operand types as a constant, TYPES_v_add_f32, for stamping its handlers. */
enum type_field { FIELD_DST, FIELD_SDST, FIELD_SRC0, FIELD_SRC1, FIELD_SRC2, FIELD_SRC3 };
enum { TYPE_FIELD_BITS = 5, TYPE__ = TYPE_NONE };

#define AT_FIELD(type, field) TYPE_##type << (field) * TYPE_FIELD_BITS
#define DST_FIELDS(a, b, ...) AT_FIELD(a, FIELD_DST) | AT_FIELD(b, FIELD_SDST)
#define SRC_FIELDS(a, b, c, d, ...)                                               \
    AT_FIELD(a, FIELD_SRC0) | AT_FIELD(b, FIELD_SRC1) | AT_FIELD(c, FIELD_SRC2) | \
        AT_FIELD(d, FIELD_SRC3)
#define DST(...) DST_FIELDS(__VA_ARGS__, _, _)
#define SRC(...) SRC_FIELDS(__VA_ARGS__, _, _, _, _)
#define OP(mnemonic, format, gfx6, gfx7, gfx8, gfx900, gfx906, cost, dst, src, ...) \
    TYPES_##mnemonic = dst | src,
enum {
#include "isa/opcodes/salu.def"
#include "isa/opcodes/vop1.def"
#include "isa/opcodes/vop2.def"
#include "isa/opcodes/vop3.def"
#include "isa/opcodes/vopc.def"
};
#undef OP
#undef SRC
#undef DST

static inline enum operand_type type_at(uint32_t types, enum type_field field)
{
    return (enum operand_type)(types >> field * TYPE_FIELD_BITS & ((1 << TYPE_FIELD_BITS) - 1));
}

#endif
