/* Gives each scalar of the stage's inputs and outputs its slot, and tells the kernel of them. */
#include "compiler/spirv/reader.h"

/* The channels of the depth export. */
enum { DEPTH_CHANNEL, STENCIL_CHANNEL, SAMPLE_MASK_CHANNEL };

/* A variable, or a member of a block, on its way to being assigned. */
struct port {
    const struct spirv_type *type;
    const struct spirv_decoration *builtin;
    struct ir_variable *variable;
    struct ir_io *io; /* of the next scalar */
    uint32_t location, component;
    enum ir_interpolation interpolation;
    int32_t member; /* which of its block, or WHOLE_ID */
    uint64_t members_used;
};

struct builtin_ports {
    ARRAY(struct port) ports;
};

static struct port open_port(struct reader *r, struct ir_variable *variable,
                             const struct spirv_type *type)
{
    variable->io = arena_array(r->shader->arena, struct ir_io, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        variable->io[i].slot.index = IR_NO_SLOT;
    return (struct port){
        .type = type, .variable = variable, .io = variable->io, .member = WHOLE_ID};
}

static uint32_t find_varying(struct reader *r, uint32_t location, bool flat)
{
    struct kernel *kernel = r->kernel;
    for (uint32_t i = 0; i < kernel->varyings.count; i++) {
        if (kernel->varyings.items[i].location == location)
            return i;
    }
    if (kernel->varyings.count == MAX_PARAMETERS)
        spirv_refuse(r, "an interface of over %d varyings", MAX_PARAMETERS);
    array_push(r->compilation->output, &kernel->varyings, (struct varying){location, flat});
    return kernel->varyings.count - 1;
}

static uint32_t add_vertex_input(struct reader *r, const struct port *port, uint32_t location)
{
    struct kernel *kernel = r->kernel;
    if (location >= IR_MAX_LOCATIONS)
        spirv_refuse(r, "a vertex input at location %u", location);
    array_foreach (binding, &kernel->bindings) {
        if (binding->binding == location)
            return location;
    }
    struct binding binding = {
        .name = arena_strdup(r->compilation->output, port->variable->name),
        .kind = BINDING_VERTEX_INPUT,
        .binding = location,
        .count = 1,
        .table_offset = kernel->bindings.count * binding_element_bytes(BINDING_VERTEX_INPUT),
    };
    array_push(r->compilation->output, &kernel->bindings, binding);
    return location;
}

static uint32_t add_color_output(struct reader *r, uint32_t location)
{
    if (location >= MAX_COLOR_TARGETS)
        spirv_refuse(r, "a colour output at location %u", location);
    enum export_format format = r->compilation->options->key.color_formats[location];
    r->kernel->pixel.color_formats[location] = format ? format : EXPORT_FORMAT_32_ABGR;
    return IR_TARGET_COLOR + location;
}

static uint32_t slot_index(struct reader *r, const struct port *port, uint32_t location)
{
    bool is_vertex = r->kernel->stage == STAGE_VERTEX;
    if (port->variable->mode == IR_MODE_OUTPUT)
        return is_vertex ? IR_TARGET_PARAM + find_varying(r, location, false)
                         : add_color_output(r, location);
    return is_vertex ? add_vertex_input(r, port, location)
                     : find_varying(r, location, port->interpolation == IR_FLAT);
}

static void assign_scalar(struct port *port, const struct spirv_type *type, uint32_t index,
                          uint32_t channel)
{
    *port->io++ =
        (struct ir_io){{index, channel}, port->interpolation, spirv_number(type), type->bit_size};
}

static void apply_decorations(const struct reader *r, struct port *port, uint32_t id,
                              int32_t member)
{
    port->builtin = spirv_decoration(r, id, member, SpvDecorationBuiltIn);
    port->location = spirv_decoration_or(r, id, member, SpvDecorationLocation, port->location);
    port->component = spirv_decoration_or(r, id, member, SpvDecorationComponent, 0);
    if (spirv_decoration(r, id, member, SpvDecorationFlat))
        port->interpolation = IR_FLAT;
    else if (spirv_decoration(r, id, member, SpvDecorationNoPerspective))
        port->interpolation = IR_LINEAR;
}

static void assign_vector(struct reader *r, struct port *port)
{
    const struct spirv_type *type = port->type;
    uint32_t channel = port->component;
    if (!type->is_float || type->bit_size == 64)
        port->interpolation = IR_FLAT;
    for (uint32_t i = 0; i < type->scalars; i++) {
        assign_scalar(port, type, slot_index(r, port, port->location + channel / IR_CHANNELS),
                      channel % IR_CHANNELS);
        channel += type->bit_size == 64 ? 2 : 1;
    }
    port->location += divide_up(channel, IR_CHANNELS);
}

/* Leaves the port at the next location and scalar. Built-ins are put aside for later. */
static void assign_locations(struct reader *r, struct port *port, struct builtin_ports *builtins)
{
    const struct spirv_type *type = port->type;
    if (port->builtin) {
        array_push(r->arena, &builtins->ports, *port);
        port->io += type->scalars;
    } else if (!spirv_is_composite(type) || type->op == SpvOpTypeVector) {
        assign_vector(r, port);
    } else {
        for (uint32_t i = 0; i < type->length; i++) {
            struct port child = *port;
            child.type = spirv_child_type(type, i);
            if (type->op == SpvOpTypeStruct)
                apply_decorations(r, &child, type->id, (int32_t)i);
            child.member = (int32_t)i;
            assign_locations(r, &child, builtins);
            port->io = child.io;
            port->location = child.location;
        }
    }
}

static bool is_used(const struct port *port)
{
    return port->member == WHOLE_ID ? port->members_used
                                    : port->members_used & spirv_member_bit(port->member);
}

/* Its scalars take the channels from `first` on, running over into the following slots. */
static void assign_run(struct port *port, uint32_t index, uint32_t first)
{
    const struct spirv_type *type = port->type;
    for (uint32_t i = first; i < first + type->scalars; i++)
        assign_scalar(port, type, index + i / IR_CHANNELS, i % IR_CHANNELS);
}

static void assign_builtin_varying(struct reader *r, struct port *port)
{
    SpvBuiltIn builtin = port->builtin->value;
    uint32_t location = builtin == SpvBuiltInPointCoord     ? LOCATION_POINT_COORD
                        : builtin == SpvBuiltInPrimitiveId  ? LOCATION_PRIMITIVE_ID
                        : builtin == SpvBuiltInClipDistance ? LOCATION_CLIP_DISTANCE
                        : builtin == SpvBuiltInCullDistance ? LOCATION_CULL_DISTANCE
                                                            : 0;
    if (!location)
        spirv_refuse_instruction(r, port->builtin->words);
    port->interpolation = builtin == SpvBuiltInPrimitiveId ? IR_FLAT : IR_SMOOTH;
    for (uint32_t i = 0; i < port->type->scalars; i++)
        assign_scalar(port, port->type, slot_index(r, port, location + i / IR_CHANNELS),
                      i % IR_CHANNELS);
}

static void note_builtin_output(struct reader *r, const struct port *port)
{
    struct kernel *kernel = r->kernel;
    switch (port->builtin->value) {
    case SpvBuiltInPosition:
        break;
    case SpvBuiltInPointSize:
        kernel->vertex.writes_point_size = true;
        break;
    case SpvBuiltInClipDistance:
        kernel->vertex.clip_distances = port->type->scalars;
        break;
    case SpvBuiltInCullDistance:
        kernel->vertex.cull_distances = port->type->scalars;
        break;
    case SpvBuiltInFragDepth:
        kernel->pixel.writes_depth = true;
        break;
    case SpvBuiltInFragStencilRefEXT:
        kernel->pixel.writes_stencil = true;
        break;
    case SpvBuiltInSampleMask:
        kernel->pixel.writes_sample_mask = true;
        break;
    default:
        spirv_refuse_instruction(r, port->builtin->words);
    }
    if (kernel->vertex.clip_distances + kernel->vertex.cull_distances > MAX_DISTANCES)
        spirv_refuse(r, "a total of over %d clip and cull distances", MAX_DISTANCES);
}

/* A fragment shader may read the distances, so they are exported a second time, as varyings. */
static void pass_on_distances(struct reader *r, const struct port *port)
{
    struct ir_variable *variable =
        ir_variable_create(r->shader, "distances", IR_MODE_OUTPUT, port->type->in_memory);
    struct port copy = open_port(r, variable, port->type);
    copy.builtin = port->builtin;
    assign_builtin_varying(r, &copy);

    r->b->block = ir_entry_block(r->shader);
    struct ir_inst *original = ir_deref_var(r->b, port->variable);
    struct spirv_value value = {port->type, spirv_new_scalars(r, port->type)};
    spirv_load(r,
               port->member == WHOLE_ID ? original : ir_deref_child(r->b, original, port->member),
               value);
    spirv_store(r, ir_deref_var(r->b, variable), value);
}

/* The chip gives the primitive's id only to the vertex shader. */
static void pass_on_primitive_id(struct reader *r)
{
    struct ir_variable *variable =
        ir_variable_create(r->shader, "primitive_id", IR_MODE_OUTPUT, ir_scalar_type(32));

    variable->io = arena_new(r->shader->arena, struct ir_io);
    *variable->io = (struct ir_io){{IR_TARGET_PARAM + find_varying(r, LOCATION_PRIMITIVE_ID, true)},
                                   IR_FLAT,
                                   IR_NUMBER_UNSIGNED,
                                   32};
    r->b->block = ir_entry_block(r->shader);
    ir_store_deref(r->b, ir_deref_var(r->b, variable), 0, ir_system(r->b, IR_SYSTEM_PRIMITIVE_ID));
}

static void assign_builtin_output(struct reader *r, struct port *port)
{
    const struct vertex_interface *vertex = &r->kernel->vertex;
    uint32_t distances = IR_TARGET_POSITION + 1 + vertex->writes_point_size;
    switch (port->builtin->value) {
    case SpvBuiltInPosition:
        assign_run(port, IR_TARGET_POSITION, 0);
        break;
    case SpvBuiltInPointSize:
        assign_run(port, IR_TARGET_POSITION + 1, 0);
        break;
    case SpvBuiltInClipDistance:
        assign_run(port, distances, 0);
        pass_on_distances(r, port);
        break;
    case SpvBuiltInCullDistance:
        assign_run(port, distances, vertex->clip_distances);
        pass_on_distances(r, port);
        break;
    case SpvBuiltInFragDepth:
        assign_run(port, IR_TARGET_DEPTH, DEPTH_CHANNEL);
        break;
    case SpvBuiltInFragStencilRefEXT:
        assign_run(port, IR_TARGET_DEPTH, STENCIL_CHANNEL);
        break;
    default: /* the sample mask: there is only its first word */
        assign_scalar(port, port->type, IR_TARGET_DEPTH, SAMPLE_MASK_CHANNEL);
    }
}

/* OpenGL matches a varying that has no location by its name, or by that of its block. The location
 * that stands for the name is its FNV-1a hash, so the stages can be compiled apart. */
static uint32_t named_location(const struct reader *r, uint32_t id)
{
    enum { ROOM_BITS = 6, HASH_BITS = 24 };
    const uint32_t type = spirv_without_arrays(r->ids[id].value.type->element)->id;
    const char *name =
        r->ids[spirv_decoration(r, type, WHOLE_ID, SpvDecorationBlock) ? type : id].name;
    uint32_t hash = 0x811c9dc5;

    for (; name && *name; name++)
        hash = (hash ^ (uint8_t)*name) * 0x01000193;
    return LOCATION_NAMED + ((hash ^ hash >> HASH_BITS) % (1 << HASH_BITS) << ROOM_BITS);
}

static void assign_variable(struct reader *r, uint32_t id, struct builtin_ports *builtins)
{
    struct ir_variable *variable = r->ids[id].variable;
    const struct spirv_type *type = r->ids[id].value.type->element;
    if (type->scalars > IR_MAX_IO_SCALARS)
        spirv_refuse(r, "an input or output of %u scalars", type->scalars);
    struct port port = open_port(r, variable, type);
    port.members_used = r->ids[id].members_used;
    if ((r->kernel->stage == STAGE_VERTEX) == (variable->mode == IR_MODE_OUTPUT))
        port.location = named_location(r, id);
    apply_decorations(r, &port, id, WHOLE_ID);
    /* The second source of a blend goes to the next target. */
    port.location += spirv_decoration_or(r, id, WHOLE_ID, SpvDecorationIndex, 0);
    if (r->ids[id].in_interface && (port.members_used || variable->mode == IR_MODE_OUTPUT))
        assign_locations(r, &port, builtins);
}

/* Positions are exported without gaps, so all built-ins must be known before any has its slot. */
void spirv_assign_interface(struct reader *r)
{
    struct builtin_ports builtins = {0};
    array_foreach (inst, &r->globals) {
        enum ir_mode mode = r->ids[inst->result].variable->mode;
        if (mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT)
            assign_variable(r, inst->result, &builtins);
    }
    array_foreach (port, &builtins.ports) {
        if (is_used(port) && port->variable->mode == IR_MODE_OUTPUT)
            note_builtin_output(r, port);
    }
    array_foreach (port, &builtins.ports) {
        if (is_used(port) && port->variable->mode == IR_MODE_OUTPUT)
            assign_builtin_output(r, port);
        else if (is_used(port))
            assign_builtin_varying(r, port);
    }
    if (r->compilation->options->key.exports_primitive_id)
        pass_on_primitive_id(r);
}
