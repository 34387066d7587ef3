/* Barriers. Their fences are left as flags on an s_nop, for legalize-memory. */
#include "compiler/gcn/select/selector.h"

/* One wave's accesses are in order as they are, so only the scheduler need know of its fences. */
static bool spans_waves(const struct selector *s, enum ir_scope scope)
{
    return scope == IR_SCOPE_DEVICE ||
           (scope == IR_SCOPE_GROUP && s->compilation->kernel->max_group_size > WAVE_LANES);
}

static void fence(struct selector *s, const struct ir_barrier *barrier, uint32_t direction)
{
    uint32_t flags = direction | (barrier->memory == IR_SCOPE_DEVICE ? MIR_COHERENT : 0);
    if (barrier->ordering & IR_ORDER_SHARED && spans_waves(s, MIN(barrier->memory, IR_SCOPE_GROUP)))
        flags |= MIR_ORDERS_LDS;
    if (barrier->ordering & IR_ORDER_GLOBAL && spans_waves(s, barrier->memory))
        flags |= MIR_ORDERS_MEMORY;
    mir_emit(&s->b, (struct inst){.opcode = OP_s_nop})->flags = flags;
}

void select_barrier(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_barrier *barrier = &inst->barrier;
    if (barrier->ordering & IR_ORDER_RELEASE)
        fence(s, barrier, MIR_RELEASE);
    if (spans_waves(s, MIN(barrier->execution, IR_SCOPE_GROUP)))
        mir_emit(&s->b, (struct inst){.opcode = OP_s_barrier});
    if (barrier->ordering & IR_ORDER_ACQUIRE)
        fence(s, barrier, MIR_ACQUIRE);
}
