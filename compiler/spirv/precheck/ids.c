/* Takes operands of each kind from an instruction, and defines its result. */
#include <string.h>

#include "compiler/spirv/precheck/precheck.h"

/* The instruction is known to lie within the module. */
void precheck_seek(struct precheck *p, const uint32_t *words)
{
    p->words = words;
    p->op = words[0] & SpvOpCodeMask;
    p->next = words + 1;
    p->end = words + (words[0] >> SpvWordCountShift);
}

/* An id that may be defined later, and must be in the end. */
struct seen_id *precheck_await(struct precheck *p)
{
    struct seen_id *id = take_id(p);
    if (!id->words && !id->is_awaited) {
        id->is_awaited = true;
        p->awaited++;
    }
    return id;
}

void precheck_define(struct precheck *p, struct seen_id *id, uint64_t allowed_marks)
{
    require(p, !id->words);
    if (id->marks)
        require(p, !(id->marks->set & ~allowed_marks) &&
                       (p->op == SpvOpTypeStruct || !id->marks->of_members.count));
    id->words = p->words;
    id->block = p->block;
    p->awaited -= id->is_awaited;
}

/* For an instruction that starts with a type and a result. Call it after taking the other operands,
 * which then cannot be the result itself. */
struct seen_id *precheck_result(struct precheck *p, uint64_t allowed_marks)
{
    const uint32_t *rest = p->next;
    p->next = p->words + 1;
    const struct seen_type *type = precheck_type(p);
    struct seen_id *id = take_id(p);
    require(p, !(type->holds & HOLDS_STORED) || !id->is_awaited); /* even a name counts as a use */
    precheck_define(p, id, allowed_marks | MARK(RelaxedPrecision) | MARK_NON_UNIFORM);
    id->type = type;
    p->next = rest;
    return id;
}

const struct seen_type *precheck_type(struct precheck *p)
{
    const struct seen_id *id = take_id(p);
    require(p, op_of(id) >= SpvOpTypeVoid && op_of(id) <= SpvOpTypeFunction);
    return id->as_type;
}

const struct seen_type *precheck_result_type(struct precheck *p)
{
    const struct seen_type *type = precheck_type(p);
    take(p);
    return type;
}

const struct seen_id *precheck_value(struct precheck *p)
{
    const struct seen_id *id = take_id(p);
    require(p,
            id->type && !id->is_unlisted &&
                (!id->block || id->block == p->block || precheck_is_visible(id->block, p->block)));
    /* Outside functions, only constants are operands. */
    require(p, p->block || (op_of(id) >= SpvOpConstantTrue && op_of(id) <= SpvOpSpecConstantOp));
    return id;
}

const struct seen_type *precheck_operand(struct precheck *p)
{
    const struct seen_type *type = precheck_value(p)->type;
    require(p, is_plain_data(type));
    return type;
}

const struct seen_type *precheck_constant(struct precheck *p)
{
    const struct seen_id *id = precheck_value(p);
    require(p, op_of(id) >= SpvOpConstantTrue && op_of(id) <= SpvOpSpecConstantOp);
    return id->type;
}

uint32_t precheck_number(struct precheck *p)
{
    const struct seen_id *id = precheck_value(p);
    require(p, op_of(id) == SpvOpConstant && has_shape(id->type, SpvOpTypeInt, 1));
    return id->words[3];
}

const char *precheck_string(struct precheck *p)
{
    const char *string = (const char *)p->next;
    const char *zero = memchr(string, '\0', (size_t)(p->end - p->next) * sizeof *p->next);
    require(p, zero);
    p->next += (size_t)(zero - string) / sizeof *p->next + 1;
    return string;
}
