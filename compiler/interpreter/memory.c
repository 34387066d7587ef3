/* The interpreter's pointers, loads, stores and atomics. A pointer has the bits that
 * lower-explicit-io would give it, but for an input's, whose high half is its variable. */
#include "compiler/interpreter/state.h"

/* One lane's scalar in memory. */
struct location {
    enum ir_space space;
    uint64_t base;        /* of a buffer, or the address in global memory */
    uint32_t buffer_size; /* in bytes */
    uint32_t offset, bytes;
};

static bool is_in_cells(const struct wave_state *w, enum ir_mode mode)
{
    if (mode == IR_MODE_PRIVATE || mode == IR_MODE_SHARED)
        return !w->interpreter->shader->laid_out;
    return mode == IR_MODE_INPUT || mode == IR_MODE_OUTPUT;
}

static uint64_t variable_pointer(const struct wave_state *w, const struct ir_variable *variable)
{
    if (variable->mode == IR_MODE_INPUT)
        return (uint64_t)variable->index << 32;
    if (is_in_cells(w, variable->mode))
        return w->interpreter->cell_offsets[variable->index];
    return (uint64_t)variable->offset << (ir_is_resource(variable->mode) ? 32 : 0);
}

/* How far a member, or each unit of the index, moves the pointer. */
static uint64_t distance_of(const struct wave_state *w, const struct ir_inst *inst)
{
    const struct ir_type *parent = ir_src(inst, 0)->deref.type;
    bool in_cells = is_in_cells(w, inst->deref.mode);
    if (inst->op == IR_DEREF_MEMBER) {
        const struct ir_member *member = &parent->members[inst->deref.index];
        return in_cells ? (uint64_t)member->first_scalar * CELL_BYTES : member->offset;
    }
    if (in_cells)
        return (uint64_t)inst->deref.type->scalars * CELL_BYTES;
    return inst->op == IR_DEREF_STEP ? inst->deref.index : parent->stride;
}

/* An index beyond a private array gives what is undefined. A perturbed run makes it point nowhere.
 */
static void perturb_stray_pointers(const struct wave_state *w, const struct ir_inst *inst)
{
    const uint64_t *indices = interpreter_source(w, inst, 1);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (indices[lane] >= ir_src(inst, 0)->deref.type->length)
            interpreter_row(w, inst)->lanes[lane] = INT32_MAX;
    }
}

void interpret_deref(struct wave_state *w, const struct ir_inst *inst)
{
    struct row *result = interpreter_row(w, inst);
    if (inst->op == IR_DEREF_CAST) {
        *result = *interpreter_row(w, ir_src(inst, 0));
        return;
    }
    if (inst->op == IR_DEREF_VAR) {
        lanes_fill(result->lanes, variable_pointer(w, inst->deref.variable), UINT64_MAX);
        return;
    }
    bool picks_resource =
        inst->op == IR_DEREF_ELEMENT && ir_src(inst, 0)->deref.type->kind == IR_TYPE_RESOURCES;
    uint64_t distance = distance_of(w, inst) << (picks_resource ? 32 : 0);
    uint64_t moving =
        picks_resource || inst->deref.mode == IR_MODE_GLOBAL ? UINT64_MAX : UINT32_MAX;
    const uint64_t *parent = interpreter_source(w, inst, 0);
    const uint64_t *indices = inst->src_count > 1 ? interpreter_source(w, inst, 1) : NULL;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        int64_t index = indices ? sign_extend(indices[lane], ir_src(inst, 1)->bit_size) : 1;
        uint64_t moved = parent[lane] + (uint64_t)index * distance;
        result->lanes[lane] = (moved & moving) | (parent[lane] & ~moving);
    }
    if (w->interpreter->environment->perturbation.seed && inst->op == IR_DEREF_ELEMENT &&
        inst->deref.mode == IR_MODE_PRIVATE)
        perturb_stray_pointers(w, inst);
}

/* The commonest size is a constant, so that it needs no call. */
static uint64_t read_bytes(const void *data, uint32_t bytes)
{
    uint64_t value = 0;
    if (bytes == 4)
        memcpy(&value, data, 4);
    else
        memcpy(&value, data, bytes);
    return value;
}

uint32_t interpreter_table_dword(const struct wave_state *w, uint32_t offset, uint32_t index)
{
    struct bytes table = w->interpreter->environment->table;
    uint64_t at = offset + UINT64_C(4) * index;
    return at + 4 <= table.size ? (uint32_t)read_bytes(table.data + at, 4) : 0;
}

void interpret_descriptor(struct wave_state *w, const struct ir_inst *inst)
{
    struct row *result = interpreter_row(w, inst);
    const uint64_t *pointers = interpreter_source(w, inst, 0);
    for (uint64_t left = interpreter_pure_lanes(w), same; left; left &= ~same) {
        uint64_t pointer = pointers[lowest_bit(left)];
        same = left & ~lanes_other_than(pointers, pointer);
        for (uint32_t i = 0; i < inst->components; i++)
            lanes_fill(result[i].lanes, interpreter_table_dword(w, (uint32_t)(pointer >> 32), i),
                       same);
    }
}

/* The first three dwords of a V# without a stride. */
static void set_buffer(struct location *location, const uint64_t dwords[3])
{
    location->base = dwords[0] | (dwords[1] & UINT16_MAX) << 32;
    location->buffer_size = (uint32_t)dwords[2];
}

static struct location locate_deref(const struct wave_state *w, const struct ir_inst *inst,
                                    uint32_t lane)
{
    const struct ir_deref *deref = &ir_src(inst, 0)->deref;
    uint64_t pointer = interpreter_source(w, inst, 0)[lane];
    uint32_t stride = is_in_cells(w, deref->mode) ? CELL_BYTES : deref->type->stride;
    uint32_t bit_size = ir_accessed_size(inst);
    struct location location = {ir_mode_space(deref->mode),
                                .offset = inst->memory.component * stride,
                                .bytes = ir_scalar_bytes(bit_size)};
    if (deref->mode == IR_MODE_GLOBAL)
        location.base = pointer;
    else
        location.offset += (uint32_t)pointer;
    if (deref->mode == IR_MODE_BUFFER) {
        uint64_t dwords[3];
        for (uint32_t i = 0; i < 3; i++)
            dwords[i] = interpreter_table_dword(w, (uint32_t)(pointer >> 32), i);
        set_buffer(&location, dwords);
    }
    return location;
}

static struct location locate(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                              uint32_t component)
{
    if (ir_has(inst, IR_IS_HIGH))
        return locate_deref(w, inst, lane);
    const struct row *base = interpreter_row(w, ir_src(inst, 0));
    struct location location = {
        .space = inst->memory.space,
        .base = base->lanes[lane],
        .offset = (uint32_t)interpreter_source(w, inst, 1)[lane] + 4 * component,
        .bytes = inst->op == IR_ATOMIC ? inst->memory.bytes : MIN(inst->memory.bytes, 4),
    };
    if (location.space == IR_SPACE_BUFFER)
        set_buffer(&location,
                   (uint64_t[]){base[0].lanes[lane], base[1].lanes[lane], base[2].lanes[lane]});
    return location;
}

static uint8_t *within(const uint8_t *memory, uint64_t size, const struct location *location)
{
    return (uint64_t)location->offset + location->bytes <= size
               ? (uint8_t *)memory + location->offset
               : NULL;
}

/* *host is NULL out of range, where loads give zero and stores do nothing. False on a fault. */
static bool resolve(const struct wave_state *w, const struct location *location, uint32_t lane,
                    uint8_t **host)
{
    const struct ir_interpreter *interpreter = w->interpreter;
    const struct ir_environment *environment = interpreter->environment;
    uint64_t end = (uint64_t)location->offset + location->bytes;
    switch (location->space) {
    case IR_SPACE_PUSH:
        *host =
            within(environment->push_constants.data, environment->push_constants.size, location);
        return true;
    case IR_SPACE_TABLE:
        *host = within(environment->table.data, environment->table.size, location);
        return true;
    case IR_SPACE_CONSTANT: {
        struct bytes data = ir_constant_data(interpreter->shader);
        *host = within(data.data, data.size, location);
        return true;
    }
    case IR_SPACE_SHARED:
        *host = within(interpreter->shared_memory, interpreter->shared_bytes, location);
        return true;
    case IR_SPACE_SCRATCH:
        *host = end <= interpreter->private_bytes ? interpreter_private(w, location->offset, lane)
                                                  : NULL;
        return true;
    default:
        *host = NULL;
        if (location->space == IR_SPACE_BUFFER && end > location->buffer_size)
            return true;
        if (environment->memory)
            *host = environment->memory(environment->context, location->base + location->offset,
                                        location->bytes);
        return *host;
    }
}

static uint64_t combine(enum ir_atomic atomic, uint32_t bit_size, uint64_t old, uint64_t data,
                        uint64_t comparand)
{
    static const enum ir_op ops[] = {
        [IR_ATOMIC_ADD] = IR_IADD,  [IR_ATOMIC_SUB] = IR_ISUB,  [IR_ATOMIC_IMIN] = IR_IMIN,
        [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_IMAX] = IR_IMAX, [IR_ATOMIC_UMAX] = IR_UMAX,
        [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,     [IR_ATOMIC_XOR] = IR_XOR,
    };
    if (atomic == IR_ATOMIC_SWAP || atomic == IR_ATOMIC_COMPARE_SWAP)
        return atomic == IR_ATOMIC_SWAP || old == comparand ? data : old;
    return ir_evaluate(&(struct ir_operation){ops[atomic], bit_size, bit_size},
                       (uint64_t[3]){old, data});
}

static bool access_scalar(struct wave_state *w, const struct ir_inst *inst, uint32_t lane,
                          uint32_t component)
{
    struct location location = locate(w, inst, lane, component);
    uint8_t *host;
    if (!resolve(w, &location, lane, &host))
        return interpreter_fault(w, inst, lane, "an access to unmapped memory");
    uint64_t old = host ? read_bytes(host, location.bytes) : 0;
    if (!host && location.space == IR_SPACE_SCRATCH)
        old = perturb_undefined(&w->interpreter->environment->perturbation) &
              low_mask(8 * location.bytes);
    if (inst->bit_size)
        interpreter_row(w, inst)[component].lanes[lane] = inst->bit_size == 1 ? old != 0 : old;
    if (!host || !ir_has(inst, IR_HAS_EFFECT))
        return true;

    uint32_t first = ir_has(inst, IR_IS_HIGH) ? 1 : 2;
    uint64_t data = interpreter_row(w, ir_src(inst, first))[component].lanes[lane];
    if (inst->bit_size)
        data = combine(inst->memory.atomic, inst->bit_size, old, data,
                       interpreter_source(w, inst, first + 1)[lane]);
    memcpy(host, &data, location.bytes);
    return true;
}

static bool is_uniform(const struct wave_state *w, const struct ir_inst *value, uint64_t lanes)
{
    const struct row *rows = interpreter_row(w, value);
    if (w->interpreter->is_fixed[value->id] || ir_is_const(value))
        return true;
    for (uint32_t i = 0; i < value->components; i++) {
        if (lanes_other_than(rows[i].lanes, rows[i].lanes[lowest_bit(lanes)]) & lanes)
            return false;
    }
    return true;
}

/* Most accesses of a shader that is not yet in SSA form are to the same cell in every lane. */
static bool access_one_cell(struct wave_state *w, const struct ir_inst *inst, uint64_t lanes)
{
    if (!ir_has(inst, IR_IS_HIGH) || inst->op == IR_ATOMIC_DEREF ||
        w->interpreter->shader->laid_out || !is_uniform(w, ir_src(inst, 0), lanes))
        return false;
    uint32_t offset = (uint32_t)interpreter_source(w, inst, 0)[lowest_bit(lanes)] +
                      inst->memory.component * CELL_BYTES;
    if ((uint64_t)offset + CELL_BYTES > w->interpreter->private_bytes)
        return false;
    uint64_t *cell = (void *)interpreter_private(w, offset, 0);
    if (inst->bit_size)
        lanes_copy(interpreter_row(w, inst)->lanes, cell, lanes, low_mask(inst->bit_size));
    else
        lanes_copy(cell, interpreter_source(w, inst, 1), lanes, UINT64_MAX);
    return true;
}

static bool is_uniform_load(const struct wave_state *w, const struct ir_inst *inst, uint64_t lanes)
{
    return !ir_has(inst, IR_HAS_EFFECT) && is_uniform(w, ir_src(inst, 0), lanes) &&
           (inst->src_count == 1 || is_uniform(w, ir_src(inst, 1), lanes));
}

bool interpret_memory(struct wave_state *w, const struct ir_inst *inst)
{
    enum ir_space space = ir_space_of(inst);
    uint64_t lanes = space == IR_SPACE_GLOBAL || ir_has(inst, IR_HAS_EFFECT)
                         ? w->active
                         : interpreter_pure_lanes(w);
    if (ir_has(inst, IR_HAS_EFFECT) && space != IR_SPACE_SCRATCH)
        lanes &= w->wave->lanes;
    if (!lanes || (space == IR_SPACE_SCRATCH && access_one_cell(w, inst, lanes)))
        return true;
    bool broadcasts = space != IR_SPACE_SCRATCH && is_uniform_load(w, inst, lanes);
    uint32_t components =
        inst->op == IR_STORE ? ir_src(inst, 2)->components : MAX(inst->components, 1);
    foreach_bit (lane, broadcasts ? lanes & -lanes : lanes) {
        for (uint32_t i = 0; i < components; i++) {
            if (!access_scalar(w, inst, lane, i))
                return false;
        }
    }
    for (uint32_t i = 0; broadcasts && i < components; i++) {
        uint64_t *result = interpreter_row(w, inst)[i].lanes;
        lanes_fill(result, result[lowest_bit(lanes)], lanes);
    }
    return true;
}
