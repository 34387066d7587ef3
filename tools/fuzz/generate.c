/* Grows a program from a seed. */
#include <string.h>

#include "isa/target.h"
#include "tools/fuzz/program.h"
#include "util/random.h"
#include "util/text.h"

enum {
    STATEMENT_DEPTH = 2, /* recursive rules within one another */
    EXPRESSION_DEPTH = 2,
    THEME_DRAWS = 3,
    FEWEST_VGPRS = 8,
    WIDE_VGPRS = 2, /* more, for the operands of a 64-bit FMA */
    VGPR_CHOICES = 8,
};

/* One program in so many gets the option. */
enum { HSA_RARITY = 4, VALIDATE_RARITY = 8, UNOPTIMIZED_RARITY = 16 };

static const struct fuzz_launch launches[] = {
    {11, COMPUTE | ONE_WAVE, 64, 1},
    {2, COMPUTE | SHARED, 128, 1},
    {1, COMPUTE | HANDOVER, 64, 2},
    {2, FRAGMENT},
};

struct generator {
    struct arena *arena;
    struct random random;
    uint32_t themes;
};

static bool one_in(struct generator *g, uint32_t count)
{
    return random_below(&g->random, count) == 0;
}

/* Offered each candidate in turn, the last that this accepts is a fair choice by weight. */
static bool displaces(struct generator *g, uint32_t weight, uint32_t *total)
{
    *total += weight;
    return random_below(&g->random, *total) < weight;
}

static const char *next_hole(const char *text)
{
    const char *mark = strchr(text, HOLE_MARK);
    return mark ? mark + 1 : NULL;
}

static bool is_recursive(const struct fuzz_rule *rule)
{
    const char *later = strchr(SYMBOLS, rule->symbol) + 1;

    for (const char *hole = next_hole(rule->text); hole; hole = next_hole(hole)) {
        if (!strchr(later, *hole))
            return true;
    }
    return false;
}

static bool is_statement(char symbol)
{
    return strchr(STATEMENT_SYMBOLS, symbol);
}

struct fuzz_node fuzz_simplest(char symbol)
{
    const struct fuzz_rule *rule = fuzz_rules;

    while (rule->symbol != symbol)
        rule++;
    return (struct fuzz_node){rule};
}

static struct fuzz_node grow(struct generator *g, char symbol, uint32_t depth)
{
    struct fuzz_node node = fuzz_simplest(symbol);
    uint32_t total = 0;

    for (const struct fuzz_rule *rule = node.rule; rule < fuzz_rules + fuzz_rule_count; rule++) {
        if (rule->symbol == symbol && themes_allow(g->themes, rule->themes) &&
            (depth || !is_recursive(rule)) && displaces(g, rule->weight, &total))
            node.rule = rule;
    }
    depth -= is_recursive(node.rule);
    for (const char *hole = next_hole(node.rule->text); hole; hole = next_hole(hole)) {
        bool starts_expression = is_statement(symbol) && !is_statement(*hole);
        struct fuzz_node child = grow(g, *hole, starts_expression ? EXPRESSION_DEPTH : depth);
        array_push(g->arena, &node.holes, child);
    }
    return node;
}

static const char *choose_options(struct generator *g)
{
    struct text options = {.arena = g->arena};
    const struct target *chip = NULL;

    for (uint32_t i = 0, total = 0; target_at(i); i++) {
        if (displaces(g, 1, &total))
            chip = target_at(i);
    }
    text_printf(&options, "--gpu %s", chip ? chip->name : "");
    if (g->themes & COMPUTE && one_in(g, HSA_RARITY))
        text_append(&options, " --env hsa");
    if (g->themes & PRESSURE)
        text_printf(&options, " --max-vgprs %u",
                    FEWEST_VGPRS + (g->themes & WIDE ? WIDE_VGPRS : 0) +
                        random_below(&g->random, VGPR_CHOICES));
    if (one_in(g, UNOPTIMIZED_RARITY))
        text_append(&options, " -O0");
    if (one_in(g, VALIDATE_RARITY))
        text_append(&options, " --validate");
    return text_string(&options);
}

struct fuzz_program fuzz_generate(struct arena *arena, uint64_t seed)
{
    struct generator g = {arena, {seed}};
    struct fuzz_program program = {seed, .launch = launches};

    for (uint32_t i = 0, total = 0; i < COUNT_OF(launches); i++) {
        if (displaces(&g, launches[i].weight, &total))
            program.launch = &launches[i];
    }
    g.themes = program.launch->themes;
    for (uint32_t i = 0; i < THEME_DRAWS; i++)
        g.themes |= FIRST_FREE_THEME << random_below(&g.random, FREE_THEME_COUNT);
    program.themes = g.themes;
    program.options = choose_options(&g);
    program.body = grow(&g, PROGRAM_SYMBOL, STATEMENT_DEPTH);
    return program;
}
