/* The grammar's own rules, and reduction against a predicate that needs no compiler. */
#include <string.h>

#include "tests/support/test.h"
#include "tools/fuzz/fuzz.h"
#include "tools/fuzz/program.h"

static void mark_rules(const struct fuzz_node *node, bool *used)
{
    used[node->rule - fuzz_rules] = true;
    array_foreach (hole, &node->holes)
        mark_rules(hole, used);
}

TEST(each_symbol_starts_with_a_rule_that_always_fits)
{
    for (const char *symbol = SYMBOLS; *symbol; symbol++) {
        const struct fuzz_rule *rule = fuzz_simplest(*symbol).rule;
        CHECK(rule->themes == ANY && !strchr(rule->text, HOLE_MARK), "%c: %s", *symbol, rule->text);
    }
}

TEST(every_rule_is_used)
{
    bool *used = arena_array(test_arena(), bool, fuzz_rule_count);

    for (uint64_t seed = 1; seed <= 2000; seed++) {
        const struct fuzz_program program = fuzz_generate(test_arena(), seed);
        mark_rules(&program.body, used);
    }
    for (uint32_t i = 0; i < fuzz_rule_count; i++)
        CHECK(used[i] || !fuzz_rules[i].weight, "never used: %s", fuzz_rules[i].text);
}

TEST(every_generation_is_chosen)
{
    bool chosen[GFX_LEVEL_COUNT] = {0};

    for (uint64_t seed = 1; seed <= 40; seed++) {
        struct settings settings = {0};
        struct error error = {0};
        REQUIRE(settings_read_line(test_arena(), &settings,
                                   fuzz_generate(test_arena(), seed).options, &error),
                "%s", error.message);
        chosen[settings.gpu.target.gfx] = true;
    }
    for (enum gfx_level gfx = GFX6; gfx < GFX_LEVEL_COUNT; gfx++)
        CHECK(chosen[gfx], "generation %d", gfx);
}

static bool counts_bits(void *context, const struct fuzz_program *program)
{
    return strstr(fuzz_scene(context, program), "bitCount(u");
}

TEST(reduction_keeps_little_but_the_cause)
{
    uint32_t reduced = 0;

    for (uint64_t seed = 1; seed <= 500; seed++) {
        struct fuzz_program program = fuzz_generate(test_arena(), seed);
        if (!counts_bits(test_arena(), &program))
            continue;
        size_t before = strlen(fuzz_scene(test_arena(), &program));
        fuzz_reduce(&program, counts_bits, test_arena());
        const char *scene = fuzz_scene(test_arena(), &program);
        const char *cause = strstr(scene, "bitCount(u");
        REQUIRE(cause, "the cause is gone: %s", scene);
        CHECK(strlen(scene) < before && !strstr(cause + 1, "bitCount(u"), "%s", scene);
        reduced++;
    }
    CHECK(reduced > 0, "no program counted bits");
}
