/* Scalar arithmetic and scalar loads. */
#include "sim/engine/jit/translator/emitter.h"
#include "sim/exec/salu/operand.h"

enum { RESULT_DST, RESULT_EXEC, RESULT_SCC };

static enum fit salu_fit(const struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    return format_is_salu(info->format) && library_has(e, info->name) &&
                   !alu_reads_status(&op->inst)
               ? FITS
               : FITS_NOWHERE;
}

static bool reads_late(const struct emitter *e, const struct inst *inst)
{
    const struct effects effects = inst_effects(&e->code->target, inst);
    bool late = false;

    foreach_register (read, &effects.reads)
        late |= sgprs_are_late(e, *read);
    foreach_register (read, &effects.may_read)
        late |= sgprs_are_late(e, *read);
    return late;
}

static bool is_bitwise(enum opcode opcode)
{
    return opcode == OP_s_mov_b64 || opcode == OP_s_not_b64 || opcode == OP_s_and_b64 ||
           opcode == OP_s_or_b64 || opcode == OP_s_xor_b64 || opcode == OP_s_andn2_b64 ||
           opcode == OP_s_orn2_b64 || opcode == OP_s_nand_b64 || opcode == OP_s_nor_b64 ||
           opcode == OP_s_xnor_b64;
}

/* A bitwise op on masks is repeated for the slice, in case a vector op wants its result. */
static struct slice combine_masks(struct emitter *e, const struct inst *inst)
{
    LLVMValueRef zero = ir_i64(e, 0);
    struct slice lanes = {0};

    if (!is_bitwise(inst->opcode) || !mask_is_at_hand(e, inst->src[0]) ||
        !mask_is_at_hand(e, inst->src[1]))
        return lanes;
    const struct slice a = mask_read(e, inst->src[0]), b = mask_read(e, inst->src[1]);
    LLVMValueRef table = library_call(e, e->loop, opcode_info(inst->opcode)->name,
                                      VALUES(ir_i64(e, 0xc), ir_i64(e, 0xa), zero, zero, zero));
    foreach_vector_of_slice (k)
        lanes.vectors[k] =
            library_call(e, e->loop, "combine_masks",
                         VALUES(ir_member(e->loop, table, RESULT_DST), a.vectors[k], b.vectors[k]));
    return lanes;
}

/* The handler's operands have a SOPK immediate in its place already. */
static LLVMValueRef read_source(struct emitter *e, const struct op *op, uint32_t slot)
{
    const struct operand source = op->inst.src[slot];

    if (source.kind == OPERAND_SGPR)
        return scalar_read(e, source, opcode_info(op->inst.opcode)->src[slot]);
    return ir_i64(e, op->alu.low[slot].flip | (uint64_t)op->alu.high[slot].flip << 32);
}

static LLVMValueRef read_if_used(struct emitter *e, const struct inst *inst, struct operand operand)
{
    return inst_reads(&e->code->target, inst, operand) ? sgpr_read(e, operand.value, operand.dwords)
                                                       : ir_i64(e, 0);
}

static void salu_emit(struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    const bool late = reads_late(e, inst);
    const struct slice lanes = late ? combine_masks(e, inst) : (struct slice){0};
    LLVMBuilderRef at = late ? e->after : e->before;
    LLVMValueRef result = library_call(
        e, at, info->name,
        VALUES(read_source(e, op, 0), read_source(e, op, 1),
               info->flags & OPCODE_KEEPS_DST ? read_if_used(e, inst, inst->dst) : ir_i64(e, 0),
               info->flags & OPCODE_WRITES_EXEC ? read_if_used(e, inst, EXEC_OPERAND)
                                                : ir_i64(e, 0),
               read_if_used(e, inst, SCC_OPERAND)));

    if (inst->dst.kind == OPERAND_SGPR) {
        sgpr_write(e, inst->dst.value, inst->dst.dwords, ir_member(at, result, RESULT_DST), late);
        e->segment.sgprs[inst->dst.value].lanes = lanes;
    }
    if (info->flags & OPCODE_WRITES_EXEC)
        sgpr_write(e, SGPR_EXEC, 2, ir_member(at, result, RESULT_EXEC), late);
    if (info->flags & OPCODE_WRITES_SCC)
        sgpr_write(e, SGPR_SCC, 1, ir_member(at, result, RESULT_SCC), late);
}

const struct op_family salu_family = {salu_fit, salu_emit};

/* The load moves ahead of the loop, which it cannot do past a store. */
static enum fit smem_fit(const struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (info->format != FORMAT_SMEM || !(info->flags & OPCODE_LOAD) || inst->memory.glc ||
        info->access & ~ACCESS_BUFFER || inst_writes_exec(inst) ||
        inst_reads(&e->code->target, inst, EXEC_OPERAND))
        return FITS_NOWHERE;
    return reads_late(e, inst) || (e->segment.stored & SPACE_GLOBAL && !e->is_group)
               ? FITS_NEXT_SEGMENT
               : FITS;
}

/* These two return where the dwords are. */
static LLVMValueRef load_by_handler(struct emitter *e, const struct op *op,
                                    const LLVMValueRef operands[SCALAR_LOAD_OPERANDS],
                                    LLVMValueRef is_missed, LLVMValueRef on_host)
{
    LLVMBuilderRef at = e->before;

    if (!e->segment.out_of_range)
        e->segment.out_of_range =
            ir_load(e, at, e->i64, e->wave, offsetof(struct wave, out_of_range));
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(at), NULL};
    LLVMBasicBlockRef join = ir_rarely(e, at, is_missed);
    LLVMValueRef row = ir_offset(e, at, e->vgprs, -VGPR_BYTES);
    for (uint32_t n = 0; n < SCALAR_LOAD_OPERANDS; n++)
        ir_store(e, at, operands[n], row, 4 * n);
    ir_call_runtime(e, at, offsetof(struct jit_runtime, load_scalars),
                    VALUES(e->wave, ir_op(e, at, op), row));
    e->segment.may_fault = true;
    from[1] = LLVMGetInsertBlock(at);
    ir_continue_in(at, join);
    LLVMValueRef bytes = LLVMBuildPhi(at, e->pointer, "");
    LLVMAddIncoming(bytes, (LLVMValueRef[]){on_host, row}, from, 2);
    return bytes;
}

/* After a miss, any bytes will do. The waves that then run find the allocation. */
static LLVMValueRef load_for_group(struct emitter *e, const struct op *op, LLVMValueRef is_missed,
                                   LLVMValueRef on_host)
{
    affine_guard(&e->segment.guards, ir_resize(e->before, is_missed, e->i64));
    group_note_reach(
        e, (struct reach){affine_uniform(LLVMBuildPtrToInt(e->before, on_host, e->i64, "")),
                          4u * op->inst.dst.dwords});
    return LLVMBuildSelect(e->before, is_missed, e->sgprs, on_host, "");
}

static LLVMValueRef sgpr_or_zero(struct emitter *e, struct operand operand, uint32_t n)
{
    return operand.kind == OPERAND_SGPR && n < operand.dwords ? sgpr_read(e, operand.value + n, 1)
                                                              : ir_i32(e, 0);
}

static void smem_emit(struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct operand dst = inst->dst;
    LLVMBuilderRef at = e->before;
    LLVMValueRef operands[SCALAR_LOAD_OPERANDS];

    for (uint32_t n = 0; n < SCALAR_LOAD_OPERANDS; n++)
        operands[n] = sgpr_or_zero(e, inst->src[n / 4], n % 4);
    LLVMValueRef found =
        library_call(e, at, "scalar_bytes",
                     VALUES(ir_recent(e, at, op), ir_i32(e, e->code->target.gfx),
                            ir_i32(e, opcode_info(inst->opcode)->access), ir_i32(e, dst.dwords),
                            operands[0], operands[1], operands[2], operands[3], operands[4],
                            ir_i64(e, (uint64_t)inst->memory.offset)));
    LLVMValueRef is_missed = LLVMBuildIsNotNull(at, ir_member(at, found, 1), "");
    LLVMValueRef on_host = ir_member(at, found, 0);
    LLVMValueRef bytes = e->is_group ? load_for_group(e, op, is_missed, on_host)
                                     : load_by_handler(e, op, operands, is_missed, on_host);
    for (uint32_t n = 0; n < dst.dwords; n += 2) {
        const uint32_t dwords = MIN(dst.dwords, 2);
        sgpr_write(e, dst.value + n, dwords,
                   ir_load(e, at, dwords == 2 ? e->i64 : e->i32, bytes, 4 * n), false);
    }
}

const struct op_family smem_family = {smem_fit, smem_emit};
