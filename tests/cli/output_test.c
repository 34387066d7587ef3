/* An output is whole or as it was, whatever happens to the disk or the process. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/cli/expect.h"
#include "util/array.h"

static const char shader[] = "#version 450\n"
                             "layout(location = 0) out vec4 color;\n"
                             "void main() { color = vec4(1); }\n";

static void make_old_output(const char *name)
{
    expect_status(STATUS_OK,
                  arena_printf(test_arena(), "mkdir -p out; rm -f out/*; echo old >out/%s", name));
}

static void expect_only_old_output(const char *name)
{
    CHECK_STRING(expect_status(STATUS_OK, "ls -A out; cat out/*"),
                 arena_printf(test_arena(), "%s\nold\n", name));
}

/* A limit on the size of files stands for a full disk. */
TEST(a_full_disk_keeps_the_old_file)
{
    static const struct {
        const char *arguments, *output;
    } writers[] = {
        {"compile a.frag -S -o out/a", "a"},
        {"as a.s --raw -o out/a", "a"},
        {"run a.bin --size 4x4 -o out/a.png", "a.png"},
        {"run a.s --json out/a", "a"},
        {"run a.s --trace out/a", "a"},
        {"run a.s --timeline out/a", "a"},
        {"run a.s --dump-state out/a", "a"},
        {"run a.s --state save.json", "a"},
        {"run a.comp --grid 1 --arg out=out/a:4", "a"},
        {"test a.s --junit out/a", "a"},
        {"test a.s --html out", "index.html"},
    };

    test_file("a.frag", shader);
    test_file("a.comp", "#version 450\nlayout(binding = 0) buffer B { int b; };\n"
                        "void main() { b = 1; }\n");
    test_file("a.s", "s_endpgm\n");
    test_file("save.json", "{\"memory\": [{\"address\": 4096, \"size\": 4, \"save\": \"out/a\"}]}");
    expect_status(STATUS_OK, "gcnsim compile a.frag");
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        make_old_output(writers[i].output);
        expect_error(
            STATUS_BAD_INPUT,
            arena_printf(test_arena(), "ulimit -f 0; gcnsim %s >/dev/null", writers[i].arguments),
            arena_printf(test_arena(), "out/%s: File too large", writers[i].output));
        expect_only_old_output(writers[i].output);
    }
}

TEST(a_full_disk_keeps_the_golden_image)
{
    make_old_output("a.frag.png");
    test_file("out/a.frag", shader);
    CHECK_CONTAINS(
        expect_status(STATUS_BAD_INPUT, "ulimit -f 0; gcnsim test out --update --size 4x4"),
        "a.frag.png: File too large");
    expect_status(STATUS_OK, "rm out/a.frag");
    expect_only_old_output("a.frag.png");
}

static bool has_nameless_files(const char *folder)
{
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY, 0);
    return descriptor >= 0 && close(descriptor) == 0;
}

/* The timeline is opened after the trace, so the pipe tells when the trace is being written. It
 * is killed outright, for a shell's background commands ignore SIGINT. */
TEST(a_run_that_is_stopped_leaves_nothing)
{
    make_old_output("a");
    test_file("a.s", "again: s_branch again\n");
    expect_status(STATUS_OK, "mkfifo pipe; gcnsim run a.s --trace out/a --timeline pipe & "
                             "exec 3<pipe; kill -KILL $!; wait");
    if (!has_nameless_files(test_path("out")))
        expect_status(STATUS_OK, "rm out/.gcnsim-*.part");
    expect_only_old_output("a");
}

TEST(a_report_is_appended_to_standard_output)
{
    expect_status(STATUS_OK, "echo before >log; gcnsim eval 's_mov_b32 s0, 1' --json - >>log");
    CHECK_CONTAINS(expect_status(STATUS_OK, "cat log"), "before\n{\n");
}

/* The link is the test's own: were it /dev/stdout, a fault here would replace that. */
TEST(a_link_to_a_descriptor_is_written_through_and_kept)
{
    expect_status(STATUS_OK, "ln -s /proc/self/fd/1 link");
    expect_status(STATUS_OK, "gcnsim eval 's_mov_b32 s0, 1' --json link >log");
    CHECK_CONTAINS(expect_status(STATUS_OK, "cat log"), "{\n  \"version\": 1");
    expect_status(STATUS_OK, "(exec >gone; rm gone; gcnsim eval s_endpgm --json link)");
    expect_status(STATUS_OK, "test -L link");
}

TEST(lost_standard_output_is_an_error)
{
    test_file("a.s", ".rept 1000\ns_nop 0\n.endr\ns_endpgm\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim --help >/dev/full", "standard output: No space left");
    expect_error(STATUS_BAD_INPUT, "gcnsim dis a.s >/dev/full", "standard output");
    expect_error(STATUS_BAD_INPUT, "gcnsim test a.s >/dev/full", "standard output");
    expect_error(STATUS_BAD_INPUT, "gcnsim as a.s -o - >/dev/full", "No space left");
}
