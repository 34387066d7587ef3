/* Finds a job's shaders and lists their stages. A stage is compiled afresh from SPIR-V whenever it
 * is wanted, which costs less than copying the IR after every pass. */
#include "tools/diff/stages.h"

struct survey {
    struct arena *arena;
    struct diff_walk *walk;
    struct device *device;
    struct walked_shader *shader; /* that is being compiled */
};

/* A required pass of the back end may bring in a rule without changing an instruction. */
static void note_pass(void *context, const char *name, bool progress,
                      const struct compilation *compilation)
{
    struct survey *survey = context;
    struct walked_shader *shader = survey->shader;
    const struct pass *pass = pass_find(name);
    uint32_t flags = pass ? pass->flags : PASS_EXACT;
    struct diff_stage stage = {
        .pass = name,
        .shader_name = shader->request.name,
        .step = pass ? ++shader->passes_run : 0,
        .is_machine = compilation->machine.code,
        .is_exact = !(flags & PASS_INEXACT),
    };

    if (progress || (stage.is_machine && flags & PASS_REQUIRED))
        array_push(survey->arena, &shader->stages, stage);
}

static struct walked_shader *add_shader(struct survey *survey, const struct job_shader *request,
                                        struct error *error)
{
    struct arena *arena = survey->arena;
    struct walked_shader *shader = survey->shader = arena_new(arena, struct walked_shader);
    const struct shader_source *source = &shader->request.source;

    shader->request = *request;
    shader->options = settings_compile_options(&survey->walk->subject.settings);
    shader->options.key = request->key;
    shader->options.observer = (struct pass_observer){note_pass, survey};
    if (!spirv_from_source(arena, source, &shader->module, error))
        return NULL;
    shader->finished =
        compile_steps(arena, source, &shader->module, &shader->options, UINT32_MAX, error);
    if (!shader->finished)
        return NULL;
    shader->options.observer = (struct pass_observer){0};
    shader->options.validate = false;
    shader->as_read = compile_steps(arena, source, &shader->module, &shader->options, 0, error);
    array_push(arena, &survey->walk->shaders, shader);
    return shader->as_read ? shader : NULL;
}

static bool survey_shader(void *context, const struct job_shader *request,
                          struct loaded_shader *loaded, struct error *error)
{
    struct survey *survey = context;
    struct job_shader compiled = *request;

    if (!request->program) {
        const struct walked_shader *shader = add_shader(survey, request, error);
        if (!shader)
            return false;
        compiled.program = shader->finished->program;
    }
    return job_load_shader(survey->arena, survey->device, &compiled, loaded, error);
}

static bool run_nothing(void *context, struct gpu *gpu, const struct workload *workload,
                        struct error *error)
{
    (void)context, (void)gpu, (void)workload, (void)error;
    return true;
}

/* Goes through the job's commands without running a wave, so that no fault can hide a shader. */
static bool find_shaders(struct arena *arena, struct diff_walk *walk, struct error *error)
{
    struct settings settings = walk->subject.settings;
    settings.gpu.fast = true;
    settings.gpu.executor = (struct executor){run_nothing};

    struct survey survey = {arena, walk, device_create(&settings, error)};
    struct job_run run = {
        arena, walk->subject.job, walk->subject.options, survey.device, {survey_shader, &survey}};
    bool found = survey.device && job_execute(&run, error);

    device_destroy(survey.device);
    return found;
}

/* The stages that cost the most to interpret wait the least. */
static void order_turns(struct arena *arena, struct diff_walk *walk)
{
    static const enum stage order[] = {STAGE_FRAGMENT, STAGE_COMPUTE, STAGE_VERTEX};
    struct diff_walk found = *walk;

    memset(&walk->shaders, 0, sizeof walk->shaders);
    for (uint32_t i = 0; i < COUNT_OF(order); i++) {
        array_foreach (shader, &found.shaders) {
            if ((*shader)->finished->kernel->stage != order[i])
                continue;
            array_foreach (stage, &(*shader)->stages) {
                stage->shader = walk->shaders.count;
                array_push(arena, &walk->stages, *stage);
            }
            array_push(arena, &walk->shaders, *shader);
        }
    }
}

struct diff_walk *diff_walk_open(struct arena *arena, const struct diff_subject *subject,
                                 struct error *error)
{
    struct diff_walk *walk = arena_new(arena, struct diff_walk);

    walk->subject = *subject;
    if (!subject->job->input.program && !find_shaders(arena, walk, error))
        return NULL;
    order_turns(arena, walk);
    return walk;
}

const struct compilation *walk_compile(struct arena *arena, const struct diff_walk *walk,
                                       uint32_t stage, struct error *error)
{
    const struct walked_shader *shader = walk->shaders.items[walk->stages.items[stage].shader];
    uint32_t step = walk->stages.items[stage].step;

    if (step == 0 || step == shader->passes_run)
        return step ? shader->finished : shader->as_read;
    return compile_steps(arena, &shader->request.source, &shader->module, &shader->options, step,
                         error);
}

const char *diff_stage_text(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                            struct error *error)
{
    struct arena scratch = {0};
    struct text text = {.arena = arena};
    const struct compilation *compilation = walk_compile(&scratch, walk, stage, error);

    if (compilation)
        compilation_print(compilation, &text);
    arena_free(&scratch);
    return compilation ? text_string(&text) : NULL;
}
