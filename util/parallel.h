/* Independent tasks on several host threads. */
#ifndef UTIL_PARALLEL_H
#define UTIL_PARALLEL_H

#include <stdint.h>

enum { MAX_THREADS = 1024 };

typedef void parallel_task(void *context, uint64_t index);

/* The cores that this process may use. */
uint32_t host_cores(void);

/* `threads` includes the caller's; 0 means one for each core. The others start when they are first
 * needed, and sleep between uses. */
struct thread_pool *thread_pool_create(uint32_t threads);
void thread_pool_destroy(struct thread_pool *pool);

/* Calls task(context, n) for each n below `count`, starting them in order, and waits for all. Tasks
 * may all run on the caller's thread. A pool has one caller at a time. */
void thread_pool_run(struct thread_pool *pool, uint64_t count, parallel_task *task, void *context);

/* The same with a pool of its own. */
void parallel_for(uint32_t threads, uint64_t count, parallel_task *task, void *context);

#endif
