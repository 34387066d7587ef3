#include "sim/cache/dram.h"

#include "isa/timing.h"
#include "sim/memory.h"
#include "sim/timing/server.h"

enum { MOST_BANKS = 16, LARGEST_WINDOW = 256 };

/* In nanoseconds, from gem5's gddr.py and hbm.py, which take them from data sheets. GDDR5's row
 * size is assumed, and so is that DDR behaves like it. */
static const struct device {
    enum timing_constant percent;
    uint32_t banks, row_bytes;
    uint32_t activate_to_read, precharge, least_open;
    uint32_t between_activations, four_activations;
    uint32_t write_to_read, read_to_write, write_recovery;
} devices[] = {
    [DRAM_DDR] = {TIMING_GDDR5_PERCENT, 16, 2048, 12, 12, 28, 6, 23, 5, 2, 12},
    [DRAM_GDDR5] = {TIMING_GDDR5_PERCENT, 16, 2048, 12, 12, 28, 6, 23, 5, 2, 12},
    [DRAM_HBM] = {TIMING_HBM_PERCENT, 8, 2048, 15, 15, 33, 4, 30, 10, 4, 18},
    [DRAM_HBM2] = {TIMING_HBM2_PERCENT, 16, 1024, 12, 14, 28, 4, 16, 6, 18, 14},
};

/* Times are in ticks. */
struct bank {
    uint64_t next_activation;
    uint32_t rows[2]; /* 1 + the one that reads, and writes, have open */
};

struct dram_channel {
    uint64_t admitted; /* when the latest request entered the window */
    uint64_t bus_free, activation_free, done;
    uint64_t busy_ticks;
    uint32_t oldest, writes_left;
    struct bank banks[MOST_BANKS];
    uint64_t ends[LARGEST_WINDOW]; /* of the requests in the window: a ring */
};

static uint32_t ticks_in(const struct target *target, double nanoseconds)
{
    return (uint32_t)(nanoseconds * target->mhz / 1000 * TICKS_PER_CYCLE + 0.5);
}

void dram_init(struct dram *dram, struct arena *arena, const struct target *target)
{
    const struct device *device = &devices[target->dram];
    /* Refresh and the controller's own gaps stretch both limits. */
    const double stretch = 100.0 / MAX(target_timing(target, device->percent), 1);
    const double line_ns = (double)CACHE_LINE_BYTES * target->dram_channels / target->mem_gbps;
    const double gap_ns = target_timing(target, TIMING_WRITE_GAP_PS) / 1000.0;
    const double activation_ns = MAX(device->between_activations, device->four_activations / 4.0);

    *dram = (struct dram){
        .channels = arena_array(arena, struct dram_channel, target->dram_channels),
        .channel_count = target->dram_channels,
        .is_hashed = target_has(target, FEATURE_HASHED_CHANNELS),
        .window = MIN(MAX(target_timing(target, TIMING_DRAM_WINDOW), 1), LARGEST_WINDOW),
        .write_burst = MAX(target_timing(target, TIMING_WRITE_BURST), 1),
        .bank_mask = device->banks - 1,
        .row_shift =
            highest_bit(device->row_bytes *
                        (target->dram_channels == TAHITI_CHANNELS ? 1 : target->dram_channels)),
        .line = ticks_in(target, line_ns * stretch),
        .between_activations = ticks_in(target, activation_ns * stretch),
        .activation = ticks_in(target, device->activate_to_read),
        .precharge = ticks_in(target, device->precharge),
        .row_cycle = ticks_in(target, device->least_open + device->precharge),
        .write_recovery = ticks_in(target, device->write_recovery),
        .write_gap = target->dram == DRAM_GDDR5 ? ticks_in(target, gap_ns) : 0,
        /* The first read after the writes waits out a whole column access too. */
        .turnaround = ticks_in(target, device->read_to_write + device->write_to_read +
                                           device->activate_to_read),
    };
}

/* A row holds a channel's share of a run of addresses, and the next run lies in the next bank. */
static inline uint32_t row_of(const struct dram *dram, uint64_t address)
{
    const uint64_t run = address >> dram->row_shift;

    return (uint32_t)(dram->channel_count == TAHITI_CHANNELS ? run / TAHITI_CHANNELS : run);
}

static inline uint32_t bank_of(const struct dram *dram, uint32_t row)
{
    if (dram->is_hashed)
        row ^= row >> 4 ^ row >> 8 ^ row >> 12;
    return row & dram->bank_mask;
}

INLINE const struct dram_route *route_of(struct dram *dram, uint64_t address, bool writes)
{
    struct dram_route *route = &dram->routes[writes];

    if (route->chunk != 1 + address / INTERLEAVE_BYTES) {
        const uint32_t row = row_of(dram, address);
        struct dram_channel *channel =
            &dram->channels[interleave(address, dram->channel_count, dram->is_hashed)];
        *route = (struct dram_route){1 + address / INTERLEAVE_BYTES, channel,
                                     &channel->banks[bank_of(dram, row)], 1 + row};
    }
    return route;
}

/* Returns the tick at which the line crosses the bus. */
INLINE uint64_t transfer(const struct dram *dram, const struct dram_route *route, uint64_t now,
                         bool writes)
{
    struct dram_channel *channel = route->channel;
    struct bank *bank = route->bank;
    const uint64_t arrival = now * TICKS_PER_CYCLE;
    const uint64_t admitted = MAX(MAX(arrival, channel->admitted), channel->ends[channel->oldest]);
    uint64_t turn = MAX(admitted, channel->bus_free);

    channel->bus_free = turn + dram->line;
    if (bank->rows[writes] != route->row) {
        const uint64_t slot = MAX(admitted, channel->activation_free);
        const uint64_t activated = MAX(slot, bank->next_activation);
        channel->activation_free = slot + dram->between_activations;
        channel->bus_free += writes ? dram->write_gap : 0;
        bank->rows[writes] = route->row;
        bank->next_activation = activated + dram->row_cycle;
        turn = MAX(turn, activated + dram->activation);
    }
    const uint64_t end = turn + dram->line;
    const uint64_t queued_from = MAX(channel->done, arrival);

    bank->next_activation =
        MAX(bank->next_activation, end + dram->precharge + (writes ? dram->write_recovery : 0));
    channel->busy_ticks += MAX(end, queued_from) - queued_from;
    channel->done = MAX(channel->done, end);
    channel->admitted = admitted;
    channel->ends[channel->oldest] = end;
    channel->oldest = channel->oldest + 1 == dram->window ? 0 : channel->oldest + 1;
    return turn;
}

uint64_t dram_read(struct dram *dram, uint64_t address, uint64_t now)
{
    return transfer(dram, route_of(dram, address, false), now, false) / TICKS_PER_CYCLE;
}

uint64_t dram_write(struct dram *dram, uint64_t address, uint64_t now)
{
    const struct dram_route *route = route_of(dram, address, true);
    struct dram_channel *channel = route->channel;

    if (!channel->writes_left) {
        channel->writes_left = dram->write_burst;
        channel->bus_free = MAX(channel->bus_free, now * TICKS_PER_CYCLE) + dram->turnaround;
    }
    channel->writes_left--;
    transfer(dram, route, now, true);
    return channel->admitted / TICKS_PER_CYCLE;
}

uint64_t dram_idle_cycle(const struct dram *dram)
{
    uint64_t done = 0;

    for (uint32_t i = 0; i < dram->channel_count; i++)
        done = MAX(done, dram->channels[i].done);
    return done / TICKS_PER_CYCLE;
}

void dram_rewind(struct dram *dram)
{
    for (uint32_t i = 0; i < dram->channel_count; i++) {
        struct dram_channel *channel = &dram->channels[i];
        if (channel->done)
            memset(channel, 0,
                   offsetof(struct dram_channel, ends) + dram->window * sizeof *channel->ends);
    }
}

double dram_collect(struct dram *dram)
{
    uint64_t most = 0;

    for (uint32_t i = 0; i < dram->channel_count; i++) {
        most = MAX(most, dram->channels[i].busy_ticks);
        dram->channels[i].busy_ticks = 0;
    }
    return (double)most / TICKS_PER_CYCLE;
}
