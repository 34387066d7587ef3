/* Calls, which may come before the function that they name. */
#include "compiler/spirv/precheck/precheck.h"

static void check_argument(struct precheck *p)
{
    const struct seen_id *argument = precheck_value(p);
    const SpvStorageClass storage = argument->type->storage;
    if (argument->type->op != SpvOpTypePointer)
        return;
    require(p, op_of(argument) == SpvOpVariable || op_of(argument) == SpvOpFunctionParameter);
    require(p, storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
                   storage == SpvStorageClassWorkgroup ||
                   storage == SpvStorageClassUniformConstant);
}

void precheck_call(struct precheck *p, struct seen_function *caller)
{
    precheck_result_type(p);
    precheck_await(p);
    while (has_more(p))
        check_argument(p);
    precheck_result(p, MARK(NoContraction));
    array_push(p->arena, &caller->calls, p->words);
}

static struct seen_function *callee_of(struct precheck *p, const uint32_t *call)
{
    precheck_seek(p, call);
    const struct seen_type *result = precheck_result_type(p);
    const struct seen_id *id = take_id(p);
    require(p, op_of(id) == SpvOpFunction && id != &p->ids[p->entry_point]);
    const struct seen_type *type = id->as_function->type;
    require(p, type->element == result);
    for (uint32_t i = 0; i < type->length; i++)
        require(p, take_id(p)->type == type->members[i]);
    require(p, !has_more(p));
    return id->as_function;
}

/* Without recursion, taking away the functions that nothing calls leaves none. */
void precheck_call_graph(struct precheck *p)
{
    ARRAY(struct seen_function *) taken = {0};
    array_foreach (function, &p->functions)
        array_foreach (call, &(*function)->calls)
            callee_of(p, *call)->callers++;
    array_foreach (function, &p->functions)
        if (!(*function)->callers)
            array_push(p->arena, &taken, *function);
    for (uint32_t i = 0; i < taken.count; i++) {
        const struct seen_function *caller = taken.items[i];
        array_foreach (call, &caller->calls) {
            struct seen_function *callee = callee_of(p, *call);
            if (!--callee->callers)
                array_push(p->arena, &taken, callee);
        }
    }
    require(p, taken.count == p->functions.count);
}
