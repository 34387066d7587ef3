/* Primitive setup: culls clipped primitives, applies the polygon mode and the depth bias, and gives
 * points and lines their area. */
#include <math.h>
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

/* A primitive on its way through. */
struct setup {
    struct pipeline *pipeline;
    const struct setup_state *state;
    const struct primitive *primitive;
    const struct vertex *vertices[3];
    enum face face;
};

/* The first pixel whose centre is at or after the coordinate. */
static int32_t first_pixel(int32_t subpixel)
{
    return (subpixel + SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS;
}

/* The pixels whose centres are in the bounding box, or on one of these edges of it. */
INLINE struct rectangle box_around(const struct corner *a, const struct corner *b,
                                   const struct corner *c, uint32_t edges)
{
    return (struct rectangle){first_pixel(MIN(MIN(a->x, b->x), c->x) + !(edges & EDGE_LEFT)),
                              first_pixel(MIN(MIN(a->y, b->y), c->y) + !(edges & EDGE_TOP)),
                              first_pixel(MAX(MAX(a->x, b->x), c->x) + !!(edges & EDGE_RIGHT)),
                              first_pixel(MAX(MAX(a->y, b->y), c->y) + !!(edges & EDGE_BOTTOM))};
}

static int32_t half_width(float width)
{
    return snap_to_subpixel(0.5 * width);
}

static struct shape box_shape(const struct corner corners[3], uint32_t edges)
{
    return (struct shape){{corners[0], corners[1], corners[2]},
                          box_around(&corners[0], &corners[1], &corners[2], edges)};
}

static struct shape point_shape(const struct setup *setup, const struct corner *centre,
                                const struct vertex *vertex)
{
    const struct setup_state *state = setup->state;
    const bool has_size = setup->pipeline->state.clip.has_point_size;
    const float size = vertex->point_size > state->min_point_size
                           ? MIN(vertex->point_size, state->max_point_size)
                           : state->min_point_size;
    const int32_t x = half_width(has_size ? size : state->point_width);
    const int32_t y = half_width(has_size ? size : state->point_height);

    return box_shape((struct corner[]){{centre->values, centre->x - x, centre->y - y},
                                       {centre->values, centre->x + x, centre->y - y},
                                       {centre->values, centre->x - x, centre->y + y}},
                     state->point_edges);
}

/* Vulkan's non-strict line: a parallelogram whose short sides lie along the minor axis. It has its
 * start and not its end, so that joined lines draw the joint once. */
static struct shape line_shape(const struct corner *from, const struct corner *to, float width)
{
    bool x_major = abs(to->x - from->x) >= abs(to->y - from->y);
    int32_t across_x = x_major ? 0 : half_width(width), across_y = x_major ? half_width(width) : 0;
    int32_t back_x = x_major && to->x < from->x, back_y = !x_major && to->y < from->y;
    struct shape shape = {
        .kind = SHAPE_STRIP,
        .corners = {{from->values, from->x - across_x, from->y - across_y},
                    {to->values, to->x - across_x, to->y - across_y},
                    {from->values, from->x + across_x, from->y + across_y}},
    };

    if (across_x || across_y)
        shape.box = (struct rectangle){first_pixel(MIN(from->x, to->x) - across_x + back_x),
                                       first_pixel(MIN(from->y, to->y) - across_y + back_y),
                                       first_pixel(MAX(from->x, to->x) + across_x + back_x),
                                       first_pixel(MAX(from->y, to->y) + across_y + back_y)};
    return shape;
}

/* Vulkan's strict line, and OpenGL's multisampled one: a rectangle. */
static struct shape square_line_shape(const struct corner *from, const struct corner *to,
                                      double width_over_length)
{
    const int32_t x = snap_to_subpixel(0.5 * width_over_length * (from->y - to->y));
    const int32_t y = snap_to_subpixel(0.5 * width_over_length * (to->x - from->x));

    return (struct shape){.kind = SHAPE_STRIP,
                          .corners = {{from->values, from->x - x, from->y - y},
                                      {to->values, to->x - x, to->y - y},
                                      {from->values, from->x + x, from->y + y}}};
}

static struct shape styled_line_shape(const struct setup_state *state, const struct corner *from,
                                      const struct corner *to)
{
    const double dx = abs(to->x - from->x), dy = abs(to->y - from->y);

    if ((!state->squares_line_ends && !state->widens_lines) || dx + dy == 0)
        return line_shape(from, to, state->line_width);

    const double length = sqrt(dx * dx + dy * dy);
    return state->squares_line_ends
               ? square_line_shape(from, to, state->line_width / length)
               : line_shape(from, to, (float)(state->line_width * length / MAX(dx, dy)));
}

/* In subpixels. */
static struct rectangle bounds_of(const struct corner *corners, uint32_t count)
{
    struct rectangle box = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

    for (uint32_t n = 0; n < count; n++)
        box = (struct rectangle){MIN(box.left, corners[n].x), MIN(box.top, corners[n].y),
                                 MAX(box.right, corners[n].x), MAX(box.bottom, corners[n].y)};
    return box;
}

void shape_outline(const struct shape *shape, struct corner corners[OUTLINE_CORNERS])
{
    const struct corner *a = &shape->corners[0], *b = &shape->corners[1], *c = &shape->corners[2];

    if (shape->kind == SHAPE_BOX) {
        const struct rectangle box = bounds_of(shape->corners, 3);
        for (uint32_t n = 0; n < OUTLINE_CORNERS; n++)
            corners[n] = (struct corner){.x = n == 1 || n == 2 ? box.right : box.left,
                                         .y = n >= 2 ? box.bottom : box.top};
        return;
    }
    const struct corner opposite = {.x = b->x + c->x - a->x, .y = b->y + c->y - a->y};
    corners[0] = *a;
    corners[1] = *b;
    corners[2] = shape->kind == SHAPE_STRIP ? opposite : *c;
    corners[3] = shape->kind == SHAPE_STRIP ? *c : *a;
}

/* The pixels in which the shape may cover a sample. */
static struct rectangle box_of_outline(const struct shape *shape)
{
    struct corner corners[OUTLINE_CORNERS];

    if (!doubled_area(&shape->corners[0], &shape->corners[1], &shape->corners[2]))
        return (struct rectangle){0};
    shape_outline(shape, corners);

    const struct rectangle box = bounds_of(corners, OUTLINE_CORNERS);
    return (struct rectangle){box.left >> SUBPIXEL_BITS, box.top >> SUBPIXEL_BITS,
                              (box.right + SUBPIXELS - 1) >> SUBPIXEL_BITS,
                              (box.bottom + SUBPIXELS - 1) >> SUBPIXEL_BITS};
}

/* The least difference that the depth target can hold near a polygon's depths. */
static double depth_resolution(const struct setup_state *state, const struct corner *corners,
                               uint32_t count)
{
    float largest = 0;
    int exponent;

    if (!state->bias_is_float)
        return ldexp(1, state->bias_exponent);
    for (uint32_t n = 0; n < count; n++)
        largest = MAX(largest, fabsf(corners[n].values[VALUE_DEPTH]));
    return frexpf(largest, &exponent) != 0 ? ldexp(1, exponent - 1 + state->bias_exponent) : 0;
}

/* The greater of the depth's changes per pixel along x and y, by Newell's method. */
static double depth_slope(const struct corner *corners, uint32_t count, int64_t area)
{
    double along_x = 0, along_y = 0;

    for (uint32_t n = 0; n < count; n++) {
        const struct corner *from = &corners[n], *to = &corners[(n + 1) % count];
        double depths = (double)from->values[VALUE_DEPTH] + to->values[VALUE_DEPTH];
        along_x += depths * (to->y - from->y);
        along_y += depths * (to->x - from->x);
    }
    return area ? MAX(fabs(along_x), fabs(along_y)) * SUBPIXELS / fabs((double)area) : 0;
}

static void bias_depth(const struct setup *setup, struct corner *corners, uint32_t count,
                       int64_t area)
{
    const struct setup_state *state = setup->state;
    const struct depth_bias *factors = &state->biases[setup->face];
    double bias = factors->slope * depth_slope(corners, count, area) +
                  factors->constant * depth_resolution(state, corners, count);

    if (state->bias_clamp > 0)
        bias = MIN(bias, state->bias_clamp);
    if (state->bias_clamp < 0)
        bias = MAX(bias, state->bias_clamp);
    for (uint32_t n = 0; n < count; n++)
        corners[n].values[VALUE_DEPTH] = (float)(corners[n].values[VALUE_DEPTH] + bias);
}

static void add_shape(const struct setup *setup, struct shape *shape)
{
    const struct batch *batch = &setup->pipeline->batch;

    shape->primitive = setup->primitive - batch->primitives;
    shape->face = setup->face;
    shape->layer = batch->vertices[setup->primitive->provoking].layer;
    shape->viewport = setup->vertices[0]->viewport;
    if (setup->pipeline->state.samples.has_outlines)
        shape->box = box_of_outline(shape);
    bins_add(setup->pipeline, shape);
}

/* A level line that has its bottom edge covers what it would with its top one, a subpixel lower. */
static void apply_edge_rule(const struct setup_state *state, struct corner ends[2])
{
    const uint32_t edges =
        ends[1].x > ends[0].x ? state->rightward_line_edges : state->leftward_line_edges;

    if (ends[0].y == ends[1].y && edges & EDGE_BOTTOM)
        ends[0].y = ++ends[1].y;
}

static void add_line(const struct setup *setup, const struct corner *start,
                     const struct corner *end)
{
    struct corner ends[] = {*start, *end};
    const struct corner *from = &ends[0], *to = &ends[1];

    apply_edge_rule(setup->state, ends);
    struct pipeline *pipeline = setup->pipeline;
    struct shape shape = styled_line_shape(setup->state, from, to);
    const float length = (float)MAX(abs(to->x - from->x), abs(to->y - from->y)) / SUBPIXELS;

    shape.stipple = pipeline->stipple;
    if (pipeline->state.scan.stipples)
        pipeline->stipple = fmodf(pipeline->stipple + length,
                                  STIPPLE_BITS * (float)pipeline->state.scan.stipple_repeat);
    add_shape(setup, &shape);
}

/* A fan, less the slivers that snapping has turned over. */
static void fill_polygon(const struct setup *setup, const struct corner *corners, uint32_t count,
                         int64_t area)
{
    for (uint32_t n = 2; n < count; n++) {
        const struct corner *a = corners, *b = &corners[n - 1], *c = &corners[n];
        int64_t piece = doubled_area(a, b, c);
        struct shape shape = {
            {*a, *b, *c}, box_around(a, b, c, EDGE_TOP | EDGE_LEFT), .kind = SHAPE_TRIANGLE};
        if (piece && (piece > 0) == (area > 0))
            add_shape(setup, &shape);
    }
}

/* A bit for each of the triangle's edges that the corner lies on. Edge n starts at vertex n. */
static uint32_t edges_through(const struct corner *corner)
{
    const float4 values = corner->values;
    const float rest = values[VALUE_INVERSE_W] - values[VALUE_I_OVER_W] - values[VALUE_J_OVER_W];

    return (values[VALUE_J_OVER_W] == 0) |
           (fabsf(rest) <= values[VALUE_INVERSE_W] * 0x1p-22f) << 1 |
           (values[VALUE_I_OVER_W] == 0) << 2;
}

/* One that clipping has made keeps its weights, and so has no sprite coordinates. */
static void add_corner_point(const struct setup *setup, const struct corner *corner)
{
    uint32_t n = 0;

    while (n < 3 && (setup->vertices[n]->outside || setup->vertices[n]->corner.x != corner->x ||
                     setup->vertices[n]->corner.y != corner->y))
        n++;
    struct shape shape = point_shape(setup, corner, setup->vertices[n % 3]);
    if (n < 3) {
        for (uint32_t k = 0; k < 3; k++)
            shape.corners[k].values *= (float4){1, 1, 0, 0};
        weigh_corners(shape.corners);
        shape.is_point = true;
        shape.point_vertex = n;
    }
    add_shape(setup, &shape);
}

static void outline_polygon(const struct setup *setup, const struct corner *corners, uint32_t count)
{
    uint32_t hidden = setup->primitive->hidden_edges;

    for (uint32_t n = 0; n < 3; n++)
        hidden |= (uint32_t)setup->vertices[n]->hides_edge << n;
    for (uint32_t n = 0; n < count; n++) {
        const struct corner *from = &corners[n], *to = &corners[(n + 1) % count];
        if (edges_through(from) & edges_through(to) & hidden)
            continue;
        if (setup->state->modes[setup->face] == POLYGON_LINE)
            add_line(setup, from, to);
        else
            add_corner_point(setup, from);
    }
}

static enum face face_of(const struct setup_state *state, int64_t area)
{
    return (state->front_is_clockwise ? area > 0 : area < 0) ? FACE_FRONT : FACE_BACK;
}

static void setup_polygon(struct setup *setup, struct corner *corners, uint32_t count)
{
    const struct setup_state *state = setup->state;
    int64_t area = 0;

    for (uint32_t n = 2; n < count; n++)
        area += doubled_area(corners, &corners[n - 1], &corners[n]);
    setup->face = face_of(state, area);
    if (state->culls[setup->face])
        return;
    if (state->biases[setup->face].enabled)
        bias_depth(setup, corners, count, area);
    if (state->modes[setup->face] >= POLYGON_FILL)
        fill_polygon(setup, corners, count, area);
    else
        outline_polygon(setup, corners, count);
}

/* A point is dropped whole when its centre leaves the discard band. */
static void setup_point(const struct setup *setup, const struct corner *centre)
{
    const struct clip_state *clip = &setup->pipeline->state.clip;
    const float4 position = setup->vertices[0]->position;
    struct shape shape = point_shape(setup, centre, setup->vertices[0]);

    weigh_corners(shape.corners);
    shape.is_point = true;
    if (fabsf(position[0]) <= clip->discard_x * position[3] &&
        fabsf(position[1]) <= clip->discard_y * position[3])
        add_shape(setup, &shape);
}

/* A rectangle is neither clipped nor culled. */
static void setup_rectangle(const struct setup *setup)
{
    struct corner corners[3];

    for (uint32_t n = 0; n < 3; n++) {
        if (get_bit(setup->vertices[n]->outside, CLIP_NOT_FINITE))
            return;
        corners[n] = setup->vertices[n]->corner;
    }
    weigh_corners(corners);
    struct shape shape = box_shape(corners, setup->state->rectangle_edges);
    if (doubled_area(&corners[0], &corners[1], &corners[2]))
        add_shape(setup, &shape);
}

static bool clip_and_set_up(struct setup *setup)
{
    const struct draw_state *state = &setup->pipeline->state;
    struct corner corners[MAX_CLIPPED_CORNERS];
    const uint32_t count = clip_primitive(state, setup->vertices,
                                          primitive_vertices(setup->pipeline->batch.type), corners);

    if (count && count < 3 && state->setup.biases_points_and_lines)
        bias_depth(setup, corners, count, 0);
    if (count == 1)
        setup_point(setup, corners);
    else if (count == 2)
        add_line(setup, &corners[0], &corners[1]);
    else if (count)
        setup_polygon(setup, corners, count);
    return count;
}

/* Returns whether clipping left anything of it. */
static bool setup_primitive(struct pipeline *pipeline, uint32_t number)
{
    const struct draw_state *state = &pipeline->state;
    const struct primitive *primitive = &pipeline->batch.primitives[number];
    const uint8_t viewport = pipeline->batch.vertices[primitive->provoking].viewport;
    const enum stipple_reset reset = state->scan.stipple_reset;
    struct setup setup = {pipeline, &state->setup, primitive};
    struct vertex moved[3];

    /* The provoking vertex chooses the viewport for all three. */
    for (uint32_t n = 0; n < 3; n++) {
        setup.vertices[n] = &pipeline->batch.vertices[primitive->vertices[n]];
        if (setup.vertices[n]->viewport != viewport) {
            moved[n] = *setup.vertices[n];
            moved[n].viewport = viewport;
            pipeline->gpu->host->classify_vertices(state, &moved[n], 1);
            setup.vertices[n] = &moved[n];
        }
    }
    if (reset == STIPPLE_EACH_PRIMITIVE || (reset == STIPPLE_EACH_STRIP && primitive->starts_run))
        pipeline->stipple = 0;
    if (pipeline->batch.type != PRIMITIVE_RECTANGLE_LIST)
        return clip_and_set_up(&setup);
    setup_rectangle(&setup);
    return true;
}

/* A triangle that needs no clipping, and is culled or falls between the pixels' centres. Half of a
 * mesh's are, and this finds that out with no branch. */
static bool is_plainly_invisible(const struct pipeline *pipeline, const struct primitive *primitive)
{
    const struct draw_state *state = &pipeline->state;
    const struct vertex *const vertices = pipeline->batch.vertices;
    const struct vertex *a = &vertices[primitive->vertices[0]],
                        *b = &vertices[primitive->vertices[1]],
                        *c = &vertices[primitive->vertices[2]];
    const enum face face = face_of(&state->setup, doubled_area(&a->corner, &b->corner, &c->corner));
    const struct rectangle box =
        box_around(&a->corner, &b->corner, &c->corner, EDGE_TOP | EDGE_LEFT);
    const bool falls_between = (state->setup.modes[face] >= POLYGON_FILL) &
                               !state->samples.has_outlines &
                               ((box.left >= box.right) | (box.top >= box.bottom));

    return ((a->outside | b->outside | c->outside) == 0) &
           (state->setup.culls[face] | falls_between);
}

uint32_t setup_primitives(struct pipeline *pipeline, uint32_t *next)
{
    const struct batch *batch = &pipeline->batch;
    const bool may_skip = primitive_vertices(batch->type) == 3 &&
                          batch->type != PRIMITIVE_RECTANGLE_LIST &&
                          !pipeline->state.clip.has_viewport && !pipeline->state.scan.stipples;
    uint32_t outputs = 0;

    while (*next < batch->primitive_count && !bins_are_full(&pipeline->bins)) {
        const uint32_t first = *next, count = MIN(batch->primitive_count - first, 64);
        uint64_t skipped = 0;
        for (uint32_t n = 0; may_skip && n < count; n++)
            skipped |= (uint64_t)is_plainly_invisible(pipeline, &batch->primitives[first + n]) << n;
        *next = first + count;
        foreach_bit (n, low_mask(count) & ~skipped) {
            outputs += setup_primitive(pipeline, first + n);
            if (bins_are_full(&pipeline->bins)) {
                *next = first + n + 1;
                break;
            }
        }
        outputs += count_bits(skipped & low_mask(*next - first));
    }
    return outputs;
}
