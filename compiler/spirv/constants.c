/* Constants, with their specialisations, and undefined values. */
#include "compiler/spirv/reader.h"
#include "util/number.h"

/* Returns the place after the last scalar that it filled. */
static struct ir_inst **fill(struct reader *r, const struct spirv_type *type, bool undefined,
                             struct ir_inst **scalars)
{
    if (spirv_is_composite(type) || type->op == SpvOpTypeSampledImage) {
        for (uint32_t i = 0; i < type->length && type->scalars; i++)
            scalars = fill(r, spirv_child_type(type, i), undefined, scalars);
        return scalars;
    }
    /* Zero is a real place in a buffer or in LDS, so it cannot be the null pointer. */
    uint64_t null = type->op == SpvOpTypePointer ? UINT64_MAX : 0;
    if (type->scalars)
        *scalars++ =
            undefined ? ir_undef(r->b, type->bit_size) : ir_int(r->b, type->bit_size, null);
    return scalars;
}

static uint64_t parse_constant(struct reader *r, const struct spirv_type *type, const char *setting)
{
    const char *value = strchr(setting, '=') + 1;
    struct error error;
    uint64_t bits = strcmp(value, "true") == 0;

    if (type->bit_size == 1 && (bits || strcmp(value, "false") == 0))
        return bits;
    if (!(type->is_float ? number_parse_float : number_parse_bits)(value, MAX(type->bit_size, 8),
                                                                   &bits, &error))
        spirv_reject(r, arena_printf(r->arena, "--spec %s: %s", setting, error.message));
    return bits;
}

static uint64_t apply_options(struct reader *r, const struct spirv_inst *inst, uint32_t id,
                              uint64_t bits)
{
    const struct source_options *options = r->source->options;
    const char *name = r->ids[inst->result].name;

    for (uint32_t i = 0; options && i < options->constants.count; i++) {
        const char *setting = options->constants.items[i];
        const char *wanted = arena_strndup(r->arena, setting, strcspn(setting, "="));
        if (strcmp(wanted, arena_printf(r->arena, "%u", id)) != 0 &&
            (!name || strcmp(wanted, name) != 0))
            continue;
        bits = parse_constant(r, spirv_type(r, inst->type), setting);
        r->is_specialized[i] = true;
    }
    return bits;
}

void spirv_check_specializations(struct reader *r)
{
    const struct source_options *options = r->source->options;

    for (uint32_t i = 0; options && i < options->constants.count; i++) {
        if (r->source->use == SOURCE_ALONE && !r->is_specialized[i])
            spirv_reject(r, arena_printf(r->arena,
                                         "--spec %s: there is no such specialisation constant",
                                         options->constants.items[i]));
    }
}

static void define_scalar(struct reader *r, const struct spirv_inst *inst, uint64_t bits)
{
    const struct pipeline_key *key = &r->compilation->options->key;
    const struct spirv_decoration *id =
        spirv_decoration(r, inst->result, WHOLE_ID, SpvDecorationSpecId);
    for (uint32_t i = 0; id && i < key->specialization_count; i++) {
        if (key->specializations[i].id == id->value)
            bits = key->specializations[i].bits;
    }
    if (id)
        bits = apply_options(r, inst, id->value, bits);
    uint32_t bit_size = spirv_type(r, inst->type)->bit_size;
    *spirv_define(r, inst) = ir_int(r->b, bit_size, bit_size == 1 ? bits != 0 : bits);
}

/* The builder is in no block yet, so it folds whatever the operation makes. */
static void read_constant_operation(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_inst operation = *inst;
    operation.op = *operation.args++;
    operation.count--;
    spirv_check_constant_operation(r, &operation);
    if (!spirv_read_arithmetic(r, &operation) && !spirv_read_composite(r, &operation))
        spirv_refuse_instruction(r, inst->words);
}

bool spirv_read_constant(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_inst construct = *inst;
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        define_scalar(r, inst, true);
        return true;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        define_scalar(r, inst, false);
        return true;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        define_scalar(r, inst,
                      inst->args[0] | (uint64_t)(inst->count > 1 ? inst->args[1] : 0) << 32);
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        construct.op = SpvOpCompositeConstruct;
        return spirv_read_composite(r, &construct);
    case SpvOpConstantNull:
    case SpvOpUndef:
        fill(r, spirv_type(r, inst->type), inst->op == SpvOpUndef, spirv_define(r, inst));
        return true;
    case SpvOpSpecConstantOp:
        read_constant_operation(r, inst);
        return true;
    default:
        return false;
    }
}
