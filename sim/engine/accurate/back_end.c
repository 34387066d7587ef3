/* The chip draws primitive by primitive, but the simulator tile by tile. So a cache's contents
 * cannot be followed. A block hits instead if its reuse distance, the bytes that the chip would
 * have drawn since the block's last use, is within the cache's size. */
#include "sim/engine/accurate/back_end.h"

enum {
    /* Assumed, for each back end. */
    COLOR_CACHE_BYTES = 16 * 1024,
    DEPTH_CACHE_BYTES = 4 * 1024,
    /* Assumed: no pixel wave starts while the back ends are this far behind. */
    BACKLOG_CYCLES = 4096,
    /* Several times the blocks that the running waves can touch. */
    TABLE_BITS = 14,
};

struct cached_block {
    uint64_t address, position;
    bool is_read, is_dirty;
};

void back_end_work(struct back_end *back_end, enum cause unit, uint64_t quarters)
{
    const struct target *target = back_end->target;
    const uint32_t units = unit < CAUSE_DEPTH ? target->shader_engines : target->render_backends;

    server_take(&back_end->units[unit - CAUSE_SETUP], back_end->now,
                quarters * (TICKS_PER_CYCLE / 4) / units);
    back_end->has_work = true;
}

void back_end_add_shape(struct back_end *back_end, uint32_t number, uint64_t pixels)
{
    back_end->positions.count = number;
    array_push(back_end->arena, &back_end->positions, back_end->pixels_drawn);
    back_end->pixels_drawn += pixels;
}

static struct cached_block *find_block(struct back_end *back_end, const struct block_access *access)
{
    if (!back_end->blocks)
        back_end->blocks = arena_array(back_end->arena, struct cached_block, 1 << TABLE_BITS);

    const uint64_t position = back_end->positions.items[access->shape];
    const uint64_t capacity = (uint64_t)back_end->target->render_backends *
                              (access->unit == CAUSE_COLOR ? COLOR_CACHE_BYTES : DEPTH_CACHE_BYTES);
    struct cached_block *block =
        &back_end->blocks[access->address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS)];

    if (block->address != access->address ||
        (position - MIN(block->position, position)) * access->pixel_bytes >= capacity)
        *block = (struct cached_block){access->address};
    block->position = position;
    return block;
}

/* A dirty block's write-back is timed as it becomes dirty. */
void back_end_access(struct back_end *back_end, const struct block_access *access)
{
    struct cached_block *block = find_block(back_end, access);
    const bool reads = access->reads && !block->is_read;
    const bool writes = access->writes && !block->is_dirty;

    block->is_read |= reads;
    block->is_dirty |= writes;
    for (uint32_t line = 0; line < access->lines && (reads || writes); line++) {
        const uint64_t done = l2_access_target(
            back_end->l2, access->address + line * CACHE_LINE_BYTES, reads, writes, back_end->now);
        back_end->memory_done = MAX(back_end->memory_done, done);
    }
}

static uint64_t free_cycle(const struct back_end *back_end, enum cause unit)
{
    return server_free_cycle(&back_end->units[unit - CAUSE_SETUP]);
}

static uint64_t output_done(const struct back_end *back_end)
{
    return MAX(MAX(free_cycle(back_end, CAUSE_DEPTH), free_cycle(back_end, CAUSE_COLOR)),
               back_end->memory_done);
}

uint64_t back_end_ready(const struct back_end *back_end)
{
    return MAX(free_cycle(back_end, CAUSE_RASTERIZER),
               MAX(output_done(back_end), BACKLOG_CYCLES) - BACKLOG_CYCLES);
}

uint64_t back_end_idle(const struct back_end *back_end)
{
    return MAX(MAX(free_cycle(back_end, CAUSE_SETUP), free_cycle(back_end, CAUSE_RASTERIZER)),
               output_done(back_end));
}

void back_end_collect(struct back_end *back_end, struct usage *usage)
{
    for (enum cause unit = CAUSE_SETUP; unit < RESOURCE_COUNT; unit++)
        usage->busy[unit] = server_collect(&back_end->units[unit - CAUSE_SETUP]);
    usage->end = MAX(usage->end, back_end_idle(back_end));
    usage->dispatched = MAX(usage->dispatched, free_cycle(back_end, CAUSE_SETUP));
    back_end->has_work = false;
}
