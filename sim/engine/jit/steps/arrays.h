/* A host vector's lanes to and from an array of their data, with no gaps. */
#ifndef SIM_ENGINE_JIT_STEPS_ARRAYS_H
#define SIM_ENGINE_JIT_STEPS_ARRAYS_H

#include "util/vector_f64.h"

struct dwords {
    vu32 x, y, z, w;
};

typedef uint8_t vu8 __attribute__((vector_size(VECTOR_LANES)));
typedef uint16_t vu16 __attribute__((vector_size(2 * VECTOR_LANES)));

#define EIGHT(n, step) \
    n, n + step, n + 2 * step, n + 3 * step, n + 4 * step, n + 5 * step, n + 6 * step, n + 7 * step
#define ZIP_FOUR(n)                                                                       \
    n, n + VECTOR_LANES, n + 1, n + 1 + VECTOR_LANES, n + 2, n + 2 + VECTOR_LANES, n + 3, \
        n + 3 + VECTOR_LANES
#if VECTOR_LANES == 16
#define EVERY_OTHER(n) EIGHT(n, 2), EIGHT(n + 16, 2)
#define ZIPPED(n) ZIP_FOUR(n), ZIP_FOUR(n + 4)
#else
#define EVERY_OTHER(n) EIGHT(n, 2)
#define ZIPPED(n) ZIP_FOUR(n)
#endif

/* From the dwords in memory order to every other one, and back. */
INLINE struct vu64 unzip(vu32 first, vu32 second)
{
    return (struct vu64){__builtin_shufflevector(first, second, EVERY_OTHER(0)),
                         __builtin_shufflevector(first, second, EVERY_OTHER(1))};
}

INLINE struct vu64 zip(vu32 even, vu32 odd)
{
    return (struct vu64){__builtin_shufflevector(even, odd, ZIPPED(0)),
                         __builtin_shufflevector(even, odd, ZIPPED(VECTOR_LANES / 2))};
}

INLINE bool are_all(vmask lanes)
{
    return vmask_bits(lanes) == low_mask(VECTOR_LANES);
}

INLINE void store_active(uint8_t *array, vmask active, vu32 data)
{
#ifndef VECTOR_AVX512 /* whose masks are slow on AMD's hosts */
    if (are_all(active)) {
        vu32_store(array, data);
        return;
    }
#endif
    vu32_store_masked(array, active, data);
}

/* Of 1, 2, 4, 8 or 16 bytes for each lane, here and below. */
INLINE struct dwords load_array(const uint8_t *array, uint32_t bytes)
{
    vu8 narrow;
    vu16 halves;

    if (bytes == 1)
        return (struct dwords){
            __builtin_convertvector(*(vu8 *)memcpy(&narrow, array, sizeof narrow), vu32)};
    if (bytes == 2)
        return (struct dwords){
            __builtin_convertvector(*(vu16 *)memcpy(&halves, array, sizeof halves), vu32)};
    if (bytes == 4)
        return (struct dwords){vu32_load(array)};
    const struct vu64 first = unzip(vu32_load(array), vu32_load(array + sizeof(vu32)));
    if (bytes == 8)
        return (struct dwords){first.low, first.high};
    const struct vu64 second =
        unzip(vu32_load(array + 2 * sizeof(vu32)), vu32_load(array + 3 * sizeof(vu32)));
    const struct vu64 even = unzip(first.low, second.low), odd = unzip(first.high, second.high);
    return (struct dwords){even.low, odd.low, even.high, odd.high};
}

INLINE void store_array(uint8_t *array, struct dwords data, uint32_t bytes)
{
    if (bytes == 1) {
        const vu8 narrow = __builtin_convertvector(data.x, vu8);
        memcpy(array, &narrow, sizeof narrow);
    } else if (bytes == 2) {
        const vu16 narrow = __builtin_convertvector(data.x, vu16);
        memcpy(array, &narrow, sizeof narrow);
    } else if (bytes == 4) {
        vu32_store(array, data.x);
    } else {
        const struct vu64 even = zip(data.x, data.z), odd = zip(data.y, data.w);
        const struct vu64 first = bytes == 8 ? zip(data.x, data.y) : zip(even.low, odd.low);
        const struct vu64 second = zip(even.high, odd.high);
        vu32_store(array, first.low);
        vu32_store(array + sizeof(vu32), first.high);
        if (bytes == 16) {
            vu32_store(array + 2 * sizeof(vu32), second.low);
            vu32_store(array + 3 * sizeof(vu32), second.high);
        }
    }
}

#endif
