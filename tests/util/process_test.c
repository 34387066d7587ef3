#include "util/process.h"

#include <fcntl.h>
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
