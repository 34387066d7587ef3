/* Stamps handlers from meanings. A file of meanings includes its list twice, with ROW defined as
 * VALU_STAMP and then as VALU_ENTRY. The kinds of row are
 *
 *   ROW(HOT1 to HOT3, mnemonic, need)   every form, for that many sources that may be VGPRs
 *   ROW(WARM, mnemonic, need)           the direct and general forms
 *   ROW(COLD, mnemonic, need)           the general form
 *   ROW(SHORT, mnemonic, other)         another row's meaning, and a direct form on 16-bit integers
 *   ROW(HALF, mnemonic, other)          the same on halves
 *   ROW(SAME, mnemonic, other)          the meaning of another row in the list
 *   ROW(SWAPPED, mnemonic, other)       the same, with the first two sources exchanged
 *
 * and a meaning bears its mnemonic's name. */
#ifndef SIM_EXEC_VALU_STAMP_H
#define SIM_EXEC_VALU_STAMP_H

#include "sim/exec/valu/modifiers.h"

enum word_form { WORD_ABSENT, WORD_VGPR, WORD_UNIFORM, WORD_ANY };

/* Bit n of a plain form says that source n is no VGPR. The direct form takes any sources. */
enum { DIRECT_FORM = -1 };

/* An alu_word, made ready before the first store can be thought to change it. */
struct open_word {
    enum word_form form;
    const uint32_t *row;
    vu32 keep, flip;
};

struct open_op {
    struct open_word low[VALU_SOURCES], high[VALU_SOURCES];
    uint32_t *dst;
    uint64_t mask_in;
    uint32_t types, mode;
    enum chip_id chip;
};

INLINE uint32_t *row_at(const struct wave *wave, int64_t offset)
{
    return (uint32_t *)((char *)wave->vgpr + offset);
}

INLINE struct open_word open_word(const struct wave *wave, const struct alu_word *word,
                                  enum word_form form)
{
    return (struct open_word){form, row_at(wave, word->row), vu32_splat(word->row_keep),
                              vu32_splat(alu_scalar_word(wave, word))};
}

INLINE vu32 read_word(struct open_word word, size_t first)
{
    if (word.form == WORD_ABSENT)
        return vu32_splat(0);
    if (word.form == WORD_UNIFORM)
        return word.flip;
    vu32 value = row_load(word.row, first);
    return word.form == WORD_VGPR ? value : (value & word.keep) ^ word.flip;
}

INLINE enum word_form word_form(enum operand_type type, int form, uint32_t uniform_bit)
{
    if (type == TYPE_NONE || type == TYPE_MASK)
        return WORD_ABSENT;
    return form < 0 ? WORD_ANY : form >> uniform_bit & 1 ? WORD_UNIFORM : WORD_VGPR;
}

INLINE void open_source(struct open_op *open, const struct wave *wave, const struct op *op,
                        uint32_t slot, int form)
{
    enum operand_type type = type_at(open->types, FIELD_SRC0 + slot);
    enum operand_type high_type = type_is_pair(type) ? type : TYPE_NONE;

    open->low[slot] = open_word(wave, &op->alu.low[slot], word_form(type, form, slot));
    open->high[slot] = open_word(wave, &op->alu.high[slot], word_form(high_type, form, slot));
    if (type == TYPE_MASK)
        open->mask_in = alu_scalar_pair(wave, op, slot);
}

INLINE struct value read_source(const struct open_op *open, uint32_t slot, size_t first)
{
    const enum operand_type type = type_at(open->types, FIELD_SRC0 + slot);
    vu32 low = read_word(open->low[slot], first);

    if (type_is_16bit(type))
        low = widen(low & UINT16_MAX, type, mode_for_halves(open->mode, open->chip));
    return (struct value){.u = low, .high = read_word(open->high[slot], first)};
}

/* `exec_row` is NULL if all lanes are active. */
INLINE void write_word(uint32_t *row, size_t first, vu32 value, const uint32_t *exec_row)
{
    if (exec_row)
        value = vu32_select((vmask)row_load(exec_row, first), value, row_load(row, first));
    row_store(row, first, value);
}

INLINE struct valu evaluate(const struct open_op *open, valu_meaning *meaning, size_t first)
{
    struct valu v = {
        .s0 = read_source(open, 0, first),
        .s1 = read_source(open, 1, first),
        .s2 = read_source(open, 2, first),
        .mask = lanes_at(open->mask_in, first),
        .first_lane = first,
        .mode = open->mode,
        .chip = open->chip,
    };
    meaning(&v);
    return v;
}

/* Returns this vector's share of the lane mask. */
INLINE uint64_t run_vector(const struct open_op *open, valu_meaning *meaning, size_t first,
                           const uint32_t *exec_row)
{
    enum operand_type dst = type_at(open->types, FIELD_DST);
    struct valu v = evaluate(open, meaning, first);

    if (dst == TYPE_F16)
        v.d.u = round_to_half(v.d.f, mode_for_halves(open->mode, open->chip));
    if (dst != TYPE_NONE)
        write_word(open->dst, first, type_is_16bit(dst) ? v.d.u & UINT16_MAX : v.d.u, exec_row);
    if (type_is_pair(dst))
        write_word(open->dst + WAVE_LANES, first, v.d.high, exec_row);
    return lanes_of(v.mask, first);
}

INLINE const struct op *run_in_place(struct wave *wave, const struct op *op, valu_meaning *meaning,
                                     uint32_t types, enum alu_need need, int form)
{
    if (__builtin_expect(!(wave->alu.direct & 1 << need), false))
        return HOST(valu_detour)(wave, op);

    /* Skipping idle vectors costs branches, which only slow arithmetic repays. */
    const bool is_cheap = need != NEED_NEAREST && need != NEED_F64;
    uint64_t exec = wave_exec(wave), mask = 0;
    struct open_op open = {
        .dst = row_at(wave, op->alu.dst), .types = types, .mode = wave->mode, .chip = op->alu.chip};
    open_source(&open, wave, op, 0, form);
    open_source(&open, wave, op, 1, form);
    open_source(&open, wave, op, 2, form);
    if (type_at(types, FIELD_SRC3) == TYPE_MASK)
        open.mask_in = wave_sgpr64(wave, op->inst.src[3].value);

    if (__builtin_expect(exec == ALL_LANES, true)) {
#pragma GCC unroll 8
        foreach_vector (first)
            mask |= run_vector(&open, meaning, first, NULL);
    } else if (exec != wave->spread_exec) {
        return HOST(valu_spread_exec)(wave, op);
    } else if (is_cheap) {
#pragma GCC unroll 8
        foreach_vector (first)
            mask |= run_vector(&open, meaning, first, wave->exec_row);
    } else {
        foreach_active_vector (first, exec)
            mask |= run_vector(&open, meaning, first, wave->exec_row);
    }
    if (type_at(types, FIELD_SDST) == TYPE_MASK)
        wave_set_sgpr64(wave, op->alu.sdst, (op->alu.inverted ? ~mask : mask) & exec);
    if (type_at(types, FIELD_DST) == TYPE_F32 && __builtin_expect(op->alu.modifies, false))
        return HOST(valu_modify)(wave, op);
    return op_continue(wave, op);
}

INLINE struct value frame_source(const uint32_t *const rows[], size_t first)
{
    return (struct value){.u = row_load(rows[0], first), .high = row_load(rows[1], first)};
}

INLINE void run_on_frame(struct valu_frame *frame, valu_meaning *meaning, uint32_t types)
{
    uint64_t mask = 0;

    foreach_vector (first) {
        struct valu v = {
            .s0 = frame_source(frame->src[0], first),
            .s1 = frame_source(frame->src[1], first),
            .s2 = frame_source(frame->src[2], first),
            .mask = lanes_at(frame->mask_in, first),
            .first_lane = first,
            .mode = frame->mode,
            .chip = frame->chip,
            .clamp = frame->clamp,
        };
        meaning(&v);
        row_store(frame->dst[0], first, v.d.u);
        if (type_is_pair(type_at(types, FIELD_DST)))
            row_store(frame->dst[1], first, v.d.high);
        if (type_at(types, FIELD_SDST) == TYPE_MASK)
            mask |= lanes_of(v.mask, first);
    }
    frame->mask_out = mask;
}

#define IN_PLACE(name, need, form)                                                \
    static const struct op *name##_##form(struct wave *wave, const struct op *op) \
    {                                                                             \
        return run_in_place(wave, op, name, TYPES_##name, need, form);            \
    }
#define FORMS(name, needed, ...)                                                              \
    static void name##_frame(struct valu_frame *frame)                                        \
    {                                                                                         \
        run_on_frame(frame, name, TYPES_##name);                                              \
    }                                                                                         \
    static const struct valu_forms name##_forms = {#name, needed, TYPES_##name, name##_frame, \
                                                   __VA_ARGS__};
#define NARROW(name, other, need)                                                             \
    static const struct op *name##_direct(struct wave *wave, const struct op *op)             \
    {                                                                                         \
        return run_in_place(wave, op, other, TYPES_##name, need, DIRECT_FORM);                \
    }                                                                                         \
    static const struct valu_forms name##_forms = {#other, need, TYPES_##name, other##_frame, \
                                                   name##_direct};

/* clang-format off */
#define PLAIN1(name, need) IN_PLACE(name, need, DIRECT_FORM) IN_PLACE(name, need, 0) \
                           IN_PLACE(name, need, 1)
#define PLAIN2(name, need) PLAIN1(name, need) IN_PLACE(name, need, 2)
#define PLAIN3(name, need) PLAIN2(name, need) IN_PLACE(name, need, 4) IN_PLACE(name, need, 5) \
                           IN_PLACE(name, need, 6)

#define STAMP_SAME(name, other)
#define STAMP_SWAPPED(name, other)
#define STAMP_COLD(name, need) FORMS(name, need, NULL)
#define STAMP_WARM(name, need) IN_PLACE(name, need, DIRECT_FORM) FORMS(name, need, name##_DIRECT_FORM)
#define STAMP_SHORT(name, other) NARROW(name, other, NEED_NOTHING)
#define STAMP_HALF(name, other) NARROW(name, other, NEED_F16)
#ifdef INTRINSIC
#define STAMP_HOT1(name, need) PLAIN1(name, need) \
    FORMS(name, need, name##_DIRECT_FORM, {name##_0, name##_1})
#define STAMP_HOT2(name, need) PLAIN2(name, need) \
    FORMS(name, need, name##_DIRECT_FORM, {name##_0, name##_1, name##_2})
#define STAMP_HOT3(name, need) PLAIN3(name, need) \
    FORMS(name, need, name##_DIRECT_FORM, {name##_0, name##_1, name##_2, NULL, name##_4, name##_5, name##_6})
#else /* the portable path is built small */
#define STAMP_HOT1 STAMP_WARM
#define STAMP_HOT2 STAMP_WARM
#define STAMP_HOT3 STAMP_WARM
#endif

#define ENTRY_SAME(name, other) {OP_##name, false, &other##_forms},
#define ENTRY_SWAPPED(name, other) {OP_##name, true, &other##_forms},
#define ENTRY_COLD(name, need) ENTRY_SAME(name, name)
#define ENTRY_SHORT ENTRY_COLD
#define ENTRY_HALF ENTRY_COLD
#define ENTRY_WARM ENTRY_COLD
#define ENTRY_HOT1 ENTRY_COLD
#define ENTRY_HOT2 ENTRY_COLD
#define ENTRY_HOT3 ENTRY_COLD
/* clang-format on */

#ifdef JIT_BITCODE
#include "sim/engine/jit/steps/meaning.h"
#else
#define VALU_STAMP(kind, name, detail) STAMP_##kind(name, detail)
#define VALU_ENTRY(kind, name, detail) ENTRY_##kind(name, detail)
#endif

#endif
