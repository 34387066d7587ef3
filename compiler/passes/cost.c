/* What it costs to run an instruction. */
#include "compiler/passes/cost.h"

enum {
    ROUGH_COST = 2, /* they run at a quarter of the rate */
    FLOAT_DIVISION_COST = 3,
    DOUBLE_DIVISION_COST = 16,
    CONSTANT_DIVISION_COST = 4,
    INTEGER_DIVISION_COST = 24,
};

uint32_t ir_cost(const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_FNEG:
    case IR_FABS:
    case IR_FSAT:
    case IR_VEC:
    case IR_EXTRACT:
    case IR_PACK64:
    case IR_LOW32:
    case IR_HIGH32:
    case IR_SYSTEM:
    case IR_PHI:
    case IR_DESCRIPTOR:
        return 0;
    case IR_UDIV:
    case IR_UREM:
    case IR_IDIV:
    case IR_IREM:
        return ir_is_const(ir_src(inst, 1)) ? CONSTANT_DIVISION_COST : INTEGER_DIVISION_COST;
    case IR_FDIV:
        return inst->bit_size == 64 ? DOUBLE_DIVISION_COST : FLOAT_DIVISION_COST;
    default:
        return ir_is_deref(inst) ? 0 : ir_has(inst, IR_IS_ROUGH) ? ROUGH_COST : 1;
    }
}

bool ir_can_speculate(const struct ir_inst *inst)
{
    if (inst->op == IR_LOAD)
        return inst->memory.access & IR_ACCESS_READ_ONLY && inst->memory.space != IR_SPACE_GLOBAL &&
               ir_is_const(ir_src(inst, 1));
    return ir_has(inst, IR_IS_PURE) && inst->op != IR_IMAGE_SIZE;
}
