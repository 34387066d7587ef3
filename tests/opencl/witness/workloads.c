/* Makes workloads of the rows of kernels.def, and fills and compares their buffers. */
#include "tests/opencl/witness/workloads.h"

#include <math.h>

#include "util/array.h"
#include "util/bits.h"
#include "util/half.h"
#include "util/random.h"

static const struct {
    size_t size;
    double tolerance; /* relative, or absolute below 1 */
} elements[] = {
    [U8] = {1}, [U32] = {4}, [U64] = {8}, [F16] = {2, 4e-3}, [F32] = {4, 1e-4}, [F64] = {8, 1e-11}};

static struct work_argument u32(uint32_t value)
{
    return (struct work_argument){WORK_VALUE, sizeof value, .bits = value};
}

static struct work_argument f32(float value)
{
    return u32(f32_bits(value));
}

static struct work_argument array(enum work_argument_kind kind, enum element element,
                                  uint32_t count, enum contents contents)
{
    return (struct work_argument){kind, count * elements[element].size, element, contents};
}

#define local(element, count) array(WORK_LOCAL, element, count, ZEROS)
#define in(element, count) array(WORK_INPUT, element, count, RANDOM)
#define ascending(count) array(WORK_INPUT, U32, count, ASCENDING)
#define inout(element, count) array(WORK_RESULT, element, count, RANDOM)
#define out(element, count) array(WORK_RESULT, element, count, ZEROS)
#define X(x) {(uint32_t)(x)}
#define XY(x, y) {(uint32_t)(x), (uint32_t)(y)}

#define KERNEL(name, stresses, unit, benchmark_scale, grid, group, ...) \
    static struct work describe_##name(uint32_t scale)                  \
    {                                                                   \
        const uint32_t n = (unit) * scale;                              \
        return (struct work){grid, group, {__VA_ARGS__}};               \
    }
#include "tests/opencl/held_out/kernels.def"
#include "tests/opencl/kernels/kernels.def"
#undef KERNEL

#define KERNEL(name, stresses, unit, benchmark_scale, ...) \
    {#name, stresses, FOLDER, benchmark_scale, describe_##name},
static const struct workload workloads[] = {
#define FOLDER "kernels"
#include "tests/opencl/kernels/kernels.def"
#undef FOLDER
#define FOLDER "held_out"
#include "tests/opencl/held_out/kernels.def"
};

const struct workload *workload_at(uint32_t index)
{
    return index < COUNT_OF(workloads) ? &workloads[index] : NULL;
}

const struct workload *workload_find(const char *name)
{
    const struct workload *workload;
    uint32_t index = 0;

    while ((workload = workload_at(index)) && strcmp(workload->name, name) != 0)
        index++;
    return workload;
}

const char *workload_source_path(struct arena *arena, const struct workload *workload)
{
    return arena_printf(arena, OPENCL_TESTS "/%s/%s.cl", workload->folder, workload->name);
}

/* Eight bytes of elements. */
static uint64_t random_word(struct random *random, enum element element)
{
    uint64_t bits = random_next(random), halves = 0;

    switch (element) {
    case F16:
        for (uint32_t shift = 0; shift < 64; shift += 16)
            halves |= (uint64_t)half_from_double((uint16_t)(bits >> shift) * 0x1p-16, ROUND_TO_ZERO)
                      << shift;
        return halves;
    case F32:
        return f32_bits((float)(uint32_t)bits * 0x1p-32F) |
               (uint64_t)f32_bits((float)(bits >> 32) * 0x1p-32F) << 32;
    case F64:
        return f64_bits((double)bits * 0x1p-64);
    default:
        return bits;
    }
}

uint8_t *work_buffer_contents(struct arena *arena, const struct work *work, uint32_t index)
{
    const struct work_argument *argument = &work->arguments[index];
    size_t count = divide_up(argument->size, sizeof(uint64_t));
    uint64_t *words = arena_array(arena, uint64_t, count), step = UINT32_MAX / (2 * count);
    struct random random = {index};

    for (size_t i = 0; argument->contents != ZEROS && i < count; i++)
        words[i] = argument->contents == RANDOM ? random_word(&random, argument->element)
                                                : 2 * i * step | (2 * i + 1) * step << 32;
    return (uint8_t *)words;
}

static double float_at(const uint8_t *bytes, enum element element, size_t index)
{
    return element == F16   ? half_to_float(((const uint16_t *)bytes)[index])
           : element == F32 ? ((const float *)bytes)[index]
                            : ((const double *)bytes)[index];
}

bool work_buffers_agree(const struct work_argument *argument, const uint8_t *ours,
                        const uint8_t *theirs)
{
    const enum element element = argument->element;
    const double tolerance = elements[element].tolerance;

    if (argument->kind == WORK_INPUT || tolerance == 0)
        return memcmp(ours, theirs, argument->size) == 0;
    for (size_t i = 0; i < argument->size / elements[element].size; i++) {
        double wanted = float_at(theirs, element, i);
        if (!(fabs(float_at(ours, element, i) - wanted) <= tolerance * MAX(fabs(wanted), 1)))
            return false;
    }
    return true;
}
