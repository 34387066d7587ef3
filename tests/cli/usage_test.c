/* Help, and the one line that each mistake on the command line gets. */
#include "tests/cli/expect.h"
#include "util/array.h"

TEST(every_command_has_help_with_examples)
{
#define COMMAND(name) #name,
    static const char *const names[] = {
#include "driver/cli/commands.def"
    };
#undef COMMAND
    const char *overview = expect_status(STATUS_OK, "gcnsim --help");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *command = arena_printf(test_arena(), "gcnsim %s --help", names[i]);
        const char *example = arena_printf(test_arena(), "\n  gcnsim %s ", names[i]);
        CHECK_CONTAINS(overview, example);
        CHECK_CONTAINS(expect_status(STATUS_OK, command), example);
    }
    CHECK_STRING(expect_status(STATUS_OK, "gcnsim --version"), "gcnsim " GCNSIM_VERSION "\n");
}

TEST(lists)
{
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list gpus"), "polaris10  gfx803    36");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list passes"), "\nmac-to-mad ");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list bugs"), "lost-clamp (in mac-to-mad)");
}

TEST(mistyped_options)
{
    static const char *const cases[][2] = {
        {"gcnsim", "no command"},
        {"gcnsim rnu a.s", "unknown command 'rnu'"},
        {"gcnsim run", "missing operand"},
        {"gcnsim run a.s b.s", "unexpected operand 'b.s'"},
        {"gcnsim run a.s --fsat", "unknown option '--fsat'"},
        {"gcnsim run a.s -x", "unknown option '-x'"},
        {"gcnsim run a.s --fast=1", "--fast takes no value"},
        {"gcnsim run a.s --gpu", "--gpu needs a value"},
        {"gcnsim run a.s --gpu navi10", "navi10"},
        {"gcnsim run a.s --env opencl", "neither graphics nor hsa"},
        {"gcnsim run a.s --threads -1", "--threads: '-1'"},
        {"gcnsim run a.s --size 640", "--size: '640'"},
        {"gcnsim run a.s --size 99999x1", "sides from 1 to 16384"},
        {"gcnsim run a.s --time soon", "--time: 'soon'"},
        {"gcnsim run a.s --grid 1,2,3,4", "--grid: '1,2,3,4'"},
        {"gcnsim run a.s --group 0", "--group: '0'"},
        {"gcnsim run a.s --arg 7", "KIND=VALUE"},
        {"gcnsim run a.s --arg u8=256", "not an integer of 8 bits"},
        {"gcnsim run a.s --arg out=x.bin", "out=FILE:BYTES"},
        {"gcnsim run a.s --arg in=x.bin", "cannot read x.bin"},
        {"gcnsim run a.s --fast --profile", "--profile needs the accurate engine"},
        {"gcnsim run a.s -o a.png", "-o is for a picture"},
        {"gcnsim compile a.s", "is not GLSL"},
        {"gcnsim compile a.s --dump-after nothing", "no pass 'nothing'"},
        {"gcnsim list chips", "not gpus, passes or bugs"},
        {"gcnsim list gpus >/dev/full", "standard output"},
        {"gcnsim exec -- ./absent", "cannot run ./absent"},
    };

    test_file("a.s", "s_endpgm\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(STATUS_BAD_INPUT, cases[i][0], cases[i][1]);
}

TEST(bad_files)
{
    test_file("a.s", "s_endpgm\n");
    test_file("notes.txt", "neither code nor source\n");
    test_file("empty.frag", "");
    test_file("a.geom", "#version 450\nvoid main() {}\n");
    test_file("a.vert", "#version 450\nvoid main() {}\n");
    expect_status(STATUS_OK, "gcnsim as a.s -o a.bin && head -c 100 a.bin >cut.bin");

    expect_error(STATUS_BAD_INPUT, "gcnsim run absent.bin", "absent.bin: No such file");
    expect_error(STATUS_BAD_INPUT, "gcnsim run .", "Is a directory");
    expect_error(STATUS_BAD_INPUT, "gcnsim run empty.frag", "empty.frag is empty");
    expect_error(STATUS_BAD_INPUT, "gcnsim run notes.txt", "raw code needs --gpu");
    expect_error(STATUS_BAD_INPUT, "gcnsim run cut.bin", "cut.bin: ");
    expect_error(STATUS_BAD_INPUT, "gcnsim run /bin/sh", "not for an AMD GPU");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.bin --gpu vega10", "does not run on vega10");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.vert", "needs a scene");
    expect_error(STATUS_UNSUPPORTED, "gcnsim compile a.geom", "geometry");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.s --json absent/a.json >/dev/null",
                 "absent/a.json");
}

TEST(options_that_do_nothing_get_a_warning)
{
    test_file("a.s", "s_endpgm\n");
    CHECK_STRING(
        expect_status(STATUS_OK, "gcnsim run a.s --size 8x8 --inject lost-clamp >/dev/null"),
        "gcnsim: warning: --size has no effect on a.s\n"
        "gcnsim: warning: --inject has no effect on a.s\n");
}

TEST(exec_passes_on_the_programs_status_and_arguments)
{
    CHECK_EQUAL(test_shell("gcnsim exec -- sh -c 'exit 7'").status, 7);
    CHECK_STRING(expect_status(STATUS_OK, "gcnsim exec --fast echo --gpu 'a b'"), "--gpu a b\n");
}
