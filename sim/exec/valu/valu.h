/* The vector ALU. An instruction's meaning is a pure function on one host vector, and its
 * handlers are stamped from that function:
 *
 *   direct    works on the registers in place, and takes abs and neg
 *   plain     the same without abs and neg, once for each choice of which sources are VGPRs
 *   general   general.h gathers the operands into a frame, so it takes every modifier */
#ifndef SIM_EXEC_VALU_VALU_H
#define SIM_EXEC_VALU_VALU_H

#include "isa/fields.h"
#include "sim/exec/bind.h"
#include "sim/exec/lanes.h"
#include "sim/exec/salu/operand.h"
#include "sim/exec/valu/lane/lane.h"
#include "util/vector_f64.h"

/* 16-bit integers arrive extended and halves as floats, so most share a 32-bit meaning. */
struct value {
    union {
        vu32 u;
        vi32 i;
        vf32 f;
    };
    vu32 high; /* of a 64-bit operand */
};

struct valu {
    struct value s0, s1, s2, d;
    vmask mask;        /* the lane mask that the instruction reads, writes or both */
    size_t first_lane; /* of this vector */
    uint32_t mode;
    enum chip_id chip;
    bool clamp; /* for a result that is not one float */
};

typedef void valu_meaning(struct valu *v);

struct valu_forms {
    const char *meaning; /* its name, for the JIT */
    enum alu_need need;
    uint32_t types; /* of the operands, as the handlers that work in place take them */
    void (*on_frame)(struct valu_frame *frame);
    op_handler *direct;
    op_handler *plain[1 << VALU_SOURCES]; /* bit n of the index: source n is no VGPR */
};

struct valu_row {
    enum opcode opcode; /* OP_COUNT ends a list */
    bool swapped;
    const struct valu_forms *forms;
};

extern const struct valu_row HOST(valu_float_rows)[], HOST(valu_convert_rows)[],
    HOST(valu_integer_rows)[], HOST(valu_wide_rows)[], HOST(valu_compare_rows)[],
    HOST(valu_division_rows)[];

op_handler HOST(valu_general);

/* For a direct handler whose need is not met, or under VSKIP or GPR indexing. */
op_handler HOST(valu_detour);

/* Brings wave->exec_row up to date, and starts the handler again. */
op_handler HOST(valu_spread_exec);

/* Finishes a direct handler by applying omod and clamp to its f32 result. */
op_handler HOST(valu_modify);

/* These put the sources that SDWA selects from, or that DPP moves within quads, in the hidden VGPRs
 * of their numbers. Then they run alu.inner, which is bound to those. */
op_handler HOST(valu_select_first), HOST(valu_permute_first);

INLINE uint32_t hidden_vgpr(uint32_t source)
{
    return source - HIDDEN_VGPRS;
}

/* NULL unless the instruction moves data between lanes and SGPRs, or does nothing. */
op_handler *HOST(valu_lane_handler)(enum opcode opcode);

INLINE bool valu_dpp_moves(const struct inst *inst, uint32_t source)
{
    return inst->form == FORM_DPP && source == opcode_has(inst->opcode, OPCODE_DPP_SRC1);
}

INLINE struct vf64 value_f64(struct value value)
{
    return vf64_from_bits((struct vu64){value.u, value.high});
}

INLINE struct value value_from_f64(struct vf64 x)
{
    struct vu64 bits = vf64_bits(x);
    return (struct value){.u = bits.low, .high = bits.high};
}

#endif
