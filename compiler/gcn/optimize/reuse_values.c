/* Value numbering of ALU instructions. The IR has had its own, so what repeats here is what the
 * back end made: constants, copies between banks, and the large parts of offsets.
 *
 * A value is reused only while it is recent, for a register costs more than one instruction.
 * Needs SSA form, and removes what becomes dead. */
#include "compiler/gcn/mir.h"

/* In positions, since the value was made or last reused. */
static const uint32_t reach[BANK_COUNT] = {[BANK_SGPR] = 1024, [BANK_VGPR] = 128};

/* A key has three words for the operation, and two for each of four sources. */
enum { KEY_WORDS = 3 + 2 * 4, MAX_TABLE_SIZE = 4096 };

struct entry {
    uint32_t key[KEY_WORDS];
    const struct mir_inst *inst;
    uint32_t last_use;
};

struct numbering {
    struct mir *mir;
    struct entry *table; /* a collision evicts */
    uint32_t table_size;
    uint32_t *replaced[BANK_COUNT]; /* by register: the one that stands for it, or 0 */
    bool *feeds_phi;                /* by VGPR */
    uint32_t exec_written;          /* the position of the last change, or the block's start */
};

static void make_key(const struct inst *hw, uint32_t key[KEY_WORDS])
{
    *key++ = hw->opcode | (uint32_t)hw->form << 16 | (uint32_t)hw->valu.clamp << 24;
    *key++ = hw->valu.dpp_control | (uint32_t)hw->valu.omod << 16 | (uint32_t)hw->dst.part << 18 |
             (uint32_t)hw->valu.op_sel << 21 | (uint32_t)hw->valu.op_sel_hi << 25 |
             (uint32_t)hw->valu.neg_hi << 29;
    memcpy(key++, &hw->interp, sizeof hw->interp);
    for (const struct operand *src = hw->src; src < hw->src + COUNT_OF(hw->src); src++) {
        *key++ = src->value;
        *key++ = src->kind | (uint32_t)src->neg << 8 | (uint32_t)src->abs << 9 |
                 (uint32_t)src->sext << 10 | (uint32_t)src->part << 11;
    }
}

static struct entry *find_entry(const struct numbering *n, const uint32_t key[KEY_WORDS])
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < KEY_WORDS; i++)
        hash = (hash ^ key[i]) * UINT32_C(0x9e3779b1);
    return &n->table[(uint64_t)hash * n->table_size >> 32];
}

/* A short tuple that a run of moves fills counts as one instruction with their sources. */
static bool describe_tuple(const struct mir *mir, const struct mir_inst *last, struct inst *hw)
{
    const struct mir_register *reg = mir_register(mir, last->hw.dst);
    struct operand tuple = {reg->first, last->hw.dst.kind, reg->dwords};
    *hw = (struct inst){.opcode = last->hw.opcode, .dst = tuple};
    const struct mir_inst *move = last;
    for (uint32_t i = tuple.dwords; i--; move = move->prev) {
        if (i >= COUNT_OF(hw->src) || !move || !mir_is_copy(move) ||
            !same_operand(move->hw.dst, slice(tuple, i, 1)))
            return false;
        hw->src[i] = move->hw.src[0];
    }
    return true;
}

/* Gives what is to be numbered: something that makes one whole tuple from stable values. */
static bool describe(const struct mir *mir, const struct mir_inst *inst, struct inst *hw)
{
    struct operand result = mir_result(inst);
    *hw = inst->hw;
    if (!mir_is_alu(inst) || !operand_is_virtual(result) || mir_is_glued(inst) ||
        mir_has(inst, OPCODE_WRITES_EXEC))
        return false;
    if (hw->dst.kind && operand_is_virtual(hw->sdst) && mir_register(mir, hw->sdst)->uses)
        return false;
    if (mir_register(mir, result)->dwords != result.dwords && !describe_tuple(mir, inst, hw))
        return false;
    return mir_sources_are_stable(mir, hw);
}

static bool is_available(const struct numbering *n, const struct entry *entry,
                         const struct mir_inst *inst)
{
    enum bank bank = bank_of(mir_result(inst));
    bool sees_other_lanes =
        inst->hw.form == FORM_DPP ||
        (bank == BANK_SGPR && inst_reads(n->mir->target, &inst->hw, EXEC_OPERAND));
    if (inst->position - entry->last_use > reach[bank])
        return false;
    if (sees_other_lanes)
        return entry->inst->position > n->exec_written;
    return mir_dominates(entry->inst->block, inst->block, bank);
}

static void replace(struct numbering *n, struct operand result, struct operand value)
{
    uint32_t first = mir_register(n->mir, result)->first;
    const struct mir_register *reg = mir_register(n->mir, value);
    for (uint32_t i = 0; i < reg->dwords; i++)
        n->replaced[bank_of(result)][first + i] = reg->first + i;
}

static void rename_operand(const struct numbering *n, struct operand *operand)
{
    if (is_register(*operand) && n->replaced[bank_of(*operand)][operand->value])
        operand->value = n->replaced[bank_of(*operand)][operand->value];
}

static bool number_inst(struct numbering *n, struct mir_inst *inst)
{
    mir_foreach_src (src, inst)
        rename_operand(n, src);
    if (inst_writes_exec(&inst->hw))
        n->exec_written = inst->position;
    struct inst hw;
    /* Sharing the move would only bring it back as the phi's copy. */
    bool becomes_phi =
        mir_is_copy(inst) && is_vgpr(inst->hw.dst) && n->feeds_phi[inst->hw.dst.value];
    if (becomes_phi || !describe(n->mir, inst, &hw))
        return false;
    uint32_t key[KEY_WORDS];
    make_key(&hw, key);
    struct entry *entry = find_entry(n, key);
    bool found =
        entry->inst && !memcmp(entry->key, key, sizeof key) && is_available(n, entry, inst);
    if (found) {
        replace(n, mir_result(inst), mir_result(entry->inst));
    } else {
        memcpy(entry->key, key, sizeof key);
        entry->inst = inst;
    }
    entry->last_use = inst->position;
    return found;
}

bool gcn_reuse_values(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    const uint32_t positions = mir_number(mir), size = MIN(2 * positions, MAX_TABLE_SIZE);
    struct numbering n = {mir, arena_array(compilation->scratch, struct entry, size), size};
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        n.replaced[bank] = arena_array(compilation->scratch, uint32_t, mir->registers[bank].count);
    n.feeds_phi = mir_find_phi_sources(compilation->scratch, mir);
    mir_count_uses(mir);
    mir_find_dominators(mir);
    bool progress = false;
    mir_foreach_block (block, mir) {
        n.exec_written = block->start;
        mir_foreach_inst (inst, block)
            progress |= number_inst(&n, inst);
    }
    mir_foreach_block (block, mir)
        array_foreach (phi, &block->phis)
            array_foreach (source, &phi->sources)
                rename_operand(&n, &source->value);
    if (progress)
        mir_remove_dead_code(mir);
    return progress;
}
