/* Pixel waves. Each tile is a stream: its shapes' quads queue up, and leave sixteen at a time. */
#include "sim/exec/bind.h"
#include "sim/graphics/parameters.h"
#include "sim/graphics/pixel_rows.h"
#include "sim/graphics/timing.h"

/* Reports number a tile's waves from this times the tile's own number. */
#define TILE_WAVE_NUMBERS UINT64_C(1000000)

enum { SHAPE_SLOTS = 2 * WAVE_QUADS, QUEUE_QUADS = WAVE_QUADS + TILE_QUADS + WAVE_QUADS };

struct pixel_stage {
    const struct pipeline *pipeline;
    const struct sample_state *samples; /* NULL unless they are enabled */
    bool tests_early, tests_late, is_timed;
    struct pixel_inputs inputs;
    struct color_plan colors;
};

struct tile {
    struct rectangle pixels;
    const uint32_t *next_entry, *last_entry;
    uint32_t first, end; /* of the queue */
    uint32_t next_slot;
    uint64_t shaded_pixels; /* that the statistics do not have yet */
    struct shape_slot slots[SHAPE_SLOTS];
    struct quad queue[QUEUE_QUADS];
    struct coverage coverage[]; /* of each quad in the queue, with samples */
};

static size_t tile_bytes(const struct pixel_stage *stage)
{
    return sizeof(struct tile) + (stage->samples ? QUEUE_QUADS * sizeof(struct coverage) : 0);
}

/* The pixels of the tile that its shapes may cover. */
static struct rectangle pixels_reached(const struct pipeline *pipeline, const struct tile *tile)
{
    struct rectangle box = {INT32_MAX, INT32_MAX, 0, 0};

    for (const uint32_t *entry = tile->next_entry; entry <= tile->last_entry; entry++) {
        const struct rectangle own = shape_pixels(pipeline, &pipeline->bins.shapes.items[*entry]);
        box = (struct rectangle){MIN(box.left, own.left), MIN(box.top, own.top),
                                 MAX(box.right, own.right), MAX(box.bottom, own.bottom)};
    }
    return rectangle_overlap(box, tile->pixels);
}

static void start_tile(const struct pipeline *pipeline, const struct bin *bin, struct tile *tile)
{
    tile->pixels = bins_tile_pixels(&pipeline->bins, bin->number);
    tile->next_entry = &pipeline->bins.entries.items[bin->first];
    tile->last_entry = tile->next_entry + bin->count - 1;
    tile->first = tile->end = 0;

    const struct rectangle reached = pixels_reached(pipeline, tile);
    surface_prefetch(&pipeline->depth, reached);
    surface_prefetch(&pipeline->fmasks[0], reached);
    surface_prefetch(&pipeline->colors[0], reached);
}

static void count_passed(const struct pixel_stage *stage, const struct quad *quads,
                         const struct coverage *coverage, uint32_t count)
{
    uint64_t passed = stage->samples ? count_samples(stage->samples, coverage, count) : 0;

    for (uint32_t n = 0; n < count && !stage->samples; n++)
        passed += count_bits(quads[n].covered);
    atomic_fetch_add_explicit(&stage->pipeline->gpu->queries.samples_passed, passed,
                              memory_order_relaxed);
}

static void queue_next_shape(const struct pixel_stage *stage, struct tile *tile)
{
    const struct pipeline *pipeline = stage->pipeline;
    const struct shape *shape = &pipeline->bins.shapes.items[*tile->next_entry++];
    const struct depth_block *depth = &pipeline->state.depth;
    struct rectangle area = rectangle_overlap(shape_pixels(pipeline, shape), tile->pixels);
    struct shape_slot *slot = &tile->slots[tile->next_slot];
    struct quad *quads = &tile->queue[tile->end];
    struct coverage *coverage = stage->samples ? &tile->coverage[tile->end] : NULL;
    uint32_t count =
        coverage ? HOST(rasterize_samples)(&pipeline->state, shape, area, tile->next_slot, quads,
                                           coverage)
                 : HOST(rasterize)(&pipeline->state.scan, shape, area, tile->next_slot, quads);

    if (!count)
        return;
    if (pipeline->gpu->barriers)
        note_target_accesses(pipeline, shape, quads, count);
    *slot = (struct shape_slot){shape, HOST(shape_planes)(shape, tile->pixels)};
    for (uint32_t n = 1; stage->inputs.has_linear && n < 3; n++) {
        const uint32_t vertex = pipeline->batch.primitives[shape->primitive].vertices[n];
        slot->planes.vertex_w[n - 1] = pipeline->batch.vertices[vertex].position[3];
    }
    const uint64_t blocks =
        stage->is_timed && stage->tests_early ? blocks_of_quads(quads, count).touched : 0;
    if (stage->tests_early)
        count = HOST(test_shape)(pipeline, slot, quads, coverage, count);
    if (stage->is_timed)
        time_rasterizer(pipeline, shape, blocks, quads, count);
    if (depth->counts_samples && depth->tests_early)
        count_passed(stage, quads, coverage, count);
    if (depth->copies_depth || depth->copies_stencil)
        copy_depth_to_color(pipeline, quads, coverage, count);
    if (pipeline->state.color.resolves)
        HOST(resolve_colors)(pipeline, quads, count);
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
    if (stage->samples)
        memmove(tile->coverage, &tile->coverage[tile->first], tile->end * sizeof *tile->coverage);
    tile->first = 0;
    while (tile->end < WAVE_QUADS && tile->next_entry <= tile->last_entry)
        queue_next_shape(stage, tile);
}

/* Moves the live samples that the next run of the shader is for, and returns that run's number.
 * Run n shades the samples whose low bits are n. */
INLINE uint32_t take_iteration(const struct sample_state *state, struct coverage *queued,
                               struct coverage *taken)
{
    uint32_t iteration = 0;
    uint64_t samples = UINT64_MAX;

    if (state->shaded_log2) {
        iteration = lowest_bit(fold_samples(queued->live, state->shaded_log2)) / QUAD_LANES;
        samples = repeat_samples((uint64_t)QUAD_FULL << QUAD_LANES * iteration, state->shaded_log2);
    }
    taken->lit = queued->lit;
    taken->live = queued->live & samples;
    queued->live &= ~samples;
    return iteration;
}

/* A quad leaves the queue once for each run of the shader that it has a sample for. */
static void take_sampled_quads(const struct sample_state *samples, struct tile *tile,
                               struct wave_quads *own)
{
    uint32_t n = 0;

    for (; n < WAVE_QUADS && tile->first < tile->end; n++) {
        own->iterations[n] =
            take_iteration(samples, &tile->coverage[tile->first], &own->coverage[n]);
        const struct quad quad = tile->queue[tile->first];
        quad_put(&own->quads[n], quad.x, quad.y, fold_samples(own->coverage[n].live, 0), quad);
        tile->first += !tile->coverage[tile->first].live;
    }
    for (own->count = n; n < WAVE_QUADS; n++) {
        own->iterations[n] = 0;
        own->coverage[n] = (struct coverage){0};
    }
}

/* Returns a bit for each quad that is of another shape than the one before. */
static uint32_t find_shapes(const struct tile *tile, struct pixel_wave *wave)
{
    struct wave_quads *own = &wave->own;
    const struct shape_slot *slot = &tile->slots[own->quads[0].slot];
    uint32_t changes = 0;

    if (own->quads[0].slot == own->quads[WAVE_QUADS - 1].slot) {
        const struct shape *shape = slot->shape;
        for (uint32_t n = 0; n < WAVE_QUADS; n++) {
            own->slots[n] = slot;
            wave->shapes[n] = shape;
        }
        return 0;
    }
    for (uint32_t n = 0; n < WAVE_QUADS; n++) {
        const struct shape_slot *before = slot;
        own->slots[n] = slot = &tile->slots[own->quads[n].slot];
        wave->shapes[n] = slot->shape;
        changes |= (uint32_t)(slot != before) << n;
    }
    return changes;
}

static void take_quads(const struct pixel_stage *stage, struct tile *tile, struct pixel_wave *wave)
{
    struct wave_quads *own = &wave->own;

    if (stage->samples) {
        take_sampled_quads(stage->samples, tile, own);
    } else {
        own->count = MIN(tile->end - tile->first, WAVE_QUADS);
        memcpy(own->quads, &tile->queue[tile->first], sizeof own->quads);
        tile->first += own->count;
    }
    for (uint32_t n = own->count; n < WAVE_QUADS; n++) {
        own->quads[n] = own->quads[n - 1];
        own->quads[n].covered = 0;
    }
    wave->primitives = stage->pipeline->batch.primitives;
}

/* Returns the lanes that are covered. */
static uint64_t start_wave(const struct pixel_stage *stage, const struct tile *tile,
                           uint64_t number, struct group *group)
{
    struct pixel_wave *data = group->data;
    const struct wave_quads *own = &data->own;
    const uint32_t new_primitives = find_shapes(tile, data);
    const uint32_t m0 = new_primitives << M0_NEW_PRIMITIVE_SHIFT;
    struct wave *wave = pipeline_start_wave(group, number, &m0, 1);
    const uint64_t covered = HOST(load_pixel_inputs)(stage->pipeline, &stage->inputs, own, wave);

    wave_set_sgpr64(wave, SGPR_EXEC, covered);
    load_attributes(stage->pipeline, own, new_primitives | 1, group->lds);
    for (uint32_t n = 0; n < own->count && stage->tests_late; n++)
        data->depths[n] = depth_of(&own->slots[n]->planes, own->quads[n]);
    return covered;
}

static bool next_pixel_wave(void *context, struct stream *stream, struct group *group)
{
    const struct pixel_stage *stage = context;
    const struct pipeline *pipeline = stage->pipeline;
    const struct bin *bin = &pipeline->bins.tiles.items[stream->index];
    struct tile *tile = stream->data;

    if (!stream->groups_started)
        start_tile(pipeline, bin, tile);
    fill_queue(stage, tile);
    if (tile->first == tile->end) {
        query_count(&pipeline->gpu->queries, STATISTIC_PIXELS, tile->shaded_pixels);
        tile->shaded_pixels = 0;
        return false;
    }
    take_quads(stage, tile, group->data);
    tile->shaded_pixels += count_bits(
        start_wave(stage, tile, bin->number * TILE_WAVE_NUMBERS + stream->groups_started, group));
    return true;
}

enum { MRTZ_DEPTH, MRTZ_STENCIL, MRTZ_SAMPLE_MASK, ALPHA };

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

/* Alpha to coverage needs MRT0's alpha, in a format that is no integer. */
static bool export_alpha(const struct draw_state *state, const struct exports *exports,
                         uint32_t *alpha)
{
    const struct export_slot *slot = &exports->slots[EXPORT_MRT0];
    const enum export_format format = state->color.export_formats[0];

    if (!state->depth.takes_alpha || !get_bit(exports->written, EXPORT_MRT0) ||
        !(slot->enable & (slot->compr ? 0xc : 1 << ALPHA)) || format < EXPORT_FORMAT_32_AR ||
        format == EXPORT_FORMAT_UINT16 || format == EXPORT_FORMAT_SINT16)
        return false;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        alpha[lane] = slot->compr ? format_decode_field(export_halves(format), 16,
                                                        slot->values[1][lane] >> 16)
                                  : slot->values[ALPHA][lane];
    return true;
}

/* Leaves live only the samples of the covered pixels that the shader's exports let through. */
static void mask_samples(const struct draw_state *state, const struct exports *exports,
                         struct wave_quads *own)
{
    const struct depth_block *depth = &state->depth;
    const uint32_t *masks = depth_export(exports, depth->takes_sample_mask, MRTZ_SAMPLE_MASK);
    const uint32_t *coverage = depth_export(exports, depth->takes_coverage, ALPHA);
    uint32_t alpha[WAVE_LANES];
    const bool has_alpha = export_alpha(state, exports, alpha);

    for (uint32_t n = 0; n < own->count; n++) {
        uint64_t live = own->coverage[n].live & own->quads[n].covered * EVERY_SAMPLE;
        if (masks)
            live &= samples_of_export(&state->samples, masks + n * QUAD_LANES);
        if (coverage)
            live &= samples_of_alpha(&state->samples, quad_get(coverage, n));
        if (has_alpha)
            live &= samples_of_alpha(&state->samples, quad_get(alpha, n));
        own->coverage[n].live = live;
    }
}

static void test_late(const struct pixel_stage *stage, const struct exports *exports,
                      struct pixel_wave *wave)
{
    const struct pipeline *pipeline = stage->pipeline;
    const struct depth_block *depth = &pipeline->state.depth;
    const uint32_t *depths = depth_export(exports, depth->takes_depth, MRTZ_DEPTH);
    const uint32_t *references = depth_export(exports, depth->takes_stencil, MRTZ_STENCIL);

    for (uint32_t n = 0; n < wave->own.count; n++) {
        const struct quad_depth z =
            depths ? (struct quad_depth){quad_get(depths, n)} : wave->depths[n];
        const uint32_t *reference = references ? references + n * QUAD_LANES : NULL;
        struct quad *quad = &wave->own.quads[n];
        uint64_t *live = &wave->own.coverage[n].live;
        if (stage->samples)
            *live = HOST(test_samples)(pipeline, wave->shapes[n], *quad, *live, z, reference);
        else
            quad->covered = HOST(test_quad)(pipeline, wave->shapes[n], *quad, z.centres, reference);
    }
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
    if (exports->has_valid_mask)
        uncover_quads(wave->own.quads, wave->own.count, exports->valid_lanes);
    if (stage->samples)
        mask_samples(&pipeline->state, exports, &wave->own);
    if (stage->tests_late)
        test_late(stage, exports, wave);
    if (depth->counts_samples && !depth->tests_early)
        count_passed(stage, wave->own.quads, wave->own.coverage, wave->own.count);
    HOST(write_colors)(pipeline, &stage->colors, exports, &wave->own);
    if (stage->is_timed)
        time_output(pipeline, &wave->own, wave->shapes);
}

static void test_without_shader(const struct pixel_stage *stage)
{
    const struct bins *bins = &stage->pipeline->bins;
    struct arena arena = {0};
    struct tile *tile = arena_alloc(&arena, tile_bytes(stage));

    for (uint32_t n = 0; n < bins->tiles.count; n++) {
        start_tile(stage->pipeline, &bins->tiles.items[n], tile);
        for (; tile->next_entry <= tile->last_entry; tile->end = 0)
            queue_next_shape(stage, tile);
    }
    arena_free(&arena);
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
        .stream_bytes = tile_bytes(stage),
        .group_bytes = sizeof(struct pixel_wave),
        .context = stage,
        .next_group = next_pixel_wave,
        .retire_group = retire_pixel_wave,
        .uses_floats = true,
    };

    HOST(plan_pixel_inputs)(&pipeline->state, &stage->inputs);
    HOST(plan_colors)(&pipeline->state.color, &stage->colors);
    shader.lds_bytes +=
        parameter_record(pipeline->state.interpolator.attribute_count, 0, primitives);
    return gpu_run(pipeline->gpu, &workload, error);
}

bool HOST(shade_pixels)(struct pipeline *pipeline, struct error *error)
{
    const struct depth_block *depth = &pipeline->state.depth;
    bool tests = depth->tests_depth || depth->tests_bounds || depth->tests_stencil;
    bool early = depth->tests_early, shaded = true;
    const struct sample_state *samples = &pipeline->state.samples;
    struct pixel_stage stage = {pipeline, samples->enabled ? samples : NULL, tests && early,
                                tests && !early, pipeline->gpu->accurate};

    if (!pipeline->bins.shapes.count)
        return true;
    bins_sort(pipeline);
    if (stage.is_timed)
        time_bins(pipeline);
    if (pipeline->state.shades_pixels)
        shaded = run_pixel_waves(&stage, error);
    else
        test_without_shader(&stage);
    bins_clear(&pipeline->bins);
    return shaded;
}
