/* The scalar and vector ALUs and program control, as the rest of the simulator sees them. */
#ifndef SIM_EXEC_ALU_H
#define SIM_EXEC_ALU_H

#include "isa/inst.h"

struct lane;
struct op;
struct valu_forms;
struct wave;

/* One dword of a source. Its value is (row & row_keep) ^ (SGPR & sgpr_keep) ^ flip, which covers
 * both kinds of register, constants, abs and neg without a branch. */
struct alu_word {
    int32_t row; /* in bytes from v0 */
    uint32_t sgpr, sgpr_keep, flip, row_keep;
};

/* What an ALU handler wants worked out once, at decode time. */
struct alu_operands {
    uint32_t dst;  /* an SGPR's number, or a VGPR's distance from v0 in bytes */
    uint8_t chip;  /* enum chip_id */
    bool swapped;  /* the meaning takes src[0] and src[1] the other way round */
    bool inverted; /* the meaning gives the opposite lane mask */
    bool modifies; /* omod or clamp applies to an f32 result */
    struct alu_word low[3];
    uint32_t sdst;
    uint8_t need;  /* enum alu_need */
    uint8_t leans; /* enum estimated: the function whose result --approx moves, if any */
    struct alu_word high[3];
    const struct op *(*inner)(struct wave *wave, const struct op *op); /* for a wrapping handler */
    const struct valu_forms *forms;
    void (*on_lane)(struct lane *lane); /* if there are no forms */
};

/* Chooses the handler of a SOP1, SOP2, SOPK, SOPC or SOPP op. False if it has none. */
bool salu_bind(struct op *op, const struct target *target);

/* The instruction with M0 added to the registers that s_movrel, v_movrel or GPR indexing select.
 * A source out of range becomes register 0. False if the destination is out of range, which
 * cancels the instruction. */
bool alu_apply_index(const struct wave *wave, struct inst *inst);

/* The host's own rounding and denormal controls carry out MODE. They are switched only when a
 * handler needs other settings than the last, so every handler that computes with floats says what
 * it needs first. */
enum alu_need {
    NEED_NOTHING,
    NEED_F32, /* MODE's rounding and denormals for f32 */
    NEED_F64,
    NEED_F32_FLUSHED, /* MODE's rounding, and no denormals */
    NEED_F32_UNFLUSHED,
    NEED_F64_UNFLUSHED,
    NEED_F16,     /* MODE's rounding for halves, none of which is denormal as a float */
    NEED_NEAREST, /* round to nearest, with MODE's denormals for f32 */
    NEED_COUNT,
};

struct alu_state {
    uint8_t met;    /* bit n: the host's controls meet need n */
    uint8_t direct; /* the same, but 0 while VSKIP or GPR indexing is on */
};

void alu_need(struct wave *wave, enum alu_need need);

/* The controls that meet a need under that MODE, laid out like its fields for f32. */
uint32_t alu_settings(uint32_t mode, enum alu_need need);

/* An engine saves the host's controls before it first runs handlers on a thread, calls alu_enter
 * whenever it turns to another wave or changes MODE, and restores the controls before it runs
 * anything else that computes with floats. */
uint64_t alu_save_host_state(void);
void alu_enter(struct wave *wave);
void alu_restore_host_state(uint64_t saved);

#endif
