/* What only one side of a select needs goes under a uniform branch, which a wave skips if none of
 * its lanes takes that side (a branch on superword condition codes). Shaders write mix(a, b,
 * step()) for an `if`, and most waves lie on one side of the edge. All lanes stay on in the branch,
 * so derivatives work there. */
#include "compiler/passes/cost.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

/* In instructions: the time of a bilinear sample, and the least arithmetic that is worth a branch.
 */
enum { LOAD_COST = 16, LEAST_COST = 40 };

/* Loads under different branches cannot be in flight together once their results are used. */
enum { MAX_LOADING_SIDES = 4 };

enum { MAX_NESTING = 3 };

/* All that the selects on one condition need for one of their sources. */
struct side {
    struct ir_inst *condition;
    uint32_t source;
    uint32_t cost, loads;
    struct ir_block *arm; /* once it has been made */
};

/* Of an instruction. */
struct facts {
    struct side *goal;            /* the only side that needs it, or NULL */
    bool moves;                   /* it comes before the first of that side's selects */
    bool waits;                   /* it depends on a vector load in its run */
    struct ir_inst *first_select; /* on this condition, in the run at hand */
    struct side *sides;           /* its two, if it has such a select */
    uint32_t run, position;
};

struct guarder {
    struct arena *arena;
    struct ir_shader *shader;
    struct facts *facts; /* by id */
    uint32_t id_count, run;
    bool is_load_bound, discards, progress;
};

static bool is_vector_load(const struct ir_inst *inst)
{
    return inst->divergent && inst->bit_size &&
           (inst->op == IR_LOAD || ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE);
}

/* A load that moves starts later, which only pays where loads take longer than the arithmetic. */
static bool can_move(const struct guarder *g, const struct ir_inst *inst)
{
    if (!is_vector_load(inst))
        return ir_has(inst, IR_IS_PURE) && inst->op != IR_SYSTEM;
    return (inst->op == IR_LOAD ? inst->memory.access : inst->image.access) ==
               IR_ACCESS_READ_ONLY &&
           !ir_has(inst, IR_HAS_EFFECT) && g->is_load_bound;
}

/* NULL for what this pass has made. */
static struct facts *facts_in_run(const struct guarder *g, const struct ir_inst *inst)
{
    return inst->id < g->id_count && g->facts[inst->id].run == g->run ? &g->facts[inst->id] : NULL;
}

/* A discarded lane has no vote, but may still be a helper. */
static void note_select(const struct guarder *g, struct ir_inst *select)
{
    struct ir_inst *condition = ir_src(select, 0);
    if (!condition->block || condition->id >= g->id_count || (g->discards && condition->divergent))
        return;
    struct facts *facts = &g->facts[condition->id];
    if (facts->first_select && facts_in_run(g, facts->first_select))
        return;
    facts->first_select = select;
    facts->sides = arena_array(g->arena, struct side, 2);
    for (uint32_t i = 0; i < 2; i++)
        facts->sides[i] = (struct side){condition, 1 + i};
}

static void survey_run(const struct guarder *g, struct ir_inst *first, const struct ir_inst *end)
{
    uint32_t position = 0;
    for (struct ir_inst *inst = first; inst != end; inst = inst->next) {
        if (inst->id >= g->id_count)
            continue;
        bool waits = is_vector_load(inst);
        for (uint32_t i = 0; i < inst->src_count; i++)
            waits |= facts_in_run(g, ir_src(inst, i)) && g->facts[ir_src(inst, i)->id].waits;
        g->facts[inst->id] = (struct facts){.waits = waits, .run = g->run, .position = position++};
        if (inst->op == IR_SELECT)
            note_select(g, inst);
    }
}

/* The outermost select decides; those within are looked at again in its branch. */
static struct side *side_of_use(const struct guarder *g, const struct ir_use *use)
{
    const struct facts *user = facts_in_run(g, use->user);
    if (!user || user->goal || use->user->op != IR_SELECT || !ir_use_index(use))
        return user ? user->goal : NULL;
    const struct ir_inst *condition = ir_src(use->user, 0);
    struct side *sides = condition->id < g->id_count ? g->facts[condition->id].sides : NULL;
    return sides ? &sides[ir_use_index(use) - 1] : NULL;
}

/* A vector cannot leave a branch through a phi, so its readers must all go along. */
static void weigh(const struct guarder *g, const struct ir_inst *inst, struct facts *facts)
{
    struct side *goal = inst->uses && can_move(g, inst) ? side_of_use(g, inst->uses) : NULL;
    for (const struct ir_use *use = inst->uses; goal && use; use = use->next)
        if (side_of_use(g, use) != goal || (inst->components > 1 && !g->facts[use->user->id].moves))
            return;
    if (!goal)
        return;
    facts->goal = goal;
    facts->moves =
        facts->position < g->facts[g->facts[goal->condition->id].first_select->id].position;
    if (facts->moves) {
        goal->cost += ir_cost(inst);
        goal->loads += is_vector_load(inst);
    }
}

static struct ir_block *make_arm(const struct guarder *g, const struct side *side)
{
    struct ir_builder b = ir_builder_before(g->shader, g->facts[side->condition->id].first_select);
    struct ir_inst *taken =
        side->source == 1 ? side->condition : ir_op1(&b, IR_NOT, side->condition);
    if (side->condition->divergent) {
        struct ir_inst *lanes = ir_op1(&b, IR_BALLOT, taken);
        struct ir_inst *low = ir_op1(&b, IR_LOW32, lanes);
        taken = ir_op_int(&b, IR_INE, ir_op2(&b, IR_OR, low, ir_op1(&b, IR_HIGH32, lanes)), 0);
    }
    return ir_begin_if(&b, taken)->arms[0];
}

/* Its users have been moved before it. Those that stay outside read zero if the arm is skipped. */
static void move_into(struct ir_shader *shader, struct ir_block *arm, struct ir_inst *inst)
{
    struct ir_inst *phi = NULL;
    ir_move(arm, arm->first, inst);
    for (struct ir_use *use = inst->uses, *next; use; use = next) {
        next = use->next;
        if (use->user->block == arm)
            continue;
        phi = phi ? phi : ir_phi_after(shader, arm->parent, inst->bit_size);
        phi->divergent = inst->divergent;
        ir_set_src(use->user, ir_use_index(use), phi);
    }
    if (phi) {
        ir_set_src(phi, 0, inst);
        ir_set_src(phi, 1, ir_constant(shader, inst->bit_size, 0));
    }
}

/* A load must not be made to wait for another. */
static bool pays(const struct guarder *g, const struct side *side, uint32_t loading_sides)
{
    const struct facts *condition = facts_in_run(g, side->condition);
    if (!side->loads)
        return side->cost >= LEAST_COST;
    return loading_sides <= MAX_LOADING_SIDES && !(condition && condition->waits);
}

static void guard_block(struct guarder *g, struct ir_block *block, uint32_t nesting);

/* A run is code without control flow or discards, up to `end`. */
static void guard_run(struct guarder *g, struct ir_inst *first, struct ir_inst *end,
                      uint32_t nesting)
{
    struct ir_inst *last = end ? end->prev : first->block->last;
    ARRAY(struct ir_inst *) movers = {0};
    ARRAY(struct ir_block *) arms = {0};
    uint32_t loading_sides = 0;

    g->run++;
    survey_run(g, first, end);
    for (struct ir_inst *inst = last; inst != first->prev; inst = inst->prev) {
        struct facts *facts = facts_in_run(g, inst);
        if (facts)
            weigh(g, inst, facts);
        if (facts && facts->moves) {
            array_push(g->arena, &movers, inst);
            loading_sides += is_vector_load(inst) && facts->goal->loads == 1;
        }
    }
    array_foreach (inst, &movers) {
        struct side *side = g->facts[(*inst)->id].goal;
        if (!pays(g, side, loading_sides))
            continue;
        if (!side->arm) {
            side->arm = make_arm(g, side);
            array_push(g->arena, &arms, side->arm);
        }
        move_into(g->shader, side->arm, *inst);
        g->progress = true;
    }
    array_foreach (arm, &arms)
        if (nesting < MAX_NESTING)
            guard_block(g, *arm, nesting + 1);
}

static void guard_block(struct guarder *g, struct ir_block *block, uint32_t nesting)
{
    struct ir_inst *first = ir_skip_phis(block->first);
    bool has_select = false;
    for (struct ir_inst *inst = first; first; inst = inst ? ir_skip_phis(inst->next) : NULL) {
        has_select |= inst && inst->op == IR_SELECT;
        if (inst && !ir_child_count(inst) && !ir_is_discard(inst))
            continue;
        if (has_select)
            guard_run(g, first, inst, nesting);
        for (uint32_t i = 0; inst && i < ir_child_count(inst); i++)
            guard_block(g, ir_child(inst, i), nesting);
        first = inst ? ir_skip_phis(inst->next) : NULL;
        has_select = false;
    }
}

static bool is_load_bound(const struct ir_block *body)
{
    uint32_t arithmetic = 0, loads = 0;
    ir_foreach_node (inst, body) {
        arithmetic += ir_has(inst, IR_IS_ALU) ? ir_cost(inst) : 0;
        loads += is_vector_load(inst);
    }
    return loads * LOAD_COST >= arithmetic;
}

bool pass_guard_selects(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct guarder g = {compilation->scratch, shader};
    bool has_select = false;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        has_select |= inst->op == IR_SELECT;
        g.discards |= ir_is_discard(inst);
    }
    if (!has_select)
        return false;
    ir_find_divergence(shader);
    ir_renumber(shader); /* which keeps the table small */
    g.facts = ir_table(compilation, struct facts);
    g.id_count = shader->id_count;
    g.is_load_bound = is_load_bound(ir_entry_block(shader));
    guard_block(&g, ir_entry_block(shader), 0);
    return g.progress;
}
