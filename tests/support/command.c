/* Runs a command, and shows its output if its status is wrong. */
#include "tests/support/command.h"

const char *expect_status(enum status status, const char *command)
{
    struct test_output output = test_shell("cd '%s' && %s", test_path("."), command);

    CHECK(output.status == (int)status, "%s: status %d, not %d\n%s", command, output.status, status,
          output.text);
    return output.text;
}

void expect_output(enum status status, const char *command, const char *clue)
{
    CHECK_CONTAINS(expect_status(status, command), clue);
}
