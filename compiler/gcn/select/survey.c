/* What selection must know before it emits anything: whether helper lanes run, how lanes can leave
 * each construct, and which values need the vector unit. */
#include "compiler/gcn/select/selector.h"

bool select_needs_helpers(const struct selector *s, const struct ir_inst *inst)
{
    return s->compilation->kernel->stage == STAGE_FRAGMENT &&
           (ir_reads_quad(inst) || inst->op == IR_IS_HELPER);
}

struct exits {
    bool falls, breaks, kills;
};

/* A terminated lane goes on as a helper unless a loop might then wait for it. */
static bool turns_lanes_off(const struct selector *s, const struct ir_inst *inst,
                            uint32_t last_in_loop)
{
    if (inst->op == IR_TERMINATE && inst->id <= last_in_loop)
        return true;
    return ir_is_discard(inst) && !s->needs_helpers;
}

static struct exits survey_block(struct selector *s, const struct ir_block *block,
                                 uint32_t last_in_loop)
{
    struct exits exits = {.falls = true};
    ir_foreach_inst (inst, block) {
        struct value_facts *facts = &s->facts[inst->id];
        facts->kills = turns_lanes_off(s, inst, last_in_loop);
        for (uint32_t i = 0; i < ir_child_count(inst); i++) {
            struct exits child = survey_block(s, ir_child(inst, i), last_in_loop);
            facts->arm_falls[i] = child.falls;
            facts->breaks |= child.breaks && inst->op == IR_IF;
            facts->kills |= child.kills;
        }
        s->kills_in_loops |= inst->op == IR_LOOP && inst->divergent && facts->kills;
        exits.breaks |= facts->breaks || inst->op == IR_BREAK;
        exits.kills |= facts->kills;
        if (inst->op == IR_BREAK ||
            (inst->op == IR_IF && !facts->arm_falls[0] && !facts->arm_falls[1]))
            exits.falls = false;
    }
    return exits;
}

/* Whether the result is in SGPRs wherever the sources are. */
static bool always_scalar(const struct ir_inst *inst)
{
    return inst->op == IR_BALLOT || inst->op == IR_READ_FIRST || inst->op == IR_READ_LANE ||
           (inst->op == IR_REDUCE && inst->reduction.cluster == WAVE_LANES) ||
           select_is_scalar_load(inst);
}

static bool needs_vector_unit(const struct selector *s, const struct ir_inst *inst)
{
    if (inst->divergent)
        return true;
    if (inst->op == IR_PHI) {
        const struct ir_inst *construct = inst->construct;
        const bool *falls = s->facts[construct->id].arm_falls;
        bool merges = construct->op == IR_IF ? falls[0] && falls[1] : !ir_is_header_phi(inst);
        return construct->divergent && merges;
    }
    if (ir_has(inst, IR_IS_ALU))
        return !select_has_scalar_form(s, inst);
    if (inst->op == IR_SYSTEM) /* an id is in a VGPR even where the group has only one */
        return inst->system <= IR_SYSTEM_LOCAL_ID_Z || inst->system == IR_SYSTEM_INSTANCE_ID ||
               inst->system >= IR_SYSTEM_PERSP_I;
    return inst->op != IR_VEC && inst->op != IR_EXTRACT;
}

/* A uniform condition can pick between SGPRs even if the vector unit computed it. */
static bool follows_to_vector_unit(const struct ir_use *use)
{
    return !always_scalar(use->user) &&
           (use->user->op != IR_SELECT || ir_use_index(use) != 0 || use->user->bit_size == 1);
}

/* Roughly how many VALU issue slots are freed if the value is in an SGPR. `budget` bounds the
 * search. */
static uint32_t scalar_gain(const struct selector *s, const struct ir_inst *value, uint32_t *budget)
{
    enum { MULTIPLY_SLOTS = 4 };
    uint32_t gain = 0;
    for (const struct ir_use *use = value->uses; use && *budget; use = use->next) {
        const struct ir_inst *user = use->user;
        --*budget;
        if (select_is_scalar_load(user))
            gain++;
        else if (!user->divergent && ir_has(user, IR_IS_ALU) && !ir_has(user, IR_READS_FLOAT) &&
                 user->op != IR_SELECT && select_has_scalar_form(s, user))
            gain += (user->op == IR_IMUL ? MULTIPLY_SLOTS : 1) +
                    (user->bit_size == 32 ? scalar_gain(s, user, budget) : 0);
    }
    return gain;
}

/* v_readfirstlane takes one slot, and the scalar unit then waits for it. */
static bool is_worth_reading_back(const struct selector *s, const struct ir_inst *value)
{
    enum { MIN_GAIN = 2, SEARCH_BUDGET = 32 };
    return !value->divergent && value->bit_size == 32 && value->components == 1 &&
           ir_has(value, IR_IS_ALU) &&
           scalar_gain(s, value, &(uint32_t){SEARCH_BUDGET}) >= MIN_GAIN;
}

struct worklist {
    const struct ir_inst **items;
    uint32_t count, capacity;
};

static void mark_vector(struct selector *s, struct worklist *work, const struct ir_inst *value)
{
    struct value_facts *facts = &s->facts[value->id];
    if (facts->vector || facts->reads_back)
        return;
    facts->reads_back = is_worth_reading_back(s, value);
    facts->vector = !facts->reads_back;
    if (facts->vector)
        array_push(s->compilation->scratch, work, value);
}

static void find_vector_values(struct selector *s, const struct ir_block *body)
{
    struct worklist work = {0};
    ir_foreach_node (inst, body)
        if (inst->bit_size && !always_scalar(inst) && needs_vector_unit(s, inst))
            mark_vector(s, &work, inst);
    while (work.count) {
        const struct ir_inst *value = array_pop(&work);
        ir_foreach_use (use, value)
            if (follows_to_vector_unit(use))
                mark_vector(s, &work, use->user);
    }
}

void select_survey(struct selector *s)
{
    const struct ir_block *body = ir_entry_block(s->shader);
    uint32_t last_in_loop = 0;
    ir_foreach_node (inst, body) {
        s->needs_helpers |= select_needs_helpers(s, inst);
        if (ir_enclosing_loop(inst->block))
            last_in_loop = inst->id;
    }
    survey_block(s, body, last_in_loop);
    find_vector_values(s, body);
}
