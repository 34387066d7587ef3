/* Machine code, decoded once into handlers that each work on a whole wave. */
#ifndef SIM_CORE_CODE_H
#define SIM_CORE_CODE_H

#include "isa/inst.h"
#include "sim/exec/alu.h"
#include "sim/gpu.h"

struct op;
struct wave;

/* Executes the op and returns the wave's next, normally op + 1 or what op_continue does. To stop
 * the wave it returns what wave_stop or wave_fault does. Register numbers in op->inst are only
 * places in the wave's files: they may exceed the hardware's, for machine IR that has not been
 * allocated. */
typedef const struct op *op_handler(struct wave *wave, const struct op *op);

/* Work that a handler may leave out, given the instructions that follow: see
 * sim/engine/fast/peephole.c. */
enum op_saving {
    SAVING_NONE,
    SAVING_DEAD_CARRY, /* nothing reads the carry of this addition or subtraction */
    SAVING_ADD_PAIR,   /* it takes in the next op, the high half, whose carry nothing reads */
    SAVING_MOVED_PAIR, /* a move that takes in the pair after it, which overwrites its result */
};

struct op {
    /* How op_continue goes on. Only the fast engine's code has them set. */
    _Alignas(64) op_handler *then;
    const struct op *next;
    uint32_t steps;          /* to count on the way there, beyond the one that the engine counts */
    uint8_t saving;          /* enum op_saving */
    uint8_t recent;          /* its place in group.recent, if it reaches memory */
    struct alu_operands alu; /* prepared when the handler was chosen */
    op_handler *run;
    const struct op *branch_target; /* of a SOPP or SOPK branch; NULL if no instruction is there */
    struct inst inst;
    uint64_t address;
    uint32_t vgpr_end; /* one past the highest VGPR that it names */
    uint32_t word;     /* the first, for reporting an unknown opcode */
    bool valid;        /* false where the bytes are no instruction; running it faults */
};

/* Which of the hardware's rules the code is meant to keep. Finished code keeps all; machine IR
 * keeps each from the pass that establishes it, and until then the simulator is lenient. */
enum code_rule {
    RULE_ALLOCATED = 1 << 0,   /* registers are the hardware's, within the counts in RSRC1 */
    RULE_WAITS = 1 << 1,       /* without it, memory results arrive at once */
    RULE_WAIT_STATES = 1 << 2, /* without it, there are no hazards */
    RULES_ALL = RULE_ALLOCATED | RULE_WAITS | RULE_WAIT_STATES,
};

/* How closely the caller looks at a wave, which limits the work that the fast engine leaves out. */
enum code_use {
    CODE_LAUNCHED, /* only at what it stores and exports */
    CODE_DUMPED,   /* at its final registers too */
    CODE_STEPPED,  /* after each op, which the caller runs itself */
};

struct code {
    struct target target;
    uint64_t base;  /* the address of the image: reports show a PC as address - base */
    struct op *ops; /* by address; each run of code ends in an op that is not valid */
    uint32_t op_count;
    uint32_t sgpr_count, vgpr_count; /* enough for every op and any launch */
    uint32_t used_vgprs;             /* enough for every op */
    uint32_t export_targets;         /* one past the highest that is named; 0 without exports */
    uint32_t rules;                  /* enum code_rule */
    struct arena arena;
};

/* Copies the program's image into GPU memory, relocates it and decodes its executable sections.
 * Code that changes itself is not supported. */
struct code *code_load(struct gpu *gpu, const struct program *program, enum code_use use,
                       struct error *error);

/* Takes instructions that have no encoding yet. Instruction n is at base + 4n. */
struct code *code_load_listing(struct gpu *gpu, const struct inst *insts, uint32_t count,
                               uint32_t rules, struct error *error);

void code_unload(struct gpu *gpu, struct code *code);

/* NULL unless an instruction starts at the address. */
const struct op *code_op_at(const struct code *code, uint64_t address);

#endif
