/* The public API's GPU. */
#include <stdio.h>

#include "frontend/api/handles.h"
#include "sim/check/check.h"
#include "sim/engine/accurate/accurate.h"

bool api_fail(gcnsim_error *to, const struct error *from)
{
    if (to) {
        to->status = (gcnsim_status)from->status;
        snprintf(to->message, sizeof to->message, "%s", from->message);
    }
    return false;
}

bool api_fail_out_of_memory(gcnsim_error *to)
{
    struct error problem;

    fail_out_of_memory(&problem);
    return api_fail(to, &problem);
}

const char *gcnsim_version(void)
{
    return GCNSIM_VERSION;
}

gcnsim_gpu *gcnsim_gpu_create(const char *options, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    gcnsim_gpu *gpu = arena_new_owner(gcnsim_gpu, arena);
    struct settings settings = {0};
    struct error problem;

    if (!options || settings_read_line(&gpu->arena, &settings, options, &problem)) {
        settings.gpu.target = *settings_target(&settings);
        gpu->device = device_create(&settings, &problem);
    }
    if (gpu->device)
        return gpu;
    api_fail(error, &problem);
    arena_free(&gpu->arena);
    return NULL;
}

void gcnsim_gpu_destroy(gcnsim_gpu *gpu)
{
    if (gpu) {
        device_destroy(gpu->device);
        arena_free(&gpu->arena);
    }
}

void *gcnsim_gpu_map(gcnsim_gpu *gpu, uint64_t address, uint64_t size, gcnsim_error *error)
{
    struct memory *memory = &gpu->device->gpu->memory;
    struct error problem;

    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    if (memory_map(memory, address, size, "mapped memory", &problem))
        return memory_bytes(memory, address, size);
    api_fail(error, &problem);
    return NULL;
}

uint64_t gcnsim_gpu_count(const gcnsim_gpu *gpu, gcnsim_counter counter)
{
    const struct gpu *chip = gpu->device->gpu;
    const struct statistics *timed = accurate_statistics(chip);
    const struct statistics statistics = timed ? *timed : (struct statistics){0};
    const uint64_t counts[] = {
        [GCNSIM_INSTRUCTIONS] = chip->counts.instructions,
        [GCNSIM_WAVES] = chip->counts.waves,
        [GCNSIM_FINDINGS] = gpu_finding_count(chip),
        [GCNSIM_CYCLES] = statistics.cycles,
        [GCNSIM_L1_HITS] = statistics.l1.hits,
        [GCNSIM_L1_MISSES] = statistics.l1.misses,
        [GCNSIM_L2_HITS] = statistics.l2.hits,
        [GCNSIM_L2_MISSES] = statistics.l2.misses,
    };
    return (size_t)counter < COUNT_OF(counts) ? counts[counter] : 0;
}

bool gcnsim_gpu_finding(const gcnsim_gpu *gpu, uint32_t index, gcnsim_finding *finding)
{
    if (index >= gpu_finding_count(gpu->device->gpu))
        return false;
    const struct finding *found = gpu_finding(gpu->device->gpu, index);
    *finding = (gcnsim_finding){.kind = finding_info(found->kind)->name,
                                .message = found->message,
                                .instruction = found->disassembly,
                                .pc = found->pc,
                                .wave = found->wave,
                                .lane = found->lane};
    return true;
}
