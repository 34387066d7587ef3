/* DRAM: channels, banks, rows, activation limits and bus turnaround. A request's end is worked out
 * as it is made, so a controller's reordering appears as a window: the banks of all the requests in
 * it work at once, and reads and writes each keep their own rows open. */
#ifndef SIM_CACHE_DRAM_H
#define SIM_CACHE_DRAM_H

#include "isa/target.h"
#include "util/arena.h"

/* Channels, and L2's slices, take turns at this grain (AMD's OpenCL optimization guide). */
enum { INTERLEAVE_BYTES = 256 };

/* Every other chip has a power of two. */
enum { TAHITI_CHANNELS = 12 };

/* Where a chunk of INTERLEAVE_BYTES lies. */
struct dram_route {
    uint64_t chunk; /* 1 + its number */
    struct dram_channel *channel;
    struct bank *bank;
    uint32_t row; /* 1 + its number */
};

struct dram {
    struct dram_route routes[2]; /* of the last read, and the last write */
    struct dram_channel *channels;
    uint32_t channel_count;
    bool is_hashed;
    uint32_t window, write_burst; /* in lines */
    uint32_t bank_mask, row_shift;
    /* In ticks. */
    uint32_t line, between_activations, activation, precharge, row_cycle, write_recovery;
    uint32_t turnaround, write_gap;
};

void dram_init(struct dram *dram, struct arena *arena, const struct target *target);

/* Which of `count` slices or channels serves an address. */
static inline uint32_t interleave(uint64_t address, uint32_t count, bool is_hashed)
{
    uint64_t chunk = address / INTERLEAVE_BYTES;

    if (count == TAHITI_CHANNELS) /* four triples, as that guide has it */
        return 3 * (chunk / 2 % 4) + (chunk / 8 % 3 == 1 ? 1 : 2 * (chunk % 2));
    /* Fitted: a stride of 4 KiB spreads, but one of 256 KiB keeps to a slice on Vega10. */
    if (is_hashed)
        chunk ^= chunk >> 4 ^ (chunk >> 8 & 3);
    return (uint32_t)chunk & (count - 1);
}

/* Returns the cycle at which the line crosses the bus: `now`, if its row is open and all idle. */
uint64_t dram_read(struct dram *dram, uint64_t address, uint64_t now);
/* Returns the cycle at which the controller takes the line. */
uint64_t dram_write(struct dram *dram, uint64_t address, uint64_t now);

/* The cycle by which every request so far is done. */
uint64_t dram_idle_cycle(const struct dram *dram);
/* Forgets the requests so far, for a launch that starts before they end. */
void dram_rewind(struct dram *dram);
/* The most cycles that any channel has had a queue for since the last call. */
double dram_collect(struct dram *dram);

#endif
