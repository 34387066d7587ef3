/* Follows undefined values through scalar instructions. Bitwise ones are followed bit by bit. Any
 * other's result is undefined if a whole source dword is, for half-written ones hold packed data.
 */
#include "sim/check/shadow.h"
#include "sim/exec/salu/operand.h"

/* Truth tables are written as expressions over these. A unary operation has only A; B is EXEC in
 * the saveexec forms. */
enum { A = 0xc, B = 0xa, ROWS = 0xf };

#define BOTH_WIDTHS(name, table) \
    [OP_##name##_b32] = ROWS & (table), [OP_##name##_b64] = ROWS & (table)
#define WITH_SAVEEXEC(name, table) \
    BOTH_WIDTHS(name, table), [OP_##name##_saveexec_b64] = ROWS & (table)

static const uint8_t truth_tables[OP_COUNT] = {
    BOTH_WIDTHS(s_mov, A),
    BOTH_WIDTHS(s_not, ~A),
    WITH_SAVEEXEC(s_and, A &B),
    WITH_SAVEEXEC(s_or, A | B),
    WITH_SAVEEXEC(s_xor, A ^ B),
    WITH_SAVEEXEC(s_andn2, A & ~B),
    WITH_SAVEEXEC(s_orn2, A | ~B),
    WITH_SAVEEXEC(s_nand, ~(A &B)),
    WITH_SAVEEXEC(s_nor, ~(A | B)),
    WITH_SAVEEXEC(s_xnor, ~(A ^ B)),
    [OP_s_andn1_saveexec_b64] = ROWS & ~A & B,
    [OP_s_orn1_saveexec_b64] = ROWS & (~A | B),
    [OP_s_andn1_wrexec_b64] = ROWS & ~A & B,
    [OP_s_andn2_wrexec_b64] = ROWS & A & ~B,
};

/* These take only a part of their sources. */
static const bool takes_part[OP_COUNT] = {
    [OP_s_lshl_b64] = true,        [OP_s_lshr_b64] = true,        [OP_s_ashr_i64] = true,
    [OP_s_bfe_i64] = true,         [OP_s_bfe_u64] = true,         [OP_s_pack_ll_b32_b16] = true,
    [OP_s_pack_lh_b32_b16] = true, [OP_s_pack_hh_b32_b16] = true,
};

static uint64_t look_up(uint8_t table, uint64_t a, uint64_t b)
{
    return (table & 8 ? a & b : 0) | (table & 4 ? a & ~b : 0) | (table & 2 ? ~a & b : 0) |
           (table & 1 ? ~a & ~b : 0);
}

/* A bit of the result is undefined if the undefined bits can make it both 0 and 1. */
static void propagate_bitwise(struct wave *wave, const struct op *op, uint8_t table)
{
    const struct inst *inst = &op->inst;
    struct undefined_shadow *shadow = &wave->check->undefined;
    const bool on_exec = opcode_has(inst->opcode, OPCODE_WRITES_EXEC);
    const struct operand first = inst->src[0];
    const struct operand second = on_exec ? EXEC_OPERAND : inst->src[1];
    const uint64_t unknown_a = undefined_bits(shadow, first),
                   unknown_b = undefined_bits(shadow, second);
    const enum operand_type type = opcode_info(inst->opcode)->src[0];
    uint64_t sometimes = 0, always = UINT64_MAX;

    for (uint32_t guess = 0; guess < 4 && unknown_a | unknown_b; guess++) {
        if (operands_overlap(first, second) && (guess == 1 || guess == 2))
            continue;
        uint64_t result = look_up(
            table, alu_read_scalar(wave, first, type) ^ (guess & 1 ? unknown_a : 0),
            (second.kind ? alu_read_scalar(wave, second, type) : 0) ^ (guess & 2 ? unknown_b : 0));
        sometimes |= result;
        always &= result;
    }

    const uint64_t width = low_mask(32 * inst->dst.dwords), unknown = sometimes & ~always & width;
    if (opcode_has(inst->opcode, OPCODE_WRITES_SCC))
        shadow->scc = unknown && !(always & width);
    set_undefined_bits(wave, op, inst->dst, on_exec ? 0 : unknown);
    if (on_exec)
        set_undefined_bits(wave, op, second, unknown);
}

static void propagate_select(struct wave *wave, const struct op *op, struct operand otherwise)
{
    const struct undefined_shadow *shadow = &wave->check->undefined;
    const uint64_t chosen = undefined_bits(shadow, wave->scc ? op->inst.src[0] : otherwise);
    set_undefined_bits(wave, op, op->inst.dst, shadow->scc ? UINT64_MAX : chosen);
}

static bool result_is_undefined(const struct undefined_shadow *shadow, const struct inst *inst)
{
    const struct operand first = inst->src[0], second = inst->src[1];

    if (opcode_has(inst->opcode, OPCODE_READS_SCC) && shadow->scc)
        return true;
    if (takes_part[inst->opcode])
        return undefined_bits(shadow, first) == low_mask(32 * first.dwords) &&
               (first.dwords == 2 || undefined_lanes(shadow, second));
    return undefined_lanes(shadow, first) | undefined_lanes(shadow, second);
}

static void propagate_whole(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    struct undefined_shadow *shadow = &wave->check->undefined;
    const bool is_indexed = opcode_has(inst->opcode, OPCODE_READS_M0);
    const bool undefined = !is_indexed && result_is_undefined(shadow, inst);
    struct operand dst = inst->dst;

    if (inst->opcode == OP_s_movreld_b32 || inst->opcode == OP_s_movreld_b64)
        dst.value = (uint32_t)MIN((uint64_t)dst.value + wave->sgpr[SGPR_M0],
                                  (uint64_t)SGPR_HARDWARE_COUNT - dst.dwords);
    set_undefined_bits(wave, op, dst, undefined ? UINT64_MAX : 0);
    if (opcode_has(inst->opcode, OPCODE_WRITES_SCC))
        shadow->scc = undefined;
    if (opcode_has(inst->opcode, OPCODE_WRITES_M0))
        shadow->sgprs[SGPR_M0] = 0;
}

void propagate_salu(struct wave *wave, const struct op *op)
{
    const enum opcode opcode = op->inst.opcode;

    if (truth_tables[opcode])
        propagate_bitwise(wave, op, truth_tables[opcode]);
    else if (opcode == OP_s_cselect_b32 || opcode == OP_s_cselect_b64)
        propagate_select(wave, op, op->inst.src[1]);
    else if (opcode == OP_s_cmov_b32 || opcode == OP_s_cmov_b64 || opcode == OP_s_cmovk_i32)
        propagate_select(wave, op, op->inst.dst);
    else
        propagate_whole(wave, op);
}
