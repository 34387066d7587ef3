/* The instructions that only rearrange scalars. */
#include "compiler/spirv/reader.h"

static void copy_scalars(struct ir_inst **to, struct spirv_value from)
{
    memcpy(to, from.scalars, from.type->scalars * sizeof *to);
}

/* The validator passes over arrays whose length is a specialisation constant. */
static _Noreturn void reject_misfit(struct reader *r, const struct spirv_type *array)
{
    spirv_reject(
        r, arena_printf(r->arena,
                        "an instruction does not fit an array that is specialised to %u elements",
                        array->length));
}

static void read_construct(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *type = spirv_type(r, inst->type);
    if (type->op == SpvOpTypeArray && inst->count != type->length)
        reject_misfit(r, type);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < inst->count; i++) {
        struct spirv_value part = spirv_value(r, inst->args[i]);
        copy_scalars(result, part);
        result += part.type->scalars;
    }
}

/* Where the part that literal indices name starts among a composite's scalars. */
static uint32_t find_part(struct reader *r, const struct spirv_type *type, const uint32_t *indices,
                          uint32_t count)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (indices[i] >= type->length)
            reject_misfit(r, type);
        first += spirv_first_scalar(type, indices[i]);
        type = spirv_child_type(type, indices[i]);
    }
    return first;
}

static void read_extract(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value whole = r->ids[inst->args[0]].value;
    uint32_t first = find_part(r, whole.type, inst->args + 1, inst->count - 1);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < spirv_type(r, inst->type)->scalars; i++)
        result[i] = spirv_make_visible(r, whole.scalars[first + i]);
}

static void read_insert(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value whole = spirv_value(r, inst->args[1]);
    struct ir_inst **result = spirv_define(r, inst);
    copy_scalars(result, whole);
    copy_scalars(result + find_part(r, whole.type, inst->args + 2, inst->count - 2),
                 spirv_value(r, inst->args[0]));
}

static void read_shuffle(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value x = spirv_value(r, inst->args[0]), y = spirv_value(r, inst->args[1]);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 2; i < inst->count; i++) {
        uint32_t index = inst->args[i];
        result[i - 2] = index == UINT32_MAX       ? ir_undef(r->b, x.type->bit_size)
                        : index < x.type->scalars ? x.scalars[index]
                                                  : y.scalars[index - x.type->scalars];
    }
}

static void read_dynamic_extract(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value vector = spirv_value(r, inst->args[0]);
    struct ir_inst *index = spirv_scalar(r, inst->args[1]), *result = vector.scalars[0];
    for (uint32_t i = 1; i < vector.type->scalars; i++)
        result = ir_select(r->b, ir_op_int(r->b, IR_IEQ, index, i), vector.scalars[i], result);
    *spirv_define(r, inst) = result;
}

static void read_dynamic_insert(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value vector = spirv_value(r, inst->args[0]);
    struct ir_inst *part = spirv_scalar(r, inst->args[1]), *index = spirv_scalar(r, inst->args[2]);
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < vector.type->scalars; i++)
        result[i] = ir_select(r->b, ir_op_int(r->b, IR_IEQ, index, i), part, vector.scalars[i]);
}

static void read_copy(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value value = spirv_value(r, inst->args[0]);
    value.type = spirv_type(r, inst->type);
    r->ids[inst->result].value = value;
}

bool spirv_read_composite(struct reader *r, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpCompositeConstruct:
        read_construct(r, inst);
        return true;
    case SpvOpCompositeExtract:
        read_extract(r, inst);
        return true;
    case SpvOpCompositeInsert:
        read_insert(r, inst);
        return true;
    case SpvOpVectorShuffle:
        read_shuffle(r, inst);
        return true;
    case SpvOpVectorExtractDynamic:
        read_dynamic_extract(r, inst);
        return true;
    case SpvOpVectorInsertDynamic:
        read_dynamic_insert(r, inst);
        return true;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpImage: /* a sampled image starts with its image */
        read_copy(r, inst);
        return true;
    case SpvOpSampledImage:
        read_construct(r, inst);
        r->ids[inst->result].value.access = IR_ACCESS_READ_ONLY;
        return true;
    default:
        return false;
    }
}
