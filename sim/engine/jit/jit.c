#include "sim/engine/jit/jit.h"

#include "sim/core/code_cache.h"
#include "sim/engine/jit/translation.h"
#include "util/clock.h"

/* Code is looked for in the caches once it has run for about as long as that takes. */
enum { LOOKUP_HEAT = 1 << 16 };
enum { MAX_SLICE = 1 << 22, WAITING_SLICE = 1 << 20 };
enum { MAX_KEPT_BYTES = 256 << 20 };

/* In CPU seconds, measured on the benchmark's kernels and scenes. */
#define SAVED_BY_FAST_ENGINE 2e-9 /* for each instruction */
#define SAVED_BY_ACCURATE_ENGINE 1e-9
#define COST_OF_STARTING 20e-3
#define COST_PER_OP 0.2e-3
#define COST_PER_ACCESS 3e-3

/* The share of the process's time that may go to translations in the hope of later launches. */
#define SPECULATION_SHARE 0.09

struct jit {
    struct gpu *gpu;
    bool has_looked, has_translator;
    struct translator translator;
    ARRAY(struct translation *) translations;
    struct translation *under_way; /* there is one at a time */
    uint64_t kept_bytes;
    uint64_t groups_at_once;
    double speculated; /* in CPU seconds */
};

struct jit *jit_create(struct gpu *gpu)
{
    if (gpu->options.jit == JIT_NEVER || gpu->options.host_path == HOST_PORTABLE)
        return NULL;
    struct jit *jit = arena_new(&gpu->arena, struct jit);
    jit->gpu = gpu;
    return jit;
}

void jit_destroy(struct jit *jit)
{
    for (uint32_t i = 0; jit && i < jit->translations.count; i++)
        translation_release(jit->translations.items[i]);
}

struct jit_counts jit_counts(const struct jit *jit)
{
    struct jit_counts counts = {.groups_at_once = jit ? jit->groups_at_once : 0};

    for (uint32_t i = 0; jit && i < jit->translations.count; i++) {
        counts.ready += jit->translations.items[i]->state == TRANSLATION_READY;
        counts.failed += jit->translations.items[i]->state == TRANSLATION_FAILED;
    }
    return counts;
}

static bool has_translator(struct jit *jit)
{
    if (!jit->has_looked)
        jit->has_translator = translator_find(&jit->gpu->arena, &jit->translator);
    jit->has_looked = true;
    return jit->has_translator;
}

static struct translation *find_or_add(struct jit *jit, struct bytes request)
{
    struct arena *arena = &jit->gpu->arena;

    array_foreach (known, &jit->translations) {
        if ((*known)->request.size == request.size &&
            memcmp((*known)->request.data, request.data, request.size) == 0)
            return *known;
    }
    if (jit->kept_bytes > MAX_KEPT_BYTES)
        return NULL;
    struct translation *translation = arena_new(arena, struct translation);
    translation->request =
        (struct bytes){arena_copy(arena, request.data, request.size), request.size};
    array_push(arena, &jit->translations, translation);
    translation_find_on_disk(arena, &jit->translator, translation);
    jit->kept_bytes += request.size + translation->reply.code_bytes;
    return translation;
}

static double cost_of_translating(const struct jit *jit, const struct code *code)
{
    double cost = COST_OF_STARTING;

    for (const struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        const enum cost unit = opcode_info(op->inst.opcode)->cost;
        const bool is_access = op->valid && (unit == COST_VMEM || unit == COST_LDS);
        cost += is_access && !jit->gpu->accurate ? COST_PER_ACCESS : COST_PER_OP;
    }
    return cost;
}

/* The same bytes share a translation, and their heat, wherever and whenever they are loaded. */
static struct translation *translation_of(struct jit *jit, const struct workload *workload,
                                          const struct code *code)
{
    struct arena scratch = {0};
    struct translation *translation =
        find_or_add(jit, translation_request(&scratch, jit->gpu, workload, code));

    arena_free(&scratch);
    if (translation)
        translation->cost = cost_of_translating(jit, code);
    return translation;
}

/* It pays for sure if the rest of this launch repays it twice, which allows for the time until it
 * is ready. Otherwise the past stands for the future, within a budget. */
static bool will_pay(struct jit *jit, const struct translation *translation, uint64_t remaining)
{
    const double cost = translation->cost;
    const double saved = jit->gpu->accurate ? SAVED_BY_ACCURATE_ENGINE : SAVED_BY_FAST_ENGINE;

    if ((double)remaining * saved >= 2 * cost)
        return true;
    if ((double)translation->heat * saved < cost ||
        jit->speculated + cost > SPECULATION_SHARE * clock_read(CLOCK_PROCESS_CPUTIME_ID))
        return false;
    jit->speculated += cost;
    return true;
}

static void finish_translating(struct jit *jit)
{
    translation_finish(&jit->gpu->arena, &jit->translator, jit->under_way);
    jit->kept_bytes += jit->under_way->reply.code_bytes;
    jit->under_way = NULL;
}

static void start_translating(struct jit *jit, struct translation *translation)
{
    translation_start(&jit->translator, translation);
    if (translation->state == TRANSLATION_UNDER_WAY)
        jit->under_way = translation;
    if (jit->under_way && jit->gpu->options.jit == JIT_ALWAYS)
        finish_translating(jit);
}

/* Only what its guards turn away counts towards the general translation of guarded code. */
static struct launch_progress progress_towards_next(const struct code *code,
                                                    struct launch_progress progress)
{
    if (code->tier == TIER_INTERPRETED || !progress.executed)
        return progress;
    const double share = (double)progress.interpreted / (double)progress.executed;
    return (struct launch_progress){progress.interpreted,
                                    (uint64_t)(share * (double)progress.remaining)};
}

/* Returns the instructions until the code wants its next update. */
static uint64_t update_code(struct jit *jit, const struct workload *workload, struct code *code,
                            struct launch_progress progress)
{
    const bool always = jit->gpu->options.jit == JIT_ALWAYS;
    const bool is_first = code->tier == TIER_INTERPRETED;

    if (code->tier == TIER_FINAL || !code->bytes || code->use == CODE_STEPPED ||
        code->op_count > JIT_MAX_OPS)
        return UINT64_MAX;
    code->heat += progress.executed;
    if (is_first && !code->translation && code->heat < LOOKUP_HEAT && !always)
        return LOOKUP_HEAT - code->heat;
    if (!code->translation && has_translator(jit))
        code->translation = translation_of(jit, workload, code);

    struct translation *translation = code->translation;
    if (!translation)
        return UINT64_MAX;
    translation->heat += code->heat;
    code->heat = 0;
    if (translation->state == TRANSLATION_ABSENT && !jit->under_way &&
        (always ? is_first || translation->heat : will_pay(jit, translation, progress.remaining)))
        start_translating(jit, translation);
    if (translation->state == TRANSLATION_READY) {
        translation_install(translation, code);
        code->translation = NULL;
        return update_code(jit, workload, code, (struct launch_progress){0});
    }
    if (translation->state == TRANSLATION_ABSENT)
        return is_first ? MIN(4 * translation->heat, MAX_SLICE) : MAX_SLICE;
    return translation->state == TRANSLATION_UNDER_WAY ? WAITING_SLICE : UINT64_MAX;
}

/* Each piece of code in the launch is credited with all of its instructions. */
uint64_t jit_update(struct jit *jit, const struct workload *workload,
                    struct launch_progress progress)
{
    if (!jit)
        return UINT64_MAX;
    /* Waves may yet jump to other code. */
    uint64_t slice = !workload->code->has_exits ? UINT64_MAX
                     : progress.executed        ? MAX_SLICE
                                                : LOOKUP_HEAT;

    jit->groups_at_once += progress.groups_at_once;
    if (jit->under_way && !process_is_running(&jit->under_way->process))
        finish_translating(jit);
    for (struct code *code = NULL; (code = code_next_in_launch(jit->gpu, code));) {
        const uint64_t wanted =
            update_code(jit, workload, code, progress_towards_next(code, progress));
        slice = MIN(slice, wanted);
    }
    return slice;
}
