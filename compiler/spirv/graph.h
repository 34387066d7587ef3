/* A function's blocks, as the graph that control_flow.c walks. */
#ifndef COMPILER_SPIRV_GRAPH_H
#define COMPILER_SPIRV_GRAPH_H

#include "compiler/spirv/reader.h"

/* In the IR: after `after`, or first in the block. */
struct spirv_place {
    struct ir_block *block;
    struct ir_inst *after;
};

struct spirv_block {
    const uint32_t *first, *branch; /* after the label; the terminator */
    struct spirv_block *loop_merge; /* of a loop's header */
    ARRAY(struct spirv_block *) successors;
    ARRAY(struct spirv_block *) predecessors; /* without back edges */
    uint32_t label;
    uint32_t order; /* in post-order, from 1; 0 if unreachable */
    bool seen;
    struct spirv_block *dominator;

    bool is_join;
    ARRAY(struct spirv_block *) joins; /* read after this block, in this order */

    /* Filled in during the walk: */
    uint32_t loop_depth;                /* at which a join is read */
    ARRAY(struct spirv_place) arrivals; /* of the branches to a join */
};

struct spirv_graph {
    struct spirv_block *entry;
    uint32_t returns; /* blocks that end in one */
};

/* From the function's first label on. Also gives each result its type and each phi its variable. */
struct spirv_graph spirv_find_graph(struct reader *r, const uint32_t *words);

/* The words of each literal of an OpSwitch. */
static inline uint32_t spirv_literal_words(const struct reader *r, const struct spirv_inst *inst)
{
    return r->ids[inst->args[0]].value.type->bit_size == 64 ? 2 : 1;
}

#endif
