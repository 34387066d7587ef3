/* Tidies the wave's control flow once copies have their final places, and most of the blocks that
 * selection made for them have turned out empty. Needs allocated registers, for it keeps only the
 * wave's graph. */
#include "compiler/gcn/encoding.h"

/* A taken branch costs about as much as this many instructions that do nothing. */
enum { CHEAP_TO_RUN = 6 };

static struct mir_block *next_block(const struct mir *mir, const struct mir_block *block)
{
    return block->index + 1 < mir->blocks.count ? mir->blocks.items[block->index + 1] : NULL;
}

static struct mir_block *skip_empty(const struct mir *mir, struct mir_block *block)
{
    while (!block->first)
        block = next_block(mir, block);
    return block;
}

/* Follows a branch through jumps, and through branches that the same condition will take. */
static struct mir_block *final_target(const struct mir *mir, const struct mir_inst *branch)
{
    enum { MAX_HOPS = 8 }; /* an endless loop has no final target */
    struct mir_block *target = skip_empty(mir, branch->target);
    for (uint32_t hops = 0; hops < MAX_HOPS; hops++) {
        const struct mir_inst *first = target->first;
        if (first->hw.opcode != OP_s_branch && first->hw.opcode != branch->hw.opcode)
            break;
        target = skip_empty(mir, first->target);
    }
    return target;
}

static bool is_harmless_without_lanes(const struct mir_inst *inst)
{
    return mir_is_alu(inst) && mir_format(inst) != FORMAT_SOPP && !inst_writes_exec(&inst->hw) &&
           !mir_has(inst, OPCODE_SCALAR_DST);
}

static bool skips_little(const struct mir *mir, const struct mir_inst *branch)
{
    uint32_t count = 0;
    if (branch->hw.opcode != OP_s_cbranch_execz || branch->target->index <= branch->block->index)
        return false;
    for (uint32_t i = branch->block->index + 1; i < branch->target->index; i++)
        mir_foreach_inst (inst, mir->blocks.items[i])
            if (++count > CHEAP_TO_RUN || !is_harmless_without_lanes(inst))
                return false;
    return true;
}

static bool simplify_branch(const struct mir *mir, struct mir_inst *branch)
{
    struct mir_block *next = next_block(mir, branch->block), *old_target = branch->target;
    if ((next && skip_empty(mir, next) == skip_empty(mir, old_target)) ||
        skips_little(mir, branch)) {
        mir_remove(branch);
        return true;
    }
    /* A conditional branch over a jump becomes the opposite branch. */
    struct mir_inst *jump = next ? next->first : NULL;
    if (branch->hw.opcode != OP_s_branch && jump && jump->hw.opcode == OP_s_branch &&
        next->preds[BANK_SGPR].count == 1 && next_block(mir, next) == old_target) {
        branch->hw.opcode = inverse_branch(branch->hw.opcode);
        branch->target = jump->target;
        mir_remove(jump);
        return true;
    }
    return false;
}

static void append_code(struct mir *mir, struct mir_block *block, struct mir_block *from)
{
    struct mir_builder b = {mir, block};
    mir_foreach_inst (inst, from) {
        mir_remove(inst);
        mir_insert(&b, inst);
    }
}

/* Drops the blocks that are never reached, and joins those that are only fallen into. */
static void merge_blocks(struct mir *mir, struct arena *scratch)
{
    bool *is_target = arena_array(scratch, bool, mir->blocks.count);
    mir_foreach_block (block, mir) {
        if (mir_branch_target(block)) {
            block->last->target = final_target(mir, block->last);
            is_target[block->last->target->index] = true;
        }
    }
    uint32_t kept = 0;
    mir_foreach_block (block, mir) {
        struct mir_block *previous = kept ? mir->blocks.items[kept - 1] : NULL;
        bool fallen_into = previous && !is_target[block->index];
        if (fallen_into && !mir_falls_through(previous))
            continue;
        if (fallen_into && !mir_branch_target(previous))
            append_code(mir, previous, block);
        else if (block->first || !fallen_into)
            mir->blocks.items[kept++] = block;
    }
    mir->blocks.count = kept;
    mir_link_blocks(mir);
}

static struct mir_inst *next_inst(const struct mir *mir, const struct mir_inst *inst)
{
    return inst->next ? inst->next : skip_empty(mir, next_block(mir, inst->block))->first;
}

static bool is_dead_exec_write(const struct mir *mir, const struct mir_inst *write)
{
    enum { LOOK_AHEAD = 8 };
    if (!same_operand(write->hw.dst, EXEC_OPERAND))
        return false;
    const struct mir_inst *inst = next_inst(mir, write);
    for (uint32_t i = 0; i < LOOK_AHEAD; i++, inst = next_inst(mir, inst)) {
        if (inst_reads(mir->target, &inst->hw, EXEC_OPERAND) || inst->target ||
            mir_has(inst, OPCODE_READS_SCC))
            return false;
        if (inst->hw.opcode == OP_s_endpgm || same_operand(inst->hw.dst, EXEC_OPERAND))
            return true;
    }
    return false;
}

/* An `if` whose arm has vanished only takes its lanes out of EXEC. */
static bool is_needless_save(const struct mir_inst *save)
{
    const struct mir_inst *restore = save->next;
    return save->hw.opcode == OP_s_and_saveexec_b64 && restore && restore->flags & MIR_LAST_USE &&
           same_operand(restore->hw.src[0], save->hw.dst);
}

static bool simplify_inst(struct mir *mir, struct mir_inst *inst)
{
    if (inst->target)
        return simplify_branch(mir, inst);
    if (is_needless_save(inst))
        inst->next->hw.src[0] = EXEC_OPERAND;
    else if (!is_dead_exec_write(mir, inst))
        return false;
    mir_remove(inst);
    return true;
}

/* Loop rotation: the jump back to a short uniform test at the top becomes a copy of that test,
 * which branches into the body and otherwise falls out of the loop. */
static bool rotate_loop(struct mir *mir, struct mir_block *latch)
{
    enum { MAX_TEST = 4 };
    struct mir_inst *jump = latch->last;
    if (!jump || jump->hw.opcode != OP_s_branch || jump->target->index >= latch->index)
        return false;
    const struct mir_block *header = jump->target, *exit = mir_branch_target(header);
    if (!exit || exit != next_block(mir, latch) || !mir_has(header->last, OPCODE_READS_SCC))
        return false;
    uint32_t count = 0;
    mir_foreach_inst (inst, header)
        if (++count > MAX_TEST || !mir_is_alu(inst))
            return false;
    struct mir_builder b = mir_before(mir, jump);
    for (const struct mir_inst *inst = header->first; inst != header->last; inst = inst->next)
        mir_insert(&b, arena_copy(mir->arena, inst, sizeof *inst));
    jump->hw.opcode = inverse_branch(header->last->hw.opcode);
    jump->target = next_block(mir, header);
    return true;
}

/* A vector compare clears the bits of inactive lanes. */
static bool vcc_is_from_compare(const struct mir_inst *reader)
{
    const struct mir_inst *inst = reader->prev;
    while (inst && !inst_writes(&inst->hw, VCC_OPERAND) && !inst_writes_exec(&inst->hw))
        inst = inst->prev;
    return inst && mir_format(inst) == FORMAT_VOPC;
}

static bool branch_on_vcc(const struct mir *mir, const struct mir_block *block)
{
    struct mir_inst *branch = block->last, *test = branch ? branch->prev : NULL;
    if (!test || !branch->target || !mir_has(branch, OPCODE_READS_SCC) ||
        !(test->flags & MIR_TESTS_MASK) || test->hw.opcode != OP_s_and_b64 ||
        !same_operand(test->hw.src[0], VCC_OPERAND) || !vcc_is_from_compare(test) ||
        target_has(mir->target, QUIRK_SMEM_CORRUPTS_VCCZ))
        return false;
    branch->hw.opcode =
        branch->hw.opcode == OP_s_cbranch_scc0 ? OP_s_cbranch_vccz : OP_s_cbranch_vccnz;
    branch->flags &= ~(uint32_t)MIR_GLUED;
    mir_remove(test);
    return true;
}

bool gcn_simplify_branches(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    uint32_t blocks = mir->blocks.count;
    bool progress = false;
    for (bool changed = true; changed; progress |= changed) {
        changed = false;
        merge_blocks(mir, compilation->scratch);
        for (uint32_t i = mir->blocks.count; i--;)
            mir_foreach_inst_reverse (inst, mir->blocks.items[i])
                changed |= simplify_inst(mir, inst);
    }
    mir_foreach_block (block, mir)
        progress |= rotate_loop(mir, block);
    mir_foreach_block (block, mir)
        progress |= branch_on_vcc(mir, block);
    mir_link_blocks(mir);
    return progress || mir->blocks.count != blocks;
}
