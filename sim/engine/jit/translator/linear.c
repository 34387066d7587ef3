/* Vector ops on affine values, which run before the loop as scalar arithmetic. */
#include "sim/engine/jit/translator/emitter.h"

struct affine_builder affine_builder_at(const struct emitter *e, LLVMBuilderRef at)
{
    const struct grid_shape *shape = &e->request->shape;
    const uint32_t row_lanes = shape->row_lanes ? shape->row_lanes : WAVE_LANES;

    if (e->is_group)
        return (struct affine_builder){at, e->i32, e->i64, shape->size[0], shape->size[1]};
    return (struct affine_builder){at, e->i32, e->i64, row_lanes, WAVE_LANES / row_lanes};
}

struct affine affine_local_id(const struct emitter *e, uint32_t vgpr, LLVMValueRef first)
{
    const struct grid_shape *shape = &e->request->shape;
    struct affine id = affine_uniform(first);

    if (vgpr >= shape->id_vgprs || !(e->is_group || shape->row_lanes))
        return e->is_group ? id : (struct affine){0};
    if (vgpr == ALONG_ROW || (vgpr == DOWN_ROWS && affine_builder_at(e, NULL).rows > 1))
        id.steps[vgpr] = ir_i32(e, 1);
    return id;
}

bool carry_is_live(const struct emitter *e, const struct op *op)
{
    const struct register_bits *live = &e->facts[op - e->code->ops].live_after.sgprs;
    const struct operand carry = op->inst.sdst;

    return carry.kind == OPERAND_SGPR &&
           (has_register(live, carry.value) || has_register(live, carry.value + 1));
}

bool affine_is_at_hand(const struct emitter *e, struct operand operand)
{
    for (uint32_t i = 0; operand.kind == OPERAND_VGPR && i < operand.dwords; i++) {
        const struct vgpr_value *vgpr = &e->segment.vgprs[operand.value + i];
        if (vgpr->is_dirty && !vgpr->affine.base)
            return false;
    }
    return !sgprs_are_late(e, operand);
}

/* A constant is worth more than the value that equals it. */
static LLVMValueRef as_predicted(struct emitter *e, LLVMValueRef value, LLVMValueRef predicted)
{
    if (LLVMIsPoison(predicted))
        return value;
    affine_guard(&e->segment.guards,
                 ir_resize(e->before, LLVMBuildXor(e->before, value, predicted, ""), e->i64));
    return predicted;
}

static LLVMValueRef load_lane(const struct emitter *e, LLVMValueRef row, LLVMValueRef lane)
{
    lane = LLVMBuildAnd(e->before, lane, ir_i64(e, WAVE_LANES - 1), "");
    return ir_load(e, e->before, e->i32,
                   LLVMBuildInBoundsGEP2(e->before, e->i32, row, VALUES(lane), ""), 0);
}

/* What is not predicted comes from the first active lane and its neighbours. */
struct affine affine_measure(const struct emitter *e, uint32_t number, struct affine value,
                             LLVMValueRef *differences)
{
    const struct affine_builder *b = &e->segment.guards;
    LLVMBuilderRef at = e->before;
    LLVMValueRef row = ir_offset(e, at, e->vgprs, number * VGPR_BYTES);
    LLVMValueRef lead = library_call(e, at, "lead_lane", VALUES(e->segment.exec));
    LLVMValueRef in_lead = load_lane(e, row, lead);

    for (uint32_t axis = 0; axis < WAVE_AXES; axis++) {
        LLVMValueRef next = LLVMBuildAdd(at, lead, ir_i64(e, axis ? b->row_lanes : 1), "");
        if (LLVMIsPoison(value.steps[axis]))
            value.steps[axis] = LLVMBuildSub(at, load_lane(e, row, next), in_lead, "");
    }
    if (LLVMIsPoison(value.base)) {
        value.base = ir_i32(e, 0);
        value.base = LLVMBuildSub(at, in_lead, affine_in_lane(b, at, value, lead), "");
    }
    *differences =
        library_call(e, at, "differences",
                     VALUES(row, e->segment.exec, value.base, value.steps[ALONG_ROW],
                            value.steps[DOWN_ROWS], ir_i32(e, lowest_bit(b->row_lanes))));
    return value;
}

struct affine affine_read(struct emitter *e, uint32_t number, struct affine predicted)
{
    struct affine *value = &e->segment.vgprs[number].affine;

    if (!value->base)
        *value = carried_or_measured(e, number, predicted);
    if (value->width && !predicted.width)
        affine_refute(&e->segment.guards);
    value->base = as_predicted(e, value->base, predicted.base);
    for (uint32_t axis = 0; axis < WAVE_AXES; axis++)
        value->steps[axis] = as_predicted(e, value->steps[axis], predicted.steps[axis]);
    return *value;
}

LLVMValueRef affine_distances(const struct emitter *e, struct affine value)
{
    const uint32_t row_lanes = e->segment.guards.row_lanes;
    LLVMValueRef distances = LLVMConstNull(e->vector), places[WAVE_LANES];

    for (uint32_t axis = 0; axis < (row_lanes < e->lanes ? WAVE_AXES : 1); axis++) {
        for (uint32_t lane = 0; lane < e->lanes; lane++)
            places[lane] = ir_i32(e, axis ? lane / row_lanes : lane % row_lanes);
        LLVMValueRef own = LLVMBuildMul(e->before, ir_splat(e, e->before, value.steps[axis]),
                                        LLVMConstVector(places, e->lanes), "");
        distances = LLVMBuildAdd(e->before, own, distances, "");
    }
    return distances;
}

LLVMValueRef affine_vector(const struct emitter *e, struct affine value, uint32_t k)
{
    if (affine_is_uniform(value))
        return ir_splat(e, e->before, value.base);
    LLVMValueRef first =
        affine_in_lane(&e->segment.guards, e->loop, value, segment_first_item(e, k));
    return LLVMBuildAdd(e->loop, ir_splat(e, e->loop, first), affine_distances(e, value), "");
}

static enum fit linear_fit(const struct emitter *e, const struct op *op)
{
    bool fits = segment_takes_vector_op(e, op, NEED_NOTHING);

    if (!e->strides[op - e->code->ops].is_affine || !affine_has_rule(op))
        return FITS_NOWHERE;
    for (uint32_t n = 0; n < VALU_SOURCES; n++)
        fits &= affine_is_at_hand(e, op->inst.src[n]);
    return fits ? FITS : FITS_NEXT_SEGMENT;
}

static struct affine read_carry(struct emitter *e, struct operand mask)
{
    LLVMBuilderRef at = e->before;
    LLVMValueRef set = LLVMBuildAnd(at, scalar_read(e, mask, TYPE_MASK), e->segment.exec, "");
    LLVMValueRef is_set = LLVMBuildIsNotNull(at, set, "");

    affine_guard(&e->segment.guards,
                 LLVMBuildSelect(at, is_set, LLVMBuildXor(at, set, e->segment.exec, ""), set, ""));
    return affine_uniform(ir_resize(at, is_set, e->i32));
}

static struct affine read_word(struct emitter *e, const struct op *op, uint32_t n, uint32_t dword,
                               struct affine predicted)
{
    const struct operand source = op->inst.src[n];
    const enum operand_type type = source_type(&op->inst, n);

    if (type == TYPE_MASK) {
        LLVMValueRef carry = e->segment.sgprs[source.value].carry;
        return carry ? affine_uniform(carry) : read_carry(e, source);
    }
    if (source.kind == OPERAND_VGPR)
        return affine_read(e, source.value + dword, predicted);
    if (source.kind != OPERAND_SGPR)
        return predicted;
    return affine_uniform(as_predicted(e, sgpr_read(e, source.value + dword, 1), predicted.base));
}

static void write_carry(struct emitter *e, struct operand mask, LLVMValueRef carry)
{
    LLVMValueRef all = LLVMBuildNeg(e->before, ir_resize(e->before, carry, e->i64), "");

    sgpr_write(e, mask.value, 2, LLVMBuildAnd(e->before, all, e->segment.exec, ""), false);
    e->segment.sgprs[mask.value].carry = carry;
}

static void linear_emit(struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    struct affine_sources sources = e->strides[op - e->code->ops].sources;

    segment_enter_loop(e, op);
    for (uint32_t n = 0; n < VALU_SOURCES; n++) {
        struct affine *words = sources.words[source_slot(op, n)];
        for (uint32_t dword = 0; dword < affine_dwords(source_type(inst, n)); dword++)
            words[dword] = read_word(e, op, n, dword, words[dword]);
    }
    const struct affine_results results =
        affine_apply(&e->segment.guards, op, &sources, carry_is_live(e, op));
    if (results.words->width && !e->is_group)
        affine_refute(&e->segment.guards);
    for (uint32_t i = 0; i < inst->dst.dwords; i++)
        e->segment.vgprs[inst->dst.value + i] =
            (struct vgpr_value){.affine = results.words[i], .is_dirty = true};
    if (results.carry.base)
        write_carry(e, inst->sdst, results.carry.base);
}

const struct op_family linear_family = {linear_fit, linear_emit};
