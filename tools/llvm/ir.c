#include "tools/llvm/ir.h"

const struct ll_global *ll_find(const struct ll_module *module, const char *name)
{
    array_foreach (global, &module->globals) {
        if (!strcmp(global->name, name))
            return global;
    }
    return NULL;
}

const struct ll_inst *ll_producer(const struct ll_module *module, const struct ll_inst *inst)
{
    if ((inst->opcode != LL_STORE && inst->opcode != LL_RET) || inst->operands.items->constant)
        return inst;
    array_foreach (global, &module->globals) {
        if (!global->insts.count ||
            inst->number - global->insts.items->number >= global->insts.count)
            continue;
        array_foreach (other, &global->insts) {
            if (other->result.type->scalars.count &&
                other->result.slot == inst->operands.items->slot)
                return other;
        }
    }
    return inst;
}
