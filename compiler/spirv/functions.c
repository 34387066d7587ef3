/* Functions and calls. Arguments are passed as scalars, and a function leaves its result in a
 * variable of its own. */
#include "compiler/spirv/reader.h"

/* Returns the place after the last parameter that it made. */
static struct ir_inst **make_parameters(struct ir_builder *b, const struct ir_type *type,
                                        struct ir_inst **scalars, uint32_t *count)
{
    for (uint32_t i = 0; i < type->length && type->scalars; i++)
        scalars = make_parameters(b, ir_type_child(type, i), scalars, count);
    if (type->kind == IR_TYPE_SCALAR) {
        *scalars = ir_build(b, IR_PARAM, type->bit_size, 0, NULL);
        (*scalars++)->index = (*count)++;
    }
    return scalars;
}

void spirv_read_function(struct reader *r, const struct spirv_function *function)
{
    r->b->block = &function->ir->body;
    uint32_t parameters = 0;
    const uint32_t *words = function->words;
    for (; spirv_opcode(words) != SpvOpLabel; words = spirv_next(words)) {
        struct spirv_inst inst = spirv_decode(words);
        if (inst.op == SpvOpFunctionParameter)
            make_parameters(r->b, spirv_type(r, inst.type)->in_memory, spirv_define(r, &inst),
                            &parameters);
    }
    spirv_read_body(r, words, function->result);
}

/* The first call puts the callee among the functions that are still to be read. */
bool spirv_read_call(struct reader *r, const struct spirv_inst *inst)
{
    if (inst->op != SpvOpFunctionCall)
        return false;
    struct spirv_function *callee = r->ids[inst->args[0]].function;
    const struct spirv_type *type = spirv_type(r, inst->type);
    if (!callee->ir) {
        const char *name = r->ids[inst->args[0]].name;
        callee->ir = ir_function_create(r->shader, name ? name : "function");
        callee->result = ir_variable_create(r->shader, "result", IR_MODE_PRIVATE, type->in_memory);
        array_push(r->arena, &r->called, callee);
    }
    ARRAY(struct ir_inst *) arguments = {0};
    for (uint32_t i = 1; i < inst->count; i++) {
        struct spirv_value argument = spirv_value(r, inst->args[i]);
        for (uint32_t j = 0; j < argument.type->scalars; j++)
            array_push(r->arena, &arguments, argument.scalars[j]);
    }
    ir_build(r->b, IR_CALL, 0, arguments.count, arguments.items)->callee = callee->ir;
    spirv_define(r, inst);
    if (type->scalars)
        spirv_load(r, ir_deref_var(r->b, callee->result), r->ids[inst->result].value);
    return true;
}
