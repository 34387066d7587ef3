/* The values of SPIR-V ids, and the instructions that only rearrange them. */
#include "compiler/ir/clone.h"
#include "compiler/spirv/reader.h"

void spirv_close(struct reader *r, struct ir_inst *construct)
{
    ir_end(r->b, construct);
    while (r->closed.count <= construct->id)
        array_push(r->arena, &r->closed, false);
    r->closed.items[construct->id] = true;
}

static bool is_visible(const struct reader *r, const struct ir_inst *value)
{
    const struct ir_inst *construct = value->block ? value->block->parent : NULL;
    return !construct || construct->id >= r->closed.count || !r->closed.items[construct->id];
}

/* SPIR-V lets a value that dominates a loop's exits be used after it; the IR does not. A pointer is
 * made again, so that its variable stays known. Anything else goes through a new variable. */
static struct ir_inst *make_visible(struct reader *r, struct ir_inst *value)
{
    if (is_visible(r, value))
        return value;
    if (ir_is_deref(value)) {
        struct ir_inst *srcs[2];
        for (uint32_t i = 0; i < value->src_count; i++)
            srcs[i] = make_visible(r, ir_src(value, i));
        return ir_clone_with(r->b, value, srcs);
    }
    struct ir_variable *variable =
        ir_variable_create(r->shader, "escape", IR_MODE_PRIVATE, ir_scalar_type(value->bit_size));
    struct ir_builder after = {r->shader, value->block, value->next, value->line};
    ir_store_deref(&after, ir_deref_var(&after, variable), 0, value);
    return ir_load_deref(r->b, ir_deref_var(r->b, variable), 0);
}

struct ir_inst **spirv_new_scalars(struct reader *r, const struct spirv_type *type)
{
    if (type->scalars > SPIRV_MAX_SCALARS)
        spirv_refuse(r, "a value of over %d scalars", SPIRV_MAX_SCALARS);
    return arena_array(r->arena, struct ir_inst *, MAX(type->scalars, 1));
}

struct spirv_value spirv_value(struct reader *r, uint32_t id)
{
    struct spirv_id *entry = &r->ids[id];
    struct spirv_value value = entry->value;
    if (!value.scalars && !entry->variable)
        spirv_refuse(r, "the use of %%%u as a value", id);
    if (!value.scalars) {
        value.scalars = spirv_new_scalars(r, value.type);
        value.scalars[0] = ir_deref_var(r->b, entry->variable);
        entry->members_used = UINT64_MAX;
        return value;
    }
    for (uint32_t i = 0; i < value.type->scalars; i++) {
        if (is_visible(r, value.scalars[i]))
            continue;
        if (value.scalars == entry->value.scalars)
            value.scalars =
                arena_copy(r->arena, value.scalars, value.type->scalars * sizeof *value.scalars);
        value.scalars[i] = make_visible(r, value.scalars[i]);
    }
    return value;
}

struct ir_inst *spirv_scalar(struct reader *r, uint32_t id)
{
    return spirv_value(r, id).scalars[0];
}

uint32_t spirv_constant(struct reader *r, uint32_t id)
{
    const struct ir_inst *value = spirv_scalar(r, id);
    if (!ir_is_const(value))
        spirv_refuse(r, "a run-time value for %%%u", id);
    return (uint32_t)value->bits;
}

struct ir_inst **spirv_define(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *type = spirv_type(r, inst->type);
    struct spirv_value *value = &r->ids[inst->result].value;
    *value = (struct spirv_value){type, spirv_new_scalars(r, type), r->pointer_access};
    return value->scalars;
}

static void copy_scalars(struct ir_inst **to, struct spirv_value from)
{
    memcpy(to, from.scalars, from.type->scalars * sizeof *to);
}

static void read_construct(struct reader *r, const struct spirv_inst *inst)
{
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
            spirv_refuse(r, "an index beyond a specialised array");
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
        result[i] = make_visible(r, whole.scalars[first + i]);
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
