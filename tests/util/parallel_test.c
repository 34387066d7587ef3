#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "util/parallel.h"

enum { THREADS = 3, MOST_TASKS = 9 };

static void count_call(void *context, uint64_t index)
{
    ((uint32_t *)context)[index]++;
}

/* Now and then the helpers have time to fall asleep. */
TEST(a_pool_runs_each_task_once_before_it_returns)
{
    struct thread_pool *pool = thread_pool_create(THREADS);
    uint32_t wrong = 0;

    for (uint32_t round = 0; round < 2000; round++) {
        uint32_t calls[MOST_TASKS] = {0};
        thread_pool_run(pool, round % MOST_TASKS, count_call, calls);
        for (uint32_t n = 0; n < MOST_TASKS; n++)
            wrong += calls[n] != (n < round % MOST_TASKS);
        if (round % 100 == 0)
            usleep(1000);
    }
    CHECK_EQUAL(wrong, 0);
    thread_pool_destroy(pool);
}

static void meet_the_others(void *context, uint64_t index)
{
    _Atomic uint32_t *arrivals = context;

    (void)index;
    for (++*arrivals; *arrivals < THREADS;)
        usleep(100);
}

TEST(sleeping_helpers_wake_for_tasks_that_wait_for_each_other)
{
    struct thread_pool *pool = thread_pool_create(THREADS);

    for (uint32_t round = 0; round < 3; round++) {
        _Atomic uint32_t arrivals = 0;
        thread_pool_run(pool, THREADS, meet_the_others, &arrivals);
        CHECK_EQUAL(arrivals, THREADS);
        usleep(2000);
    }
    thread_pool_destroy(pool);
}

TEST(the_child_of_a_fork_does_not_wait_for_its_parents_helpers)
{
    struct thread_pool *pool = thread_pool_create(THREADS);
    uint32_t calls[MOST_TASKS] = {0};
    int status = -1;

    thread_pool_run(pool, MOST_TASKS, count_call, calls);
    const pid_t child = fork();
    if (!child)
        thread_pool_run(pool, MOST_TASKS, count_call, calls);
    thread_pool_destroy(pool);
    if (!child)
        _exit((int)calls[MOST_TASKS - 1]);
    waitpid(child, &status, 0);
    CHECK_EQUAL(WEXITSTATUS(status), 2);
}
