/* The SSA IR. An instruction is also the value that it computes: a scalar of 1, 8, 16, 32 or 64
 * bits, or a vector of dwords on its way to or from memory.
 *
 * Control flow is a tree. A block is a list of instructions, of which `if` holds two more blocks
 * and `loop` one. A loop repeats until `break`, which is last in its block and leaves the innermost
 * loop. There is no continue and no return. A value is visible from its definition to the end of
 * its block, nested blocks included, so only a phi takes it out of an `if` or a loop: the IR is
 * always in loop-closed form. Phis come in runs, in three places:
 *
 *     right after an `if`     sources: then, else (any value if that arm never gets there)
 *     first in a loop         sources: before the loop, the end of the body
 *     right after a loop      one source for each entry of loop->breaks
 *
 * Instruction selection gets one function with no op marked HIGH in ops.def, at the sizes noted
 * there, with `divergent` set, ids dense, and nothing dead. Every descriptor is uniform. Any source
 * may be a constant or undef, and at -O0 all may be. Exports are last in the outermost block. */
#ifndef COMPILER_IR_IR_H
#define COMPILER_IR_IR_H

#include "compiler/fetch_ahead.h"
#include "compiler/ir/attributes.h"
#include "compiler/ir/type.h"
#include "isa/program.h"
#include "util/bits.h"
#include "util/transcendental.h"

enum { IR_MAX_COMPONENTS = 16, IR_MAX_ALU_SRCS = 3, IR_MAX_CONSTANT_DWORDS = 1 << 20 };

/* 2^64 over the golden ratio: a product with it has well mixed high bits. */
#define IR_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

enum ir_op {
#define OP(NAME, name, sources, size, properties, attributes) IR_##NAME,
#include "compiler/ir/ops.def"
#undef OP
    IR_OP_COUNT
};

enum ir_property {
    IR_IS_PURE = 1 << 0,    /* depends on its sources alone, and is safe to run anywhere */
    IR_IS_ALU = 1 << 1,     /* pure, and ir_evaluate() knows it */
    IR_HAS_EFFECT = 1 << 2, /* stays even when unused */
    IR_COMMUTES = 1 << 3,   /* in its first two sources */
    IR_READS_FLOAT = 1 << 4,
    IR_MAKES_FLOAT = 1 << 5,
    IR_IS_ROUGH = 1 << 6, /* not correctly rounded on the chip */
    IR_CROSSES_LANES = 1 << 7,
    IR_IS_HIGH = 1 << 8,
};

/* Result sizes other than a number of bits. */
enum { IR_SIZE_VOID = 0, IR_SIZE_SAME = 128, IR_SIZE_LAST, IR_SIZE_GIVEN };

struct ir_op_info {
    const char *name;
    int8_t src_count; /* -1 for any number */
    uint8_t size;     /* SAME and LAST: as the first or the last source */
    uint16_t properties;
    enum ir_attributes attributes;
};

extern const struct ir_op_info ir_ops[IR_OP_COUNT];

/* IR_OP_COUNT if there is none of that name. */
enum ir_op ir_find_op(const char *name, size_t length);

enum ir_flag {
    IR_EXACT = 1 << 0,   /* `precise`: no rewrite may change its value */
    IR_NSZ = 1 << 1,     /* the sign of a zero does not matter, nor do infinities and NaNs */
    IR_NO_WRAP = 1 << 2, /* iadd: the unsigned sum fits, so neither part is negative */
};

struct ir_use {
    struct ir_inst *value, *user;
    struct ir_use *prev, *next; /* among the uses of `value` */
};

struct ir_block {
    struct ir_inst *first, *last;
    struct ir_inst *parent; /* the `if` or loop; NULL for a function's body */
};

struct ir_inst {
    enum ir_op op;
    uint8_t bit_size, components; /* both 0 if there is no result */
    uint8_t flags;                /* enum ir_flag */
    /* A value may differ between active lanes; some lanes may take an `if` or a break while others
     * do not; lanes may leave a loop at different times. */
    bool divergent;
    uint32_t id;   /* below shader->id_count */
    uint32_t line; /* see compilation_line; 0 if unknown */
    uint32_t src_count;
    struct ir_use *srcs, *uses;
    struct ir_block *block; /* NULL for constants, undef and removed instructions */
    struct ir_inst *prev, *next;
    struct ir_inst *copy; /* see clone.h; NULL between passes */

    union {
        uint64_t bits;            /* const: zero-extended */
        struct ir_block *arms[2]; /* if: then, else */
        struct {
            struct ir_block *body;
            ARRAY(struct ir_inst *) breaks;
        } loop;
        struct {
            struct ir_inst *construct; /* phi: its `if` or loop; break: its loop */
            uint32_t break_index;      /* in loop.breaks */
        };
        struct ir_function *callee;
        struct ir_deref deref;

        uint32_t index;
        enum ir_system_value system;
        struct ir_slot slot;
        struct ir_export export;
        struct ir_memory memory;
        struct ir_image image;
        struct ir_barrier barrier;
        struct ir_reduction reduction;
        uint32_t words[IR_ATTRIBUTE_WORDS]; /* any of this group, for generic code */
    };
};

struct ir_function {
    const char *name;
    struct ir_block body;
};

/* What the shader asks of MODE. Otherwise f32 denormals are flushed and the others kept. */
struct ir_float_mode {
    bool keep_denormals32, flush_denormals16_64;
    bool round_to_zero32, round_to_zero16_64;
    enum approximation approximation; /* from the options, not the shader */
};

struct ir_shader {
    struct arena *arena;
    /* The front end fills in stage, group size, LDS and scratch bytes, bindings, push constant
     * bytes, varyings, `vertex`, and all of `pixel` but its input enables. */
    struct kernel *kernel;
    struct ir_float_mode float_mode;
    ARRAY(struct ir_function *) functions; /* the entry point is first */
    ARRAY(struct ir_variable *) variables;
    ARRAY(uint32_t) constant_data; /* IR_SPACE_CONSTANT */
    uint32_t id_count;
    bool laid_out;    /* private and shared variables have offsets, and their types strides */
    bool lowered;     /* it is as instruction selection wants it */
    bool zero_shared; /* shared variables start as zeros */

    struct ir_inst **constants; /* a hash table: equal constants are the same instruction */
    uint32_t constant_count, constant_capacity;
};

#define ir_foreach_inst(inst, block) \
    for (struct ir_inst *inst = (block)->first; inst; fetch_ahead(inst, 1), inst = inst->next)

/* The body may remove `inst`, and does not meet what it inserts next to it. */
#define ir_foreach_inst_safe(inst, block)                            \
    for (struct ir_inst *inst = (block)->first, *inst##_next = NULL; \
         inst && (fetch_ahead(inst, 1), inst##_next = inst->next, true); inst = inst##_next)

/* Backwards, and the body may remove `inst`. */
#define ir_foreach_inst_reverse(inst, block)                        \
    for (struct ir_inst *inst = (block)->last, *inst##_prev = NULL; \
         inst && (fetch_ahead(inst, -1), inst##_prev = inst->prev, true); inst = inst##_prev)

/* The run of phis that starts at `start`: construct->next or loop.body->first. Safe as above. */
#define ir_foreach_phi(phi, start)                          \
    for (struct ir_inst *phi = (start), *phi##_next = NULL; \
         phi && phi->op == IR_PHI && (phi##_next = phi->next, true); phi = phi##_next)

/* Every instruction of a function's body, nested ones too. The loop's body may remove `inst` unless
 * it holds blocks, and does not meet what it inserts before it. */
#define ir_foreach_node(inst, body)                                 \
    for (struct ir_inst *inst = (body)->first, *inst##_next = NULL; \
         inst && (inst##_next = ir_next_in_tree(inst), true); inst = inst##_next)

#define ir_foreach_use(use, inst) for (struct ir_use *use = (inst)->uses; use; use = use->next)

static inline struct ir_inst *ir_src(const struct ir_inst *inst, uint32_t index)
{
    return inst->srcs[index].value;
}

/* Which of its user's sources it is. */
static inline uint32_t ir_use_index(const struct ir_use *use)
{
    return (uint32_t)(use - use->user->srcs);
}

static inline bool ir_has(const struct ir_inst *inst, enum ir_property property)
{
    return ir_ops[inst->op].properties & property;
}

static inline enum ir_attributes ir_attributes_of(const struct ir_inst *inst)
{
    return ir_ops[inst->op].attributes;
}

/* Whether the second source has 32 bits whatever the size of the first. */
static inline bool ir_takes_count(enum ir_op op)
{
    return op == IR_SHL || op == IR_USHR || op == IR_ISHR || op == IR_LDEXP || op == IR_READ_LANE ||
           op == IR_SHUFFLE;
}

static inline bool ir_is_const(const struct ir_inst *inst)
{
    return inst->op == IR_CONST;
}

static inline bool ir_is_value(const struct ir_inst *inst, uint64_t bits)
{
    return inst->op == IR_CONST && inst->bits == (bits & low_mask(inst->bit_size));
}

static inline bool ir_is_deref(const struct ir_inst *inst)
{
    return ir_attributes_of(inst) == IR_ATTRIBUTES_DEREF;
}

/* Of a load, store or atomic, through a deref or not. */
static inline enum ir_space ir_space_of(const struct ir_inst *access)
{
    return ir_has(access, IR_IS_HIGH) ? ir_mode_space(ir_src(access, 0)->deref.mode)
                                      : access->memory.space;
}

/* Whether a buffer descriptor's range check guards the space. */
static inline bool ir_is_range_checked(enum ir_space space)
{
    return space == IR_SPACE_BUFFER || space == IR_SPACE_CONSTANT;
}

/* One instruction moves one or two aligned parts, of up to 8 bytes each. */
static inline bool ir_lds_can_move(uint32_t bytes, uint32_t align)
{
    return is_power_of_two(bytes) && bytes <= 2 * MIN(align, 8);
}

/* Of the scalar that a *_deref op moves. */
static inline uint32_t ir_accessed_size(const struct ir_inst *access)
{
    return (access->op == IR_STORE_DEREF ? ir_src(access, 1) : access)->bit_size;
}

static inline bool ir_is_discard(const struct ir_inst *inst)
{
    return inst->op == IR_DEMOTE || inst->op == IR_TERMINATE;
}

/* Whether it gives each lane the value that some lane has as its first source. */
static inline bool ir_permutes(const struct ir_inst *inst)
{
    return inst->op == IR_READ_FIRST || inst->op == IR_READ_LANE || inst->op == IR_SHUFFLE ||
           inst->op == IR_QUAD_SWIZZLE;
}

static inline bool ir_has_sampler(const struct ir_inst *inst)
{
    return inst->op == IR_IMAGE_SAMPLE || inst->op == IR_IMAGE_GATHER || inst->op == IR_IMAGE_LOD;
}

/* Whether it reads the other lanes of its quad, which in a fragment shader may be helpers. */
static inline bool ir_reads_quad(const struct ir_inst *inst)
{
    if (ir_has_sampler(inst))
        return !(inst->image.flags & (IR_IMAGE_GRADIENT | IR_IMAGE_LEVEL | IR_IMAGE_LEVEL_ZERO));
    return inst->op == IR_QUAD_SWIZZLE || inst->op == IR_INTERPOLATE_DEREF;
}

/* The conversion that keeps a number's value. */
static inline enum ir_op ir_widening(enum ir_number number)
{
    return number == IR_NUMBER_FLOAT ? IR_F2F : number == IR_NUMBER_SIGNED ? IR_I2I : IR_U2U;
}

static inline bool ir_has_one_use(const struct ir_inst *inst)
{
    return inst->uses && !inst->uses->next;
}

static inline bool ir_is_header_phi(const struct ir_inst *inst)
{
    return inst->op == IR_PHI && inst->block->parent == inst->construct;
}

static inline bool ir_ends_in_break(const struct ir_block *block)
{
    return block->last && block->last->op == IR_BREAK;
}

static inline struct ir_block *ir_entry_block(const struct ir_shader *shader)
{
    return &shader->functions.items[0]->body;
}

static inline struct bytes ir_constant_data(const struct ir_shader *shader)
{
    return (struct bytes){(const uint8_t *)shader->constant_data.items,
                          sizeof(uint32_t) * shader->constant_data.count};
}

/* The first instruction from `inst` on that is no phi, or NULL. */
static inline struct ir_inst *ir_skip_phis(struct ir_inst *inst)
{
    while (inst && inst->op == IR_PHI)
        inst = inst->next;
    return inst;
}

/* How many blocks an instruction holds, and each of them. */
static inline uint32_t ir_child_count(const struct ir_inst *inst)
{
    return inst->op == IR_IF ? 2 : inst->op == IR_LOOP;
}

static inline struct ir_block *ir_child(const struct ir_inst *inst, uint32_t index)
{
    return inst->op == IR_IF ? inst->arms[index] : inst->loop.body;
}

/* Walks a whole function in source order, entering each `if` and loop. NULL at the end. */
struct ir_inst *ir_next_in_other_block(const struct ir_inst *inst);
static inline struct ir_inst *ir_next_in_tree(const struct ir_inst *inst)
{
    fetch_ahead(inst, 1);
    return inst->next && !ir_child_count(inst) ? inst->next : ir_next_in_other_block(inst);
}

/* The innermost loop around a block, or NULL. */
struct ir_inst *ir_enclosing_loop(const struct ir_block *block);
bool ir_block_contains(const struct ir_block *outer, const struct ir_block *inner);

/* Instructions in a block, nested ones too. */
uint32_t ir_block_size(const struct ir_block *block);

struct ir_shader *ir_shader_create(struct arena *arena, struct kernel *kernel);
struct ir_function *ir_function_create(struct ir_shader *shader, const char *name);
struct ir_variable *ir_variable_create(struct ir_shader *shader, const char *name,
                                       enum ir_mode mode, const struct ir_type *type);
struct ir_inst *ir_constant(struct ir_shader *shader, uint32_t bit_size, uint64_t bits);
struct ir_inst *ir_undefined(struct ir_shader *shader, uint32_t bit_size);

/* A scalar (or void, for 0 bits) in no block yet, whose sources are still to be set. */
struct ir_inst *ir_inst_create(struct ir_shader *shader, enum ir_op op, uint32_t bit_size,
                               uint32_t src_count);
void ir_set_src(struct ir_inst *inst, uint32_t index, struct ir_inst *value);

/* Appends a source. */
void ir_add_src(struct ir_shader *shader, struct ir_inst *inst, struct ir_inst *value);

/* `before` is NULL for the end of the block. A break is made known to its loop by ir_break(). */
void ir_insert(struct ir_block *block, struct ir_inst *before, struct ir_inst *inst);
void ir_move(struct ir_block *block, struct ir_inst *before, struct ir_inst *inst);

/* Moves all that `from` holds. */
void ir_splice(struct ir_block *block, struct ir_inst *before, struct ir_block *from);

/* Drops an instruction and all that it holds. A break takes its phi sources with it. */
void ir_remove(struct ir_inst *inst);
void ir_replace_uses(struct ir_inst *old, struct ir_inst *value);

/* Both of the above. */
void ir_replace(struct ir_inst *old, struct ir_inst *value);

/* Makes the ids dense: constants first, then the instructions in source order. */
void ir_renumber(struct ir_shader *shader);

#endif
