/* Pixel waves. Each tile is a stream: its shapes' quads queue up, and leave sixteen at a time. */
#include "sim/graphics/lane_pixel.h"
#include "sim/graphics/parameters.h"
#include "sim/graphics/pipeline.h"

/* Reports number a tile's waves from this times the tile's own number. */
#define TILE_WAVE_NUMBERS UINT64_C(1000000)

enum { SHAPE_SLOTS = 2 * WAVE_QUADS };

struct pixel_stage {
    const struct pipeline *pipeline;
    bool tests_early, tests_late;
};

struct tile {
    struct rectangle pixels;
    const uint32_t *next_entry, *last_entry;
    uint32_t first, end; /* of the queue */
    uint32_t next_slot;
    struct shape_slot slots[SHAPE_SLOTS];
    struct quad queue[WAVE_QUADS + TILE_QUADS + WAVE_QUADS];
};

/* What a running wave needs of its tile, which may have moved on by the time it ends. */
struct pixel_wave {
    struct wave_quads own;
    const struct shape *shapes[WAVE_QUADS];
    const struct primitive *primitives;
    float4 depths[WAVE_QUADS]; /* for late tests */
};

static void start_tile(const struct bins *bins, const struct bin *bin, struct tile *tile)
{
    tile->pixels = bins_tile_pixels(bins, bin->number);
    tile->next_entry = &bins->entries.items[bin->first];
    tile->last_entry = tile->next_entry + bin->count - 1;
    tile->first = tile->end = 0;
}

static void count_pixels(_Atomic uint64_t *counter, const struct quad *quads, uint32_t count)
{
    uint64_t pixels = 0;

    for (uint32_t n = 0; n < count; n++)
        pixels += count_bits(quads[n].covered);
    atomic_fetch_add_explicit(counter, pixels, memory_order_relaxed);
}

static void queue_next_shape(const struct pixel_stage *stage, struct tile *tile)
{
    const struct pipeline *pipeline = stage->pipeline;
    const struct shape *shape = &pipeline->bins.shapes.items[*tile->next_entry++];
    const struct depth_block *depth = &pipeline->state.depth;
    struct rectangle area = rectangle_overlap(shape_pixels(pipeline, shape), tile->pixels);
    struct shape_slot *slot = &tile->slots[tile->next_slot];
    struct quad *quads = &tile->queue[tile->end];
    uint32_t count = mask_quads(&pipeline->state.scan, shape, quads,
                                rasterize(shape, area, tile->next_slot, quads));

    if (!count)
        return;
    *slot = (struct shape_slot){shape, shape_planes(shape, tile->pixels)};
    if (stage->tests_early)
        count = test_shape(pipeline, slot, quads, count);
    if (depth->counts_samples && depth->tests_early)
        count_pixels(&pipeline->gpu->queries.samples_passed, quads, count);
    if (depth->copies_depth || depth->copies_stencil)
        copy_depth_to_color(pipeline, quads, count);
    tile->end += count;
    tile->next_slot = (tile->next_slot + (count != 0)) % SHAPE_SLOTS;
}

/* Queues enough quads for a wave, or all that the tile has left. */
static void fill_queue(const struct pixel_stage *stage, struct tile *tile)
{
    if (tile->end - tile->first >= WAVE_QUADS)
        return;
    tile->end -= tile->first;
    memmove(tile->queue, &tile->queue[tile->first], tile->end * sizeof *tile->queue);
    tile->first = 0;
    while (tile->end < WAVE_QUADS && tile->next_entry <= tile->last_entry)
        queue_next_shape(stage, tile);
}

static void take_quads(const struct pixel_stage *stage, struct tile *tile, struct pixel_wave *wave)
{
    struct wave_quads *own = &wave->own;

    own->count = MIN(tile->end - tile->first, WAVE_QUADS);
    memcpy(own->quads, &tile->queue[tile->first], sizeof own->quads);
    tile->first += own->count;
    for (uint32_t n = own->count; n < WAVE_QUADS; n++) {
        own->quads[n] = own->quads[n - 1];
        own->quads[n].covered = 0;
    }
    for (uint32_t n = 0; n < WAVE_QUADS; n++) {
        own->slots[n] = &tile->slots[own->quads[n].slot];
        wave->shapes[n] = own->slots[n]->shape;
    }
    for (uint32_t n = 0; n < own->count && stage->tests_late; n++)
        wave->depths[n] = planes_value(&own->slots[n]->planes, VALUE_DEPTH, own->quads[n]);
    wave->primitives = stage->pipeline->batch.primitives;
}

static void start_wave(const struct pipeline *pipeline, const struct wave_quads *quads,
                       uint64_t number, struct group *group)
{
    uint64_t covered = quads->quads[0].covered;
    uint32_t new_primitives = 0;

#pragma GCC unroll 16
    for (uint32_t n = 1; n < WAVE_QUADS; n++) {
        covered |= (uint64_t)quads->quads[n].covered << n * QUAD_LANES;
        new_primitives |= (uint32_t)(quads->slots[n] != quads->slots[n - 1]) << n;
    }
    uint32_t m0 = new_primitives << M0_NEW_PRIMITIVE_SHIFT;
    struct wave *wave = pipeline_start_wave(group, number, &m0, 1);

    wave_set_sgpr64(wave, SGPR_EXEC, covered);
    if (pipeline->gpu->queries.counts_statistics)
        count_pixels(&pipeline->gpu->queries.statistics[STATISTIC_PIXELS], quads->quads,
                     quads->count);
    pipeline->host->load_pixel_inputs(pipeline, quads, wave);
    load_attributes(pipeline, quads, new_primitives | 1, group->lds);
}

static bool next_pixel_wave(void *context, struct stream *stream, struct group *group)
{
    const struct pixel_stage *stage = context;
    const struct pipeline *pipeline = stage->pipeline;
    const struct bin *bin = &pipeline->bins.tiles.items[stream->index];
    struct tile *tile = stream->data;
    struct pixel_wave *wave = group->data;

    if (!stream->groups_started)
        start_tile(&pipeline->bins, bin, tile);
    fill_queue(stage, tile);
    if (tile->first == tile->end)
        return false;
    take_quads(stage, tile, wave);
    start_wave(pipeline, &wave->own, bin->number * TILE_WAVE_NUMBERS + stream->groups_started,
               group);
    return true;
}

enum { MRTZ_DEPTH, MRTZ_STENCIL, MRTZ_SAMPLE_MASK };

/* A channel of the MRTZ export, if the draw takes it and the wave wrote it. */
static const uint32_t *depth_export(const struct exports *exports, bool wanted, uint32_t channel)
{
    const struct export_slot *slot = &exports->slots[EXPORT_MRTZ];

    if (!wanted || !get_bit(exports->written, EXPORT_MRTZ) || !get_bit(slot->enable, channel))
        return NULL;
    return slot->values[channel];
}

/* Without depth, the stencil reference and the sample mask may come as the second and third of
 * four halves. */
static void expand_depth_export(struct export_slot *slot)
{
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        slot->values[MRTZ_SAMPLE_MASK][lane] = slot->values[1][lane] & UINT16_MAX;
        slot->values[MRTZ_STENCIL][lane] = slot->values[0][lane] >> 16;
    }
    slot->enable = (slot->enable & 0x3 ? 1 << MRTZ_STENCIL : 0) |
                   (slot->enable & 0xc ? 1 << MRTZ_SAMPLE_MASK : 0);
}

static uint64_t surviving_lanes(const struct depth_block *depth, const struct exports *exports)
{
    const uint32_t *sample_masks =
        depth_export(exports, depth->takes_sample_mask, MRTZ_SAMPLE_MASK);
    uint64_t lanes = exports->has_valid_mask ? exports->valid_lanes : UINT64_MAX;

    for (uint32_t lane = 0; sample_masks && lane < WAVE_LANES; lane++)
        lanes &= ~((uint64_t)!(sample_masks[lane] & 1) << lane);
    return lanes;
}

static void test_late(const struct pipeline *pipeline, const struct exports *exports,
                      struct pixel_wave *wave)
{
    const struct depth_block *depth = &pipeline->state.depth;
    const uint32_t *depths = depth_export(exports, depth->takes_depth, MRTZ_DEPTH);
    const uint32_t *references = depth_export(exports, depth->takes_stencil, MRTZ_STENCIL);

    for (uint32_t n = 0; n < wave->own.count; n++)
        wave->own.quads[n].covered = test_quad(pipeline, wave->shapes[n], wave->own.quads[n],
                                               depths ? quad_get(depths, n) : wave->depths[n],
                                               references ? references + n * QUAD_LANES : NULL);
}

static void retire_pixel_wave(void *context, struct group *group)
{
    const struct pixel_stage *stage = context;
    const struct pipeline *pipeline = stage->pipeline;
    const struct depth_block *depth = &pipeline->state.depth;
    struct exports *exports = group->waves->exports;
    struct pixel_wave *wave = group->data;

    if (!exports)
        return;
    if (get_bit(exports->written, EXPORT_MRTZ) && exports->slots[EXPORT_MRTZ].compr)
        expand_depth_export(&exports->slots[EXPORT_MRTZ]);
    uncover_quads(wave->own.quads, wave->own.count, surviving_lanes(depth, exports));
    if (stage->tests_late)
        test_late(pipeline, exports, wave);
    if (depth->counts_samples && !depth->tests_early)
        count_pixels(&pipeline->gpu->queries.samples_passed, wave->own.quads, wave->own.count);
    pipeline->host->write_colors(pipeline, exports, &wave->own);
}

bool draw_lane_pixel(const struct wave *wave, uint32_t lane, struct lane_pixel *pixel)
{
    const struct pixel_wave *data = wave->group->data;
    uint32_t n = lane / QUAD_LANES, place = lane % QUAD_LANES;

    if (wave->group->shader->stage != STAGE_FRAGMENT || !data || n >= data->own.count)
        return false;
    *pixel = (struct lane_pixel){
        .x = data->own.quads[n].x + place % 2,
        .y = data->own.quads[n].y + place / 2,
        .primitive = data->primitives[data->shapes[n]->primitive].id,
        .helper = !get_bit(data->own.quads[n].covered, place),
    };
    return true;
}

static void test_without_shader(const struct pixel_stage *stage)
{
    const struct bins *bins = &stage->pipeline->bins;
    struct tile tile = {0};

    for (uint32_t n = 0; n < bins->tiles.count; n++) {
        start_tile(bins, &bins->tiles.items[n], &tile);
        for (; tile.next_entry <= tile.last_entry; tile.end = 0)
            queue_next_shape(stage, &tile);
    }
}

static bool run_pixel_waves(struct pixel_stage *stage, struct error *error)
{
    const struct pipeline *pipeline = stage->pipeline;
    struct shader_state shader = pipeline->state.pixel_shader;
    uint32_t primitives = MIN(pipeline->bins.shapes.count, WAVE_QUADS);
    struct workload workload = {
        .shader = &shader,
        .waves_per_group = 1,
        .stream_count = pipeline->bins.tiles.count,
        .stream_bytes = sizeof(struct tile),
        .group_bytes = sizeof(struct pixel_wave),
        .context = stage,
        .next_group = next_pixel_wave,
        .retire_group = retire_pixel_wave,
    };

    shader.lds_bytes +=
        parameter_record(pipeline->state.interpolator.attribute_count, 0, primitives);
    return gpu_run(pipeline->gpu, &workload, error);
}

bool shade_pixels(struct pipeline *pipeline, struct error *error)
{
    const struct depth_block *depth = &pipeline->state.depth;
    bool tests = depth->tests_depth || depth->tests_bounds || depth->tests_stencil;
    bool early = depth->tests_early, shaded = true;
    struct pixel_stage stage = {pipeline, tests && early, tests && !early};

    if (!pipeline->bins.shapes.count)
        return true;
    bins_sort(pipeline);
    if (pipeline->state.shades_pixels)
        shaded = run_pixel_waves(&stage, error);
    else
        test_without_shader(&stage);
    bins_clear(&pipeline->bins);
    return shaded;
}
