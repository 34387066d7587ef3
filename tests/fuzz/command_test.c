/* gcnsim fuzz, as a user runs it. */
#include <stdlib.h>

#include "tests/support/test.h"

static const char *expect(const char *command, int status, const char *clue)
{
    struct test_output output = test_shell("cd '%s' && %s", test_path(""), command);

    CHECK(output.status == status, "%s gave %d: %s", command, output.status, output.text);
    CHECK_CONTAINS(output.text, clue);
    return output.text;
}

TEST(a_seeded_run_finds_nothing)
{
    expect("gcnsim fuzz --count 250 --keep-going", 0, "250 passed, 0 failed");
}

TEST(a_lost_clamp_is_reduced_to_a_scene_that_shows_it)
{
    expect("gcnsim fuzz --inject lost-clamp --threads 1 --folder \"it's here\" >log", 1, "");
    expect("sh -c \"$(sed -n 's/.*To see it again: //p' log)\"", 1, "first bad pass   mac-to-mad");
    expect("gcnsim diff it*/fuzz-*.amber", 0, "no difference");

    const char *lines = expect("sed -n '/^#version/,/^}/p' it*/fuzz-*.amber | wc -l", 0, "");
    long count = strtol(lines, NULL, 10);
    CHECK(count > 0 && count <= 15, "%ld lines", count);
}

TEST(bugs_of_other_kinds_are_traced_to_their_passes)
{
    expect("gcnsim fuzz --threads 1 --inject row-major-stride", 1, "pass   lower-explicit-io");
    expect("gcnsim fuzz --threads 1 --inject wbinvl1-vol", 1, "pass   legalize-memory");
    expect("gcnsim fuzz --threads 1 --inject missing-wqm", 1, "pass   insert-wqm");
}

TEST(shards_share_out_the_seeds)
{
    expect("gcnsim fuzz --seed 7 --count 5 --shard 1/2 --json 1.json --save-all --folder a", 0,
           "3 passed");
    expect("gcnsim fuzz --seed 7 --count 5 --shard 2/2 --json 2.json", 0, "2 passed");
    expect("gcnsim test --merge 1.json 2.json", 0, "5 passed, 0 failed");
    expect("echo a/*", 0, "a/fuzz-11.amber a/fuzz-7.amber a/fuzz-9.amber\n");
    expect("gcnsim fuzz --seed 9 --count 1 --save-all && cmp fuzz-9.amber a/fuzz-9.amber", 0, "");
}

TEST(an_interrupted_run_still_reports)
{
    expect("{ gcnsim fuzz --count 100000 --save-all --json out.json & } && "
           "until [ -e fuzz-1.amber ] || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!",
           0, " passed, 0 failed");
    expect("cat out.json", 0, "programs that passed");
}

TEST(bad_options_are_refused_before_any_program)
{
    expect("gcnsim fuzz --inject no-such-bug", 2, "no-such-bug");
    expect("gcnsim fuzz --count 0", 2, "--count");
    expect("gcnsim fuzz --folder no/such/folder", 2, "no/such/folder");
    expect("ls | wc -l", 0, "0");
}
