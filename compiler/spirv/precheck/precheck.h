/* What the parts of the precheck share. It knows only the SPIR-V that compilers commonly emit, and
 * gives up on anything else, valid or not. So each rule here may be stricter than the
 * specification's, but none may be laxer than SPIRV-Tools'. */
#ifndef COMPILER_SPIRV_PRECHECK_PRECHECK_H
#define COMPILER_SPIRV_PRECHECK_PRECHECK_H

#include <setjmp.h>
#include <spirv/unified1/spirv.h>

#include "compiler/spirv/spirv.h"
#include "util/bits.h"

/* A set of decorations has the bit of each one's number. The last four stand for other things. */
#define MARK(decoration) (UINT64_C(1) << SpvDecoration##decoration)
#define MARK_NON_UNIFORM (UINT64_C(1) << 60)
#define MARK_INTERFACE (UINT64_C(1) << 61)
#define MARK_ENTRY_POINT (UINT64_C(1) << 62)
#define MARK_GROUP_SIZE (UINT64_C(1) << 63)
#define ACCESS_MARKS \
    (MARK(NonWritable) | MARK(NonReadable) | MARK(Coherent) | MARK(Volatile) | MARK(Restrict))
#define INTERPOLATION_MARKS (MARK(Flat) | MARK(NoPerspective) | MARK(Centroid))

struct marks {
    uint64_t set;
    uint32_t builtin, location, offset, stride;
    ARRAY(const uint32_t *) of_members; /* each OpMemberDecorate and OpMemberName */
};

/* What a type is, or has somewhere inside. */
enum holding {
    HOLDS_BOOL = 1 << 0,
    HOLDS_INTEGER = 1 << 1,
    HOLDS_8_BITS = 1 << 2,
    HOLDS_16_BITS = 1 << 3,
    HOLDS_64_BITS = 1 << 4,
    HOLDS_STORED_8 = 1 << 5, /* the capabilities allow only loads, stores and conversions */
    HOLDS_STORED_16 = 1 << 6,
    HOLDS_OPAQUE = 1 << 7,
    HOLDS_UNSIZED = 1 << 8,
    HOLDS_BLOCK = 1 << 9,
    HOLDS_BUILTIN = 1 << 10,
    HOLDS_NO_DATA = 1 << 11, /* void, a pointer or a function */
    HOLDS_STORED = HOLDS_STORED_8 | HOLDS_STORED_16,
    HOLDS_SPECIAL = HOLDS_STORED | HOLDS_OPAQUE | HOLDS_UNSIZED | HOLDS_BUILTIN | HOLDS_NO_DATA,
};

struct seen_type {
    SpvOp op;
    SpvOp scalar; /* of a scalar or a vector: OpTypeBool, OpTypeInt or OpTypeFloat */
    const uint32_t *words;
    uint32_t width, holds, depth;
    uint32_t length; /* 1 for a scalar, and 0 if it is not known yet */
    uint32_t leaves; /* its scalars and vectors; saturates */
    bool is_signed;
    const struct seen_type *element;  /* a scalar is its own; a function's is its result */
    const struct seen_type **members; /* or parameters */
    SpvStorageClass storage;
    uint64_t marks;
    uint32_t stride, alignment, size; /* a struct has a size if it is fit for a buffer */
};

struct seen_function {
    const struct seen_type *type;
    ARRAY(const uint32_t *) calls;
    uint32_t callers;
};

struct seen_id {
    const uint32_t *words; /* of its definition, once that has been checked */
    struct marks *marks;
    const struct seen_type *type; /* of a value */
    struct seen_block *block;     /* where a value is defined, or NULL outside functions */
    union {
        const struct seen_type *as_type;
        struct seen_function *as_function;
    };
    struct seen_block *as_block;
    bool is_awaited, is_read_only, is_unlisted;
};

struct precheck {
    struct arena *arena;
    jmp_buf on_doubt;
    uint32_t version, bound;
    struct seen_id *ids;
    uint32_t awaited; /* ids that have been named but not defined */

    const uint32_t *words, *next, *end; /* the instruction, and its operands that are left */
    SpvOp op;

    ARRAY(uint32_t) capabilities;
    ARRAY(const char *) extensions;
    ARRAY(const uint32_t *) unique_types;
    SpvExecutionModel model;
    uint32_t entry_point;
    uint64_t modes, builtins, locations[2]; /* inputs first */
    uint32_t variables;
    bool has_push_constants, has_builtin_block;

    ARRAY(struct seen_function *) functions;
    struct seen_block *block;
};

static inline void require(struct precheck *p, bool holds)
{
    if (!holds)
        longjmp(p->on_doubt, 1);
}

static inline uint32_t take(struct precheck *p)
{
    require(p, p->next < p->end);
    return *p->next++;
}

static inline bool has_more(const struct precheck *p)
{
    return p->next < p->end;
}

static inline struct seen_id *take_id(struct precheck *p)
{
    const uint32_t id = take(p);
    require(p, id && id < p->bound);
    return &p->ids[id];
}

/* The instruction that defined it, or OpNop. */
static inline SpvOp op_of(const struct seen_id *id)
{
    return id->words ? id->words[0] & SpvOpCodeMask : SpvOpNop;
}

static inline bool is_plain_data(const struct seen_type *type)
{
    return !(type->holds & HOLDS_SPECIAL);
}

static inline bool has_shape(const struct seen_type *type, SpvOp scalar, uint32_t length)
{
    return type->scalar == scalar && type->length == length &&
           (scalar == SpvOpTypeBool || type->width == 32);
}

/* ids.c. The operands of a value must be visible where the check stands. */
struct seen_id *precheck_await(struct precheck *p);
void precheck_define(struct precheck *p, struct seen_id *id, uint64_t allowed_marks);
struct seen_id *precheck_result(struct precheck *p, uint64_t allowed_marks);
const struct seen_type *precheck_type(struct precheck *p);
const struct seen_type *precheck_result_type(struct precheck *p); /* and skips the result */
const struct seen_id *precheck_value(struct precheck *p);
const struct seen_type *precheck_operand(struct precheck *p); /* of plain data */
const struct seen_type *precheck_constant(struct precheck *p);
uint32_t precheck_number(struct precheck *p); /* a 32-bit integer OpConstant */
const char *precheck_string(struct precheck *p);
void precheck_seek(struct precheck *p, const uint32_t *words);

/* header.c */
bool precheck_has(const struct precheck *p, SpvCapability capability);
void precheck_features(struct precheck *p); /* once the extensions are known */
bool precheck_has_extension(const struct precheck *p, const char *name);
void precheck_entry_point(struct precheck *p);
void precheck_execution_mode(struct precheck *p);
void precheck_required_modes(struct precheck *p);

/* decorations.c */
struct marks *precheck_marks(struct precheck *p, struct seen_id *id);
void precheck_decorate(struct precheck *p, struct marks *marks);
void precheck_member_note(struct precheck *p);
void precheck_members(struct precheck *p, struct seen_type *type, const struct marks *marks);

/* interface.c */
void precheck_builtin(struct precheck *p, SpvBuiltIn builtin, const struct seen_type *type,
                      SpvStorageClass storage);
void precheck_variable(struct precheck *p);

/* control_flow.c: from OpFunction to OpFunctionEnd. Returns the instruction after that. */
const uint32_t *precheck_function(struct precheck *p, const uint32_t *module_end);
bool precheck_is_visible(const struct seen_block *definition, const struct seen_block *use);

/* image.c. The marks are those that a variable of an opaque type may have. */
void precheck_image_type(struct precheck *p, struct seen_type *type);
bool precheck_can_sample(const struct seen_type *type);
uint64_t precheck_image_marks(const struct seen_type *type);

/* composite.c: one operand for each part of the type. */
void precheck_parts(struct precheck *p, const struct seen_type *type);

/* calls.c */
void precheck_call(struct precheck *p, struct seen_function *caller);
void precheck_call_graph(struct precheck *p);

/* operations.c: the operands of `op`, which makes that type. */
void precheck_operation(struct precheck *p, SpvOp op, const struct seen_type *result);
void precheck_line(struct precheck *p);

/* Each of these checks one family of instructions, and returns false for any other. */
bool precheck_type_declaration(struct precheck *p);
bool precheck_constant_declaration(struct precheck *p);
bool precheck_memory(struct precheck *p);
bool precheck_image(struct precheck *p);
bool precheck_composite(struct precheck *p, SpvOp op, const struct seen_type *result);

#endif
