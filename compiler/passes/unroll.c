/* Unrolls loops completely. The trip count is found by running the loop on constants until a break
 * is sure to be taken. The body is then repeated inside the loop itself, so its other breaks need
 * no care; folding decides the tests, and the loop ends up running once. */
#include "compiler/ir/clone.h"
#include "compiler/ir/evaluate.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/rewrite.h"

/* In instructions. MAX_SIZE keeps the copies within a quarter of the instruction cache. */
enum { MAX_TRIPS = 64, MAX_SIZE = 1536, MAX_ARRAY_SIZE = 2048 };

/* What a trip saves, in issue slots: the two branches, and part of the wait for each load, which
 * can now start during the trips before. The code may grow by GROWTH_PER_SLOT for each. */
enum { BRANCH_SLOTS = 7, LOAD_SLOTS = 4, GROWTH_PER_SLOT = 8 };

/* A loop that waits on each trip gains little from losing its branch. */
enum { BARRIER_COST = 64 };

#define UNKNOWN_TRIPS UINT32_MAX

struct known {
    uint64_t bits;
    bool is_known;
};

struct unroller {
    struct compilation *compilation;
    struct known *values; /* by id */
    uint32_t id_count;
};

static struct known value_of(const struct unroller *u, const struct ir_inst *value)
{
    if (ir_is_const(value))
        return (struct known){value->bits, true};
    return value->id < u->id_count ? u->values[value->id] : (struct known){0};
}

static struct known evaluate(const struct unroller *u, const struct ir_inst *inst)
{
    uint64_t srcs[IR_MAX_ALU_SRCS] = {0};
    for (uint32_t i = 0; i < inst->src_count; i++) {
        struct known src = value_of(u, ir_src(inst, i));
        if (!src.is_known)
            return src;
        srcs[i] = src.bits;
    }
    struct ir_operation operation = {inst->op, inst->bit_size, ir_src(inst, 0)->bit_size,
                                     u->compilation->shader->float_mode};
    return (struct known){ir_evaluate(&operation, srcs), true};
}

/* Phis take their sources all at once. */
static void enter_body(struct unroller *u, const struct ir_block *body, uint32_t source)
{
    ARRAY(struct known) incoming = {0};
    ir_foreach_phi (phi, body->first)
        array_push(u->compilation->scratch, &incoming, value_of(u, ir_src(phi, source)));
    uint32_t i = 0;
    ir_foreach_phi (phi, body->first)
        u->values[phi->id] = incoming.items[i++];
}

enum outcome { UNDECIDED, REPEATS, LEAVES };

static enum outcome run_body(struct unroller *u, const struct ir_block *body)
{
    enum outcome outcome = UNDECIDED;
    ir_foreach_inst (inst, body) {
        if (ir_has(inst, IR_IS_ALU))
            u->values[inst->id] = evaluate(u, inst);
        if (inst->op != IR_IF || !ir_ends_in_break(inst->arms[0]))
            continue;
        struct known condition = value_of(u, ir_src(inst, 0));
        if (condition.is_known && condition.bits)
            return LEAVES;
        if (condition.is_known)
            outcome = REPEATS;
    }
    return outcome;
}

/* How often the back edge is taken, or UNKNOWN_TRIPS, also if that is too often. */
static uint32_t count_trips(struct unroller *u, const struct ir_block *body)
{
    for (uint32_t trips = 0; trips <= MAX_TRIPS; trips++) {
        enter_body(u, body, trips > 0);
        enum outcome outcome = run_body(u, body);
        if (outcome != REPEATS)
            return outcome == LEAVES ? trips : UNKNOWN_TRIPS;
    }
    return UNKNOWN_TRIPS;
}

/* Of one trip. */
struct weight {
    uint32_t size, saving;
    bool indexes_array;
};

static bool reads_memory(const struct ir_inst *inst)
{
    if (inst->op == IR_LOAD_DEREF)
        return ir_src(inst, 0)->deref.mode != IR_MODE_PRIVATE;
    return inst->op == IR_LOAD || (ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE && inst->bit_size);
}

/* What is known on each trip folds away, and so is saved. A nested loop gains nothing. */
static void weigh(const struct unroller *u, const struct ir_block *block, bool is_nested,
                  struct weight *weight)
{
    for (const struct ir_inst *inst = block->first; inst && weight->size <= MAX_ARRAY_SIZE;
         inst = inst->next) {
        if (value_of(u, inst).is_known)
            weight->saving += ir_cost(inst);
        else
            weight->size += inst->op == IR_BARRIER ? BARRIER_COST : ir_cost(inst);
        if (!is_nested && reads_memory(inst))
            weight->saving += LOAD_SLOTS;
        if (inst->op == IR_DEREF_ELEMENT && inst->deref.mode == IR_MODE_PRIVATE)
            weight->indexes_array |=
                !ir_is_const(ir_src(inst, 1)) && value_of(u, ir_src(inst, 1)).is_known;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            weigh(u, ir_child(inst, i), is_nested || inst->op == IR_LOOP, weight);
    }
}

/* It is worth most when it lets an array live in registers. */
static bool is_worth_unrolling(const struct unroller *u, const struct ir_block *body,
                               uint32_t trips)
{
    struct weight weight = {.saving = BRANCH_SLOTS};
    weigh(u, body, false, &weight);
    if (trips <= 1 || weight.indexes_array)
        return weight.size * MAX(trips, 1) <= MAX_ARRAY_SIZE;
    return weight.size * trips <= MAX_SIZE && weight.size <= GROWTH_PER_SLOT * weight.saving;
}

static void repeat_body(struct compilation *compilation, struct ir_inst *loop, uint32_t trips)
{
    struct ir_block *body = loop->loop.body;
    struct ir_inst *first = ir_skip_phis(body->first), *last = body->last;
    struct ir_builder b = {compilation->shader, body, .line = loop->line};
    for (uint32_t trip = 0; trip < trips; trip++) {
        ir_copy_next_trip(compilation->scratch, body);
        ir_clone_from(&b, first, last);
    }
    ir_break(&b);
    ir_forget_copies(body);
    ir_foreach_phi (phi, body->first)
        ir_replace(phi, ir_src(phi, 0));
}

static void forget_values(struct unroller *u, const struct ir_block *body)
{
    ir_foreach_inst (inst, body)
        u->values[inst->id].is_known = false;
}

/* A loop waits for the next round if one inside it was unrolled, as its size is not yet known. */
static bool unroll_block(struct unroller *u, struct ir_block *block)
{
    bool progress = false;
    ir_foreach_inst (inst, block) {
        bool inner_progress = false;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            inner_progress |= unroll_block(u, ir_child(inst, i));
        progress |= inner_progress;
        if (inst->op != IR_LOOP || inner_progress || ir_ends_in_break(inst->loop.body))
            continue;
        uint32_t trips = count_trips(u, inst->loop.body);
        bool unrolls = trips != UNKNOWN_TRIPS && is_worth_unrolling(u, inst->loop.body, trips);
        forget_values(u, inst->loop.body);
        if (unrolls)
            repeat_body(u->compilation, inst, trips);
        progress |= unrolls;
    }
    return progress;
}

bool pass_unroll(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct unroller unroller = {compilation, ir_table(compilation, struct known), shader->id_count};
    return unroll_block(&unroller, ir_entry_block(shader));
}
