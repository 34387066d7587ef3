/* Scan conversion within one tile, by exact edge functions and the top-left rule. Quads come out in
 * blocks of 8x8 pixels, so that a large shape's waves are square. */
#include <stdlib.h>

#include "sim/graphics/pixel_rows.h"

enum {
    BLOCK_SIZE = 8,
    BLOCK_QUADS = BLOCK_SIZE / 2, /* in each row */
    EDGES = 3,
    LARGE_AREA = 256,        /* in pixels; in less, empty blocks are not worth a branch */
    FAR_FROM_EDGE = 1 << 30, /* more than an edge function can change within a tile */
};

/* Not negative where a pixel is inside. */
struct edge {
    int32_t at_origin, step_x, step_y;
};

static int32_t pixel_centre(int32_t pixel)
{
    return pixel * SUBPIXELS + SUBPIXELS / 2;
}

/* At a pixel's centre, with the bits of subpixels. */
INLINE int64_t exact_edge_value(const struct corner *from, int32_t step_x, int32_t step_y,
                                int32_t x, int32_t y)
{
    const bool top_or_left = step_x > 0 || (step_x == 0 && step_y > 0);

    return (int64_t)step_x * (pixel_centre(x) - from->x) +
           (int64_t)step_y * (pixel_centre(y) - from->y) - !top_or_left;
}

/* Pixel steps are whole multiples of SUBPIXELS, so the bits below cannot change the sign. */
INLINE int32_t edge_value(int64_t exact)
{
    return (int32_t)CLAMP(exact >> SUBPIXEL_BITS, -FAR_FROM_EDGE, FAR_FROM_EDGE);
}

/* The edge through `from` in the direction (dx, dy), with the inside on its right. */
INLINE struct edge make_edge(const struct corner *from, int32_t dx, int32_t dy, int32_t origin_x,
                             int32_t origin_y)
{
    return (struct edge){edge_value(exact_edge_value(from, -dy, dx, origin_x, origin_y)), -dy, dx};
}

INLINE void make_edges(const struct shape *shape, int32_t x, int32_t y, struct edge edges[EDGES])
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];
    int32_t turn = doubled_area(a, b, c) > 0 ? 1 : -1;

    if (shape->kind == SHAPE_BOX) {
        memset(edges, 0, EDGES * sizeof *edges);
        return;
    }
    edges[0] = make_edge(a, turn * (b->x - a->x), turn * (b->y - a->y), x, y);
    if (shape->kind == SHAPE_STRIP) {
        edges[1] = edges[2] = make_edge(c, turn * (a->x - b->x), turn * (a->y - b->y), x, y);
        return;
    }
    edges[1] = make_edge(b, turn * (c->x - b->x), turn * (c->y - b->y), x, y);
    edges[2] = make_edge(c, turn * (a->x - c->x), turn * (a->y - c->y), x, y);
}

/* A block's pixels are numbered as a wave's lanes are, by quads. These give those in its first so
 * many columns, and rows. */
INLINE uint64_t first_columns(int32_t count)
{
    static const uint16_t of_row[] = {0, 0x5, 0xf, 0x5f, 0xff, 0x5ff, 0xfff, 0x5fff, 0xffff};
    return of_row[CLAMP(count, 0, BLOCK_SIZE)] * UINT64_C(0x0001000100010001);
}

INLINE uint64_t first_rows(int32_t count)
{
    static const uint64_t rows[] = {0,          0x3333,         0xffff,         0x3333ffff,
                                    0xffffffff, 0x3333ffffffff, 0xffffffffffff, 0x3333ffffffffffff,
                                    UINT64_MAX};
    return rows[CLAMP(count, 0, BLOCK_SIZE)];
}

/* The pixels of a block that an edge excludes. `spreads` hold what each edge gains from a vector's
 * first pixel to its others. */
INLINE uint64_t pixels_outside(const struct edge edges[EDGES], const vu32 spreads[EDGES],
                               const uint32_t values[EDGES])
{
    uint64_t outside = 0;

#pragma GCC unroll 16
    foreach_vector (first) {
        const uint32_t quad = first / QUAD_LANES, x = quad % BLOCK_QUADS * 2,
                       y = quad / BLOCK_QUADS * 2;
        vu32 signs = {0};
#pragma GCC unroll 3
        for (uint32_t n = 0; n < EDGES; n++)
            signs |= spreads[n] + values[n] + x * vu32_splat((uint32_t)edges[n].step_x) +
                     y * vu32_splat((uint32_t)edges[n].step_y);
        outside |= lanes_of((vmask)signs, first);
    }
    return outside;
}

/* `model` is the block's first quad. */
INLINE struct quad *store_block(struct quad model, uint64_t covered, struct quad *next)
{
    const vu32 lanes = vu32_lane_numbers(), is_second = -(lanes % 2);
    const vu32 firsts =
        vu32_select((vmask)is_second, vu32_splat(model.slot << 8 | (uint32_t)model.layer << 16),
                    vu32_splat(model.x | (uint32_t)model.y << 16));

#pragma GCC unroll 8
    for (uint32_t first = 0; first < WAVE_QUADS; first += PACKED_QUADS) {
        const vu32 quad = lanes / 2 + first;
        const vu32 places = (quad % BLOCK_QUADS * 2 | quad / BLOCK_QUADS * 2 << 16) & ~is_second;
        next = store_covered(next, firsts + places, (uint32_t)(covered >> first * QUAD_LANES));
    }
    return next;
}

/* The edges start from the area's first even pixel. */
INLINE uint32_t scan_area(const struct edge edges[EDGES], struct rectangle area, struct quad model,
                          struct quad *quads)
{
    const vu32 lanes = vu32_lane_numbers();
    const vu32 across = lanes / QUAD_LANES * 2 + lanes % 2, down = lanes / 2 % 2;
    const int32_t origin_x = area.left & ~1, origin_y = area.top & ~1;
    const bool is_large = (area.right - origin_x) * (area.bottom - origin_y) > LARGE_AREA;
    struct quad *next = quads;
    uint32_t values[EDGES], gains[EDGES]; /* the most within a block */
    vu32 spreads[EDGES];

#pragma GCC unroll 3
    for (uint32_t n = 0; n < EDGES; n++) {
        spreads[n] = across * (uint32_t)edges[n].step_x + (-down & (uint32_t)edges[n].step_y);
        gains[n] = (BLOCK_SIZE - 1) * (MAX(edges[n].step_x, 0) + MAX(edges[n].step_y, 0));
    }
    for (int32_t y = origin_y; y < area.bottom; y += BLOCK_SIZE) {
        const uint64_t rows = first_rows(area.bottom - y) & ~first_rows(area.top - y);
        for (int32_t x = origin_x; x < area.right; x += BLOCK_SIZE) {
            uint32_t signs = 0;
#pragma GCC unroll 3
            for (uint32_t n = 0; n < EDGES; n++) {
                values[n] = edges[n].at_origin + edges[n].step_x * (x - origin_x) +
                            edges[n].step_y * (y - origin_y);
                signs |= values[n] + gains[n];
            }
            if (is_large && (int32_t)signs < 0)
                continue;
            model.x = x;
            model.y = y;
            next =
                store_block(model,
                            rows & first_columns(area.right - x) & ~first_columns(area.left - x) &
                                ~pixels_outside(edges, spreads, values),
                            next);
        }
    }
    return next - quads;
}

/* The pattern advances along the line's major axis. */
static bool stipple_passes(const struct scan_state *scan, const struct shape *line, int32_t x,
                           int32_t y)
{
    const struct corner *from = &line->corners[0], *to = &line->corners[1];
    const bool x_major = abs(to->x - from->x) >= abs(to->y - from->y);
    const int32_t along = pixel_centre(x_major ? x : y) - (x_major ? from->x : from->y);
    const uint32_t pixels = (uint32_t)(line->stipple + (float)abs(along) / SUBPIXELS);

    return get_bit(scan->stipple_pattern, pixels / scan->stipple_repeat % STIPPLE_BITS);
}

static bool pixel_passes(const struct scan_state *scan, const struct shape *shape, int32_t x,
                         int32_t y)
{
    uint32_t inside = 0;

    for (uint32_t n = 0; n < CLIP_RECTANGLES; n++)
        inside |= (uint32_t)rectangle_holds(scan->rectangles[n], x, y) << n;
    return get_bit(scan->rectangle_rule, inside) &&
           (!scan->stipples || shape->kind != SHAPE_STRIP || stipple_passes(scan, shape, x, y));
}

/* Keeps the quads that still have a pixel, and returns how many. */
static uint32_t mask_quads(const struct scan_state *scan, const struct shape *shape,
                           struct quad *quads, uint32_t count)
{
    uint32_t kept = 0;

    if (scan->rectangle_rule == UINT16_MAX && !scan->stipples)
        return count;
    for (uint32_t n = 0; n < count; n++) {
        struct quad quad = quads[n];
        foreach_bit (pixel, quad.covered) {
            if (!pixel_passes(scan, shape, quad.x + pixel % 2, quad.y + pixel / 2))
                quad.covered &= ~(1U << pixel);
        }
        quads[kept] = quad;
        kept += quad.covered != 0;
    }
    return kept;
}

uint32_t HOST(rasterize)(const struct scan_state *scan, const struct shape *shape,
                         struct rectangle area, uint8_t slot, struct quad *quads)
{
    struct edge edges[EDGES];

    make_edges(shape, area.left & ~1, area.top & ~1, edges);
    return mask_quads(
        scan, shape, quads,
        scan_area(edges, area, (struct quad){.slot = slot, .layer = shape->layer}, quads));
}

/* A shape's outline at every sample of a quad, in the order of struct coverage. */
struct sample_edges {
    _Alignas(64) uint32_t at_origin[OUTLINE_CORNERS][MAX_SAMPLES * QUAD_LANES];
    struct edge most[OUTLINE_CORNERS]; /* not negative where any sample may be inside */
    uint32_t count;
};

/* A sample is within half a pixel of the centre, so what it adds to an edge fits in 32 bits. */
INLINE void make_sample_edge(const struct sample_state *state, int64_t exact, int32_t step_x,
                             int32_t step_y, uint32_t *values, struct edge *most)
{
    const vu32 lanes = vu32_lane_numbers();
    const vu32 in_quad = lanes % 2 * (uint32_t)step_x + lanes / 2 % 2 * (uint32_t)step_y;
    const int32_t at_centre = edge_value(exact);

    for (uint32_t first = 0; first < (uint32_t)QUAD_LANES << state->raster_log2;
         first += VECTOR_LANES) {
        const vu32 gain = vu32_load(&state->locations[0][first / QUAD_LANES]) * (uint32_t)step_x +
                          vu32_load(&state->locations[1][first / QUAD_LANES]) * (uint32_t)step_y +
                          (uint32_t)(exact & (SUBPIXELS - 1));
        row_store(values, first,
                  (vu32)((vi32)gain >> SUBPIXEL_BITS) + (uint32_t)at_centre + in_quad);
    }
    *most = (struct edge){at_centre + (abs(step_x) + abs(step_y)) / 2 + 1, step_x, step_y};
}

static void make_sample_edges(const struct sample_state *state, const struct shape *shape,
                              int32_t x, int32_t y, struct sample_edges *edges)
{
    struct corner outline[OUTLINE_CORNERS];
    const struct corner *corners = shape->corners;

    edges->count = shape->kind == SHAPE_TRIANGLE ? EDGES : OUTLINE_CORNERS;
    if (shape->kind != SHAPE_TRIANGLE) {
        shape_outline(shape, outline);
        corners = outline;
    }
    const int32_t turn = doubled_area(&corners[0], &corners[1], &corners[2]) > 0 ? 1 : -1;
    for (uint32_t n = 0; n < edges->count; n++) {
        const struct corner *from = &corners[n], *to = &corners[n + 1 < edges->count ? n + 1 : 0];
        const int32_t step_x = turn * (from->y - to->y), step_y = turn * (to->x - from->x);
        const int64_t exact = step_x || step_y ? exact_edge_value(from, step_x, step_y, x, y) : 0;
        make_sample_edge(state, exact, step_x, step_y, edges->at_origin[n], &edges->most[n]);
    }
}

/* Of the quad this far from the edges' origin. */
INLINE uint64_t samples_inside(const struct sample_edges *edges, uint32_t samples_log2, uint32_t x,
                               uint32_t y)
{
    uint64_t outside = 0;

    for (uint32_t first = 0; first < (uint32_t)QUAD_LANES << samples_log2; first += VECTOR_LANES) {
        vu32 signs = {0};
        for (uint32_t n = 0; n < edges->count; n++)
            signs |= row_load(edges->at_origin[n], first) +
                     (x * (uint32_t)edges->most[n].step_x + y * (uint32_t)edges->most[n].step_y);
        outside |= lanes_of((vi32)signs < 0, first);
    }
    return ~outside;
}

/* The targets' samples that these of the scan converter's stand for, after its mask. */
INLINE uint64_t live_samples(const struct sample_state *state, uint64_t lit)
{
    if (state->joined_log2 == state->raster_log2 && state->live_log2 == state->raster_log2)
        return lit & state->mask;
    if (state->joined_log2 < state->raster_log2)
        lit = fold_samples(lit & state->mask, state->joined_log2);
    lit = repeat_samples(lit, state->joined_log2) & first_samples(state->live_log2);
    return state->joined_log2 < state->raster_log2 ? lit : lit & state->mask;
}

uint32_t HOST(rasterize_samples)(const struct draw_state *state, const struct shape *shape,
                                 struct rectangle area, uint8_t slot, struct quad *quads,
                                 struct coverage *coverage)
{
    const struct sample_state *samples = &state->samples;
    const int32_t x = area.left & ~1, y = area.top & ~1;
    struct sample_edges edges;
    uint32_t count;

    if (samples->has_outlines) {
        make_sample_edges(samples, shape, x, y, &edges);
        count = mask_quads(
            &state->scan, shape, quads,
            scan_area(edges.most, area, (struct quad){.slot = slot, .layer = shape->layer}, quads));
    } else {
        count = HOST(rasterize)(&state->scan, shape, area, slot, quads);
    }
    for (uint32_t n = 0; n < count; n++) {
        uint64_t lit = quads[n].covered * EVERY_SAMPLE & first_samples(samples->raster_log2);
        if (samples->has_outlines)
            lit &= samples_inside(&edges, samples->raster_log2, quads[n].x - x, quads[n].y - y);
        coverage[n].lit = lit;
        coverage[n].live = live_samples(samples, lit);
    }
    return keep_live_quads(quads, coverage, count);
}

/* The planes start from a pixel near those that they serve, which keeps floats precise enough. */
struct planes HOST(shape_planes)(const struct shape *shape, struct rectangle tile)
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];
    int32_t x = MAX(shape->box.left, tile.left), y = MAX(shape->box.top, tile.top);
    double b_x = b->x - a->x, b_y = b->y - a->y, c_x = c->x - a->x, c_y = c->y - a->y;
    double scale = SUBPIXELS / (b_x * c_y - c_x * b_y);
    double4 at_a = __builtin_convertvector(a->values, double4);
    double4 to_b = __builtin_convertvector(b->values, double4) - at_a;
    double4 to_c = __builtin_convertvector(c->values, double4) - at_a;
    double4 step_x = (to_b * c_y - to_c * b_y) * scale, step_y = (to_c * b_x - to_b * c_x) * scale;
    double4 base = at_a + step_x * (x + 0.5 - (double)a->x / SUBPIXELS) +
                   step_y * (y + 0.5 - (double)a->y / SUBPIXELS);

    return (struct planes){__builtin_convertvector(base, float4),
                           __builtin_convertvector(step_x, float4),
                           __builtin_convertvector(step_y, float4), x, y};
}
