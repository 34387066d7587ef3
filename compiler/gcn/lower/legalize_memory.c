/* The memory model. A compute unit's waves share its L1, which writes through but is not kept
 * coherent with the others. So a release waits until earlier accesses are done, an acquire for the
 * whole device also drops the L1, and coherent accesses go around it with GLC. */
#include "compiler/gcn/mir.h"

/* Graphics drivers do not mark memory volatile, so there the _vol form would drop nothing. */
static enum opcode invalidate_opcode(const struct compilation *compilation)
{
    bool volatile_only =
        compilation->options->environment == ENV_HSA || bug_injected(compilation, BUG_WBINVL1_VOL);
    if (volatile_only && opcode_exists(OP_buffer_wbinvl1_vol, &compilation->options->target))
        return OP_buffer_wbinvl1_vol;
    return OP_buffer_wbinvl1;
}

/* Even a wait for nothing stays, to hold the scheduler back; insert-waits drops what is idle. */
static void lower_fence(const struct compilation *compilation, struct mir_inst *fence)
{
    const uint32_t device_acquire = MIR_ACQUIRE | MIR_ORDERS_MEMORY | MIR_COHERENT;
    struct mir *mir = mir_of(compilation);
    struct waitcnt counts = waitcnt_limits(mir->target->gfx);
    if (fence->flags & MIR_ORDERS_LDS)
        counts.lgkm = 0;
    if (fence->flags & MIR_ORDERS_MEMORY)
        counts.vm = 0;
    if ((fence->flags & device_acquire) == device_acquire) {
        struct mir_builder b = mir_after(mir, fence);
        mir_emit(&b, (struct inst){.opcode = invalidate_opcode(compilation)});
    }
    fence->hw = (struct inst){OP_s_waitcnt, .simm = waitcnt_pack(counts, mir->target->gfx)};
    fence->flags = 0;
}

static bool must_bypass_l1(const struct mir *mir, const struct mir_inst *inst)
{
    if (!format_is_vmem(mir_format(inst)) || !mir_has(inst, OPCODE_LOAD | OPCODE_STORE))
        return false;
    /* Only the descriptor knows the size of a formatted element. */
    const struct opcode_info *info = opcode_info(inst->hw.opcode);
    bool narrow_store =
        info->flags & OPCODE_STORE &&
        (info->format == FORMAT_MIMG || info->access & ACCESS_FORMAT || info->bytes < 4);
    return inst->flags & MIR_COHERENT ||
           (narrow_store && target_has(mir->target, QUIRK_L1_CORRUPTS_NARROW_STORES));
}

static bool legalize(const struct compilation *compilation, struct mir_inst *inst)
{
    if (inst->flags & MIR_FENCE)
        lower_fence(compilation, inst);
    else if (must_bypass_l1(mir_of(compilation), inst))
        inst->hw.memory.glc = true;
    else
        return false;
    return true;
}

bool gcn_legalize_memory(struct compilation *compilation)
{
    mir_of(compilation)->properties |= MIR_MEMORY_LEGAL;
    return mir_rewrite(compilation, legalize);
}
