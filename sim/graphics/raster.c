/* Scan conversion within one tile, by exact edge functions and the top-left rule. Quads come out in
 * blocks of 8x8 pixels, so that a large shape's waves are square. */
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

enum {
    BLOCK_SIZE = 8,
    EDGES = 3,
    FAR_FROM_EDGE = 1 << 30, /* more than an edge function can change within a tile */
};

/* Not negative where a pixel is inside, for the four pixels of a quad. */
struct edge {
    int4 at_origin;
    int32_t step_x, step_y;
};

/* The edge through `from` in the direction (dx, dy), with the inside on its right. */
static struct edge make_edge(const struct corner *from, int32_t dx, int32_t dy, int32_t origin_x,
                             int32_t origin_y)
{
    int32_t step_x = -dy, step_y = dx;
    bool top_or_left = step_x > 0 || (step_x == 0 && step_y > 0);
    int64_t value = (int64_t)step_x * (origin_x * SUBPIXELS + SUBPIXELS / 2 - from->x) +
                    (int64_t)step_y * (origin_y * SUBPIXELS + SUBPIXELS / 2 - from->y) -
                    !top_or_left;
    /* Pixel steps are whole multiples of SUBPIXELS, so the bits below cannot change the sign. */
    int32_t first = (int32_t)CLAMP(value >> SUBPIXEL_BITS, -FAR_FROM_EDGE, FAR_FROM_EDGE);

    return (struct edge){first + (int4){0, step_x, step_y, step_x + step_y}, step_x, step_y};
}

static void make_edges(const struct shape *shape, int32_t x, int32_t y, struct edge edges[EDGES])
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];
    int32_t turn =
        (int64_t)(b->x - a->x) * (c->y - a->y) > (int64_t)(c->x - a->x) * (b->y - a->y) ? 1 : -1;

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

static int4 edge_at(const struct edge *edge, int32_t x, int32_t y)
{
    return edge->at_origin + (edge->step_x * x + edge->step_y * y);
}

/* Whether one edge excludes the whole block whose first quad has these values. */
static bool block_is_outside(const struct edge edges[EDGES], const int4 values[EDGES])
{
    int32_t any = 0;

    for (uint32_t n = 0; n < EDGES; n++)
        any |=
            values[n][0] + (BLOCK_SIZE - 1) * (MAX(edges[n].step_x, 0) + MAX(edges[n].step_y, 0));
    return any < 0;
}

/* Which of a quad's two columns or rows, starting at `first`, lie from `low` up to `high`. */
static uint32_t within(int32_t first, int32_t low, int32_t high, uint32_t first_pixels)
{
    return (first >= low ? first_pixels : 0) | (first + 1 < high ? QUAD_FULL ^ first_pixels : 0);
}

/* `values` are those of the quad at the block's first even pixel. */
static struct quad *scan_block(const struct edge edges[EDGES], int4 values[EDGES],
                               struct rectangle block, struct quad model, struct quad *next)
{
    for (int32_t y = block.top & ~1; y < block.bottom; y += 2) {
        uint32_t rows = within(y, block.top, block.bottom, QUAD_TOP);
        int4 a = values[0], b = values[1], c = values[2];
        for (int32_t x = block.left & ~1; x < block.right; x += 2) {
            uint32_t covered =
                rows & within(x, block.left, block.right, QUAD_LEFT) & ~quad_bits(a | b | c);
            *next = (struct quad){x, y, covered, model.slot, model.layer};
            next += covered != 0;
            a += 2 * edges[0].step_x;
            b += 2 * edges[1].step_x;
            c += 2 * edges[2].step_x;
        }
        for (uint32_t n = 0; n < EDGES; n++)
            values[n] += 2 * edges[n].step_y;
    }
    return next;
}

uint32_t rasterize(const struct shape *shape, struct rectangle area, uint8_t slot,
                   struct quad *quads)
{
    int32_t origin_x = area.left & ~1, origin_y = area.top & ~1;
    struct edge edges[EDGES];
    const struct quad model = {.slot = slot, .layer = shape->layer};
    struct quad *next = quads;

    make_edges(shape, origin_x, origin_y, edges);
    for (int32_t y = origin_y; y < area.bottom; y += BLOCK_SIZE) {
        for (int32_t x = origin_x; x < area.right; x += BLOCK_SIZE) {
            struct rectangle block = {x, y, x + BLOCK_SIZE, y + BLOCK_SIZE};
            int4 values[EDGES];
            for (uint32_t n = 0; n < EDGES; n++)
                values[n] = edge_at(&edges[n], x - origin_x, y - origin_y);
            if (!block_is_outside(edges, values))
                next = scan_block(edges, values, rectangle_overlap(block, area), model, next);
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
    const int32_t along =
        (x_major ? x : y) * SUBPIXELS + SUBPIXELS / 2 - (x_major ? from->x : from->y);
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

uint32_t mask_quads(const struct scan_state *scan, const struct shape *shape, struct quad *quads,
                    uint32_t count)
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

/* The planes start from a pixel near those that they serve, which keeps floats precise enough. */
struct planes shape_planes(const struct shape *shape, struct rectangle tile)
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
