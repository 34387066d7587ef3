/* The interpreter's control flow. A wave walks the tree with a stack of its own, so that it can
 * stop at a barrier; phis get their values lane by lane, as each lane takes its edge. */
#include <inttypes.h>

#include "compiler/compilation.h"
#include "compiler/interpreter/state.h"

/* A wave gives way after this many steps, in case it waits for another without a barrier. */
enum { TIME_SLICE = 1 << 14, MAX_MEMORY_BYTES = 1 << 22 };

static uint64_t whole_quads(uint64_t lanes)
{
    const uint64_t first_of_each = UINT64_C(0x1111111111111111);
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & first_of_each) * 0xf;
}

uint64_t interpreter_pure_lanes(const struct wave_state *w)
{
    return w->interpreter->needs_helpers ? whole_quads(w->active) : w->active;
}

bool interpreter_fault(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                       const char *what)
{
    return fail(w->interpreter->error, STATUS_FAULT, "%s at %%%u (%s, line %u), wave %u, lane %u",
                what, inst->id, ir_ops[inst->op].name, inst->line % (1u << LINE_BITS), w->index,
                lane);
}

/* The active lanes go to the phis from `start` on, as their source `index`. */
static void take_edge(struct wave_state *w, struct ir_inst *start, uint32_t index)
{
    struct ir_interpreter *interpreter = w->interpreter;
    if (!w->active)
        return;
    interpreter->incoming.count = 0;
    ir_foreach_phi (phi, start)
        array_push(interpreter->arena, &interpreter->incoming,
                   *interpreter_row(w, ir_src(phi, index)));
    const struct row *incoming = interpreter->incoming.items;
    ir_foreach_phi (phi, start)
        lanes_copy(interpreter_row(w, phi)->lanes, incoming++->lanes, w->active, UINT64_MAX);
}

static uint64_t true_lanes(const struct wave_state *w, const struct ir_inst *inst)
{
    return lanes_other_than(interpreter_source(w, inst, 0), 0) & w->active;
}

static void enter(struct wave_state *w, const struct ir_inst *inst, const struct ir_block *block,
                  uint64_t waiting)
{
    array_push(w->interpreter->arena, &w->frames, (struct frame){inst, block, waiting});
    w->active &= ~waiting;
    w->next = block->first;
}

static void call(struct wave_state *w, const struct ir_inst *inst)
{
    const struct ir_block *body = &inst->callee->body;
    for (const struct ir_inst *param = body->first; param && param->op == IR_PARAM;
         param = param->next)
        *interpreter_row(w, param) = *interpreter_row(w, ir_src(inst, param->index));
    enter(w, inst, body, 0);
}

static void leave_loop(struct wave_state *w, const struct ir_inst *inst)
{
    struct frame *frame = array_last(&w->frames);
    while (frame->inst != inst->construct)
        frame--;
    take_edge(w, inst->construct->next, inst->break_index);
    frame->finished |= w->active;
    w->active = 0;
}

static void end_block(struct wave_state *w)
{
    struct frame *frame = array_last(&w->frames);
    const struct ir_inst *inst = frame->inst;
    if (inst && inst->op == IR_LOOP) {
        frame->finished |= w->active & w->terminated;
        w->active &= ~w->terminated;
        take_edge(w, frame->block->first, 1);
        w->next = frame->block->first;
        if (w->active)
            return;
    } else if (inst && inst->op == IR_IF) {
        take_edge(w, inst->next, frame->block == inst->arms[1]);
    }
    frame->finished |= w->active;
    if (inst && frame->waiting) {
        w->active = frame->waiting;
        w->next = inst->arms[1]->first;
        *frame = (struct frame){inst, inst->arms[1], 0, frame->finished};
        return;
    }
    w->active = frame->finished;
    w->next = inst ? inst->next : NULL;
    w->frames.count--;
}

static void discard(struct wave_state *w, const struct ir_inst *inst)
{
    uint64_t lanes = true_lanes(w, inst);
    w->wave->lanes &= ~lanes;
    if (inst->op == IR_TERMINATE)
        w->terminated |= lanes;
    if (!w->wave->lanes)
        w->frames.count = 0;
}

static uint64_t plain_value(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane)
{
    if (inst->op == IR_SYSTEM)
        return w->wave->system[inst->system][lane];
    if (inst->op == IR_IS_HELPER)
        return !get_bit(w->wave->lanes, lane);
    return (uint32_t)interpreter_source(w, inst, 0)[lane]; /* buffer_offset */
}

/* What only moves values about, which is done for all lanes. */
static void fill(struct wave_state *w, const struct ir_inst *inst)
{
    struct row *result = interpreter_row(w, inst);
    if (inst->op == IR_EXTRACT) {
        *result = interpreter_row(w, ir_src(inst, 0))[inst->index];
    } else if (inst->op == IR_VEC) {
        for (uint32_t i = 0; i < inst->src_count; i++)
            result[i] = *interpreter_row(w, ir_src(inst, i));
    } else {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            result->lanes[lane] = plain_value(w, inst, lane);
    }
}

static bool execute_operation(struct wave_state *w, const struct ir_inst *inst)
{
    enum ir_attributes attributes = ir_attributes_of(inst);
    if (w->interpreter->is_fixed[inst->id])
        return true;
    if (attributes == IR_ATTRIBUTES_MEMORY) {
        bool is_input = ir_has(inst, IR_IS_HIGH) && ir_src(inst, 0)->deref.mode == IR_MODE_INPUT;
        return is_input ? interpret_input_deref(w, inst) : interpret_memory(w, inst);
    }
    if (attributes == IR_ATTRIBUTES_IMAGE)
        return interpret_image(w, inst);
    if (ir_has(inst, IR_IS_ALU))
        interpret_alu(w, inst);
    else if (attributes == IR_ATTRIBUTES_DEREF)
        interpret_deref(w, inst);
    else if (attributes == IR_ATTRIBUTES_SLOT)
        interpret_attribute(w, inst);
    else if (ir_has(inst, IR_CROSSES_LANES) || inst->op == IR_COUNT_BELOW)
        interpret_across_lanes(w, inst);
    else if (inst->op == IR_DESCRIPTOR)
        interpret_descriptor(w, inst);
    else if (inst->op == IR_EXPORT)
        interpret_export(w, inst);
    else
        fill(w, inst);
    return true;
}

static bool execute(struct wave_state *w, const struct ir_inst *inst)
{
    w->next = inst->next;
    switch (inst->op) {
    case IR_PHI:
    case IR_PARAM:
        return true;
    case IR_IF:
        enter(w, inst, inst->arms[0], w->active & ~true_lanes(w, inst));
        return true;
    case IR_LOOP:
        take_edge(w, inst->loop.body->first, 0);
        enter(w, inst, inst->loop.body, 0);
        return true;
    case IR_BREAK:
        leave_loop(w, inst);
        return true;
    case IR_CALL:
        call(w, inst);
        return true;
    case IR_BARRIER:
        w->at_barrier = inst->barrier.execution >= IR_SCOPE_GROUP;
        return true;
    case IR_DEMOTE:
    case IR_TERMINATE:
        discard(w, inst);
        return true;
    default:
        return execute_operation(w, inst);
    }
}

/* Where a long wave gives way depends on the code, so that is perturbed too. */
static uint32_t time_slice(const struct ir_perturbation *perturbation)
{
    if (!perturbation->seed)
        return TIME_SLICE;
    return perturbation->seed % 2 ? TIME_SLICE * 16 : TIME_SLICE / 2;
}

/* With a seed, a wave gives way at random wherever another could tell. */
static bool gives_way(struct wave_state *w)
{
    const struct ir_inst *inst = w->next;
    if (!w->interpreter->turns.state || !inst)
        return false;
    bool is_shared =
        ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE ||
        (ir_attributes_of(inst) == IR_ATTRIBUTES_MEMORY && ir_space_of(inst) != IR_SPACE_SCRATCH);
    return is_shared && random_below(&w->interpreter->turns, 3);
}

static bool run_slice(struct wave_state *w)
{
    const atomic_bool *cancel = w->interpreter->environment->cancel;
    uint64_t limit = w->interpreter->environment->step_limit;
    uint32_t slice = time_slice(&w->interpreter->environment->perturbation);
    if (cancel && *cancel)
        return fail(w->interpreter->error, STATUS_FAULT, "cancelled");
    for (uint32_t i = 0; i < slice && w->frames.count && !w->at_barrier && !gives_way(w); i++) {
        if (w->steps++ == limit && limit)
            return fail(w->interpreter->error, STATUS_FAULT,
                        "wave %u has not ended after %" PRIu64 " steps of the IR", w->index, limit);
        if (!w->next || !w->active)
            end_block(w);
        else if (!execute(w, w->next))
            return false;
        if (!w->frames.count)
            interpret_outputs(w);
    }
    return true;
}

static void start_wave(struct wave_state *w, struct ir_wave *wave)
{
    const struct ir_interpreter *interpreter = w->interpreter;
    w->wave = wave;
    w->active = interpreter->needs_helpers ? whole_quads(wave->lanes) : wave->lanes;
    w->terminated = w->steps = w->frames.count = 0;
    w->at_barrier = false;
    memset(w->private_memory, (uint8_t)perturb_undefined(&interpreter->environment->perturbation),
           interpreter->private_bytes * WAVE_LANES);
    enter(w, NULL, ir_entry_block(interpreter->shader), 0);
}

/* A barrier opens once no wave can go on. */
bool ir_interpret_round(struct ir_interpreter *interpreter, bool *has_ended)
{
    struct wave_state *const *waves = interpreter->waves.items;
    bool any_running = false, any_waiting = false;
    for (uint32_t i = 0; i < interpreter->wave_count; i++) {
        if (!run_slice(waves[i]))
            return false;
        any_waiting |= waves[i]->at_barrier;
        any_running |= waves[i]->frames.count && !waves[i]->at_barrier;
    }
    for (uint32_t i = 0; i < interpreter->wave_count && !any_running; i++)
        waves[i]->at_barrier = false;
    *has_ended = !any_running && !any_waiting;
    return true;
}

bool ir_interpret_start(struct ir_interpreter *interpreter,
                        const struct ir_environment *environment, struct ir_wave *waves,
                        uint32_t wave_count, struct error *error)
{
    if (MAX(interpreter->private_bytes, interpreter->shared_bytes) > MAX_MEMORY_BYTES)
        return fail(error, STATUS_UNSUPPORTED, "the shader's variables are too large to interpret");
    interpreter->environment = environment;
    interpreter->error = error;
    interpreter->wave_count = wave_count;
    interpreter->turns.state = environment->turn_seed;
    if (!interpreter->shared_memory)
        interpreter->shared_memory = arena_alloc(interpreter->arena, interpreter->shared_bytes);
    memset(interpreter->shared_memory, 0, interpreter->shared_bytes);
    while (interpreter->waves.count < wave_count)
        interpreter_add_wave(interpreter);
    for (uint32_t i = 0; i < wave_count; i++)
        start_wave(interpreter->waves.items[i], &waves[i]);
    return true;
}

bool ir_interpret(struct ir_interpreter *interpreter, const struct ir_environment *environment,
                  struct ir_wave *waves, uint32_t wave_count, struct error *error)
{
    bool good = ir_interpret_start(interpreter, environment, waves, wave_count, error);
    for (bool has_ended = false; good && !has_ended;)
        good = ir_interpret_round(interpreter, &has_ended);
    return good;
}
