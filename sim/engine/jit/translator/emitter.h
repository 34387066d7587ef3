/* The translator's state while it turns one piece of code into one LLVM function.
 *
 * The function is made of segments. A segment is a run of ops in which no lane depends on another,
 * so it becomes one loop over slices of the wave, each of two host vectors. Within a slice,
 * VGPRs and lane masks are LLVM values. Between segments every live register is in the wave, so an
 * op that cannot be translated is just a call of its handler.
 *
 *   opening   sets the host's floating-point controls
 *   before    scalar ops, constants, and vector ops on affine values. It changes nothing in the
 *             wave, so if one of its guards fails, other code can start the segment again
 *   loop      vector ops, and the bitwise scalar ops on their masks
 *   after     scalar ops that need a whole mask: these are "late". Then SGPRs are stored */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_EMITTER_H
#define SIM_ENGINE_JIT_TRANSLATOR_EMITTER_H

#include <llvm-c/Core.h>

#include "sim/engine/jit/protocol.h"
#include "sim/engine/jit/translator/flow.h"
#include "sim/engine/jit/translator/strides.h"

#define FUNCTION_SYMBOL "translation"
#define GROUP_FUNCTION_SYMBOL "group_translation"
#define RUNTIME_SYMBOL "runtime"

/* Two hide the latency of each other. More would need more registers, and take longer to compile.
 */
enum { SLICE_VECTORS = 2 };

/* A value for each host vector of the slice. */
struct slice {
    LLVMValueRef vectors[SLICE_VECTORS];
};

struct sgpr_value {
    LLVMValueRef value; /* i32; NULL until it is read or written */
    bool is_dirty, is_late;
    struct slice lanes; /* of the pair from here, anything in inactive lanes; may be empty */
    LLVMValueRef carry; /* i32, if each active lane of that pair has this bit */
};

struct vgpr_value {
    struct slice lanes;   /* anything in inactive lanes; may be empty */
    struct affine affine; /* the same value, if that is known */
    bool is_dirty;
    bool is_opaque; /* LLVM cannot know how it was computed */
};

enum memory_space { SPACE_GLOBAL = 1 << 0, SPACE_LDS = 1 << 1 };

struct segment {
    uint32_t mode;
    LLVMBasicBlockRef opening, first_before, header, first_loop, first_after;
    LLVMValueRef first_item, first_lane; /* of the slice */
    const struct op *first_op, *last_op; /* NULL while it is empty */
    uint32_t uncounted;                  /* the emitter's, at the first */
    const struct op *last_vector_op;
    uint32_t vector_ops;
    LLVMValueRef exec;     /* that its vector ops run under */
    struct slice active;   /* the same */
    bool has_changed_exec; /* since then */
    bool widens_exec;      /* since then */
    enum alu_need need;
    uint32_t loaded, stored; /* enum memory_space */
    bool may_fault;
    struct affine_builder guards;
    LLVMValueRef differences;  /* a vector, of VGPRs from their predictions; NULL without any */
    LLVMValueRef out_of_range; /* the wave's count before the first scalar load, if there is one */
    struct register_bits read_by_handlers; /* SGPRs that must stay as they are in the wave */
    LLVMValueRef lds, lds_limit, lds_m0;   /* the last, by which the limit was found */
    struct sgpr_value sgprs[SGPR_HARDWARE_COUNT];
    struct vgpr_value vgprs[VGPR_HARDWARE_COUNT];
};

/* The bytes that an access reaches on the host. */
struct reach {
    struct affine places; /* i64 */
    uint32_t bytes;
    bool stores;
};

/* Variables, or NULL for a VGPR that is never wanted as affine. */
struct carried {
    LLVMValueRef holds, parts[1 + WAVE_AXES];
};

struct emitter {
    struct arena *arena;
    const struct jit_request *request;
    const struct code *code;
    const struct op_facts *facts;
    const uint8_t *stretches; /* NULL unless the request has them */
    const struct stride_facts *strides;
    uint32_t lanes;     /* in a host vector */
    uint32_t uncounted; /* ops that wave->executed does not have yet */
    uint8_t *is_way_in; /* by op */
    bool has_guards;
    bool is_group; /* see group.c */
    ARRAY(struct reach) reaches;

    LLVMContextRef context;
    LLVMModuleRef module, steps;
    LLVMTypeRef i1, i8, i32, i64, pointer, vector, handler;
    LLVMValueRef function, runtime, ways_in;               /* the last is a switch */
    LLVMValueRef wave, group, own_code, ops, sgprs, vgprs; /* pointers */
    LLVMBuilderRef variables;                              /* in the first block */
    LLVMBuilderRef before, loop, after; /* between segments, `after` is where control is */
    struct carried carried[VGPR_HARDWARE_COUNT];
    struct segment segment;
};

/* ir.c: LLVM's interface in short. */

LLVMValueRef ir_i32(const struct emitter *e, uint32_t value);
LLVMValueRef ir_i64(const struct emitter *e, uint64_t value);
LLVMValueRef ir_resize(LLVMBuilderRef at, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef ir_splat(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value);
LLVMValueRef ir_member(LLVMBuilderRef at, LLVMValueRef structure, uint32_t index);
LLVMValueRef ir_offset(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef base,
                       int64_t bytes);
LLVMValueRef ir_load(const struct emitter *e, LLVMBuilderRef at, LLVMTypeRef type,
                     LLVMValueRef base, int64_t bytes);
void ir_store(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value, LLVMValueRef base,
              int64_t bytes);
LLVMValueRef ir_op(const struct emitter *e, LLVMBuilderRef at, const struct op *op);
LLVMValueRef ir_recent(const struct emitter *e, LLVMBuilderRef at, const struct op *op);
LLVMBasicBlockRef ir_block(const struct emitter *e);

/* Leaves the builder in a cold block that is taken if the condition holds, and returns the other.
 */
LLVMBasicBlockRef ir_rarely(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef condition);
LLVMBasicBlockRef ir_seldom(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef condition);

/* Branches to the block, and leaves the builder there. */
void ir_continue_in(LLVMBuilderRef at, LLVMBasicBlockRef block);

/* The same value, but LLVM can neither fold what uses it nor move that any earlier. */
LLVMValueRef ir_opaque(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef vector);

#define VALUES(...) \
    (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

/* Adds to wave->executed, and returns the sum. */
LLVMValueRef ir_count(const struct emitter *e, LLVMBuilderRef at, int64_t ops);

/* Loads or calls a member of struct jit_runtime, by its offset. */
LLVMValueRef ir_runtime(const struct emitter *e, LLVMBuilderRef at, size_t member);
void ir_call_runtime(const struct emitter *e, LLVMBuilderRef at, size_t member,
                     LLVMValueRef *arguments, size_t count);

/* library.c: the steps. */

/* False if the host path was not built. */
bool library_open(struct emitter *e);

/* For the same CPU as the steps. */
LLVMValueRef library_add_function(const struct emitter *e, const char *name);

bool library_has(const struct emitter *e, const char *name);

/* Integers are resized to fit, and a structure stands for its members. */
LLVMValueRef library_call(const struct emitter *e, LLVMBuilderRef at, const char *name,
                          const LLVMValueRef *arguments, size_t count);

/* Brings the steps that were called into the module. */
bool library_link(struct emitter *e);

/* segment.c: registers as values. */

/* Opens a segment where `after` is. */
void segment_open(struct emitter *e, uint32_t mode);
void segment_close(struct emitter *e);

/* Each vector op starts with this. */
void segment_enter_loop(struct emitter *e, const struct op *op);

#define foreach_vector_of_slice(k) for (uint32_t k = 0; k < SLICE_VECTORS; k++)
/* Of vector k, within its wave and within all that the loop goes over. */
LLVMValueRef segment_first_lane(const struct emitter *e, uint32_t k);
LLVMValueRef segment_first_item(const struct emitter *e, uint32_t k);

struct slice slice_of_zeros(const struct emitter *e);

bool sgprs_are_late(const struct emitter *e, struct operand registers);

/* An i32 for one register and an i64 for two. */
LLVMValueRef sgpr_read(struct emitter *e, uint32_t number, uint32_t dwords);
void sgpr_write(struct emitter *e, uint32_t number, uint32_t dwords, LLVMValueRef value, bool late);

/* An SGPR or a constant, as an i64. */
LLVMValueRef scalar_read(struct emitter *e, struct operand operand, enum operand_type type);

/* Whether mask_read can give the operand within the loop. */
bool mask_is_at_hand(const struct emitter *e, struct operand operand);
struct slice mask_read(struct emitter *e, struct operand operand);

/* Gathers the active lanes of a vector op's mask into a late i64. */
LLVMValueRef mask_gather(struct emitter *e, struct slice lanes);

const struct vgpr_value *vgpr_read(struct emitter *e, uint32_t number);
void vgpr_write(struct emitter *e, uint32_t number, struct slice lanes, bool is_opaque);

/* What the wave holds now. */
struct slice vgpr_load(const struct emitter *e, uint32_t number);

/* Has the op's handler do the slice's lanes. EXEC must not be one of its sources. */
void segment_run_handler(struct emitter *e, const struct op *op);

/* linear.c: affine values in registers. */

struct affine_builder affine_builder_at(const struct emitter *e, LLVMBuilderRef at);

/* What a VGPR starts with, if the first lane has that. It is not affine if that is not known. */
struct affine affine_local_id(const struct emitter *e, uint32_t vgpr, LLVMValueRef first);

bool carry_is_live(const struct emitter *e, const struct op *op);

/* Whether affine_read can give each VGPR of the operand, or the mask, before the loop. */
bool affine_is_at_hand(const struct emitter *e, struct operand operand);

/* From the wave. `differences` is a vector, of zeros if the VGPR is like that. */
struct affine affine_measure(const struct emitter *e, uint32_t number, struct affine value,
                             LLVMValueRef *differences);

/* Guards that the VGPR is as predicted. */
struct affine affine_read(struct emitter *e, uint32_t number, struct affine predicted);

/* Of an i32 value: how far each lane of a vector is from its first, and the lanes of vector k. */
LLVMValueRef affine_distances(const struct emitter *e, struct affine value);
LLVMValueRef affine_vector(const struct emitter *e, struct affine value, uint32_t k);

/* carried.c */

void carried_declare(struct emitter *e);    /* at the start of a function */
void carried_keep(const struct emitter *e); /* at the end of a segment */
void carried_forget(const struct emitter *e, LLVMBuilderRef at, struct operand registers);
void carried_forget_all(const struct emitter *e, LLVMBuilderRef at);
struct affine carried_or_measured(struct emitter *e, uint32_t number, struct affine predicted);

/* The families of ops: scalar.c, linear.c, vector.c, block.c and memory.c. */

enum fit { FITS, FITS_NEXT_SEGMENT, FITS_NOWHERE };

struct op_family {
    /* Whether the op is of the family, and whether it can join the segment as that is now. */
    enum fit (*fit)(const struct emitter *e, const struct op *op);
    void (*emit)(struct emitter *e, const struct op *op);
};

extern const struct op_family salu_family, smem_family, linear_family, valu_family, interp_family,
    block_family, memory_family;

/* Whether a vector op can join: EXEC is the same, and the SGPRs that it needs are not late. */
bool segment_takes_vector_op(const struct emitter *e, const struct op *op, enum alu_need need);

/* function.c */

/* Adds a function, and leaves `after` in it. */
void function_begin(struct emitter *e, const char *name);
void emit_function(struct emitter *e);

/* NULL if the op is left to its handler. */
const struct op_family *family_of(const struct emitter *e, const struct op *op, enum fit *fit);

/* NULL unless the op is a branch that stays in this code. */
LLVMValueRef branch_condition(struct emitter *e, LLVMBuilderRef at, const struct op *op);
LLVMValueRef has_other_mode(const struct emitter *e, uint32_t mode);

/* group.c */

/* Adds it if the code suits. It returns NULL, or the first op if a guard fails. */
void emit_group_function(struct emitter *e);

/* The next op if no conditional branch is taken, or NULL. */
const struct op *group_path_next(const struct op *op);
void group_note_reach(struct emitter *e, struct reach reach);

#endif
