/* The level of detail, as in Vulkan's "Scale Factor Operation, LOD Operation and Image Level(s)
 * Selection". */
#include "sim/exec/texture/cube.h"
#include "sim/graphics/quad.h"

/* Beyond any level or clamp, and so for a LOD of infinity. */
#define LOD_LIMIT (128.0f * LOD_ONE)

/* So that the rounding of equal sides does not add a tap. */
#define TAP_SLACK (1 + 0x1p-7f)

enum { MAX_ANISOTROPY_LOG2 = 4 };

struct gradients {
    _Alignas(64) float rows[2][MAX_AXES][WAVE_LANES];
};

/* Lane 1 lies right of a quad's first lane and lane 2 below it. Their registers are read whether
 * they are active or not, which is why shaders need whole quad mode. */
static void subtract_neighbours(const struct texture *texture, struct gradients *gradients)
{
    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        const uint32_t *row = texture->address.coordinates[axis];
        foreach_vector (first) {
            const vu32 own = row_load(row, first);
#pragma GCC unroll 2
            for (uint32_t way = 0; way < 2; way++)
                vu32_store(&gradients->rows[way][axis][first],
                           (vu32)((vf32)vu32_permute_quads(own, vu32_splat(1 + way)) -
                                  (vf32)vu32_permute_quads(own, vu32_splat(0))));
        }
    }
}

/* Coordinates on a face run from 1 to 2. */
static struct face_vector face_point(const struct image_address *address, uint32_t lane)
{
    return (struct face_vector){f32_from_bits(address->coordinates[0][lane]) - 1.5f,
                                f32_from_bits(address->coordinates[1][lane]) - 1.5f, 0.5f};
}

/* Where a lane's direction meets the plane of a face. */
static struct face_vector project_onto(const struct image_address *address, const uint32_t *faces,
                                       uint32_t lane, uint32_t face)
{
    const struct face_vector turned = cube_turn(face_point(address, lane), faces[lane], face);
    const float scale = 0.5f / (turned.out > 0x1p-8f ? turned.out : 0x1p-8f);

    return (struct face_vector){turned.s * scale, turned.t * scale, 0.5f};
}

/* In a quad that lies on several faces, each lane has the gradients in the plane of its own. */
static void subtract_across_faces(const struct texture *texture, struct gradients *gradients)
{
    _Alignas(64) uint32_t faces[WAVE_LANES];

    foreach_vector (first)
        row_store(faces, first,
                  (vu32)cube_layers(texture, row_floats(texture->address.layer, first)) %
                      CUBE_FACES);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        const uint32_t first = lane - lane % QUAD_LANES, face = faces[lane];
        for (uint32_t way = 0, next = first + 1; way < 2; way++, next++) {
            if (faces[first] == face && faces[next] == face)
                continue;
            const struct face_vector from = project_onto(&texture->address, faces, first, face);
            const struct face_vector to = project_onto(&texture->address, faces, next, face);
            gradients->rows[way][0][lane] = to.s - from.s;
            gradients->rows[way][1][lane] = to.t - from.t;
        }
    }
}

static void find_gradients(const struct texture *texture, struct gradients *gradients)
{
    if (!(texture->flags & ACCESS_DERIV)) {
        subtract_neighbours(texture, gradients);
        if (texture->image->type == IMAGE_CUBE)
            subtract_across_faces(texture, gradients);
        return;
    }
    uint32_t own_bits = texture->flags & ACCESS_COARSE ? ~(QUAD_LANES - 1u) : ~0u;
    for (uint32_t way = 0; way < 2; way++)
        for (uint32_t axis = 0; axis < texture->axes; axis++)
            for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
                gradients->rows[way][axis][lane] =
                    f32_from_bits(texture->address.gradients[way][axis][lane & own_bits]);
}

/* Exact for powers of two, and otherwise within 0.001. Zero gives -127. */
INLINE vf32 rough_log2(vf32 x)
{
    vu32 bits = (vu32)vf32_abs(x);
    vf32 rest = (vf32)((bits & 0x7fffff) | FLOAT_ONE_BITS) - 1;

    return vf32_from_int((vi32)(bits >> 23) - 127) +
           rest * (1 + (1 - rest) * (0.42286f - 0.15922f * rest));
}

static bool uses_gradients(const struct texture *texture)
{
    return !texture->address.level && !(texture->flags & ACCESS_LOD_ZERO) &&
           !texture->sampler->unnormalized;
}

bool HOST(lod_is_anisotropic)(const struct texture *texture)
{
    const struct sampler_descriptor *sampler = texture->sampler;

    return sampler->max_aniso_log2 && sampler->min_filter >= FILTER_ANISO_POINT &&
           uses_gradients(texture) && !(texture->flags & ACCESS_GATHER) &&
           !format_is_integer(texture->format) &&
           (texture->last_level || !sampler->aniso_needs_levels ||
            wave_target(texture->wave)->gfx < GFX8);
}

/* Takes the squares of the footprint's sides in texels, and returns that of the degree of
 * anisotropy. The shorter side counts as at least one texel. */
INLINE vf32 spread_taps(const struct texture *texture, const struct gradients *gradients,
                        size_t first, const vf32 squares[2], vf32 longest, struct taps *taps)
{
    const uint32_t most = 1u << MIN(texture->sampler->max_aniso_log2, MAX_ANISOTROPY_LOG2);
    const vf32 shortest = vf32_max(vf32_min(squares[0], squares[1]), vf32_splat(1));
    const vf32 degree =
        vf32_min(vf32_max(longest / shortest, vf32_splat(1)), vf32_splat((float)(most * most)));
    vi32 counts = vi32_splat(1);

    for (uint32_t n = 1; n < most; n++)
        counts -= degree > (float)(n * n) * TAP_SLACK;
    row_store(taps->counts, first, (vu32)counts);
    for (uint32_t axis = 0; axis < texture->axes; axis++)
        row_store(taps->side[axis], first,
                  vu32_select(squares[0] > squares[1], vu32_load(&gradients->rows[0][axis][first]),
                              vu32_load(&gradients->rows[1][axis][first])) &
                      (vu32)(counts > 1));
    return degree;
}

static void lods_from_gradients(const struct texture *texture, uint32_t *lods, struct taps *taps)
{
    const float sizes[] = {(float)level_size(texture, 0, 0), (float)level_size(texture, 1, 0),
                           (float)level_size(texture, 2, 0)};
    const bool is_anisotropic = texture->is_anisotropic;
    struct gradients gradients;

    find_gradients(texture, &gradients);
    foreach_vector (first) {
        vf32 squares[2] = {{0}};
        for (uint32_t axis = 0; axis < texture->axes; axis++) {
            for (uint32_t way = 0; way < 2; way++) {
                vf32 texels = (vf32)vu32_load(&gradients.rows[way][axis][first]) * sizes[axis];
                squares[way] += texels * texels;
            }
        }
        vf32 longest = vf32_min(vf32_max(squares[0], squares[1]), vf32_splat(0x1p126f));
        if (is_anisotropic)
            longest /= spread_taps(texture, &gradients, first, squares, longest, taps);
        row_store(
            lods, first,
            (vu32)vf32_to_int_within(rough_log2(longest) * (0.5f * LOD_ONE), LOD_LIMIT, false));
    }
}

INLINE vi32 fixed_lods(const uint32_t *row, size_t first)
{
    return vf32_to_int_within(row_floats(row, first) * (float)LOD_ONE, LOD_LIMIT, false);
}

void HOST(lod_compute)(const struct texture *texture, uint32_t *lods, struct taps *taps)
{
    const struct image_address *address = &texture->address;

    if (uses_gradients(texture))
        lods_from_gradients(texture, lods, taps);
    else
        row_fill(lods, 0);

    const uint32_t *addend = address->level ? address->level : address->bias;
    foreach_vector (first) {
        vi32 lod = (vi32)row_load(lods, first) + texture->sampler->lod_bias;
        row_store(lods, first, (vu32)(addend ? lod + fixed_lods(addend, first) : lod));
    }
}

uint64_t HOST(lod_clamp)(const struct texture *texture, uint32_t *lods)
{
    const struct image_descriptor *image = texture->image;
    int32_t lowest = MAX((int32_t)image->min_lod - (int32_t)image->base_level * LOD_ONE, 0);
    int32_t highest =
        texture->sampler->mip_filter == MIP_NONE ? 0 : (int32_t)texture->last_level * LOD_ONE;
    uint64_t magnified = 0;

    foreach_vector (first) {
        vi32 lod = (vi32)row_load(lods, first);
        if (texture->address.clamp)
            lod = vi32_max(lod, fixed_lods(texture->address.clamp, first));
        lod = vi32_clamp(lod, texture->sampler->min_lod, texture->sampler->max_lod);
        magnified |= lanes_of(lod <= 0, first);
        row_store(lods, first, (vu32)vi32_clamp(lod, lowest, highest));
    }
    return magnified;
}
