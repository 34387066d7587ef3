/* Runs the machine IR in the mir folder. A file says in comments what is expected of it:
 *
 *     ; chips: fiji vega10        where it runs; by default, on one chip of each generation
 *     ; passes: fold-clamp        run in turn; then the required ones that follow finish the code
 *     ; has: TEXT, ; lacks: TEXT  of the code after those passes; " | " stands for a line break
 *     ; once: TEXT                likewise, and in one place only
 *     ; max-vgprs: N              as the option
 *     ; result: 1 0x2 3.0         the output's first words: before, between and after all passes
 *     ; bug: NAME                 injecting it must give another result
 *     ; error: TEXT               the parser or the validator refuses the file, in these words
 *
 * A case that starts with `select` is lowered IR instead. */
#include <glob.h>
#include <stdlib.h>

#include "compiler/gcn/allocate/allocate.h"
#include "compiler/ir/text.h"
#include "tests/backend/machine.h"
#include "tests/compiler/directive.h"

struct text_case {
    const char *path, *source, *chip;
    struct compile_options options;
    struct error error;
    struct compilation compilation;
};

static bool load(struct text_case *t, enum bug bug)
{
    struct arena *arena = test_arena();
    struct kernel *kernel = arena_new(arena, struct kernel);
    *kernel = (struct kernel){"main", .group_size = {WAVE_LANES, 1, 1}, .lds_bytes = 512,
                              .rsrc2 = field_put(12, RSRC2_USER_SGPRS)};
    array_push(arena, &kernel->user_data, (struct user_data){USER_ZERO, 0, 4});
    array_push(arena, &kernel->user_data, (struct user_data){USER_DESCRIPTOR, 4, 4, 0});
    array_push(arena, &kernel->user_data, (struct user_data){USER_DESCRIPTOR, 8, 4, 16});
    t->options = test_options(t->chip);
    const char *max_vgprs = first_directive(t->source, "max-vgprs");
    t->options.max_vgprs = max_vgprs ? (uint32_t)strtoul(max_vgprs, NULL, 0) : 0;
    t->error = (struct error){0};
    t->compilation = (struct compilation){
        .arena = arena,
        .scratch = arena,
        .output = arena,
        .options = &t->options,
        .path = t->path,
        .bug = bug,
        .error = &t->error,
        .program = arena_new(arena, struct program),
        .kernel = kernel,
    };
    if (strstr(t->source, "\nshader ")) {
        kernel->user_data.count = 0;
        t->compilation.shader = ir_parse(arena, t->path, t->source, &t->error);
        if (t->compilation.shader)
            ir_renumber(t->compilation.shader);
        return t->compilation.shader;
    }
    struct mir *mir = mir_create(&t->compilation);
    return mir_parse(mir, t->path, t->source, &t->error) && mir_validate(mir, &t->error);
}

static bool gives_result(const struct text_case *t)
{
    struct listing listing = gcn_listing(test_arena(), &t->compilation);
    struct program program = *t->compilation.program;
    program.target = t->options.target;
    array_push(test_arena(), &program.kernels, *t->compilation.kernel);
    struct outcome outcome =
        program.image ? run_program(&program) : run_listing(&t->options.target, &listing);
    char *words = first_directive(t->source, "result");
    REQUIRE(words, "%s has no result", t->path);
    for (uint32_t i = 0; words; i++) {
        const char *word = strsep(&words, " ");
        uint32_t wanted =
            strchr(word, '.') ? f32_bits(strtof(word, NULL)) : (uint32_t)strtoul(word, NULL, 0);
        outcome.clean &= outcome.words[i] == wanted;
    }
    return outcome.clean;
}

static void run_pass(struct text_case *t, const struct pass *pass)
{
    pass->run(&t->compilation);
    REQUIRE(!t->error.status && mir_validate(mir_of(&t->compilation), &t->error),
            "%s on %s: %s: %s", t->path, t->chip, pass->name, t->error.message);
    if (!t->compilation.bug)
        CHECK(gives_result(t), "%s on %s goes wrong in %s", t->path, t->chip, pass->name);
}

/* Returns the last one. */
static const struct pass *run_named_passes(struct text_case *t)
{
    const struct pass *pass = pass_find("select");
    for (char *names = first_directive(t->source, "passes"); names;) {
        pass = pass_find(strsep(&names, " "));
        REQUIRE(pass, "%s names an unknown pass", t->path);
        run_pass(t, pass);
    }
    return pass;
}

static void run_required_passes(struct text_case *t, const struct pass *after)
{
    bool follows = false;
    for (uint32_t i = 0; pass_at(i); i++) {
        if (follows && pass_at(i)->flags & PASS_REQUIRED)
            run_pass(t, pass_at(i));
        follows |= pass_at(i) == after;
    }
}

static const char *printed(const struct mir *mir)
{
    struct text text = {.arena = test_arena()};
    mir_print(&text, mir);
    return text_string(&text);
}

static const char *holds(const char *text, const char *part)
{
    const char *gap = strstr(part, " | ");
    if (gap)
        part = arena_printf(test_arena(), "%.*s\n    %s", (int)(gap - part), part, gap + 3);
    return strstr(text, part);
}

static void check_text(const struct text_case *t)
{
    const char *text = printed(mir_of(&t->compilation)), *from = t->source;
    for (const char *part; (part = next_directive(&from, "has"));)
        CHECK(holds(text, part), "%s on %s lacks `%s`:\n%s", t->path, t->chip, part, text);
    from = t->source;
    for (const char *part; (part = next_directive(&from, "once"));)
        CHECK(holds(text, part) && !holds(holds(text, part) + 1, part),
              "%s on %s does not have `%s` once:\n%s", t->path, t->chip, part, text);
    from = t->source;
    for (const char *part; (part = next_directive(&from, "lacks"));)
        CHECK(!holds(text, part), "%s on %s has `%s`:\n%s", t->path, t->chip, part, text);

    struct compilation other = t->compilation;
    struct error error;
    REQUIRE(mir_parse(mir_create(&other), "printed", text, &error), "%s\n%s", error.message, text);
    CHECK_STRING(printed(mir_of(&other)), text);
}

static void check_bugs(struct text_case *t)
{
    const char *from = t->source;
    for (const char *name; (name = next_directive(&from, "bug"));) {
        REQUIRE(bug_find(name) && load(t, bug_find(name)), "%s: no bug %s", t->path, name);
        run_required_passes(t, run_named_passes(t));
        CHECK(!gives_result(t), "%s on %s survives %s", t->path, t->chip, name);
    }
}

static void check_case(struct text_case *t)
{
    bool loaded = load(t, BUG_NONE);
    if (first_directive(t->source, "error")) {
        CHECK_CONTAINS(t->error.message, first_directive(t->source, "error"));
        return;
    }
    REQUIRE(loaded, "%s on %s: %s", t->path, t->chip, t->error.message);
    if (t->compilation.machine.code)
        CHECK(gives_result(t), "%s on %s is wrong as it stands", t->path, t->chip);
    const struct pass *last = run_named_passes(t);
    check_text(t);
    run_required_passes(t, last);
    check_bugs(t);
}

/* A line of three dashes separates the cases of one file. */
static void check_file(const char *path)
{
    struct error error;
    char *rest = file_read_text(test_arena(), path, &error);
    REQUIRE(rest, "%s", error.message);
    for (uint32_t number = 1; rest; number++) {
        struct text_case t = {arena_printf(test_arena(), "%s, case %u", path, number), rest};
        rest = strstr(rest, "\n---\n");
        if (rest) {
            *rest = '\0';
            rest += strlen("\n---");
        }
        const char *chips = first_directive(t.source, "chips");
        for (uint32_t i = 0; i < CHIP_COUNT; i++) {
            t.chip = test_chips[i];
            if (!chips || strstr(chips, t.chip))
                check_case(&t);
        }
    }
}

TEST(files)
{
    glob_t found;
    REQUIRE(!glob("tests/backend/mir/*.mir", 0, NULL, &found), "no files");
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_file(found.gl_pathv[i]);
    globfree(&found);
}

/* Checks the renaming that moves each listed virtual VGPR, from v256 on, to the given register. */
static const char *verdict_on(const char *code, const uint32_t *places, uint32_t count)
{
    struct text_case t = {"allocation",
                          arena_printf(test_arena(), "machine inputs 12 1 out_of_ssa\n%s", code),
                          "fiji"};
    REQUIRE(load(&t, BUG_NONE), "%s", t.error.message);
    uint32_t *numbers = arena_array(test_arena(), uint32_t, VGPR_HARDWARE_COUNT + count);
    for (uint32_t reg = 0; reg < VGPR_HARDWARE_COUNT + count; reg++)
        numbers[reg] = reg < VGPR_HARDWARE_COUNT ? reg : places[reg - VGPR_HARDWARE_COUNT];
    bool right = check_renaming(test_arena(), mir_of(&t.compilation), BANK_VGPR, numbers, &t.error);
    return right ? "right" : arena_strdup(test_arena(), t.error.message);
}

TEST(allocation_checker_sees_clobbers_and_broken_tuples)
{
    static const char code[] =
        "block0:\n v_mov_b32 v256, 1\n v_mov_b32 v257, 2\n"
        " v_mov_b32 v258, v0\n"
        " buffer_store_dwordx2 v[256:257], v258, s[8:11], 0 offen\n s_endpgm";
    CHECK_STRING(verdict_on(code, (uint32_t[]){1, 2, 0}, 3), "right");
    CHECK_CONTAINS(verdict_on(code, (uint32_t[]){1, 2, 2}, 3), "register 257 is overwritten");
    CHECK_CONTAINS(verdict_on(code, (uint32_t[]){0, 1, 2}, 3), "register 0 is overwritten");
    CHECK_CONTAINS(verdict_on(code, (uint32_t[]){1, 3, 0}, 3), "no proper place");
    CHECK_CONTAINS(verdict_on(code, (uint32_t[]){1, 2, UNASSIGNED}, 3), "no proper place");
}

TEST(allocation_checker_follows_back_edges)
{
    static const char code[] = "block0:\n v_mov_b32 v256, 1\n"
                               "block1: from block0 block1\n v_not_b32 v257, v256\n"
                               " v_not_b32 v258, v257\n s_cbranch_execz block1\n"
                               "block2: from block1\n s_endpgm";
    CHECK_STRING(verdict_on(code, (uint32_t[]){1, 2, 2}, 3), "right");
    CHECK_CONTAINS(verdict_on(code, (uint32_t[]){1, 2, 1}, 3), "register 256 is overwritten");
}
