/* Each instruction's queues and operands. */
#include "sim/check/queue.h"

#include "util/array.h"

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

enum queue late_read_queue_of(const struct target *target, const struct inst *inst)
{
    const enum queue queue = queue_of(inst);
    const bool stores = inst->src[1].kind == OPERAND_VGPR && !opcode_has(inst->opcode, OPCODE_LOAD);

    if (queue == QUEUE_GDS ||
        (queue == QUEUE_VMEM && target_has(target, QUIRK_STORE_READS_DATA_LATE) && stores))
        return QUEUE_STORE_DATA;
    return queue >= QUEUE_COLOR_EXPORT ? queue : QUEUE_NONE;
}

struct register_list registers_read_late(const struct inst *inst)
{
    if (queue_of(inst) == QUEUE_VMEM)
        return (struct register_list){operand_is_register(inst->src[1]), {inst->src[1]}};

    struct register_list late = {1, {EXEC_OPERAND}};
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        if (operand_is_register(inst->src[i]))
            late.items[late.count++] = inst->src[i];
    return late;
}
