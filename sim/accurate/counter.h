/* The counters of s_waitcnt. An operation's end is known when it issues, so a counter is just the
 * cycles at which its latest operations end, in order. */
#ifndef SIM_ACCURATE_COUNTER_H
#define SIM_ACCURATE_COUNTER_H

#include "util/arena.h"

struct counter {
    uint64_t *ends; /* a ring */
    uint32_t added;
    uint32_t limit; /* the most that it can count: all ones */
};

static inline struct counter counter_create(struct arena *arena, uint32_t limit)
{
    return (struct counter){arena_array(arena, uint64_t, limit + 1), .limit = limit};
}

/* The cycle from which at most `count` operations are outstanding. */
static inline uint64_t counter_falls_to(const struct counter *counter, uint32_t count)
{
    return counter->ends[(counter->added - 1 - count) & counter->limit];
}

/* The counter must not be full. */
static inline void counter_add(struct counter *counter, uint64_t end)
{
    uint32_t place = counter->added++;
    for (; counter->ends[(place - 1) & counter->limit] > end; place--)
        counter->ends[place & counter->limit] = counter->ends[(place - 1) & counter->limit];
    counter->ends[place & counter->limit] = end;
}

static inline uint32_t counter_value(const struct counter *counter, uint64_t now)
{
    uint32_t count = 0;
    while (counter_falls_to(counter, count) > now)
        count++;
    return count;
}

#endif
