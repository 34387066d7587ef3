/* The launch and the arguments of each kernel. */
#include "tests/opencl/witness/workloads.h"

#include "util/array.h"
#include "util/bits.h"
#include "util/random.h"

/* Platforms may fuse and reorder, and their square roots differ in the last place. */
#define ROUNDING 1e-4F

static struct work_argument u32(uint32_t value)
{
    return (struct work_argument){WORK_VALUE, sizeof value, value};
}

static struct work_argument f32(float value)
{
    return u32(f32_bits(value));
}

static struct work_argument local(size_t size)
{
    return (struct work_argument){WORK_LOCAL, size};
}

static struct work_argument buffer(size_t size, enum contents contents, float tolerance)
{
    return (struct work_argument){WORK_BUFFER, size, 0, contents, tolerance};
}

static struct work nbody(uint32_t scale)
{
    size_t bodies = 256 * (size_t)scale, bytes = bodies * sizeof(float[4]);

    return (struct work){{bodies},
                         {64},
                         {buffer(bytes, RANDOM_FLOATS, 0), buffer(bytes, RANDOM_FLOATS, ROUNDING),
                          buffer(bytes, ZEROS, ROUNDING), f32(0.001F), f32(0.01F)}};
}

static struct work matmul(uint32_t scale)
{
    enum { TILE = 16 };
    uint32_t size = 4 * TILE * scale;
    size_t bytes = sizeof(float) * size * size;

    return (struct work){{size, size},
                         {TILE, TILE},
                         {buffer(bytes, RANDOM_FLOATS, 0), buffer(bytes, RANDOM_FLOATS, 0),
                          buffer(bytes, ZEROS, ROUNDING), local(sizeof(float[TILE][TILE])),
                          u32(size)}};
}

static struct work histogram(uint32_t scale)
{
    uint32_t count = 100003 * scale;

    return (struct work){
        {4096},
        {128},
        {buffer(count, RANDOM_BITS, 0), u32(count), buffer(sizeof(uint32_t[256]), ZEROS, 0)}};
}

static struct work private_sort(uint32_t scale)
{
    enum { RUN = 80 };
    size_t items = 256 * (size_t)scale;

    return (struct work){{items}, {128}, {buffer(items * sizeof(uint32_t[RUN]), RANDOM_BITS, 0)}};
}

static struct work_argument floats(size_t count)
{
    return buffer(count * sizeof(float), RANDOM_FLOATS, 0);
}

static struct work_argument float_results(size_t count)
{
    return buffer(count * sizeof(float), ZEROS, ROUNDING);
}

static struct work triad(uint32_t scale)
{
    size_t count = 16384 * (size_t)scale;
    return (struct work){
        {count}, {256}, {floats(count), floats(count), float_results(count), f32(3)}};
}

static struct work blur(uint32_t scale)
{
    size_t size = 64 * (size_t)scale;
    return (struct work){{size, size},
                         {16, 16},
                         {floats(size * size), float_results(size * size), u32((uint32_t)size)}};
}

/* The scale must be a power of two for the columns to be spread evenly. */
static struct work spmv(uint32_t scale)
{
    enum { ROW_LENGTH = 16 };
    size_t rows = 1024 * (size_t)scale, entries = rows * ROW_LENGTH;

    return (struct work){{rows},
                         {256},
                         {buffer(entries * sizeof(uint32_t), RANDOM_BITS, 0), floats(entries),
                          floats(rows), float_results(rows), u32(ROW_LENGTH)}};
}

static struct work mandelbrot(uint32_t scale)
{
    size_t size = 32 * (size_t)scale;
    return (struct work){
        {size, size},
        {8, 8},
        {buffer(size * size * sizeof(uint32_t), ZEROS, 0), f32(2.5F / (float)size), u32(200)}};
}

static struct work hash(uint32_t scale)
{
    size_t items = 512 * (size_t)scale, bytes = items * sizeof(uint32_t);
    return (struct work){
        {items}, {256}, {buffer(bytes, RANDOM_BITS, 0), buffer(bytes, ZEROS, 0), u32(100)}};
}

static struct work orbit(uint32_t scale)
{
    size_t items = 256 * (size_t)scale;
    return (struct work){{items}, {64}, {floats(items), float_results(items), u32(100)}};
}

static struct work reduce(uint32_t scale)
{
    enum { GROUP = 256 };
    size_t groups = 16 * (size_t)scale;
    return (struct work){
        {groups * GROUP}, {GROUP}, {floats(groups * GROUP), float_results(groups)}};
}

static struct work options(uint32_t scale)
{
    size_t count = 4096 * (size_t)scale;
    return (struct work){{count}, {256}, {floats(count), floats(count), float_results(count)}};
}

static struct work pixels(uint32_t scale)
{
    size_t count = 16384 * (size_t)scale, bytes = count * sizeof(uint8_t[4]);
    return (struct work){
        {count},
        {256},
        {buffer(bytes, RANDOM_BITS, 0), buffer(bytes, RANDOM_BITS, 0), buffer(bytes, ZEROS, 0)}};
}

static struct work copy(uint32_t scale)
{
    size_t count = 4096 * (size_t)scale, bytes = count * sizeof(uint32_t[4]);
    return (struct work){{count}, {256}, {buffer(bytes, RANDOM_BITS, 0), buffer(bytes, ZEROS, 0)}};
}

static struct work collatz(uint32_t scale)
{
    size_t count = 1024 * (size_t)scale, bytes = count * sizeof(uint32_t);
    return (struct work){{count}, {256}, {buffer(bytes, RANDOM_BITS, 0), buffer(bytes, ZEROS, 0)}};
}

static const struct workload workloads[] = {
    {"nbody", nbody},         {"matmul", matmul},
    {"histogram", histogram}, {"private_sort", private_sort},
    {"triad", triad},         {"blur", blur},
    {"spmv", spmv},           {"mandelbrot", mandelbrot},
    {"hash", hash},           {"orbit", orbit},
    {"reduce", reduce},       {"options", options},
    {"pixels", pixels},       {"copy", copy},
    {"collatz", collatz},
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
    return arena_printf(arena, KERNEL_FOLDER "/%s.cl", workload->name);
}

static uint64_t random_word(struct random *random, enum contents contents)
{
    uint64_t bits = random_next(random);

    if (contents == RANDOM_FLOATS)
        return f32_bits((float)(uint32_t)bits * 0x1p-32F) |
               (uint64_t)f32_bits((float)(bits >> 32) * 0x1p-32F) << 32;
    return bits;
}

uint8_t *work_buffer_contents(struct arena *arena, const struct work *work, uint32_t index)
{
    const struct work_argument *argument = &work->arguments[index];
    size_t count = divide_up(argument->size, sizeof(uint64_t));
    uint64_t *words = arena_array(arena, uint64_t, count);
    struct random random = {index};

    for (size_t i = 0; argument->contents != ZEROS && i < count; i++)
        words[i] = random_word(&random, argument->contents);
    return (uint8_t *)words;
}
