#include "util/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/test.h"

/* Only the first call can create the file. */
static void block_once(void *path)
{
    if (open(path, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0)
        pause();
    process_reply("done", 4);
}

TEST(a_child_that_blocks_is_started_again)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct isolated_call call = {block_once, (void *)test_path("first"), &lock};
    struct process_result result;
    struct error error = {0};

    REQUIRE(process_call(test_arena(), &call, &result, &error), "%s", error.message);
    CHECK_STRING((const char *)result.output.data, "done");
}

TEST(a_child_that_loops_ends_at_its_limit)
{
    const char *const argv[] = {"sh", "-c", "ulimit -c 0; while :; do :; done", NULL};
    struct process process;
    struct rlimit limit;
    struct process_result result;
    struct error error = {0};

    REQUIRE(process_start(&process, argv, (struct bytes){0}, &error), "%s", error.message);
    process_limit(&process, 1);
    process_limit(&process, 5);
    CHECK(prlimit(process.id, RLIMIT_CPU, NULL, &limit) == 0 && limit.rlim_cur == 1,
          "a lower limit was raised");
    REQUIRE(process_finish(test_arena(), &process, &result, &error), "%s", error.message);
    CHECK(result.signal == SIGXCPU, "signal %d", result.signal);
}
