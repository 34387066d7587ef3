/* The vector ALU, in the order of its general handler (sim/exec/valu/general.h), and v_interp. */
#include "sim/engine/jit/translator/emitter.h"
#include "sim/exec/valu/shape.h"

enum { RESULT_LOW, RESULT_HIGH, RESULT_MASK };

struct outcome {
    struct slice words[2], mask;
};

static enum operand_type result_type(const struct opcode_info *info)
{
    return is_packed_math(info) ? half_of(info->dst) : info->dst;
}

/* What omod needs of the host's controls. */
static enum alu_need scaling_need(const struct emitter *e, const struct op *op)
{
    const enum operand_type type = opcode_info(op->inst.opcode)->dst;

    if ((type != TYPE_F32 && type != TYPE_F64) || result_factor(op, type, e->segment.mode) == 0)
        return NEED_NOTHING;
    return type == TYPE_F32 ? NEED_F32 : NEED_F64;
}

static enum alu_need need_of(const struct emitter *e, const struct op *op)
{
    return op->alu.need ? op->alu.need : scaling_need(e, op);
}

/* Of DPP, only a permutation of quads stays within a host vector. */
static bool is_lane_local(const struct inst *inst)
{
    return inst->form != FORM_DPP ||
           (inst->valu.dpp_control < DPP_ROW_SHL && !inst->sdst.kind &&
            (inst->valu.row_mask & inst->valu.bank_mask) == 0xf &&
            inst->src[valu_dpp_moves(inst, 1)].kind == OPERAND_VGPR && inst->dst.dwords == 1);
}

static bool has_plain_operands(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    for (uint32_t n = 0; n < VALU_SOURCES; n++) {
        if ((type_is_packed(info->src[n]) && !is_packed_math(info)) ||
            (info->src[n] == TYPE_MASK && inst->src[n].kind == OPERAND_VGPR))
            return false;
    }
    return !alu_reads_status(inst) && !(info->flags & OPCODE_READS_M0);
}

/* These are volatile assembly from their sources to their result: see IN_ORDER in util/vector.h. */
static bool is_opaque(const char *meaning)
{
    static const char *const names[] = {"v_add_f32", "v_sub_f32", "v_mul_f32", "v_mad_f32",
                                        "v_fma_f32", "v_add_f64", "v_mul_f64", "v_fma_f64"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(meaning, names[i]) == 0)
            return true;
    }
    return false;
}

/* LLVM rewrites arithmetic in C as if it rounded to nearest. */
static bool would_round_wrongly(const struct op *op, uint32_t mode)
{
    return alu_settings(mode, op->alu.need) & MODE_ROUND_F32 && !is_opaque(op->alu.forms->meaning);
}

static enum fit valu_fit(const struct emitter *e, const struct op *op)
{
    const uint32_t mode = e->segment.mode;

    if (!op->alu.forms || op->alu.leans || would_round_wrongly(op, mode) ||
        !is_lane_local(&op->inst) || !has_plain_operands(&op->inst) ||
        (scaling_need(e, op) &&
         alu_settings(mode, scaling_need(e, op)) != alu_settings(mode, need_of(e, op))))
        return FITS_NOWHERE;
    return segment_takes_vector_op(e, op, need_of(e, op)) ? FITS : FITS_NEXT_SEGMENT;
}

/* LLVM takes other floating-point arithmetic to be independent of the host's controls, and any NaN
 * to be as good as another. So it must not see where the operands come from, nor where the result
 * goes, nor that a comparison's operands are those of a later selection. */
static bool must_hide(const struct op *op, uint32_t n, bool hidden_already)
{
    if (!op->alu.need || is_opaque(op->alu.forms->meaning) ||
        !type_is_float(source_type(&op->inst, n)))
        return false;
    return !hidden_already || (op->inst.sdst.kind && n == 1);
}

static LLVMValueRef permute_quads(const struct emitter *e, LLVMValueRef vector, uint32_t control)
{
    LLVMValueRef order[WAVE_LANES];

    for (uint32_t lane = 0; lane < e->lanes; lane++)
        order[lane] = ir_i32(e, (lane & ~3u) + (control >> 2 * (lane % 4) & 3));
    return LLVMBuildShuffleVector(e->loop, vector, vector, LLVMConstVector(order, e->lanes), "");
}

/* The lanes whose DPP source is active. */
static LLVMValueRef finds_source(const struct emitter *e, const struct inst *inst, uint32_t k)
{
    return permute_quads(e, e->segment.active.vectors[k], inst->valu.dpp_control);
}

static LLVMValueRef convert(const struct emitter *e, LLVMBuilderRef at, const struct op *op,
                            enum operand_type type, struct selection selection, LLVMValueRef value)
{
    if (selection_changes(selection))
        value = library_call(e, at, "select",
                             VALUES(value, ir_i32(e, selection.left), ir_i32(e, selection.right),
                                    ir_i32(e, selection.keep), ir_i32(e, selection.flip)));
    if (!type_is_16bit(type))
        return value;
    return library_call(
        e, at, "widen",
        VALUES(value, ir_i32(e, type), ir_i32(e, half_mode_of(op, e->segment.mode))));
}

static struct slice read_word(struct emitter *e, const struct op *op, uint32_t n, uint32_t dword,
                              bool high_half)
{
    const struct inst *inst = &op->inst;
    const enum operand_type whole = source_type(inst, n);
    const enum operand_type type = type_is_packed(whole) ? half_of(whole) : whole;
    const struct selection selection = type_is_packed(whole) ? select_half(inst, n, high_half)
                                                             : select_dword(inst, n, type, dword);
    struct slice lanes = {0};

    if (inst->src[n].kind != OPERAND_VGPR) {
        LLVMValueRef scalar = LLVMBuildLShr(e->before, scalar_read(e, inst->src[n], whole),
                                            ir_i64(e, 32 * dword), "");
        LLVMValueRef value =
            convert(e, e->before, op, type, selection, ir_splat(e, e->before, scalar));
        if (must_hide(op, n, false))
            value = ir_opaque(e, e->before, value);
        foreach_vector_of_slice (k)
            lanes.vectors[k] = value;
        return lanes;
    }
    const struct vgpr_value *vgpr = vgpr_read(e, inst->src[n].value + dword);
    foreach_vector_of_slice (k) {
        LLVMValueRef value = vgpr->lanes.vectors[k];
        if (valu_dpp_moves(inst, n))
            value = LLVMBuildAnd(e->loop, finds_source(e, inst, k),
                                 permute_quads(e, value, inst->valu.dpp_control), "");
        value = convert(e, e->loop, op, type, selection, value);
        lanes.vectors[k] = must_hide(op, n, vgpr->is_opaque) ? ir_opaque(e, e->loop, value) : value;
    }
    return lanes;
}

static struct outcome apply_meaning(struct emitter *e, const struct op *op, bool high_half)
{
    struct slice words[VALU_SOURCES][2], mask = slice_of_zeros(e);
    struct outcome outcome = {0};

    for (uint32_t slot = 0; slot < VALU_SOURCES; slot++)
        words[slot][0] = words[slot][1] = slice_of_zeros(e);
    for (uint32_t n = 0; n < COUNT_OF(op->inst.src); n++) {
        const enum operand_type type = source_type(&op->inst, n);
        if (type == TYPE_MASK)
            mask = mask_read(e, op->inst.src[n]);
        for (uint32_t dword = 0; type != TYPE_MASK && type && dword < type_dwords(type); dword++)
            words[source_slot(op, n)][dword] = read_word(e, op, n, dword, high_half);
    }
    foreach_vector_of_slice (k) {
        LLVMValueRef result = library_call(
            e, e->loop, op->alu.forms->meaning,
            VALUES(words[0][0].vectors[k], words[0][1].vectors[k], words[1][0].vectors[k],
                   words[1][1].vectors[k], words[2][0].vectors[k], words[2][1].vectors[k],
                   mask.vectors[k], segment_first_lane(e, k), ir_i32(e, e->segment.mode),
                   ir_i32(e, op->alu.chip), ir_i32(e, op_clamps(op))));
        outcome.words[0].vectors[k] = ir_member(e->loop, result, RESULT_LOW);
        outcome.words[1].vectors[k] = ir_member(e->loop, result, RESULT_HIGH);
        outcome.mask.vectors[k] = ir_member(e->loop, result, RESULT_MASK);
    }
    return outcome;
}

/* omod, clamp and narrowing, for vector k. */
static void finish(const struct emitter *e, const struct op *op, struct outcome *outcome,
                   uint32_t k)
{
    const enum operand_type type = result_type(opcode_info(op->inst.opcode));
    const uint32_t mode = e->segment.mode;
    const bool is_modified = op->inst.valu.clamp || op->inst.valu.omod;
    LLVMValueRef *low = &outcome->words[0].vectors[k], *high = &outcome->words[1].vectors[k];
    LLVMValueRef factor = ir_i32(e, f32_bits(result_factor(op, type, mode)));
    LLVMValueRef clamp = ir_i32(e, op->inst.valu.clamp);

    if (type == TYPE_F16) {
        *low = library_call(e, e->loop, "finish_f16",
                            VALUES(*low, factor, clamp, ir_i32(e, half_mode_of(op, mode))));
    } else if (op_clamps(op) && type_is_16bit(type)) {
        *low = library_call(e, e->loop, "saturate", VALUES(*low, ir_i32(e, type)));
    } else if (is_modified && type == TYPE_F32) {
        *low = library_call(e, e->loop, "finish_f32", VALUES(*low, factor, clamp, ir_i32(e, mode)));
    } else if (is_modified && type == TYPE_F64) {
        LLVMValueRef both = library_call(e, e->loop, "finish_f64",
                                         VALUES(*low, *high, factor, clamp, ir_i32(e, mode)));
        *low = ir_member(e->loop, both, RESULT_LOW);
        *high = ir_member(e->loop, both, RESULT_HIGH);
    }
}

static struct outcome compute(struct emitter *e, const struct op *op, bool high_half)
{
    struct outcome outcome = apply_meaning(e, op, high_half);

    foreach_vector_of_slice (k)
        finish(e, op, &outcome, k);
    return outcome;
}

static struct slice place(const struct emitter *e, struct slice result, struct slice old,
                          struct placement placement)
{
    foreach_vector_of_slice (k)
        result.vectors[k] =
            library_call(e, e->loop, "place",
                         VALUES(result.vectors[k], old.vectors[k], ir_i32(e, placement.part),
                                ir_i32(e, placement.unused)));
    return result;
}

static void write_word(struct emitter *e, const struct op *op, uint32_t dword, struct slice result)
{
    const struct inst *inst = &op->inst;
    const struct placement placement = placement_of(op);
    const uint32_t number = inst->dst.value + dword;

    if (placement.part != PART_DWORD)
        result = place(e, result,
                       placement.unused == UNUSED_PRESERVE ? vgpr_read(e, number)->lanes
                                                           : slice_of_zeros(e),
                       placement);
    for (uint32_t k = 0; inst->form == FORM_DPP && !inst->valu.bound_ctrl && k < SLICE_VECTORS; k++)
        result.vectors[k] = library_call(e, e->loop, "merge",
                                         VALUES(finds_source(e, inst, k), result.vectors[k],
                                                vgpr_read(e, number)->lanes.vectors[k]));
    for (uint32_t k = 0; op->alu.need && !is_opaque(op->alu.forms->meaning) && k < SLICE_VECTORS;
         k++)
        result.vectors[k] = ir_opaque(e, e->loop, result.vectors[k]);
    vgpr_write(e, number, result, op->alu.need && !inst->valu.clamp);
}

static void write_mask(struct emitter *e, const struct op *op, struct slice lanes)
{
    for (uint32_t k = 0; op->alu.inverted && k < SLICE_VECTORS; k++)
        lanes.vectors[k] = LLVMBuildNot(e->loop, lanes.vectors[k], "");
    LLVMValueRef whole = mask_gather(e, lanes);
    sgpr_write(e, op->inst.sdst.value, 2, whole, true);
    e->segment.sgprs[op->inst.sdst.value].lanes = lanes;
    if (opcode_has(op->inst.opcode, OPCODE_WRITES_EXEC))
        sgpr_write(e, SGPR_EXEC, 2, whole, true);
}

static void valu_emit(struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    segment_enter_loop(e, op);
    if (need_of(e, op))
        e->segment.need = need_of(e, op);
    struct outcome outcome = compute(e, op, false);
    if (is_packed_math(info))
        outcome.words[0] = place(e, compute(e, op, true).words[0], outcome.words[0],
                                 (struct placement){PART_WORD1, UNUSED_PRESERVE});
    for (uint32_t dword = 0; info->dst && dword < type_dwords(info->dst); dword++)
        write_word(e, op, dword, outcome.words[dword]);
    if (info->sdst == TYPE_MASK)
        write_mask(e, op, outcome.mask);
}

const struct op_family valu_family = {valu_fit, valu_emit};

/* Attributes are in LDS. */
static enum fit interp_fit(const struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;

    if (opcode_info(inst->opcode)->format != FORMAT_VINTRP || inst->form != FORM_NATIVE)
        return FITS_NOWHERE;
    return segment_takes_vector_op(e, op, NEED_F32_FLUSHED) && !(e->segment.stored & SPACE_LDS)
               ? FITS
               : FITS_NEXT_SEGMENT;
}

static struct slice read_if_vgpr(struct emitter *e, struct operand operand)
{
    return operand.kind == OPERAND_VGPR ? vgpr_read(e, operand.value)->lanes : slice_of_zeros(e);
}

static void interp_emit(struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    struct slice result = {0};

    segment_enter_loop(e, op);
    e->segment.need = NEED_F32_FLUSHED;
    e->segment.loaded |= SPACE_LDS;
    const struct slice weights = read_if_vgpr(e, inst->src[0]),
                       sums = read_if_vgpr(e, inst->src[2]);
    LLVMValueRef records =
        library_call(e, e->before, "find_records",
                     VALUES(e->wave, sgpr_read(e, SGPR_M0, 1), ir_i32(e, inst->interp.attribute)));
    foreach_vector_of_slice (k)
        result.vectors[k] =
            library_call(e, e->loop, "interpolate",
                         VALUES(records, ir_i32(e, inst->opcode), ir_i32(e, inst->interp.parameter),
                                ir_i32(e, inst->interp.channel), weights.vectors[k],
                                sums.vectors[k], segment_first_lane(e, k)));
    vgpr_write(e, inst->dst.value, result, true);
}

const struct op_family interp_family = {interp_fit, interp_emit};
