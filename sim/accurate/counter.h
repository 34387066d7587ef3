/* The counters of s_waitcnt. An operation's end is known when it issues, so a counter is just the
 * cycles at which its latest operations end, in order. */
#ifndef SIM_ACCURATE_COUNTER_H
#define SIM_ACCURATE_COUNTER_H

#include <stdint.h>

enum { COUNTER_RING = 64 }; /* more than any counter can hold */

struct counter {
    uint32_t added;
    uint64_t ends[COUNTER_RING];
};

/* The cycle from which at most `count` operations are outstanding. */
static inline uint64_t counter_falls_to(const struct counter *counter, uint32_t count)
{
    return counter->ends[(counter->added - 1 - count) % COUNTER_RING];
}

/* The counter must not be full. */
static inline void counter_add(struct counter *counter, uint64_t end)
{
    uint32_t place = counter->added++;
    for (; counter->ends[(place - 1) % COUNTER_RING] > end; place--)
        counter->ends[place % COUNTER_RING] = counter->ends[(place - 1) % COUNTER_RING];
    counter->ends[place % COUNTER_RING] = end;
}

static inline uint32_t counter_value(const struct counter *counter, uint64_t now)
{
    uint32_t count = 0;
    while (counter_falls_to(counter, count) > now)
        count++;
    return count;
}

#endif
