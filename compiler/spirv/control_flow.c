/* Turns a function's graph of blocks into nested ifs and loops, by walking its dominator tree.
 *
 * A block with one predecessor is read right at the branch to it. Any other, and a loop's merge
 * block, is a join: it is read after the block that dominates it, or after its loop. A branch to a
 * join makes no code, but for a break if it leaves a loop: its lanes just fall out of whatever ifs
 * they are in. If lanes that are bound elsewhere fall along with them, the join is put under an
 * `if` on a flag that the branches set. A return is a branch to a join that is never read.
 * Phis and flags are variables, which promote-vars turns into the IR's own phis. */
#include "compiler/spirv/graph.h"

/* Each case of a switch, and each early return, nests what follows one level deeper, and each level
 * holds an EXEC mask. Beyond this many they take a flat form. */
enum { MAX_NESTED_EXITS = 12 };

/* A branch out of the loop that is being read. */
struct exit {
    struct spirv_block *target;
    struct spirv_place place;
};

struct loop {
    const struct spirv_block *merge;
    ARRAY(struct exit) exits;
    struct loop *outer;
};

struct flow {
    struct reader *r;
    struct ir_variable *result;
    struct spirv_block end; /* where returns go */
    struct loop *loop;
    uint32_t loop_depth, depth;
    uint32_t falling; /* branches whose lanes are falling towards a join */
};

static struct spirv_place here(const struct flow *flow)
{
    return (struct spirv_place){flow->r->b->block, flow->r->b->block->last};
}

static void store_flag(struct flow *flow, struct spirv_place place, struct ir_variable *flag,
                       bool value)
{
    struct ir_inst *before = place.after ? place.after->next : place.block->first;
    struct ir_builder b = {flow->r->shader, place.block, before, flow->r->b->line};
    ir_store_deref(&b, ir_deref_var(&b, flag), 0, ir_bool(&b, value));
}

static struct ir_variable *create_flag(struct flow *flow, const char *name)
{
    return ir_variable_create(flow->r->shader, name, IR_MODE_PRIVATE, ir_scalar_type(1));
}

static struct ir_inst *begin_if_flag(struct flow *flow, struct ir_variable *flag)
{
    struct ir_builder *b = flow->r->b;
    return ir_begin_if(b, ir_load_deref(b, ir_deref_var(b, flag), 0));
}

static void go_to_join(struct flow *flow, struct spirv_block *join)
{
    struct reader *r = flow->r;
    array_push(r->arena, &join->arrivals, here(flow));
    if (join->loop_depth == flow->loop_depth) {
        flow->falling++;
        return;
    }
    array_push(r->arena, &flow->loop->exits, (struct exit){join, here(flow)});
    ir_break(r->b);
}

static void store_phis(struct flow *flow, const struct spirv_block *from,
                       const struct spirv_block *to)
{
    struct reader *r = flow->r;
    for (const uint32_t *words = to->first;; words = spirv_next(words)) {
        struct spirv_inst phi = spirv_decode(words);
        if (phi.op == SpvOpLine || phi.op == SpvOpNoLine || phi.op == SpvOpExtInst)
            continue;
        if (phi.op != SpvOpPhi)
            return;
        for (uint32_t i = 0; i < phi.count; i += 2) {
            if (phi.args[i + 1] == from->label)
                spirv_store(r, ir_deref_var(r->b, r->ids[phi.result].variable),
                            spirv_value(r, phi.args[i]));
        }
    }
}

/* Returns the block that is to be read here next, if there is one. */
static struct spirv_block *take_edge(struct flow *flow, const struct spirv_block *from,
                                     struct spirv_block *to)
{
    store_phis(flow, from, to);
    if (to->order >= from->order)
        flow->falling++; /* the back edge: to the end of the loop's body */
    else if (to->is_join)
        go_to_join(flow, to);
    else
        return to;
    return NULL;
}

static void read_blocks(struct flow *flow, struct spirv_block *block);

/* Reads the edge to `taken` under the condition, and leaves the builder where other lanes go on:
 * after the `if` when none come out of it, or else in its other arm. Returns that `if` if open. */
static struct ir_inst *branch_if(struct flow *flow, const struct spirv_block *from,
                                 struct ir_inst *condition, struct spirv_block *taken)
{
    uint32_t falling = flow->falling;
    struct ir_inst *branch = ir_begin_if(flow->r->b, condition);
    read_blocks(flow, take_edge(flow, from, taken));
    if (flow->falling == falling) {
        spirv_close(flow->r, branch);
        return NULL;
    }
    ir_begin_else(flow->r->b, branch);
    return branch;
}

/* Whether the edge is known to lead straight out of the loop or the shader. */
static bool is_way_out(const struct flow *flow, const struct spirv_block *to)
{
    if (to->is_join)
        return to->loop_depth < flow->loop_depth;
    SpvOp op = spirv_opcode(to->branch);
    if (op == SpvOpBranch)
        return flow->loop && to->successors.items[0] == flow->loop->merge;
    if (op == SpvOpReturn || op == SpvOpReturnValue)
        return flow->loop;
    return op == SpvOpKill || op == SpvOpTerminateInvocation;
}

static struct spirv_block *read_conditional(struct flow *flow, const struct spirv_block *block,
                                            struct ir_inst *condition)
{
    struct spirv_block *first = block->successors.items[0],
                       *second = *array_last(&block->successors);
    if (first == second)
        return take_edge(flow, block, first);
    if (is_way_out(flow, second)) {
        condition = ir_op1(flow->r->b, IR_NOT, condition);
        second = first;
        first = block->successors.items[1];
    }
    struct ir_inst *open = branch_if(flow, block, condition, first);
    if (!open)
        return take_edge(flow, block, second);
    read_blocks(flow, take_edge(flow, block, second));
    spirv_close(flow->r, open);
    return NULL;
}

static struct ir_inst *matches_case(struct flow *flow, const struct spirv_inst *inst,
                                    struct ir_inst *selector, uint32_t label)
{
    struct ir_builder *b = flow->r->b;
    uint32_t words = spirv_literal_words(flow->r, inst);
    struct ir_inst *any = NULL;
    for (uint32_t i = 2; i < inst->count; i += words + 1) {
        if (inst->args[i + words] != label)
            continue;
        uint64_t literal = inst->args[i] | (uint64_t)(words > 1 ? inst->args[i + 1] : 0) << 32;
        struct ir_inst *equal = ir_op_int(b, IR_IEQ, selector, literal);
        any = any ? ir_op2(b, IR_OR, any, equal) : equal;
    }
    return any;
}

/* A chain of else-ifs, with the default last. A case that another falls into is a join. */
static void read_short_switch(struct flow *flow, const struct spirv_block *block,
                              const struct spirv_inst *inst, struct ir_inst *selector)
{
    struct ir_inst *open[MAX_NESTED_EXITS];
    uint32_t open_count = 0;
    for (uint32_t i = 1; i < block->successors.count; i++) {
        struct spirv_block *target = block->successors.items[i];
        struct ir_inst *condition = matches_case(flow, inst, selector, target->label);
        open[open_count] = branch_if(flow, block, condition, target);
        open_count += open[open_count] != NULL;
    }
    read_blocks(flow, take_edge(flow, block, block->successors.items[0]));
    while (open_count)
        spirv_close(flow->r, open[--open_count]);
}

/* One `if` after another. */
static void read_long_switch(struct flow *flow, const struct spirv_block *block,
                             const struct spirv_inst *inst, struct ir_inst *selector)
{
    struct ir_builder *b = flow->r->b;
    struct ir_inst *matched = ir_bool(b, false);
    for (uint32_t i = 1; i <= block->successors.count; i++) {
        bool is_default = i == block->successors.count;
        struct spirv_block *target = block->successors.items[is_default ? 0 : i];
        struct ir_inst *condition = is_default ? ir_op1(b, IR_NOT, matched)
                                               : matches_case(flow, inst, selector, target->label);
        matched = ir_op2(b, IR_OR, matched, condition);
        struct ir_inst *open = branch_if(flow, block, condition, target);
        if (open)
            spirv_close(flow->r, open);
    }
}

static struct spirv_block *read_branch(struct flow *flow, const struct spirv_block *block)
{
    struct reader *r = flow->r;
    struct spirv_inst inst = spirv_decode(block->branch);
    switch (inst.op) {
    case SpvOpBranch:
        return take_edge(flow, block, block->successors.items[0]);
    case SpvOpBranchConditional:
        return read_conditional(flow, block, spirv_scalar(r, inst.args[0]));
    case SpvOpSwitch:
        if (block->successors.count <= MAX_NESTED_EXITS)
            read_short_switch(flow, block, &inst, spirv_scalar(r, inst.args[0]));
        else
            read_long_switch(flow, block, &inst, spirv_scalar(r, inst.args[0]));
        return NULL;
    case SpvOpReturnValue:
        spirv_store(r, ir_deref_var(r->b, flow->result), spirv_value(r, inst.args[0]));
        go_to_join(flow, &flow->end);
        return NULL;
    case SpvOpReturn:
        go_to_join(flow, &flow->end);
        return NULL;
    case SpvOpUnreachable:
        return NULL;
    default: /* it does not matter where these lanes fall */
        ir_op1(r->b, IR_TERMINATE, ir_bool(r->b, true));
        r->kernel->pixel.discards = true;
        return NULL;
    }
}

static void read_instructions(struct flow *flow, const struct spirv_block *block)
{
    struct reader *r = flow->r;
    for (const uint32_t *words = block->first; words < block->branch; words = spirv_next(words)) {
        struct spirv_inst inst = spirv_decode(words);
        if (inst.op == SpvOpPhi) {
            spirv_define(r, &inst);
            spirv_load(r, ir_deref_var(r->b, r->ids[inst.result].variable),
                       r->ids[inst.result].value);
        } else if (inst.op != SpvOpSelectionMerge && inst.op != SpvOpLoopMerge) {
            spirv_read_instruction(r, &inst);
        }
    }
}

/* A block whose joins are still to be read, and how things stood before it. */
struct owner {
    struct spirv_place start;
    uint32_t falling;
};

/* Returns the join itself if it needs no guard, for the caller to read. */
static struct spirv_block *reach_join(struct flow *flow, struct owner owner,
                                      struct spirv_block *join)
{
    if (!join->arrivals.count)
        return NULL;
    flow->falling -= join->arrivals.count;
    if (flow->falling == owner.falling)
        return join;
    /* Stores at one place come out in reverse order, so the one that clears goes in last. */
    struct ir_variable *flag = create_flag(flow, "reached");
    array_foreach (arrival, &join->arrivals)
        store_flag(flow, *arrival, flag, true);
    store_flag(flow, owner.start, flag, false);
    struct ir_inst *guard = begin_if_flag(flow, flag);
    read_blocks(flow, join);
    spirv_close(flow->r, guard);
    return NULL;
}

static struct spirv_block *read_block_and_joins(struct flow *flow, struct spirv_block *block)
{
    struct owner owner = {here(flow), flow->falling};
    array_foreach (join, &block->joins)
        (*join)->loop_depth = flow->loop_depth;
    read_instructions(flow, block);
    struct spirv_block *next = read_branch(flow, block);
    array_foreach (join, &block->joins) {
        read_blocks(flow, next);
        next = reach_join(flow, owner, *join);
    }
    return next;
}

/* Lanes that left a loop for a join beyond the next one out must leave that one too. */
static void pass_on_exits(struct flow *flow, const struct loop *loop, struct spirv_place start)
{
    struct ir_variable *flag = NULL;
    array_foreach (exit, &loop->exits) {
        if (exit->target->loop_depth == flow->loop_depth) {
            flow->falling++;
            continue;
        }
        if (!flag) {
            flag = create_flag(flow, "leaving");
            store_flag(flow, start, flag, false);
        }
        store_flag(flow, exit->place, flag, true);
        array_push(flow->r->arena, &flow->loop->exits, *exit);
    }
    if (flag) {
        struct ir_inst *branch = begin_if_flag(flow, flag);
        ir_break(flow->r->b);
        spirv_close(flow->r, branch);
    }
}

static struct spirv_block *read_loop(struct flow *flow, struct spirv_block *header)
{
    struct owner owner = {here(flow), flow->falling};
    struct loop loop = {.merge = header->loop_merge, .outer = flow->loop};
    header->loop_merge->loop_depth = flow->loop_depth++;
    flow->loop = &loop;

    struct ir_inst *construct = ir_begin_loop(flow->r->b);
    read_blocks(flow, read_block_and_joins(flow, header));
    if (flow->falling == owner.falling && !ir_ends_in_break(flow->r->b->block))
        ir_break(flow->r->b); /* no lane that matters gets here */
    spirv_close(flow->r, construct);

    flow->loop = loop.outer;
    flow->loop_depth--;
    flow->falling = owner.falling;
    pass_on_exits(flow, &loop, owner.start);
    return reach_join(flow, owner, header->loop_merge);
}

static void read_blocks(struct flow *flow, struct spirv_block *block)
{
    if (++flow->depth > SPIRV_MAX_DEPTH)
        spirv_refuse(flow->r, "control flow nested over %d deep", SPIRV_MAX_DEPTH);
    while (block)
        block = block->loop_merge ? read_loop(flow, block) : read_block_and_joins(flow, block);
    flow->depth--;
}

/* In a loop that runs once, a return is just a break. */
static void read_in_loop(struct flow *flow, struct spirv_block *entry)
{
    struct loop loop = {.merge = &flow->end};
    struct ir_inst *construct = ir_begin_loop(flow->r->b);
    flow->loop = &loop;
    flow->loop_depth++;
    read_blocks(flow, entry);
    if (!ir_ends_in_break(construct->loop.body))
        ir_break(flow->r->b);
    spirv_close(flow->r, construct);
    flow->loop = NULL;
}

void spirv_read_body(struct reader *r, const uint32_t *words, struct ir_variable *result)
{
    struct flow flow = {.r = r, .result = result};
    struct spirv_graph graph = spirv_find_graph(r, words);
    if (graph.returns > MAX_NESTED_EXITS)
        read_in_loop(&flow, graph.entry);
    else
        read_blocks(&flow, graph.entry);
}
