/* Primitive setup: culls clipped primitives, applies the polygon mode and the depth bias, and gives
 * points and lines their area. */
#include <math.h>
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

/* PA_SU_POINT_SIZE and PA_SU_LINE_CNTL hold half the size, in 12.4 bits. */
#define LARGEST_WIDTH 8191.875f

int32_t snap_to_subpixel(double coordinate)
{
    /* Adding this leaves no bits for a fraction, so the sum is rounded to nearest even. */
    const double rounder = 0x1.8p52;
    double bounded = coordinate > GUARD_LOW ? MIN(coordinate, GUARD_HIGH) : GUARD_LOW;

    return (int32_t)(bounded * SUBPIXELS + rounder - rounder);
}

/* The first pixel whose centre is at or after the coordinate. */
static int32_t first_pixel(int32_t subpixel)
{
    return (subpixel + SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS;
}

/* The pixels whose centres are in the bounding box, less its right and bottom edges. */
static struct rectangle box_around(const struct corner *a, const struct corner *b,
                                   const struct corner *c)
{
    return (struct rectangle){
        first_pixel(MIN(MIN(a->x, b->x), c->x)), first_pixel(MIN(MIN(a->y, b->y), c->y)),
        first_pixel(MAX(MAX(a->x, b->x), c->x)), first_pixel(MAX(MAX(a->y, b->y), c->y))};
}

static struct shape box_shape(int32_t x0, int32_t y0, int32_t x1, int32_t y1, float4 values)
{
    struct shape shape = {.corners = {{values, x0, y0}, {values, x1, y0}, {values, x0, y1}}};

    shape.box = box_around(&shape.corners[0], &shape.corners[1], &shape.corners[2]);
    return shape;
}

static struct shape viewport_shape(const struct viewport *viewport)
{
    return box_shape(snap_to_subpixel(viewport->x), snap_to_subpixel(viewport->y),
                     snap_to_subpixel((double)viewport->x + viewport->width),
                     snap_to_subpixel((double)viewport->y + viewport->height),
                     (float4){0, 1, 0, 0});
}

struct rectangle viewport_pixels(const struct viewport *viewport)
{
    return viewport_shape(viewport).box;
}

void setup_rectangle(struct pipeline *pipeline)
{
    struct shape shape = viewport_shape(&pipeline->draw->raster.viewport);

    pipeline->batch.vertices[0].position = (float4){0, 0, 0, 1};
    shape.front = true;
    weigh_corners(shape.corners);
    bins_add(pipeline, &shape);
}

static int32_t half_width(float width)
{
    return snap_to_subpixel(0.5 * (width > 0 ? MIN(width, LARGEST_WIDTH) : 0));
}

static struct shape point_shape(const struct corner *centre, float size)
{
    int32_t radius = half_width(size);
    return box_shape(centre->x - radius, centre->y - radius, centre->x + radius, centre->y + radius,
                     centre->values);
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

/* Positive if the corners go clockwise on the screen. */
static int64_t doubled_area(const struct corner *a, const struct corner *b, const struct corner *c)
{
    return (int64_t)(b->x - a->x) * (c->y - a->y) - (int64_t)(c->x - a->x) * (b->y - a->y);
}

/* The least difference that the depth target can hold near a polygon's depths. */
static double depth_resolution(enum depth_format format, const struct corner *corners,
                               uint32_t count)
{
    float largest = 0;
    int exponent;

    if (format != DEPTH_FLOAT32)
        return format == DEPTH_UNORM16 ? 0x1p-16 : 0x1p-24;
    for (uint32_t n = 0; n < count; n++)
        largest = MAX(largest, fabsf(corners[n].values[VALUE_DEPTH]));
    return frexpf(largest, &exponent) != 0 ? ldexp(0x1p-24, exponent) : 0;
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

static void bias_depth(const struct draw *draw, struct corner *corners, uint32_t count,
                       int64_t area)
{
    const struct raster_state *raster = &draw->raster;
    double bias = raster->bias_slope * depth_slope(corners, count, area) +
                  raster->bias_constant * depth_resolution(draw->depth.format, corners, count);

    if (raster->bias_clamp > 0)
        bias = MIN(bias, raster->bias_clamp);
    if (raster->bias_clamp < 0)
        bias = MAX(bias, raster->bias_clamp);
    for (uint32_t n = 0; n < count; n++)
        corners[n].values[VALUE_DEPTH] = (float)(corners[n].values[VALUE_DEPTH] + bias);
}

static void add_shape(struct pipeline *pipeline, struct shape *shape, uint32_t primitive,
                      bool front)
{
    shape->primitive = primitive;
    shape->front = front;
    bins_add(pipeline, shape);
}

/* A fan, less the slivers that snapping has turned over. */
static void fill_polygon(struct pipeline *pipeline, uint32_t primitive,
                         const struct corner *corners, uint32_t count, int64_t area, bool front)
{
    for (uint32_t n = 2; n < count; n++) {
        const struct corner *a = corners, *b = &corners[n - 1], *c = &corners[n];
        int64_t piece = doubled_area(a, b, c);
        struct shape shape = {{*a, *b, *c}, box_around(a, b, c), .kind = SHAPE_TRIANGLE};
        if (piece && (piece > 0) == (area > 0))
            add_shape(pipeline, &shape, primitive, front);
    }
}

static void outline_polygon(struct pipeline *pipeline, uint32_t primitive,
                            const struct corner *corners, uint32_t count, bool front)
{
    const struct raster_state *raster = &pipeline->draw->raster;
    const struct batch *batch = &pipeline->batch;

    for (uint32_t n = 0; n < count; n++) {
        uint32_t vertex = batch->primitives[primitive].vertices[count == 3 ? n : 0];
        struct shape shape =
            raster->polygon_mode == POLYGON_LINE
                ? line_shape(&corners[n], &corners[(n + 1) % count], raster->line_width)
                : point_shape(&corners[n], batch->vertices[vertex].point_size);
        add_shape(pipeline, &shape, primitive, front);
    }
}

static void setup_polygon(struct pipeline *pipeline, uint32_t primitive, struct corner *corners,
                          uint32_t count)
{
    const struct raster_state *raster = &pipeline->draw->raster;
    int64_t area = 0;

    for (uint32_t n = 2; n < count; n++)
        area += doubled_area(corners, &corners[n - 1], &corners[n]);
    bool front = raster->front_is_clockwise ? area > 0 : area < 0;
    if (front ? raster->cull_front : raster->cull_back)
        return;
    if (raster->bias_constant != 0 || raster->bias_slope != 0)
        bias_depth(pipeline->draw, corners, count, area);
    if (raster->polygon_mode == POLYGON_FILL)
        fill_polygon(pipeline, primitive, corners, count, area, front);
    else
        outline_polygon(pipeline, primitive, corners, count, front);
}

/* A point is dropped whole when its centre leaves the view. */
static void setup_point(struct pipeline *pipeline, uint32_t primitive, const struct vertex *vertex)
{
    struct shape shape = point_shape(&vertex->corner, vertex->point_size);

    weigh_corners(shape.corners);
    if (MAX(fabsf(vertex->position[0]), fabsf(vertex->position[1])) <= vertex->position[3])
        add_shape(pipeline, &shape, primitive, true);
}

void setup_primitive(struct pipeline *pipeline, uint32_t primitive)
{
    const struct draw *draw = pipeline->draw;
    const uint16_t *places = pipeline->batch.primitives[primitive].vertices;
    const struct vertex *all = pipeline->batch.vertices;
    const struct vertex *vertices[3] = {&all[places[0]], &all[places[1]], &all[places[2]]};
    struct corner corners[MAX_CLIPPED_CORNERS];
    uint32_t count =
        clip_primitive(draw, vertices, topology_vertices(draw->geometry.topology), corners);

    if (count == 1) {
        setup_point(pipeline, primitive, vertices[0]);
    } else if (count == 2) {
        struct shape shape = line_shape(&corners[0], &corners[1], draw->raster.line_width);
        add_shape(pipeline, &shape, primitive, true);
    } else if (count) {
        setup_polygon(pipeline, primitive, corners, count);
    }
}
