/* A key lies in the pipe of its pixels, and each render backend has keys of its own. Both are XORs
 * of coordinate bits, and a backend's bit needs no address bit where the pipe implies it. Which do
 * is found as the chip finds it (addrlib, GenMetaEquation), and that is not quite their rank. */
#include "isa/surface/meta_equation.h"

#include "isa/surface/equation.h"

enum { MAX_CHANNEL_BITS = 6, MAX_PIPES_LOG2 = 5, CMASK_TILE_LOG2 = 3 };

/* For each bit of a pipe's or a backend's number, its coordinate bits: x0, y0, x1, y1... */
struct terms {
    uint64_t bits[MAX_CHANNEL_BITS];
    uint32_t count;
    uint32_t substituted; /* which of them have had a pipe's coordinates put in */
};

static uint64_t term(enum surface_axis axis, uint32_t bit)
{
    return UINT64_C(1) << (2 * bit + axis);
}

/* The coordinate bit of a pixel's offset, n bits above the pipe interleave, samples apart. */
static uint64_t offset_term(const struct surface *surface, uint32_t n)
{
    const uint32_t pixels_log2 = INTERLEAVE_LOG2 - highest_bit(surface->element_bytes);

    return n % 2 ? term(SURFACE_X, (pixels_log2 + 1) / 2 + n / 2)
                 : term(SURFACE_Y, pixels_log2 / 2 + n / 2);
}

static struct terms pipe_terms(uint32_t config, const struct surface *surface, bool is_cmask,
                               const uint32_t block_log2[SURFACE_AXES])
{
    const struct block_kind *kind = swizzle_block_kind(surface->tiling);
    const uint32_t room = kind->xors ? kind->bytes_log2 - INTERLEAVE_LOG2 : MAX_PIPES_LOG2;
    struct terms pipes = {.count = MIN(pipes_log2_gfx9(config), MIN(room, MAX_PIPES_LOG2))};
    uint64_t in_block = 0;
    uint32_t first = 0;

    for (enum surface_axis axis = SURFACE_X; axis <= SURFACE_Y; axis++)
        for (uint32_t bit = 0; bit < block_log2[axis]; bit++)
            in_block |= term(axis, bit);
    while (is_cmask && offset_term(surface, first) < term(SURFACE_X, CMASK_TILE_LOG2))
        first++;
    for (uint32_t n = 0; n < pipes.count; n++) {
        const uint32_t folded = first + 2 * pipes.count - 1 - n;
        pipes.bits[n] = offset_term(surface, first + n);
        if (kind->xors && (!kind->is_prt || folded < room))
            pipes.bits[n] |= offset_term(surface, folded);
        pipes.bits[n] &= in_block;
    }
    return pipes;
}

/* Backends take turns by squares of 16 pixels, or of 32 where each shader engine has one. */
static struct terms backend_terms(uint32_t config)
{
    const uint32_t engines_log2 = get_bits(config, 20, 19), own_log2 = get_bits(config, 27, 26);
    struct terms backends = {.count = engines_log2 + own_log2};
    uint32_t bit = own_log2 ? 4 : 5, first = 0;

    if (engines_log2 && own_log2 == 1) {
        backends.bits[first++] =
            term(SURFACE_X, bit) | term(SURFACE_Y, bit) | term(SURFACE_Y, bit + 1);
        bit++;
    }
    const uint32_t left = backends.count - first;
    for (uint32_t n = 0; n < 2 * left; n++)
        backends.bits[first + MIN(n, 2 * left - 1 - n)] |=
            term(n % 2 ? SURFACE_X : SURFACE_Y, bit + n / 2);
    return backends;
}

/* Replaces the lowest coordinate of `by` with its others, in the backends' bits from `first`. */
static void substitute(struct terms *backends, uint32_t first, uint64_t by, bool is_from_pipe)
{
    const uint64_t lowest = by & -by, others = by ^ lowest;

    for (uint32_t n = first; n < backends->count; n++) {
        if (backends->bits[n] & lowest) {
            backends->bits[n] = (backends->bits[n] ^ lowest) | others;
            backends->substituted |= (uint32_t)(is_from_pipe && others) << n;
        }
    }
}

static uint32_t count_backend_bits(const struct target *target, struct terms pipes,
                                   struct terms backends)
{
    const bool has_alias_fix = target_has(target, FEATURE_META_ALIAS_FIX);
    uint64_t taken = 0;
    uint32_t count = 0;

    for (uint32_t n = 0; n < backends.count; n++)
        for (uint32_t k = 0; k < pipes.count; k++)
            backends.bits[n] = backends.bits[n] == pipes.bits[k] ? 0 : backends.bits[n];
    for (uint32_t k = 0; k < pipes.count; k++) {
        const uint64_t pipe = pipes.bits[k] & ~taken;
        substitute(&backends, 0, pipe, true);
        taken |= pipe & -pipe;
    }
    for (uint32_t n = 0; n < backends.count; n++) {
        const bool is_from_pipe = get_bit(backends.substituted, n);
        if (count_bits(backends.bits[n]) > (has_alias_fix && is_from_pipe)) {
            substitute(&backends, n + 1, backends.bits[n], is_from_pipe);
            count++;
        }
    }
    return count;
}

uint32_t meta_equation_channel_bits(const struct target *target, const struct metadata *metadata,
                                    const struct surface *surface,
                                    const uint32_t block_log2[SURFACE_AXES])
{
    const uint32_t config = target->tiling.addr_config, compressed_log2 = get_bits(config, 7, 6);
    const struct terms none = {0};
    const struct terms pipes =
        metadata->pipe_aligned
            ? pipe_terms(config, surface, metadata->kind != METADATA_DCC, block_log2)
            : none;

    return pipes.count +
           count_backend_bits(target, pipes, metadata->rb_aligned ? backend_terms(config) : none) +
           surface->samples_log2 - MIN(surface->samples_log2, compressed_log2);
}
