/* Runs the files in ir/. A file holds cases, each of which starts with a line `; ---` and says in
 * comments what is expected:
 *
 *     ; error: TEXT       parsing fails with this message, on this line
 *     ; passes: NAME...   these are run, and one must make progress unless the list ends with `-`
 *     ; has: TEXT         the result contains this (and `; lacks: TEXT`, that it does not)
 *     ; output: WORD...   the output buffer starts so, before and after the passes
 *
 * Word n of the input is n * n + 1. A case without a `shader` line is the body of a function, in
 * which %0 is the lane, %1 four times that, %2 and %3 the descriptors of the input and the output,
 * and %4 the lane's input word; the value %9 is stored to the lane's output word. */
#include <glob.h>
#include <stdlib.h>

#include "compiler/ir/text.h"
#include "tests/compiler/directive.h"
#include "tests/compiler/harness.h"

static const char prologue[] = "shader compute group(64, 1, 1)\n"
                               "function @0 {\n"
                               "%0 = system value=local_id_x\n"
                               "%1 = shl %0, 2\n"
                               "%2:32x4 = load undef, 0 space=table bytes=16 access=read_only\n"
                               "%3:32x4 = load undef, 16 space=table bytes=16 access=read_only\n"
                               "%4 = load %2, %1 space=buffer bytes=4\n";
static const char epilogue[] = "store %3, %1, %9 space=buffer bytes=4\n}\n";

static struct buffers run(const struct ir_shader *shader, const char *place, const char *text)
{
    struct buffers buffers = {0};
    struct error error;
    for (uint32_t i = 0; i < BUFFER_WORDS; i++)
        buffers.input[i] = i * i + 1;
    CHECK(harness_run(shader, &buffers, 0, &error), "%s: %s", place, error.message);
    char *words = first_directive(text, "output");
    REQUIRE(words, "%s states no output", place);
    for (uint32_t i = 0; *words; i++) {
        uint32_t wanted = (uint32_t)strtoll(words, &words, 0);
        CHECK(buffers.output[i] == wanted, "%s: word %u is %#x, not %#x", place, i,
              buffers.output[i], wanted);
    }
    return buffers;
}

static void check_error(const char *place, const char *text)
{
    const char *end = text, *cause = next_directive(&end, "error");
    uint32_t line = 1;
    for (const char *c = text; c < end; c++)
        line += *c == '\n';
    struct error error = {0};
    CHECK(!ir_parse(test_arena(), place, text, &error), "%s is accepted", place);
    CHECK_CONTAINS(error.message, arena_printf(test_arena(), "%s:%u: %s", place, line, cause));
}

static void check_passes(const char *place, const char *text)
{
    struct ir_shader *shader = harness_parse(place, text);
    struct buffers before = run(shader, place, text);
    const char *rest = text;
    char *names = next_directive(&rest, "passes"), *state;
    bool progress = false, wants_progress = true;
    REQUIRE(names, "%s names no passes", place);
    for (char *name = strtok_r(names, " ", &state); name; name = strtok_r(NULL, " ", &state)) {
        wants_progress = *name != '-';
        progress |= wants_progress && harness_run_pass(shader, name, "fiji");
    }
    CHECK(progress == wants_progress, "%s: progress is %d", place, progress);

    const char *printed = harness_print(shader), *part;
    struct buffers after = run(harness_parse(place, printed), place, text);
    CHECK(!memcmp(&before, &after, sizeof before), "%s: the output changed:\n%s", place, printed);
    for (rest = text; (part = next_directive(&rest, "has"));)
        CHECK(strstr(printed, part), "%s lacks `%s`:\n%s", place, part, printed);
    for (rest = text; (part = next_directive(&rest, "lacks"));)
        CHECK(!strstr(printed, part), "%s has `%s`:\n%s", place, part, printed);
}

static void check_file(const char *path)
{
    struct error error;
    const char *text = file_read_text(test_arena(), path, &error);
    REQUIRE(text, "%s", error.message);
    for (const char *start = strstr(text, "; ---"), *end; start; start = end) {
        end = strstr(start + 1, "; ---");
        const char *body =
            arena_strndup(test_arena(), start, end ? (size_t)(end - start) : strlen(start));
        const char *place =
            arena_printf(test_arena(), "%s (%.*s)", path, (int)strcspn(body + 6, "\n"), body + 6);
        if (!strstr(body, "\nshader "))
            body = arena_printf(test_arena(), "%s%s%s", prologue, body, epilogue);
        (strstr(body, "; error: ") ? check_error : check_passes)(place, body);
    }
}

TEST(files)
{
    glob_t files;
    REQUIRE(glob("tests/compiler/ir/*.ir", 0, NULL, &files) == 0, "there are no files");
    for (size_t i = 0; i < files.gl_pathc; i++)
        check_file(files.gl_pathv[i]);
    globfree(&files);
}

TEST(damaged_text_is_refused_or_runs)
{
    struct error error;
    struct random random = {1};
    const char *file = file_read_text(test_arena(), "tests/compiler/ir/variables.ir", &error);
    REQUIRE(file, "%s", error.message);
    size_t length = (size_t)(strstr(file + 1, "; ---") - file);
    uint32_t refused = 0;
    for (uint32_t i = 0; i < 2000; i++) {
        struct arena arena = {0};
        char *text = arena_strndup(&arena, file, length);
        text[random_below(&random, length)] = "0123456789%@{}:, x\n"[random_below(&random, 20)];
        const struct ir_shader *shader = ir_parse(&arena, "damaged", text, &error);
        if (shader)
            harness_run(shader, &(struct buffers){0}, 0, &error);
        else
            refused += CHECK_CONTAINS(error.message, "damaged:");
        arena_free(&arena);
    }
    CHECK(refused > 1000, "only %u were refused", refused);
}
