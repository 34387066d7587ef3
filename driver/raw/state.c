/* Starts code from a raw state. */
#include "driver/raw/state.h"

#include <inttypes.h>

#include "driver/llvm/call.h"
#include "driver/raw/draw.h"
#include "isa/fields.h"
#include "sim/core/workload.h"
#include "util/json_file.h"

enum { HSA_MODE = MODE_GRAPHICS_DEFAULT | MODE_IEEE };

struct lone_wave {
    const struct job_run *run;
    const struct raw_state *state;
    struct raw_result *result;
};

struct raw_state *state_create(struct arena *arena, const struct settings *settings,
                               const struct kernel *kernel)
{
    struct raw_state *state = arena_new(arena, struct raw_state);
    const struct target *target = settings_target(settings);
    uint32_t mode = settings->environment == ENV_HSA ? HSA_MODE : MODE_GRAPHICS_DEFAULT;

    state->rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, mode);
    state->rsrc2 = field_put(MAX_USER_SGPRS, RSRC2_USER_SGPRS);
    state->version = 1;
    state->ps_input_ena = 1 << PIXEL_PERSP_CENTER;
    state->tiling = target->tiling;
    state->lds_bytes = target_lds_limit(target);
    if (kernel) {
        state->stage = kernel->stage;
        state->entry = kernel->entry;
        state->rsrc1 = kernel->rsrc1;
        state->rsrc2 = kernel->rsrc2;
    }
    return state;
}

static bool start_wave(void *context, struct stream *stream, struct group *group)
{
    struct lone_wave *lone = context;
    const struct raw_state *state = lone->state;

    if (stream->groups_started)
        return false;
    group_start(group, 1, 0);
    group->defined_lds_bytes = (uint32_t)MIN(state->lds.size, group->lds_bytes);
    if (state->lds.size)
        memcpy(group->lds, state->lds.data, group->defined_lds_bytes);
    registers_put(&state->registers, group->waves);
    registers_read(&lone->result->initial, group->waves);
    return true;
}

static void retire_wave(void *context, struct group *group)
{
    struct lone_wave *lone = context;
    struct registers *final = &lone->result->registers;

    *final = lone->result->initial;
    registers_read(final, group->waves);
    lone->result->lds = (struct bytes){arena_copy(lone->run->arena, group->lds, group->lds_bytes),
                                       group->lds_bytes};
    const struct exports *exports = group->waves->exports;
    if (exports) {
        lone->result->exported = exports->written;
        foreach_bit (target, exports->written)
            lone->result->exports[target] = exports->slots[target];
    }
}

bool state_run_wave(struct job_run *run, const struct shader_state *shader,
                    const struct raw_state *state, struct raw_result *result, struct error *error)
{
    struct lone_wave lone = {run, state, result};
    struct workload workload = {
        .shader = shader,
        .waves_per_group = 1,
        .stream_count = 1,
        .context = &lone,
        .next_group = start_wave,
        .retire_group = retire_wave,
    };

    result->initial = state->registers;
    const bool ran = gpu_run(run->device->gpu, &workload, error);
    gpu_cache_action(run->device->gpu, CACHES_FLUSH_ALL);
    return ran;
}

static bool run_grid(struct job_run *run, const struct shader_state *shader, struct error *error)
{
    struct dispatch_call dispatch = {.shader = *shader};

    if (shader->stage != HW_CS || !run->options.group[0])
        return fail(error, STATUS_BAD_INPUT, "--grid needs a compute state and --group");
    memcpy(dispatch.grid, run->options.grid, sizeof dispatch.grid);
    memcpy(dispatch.group, run->options.group, sizeof dispatch.group);
    return submit_dispatch(run->device->submitter, &dispatch, error);
}

static const struct raw_state *with_return_address(struct arena *arena,
                                                   const struct raw_state *given, uint64_t address)
{
    struct raw_state *state = arena_copy(arena, given, sizeof *given);

    registers_set(&state->registers, RETURN_ADDRESS_SGPR, address, 2);
    return state;
}

static bool draws_frame(const struct job_run *run, const struct raw_state *state)
{
    return state->stage == STAGE_FRAGMENT && run->options.width && !run->options.dump_state_path;
}

static bool run_code(struct job_run *run, const struct raw_state *state, struct raw_result *result,
                     struct error *error)
{
    struct device *device = run->device;
    const struct kernel *kernel = run->job->kernel;
    const uint64_t code =
        device_load(device, run->job->input.program,
                    run->options.grid[0] || draws_frame(run, state) ? state->entry : 0, error);

    if (!code)
        return false;
    if (run->job->callee && !state->registers.present[RETURN_ADDRESS_SGPR])
        state = with_return_address(run->arena, state, code + run->job->callee->epilog);
    struct shader_state shader = {
        .use = CODE_DUMPED,
        .entry = code + state->entry,
        .stage = hardware_stage_for(state->stage),
        .rsrc1 = state->rsrc1,
        .rsrc2 = state->rsrc2,
        .lds_bytes = state->lds_bytes,
        .default_mtype = device_mtype(device, kernel ? device_environment(device, kernel)
                                                     : device->settings.environment),
    };
    for (uint32_t i = 0; i < MAX_USER_SGPRS; i++)
        shader.user_sgprs[i] = state->registers.values[i][0];
    bool ran = run->options.grid[0]      ? run_grid(run, &shader, error)
               : draws_frame(run, state) ? state_draw_frame(run, state, &shader, error)
                                         : state_run_wave(run, &shader, state, result, error);
    if (ran && !run->options.grid[0] && !draws_frame(run, state))
        registers_mark_written(&result->registers, &result->initial, device,
                               run->job->input.program);
    device_unload(device, code);
    return ran;
}

static bool map_range(const struct job_run *run, const struct mapped_range *range,
                      struct error *error)
{
    if (!memory_map(&run->device->gpu->memory, range->address, range->size, range->name, error))
        return false;
    job_give_input(run, range->address, range->contents);
    return true;
}

bool state_run(struct job_run *run, const struct raw_state *state, struct raw_result *result,
               struct error *error)
{
    const bool is_commands =
        run->job->input.path && path_has_extension(run->job->input.path, ".pm4");
    uint32_t mapped = 0;

    run->device->gpu->options.target.tiling = state->tiling;
    run->device->gpu->options.target.tiling.mode_0_is_packed = state->version == 1;
    while (mapped < state->memory.count && map_range(run, &state->memory.items[mapped], error))
        mapped++;
    bool ran = mapped == state->memory.count &&
               (is_commands ? state_run_commands(run, error) : run_code(run, state, result, error));
    for (uint32_t i = 0; i < mapped; i++) {
        const struct mapped_range *range = &state->memory.items[i];
        job_take_output(run, range->name, range->save_path, range->address, range->size);
    }
    if (run->result.picture) /* the outputs may have moved */
        run->result.picture = run->result.outputs.items;
    return ran;
}

/* The exports are outputs too, so that two runs can be compared. */
static void add_exports(struct job_run *run, const struct raw_result *result)
{
    foreach_bit (target, result->exported) {
        const struct export_slot *slot = &result->exports[target];
        struct job_output output = {
            .name = arena_printf(run->arena, "export %" PRIu64, target),
            .bytes = {(const uint8_t *)slot->values, sizeof slot->values},
        };
        array_push(run->arena, &run->result.outputs, output);
    }
}

bool state_job_execute(struct job_run *run, struct error *error)
{
    const struct job_options *options = &run->options;
    const struct target *target = &run->device->gpu->options.target;
    struct raw_state *state = state_create(run->arena, &run->device->settings, run->job->kernel);
    struct raw_result *result = arena_new(run->arena, struct raw_result);

    if (run->job->callee)
        state->entry = run->job->callee->kernel.entry;
    if (run->job->callee && run->job->callee->is_shader_part)
        state->stage = STAGE_COMPUTE;
    if (options->argument_count)
        return fail(error, STATUS_BAD_INPUT, "--arg needs a kernel; raw code takes --state");
    if (options->dump_state_path && options->grid[0])
        return fail(error, STATUS_BAD_INPUT, "--dump-state is for one wave, not for a --grid");
    if (options->dump_state_path && path_has_extension(run->job->input.path, ".pm4"))
        return fail(error, STATUS_BAD_INPUT,
                    "--dump-state is for one wave, not for a command buffer");
    if (run->job->kernel && run->job->kernel->scratch_patches.count)
        return fail(error, STATUS_UNSUPPORTED,
                    "%s uses scratch memory, which a state does not set up; use --call",
                    run->job->kernel->name);
    if (options->state_path && !state_read(run->arena, options->state_path, target, state, error))
        return false;
    if (!state_run(run, state, result, error))
        return false;
    add_exports(run, result);
    return !options->dump_state_path ||
           json_file_write(state_dump(run->arena, state, result, target->gfx),
                           options->dump_state_path, error);
}
