/* Every copy of a cache line, for debuggers. */
#include "sim/engine/accurate/engine.h"

/* Adds a view if the cache holds the line. */
static struct line_view *view_cache(struct line_view *view, const struct hierarchy *hierarchy,
                                    const struct cache *cache, uint64_t address,
                                    enum memory_level level, uint32_t unit)
{
    const struct line *line = cache->sets ? cache_find(cache, address) : NULL;
    if (!line)
        return view;
    const struct line_copy *copy = copy_of(cache, line);

    *view = (struct line_view){level, unit, line->is_volatile, copy ? copy->dirty : 0};
    copies_read(&hierarchy->copies, cache, line, view->bytes);
    return view + 1;
}

static struct line_view *view_caches(struct line_view *view, const struct hierarchy *hierarchy,
                                     uint64_t address)
{
    const struct target *target = hierarchy->target;
    uint64_t dirty;

    if (l2_dirty_bytes(&hierarchy->l2, address, &dirty)) {
        *view = (struct line_view){LEVEL_L2, l2_slice(&hierarchy->l2, address), false, dirty};
        memcpy(view++->bytes, l2_bytes(&hierarchy->l2, address), CACHE_LINE_BYTES);
    }
    for (uint32_t cu = 0; cu < target->cus; cu++)
        view =
            view_cache(view, hierarchy, &hierarchy->data_caches[cu], address, LEVEL_VECTOR_L1, cu);
    for (uint32_t cu = 0; cu < target->cus; cu++) {
        if (cu / target->shader_engines % target->cus_per_scalar_cache == 0)
            view = view_cache(view, hierarchy, scalar_cache_of(hierarchy, cu), address,
                              LEVEL_SCALAR_CACHE, cu);
    }
    return view;
}

uint32_t accurate_view_line(const struct gpu *gpu, uint64_t address, struct arena *arena,
                            struct line_view **views)
{
    const uint64_t line = line_address(address);
    const uint8_t *bytes = memory_line_bytes(&gpu->memory, line, CACHE_LINE_BYTES);
    if (!bytes)
        return 0;

    struct line_view *view = arena_array(arena, struct line_view, 2 + 2 * gpu->options.target.cus);
    *views = view;
    if (gpu->accurate)
        bytes = l2_dram_bytes(&gpu->accurate->hierarchy.l2, line);
    memcpy(view++->bytes, bytes, CACHE_LINE_BYTES);
    if (gpu->accurate)
        view = view_caches(view, &gpu->accurate->hierarchy, line);
    return (uint32_t)(view - *views);
}
