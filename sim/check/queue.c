/* Each instruction's queues and operands. */
#include "sim/check/queue.h"

static struct operand pair_if(bool wanted, uint32_t sgpr)
{
    return wanted ? sgpr_operand(sgpr, 2) : (struct operand){0};
}

enum queue queue_of(const struct inst *inst)
{
    const enum format format = opcode_info(inst->opcode)->format;

    if (format == FORMAT_SMEM)
        return QUEUE_UNORDERED;
    if (format == FORMAT_DS)
        return inst->memory.gds ? QUEUE_GDS : QUEUE_LDS;
    if (format_is_vmem(format))
        return inst_is_invalidate(inst) ? QUEUE_NONE : QUEUE_VMEM;
    if (format != FORMAT_EXP)
        return QUEUE_NONE;
    if (inst->export.target >= EXPORT_PARAM0)
        return QUEUE_PARAMETER_EXPORT;
    return inst->export.target >= EXPORT_POS0 ? QUEUE_POSITION_EXPORT : QUEUE_COLOR_EXPORT;
}

enum queue late_read_queue_of(const struct inst *inst, enum gfx_level gfx)
{
    const enum queue queue = queue_of(inst);
    const bool stores = inst->src[1].kind == OPERAND_VGPR && !opcode_has(inst->opcode, OPCODE_LOAD);

    if (queue == QUEUE_GDS || (queue == QUEUE_VMEM && gfx == GFX6 && stores))
        return QUEUE_STORE_DATA;
    return queue >= QUEUE_COLOR_EXPORT ? queue : QUEUE_NONE;
}

struct operands operands_read(const struct inst *inst)
{
    return (struct operands){{inst->src[0], inst->src[1], inst->src[2], inst->src[3],
                              pair_if(opcode_has(inst->opcode, OPCODE_READS_VCC), SGPR_VCC)}};
}

struct operands operands_written(const struct inst *inst)
{
    return (struct operands){
        {inst->dst, inst->sdst, pair_if(opcode_has(inst->opcode, OPCODE_WRITES_EXEC), SGPR_EXEC)}};
}

struct operands operands_read_late(const struct inst *inst)
{
    if (queue_of(inst) == QUEUE_VMEM)
        return (struct operands){{inst->src[1]}};
    return (struct operands){
        {inst->src[0], inst->src[1], inst->src[2], inst->src[3], sgpr_operand(SGPR_EXEC, 2)}};
}
