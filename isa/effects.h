/* What an instruction reads and writes, implicit registers included, and where control goes next.
 * The simulator, the checkers, the hazard table, the compiler and the viewer all ask here. */
#ifndef ISA_EFFECTS_H
#define ISA_EFFECTS_H

#include "isa/inst.h"

/* SCC is listed as an SGPR, under an operand code that no register has. */
enum { SGPR_SCC = SGPR_M0 + 1 };

#define SCC_OPERAND sgpr_operand(SGPR_SCC, 1)
#define M0_OPERAND sgpr_operand(SGPR_M0, 1)
#define VCC_OPERAND sgpr_operand(SGPR_VCC, 2)
#define EXEC_OPERAND sgpr_operand(SGPR_EXEC, 2)

/* SGPRs and VGPRs only. They may overlap. */
struct register_list {
    uint32_t count;
    struct operand items[8];
};

#define foreach_register(item, list) \
    for (const struct operand *item = (list)->items; item < (list)->items + (list)->count; item++)

struct effects {
    struct register_list reads, writes; /* VGPRs in the active lanes only */
    /* Needed only at times: the old value of a destination that is written in part, what FLAT
     * needs in an aperture, and the conditions that s_getreg can see. */
    struct register_list may_read;
    bool is_indexed;   /* M0 or the branch stack selects registers beyond those listed */
    bool changes_mode; /* after it, VSKIP or GPR indexing may alter what vector instructions do */
};

/* With VSKIP and GPR indexing off. */
struct effects inst_effects(const struct target *target, const struct inst *inst);

/* Its `writes` alone, which no target changes. */
struct register_list inst_written_registers(const struct inst *inst);

/* Where control may go. An instruction with none of these ends the wave. */
enum flow {
    FLOW_NEXT = 1 << 0,
    FLOW_BRANCH = 1 << 1,   /* to the target of simm */
    FLOW_INDIRECT = 1 << 2, /* to an address that the code does not tell */
};

uint32_t inst_flow(const struct inst *inst);

static inline bool operand_is_register(struct operand operand)
{
    return operand.kind == OPERAND_SGPR || operand.kind == OPERAND_VGPR;
}

/* Whether two operands share a register. */
static inline bool operands_overlap(struct operand a, struct operand b)
{
    return a.kind == b.kind && operand_is_register(a) && a.value < b.value + b.dwords &&
           b.value < a.value + a.dwords;
}

static inline bool registers_overlap(const struct register_list *list, struct operand operand)
{
    foreach_register (item, list)
        if (operands_overlap(*item, operand))
            return true;
    return false;
}

/* Whether it reads, may read, or writes any of the registers. */
bool inst_reads(const struct target *target, const struct inst *inst, struct operand registers);
bool inst_writes(const struct inst *inst, struct operand registers);

static inline bool inst_writes_exec(const struct inst *inst)
{
    return opcode_has(inst->opcode, OPCODE_WRITES_EXEC) ||
           operands_overlap(inst->dst, EXEC_OPERAND) || operands_overlap(inst->sdst, EXEC_OPERAND);
}

static inline bool export_is_dropped(const struct target *target, const struct inst *inst)
{
    return inst->export.target == EXPORT_MRTZ && !(inst->export.enable & 1) &&
           target_has(target, QUIRK_MRTZ_HEEDS_ONLY_X);
}

/* Whether a source is this INLINE_ code. */
bool inst_reads_inline(const struct inst *inst, uint32_t code);

#endif
