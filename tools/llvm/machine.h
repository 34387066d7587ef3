/* An interpreter of LLVM IR, which shares no code with LLVM's back end or with the simulator. It
 * runs the work-items one after another, from barrier to barrier, and stops at undefined behaviour
 * and at races. It makes up each input at the moment when the IR first reads it, and so with the
 * type that it is read as. */
#ifndef TOOLS_LLVM_MACHINE_H
#define TOOLS_LLVM_MACHINE_H

#include "tools/llvm/inputs.h"
#include "tools/llvm/shadow.h"

enum { STUB_RESULT_VGPRS = 32 }; /* that a function which is only declared sets to zero */

enum stop {
    STOP_NONE,
    STOP_UNDEFINED,   /* for this input */
    STOP_NEW_ROLE,    /* the inputs are to be made up again */
    STOP_NEEDS_ORDER, /* the result depends on how the work-items take turns */
    STOP_UNSUPPORTED, /* for any input that gets this far */
};

struct object {
    uint64_t key, size;
    const struct ll_global *global; /* or NULL */
    bool is_ready;                  /* it has its first contents */
};

struct frame {
    const struct ll_global *function;
    struct datum *slots; /* from malloc */
    const struct ll_inst *next;
};

struct item {
    uint32_t number; /* in the launch */
    uint32_t lane;   /* in the workgroup */
    uint32_t id[3];
    ARRAY(struct frame) frames; /* none once it has ended */
    uint64_t steps, branch_sources;
    uint64_t loop_path;             /* a hash of the backward branches that it has taken */
    const struct ll_inst *crossing; /* the call at which it waits for its wave, or NULL */
    bool is_at_barrier;
};

/* The lanes of a wave that last ran a call across lanes. */
struct company {
    const struct ll_inst *inst;
    const struct item *wave;
    uint64_t lanes;
};

enum resource_state { RESOURCES_UNCHANGED, RESOURCES_OPAQUE, RESOURCES_OPEN };

/* What one work-item reads and computes. */
struct watch {
    struct arena *arena;
    uint32_t item;
    ARRAY(uint32_t) words;      /* as registers may hold them */
    ARRAY(const char *) inputs; /* the first few: "%x = 7" */
};

struct machine {
    /* Set by the caller; the rest starts as zeros. */
    struct arena *arena;
    const struct ll_module *module;
    const struct llvm_module *source;
    const struct llvm_entry *entry;
    const struct kernel *kernel; /* has the offsets of its arguments; NULL for a call */
    const struct target *target;
    struct inputs *inputs;
    struct maker *maker; /* NULL if the inputs are complete */
    uint64_t work_limit;
    bool has_linked_code; /* so functions that are only declared may do anything */
    bool takes_other_way; /* at the one branch on an unspecified value that a run may have */
    uint32_t flags;       /* enum ll_flag, for all arithmetic */
    bool is_concrete;     /* floats are their likeliest values, and conversions saturate */
    struct watch *watch;  /* may be NULL */

    struct shadow shadow;
    ARRAY(struct object) objects;
    ARRAY(uint64_t) pages;
    ARRAY(struct company) companies;
    struct item *item;
    uint32_t group_id[3], group_number, epoch, first_epoch;
    uint32_t segments[3]; /* the objects of the arguments, the hidden ones, and the packet */
    uint64_t work;
    uint64_t exported; /* a bit for each target */

    enum stop stop;
    const char *reason;

    /* It went on from a guess, so only other compilations can tell what the results are. */
    bool is_blind;
    bool has_opaque_access, has_assembly, has_kill, has_chosen, has_barrier;
    bool has_atomic, crosses_lanes;
    bool may_fault; /* it uses what the chip or this kind of entry point may lack */
    bool asks_for_id[3], asks_for_group[3];
    enum resource_state resources;
};

/* Returns false if it stopped. If it makes up the inputs, it completes them. */
bool machine_run(struct machine *machine);

/* The rest is for the interpreter's own files. What returns a bool returns false once stopped. */

bool machine_stop(struct machine *machine, enum stop stop, const struct ll_inst *inst,
                  const char *what);
bool machine_go_blind(struct machine *machine, const struct ll_inst *inst);

struct frame frame_create(const struct ll_global *function);

/* Runs machine->item until it ends or has to wait for others. */
bool machine_run_item(struct machine *machine);
void machine_end_item(struct machine *machine);

/* The sources made an index or a count too large. */
bool machine_stop_and_tame(struct machine *machine, const struct ll_inst *inst, uint64_t sources,
                           const char *what);

/* Returns false, with STOP_NEW_ROLE, if that changes how inputs are made up. */
bool machine_assign(struct machine *machine, uint64_t sources, enum role role);

/* Likewise, for the pointers among the sources. */
bool machine_need_alignment(struct machine *machine, uint64_t sources, uint32_t alignment);

/* An attribute may promise to do without flat scratch, or without the pointer through which code
 * loads the apertures before gfx9. */
bool machine_need_flat_scratch(struct machine *machine, const struct ll_inst *inst);
bool machine_need_apertures(struct machine *machine, const struct ll_inst *inst);

static inline const struct datum *item_value(const struct item *item, struct ll_value value)
{
    return value.constant ? value.constant : array_last(&item->frames)->slots + value.slot;
}

static inline const struct datum *machine_value(const struct machine *machine,
                                                struct ll_value value)
{
    return item_value(machine->item, value);
}

static inline const struct datum *machine_operand(const struct machine *machine,
                                                  const struct ll_inst *inst, uint32_t index)
{
    return machine_value(machine, inst->operands.items[index]);
}

static inline struct datum *machine_result(const struct machine *machine,
                                           const struct ll_inst *inst)
{
    return array_last(&machine->item->frames)->slots + inst->result.slot;
}

/* A number as the report shows it. */
const char *scalar_describe(struct arena *arena, struct ll_scalar scalar, uint128 bits);

/* Tells the watch of a value. `name` is that of an input, or NULL. */
void watch_note(const struct machine *machine, const char *name, const struct ll_type *type,
                const struct datum *data);

/* Makes poison of what breaks the range or the flags. */
void data_restrict(const struct ll_type *type, struct ll_range range, uint32_t flags,
                   struct datum *data);

/* For an argument or a result. Before gfx8 a half travels as a float, which quiets a NaN. */
void data_pass(const struct machine *machine, const struct ll_type *type, struct datum *data);

/* Calls the function, and passes on what the operands are. */
struct datum operation_apply(scalar_function *function, const struct operation *operation);

/* Likewise for icmp and fcmp. */
struct datum operation_compare(const struct operation *operation, uint32_t predicate);

/* The handler of an intrinsic that works across lanes, or else NULL. */
intrinsic_handler *lanes_handler(const char *name);

/* Runs the earliest such call at which any of a wave's work-items wait. `resumed` gets the lanes
 * that can go on, which are none if none waited. */
bool lanes_cross(struct machine *machine, struct item *wave, uint32_t count, uint64_t *resumed);

/* For calls whose result is unspecified, and for those that may do anything that is defined. */
intrinsic_handler give_anything, act_blindly;

/* Gives a pointer to a new object, whose bytes are undefined. */
struct datum memory_add_object(struct machine *machine, uint64_t key, uint64_t size);
struct datum memory_add_temporary(struct machine *machine, uint64_t size);
struct datum memory_copy_to_stack(struct machine *machine, const struct ll_type *type,
                                  const struct datum *data);

/* Makes the module's functions and variables the first objects, with the LDS of a new workgroup. */
void memory_start_group(struct machine *machine);

struct ll_access {
    const struct ll_inst *inst;
    const struct datum *pointer;
    enum address_space space;
    uint64_t offset;
    uint32_t alignment;
    const struct ll_type *type;
    char reduction; /* see struct cell */
};

bool memory_get(struct machine *machine, const struct ll_access *access, struct datum *data);
bool memory_put(struct machine *machine, const struct ll_access *access, const struct datum *data);

/* As memory_put, with no pointer to check. `inst` is NULL for first contents. */
bool memory_put_at(struct machine *machine, const struct ll_inst *inst, uint64_t key,
                   const struct ll_type *type, const struct datum *data);

/* The same bits as another type. */
void data_reinterpret(const struct ll_type *from, const struct datum *in, const struct ll_type *to,
                      struct datum *out);

/* Load, store, atomicrmw and cmpxchg. */
bool memory_execute(struct machine *machine, const struct ll_inst *inst);

/* Adds an area to the inputs for whatever the run has touched. */
void memory_list_areas(struct machine *machine);

#define LL_INTEGER_TYPE(width) \
    (&(const struct ll_type){{&(struct ll_scalar){.bits = (width)}, 1}, (width) / 8})

#endif
