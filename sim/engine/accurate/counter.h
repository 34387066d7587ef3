/* The counters of s_waitcnt. An operation's end is known when it issues, so a counter is just the
 * cycles at which its latest operations end, in order. */
#ifndef SIM_ENGINE_ACCURATE_COUNTER_H
#define SIM_ENGINE_ACCURATE_COUNTER_H

#include "util/arena.h"
#include "util/bits.h"

struct counter {
    uint64_t *ends; /* a ring */
    uint64_t last;  /* the latest of them, which mostly saves the host a look at the ring */
    uint8_t next;   /* place in the ring */
    uint8_t held;   /* how many of its places this wave has filled */
    uint8_t limit;  /* the most that it can count: all ones */
};

static inline struct counter counter_create(struct arena *arena, uint32_t limit)
{
    return (struct counter){arena_array(arena, uint64_t, limit + 1), .limit = (uint8_t)limit};
}

/* For a new wave. */
static inline void counter_restart(struct counter *counter)
{
    counter->last = counter->held = counter->next = 0;
}

/* The cycle from which at most `count` operations are outstanding. */
static inline uint64_t counter_falls_to(const struct counter *counter, uint32_t count)
{
    if (count == 0)
        return counter->last;
    return count < counter->held ? counter->ends[(counter->next - 1 - count) & counter->limit] : 0;
}

/* For an operation that ends no sooner than any other. The counter must not be full. */
static inline void counter_add_last(struct counter *counter, uint64_t end)
{
    const uint8_t next = counter->next, held = counter->held, limit = counter->limit;

    counter->last = end;
    counter->ends[next & limit] = end;
    counter->next = next + 1;
    counter->held = held + (held <= limit);
}

static inline void counter_add(struct counter *counter, uint64_t end)
{
    const uint64_t last = counter->last;

    counter_add_last(counter, MAX(last, end));
    if (end >= last)
        return;
    uint32_t place = counter->next - 2u;
    for (uint32_t newer = 2; counter_falls_to(counter, newer) > end; newer++, place--)
        counter->ends[place & counter->limit] = counter_falls_to(counter, newer);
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
