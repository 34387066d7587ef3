/* Affine values from one segment to the next. A VGPR's base and steps stay in variables, with a
 * flag that says whether they hold. So a loop measures its addresses only on its first turn. */
#include "sim/engine/jit/translator/emitter.h"

enum { PARTS = 1 + WAVE_AXES };

void carried_declare(struct emitter *e)
{
    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++)
        e->carried[n] = (struct carried){0};
    for (uint32_t i = 0; !e->is_group && i < e->code->op_count; i++) {
        const struct inst *inst = &e->code->ops[i].inst;
        for (uint32_t n = 0; e->strides[i].is_affine && n < affine_source_count(inst); n++) {
            for (uint32_t dword = 0;
                 inst->src[n].kind == OPERAND_VGPR && dword < inst->src[n].dwords; dword++) {
                struct carried *own = &e->carried[inst->src[n].value + dword];
                if (own->holds)
                    continue;
                own->holds = LLVMBuildAlloca(e->variables, e->i1, "");
                for (uint32_t part = 0; part < PARTS; part++)
                    own->parts[part] = LLVMBuildAlloca(e->variables, e->i32, "");
            }
        }
    }
    carried_forget_all(e, e->after);
}

static void keep(const struct emitter *e, LLVMBuilderRef at, uint32_t number, struct affine value)
{
    const struct carried *own = &e->carried[number];

    if (!own->holds)
        return;
    LLVMBuildStore(at, LLVMConstInt(e->i1, value.base != NULL, false), own->holds);
    for (uint32_t part = 0; part < PARTS; part++)
        LLVMBuildStore(at,
                       !value.base ? LLVMGetUndef(e->i32)
                       : part      ? value.steps[part - 1]
                                   : value.base,
                       own->parts[part]);
}

void carried_forget(const struct emitter *e, LLVMBuilderRef at, struct operand registers)
{
    for (uint32_t n = 0; registers.kind == OPERAND_VGPR && n < registers.dwords; n++)
        keep(e, at, registers.value + n, (struct affine){0});
}

void carried_forget_all(const struct emitter *e, LLVMBuilderRef at)
{
    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++)
        keep(e, at, n, (struct affine){0});
}

void carried_keep(const struct emitter *e)
{
    for (uint32_t n = 0; n < VGPR_HARDWARE_COUNT; n++) {
        if (e->segment.vgprs[n].is_dirty)
            keep(e, e->after, n, e->segment.vgprs[n].affine);
    }
    if (e->segment.widens_exec)
        carried_forget_all(e, e->after);
}

struct affine carried_or_measured(struct emitter *e, uint32_t number, struct affine predicted)
{
    const struct carried *own = &e->carried[number];
    LLVMBuilderRef at = e->before;
    LLVMValueRef holds = LLVMBuildLoad2(at, e->i1, own->holds, "");
    LLVMValueRef parts[PARTS], differences;

    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(at), NULL};
    LLVMBasicBlockRef measuring = ir_block(e), join = ir_block(e);
    LLVMBuildCondBr(at, holds, join, measuring);
    LLVMPositionBuilderAtEnd(at, measuring);
    keep(e, at, number, affine_measure(e, number, predicted, &differences));
    from[1] = LLVMGetInsertBlock(at);
    ir_continue_in(at, join);
    LLVMValueRef merged = LLVMBuildPhi(at, e->vector, "");
    LLVMAddIncoming(merged, (LLVMValueRef[]){LLVMConstNull(e->vector), differences}, from, 2);
    e->segment.differences =
        e->segment.differences ? LLVMBuildOr(at, e->segment.differences, merged, "") : merged;
    for (uint32_t part = 0; part < PARTS; part++)
        parts[part] = LLVMBuildLoad2(at, e->i32, own->parts[part], "");
    return (struct affine){parts[0], {parts[1], parts[2]}};
}
