#include "sim/gpu.h"

#include "isa/fields.h"
#include "sim/check/barriers.h"
#include "sim/check/check.h"
#include "sim/core/code_cache.h"
#include "sim/core/gws.h"
#include "sim/core/image_view.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/fast/fast.h"
#include "sim/engine/jit/jit.h"
#include "util/parallel.h"

enum { TIMESTAMP_MHZ = 100 };

static struct gpu_options with_defaults(struct gpu_options options)
{
    if (options.host_path == HOST_BEST)
        options.host_path = host_path_best();
    if (!options.step_limit)
        options.step_limit = DEFAULT_STEP_LIMIT;
    if (!options.threads)
        options.threads = host_cores();
    options.threads = MIN(options.threads, MAX_THREADS);
    return options;
}

static void forget_range(void *context, uint64_t address, uint64_t size)
{
    struct gpu *gpu = context;

    code_forget(gpu, address, size);
    if (gpu->accurate)
        accurate_forget(gpu->accurate, address, size);
}

struct gpu *gpu_create(const struct gpu_options *options, struct error *error)
{
    struct gpu_options chosen = with_defaults(*options);
    if (!host_path_usable(chosen.host_path)) {
        fail(error, STATUS_UNSUPPORTED, "this build or this CPU lacks the %s code path",
             host_path_name(chosen.host_path));
        return NULL;
    }

    struct gpu *gpu = arena_new_owner(struct gpu, arena);
    gpu->options = chosen;
    gpu->host = host_routines(chosen.host_path);
    gpu->memory = (struct memory){.before_unmap = forget_range, .context = gpu};
    gpu->code_cache = code_cache_create(gpu);
    gpu->gds = arena_alloc(&gpu->arena, GDS_BYTES + CACHE_LINE_BYTES);
    gpu->gws = arena_new(&gpu->arena, struct gws);
    gpu->image_views = image_views_create(&gpu->arena);
    gpu->checker = chosen.no_checkers ? NULL : checker_create();
    gpu->jit = jit_create(gpu);
    gpu->threads = thread_pool_create(chosen.threads);
    if (!chosen.fast)
        gpu->accurate = accurate_create(gpu);
    return gpu;
}

void gpu_destroy(struct gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->accurate)
        accurate_destroy(gpu->accurate);
    if (gpu->checker)
        checker_destroy(gpu->checker);
    code_cache_destroy(gpu->code_cache);
    jit_destroy(gpu->jit);
    thread_pool_destroy(gpu->threads);
    memory_free(&gpu->memory);
    arena_free(&gpu->arena);
}

void gpu_cache_action(struct gpu *gpu, uint32_t actions)
{
    barriers_cache_action(gpu->barriers, actions);
    if (gpu->accurate)
        accurate_cache_action(gpu->accurate, actions);
}

bool gpu_write(struct gpu *gpu, uint64_t address, const void *data, uint64_t size)
{
    if (gpu->accurate && memory_can_write(&gpu->memory, address, size)) {
        accurate_note_write(gpu->accurate, canonical_address(address), size);
        barriers_write(gpu->barriers, address, size);
    }
    return memory_write(&gpu->memory, address, data, size);
}

uint32_t gpu_wave_slots(const struct gpu *gpu)
{
    const struct target *target = &gpu->options.target;
    return gpu->options.fast ? gpu->options.threads * MAX_GROUP_WAVES
                             : target->cus * SIMDS_PER_CU * target->wave_slots;
}

uint32_t workload_wave_slots(const struct gpu *gpu, const struct workload *workload)
{
    const struct scratch_ring *scratch = &workload->shader->scratch;

    return MIN(gpu_wave_slots(gpu), scratch->wave_bytes ? scratch->waves : UINT32_MAX);
}

/* The fast engine has no time, and so takes each CU to issue an instruction in every cycle. */
uint64_t gpu_timestamp(struct gpu *gpu)
{
    const struct target *target = &gpu->options.target;
    const uint64_t cycles =
        gpu->accurate ? accurate_statistics(gpu)->cycles : gpu->counts.instructions / target->cus;

    return cycles * TIMESTAMP_MHZ / target->mhz + ++gpu->timestamps;
}

uint32_t shader_user_sgprs(const struct shader_state *shader)
{
    const bool has_all = shader->stage != HW_CS && shader->rsrc2 & RSRC2_USER_SGPRS_MSB;

    return has_all ? MAX_GFX9_USER_SGPRS : field_get(shader->rsrc2, RSRC2_USER_SGPRS);
}

static bool run_unmeasured(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    const struct gpu_counts counts = gpu->counts;
    const bool ran = fast_run(gpu, workload, error);

    gpu->counts = counts;
    return ran;
}

bool gpu_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    const struct shader_state *shader = workload->shader;
    const uint32_t lds_limit = target_lds_limit(&gpu->options.target);
    struct workload resolved = *workload;

    resolved.code = code_begin_launch(gpu, shader, error);
    if (!resolved.code)
        return false;
    if (shader->lds_bytes > lds_limit)
        return fail(error, STATUS_BAD_INPUT, "a workgroup needs %u bytes of LDS; %s allows %u",
                    shader->lds_bytes, gpu->options.target.name, lds_limit);
    image_views_trim(gpu->image_views);
    if (workload_wave_slots(gpu, workload) < workload->waves_per_group)
        return fail(error, STATUS_FAULT,
                    "the GPU hung: TMPRING_SIZE has room for %u waves, and a workgroup has %u",
                    shader->scratch.waves, workload->waves_per_group);
    if (shader->entry == gpu->unmeasured_entry)
        return run_unmeasured(gpu, &resolved, error);
    if (gpu->options.executor.run)
        return gpu->options.executor.run(gpu->options.executor.context, gpu, &resolved, error);
    return gpu_run_engine(gpu, &resolved, error);
}

bool gpu_run_engine(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    return gpu->options.fast ? fast_run(gpu, workload, error) : accurate_run(gpu, workload, error);
}
