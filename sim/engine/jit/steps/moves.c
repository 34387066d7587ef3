/* Steps that move one host vector's lanes. A lane's address is base + high:low, it is in range if
 * its data ends within `limit` of the base, and it is aligned if low has no bit of `misaligned`.
 * There are three ways, each for what the one before has missed:
 *
 *   near      the lanes lie within a host vector's bytes or two from the first. Inlined
 *   general   all are in range, aligned and in the allocation that the op last found
 *   handler   the op's own, which alone knows what else may happen, and finds the allocation */
#include "sim/engine/jit/steps/arrays.h"
#include "sim/engine/jit/steps/step.h"
#include "sim/exec/memory/access.h"

INLINE bool steps_by(vu32 offsets, uint32_t stride, vmask lanes)
{
    return !vmask_bits((offsets - vu32_lane_numbers() * stride != offsets[0]) & lanes);
}

struct found {
    uint8_t *origin;
    int64_t room; /* negative for a miss */
    vmask strays; /* which miss too */
    vu32 offsets; /* of each lane from the origin */
};

/* The bytes from the lead within which a near access's lanes start. */
INLINE uint32_t near_span(uint32_t bytes)
{
    return (bytes == 8 ? 2 : 1) * sizeof(vu32);
}

/* The lead is the first active lane's address, or for a store, which must be of consecutive dwords,
 * where lane 0's would be. `immediate` is added to low. It comes last, so that ops which differ in
 * nothing else share the rest. With `on_host`, the base is a pointer and `recent` is NULL. */
STEP(struct found, near, const struct host_range *recent, uint32_t on_host, uint64_t base,
     uint64_t limit, uint32_t immediate, uint32_t misaligned, uint32_t bytes, uint32_t stores,
     vu32 low, vu32 high, uint32_t has_high, vmask active)
{
    const uint32_t step = bytes == 8 ? 8 : MIN(bytes, 4), reach = near_span(bytes) + bytes - step;
    const vu32 first = vu32_splat(lowest_bit(vmask_bits(active) | 1u << VECTOR_LANES));
    const vu32 starts = stores ? low - vu32_lane_numbers() * 4 : low;
    const vu32 lead_low = vu32_permute(has_high ? starts : starts & (vu32)active, first);
    const vu32 lead_high = has_high ? vu32_permute(high, first) : high;
    const uint64_t address = base + ((uint64_t)lead_high[0] << 32 | lead_low[0]);
    const vu32 distances = starts - lead_low;
    const uint32_t allowed = stores ? 0 : (near_span(bytes) - step) & ~misaligned;
    const uint64_t position = on_host ? 0 : address + immediate - recent->address;
    const uint64_t room = (limit - lead_low[0] - (immediate + reach)) |
                          -(uint64_t)((lead_low[0] | immediate) & misaligned) |
                          (on_host ? 0 : position | (recent->size - reach - position));
    uint8_t *const lead = on_host ? (uint8_t *)address + immediate : recent->bytes + position;
    const bool is_idle = has_high && !vmask_bits(active); /* then any bytes will do */

    return (struct found){is_idle ? (uint8_t *)recent : lead, is_idle ? 0 : (int64_t)room,
                          active & (((distances & ~allowed) != 0) | (high != lead_high)),
                          distances};
}

/* The waves that follow are likely to want the bytes that follow, and the host's own prefetcher is
 * slow to see that. */
STEP(void, prefetch, const uint8_t *lead)
{
    __builtin_prefetch(lead + 8 * VGPR_BYTES);
}

INLINE vu32 near_dword(const uint8_t *lead, vu32 distances, uint32_t bytes, uint32_t n)
{
    if (4 * n >= bytes)
        return vu32_splat(0);
    if (bytes == 8)
        return vu32_permute_two(vu32_load(lead), vu32_load(lead + sizeof(vu32)), distances / 4 + n);
    const vu32 dword = vu32_permute(vu32_load(lead + 4 * n), distances / 4);
    return bytes < 4 ? dword >> distances % 4 * 8 & (uint32_t)low_mask(8 * bytes) : dword;
}

STEP(struct dwords, load_near, const uint8_t *lead, vu32 distances, uint32_t bytes)
{
    return (struct dwords){
        near_dword(lead, distances, bytes, 0), near_dword(lead, distances, bytes, 1),
        near_dword(lead, distances, bytes, 2), near_dword(lead, distances, bytes, 3)};
}

STEP(void, store_near, uint8_t *lead, vmask active, vu32 data)
{
    store_active(lead, active, data);
}

/* An inactive lane's offset is 0. */
STEP(struct found, locate, const struct host_range *recent, uint32_t on_host, uint64_t base,
     uint64_t limit, uint32_t misaligned, uint32_t bytes, vu32 low, vu32 high, vmask active)
{
    const uint64_t shift = on_host ? 0 : base - recent->address,
                   size = on_host ? limit : recent->size;
    const vu32 sum = low + (uint32_t)shift;
    const vu32 sum_high = high + (uint32_t)(shift >> 32) - (vu32)(sum < low);
    const vmask outside = (sum_high != 0) | (sum > (uint32_t)MIN(size - bytes, INT32_MAX)) |
                          (low > (uint32_t)(limit - bytes)) | ((low & misaligned) != 0);

    return (struct found){on_host ? (uint8_t *)base : recent->bytes,
                          (int64_t)(MIN(size, limit) - bytes), outside & active,
                          sum & (vu32)active};
}

/* Whether every lane, active or not, follows the one before. Three dwords are not worth it. */
INLINE bool is_array(vu32 offsets, uint32_t bytes)
{
    return bytes != 12 && steps_by(offsets, bytes, vi32_splat(-1));
}

/* Where lanes go through an array of short records, those of a later wave. */
INLINE void prefetch_records(const uint8_t *origin, vu32 offsets)
{
    enum { LONGEST = 64, WAVES_AHEAD = 2 };
    const uint32_t stride = offsets[1] - offsets[0];

    if (stride > LONGEST || !steps_by(offsets, stride, vi32_splat(-1)))
        return;
    const uint8_t *later = origin + offsets[0] + WAVES_AHEAD * WAVE_LANES * stride;
    for (uint32_t at = 0; at < VECTOR_LANES * stride; at += CACHE_LINE_BYTES)
        __builtin_prefetch(later + at);
}

/* The loads are volatile to keep them in pairs, or LLVM would hold all the offsets at once. */
INLINE vu32 gather_dwords(const uint8_t *origin, const volatile uint32_t *offsets)
{
    typedef uint32_t unaligned __attribute__((aligned(1), may_alias));
    vu32 dwords = {0};

#pragma GCC unroll 16
    for (int lane = 0; lane < VECTOR_LANES; lane++)
        dwords[lane] = *(const volatile unaligned *)(origin + offsets[lane]);
    return dwords;
}

/* Some read into the padding after the end. */
INLINE struct dwords gather(const uint8_t *origin, vu32 offsets, uint32_t bytes)
{
    _Alignas(sizeof offsets) uint32_t row[VECTOR_LANES]; /* or its loads would wait for its store */
    const uint8_t *places[VECTOR_LANES];
    vu32 values[4] = {0};

    vu32_store(row, offsets);
    __asm__("" : "+m"(row)); /* which is quicker than to extract them */
    if (bytes <= 4)
        return (struct dwords){gather_dwords(origin, row) & (uint32_t)low_mask(8 * bytes)};
    vu32_places_from(origin, row, places);
    vu32_load_data(places, bytes, values);
    return (struct dwords){values[0], values[1], values[2], values[3]};
}

/* Lanes go in order, so the last one wins where they collide. */
INLINE void scatter(uint8_t *origin, vu32 offsets, vmask active, struct dwords data, uint32_t bytes)
{
    const uint32_t stride = bytes == 12 ? 16 : MAX(bytes, 4);
    _Alignas(sizeof(vu32)) uint32_t places[VECTOR_LANES];
    _Alignas(sizeof(vu32)) uint8_t array[4 * sizeof(vu32)];

    vu32_store(places, offsets);
    store_array(array, data, stride);
    __asm__("" : "+m"(places), "+m"(array));
    if (are_all(active)) {
#pragma GCC unroll 16
        for (uint32_t lane = 0; lane < VECTOR_LANES; lane++)
            memcpy(origin + places[lane], array + lane * stride, bytes);
        return;
    }
    foreach_bit (lane, vmask_bits(active))
        memcpy(origin + places[lane], array + lane * stride, bytes);
}

INLINE struct dwords load_at(const uint8_t *origin, vu32 offsets, uint32_t bytes)
{
    return bytes >= 4 && is_array(offsets, bytes) ? load_array(origin + offsets[0], bytes)
                                                  : gather(origin, offsets, bytes);
}

INLINE void store_at(uint8_t *origin, vu32 offsets, vmask active, struct dwords data,
                     uint32_t bytes)
{
    if (are_all(active) && is_array(offsets, bytes))
        store_array(origin + offsets[0], data, bytes);
    else
        scatter(origin, offsets, active, data, bytes);
}

/* Every lane's offset must be in range. With `streams`, later waves may want what follows. */
#define GENERAL_MOVES(bytes)                                                            \
    CALLED_STEP(struct dwords, gather_##bytes, const uint8_t *origin, vu32 offsets,     \
                uint32_t streams)                                                       \
    {                                                                                   \
        if (streams)                                                                    \
            prefetch_records(origin, offsets);                                          \
        return load_at(origin, offsets, bytes);                                         \
    }                                                                                   \
    CALLED_STEP(void, scatter_##bytes, uint8_t *origin, vu32 offsets, uint32_t streams, \
                vmask active, struct dwords data)                                       \
    {                                                                                   \
        if (streams)                                                                    \
            prefetch_records(origin, offsets);                                          \
        store_at(origin, offsets, active, data, bytes);                                 \
    }
GENERAL_MOVES(1)
GENERAL_MOVES(2)
GENERAL_MOVES(4)
GENERAL_MOVES(8)
GENERAL_MOVES(12)
GENERAL_MOVES(16)
