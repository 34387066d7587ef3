/* Plain loads and stores of FLAT, GLOBAL, MUBUF and DS: what is the same for all their lanes. */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_ACCESS_H
#define SIM_ENGINE_JIT_TRANSLATOR_ACCESS_H

#include "sim/engine/jit/translator/emitter.h"
#include "sim/exec/memory/access.h"

enum { MAX_PLACES = 2 }; /* a DS pair has two */

/* A lane's address is the base plus its VGPRs and the immediate. The sum of the last two must end
 * within the limit. */
struct window {
    LLVMValueRef base, limit; /* i64; LDS has a host pointer as its base */
    uint32_t immediate;
    bool wraps; /* that sum, at 32 bits */
};

uint32_t access_places(const struct opcode_info *info);

/* The address bits that the chip would ignore. */
uint32_t access_misalignment(const struct target *target, const struct opcode_info *info);

bool access_expects_scratch(const struct emitter *e, const struct op *op);

/* Whether it may be one of many that go through an array, and so is worth a prefetch. */
bool access_streams(const struct emitter *e, const struct op *op);

/* Whether the op can be translated if its address is affine, and whether it can with any. */
bool access_may_be_block(const struct emitter *e, const struct op *op);
bool access_may_be_scattered(const struct emitter *e, const struct op *op);

enum fit access_fit(const struct emitter *e, const struct op *op);

/* Each access starts with this. */
void access_enter_loop(struct emitter *e, const struct op *op);

struct window access_window(struct emitter *e, const struct op *op, uint32_t place);

/* For scratch: where a wave's first vector has the data at these offsets. The window's immediate
 * has only the whole rows. */
LLVMValueRef access_swizzle(const struct emitter *e, LLVMBuilderRef at, const struct op *op,
                            LLVMValueRef offsets);

/* The VGPR, or zeros beyond the operand. */
struct slice access_read(struct emitter *e, struct operand registers, uint32_t n);

/* Moves vector k of the slice, whose lanes are in range at these offsets from a host pointer. With
 * `streams`, it prefetches for later waves. */
LLVMValueRef access_gather(const struct emitter *e, LLVMValueRef origin, LLVMValueRef offsets,
                           uint32_t bytes, bool streams);
void access_scatter(const struct emitter *e, LLVMValueRef origin, LLVMValueRef offsets,
                    uint32_t bytes, bool streams, const struct slice data[MAX_ACCESS_DWORDS],
                    uint32_t k);

/* Dword n of what a step has loaded, with its sign extended if the op asks for that. */
LLVMValueRef access_result(const struct emitter *e, const struct opcode_info *info,
                           LLVMValueRef dwords, uint32_t n);

#endif
