/* Finds a function's blocks, their edges and dominators, and the joins among them. */
#include "compiler/spirv/graph.h"

static struct spirv_block *block_at(struct reader *r, uint32_t label)
{
    if (!r->ids[label].block) {
        r->ids[label].block = arena_new(r->arena, struct spirv_block);
        r->ids[label].block->label = label;
    }
    return r->ids[label].block;
}

static void add_successor(struct reader *r, struct spirv_block *block, uint32_t label)
{
    struct spirv_block *target = block_at(r, label);
    array_foreach (successor, &block->successors) {
        if (*successor == target)
            return;
    }
    array_push(r->arena, &block->successors, target);
}

static bool read_terminator(struct reader *r, struct spirv_block *block,
                            const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpBranch:
        add_successor(r, block, inst->args[0]);
        return true;
    case SpvOpBranchConditional:
        add_successor(r, block, inst->args[1]);
        add_successor(r, block, inst->args[2]);
        return true;
    case SpvOpSwitch:
        for (uint32_t i = 1; i < inst->count; i += 1 + spirv_literal_words(r, inst))
            add_successor(r, block, inst->args[i]);
        return true;
    default:
        return inst->op == SpvOpReturn || inst->op == SpvOpReturnValue || inst->op == SpvOpKill ||
               inst->op == SpvOpTerminateInvocation || inst->op == SpvOpUnreachable;
    }
}

static struct spirv_graph find_blocks(struct reader *r, const uint32_t *words)
{
    struct spirv_graph graph = {.entry = block_at(r, words[1])};
    struct spirv_block *block = graph.entry;
    for (; spirv_opcode(words) != SpvOpFunctionEnd; words = spirv_next(words)) {
        struct spirv_inst inst = spirv_decode(words);
        if (inst.type)
            r->ids[inst.result].value.type = spirv_type(r, inst.type);
        if (inst.op == SpvOpLabel) {
            block = block_at(r, inst.result);
            block->first = spirv_next(words);
        } else if (inst.op == SpvOpLoopMerge) {
            block->loop_merge = block_at(r, inst.args[0]);
        } else if (inst.op == SpvOpPhi) {
            r->ids[inst.result].variable = ir_variable_create(r->shader, "phi", IR_MODE_PRIVATE,
                                                              spirv_type(r, inst.type)->in_memory);
        } else if (read_terminator(r, block, &inst)) {
            block->branch = words;
            graph.returns += inst.op == SpvOpReturn || inst.op == SpvOpReturnValue;
        }
    }
    return graph;
}

struct block_list {
    struct spirv_block **items;
    uint32_t count, capacity;
};

static struct block_list post_order(struct arena *arena, struct spirv_block *entry)
{
    struct visit {
        struct spirv_block *block;
        uint32_t left; /* successors; the last goes first, so that the first ends up earliest */
    };
    struct block_list order = {0};
    ARRAY(struct visit) stack = {0};
    entry->seen = true;
    array_push(arena, &stack, (struct visit){entry, entry->successors.count});
    while (stack.count) {
        struct visit *top = array_last(&stack);
        struct spirv_block *block = top->block;
        if (!top->left) {
            array_push(arena, &order, block);
            block->order = order.count;
            stack.count--;
            continue;
        }
        struct spirv_block *next = block->successors.items[--top->left];
        bool is_back_edge = next->seen && !next->order;
        if (!is_back_edge)
            array_push(arena, &next->predecessors, block);
        if (!next->seen) {
            next->seen = true;
            array_push(arena, &stack, (struct visit){next, next->successors.count});
        }
    }
    return order;
}

static struct spirv_block *common_dominator(struct spirv_block *a, struct spirv_block *b)
{
    while (a != b) {
        if (a->order < b->order)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_joins(struct arena *arena, struct spirv_block *entry)
{
    struct block_list order = post_order(arena, entry);
    for (uint32_t i = order.count - 1; i-- > 0;) {
        struct spirv_block *block = order.items[i];
        block->dominator = block->predecessors.items[0];
        array_foreach (predecessor, &block->predecessors)
            block->dominator = common_dominator(block->dominator, *predecessor);
        if (block->loop_merge)
            block->loop_merge->is_join = true;
        if (!block->is_join && block->predecessors.count > 1) {
            block->is_join = true;
            array_push(arena, &block->dominator->joins, block);
        }
    }
}

struct spirv_graph spirv_find_graph(struct reader *r, const uint32_t *words)
{
    struct spirv_graph graph = find_blocks(r, words);
    find_joins(r->arena, graph.entry);
    return graph;
}
