/* Help, lists and warnings. */
#include "tests/cli/expect.h"
#include "util/array.h"

TEST(every_command_has_help_with_examples)
{
#define COMMAND(name) #name,
    static const char *const names[] = {
#include "frontend/cli/commands.def"
    };
#undef COMMAND
    const char *overview = expect_status(STATUS_OK, "gcnsim --help");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *command = arena_printf(test_arena(), "gcnsim %s --help", names[i]);
        const char *example = arena_printf(test_arena(), "\n  gcnsim %s ", names[i]);
        CHECK_CONTAINS(overview, example);
        CHECK_CONTAINS(expect_status(STATUS_OK, command), example);
    }
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim help dis"), "Usage: gcnsim dis ");
    CHECK_STRING(expect_status(STATUS_OK, "gcnsim --version"), "gcnsim " GCNSIM_VERSION "\n");
}

TEST(lists)
{
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list gpus"), "polaris10  gfx803    36");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list passes"), "\nmac-to-mad ");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim list bugs"), "lost-clamp (in mac-to-mad)");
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

/* At a terminal, Ctrl-C goes to both. */
TEST(exec_leaves_an_interrupt_to_the_program)
{
    CHECK_STRING(
        expect_status(STATUS_OK, "gcnsim exec -- sh -c 'kill -INT $PPID; sleep 0.1; echo on'"),
        "on\n");
}
