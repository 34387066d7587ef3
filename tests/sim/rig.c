#include "tests/sim/rig.h"

#include <stdlib.h>

#include "driver/submit.h"
#include "isa/assembler.h"
#include "isa/fields.h"

enum { WAVE_INDEX_SGPR = 100 };

struct rig *rig_create_with(const char *chip, struct gpu_options options)
{
    struct rig *rig = calloc(1, sizeof *rig);
    REQUIRE(target_parse(chip, &options.target, &rig->error), "%s", rig->error.message);
    rig->gpu = gpu_create(&options, &rig->error);
    REQUIRE(rig->gpu, "%s", rig->error.message);

    rig->submitter = submitter_create(rig->gpu);
    rig->mode = MODE_GRAPHICS_DEFAULT;
    rig->shader.rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, rig->mode);
    rig->shader.lds_bytes = 4096;
    rig->shader.use = CODE_DUMPED;
    rig->waves = 1;
    rig->defined_sgprs = rig->defined_vgprs = UINT32_MAX;
    rig->sgpr[SGPR_M0] = UINT32_MAX;
    rig_set_sgpr64(rig, SGPR_EXEC, UINT64_MAX);
    return rig;
}

struct rig *rig_create(const char *chip, enum rig_engine engine)
{
    return rig_create_with(chip, (struct gpu_options){.fast = engine == RIG_FAST, .threads = 1});
}

void rig_destroy(struct rig *rig)
{
    submitter_destroy(rig->submitter);
    gpu_destroy(rig->gpu);
    free(rig);
}

static size_t vgpr_bytes(const struct group *group)
{
    return MIN(group->waves->vgpr_count, (uint32_t)VGPR_HARDWARE_COUNT) * (size_t)VGPR_BYTES;
}

static bool start_group(void *context, struct stream *stream, struct group *group)
{
    const struct rig *rig = context;

    if (stream->groups_started)
        return false;
    group_start(group, rig->waves, 0);
    group->defined_sgprs = rig->defined_sgprs;
    group->defined_vgprs = rig->defined_vgprs;
    group->defined_lds_bytes = rig->defined_vgprs != UINT32_MAX ? 0 : UINT32_MAX;
    memcpy(group->lds, rig->lds, group->lds_bytes);
    for (struct wave *wave = group->waves; wave < group->waves + rig->waves; wave++) {
        memcpy(wave->sgpr, rig->sgpr, sizeof rig->sgpr);
        memcpy(wave->vgpr, rig->vgpr, vgpr_bytes(group));
        wave->scc = rig->scc;
        wave->mode = rig->mode;
        if (wave->index)
            wave->sgpr[WAVE_INDEX_SGPR] = wave->index;
    }
    return true;
}

static void retire_group(void *context, struct group *group)
{
    struct rig *rig = context;
    const struct wave *wave = group->waves;

    memcpy(rig->lds, group->lds, group->lds_bytes);
    memcpy(rig->sgpr, wave->sgpr, sizeof rig->sgpr);
    memcpy(rig->vgpr, wave->vgpr, vgpr_bytes(group));
    rig->scc = wave->scc;
    rig->mode = wave->mode;
}

static uint64_t load_assembly(struct rig *rig, struct arena *arena, const char *source)
{
    struct program program = {.target = rig->gpu->options.target};
    struct bytes words;

    REQUIRE(isa_assemble_words(arena, &program.target, source, &words, &rig->error), "%s\n%s",
            rig->error.message, source);
    program.image_size = words.size;
    array_push(arena, &program.sections, (struct section){".text", 0, words.size, true});
    const uint64_t code =
        memory_upload(&rig->gpu->memory, words.data, words.size, "code", &rig->error);
    REQUIRE(code, "%s", rig->error.message);
    code_describe_image(rig->gpu, code, &program);
    return code;
}

uint64_t rig_load(struct rig *rig, const char *source)
{
    return load_assembly(rig, test_arena(), source);
}

/* A translation is for the MODE in RSRC1. */
static bool run_workload(struct rig *rig, const struct workload *workload)
{
    static uint64_t runs;
    const char *period = getenv("JIT_TEST_EVERY");
    const uint32_t rsrc1 = rig->shader.rsrc1;
    struct gpu *gpu = rig->gpu;

    if (!period || !gpu->jit || gpu->options.jit != JIT_AUTO || ++runs % strtoull(period, NULL, 10))
        return gpu_run(gpu, workload, &rig->error);
    gpu->options.jit = JIT_ALWAYS;
    rig->shader.rsrc1 = (rsrc1 & ~rsrc1_pack(0, 0, UINT32_MAX)) | rsrc1_pack(0, 0, rig->mode);
    const bool finished = gpu_run(gpu, workload, &rig->error);
    rig->shader.rsrc1 = rsrc1;
    gpu->options.jit = JIT_AUTO;
    return finished;
}

static bool run_formatted(struct rig *rig, const char *format, va_list args)
{
    struct arena arena = {0};
    struct text source = {.arena = &arena};
    const struct workload workload = {.shader = &rig->shader,
                                      .waves_per_group = rig->waves,
                                      .shape = {3, rig->row_lanes},
                                      .stream_count = 1,
                                      .context = rig,
                                      .next_group = start_group,
                                      .retire_group = retire_group};

    text_vprintf(&source, format, args);
    text_append(&source, "\ns_endpgm");
    const uint64_t code = load_assembly(rig, &arena, text_string(&source));
    rig->shader.entry = code;
    bool finished = run_workload(rig, &workload);
    if (!rig->keeps_caches)
        gpu_cache_action(rig->gpu, CACHES_FLUSH_ALL);
    memory_release(&rig->gpu->memory, code);
    arena_free(&arena);
    return finished;
}

bool rig_try(struct rig *rig, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    bool finished = run_formatted(rig, format, args);
    va_end(args);
    return finished;
}

void rig_run(struct rig *rig, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    bool finished = run_formatted(rig, format, args);
    va_end(args);
    CHECK(finished, "%s", rig->error.message);
}

void *rig_memory(struct rig *rig, uint64_t size, uint64_t *address)
{
    *address = memory_allocate(&rig->gpu->memory, size, "test buffer", &rig->error);
    REQUIRE(*address, "%s", rig->error.message);
    return memory_bytes(&rig->gpu->memory, *address, size);
}

void rig_set_sgpr64(struct rig *rig, uint32_t sgpr, uint64_t value)
{
    rig->sgpr[sgpr] = (uint32_t)value;
    rig->sgpr[sgpr + 1] = (uint32_t)(value >> 32);
}

void rig_ramp(struct rig *rig, uint32_t vgpr, uint32_t first, uint32_t step)
{
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        rig->vgpr[vgpr][lane] = first + lane * step;
}
