/* Reduction knows no GLSL. A node gives way to the simplest of its symbol, which deletes a
 * statement, or to a descendant with the same symbol, which unwraps a block or an operand. Either
 * way the grammar could have made the result, so it is still well defined. */
#include "tools/fuzz/program.h"

struct reducer {
    const struct fuzz_program *program;
    bool (*still_fails)(void *context, const struct fuzz_program *program);
    void *context;
};

static bool try_replacing(const struct reducer *reducer, struct fuzz_node *node,
                          struct fuzz_node replacement)
{
    const struct fuzz_node original = *node;

    *node = replacement;
    if (reducer->still_fails(reducer->context, reducer->program))
        return true;
    *node = original;
    return false;
}

/* Tries the nearest such descendants of `within`; the simplest has been tried already. */
static bool try_descendants(const struct reducer *reducer, struct fuzz_node *node,
                            struct fuzz_node within)
{
    const char symbol = node->rule->symbol;

    array_foreach (hole, &within.holes) {
        if (hole->rule == fuzz_simplest(symbol).rule)
            continue;
        if (hole->rule->symbol == symbol ? try_replacing(reducer, node, *hole)
                                         : try_descendants(reducer, node, *hole))
            return true;
    }
    return false;
}

/* One level at a time, so that all idle statements go before any expression is worked on. */
static bool reduce_level(const struct reducer *reducer, struct fuzz_node *node, uint32_t level,
                         bool *exists)
{
    const struct fuzz_node simplest = fuzz_simplest(node->rule->symbol);
    bool progress = false;

    if (level) {
        array_foreach (hole, &node->holes)
            progress |= reduce_level(reducer, hole, level - 1, exists);
        return progress;
    }
    *exists = true;
    if (node->rule == simplest.rule)
        return false;
    if (try_replacing(reducer, node, simplest))
        return true;
    while (try_descendants(reducer, node, *node))
        progress = true;
    return progress;
}

void fuzz_reduce(struct fuzz_program *program,
                 bool (*still_fails)(void *context, const struct fuzz_program *program),
                 void *context)
{
    const struct reducer reducer = {program, still_fails, context};

    for (bool progress = true; progress;) {
        progress = false;
        bool exists = true;
        for (uint32_t level = 0; exists; level++) {
            exists = false;
            progress |= reduce_level(&reducer, &program->body, level, &exists);
        }
    }
}
