/* Gives each value and variable of a shader its place, and makes the waves that hold them. */
#include "compiler/interpreter/state.h"

static void add_rows(struct ir_interpreter *interpreter, const struct ir_inst *value)
{
    interpreter->first_row[value->id] = interpreter->row_count;
    interpreter->row_count += value->components;
}

static void place_variable(struct ir_interpreter *interpreter, const struct ir_variable *variable)
{
    uint64_t *used =
        variable->mode == IR_MODE_SHARED ? &interpreter->shared_bytes : &interpreter->private_bytes;
    bool has_cells = variable->mode == IR_MODE_SHARED || variable->mode == IR_MODE_PRIVATE ||
                     variable->mode == IR_MODE_OUTPUT;
    if (!has_cells || interpreter->cell_offsets[variable->index])
        return;
    interpreter->cell_offsets[variable->index] = *used;
    *used += (uint64_t)variable->type->scalars * CELL_BYTES;
}

static void add_output(struct ir_interpreter *interpreter, const struct ir_variable *variable)
{
    place_variable(interpreter, variable);
    array_push(interpreter->arena, &interpreter->outputs, variable);
    for (uint32_t i = 0; i < variable->type->scalars; i++) {
        if (variable->io[i].slot.index != IR_NO_SLOT)
            interpreter->output_targets |= UINT64_C(1) << variable->io[i].slot.index;
    }
}

static bool exports_position(const struct ir_shader *shader)
{
    ir_foreach_inst (inst, ir_entry_block(shader)) {
        if (inst->op == IR_EXPORT && inst->export.target == IR_TARGET_POSITION)
            return true;
    }
    return false;
}

static bool is_fixed_pointer(const struct ir_interpreter *interpreter, const struct ir_inst *inst)
{
    bool is_fixed = ir_is_deref(inst);
    for (uint32_t i = 0; is_fixed && i < inst->src_count; i++)
        is_fixed = ir_is_const(ir_src(inst, i)) || interpreter->is_fixed[ir_src(inst, i)->id];
    return is_fixed;
}

static void survey(struct ir_interpreter *interpreter, const struct ir_block *body)
{
    const struct ir_shader *shader = interpreter->shader;
    ir_foreach_node (inst, body) {
        add_rows(interpreter, inst);
        interpreter->is_fixed[inst->id] = is_fixed_pointer(interpreter, inst);
        interpreter->needs_helpers |=
            ir_reads_quad(inst) && shader->kernel->stage == STAGE_FRAGMENT;
        if (inst->op == IR_DEREF_VAR && !shader->laid_out)
            place_variable(interpreter, inst->deref.variable);
    }
}

struct ir_interpreter *ir_interpreter_create(struct arena *arena, const struct ir_shader *shader)
{
    struct ir_interpreter *interpreter = arena_new(arena, struct ir_interpreter);
    *interpreter = (struct ir_interpreter){
        .arena = arena,
        .shader = shader,
        .first_row = arena_array(arena, uint32_t, shader->id_count + 1),
        .is_fixed = arena_array(arena, bool, shader->id_count + 1),
        .cell_offsets = arena_array(arena, uint64_t, shader->variables.count + 1),
        /* No variable is at offset 0, which stands for one that has no cells yet. */
        .private_bytes = MAX(shader->kernel->scratch_bytes, CELL_BYTES),
        .shared_bytes = MAX(shader->kernel->lds_bytes, CELL_BYTES),
    };
    for (uint32_t i = 0; i < shader->constant_capacity; i++) {
        if (shader->constants[i] && shader->constants[i]->uses)
            add_rows(interpreter, shader->constants[i]);
    }
    array_foreach (function, &shader->functions)
        survey(interpreter, &(*function)->body);
    array_foreach (variable, &shader->variables) {
        if ((*variable)->mode == IR_MODE_OUTPUT)
            add_output(interpreter, *variable);
    }
    if (shader->kernel->stage == STAGE_VERTEX && !exports_position(shader))
        interpreter->output_targets |= UINT64_C(1) << IR_TARGET_POSITION;
    return interpreter;
}

void interpreter_add_wave(struct ir_interpreter *interpreter)
{
    struct arena *arena = interpreter->arena;
    const struct ir_shader *shader = interpreter->shader;
    uint64_t undefined = perturb_undefined(&interpreter->environment->perturbation);
    struct wave_state *w = arena_new(arena, struct wave_state);
    w->interpreter = interpreter;
    w->index = interpreter->waves.count;
    w->rows = arena_array(arena, struct row, interpreter->row_count + 1);
    w->private_memory = arena_alloc(arena, interpreter->private_bytes * WAVE_LANES);
    for (uint32_t i = 0; i < shader->constant_capacity; i++) {
        const struct ir_inst *constant = shader->constants[i];
        for (uint32_t lane = 0; constant && constant->uses && lane < WAVE_LANES; lane++)
            interpreter_row(w, constant)->lanes[lane] =
                constant->op == IR_UNDEF ? undefined & low_mask(constant->bit_size)
                                         : constant->bits;
    }
    array_foreach (function, &shader->functions) {
        ir_foreach_node (inst, &(*function)->body) {
            if (interpreter->is_fixed[inst->id])
                interpret_deref(w, inst);
        }
    }
    array_push(arena, &interpreter->waves, w);
}

void ir_start_compute_wave(const struct kernel *kernel, const uint32_t group[3],
                           const uint32_t group_count[3], uint32_t index, struct ir_wave *wave)
{
    const uint32_t *size = kernel->group_size;
    wave->lanes = low_mask(size[0] * size[1] * size[2] - index * WAVE_LANES);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t rest = index * WAVE_LANES + lane;
        for (uint32_t axis = 0; axis < 3; axis++) {
            wave->system[IR_SYSTEM_LOCAL_ID_X + axis][lane] = rest % size[axis];
            wave->system[IR_SYSTEM_GROUP_ID_X + axis][lane] = group[axis];
            wave->system[IR_SYSTEM_GROUP_COUNT_X + axis][lane] = group_count[axis];
            rest /= size[axis];
        }
    }
}
