/* Projects vertices, four at a time, and finds the planes that each lies outside. */
#include "sim/exec/bind.h"
#include "sim/graphics/projection.h"

typedef int64_t mask4 __attribute__((vector_size(sizeof(double4))));

INLINE double4 widen(float4 value)
{
    return (double4){value[0], value[1], value[2], value[3]};
}

INLINE float4 narrow(double4 value)
{
    return __builtin_convertvector(value, float4);
}

INLINE double4 choose(mask4 mask, double4 set, double clear)
{
    return (double4)(((mask4)set & mask) | ((mask4)((double4){0} + clear) & ~mask));
}

/* As snap_to_subpixel. */
INLINE int4 snap(double4 coordinates)
{
    const double4 above = choose(coordinates > (double)GUARD_LOW, coordinates, GUARD_LOW);
    const double4 bounded = choose(above < (double)GUARD_HIGH, above, GUARD_HIGH);

    return __builtin_convertvector(bounded * (double)SUBPIXELS + SNAP_ROUNDER - SNAP_ROUNDER, int4);
}

static uint32_t outside_distances(const struct clip_state *clip, const struct vertex *vertex)
{
    uint32_t outside = 0;

    foreach_bit (n, clip->exported_distances | clip->plane_distances)
        outside |= (uint32_t)(vertex->distances[n] < 0) << (CLIP_DISTANCE + n);
    return outside;
}

/* They have one viewport, and may repeat. */
INLINE void classify_four(const struct draw_state *state, struct vertex *const vertices[4])
{
    const struct clip_state *clip = &state->clip;
    const struct viewport_transform *viewport = &state->viewports[vertices[0]->viewport];
    float4 rows[] = {vertices[0]->position, vertices[1]->position, vertices[2]->position,
                     vertices[3]->position};
    mask4 sides = {0};

    quad_transpose(rows);
    const double4 z = widen(rows[2]), w = widen(rows[3]), inverse_w = 1 / w;
    const double4 x = in_viewport(viewport, 0, widen(rows[0]), w);
    const double4 y = in_viewport(viewport, 1, widen(rows[1]), w);
    const double4 distances[CLIP_DISTANCE] = SIDE_DISTANCES(x, y, z, w, near_distance(clip, z, w));
#pragma GCC unroll 6
    for (uint32_t plane = 0; plane < CLIP_DISTANCE; plane++)
        sides |= (distances[plane] < 0) & 1 << plane;

    int4 outside = __builtin_convertvector(sides, int4) &
                   ~(!clip->clips_near << CLIP_NEAR | !clip->clips_far << CLIP_FAR);
    for (uint32_t n = 0; clip->exported_distances | clip->plane_distances && n < 4; n++)
        outside |= quad_mask(1u << n) & (int32_t)outside_distances(clip, vertices[n]);
    /* The eye itself is inside every plane, but has no place on the screen. */
    const int4 is_finite = rows[0] * 0 + rows[1] * 0 + rows[2] * 0 + rows[3] * 0 == 0;
    outside |= (~is_finite | ((outside == 0) & (rows[3] == 0))) & 1 << CLIP_NOT_FINITE;

    const float4 weights = narrow(0 * inverse_w);
    float4 values[] = {narrow(screen_depth(viewport, z, inverse_w)), narrow(inverse_w), weights,
                       weights};
    const int4 across = snap(x * inverse_w), down = snap(y * inverse_w);
    quad_transpose(values);
#pragma GCC unroll 4
    for (uint32_t n = 0; n < 4; n++) {
        vertices[n]->corner.values = values[n];
        vertices[n]->corner.x = across[n];
        vertices[n]->corner.y = down[n];
        vertices[n]->outside = (uint32_t)outside[n];
    }
}

void HOST(classify_vertices)(const struct draw_state *state, struct vertex *vertices,
                             uint32_t count)
{
    const uint32_t step = state->clip.has_viewport ? 1 : 4;

    for (uint32_t first = 0; first < count; first += step) {
        struct vertex *const own = vertices + first;
        const uint32_t last = MIN(count - first, step) - 1;
        classify_four(state, (struct vertex *const[]){own, own + MIN(last, 1), own + MIN(last, 2),
                                                      own + last});
    }
}
