/* What passes between the simulator and its translator, the program gcnsim-jit. The two are built
 * together, and the disk cache's key names the translator's file. */
#ifndef SIM_ENGINE_JIT_PROTOCOL_H
#define SIM_ENGINE_JIT_PROTOCOL_H

#include "sim/core/wave.h"

enum { JIT_MAX_OPS = 1 << 15, HOST_CODE_ALIGNMENT = 64 };
enum { SCALAR_LOAD_OPERANDS = 5 }; /* four words of the base, and the offset */

/* Everything that a translation depends on. The machine code follows.
 *
 * Code is first translated with guards, on the prediction that its addresses are affine. Where one
 * fails, it calls code.fallback, which is the interpreter until there is a general translation.
 *
 * The accurate engine asks for stretches instead of the whole: then a byte for each op comes before
 * the code, and gives the length of the stretch of ALU ops that starts there, or 0. Translated code
 * runs as many of those as it can, even none, and returns the next. It counts nothing. */
struct jit_request {
    char target[TARGET_SPEC_BYTES];
    uint32_t host_path, approximation, use; /* the enums of those names, and enum code_use */
    uint32_t mode;                          /* with which waves start */
    struct grid_shape shape;
    uint32_t has_scratch, has_stretches, is_general;
    uint32_t keeps_dead_registers; /* as code that lacks a wait may see their old values */
    uint32_t op_count;
    uint32_t wave_bytes, op_bytes; /* the sizes of those structures, as a check of the build */
};

/* A byte for each op follows, which is 1 for a way in, and then the host code. That runs at any
 * aligned address, and starts with room for a struct jit_runtime. */
struct jit_reply {
    uint32_t code_bytes;
    uint32_t function;       /* the offset of an op_handler that takes each way in */
    uint32_t group_function; /* that of code.run_group, or 0 */
    uint32_t live_vgprs, has_guards;
};

/* What translated code calls, besides the ops' own handlers. */
struct jit_runtime {
    void (*need)(struct wave *wave, enum alu_need need);
    /* Interprets the op for those lanes alone. Lanes run out of order, so of several faults the one
     * at the earliest op is kept. */
    void (*run_lanes)(struct wave *wave, const struct op *op, uint64_t lanes);
    /* Interprets a scalar load whose operands are in `words`, and leaves its result there. */
    void (*load_scalars)(struct wave *wave, const struct op *op, uint32_t *words);
    uint8_t *(*find_bytes)(const struct wave *wave, const struct op *op, uint64_t address,
                           uint64_t size); /* wave_flat_bytes */
};

#endif
