#include "util/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "util/bits.h"

struct tasks {
    void (*task)(void *context, uint64_t index);
    void *context;
    uint64_t count;
    _Atomic uint64_t next;
};

uint32_t host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static void *work(void *argument)
{
    struct tasks *tasks = argument;
    for (uint64_t index; (index = tasks->next++) < tasks->count;)
        tasks->task(tasks->context, index);
    return NULL;
}

void parallel_for(uint32_t threads, uint64_t count, void (*task)(void *context, uint64_t index),
                  void *context)
{
    const uint64_t wanted = MIN(count, MIN(threads ? threads : host_cores(), MAX_THREADS));
    struct tasks tasks = {task, context, count};
    pthread_t helpers[MAX_THREADS];
    uint32_t started = 0;

    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &tasks) == 0)
        started++;
    work(&tasks);
    while (started)
        pthread_join(helpers[--started], NULL);
}
