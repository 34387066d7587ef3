/* Runs a job with each of its shaders in the form that a stage gives it: interpreted, as a listing
 * of machine IR, or as finished code. */
#include "compiler/gcn/listing.h"
#include "tools/diff/demand.h"
#include "tools/diff/ir_executor.h"
#include "tools/diff/stages.h"
#include "tools/report.h"

struct staged_shader {
    struct loaded_shader loaded;
    const char *name;
};

struct staging {
    const struct diff_subject *subject;
    struct run_variation variation;
    const struct diff_walk *walk; /* NULL for a finished job */
    uint32_t turn;
    const struct compilation *compilation; /* of the shader whose turn it is */

    struct arena scratch;
    struct device *device;
    ARRAY(struct stand_in *) stand_ins;
    ARRAY(struct staged_shader) shaders;
    uint64_t own_code;                 /* of that shader */
    const struct listing *own_listing; /* the same, unless it is finished or interpreted */
};

static bool load_stand_in(struct staging *staging, const struct compilation *compilation,
                          struct loaded_shader *loaded, struct error *error)
{
    struct stand_in *stand_in = arena_new(&staging->scratch, struct stand_in);

    if (!stand_in_load(&staging->scratch, staging->device->gpu, compilation, stand_in, error))
        return false;
    if (compilation == staging->compilation)
        stand_in->perturbation = staging->variation.perturbation;
    array_push(&staging->scratch, &staging->stand_ins, stand_in);
    *loaded = (struct loaded_shader){&stand_in->kernel, stand_in->code};
    return true;
}

static bool load_listing(struct staging *staging, struct loaded_shader *loaded, struct error *error)
{
    struct listing *listing = arena_new(&staging->scratch, struct listing);
    *listing = gcn_listing(&staging->scratch, staging->compilation);
    uint32_t rules = (listing->allocated ? RULE_ALLOCATED : 0) |
                     (listing->has_waits ? RULE_WAITS : 0) |
                     (listing->has_wait_states ? RULE_WAIT_STATES : 0);

    staging->own_listing = listing;
    loaded->kernel = &listing->kernel;
    loaded->code = code_install_listing(staging->device->gpu, listing->insts, listing->count,
                                        listing->constant_data, rules, error);
    return loaded->code;
}

static bool load_compilation(struct staging *staging, const struct compilation *compilation,
                             struct loaded_shader *loaded, struct error *error)
{
    if (compilation->program->image)
        return job_load_shader(&staging->scratch, staging->device,
                               &(struct job_shader){.program = compilation->program}, loaded,
                               error);
    return compilation->machine.code ? load_listing(staging, loaded, error)
                                     : load_stand_in(staging, compilation, loaded, error);
}

static bool load_staged(struct staging *staging, const struct job_shader *request,
                        struct loaded_shader *loaded, struct error *error)
{
    for (uint32_t turn = 0; staging->walk && turn < staging->walk->shaders.count; turn++) {
        const struct walked_shader *shader = staging->walk->shaders.items[turn];
        if (shader->request.id != request->id)
            continue;
        if (turn != staging->turn)
            return load_compilation(
                staging, turn < staging->turn ? shader->finished : shader->as_read, loaded, error);
        if (!load_compilation(staging, staging->compilation, loaded, error))
            return false;
        staging->own_code = loaded->code;
        return true;
    }
    return job_load_shader(&staging->scratch, staging->device, request, loaded, error);
}

static bool load_shader(void *context, const struct job_shader *request,
                        struct loaded_shader *loaded, struct error *error)
{
    struct staging *staging = context;

    if (!load_staged(staging, request, loaded, error))
        return false;
    array_push(&staging->scratch, &staging->shaders,
               (struct staged_shader){*loaded, request->name});
    return true;
}

static const char *shader_name_of(const struct staging *staging, uint64_t code)
{
    const char *name = "";

    array_foreach (shader, &staging->shaders)
        name = shader->loaded.code == code ? shader->name : name;
    return name;
}

static bool execute(void *context, struct gpu *gpu, const struct workload *whole,
                    struct error *error)
{
    const struct staging *staging = context;
    const struct shader_state *shader = whole->shader;
    struct altered_workload altered = {whole, .order_seed = staging->variation.order_seed};

    if (staging->variation.pixels && shader->stage == HW_PS) {
        const enum demand demand = shader_demand(staging->walk, staging->variation.pixels,
                                                 shader_name_of(staging, whole->code->base));
        if (demand == DEMAND_NONE)
            return true;
        altered.pixels = demand == DEMAND_PIXELS ? staging->variation.pixels : NULL;
    }
    const struct workload workload = workload_alter(&altered);
    array_foreach (stand_in, &staging->stand_ins) {
        if ((*stand_in)->code == whole->code->base)
            return stand_in_run(*stand_in, gpu, &workload, altered.order_seed, error);
    }
    return gpu_run_engine(gpu, &workload, error);
}

static bool is_in(const struct finding *finding, uint64_t code)
{
    return code && finding->address - finding->pc == code;
}

static uint32_t line_of(const struct staging *staging, const struct finding *finding)
{
    const struct listing *listing = staging->own_listing;
    const uint64_t index = finding->pc / sizeof(uint32_t);

    if (listing)
        return index < listing->count ? listing->lines[index] : 0;
    array_foreach (shader, &staging->shaders) {
        if (is_in(finding, shader->loaded.code))
            return program_line_at(shader->loaded.program, finding->pc);
    }
    return 0;
}

static void keep_findings(struct arena *arena, const struct staging *staging, struct diff_run *run)
{
    const struct gpu *gpu = staging->device->gpu;

    run->has_any_finding = gpu_finding_count(gpu);
    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++) {
        const struct finding *finding = gpu_finding(gpu, i);
        if (!staging->walk || is_in(finding, staging->own_code))
            array_push(
                arena, &run->findings,
                (struct placed_finding){finding_copy(arena, finding), line_of(staging, finding)});
    }
}

static bool run_job(struct arena *arena, struct staging *staging, struct diff_run *run,
                    struct error *error)
{
    struct settings settings = staging->subject->settings;
    settings.gpu.executor = (struct executor){execute, staging};
    if (staging->variation.in_order) {
        settings.gpu.fast = true;
        settings.gpu.threads = 1;
    }
    if (staging->variation.observer) {
        settings.gpu.fast = false;
        settings.gpu.observer = staging->variation.observer;
    }
    staging->device = device_create(&settings, error);
    if (!staging->device)
        return false;

    struct job_run job_run = {arena,
                              staging->subject->job,
                              staging->subject->options,
                              staging->device,
                              {load_shader, staging}};
    struct error failure = {0};
    bool finished = job_execute(&job_run, &failure);

    *run = (struct diff_run){.instructions = staging->device->gpu->counts.instructions};
    if (finished)
        run->result = job_run.result;
    else if (failure.status == STATUS_FAULT)
        run->fault = arena_strdup(arena, failure.message);
    else
        *error = failure;
    array_foreach (output, &run->result.outputs) /* a binding's name goes with its compilation */
        output->name = arena_strdup(arena, output->name);
    keep_findings(arena, staging, run);
    device_destroy(staging->device);
    return finished || run->fault;
}

bool walk_run_finished(struct arena *arena, const struct diff_subject *subject,
                       struct run_variation variation, struct diff_run *run, struct error *error)
{
    struct staging staging = {subject, variation};
    bool ran = run_job(arena, &staging, run, error);

    arena_free(&staging.scratch);
    return ran;
}

bool walk_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct run_variation variation, struct diff_run *run, struct error *error)
{
    struct staging staging = {&walk->subject, variation, walk, walk->stages.items[stage].shader};

    staging.compilation = walk_compile(&staging.scratch, walk, stage, error);
    bool ran = staging.compilation && run_job(arena, &staging, run, error);

    arena_free(&staging.scratch);
    if (ran && run->fault && variation.pixels) { /* a later launch may have read what was skipped */
        variation.pixels = NULL;
        return walk_run_stage(arena, walk, stage, variation, run, error);
    }
    return ran;
}

bool diff_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct diff_run *run, struct error *error)
{
    const struct run_variation variation = {.in_order = !walk->stages.items[stage].is_machine};
    return walk_run_stage(arena, walk, stage, variation, run, error);
}
