/* gcnsim fuzz, as a user runs it. */
#include <stdlib.h>

#include "tests/support/command.h"

TEST(a_seeded_run_finds_nothing)
{
    expect_output(STATUS_OK, "gcnsim fuzz --count 250 --keep-going", "250 passed, 0 failed");
}

TEST(a_lost_clamp_is_reduced_to_a_scene_that_shows_it)
{
    expect_status(
        STATUS_MISMATCH,
        "gcnsim fuzz --inject lost-clamp --seed 100 --threads 1 --folder \"it's here\" >log");
    expect_output(STATUS_MISMATCH, "sh -c \"$(sed -n 's/.*To see it again: //p' log)\"",
                  "first bad pass   mac-to-mad");
    expect_output(STATUS_OK, "gcnsim diff it*/fuzz-*.amber", "no difference");

    const char *lines =
        expect_status(STATUS_OK, "sed -n '/^#version/,/^}/p' it*/fuzz-*.amber | wc -l");
    long count = strtol(lines, NULL, 10);
    CHECK(count > 0 && count <= 15, "%ld lines", count);
}

TEST(bugs_of_other_kinds_are_traced_to_their_passes)
{
    expect_output(STATUS_MISMATCH, "gcnsim fuzz --threads 1 --inject row-major-stride",
                  "pass   lower-explicit-io");
    expect_output(STATUS_MISMATCH, "gcnsim fuzz --threads 1 --inject wbinvl1-vol",
                  "pass   legalize-memory");
    expect_output(STATUS_MISMATCH, "gcnsim fuzz --threads 1 --inject missing-wqm",
                  "pass   insert-wqm");
}

TEST(shards_share_out_the_seeds)
{
    expect_output(STATUS_OK,
                  "gcnsim fuzz --seed 7 --count 5 --shard 1/2 --json 1.json --save-all --folder a",
                  "3 passed");
    expect_output(STATUS_OK, "gcnsim fuzz --seed 7 --count 5 --shard 2/2 --json 2.json",
                  "2 passed");
    expect_output(STATUS_OK, "gcnsim test --merge 1.json 2.json", "5 passed, 0 failed");
    expect_output(STATUS_OK, "echo a/*", "a/fuzz-11.amber a/fuzz-7.amber a/fuzz-9.amber\n");
    expect_status(STATUS_OK,
                  "gcnsim fuzz --seed 9 --count 1 --save-all && cmp fuzz-9.amber a/fuzz-9.amber");
}

TEST(an_interrupted_run_still_reports)
{
    expect_output(
        STATUS_OK,
        "{ gcnsim fuzz --count 100000 --save-all --json out.json & } && "
        "until [ -e fuzz-1.amber ] || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!",
        " passed, 0 failed");
    expect_output(STATUS_OK, "cat out.json", "programs that passed");
}

TEST(bad_options_are_refused_before_any_program)
{
    expect_output(STATUS_BAD_INPUT, "gcnsim fuzz --inject no-such-bug", "no-such-bug");
    expect_output(STATUS_BAD_INPUT, "gcnsim fuzz --count 0", "--count");
    expect_output(STATUS_BAD_INPUT, "gcnsim fuzz --folder no/such/folder", "no/such/folder");
    CHECK_STRING(expect_status(STATUS_OK, "ls"), "");
}
