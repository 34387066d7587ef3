#include "sim/core/code_cache.h"

#include <inttypes.h>
#include <pthread.h>

#include "isa/source.h"
#include "util/bits.h"

/* What a piece of code weighs besides its ops: its records and its arena's slack. */
enum { OVERHEAD_OPS = 192 };

struct code_cache {
    struct gpu *gpu;
    pthread_mutex_t lock; /* of all below, during a launch */
    /* By the last launch that used them, the latest first. */
    TAILQ_HEAD(code_list, code) codes;
    LIST_HEAD(, code_image) images;
    uint64_t weight;

    uint64_t launch;     /* counts them */
    struct code *latest; /* the last that it has added to the list, or NULL */
    uint64_t launch_weight;
    uint64_t launch_start, launch_end; /* addresses between which all its code lies */
    enum code_use use;
    struct jump_cache jumps;
};

struct code_cache *code_cache_create(struct gpu *gpu)
{
    struct code_cache *cache = arena_new(&gpu->arena, struct code_cache);

    cache->gpu = gpu;
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->codes);
    LIST_INIT(&cache->images);
    return cache;
}

void code_cache_destroy(struct code_cache *cache)
{
    code_forget(cache->gpu, 0, ADDRESS_LIMIT);
    pthread_mutex_destroy(&cache->lock);
}

static uint64_t weight_of(const struct code *code)
{
    return code->op_count + OVERHEAD_OPS;
}

uint64_t code_cache_weight(const struct gpu *gpu)
{
    return gpu->code_cache->weight;
}

static void evict(struct code_cache *cache, struct code *code)
{
    TAILQ_REMOVE(&cache->codes, code, link);
    cache->weight -= weight_of(code);
    arena_free(&code->arena);
}

static bool overlaps(uint64_t start, uint64_t end, uint64_t address, uint64_t size)
{
    return start < address + size && address < end;
}

void code_forget(struct gpu *gpu, uint64_t address, uint64_t size)
{
    struct code_cache *cache = gpu->code_cache;

    for (struct code *code = TAILQ_FIRST(&cache->codes), *next; code; code = next) {
        next = TAILQ_NEXT(code, link);
        if (overlaps(code->start, code->end, address, size))
            evict(cache, code);
    }
    for (struct code_image *image = LIST_FIRST(&cache->images), *next; image; image = next) {
        next = LIST_NEXT(image, link);
        if (overlaps(image->base, image->base + MAX(image->size, 1), address, MAX(size, 1))) {
            LIST_REMOVE(image, link);
            arena_free(&image->arena);
        }
    }
}

static struct code_image *add_image(struct gpu *gpu, uint64_t base, uint64_t size)
{
    struct code_image *image = arena_new_owner(struct code_image, arena);

    code_forget(gpu, base, size);
    image->base = base;
    image->size = size;
    image->rules = RULES_ALL;
    LIST_INSERT_HEAD(&gpu->code_cache->images, image, link);
    return image;
}

static bool code_starts_at(const struct program *program, uint64_t offset)
{
    array_foreach (section, &program->sections) {
        if (section->executable && section->size && section->offset == offset)
            return true;
    }
    return false;
}

void code_describe_image(struct gpu *gpu, uint64_t base, const struct program *program)
{
    struct code_image *image = add_image(gpu, canonical_address(base), program->image_size);

    if (program->functions.count) {
        const struct program source = program_copy_source(&image->arena, program);
        image->source = arena_copy(&image->arena, &source, sizeof source);
    }
    array_foreach (section, &program->sections) {
        const uint64_t end = section->offset + section->size;
        if (section->executable && section->size && !code_starts_at(program, end))
            array_push(&image->arena, &image->code_ends, image->base + end);
    }
}

uint64_t code_install_listing(struct gpu *gpu, const struct inst *insts, uint32_t count,
                              struct bytes data, uint32_t rules, struct error *error)
{
    const uint64_t size = (uint64_t)count * CODE_WORD_BYTES;
    const uint64_t base = memory_allocate(&gpu->memory, size + data.size, "code", error);
    if (!base)
        return 0;
    if (data.size)
        memcpy(memory_bytes(&gpu->memory, base + size, data.size), data.data, data.size);

    struct code_image *image = add_image(gpu, base, size);
    image->listing = arena_copy(&image->arena, insts, count * sizeof *insts);
    image->rules = rules;
    array_push(&image->arena, &image->code_ends, base + size);
    return base;
}

static const struct code_image *image_at(const struct code_cache *cache, uint64_t address)
{
    const struct code_image *image;

    LIST_FOREACH(image, &cache->images, link)
    {
        if (address - image->base < image->size)
            return image;
    }
    return NULL;
}

const char *code_source_at(struct arena *arena, const struct gpu *gpu, uint64_t address)
{
    const struct code_image *image = image_at(gpu->code_cache, address);
    return image && image->source ? program_place_at(arena, image->source, address - image->base)
                                  : NULL;
}

static bool matches_memory(const struct memory *memory, const struct code *code, uint64_t address,
                           uint64_t size)
{
    if (!code->bytes)
        return true;
    const uint8_t *decoded = code->bytes + (address - code->start);
    const uint8_t *current = memory_const_bytes(memory, address, size);
    if (current)
        return memcmp(current, decoded, size) == 0;

    for (uint64_t offset = 0; offset < size; offset += CODE_WORD_BYTES) {
        uint32_t word;
        if (!memory_read(memory, address + offset, &word, sizeof word) ||
            memcmp(&word, decoded + offset, sizeof word) != 0)
            return false;
    }
    return true;
}

static bool is_current(const struct memory *memory, const struct code *code)
{
    return matches_memory(memory, code, code->start, code->end - code->start) &&
           !(code->ends_unmapped && memory_const_bytes(memory, code->end, CODE_WORD_BYTES));
}

bool op_is_rewritten(const struct gpu *gpu, const struct op *op)
{
    return op->valid && !matches_memory(&gpu->memory, op->code, op->address, op->inst.size);
}

struct code *code_next_in_launch(const struct gpu *gpu, const struct code *code)
{
    const struct code_cache *cache = gpu->code_cache;
    struct code *next = code ? TAILQ_NEXT(code, link) : TAILQ_FIRST(&cache->codes);

    return next && next->launch == cache->launch ? next : NULL;
}

bool code_is_in_use(const struct gpu *gpu, uint64_t address, uint64_t size)
{
    if (!overlaps(gpu->code_cache->launch_start, gpu->code_cache->launch_end, address, size))
        return false;
    for (const struct code *code = NULL; (code = code_next_in_launch(gpu, code));) {
        if (overlaps(code->start, code->end, address, size))
            return true;
    }
    return false;
}

struct jump_cache *code_jump_cache(const struct gpu *gpu)
{
    return &gpu->code_cache->jumps;
}

void code_revalidate(struct gpu *gpu)
{
    pthread_mutex_lock(&gpu->code_cache->lock);
    for (struct code *code = NULL; (code = code_next_in_launch(gpu, code));) {
        if (!code->is_outdated && !is_current(&gpu->memory, code))
            code->is_outdated = true;
    }
    pthread_mutex_unlock(&gpu->code_cache->lock);
}

/* The code must not be in the list. */
static const struct op *add_to_launch(struct code_cache *cache, struct code *code)
{
    if (cache->latest)
        TAILQ_INSERT_AFTER(&cache->codes, cache->latest, code, link);
    else
        TAILQ_INSERT_HEAD(&cache->codes, code, link);
    cache->latest = code;
    code->launch = cache->launch;
    cache->launch_weight += weight_of(code);
    cache->launch_start = MIN(cache->launch_start, code->start);
    cache->launch_end = MAX(cache->launch_end, code->end);
    return code->ops;
}

/* Any op of this launch's code will do, such as the one after a call. Older code must start at the
 * address, and be as it was. */
static const struct op *look_up(struct code_cache *cache, uint64_t address)
{
    struct code *code;

    TAILQ_FOREACH(code, &cache->codes, link)
    {
        if (code->launch == cache->launch) {
            const struct op *op = code->is_outdated ? NULL : code_op_at(code, address);
            if (op)
                return op;
        } else if (code->start == address && code->use == cache->use) {
            break;
        }
    }
    if (!code)
        return NULL;
    if (code->is_outdated || !is_current(&cache->gpu->memory, code)) {
        evict(cache, code);
        return NULL;
    }
    TAILQ_REMOVE(&cache->codes, code, link);
    return add_to_launch(cache, code);
}

static const struct op *decode(struct code_cache *cache, uint64_t address, struct error *error)
{
    if (cache->launch_weight >= LAUNCH_CODE_OPS) {
        fail(error, STATUS_UNSUPPORTED,
             "one launch has decoded more than %d instructions, counting rewritten ones anew",
             LAUNCH_CODE_OPS);
        return NULL;
    }
    struct code *code = code_decode(cache->gpu, image_at(cache, address), address, cache->use);
    if (!code) {
        fail(error, STATUS_FAULT, "jump to 0x%" PRIx64 ", where there is no instruction", address);
        return NULL;
    }
    cache->weight += weight_of(code);
    return add_to_launch(cache, code);
}

const struct op *code_fetch(struct gpu *gpu, uint64_t address, struct error *error)
{
    struct code_cache *cache = gpu->code_cache;

    pthread_mutex_lock(&cache->lock);
    const struct op *op = look_up(cache, address);
    if (!op)
        op = decode(cache, address, error);
    pthread_mutex_unlock(&cache->lock);
    return op;
}

const struct code *code_begin_launch(struct gpu *gpu, const struct shader_state *shader,
                                     struct error *error)
{
    struct code_cache *cache = gpu->code_cache;
    const uint64_t entry = canonical_address(shader->entry);

    cache->launch++;
    cache->latest = NULL;
    cache->jumps = (struct jump_cache){0};
    cache->launch_weight = cache->launch_end = 0;
    cache->launch_start = ADDRESS_LIMIT;
    cache->use = shader->use;

    const struct op *op = entry % CODE_WORD_BYTES ? NULL : code_fetch(gpu, entry, error);
    if (!op) {
        fail(error, STATUS_BAD_INPUT, "there is no instruction at the entry point, 0x%" PRIx64,
             entry);
        return NULL;
    }
    for (struct code *oldest = TAILQ_LAST(&cache->codes, code_list), *newer;
         cache->weight > CODE_CACHE_OPS && oldest != op->code; oldest = newer) {
        newer = TAILQ_PREV(oldest, code_list, link);
        evict(cache, oldest);
    }
    return op->code;
}
