/* Control flow: the ways in and out, branches, calls of handlers, and the count of instructions. */
#include "isa/fields.h"
#include "sim/engine/fast/chain.h"
#include "sim/engine/jit/translator/emitter.h"

struct walk {
    struct emitter *e;
    LLVMBasicBlockRef *blocks; /* by op; NULL where none starts */
    LLVMBasicBlockRef unexpected;
};

static uint32_t index_of(const struct emitter *e, const struct op *op)
{
    return (uint32_t)(op - e->code->ops);
}

static LLVMValueRef count_ops(struct emitter *e)
{
    LLVMValueRef executed = ir_count(e, e->after, e->uncounted);

    e->uncounted = 0;
    return executed;
}

/* The engine counts one instruction for each return. */
static void leave_for(const struct emitter *e, const struct op *op)
{
    ir_count(e, e->after, -1);
    LLVMBuildRet(e->after, ir_op(e, e->after, op));
}

static void go_to(const struct walk *walk, const struct op *from, const struct op *to,
                  LLVMValueRef executed)
{
    const struct emitter *e = walk->e;
    const struct op_facts *facts = &e->facts[index_of(e, to)];

    if (!facts->is_reached ||
        facts->mode != flow_mode_after(from, e->facts[index_of(e, from)].mode)) {
        leave_for(e, to);
        return;
    }
    if (to <= from) {
        LLVMValueRef end = ir_load(e, e->after, e->i64, e->wave, offsetof(struct wave, turn_end));
        LLVMBasicBlockRef again =
            ir_rarely(e, e->after, LLVMBuildICmp(e->after, LLVMIntUGE, executed, end, ""));
        leave_for(e, to);
        LLVMPositionBuilderAtEnd(e->after, again);
    }
    LLVMBuildBr(e->after, walk->blocks[index_of(e, to)]);
}

LLVMValueRef branch_condition(struct emitter *e, LLVMBuilderRef at, const struct op *op)
{
    static const struct {
        enum opcode if_zero, otherwise;
        uint32_t sgpr, dwords;
    } tests[] = {{OP_s_cbranch_scc0, OP_s_cbranch_scc1, SGPR_SCC, 1},
                 {OP_s_cbranch_vccz, OP_s_cbranch_vccnz, SGPR_VCC, 2},
                 {OP_s_cbranch_execz, OP_s_cbranch_execnz, SGPR_EXEC, 2}};
    const enum opcode opcode = op->inst.opcode;

    for (size_t i = 0; op->branch_target && i < COUNT_OF(tests); i++) {
        if (opcode == tests[i].if_zero || opcode == tests[i].otherwise)
            return (opcode == tests[i].if_zero ? LLVMBuildIsNull : LLVMBuildIsNotNull)(
                at, sgpr_read(e, tests[i].sgpr, tests[i].dwords), "");
    }
    return op->branch_target && opcode == OP_s_branch ? LLVMConstAllOnes(e->i1) : NULL;
}

static void emit_branch(const struct walk *walk, const struct op *op, LLVMValueRef condition)
{
    struct emitter *e = walk->e;
    LLVMBasicBlockRef taken = ir_block(e), not_taken = ir_block(e);

    e->segment.last_op = op;
    segment_close(e);
    e->uncounted++;
    LLVMValueRef executed = count_ops(e);
    LLVMBuildCondBr(e->after, condition, taken, not_taken);
    LLVMPositionBuilderAtEnd(e->after, taken);
    go_to(walk, op, op->branch_target, executed);
    LLVMPositionBuilderAtEnd(e->after, not_taken);
    go_to(walk, op, op + 1, executed);
}

static LLVMValueRef interpret(const struct emitter *e, LLVMValueRef op)
{
    return LLVMBuildCall2(e->after, e->handler,
                          ir_load(e, e->after, e->pointer, op, offsetof(struct op, run)),
                          VALUES(e->wave, op), "");
}

LLVMValueRef has_other_mode(const struct emitter *e, uint32_t mode)
{
    return LLVMBuildICmp(e->after, LLVMIntNE,
                         ir_load(e, e->after, e->i32, e->wave, offsetof(struct wave, mode)),
                         ir_i32(e, mode), "");
}

/* False if control never comes back. */
static bool call_handler(struct emitter *e, const struct op *op)
{
    count_ops(e);
    if (op->inst.opcode == OP_s_endpgm || op->inst.opcode == OP_s_barrier) {
        const enum wave_state state = op->inst.opcode == OP_s_endpgm ? WAVE_ENDED : WAVE_AT_BARRIER;
        LLVMBuildRet(e->after,
                     library_call(e, e->after, "stop",
                                  VALUES(e->wave, ir_op(e, e->after, op), ir_i32(e, state))));
        return false;
    }
    LLVMValueRef next = interpret(e, ir_op(e, e->after, op));
    if (!(inst_flow(&op->inst) & FLOW_NEXT)) {
        LLVMBuildRet(e->after, next);
        return false;
    }
    const struct effects effects = inst_effects(&e->code->target, &op->inst);
    const bool is_altered = e->facts[index_of(e, op)].mode & (MODE_VSKIP | MODE_GPR_IDX_EN);
    foreach_register (written, &effects.writes)
        carried_forget(e, e->after, *written);
    if (effects.is_indexed || is_altered || flow_widens_exec(&op->inst))
        carried_forget_all(e, e->after);
    LLVMValueRef leaves = LLVMBuildICmp(e->after, LLVMIntNE, next, ir_op(e, e->after, op + 1), "");
    if (opcode_has(op->inst.opcode, OPCODE_WRITES_MODE))
        leaves =
            LLVMBuildOr(e->after, leaves,
                        has_other_mode(e, flow_mode_after(op, e->facts[index_of(e, op)].mode)), "");
    LLVMBasicBlockRef goes_on = ir_rarely(e, e->after, leaves);
    LLVMBuildRet(e->after, next);
    LLVMPositionBuilderAtEnd(e->after, goes_on);
    e->uncounted = 1;
    return true;
}

static bool spoils_handlers(const struct emitter *e, const struct op *op)
{
    const struct register_list writes = inst_written_registers(&op->inst);

    foreach_register (written, &writes) {
        for (uint32_t i = 0; written->kind == OPERAND_SGPR && i < written->dwords; i++) {
            if (has_register(&e->segment.read_by_handlers, written->value + i))
                return true;
        }
    }
    return false;
}

const struct op_family *family_of(const struct emitter *e, const struct op *op, enum fit *fit)
{
    static const struct op_family *const families[] = {
        &salu_family,   &smem_family,  &linear_family, &valu_family,
        &interp_family, &block_family, &memory_family};
    const bool is_vector = opcode_info(op->inst.opcode)->format > FORMAT_SMEM;

    if (!op->is_supported || (is_vector && e->segment.mode & (MODE_VSKIP | MODE_GPR_IDX_EN)))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        *fit = families[i]->fit(e, op);
        if (*fit != FITS_NOWHERE)
            return families[i];
    }
    return NULL;
}

/* A wave with another MODE than was predicted is interpreted. */
static void add_way_in(const struct walk *walk, uint32_t index, LLVMBasicBlockRef block)
{
    const struct emitter *e = walk->e;
    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->after), entry = ir_block(e);

    e->is_way_in[index] = true;
    LLVMAddCase(e->ways_in, ir_i64(e, index * sizeof(struct op)), entry);
    LLVMPositionBuilderAtEnd(e->after, entry);
    LLVMBasicBlockRef expected = ir_rarely(e, e->after, has_other_mode(e, e->facts[index].mode));
    LLVMBuildBr(e->after, walk->unexpected);
    LLVMPositionBuilderAtEnd(e->after, expected);
    ir_count(e, e->after, -(int64_t)e->uncounted);
    LLVMBuildBr(e->after, block);
    LLVMPositionBuilderAtEnd(e->after, here);
}

/* General code takes over from guarded code at the start of any segment. */
static void note_op(const struct walk *walk, const struct op *op)
{
    struct emitter *e = walk->e;
    struct segment *segment = &e->segment;
    const uint32_t index = index_of(e, op);

    if (segment->first_op)
        return;
    segment->first_op = op;
    segment->uncounted = e->uncounted;
    if (e->request->is_general && !e->is_way_in[index] && segment->mode == e->facts[index].mode)
        add_way_in(walk, index, segment->opening);
}

static void add_to_segment(const struct walk *walk, const struct op *op,
                           const struct op_family *family, enum fit fit)
{
    struct emitter *e = walk->e;

    if (fit == FITS_NEXT_SEGMENT || spoils_handlers(e, op)) {
        segment_close(e);
        segment_open(e, e->segment.mode);
    }
    note_op(walk, op);
    if (flow_widens_exec(&op->inst) && !e->segment.header)
        carried_forget_all(e, e->before);
    e->segment.widens_exec |= flow_widens_exec(&op->inst) && e->segment.header;
    family->emit(e, op);
}

/* A segment is open before and after, unless this returns false: then the block has ended. */
static bool emit_op(const struct walk *walk, const struct op *op)
{
    struct emitter *e = walk->e;
    LLVMValueRef condition = branch_condition(e, e->after, op);
    enum fit fit = FITS;
    const struct op_family *family = family_of(e, op, &fit);

    if (condition) {
        emit_branch(walk, op, condition);
        return false;
    }
    if (!family && !op_only_waits(op)) {
        segment_close(e);
        if (!call_handler(e, op))
            return false;
        segment_open(e, flow_mode_after(op, e->segment.mode));
        return true;
    }
    if (family)
        add_to_segment(walk, op, family, fit);
    else
        note_op(walk, op);
    e->segment.last_op = op;
    e->uncounted++;
    return true;
}

static void emit_block(const struct walk *walk, const struct op *op)
{
    struct emitter *e = walk->e;

    segment_open(e, e->facts[index_of(e, op)].mode);
    for (; emit_op(walk, op); op++) {
        const struct op_facts *next = &e->facts[index_of(e, op + 1)];
        if (next->starts_block || !next->is_reached) {
            segment_close(e);
            go_to(walk, op, op + 1, count_ops(e));
            return;
        }
    }
}

static void emit_stretch(const struct walk *walk, const struct op *op)
{
    struct emitter *e = walk->e;
    const struct op *const end = op + e->stretches[index_of(e, op)];
    const struct op_family *family;
    enum fit fit;

    segment_open(e, e->facts[index_of(e, op)].mode);
    for (; op < end && ((family = family_of(e, op, &fit)) || op_only_waits(op)); op++) {
        if (family)
            add_to_segment(walk, op, family, fit);
        e->segment.last_op = op;
    }
    segment_close(e);
    LLVMBuildRet(e->after, ir_op(e, e->after, op));
}

static bool is_entry(const struct emitter *e, uint32_t index)
{
    return e->stretches ? e->stretches[index] && e->facts[index].is_reached
                        : e->facts[index].is_entry;
}

static void emit_entries(const struct walk *walk, LLVMValueRef op)
{
    struct emitter *e = walk->e;

    e->ways_in = LLVMBuildSwitch(e->after, LLVMBuildPtrDiff2(e->after, e->i8, op, e->ops, ""),
                                 walk->unexpected, 0);
    LLVMPositionBuilderAtEnd(e->after, walk->unexpected);
    LLVMBuildRet(e->after, e->stretches ? op : interpret(e, op));
    for (uint32_t i = 0; i < e->code->op_count; i++) {
        if (is_entry(e, i))
            add_way_in(walk, i, walk->blocks[i]);
    }
}

void function_begin(struct emitter *e, const char *name)
{
    e->function = library_add_function(e, name);
    LLVMPositionBuilderAtEnd(e->after, ir_block(e));
    e->wave = LLVMGetParam(e->function, 0);
    e->vgprs = ir_load(e, e->after, e->pointer, e->wave, offsetof(struct wave, vgpr));
    e->sgprs = ir_load(e, e->after, e->pointer, e->wave, offsetof(struct wave, sgpr));
    e->group = ir_load(e, e->after, e->pointer, e->wave, offsetof(struct wave, group));
    e->own_code =
        ir_load(e, e->after, e->pointer, LLVMGetParam(e->function, 1), offsetof(struct op, code));
    e->ops = ir_load(e, e->after, e->pointer, e->own_code, offsetof(struct code, ops));
    LLVMPositionBuilderBefore(e->variables, e->vgprs);
    carried_declare(e);
}

void emit_function(struct emitter *e)
{
    struct walk walk = {e, arena_array(e->arena, LLVMBasicBlockRef, e->code->op_count)};

    e->strides = strides_predict(e->arena, e);
    function_begin(e, FUNCTION_SYMBOL);
    for (uint32_t i = 0; i < e->code->op_count; i++) {
        if (e->stretches ? is_entry(e, i) : e->facts[i].is_reached && e->facts[i].starts_block)
            walk.blocks[i] = ir_block(e);
    }
    e->is_way_in = arena_array(e->arena, uint8_t, e->code->op_count);
    walk.unexpected = ir_block(e);
    emit_entries(&walk, LLVMGetParam(e->function, 1));
    for (uint32_t i = 0; i < e->code->op_count; i++) {
        if (!walk.blocks[i])
            continue;
        LLVMPositionBuilderAtEnd(e->after, walk.blocks[i]);
        if (e->stretches)
            emit_stretch(&walk, &e->code->ops[i]);
        else
            emit_block(&walk, &e->code->ops[i]);
    }
}
