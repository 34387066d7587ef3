/* Variables and the types of what they hold. Values in the IR have only a size. */
#ifndef COMPILER_IR_TYPE_H
#define COMPILER_IR_TYPE_H

#include "compiler/ir/attributes.h"
#include "util/array.h"

enum ir_type_kind {
    IR_TYPE_SCALAR,
    IR_TYPE_VECTOR,
    IR_TYPE_ARRAY,
    IR_TYPE_STRUCT,
    IR_TYPE_RESOURCES, /* an array of descriptors, each of which leads to an `element` */
};

struct ir_member {
    const struct ir_type *type;
    uint32_t offset;       /* in bytes */
    uint32_t first_scalar; /* scalars in the members before it */
};

/* A matrix is an array of its columns. If it is row-major, the columns are one scalar apart and
 * their components a whole row. Strides and offsets count only where the layout is explicit. */
struct ir_type {
    enum ir_type_kind kind;
    uint32_t bit_size; /* of a scalar */
    uint32_t length;   /* elements or members; 0 for an array of unknown size */
    uint32_t stride;
    uint32_t scalars; /* in all; saturates */
    const struct ir_type *element;
    const struct ir_member *members;
};

enum ir_mode {
    IR_MODE_PRIVATE, /* one for each lane; a function's locals too, as nothing recurses */
    IR_MODE_INPUT,
    IR_MODE_OUTPUT,
    IR_MODE_PUSH,
    IR_MODE_SHARED,
    IR_MODE_BUFFER,
    IR_MODE_GLOBAL, /* has no variables: it is reached by casting an address */
    IR_MODE_OPAQUE, /* images, samplers and texel buffers */
    IR_MODE_COUNT,
};

enum ir_interpolation { IR_SMOOTH, IR_LINEAR, IR_FLAT };
enum ir_number { IR_NUMBER_FLOAT, IR_NUMBER_SIGNED, IR_NUMBER_UNSIGNED };

/* Where one scalar of an input or output goes. 64 bits take this channel and the next; fewer than
 * 32 are widened as `number` says. */
struct ir_io {
    struct ir_slot slot; /* the index is IR_NO_SLOT for an output that nothing receives */
    enum ir_interpolation interpolation;
    enum ir_number number;
    uint32_t bit_size;
};

enum {
    IR_MAX_LOCATIONS = 32,
    IR_MAX_IO_SCALARS = IR_MAX_LOCATIONS * IR_CHANNELS,
    IR_NO_SLOT = 255
};

struct ir_variable {
    const char *name;
    uint32_t index; /* in shader->variables */
    enum ir_mode mode;
    const struct ir_type *type;
    /* In bytes: in the resource table, or in LDS or scratch once the shader is laid out. */
    uint32_t offset;
    /* Nothing may rely on this, but it makes every stage agree on what a careless shader reads. */
    bool starts_as_zero;
    struct ir_io *io; /* inputs and outputs: one for each scalar */
};

struct ir_deref {
    const struct ir_type *type;   /* of what it points to */
    struct ir_variable *variable; /* deref_var */
    enum ir_mode mode;
    uint32_t index; /* deref_member: which; deref_step: the stride, or 0 for the type's size */
};

const struct ir_type *ir_scalar_type(uint32_t bit_size);
const struct ir_type *ir_sequence_type(struct arena *arena, enum ir_type_kind kind,
                                       const struct ir_type *element, uint32_t length,
                                       uint32_t stride);

/* Keeps `members`, and fills in their first_scalar. */
const struct ir_type *ir_struct_type(struct arena *arena, struct ir_member *members,
                                     uint32_t count);

/* Bytes from the start to the end of the last scalar, by the type's strides and offsets. */
uint64_t ir_type_extent(const struct ir_type *type);

/* Where the memory of a mode ends up. Opaque variables and inputs have none. */
enum ir_space ir_mode_space(enum ir_mode mode);

/* Whether variables of the mode are reached through descriptors. */
static inline bool ir_is_resource(enum ir_mode mode)
{
    return mode == IR_MODE_BUFFER || mode == IR_MODE_OPAQUE;
}

/* A boolean in memory takes a dword. */
static inline uint32_t ir_scalar_bytes(uint32_t bit_size)
{
    return bit_size == 1 ? 4 : bit_size / 8;
}

static inline const struct ir_type *ir_type_child(const struct ir_type *type, uint32_t index)
{
    return type->kind == IR_TYPE_STRUCT ? type->members[index].type : type->element;
}

#endif
