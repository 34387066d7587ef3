/* Gets machine code for a pipeline's shaders, once for each way in which one is used. */
#include "driver/scene/runner.h"
#include "isa/assembler.h"
#include "isa/program.h"
#include "util/text.h"

static bool same_keys(const struct pipeline_key *a, const struct pipeline_key *b)
{
    return a->instanced_inputs == b->instanced_inputs &&
           a->exports_primitive_id == b->exports_primitive_id &&
           a->specializations == b->specializations &&
           memcmp(a->color_formats, b->color_formats, sizeof a->color_formats) == 0;
}

static bool same_requests(const struct job_shader *a, const struct job_shader *b)
{
    const char *entry = a->source.entry_point, *other = b->source.entry_point;
    return a->source.stage == b->source.stage && same_keys(&a->key, &b->key) &&
           (entry && other ? strcmp(entry, other) == 0 : entry == other);
}

/* Blank lines before the text make the assembler's line numbers those of the script. */
static const struct program *assemble(struct runner *runner, const struct shader_source *source)
{
    struct arena *arena = runner->run->arena;
    struct text text = {.arena = arena};
    for (uint32_t line = 0; line < source->line_offset; line++)
        text_append(&text, "\n");
    text_append(&text, (const char *)source->code.data);

    struct program *program = arena_new(arena, struct program);
    return isa_assemble(arena, &runner->device->gpu->options.target, source->path,
                        text_string(&text), program, runner->error)
               ? program
               : NULL;
}

static const struct program *wrap_words(struct runner *runner, const struct shader_source *source)
{
    struct program *program = arena_new(runner->run->arena, struct program);

    program_from_code(runner->run->arena, &runner->device->gpu->options.target, source->code,
                      program);
    return program;
}

/* The program with one kernel, which is the stage's entry point. Bare code starts at its top. */
static const struct program *choose_kernel(struct runner *runner, const struct program *whole,
                                           const struct shader_source *source)
{
    struct arena *arena = runner->run->arena;
    struct kernel bare = {"main", source->stage, .code_size = whole->image_size};
    const struct kernel *kernel =
        whole->kernels.count ? input_find_kernel(whole, source->entry_point, runner->error) : &bare;
    if (!kernel)
        return NULL;
    if (kernel->stage != source->stage) {
        fail(runner->error, STATUS_BAD_INPUT, "'%s' in %s is a %s shader, not a %s shader",
             kernel->name, source->path, stage_name(kernel->stage), stage_name(source->stage));
        return NULL;
    }

    struct program *program = arena_copy(arena, whole, sizeof *whole);
    memset(&program->kernels, 0, sizeof program->kernels);
    array_push(arena, &program->kernels, *kernel);
    return program;
}

static bool load_variant(struct runner *runner, struct variant *variant)
{
    const struct scene_shader *shader = variant->shader;
    struct job_shader *request = &variant->request;
    if (shader->program || shader->is_bare) {
        const struct program *whole = shader->is_raw    ? wrap_words(runner, &shader->source)
                                      : shader->is_bare ? assemble(runner, &shader->source)
                                                        : shader->program;
        request->program = whole ? choose_kernel(runner, whole, &request->source) : NULL;
        if (!request->program)
            return false;
    }
    const struct shader_hook *hook = &runner->run->hook;
    if (hook->load)
        return hook->load(hook->context, request, &variant->loaded, runner->error);
    return job_load_shader(runner->run->arena, runner->device, request, &variant->loaded,
                           runner->error);
}

static const struct variant *find_variant(struct runner *runner, const struct pipeline_stage *stage,
                                          const struct pipeline_key *key)
{
    const struct scene_shader *shader = stage->shader;
    struct variant wanted = {
        {shader->name, .source = shader->source, .key = *key, .id = runner->variants.count},
        shader};
    wanted.request.source.stage = stage->stage;
    wanted.request.source.any_stage = false;
    wanted.request.source.entry_point = stage->entry_point;
    wanted.request.key.specializations = stage->specializations.items;
    wanted.request.key.specialization_count = stage->specializations.count;

    array_foreach (variant, &runner->variants) {
        if (variant->shader == shader && same_requests(&variant->request, &wanted.request))
            return variant;
    }
    if (!load_variant(runner, &wanted))
        return NULL;
    array_push(&runner->arena, &runner->variants, wanted);
    return array_last(&runner->variants);
}

bool runner_prepare(struct runner *runner, const struct pipeline *pipeline,
                    const struct pipeline_stage *stage, const struct pipeline_key *key,
                    struct prepared_stage *prepared)
{
    const struct variant *variant = find_variant(runner, stage, key);
    if (!variant)
        return false;
    *prepared =
        (struct prepared_stage){*variant->loaded.kernel, variant->loaded.code, &stage->interface};
    if (variant->request.program &&
        !runner_complete_interface(&runner->command_arena, runner->device, variant->request.program,
                                   pipeline, prepared, runner->error))
        return fail_in(runner->error, "%s", stage->shader->source.path);
    return device_reserve_scratch(runner->device, &prepared->kernel, runner->error);
}
