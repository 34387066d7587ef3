#include "util/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "util/bits.h"
#include "util/host_state.h"
#include "util/trap.h"

struct tasks {
    void (*task)(void *context, uint64_t index);
    void *context;
    uint64_t count;
    _Atomic uint64_t next;
    atomic_bool ran_out_of_memory;
    cpu_set_t cores;
};

uint32_t host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static void *work(void *argument)
{
    struct tasks *tasks = argument;

    SET_TRAP;
    if (TRAP_SPRUNG) {
        tasks->ran_out_of_memory = true;
        tasks->next = tasks->count;
        return NULL;
    }
    for (uint64_t index; (index = tasks->next++) < tasks->count;)
        tasks->task(tasks->context, index);
    return NULL;
}

static void *help(void *argument)
{
    const struct tasks *tasks = argument;
    USE_DEFAULT_HOST_STATE; /* a new thread has the process's locale */

    sched_setaffinity(0, sizeof tasks->cores, &tasks->cores);
    return work(argument);
}

/* In a virtual machine, Linux often queues a new thread behind its maker although another core is
 * idle, and moves it only milliseconds later. So a helper starts on any core but this one. */
static uint32_t start_helpers(struct tasks *tasks, pthread_t *helpers, uint64_t wanted)
{
    pthread_attr_t attributes;
    uint32_t started = 0;

    sched_getaffinity(0, sizeof tasks->cores, &tasks->cores);
    cpu_set_t others = tasks->cores;
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_init(&attributes);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    while (started < wanted && pthread_create(&helpers[started], &attributes, help, tasks) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    return started;
}

void parallel_for(uint32_t threads, uint64_t count, void (*task)(void *context, uint64_t index),
                  void *context)
{
    const uint64_t wanted = MIN(count, MIN(threads ? threads : host_cores(), MAX_THREADS));
    struct tasks tasks = {task, context, count};
    pthread_t helpers[MAX_THREADS];
    uint32_t started = wanted > 1 ? start_helpers(&tasks, helpers, wanted - 1) : 0;

    work(&tasks);
    while (started)
        pthread_join(helpers[--started], NULL);
    if (tasks.ran_out_of_memory)
        out_of_memory();
}
