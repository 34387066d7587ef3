/* Functions, their blocks and branches. It knows the order in which compilers write blocks: each
 * after all that branch to it, but for a loop's back edge. Paths join only at merge blocks and
 * continue targets, so no case falls through. One pass then finds the nesting and the dominators.
 */
#include "compiler/spirv/precheck/precheck.h"

enum { MAX_NESTING = 1000, MAX_CASES = 16000 };

struct construct {
    struct construct *outer;
    struct construct *loop, *breakable; /* the innermost loop, and the innermost loop or switch */
    struct seen_block *header, *merge, *continuing;
    uint32_t depth;
    bool has_back_edge;
};

struct seen_block {
    ARRAY(struct seen_block *) predecessors;
    /* `jump` is a farther dominator, spaced as in Myers' skew-binary lists. */
    struct seen_block *dominator, *jump;
    uint32_t depth;
    struct construct
        *construct; /* whose merge block or continue target it is, or in which it lies */
    bool is_join, has_begun;
    bool is_continuing; /* it lies in a continue construct, which holds no loop */
    const uint32_t *awaiting_phi;
};

struct walk {
    struct precheck *p;
    struct seen_function *function;
    struct construct *top;
    ARRAY(struct seen_block *) blocks;
    ARRAY(struct seen_id *) phis;
    const uint32_t *module_end;
};

bool precheck_is_visible(const struct seen_block *definition, const struct seen_block *use)
{
    if (!use)
        return false;
    while (use->depth > definition->depth)
        use = use->jump->depth >= definition->depth ? use->jump : use->dominator;
    return use == definition;
}

static struct seen_block *common_dominator(struct seen_block *x, const struct seen_block *y)
{
    while (!precheck_is_visible(x, y))
        x = precheck_is_visible(x->jump, y) ? x->dominator : x->jump;
    return x;
}

static void advance(struct walk *w)
{
    require(w->p, !has_more(w->p) && w->p->end < w->module_end);
    precheck_seek(w->p, w->p->end);
}

static void advance_past_lines(struct walk *w)
{
    for (advance(w); w->p->op == SpvOpLine || w->p->op == SpvOpNoLine; advance(w))
        precheck_line(w->p);
}

static struct seen_block *take_label(struct walk *w)
{
    struct seen_id *id = precheck_await(w->p);
    require(w->p, !id->words || op_of(id) == SpvOpLabel);
    if (!id->as_block) {
        id->as_block = arena_new(w->p->arena, struct seen_block);
        array_push(w->p->arena, &w->blocks, id->as_block);
    }
    return id->as_block;
}

/* If nothing branches to it, the header counts as its dominator. */
static struct seen_block *take_join(struct walk *w, struct construct *construct)
{
    struct seen_block *block = take_label(w);
    require(w->p, !block->construct);
    block->construct = construct;
    block->is_join = true;
    return block;
}

static void open_construct(struct walk *w)
{
    struct precheck *p = w->p;
    struct construct *c = arena_new(p->arena, struct construct), *outer = w->top;
    *c = (struct construct){outer, outer->loop, outer->breakable, p->block,
                            .depth = outer->depth + 1};
    c->merge = take_join(w, c);
    if (p->op == SpvOpLoopMerge) {
        require(p, !p->block->is_continuing && p->block->predecessors.count);
        c->continuing = take_join(w, c);
        c->loop = c->breakable = c;
    }
    require(p, take(p) <= SpvSelectionControlDontFlattenMask &&
                   c->depth < MAX_NESTING); /* or DontUnroll */
    w->top = c;
}

static bool leaves_properly(const struct walk *w, const struct seen_block *target)
{
    const struct construct *top = w->top, *c = target->construct, *loop = top->loop;
    if (loop && c == loop)
        return !w->p->block->is_continuing || (top == loop && loop->has_back_edge);
    return c == top || c == top->breakable;
}

/* Returns whether it leads to a new block of the innermost construct. */
static bool add_edge(struct walk *w, struct seen_block *target)
{
    struct precheck *p = w->p;
    struct construct *top = w->top;
    const bool is_new = !target->construct;
    if (target->has_begun) {
        require(p, target == top->header && top == top->loop && p->block->is_continuing &&
                       !top->has_back_edge);
        top->has_back_edge = true;
    } else {
        require(p, is_new || (target->is_join && leaves_properly(w, target)));
        target->construct = is_new ? top : target->construct;
        target->dominator =
            target->dominator ? common_dominator(p->block, target->dominator) : p->block;
    }
    array_push(p->arena, &target->predecessors, p->block);
    return is_new;
}

static void check_conditional(struct walk *w, bool selects)
{
    struct precheck *p = w->p;
    require(p, precheck_operand(p)->op == SpvOpTypeBool);
    struct seen_block *yes = take_label(w), *no = take_label(w);
    struct seen_block *x = no->has_begun ? no : yes, *y = no->has_begun ? yes : no; /* back first */
    require(p, x != y && (!x->has_begun || y == w->top->merge));
    const bool x_is_new = add_edge(w, x), y_is_new = add_edge(w, y);
    require(p, selects || !x_is_new || !y_is_new);
}

static void add_case(struct walk *w)
{
    struct seen_block *target = take_label(w);
    const uint32_t count = target->predecessors.count;
    require(w->p, !target->construct || target->construct == w->top);
    if (!count || target->predecessors.items[count - 1] != w->p->block)
        add_edge(w, target);
}

static void check_switch(struct walk *w)
{
    struct precheck *p = w->p;
    require(p, has_shape(precheck_operand(p), SpvOpTypeInt, 1) && p->end - p->next < 2 * MAX_CASES);
    w->top->breakable = w->top;
    add_case(w);
    while (has_more(p)) {
        take(p);
        add_case(w);
    }
}

static void check_exit(struct walk *w)
{
    struct precheck *p = w->p;
    const struct seen_type *result = w->function->type->element;
    require(p, !p->block->is_continuing);
    if (p->op == SpvOpReturn)
        require(p, result->op == SpvOpTypeVoid);
    else if (p->op == SpvOpReturnValue)
        require(p, precheck_operand(p) == result);
    else if (p->op != SpvOpUnreachable)
        require(p, p->model == SpvExecutionModelFragment &&
                       (p->op == SpvOpKill || p->version >= SPIRV_1_6));
}

static void check_end_of_block(struct walk *w)
{
    struct precheck *p = w->p;
    const bool selects = p->op == SpvOpSelectionMerge, loops = p->op == SpvOpLoopMerge;
    if (selects || loops) {
        open_construct(w);
        advance(w);
    }
    if (p->op == SpvOpBranch && !selects) {
        add_edge(w, take_label(w));
    } else if (p->op == SpvOpBranchConditional) {
        check_conditional(w, selects);
    } else if (p->op == SpvOpSwitch && selects) {
        check_switch(w);
    } else {
        require(p, !selects && !loops && p->op != SpvOpSwitch);
        check_exit(w);
    }
}

static bool ends_block(SpvOp op)
{
    return op == SpvOpLoopMerge || op == SpvOpSelectionMerge || op == SpvOpTerminateInvocation ||
           (op >= SpvOpBranch && op <= SpvOpUnreachable);
}

static void begin_block(struct walk *w, struct seen_block *block)
{
    struct construct *c = block->construct;
    require(w->p, c);
    const bool ends_loop = block == c->merge && c->loop == c;
    require(w->p, !ends_loop || c->has_back_edge);
    w->top = block == c->merge ? c->outer : c;
    struct seen_block *up = block->dominator = block->dominator ? block->dominator : c->header;
    block->is_continuing = block == c->continuing || (up->is_continuing && !ends_loop);
    const bool spans_are_equal =
        up->depth - up->jump->depth == up->jump->depth - up->jump->jump->depth;
    block->jump = spans_are_equal ? up->jump->jump : up;
    block->depth = up->depth + 1;
    block->has_begun = true;
    w->p->block = block;
}

static void check_instruction(struct walk *w)
{
    struct precheck *p = w->p;
    if (p->op == SpvOpFunctionCall) {
        precheck_call(p, w->function);
    } else if (p->op == SpvOpDemoteToHelperInvocation) {
        require(p, p->model == SpvExecutionModelFragment &&
                       precheck_has(p, SpvCapabilityDemoteToHelperInvocation));
    } else if (!precheck_memory(p) && !precheck_image(p)) {
        precheck_operation(p, p->op, precheck_result_type(p));
        precheck_result(p, MARK(NoContraction));
    }
}

/* The operands of phis wait for the end of the function. */
static void check_block(struct walk *w, bool is_first)
{
    struct precheck *p = w->p;
    require(p, p->op == SpvOpLabel);
    struct seen_block *block = take_label(w);
    precheck_define(p, &p->ids[p->words[1]], 0);
    block->construct = is_first ? w->top : block->construct;
    begin_block(w, block);
    for (advance_past_lines(w); p->op == (is_first ? SpvOpVariable : SpvOpPhi);
         advance_past_lines(w)) {
        if (is_first) {
            precheck_variable(p);
            continue;
        }
        require(p, is_plain_data(precheck_result_type(p)));
        p->next = p->end;
        array_push(p->arena, &w->phis, precheck_result(p, MARK(NoContraction)));
    }
    for (; !ends_block(p->op); advance_past_lines(w))
        check_instruction(w);
    check_end_of_block(w);
}

static void check_phi(struct precheck *p, const struct seen_id *phi)
{
    precheck_seek(p, phi->words);
    precheck_result_type(p);
    require(p, phi->block->predecessors.count);
    array_foreach (block, &phi->block->predecessors)
        (*block)->awaiting_phi = phi->words;
    for (uint32_t i = 0; i < phi->block->predecessors.count; i++) {
        take(p);
        p->block = take_id(p)->as_block;
        require(p, p->block && p->block->awaiting_phi == phi->words);
        p->block->awaiting_phi = NULL;
        p->next -= 2;
        require(p, precheck_operand(p) == phi->type);
        take(p);
    }
    require(p, !has_more(p));
}

/* The parameters are defined in a block of their own, which dominates all others. */
static void check_heading(struct walk *w)
{
    struct precheck *p = w->p;
    const struct seen_type *result = precheck_type(p);
    struct seen_id *id = take_id(p);
    require(p, take(p) <= SpvFunctionControlDontInlineMask);
    const struct seen_type *type = w->function->type = precheck_type(p);
    require(p, type->op == SpvOpTypeFunction && type->element == result);
    const bool may_enter = result->op == SpvOpTypeVoid && !type->length;
    precheck_define(p, id, MARK(RelaxedPrecision) | (may_enter ? MARK_ENTRY_POINT : 0));
    id->as_function = w->function;

    w->top->header = p->block = arena_new(p->arena, struct seen_block);
    p->block->jump = p->block;
    advance_past_lines(w);
    for (uint32_t i = 0; i < type->length; i++, advance_past_lines(w)) {
        require(p, p->op == SpvOpFunctionParameter && precheck_result_type(p) == type->members[i]);
        precheck_result(p, 0);
    }
}

const uint32_t *precheck_function(struct precheck *p, const uint32_t *module_end)
{
    struct walk w = {p, arena_new(p->arena, struct seen_function),
                     arena_new(p->arena, struct construct), .module_end = module_end};
    array_push(p->arena, &p->functions, w.function);
    check_heading(&w);
    for (bool is_first = true; is_first || p->op != SpvOpFunctionEnd; is_first = false) {
        check_block(&w, is_first);
        advance(&w);
    }
    require(p, !has_more(p));
    const uint32_t *after = p->end;
    array_foreach (block, &w.blocks)
        require(p, (*block)->has_begun);
    array_foreach (phi, &w.phis)
        check_phi(p, *phi);
    p->block = NULL;
    return after;
}
