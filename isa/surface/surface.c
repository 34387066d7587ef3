/* What is the same on every generation: the way in, and offsets from a finished layout. */
#include "isa/fmask.h"
#include "isa/surface/equation.h"

void lay_out_packed(const struct surface *surface, struct surface_layout *layout)
{
    layout_add_pattern(layout, &(struct equation){0}, (uint32_t[SURFACE_AXES]){0});
    for (uint32_t n = 0; n <= surface->last_level; n++) {
        uint32_t pitch = MAX(surface->pitch >> n, surface_extent(surface, n, SURFACE_X));
        uint32_t rows = surface_extent(surface, n, SURFACE_Y);
        layout->levels[n] = linear_level(surface, layout->size, pitch, rows);
        layout->size +=
            (uint64_t)pitch * rows * surface_extent(surface, n, SURFACE_Z) * surface->element_bytes;
    }
    layout->pitch = layout->levels[0].pitch;
}

bool surface_lay_out(const struct target *target, const struct surface *surface,
                     struct surface_layout *layout, struct error *error)
{
    layout->address = surface->address;
    layout->size = layout->pattern_count = 0;
    layout->alignment = INTERLEAVE_BYTES;
    if (surface->samples_log2 > 3)
        return fail(error, STATUS_UNSUPPORTED, "a surface with more than 8 samples");
    if (target->tiling.mode_0_is_packed && !surface->tiling && !surface->has_tile_mode)
        lay_out_packed(surface, layout);
    else if (!(target->gfx == GFX9 ? lay_out_swizzle_mode : lay_out_tile_mode)(target, surface,
                                                                               layout, error))
        return false;
    return layout->size <= UINT32_MAX ||
           fail(error, STATUS_UNSUPPORTED, "an image of 4 GiB or more");
}

struct surface surface_fmask(const struct target *target, const struct surface *color,
                             uint32_t samples)
{
    struct surface fmask = {.width = color->width, .height = color->height, .depth = color->depth};

    fmask.element_bytes =
        fmask_bytes((struct fmask_format){highest_bit(samples), color->samples_log2});
    if (target->gfx == GFX9) {
        fmask.tiling = SWIZZLE_64KB_X + SWIZZLE_Z;
    } else {
        fmask.width = MAX(color->width, color->pitch);
        fmask.tiling =
            TILING_THIN_2D + (target->gfx == GFX6 ? highest_bit(fmask.element_bytes) : 0);
    }
    return fmask;
}

uint32_t surface_term(const struct surface_layout *layout, uint32_t level, enum surface_axis axis,
                      uint32_t coordinate)
{
    const struct surface_level *place = &layout->levels[level];
    const struct surface_pattern *pattern = surface_pattern(layout, level);
    uint32_t blocks = coordinate >> pattern->block_log2[axis], bits = 0;

    for (uint32_t n = 0; n < PATTERN_NIBBLES; n++)
        bits ^= pattern->nibbles[axis][n][coordinate >> 4 * n & 15];
    uint32_t term = blocks * place->strides[axis] +
                    (bits >> PATTERN_SPLIT_BIT) * place->split_stride +
                    (bits & low_mask(PATTERN_SPLIT_BIT));
    return axis == SURFACE_Z ? surface_finish_z(term, blocks, pattern, place) : term;
}

void surface_terms(const struct surface_layout *layout, uint32_t level, enum surface_axis axis,
                   uint32_t count, uint32_t *terms)
{
    uint32_t xor_mask = surface_pattern(layout, level)->xor_mask, low[16];

    for (uint32_t n = 0; n < 16; n++)
        low[n] = surface_term(layout, level, axis, n);
    for (uint32_t first = 0; first < count; first += 16, terms += 16) {
        uint32_t high = surface_term(layout, level, axis, first);
        for (uint32_t n = 0; n < 16; n++)
            terms[n] = surface_combine(low[n], high, xor_mask);
    }
}

uint32_t surface_offset(const struct surface_layout *layout, uint32_t level, uint32_t x, uint32_t y,
                        uint32_t z, uint32_t sample)
{
    const uint32_t coordinates[] = {x, y, z, sample};
    uint32_t offset = 0;

    for (uint32_t axis = 0; axis < SURFACE_AXES; axis++) {
        uint32_t term = surface_term(layout, level, axis, coordinates[axis]);
        offset = surface_combine(offset, term, surface_pattern(layout, level)->xor_mask);
    }
    return offset;
}
