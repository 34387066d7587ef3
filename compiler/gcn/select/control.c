/* Structured control flow as branches and EXEC masks.
 *
 * Some lane is always active when a region's code runs: whatever may empty EXEC is followed by a
 * branch to the region's end. EXEC is restored in blocks of its own that only the wave passes
 * through, so that copies for VGPR phis run under the mask of the edge that they belong to. */
#include "compiler/gcn/select/selector.h"

struct open_loop {
    const struct ir_inst *inst;
    struct mir_block *exit;     /* holds the phis */
    struct mir_block *leave;    /* where the wave goes when its last lanes break */
    struct mir_block *body_end; /* the region's end, while no divergent `if` is open */
};

static void add_lane_edge(struct selector *s, struct mir_block *from, struct mir_block *to)
{
    array_push(s->mir->arena, &to->preds[BANK_VGPR], from);
}

static void enter(struct selector *s, struct mir_block *block)
{
    block->loop_depth = s->loop_depth;
    block->all_lanes = s->depth == 0;
    mir_append_block(s->mir, block);
    s->b.block = block;
}

/* Starts a block whose lanes all come from one other. */
static void enter_from(struct selector *s, struct mir_block *lanes_from)
{
    enter(s, mir_new_block(s->mir));
    add_lane_edge(s, lanes_from, s->b.block);
}

static void jump(struct selector *s, struct mir_block *target)
{
    mir_branch(&s->b, OP_s_branch, target);
    s->b.block = NULL;
}

static struct mir_inst *set_exec(struct selector *s, enum opcode op, struct operand x,
                                 struct operand y)
{
    return mir_op_to(&s->b, op, EXEC_OPERAND, x, y);
}

/* At the top level, an empty EXEC means that every pixel is gone. */
static struct mir_block *all_dead(struct selector *s)
{
    if (!s->all_dead)
        s->all_dead = mir_new_block(s->mir);
    return s->all_dead;
}

static void skip_region_if_empty(struct selector *s)
{
    mir_branch(&s->b, OP_s_cbranch_execz, s->region.end ? s->region.end : all_dead(s));
}

/* Phis */

/* A boolean after a divergent `if` that keeps all its lanes. Each arm gives its part of the mask.
 */
static bool is_mask_phi(const struct selector *s, const struct ir_inst *phi)
{
    const struct ir_inst *construct = phi->construct;
    return phi->bit_size == 1 && construct->op == IR_IF && construct->divergent &&
           !s->facts[construct->id].breaks && !s->facts[construct->id].kills;
}

/* Where lanes arrive at different times, any other boolean crosses as 0 or 1 in a VGPR. */
static void declare_phis(struct selector *s, struct mir_block *block, struct ir_inst *first,
                         bool divergent)
{
    ir_foreach_phi (phi, first) {
        if (is_mask_phi(s, phi))
            continue;
        bool boolean = phi->bit_size == 1;
        bool vector = divergent || (!boolean && s->facts[phi->id].vector);
        uint32_t dwords = phi->bit_size == 64 || (boolean && !vector) ? 2 : 1;
        struct operand dst = mir_new_register(s->mir, vector ? BANK_VGPR : BANK_SGPR, dwords);
        array_push(s->mir->arena, &block->phis, (struct mir_phi){.dst = dst});
        (boolean && vector ? s->lane_bools : s->values)[phi->id] = dst;
    }
}

static struct operand lane_bool(struct selector *s, const struct ir_inst *value)
{
    if (s->lane_bools[value->id].kind)
        return s->lane_bools[value->id];
    struct operand mask = select_value(s, value);
    if (is_constant(mask))
        return mir_u32(s->mir, !is_u32(mask, 0));
    return mir_op(&s->b, OP_v_cndmask_b32, mir_u32(s->mir, 0), mir_u32(s->mir, 1), mask);
}

static struct operand phi_source(struct selector *s, const struct mir_phi *machine,
                                 const struct ir_inst *source)
{
    if (is_sgpr(machine->dst))
        return select_scalar(s, source);
    return source->bit_size == 1 ? lane_bool(s, source) : select_value(s, source);
}

/* The active lanes go to `block`, whose phis take their source of this index. */
static void send_lanes(struct selector *s, struct mir_block *block, struct ir_inst *first_phi,
                       uint32_t index)
{
    uint32_t count = 0;
    ir_foreach_phi (phi, first_phi) {
        if (is_mask_phi(s, phi))
            continue;
        struct mir_phi *machine = &block->phis.items[count++];
        struct operand value = phi_source(s, machine, ir_src(phi, index));
        array_push(s->mir->arena, &machine->sources, (struct mir_phi_source){s->b.block, value});
    }
    add_lane_edge(s, s->b.block, block);
}

static void send_presets(struct selector *s, struct mir_block *block, const struct operand *values)
{
    array_foreach (phi, &block->phis)
        array_push(s->mir->arena, &phi->sources, (struct mir_phi_source){s->b.block, *values++});
    add_lane_edge(s, s->b.block, block);
}

static void enter_merge(struct selector *s, struct mir_block *block, struct ir_inst *first_phi)
{
    enter(s, block);
    ir_foreach_phi (phi, first_phi)
        if (s->lane_bools[phi->id].kind)
            s->values[phi->id] =
                mir_op(&s->b, OP_v_cmp_ne_u32, mir_u32(s->mir, 0), s->lane_bools[phi->id]);
}

/* If */

static void select_arm(struct selector *s, const struct ir_inst *inst, uint32_t arm,
                       struct mir_block *merge)
{
    select_block(s, inst->arms[arm]);
    if (s->b.block)
        send_lanes(s, merge, inst->next, arm);
}

/* Both arms reach the merge. */
static void select_uniform_if(struct selector *s, const struct ir_inst *inst)
{
    struct mir_block *otherwise = mir_new_block(s->mir), *merge = mir_new_block(s->mir);
    struct mir_block *head = s->b.block;
    declare_phis(s, merge, inst->next, false);
    bool holds = select_scc(s, ir_src(inst, 0));
    mir_branch(&s->b, holds ? OP_s_cbranch_scc0 : OP_s_cbranch_scc1, otherwise);
    s->depth++;
    enter_from(s, head);
    select_arm(s, inst, 0, merge);
    jump(s, merge);
    enter(s, otherwise);
    add_lane_edge(s, head, otherwise);
    select_arm(s, inst, 1, merge);
    s->depth--;
    enter_merge(s, merge, inst->next);
}

/* Puts the arm's lanes into each mask phi. `fork` is the block from which the wave may skip the
 * arm.
 */
static void merge_masks(struct selector *s, const struct ir_inst *inst, uint32_t arm,
                        struct mir_block *fork)
{
    ir_foreach_phi (phi, inst->next) {
        if (!is_mask_phi(s, phi) || !inst->arms[arm]->first)
            continue;
        struct operand before = s->values[phi->id];
        struct operand mask = mir_op(&s->b, OP_s_and_b64, select_src(s, phi, arm), EXEC_OPERAND);
        struct mir_phi merged = {s->values[phi->id] = mir_new_register(s->mir, BANK_SGPR, 2)};
        if (!is_u32(before, 0))
            mask = mir_op(&s->b, OP_s_or_b64, mask, before);
        array_push(s->mir->arena, &merged.sources, (struct mir_phi_source){fork, before});
        array_push(s->mir->arena, &merged.sources, (struct mir_phi_source){s->b.block, mask});
        array_push(s->mir->arena, &s->region.end->phis, merged);
    }
}

/* Each mask phi starts with the lanes of the empty arms. */
static void start_masks(struct selector *s, const struct ir_inst *inst, struct operand condition)
{
    ir_foreach_phi (phi, inst->next) {
        if (!is_mask_phi(s, phi))
            continue;
        struct operand mask = mir_inline64(s->mir, 0);
        for (uint32_t arm = 0; arm < 2; arm++) {
            if (inst->arms[arm]->first || ir_is_value(ir_src(phi, arm), false))
                continue;
            struct operand part = mir_op(&s->b, arm ? OP_s_andn2_b64 : OP_s_and_b64,
                                         select_src(s, phi, arm), condition);
            mask = is_u32(mask, 0) ? part : mir_op(&s->b, OP_s_or_b64, mask, part);
        }
        s->values[phi->id] = mask;
    }
}

/* Runs an arm under the current EXEC, or skips it, and goes on in the region's end. */
static void select_masked_arm(struct selector *s, const struct ir_inst *inst, uint32_t arm,
                              struct mir_block *head, struct mir_block *merge, bool end_reads_exec,
                              const struct operand *presets)
{
    struct region outer = s->region;
    struct mir_block *fork = s->b.block;
    s->region = (struct region){mir_new_block(s->mir), end_reads_exec};
    mir_branch(&s->b, OP_s_cbranch_execz, s->region.end);
    enter_from(s, head);
    if (presets)
        send_presets(s, merge, presets);
    else
        select_arm(s, inst, arm, merge);
    if (merge)
        merge_masks(s, inst, arm, fork);
    enter(s, s->region.end);
    s->region = outer;
}

/* What an empty `else` gives the phis is put in VGPRs before the `if`, for all lanes. Its copies
 * can then be coalesced, and the arm needs no mask of its own. NULL unless the arm is empty. */
static const struct operand *preset_phis(struct selector *s, const struct ir_inst *inst,
                                         const struct mir_block *merge)
{
    if (inst->arms[1]->first)
        return NULL;
    struct operand *values =
        arena_array(s->compilation->scratch, struct operand, merge->phis.count + 1);
    uint32_t i = 0;
    ir_foreach_phi (phi, inst->next) {
        if (is_mask_phi(s, phi))
            continue;
        struct operand value = phi_source(s, &merge->phis.items[i], ir_src(phi, 1));
        values[i++] = is_vgpr(value) ? value : mir_copy_to_bank(&s->b, BANK_VGPR, value);
    }
    return values;
}

/* Both arms reach the merge. If they can lose lanes on the way, what is left of each is joined. */
static void select_divergent_if(struct selector *s, const struct ir_inst *inst)
{
    struct mir_block *merge = mir_new_block(s->mir), *head = s->b.block;
    bool loses_lanes = s->facts[inst->id].breaks || s->facts[inst->id].kills;
    declare_phis(s, merge, inst->next, true);
    const struct operand *presets = preset_phis(s, inst, merge);
    struct operand condition = select_src(s, inst, 0);
    start_masks(s, inst, condition);
    struct operand saved = mir_op(&s->b, OP_s_and_saveexec_b64, condition);
    s->depth++;
    select_masked_arm(s, inst, 0, head, merge, true, NULL);
    struct operand first_arm = EXEC_OPERAND;
    if (loses_lanes)
        first_arm = mir_copy_to_bank(&s->b, BANK_SGPR, EXEC_OPERAND);
    set_exec(s, OP_s_andn2_b64, saved, loses_lanes ? condition : EXEC_OPERAND);
    select_masked_arm(s, inst, 1, head, merge, loses_lanes, presets);
    if (loses_lanes) {
        set_exec(s, OP_s_or_b64, EXEC_OPERAND, first_arm);
        skip_region_if_empty(s);
    } else {
        mir_copy(&s->b, EXEC_OPERAND, saved);
    }
    s->depth--;
    enter_merge(s, merge, inst->next);
}

/* Emits an arm that never reaches the merge, and goes on with the other lanes. */
static void select_leaving_arm(struct selector *s, const struct ir_inst *inst, uint32_t arm)
{
    struct mir_block *head = s->b.block;
    if (inst->divergent) {
        struct operand condition = select_src(s, inst, 0);
        if (arm == 1)
            condition = mir_op(&s->b, OP_s_not_b64, condition);
        struct operand saved = mir_op(&s->b, OP_s_and_saveexec_b64, condition);
        select_masked_arm(s, inst, arm, head, NULL, false, NULL);
        set_exec(s, OP_s_andn2_b64, saved, condition)->flags |= MIR_LAST_USE;
        skip_region_if_empty(s);
        enter_from(s, head);
        return;
    }
    struct mir_block *rest = mir_new_block(s->mir);
    bool taken = select_scc(s, ir_src(inst, 0)) == (arm == 0);
    mir_branch(&s->b, taken ? OP_s_cbranch_scc0 : OP_s_cbranch_scc1, rest);
    enter_from(s, head);
    select_block(s, inst->arms[arm]);
    enter(s, rest);
    add_lane_edge(s, head, rest);
}

static void select_if(struct selector *s, const struct ir_inst *inst)
{
    const bool *falls = s->facts[inst->id].arm_falls;
    if (falls[0] && falls[1]) {
        (inst->divergent ? select_divergent_if : select_uniform_if)(s, inst);
        return;
    }
    uint32_t staying = !falls[0];
    select_leaving_arm(s, inst, !staying);
    select_block(s, inst->arms[staying]);
    ir_foreach_phi (phi, s->b.block ? inst->next : NULL) {
        s->values[phi->id] = select_src(s, phi, staying);
        s->lane_bools[phi->id] = s->lane_bools[ir_src(phi, staying)->id];
    }
}

/* Loops */

static void select_break(struct selector *s, const struct ir_inst *inst)
{
    const struct open_loop *loop = s->loop;
    send_lanes(s, loop->exit, loop->inst->next, inst->break_index);
    if (s->region.end == loop->body_end) {
        jump(s, loop->leave);
        return;
    }
    if (s->region.end_reads_exec) {
        enter(s, mir_new_block(s->mir));
        mir_copy(&s->b, EXEC_OPERAND, mir_inline64(s->mir, 0));
    }
    jump(s, s->region.end);
}

static void select_loop_body(struct selector *s, struct open_loop *loop)
{
    struct mir_block *header = mir_new_block(s->mir);
    const struct ir_block *body = loop->inst->loop.body;
    declare_phis(s, header, body->first, false);
    send_lanes(s, header, body->first, 0);

    struct open_loop *outer = s->loop;
    loop->body_end = s->region.end;
    s->loop = loop;
    s->loop_depth++;
    enter(s, header);
    select_block(s, body);
    if (s->b.block) {
        send_lanes(s, header, body->first, 1);
        jump(s, header);
    }
    s->loop_depth--;
    s->loop = outer;
}

/* Lanes wait outside until the last has left. Then all go on but those that were turned off. */
static void select_divergent_loop(struct selector *s, struct open_loop *loop)
{
    struct operand entered = mir_copy_to_bank(&s->b, BANK_SGPR, EXEC_OPERAND);
    struct region outer = s->region;
    loop->leave = mir_new_block(s->mir);
    s->region = (struct region){.end = loop->leave};
    select_loop_body(s, loop);
    s->region = outer;
    enter(s, loop->leave);
    if (s->facts[loop->inst->id].kills) {
        set_exec(s, OP_s_and_b64, entered, s->running_mask);
        skip_region_if_empty(s);
    } else {
        mir_copy(&s->b, EXEC_OPERAND, entered);
    }
}

static void select_loop(struct selector *s, const struct ir_inst *inst)
{
    struct mir_block *exit = mir_new_block(s->mir);
    struct open_loop loop = {.inst = inst, .exit = exit, .leave = exit};
    declare_phis(s, exit, inst->next, inst->divergent);
    s->depth++;
    if (inst->divergent)
        select_divergent_loop(s, &loop);
    else
        select_loop_body(s, &loop);
    s->depth--;
    enter_merge(s, exit, inst->next);
}

void select_discard(struct selector *s, const struct ir_inst *inst)
{
    struct operand lanes = select_src(s, inst, 0), live = s->mir->live_mask;
    if (s->region.end && (s->needs_helpers || s->kills_in_loops))
        lanes = mir_op(&s->b, OP_s_and_b64, lanes, EXEC_OPERAND);
    if (s->needs_helpers) {
        mir_op_to(&s->b, OP_s_andn2_b64, live, live, lanes);
        mir_branch(&s->b, OP_s_cbranch_scc0, all_dead(s))->flags |= MIR_NEEDS_QUADS;
        enter_from(s, s->b.block);
    }
    if (!s->facts[inst->id].kills)
        return;
    if (s->kills_in_loops)
        mir_op_to(&s->b, OP_s_andn2_b64, s->running_mask, s->running_mask, lanes);
    set_exec(s, OP_s_andn2_b64, EXEC_OPERAND, lanes);
    skip_region_if_empty(s);
    enter_from(s, s->b.block);
}

void select_block(struct selector *s, const struct ir_block *block)
{
    for (const struct ir_inst *inst = block->first; inst && s->b.block; inst = inst->next) {
        s->b.line = inst->line ? inst->line : s->b.line;
        if (inst->op == IR_IF)
            select_if(s, inst);
        else if (inst->op == IR_LOOP)
            select_loop(s, inst);
        else if (inst->op == IR_BREAK)
            select_break(s, inst);
        else if (inst->op != IR_PHI)
            select_inst(s, inst);
    }
}

void select_begin(struct selector *s)
{
    enter(s, mir_new_block(s->mir));
}

void select_end(struct selector *s)
{
    select_epilogue(s);
    if (!s->all_dead)
        return;
    s->depth++;
    s->exports.count = 0;
    enter(s, s->all_dead);
    mir_copy(&s->b, EXEC_OPERAND, mir_inline64(s->mir, 0));
    select_epilogue(s);
}
