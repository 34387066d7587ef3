/* The scalar and vector ALUs and program control, as the rest of the simulator sees them. */
#ifndef SIM_ALU_H
#define SIM_ALU_H

#include <stdbool.h>
#include <stdint.h>

struct op;
struct target;
struct wave;

/* What an ALU handler wants worked out once, at decode time. */
struct alu_operands {
    uint64_t constants[3];
};

/* Chooses the handler of a SOP1, SOP2, SOPK, SOPC or SOPP op. False if it has none. */
bool salu_bind(struct op *op, const struct target *target);

/* Handlers may keep the wave's MODE in the host's floating-point state. An engine saves that state
 * before it first runs handlers on a thread, calls alu_enter whenever it turns to another wave, and
 * restores the state before it runs anything else that computes with floats. */
uint64_t alu_save_host_state(void);
void alu_enter(const struct wave *wave);
void alu_restore_host_state(uint64_t saved);

#endif
