/* Replaces each call with the function's body, and leaves only the entry point. Vulkan forbids
 * recursion. */
#include "compiler/ir/clone.h"
#include "compiler/ir/deref.h"
#include "compiler/passes/rewrite.h"

enum { MAX_INSTRUCTIONS = 4 << 20, MAX_CALL_NESTING = 4096 };

static uint32_t nesting_of(const struct ir_block *block)
{
    uint32_t depth = 0;
    for (; block->parent; block = block->parent->block)
        depth++;
    return depth;
}

static struct ir_inst *inline_call(struct ir_builder *b, struct ir_inst *call, void *context)
{
    struct compilation *compilation = context;
    if (call->op != IR_CALL)
        return NULL;
    if (b->shader->id_count > MAX_INSTRUCTIONS || nesting_of(call->block) > MAX_CALL_NESTING) {
        fail(compilation->error, STATUS_UNSUPPORTED,
             "%s: inlining to over %d instructions, or over %d blocks deep, is not supported",
             compilation->path, MAX_INSTRUCTIONS, MAX_CALL_NESTING);
        return NULL;
    }
    struct ir_block *body = &call->callee->body;
    for (struct ir_inst *param = body->first; param && param->op == IR_PARAM; param = param->next)
        param->copy = ir_src(call, param->index);
    ir_clone_from(b, body->first, body->last);
    return ir_undef(b, 32);
}

bool pass_inline(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    bool progress = ir_rewrite(shader, inline_call, compilation);
    while (shader->functions.count > 1) {
        struct ir_block *body = &array_pop(&shader->functions)->body;
        while (body->last)
            ir_remove(body->last);
    }
    return ir_remove_casts(shader) || progress;
}
