/* The four pixels of a 2x2 quad as one host vector: top left, top right, bottom left, bottom right.
 * The same types hold a vertex's x, y, z and w. */
#ifndef SIM_GRAPHICS_QUAD_H
#define SIM_GRAPHICS_QUAD_H

#include "isa/target.h"
#include "util/bits.h"

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));
typedef uint32_t uint4 __attribute__((vector_size(16)));
typedef double double4 __attribute__((vector_size(32)));

enum {
    QUAD_LANES = 4,
    WAVE_QUADS = WAVE_LANES / QUAD_LANES,
    QUAD_FULL = 0xf,
    QUAD_LEFT = 0x5,
    QUAD_TOP = 0x3,
};

/* Both coordinates, of the top left pixel, are even. Eight bytes are the quickest to copy. */
struct quad {
    _Alignas(8) uint16_t x;
    uint16_t y;
    uint8_t covered; /* a bit for each pixel */
    uint8_t slot;    /* where its tile keeps the planes of its shape */
    uint16_t layer;  /* from the first of the targets' views */
};

/* In one store, for a later copy of the whole would wait for several. The rest is the model's. */
static inline void quad_put(struct quad *quad, uint32_t x, uint32_t y, uint32_t covered,
                            struct quad model)
{
    const uint64_t word =
        x | y << 16 | (uint64_t)(covered | model.slot << 8 | (uint32_t)model.layer << 16) << 32;

    memcpy(quad, &word, sizeof word);
}

/* Leaves covered only the pixels of a wave's quads that are in `lanes`. */
static inline void uncover_quads(struct quad *quads, uint32_t count, uint64_t lanes)
{
    for (uint32_t n = 0; n < count && lanes != UINT64_MAX; n++)
        quads[n].covered &= lanes >> n * QUAD_LANES;
}

static inline float4 splat(float value)
{
    return (float4){value, value, value, value};
}

/* All ones in the pixels whose bit is set. */
static inline int4 quad_mask(uint32_t bits)
{
    return ((int32_t)bits & (int4){1, 2, 4, 8}) != 0;
}

/* A bit for each negative pixel, and so the inverse of quad_mask. */
static inline uint32_t quad_bits(int4 mask)
{
#ifdef __SSE__
    return (uint32_t)__builtin_ia32_movmskps((float4)mask);
#else
    int4 bits = (mask < 0) & (int4){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

static inline int4 choose_int(int4 mask, int4 set, int4 clear)
{
    return (set & mask) | (clear & ~mask);
}

/* NaN becomes `low`. */
static inline float4 quad_clamp(float4 value, float low, float high)
{
#ifdef __SSE__
    return __builtin_ia32_minps(__builtin_ia32_maxps(value, splat(low)), splat(high));
#else
    value = (float4)choose_int(value > low, (int4)value, (int4)splat(low));
    return (float4)choose_int(value < high, (int4)value, (int4)splat(high));
#endif
}

static inline float4 quad_to_float(int4 value)
{
    return __builtin_convertvector(value, float4);
}

/* As format_encode_field, for values from 0 to 1 and a `largest` of 2 to 24 bits. */
static inline int4 quad_to_unorm(float4 value, double largest)
{
    return __builtin_convertvector(__builtin_convertvector(value, double4) * largest + 0.5, int4);
}

static inline void quad_transpose(float4 rows[4])
{
    const float4 low[] = {__builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
                          __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5)};
    const float4 high[] = {__builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
                           __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7)};

    rows[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* A quad's lanes of a vector register. */
static inline float4 quad_get(const uint32_t *lanes, uint32_t quad)
{
    float4 value;
    memcpy(&value, lanes + quad * QUAD_LANES, sizeof value);
    return value;
}

static inline void quad_set(uint32_t *lanes, uint32_t quad, float4 value)
{
    memcpy(lanes + quad * QUAD_LANES, &value, sizeof value);
}

#endif
