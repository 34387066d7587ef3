/* v_mac overwrites its addend, which costs a copy unless that is a VGPR that dies there and the
 * result may take its place. v_mad leaves the allocator free, and shrink brings v_mac back where
 * the two do end up in one register. Runs before legalize-operands, which sees to any literal. */
#include "compiler/gcn/mir.h"

static struct operand keep_source(const struct compilation *compilation, struct operand src)
{
    if (bug_injected(compilation, BUG_LOST_SRC_MODS))
        src.neg = src.abs = false;
    return src;
}

/* omod is one of four values, not a flag. */
static uint8_t keep_omod(const struct compilation *compilation, uint8_t omod)
{
    if (bug_injected(compilation, BUG_OMOD_AS_BOOL))
        return omod != OMOD_NONE;
    return bug_injected(compilation, BUG_LOST_OMOD) ? OMOD_NONE : omod;
}

static struct inst as_mad(const struct compilation *compilation, const struct inst *mac)
{
    return (struct inst){
        .opcode = OP_v_mad_f32,
        .dst = mac->dst,
        .src = {keep_source(compilation, mac->src[0]), keep_source(compilation, mac->src[1]),
                mac->src[2]},
        .valu.clamp = mac->valu.clamp && !bug_injected(compilation, BUG_LOST_CLAMP),
        .valu.omod = keep_omod(compilation, mac->valu.omod),
    };
}

static bool untie(const struct compilation *compilation, struct mir_inst *inst)
{
    if (inst->hw.opcode != OP_v_mac_f32)
        return false;
    inst->hw = as_mad(compilation, &inst->hw);
    return true;
}

bool gcn_mac_to_mad(struct compilation *compilation)
{
    return mir_rewrite(compilation, untie);
}
