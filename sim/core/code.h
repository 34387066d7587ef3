/* Machine code, decoded once into handlers that each work on a whole wave. */
#ifndef SIM_CORE_CODE_H
#define SIM_CORE_CODE_H

#include <sys/queue.h>

#include "isa/inst.h"
#include "sim/exec/alu.h"
#include "sim/gpu.h"

enum { CODE_WORD_BYTES = 4 };

struct code;
struct op;
struct steps;
struct translation;
struct wave;

/* Executes the op and returns the wave's next, normally op + 1 or what op_continue does. To stop
 * the wave it returns what wave_stop or wave_fault does. Register numbers in op->inst are only
 * places in the wave's files: they may exceed the hardware's, for machine IR that has not been
 * allocated. */
typedef const struct op *op_handler(struct wave *wave, const struct op *op);

struct op {
    /* How op_continue goes on. Only the fast engine's code has them set. */
    _Alignas(64) op_handler *then;
    const struct op *next;
    op_handler *translated;  /* runs from here on in place of `run`, if this is a way in */
    uint32_t steps;          /* to count on the way there, beyond the one that the engine counts */
    uint8_t recent;          /* its place in group.recent, if it reaches memory */
    struct alu_operands alu; /* prepared when the handler was chosen */
    op_handler *run;
    const struct op *branch_target; /* of a SOPP or SOPK branch; NULL unless it is in this code */
    struct code *code;
    struct inst inst;
    uint64_t address;
    uint32_t vgpr_end; /* one past the highest VGPR that it names */
    uint32_t word;     /* the first, for reporting an unknown opcode */
    bool valid;        /* false where the bytes are no instruction; running it faults */
    bool is_supported; /* it has a handler of its own */
};

/* Which of the hardware's rules the code is meant to keep. Finished code keeps all; machine IR
 * keeps each from the pass that establishes it, and until then the simulator is lenient. */
enum code_rule {
    RULE_ALLOCATED = 1 << 0,   /* registers are the hardware's, within the counts in RSRC1 */
    RULE_WAITS = 1 << 1,       /* without it, memory results arrive at once */
    RULE_WAIT_STATES = 1 << 2, /* without it, there are no hazards */
    RULES_ALL = RULE_ALLOCATED | RULE_WAITS | RULE_WAIT_STATES,
};

/* What a driver has told of some memory: see code_cache.h. */
struct code_image {
    uint64_t base, size;
    ARRAY(uint64_t) code_ends;    /* the addresses at which code stops */
    const struct inst *listing;   /* stands in for the bytes, unless it is NULL */
    uint32_t rules;               /* enum code_rule */
    const struct program *source; /* its lines and functions, if it has DWARF; else NULL */
    LIST_ENTRY(code_image) link;
    struct arena arena;
};

enum { MIN_ROW_LANES = 8 };

/* What translated code may expect of a grid's workgroups. Other launches have zeros. */
struct grid_shape {
    uint32_t id_vgprs; /* that start with a local id */
    /* The lanes after which a wave goes on to the next row of work-items, if that is a power of two
     * from MIN_ROW_LANES to the whole wave. Otherwise 0. */
    uint32_t row_lanes;
    /* Of a flat group of such rows and of whole waves, which all start with the same SGPRs. */
    uint32_t size[2];
};

/* How far the JIT has got with some code. */
enum tier { TIER_INTERPRETED, TIER_GUARDED, TIER_FINAL };

/* The instructions from an address on, as far as a wave can get without an indirect jump. */
struct code {
    struct target target;
    enum approximation approximation;
    uint64_t base;  /* of its image, or 0: reports show a PC as address - base */
    struct op *ops; /* by address; the last is not valid */
    uint32_t op_count;
    /* If a wave can leave it for other code, these hold for any code that has an encoding. */
    bool has_exits;
    uint32_t sgpr_count, vgpr_count; /* enough for every op and any launch */
    uint32_t used_vgprs;             /* enough for every op */
    uint32_t own_vgprs;              /* what vgpr_count would be without exits */
    uint32_t special_sgprs;          /* what VCC and the like take from the end of an allocation */
    bool reads_coherently;           /* it has a load with GLC, or an atomic that returns */
    uint32_t export_targets;         /* one past the highest that it names; 0 without exports */
    uint32_t rules;                  /* enum code_rule */
    struct steps *steps;             /* the accurate engine's, in the arena; NULL until it runs */

    bool was_short; /* its last launch on the fast engine, which did not repay starting threads */

    /* The JIT's. */
    struct translation *translation; /* its next; NULL until the code has run for a while */
    uint64_t heat; /* instructions executed that the translation has not heard of */
    enum tier tier;
    op_handler *fallback; /* goes on where a guard of translated code fails */
    /* May be NULL. Given only the first wave of a group of that shape, it does the work of all and
     * returns NULL, or else does nothing. */
    op_handler *run_group;
    struct grid_shape group_shape;
    uint32_t live_vgprs; /* those from here on are written before they are read */

    /* The code cache's. */
    uint64_t start, end;
    const uint8_t *bytes; /* as they were decoded; NULL for a listing */
    enum code_use use;
    bool reaches_end;        /* no instruction follows, so a branch may land on the last op */
    bool ends_unmapped;      /* more might, if it were mapped */
    atomic_bool is_outdated; /* s_icache_inv has found it rewritten */
    uint64_t launch;         /* the last that used it */
    TAILQ_ENTRY(code) link;
    struct arena arena;
};

/* `image` holds the address, or is NULL. Returns NULL if nothing can be fetched there. */
struct code *code_decode(const struct gpu *gpu, const struct code_image *image, uint64_t address,
                         enum code_use use);

/* NULL unless one of the code's instructions starts at the address. */
const struct op *code_op_at(const struct code *code, uint64_t address);

/* The bytes of a valid op, which tell apart the instructions that have been at one address; 0 in a
 * listing. */
uint64_t op_encoding(const struct op *op);

/* The PC that disassembly and reports show. */
static inline uint64_t op_pc(const struct op *op)
{
    return op->address - op->code->base;
}

#endif
