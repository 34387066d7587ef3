/* A short kernel as one segment whose loop goes over a whole workgroup, so that its scalar work and
 * its guards are done once, and only its first wave is started.
 *
 * That takes code with no loop, barrier or LDS, whose accesses are all blocks. The guards then say
 * that no branch is taken, that EXEC stays full, and that no work-item can see another's store. */
#include "sim/engine/fast/chain.h"
#include "sim/engine/jit/translator/emitter.h"

enum { MAX_GROUP_OPS = 1024 }; /* beyond that, the start of a wave no longer matters */

const struct op *group_path_next(const struct op *op)
{
    const struct cfg_edges edges = cfg_successors(op);
    return op->inst.opcode == OP_s_branch ? edges.branch : edges.next;
}

static bool is_short_and_straight(const struct code *code)
{
    uint32_t count = 0;

    for (const struct op *op = code->ops; op && count++ < MAX_GROUP_OPS; op = group_path_next(op)) {
        if (op->inst.opcode == OP_s_endpgm)
            return true;
        if (op->inst.opcode == OP_s_barrier || opcode_info(op->inst.opcode)->format == FORMAT_DS ||
            (op->branch_target && op->branch_target <= op))
            return false;
    }
    return false;
}

void group_note_reach(struct emitter *e, struct reach reach)
{
    array_push(e->arena, &e->reaches, reach);
}

static LLVMValueRef at_most(const struct emitter *e, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(e->before, LLVMIntULE, a, b, "");
}

static LLVMValueRef plus(const struct emitter *e, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildAdd(e->before, a, b, "");
}

/* Whether they are fields of the same records, one for each work-item. */
static LLVMValueRef are_interleaved(const struct emitter *e, const struct reach *a,
                                    const struct reach *b)
{
    const struct affine_builder *guards = &e->segment.guards;
    LLVMBuilderRef at = e->before;
    LLVMValueRef stride = a->places.steps[ALONG_ROW];
    LLVMValueRef row =
        LLVMBuildMul(at, stride, ir_i64(e, guards->rows > 1 ? guards->row_lanes : 0), "");
    LLVMValueRef holds = at_most(e, row, a->places.steps[DOWN_ROWS]);
    const struct reach *const pair[] = {a, b};

    for (uint32_t axis = 0; axis < WAVE_AXES; axis++)
        holds = LLVMBuildAnd(
            at, holds,
            LLVMBuildICmp(at, LLVMIntEQ, a->places.steps[axis], b->places.steps[axis], ""), "");
    for (uint32_t n = 0; n < 4; n++) { /* each ends within a stride of each one's start */
        LLVMValueRef end = plus(e, pair[n / 2]->places.base, ir_i64(e, pair[n / 2]->bytes));
        holds =
            LLVMBuildAnd(at, holds, at_most(e, end, plus(e, pair[n % 2]->places.base, stride)), "");
    }
    return holds;
}

static LLVMValueRef ends_before(const struct emitter *e, const struct reach *a,
                                const struct reach *b)
{
    LLVMValueRef last = plus(e, a->places.base, affine_spread(&e->segment.guards, a->places));
    return at_most(e, plus(e, last, ir_i64(e, a->bytes)), b->places.base);
}

static void guard_against_overlaps(struct emitter *e)
{
    LLVMBuilderRef at = e->before;

    array_foreach (a, &e->reaches) {
        for (const struct reach *b = e->reaches.items; b < a; b++) {
            if (!a->stores && !b->stores)
                continue;
            LLVMValueRef apart = LLVMBuildOr(at, ends_before(e, a, b), ends_before(e, b, a), "");
            LLVMValueRef is_safe = LLVMBuildOr(at, apart, are_interleaved(e, a, b), "");
            affine_guard(&e->segment.guards, ir_resize(at, LLVMBuildNot(at, is_safe, ""), e->i64));
        }
    }
}

static void start_registers(struct emitter *e)
{
    struct segment *segment = &e->segment;

    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++)
        segment->vgprs[n] =
            (struct vgpr_value){.affine = affine_local_id(e, n, ir_i32(e, 0)), .is_dirty = true};
    segment->sgprs[SGPR_EXEC].value = segment->sgprs[SGPR_EXEC + 1].value = ir_i32(e, UINT32_MAX);
    foreach_vector_of_slice (k)
        segment->sgprs[SGPR_EXEC].lanes.vectors[k] = LLVMConstAllOnes(e->vector);
}

static bool emit_op(struct emitter *e, const struct op *op)
{
    const struct effects effects = inst_effects(&e->code->target, &op->inst);
    enum fit fit = FITS_NOWHERE;
    const struct op_family *family = family_of(e, op, &fit);

    if (family && family != &memory_family && fit == FITS) {
        family->emit(e, op);
        return true;
    }
    foreach_register (read, &effects.reads) {
        if (sgprs_are_late(e, *read))
            return false;
    }
    LLVMValueRef taken = branch_condition(e, e->before, op);
    if (taken && op->inst.opcode != OP_s_branch)
        affine_guard(&e->segment.guards, ir_resize(e->before, taken, e->i64));
    return taken || op_only_waits(op);
}

static bool emit_path(struct emitter *e)
{
    enum { MAX_OVERLAP_GUARDS = 256 };
    uint32_t stores = 0;

    segment_open(e, e->request->mode);
    start_registers(e);
    e->uncounted = 1;
    for (const struct op *op = e->code->ops; op->inst.opcode != OP_s_endpgm;
         op = group_path_next(op)) {
        if (!emit_op(e, op))
            return false;
        e->uncounted++;
    }
    array_foreach (reach, &e->reaches)
        stores += reach->stores;
    if (!stores || stores * e->reaches.count > MAX_OVERLAP_GUARDS)
        return false;
    guard_against_overlaps(e);
    if (e->segment.guards.is_refuted)
        return false;
    segment_close(e);
    ir_count(e, e->after, e->uncounted);
    LLVMBuildRet(e->after, LLVMConstNull(e->pointer));
    return true;
}

void emit_group_function(struct emitter *e)
{
    if (!e->request->shape.size[0] || e->request->has_stretches || e->request->is_general ||
        e->code->use != CODE_LAUNCHED || e->code->has_exits || !is_short_and_straight(e->code))
        return;
    e->is_group = true;
    e->strides = strides_predict(e->arena, e);
    function_begin(e, GROUP_FUNCTION_SYMBOL);
    LLVMBasicBlockRef expected = ir_rarely(e, e->after, has_other_mode(e, e->request->mode));
    LLVMBuildRet(e->after, e->ops);
    LLVMPositionBuilderAtEnd(e->after, expected);
    if (!emit_path(e))
        LLVMDeleteFunction(e->function);
}
