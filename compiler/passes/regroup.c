/* Applies the rules of regroup.def, which move what the components of a vector have in common
 * out of them: (v * s) * t becomes v * (s * t). One walk counts the siblings of each match, and a
 * second rewrites those that have enough. Keeps the control flow, and leaves the sharing itself to
 * number-values. */
#include "compiler/ir/evaluate.h"
#include "compiler/ir/range.h"
#include "compiler/passes/pattern.h"
#include "compiler/passes/rewrite.h"

static const struct {
    const char *pattern, *replacement;
    uint32_t siblings;
} rules[] = {
#define REGROUP(pattern, replacement, siblings) {pattern, replacement, siblings},
#include "compiler/passes/regroup.def"
#undef REGROUP
};

/* The matches of one rule in one block that agree in b, c and d. */
struct family {
    uint64_t key;
    const struct ir_inst *last;
    uint32_t size; /* 0 for a free entry */
};

struct regrouper {
    const struct pattern *patterns[COUNT_OF(rules)], *replacements[COUNT_OF(rules)];
    struct family *families; /* a hash table */
    uint32_t family_mask;
    uint32_t rule; /* that is being tried */
    bool has_any;
};

/* Families whose keys are equal are taken for one, which costs an instruction at worst. */
static uint64_t key_of(const struct match *m)
{
    const struct regrouper *r = m->context;
    const struct ir_inst *parts[] = {m->b, m->c, m->d, m->root->block->parent};
    uint64_t key = (uint64_t)r->rule << 32;
    for (uint32_t i = 0; i < COUNT_OF(parts); i++)
        key = (key + (parts[i] ? parts[i]->id + 1 : 0)) * IR_HASH_FACTOR;
    return key;
}

/* Its entry, or else a free one; NULL if all the places for it are taken. */
static struct family *find_family(const struct regrouper *r, uint64_t key)
{
    enum { MAX_PROBES = 8 };
    for (uint32_t i = 0; i < MAX_PROBES; i++) {
        struct family *family = &r->families[((key >> 32) + i) & r->family_mask];
        if (!family->size || family->key == key)
            return family;
    }
    return NULL;
}

/* What is computed from it must not overflow, or lose the digits of `a`, where the original did
 * not. */
static bool is_tame(const struct ir_inst *shared, bool is_added)
{
    if (!ir_is_const(shared) || shared->bit_size == 1)
        return true;
    return ir_is_moderate(ir_float_value(32, shared->bits), is_added ? 16 : 32);
}

/* Two divisors may each be tiny, with a dividend of zero. */
static bool is_safe(const struct match *m)
{
    const bool is_added = m->root->op != IR_FMUL;
    return m->a != m->e && is_tame(m->b, is_added) && is_tame(m->c, is_added) &&
           !(m->b->op == IR_FRCP && m->c->op == IR_FRCP) && !ir_may_feed_hash(m->root);
}

static bool is_outside(const struct ir_inst *value, const struct ir_inst *loop)
{
    return !value || !value->block || !ir_block_contains(loop->loop.body, value->block);
}

/* The trips of a loop are siblings too. */
static bool is_invariant(const struct match *m)
{
    const struct ir_inst *loop = ir_enclosing_loop(m->root->block);
    return loop && loop->loop.body == m->root->block && !is_outside(m->a, loop) &&
           is_outside(m->b, loop) && is_outside(m->c, loop) && is_outside(m->d, loop);
}

static bool pays(const struct match *m)
{
    const struct regrouper *r = m->context;
    const struct family *family = find_family(r, key_of(m));
    return ((family && family->size >= rules[r->rule].siblings) || is_invariant(m)) && is_safe(m);
}

/* Refuses every match, so as to see them all. */
static bool count_sibling(const struct match *m)
{
    struct regrouper *r = m->context;
    const uint64_t key = key_of(m);
    struct family *family = find_family(r, key);
    if (family && family->last != m->root)
        *family = (struct family){key, m->root, family->size + 1};
    r->has_any = r->has_any || pays(m);
    return false;
}

static bool find_match(struct regrouper *r, struct match *match)
{
    const struct ir_inst *inst = match->root;
    if (inst->bit_size != 32 || !ir_has(inst, IR_IS_ALU) || !inst->uses)
        return false;
    const uint64_t shape = pattern_shape_of(inst);
    for (r->rule = 0; r->rule < COUNT_OF(rules); r->rule++) {
        const struct pattern *pattern = r->patterns[r->rule];
        if (pattern->op == inst->op && pattern_may_match(pattern, shape) &&
            pattern_match(pattern, match))
            return true;
    }
    return false;
}

bool pass_regroup(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct ir_block *body = ir_entry_block(shader);
    const uint32_t capacity = UINT32_C(4) << highest_bit(ir_block_size(body) + 1);
    struct regrouper r = {.families = arena_array(compilation->scratch, struct family, capacity),
                          .family_mask = capacity - 1};
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        r.patterns[i] = pattern_parse(compilation->scratch, rules[i].pattern);
    ir_foreach_node (inst, body)
        find_match(&r, &(struct match){shader, count_sibling, IR_NSZ, inst, &r});

    bool progress = false;
    ir_foreach_node (inst, body) {
        struct match match = {shader, pays, IR_NSZ, inst, &r};
        if (!r.has_any || !find_match(&r, &match))
            continue;
        struct ir_builder b = ir_builder_before(shader, inst);
        b.flags = IR_NSZ;
        if (!r.replacements[r.rule])
            r.replacements[r.rule] = pattern_parse(compilation->scratch, rules[r.rule].replacement);
        ir_replace_unused_too(inst, pattern_build(&b, r.replacements[r.rule], &match, 32));
        progress = true;
    }
    return progress;
}
