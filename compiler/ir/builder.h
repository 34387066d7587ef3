/* Makes instructions at a place in the IR. */
#ifndef COMPILER_IR_BUILDER_H
#define COMPILER_IR_BUILDER_H

#include "compiler/ir/ir.h"

/* The quad_swizzle in which lanes 0 to 3 read these lanes. */
#define IR_QUAD(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)

struct ir_builder {
    struct ir_shader *shader;
    struct ir_block *block; /* NULL where only constants can be made */
    struct ir_inst *before; /* NULL for the end of the block */
    uint32_t line;
    uint8_t flags; /* IR_EXACT and IR_NSZ, for the float operations made */
    bool fold;     /* ALU operations on constants give constants */
};

/* Builds before `inst`, with its line and flags, folding constants. */
static inline struct ir_builder ir_builder_before(struct ir_shader *shader, struct ir_inst *inst)
{
    return (struct ir_builder){
        shader, inst->block, inst, inst->line, inst->flags & (IR_EXACT | IR_NSZ), .fold = true};
}

/* Builds first in the entry point. */
struct ir_builder ir_builder_at_start(struct ir_shader *shader);

/* Any op, with its attributes still zero. */
struct ir_inst *ir_build(struct ir_builder *b, enum ir_op op, uint32_t bit_size, uint32_t src_count,
                         struct ir_inst *const *srcs);

/* The constant that an ALU operation gives, or NULL unless all its sources are constants. */
struct ir_inst *ir_fold(struct ir_builder *b, const struct ir_inst *inst);

/* Ops whose size follows from ops.def. */
struct ir_inst *ir_op(struct ir_builder *b, enum ir_op op, struct ir_inst *const *srcs);
struct ir_inst *ir_op1(struct ir_builder *b, enum ir_op op, struct ir_inst *x);
struct ir_inst *ir_op2(struct ir_builder *b, enum ir_op op, struct ir_inst *x, struct ir_inst *y);
struct ir_inst *ir_op3(struct ir_builder *b, enum ir_op op, struct ir_inst *x, struct ir_inst *y,
                       struct ir_inst *z);

/* The second source is a constant of the size that the op wants. */
struct ir_inst *ir_op_int(struct ir_builder *b, enum ir_op op, struct ir_inst *x, uint64_t y);
struct ir_inst *ir_op_float(struct ir_builder *b, enum ir_op op, struct ir_inst *x, double y);

/* f2f, i2i and u2u to the same size give `x` itself. */
struct ir_inst *ir_convert(struct ir_builder *b, enum ir_op op, uint32_t bit_size,
                           struct ir_inst *x);

struct ir_inst *ir_int(struct ir_builder *b, uint32_t bit_size, uint64_t value);
struct ir_inst *ir_u32(struct ir_builder *b, uint32_t value);
struct ir_inst *ir_bool(struct ir_builder *b, bool value);
struct ir_inst *ir_float(struct ir_builder *b, uint32_t bit_size, double value);
struct ir_inst *ir_undef(struct ir_builder *b, uint32_t bit_size);

struct ir_inst *ir_select(struct ir_builder *b, struct ir_inst *condition, struct ir_inst *if_true,
                          struct ir_inst *if_false);

/* 1 or 0. */
struct ir_inst *ir_bool_to_int(struct ir_builder *b, uint32_t bit_size, struct ir_inst *condition);

/* x * y + z in floats, rounded twice. */
struct ir_inst *ir_mad(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                       struct ir_inst *z);

/* ubfe or ibfe of a fixed field. */
struct ir_inst *ir_field(struct ir_builder *b, enum ir_op op, struct ir_inst *x, uint32_t offset,
                         uint32_t width);

/* A vector of one is the scalar itself. */
struct ir_inst *ir_vec(struct ir_builder *b, uint32_t count, struct ir_inst *const *parts);
struct ir_inst *ir_extract(struct ir_builder *b, struct ir_inst *vector, uint32_t index);

struct ir_inst *ir_system(struct ir_builder *b, enum ir_system_value value);
struct ir_inst *ir_lane_id(struct ir_builder *b);
struct ir_inst *ir_local_id(struct ir_builder *b, uint32_t axis);
struct ir_inst *ir_local_index(struct ir_builder *b);

/* The difference across a quad along x (axis 0) or y, for each pair of lanes if `fine`. */
struct ir_inst *ir_derivative(struct ir_builder *b, struct ir_inst *x, uint32_t axis, bool fine);
struct ir_inst *ir_quad_swizzle(struct ir_builder *b, struct ir_inst *x, uint32_t pattern);

struct ir_inst *ir_load(struct ir_builder *b, struct ir_memory memory, struct ir_inst *base,
                        struct ir_inst *offset);
struct ir_inst *ir_store(struct ir_builder *b, struct ir_memory memory, struct ir_inst *base,
                         struct ir_inst *offset, struct ir_inst *data);

/* `dwords` of the resource table, from a byte offset. */
struct ir_inst *ir_load_table(struct ir_builder *b, struct ir_inst *offset, uint32_t dwords);

struct ir_inst *ir_deref_var(struct ir_builder *b, struct ir_variable *variable);
struct ir_inst *ir_deref_element(struct ir_builder *b, struct ir_inst *parent,
                                 struct ir_inst *index);

/* A member or an element, as the parent's type has it. */
struct ir_inst *ir_deref_child(struct ir_builder *b, struct ir_inst *parent, uint32_t index);
struct ir_inst *ir_deref_cast(struct ir_builder *b, struct ir_inst *pointer, enum ir_mode mode,
                              const struct ir_type *type);

/* The deref points to a scalar, or to a vector of which this is a component. */
struct ir_inst *ir_load_deref(struct ir_builder *b, struct ir_inst *deref, uint32_t component);
struct ir_inst *ir_store_deref(struct ir_builder *b, struct ir_inst *deref, uint32_t component,
                               struct ir_inst *value);

/* Each begin moves the builder inside, and ir_end() to just after the construct and its phis. */
struct ir_inst *ir_begin_if(struct ir_builder *b, struct ir_inst *condition);
void ir_begin_else(struct ir_builder *b, struct ir_inst *branch);
struct ir_inst *ir_begin_loop(struct ir_builder *b);
void ir_end(struct ir_builder *b, struct ir_inst *construct);

/* Phis that already follow the loop get undef for the new break. */
struct ir_inst *ir_break(struct ir_builder *b);
void ir_break_if(struct ir_builder *b, struct ir_inst *condition);

/* A phi after an `if` or loop, or first in a loop, with undef for every source. */
struct ir_inst *ir_phi_after(struct ir_shader *shader, struct ir_inst *construct,
                             uint32_t bit_size);
struct ir_inst *ir_header_phi(struct ir_shader *shader, struct ir_inst *loop, uint32_t bit_size);

/* A phi first in the loop that starts as `initial`. Its second source is still to be set. */
struct ir_inst *ir_carry(struct ir_builder *b, struct ir_inst *loop, struct ir_inst *initial);

/* Leaves a loop if the condition holds, and ends it. Returns `value` as it is after the loop. */
struct ir_inst *ir_end_loop_with(struct ir_builder *b, struct ir_inst *loop,
                                 struct ir_inst *condition, struct ir_inst *value);

#endif
