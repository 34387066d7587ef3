/* The scalar ALU's arithmetic. A meaning serves every width and signedness that its rows in
 * salu.def have; the types come from the opcode table. */
#include <stdlib.h>

#include "sim/exec/salu/control.h"
#include "sim/exec/salu/operand.h"
#include "util/array.h"

#define NO_BIT UINT32_MAX

struct salu {
    uint64_t s0, s1; /* zero-extended */
    int64_t i0, i1;  /* the same, but sign-extended if the instruction is signed */
    uint64_t d;      /* holds the old value */
    bool scc, is_signed;
    uint32_t width; /* of the widest operand */
};

static inline void set_and_test(struct salu *s, uint64_t value)
{
    s->d = value & low_mask(s->width);
    s->scc = s->d != 0;
}

static inline void set_with_carry(struct salu *s, uint64_t value)
{
    s->d = value;
    s->scc = value > UINT32_MAX;
}

static inline void set_with_overflow(struct salu *s, int64_t value)
{
    s->d = (uint64_t)value;
    s->scc = value != (int32_t)value;
}

static inline uint32_t bit_number(const struct salu *s, uint64_t source)
{
    return source & (s->width - 1);
}

static inline void s_mov(struct salu *s)
{
    s->d = s->s0;
}

static inline void s_cmov(struct salu *s)
{
    s->d = s->scc ? s->s0 : s->d;
}

static inline void s_cselect(struct salu *s)
{
    s->d = s->scc ? s->s0 : s->s1;
}

static inline void s_add_u32(struct salu *s)
{
    set_with_carry(s, s->s0 + s->s1);
}

static inline void s_addc_u32(struct salu *s)
{
    set_with_carry(s, s->s0 + s->s1 + s->scc);
}

static inline void s_sub_u32(struct salu *s)
{
    set_with_carry(s, s->s0 - s->s1);
}

static inline void s_subb_u32(struct salu *s)
{
    set_with_carry(s, s->s0 - s->s1 - s->scc);
}

static inline void s_lshl1_add(struct salu *s)
{
    set_with_carry(s, (s->s0 << 1) + s->s1);
}

static inline void s_lshl2_add(struct salu *s)
{
    set_with_carry(s, (s->s0 << 2) + s->s1);
}

static inline void s_lshl3_add(struct salu *s)
{
    set_with_carry(s, (s->s0 << 3) + s->s1);
}

static inline void s_lshl4_add(struct salu *s)
{
    set_with_carry(s, (s->s0 << 4) + s->s1);
}

static inline void s_add_i32(struct salu *s)
{
    set_with_overflow(s, s->i0 + s->i1);
}

static inline void s_sub_i32(struct salu *s)
{
    set_with_overflow(s, s->i0 - s->i1);
}

static inline void s_mul(struct salu *s)
{
    s->d = s->s0 * s->s1;
}

static inline void s_mul_hi(struct salu *s)
{
    s->d = (uint64_t)s->i0 * (uint64_t)s->i1 >> 32;
}

static inline void s_min(struct salu *s)
{
    s->scc = s->i0 < s->i1;
    s->d = s->scc ? s->s0 : s->s1;
}

static inline void s_max(struct salu *s)
{
    s->scc = s->i0 > s->i1;
    s->d = s->scc ? s->s0 : s->s1;
}

static inline void s_abs(struct salu *s)
{
    set_and_test(s, (uint64_t)llabs(s->i0));
}

/* The difference wraps before its sign is dropped. */
static inline void s_absdiff(struct salu *s)
{
    set_and_test(s, (uint64_t)llabs((int32_t)(s->s0 - s->s1)));
}

static inline void s_not(struct salu *s)
{
    set_and_test(s, ~s->s0);
}

static inline void s_and(struct salu *s)
{
    set_and_test(s, s->s0 & s->s1);
}

static inline void s_or(struct salu *s)
{
    set_and_test(s, s->s0 | s->s1);
}

static inline void s_xor(struct salu *s)
{
    set_and_test(s, s->s0 ^ s->s1);
}

static inline void s_andn1(struct salu *s)
{
    set_and_test(s, ~s->s0 & s->s1);
}

static inline void s_andn2(struct salu *s)
{
    set_and_test(s, s->s0 & ~s->s1);
}

static inline void s_orn1(struct salu *s)
{
    set_and_test(s, ~s->s0 | s->s1);
}

static inline void s_orn2(struct salu *s)
{
    set_and_test(s, s->s0 | ~s->s1);
}

static inline void s_nand(struct salu *s)
{
    set_and_test(s, ~(s->s0 & s->s1));
}

static inline void s_nor(struct salu *s)
{
    set_and_test(s, ~(s->s0 | s->s1));
}

static inline void s_xnor(struct salu *s)
{
    set_and_test(s, ~(s->s0 ^ s->s1));
}

static inline void s_lshl(struct salu *s)
{
    set_and_test(s, s->s0 << bit_number(s, s->s1));
}

static inline void s_lshr(struct salu *s)
{
    set_and_test(s, s->s0 >> bit_number(s, s->s1));
}

static inline void s_ashr(struct salu *s)
{
    set_and_test(s, (uint64_t)(s->i0 >> bit_number(s, s->s1)));
}

static inline void s_bfm(struct salu *s)
{
    s->d = low_mask(bit_number(s, s->s0)) << bit_number(s, s->s1);
}

static inline void s_bfe_u(struct salu *s)
{
    set_and_test(s, s->s0 >> bit_number(s, s->s1) & low_mask(get_bits(s->s1, 22, 16)));
}

static inline void s_bfe_i(struct salu *s)
{
    uint32_t width = MIN(get_bits(s->s1, 22, 16), 64);
    uint64_t field = (uint64_t)(s->i0 >> bit_number(s, s->s1));
    set_and_test(s, width ? (uint64_t)sign_extend(field, width) : 0);
}

static inline void s_bitset0(struct salu *s)
{
    s->d &= ~(UINT64_C(1) << bit_number(s, s->s0));
}

static inline void s_bitset1(struct salu *s)
{
    s->d |= UINT64_C(1) << bit_number(s, s->s0);
}

static inline void s_bitcmp0(struct salu *s)
{
    s->scc = !get_bit(s->s0, bit_number(s, s->s1));
}

static inline void s_bitcmp1(struct salu *s)
{
    s->scc = get_bit(s->s0, bit_number(s, s->s1));
}

static inline void s_bcnt0(struct salu *s)
{
    set_and_test(s, s->width - count_bits(s->s0));
}

static inline void s_bcnt1(struct salu *s)
{
    set_and_test(s, count_bits(s->s0));
}

static inline void s_ff0(struct salu *s)
{
    s->d = s->s0 != low_mask(s->width) ? lowest_bit(~s->s0) : NO_BIT;
}

static inline void s_ff1(struct salu *s)
{
    s->d = s->s0 ? lowest_bit(s->s0) : NO_BIT;
}

/* Counts leading zeros, or for a signed source the leading copies of its sign. */
static inline void s_flbit(struct salu *s)
{
    uint64_t bits = (uint64_t)(s->i0 < 0 && s->is_signed ? ~s->i0 : s->i0);
    s->d = bits ? s->width - 1 - highest_bit(bits) : NO_BIT;
}

static inline void s_brev(struct salu *s)
{
    s->d = 0;
    foreach_bit (bit, s->s0)
        s->d |= UINT64_C(1) << (s->width - 1 - bit);
}

static inline void s_bitreplicate(struct salu *s)
{
    s->d = 0;
    foreach_bit (bit, s->s0)
        s->d |= UINT64_C(3) << 2 * bit;
}

static inline void s_quadmask(struct salu *s)
{
    uint64_t quads = 0;
    foreach_bit (bit, s->s0)
        quads |= UINT64_C(1) << bit / 4;
    set_and_test(s, quads);
}

static inline void s_wqm(struct salu *s)
{
    const uint64_t quad_starts = UINT64_MAX / 0xf;
    uint64_t pairs = s->s0 | s->s0 >> 1;
    set_and_test(s, ((pairs | pairs >> 2) & quad_starts) * 0xf);
}

static inline void s_sext_i8(struct salu *s)
{
    s->d = (uint64_t)sign_extend(s->s0, 8);
}

static inline void s_sext_i16(struct salu *s)
{
    s->d = (uint64_t)sign_extend(s->s0, 16);
}

static inline void s_pack_ll(struct salu *s)
{
    s->d = s->s1 << 16 | get_bits(s->s0, 15, 0);
}

static inline void s_pack_lh(struct salu *s)
{
    s->d = s->s1 >> 16 << 16 | get_bits(s->s0, 15, 0);
}

static inline void s_pack_hh(struct salu *s)
{
    s->d = s->s1 >> 16 << 16 | s->s0 >> 16;
}

static inline void s_cmp_eq(struct salu *s)
{
    s->scc = s->i0 == s->i1;
}

static inline void s_cmp_lg(struct salu *s)
{
    s->scc = s->i0 != s->i1;
}

static inline void s_cmp_gt(struct salu *s)
{
    s->scc = s->i0 > s->i1;
}

static inline void s_cmp_ge(struct salu *s)
{
    s->scc = s->i0 >= s->i1;
}

static inline void s_cmp_lt(struct salu *s)
{
    s->scc = s->i0 < s->i1;
}

static inline void s_cmp_le(struct salu *s)
{
    s->scc = s->i0 <= s->i1;
}

/* With the last two, EXEC is the second source and takes the result. */
enum exec_use { LEAVES_EXEC, SAVES_EXEC, WRITES_EXEC };

/* The registers that an instruction may touch. `scc` is 0 or 1. */
struct salu_state {
    uint64_t dst, exec, scc;
};

INLINE struct salu_state evaluate(void (*meaning)(struct salu *), uint32_t types,
                                  enum exec_use exec_use, uint64_t s0, uint64_t s1,
                                  struct salu_state old)
{
    enum operand_type dst = type_at(types, FIELD_DST), src = type_at(types, FIELD_SRC0);
    struct salu s = {
        .s0 = s0,
        .s1 = exec_use == LEAVES_EXEC ? s1 : old.exec,
        .d = old.dst,
        .scc = old.scc,
        .is_signed = src == TYPE_I32 || src == TYPE_I64,
        .width = type_is_pair(dst) || type_is_pair(src) ? 64 : 32,
    };
    s.i0 = src == TYPE_I32 ? (int32_t)s.s0 : (int64_t)s.s0;
    s.i1 = src == TYPE_I32 ? (int32_t)s.s1 : (int64_t)s.s1;

    meaning(&s);
    return (struct salu_state){exec_use == SAVES_EXEC ? s.s1 : s.d,
                               exec_use == LEAVES_EXEC ? old.exec : s.d, s.scc};
}

#ifdef JIT_BITCODE
#include "sim/engine/jit/steps/step.h"

#define ROW(mnemonic, meaning, exec_use)                                               \
    STEP(struct salu_state, mnemonic, uint64_t s0, uint64_t s1, struct salu_state old) \
    {                                                                                  \
        return evaluate(meaning, TYPES_##mnemonic, exec_use, s0, s1, old);             \
    }
#include "sim/exec/salu/salu.def"
#undef ROW
#endif

static inline uint64_t read_source(const struct wave *wave, const struct op *op, uint32_t types,
                                   uint32_t slot)
{
    if (type_is_pair(type_at(types, FIELD_SRC0 + slot)))
        return alu_scalar_pair(wave, op, slot);
    return alu_scalar_word(wave, &op->alu.low[slot]);
}

INLINE const struct op *execute(struct wave *wave, const struct op *op,
                                void (*meaning)(struct salu *), uint32_t types,
                                enum exec_use exec_use)
{
    const enum operand_type dst = type_at(types, FIELD_DST);
    const struct salu_state old = {type_is_pair(dst) ? wave_sgpr64(wave, op->alu.dst)
                                                     : wave->sgpr[op->alu.dst],
                                   wave_exec(wave), wave->scc};
    const struct salu_state new =
        evaluate(meaning, types, exec_use, read_source(wave, op, types, 0),
                 read_source(wave, op, types, 1), old);

    wave->scc = new.scc;
    if (type_is_pair(dst))
        wave_set_sgpr64(wave, op->alu.dst, new.dst);
    else if (dst != TYPE_NONE)
        wave->sgpr[op->alu.dst] = (uint32_t)new.dst;
    if (exec_use != LEAVES_EXEC)
        wave_set_sgpr64(wave, SGPR_EXEC, new.exec);
    return op_continue(wave, op);
}

#define ROW(mnemonic, meaning, exec_use)                                           \
    static const struct op *run_##mnemonic(struct wave *wave, const struct op *op) \
    {                                                                              \
        return execute(wave, op, meaning, TYPES_##mnemonic, exec_use);             \
    }
#include "sim/exec/salu/salu.def"
#undef ROW

static op_handler *const handlers[] = {
#define ROW(mnemonic, ...) [OP_##mnemonic] = run_##mnemonic,
#include "sim/exec/salu/salu.def"
#undef ROW
};

/* Turns every source into the constant that it now reads as. */
static const struct op *run_with_status(struct wave *wave, const struct op *op)
{
    struct op fixed = {.alu.dst = op->alu.dst};
    for (uint32_t slot = 0; slot < 2; slot++) {
        enum operand_type type = opcode_info(op->inst.opcode)->src[slot];
        uint64_t value = alu_read_scalar(wave, op->inst.src[slot], type);
        fixed.alu.low[slot] = (struct alu_word){.flip = (uint32_t)value};
        fixed.alu.high[slot] = (struct alu_word){.flip = (uint32_t)(value >> 32)};
    }
    op->alu.inner(wave, &fixed);
    return op + 1;
}

static void bind_operands(struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);

    op->alu.dst = inst->dst.value;
    for (uint32_t slot = 0; slot < 2; slot++)
        alu_bind_source(&op->alu, slot, inst->src[slot], info->src[slot]);
    if (info->format == FORMAT_SOPK) {
        uint32_t immediate = info->src[0] == TYPE_U32 ? (uint16_t)inst->simm : (uint32_t)inst->simm;
        op->alu.low[info->src[0] != TYPE_NONE] = (struct alu_word){.flip = immediate};
    }
}

bool salu_bind(struct op *op, const struct target *target)
{
    enum opcode opcode = op->inst.opcode;

    op->alu.chip = target->chip;
    if (opcode >= COUNT_OF(handlers) || !handlers[opcode]) {
        op->run = control_handler(opcode);
        return op->run != NULL;
    }
    bind_operands(op);
    op->alu.inner = handlers[opcode];
    op->run = alu_reads_status(&op->inst) ? run_with_status : op->alu.inner;
    return true;
}
