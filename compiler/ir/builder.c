/* Makes instructions at a place in the IR. */
#include "compiler/ir/builder.h"

#include "compiler/ir/evaluate.h"

struct ir_builder ir_builder_at_start(struct ir_shader *shader)
{
    struct ir_block *body = ir_entry_block(shader);
    return (struct ir_builder){.shader = shader, .block = body, .before = body->first};
}

/* NULL unless every source is constant. Outside all blocks, undef counts as zero. */
static struct ir_inst *fold(struct ir_builder *b, enum ir_op op, uint32_t bit_size,
                            uint32_t src_count, struct ir_inst *const *srcs)
{
    uint64_t values[IR_MAX_ALU_SRCS] = {0};
    for (uint32_t i = 0; i < src_count; i++) {
        if (!ir_is_const(srcs[i]) && (b->block || srcs[i]->op != IR_UNDEF))
            return NULL;
        values[i] = srcs[i]->bits;
    }
    struct ir_operation operation = {op, bit_size, srcs[0]->bit_size, b->shader->float_mode};
    return ir_int(b, bit_size, ir_evaluate(&operation, values));
}

struct ir_inst *ir_build(struct ir_builder *b, enum ir_op op, uint32_t bit_size, uint32_t src_count,
                         struct ir_inst *const *srcs)
{
    if ((b->fold || !b->block) && ir_ops[op].properties & IR_IS_ALU) {
        struct ir_inst *constant = fold(b, op, bit_size, src_count, srcs);
        if (constant)
            return constant;
    }
    struct ir_inst *inst = ir_inst_create(b->shader, op, bit_size, src_count);
    for (uint32_t i = 0; i < src_count; i++)
        ir_set_src(inst, i, srcs[i]);
    inst->line = b->line;
    if (ir_has(inst, IR_READS_FLOAT | IR_MAKES_FLOAT) || op == IR_SELECT)
        inst->flags = b->flags;
    if (b->block)
        ir_insert(b->block, b->before, inst);
    return inst;
}

struct ir_inst *ir_fold(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *srcs[IR_MAX_ALU_SRCS];
    for (uint32_t i = 0; i < inst->src_count; i++) {
        srcs[i] = ir_src(inst, i);
        if (!ir_is_const(srcs[i]))
            return NULL;
    }
    return ir_build(b, inst->op, inst->bit_size, inst->src_count, srcs);
}

struct ir_inst *ir_op(struct ir_builder *b, enum ir_op op, struct ir_inst *const *srcs)
{
    uint32_t count = (uint32_t)ir_ops[op].src_count;
    uint32_t size = ir_ops[op].size;
    if (size == IR_SIZE_SAME || size == IR_SIZE_LAST)
        size = srcs[size == IR_SIZE_SAME ? 0 : count - 1]->bit_size;
    return ir_build(b, op, size, count, srcs);
}

struct ir_inst *ir_op1(struct ir_builder *b, enum ir_op op, struct ir_inst *x)
{
    return ir_op3(b, op, x, NULL, NULL);
}

struct ir_inst *ir_op2(struct ir_builder *b, enum ir_op op, struct ir_inst *x, struct ir_inst *y)
{
    return ir_op3(b, op, x, y, NULL);
}

struct ir_inst *ir_op3(struct ir_builder *b, enum ir_op op, struct ir_inst *x, struct ir_inst *y,
                       struct ir_inst *z)
{
    return ir_op(b, op, (struct ir_inst *[]){x, y, z});
}

struct ir_inst *ir_op_int(struct ir_builder *b, enum ir_op op, struct ir_inst *x, uint64_t y)
{
    return ir_op2(b, op, x, ir_int(b, ir_takes_count(op) ? 32 : x->bit_size, y));
}

struct ir_inst *ir_op_float(struct ir_builder *b, enum ir_op op, struct ir_inst *x, double y)
{
    return ir_op2(b, op, x, ir_float(b, x->bit_size, y));
}

struct ir_inst *ir_convert(struct ir_builder *b, enum ir_op op, uint32_t bit_size,
                           struct ir_inst *x)
{
    if (x->bit_size == bit_size && (op == IR_F2F || op == IR_I2I || op == IR_U2U))
        return x;
    return ir_build(b, op, bit_size, 1, &x);
}

struct ir_inst *ir_int(struct ir_builder *b, uint32_t bit_size, uint64_t value)
{
    return ir_constant(b->shader, bit_size, value);
}

struct ir_inst *ir_u32(struct ir_builder *b, uint32_t value)
{
    return ir_int(b, 32, value);
}

struct ir_inst *ir_bool(struct ir_builder *b, bool value)
{
    return ir_int(b, 1, value);
}

struct ir_inst *ir_float(struct ir_builder *b, uint32_t bit_size, double value)
{
    return ir_int(b, bit_size, ir_float_bits(bit_size, value));
}

struct ir_inst *ir_undef(struct ir_builder *b, uint32_t bit_size)
{
    return ir_undefined(b->shader, bit_size);
}

struct ir_inst *ir_select(struct ir_builder *b, struct ir_inst *condition, struct ir_inst *if_true,
                          struct ir_inst *if_false)
{
    return ir_op3(b, IR_SELECT, condition, if_true, if_false);
}

struct ir_inst *ir_bool_to_int(struct ir_builder *b, uint32_t bit_size, struct ir_inst *condition)
{
    return ir_select(b, condition, ir_int(b, bit_size, 1), ir_int(b, bit_size, 0));
}

struct ir_inst *ir_mad(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                       struct ir_inst *z)
{
    return ir_op2(b, IR_FADD, ir_op2(b, IR_FMUL, x, y), z);
}

struct ir_inst *ir_field(struct ir_builder *b, enum ir_op op, struct ir_inst *x, uint32_t offset,
                         uint32_t width)
{
    if (offset + width == 32)
        return ir_op_int(b, op == IR_UBFE ? IR_USHR : IR_ISHR, x, offset);
    if (offset == 0 && op == IR_UBFE)
        return ir_op_int(b, IR_AND, x, low_mask(width));
    return ir_op3(b, op, x, ir_u32(b, offset), ir_u32(b, width));
}

struct ir_inst *ir_vec(struct ir_builder *b, uint32_t count, struct ir_inst *const *parts)
{
    if (count == 1)
        return parts[0];
    struct ir_inst *vector = ir_build(b, IR_VEC, 32, count, parts);
    vector->components = count;
    return vector;
}

struct ir_inst *ir_extract(struct ir_builder *b, struct ir_inst *vector, uint32_t index)
{
    if (vector->components == 1)
        return vector;
    if (vector->op == IR_VEC)
        return ir_src(vector, index);
    struct ir_inst *part = ir_build(b, IR_EXTRACT, 32, 1, &vector);
    part->index = index;
    return part;
}

struct ir_inst *ir_system(struct ir_builder *b, enum ir_system_value value)
{
    struct ir_inst *inst = ir_build(b, IR_SYSTEM, 32, 0, NULL);
    inst->system = value;
    return inst;
}

struct ir_inst *ir_lane_id(struct ir_builder *b)
{
    return ir_op1(b, IR_COUNT_BELOW, ir_int(b, 64, UINT64_MAX));
}

struct ir_inst *ir_local_id(struct ir_builder *b, uint32_t axis)
{
    bool is_flat = b->shader->kernel->group_size[axis] == 1;
    return is_flat ? ir_u32(b, 0) : ir_system(b, IR_SYSTEM_LOCAL_ID_X + axis);
}

struct ir_inst *ir_local_index(struct ir_builder *b)
{
    struct ir_inst *index = ir_local_id(b, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        index = ir_op_int(b, IR_IMUL, index, b->shader->kernel->group_size[axis]);
        index = ir_op2(b, IR_IADD, index, ir_local_id(b, axis));
    }
    return index;
}

struct ir_inst *ir_quad_swizzle(struct ir_builder *b, struct ir_inst *x, uint32_t pattern)
{
    struct ir_inst *inst = ir_op1(b, IR_QUAD_SWIZZLE, x);
    inst->index = pattern;
    return inst;
}

struct ir_inst *ir_derivative(struct ir_builder *b, struct ir_inst *x, uint32_t axis, bool fine)
{
    /* By `fine` and by axis: the lanes that are subtracted, and those that they are taken from. */
    static const uint8_t patterns[2][2][2] = {
        {{IR_QUAD(0, 0, 0, 0), IR_QUAD(1, 1, 1, 1)}, {IR_QUAD(0, 0, 0, 0), IR_QUAD(2, 2, 2, 2)}},
        {{IR_QUAD(0, 0, 2, 2), IR_QUAD(1, 1, 3, 3)}, {IR_QUAD(0, 1, 0, 1), IR_QUAD(2, 3, 2, 3)}},
    };
    struct ir_inst *near = ir_quad_swizzle(b, x, patterns[fine][axis][0]);
    struct ir_inst *far = ir_quad_swizzle(b, x, patterns[fine][axis][1]);
    return ir_op2(b, IR_FSUB, far, near);
}

struct ir_inst *ir_load(struct ir_builder *b, struct ir_memory memory, struct ir_inst *base,
                        struct ir_inst *offset)
{
    struct ir_inst *load = ir_build(b, IR_LOAD, 32, 2, (struct ir_inst *[]){base, offset});
    load->components = divide_up(memory.bytes, 4);
    load->memory = memory;
    return load;
}

struct ir_inst *ir_store(struct ir_builder *b, struct ir_memory memory, struct ir_inst *base,
                         struct ir_inst *offset, struct ir_inst *data)
{
    struct ir_inst *store = ir_op3(b, IR_STORE, base, offset, data);
    store->memory = memory;
    return store;
}

struct ir_inst *ir_load_table(struct ir_builder *b, struct ir_inst *offset, uint32_t dwords)
{
    struct ir_memory memory = {
        .space = IR_SPACE_TABLE, .bytes = 4 * dwords, .align = 16, .access = IR_ACCESS_READ_ONLY};
    return ir_load(b, memory, ir_undef(b, 32), offset);
}

struct ir_inst *ir_deref_var(struct ir_builder *b, struct ir_variable *variable)
{
    struct ir_inst *deref = ir_build(b, IR_DEREF_VAR, 64, 0, NULL);
    deref->deref = (struct ir_deref){variable->type, variable, variable->mode};
    return deref;
}

struct ir_inst *ir_deref_element(struct ir_builder *b, struct ir_inst *parent,
                                 struct ir_inst *index)
{
    struct ir_inst *deref = ir_op2(b, IR_DEREF_ELEMENT, parent, index);
    deref->deref = (struct ir_deref){parent->deref.type->element, .mode = parent->deref.mode};
    return deref;
}

struct ir_inst *ir_deref_child(struct ir_builder *b, struct ir_inst *parent, uint32_t index)
{
    const struct ir_type *type = parent->deref.type;
    if (type->kind != IR_TYPE_STRUCT)
        return ir_deref_element(b, parent, ir_u32(b, index));
    struct ir_inst *deref = ir_op1(b, IR_DEREF_MEMBER, parent);
    deref->deref = (struct ir_deref){type->members[index].type, NULL, parent->deref.mode, index};
    return deref;
}

struct ir_inst *ir_deref_cast(struct ir_builder *b, struct ir_inst *pointer, enum ir_mode mode,
                              const struct ir_type *type)
{
    struct ir_inst *deref = ir_op1(b, IR_DEREF_CAST, pointer);
    deref->deref = (struct ir_deref){type, .mode = mode};
    return deref;
}

struct ir_inst *ir_load_deref(struct ir_builder *b, struct ir_inst *deref, uint32_t component)
{
    const struct ir_type *type = deref->deref.type;
    uint32_t bit_size = (type->kind == IR_TYPE_VECTOR ? type->element : type)->bit_size;
    struct ir_inst *load = ir_build(b, IR_LOAD_DEREF, bit_size, 1, &deref);
    load->memory.component = component;
    return load;
}

struct ir_inst *ir_store_deref(struct ir_builder *b, struct ir_inst *deref, uint32_t component,
                               struct ir_inst *value)
{
    struct ir_inst *store = ir_op2(b, IR_STORE_DEREF, deref, value);
    store->memory.component = component;
    return store;
}

static struct ir_inst *enter(struct ir_builder *b, struct ir_inst *construct, uint32_t child)
{
    b->block = ir_child(construct, child);
    b->before = NULL;
    return construct;
}

struct ir_inst *ir_begin_if(struct ir_builder *b, struct ir_inst *condition)
{
    return enter(b, ir_op1(b, IR_IF, condition), 0);
}

void ir_begin_else(struct ir_builder *b, struct ir_inst *branch)
{
    enter(b, branch, 1);
}

struct ir_inst *ir_begin_loop(struct ir_builder *b)
{
    return enter(b, ir_build(b, IR_LOOP, 0, 0, NULL), 0);
}

void ir_end(struct ir_builder *b, struct ir_inst *construct)
{
    b->block = construct->block;
    b->before = ir_skip_phis(construct->next);
}

struct ir_inst *ir_break(struct ir_builder *b)
{
    struct ir_inst *inst = ir_build(b, IR_BREAK, 0, 0, NULL);
    struct ir_inst *loop = inst->construct = ir_enclosing_loop(b->block);
    inst->break_index = loop->loop.breaks.count;
    array_push(b->shader->arena, &loop->loop.breaks, inst);
    ir_foreach_phi (phi, loop->next)
        ir_add_src(b->shader, phi, ir_undef(b, phi->bit_size));
    return inst;
}

void ir_break_if(struct ir_builder *b, struct ir_inst *condition)
{
    struct ir_inst *branch = ir_begin_if(b, condition);
    ir_break(b);
    ir_end(b, branch);
}

static struct ir_inst *create_phi(struct ir_shader *shader, struct ir_inst *construct,
                                  uint32_t bit_size, uint32_t src_count)
{
    struct ir_inst *phi = ir_inst_create(shader, IR_PHI, bit_size, src_count);
    phi->construct = construct;
    phi->line = construct->line;
    for (uint32_t i = 0; i < src_count; i++)
        ir_set_src(phi, i, ir_undefined(shader, bit_size));
    return phi;
}

struct ir_inst *ir_phi_after(struct ir_shader *shader, struct ir_inst *construct, uint32_t bit_size)
{
    uint32_t src_count = construct->op == IR_IF ? 2 : construct->loop.breaks.count;
    struct ir_inst *phi = create_phi(shader, construct, bit_size, src_count);
    ir_insert(construct->block, construct->next, phi);
    return phi;
}

struct ir_inst *ir_header_phi(struct ir_shader *shader, struct ir_inst *loop, uint32_t bit_size)
{
    struct ir_inst *phi = create_phi(shader, loop, bit_size, 2);
    ir_insert(loop->loop.body, loop->loop.body->first, phi);
    return phi;
}

struct ir_inst *ir_carry(struct ir_builder *b, struct ir_inst *loop, struct ir_inst *initial)
{
    struct ir_inst *phi = ir_header_phi(b->shader, loop, initial->bit_size);
    ir_set_src(phi, 0, initial);
    return phi;
}

struct ir_inst *ir_end_loop_with(struct ir_builder *b, struct ir_inst *loop,
                                 struct ir_inst *condition, struct ir_inst *value)
{
    ir_break_if(b, condition);
    struct ir_inst *phi = ir_phi_after(b->shader, loop, value->bit_size);
    ir_set_src(phi, 0, value);
    ir_end(b, loop);
    return phi;
}
