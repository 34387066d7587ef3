#include "util/parallel.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/arena.h"
#include "util/bits.h"
#include "util/clock.h"
#include "util/host_state.h"
#include "util/trap.h"

/* In seconds. To wake a thread takes about half of this, and a frame's launches come sooner. */
#define SPIN_TIME 100e-6

/* The fields of a pool's state: the helpers that may still join in, and those that have. */
enum { VACANT = 1, BUSY = 1 << 12, CLOSING = 1 << 24, VACANCIES = BUSY - 1 };

struct thread_pool {
    _Atomic uint32_t state, sleepers;
    parallel_task *task;
    void *context;
    uint64_t count;
    _Atomic uint64_t next;
    atomic_bool ran_out_of_memory;

    uint32_t threads, started;
    pid_t owner; /* a child of a fork has none of the helpers */
    pthread_t *helpers;
    cpu_set_t cores;
    struct arena arena;
};

uint32_t host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

/* It may return early. */
static void await_change(struct thread_pool *pool, uint32_t state)
{
    const double end = clock_read(CLOCK_MONOTONIC) + SPIN_TIME;

    while (pool->state == state && clock_read(CLOCK_MONOTONIC) < end)
        sched_yield();
    if (pool->state != state)
        return;
    pool->sleepers++;
    syscall(SYS_futex, &pool->state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
    pool->sleepers--;
}

static void announce_change(struct thread_pool *pool)
{
    if (pool->sleepers)
        syscall(SYS_futex, &pool->state, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void work(struct thread_pool *pool)
{
    SET_TRAP;
    if (TRAP_SPRUNG) {
        pool->ran_out_of_memory = true;
        pool->next = pool->count;
        return;
    }
    for (uint64_t index; (index = pool->next++) < pool->count;)
        pool->task(pool->context, index);
}

static void *help(void *argument)
{
    struct thread_pool *pool = argument;
    USE_DEFAULT_HOST_STATE; /* a new thread has the process's locale */

    sched_setaffinity(0, sizeof pool->cores, &pool->cores);
    for (uint32_t state; !((state = pool->state) & CLOSING);) {
        if (!(state & VACANCIES)) {
            await_change(pool, state);
        } else if (atomic_compare_exchange_weak(&pool->state, &state, state - VACANT + BUSY)) {
            work(pool);
            if (!(pool->state -= BUSY))
                announce_change(pool);
        }
    }
    return NULL;
}

/* In a virtual machine, Linux often queues a new thread behind its maker although another core is
 * idle, and moves it only milliseconds later. So a helper starts on any core but this one. It takes
 * none of the program's signals but its own faults. */
static void start_helpers(struct thread_pool *pool, uint32_t wanted)
{
    cpu_set_t others = pool->cores;
    pthread_attr_t attributes;
    sigset_t signals;

    CPU_CLR(sched_getcpu(), &others);
    sigfillset(&signals);
    sigdelset(&signals, SIGSEGV);
    sigdelset(&signals, SIGBUS);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &signals);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    while (pool->started < wanted &&
           pthread_create(&pool->helpers[pool->started], &attributes, help, pool) == 0)
        pool->started++;
    pthread_attr_destroy(&attributes);
}

struct thread_pool *thread_pool_create(uint32_t threads)
{
    struct thread_pool *pool = arena_new_owner(struct thread_pool, arena);

    pool->threads = MIN(threads ? threads : host_cores(), MAX_THREADS);
    pool->helpers = arena_array(&pool->arena, pthread_t, pool->threads);
    pool->owner = getpid();
    sched_getaffinity(0, sizeof pool->cores, &pool->cores);
    return pool;
}

void thread_pool_destroy(struct thread_pool *pool)
{
    pool->state = CLOSING;
    announce_change(pool);
    while (pool->started && pool->owner == getpid())
        pthread_join(pool->helpers[--pool->started], NULL);
    arena_free(&pool->arena);
}

/* Returns whether memory sufficed. */
static bool run_tasks(struct thread_pool *pool, uint64_t count, parallel_task *task, void *context)
{
    const uint32_t wanted = (uint32_t)CLAMP(count, 1, pool->threads) - 1;

    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    if (wanted) {
        pool->state = wanted * VACANT;
        announce_change(pool);
    }
    if (wanted && pool->owner != getpid()) {
        pool->owner = getpid();
        pool->started = 0;
    }
    if (pool->started < wanted)
        start_helpers(pool, wanted);
    work(pool);
    for (uint32_t state = pool->state &= ~(uint32_t)VACANCIES; state; state = pool->state)
        await_change(pool, state);
    return !atomic_exchange(&pool->ran_out_of_memory, false);
}

void thread_pool_run(struct thread_pool *pool, uint64_t count, parallel_task *task, void *context)
{
    if (!run_tasks(pool, count, task, context))
        out_of_memory();
}

void parallel_for(uint32_t threads, uint64_t count, parallel_task *task, void *context)
{
    struct thread_pool *pool = thread_pool_create(threads);
    const bool sufficed = run_tasks(pool, count, task, context);

    thread_pool_destroy(pool);
    if (!sufficed)
        out_of_memory();
}
