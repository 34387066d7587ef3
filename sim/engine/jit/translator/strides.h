/* Predicts which accesses have affine addresses, and which ops work those out. Translated code
 * guards all that it takes from here, so a wrong prediction costs only time. */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_STRIDES_H
#define SIM_ENGINE_JIT_TRANSLATOR_STRIDES_H

#include "sim/engine/jit/translator/affine.h"

struct emitter;

struct stride_facts {
    bool is_affine; /* such an access, or such an op */
    /* Constants, or else poison. An access has its address in the first. */
    struct affine_sources sources;
};

/* How many of such an op's sources count. */
static inline uint32_t affine_source_count(const struct inst *inst)
{
    return format_is_valu(opcode_info(inst->opcode)->format) ? VALU_SOURCES : 1;
}

/* One for each op. */
const struct stride_facts *strides_predict(struct arena *arena, const struct emitter *e);

#endif
