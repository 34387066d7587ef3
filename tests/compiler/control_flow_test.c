/* Random structured programs, with every kind of jump that GLSL has, against a direct evaluation of
 * their syntax trees. Some go through spirv-opt first, for its phis and one-trip loops. */
#include "compiler/spirv/spirv.h"
#include "tests/compiler/harness.h"

enum { VARIABLES = 4, MAX_DEPTH = 4, CASES = 4 };

enum kind { ASSIGN, IF, FOR, DO, SWITCH, CALL, BREAK, CONTINUE, RETURN };

struct statement {
    enum kind kind;
    uint32_t x, y, number;
    struct statement *blocks[CASES], *next;
};

struct context {
    uint32_t depth;
    bool in_loop, may_break, may_call;
};

static struct statement *generate(struct random *random, struct context context)
{
    struct statement *s = arena_new(test_arena(), struct statement);
    s->kind = context.depth < MAX_DEPTH ? random_below(random, RETURN + 1) : ASSIGN;
    s->x = random_below(random, VARIABLES);
    s->y = random_below(random, VARIABLES);
    s->number = random_below(random, 7) + 1;
    if ((s->kind == BREAK && !context.may_break) || (s->kind == CONTINUE && !context.in_loop) ||
        (s->kind == CALL && !context.may_call) || (s->kind == RETURN && !context.depth))
        s->kind = IF;

    struct context inner = context;
    inner.depth++;
    inner.in_loop |= s->kind == FOR || s->kind == DO;
    inner.may_break |= inner.in_loop || s->kind == SWITCH;
    uint32_t blocks = s->kind == SWITCH ? CASES
                      : s->kind == IF   ? 2
                                        : s->kind == FOR || s->kind == DO;
    for (uint32_t i = 0; i < blocks; i++)
        s->blocks[i] = generate(random, inner);
    if (s->kind < BREAK && random_below(random, 5) < (context.depth ? 2 : 4))
        s->next = generate(random, context);
    return s;
}

static void print(struct text *text, const struct statement *s, uint32_t depth)
{
    static const char *const jumps[] = {"break;", "continue;", "return v[0] + 1u;"};
    for (; s; s = s->next) {
        if (s->kind == ASSIGN)
            text_printf(text, "v[%u] = v[%u] * 3u + v[%u] + %uu;", s->x, s->x, s->y, s->number);
        else if (s->kind == CALL)
            text_printf(text, "{ uint r = callee(v); v[%u] ^= r; }", s->x);
        else if (s->kind >= BREAK)
            text_append(text, jumps[s->kind - BREAK]);
        else if (s->kind == IF)
            text_printf(text, "if ((v[%u] & %uu) != 0u) {", s->x, s->number);
        else if (s->kind == FOR)
            text_printf(text, "for (uint i = 0u; i < %uu; i++, v[%u]++) {", s->number % 4, s->y);
        else if (s->kind == DO)
            text_printf(text, "uint n%u = v[%u] & 3u; do {", depth, s->x);
        else
            text_printf(text, "switch (v[%u] %% 6u) {", s->x);

        for (uint32_t i = 0; i < CASES && s->blocks[i]; i++) {
            if (s->kind == SWITCH && i == s->y)
                text_append(text, "default: ");
            text_printf(text, s->kind == SWITCH ? "case %uu: {" : i ? "} else { {" : "{", i);
            print(text, s->blocks[i], depth + 1);
            text_append(text, "}");
        }
        if (s->blocks[0])
            text_printf(text, s->kind == DO ? "} while (n%u-- != 0u);" : "}", depth++);
        text_append(text, "\n");
    }
}

static uint32_t call(const struct statement *body, const struct statement *callee, uint32_t *v);

/* Returns the jump that ended the block, or ASSIGN if none did. */
static enum kind evaluate(const struct statement *s, const struct statement *callee, uint32_t *v)
{
    enum kind jump = ASSIGN;
    for (; s && jump == ASSIGN; s = s->next) {
        if (s->kind == ASSIGN) {
            v[s->x] = v[s->x] * 3 + v[s->y] + s->number;
        } else if (s->kind == CALL) {
            uint32_t result = call(callee, NULL, v);
            v[s->x] ^= result;
        } else if (s->kind == IF) {
            jump = evaluate(s->blocks[!(v[s->x] & s->number)], callee, v);
        } else if (s->kind == SWITCH) {
            for (uint32_t i = v[s->x] % 6 < CASES ? v[s->x] % 6 : s->y; i < CASES && jump == ASSIGN;
                 i++)
                jump = evaluate(s->blocks[i], callee, v);
            jump = jump == BREAK ? ASSIGN : jump;
        } else if (s->kind == FOR || s->kind == DO) {
            for (uint32_t left = s->kind == FOR ? s->number % 4 : (v[s->x] & 3) + 1; left; left--) {
                jump = evaluate(s->blocks[0], callee, v);
                if (jump == BREAK || jump == RETURN)
                    break;
                v[s->y] += s->kind == FOR;
            }
            jump = jump == RETURN ? RETURN : ASSIGN;
        } else {
            jump = s->kind;
        }
    }
    return jump;
}

static uint32_t call(const struct statement *body, const struct statement *callee, uint32_t *v)
{
    return evaluate(body, callee, v) == RETURN ? v[0] + 1 : v[1];
}

static void print_function(struct text *text, const char *name, const struct statement *body)
{
    text_printf(text, "uint %s(inout uint v[4]) {\n", name);
    print(text, body, 0);
    text_append(text, "return v[1]; }\n");
}

/* The first variable is the same in all lanes, so that some branches are uniform. */
static struct shader_test *make_test(uint64_t seed)
{
    struct random random = {seed};
    const struct statement *callee = generate(&random, (struct context){1});
    const struct statement *body = generate(&random, (struct context){.may_call = true});
    struct text text = {.arena = test_arena()};
    print_function(&text, "callee", callee);
    print_function(&text, "body", body);
    text_append(&text, "layout(local_size_x = 64) in;\n"
                       "void main() { uint i = gl_LocalInvocationIndex * 4u;\n"
                       "uint v[4] = uint[](src[0], src[i + 1u], src[i + 2u], src[i + 3u]);\n"
                       "uint r = body(v); v[0] += r;\n"
                       "for (uint k = 0u; k < 4u; k++) dst[i + k] = v[k]; }\n");

    struct shader_test *test = arena_new(test_arena(), struct shader_test);
    test->source = text_string(&text);
    for (uint32_t i = 0; i < VARIABLES * WAVE_LANES; i++)
        test->buffers.input[i] = (uint32_t)random_next(&random);
    for (uint32_t i = 0; i < VARIABLES * WAVE_LANES; i += VARIABLES) {
        uint32_t *v =
            memcpy(&test->buffers.output[i], &test->buffers.input[i], sizeof(uint32_t[VARIABLES]));
        v[0] = test->buffers.input[0];
        uint32_t result = call(body, callee, v);
        v[0] += result;
    }
    return test;
}

TEST(from_glslang)
{
    for (uint64_t seed = 0; seed < 10; seed++)
        harness_check_stages(make_test(seed));
}

TEST(from_spirv_opt)
{
    for (uint64_t seed = 1000; seed < 1006; seed++) {
        struct shader_test *test = make_test(seed);
        struct shader_source source = harness_source(test);
        struct spirv_module module;
        struct error error;
        const char *path = test_path("plain.spv");
        REQUIRE(spirv_from_source(test_arena(), &source, &module, &error) &&
                    file_write(path, module.words, 4 * module.count, &error),
                "%s", error.message);
        struct test_output optimized =
            test_shell("spirv-opt --strip-debug -O '%s' -o - | spirv-dis", path);
        REQUIRE(optimized.status == 0, "%s", optimized.text);
        test->language = LANGUAGE_SPIRV_TEXT;
        test->source = optimized.text;
        harness_check_stages(test);
    }
}

TEST(long_switches_and_many_returns)
{
    enum { COUNT = 20 };
    struct text text = {.arena = test_arena()};
    text_append(&text,
                "layout(local_size_x = 64) in; uint f(uint i) { uint x = 0u; switch (i / 2u) {");
    for (uint32_t k = 0; k < COUNT; k++)
        text_printf(&text, "case %uu: x += %uu; %s\n", k, k + 1, k % 2 ? "break;" : "");
    text_append(&text, "default: x = 100u; }\n");
    for (uint32_t k = 0; k < COUNT; k++)
        text_printf(&text, "if (i %% 32u == %uu) return x; x += 1000u;\n", k);
    text_append(
        &text,
        "return x; } void main() { dst[gl_LocalInvocationIndex] = f(gl_LocalInvocationIndex); }");

    struct shader_test test = {text_string(&text)};
    for (uint32_t i = 0; i < WAVE_LANES; i++) {
        uint32_t k = i / 2, x = k >= COUNT ? 100 : k % 2 ? k + 1 : 2 * k + 3;
        test.buffers.output[i] = x + 1000 * MIN(i % 32, COUNT);
    }
    harness_check_stages(&test);
}
