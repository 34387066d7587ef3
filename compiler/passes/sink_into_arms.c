/* Moves what only one arm of a later `if` needs into that arm, so that a wave that skips the arm
 * skips that too. Keeps the control flow. */
#include "compiler/passes/divergence.h"
#include "compiler/passes/rewrite.h"

/* How many more VGPRs than before may be live on the way to an arm. */
enum { MAX_GROWTH = 3 };

struct arm {
    struct ir_block *block;
    int32_t growth;
    const struct ir_inst *earliest; /* that can go there within MAX_GROWTH, with all after it */
    bool is_full;                   /* that one has been moved */
};

/* Of an instruction. */
struct facts {
    struct arm arms[2];  /* its own */
    struct arm *goal;    /* where it could go, or NULL */
    struct arm *entered; /* the last whose growth counts it */
    bool feeds_lanes;    /* other lanes may read it, or something that is computed from it */
};

struct sinker {
    struct facts *facts; /* by id */
    bool discards, progress;
};

static void find_lane_sources(struct sinker *s, struct arena *arena, const struct ir_block *body)
{
    ARRAY(const struct ir_inst *) pending = {0};
    ir_foreach_node (inst, body) {
        s->discards |= ir_is_discard(inst);
        if (ir_reads_quad(inst) || ir_has(inst, IR_CROSSES_LANES)) {
            s->facts[inst->id].feeds_lanes = true;
            array_push(arena, &pending, inst);
        }
        /* What is stored may come back in a load. */
        if (inst->op == IR_STORE && inst->memory.space == IR_SPACE_SCRATCH)
            array_push(arena, &pending, inst);
    }
    while (pending.count) {
        const struct ir_inst *inst = array_pop(&pending);
        const bool merges = inst->op == IR_PHI && inst->construct->op == IR_IF;
        for (uint32_t i = 0; i < inst->src_count + merges; i++) {
            const struct ir_inst *src = i < inst->src_count ? ir_src(inst, i) : inst->construct;
            if (!s->facts[src->id].feeds_lanes)
                array_push(arena, &pending, src);
            s->facts[src->id].feeds_lanes = true;
        }
    }
}

/* A phi reads its source at the end of the edge that it comes along. */
static struct ir_block *block_of_use(const struct ir_use *use)
{
    const struct ir_inst *user = use->user;
    if (user->op != IR_PHI || ir_is_header_phi(user))
        return user->block;
    if (user->construct->op == IR_IF)
        return user->construct->arms[ir_use_index(use)];
    return user->construct->loop.breaks.items[ir_use_index(use)]->block;
}

/* The arm, of an `if` in the value's own block, that holds the use or is to; or NULL. */
static struct arm *arm_of_use(const struct sinker *s, const struct ir_use *use)
{
    struct ir_block *block = block_of_use(use);
    if (block == use->value->block)
        return s->facts[use->user->id].goal;
    while (block->parent && block->parent->block != use->value->block)
        block = block->parent->block;
    if (!block->parent || block->parent->op != IR_IF)
        return NULL;
    struct arm *arm = &s->facts[block->parent->id].arms[block == block->parent->arms[1]];
    arm->block = block;
    return arm;
}

/* Scalar loads stay, since they cost no vector time and their latency is better hidden early. */
static bool can_move(const struct ir_inst *inst)
{
    if (ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE)
        return inst->bit_size && !ir_has(inst, IR_HAS_EFFECT) &&
               inst->image.access == IR_ACCESS_READ_ONLY;
    return ir_has(inst, IR_IS_PURE);
}

/* Shaders count on the neighbours' coordinates of a sample in a divergent arm, so these must be
 * computed while all lanes of a quad are there. */
static bool keeps_lanes(const struct sinker *s, const struct arm *arm)
{
    const struct ir_inst *branch = arm->block->parent;
    return !branch->divergent && !s->discards && !ir_enclosing_loop(branch->block);
}

static struct arm *find_goal(const struct sinker *s, const struct ir_inst *inst)
{
    struct arm *goal = inst->uses && can_move(inst) ? arm_of_use(s, inst->uses) : NULL;
    if (!goal || (s->facts[inst->id].feeds_lanes && !keeps_lanes(s, goal)))
        return NULL;
    ir_foreach_use (use, inst) {
        if (arm_of_use(s, use) != goal)
            return NULL;
    }
    return goal;
}

static int32_t vgprs_of(const struct ir_inst *value)
{
    const bool is_part = value->op == IR_EXTRACT || value->op == IR_VEC;
    if (!value->block || value->bit_size == 1 ||
        (!value->divergent && (is_part || value->op == IR_LOAD)))
        return 0;
    return value->components * value->bit_size / 32;
}

static void weigh(const struct sinker *s, const struct ir_inst *inst, struct arm *goal)
{
    goal->growth -= vgprs_of(inst);
    for (uint32_t i = 0; i < inst->src_count; i++) {
        struct facts *source = &s->facts[ir_src(inst, i)->id];
        goal->growth += source->entered == goal ? 0 : vgprs_of(ir_src(inst, i));
        source->entered = goal;
    }
    if (goal->growth <= MAX_GROWTH)
        goal->earliest = inst;
}

static void sink_from(struct sinker *s, struct ir_block *block)
{
    bool precedes_branch = false;
    ir_foreach_inst_reverse (inst, block) {
        struct arm *goal = s->facts[inst->id].goal = precedes_branch ? find_goal(s, inst) : NULL;
        if (goal)
            weigh(s, inst, goal);
        precedes_branch |= inst->op == IR_IF;
    }
    ir_foreach_inst_reverse (inst, block) {
        struct arm *goal = s->facts[inst->id].goal;
        if (!goal || !goal->earliest || goal->is_full)
            continue;
        ir_move(goal->block, goal->block->first, inst);
        goal->is_full = inst == goal->earliest;
        s->progress = true;
    }
    ir_foreach_inst (inst, block)
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            sink_from(s, ir_child(inst, i));
}

static bool has_branch(const struct ir_block *body)
{
    ir_foreach_inst (inst, body) {
        if (ir_child_count(inst))
            return true;
    }
    return false;
}

bool pass_sink_into_arms(struct compilation *compilation)
{
    struct ir_block *body = ir_entry_block(compilation->shader);
    if (!has_branch(body))
        return false;
    ir_find_divergence(compilation->shader);
    ir_renumber(compilation->shader); /* which keeps the table small */
    struct sinker s = {ir_table(compilation, struct facts)};
    find_lane_sources(&s, compilation->scratch, body);
    sink_from(&s, body);
    return s.progress;
}
