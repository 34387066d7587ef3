/* Operations across lanes: through DPP from gfx8, and before that through ds_swizzle_b32.
 *
 * Reductions and scans run with every lane on, the inactive ones holding the identity. They work
 * in hardware registers of their own, for in any other an inactive lane may have a live value. */
#include "compiler/gcn/select/selector.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/evaluate.h"

enum {
    ALL_BANKS = 0xf,
    ALL_ROWS = 0xf,
    ODD_ROWS = 0xa,
    UPPER_ROWS = 0xc,
    ROW_LANES = 16,
    HALF_WAVE = 32, /* the reach of ds_swizzle_b32 */
    SWAP_NEIGHBOURS = IR_QUAD(1, 0, 3, 2),
    SWAP_PAIRS = IR_QUAD(2, 3, 0, 1),
};

struct reducer {
    struct selector *s;
    enum opcode op;
    struct operand identity, total;
};

static bool has_dpp(const struct selector *s)
{
    return target_has(s->mir->target, FEATURE_DPP);
}

static void set_dpp(struct mir_inst *inst, uint32_t control, uint32_t rows)
{
    inst->hw.form = FORM_DPP;
    inst->hw.valu.dpp_control = (uint16_t)control;
    inst->hw.valu.row_mask = (uint8_t)rows;
    inst->hw.valu.bank_mask = ALL_BANKS;
}

static struct operand swizzle(struct selector *s, struct operand dst, struct operand src,
                              uint32_t pattern)
{
    struct mir_inst *inst = mir_op_to(&s->b, OP_ds_swizzle_b32, dst, src);
    inst->hw.memory.offset = pattern;
    return inst->hw.dst;
}

/* Lane n reads lane (n & keep | set) ^ flip of its half of the wave. */
static uint32_t bit_pattern(uint32_t keep, uint32_t set, uint32_t flip)
{
    return (uint32_t)(put_bits(keep, 4, 0) | put_bits(set, 9, 5) | put_bits(flip, 14, 10));
}

static struct operand whole_wave_vgpr(struct selector *s, enum whole_wave_vgpr index)
{
    if (!s->whole_wave[index].kind)
        s->whole_wave[index] = mir_fix_register(s->mir, BANK_VGPR, 1, true);
    return s->whole_wave[index];
}

static struct mir_inst *accumulate(const struct reducer *c, struct operand into,
                                   struct operand other)
{
    struct mir_inst *inst = mir_op_to(&c->s->b, c->op, into, other, into);
    if (inst->hw.sdst.kind) /* the only carry that DPP can have */
        inst->hw.sdst = VCC_OPERAND;
    return inst;
}

/* The total of another lane, or the identity where DPP finds none. */
static struct operand fetch_by_dpp(const struct reducer *c, uint32_t control, uint32_t rows)
{
    struct operand other = whole_wave_vgpr(c->s, VGPR_FETCHED);
    mir_copy(&c->s->b, other, c->identity);
    set_dpp(mir_op_to(&c->s->b, OP_v_mov_b32, other, c->total), control, rows);
    return other;
}

static void accumulate_by_dpp(const struct reducer *c, uint32_t control, uint32_t rows)
{
    if (opcode_info(c->op)->format == FORMAT_VOP2)
        set_dpp(accumulate(c, c->total, c->total), control, rows);
    else
        accumulate(c, c->total, fetch_by_dpp(c, control, rows));
}

static void accumulate_rows(const struct reducer *c)
{
    accumulate_by_dpp(c, DPP_ROW_BCAST15, ODD_ROWS);
    accumulate_by_dpp(c, DPP_ROW_BCAST31, UPPER_ROWS);
}

static struct operand read_lane(struct selector *s, struct operand value, uint32_t lane)
{
    return mir_op(&s->b, OP_v_readlane_b32, value, mir_u32(s->mir, lane));
}

/* Leaves each cluster's total in all its lanes, or the wave's in the last lane. */
static void reduce(const struct reducer *c, uint32_t cluster)
{
    static const uint16_t butterflies[] = {SWAP_NEIGHBOURS, SWAP_PAIRS, DPP_ROW_HALF_MIRROR,
                                           DPP_ROW_MIRROR};
    struct selector *s = c->s;
    for (uint32_t span = 1; span < cluster; span *= 2) {
        if (has_dpp(s) && span < ROW_LANES) {
            accumulate_by_dpp(c, butterflies[lowest_bit(span)], ALL_ROWS);
        } else if (has_dpp(s) && cluster == WAVE_LANES) {
            accumulate_rows(c);
            return;
        } else if (span < HALF_WAVE) {
            uint32_t pattern = bit_pattern(HALF_WAVE - 1, 0, span);
            accumulate(c, c->total,
                       swizzle(s, whole_wave_vgpr(s, VGPR_FETCHED), c->total, pattern));
        } else {
            accumulate(c, c->total, read_lane(s, c->total, 0));
        }
    }
}

static struct operand scan_by_dpp(const struct reducer *c, bool exclusive)
{
    for (uint32_t span = 1; span < ROW_LANES; span *= 2)
        accumulate_by_dpp(c, DPP_ROW_SHR + span, ALL_ROWS);
    accumulate_rows(c);
    return exclusive ? fetch_by_dpp(c, DPP_WAVE_SHR, ALL_ROWS) : c->total;
}

/* In each step, the upper half of every block of lanes takes in the total of the lower half. */
static struct operand scan_by_swizzle(const struct reducer *c, bool exclusive)
{
    static const uint64_t upper_halves[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                            0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                            0xffff0000ffff0000, 0xffffffff00000000};
    struct selector *s = c->s;
    struct operand before = exclusive ? whole_wave_vgpr(s, VGPR_BEFORE) : NO_OPERAND;
    if (exclusive)
        mir_copy(&s->b, before, c->identity);
    for (uint32_t step = 0; step < COUNT_OF(upper_halves); step++) {
        uint32_t span = 1U << step, pattern = bit_pattern(~(2 * span - 1), span - 1, 0);
        struct operand lower = span < HALF_WAVE
                                   ? swizzle(s, whole_wave_vgpr(s, VGPR_FETCHED), c->total, pattern)
                                   : read_lane(s, c->total, HALF_WAVE - 1);
        for (uint32_t half = 0; half < 2; half++)
            mir_copy(&s->b, slice(EXEC_OPERAND, half, 1),
                     mir_u32(s->mir, (uint32_t)(upper_halves[step] >> 32 * half)));
        accumulate(c, c->total, lower);
        if (exclusive)
            accumulate(c, before, lower);
        mir_copy(&s->b, EXEC_OPERAND, mir_inline64(s->mir, UINT64_MAX));
    }
    return exclusive ? before : c->total;
}

static struct operand select_reduction(struct selector *s, const struct ir_inst *inst)
{
    struct reducer c = {s, select_vector_opcode(s, inst->reduction.op),
                        mir_u32(s->mir, (uint32_t)ir_identity(inst->reduction.op, 32)),
                        whole_wave_vgpr(s, VGPR_TOTAL)};
    mir_copy(&s->b, c.total, select_src(s, inst, 0));
    /* Inverts EXEC, to fill the inactive lanes. */
    struct operand active = mir_op(&s->b, OP_s_orn2_saveexec_b64, mir_inline64(s->mir, 0));
    mir_copy(&s->b, c.total, c.identity);
    mir_copy(&s->b, EXEC_OPERAND, mir_inline64(s->mir, UINT64_MAX));
    struct operand result = c.total;
    if (inst->op == IR_REDUCE)
        reduce(&c, inst->reduction.cluster);
    else
        result = (has_dpp(s) ? scan_by_dpp : scan_by_swizzle)(&c, inst->op == IR_EXCLUSIVE_SCAN);
    mir_copy(&s->b, EXEC_OPERAND, active);
    if (inst->op == IR_REDUCE && inst->reduction.cluster == WAVE_LANES)
        return read_lane(s, result, WAVE_LANES - 1);
    return mir_copy_to_bank(&s->b, BANK_VGPR, result);
}

static struct operand select_permutation(struct selector *s, const struct ir_inst *inst)
{
    struct operand value = select_src(s, inst, 0);
    if (!is_vgpr(value))
        return value;
    if (inst->op == IR_READ_FIRST)
        return mir_copy_to_bank(&s->b, BANK_SGPR, value);
    if (inst->op == IR_READ_LANE) {
        struct operand lane = select_scalar(s, ir_src(inst, 1));
        if (is_constant(lane))
            return read_lane(s, value, constant_u32(lane) % WAVE_LANES);
        return mir_op(&s->b, OP_v_readlane_b32, value, lane);
    }
    if (inst->op == IR_SHUFFLE) {
        struct operand address =
            mir_op(&s->b, OP_v_lshlrev_b32, mir_u32(s->mir, 2), select_src(s, inst, 1));
        return mir_op(&s->b, OP_ds_bpermute_b32, address, value);
    }
    if (!has_dpp(s))
        return swizzle(s, NO_OPERAND, value, SWIZZLE_QUAD | inst->index);
    struct mir_inst *move = mir_op_to(&s->b, OP_v_mov_b32, NO_OPERAND, value);
    set_dpp(move, DPP_QUAD_PERM + inst->index, ALL_ROWS);
    move->hw.valu.bound_ctrl = true;
    return move->hw.dst;
}

static struct operand select_count_below(struct selector *s, const struct ir_inst *mask)
{
    struct operand low = select_component(s, mask, 0), high = select_component(s, mask, 1);
    struct operand count = mir_op(&s->b, OP_v_mbcnt_lo_u32_b32, low, mir_u32(s->mir, 0));
    return mir_op(&s->b, OP_v_mbcnt_hi_u32_b32, high, count);
}

struct operand select_subgroup(struct selector *s, const struct ir_inst *inst)
{
    if (inst->op == IR_BALLOT)
        return mir_op(&s->b, OP_s_and_b64, select_src(s, inst, 0), EXEC_OPERAND);
    if (inst->op == IR_COUNT_BELOW)
        return select_count_below(s, ir_src(inst, 0));
    if (ir_attributes_of(inst) == IR_ATTRIBUTES_REDUCTION)
        return select_reduction(s, inst);
    return select_permutation(s, inst);
}
