/* Follows the Vulkan specification's chapter on tessellation. Where that leaves a choice (the place
 * of the short segments, and the triangles between two rows of points), this takes Direct3D 11's,
 * which the chip must meet: as a factor grows, new points appear in the order of a ruler's marks.
 *
 * Everything is symmetric about the middle of an edge, and an edge's points depend on its factor
 * alone. So two patches that share an edge agree on it to the bit, whichever way they walk it. */
#include "sim/graphics/tessellator.h"

#include <math.h>

#include "util/bits.h"

enum { HALF_SEGMENTS = MAX_TESS_FACTOR / 2, QUAD_SIDES = 4, TRIANGLE_SIDES = 3 };

/* The unit interval, cut into segments. */
struct division {
    uint32_t segments;
    uint32_t places[MAX_TESS_FACTOR + 1];
};

/* The points along one side of a ring, with both corners. */
struct row {
    uint32_t segments;
    uint16_t points[MAX_TESS_FACTOR + 1];
};

/* Sides go anticlockwise with u to the right and v up, from the side where u is least. */
struct ring {
    struct row sides[QUAD_SIDES];
};

struct builder {
    const struct tessellator_mode *mode;
    struct patch_mesh *mesh;
};

/* In fixed point, and whole for equal spacing. NaN becomes the least. */
static uint32_t clamp_factor(const struct tessellator_mode *mode, enum tess_spacing spacing,
                             float factor)
{
    const float least = spacing == SPACING_EVEN ? 2 : 1;
    const float most = MAX_TESS_FACTOR - (spacing == SPACING_ODD);

    factor = fminf(fmaxf(factor, mode->min_factor), mode->max_factor);
    factor = fminf(fmaxf(factor, least), most);
    return (uint32_t)rintf((spacing == SPACING_EQUAL ? ceilf(factor) : factor) * DOMAIN_ONE);
}

static uint32_t segment_length(uint32_t segments)
{
    return (DOMAIN_ONE + segments / 2) / segments;
}

/* Which of the `half` segments before the middle is the next to be split. */
static uint32_t next_split(uint32_t half)
{
    return half ? 2 * (half - (1u << highest_bit(half))) + 1 : 0;
}

/* Between two whole divisions of the same parity, points move from the coarser to the finer. */
static struct division divide(enum tess_spacing spacing, uint32_t factor)
{
    const uint32_t odd =
        spacing == SPACING_EQUAL ? factor / DOMAIN_ONE % 2 : spacing == SPACING_ODD;
    const uint32_t half = (factor - odd * DOMAIN_ONE + 1) / 2;
    const uint32_t coarse = half / DOMAIN_ONE, fine = (uint32_t)divide_up(half, DOMAIN_ONE);
    const uint32_t middle = DOMAIN_ONE / 2;
    const uint64_t weight = half % DOMAIN_ONE;
    struct division division = {.segments = 2 * fine + odd};

    for (uint32_t n = 0; n <= fine; n++) {
        const uint32_t before = n - (weight && n > next_split(coarse));
        const uint64_t from = (uint64_t)before * segment_length(2 * coarse + odd);
        const uint64_t to = (uint64_t)n * segment_length(division.segments);
        const uint64_t place =
            (from * (DOMAIN_ONE - weight) + to * weight + DOMAIN_ONE / 2) / DOMAIN_ONE;
        division.places[n] = 2 * n == division.segments ? middle : (uint32_t)MIN(place, middle);
        division.places[division.segments - n] = DOMAIN_ONE - division.places[n];
    }
    return division;
}

/* An inner factor of 1 counts as a little more, so that there is an inside to join the edges to. */
static struct division divide_inside(enum tess_spacing spacing, uint32_t factor)
{
    return divide(spacing, MAX(factor, spacing == SPACING_ODD ? DOMAIN_ONE + 1 : 2 * DOMAIN_ONE));
}

static uint16_t add_point(struct patch_mesh *mesh, uint32_t u, uint32_t v)
{
    mesh->points[mesh->point_count] = (struct domain_point){u, v};
    return (uint16_t)mesh->point_count++;
}

/* The corners come anticlockwise. The chip names its windings with v pointing down. */
static void add_triangle(const struct builder *builder, uint16_t a, uint16_t b, uint16_t c)
{
    struct patch_mesh *mesh = builder->mesh;
    const bool reverses = builder->mode->output == TESS_COUNTERCLOCKWISE;

    mesh->indices[mesh->index_count++] = a;
    mesh->indices[mesh->index_count++] = reverses ? c : b;
    mesh->indices[mesh->index_count++] = reverses ? b : c;
}

/* A walk along two rows that face each other, which leaves triangles between them. */
struct seam {
    const struct builder *builder;
    const uint16_t *outer, *inner;
};

static void step_outer(struct seam *seam)
{
    add_triangle(seam->builder, seam->outer[0], seam->outer[1], seam->inner[0]);
    seam->outer++;
}

static void step_inner(struct seam *seam)
{
    add_triangle(seam->builder, seam->inner[0], seam->outer[0], seam->inner[1]);
    seam->inner++;
}

/* A half edge has the nth segment of the finest division once it has more segments than this. */
static uint32_t birth_order(uint32_t n)
{
    return n ? (HALF_SEGMENTS + n) >> (lowest_bit(n) + 1) : 0;
}

/* The inner row lacks the first and last segment of its division. */
static void stitch(const struct builder *builder, const struct row *outer, const struct row *inner)
{
    struct seam seam = {builder, outer->points, inner->points};
    const uint32_t outer_half = outer->segments / 2, inner_half = inner->segments / 2 + 1;

    for (uint32_t n = 0; n < HALF_SEGMENTS; n++) {
        if (n && birth_order(n) < inner_half)
            step_inner(&seam);
        if (birth_order(n) < outer_half)
            step_outer(&seam);
    }
    if (inner->segments % 2)
        step_inner(&seam);
    if (outer->segments % 2)
        step_outer(&seam);
    for (uint32_t n = HALF_SEGMENTS; n-- > 0;) {
        if (birth_order(n) < outer_half)
            step_outer(&seam);
        if (n && birth_order(n) < inner_half)
            step_inner(&seam);
    }
}

/* Each side ends where the next begins. */
static void close_ring(struct ring *ring, uint32_t sides)
{
    for (uint32_t side = 0; side < sides; side++)
        ring->sides[side].points[ring->sides[side].segments] =
            ring->sides[(side + 1) % sides].points[0];
}

/* The point `along` a side, and `inset` from it. */
static uint16_t add_side_point(const struct builder *builder, uint32_t side, uint32_t along,
                               uint32_t inset)
{
    const uint32_t rest = DOMAIN_ONE - along - inset;
    const struct domain_point of_quad[] = {
        {0, rest}, {along, 0}, {DOMAIN_ONE, along}, {rest, DOMAIN_ONE}};
    const struct domain_point of_triangle[] = {{inset, rest}, {along, inset}, {rest, along}};
    const struct domain_point point =
        builder->mode->domain == DOMAIN_QUAD ? of_quad[side] : of_triangle[side];

    return add_point(builder->mesh, point.u, point.v);
}

static struct ring outer_ring(const struct builder *builder, const uint32_t *factors,
                              uint32_t sides)
{
    struct ring ring = {0};

    for (uint32_t side = 0; side < sides; side++) {
        const struct division division = divide(builder->mode->spacing, factors[side]);
        ring.sides[side].segments = division.segments;
        for (uint32_t n = 0; n < division.segments; n++)
            ring.sides[side].points[n] = add_side_point(builder, side, division.places[n], 0);
    }
    close_ring(&ring, sides);
    return ring;
}

/* Joins the ring to the next one in, and becomes that. */
static void move_inwards(const struct builder *builder, struct ring *ring, const struct ring *inner,
                         uint32_t sides)
{
    for (uint32_t side = 0; side < sides; side++)
        stitch(builder, &ring->sides[side], &inner->sides[side]);
    *ring = *inner;
}

static bool all_are_one(const uint32_t *factors, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++) {
        if (factors[n] != DOMAIN_ONE)
            return false;
    }
    return true;
}

/* Its corners lie where the perpendiculars from the division's points on two edges meet. */
static struct ring triangle_ring(const struct builder *builder, const struct division *division,
                                 uint32_t depth)
{
    const uint32_t segments = division->segments - 2 * depth;
    const uint32_t inset = (2 * division->places[depth] + 1) / 3;
    const uint32_t shift = division->places[depth] - inset;
    const uint16_t centre = segments ? 0 : add_point(builder->mesh, inset, inset);
    struct ring ring = {0};

    for (uint32_t side = 0; side < TRIANGLE_SIDES; side++) {
        ring.sides[side] = (struct row){segments, {centre}};
        for (uint32_t n = 0; n < segments; n++)
            ring.sides[side].points[n] =
                add_side_point(builder, side, division->places[depth + n] - shift, inset);
    }
    close_ring(&ring, TRIANGLE_SIDES);
    return ring;
}

static void tessellate_triangle(const struct builder *builder, const uint32_t *factors)
{
    const struct division division = divide_inside(builder->mode->spacing, factors[TRIANGLE_SIDES]);
    const uint32_t rings = all_are_one(factors, TRIANGLE_SIDES + 1) ? 0 : division.segments / 2;
    struct ring ring = outer_ring(builder, factors, TRIANGLE_SIDES);

    for (uint32_t depth = 1; depth <= rings; depth++) {
        const struct ring inner = triangle_ring(builder, &division, depth);
        move_inwards(builder, &ring, &inner, TRIANGLE_SIDES);
    }
    if (ring.sides[0].segments)
        add_triangle(builder, ring.sides[0].points[0], ring.sides[1].points[0],
                     ring.sides[2].points[0]);
}

/* The points inside a quad, row by row. */
struct grid {
    uint32_t first, columns, rows; /* the last two count segments */
};

static uint16_t grid_point(const struct grid *grid, uint32_t column, uint32_t row)
{
    return (uint16_t)(grid->first + (row - 1) * (grid->columns - 1) + column - 1);
}

static struct ring quad_ring(const struct grid *grid, uint32_t depth)
{
    const uint32_t right = grid->columns - depth, top = grid->rows - depth;
    struct ring ring = {{{top - depth}, {right - depth}, {top - depth}, {right - depth}}};

    for (uint32_t n = 0; n <= top - depth; n++) {
        ring.sides[0].points[n] = grid_point(grid, depth, top - n);
        ring.sides[2].points[n] = grid_point(grid, right, depth + n);
    }
    for (uint32_t n = 0; n <= right - depth; n++) {
        ring.sides[1].points[n] = grid_point(grid, depth + n, depth);
        ring.sides[3].points[n] = grid_point(grid, right - n, top);
    }
    return ring;
}

/* The innermost ring is a line, or a strip that is one segment wide. Its diagonals are parallel,
 * but for the middle one of a strip along v. */
static void fill_strip(const struct builder *builder, const struct ring *ring)
{
    const bool is_along_v = ring->sides[0].segments >= ring->sides[1].segments;
    const struct row *near = &ring->sides[!is_along_v], *far = near + 2;

    for (uint32_t n = 0; ring->sides[is_along_v].segments && n < near->segments; n++) {
        const uint16_t facing[] = {far->points[far->segments - n],
                                   far->points[far->segments - n - 1]};
        const bool turns = is_along_v && 2 * n + 1 == near->segments;
        struct seam seam = {builder, &near->points[n], facing};
        (turns ? step_inner : step_outer)(&seam);
        (turns ? step_outer : step_inner)(&seam);
    }
}

static void fill_quad(const struct builder *builder, const uint32_t *factors, struct ring *ring)
{
    const struct division u = divide_inside(builder->mode->spacing, factors[QUAD_SIDES]);
    const struct division v = divide_inside(builder->mode->spacing, factors[QUAD_SIDES + 1]);
    const struct grid grid = {builder->mesh->point_count, u.segments, v.segments};

    for (uint32_t row = 1; row < grid.rows; row++) {
        for (uint32_t column = 1; column < grid.columns; column++)
            add_point(builder->mesh, u.places[column], v.places[row]);
    }
    for (uint32_t depth = 1; 2 * depth <= MIN(grid.columns, grid.rows); depth++) {
        const struct ring inner = quad_ring(&grid, depth);
        move_inwards(builder, ring, &inner, QUAD_SIDES);
    }
}

static void tessellate_quad(const struct builder *builder, const uint32_t *factors)
{
    struct ring ring = outer_ring(builder, factors, QUAD_SIDES);

    if (!all_are_one(factors, MAX_TESS_FACTORS))
        fill_quad(builder, factors, &ring);
    fill_strip(builder, &ring);
}

/* There is no line at v = 1. */
static void tessellate_isolines(const struct builder *builder, uint32_t detail, uint32_t density)
{
    const struct division u = divide(builder->mode->spacing, detail);
    const struct division v = divide(SPACING_EQUAL, density);
    struct patch_mesh *mesh = builder->mesh;

    for (uint32_t line = 0; line < v.segments; line++) {
        add_point(mesh, 0, v.places[line]);
        for (uint32_t n = 1; n <= u.segments; n++) {
            const uint16_t point = add_point(mesh, u.places[n], v.places[line]);
            mesh->indices[mesh->index_count++] = point - 1;
            mesh->indices[mesh->index_count++] = point;
        }
    }
}

void tessellate(const struct tessellator_mode *mode, const float *factors, struct patch_mesh *mesh)
{
    const struct builder builder = {mode, mesh};
    const uint32_t count = tess_factor_count(mode->domain), edges = count / 2 + 1;
    uint32_t clamped[MAX_TESS_FACTORS] = {0};

    mesh->point_count = mesh->index_count = 0;
    for (uint32_t n = 0; n < count; n++) {
        if (n < edges && !(factors[n] > 0))
            return;
        clamped[n] = clamp_factor(mode, mode->spacing, factors[n]);
    }
    if (mode->domain == DOMAIN_ISOLINES)
        tessellate_isolines(&builder, clamped[0], clamp_factor(mode, SPACING_EQUAL, factors[1]));
    else if (mode->domain == DOMAIN_TRIANGLE)
        tessellate_triangle(&builder, clamped);
    else
        tessellate_quad(&builder, clamped);
    if (mode->output == TESS_POINTS) {
        for (mesh->index_count = 0; mesh->index_count < mesh->point_count; mesh->index_count++)
            mesh->indices[mesh->index_count] = (uint16_t)mesh->index_count;
    }
}
