/* Runs a job with each of its shaders in the form that a stage gives it: interpreted, as a listing
 * of machine IR, or as finished code. */
#include "compiler/gcn/listing.h"
#include "driver/diff/bands.h"
#include "driver/diff/stand_in.h"
#include "driver/diff/walk.h"

struct stage_run {
    const struct diff_subject *subject;
    struct run_variation variation;
    const struct diff_walk *walk; /* NULL for a finished job */
    uint32_t turn;
    const struct compilation *compilation; /* of the shader whose turn it is */

    struct arena scratch;
    struct device *device;
    ARRAY(struct stand_in *) stand_ins;
    const struct code *own_code; /* of that shader */
    uint64_t pixel_instructions;
};

static bool load_stand_in(struct stage_run *s, const struct compilation *compilation,
                          struct loaded_shader *loaded, struct error *error)
{
    struct stand_in *stand_in = arena_new(&s->scratch, struct stand_in);

    if (!stand_in_load(&s->scratch, s->device->gpu, compilation, stand_in, error))
        return false;
    if (compilation == s->compilation)
        stand_in->perturbation = s->variation.perturbation;
    array_push(&s->scratch, &s->stand_ins, stand_in);
    array_push(&s->device->arena, &s->device->loaded, stand_in->code);
    *loaded = (struct loaded_shader){&stand_in->kernel, stand_in->code};
    return true;
}

static bool load_listing(struct stage_run *s, struct loaded_shader *loaded, struct error *error)
{
    struct listing *listing = arena_new(&s->scratch, struct listing);
    *listing = gcn_listing(&s->scratch, s->compilation);
    uint32_t rules = (listing->allocated ? RULE_ALLOCATED : 0) |
                     (listing->has_waits ? RULE_WAITS : 0) |
                     (listing->has_wait_states ? RULE_WAIT_STATES : 0);

    loaded->kernel = &listing->kernel;
    loaded->code = code_load_listing(s->device->gpu, listing->insts, listing->count, rules, error);
    if (loaded->code)
        array_push(&s->device->arena, &s->device->loaded, loaded->code);
    return loaded->code;
}

static bool load_compilation(struct stage_run *s, const struct compilation *compilation,
                             struct loaded_shader *loaded, struct error *error)
{
    if (compilation->program->image)
        return job_load_shader(&s->scratch, s->device,
                               &(struct job_shader){.program = compilation->program}, loaded,
                               error);
    return compilation->machine.code ? load_listing(s, loaded, error)
                                     : load_stand_in(s, compilation, loaded, error);
}

static bool load_shader(void *context, const struct job_shader *request,
                        struct loaded_shader *loaded, struct error *error)
{
    struct stage_run *s = context;

    for (uint32_t turn = 0; s->walk && turn < s->walk->shaders.count; turn++) {
        const struct walked_shader *shader = s->walk->shaders.items[turn];
        if (shader->request.id != request->id)
            continue;
        if (turn != s->turn)
            return load_compilation(s, turn < s->turn ? shader->finished : shader->as_read, loaded,
                                    error);
        if (!load_compilation(s, s->compilation, loaded, error))
            return false;
        s->own_code = loaded->code;
        return true;
    }
    return job_load_shader(&s->scratch, s->device, request, loaded, error);
}

static bool run_waves(const struct stage_run *s, struct gpu *gpu, const struct workload *workload,
                      struct error *error)
{
    array_foreach (stand_in, &s->stand_ins) {
        if ((*stand_in)->code == workload->shader->code)
            return stand_in_run(*stand_in, gpu, workload, error);
    }
    return gpu_run_engine(gpu, workload, error);
}

static bool execute(void *context, struct gpu *gpu, const struct workload *workload,
                    struct error *error)
{
    struct stage_run *s = context;
    if (workload->shader->stage != STAGE_FRAGMENT)
        return run_waves(s, gpu, workload, error);

    struct bands bands = {workload, s->variation.band_stride};
    struct workload chosen = bands.stride > 1 ? bands_workload(&bands) : *workload;
    uint64_t before = gpu->counts.instructions;
    bool done = run_waves(s, gpu, &chosen, error);

    s->pixel_instructions += gpu->counts.instructions - before;
    return done;
}

static void keep_findings(struct arena *arena, const struct stage_run *s, struct diff_run *run)
{
    const struct gpu *gpu = s->device->gpu;

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++) {
        struct finding finding = *gpu_finding(gpu, i);
        if (s->walk && (!s->own_code || finding.address - finding.pc != s->own_code->base))
            continue;
        finding.disassembly = arena_strdup(arena, finding.disassembly);
        finding.message = arena_strdup(arena, finding.message);
        array_push(arena, &run->findings, finding);
    }
}

static bool run_job(struct arena *arena, struct stage_run *s, struct diff_run *run,
                    struct error *error)
{
    struct settings settings = s->subject->settings;
    settings.gpu.executor = (struct executor){execute, s};
    if (s->variation.in_order) {
        settings.gpu.fast = true;
        settings.gpu.threads = 1;
    }
    s->device = device_create(&settings, error);
    if (!s->device)
        return false;

    struct job_run job_run = {
        arena, s->subject->job, s->subject->options, s->device, {load_shader, s}};
    struct error failure = {0};
    bool finished = job_execute(&job_run, &failure);

    *run = (struct diff_run){.instructions = s->device->gpu->counts.instructions,
                             .pixel_instructions = s->pixel_instructions};
    if (finished)
        run->result = job_run.result;
    else if (failure.status == STATUS_FAULT)
        run->fault = arena_strdup(arena, failure.message);
    else
        *error = failure;
    array_foreach (output, &run->result.outputs) /* a binding's name goes with its compilation */
        output->name = arena_strdup(arena, output->name);
    keep_findings(arena, s, run);
    device_destroy(s->device);
    return finished || run->fault;
}

bool walk_run_finished(struct arena *arena, const struct diff_subject *subject,
                       struct run_variation variation, struct diff_run *run, struct error *error)
{
    struct stage_run s = {subject, variation};
    bool ran = run_job(arena, &s, run, error);

    arena_free(&s.scratch);
    return ran;
}

bool walk_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct run_variation variation, struct diff_run *run, struct error *error)
{
    struct stage_run s = {&walk->subject, variation, walk, walk->stages.items[stage].shader};

    s.variation.in_order |= !walk->stages.items[stage].is_machine;
    s.compilation = walk_compile(&s.scratch, walk, stage, error);
    bool ran = s.compilation && run_job(arena, &s, run, error);

    arena_free(&s.scratch);
    return ran;
}

bool diff_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct diff_run *run, struct error *error)
{
    return walk_run_stage(arena, walk, stage, (struct run_variation){0}, run, error);
}
