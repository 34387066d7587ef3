/* Moves loads of descriptors and uniforms out of ifs and loops, and from behind them, to the start
 * of the shader. There they share one wait, where each would have had its own. They hold SGPRs from
 * then on, so only the first few move, and those in loops before the others. */
#include "compiler/passes/cost.h"
#include "compiler/passes/rewrite.h"

enum { MAX_DWORDS = 48 };

/* Of the SGPRs that a wave has at full occupancy: for masks, temporaries and VCC. */
enum { OTHER_SGPRS = 28 };

struct hoister {
    struct ir_block *body;
    struct ir_inst *first_construct;
    struct ir_inst *loads[MAX_DWORDS]; /* that are in front of it */
    uint32_t count, room;              /* the latter in dwords */
    bool progress;
};

static bool is_in_front(const struct hoister *h, const struct ir_inst *value)
{
    for (uint32_t i = 0; i < h->count; i++)
        if (h->loads[i] == value)
            return true;
    return !value->block;
}

static struct ir_inst *find_twin(const struct hoister *h, const struct ir_inst *load)
{
    for (uint32_t i = 0; i < h->count; i++) {
        struct ir_inst *other = h->loads[i];
        if (ir_src(other, 0) == ir_src(load, 0) && ir_src(other, 1) == ir_src(load, 1) &&
            !memcmp(&other->memory, &load->memory, sizeof load->memory))
            return other;
    }
    return NULL;
}

static void hoist(struct hoister *h, struct ir_inst *load, bool is_behind)
{
    if (load->op != IR_LOAD || !ir_can_speculate(load) || load->memory.bytes < 4 ||
        !is_in_front(h, ir_src(load, 0)))
        return;
    struct ir_inst *twin = find_twin(h, load);
    if (twin && twin != load) {
        ir_replace(load, twin);
        h->progress = true;
    } else if (!twin && load->components <= h->room) {
        h->room -= load->components;
        h->loads[h->count++] = load;
        if (is_behind)
            ir_move(h->body, h->first_construct, load);
        h->progress |= is_behind;
    }
}

static void hoist_from(struct hoister *h, struct ir_inst *first, bool in_loop, bool wants_all)
{
    for (struct ir_inst *inst = first, *next; inst; inst = next) {
        next = inst->next;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            hoist_from(h, ir_child(inst, i)->first, in_loop || inst->op == IR_LOOP, wants_all);
        /* A load in a loop may need a descriptor from outside. */
        if (in_loop && inst->op == IR_LOAD && ir_src(inst, 0)->block)
            hoist(h, ir_src(inst, 0), true);
        if (in_loop || wants_all)
            hoist(h, inst, true);
    }
}

bool pass_hoist_scalar_loads(struct compilation *compilation)
{
    const struct target *target = &compilation->options->target;
    struct hoister h = {ir_entry_block(compilation->shader)};
    h.room = MIN(target->sgprs_per_simd / target->wave_slots - OTHER_SGPRS, MAX_DWORDS);
    h.first_construct = h.body->first;
    while (h.first_construct && !ir_child_count(h.first_construct))
        h.first_construct = h.first_construct->next;
    if (!h.first_construct)
        return false;
    for (struct ir_inst *inst = h.body->first, *next; inst != h.first_construct; inst = next) {
        next = inst->next;
        hoist(&h, inst, false);
    }
    hoist_from(&h, h.first_construct, false, false);
    hoist_from(&h, h.first_construct, false, true);
    return h.progress;
}
