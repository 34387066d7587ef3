/* The types of variables. */
#include "compiler/ir/type.h"

#include "util/bits.h"

const struct ir_type *ir_scalar_type(uint32_t bit_size)
{
    static const struct ir_type scalars[] = {
        {.bit_size = 1, .scalars = 1},  {.bit_size = 8, .scalars = 1},
        {.bit_size = 16, .scalars = 1}, {.bit_size = 32, .scalars = 1},
        {.bit_size = 64, .scalars = 1},
    };
    return &scalars[bit_size == 1 ? 0 : lowest_bit(bit_size) - 2];
}

const struct ir_type *ir_sequence_type(struct arena *arena, enum ir_type_kind kind,
                                       const struct ir_type *element, uint32_t length,
                                       uint32_t stride)
{
    struct ir_type *type = arena_new(arena, struct ir_type);
    *type = (struct ir_type){.kind = kind, .length = length, .stride = stride, .element = element};
    type->scalars = (uint32_t)MIN((uint64_t)length * element->scalars, UINT32_MAX);
    return type;
}

const struct ir_type *ir_struct_type(struct arena *arena, struct ir_member *members, uint32_t count)
{
    struct ir_type *type = arena_new(arena, struct ir_type);
    *type = (struct ir_type){.kind = IR_TYPE_STRUCT, .length = count, .members = members};
    for (uint32_t i = 0; i < count; i++) {
        members[i].first_scalar = type->scalars;
        type->scalars =
            (uint32_t)MIN((uint64_t)type->scalars + members[i].type->scalars, UINT32_MAX);
    }
    return type;
}

uint64_t ir_type_extent(const struct ir_type *type)
{
    if (type->kind == IR_TYPE_SCALAR)
        return ir_scalar_bytes(type->bit_size);
    if (type->kind != IR_TYPE_STRUCT) {
        uint64_t last = (uint64_t)(type->length - 1) * type->stride;
        return type->length ? last + ir_type_extent(type->element) : 0;
    }
    uint64_t extent = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        uint64_t end = type->members[i].offset + ir_type_extent(type->members[i].type);
        extent = MAX(extent, end);
    }
    return extent;
}

enum ir_space ir_mode_space(enum ir_mode mode)
{
    static const enum ir_space spaces[IR_MODE_COUNT] = {
        [IR_MODE_PRIVATE] = IR_SPACE_SCRATCH, [IR_MODE_OUTPUT] = IR_SPACE_SCRATCH,
        [IR_MODE_PUSH] = IR_SPACE_PUSH,       [IR_MODE_SHARED] = IR_SPACE_SHARED,
        [IR_MODE_BUFFER] = IR_SPACE_BUFFER,   [IR_MODE_GLOBAL] = IR_SPACE_GLOBAL,
    };
    return spaces[mode];
}
