/* The fixed-function tessellator: a patch's factors become points of its domain, and primitives. */
#ifndef SIM_GRAPHICS_TESSELLATOR_H
#define SIM_GRAPHICS_TESSELLATOR_H

#include "isa/pm4/values.h"

enum {
    MAX_TESS_FACTOR = 64,
    MAX_TESS_FACTORS = 6,
    DOMAIN_ONE = 1 << 16, /* coordinates are fixed point, so that 1 - u is exact */
    MAX_DOMAIN_POINTS = (MAX_TESS_FACTOR + 1) * (MAX_TESS_FACTOR + 1),
};

struct tessellator_mode {
    enum tess_domain domain;
    enum tess_spacing spacing;
    enum tess_output output;
    float min_factor, max_factor;
};

struct domain_point {
    uint32_t u, v;
};

struct patch_mesh {
    uint32_t point_count, index_count;
    struct domain_point points[MAX_DOMAIN_POINTS];
    uint16_t indices[6 * MAX_TESS_FACTOR * MAX_TESS_FACTOR]; /* tess_output_vertices for each */
};

static inline uint32_t tess_factor_count(enum tess_domain domain)
{
    return domain == DOMAIN_ISOLINES ? 2 : domain == DOMAIN_TRIANGLE ? 4 : 6;
}

static inline uint32_t tess_output_vertices(enum tess_output output)
{
    return output == TESS_POINTS ? 1 : output == TESS_LINES ? 2 : 3;
}

/* The factors are in the ring's order:
 *
 *   isolines  the segments of a line, then the lines
 *   triangle  the edges u = 0, v = 0 and w = 0, then the inside
 *   quad      the edges u = 0, v = 0, u = 1 and v = 1, then the inside along u and along v
 *
 * The mesh is empty if an edge's factor is not above zero. */
void tessellate(const struct tessellator_mode *mode, const float *factors, struct patch_mesh *mesh);

#endif
