/* Anything that serves requests one after another at a limited rate: a port, a bank, a channel. */
#ifndef SIM_TIMING_SERVER_H
#define SIM_TIMING_SERVER_H

#include "util/bits.h"

/* Service need not take whole cycles. */
enum { TICKS_PER_CYCLE = 256 };

struct server {
    uint64_t free_tick;
    uint64_t busy_ticks;
};

/* Queues a request, and returns the cycle at which its turn comes. `now` must never go back. */
static inline uint64_t server_take(struct server *server, uint64_t now, uint64_t ticks)
{
    uint64_t start = MAX(server->free_tick, now * TICKS_PER_CYCLE);
    server->free_tick = start + ticks;
    server->busy_ticks += ticks;
    return start / TICKS_PER_CYCLE;
}

static inline uint64_t server_take_cycles(struct server *server, uint64_t now, uint64_t cycles)
{
    return server_take(server, now, cycles * TICKS_PER_CYCLE);
}

/* It serves nothing more before that cycle, though it is not busy. */
static inline void server_hold(struct server *server, uint64_t cycle)
{
    server->free_tick = MAX(server->free_tick, cycle * TICKS_PER_CYCLE);
}

static inline uint64_t server_free_cycle(const struct server *server)
{
    return server->free_tick / TICKS_PER_CYCLE;
}

/* The cycles of service since the last call. */
static inline double server_collect(struct server *server)
{
    double cycles = (double)server->busy_ticks / TICKS_PER_CYCLE;
    server->busy_ticks = 0;
    return cycles;
}

#endif
