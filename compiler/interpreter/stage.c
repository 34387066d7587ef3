/* The interpreter's inputs, outputs and images. */
#include "compiler/interpreter/state.h"

static bool request_image(struct wave_state *w, const struct ir_inst *inst,
                          struct ir_image_request *request)
{
    const struct ir_environment *environment = w->interpreter->environment;
    if (!environment->image)
        return interpreter_fault(w, inst, lowest_bit(request->lanes), "there is no image");
    return environment->image(environment->context, request, w->interpreter->error);
}

static void narrow_rows(const struct wave_state *w, const struct ir_inst *value,
                        uint32_t (*rows)[WAVE_LANES])
{
    for (uint32_t i = 0; i < value->components; i++)
        lanes_narrow(rows[i], interpreter_row(w, value)[i].lanes);
}

/* Copies the first lane's descriptor, and returns the lanes that have the same. */
static uint64_t take_descriptor(const struct wave_state *w, const struct ir_inst *value,
                                uint64_t lanes, uint32_t *dwords)
{
    const struct row *rows = interpreter_row(w, value);
    uint64_t same = lanes;
    for (uint32_t i = 0; i < value->components; i++) {
        dwords[i] = (uint32_t)rows[i].lanes[lowest_bit(lanes)];
        same &= ~lanes_other_than(rows[i].lanes, dwords[i]);
    }
    return same;
}

/* The idle lanes get an active one's address, each moved by its own multiple of the distance. */
static void spread_idle_lanes(const struct wave_state *w, const struct ir_inst *inst,
                              struct ir_image_request *request, float distance)
{
    foreach_bit (lane, interpreter_pure_lanes(w) & ~w->active) {
        const uint32_t first = lane & ~3U, active = first + lowest_bit(w->active >> first);
        for (uint32_t i = 0; i < ir_src(inst, 1)->components; i++)
            request->address[i][lane] = f32_bits(f32_from_bits(request->address[i][active]) +
                                                 distance * (float)(1 + lane - first));
    }
}

/* Derivatives are undefined in a quad that is partly inactive, and so is the mip level. Where the
 * first level and the last give different results, the seed chooses one of them, 0 or 1. */
static bool request_any_level(struct wave_state *w, const struct ir_inst *inst,
                              struct ir_image_request *request)
{
    struct ir_image_request last = *request;
    spread_idle_lanes(w, inst, request, 0);
    spread_idle_lanes(w, inst, &last, 2);
    if (!request_image(w, inst, request) || !request_image(w, inst, &last))
        return false;
    for (uint32_t i = 0; i < inst->components; i++) {
        foreach_bit (lane, request->lanes) {
            const uint32_t results[] = {request->data[i][lane], last.data[i][lane], 0, f32_bits(1)};
            if (results[0] != results[1])
                request->data[i][lane] =
                    results[w->interpreter->environment->perturbation.seed % COUNT_OF(results)];
        }
    }
    return true;
}

bool interpret_image(struct wave_state *w, const struct ir_inst *inst)
{
    bool writes = ir_has(inst, IR_HAS_EFFECT);
    struct ir_image_request request = {inst->op, inst->image};
    narrow_rows(w, ir_src(inst, 1), request.address);
    const bool has_any_level = w->interpreter->environment->perturbation.seed &&
                               ir_reads_quad(inst) && interpreter_pure_lanes(w) != w->active;
    for (uint64_t left = writes ? w->active & w->wave->lanes : w->active; left;
         left &= ~request.lanes) {
        request.lanes = take_descriptor(w, ir_src(inst, 0), left, request.descriptor);
        if (ir_has_sampler(inst))
            request.lanes = take_descriptor(w, ir_src(inst, 2), request.lanes, request.sampler);
        for (uint32_t i = 2; writes && i < inst->src_count; i++)
            narrow_rows(w, ir_src(inst, i), request.data + i - 2);
        if (!(has_any_level ? request_any_level : request_image)(w, inst, &request))
            return false;
        for (uint32_t i = 0; i < inst->components; i++) {
            lanes_widen(interpreter_row(w, inst)[i].lanes, request.data[i], request.lanes);
        }
    }
    return true;
}

static uint64_t evaluate(enum ir_op op, uint32_t bit_size, uint32_t src_size, uint64_t x,
                         uint64_t y, uint64_t z)
{
    return ir_evaluate(&(struct ir_operation){op, bit_size, src_size}, (uint64_t[]){x, y, z});
}

static struct ir_attribute attribute_at(const struct wave_state *w, uint32_t lane,
                                        struct ir_slot slot)
{
    const struct ir_environment *environment = w->interpreter->environment;
    return environment->attribute
               ? environment->attribute(environment->context, w->index, lane, slot)
               : (struct ir_attribute){0};
}

static void evaluate_row(enum ir_op op, const uint64_t *x, const uint64_t *y, const uint64_t *z,
                         uint64_t lanes, uint64_t *result)
{
    lanes_evaluate(&(struct ir_operation){op, 32, 32}, (const uint64_t *[]){x, y, z}, lanes,
                   result);
}

/* `i` and `j` are NULL for a flat input. The lanes of a quad share their primitive. */
static void interpolate(const struct wave_state *w, struct ir_slot slot, const uint64_t *i,
                        const uint64_t *j, uint64_t lanes, uint64_t *result)
{
    struct row p0, p10, p20, partial = {0};
    for (uint32_t first = 0; first < WAVE_LANES; first += 4) {
        struct ir_attribute attribute =
            lanes >> first & 0xf ? attribute_at(w, first, slot) : (struct ir_attribute){0};
        for (uint32_t lane = first; lane < first + 4; lane++) {
            p0.lanes[lane] = attribute.p0;
            p10.lanes[lane] = attribute.p10;
            p20.lanes[lane] = attribute.p20;
        }
    }
    if (!i) {
        lanes_copy(result, p0.lanes, lanes, UINT64_MAX);
        return;
    }
    evaluate_row(IR_FFMA, p10.lanes, i, p0.lanes, lanes, partial.lanes);
    evaluate_row(IR_FFMA, p20.lanes, j, partial.lanes, lanes, result);
}

void interpret_attribute(struct wave_state *w, const struct ir_inst *inst)
{
    bool is_flat = inst->op == IR_FLAT_INPUT;
    interpolate(w, inst->slot, is_flat ? NULL : interpreter_source(w, inst, 0),
                is_flat ? NULL : interpreter_source(w, inst, 1), interpreter_pure_lanes(w),
                interpreter_row(w, inst)->lanes);
}

static uint64_t barycentric(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                            enum ir_system_value which)
{
    const uint32_t *centre = w->wave->system[which];
    uint64_t value = centre[lane];
    for (uint32_t axis = 0; axis < 2 && inst->op == IR_INTERPOLATE_DEREF; axis++) {
        uint32_t step = 1u << axis;
        uint64_t slope = evaluate(IR_FSUB, 32, 32, centre[lane | step], centre[lane & ~step], 0);
        uint64_t offset = interpreter_source(w, inst, 1 + axis)[lane];
        value = evaluate(IR_FADD, 32, 32, evaluate(IR_FMUL, 32, 32, slope, offset, 0), value, 0);
    }
    return value;
}

static bool fetch_vertex(struct wave_state *w, const struct ir_inst *inst, uint32_t location,
                         struct ir_image_request *request)
{
    bool instanced = get_bit(w->interpreter->environment->instanced_inputs, location);
    const uint32_t *ids = w->wave->system[instanced ? IR_SYSTEM_INSTANCE_ID : IR_SYSTEM_VERTEX_ID];
    const uint32_t *bases =
        w->wave->system[instanced ? IR_SYSTEM_BASE_INSTANCE : IR_SYSTEM_BASE_VERTEX];
    *request = (struct ir_image_request){
        IR_IMAGE_LOAD, {IR_IMAGE_BUFFER, IR_ALL_CHANNELS, IR_ACCESS_READ_ONLY}, w->active};
    foreach_bit (lane, w->active)
        request->address[0][lane] = ids[lane] + bases[lane];
    array_foreach (binding, &w->interpreter->shader->kernel->bindings) {
        if (binding->kind != BINDING_VERTEX_INPUT || binding->binding != location)
            continue;
        for (uint32_t i = 0; i < BUFFER_DESCRIPTOR_DWORDS; i++)
            request->descriptor[i] = interpreter_table_dword(w, binding->table_offset, i);
    }
    return request_image(w, inst, request);
}

/* `fetch` is NULL in a fragment shader. */
static void input_dword(const struct wave_state *w, const struct ir_inst *inst,
                        const struct ir_io *io, uint32_t dword,
                        const struct ir_image_request *fetch, uint64_t lanes, uint64_t *result)
{
    struct ir_slot slot = {io->slot.index, io->slot.channel + dword};
    if (fetch) {
        foreach_bit (lane, lanes)
            result[lane] = fetch->data[slot.channel][lane];
    } else if (io->interpolation == IR_FLAT) {
        interpolate(w, slot, NULL, NULL, lanes, result);
    } else {
        enum ir_system_value first =
            io->interpolation == IR_LINEAR ? IR_SYSTEM_LINEAR_I : IR_SYSTEM_PERSP_I;
        struct row i, j;
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            i.lanes[lane] = barycentric(w, inst, lane, first);
            j.lanes[lane] = barycentric(w, inst, lane, first + 1);
        }
        interpolate(w, slot, i.lanes, j.lanes, lanes, result);
    }
}

/* NULL if the pointer is out of range. */
static const struct ir_io *input_at(const struct ir_shader *shader, uint64_t pointer,
                                    uint32_t component)
{
    uint32_t position = (uint32_t)pointer / CELL_BYTES + component;
    if (pointer >> 32 >= shader->variables.count)
        return NULL;
    const struct ir_variable *variable = shader->variables.items[pointer >> 32];
    bool exists = variable->io && position < variable->type->scalars &&
                  variable->io[position].slot.index != IR_NO_SLOT;
    return exists ? &variable->io[position] : NULL;
}

static bool read_input(struct wave_state *w, const struct ir_inst *inst, const struct ir_io *io,
                       uint64_t lanes)
{
    uint64_t *result = interpreter_row(w, inst)->lanes;
    struct ir_image_request request,
        *fetch = w->interpreter->shader->kernel->stage == STAGE_VERTEX ? &request : NULL;
    if (fetch && !fetch_vertex(w, inst, io->slot.index, fetch))
        return false;
    input_dword(w, inst, io, 0, fetch, lanes, result);
    if (io->bit_size == 64) {
        struct row high = {0};
        input_dword(w, inst, io, 1, fetch, lanes, high.lanes);
        foreach_bit (lane, lanes)
            result[lane] |= high.lanes[lane] << 32;
    }
    foreach_bit (lane, io->bit_size < 32 ? lanes : 0)
        result[lane] = evaluate(io->number == IR_NUMBER_FLOAT ? IR_F2F : IR_U2U, io->bit_size, 32,
                                result[lane], 0, 0);
    return true;
}

bool interpret_input_deref(struct wave_state *w, const struct ir_inst *inst)
{
    const uint64_t *pointers = interpreter_source(w, inst, 0);
    for (uint64_t left = interpreter_pure_lanes(w), same; left; left &= ~same) {
        uint64_t pointer = pointers[lowest_bit(left)];
        const struct ir_io *io = input_at(w->interpreter->shader, pointer, inst->memory.component);
        same = left & ~lanes_other_than(pointers, pointer);
        if (!io)
            lanes_fill(interpreter_row(w, inst)->lanes, 0, same);
        else if (!read_input(w, inst, io, same))
            return false;
    }
    return true;
}

static void send(const struct wave_state *w, struct ir_export export,
                 uint32_t (*values)[WAVE_LANES])
{
    const struct ir_environment *environment = w->interpreter->environment;
    if (environment->export)
        environment->export(environment->context, w->index, export, w->wave->lanes,
                            (const uint32_t(*)[WAVE_LANES])values);
}

void interpret_export(struct wave_state *w, const struct ir_inst *inst)
{
    uint32_t values[IR_CHANNELS][WAVE_LANES];
    for (uint32_t i = 0; i < IR_CHANNELS; i++)
        narrow_rows(w, ir_src(inst, i), &values[i]);
    send(w, inst->export, values);
}

/* Returns the channels that it filled. */
static uint32_t read_output(const struct wave_state *w, const struct ir_io *io, uint64_t offset,
                            uint32_t (*values)[WAVE_LANES])
{
    foreach_bit (lane, w->wave->lanes) {
        uint64_t value;
        memcpy(&value, interpreter_private(w, offset, lane), CELL_BYTES);
        if (io->bit_size == 64)
            values[io->slot.channel + 1][lane] = (uint32_t)(value >> 32);
        else if (io->bit_size < 32)
            value = evaluate(ir_widening(io->number), 32, io->bit_size, value, 0, 0);
        values[io->slot.channel][lane] = (uint32_t)value;
    }
    return (io->bit_size == 64 ? 3u : 1u) << io->slot.channel;
}

static void export_target(const struct wave_state *w, uint32_t target)
{
    uint32_t values[IR_CHANNELS][WAVE_LANES] = {0};
    uint32_t mask = target == IR_TARGET_POSITION ? IR_ALL_CHANNELS : 0;
    array_foreach (variable, &w->interpreter->outputs) {
        uint64_t offset = w->interpreter->cell_offsets[(*variable)->index];
        for (uint32_t i = 0; i < (*variable)->type->scalars; i++) {
            if ((*variable)->io[i].slot.index == target)
                mask |= read_output(w, &(*variable)->io[i], offset + i * CELL_BYTES, values);
        }
    }
    send(w, (struct ir_export){target, mask}, values);
}

void interpret_outputs(struct wave_state *w)
{
    foreach_bit (target, w->wave->lanes ? w->interpreter->output_targets : 0)
        export_target(w, target);
}
