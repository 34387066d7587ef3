/* The state that the parts of the SPIR-V reader share. The module is known to be valid.
 * A composite value is the list of its scalars; a pointer, image or sampler is one of 64 bits. */
#ifndef COMPILER_SPIRV_READER_H
#define COMPILER_SPIRV_READER_H

#include <setjmp.h>
#include <spirv/unified1/spirv.h>

#include "compiler/ir/builder.h"
#include "compiler/spirv/spirv.h"

enum { SPIRV_MAX_SCALARS = 1 << 18, SPIRV_MAX_DEPTH = 4096 };
enum { SPIRV_NUM_RECORDS_DWORD = 2 }; /* of a buffer's descriptor */
enum { WHOLE_ID = -1 };               /* in place of a member's number */

struct spirv_inst {
    SpvOp op;
    uint32_t type, result; /* 0 if it has none */
    const uint32_t *args;  /* the operands after those */
    uint32_t count;
    const uint32_t *words;
};

struct spirv_image_type {
    SpvDim dim;
    bool arrayed, storage;
    const struct spirv_type *sampled_type;
    SpvImageFormat format;
};

struct spirv_type {
    SpvOp op;
    uint32_t id;
    uint32_t bit_size; /* of the scalars in a scalar, vector or matrix */
    bool is_signed, is_float;
    uint32_t length;  /* elements, columns or members */
    uint32_t scalars; /* saturates */
    uint32_t depth;
    const struct spirv_type *element; /* or what a pointer points to */
    const struct spirv_type **members;
    uint32_t *member_access; /* enum ir_access */
    SpvStorageClass storage;
    struct spirv_image_type image;
    const struct ir_type *in_memory; /* NULL for what cannot be stored */
};

struct spirv_value {
    const struct spirv_type *type;
    struct ir_inst **scalars;
    uint32_t access; /* of a pointer or image: enum ir_access */
};

struct spirv_decoration {
    SpvDecoration kind;
    int32_t member;
    uint32_t value;
    const uint32_t *words;
    const struct spirv_decoration *next;
};

struct spirv_function {
    const uint32_t *words; /* its OpFunction */
    struct ir_function *ir;
    struct ir_variable *result;
};

/* All that is known of one id. */
struct spirv_id {
    const char *name;
    uint32_t file;                        /* of an OpString: its place in the compilation's files */
    ARRAY(const uint32_t *) member_names; /* each is the member's number, and then a string */
    const struct spirv_decoration *decorations;
    struct spirv_type *type; /* if it is one */
    struct spirv_value value;
    struct ir_variable *variable; /* of an OpVariable or OpPhi */
    struct spirv_function *function;
    struct spirv_block *block;
    const uint32_t *texel_pointer; /* its OpImageTexelPointer */
    uint64_t members_used;         /* of a variable: bit n for member n, or all for any other use */
    bool in_interface, is_glsl_set;
};

struct reader {
    struct compilation *compilation;
    const struct shader_source *source;
    struct arena *arena; /* until reading ends */
    struct ir_shader *shader;
    struct kernel *kernel;
    struct ir_builder *b;
    jmp_buf on_error;

    const uint32_t *end;
    struct spirv_id *ids;
    uint32_t entry_point;
    ARRAY(struct spirv_inst) globals; /* each OpVariable outside functions */
    ARRAY(struct spirv_function *) called;
    ARRAY(bool) closed;                   /* by IR id: this `if` or loop is finished */
    bool is_specialized[MAX_OPTION_USES]; /* which of the options' constants were found */
    bool forbids_fast_math;
    uint32_t pointer_access; /* assumed of a pointer whose variable is unknown */
};

/* module.c */
struct spirv_inst spirv_decode(const uint32_t *words);

/* These end the reading: for what is not supported, and for what the validator cannot see. */
_Noreturn void spirv_refuse(struct reader *r, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void spirv_refuse_instruction(struct reader *r, const uint32_t *words);
_Noreturn void spirv_reject(struct reader *r, const char *cause);

/* Any instruction of a block but its phis and its branch. */
void spirv_read_instruction(struct reader *r, const struct spirv_inst *inst);

static inline SpvOp spirv_opcode(const uint32_t *words)
{
    return words[0] & SpvOpCodeMask;
}

static inline const uint32_t *spirv_next(const uint32_t *words)
{
    return words + (words[0] >> SpvWordCountShift);
}

/* capabilities.c: refuses any that we lack. */
void spirv_check_capability(struct reader *r, const struct spirv_inst *inst);

/* entry_point.c. `words` is the module's first instruction. The size needs the constants. */
void spirv_read_entry_point(struct reader *r, const uint32_t *words);
void spirv_read_execution_mode(struct reader *r, const struct spirv_inst *inst);
void spirv_read_group_size(struct reader *r, const uint32_t *words);

/* constants.c: rejects a lone shader that lacks a constant that its options name. */
void spirv_check_specializations(struct reader *r);

/* decorations.c */
void spirv_read_decoration(struct reader *r, const struct spirv_inst *inst);
void spirv_read_group_decoration(struct reader *r, const struct spirv_inst *inst);
const struct spirv_decoration *spirv_decoration(const struct reader *r, uint32_t id, int32_t member,
                                                SpvDecoration kind);
uint32_t spirv_decoration_or(const struct reader *r, uint32_t id, int32_t member,
                             SpvDecoration kind, uint32_t otherwise);
uint32_t spirv_decorated_access(const struct reader *r, uint32_t id, int32_t member);

/* types.c */
const struct spirv_type *spirv_child_type(const struct spirv_type *type, uint32_t index);
uint32_t spirv_first_scalar(const struct spirv_type *type, uint32_t index);
enum ir_mode spirv_mode(struct reader *r, SpvStorageClass storage);

static inline const struct spirv_type *spirv_type(const struct reader *r, uint32_t id)
{
    return r->ids[id].type;
}

static inline enum ir_number spirv_number(const struct spirv_type *type)
{
    return type->is_float    ? IR_NUMBER_FLOAT
           : type->is_signed ? IR_NUMBER_SIGNED
                             : IR_NUMBER_UNSIGNED;
}

static inline bool spirv_is_array(const struct spirv_type *type)
{
    return type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
}

static inline const struct spirv_type *spirv_without_arrays(const struct spirv_type *type)
{
    while (spirv_is_array(type))
        type = type->element;
    return type;
}

static inline bool spirv_is_composite(const struct spirv_type *type)
{
    return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray ||
           type->op == SpvOpTypeMatrix || type->op == SpvOpTypeVector;
}

/* values.c. What these return is visible where the builder stands. */
struct spirv_value spirv_value(struct reader *r, uint32_t id);
struct ir_inst *spirv_scalar(struct reader *r, uint32_t id);
uint32_t spirv_constant(struct reader *r, uint32_t id);
struct ir_inst *spirv_make_visible(struct reader *r, struct ir_inst *value);

/* Gives the instruction's result its type, and returns its scalars for the caller to fill in. */
struct ir_inst **spirv_define(struct reader *r, const struct spirv_inst *inst);
struct ir_inst **spirv_new_scalars(struct reader *r, const struct spirv_type *type);

/* Ends an `if` or loop. Values made inside it now have to leave through variables. */
void spirv_close(struct reader *r, struct ir_inst *construct);

/* The bit of members_used for a member. Those beyond the last bit share it. */
static inline uint64_t spirv_member_bit(uint32_t member)
{
    return UINT64_C(1) << MIN(member, 63);
}

/* Component `index` of a vector, or a scalar that stands for all. */
static inline struct ir_inst *spirv_component(struct spirv_value value, uint32_t index)
{
    return value.scalars[value.type->scalars == 1 ? 0 : index];
}

/* operand_types.c: both reject the module. The operation is that of an OpSpecConstantOp. */
void spirv_check_operands(struct reader *r, const struct spirv_inst *inst);
void spirv_check_constant_operation(struct reader *r, const struct spirv_inst *operation);

/* memory.c */
struct ir_inst *spirv_pointer(struct reader *r, uint32_t id);
struct ir_inst *spirv_descriptor(struct ir_builder *b, struct ir_inst *pointer, uint32_t dwords);

/* For a result that may be a pointer made from the bits of something else. */
void spirv_retype_pointer(struct reader *r, uint32_t id);

/* The value's `access` applies to the memory. */
void spirv_load(struct reader *r, struct ir_inst *deref, struct spirv_value into);
void spirv_store(struct reader *r, struct ir_inst *deref, struct spirv_value value);

/* resources.c */
const struct ir_type *spirv_pointee_type(struct reader *r, const struct spirv_type *pointer);
void spirv_lay_out_resources(struct reader *r);
struct resource_shape *spirv_declaration(struct reader *r, const struct spirv_type *type);

/* Whether it is the block into which glslang gathers OpenGL's plain uniforms. */
bool spirv_holds_plain_uniforms(const struct reader *r, const struct spirv_type *type);

/* Whether a resource is of a kind that can be written. */
bool spirv_is_storage(struct reader *r, const struct spirv_type *pointer);

/* variables.c, interface.c, builtins.c */
void spirv_declare_variable(struct reader *r, const struct spirv_inst *inst);
void spirv_initialize_variable(struct reader *r, const struct spirv_inst *inst);
void spirv_assign_interface(struct reader *r);
bool spirv_is_computed_builtin(const struct reader *r, uint32_t id);
void spirv_compute_builtin(struct reader *r, uint32_t id);

/* functions.c */
void spirv_read_function(struct reader *r, const struct spirv_function *function);

/* control_flow.c: a function's blocks, from its first label on. */
void spirv_read_body(struct reader *r, const uint32_t *words, struct ir_variable *result);

/* arithmetic.c, matrix.c, transcendental.c, glsl_std.c */
void spirv_bitcast(struct reader *r, const struct spirv_inst *inst, uint32_t operand);
struct ir_inst *spirv_dot(struct ir_builder *b, struct ir_inst *const *x, struct ir_inst *const *y,
                          uint32_t count);
struct ir_inst *spirv_determinant(struct ir_builder *b, struct spirv_value matrix);
void spirv_inverse(struct ir_builder *b, struct spirv_value matrix, struct ir_inst **result);

/* NULL unless it is one of GLSL.std.450's exponential, circular or hyperbolic functions. */
struct ir_inst *spirv_transcendental(struct reader *r, uint32_t function, struct ir_inst *x,
                                     struct ir_inst *y);
void spirv_read_glsl_std(struct reader *r, const struct spirv_inst *inst);

/* image.c: the atomic on an OpImageTexelPointer. */
struct ir_inst *spirv_image_atomic(struct reader *r, uint32_t texel_pointer, enum ir_atomic atomic,
                                   struct ir_inst *data, struct ir_inst *comparand);

/* Each of these reads one family of instructions, and returns false for any other. */
bool spirv_read_type(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_constant(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_composite(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_arithmetic(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_matrix(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_memory(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_atomic(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_image(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_subgroup(struct reader *r, const struct spirv_inst *inst);
bool spirv_read_call(struct reader *r, const struct spirv_inst *inst);

#endif
