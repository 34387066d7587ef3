/* Machine IR: real instructions on registers whose numbers may exceed the hardware's.
 *
 * Virtual registers come in tuples of consecutive numbers. Until leave-ssa each virtual dword has
 * one definition, so a tuple can be filled by separate instructions and read in any parts.
 * Hardware registers may appear at any stage, and are not in SSA form.
 *
 * There are two control-flow graphs over the same blocks. The wave follows the branches, and SGPRs
 * live along those edges. A lane follows the source program, and VGPRs live along its edges: what
 * the other side of a divergent `if` writes cannot harm them, since EXEC masks it.
 *
 * SCC, and VCC before allocation, never stay live for long: the reader is glued to the writer. */
#ifndef COMPILER_GCN_MIR_H
#define COMPILER_GCN_MIR_H

#include "compiler/compilation.h"
#include "compiler/fetch_ahead.h"
#include "isa/fields.h"
#include "isa/hazard.h"

enum bank { BANK_SGPR, BANK_VGPR, BANK_COUNT };

enum { MIR_MAX_TUPLE = 16 };

#define SIGN_BIT UINT32_C(0x80000000)

enum mir_flag {
    MIR_GLUED = 1 << 0,       /* is scheduled directly after the previous instruction */
    MIR_NSZ = 1 << 1,         /* the sign of a zero result does not matter */
    MIR_NO_WRAP = 1 << 2,     /* an addition whose unsigned sum fits in 32 bits */
    MIR_NEEDS_QUADS = 1 << 3, /* helper lanes must have run up to here */
    MIR_REORDERABLE = 1 << 4, /* a load of memory that nothing writes */
    MIR_COHERENT = 1 << 5,    /* other compute units may be using the same memory */
    MIR_VOLATILE = 1 << 6,
    MIR_PRIVATE = 1 << 7,  /* accesses the lane's own scratch */
    MIR_LAST_USE = 1 << 8, /* restores EXEC from a saved mask that is dead afterwards */
    /* Until legalize-memory, a fence is an s_nop with some of these. */
    MIR_ACQUIRE = 1 << 9,
    MIR_RELEASE = 1 << 10,
    MIR_ORDERS_LDS = 1 << 11,
    MIR_ORDERS_MEMORY = 1 << 12, /* with MIR_COHERENT, for the whole device */
    /* The s_add_u32 that leads from the last s_getpc_b64 to the constant data. Its literal is
     * filled in once the code is laid out. */
    MIR_TO_CONSTANTS = 1 << 13,
    MIR_TESTS_MASK = 1 << 14, /* a mask's AND with EXEC, of which only SCC is read */
    MIR_FENCE = MIR_ACQUIRE | MIR_RELEASE,
};

/* What passes have established so far. */
enum mir_property {
    MIR_MEMORY_LEGAL = 1 << 0,
    MIR_OPERANDS_LEGAL = 1 << 1,
    MIR_QUADS_WHOLE = 1 << 2,
    MIR_OUT_OF_SSA = 1 << 3,
    MIR_ALLOCATED = 1 << 4, /* the lanes' graph is gone from here on */
    MIR_WAITS = 1 << 5,
    MIR_WAIT_STATES = 1 << 6,
};

struct mir_inst {
    struct mir_inst *prev, *next;
    struct mir_block *block;
    struct mir_block *target; /* of a branch */
    struct inst hw;
    uint32_t flags; /* enum mir_flag */
    uint32_t line;
    uint32_t position; /* see mir_number */
};

struct mir_phi_source {
    struct mir_block *from;
    struct operand value; /* read at the end of that block */
};

/* Has a source for each predecessor in the graph of dst's bank. */
struct mir_phi {
    struct operand dst;
    ARRAY(struct mir_phi_source) sources;
};

/* Only the last instruction may branch; otherwise the wave goes on to the next block. */
struct mir_block {
    struct mir_inst *first, *last;
    ARRAY(struct mir_phi) phis;
    ARRAY(struct mir_block *) preds[BANK_COUNT];
    struct mir_block *dominator[BANK_COUNT]; /* see mir_find_dominators */
    uint32_t index, loop_depth;
    bool all_lanes;      /* outside every `if` and loop */
    uint32_t start, end; /* see mir_number */
};

struct mir_register {
    uint32_t first;       /* of its tuple */
    uint8_t dwords;       /* of its tuple */
    bool reserved;        /* a hardware register that the allocator must leave alone */
    bool unspillable;     /* made by the spiller */
    uint32_t uses;        /* see mir_count_uses */
    struct mir_inst *def; /* likewise; NULL for a phi's result and for hardware registers */
};

struct mir {
    struct arena *arena;
    const struct target *target;
    uint32_t mode;                    /* the MODE register that the code is selected for */
    bool no_signed_zeros;             /* MIR_NSZ for every instruction */
    uint32_t properties;              /* enum mir_property */
    ARRAY(struct mir_block *) blocks; /* in layout order, which puts dominators first */
    ARRAY(struct mir_register) registers[BANK_COUNT]; /* by number */

    uint32_t inputs[BANK_COUNT]; /* registers that the wave starts with; such SGPRs never change */
    uint32_t fixed[BANK_COUNT];  /* hardware registers below this are inputs or have a fixed job */
    struct operand live_mask;    /* the lanes that are no helpers; OPERAND_NONE without helpers */
    struct operand scratch_descriptor, scratch_offset; /* OPERAND_NONE if it can have no scratch */
    uint32_t scratch_bytes;                            /* per lane */
    struct bytes constant_data;
    uint32_t spills; /* dwords of either bank */
};

/* Where new instructions go: before `before`, or at the end of the block if that is NULL. */
struct mir_builder {
    struct mir *mir;
    struct mir_block *block;
    struct mir_inst *before;
    uint32_t line;
};

#define mir_foreach_block(block, mir)                                                        \
    for (struct mir_block **block##_at = (mir)->blocks.items, *block;                        \
         block##_at < (mir)->blocks.items + (mir)->blocks.count && (block = *block##_at, 1); \
         block##_at++)

/* The body may remove `inst`, and what it inserts beside it is not visited. */
#define mir_foreach_inst(inst, block)                          \
    for (struct mir_inst *inst = (block)->first, *inst##_next; \
         inst && (fetch_ahead(inst, 1), inst##_next = inst->next, 1); inst = inst##_next)

#define mir_foreach_inst_reverse(inst, block)                 \
    for (struct mir_inst *inst = (block)->last, *inst##_prev; \
         inst && (fetch_ahead(inst, -1), inst##_prev = inst->prev, 1); inst = inst##_prev)

/* These two visit absent operands and constants too. */
#define mir_foreach_src(operand_, inst)             \
    for (struct operand *operand_ = (inst)->hw.src; \
         operand_ < (inst)->hw.src + COUNT_OF((inst)->hw.src); operand_++)

#define mir_foreach_def(operand_, inst)                        \
    for (struct operand *operand_ = &(inst)->hw.dst; operand_; \
         operand_ = operand_ == &(inst)->hw.dst ? &(inst)->hw.sdst : NULL)

/* Operands */

#define NO_OPERAND ((struct operand){0})

static inline bool is_sgpr(struct operand operand)
{
    return operand.kind == OPERAND_SGPR;
}

static inline bool is_vgpr(struct operand operand)
{
    return operand.kind == OPERAND_VGPR;
}

static inline bool is_literal(struct operand operand)
{
    return operand.kind == OPERAND_LITERAL;
}

static inline bool is_register(struct operand operand)
{
    return is_sgpr(operand) || is_vgpr(operand);
}

static inline bool is_constant(struct operand operand)
{
    return operand.kind == OPERAND_INLINE || operand.kind == OPERAND_LITERAL;
}

static inline enum bank bank_of(struct operand operand)
{
    return is_vgpr(operand) ? BANK_VGPR : BANK_SGPR;
}

static inline bool in_bank(struct operand operand, enum bank bank)
{
    return operand.kind == (bank == BANK_VGPR ? OPERAND_VGPR : OPERAND_SGPR);
}

static inline uint32_t first_virtual(enum bank bank)
{
    return bank == BANK_VGPR ? VGPR_HARDWARE_COUNT : SGPR_HARDWARE_COUNT;
}

static inline uint32_t tuple_alignment(enum bank bank, uint32_t dwords)
{
    return bank == BANK_VGPR ? 1 : dwords > 2 ? 4 : dwords;
}

/* The same registers or constant, whatever the modifiers. */
static inline bool same_operand(struct operand a, struct operand b)
{
    return a.kind == b.kind && a.value == b.value && (!is_register(a) || a.dwords == b.dwords);
}

/* Some of a register operand's dwords. */
static inline struct operand slice(struct operand operand, uint32_t first, uint32_t dwords)
{
    operand.value += first;
    operand.dwords = (uint8_t)dwords;
    return operand;
}

/* A literal, even where the value has an inline form. */
static inline struct operand literal_operand(uint32_t value)
{
    return (struct operand){.kind = OPERAND_LITERAL, .value = value, .dwords = 1};
}

/* A 32-bit constant, inline if it can be, and back. */
struct operand mir_u32(const struct mir *mir, uint32_t value);
uint32_t constant_u32(struct operand constant);

static inline bool is_u32(struct operand operand, uint32_t value)
{
    return is_constant(operand) && constant_u32(operand) == value;
}

/* NO_OPERAND if these bits are no inline constant. */
struct operand mir_inline64(const struct mir *mir, uint64_t bits);

/* Whether it has the same value wherever it can be read, while the code is in SSA form. */
static inline bool mir_is_stable(const struct mir *mir, struct operand operand)
{
    return !is_register(operand) || operand_is_virtual(operand) ||
           (is_sgpr(operand) && operand.value < mir->inputs[BANK_SGPR]) ||
           same_operand(operand, mir->scratch_offset);
}

/* One dword of a register or constant. */
struct operand mir_dword(const struct mir *mir, struct operand operand, uint32_t index);

/* Building */

/* Makes empty code, which from now on stands for the compilation's shader. */
struct mir *mir_create(struct compilation *compilation);

static inline struct mir *mir_of(const struct compilation *compilation)
{
    return compilation->machine.code;
}

struct mir *mir_clone(struct arena *arena, const struct mir *mir);

/* A block is made first, and gets its place in the layout later. */
struct mir_block *mir_new_block(struct mir *mir);
void mir_append_block(struct mir *mir, struct mir_block *block);

struct operand mir_new_register(struct mir *mir, enum bank bank, uint32_t dwords);

/* The next free hardware registers, kept from the allocator if `reserved`. */
struct operand mir_fix_register(struct mir *mir, enum bank bank, uint32_t dwords, bool reserved);

/* Declares the registers fixed so far to be the inputs. If there is a scratch descriptor, that and
 * the SGPR that follows them all are reserved. */
void mir_end_inputs(struct mir *mir);

struct mir_builder mir_before(struct mir *mir, struct mir_inst *inst);
struct mir_builder mir_after(struct mir *mir, struct mir_inst *inst);
struct mir_builder mir_at_start(struct mir *mir, struct mir_block *block);
struct mir_builder mir_before_branch(struct mir *mir, struct mir_block *block);

/* The first place after the instruction that is outside every `if` and loop. */
struct mir_builder mir_after_rejoining(struct mir *mir, struct mir_inst *inst);

void mir_insert(struct mir_builder *b, struct mir_inst *inst);
void mir_remove(struct mir_inst *inst);

/* Emits an instruction exactly as given. */
struct mir_inst *mir_emit(struct mir_builder *b, struct inst hw);

/* Emits an ALU instruction. Its result goes to `dst`, or to new registers if that is NO_OPERAND;
 * so does a carry. It is glued to the previous instruction if it reads SCC. */
struct mir_inst *mir_emit_alu(struct mir_builder *b, enum opcode op, struct operand dst,
                              const struct operand src[4]);
#define mir_op_to(b, op, dst, ...) mir_emit_alu(b, op, dst, (struct operand[4]){__VA_ARGS__})
#define mir_op(b, op, ...) mir_result(mir_op_to(b, op, NO_OPERAND, __VA_ARGS__))

struct mir_inst *mir_branch(struct mir_builder *b, enum opcode op, struct mir_block *target);

/* Moves of any size. From VGPRs to SGPRs they read the first active lane. */
void mir_copy(struct mir_builder *b, struct operand dst, struct operand src);
struct operand mir_copy_to_bank(struct mir_builder *b, enum bank bank, struct operand src);

/* A 32-bit VALU addition, without a carry where the chip has such a one. */
struct mir_inst *mir_vector_add(struct mir_builder *b, struct operand x, struct operand y);

/* Questions */

static inline struct operand mir_result(const struct mir_inst *inst)
{
    return inst->hw.dst.kind ? inst->hw.dst : inst->hw.sdst;
}

static inline enum format mir_format(const struct mir_inst *inst)
{
    return opcode_info(inst->hw.opcode)->format;
}

static inline bool mir_is_alu(const struct mir_inst *inst)
{
    return format_is_salu(mir_format(inst)) || format_is_valu(mir_format(inst));
}

static inline bool mir_has(const struct mir_inst *inst, uint32_t opcode_flags)
{
    return opcode_has(inst->hw.opcode, opcode_flags);
}

/* As its third source: a select's condition, or a carry. */
static inline bool reads_lane_mask(const struct inst *hw)
{
    return opcode_info(hw->opcode)->src[2] == TYPE_MASK;
}

static inline struct mir_register *mir_register(const struct mir *mir, struct operand operand)
{
    return &mir->registers[bank_of(operand)].items[operand.value];
}

/* These two need mir_count_uses. */
static inline struct mir_inst *mir_def(const struct mir *mir, struct operand operand)
{
    return is_register(operand) ? mir_register(mir, operand)->def : NULL;
}
bool mir_used_once(const struct mir *mir, struct operand operand);

/* To its neighbour on either side. */
static inline bool mir_is_glued(const struct mir_inst *inst)
{
    return inst->flags & MIR_GLUED || (inst->next && inst->next->flags & MIR_GLUED);
}

bool mir_sources_are_stable(const struct mir *mir, const struct inst *hw);

/* Whether these dwords are consecutive, aligned registers that one operand can name. */
bool mir_is_tuple(const struct mir *mir, const struct operand *dwords, uint32_t count);

/* A move with no modifiers. */
bool mir_is_copy(const struct mir_inst *inst);

/* The source that must be in the same registers as the result, or NULL. */
struct operand *mir_tied_source(struct mir_inst *inst);

/* Whether it does more than compute virtual registers and SCC. */
bool mir_has_effect(const struct mir_inst *inst);

/* In SSA form, whether only its operands, EXEC and memory tie it to its place. */
bool mir_is_movable(const struct mir *mir, const struct mir_inst *inst);

/* Where the block's branch goes, or NULL if it ends in none. */
static inline struct mir_block *mir_branch_target(const struct mir_block *block)
{
    return block->last ? block->last->target : NULL;
}

/* Whether the wave can run off the block's end into the next. */
bool mir_falls_through(const struct mir_block *block);

/* Analyses, valid until the code changes */

/* Renumbers the blocks, and derives the wave's graph from the branches. */
void mir_link_blocks(struct mir *mir);
void mir_count_uses(struct mir *mir);

/* By VGPR: whether a phi reads it. */
bool *mir_find_phi_sources(struct arena *arena, const struct mir *mir);

/* Instructions read at their position, which is even, and write at the next. A block's phis write
 * at start + 1, and the phis after it read at end - 2. Returns the last block's end. */
uint32_t mir_number(struct mir *mir);

/* The entry block dominates itself; a block that is never reached has NULL. */
void mir_find_dominators(struct mir *mir);
bool mir_dominates(const struct mir_block *a, const struct mir_block *b, enum bank bank);

/* Changes to all the code */

/* Changes one instruction, and may remove it or insert others beside it. Returns its progress. */
typedef bool mir_rewriter(const struct compilation *compilation, struct mir_inst *inst);

/* Offers each instruction in order, but none that is new. Returns the progress. */
bool mir_rewrite(const struct compilation *compilation, mir_rewriter *rewriter);

/* Needs SSA form. Returns whether there was any. Leaves the use counts valid. */
bool mir_remove_dead_code(struct mir *mir);

/* Text and checks */

void mir_print(struct text *text, const struct mir *mir);
void mir_print_inst(struct text *text, const struct mir *mir, const struct mir_inst *inst);

/* Reads what mir_print writes into a freshly created mir. */
bool mir_parse(struct mir *mir, const char *path, const char *source, struct error *error);

/* Checks every rule that mir->properties promises. */
bool mir_validate(struct mir *mir, struct error *error);

#endif
