/* Brings a vector ALU instruction's sources into the form that its meaning takes. */
#include "sim/exec/valu/dpp.h"
#include "sim/exec/valu/general.h"
#include "util/array.h"

INLINE void convert_as(enum operand_type type, struct selection selection, uint32_t half_mode,
                       const uint32_t *from, uint32_t *to)
{
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(to, first,
                  widen(apply_selection(selection, row_load(from, first)), type, half_mode));
}

/* Returns `from` if it needs no change, and otherwise `to`. */
static const uint32_t *convert(const struct execution *e, enum operand_type type,
                               struct selection selection, const uint32_t *from, uint32_t *to)
{
    if (!selection_changes(selection))
        return from;
    if (type == TYPE_F16)
        convert_as(TYPE_F16, selection, e->half_mode, from, to);
    else if (type == TYPE_I16)
        convert_as(TYPE_I16, selection, 0, from, to);
    else
        convert_as(TYPE_B32, selection, 0, from, to);
    return to;
}

/* Returns the source's bits, which are in `spare` if no register holds them. */
static const uint32_t *fetch(struct execution *e, uint32_t n, uint32_t dword, uint32_t *spare)
{
    struct operand source = is_accumulator(e->inst, n) ? e->inst->dst : e->inst->src[n];

    if (source.kind != OPERAND_VGPR) {
        source.value += source.kind == OPERAND_SGPR ? dword & ~1 : 0;
        uint64_t value = alu_read_scalar(e->wave, source, source_type(e->inst, n));
        row_fill(spare, (uint32_t)(value >> 32 * (dword & 1)));
        return spare;
    }
    const uint32_t *row = e->wave->vgpr[source.value + dword];
    if (!valu_dpp_moves(e->inst, n))
        return row;
    e->frame.lanes &= HOST(dpp_move)(&e->inst->valu, wave_exec(e->wave), row, spare);
    return spare;
}

static void gather_half(struct execution *e, uint32_t n, uint32_t slot, bool high)
{
    const enum operand_type type = e->frame.src_type[slot] = half_of(e->info->src[n]);
    uint32_t *to = e->staging[slot][0];

    e->frame.src[slot][0] = convert(e, type, select_half(e->inst, n, high), fetch(e, n, 0, to), to);
}

static void gather_both_halves(struct execution *e, uint32_t n, uint32_t slot)
{
    const struct selection low = select_half(e->inst, n, false),
                           high = select_half(e->inst, n, true);
    uint32_t *to = e->staging[slot][0];
    const uint32_t *from = fetch(e, n, 0, to);

    foreach_vector (first) {
        vu32 both = row_load(from, first);
        row_store(to, first, apply_selection(low, both) | apply_selection(high, both) << 16);
    }
    e->frame.src_type[slot] = TYPE_B32;
}

static void gather_plain(struct execution *e, uint32_t n, uint32_t slot, enum operand_type type)
{
    for (uint32_t dword = 0; dword < type_dwords(type); dword++) {
        uint32_t *to = e->staging[slot][dword];
        e->frame.src[slot][dword] =
            convert(e, type, select_dword(e->inst, n, type, dword), fetch(e, n, dword, to), to);
    }
    e->frame.src_type[slot] = type;
}

void HOST(valu_gather)(struct execution *e, bool high)
{
    for (uint32_t slot = 0; slot < VALU_SOURCES; slot++) {
        e->frame.src_type[slot] = TYPE_NONE;
        e->frame.src[slot][0] = e->frame.src[slot][1] = e->staging[slot][0];
    }
    for (uint32_t n = 0; n < COUNT_OF(e->inst->src); n++) {
        enum operand_type type = source_type(e->inst, n);
        uint32_t slot = source_slot(e->op, n);

        if (type == TYPE_NONE)
            continue;
        if (type == TYPE_MASK)
            e->frame.mask_in = alu_read_scalar(e->wave, e->inst->src[n], type);
        else if (!type_is_packed(type))
            gather_plain(e, n, slot, type);
        else if (is_packed_math(e->info))
            gather_half(e, n, slot, high);
        else
            gather_both_halves(e, n, slot);
    }
}

const struct op *HOST(valu_select_first)(struct wave *wave, const struct op *op)
{
    for (uint32_t n = 0; n < HIDDEN_VGPRS; n++) {
        const struct operand source = op->inst.src[n];
        if (source.part == PART_DWORD)
            continue;
        if (source.kind != OPERAND_VGPR)
            return HOST(valu_general)(wave, op);
        convert_as(TYPE_B32, select_part(source.part, source.sext), 0, wave->vgpr[source.value],
                   wave->vgpr[(int32_t)hidden_vgpr(n)]);
    }
    return op->alu.inner(wave, op);
}

const struct op *HOST(valu_permute_first)(struct wave *wave, const struct op *op)
{
    const uint32_t n = valu_dpp_moves(&op->inst, 1), *from = wave->vgpr[op->inst.src[n].value];
    const uint64_t exec = wave_exec(wave), quad_starts = UINT64_MAX / 0xf;
    const vu32 choice = vu32_splat(op->inst.valu.dpp_control) >> vu32_lane_numbers() % 4 * 2;
    uint32_t *to = wave->vgpr[(int32_t)hidden_vgpr(n)];

    if (exec != (exec & quad_starts) * 0xf) /* a source lane may be inactive */
        return HOST(valu_general)(wave, op);
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(to, first, vu32_permute_quads(row_load(from, first), choice));
    return op->alu.inner(wave, op);
}
