/* Checks the rules of machine IR, and reports the first that is broken with its instruction. */
#include "compiler/gcn/liveness.h"
#include "isa/codec.h"

struct validator {
    struct arena arena;
    struct mir *mir;
    struct error *error;
    bool *written[BANK_COUNT]; /* by register */
};

static bool broken(const struct validator *v, const char *rule)
{
    return fail(v->error, STATUS_MISMATCH, "%s", rule);
}

static bool check_operand(const struct validator *v, struct operand operand)
{
    if (!operand_is_virtual(operand))
        return true;
    if (v->mir->properties & MIR_ALLOCATED)
        return broken(v, "a virtual register outlives allocation");
    if (operand.value >= v->mir->registers[bank_of(operand)].count)
        return broken(v, "the register does not exist");
    const struct mir_register *reg = mir_register(v->mir, operand);
    return operand.value + operand.dwords <= reg->first + reg->dwords ||
           broken(v, "an operand goes beyond its tuple");
}

static bool check_def(const struct validator *v, struct operand def)
{
    if (!check_operand(v, def))
        return false;
    for (uint32_t i = 0; operand_is_virtual(def) && i < def.dwords; i++) {
        bool *written = &v->written[bank_of(def)][def.value + i];
        if (*written && !(v->mir->properties & MIR_OUT_OF_SSA))
            return broken(v, "a register is written twice in SSA form");
        *written = true;
    }
    return true;
}

static bool check_encoding(const struct validator *v, const struct mir_inst *inst)
{
    if (!opcode_exists(inst->hw.opcode, v->mir->target))
        return broken(v, "the chip does not have this opcode");
    return !(v->mir->properties & MIR_OPERANDS_LEGAL) ||
           isa_validate(v->mir->target, &inst->hw, v->error);
}

static bool check_inst(const struct validator *v, struct mir_inst *inst, bool *scc_is_set)
{
    mir_foreach_src (src, inst)
        if (!check_operand(v, *src))
            return false;
    if (!check_def(v, inst->hw.dst) || !check_def(v, inst->hw.sdst))
        return false;
    if (mir_has(inst, OPCODE_ENDS_BLOCK) && inst->next)
        return broken(v, "a branch is not last in its block");
    if (mir_has(inst, OPCODE_BRANCH) != (inst->target != NULL))
        return broken(v, "branches, and only branches, have a target");
    if (mir_has(inst, OPCODE_READS_SCC) && !*scc_is_set)
        return broken(v, "SCC is not set in this block");
    if (inst->flags & MIR_FENCE && v->mir->properties & MIR_MEMORY_LEGAL)
        return broken(v, "a fence outlives legalize-memory");
    *scc_is_set |= mir_has(inst, OPCODE_WRITES_SCC);
    return check_encoding(v, inst);
}

static bool check_phi(const struct validator *v, const struct mir_block *block,
                      const struct mir_phi *phi)
{
    enum bank bank = bank_of(phi->dst);
    if (v->mir->properties & MIR_OUT_OF_SSA)
        return broken(v, "a phi outlives leave-ssa");
    uint32_t matched = 0;
    array_foreach (source, &phi->sources) {
        if (bank == BANK_SGPR && is_vgpr(source->value))
            return broken(v, "an SGPR phi has a VGPR source");
        if (!check_operand(v, source->value))
            return false;
        array_foreach (pred, &block->preds[bank])
            matched += *pred == source->from;
    }
    if (matched != phi->sources.count || matched != block->preds[bank].count)
        return broken(v, "a phi's sources are not its block's predecessors");
    return check_def(v, phi->dst);
}

static bool is_laid_out(const struct mir *mir, const struct mir_block *block)
{
    return block->index < mir->blocks.count && mir->blocks.items[block->index] == block;
}

static bool check_edges(const struct validator *v, const struct mir_block *block)
{
    const struct mir_block *target = mir_branch_target(block);
    bool whole = !target || is_laid_out(v->mir, target);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        array_foreach (pred, &block->preds[bank])
            whole &= is_laid_out(v->mir, *pred);
    return whole || broken(v, "an edge leads to a block that is gone");
}

static bool check_block(struct validator *v, const struct mir_block *block)
{
    if (!check_edges(v, block))
        return fail_in(v->error, "block%u", block->index);
    array_foreach (phi, &block->phis)
        if (!check_phi(v, block, phi))
            return fail_in(v->error, "block%u", block->index);
    bool scc_is_set = false;
    mir_foreach_inst (inst, block) {
        if (check_inst(v, inst, &scc_is_set))
            continue;
        struct text text = {.arena = &v->arena};
        mir_print_inst(&text, v->mir, inst);
        return fail_in(v->error, "block%u: '%s'", block->index, text_string(&text));
    }
    return true;
}

/* A register that is live at the start is read on some path before it is written. */
static bool check_reads_follow_writes(struct validator *v, enum bank bank)
{
    struct liveness live = mir_liveness(&v->arena, v->mir, bank);
    for (uint32_t reg = first_virtual(bank); reg < live.registers; reg++)
        if (live_at(&live.of[reg], 0))
            return fail(v->error, STATUS_MISMATCH, "%c%u may be read before it is written",
                        bank == BANK_VGPR ? 'v' : 's', reg);
    return true;
}

static bool check_all(struct validator *v)
{
    struct mir *mir = v->mir;
    if (!mir->blocks.count || mir_falls_through(*array_last(&mir->blocks)))
        return broken(v, "the wave runs off the end of the code");
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        v->written[bank] = arena_array(&v->arena, bool, mir->registers[bank].count);
    mir_foreach_block (block, mir)
        if (!check_block(v, block))
            return false;
    return mir->properties & MIR_ALLOCATED ||
           (check_reads_follow_writes(v, BANK_SGPR) && check_reads_follow_writes(v, BANK_VGPR));
}

bool mir_validate(struct mir *mir, struct error *error)
{
    struct validator v = {.mir = mir, .error = error};
    bool valid = check_all(&v);
    arena_free(&v.arena);
    return valid;
}
