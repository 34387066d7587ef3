#include "sim/engine/jit/translator/strides.h"

#include "sim/engine/jit/translator/access.h"

/* What is expected of the registers at some place. */
struct expectation {
    struct affine vgprs[VGPR_HARDWARE_COUNT];
    LLVMValueRef sgprs[SGPR_HARDWARE_COUNT];
    struct register_bits carries; /* SGPRs that start a mask which is EXEC or 0 */
    /* VGPRs written since EXEC was last saved, whose other lanes hold something else. */
    struct register_bits partial;
};

struct analysis {
    const struct emitter *e;
    struct arena *arena;
    struct affine_builder builder;
    LLVMValueRef unknown;
    struct stride_facts *facts;
    struct expectation **at_blocks; /* by op */
    bool *is_stale;
};

static struct affine expected_word(const struct analysis *a, const struct expectation *state,
                                   struct operand source, enum operand_type type, uint32_t dword)
{
    if (type == TYPE_MASK)
        return source.kind == OPERAND_SGPR && has_register(&state->carries, source.value)
                   ? affine_uniform(a->unknown)
                   : (struct affine){0};
    if (source.kind == OPERAND_VGPR)
        return state->vgprs[source.value + dword];
    return affine_uniform(
        source.kind == OPERAND_SGPR
            ? state->sgprs[source.value + dword]
            : ir_i32(a->e, (uint32_t)(alu_read_special(NULL, source, type) >> 32 * dword)));
}

/* Only a workgroup needs those of affine values to be scalar. */
static bool is_comparison(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format == FORMAT_VOPC;
}

static bool predict_alu(struct analysis *a, const struct expectation *state, const struct op *op,
                        struct affine_sources *sources, struct affine_results *results)
{
    for (uint32_t n = 0; n < VALU_SOURCES; n++) {
        const enum operand_type type = source_type(&op->inst, n);
        for (uint32_t dword = 0; dword < affine_dwords(type); dword++) {
            struct affine *word = &sources->words[source_slot(op, n)][dword];
            *word = expected_word(a, state, op->inst.src[n], type, dword);
            if (!word->base)
                return false;
        }
    }
    if (is_comparison(&op->inst) && !a->e->is_group)
        return false;
    a->builder.is_refuted = false;
    *results = affine_apply(&a->builder, op, sources, carry_is_live(a->e, op));
    return !a->builder.is_refuted && (a->e->is_group || !results->words->width);
}

static bool predict_access(struct analysis *a, const struct expectation *state, const struct op *op,
                           struct affine *words)
{
    const struct operand address = op->inst.src[0];

    for (uint32_t dword = 0; dword < 2; dword++) {
        words[dword] = address.kind == OPERAND_VGPR && dword < address.dwords
                           ? state->vgprs[address.value + dword]
                           : affine_uniform(ir_i32(a->e, 0));
        if (!words[dword].base || words[dword].width)
            return false;
    }
    a->builder.is_refuted = false;
    affine_widen(&a->builder, words[0]);
    return !a->builder.is_refuted && affine_is_uniform(words[1]) &&
           (affine_is_uniform(words[0]) || !access_expects_scratch(a->e, op));
}

static void forget(const struct analysis *a, struct expectation *state, struct operand written)
{
    for (uint32_t n = written.value; n < written.value + written.dwords; n++) {
        if (written.kind == OPERAND_VGPR)
            state->vgprs[n] = (struct affine){0};
        else
            state->sgprs[n] = a->unknown;
    }
    if (written.kind == OPERAND_VGPR)
        add_registers(&state->partial, written.value, written.dwords);
    else
        remove_registers(&state->carries, written);
}

static void follow_exec(struct expectation *state, const struct inst *inst)
{
    for (uint32_t n = 0; flow_widens_exec(inst) && n < VGPR_HARDWARE_COUNT; n++) {
        if (has_register(&state->partial, n))
            state->vgprs[n] = (struct affine){0};
    }
    if (inst->opcode == OP_s_and_saveexec_b64)
        state->partial = (struct register_bits){0};
}

static void predict_op(struct analysis *a, struct expectation *state, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct register_list writes = inst_written_registers(inst);
    struct stride_facts *facts = &a->facts[op - a->e->code->ops];
    struct affine_results results = {0};

    facts->is_affine = affine_has_rule(op)
                           ? predict_alu(a, state, op, &facts->sources, &results)
                           : access_may_be_block(a->e, op) &&
                                 predict_access(a, state, op, facts->sources.words[0]);
    foreach_register (written, &writes)
        forget(a, state, *written);
    for (uint32_t i = 0; facts->is_affine && results.words->base && i < inst->dst.dwords; i++)
        state->vgprs[inst->dst.value + i] = results.words[i];
    if (facts->is_affine && results.carry.base)
        add_registers(&state->carries, inst->sdst.value, 1);
    if ((inst->opcode == OP_s_mov_b32 || inst->opcode == OP_s_movk_i32) &&
        inst->dst.kind == OPERAND_SGPR && inst->src[0].kind != OPERAND_SGPR)
        state->sgprs[inst->dst.value] = ir_i32(a->e, op->alu.low[0].flip);
    if (inst_writes_exec(inst) && !a->e->is_group)
        follow_exec(state, inst);
}

/* These two return whether the first has changed. */
static bool meet_values(const struct analysis *a, LLVMValueRef *known, LLVMValueRef other)
{
    LLVMValueRef before = *known;

    *known = before == other ? before : before && other ? a->unknown : NULL;
    return *known != before;
}

static bool meet(const struct analysis *a, struct expectation *known,
                 const struct expectation *other)
{
    bool changed = false;

    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++) {
        changed |= meet_values(a, &known->vgprs[n].base, other->vgprs[n].base);
        if (!known->vgprs[n].width != !other->vgprs[n].width && known->vgprs[n].base) {
            known->vgprs[n] = (struct affine){0};
            changed = true;
        }
        for (uint32_t axis = 0; axis < WAVE_AXES; axis++)
            changed |= meet_values(a, &known->vgprs[n].steps[axis], other->vgprs[n].steps[axis]);
    }
    for (uint32_t n = 0; n < SGPR_HARDWARE_COUNT; n++)
        changed |= meet_values(a, &known->sgprs[n], other->sgprs[n]);
    for (size_t i = 0; i < COUNT_OF(known->carries.words); i++) {
        changed |= known->carries.words[i] & ~other->carries.words[i] ||
                   other->partial.words[i] & ~known->partial.words[i];
        known->carries.words[i] &= other->carries.words[i];
        known->partial.words[i] |= other->partial.words[i];
    }
    return changed;
}

static void reach(struct analysis *a, const struct op *op, const struct expectation *state)
{
    const size_t index = (size_t)(op - a->e->code->ops);

    if (a->at_blocks[index]) {
        a->is_stale[index] |= meet(a, a->at_blocks[index], state);
    } else if (a->e->facts[index].is_reached) {
        a->at_blocks[index] = arena_copy(a->arena, state, sizeof *state);
        a->is_stale[index] = true;
    }
}

static struct cfg_edges edges_of(const struct analysis *a, const struct op *op)
{
    struct cfg_edges edges = cfg_successors(op);

    if (a->e->is_group && edges.branch != group_path_next(op))
        edges.branch = NULL;
    return edges;
}

static void predict_block(struct analysis *a, uint32_t index)
{
    struct expectation state = *a->at_blocks[index];

    for (a->is_stale[index] = false;; index++) {
        const struct op *op = &a->e->code->ops[index];
        const struct cfg_edges edges = edges_of(a, op);
        const struct op_facts *next = &a->e->facts[index + 1];

        predict_op(a, &state, op);
        if (edges.branch)
            reach(a, edges.branch, &state);
        if (edges.next && next->starts_block)
            reach(a, edges.next, &state);
        if (!edges.next || next->starts_block || !next->is_reached)
            return;
    }
}

/* A grid's waves start with the local ids. */
static void predict_all(struct analysis *a)
{
    const struct emitter *e = a->e;
    struct expectation first = {0};

    for (uint32_t n = 0; n < SGPR_HARDWARE_COUNT; n++)
        first.sgprs[n] = a->unknown;
    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++)
        first.vgprs[n] = affine_local_id(e, n, e->is_group ? ir_i32(e, 0) : a->unknown);
    reach(a, e->code->ops, &first);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < e->code->op_count; i++) {
            changed |= a->is_stale[i];
            if (a->is_stale[i])
                predict_block(a, i);
        }
    }
}

/* The registers from which affine addresses come. */
struct demand {
    struct register_bits vgprs, masks;
};

/* Goes from after the op to before it, and returns whether the op itself is in demand. */
static bool step_back(const struct stride_facts *facts, const struct inst *inst,
                      struct demand *demand)
{
    const struct register_list writes = inst_written_registers(inst);
    const bool is_alu = format_is_valu(opcode_info(inst->opcode)->format);
    bool is_wanted = !is_alu || is_comparison(inst);

    foreach_register (written, &writes) {
        struct register_bits *set = written->kind == OPERAND_VGPR ? &demand->vgprs : &demand->masks;
        for (uint32_t i = 0; i < written->dwords; i++)
            is_wanted |= has_register(set, written->value + i);
        remove_registers(set, *written);
    }
    is_wanted &= facts->is_affine;
    for (uint32_t n = 0; is_wanted && n < affine_source_count(inst); n++) {
        if (inst->src[n].kind == OPERAND_VGPR)
            add_registers(&demand->vgprs, inst->src[n].value, inst->src[n].dwords);
        else if (is_alu && source_type(inst, n) == TYPE_MASK)
            add_registers(&demand->masks, inst->src[n].value, 1);
    }
    return is_wanted;
}

/* Other ops would gain too little to be worth their guards. */
static void keep_those_in_demand(const struct analysis *a)
{
    const struct code *code = a->e->code;
    struct demand *before = arena_array(a->arena, struct demand, code->op_count);
    bool *is_wanted = arena_array(a->arena, bool, code->op_count);

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = code->op_count; i-- > 0;) {
            if (!a->e->facts[i].is_reached)
                continue;
            const struct cfg_edges edges = edges_of(a, &code->ops[i]);
            struct demand demand = edges.next ? before[i + 1] : (struct demand){0};
            if (edges.branch) {
                unite_registers(&demand.vgprs, &before[edges.branch - code->ops].vgprs);
                unite_registers(&demand.masks, &before[edges.branch - code->ops].masks);
            }
            is_wanted[i] = step_back(&a->facts[i], &code->ops[i].inst, &demand);
            changed |= memcmp(&demand, &before[i], sizeof demand) != 0;
            before[i] = demand;
        }
    }
    for (uint32_t i = 0; i < code->op_count; i++)
        a->facts[i].is_affine = is_wanted[i];
}

const struct stride_facts *strides_predict(struct arena *arena, const struct emitter *e)
{
    const uint32_t count = e->code->op_count;
    struct analysis a = {e,
                         arena,
                         affine_builder_at(e, LLVMCreateBuilderInContext(e->context)),
                         LLVMGetPoison(e->i32),
                         arena_array(arena, struct stride_facts, count),
                         arena_array(arena, struct expectation *, count),
                         arena_array(arena, bool, count)};

    a.builder.predicts = true;
    if (!e->request->is_general && !e->request->has_stretches) {
        predict_all(&a);
        keep_those_in_demand(&a);
    }
    LLVMDisposeBuilder(a.builder.at);
    return a.facts;
}
