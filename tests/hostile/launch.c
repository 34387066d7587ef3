#include "tests/hostile/launch.h"

#include <assert.h>

#include "driver/job.h"
#include "driver/kernel/launch.h"
#include "driver/scene/scene.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/core/workload.h"

/* A launch is cut short at any of these, for a fuzzer's time is better spent on many small ones. */
enum {
    CODE_STEP_LIMIT = 100,
    JOB_STEP_LIMIT = 1000,
    MAX_WORKLOADS = 8,
    MAX_STREAMS = 16,
    MAX_COMMANDS = 64,
    MAX_BUFFER_BYTES = 1 << 20,
    MAX_ARGUMENTS = 16,
};

enum { BUFFER_BYTES = 1 << 16, ARGUMENT_BYTES = 1024, FRAME_SIDE = 8 };

struct target hostile_chip(uint64_t choice)
{
    static const char *const chips[] = {"tahiti,cus=2", "hawaii,cus=2", "fiji,cus=2",
                                        "vega20,cus=2"};
    struct target target;
    struct error error;

    bool known = target_parse(chips[choice % COUNT_OF(chips)], &target, &error);
    assert(known);
    return target;
}

/* Gives random code something to find: a buffer, an image and a pointer, all of one allocation. */
static bool start_waves(void *context, struct stream *stream, struct group *group)
{
    const uint64_t address = *(const uint64_t *)context;
    const enum gfx_level gfx = group->gpu->options.target.gfx;
    const struct element_format format = {DFMT_8_8_8_8, NFMT_UNORM};
    const struct buffer_descriptor buffer = {address, 4, BUFFER_BYTES / 4, format, SELECT_XYZW};
    const struct image_descriptor image = {address,
                                           16,
                                           16,
                                           6,
                                           .last_layer = 5,
                                           .last_level = 2,
                                           .type = IMAGE_2D_ARRAY,
                                           format,
                                           SELECT_XYZW,
                                           .tiling = gfx == GFX9 ? SWIZZLE_LINEAR : TILING_THIN_1D};

    if (stream->groups_started)
        return false;
    group_start(group, 2, 0);
    for (struct wave *wave = group->waves; wave < group->waves + 2; wave++) {
        buffer_descriptor_pack(gfx, &buffer, &wave->sgpr[0]);
        wave_set_sgpr64(wave, 4, address);
        image_descriptor_pack(gfx, &image, &wave->sgpr[8]);
        wave->sgpr[SGPR_M0] = wave->index ? 0 : UINT32_MAX;
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            wave->vgpr[0][lane] = 4 * lane;
            wave->vgpr[1][lane] = f32_bits((float)lane / 40);
            wave->vgpr[2][lane] = (uint32_t)address + 4 * lane;
            wave->vgpr[3][lane] = (uint32_t)(address >> 32);
        }
    }
    return true;
}

bool hostile_launch_code(const struct program *program, bool fast, struct error *error)
{
    const struct gpu_options options = {program->target, fast, .threads = 1,
                                        .step_limit = CODE_STEP_LIMIT};
    struct gpu *gpu = gpu_create(&options, error);
    uint64_t address = memory_allocate(&gpu->memory, BUFFER_BYTES, "buffer", error);
    const uint64_t code =
        memory_upload(&gpu->memory, program->image, program->image_size, "code", error);
    const struct shader_state shader = {code, .lds_bytes = 1024,
                                        .rsrc1 = rsrc1_pack(32, 32, MODE_GRAPHICS_DEFAULT)};
    const struct workload workload = {&shader, 2, 1, .context = &address, start_waves};

    code_describe_image(gpu, code, program);
    bool finished = gpu_run(gpu, &workload, error);
    gpu_cache_action(gpu, CACHES_FLUSH_ALL);
    memory_release(&gpu->memory, code);
    gpu_destroy(gpu);
    return finished;
}

bool hostile_run_if_small(void *context, struct gpu *gpu, const struct workload *workload,
                          struct error *error)
{
    uint32_t *workloads = context;

    if (++*workloads > MAX_WORKLOADS || workload->stream_count > MAX_STREAMS)
        return fail(error, STATUS_UNSUPPORTED, "too much work");
    return gpu_run_engine(gpu, workload, error);
}

/* The job may fail in any way, so long as it says why. */
static void launch_job(struct job_run *run, struct settings settings, bool fast)
{
    struct error error = {0};
    uint32_t workloads = 0;

    settings.gpu =
        (struct gpu_options){settings.gpu.target, fast, .threads = 1, .step_limit = JOB_STEP_LIMIT,
                             .executor = {hostile_run_if_small, &workloads}};
    run->device = device_create(&settings, &error);
    bool finished = job_execute(run, &error);
    assert(finished || (error.status != STATUS_OK && *error.message));
    device_destroy(run->device);
}

static struct argument make_argument(enum argument_kind kind, uint64_t size)
{
    static const uint32_t contents[ARGUMENT_BYTES / sizeof(uint32_t)] = {1, 2, 3, 4};
    return (struct argument){kind, "argument", MIN(size, sizeof contents),
                             kind == ARGUMENT_LOCAL ? NULL : (const uint8_t *)contents};
}

/* Gives the kernel whatever it asks for, up to MAX_ARGUMENTS. */
static void add_arguments(struct arena *arena, const struct kernel *kernel,
                          struct job_options *options)
{
    ARRAY(struct argument) all = {0};

    for (uint32_t i = 0; i < kernel_parameter_count(kernel); i++) {
        const struct kernel_arg *arg = &kernel->args.items[i];
        enum parameter_kind kind = kernel_parameter_kind(arg);
        array_push(arena, &all,
                   kind == PARAMETER_VALUE   ? make_argument(ARGUMENT_VALUE, arg->size)
                   : kind == PARAMETER_LOCAL ? make_argument(ARGUMENT_LOCAL, ARGUMENT_BYTES)
                                             : make_argument(ARGUMENT_BUFFER, ARGUMENT_BYTES));
    }
    array_foreach (binding, &kernel->bindings) {
        if (binding->kind == BINDING_UNIFORM_BUFFER || binding->kind == BINDING_STORAGE_BUFFER)
            array_push(arena, &all, make_argument(ARGUMENT_BUFFER, ARGUMENT_BYTES));
    }
    if (kernel->push_constant_bytes)
        array_push(arena, &all, make_argument(ARGUMENT_VALUE, kernel->push_constant_bytes));
    options->arguments = all.items;
    options->argument_count = MIN(all.count, MAX_ARGUMENTS);
}

void hostile_launch_program(struct arena *arena, struct program *program, bool fast)
{
    const struct input input = {INPUT_PROGRAM, "input", .program = program};
    struct job_run run = {arena, .options = {FRAME_SIDE, FRAME_SIDE, .grid = {WAVE_LANES, 1, 1}}};
    struct settings settings = {.gpu.target = program->target};
    struct error error;

    if (!program->kernels.count)
        return;
    settings.gpu.target.cus = MIN(program->target.cus, 2);
    run.options.kernel_name = program->kernels.items->name;
    add_arguments(arena, program->kernels.items, &run.options);
    run.job = job_create(arena, &input, &run.options, &settings, &error);
    if (run.job)
        launch_job(&run, settings, fast);
}

static bool count_command(void *context, const struct scene_command *command)
{
    uint32_t *count = context;

    (void)command;
    return ++*count <= MAX_COMMANDS;
}

static bool is_small(const struct scene *scene)
{
    uint32_t commands = 0;

    array_foreach (buffer, &scene->buffers) {
        if (buffer_size(*buffer) > MAX_BUFFER_BYTES)
            return false;
    }
    return scene_foreach_command(scene, count_command, &commands);
}

bool hostile_launch_scene(struct arena *arena, const char *script, struct target target, bool fast,
                          struct error *error)
{
    const struct input input = {INPUT_SCENE, "no-folder/input", .script = script};
    struct job_run run = {arena, .options.region = {0, 0, FRAME_SIDE, FRAME_SIDE}};
    struct settings settings = {.gpu.target = target};

    run.job = job_create(arena, &input, &run.options, &settings, error);
    if (run.job && is_small(run.job->scene))
        launch_job(&run, settings, fast);
    return run.job;
}
