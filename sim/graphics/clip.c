/* Clipping, and the projection of what remains onto the screen.
 *
 * The side planes are those of the guard band, and the rasteriser trims the rest. As on the chip,
 * new corners get no attributes of their own, only the weights of the primitive's vertices. */
#include "sim/graphics/projection.h"

struct point {
    double x, y, z, w;
    double near; /* the distance from that plane */
    double i, j;
    double distances[MAX_DISTANCES];
};

static void place_point(const struct draw_state *state, const struct vertex *vertex,
                        struct point *point)
{
    const struct viewport_transform *viewport = &state->viewports[vertex->viewport];

    point->z = vertex->position[2];
    point->w = vertex->position[3];
    point->x = in_viewport(viewport, 0, vertex->position[0], point->w);
    point->y = in_viewport(viewport, 1, vertex->position[1], point->w);
    point->near = near_distance(&state->clip, point->z, point->w);
}

/* Negative outside. */
static inline double plane_distance(const struct point *point, enum clip_plane plane)
{
    const double sides[] = SIDE_DISTANCES(point->x, point->y, point->z, point->w, point->near);

    return plane < CLIP_DISTANCE ? sides[plane] : point->distances[plane - CLIP_DISTANCE];
}

static void project(const struct viewport_transform *viewport, const struct point *point,
                    struct corner *corner)
{
    double inverse_w = 1 / point->w;

    corner->x = snap_to_subpixel(point->x * inverse_w);
    corner->y = snap_to_subpixel(point->y * inverse_w);
    corner->values = (float4){(float)screen_depth(viewport, point->z, inverse_w), (float)inverse_w,
                              (float)(point->i * inverse_w), (float)(point->j * inverse_w)};
}

void clip_prepare(const struct clip_state *clip, struct vertex *vertex)
{
    const float w = clip->w_is_inverted ? 1 / vertex->position[3] : vertex->position[3];
    const float xy = clip->xy_is_divided ? w : 1;

    vertex->position *= (float4){xy, xy, clip->z_is_divided ? w : 1, 1};
    vertex->position[3] = w;
    foreach_bit (n, clip->plane_distances) {
        const float4 products = vertex->position * clip->planes[n];
        vertex->distances[n] = products[0] + products[1] + products[2] + products[3];
    }
}

static double mix(double from, double to, double fraction)
{
    return from + (to - from) * fraction;
}

/* Always from the inside, so that the primitives on both sides of an edge cut it alike. */
static struct point cut_edge(const struct point *inside, const struct point *outside,
                             enum clip_plane plane)
{
    double distance = plane_distance(inside, plane);
    double t = distance / (distance - plane_distance(outside, plane));
    struct point point = {
        mix(inside->x, outside->x, t),       mix(inside->y, outside->y, t),
        mix(inside->z, outside->z, t),       mix(inside->w, outside->w, t),
        mix(inside->near, outside->near, t), mix(inside->i, outside->i, t),
        mix(inside->j, outside->j, t),
    };

    for (uint32_t n = 0; n < MAX_DISTANCES; n++)
        point.distances[n] = mix(inside->distances[n], outside->distances[n], t);
    return point;
}

/* Sutherland and Hodgman's step. A line, of two points, has no closing edge. */
static uint32_t cut_polygon(struct point *points, uint32_t count, enum clip_plane plane)
{
    struct point kept[2 * MAX_CLIPPED_CORNERS];
    uint32_t kept_count = 0, edges = count == 2 ? 1 : count;

    for (uint32_t n = 0; n < count; n++) {
        const struct point *from = &points[n], *to = &points[(n + 1) % count];
        bool from_outside = plane_distance(from, plane) < 0;
        if (!from_outside)
            kept[kept_count++] = *from;
        if (n < edges && from_outside != (plane_distance(to, plane) < 0))
            kept[kept_count++] =
                from_outside ? cut_edge(to, from, plane) : cut_edge(from, to, plane);
    }
    /* Only rounding can make a convex polygon gain more than one corner. */
    kept_count = MIN(kept_count, MAX_CLIPPED_CORNERS);
    memcpy(points, kept, kept_count * sizeof *kept);
    return kept_count;
}

static uint32_t cut_primitive(const struct draw_state *state,
                              const struct vertex *const vertices[3], uint32_t count,
                              uint32_t planes, struct corner *corners)
{
    struct point points[MAX_CLIPPED_CORNERS];

    for (uint32_t n = 0; n < count; n++) {
        place_point(state, vertices[n], &points[n]);
        points[n].i = n == 1;
        points[n].j = n == 2;
        for (uint32_t d = 0; d < MAX_DISTANCES; d++)
            points[n].distances[d] = vertices[n]->distances[d];
    }
    foreach_bit (plane, planes)
        count = cut_polygon(points, count, plane);
    for (uint32_t n = 0; n < count; n++) {
        if (!(points[n].w > 0))
            return 0;
        project(&state->viewports[vertices[0]->viewport], &points[n], &corners[n]);
    }
    return count;
}

uint32_t clip_primitive(const struct draw_state *state, const struct vertex *const vertices[3],
                        uint32_t count, struct corner corners[MAX_CLIPPED_CORNERS])
{
    uint32_t any = vertices[0]->outside | vertices[1]->outside | vertices[2]->outside;
    uint32_t all = vertices[0]->outside & vertices[1]->outside & vertices[2]->outside;
    uint32_t cutting =
        any & (low_mask(CLIP_DISTANCE) | state->clip.clipping_distances << CLIP_DISTANCE);

    if (all || get_bit(any, CLIP_NOT_FINITE))
        return 0;
    if (cutting)
        return cut_primitive(state, vertices, count, cutting, corners);
    for (uint32_t n = 0; n < 3; n++)
        corners[n] = vertices[n]->corner;
    weigh_corners(corners);
    return count;
}
