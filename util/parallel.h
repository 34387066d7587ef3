/* Independent tasks on several host threads. */
#ifndef UTIL_PARALLEL_H
#define UTIL_PARALLEL_H

#include <stdint.h>

enum { MAX_THREADS = 1024 };

/* The cores that this process may use. */
uint32_t host_cores(void);

/* Calls task(context, n) for each n below `count`, starting them in order, and waits for all.
 * `threads` includes the caller's; 0 means one for each core. */
void parallel_for(uint32_t threads, uint64_t count, void (*task)(void *context, uint64_t index),
                  void *context);

#endif
