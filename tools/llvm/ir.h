/* LLVM IR in a form that is quick to interpret, and that outlasts libLLVM's. */
#ifndef TOOLS_LLVM_IR_H
#define TOOLS_LLVM_IR_H

#include "driver/llvm/module.h"
#include "tools/llvm/datum.h"

/* Aggregates and vectors are flattened into their scalars. */
struct ll_type {
    ARRAY(struct ll_scalar) scalars;
    uint32_t size; /* in memory */
};

struct ll_value {
    const struct ll_type *type;
    const struct datum *constant; /* or NULL */
    uint32_t slot;                /* otherwise, of its first scalar in the frame */
};

/* With the numbers of LLVMOpcode. Those that are not named here have a scalar_function. */
enum ll_opcode {
    LL_RET = 1,
    LL_BR = 2,
    LL_SWITCH = 3,
    LL_UNREACHABLE = 7,
    LL_UDIV = 14,
    LL_SDIV = 15,
    LL_UREM = 17,
    LL_SREM = 18,
    LL_ALLOCA = 26,
    LL_LOAD = 27,
    LL_STORE = 28,
    LL_GEP = 29,
    LL_PTRTOINT = 39,
    LL_INTTOPTR = 40,
    LL_BITCAST = 41,
    LL_ICMP = 42,
    LL_FCMP = 43,
    LL_PHI = 44,
    LL_CALL = 45,
    LL_SELECT = 46,
    LL_EXTRACTELEMENT = 50,
    LL_INSERTELEMENT = 51,
    LL_SHUFFLEVECTOR = 52,
    LL_EXTRACTVALUE = 53,
    LL_INSERTVALUE = 54,
    LL_FENCE = 55,
    LL_CMPXCHG = 56,
    LL_ATOMICRMW = 57,
    LL_ADDRSPACECAST = 60,
    LL_FREEZE = 68,
    LL_PTRTOADDR = 69,
};

/* From `low` up to but without `high`, wrapping around. Equal bounds allow everything. */
struct ll_range {
    uint64_t low, high;
};

struct machine;
struct ll_inst;
typedef bool intrinsic_handler(struct machine *machine, const struct ll_inst *inst);

struct ll_inst {
    enum ll_opcode opcode;
    const char *text;
    const char *name; /* of the operation, of the intrinsic without its types, or of the callee */
    uint32_t number;  /* in the module */
    uint32_t flags;   /* enum ll_flag */
    struct ll_value result;
    ARRAY(struct ll_value) operands; /* without blocks; a call of a function has that last */
    /* The first instructions of successors, the incoming blocks of a phi, the mask of a shuffle,
     * the strides of a GEP's indices, the first scalar of a member, or the size of an alloca. */
    ARRAY(int64_t) numbers;
    int64_t offset;  /* of a GEP, from its struct indices */
    uint32_t detail; /* a predicate, an alignment or a calling convention */
    uint32_t block;  /* its first instruction */
    struct ll_range range;
    scalar_function *function;  /* or NULL */
    intrinsic_handler *handler; /* or NULL */
};

struct ll_parameter {
    struct ll_value value;
    const struct ll_type *copied; /* what byval or byref points to, or NULL */
    struct ll_range range;
    uint32_t flags; /* LL_NOFPCLASS, and the function's fast-math flags */
};

/* A function or a variable. As an object, it has the number of its place in the module, plus 1. */
struct ll_global {
    const char *name;
    bool is_function, is_defined;

    enum address_space space;
    uint64_t size;
    bool is_constant, is_internal;
    bool starts_as_zeros;
    struct ll_value initializer; /* has no type if it is zeros or undefined */

    const char *refusal; /* what the interpreter cannot take, or NULL */
    enum convention convention;
    bool may_enable_lanes;   /* it may run in whole-quad or whole-wave mode */
    bool promises_no_alias;  /* or may; likewise, by calls and metadata, for the next */
    bool promises_alignment; /* of pointers, beyond what its accesses and parameters say */
    ARRAY(struct ll_parameter) parameters;
    ARRAY(struct ll_inst) insts;
    uint32_t slot_count;
    struct ll_range result_range;
    uint32_t result_flags;
    ARRAY(uint64_t) integers; /* its constants, sign-extended */
    ARRAY(double) reals;
};

struct ll_module {
    ARRAY(struct ll_global) globals;
};

/* Pointers into an object count from here, whatever their address space. */
enum { OBJECT_BASE = 1 << 24 };

/* `llc` tells which libLLVM, and has flags that loosen the arithmetic. */
bool ll_read(struct arena *arena, const struct llc *llc, const char *path, const char *text,
             struct ll_module *module, struct error *error);

const struct ll_global *ll_find(const struct ll_module *module, const char *name);

/* The instruction that computes what this one stores or returns, or else this one. */
const struct ll_inst *ll_producer(const struct ll_module *module, const struct ll_inst *inst);

/* Sets the `function` or the `handler` of a call to an intrinsic or to inline assembly. */
void ll_bind_intrinsic(struct arena *arena, struct ll_inst *inst);

#endif
