/* The host's clocks, in seconds. */
#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include <time.h>

static inline double clock_read(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Real time, which never goes back. */
static inline double clock_seconds(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

#endif
