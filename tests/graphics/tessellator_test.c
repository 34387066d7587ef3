/* The tessellator against the rules in the Vulkan specification's chapter on tessellation. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/graphics/tessellator.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/random.h"

enum { TRIALS = 600, MAX_EDGES = 6 * MAX_TESS_FACTOR * MAX_TESS_FACTOR };

static const enum tess_spacing spacings[] = {SPACING_EQUAL, SPACING_ODD, SPACING_EVEN};

static struct patch_mesh *run(enum tess_domain domain, enum tess_spacing spacing,
                              enum tess_output output, const float *factors)
{
    static struct patch_mesh meshes[2];
    static uint32_t next;
    struct patch_mesh *mesh = &meshes[next++ % COUNT_OF(meshes)];

    tessellate(&(struct tessellator_mode){domain, spacing, output, 0, 64}, factors, mesh);
    return mesh;
}

/* Many are small, whole, or just past a whole number. */
static float random_factor(struct random *random)
{
    const float whole = (float)(1 + random_below(random, random_below(random, 2) ? 4 : 70));
    const float parts[] = {0, 0x1p-15f, -0.5f, (float)random_below(random, 1000) / 1000};

    return whole + parts[random_below(random, COUNT_OF(parts))];
}

static void random_factors(struct random *random, float factors[MAX_TESS_FACTORS])
{
    for (uint32_t n = 0; n < MAX_TESS_FACTORS; n++)
        factors[n] = random_factor(random);
}

static uint32_t segments_for(enum tess_spacing spacing, float factor)
{
    if (spacing == SPACING_ODD)
        return (uint32_t)ceilf(CLAMP(factor, 1, 63)) | 1;
    if (spacing == SPACING_EVEN)
        return 2 * (uint32_t)ceilf(CLAMP(factor, 2, 64) / 2);
    return (uint32_t)ceilf(CLAMP(factor, 1, 64));
}

static int compare_words(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The edges of triangles that have no twin, each as its first index and then its second. */
static uint32_t open_edges(const struct patch_mesh *mesh, uint32_t edges[MAX_EDGES])
{
    static uint32_t all[MAX_EDGES];
    uint32_t count = 0, repeats = 0;

    for (uint32_t n = 0; n < mesh->index_count; n++)
        all[n] = (uint32_t)mesh->indices[n] << 16 | mesh->indices[n % 3 == 2 ? n - 2 : n + 1];
    qsort(all, mesh->index_count, sizeof *all, compare_words);
    for (uint32_t n = 0; n < mesh->index_count; n++) {
        const uint32_t twin = all[n] << 16 | all[n] >> 16;
        repeats += n && all[n] == all[n - 1];
        if (!bsearch(&twin, all, mesh->index_count, sizeof *all, compare_words))
            edges[count++] = all[n];
    }
    CHECK_EQUAL(repeats, 0);
    return count;
}

/* How far along a side the point is, or -1 if it is not on it. */
static int64_t place_on_side(enum tess_domain domain, uint32_t side, struct domain_point point)
{
    const bool is_on[] = {!point.u, !point.v,
                          point.u + (domain == DOMAIN_QUAD ? 0 : point.v) == DOMAIN_ONE,
                          point.v == DOMAIN_ONE};
    return is_on[side] ? (int64_t)(side % 2 ? point.u : point.v) : -1;
}

/* Where the mesh's open edges start and end along a side, in order. Returns how many. */
static uint32_t side_places(const struct patch_mesh *mesh, enum tess_domain domain, uint32_t side,
                            uint32_t *places)
{
    static uint32_t edges[MAX_EDGES];
    const uint32_t open = open_edges(mesh, edges);
    uint32_t count = 0;

    for (uint32_t n = 0; n < open; n++) {
        const int64_t from = place_on_side(domain, side, mesh->points[edges[n] >> 16]);
        const int64_t to = place_on_side(domain, side, mesh->points[edges[n] & UINT16_MAX]);
        if (from >= 0 && to >= 0 && from != to) {
            places[count++] = (uint32_t)from;
            places[count++] = (uint32_t)to;
        }
    }
    qsort(places, count, sizeof *places, compare_words);
    return count;
}

TEST(neighbouring_patches_leave_no_crack)
{
    struct random random = {17};

    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        const enum tess_spacing spacing = spacings[trial % COUNT_OF(spacings)];
        const float shared = random_factor(&random);
        uint32_t places[2][2 * MAX_TESS_FACTOR], counts[2];

        for (uint32_t n = 0; n < 2; n++) {
            const enum tess_domain domain = DOMAIN_TRIANGLE + random_below(&random, 2);
            const uint32_t side = random_below(&random, domain == DOMAIN_QUAD ? 4 : 3);
            float factors[MAX_TESS_FACTORS];
            random_factors(&random, factors);
            factors[side] = shared;
            counts[n] = side_places(
                run(domain, spacing, TESS_CLOCKWISE + random_below(&random, 2), factors), domain,
                side, places[n]);
        }
        REQUIRE(counts[0] && counts[0] == counts[1], "trial %u: factor %g", trial, shared);
        for (uint32_t n = 0; n < counts[0]; n++)
            REQUIRE(places[0][n] == places[1][n] &&
                        places[0][n] == DOMAIN_ONE - places[1][counts[0] - 1 - n],
                    "trial %u: the patches differ along an edge of factor %g", trial, shared);
    }
}

/* Twice the area, which is positive if the corners go anticlockwise with v up. */
static int64_t doubled_area(const struct patch_mesh *mesh, uint32_t first)
{
    const struct domain_point a = mesh->points[mesh->indices[first]];
    const struct domain_point b = mesh->points[mesh->indices[first + 1]];
    const struct domain_point c = mesh->points[mesh->indices[first + 2]];

    return ((int64_t)b.u - a.u) * ((int64_t)c.v - a.v) -
           ((int64_t)c.u - a.u) * ((int64_t)b.v - a.v);
}

/* Mesa asks for TESS_CLOCKWISE when OpenGL's layout says ccw. */
TEST(triangles_tile_the_domain)
{
    static uint32_t edges[MAX_EDGES];
    struct random random = {18};

    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        const enum tess_spacing spacing = spacings[trial % COUNT_OF(spacings)];
        const uint32_t sides = 3 + trial / 3 % 2;
        const int64_t sign = trial / 6 % 2 ? -1 : 1;
        int64_t total = 0, least = 0;
        uint32_t outline = 0;
        float factors[MAX_TESS_FACTORS];

        random_factors(&random, factors);
        const struct patch_mesh *mesh =
            run(sides == 3 ? DOMAIN_TRIANGLE : DOMAIN_QUAD, spacing,
                sign > 0 ? TESS_CLOCKWISE : TESS_COUNTERCLOCKWISE, factors);
        for (uint32_t first = 0; first < mesh->index_count; first += 3) {
            total += sign * doubled_area(mesh, first);
            least = MIN(least, sign * doubled_area(mesh, first));
        }
        for (uint32_t side = 0; side < sides; side++)
            outline += segments_for(spacing, factors[side]);
        CHECK_EQUAL(total, (int64_t)(sides - 2) * DOMAIN_ONE * DOMAIN_ONE);
        CHECK(least >= -2 * DOMAIN_ONE, "trial %u: more than a sliver is turned over", trial);
        CHECK_EQUAL(open_edges(mesh, edges), outline);
        /* Euler's formula for a disc, so that there is no hole and no unused point. */
        CHECK_EQUAL(mesh->index_count / 3, 2 * mesh->point_count - outline - 2);
    }
}

/* All but two segments are equal, and those two are shorter and grow with the factor. */
TEST(spacing)
{
    enum { ROUNDING = MAX_TESS_FACTOR };

    for (size_t i = 0; i < COUNT_OF(spacings); i++) {
        uint32_t last_shortest = 0, last_count = 0;
        for (uint32_t eighths = 1; eighths < 8 * 66; eighths++) {
            const float factor = (float)eighths / 8;
            const struct patch_mesh *mesh =
                run(DOMAIN_ISOLINES, spacings[i], TESS_LINES, (float[]){factor, 1});
            const uint32_t count = mesh->index_count / 2;
            uint32_t lengths[MAX_TESS_FACTOR];

            REQUIRE(count == segments_for(spacings[i], factor), "%u segments for %g", count,
                    factor);
            for (uint32_t n = 0; n < count; n++)
                lengths[n] = mesh->points[n + 1].u - mesh->points[n].u;
            qsort(lengths, count, sizeof *lengths, compare_words);
            const uint32_t regular = spacings[i] == SPACING_EQUAL || count < 3 ? 0 : 2;
            CHECK(lengths[count - 1] - lengths[regular] <= ROUNDING, "uneven at %g", factor);
            CHECK(count != last_count || lengths[0] >= last_shortest, "shrinks at %g", factor);
            last_shortest = lengths[0];
            last_count = count;
        }
    }
}

static uint32_t count_points(enum tess_domain domain, enum tess_spacing spacing,
                             const float *factors)
{
    return run(domain, spacing, TESS_POINTS, factors)->index_count;
}

/* Counted by the specification's rules: rings of a triangle, the grid of a quad. */
TEST(points)
{
    CHECK_EQUAL(count_points(DOMAIN_TRIANGLE, SPACING_EQUAL, (float[]){5, 5, 5, 5}), 15 + 9 + 3);
    CHECK_EQUAL(count_points(DOMAIN_TRIANGLE, SPACING_EQUAL, (float[]){4, 4, 4, 4}), 12 + 6 + 1);
    CHECK_EQUAL(count_points(DOMAIN_QUAD, SPACING_EQUAL, (float[]){2, 4, 2, 4, 4, 2}), 15);
    CHECK_EQUAL(count_points(DOMAIN_QUAD, SPACING_EQUAL, (float[]){4, 7, 4, 7, 7, 4}), 40);
    CHECK_EQUAL(count_points(DOMAIN_ISOLINES, SPACING_EQUAL, (float[]){6, 4}), 4 * 7);
    CHECK_EQUAL(count_points(DOMAIN_TRIANGLE, SPACING_ODD, (float[]){1, 1, 1, 1}), 3);
    CHECK_EQUAL(count_points(DOMAIN_QUAD, SPACING_EQUAL, (float[]){1, 1, 1, 1, NAN, -3}), 4);
    CHECK_EQUAL(count_points(DOMAIN_TRIANGLE, SPACING_EQUAL, (float[]){2, 1, 1, 1}), 4 + 1);
    CHECK_EQUAL(count_points(DOMAIN_QUAD, SPACING_ODD, (float[]){3, 1, 1, 1, 1, 1}), 6 + 4);
    CHECK_EQUAL(count_points(DOMAIN_ISOLINES, SPACING_EVEN, (float[]){INFINITY, 2.5f}), 3 * 65);
}

TEST(an_edge_factor_that_is_not_positive_discards_the_patch)
{
    const float discarding[] = {0, -0.0f, -1, NAN};

    for (enum tess_domain domain = DOMAIN_ISOLINES; domain <= DOMAIN_QUAD; domain++) {
        for (uint32_t n = 0; n < COUNT_OF(discarding) * (2 + domain); n++) {
            float factors[] = {2, 2, 2, 2, 2, 2};
            factors[n / COUNT_OF(discarding)] = discarding[n % COUNT_OF(discarding)];
            CHECK_EQUAL(count_points(domain, SPACING_EQUAL, factors), 0);
        }
    }
}
