/* Lowers the stage's inputs and outputs to their slots, and push constants to offsets.
 *
 * A vertex input is fetched once, at the start. A fragment input is interpolated where it is read,
 * from explicit barycentrics. Outputs become private variables that are exported at the end.
 * Chains of derefs to these must be complete: no casts. */
#include "compiler/ir/deref.h"
#include "compiler/passes/address.h"
#include "compiler/passes/rewrite.h"
#include "isa/descriptor.h"

struct lowering {
    struct compilation *compilation;
    struct ir_inst *attributes[IR_MAX_LOCATIONS];
};

static struct ir_inst *fetch_attribute(struct ir_builder *b, const struct binding *binding,
                                       bool instanced)
{
    struct ir_inst *id = ir_system(b, instanced ? IR_SYSTEM_INSTANCE_ID : IR_SYSTEM_VERTEX_ID);
    struct ir_inst *base =
        ir_system(b, instanced ? IR_SYSTEM_BASE_INSTANCE : IR_SYSTEM_BASE_VERTEX);
    struct ir_inst *descriptor =
        ir_load_table(b, ir_u32(b, binding->table_offset), BUFFER_DESCRIPTOR_DWORDS);
    struct ir_inst *srcs[] = {descriptor, ir_op2(b, IR_IADD, id, base)};
    struct ir_inst *fetch = ir_build(b, IR_IMAGE_LOAD, 32, 2, srcs);
    fetch->components = IR_CHANNELS;
    fetch->image = (struct ir_image){IR_IMAGE_BUFFER, IR_ALL_CHANNELS, IR_ACCESS_READ_ONLY};
    return fetch;
}

static void fetch_attributes(struct lowering *lowering)
{
    struct ir_shader *shader = lowering->compilation->shader;
    uint32_t instanced = lowering->compilation->options->key.instanced_inputs;
    struct ir_builder b = ir_builder_at_start(shader);
    array_foreach (binding, &shader->kernel->bindings) {
        if (binding->kind == BINDING_VERTEX_INPUT)
            lowering->attributes[binding->binding] =
                fetch_attribute(&b, binding, get_bit(instanced, binding->binding));
    }
}

/* Away from the centre, barycentrics are extrapolated from their differences across the quad. */
static struct ir_inst *barycentric(struct ir_builder *b, enum ir_system_value which,
                                   const struct ir_inst *access)
{
    struct ir_inst *centre = ir_system(b, which), *value = centre;
    for (uint32_t axis = 0; axis < 2 && access->op == IR_INTERPOLATE_DEREF; axis++)
        value = ir_mad(b, ir_derivative(b, centre, axis, true), ir_src(access, 1 + axis), value);
    return value;
}

static struct ir_inst *load_channel(struct lowering *lowering, struct ir_builder *b,
                                    const struct ir_inst *access, const struct ir_io *io,
                                    uint32_t dword)
{
    struct ir_slot slot = {io->slot.index, io->slot.channel + dword};
    if (b->shader->kernel->stage == STAGE_VERTEX)
        return ir_extract(b, lowering->attributes[slot.index], slot.channel);
    struct ir_inst *value;
    if (io->interpolation == IR_FLAT) {
        value = ir_build(b, IR_FLAT_INPUT, 32, 0, NULL);
    } else {
        enum ir_system_value first =
            io->interpolation == IR_LINEAR ? IR_SYSTEM_LINEAR_I : IR_SYSTEM_PERSP_I;
        struct ir_inst *i = barycentric(b, first, access);
        value = ir_op2(b, IR_INTERPOLATE, i, barycentric(b, first + 1, access));
    }
    value->slot = slot;
    return value;
}

static struct ir_inst *load_scalar(struct lowering *lowering, struct ir_builder *b,
                                   const struct ir_inst *access, const struct ir_inst *deref)
{
    uint32_t position = IR_OUT_OF_RANGE;
    ir_deref_position(deref, &position);
    if (position == IR_OUT_OF_RANGE)
        return ir_int(b, access->bit_size, 0);
    const struct ir_io *io = &ir_deref_variable(deref)->io[position + access->memory.component];
    if (io->slot.index == IR_NO_SLOT)
        return ir_int(b, access->bit_size, 0);
    struct ir_inst *value = load_channel(lowering, b, access, io, 0);
    if (io->bit_size == 64)
        return ir_op2(b, IR_PACK64, value, load_channel(lowering, b, access, io, 1));
    return ir_convert(b, io->number == IR_NUMBER_FLOAT ? IR_F2F : IR_U2U, io->bit_size, value);
}

static struct ir_inst *load_input(struct lowering *lowering, struct ir_builder *b,
                                  const struct ir_inst *access)
{
    struct compilation *compilation = lowering->compilation;
    if (!ir_deref_variable(ir_src(access, 0))) {
        fail(compilation->error, STATUS_UNSUPPORTED,
             "%s: a variable pointer to an input is not supported", compilation->path);
        return NULL;
    }
    struct ir_choices choices = ir_deref_choices(compilation->scratch, b, ir_src(access, 0));
    struct ir_inst *value = NULL;
    array_foreach (choice, &choices) {
        struct ir_inst *candidate = load_scalar(lowering, b, access, choice->deref);
        value = value ? ir_select(b, choice->condition, candidate, value) : candidate;
    }
    return value;
}

static struct ir_inst *lower_access(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    struct lowering *lowering = context;
    if (ir_is_deref(inst) && inst->deref.mode == IR_MODE_OUTPUT) {
        inst->deref.mode = IR_MODE_PRIVATE;
        return inst;
    }
    if (inst->op != IR_LOAD_DEREF && inst->op != IR_INTERPOLATE_DEREF)
        return NULL;
    enum ir_mode mode = ir_src(inst, 0)->deref.mode;
    if (mode == IR_MODE_PUSH)
        return ir_lower_access(lowering->compilation, b, inst);
    return mode == IR_MODE_INPUT ? load_input(lowering, b, inst) : NULL;
}

struct exports {
    struct ir_inst *channels[IR_TARGET_COUNT][IR_CHANNELS];
};

/* Returns the description of the scalar after the last one under the deref. */
static const struct ir_io *collect(struct ir_builder *b, struct exports *exports,
                                   struct ir_inst *deref, const struct ir_io *io)
{
    const struct ir_type *type = deref->deref.type;
    if (type->kind != IR_TYPE_SCALAR) {
        for (uint32_t i = 0; i < type->length; i++)
            io = collect(b, exports, ir_deref_child(b, deref, i), io);
        return io;
    }
    if (io->slot.index == IR_NO_SLOT)
        return io + 1;
    struct ir_inst **channel = &exports->channels[io->slot.index][io->slot.channel];
    struct ir_inst *value = ir_load_deref(b, deref, 0);
    if (io->bit_size == 64) {
        channel[0] = ir_op1(b, IR_LOW32, value);
        channel[1] = ir_op1(b, IR_HIGH32, value);
    } else {
        channel[0] = ir_convert(b, ir_widening(io->number), 32, value);
    }
    return io + 1;
}

static void build_export(struct ir_builder *b, uint32_t target, struct ir_inst **channels)
{
    bool is_position = target == IR_TARGET_POSITION && b->shader->kernel->stage == STAGE_VERTEX;
    uint32_t mask = 0;
    for (uint32_t i = 0; i < IR_CHANNELS; i++) {
        mask |= (channels[i] || is_position) << i;
        if (!channels[i])
            channels[i] = is_position ? ir_u32(b, 0) : ir_undef(b, 32);
    }
    if (mask)
        ir_op(b, IR_EXPORT, channels)->export = (struct ir_export){target, mask};
}

static bool export_outputs(struct ir_shader *shader)
{
    struct ir_block *body = ir_entry_block(shader);
    struct ir_inst *last = body->last;
    struct ir_builder b = {shader, body, .line = last ? last->line : 0};
    struct exports exports = {0};
    array_foreach (entry, &shader->variables) {
        struct ir_variable *variable = *entry;
        if (variable->mode == IR_MODE_OUTPUT) {
            variable->mode = IR_MODE_PRIVATE;
            collect(&b, &exports, ir_deref_var(&b, variable), variable->io);
            variable->io = NULL;
        }
    }
    for (uint32_t target = 0; target < IR_TARGET_COUNT; target++)
        build_export(&b, target, exports.channels[target]);
    return body->last != last;
}

bool pass_lower_io(struct compilation *compilation)
{
    struct lowering lowering = {compilation};
    fetch_attributes(&lowering);
    bool progress = ir_rewrite(compilation->shader, lower_access, &lowering);
    return export_outputs(compilation->shader) || progress;
}
