/* Gathers decorations, and checks those of a struct's members, with the scalar block layout. What
 * else may have which is checked where it is defined. */
#include "compiler/spirv/precheck/precheck.h"

enum { MAX_BYTES = 1 << 30 };

struct marks *precheck_marks(struct precheck *p, struct seen_id *id)
{
    require(p, !id->words);
    if (!id->marks)
        id->marks = arena_new(p->arena, struct marks);
    return id->marks;
}

void precheck_decorate(struct precheck *p, struct marks *marks)
{
    const uint32_t kind = take(p);
    if (kind == SpvDecorationNonUniform) {
        require(p, precheck_has(p, SpvCapabilityShaderNonUniform));
        marks->set |= MARK_NON_UNIFORM;
        return;
    }
    require(p, kind <= SpvDecorationInputAttachmentIndex);
    const uint64_t mark = UINT64_C(1) << kind;
    require(p,
            !(marks->set & mark & ~(ACCESS_MARKS | MARK(RelaxedPrecision) | MARK(NoContraction))));
    marks->set |= mark;
    if (kind == SpvDecorationBuiltIn)
        marks->builtin = take(p);
    else if (kind == SpvDecorationLocation)
        marks->location = take(p);
    else if (kind == SpvDecorationOffset)
        marks->offset = take(p);
    else if (mark & (MARK(ArrayStride) | MARK(MatrixStride)))
        marks->stride = take(p);
    else if (mark &
             (MARK(SpecId) | MARK(Binding) | MARK(DescriptorSet) | MARK(InputAttachmentIndex)))
        take(p);
}

/* The rest waits until the struct is known. */
void precheck_member_note(struct precheck *p)
{
    struct marks *marks = precheck_marks(p, precheck_await(p));
    array_push(p->arena, &marks->of_members, p->words);
    p->next = p->end;
}

/* 0 if its layout is missing or wrong. */
static uint64_t size_in_buffer(const struct seen_type *type, const struct marks *member)
{
    if (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray) {
        const uint64_t each = size_in_buffer(type->element, member);
        if (!each || each > type->stride || type->stride % type->alignment)
            return 0;
        return (uint64_t)(MAX(type->length, 1) - 1) * type->stride + each;
    }
    if (type->op != SpvOpTypeMatrix)
        return type->size;
    const bool by_rows = member->set & MARK(RowMajor), by_columns = member->set & MARK(ColMajor);
    const uint32_t rows = type->element->length, columns = type->length;
    if (by_rows == by_columns || member->stride % type->alignment ||
        member->stride < (by_rows ? columns : rows) * type->alignment)
        return 0;
    return (uint64_t)(by_rows ? rows : columns) * member->stride;
}

static uint32_t struct_size(const struct seen_type *type, const struct marks *members)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        const uint64_t size = size_in_buffer(type->members[i], &members[i]);
        if (!size || size > MAX_BYTES || !(members[i].set & MARK(Offset)) ||
            members[i].offset < end || members[i].offset % type->members[i]->alignment)
            return 0;
        end = members[i].offset + size;
    }
    return end <= MAX_BYTES ? (uint32_t)end : 0;
}

static uint64_t allowed_on_member(const struct seen_type *type)
{
    const uint64_t always =
        MARK(Offset) | MARK(RelaxedPrecision) | MARK(BuiltIn) | ACCESS_MARKS | INTERPOLATION_MARKS;
    while (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
        type = type->element;
    return type->op == SpvOpTypeMatrix
               ? always | MARK(RowMajor) | MARK(ColMajor) | MARK(MatrixStride)
               : always;
}

static struct marks *marks_by_member(struct precheck *p, uint32_t count, const struct marks *marks)
{
    struct marks *members = arena_array(p->arena, struct marks, count);
    const uint32_t *declaration = p->words;
    array_foreach (note, &marks->of_members) {
        precheck_seek(p, *note);
        take(p);
        const uint32_t member = take(p);
        require(p, member < count);
        if (p->op == SpvOpMemberName)
            precheck_string(p);
        else
            precheck_decorate(p, &members[member]);
        require(p, !has_more(p));
    }
    precheck_seek(p, declaration);
    p->next = p->end;
    return members;
}

/* The only struct of built-ins that is known is a vertex shader's gl_PerVertex. */
void precheck_members(struct precheck *p, struct seen_type *type, const struct marks *marks)
{
    const struct marks *members = marks_by_member(p, type->length, marks);
    const bool are_builtins = members[0].set & MARK(BuiltIn);
    for (uint32_t i = 0; i < type->length; i++) {
        const uint64_t set = members[i].set;
        require(
            p,
            !(set & ~allowed_on_member(type->members[i]) & ~(are_builtins ? MARK(Invariant) : 0)) &&
                are_builtins == !!(set & MARK(BuiltIn)) &&
                (set & (MARK(RowMajor) | MARK(ColMajor))) != (MARK(RowMajor) | MARK(ColMajor)));
        if (are_builtins)
            precheck_builtin(p, members[i].builtin, type->members[i], SpvStorageClassOutput);
    }
    require(p,
            !are_builtins || (p->model == SpvExecutionModelVertex && type->marks == MARK(Block)));
    type->holds |= are_builtins ? HOLDS_BUILTIN : 0;
    type->size = struct_size(type, members);
}
