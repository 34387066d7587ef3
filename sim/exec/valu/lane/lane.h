/* Vector instructions that are too rare to be worth vector code, written for one lane. This folder
 * is built once and serves every host path. */
#ifndef SIM_EXEC_VALU_LANE_LANE_H
#define SIM_EXEC_VALU_LANE_LANE_H

#include "isa/opcode.h"
#include "sim/exec/alu.h"

enum { VALU_SOURCES = 3, VALU_MAX_DWORDS = 4 };

/* One vector instruction's operands with every modifier taken care of: 16-bit integers are
 * extended to 32 bits, and halves widened to floats. */
struct valu_frame {
    _Alignas(64) uint32_t dst[VALU_MAX_DWORDS][WAVE_LANES];
    const uint32_t *src[VALU_SOURCES][VALU_MAX_DWORDS];
    enum operand_type src_type[VALU_SOURCES], dst_type;
    uint64_t lanes;
    uint64_t mask_in, mask_out;
    uint32_t mode;
    enum chip_id chip;
    bool clamp;
};

/* A float of any width is in `f`, exactly; the result is rounded to its type afterwards. Denormals
 * are flushed as MODE says, before and after. */
struct lane_value {
    union {
        uint64_t u;
        int64_t i; /* sign-extended if the type is signed */
        double f;
    };
    uint64_t upper; /* bits 127:64 */
};

struct lane {
    struct lane_value s0, s1, s2, d;
    const struct valu_frame *frame;
};

typedef void lane_meaning(struct lane *lane);

/* NULL for an instruction that is not defined here. The other two are its parts. */
lane_meaning *lane_meaning_of(enum opcode opcode);
lane_meaning *lane_float_meaning(enum opcode opcode);
lane_meaning *lane_integer_meaning(enum opcode opcode);

lane_meaning lane_trig_preop_f64;

/* What the host's controls must be for lane_run. */
enum alu_need lane_need(enum opcode opcode);

/* Applies the meaning to each of frame->lanes. */
void lane_run(lane_meaning *meaning, struct valu_frame *frame);

#endif
