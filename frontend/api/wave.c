/* The public API's hand-stepped wave. It runs the handlers itself, outside any engine. */
#include <inttypes.h>

#include "driver/raw/state.h"
#include "frontend/api/handles.h"
#include "sim/core/workload.h"

struct gcnsim_wave {
    struct device *device;
    uint64_t code;
    struct shader_state shader; /* whose entry point is the next instruction */
    uint64_t pc;
    struct wave *wave;
    struct error fault;
    struct arena arena;
};

static bool start(gcnsim_wave *handle, const struct program *program, struct error *error)
{
    const struct raw_state *state =
        state_create(&handle->arena, &handle->device->settings,
                     program->kernels.count ? program->kernels.items : NULL);

    handle->code = device_load(handle->device, program, 0, error);
    if (!handle->code)
        return false;
    handle->shader = (struct shader_state){.use = CODE_STEPPED,
                                           .entry = handle->code + state->entry,
                                           .stage = hardware_stage_for(state->stage),
                                           .rsrc1 = state->rsrc1,
                                           .lds_bytes = MAX_LDS_BYTES};

    const struct workload workload = {
        .shader = &handle->shader,
        .waves_per_group = 1,
        .code = code_begin_launch(handle->device->gpu, &handle->shader, error)};
    if (!workload.code)
        return false;
    handle->pc = op_pc(workload.code->ops);
    struct group *group =
        group_create(&handle->arena, handle->device->gpu, &workload, 0, &handle->fault);
    group_start(group, 1, 0);
    handle->wave = group->waves;
    return true;
}

gcnsim_wave *gcnsim_wave_create(gcnsim_program *program, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG) {
        api_fail_out_of_memory(error);
        return NULL;
    }
    gcnsim_wave *wave = arena_new_owner(gcnsim_wave, arena);
    struct error problem;

    wave->device = program->gpu->device;
    if (start(wave, program->input.program, &problem))
        return wave;
    api_fail(error, &problem);
    gcnsim_wave_destroy(wave);
    return NULL;
}

void gcnsim_wave_destroy(gcnsim_wave *wave)
{
    if (!wave)
        return;
    device_unload(wave->device, wave->code);
    arena_free(&wave->arena);
}

/* Launches between two steps may have dropped the wave's code from the cache, so each step finds
 * it anew. */
static void step(gcnsim_wave *handle)
{
    struct wave *wave = handle->wave;
    struct group *group = wave->group;
    struct error missing;

    group->code = code_begin_launch(group->gpu, &handle->shader, &missing);
    if (!group->code) {
        wave->state = WAVE_FAULTED;
        fail(&handle->fault, STATUS_FAULT,
             "execution ran past the end of the code at PC 0x%" PRIx64, handle->pc);
        return;
    }
    memset(group->recent, 0, sizeof group->recent);
    wave->state = WAVE_RUNNING; /* a lone wave passes every barrier */
    wave->op = group->code->ops;

    alu_enter(wave);
    const struct op *next = wave->op->run(wave, wave->op);
    next = next ? next : wave->op;
    handle->shader.entry = next->address;
    handle->pc = op_pc(next);
}

bool gcnsim_wave_step(gcnsim_wave *wave, gcnsim_error *error)
{
    ENTER_API;
    if (TRAP_SPRUNG)
        return api_fail_out_of_memory(error);
    if (!gcnsim_wave_ended(wave))
        step(wave);
    return wave->wave->state != WAVE_FAULTED || api_fail(error, &wave->fault);
}

bool gcnsim_wave_ended(const gcnsim_wave *wave)
{
    return wave->wave->state == WAVE_ENDED || wave->wave->state == WAVE_FAULTED;
}

uint64_t gcnsim_wave_pc(const gcnsim_wave *wave)
{
    return wave->pc;
}

static uint32_t *find_register(struct wave *wave, uint32_t reg, uint32_t lane)
{
    if (reg < SGPR_HARDWARE_COUNT)
        return &wave->sgpr[reg];
    if (reg == GCNSIM_MODE)
        return &wave->mode;
    if (reg - GCNSIM_V0 < VGPR_HARDWARE_COUNT && lane < WAVE_LANES)
        return &wave->vgpr[reg - GCNSIM_V0][lane];
    return NULL;
}

uint32_t gcnsim_wave_get(const gcnsim_wave *wave, uint32_t reg, uint32_t lane)
{
    const uint32_t *place = find_register(wave->wave, reg, lane);
    return place ? *place : reg == GCNSIM_SCC && wave->wave->scc;
}

bool gcnsim_wave_set(gcnsim_wave *wave, uint32_t reg, uint32_t lane, uint32_t value)
{
    uint32_t *place = find_register(wave->wave, reg, lane);

    if (place)
        *place = value;
    else if (reg == GCNSIM_SCC)
        wave->wave->scc = value;
    return place || reg == GCNSIM_SCC;
}
