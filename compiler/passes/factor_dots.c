/* Turns dot(v * s, w) into dot(v, w) * s, where that saves more products v[i] * s than it adds: a
 * vector that is normalised only for a dot product needs no scaled copy. Keeps the control flow. */
#include "compiler/passes/dot.h"
#include "compiler/passes/rewrite.h"

/* The factors of both factors of a dot product's first term. */
enum { CANDIDATES = 4 };

/* Of a value. */
struct tally {
    uint32_t dots, freed; /* as a scale: what it would leave, and the products that would go */
    uint32_t absorbed[2]; /* as a product: the uses that can do without it, by its scale's side */
};

struct factorer {
    struct tally *tallies; /* by id */
    uint32_t id_count;
};

static struct ir_inst *without_sign(struct ir_inst *value)
{
    return value->op == IR_FNEG ? ir_src(value, 0) : value;
}

/* Which source of the product the scale is, or -1. */
static int side_of_scale(const struct ir_inst *product, const struct ir_inst *scale)
{
    if (!ir_is_fast(product, IR_FMUL))
        return -1;
    return ir_src(product, 1) == scale ? 1 : ir_src(product, 0) == scale ? 0 : -1;
}

/* The factor of a term that holds the scale, or NULL. */
static struct ir_inst **scaled_factor(struct ir_inst **term, const struct ir_inst *scale)
{
    for (uint32_t i = 0; i < 2; i++)
        if (side_of_scale(without_sign(term[i]), scale) >= 0)
            return &term[i];
    return NULL;
}

/* NULL unless every term holds it. */
static struct ir_inst *common_scale(const struct factorer *f, struct dot *dot, uint32_t candidate)
{
    const struct ir_inst *product = without_sign(dot->factors[0][candidate / 2]);
    struct ir_inst *scale = ir_is_fast(product, IR_FMUL) ? ir_src(product, candidate % 2) : NULL;
    for (uint32_t i = 0; scale && i < dot->count; i++)
        if (!scaled_factor(dot->factors[i], scale))
            return NULL;
    return scale && scale->id < f->id_count ? scale : NULL;
}

/* A sum takes the product into a multiply-add for nothing. The count stops at a limit. */
static uint32_t costly_uses(const struct ir_inst *value)
{
    enum { MAX_USES = 16 };
    uint32_t count = 0, seen = 0;
    ir_foreach_use (use, value) {
        const struct ir_inst *user = use->user;
        const bool is_sum = ir_is_fast(user, IR_FADD) || ir_is_fast(user, IR_FSUB);
        if (++seen > MAX_USES)
            return UINT16_MAX;
        count += user->op == IR_FNEG ? costly_uses(user) : !is_sum || user->block != value->block;
    }
    return count;
}

static void count_dot(const struct factorer *f, struct dot *dot)
{
    for (uint32_t candidate = 0; candidate < CANDIDATES; candidate++) {
        const struct ir_inst *scale = common_scale(f, dot, candidate);
        for (uint32_t i = 0; scale && i < dot->count; i++) {
            const struct ir_inst *product = without_sign(*scaled_factor(dot->factors[i], scale));
            uint32_t *absorbed = &f->tallies[product->id].absorbed[side_of_scale(product, scale)];
            f->tallies[scale->id].freed += ++*absorbed == costly_uses(product);
        }
        if (scale)
            f->tallies[scale->id].dots++;
    }
}

static void strip_scale(struct ir_builder *b, struct dot *dot, const struct ir_inst *scale)
{
    for (uint32_t i = 0; i < dot->count; i++) {
        struct ir_inst **factor = scaled_factor(dot->factors[i], scale);
        const struct ir_inst *product = without_sign(*factor);
        struct ir_inst *rest = ir_src(product, !side_of_scale(product, scale));
        *factor = *factor == product ? rest : ir_op1(b, IR_FNEG, rest);
    }
}

/* NULL if no scale is worth it. */
static struct ir_inst *factor(const struct factorer *f, struct ir_builder *b, struct dot *dot)
{
    struct ir_inst *scales[CANDIDATES], *sum = NULL;
    uint32_t count = 0;
    for (uint32_t candidate = 0; candidate < CANDIDATES; candidate++) {
        struct ir_inst *scale = common_scale(f, dot, candidate);
        if (scale && f->tallies[scale->id].freed > f->tallies[scale->id].dots) {
            strip_scale(b, dot, scale);
            scales[count++] = scale;
        }
    }
    for (uint32_t i = dot->count; count && i--;)
        sum = dot_accumulate(b, sum, dot->factors[i][0], dot->factors[i][1]);
    while (count)
        sum = ir_op2(b, IR_FMUL, sum, scales[--count]);
    return sum;
}

static bool is_whole_dot(const struct ir_inst *inst, struct dot *dot)
{
    return inst->op == IR_FADD && inst->bit_size == 32 && inst->uses && dot_match(inst, dot) &&
           !dot_is_partial(inst);
}

bool pass_factor_dots(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    const struct factorer f = {ir_table(compilation, struct tally), shader->id_count};
    ARRAY(struct ir_inst *) sums = {0};
    struct dot dot;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (is_whole_dot(inst, &dot)) {
            count_dot(&f, &dot);
            array_push(compilation->scratch, &sums, inst);
        }
    }
    bool progress = false;
    array_foreach (sum, &sums) {
        struct ir_builder b = ir_builder_before(shader, *sum);
        struct ir_inst *factored =
            (*sum)->block && dot_match(*sum, &dot) ? factor(&f, &b, &dot) : NULL;
        if (factored)
            ir_replace_unused_too(*sum, factored);
        progress |= factored != NULL;
    }
    return progress;
}
