/* A descriptor, and a lane to read, must be in SGPRs. Where one differs between lanes, a loop takes
 * each distinct value in turn and serves the lanes that share it. Runs after all that could move a
 * descriptor's load back out of that loop. */
#include "compiler/ir/clone.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"
#include "isa/opcode.h"

enum { MAX_SRCS = 4 };

static bool is_divergent_descriptor(const struct ir_inst *value)
{
    return value->op == IR_LOAD && value->memory.space == IR_SPACE_TABLE && value->divergent;
}

static struct ir_inst *results_after(struct ir_builder *b, struct ir_inst *loop,
                                     struct ir_inst *const *parts, uint32_t count)
{
    struct ir_inst *phis[IR_MAX_COMPONENTS];
    for (uint32_t i = 0; i < count; i++) {
        phis[i] = ir_phi_after(b->shader, loop, parts[i]->bit_size);
        phis[i]->divergent = true;
        ir_set_src(phis[i], 0, parts[i]);
    }
    ir_end(b, loop);
    return count ? ir_vec(b, count, phis) : ir_undef(b, 32);
}

static struct ir_inst *loop_over_descriptors(struct ir_builder *b, const struct ir_inst *inst)
{
    struct ir_inst *loop = ir_begin_loop(b), *shared = NULL, *srcs[MAX_SRCS];
    for (uint32_t i = 0; i < inst->src_count; i++) {
        srcs[i] = ir_src(inst, i);
        if (!is_divergent_descriptor(srcs[i]))
            continue;
        struct ir_inst *offset = ir_src(srcs[i], 1), *first = ir_op1(b, IR_READ_FIRST, offset);
        struct ir_inst *same = ir_op2(b, IR_IEQ, offset, first);
        shared = shared ? ir_op2(b, IR_AND, shared, same) : same;
        srcs[i] = ir_load_table(b, first, srcs[i]->components);
    }
    ir_begin_if(b, shared);
    struct ir_inst *copy = ir_clone_with(b, inst, srcs), *parts[IR_MAX_COMPONENTS];
    for (uint32_t i = 0; i < inst->components; i++)
        parts[i] = ir_extract(b, copy, i);
    ir_break(b);
    return results_after(b, loop, parts, inst->components);
}

/* gfx6 and gfx7 have no ds_bpermute. All lanes stay in the loop until the last is served, since
 * nothing keeps the registers of one that has left. */
static struct ir_inst *loop_over_lanes(struct ir_builder *b, const struct ir_inst *shuffle)
{
    struct ir_inst *index = ir_op_int(b, IR_AND, ir_src(shuffle, 1), WAVE_LANES - 1);
    struct ir_inst *served = ir_u32(b, WAVE_LANES);
    struct ir_inst *loop = ir_begin_loop(b), *wanted = ir_carry(b, loop, index);
    struct ir_inst *result = ir_carry(b, loop, ir_u32(b, 0));

    struct ir_inst *lane = ir_op1(b, IR_REDUCE, wanted);
    lane->reduction = (struct ir_reduction){IR_UMIN, WAVE_LANES};
    ir_break_if(b, ir_op2(b, IR_IEQ, lane, served));
    struct ir_inst *value = ir_op2(b, IR_READ_LANE, ir_src(shuffle, 0), lane);
    struct ir_inst *is_hit = ir_op2(b, IR_IEQ, wanted, lane);
    ir_set_src(result, 1, ir_select(b, is_hit, value, result));
    ir_set_src(wanted, 1, ir_select(b, is_hit, served, wanted));
    return results_after(b, loop, &result, 1);
}

static struct ir_inst *lower(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    const struct compilation *compilation = context;
    if (inst->op == IR_EXTRACT && ir_src(inst, 0)->op == IR_VEC)
        return ir_src(ir_src(inst, 0), inst->index);
    if (inst->op == IR_SHUFFLE && !ir_src(inst, 1)->divergent)
        return ir_op2(b, IR_READ_LANE, ir_src(inst, 0), ir_src(inst, 1));
    if (inst->op == IR_SHUFFLE && !opcode_exists(OP_ds_bpermute_b32, &compilation->options->target))
        return loop_over_lanes(b, inst);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        if (is_divergent_descriptor(ir_src(inst, i)))
            return loop_over_descriptors(b, inst);
    }
    return NULL;
}

/* All lanes have the same value, so each can read its own. */
static struct ir_inst *read_uniform(struct ir_builder *b, struct ir_inst *inst, void *context)
{
    (void)b, (void)context;
    return ir_permutes(inst) && !ir_src(inst, 0)->divergent ? ir_src(inst, 0) : NULL;
}

static bool may_have_work(const struct ir_block *body)
{
    ir_foreach_node (inst, body) {
        if (inst->op == IR_SHUFFLE || ir_permutes(inst) ||
            (inst->op == IR_EXTRACT && ir_src(inst, 0)->op == IR_VEC) ||
            (inst->op == IR_LOAD && inst->memory.space == IR_SPACE_TABLE &&
             !ir_is_const(ir_src(inst, 1))))
            return true;
    }
    return false;
}

bool pass_lower_non_uniform(struct compilation *compilation)
{
    if (!may_have_work(ir_entry_block(compilation->shader)))
        return false;
    ir_find_divergence(compilation->shader);
    bool progress = ir_rewrite(compilation->shader, read_uniform, NULL);
    return ir_rewrite(compilation->shader, lower, compilation) || progress;
}
