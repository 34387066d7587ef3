#include "sim/gpu.h"

#include "sim/check/check.h"
#include "sim/core/code_cache.h"
#include "sim/core/gws.h"
#include "sim/core/image_view.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/fast/fast.h"
#include "util/parallel.h"

enum { SIMDS = 4 };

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
    gpu->memory = (struct memory){.before_unmap = forget_range, .context = gpu};
    gpu->code_cache = code_cache_create(gpu);
    gpu->gds = arena_alloc(&gpu->arena, GDS_BYTES + CACHE_LINE_BYTES);
    gpu->gws = arena_new(&gpu->arena, struct gws);
    gpu->image_views = image_views_create(&gpu->arena);
    gpu->checker = chosen.no_checkers ? NULL : checker_create();
    if (!chosen.fast) {
        gpu->accurate = accurate_create(gpu);
    }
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
    memory_free(&gpu->memory);
    arena_free(&gpu->arena);
}

void gpu_cache_action(struct gpu *gpu, uint32_t actions)
{
    if (gpu->accurate)
        accurate_cache_action(gpu->accurate, actions);
}

bool gpu_write(struct gpu *gpu, uint64_t address, const void *data, uint64_t size)
{
    if (gpu->accurate && memory_can_write(&gpu->memory, address, size))
        accurate_note_write(gpu->accurate, canonical_address(address), size);
    return memory_write(&gpu->memory, address, data, size);
}

uint32_t gpu_wave_slots(const struct gpu *gpu)
{
    const struct target *target = &gpu->options.target;
    return gpu->options.fast ? gpu->options.threads * MAX_GROUP_WAVES
                             : target->cus * SIMDS * target->wave_slots;
}

bool gpu_reserve_scratch(struct gpu *gpu, uint32_t bytes_per_lane, struct error *error)
{
    uint64_t size = scratch_bytes_per_wave(bytes_per_lane) * gpu_wave_slots(gpu);
    if (size <= gpu->scratch_size)
        return true;
    if (size > UINT32_MAX) /* a wave's offset is one SGPR */
        return fail(
            error, STATUS_UNSUPPORTED,
            "%u bytes of scratch for each work-item is more than the 4 GiB ring can hold; fewer CUs or threads need less",
            bytes_per_lane);

    memory_release(&gpu->memory, gpu->scratch_address);
    gpu->scratch_address = memory_allocate(&gpu->memory, size, "scratch", error);
    gpu->scratch_size = gpu->scratch_address ? size : 0;
    return gpu->scratch_address;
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
    if (gpu->options.executor.run)
        return gpu->options.executor.run(gpu->options.executor.context, gpu, &resolved, error);
    return gpu_run_engine(gpu, &resolved, error);
}

bool gpu_run_engine(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    return gpu->options.fast ? fast_run(gpu, workload, error) : accurate_run(gpu, workload, error);
}
