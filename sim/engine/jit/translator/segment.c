/* A segment's frame, and its registers as LLVM values. */
#include "sim/engine/jit/translator/emitter.h"
#include "sim/exec/salu/operand.h"

/* With fewer vector ops, a test for an idle slice costs more than it saves. */
enum { OPS_WORTH_SKIPPING = 6 };

void segment_open(struct emitter *e, uint32_t mode)
{
    struct segment *segment = &e->segment;

    memset(segment, 0, sizeof *segment);
    segment->mode = mode;
    segment->guards = affine_builder_at(e, e->before);
    ir_continue_in(e->after, ir_block(e));
    segment->opening = LLVMGetInsertBlock(e->after);
    segment->first_before = ir_block(e);
    segment->first_after = ir_block(e);
    LLVMPositionBuilderAtEnd(e->before, segment->first_before);
    LLVMPositionBuilderAtEnd(e->after, segment->first_after);
}

static void start_loop(struct emitter *e)
{
    struct segment *segment = &e->segment;

    segment->header = ir_block(e);
    segment->first_loop = ir_block(e);
    LLVMPositionBuilderAtEnd(e->loop, segment->header);
    segment->first_item = segment->first_lane = LLVMBuildPhi(e->loop, e->i64, "");
    if (e->is_group)
        segment->first_lane =
            LLVMBuildURem(e->loop, segment->first_item, ir_i64(e, WAVE_LANES), "");
    LLVMPositionBuilderAtEnd(e->loop, segment->first_loop);
    segment->exec = sgpr_read(e, SGPR_EXEC, 2);
    segment->active = mask_read(e, EXEC_OPERAND);
}

void segment_enter_loop(struct emitter *e, const struct op *op)
{
    if (!e->segment.header)
        start_loop(e);
    e->segment.last_vector_op = op;
    e->segment.vector_ops++;
}

LLVMValueRef segment_first_lane(const struct emitter *e, uint32_t k)
{
    return LLVMBuildAdd(e->loop, e->segment.first_lane, ir_i64(e, k * e->lanes), "");
}

LLVMValueRef segment_first_item(const struct emitter *e, uint32_t k)
{
    return LLVMBuildAdd(e->loop, e->segment.first_item, ir_i64(e, k * e->lanes), "");
}

struct slice slice_of_zeros(const struct emitter *e)
{
    struct slice lanes = {0};

    foreach_vector_of_slice (k)
        lanes.vectors[k] = LLVMConstNull(e->vector);
    return lanes;
}

bool sgprs_are_late(const struct emitter *e, struct operand registers)
{
    bool late = false;

    for (uint32_t i = 0; registers.kind == OPERAND_SGPR && i < registers.dwords; i++)
        late |= e->segment.sgprs[registers.value + i].is_late;
    return late;
}

static bool is_mask_source(const struct inst *inst, struct operand read)
{
    bool as_mask = false, otherwise = false;

    for (size_t n = 0; n < COUNT_OF(inst->src); n++) {
        if (operands_overlap(inst->src[n], read))
            *(opcode_info(inst->opcode)->src[n] == TYPE_MASK ? &as_mask : &otherwise) = true;
    }
    return as_mask && !otherwise && !operands_overlap(read, EXEC_OPERAND);
}

static bool reads_are_at_hand(const struct emitter *e, const struct inst *inst,
                              const struct register_list *reads)
{
    foreach_register (read, reads) {
        if (is_mask_source(inst, *read) ? !mask_is_at_hand(e, *read) : sgprs_are_late(e, *read))
            return false;
    }
    return true;
}

bool segment_takes_vector_op(const struct emitter *e, const struct op *op, enum alu_need need)
{
    const struct segment *segment = &e->segment;
    const struct effects effects = inst_effects(&e->code->target, &op->inst);

    return !segment->has_changed_exec && reads_are_at_hand(e, &op->inst, &effects.reads) &&
           reads_are_at_hand(e, &op->inst, &effects.may_read) &&
           (!need || !segment->need ||
            alu_settings(segment->mode, need) == alu_settings(segment->mode, segment->need));
}

static LLVMBuilderRef scalar_builder(const struct emitter *e, bool late)
{
    return late ? e->after : e->before;
}

static void set_halves(struct emitter *e, uint32_t number, uint32_t dwords, LLVMValueRef value,
                       struct sgpr_value like)
{
    LLVMBuilderRef at = scalar_builder(e, like.is_late);

    for (uint32_t i = 0; i < dwords; i++) {
        like.value = ir_resize(at, i ? LLVMBuildLShr(at, value, ir_i64(e, 32), "") : value, e->i32);
        e->segment.sgprs[number + i] = like;
    }
}

static LLVMValueRef load_sgpr(const struct emitter *e, uint32_t number)
{
    if (number != SGPR_SCC)
        return ir_load(e, e->before, e->i32, e->sgprs, 4 * number);
    return ir_resize(e->before, ir_load(e, e->before, e->i8, e->wave, offsetof(struct wave, scc)),
                     e->i32);
}

LLVMValueRef sgpr_read(struct emitter *e, uint32_t number, uint32_t dwords)
{
    struct sgpr_value *sgprs = &e->segment.sgprs[number];

    if (dwords == 2 && !sgprs[0].value && !sgprs[1].value)
        set_halves(e, number, 2, ir_load(e, e->before, e->i64, e->sgprs, 4 * number),
                   (struct sgpr_value){0});
    for (uint32_t i = 0; i < dwords; i++) {
        if (!sgprs[i].value)
            sgprs[i].value = load_sgpr(e, number + i);
    }
    if (dwords == 1)
        return sgprs->value;

    LLVMBuilderRef at = scalar_builder(e, sgprs[0].is_late || sgprs[1].is_late);
    LLVMValueRef high = LLVMBuildShl(at, ir_resize(at, sgprs[1].value, e->i64), ir_i64(e, 32), "");
    return LLVMBuildOr(at, high, ir_resize(at, sgprs[0].value, e->i64), "");
}

void sgpr_write(struct emitter *e, uint32_t number, uint32_t dwords, LLVMValueRef value, bool late)
{
    if (e->is_group && !late && operands_overlap(sgpr_operand(number, dwords), EXEC_OPERAND)) {
        LLVMValueRef bits =
            ir_resize(e->before, value, LLVMIntTypeInContext(e->context, 32 * dwords));
        affine_guard(&e->segment.guards,
                     ir_resize(e->before, LLVMBuildNot(e->before, bits, ""), e->i64));
        return;
    }
    set_halves(e, number, dwords, value, (struct sgpr_value){.is_dirty = true, .is_late = late});
    if (number) {
        e->segment.sgprs[number - 1].lanes = (struct slice){0};
        e->segment.sgprs[number - 1].carry = NULL;
    }
    if (operands_overlap(sgpr_operand(number, dwords), EXEC_OPERAND))
        e->segment.has_changed_exec = e->segment.header;
}

LLVMValueRef scalar_read(struct emitter *e, struct operand operand, enum operand_type type)
{
    if (operand.kind != OPERAND_SGPR)
        return ir_i64(e, operand.kind ? alu_read_special(NULL, operand, type) : 0);
    operand.dwords = type_is_pair(type) ? 2 : 1;
    return ir_resize(scalar_builder(e, sgprs_are_late(e, operand)),
                     sgpr_read(e, operand.value, operand.dwords), e->i64);
}

bool mask_is_at_hand(const struct emitter *e, struct operand operand)
{
    return !sgprs_are_late(e, operand) || e->segment.sgprs[operand.value].lanes.vectors[0];
}

struct slice mask_read(struct emitter *e, struct operand operand)
{
    if (operand.kind == OPERAND_SGPR && e->segment.sgprs[operand.value].lanes.vectors[0])
        return e->segment.sgprs[operand.value].lanes;

    LLVMValueRef whole = scalar_read(e, operand, TYPE_MASK);
    struct slice lanes = {0};
    foreach_vector_of_slice (k) {
        LLVMValueRef shifted = LLVMBuildLShr(e->loop, whole, segment_first_lane(e, k), "");
        lanes.vectors[k] = library_call(e, e->loop, "mask_from_bits", VALUES(shifted));
    }
    if (operand.kind == OPERAND_SGPR)
        e->segment.sgprs[operand.value].lanes = lanes;
    return lanes;
}

/* The slice's lanes at their places in a whole mask. */
static LLVMValueRef mask_bits(const struct emitter *e, struct slice lanes)
{
    LLVMValueRef all = ir_i64(e, 0);

    foreach_vector_of_slice (k) {
        LLVMValueRef own = ir_resize(
            e->loop, library_call(e, e->loop, "mask_bits", VALUES(lanes.vectors[k])), e->i64);
        all =
            LLVMBuildOr(e->loop, LLVMBuildShl(e->loop, own, ir_i64(e, k * e->lanes), ""), all, "");
    }
    return LLVMBuildShl(e->loop, all, e->segment.first_lane, "");
}

LLVMValueRef mask_gather(struct emitter *e, struct slice lanes)
{
    LLVMValueRef variable = LLVMBuildAlloca(e->variables, e->i64, "");
    LLVMValueRef so_far = ir_load(e, e->loop, e->i64, variable, 0);

    ir_store(e, e->before, ir_i64(e, 0), variable, 0);
    ir_store(e, e->loop, LLVMBuildOr(e->loop, so_far, mask_bits(e, lanes), ""), variable, 0);
    return LLVMBuildAnd(e->after, ir_load(e, e->after, e->i64, variable, 0), e->segment.exec, "");
}

static LLVMValueRef slice_of_v0(const struct emitter *e)
{
    return LLVMBuildInBoundsGEP2(e->loop, e->i32, e->vgprs, VALUES(e->segment.first_lane), "");
}

static int64_t vector_offset(const struct emitter *e, uint32_t vgpr, uint32_t k)
{
    return vgpr * VGPR_BYTES + 4 * k * e->lanes;
}

struct slice vgpr_load(const struct emitter *e, uint32_t number)
{
    LLVMValueRef base = slice_of_v0(e);
    struct slice lanes = {0};

    foreach_vector_of_slice (k)
        lanes.vectors[k] = ir_load(e, e->loop, e->vector, base, vector_offset(e, number, k));
    return lanes;
}

static void vgpr_store(const struct emitter *e, uint32_t number, bool keeps_inactive)
{
    const struct slice old = keeps_inactive ? vgpr_load(e, number) : (struct slice){0};
    LLVMValueRef base = slice_of_v0(e);

    foreach_vector_of_slice (k) {
        const struct vgpr_value *vgpr = &e->segment.vgprs[number];
        LLVMValueRef value =
            vgpr->lanes.vectors[k] ? vgpr->lanes.vectors[k] : affine_vector(e, vgpr->affine, k);
        if (keeps_inactive)
            value = library_call(e, e->loop, "merge",
                                 VALUES(e->segment.active.vectors[k], value, old.vectors[k]));
        ir_store(e, e->loop, value, base, vector_offset(e, number, k));
    }
}

const struct vgpr_value *vgpr_read(struct emitter *e, uint32_t number)
{
    struct vgpr_value *vgpr = &e->segment.vgprs[number];

    if (vgpr->lanes.vectors[0])
        return vgpr;
    if (vgpr->affine.width)
        affine_refute(&e->segment.guards);
    vgpr->is_opaque = !vgpr->is_dirty;
    if (!vgpr->is_dirty)
        vgpr->lanes = vgpr_load(e, number);
    for (uint32_t k = 0; vgpr->is_dirty && k < SLICE_VECTORS; k++)
        vgpr->lanes.vectors[k] = affine_vector(e, vgpr->affine, k);
    return vgpr;
}

void vgpr_write(struct emitter *e, uint32_t number, struct slice lanes, bool is_opaque)
{
    e->segment.vgprs[number] = (struct vgpr_value){lanes, .is_dirty = true, .is_opaque = is_opaque};
}

static void store_operand(struct emitter *e, struct operand operand)
{
    struct segment *segment = &e->segment;

    for (uint32_t n = operand.value; n < operand.value + operand.dwords; n++) {
        if (operand.kind == OPERAND_VGPR && segment->vgprs[n].is_dirty)
            vgpr_store(e, n, true);
        else if (operand.kind == OPERAND_SGPR && segment->sgprs[n].is_dirty)
            ir_store(e, e->loop, segment->sgprs[n].value, e->sgprs, 4 * n);
        else if (operand.kind == OPERAND_SGPR)
            add_registers(&segment->read_by_handlers, n, 1);
    }
}

void segment_run_handler(struct emitter *e, const struct op *op)
{
    const struct effects effects = inst_effects(&e->code->target, &op->inst);

    foreach_register (read, &effects.reads) {
        if (!operands_overlap(*read, EXEC_OPERAND))
            store_operand(e, *read);
    }
    foreach_register (read, &effects.may_read)
        store_operand(e, *read);
    ir_call_runtime(e, e->loop, offsetof(struct jit_runtime, run_lanes),
                    VALUES(e->wave, ir_op(e, e->loop, op), mask_bits(e, e->segment.active)));
    e->segment.may_fault = true;
}

static const struct live_registers *live_after(const struct emitter *e, const struct op *op)
{
    return &e->facts[op - e->code->ops].live_after;
}

static void store_vgprs(const struct emitter *e)
{
    const struct live_registers *live = live_after(e, e->segment.last_vector_op);

    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++) {
        const bool in_any_lane = has_register(&live->in_any_lane, n);
        if (e->segment.vgprs[n].is_dirty &&
            (in_any_lane || has_register(&live->in_active_lanes, n)))
            vgpr_store(e, n, in_any_lane);
    }
}

static bool must_store_sgpr(const struct emitter *e, uint32_t number)
{
    return e->segment.sgprs[number].is_dirty &&
           has_register(&live_after(e, e->segment.last_op)->sgprs, number);
}

/* A pair is stored whole, or the host could not forward it to a load of 64 bits. */
static void store_sgprs(struct emitter *e)
{
    for (uint32_t n = 0; n < SGPR_HARDWARE_COUNT; n++) {
        if (!must_store_sgpr(e, n))
            continue;
        if (n == SGPR_SCC) {
            ir_store(e, e->after, ir_resize(e->after, sgpr_read(e, n, 1), e->i8), e->wave,
                     offsetof(struct wave, scc));
            continue;
        }
        const uint32_t dwords = n % 2 == 0 && n != SGPR_M0 && must_store_sgpr(e, n + 1) ? 2 : 1;
        ir_store(e, e->after, sgpr_read(e, n, dwords), e->sgprs, 4 * n);
        n += dwords - 1;
    }
}

static void close_loop(struct emitter *e)
{
    const struct segment *segment = &e->segment;
    LLVMBasicBlockRef latch = ir_block(e), entry = LLVMGetInsertBlock(e->before);

    if (!e->is_group)
        store_vgprs(e);
    LLVMBuildBr(e->before, segment->header);
    ir_continue_in(e->loop, latch);
    LLVMValueRef next = segment_first_item(e, SLICE_VECTORS);
    LLVMAddIncoming(segment->first_item, (LLVMValueRef[]){ir_i64(e, 0), next},
                    (LLVMBasicBlockRef[]){entry, latch}, 2);
    LLVMBuildCondBr(e->loop,
                    LLVMBuildICmp(e->loop, LLVMIntNE, next,
                                  ir_i64(e, segment->guards.row_lanes * segment->guards.rows), ""),
                    segment->header, segment->first_after);

    LLVMPositionBuilderAtEnd(e->loop, segment->header);
    if (e->is_group || segment->vector_ops < OPS_WORTH_SKIPPING) {
        LLVMBuildBr(e->loop, segment->first_loop);
        return;
    }
    LLVMValueRef lanes =
        ir_resize(e->loop, LLVMBuildLShr(e->loop, segment->exec, segment->first_lane, ""),
                  LLVMIntTypeInContext(e->context, SLICE_VECTORS * e->lanes));
    LLVMBuildCondBr(e->loop, LLVMBuildIsNotNull(e->loop, lanes, ""), segment->first_loop, latch);
}

static void fill_opening(struct emitter *e)
{
    const struct segment *segment = &e->segment;
    LLVMBuilderRef at = e->before;

    LLVMPositionBuilderAtEnd(at, segment->opening);
    if (segment->need) {
        LLVMValueRef met = ir_load(e, at, e->i8, e->wave, offsetof(struct wave, alu.met));
        LLVMValueRef bit =
            LLVMBuildAnd(at, met, LLVMConstInt(e->i8, 1 << segment->need, false), "");
        LLVMBasicBlockRef ready = ir_rarely(e, at, LLVMBuildIsNull(at, bit, ""));
        ir_call_runtime(e, at, offsetof(struct jit_runtime, need),
                        VALUES(e->wave, ir_i32(e, segment->need)));
        ir_continue_in(at, ready);
    }
    LLVMBuildBr(at, segment->first_before);
}

/* A scalar load's handler may have counted or faulted, and will do so again. */
static void fall_back(struct emitter *e)
{
    const struct segment *segment = &e->segment;
    LLVMBuilderRef at = e->before;
    LLVMValueRef fallback =
        ir_load(e, at, e->pointer, e->own_code, offsetof(struct code, fallback));

    if (segment->out_of_range) {
        ir_store(e, at, segment->out_of_range, e->wave, offsetof(struct wave, out_of_range));
        ir_store(e, at, ir_i32(e, WAVE_RUNNING), e->wave, offsetof(struct wave, state));
    }
    ir_count(e, at, segment->uncounted);
    LLVMBuildRet(at, LLVMBuildCall2(at, e->handler, fallback,
                                    VALUES(e->wave, ir_op(e, at, segment->first_op)), ""));
    e->has_guards = true;
}

static void check_guards(struct emitter *e)
{
    LLVMBasicBlockRef holds =
        ir_rarely(e, e->before, LLVMBuildIsNotNull(e->before, e->segment.guards.failures, ""));

    if (e->is_group)
        LLVMBuildRet(e->before, e->ops);
    else
        fall_back(e);
    LLVMPositionBuilderAtEnd(e->before, holds);
}

void segment_close(struct emitter *e)
{
    const struct segment *segment = &e->segment;

    if (segment->last_op)
        store_sgprs(e);
    carried_keep(e);
    if (segment->differences)
        affine_guard(&e->segment.guards,
                     library_call(e, e->before, "any_differences", VALUES(segment->differences)));
    if (segment->guards.failures)
        check_guards(e);
    if (segment->header)
        close_loop(e);
    else
        LLVMBuildBr(e->before, segment->first_after);
    fill_opening(e);
    if (segment->may_fault) {
        LLVMValueRef state = ir_load(e, e->after, e->i32, e->wave, offsetof(struct wave, state));
        LLVMBasicBlockRef running = ir_rarely(
            e, e->after, LLVMBuildICmp(e->after, LLVMIntEQ, state, ir_i32(e, WAVE_FAULTED), ""));
        LLVMBuildRet(e->after, LLVMConstNull(e->pointer));
        LLVMPositionBuilderAtEnd(e->after, running);
    }
}
