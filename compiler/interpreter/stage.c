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
    for (uint32_t i = 0; i < value->components; i++) {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            rows[i][lane] = (uint32_t)interpreter_row(w, value)[i].lanes[lane];
    }
}

/* Copies the first lane's descriptor, and returns the lanes that have the same. */
static uint64_t take_descriptor(const struct wave_state *w, const struct ir_inst *value,
                                uint64_t lanes, uint32_t *dwords)
{
    const struct row *rows = interpreter_row(w, value);
    uint64_t same = lanes;
    for (uint32_t i = 0; i < value->components; i++) {
        dwords[i] = (uint32_t)rows[i].lanes[lowest_bit(lanes)];
        foreach_bit (lane, lanes)
            same &= ~((uint64_t)(rows[i].lanes[lane] != dwords[i]) << lane);
    }
    return same;
}

bool interpret_image(struct wave_state *w, const struct ir_inst *inst)
{
    bool writes = ir_has(inst, IR_HAS_EFFECT);
    struct ir_image_request request = {inst->op, inst->image};
    narrow_rows(w, ir_src(inst, 1), request.address);
    for (uint64_t left = writes ? w->active & w->wave->lanes : w->active; left;
         left &= ~request.lanes) {
        request.lanes = take_descriptor(w, ir_src(inst, 0), left, request.descriptor);
        if (ir_has_sampler(inst))
            request.lanes = take_descriptor(w, ir_src(inst, 2), request.lanes, request.sampler);
        for (uint32_t i = 2; writes && i < inst->src_count; i++)
            narrow_rows(w, ir_src(inst, i), request.data + i - 2);
        if (!request_image(w, inst, &request))
            return false;
        for (uint32_t i = 0; i < inst->components; i++) {
            foreach_bit (lane, request.lanes)
                interpreter_row(w, inst)[i].lanes[lane] = request.data[i][lane];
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

static uint64_t interpolate(struct ir_attribute attribute, uint64_t i, uint64_t j)
{
    uint64_t partial = evaluate(IR_FFMA, 32, 32, attribute.p10, i, attribute.p0);
    return evaluate(IR_FFMA, 32, 32, attribute.p20, j, partial);
}

void interpret_attribute(struct wave_state *w, const struct ir_inst *inst)
{
    foreach_bit (lane, interpreter_pure_lanes(w)) {
        struct ir_attribute attribute = attribute_at(w, lane, inst->slot);
        interpreter_row(w, inst)->lanes[lane] =
            inst->op == IR_FLAT_INPUT ? attribute.p0
                                      : interpolate(attribute, interpreter_source(w, inst, 0)[lane],
                                                    interpreter_source(w, inst, 1)[lane]);
    }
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
static uint64_t input_dword(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                            const struct ir_io *io, uint32_t dword,
                            const struct ir_image_request *fetch)
{
    struct ir_slot slot = {io->slot.index, io->slot.channel + dword};
    if (fetch)
        return fetch->data[slot.channel][lane];
    struct ir_attribute attribute = attribute_at(w, lane, slot);
    if (io->interpolation == IR_FLAT)
        return attribute.p0;
    enum ir_system_value i =
        io->interpolation == IR_LINEAR ? IR_SYSTEM_LINEAR_I : IR_SYSTEM_PERSP_I;
    return interpolate(attribute, barycentric(w, inst, lane, i), barycentric(w, inst, lane, i + 1));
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

bool interpret_input_deref(struct wave_state *w, const struct ir_inst *inst)
{
    const struct ir_shader *shader = w->interpreter->shader;
    struct ir_image_request request,
        *fetch = shader->kernel->stage == STAGE_VERTEX ? &request : NULL;
    uint32_t fetched = IR_NO_SLOT;
    foreach_bit (lane, interpreter_pure_lanes(w)) {
        uint64_t *result = &interpreter_row(w, inst)->lanes[lane];
        const struct ir_io *io =
            input_at(shader, interpreter_source(w, inst, 0)[lane], inst->memory.component);
        *result = 0;
        if (!io)
            continue;
        if (fetch && fetched != io->slot.index && !fetch_vertex(w, inst, io->slot.index, fetch))
            return false;
        fetched = io->slot.index;
        *result = input_dword(w, inst, lane, io, 0, fetch);
        if (io->bit_size == 64)
            *result |= input_dword(w, inst, lane, io, 1, fetch) << 32;
        else if (io->bit_size < 32)
            *result = evaluate(io->number == IR_NUMBER_FLOAT ? IR_F2F : IR_U2U, io->bit_size, 32,
                               *result, 0, 0);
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
        memcpy(&value, w->private_memory + lane * w->interpreter->private_bytes + offset,
               CELL_BYTES);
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
