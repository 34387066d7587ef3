/* Opens the files of a recipe, and keeps their compiled shaders from one frame to the next. */
#include "viewer/model/version.h"

#include "driver/capture/replay.h"
#include "driver/frame.h"
#include "viewer/model/worker.h"

enum { MAX_OPTIONAL_PASSES = 64 };

const struct pass *optional_pass_at(uint32_t index)
{
    const struct pass *pass = NULL;

    for (uint32_t i = 0, seen = 0; index < MAX_OPTIONAL_PASSES && (pass = pass_at(i)); i++) {
        const bool is_repeat = pass_find(pass->name) != pass;
        if (!is_repeat && !(pass->flags & PASS_REQUIRED) && seen++ == index)
            break;
    }
    return pass;
}

/* Turns -O0 into a list of passes, and toggles some. Returns a bit for each pass that is off. */
static uint64_t toggle_passes(struct settings *settings, uint64_t toggled)
{
    uint64_t disabled = 0;
    const struct pass *pass;

    for (uint32_t index = 0; (pass = optional_pass_at(index)); index++) {
        bool is_off = settings->unoptimized;
        for (uint32_t i = settings->disabled_count; i-- > 0;) {
            if (strcmp(settings->disabled_passes[i], pass->name) != 0)
                continue;
            settings->disabled_passes[i] = settings->disabled_passes[--settings->disabled_count];
            is_off = true;
        }
        if (is_off != get_bit(toggled, index) && settings->disabled_count < MAX_DISABLED_PASSES) {
            settings->disabled_passes[settings->disabled_count++] = pass->name;
            disabled |= UINT64_C(1) << index;
        }
    }
    settings->unoptimized = false;
    return disabled;
}

/* Machine code may get its push constants from the scene, and not from a kernel of its own. */
static bool passes_push_constants(const struct scene *scene)
{
    bool passes = false;

    array_foreach (pipeline, &scene->pipelines) {
        for (enum stage stage = 0; stage <= STAGE_FRAGMENT; stage++) {
            array_foreach (source, &(*pipeline)->stages[stage].interface.sgprs)
                passes |= source->data.kind == USER_PUSH_CONSTANT ||
                          source->data.kind == USER_PUSH_POINTER;
        }
    }
    return passes;
}

static bool open_version(struct version *version, const char *path, const struct request *request,
                         struct error *error)
{
    const struct job_options *options = &request->options;

    version->settings = request->recipe.settings;
    const struct job *job = job_open(&version->arena, path, options, &version->settings, error);
    version->job = job;
    version->is_animated = job && job->scene && passes_push_constants(job->scene);
    if (job && job->kind == JOB_FRAME) {
        version->width = options->width ? options->width : DEFAULT_FRAME_WIDTH;
        version->height = options->height ? options->height : DEFAULT_FRAME_HEIGHT;
    } else if (job && job->scene && job->scene->picture) {
        version->width = job->scene->picture->width;
        version->height = job->scene->picture->height;
    }
    return job;
}

static bool open_sides(struct versions *versions, const struct request *request,
                       struct error *error)
{
    const char *const *paths = request->recipe.paths;
    const struct version *reference = &versions->sides[SIDE_REFERENCE];
    const struct version *actual = &versions->sides[SIDE_ACTUAL];

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!open_version(&versions->sides[side], paths[side], request, error))
            return false;
    }
    if (version_is_capture(reference) != version_is_capture(actual))
        return fail(error, STATUS_BAD_INPUT, "a capture can be compared only with another capture");
    return (reference->width == actual->width && reference->height == actual->height) ||
           fail(error, STATUS_BAD_INPUT, "%s draws %ux%u pixels, but %s draws %ux%u",
                paths[SIDE_REFERENCE], reference->width, reference->height, paths[SIDE_ACTUAL],
                actual->width, actual->height);
}

bool differs_from_reference(const struct settings *settings)
{
    return settings->injected_bug || settings->disabled_count || settings->unoptimized ||
           settings->max_vgprs;
}

bool versions_open(struct versions *versions, const struct request *request, struct error *error)
{
    const struct recipe *recipe = &request->recipe;
    struct settings *reference = &versions->sides[SIDE_REFERENCE].settings;
    struct settings *actual = &versions->sides[SIDE_ACTUAL].settings;

    if (versions->revision == recipe->revision)
        return true;
    versions_close(versions);
    if (!open_sides(versions, request, error))
        return false;

    if (recipe->overrides_bug)
        actual->injected_bug = recipe->settings.injected_bug;
    versions->disabled_passes = toggle_passes(actual, recipe->toggled_passes);
    reference->injected_bug = NULL;
    reference->disabled_count = reference->max_vgprs = 0;
    reference->unoptimized = false;
    versions->are_same = recipe->paths[SIDE_REFERENCE] == recipe->paths[SIDE_ACTUAL] &&
                         (!differs_from_reference(actual) || version_is_capture(versions->sides));
    versions->revision = recipe->revision;
    return true;
}

void cursor_close(struct cursor *cursor)
{
    replay_destroy(cursor->replay);
    device_destroy(cursor->device);
    *cursor = (struct cursor){0};
}

static void close_version(struct version *version)
{
    for (size_t i = 0; i < COUNT_OF(version->cursors); i++)
        cursor_close(&version->cursors[i]);
    for (size_t i = 0; i < KEPT_SURVEYS; i++)
        answer_free(version->surveys[i]);
    arena_free(&version->arena);
}

void versions_close(struct versions *versions)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        close_version(&versions->sides[side]);
    answer_free(versions->outline);
    *versions = (struct versions){0};
}

static bool covers_picture(const struct version *version, const char *shader_name)
{
    if (!version->job->scene)
        return true;
    array_foreach (entry, &version->job->scene->pipelines) {
        const struct pipeline *pipeline = *entry;
        const struct scene_shader *shader = pipeline->stages[STAGE_FRAGMENT].shader;
        if (shader && strcmp(shader->name, shader_name) == 0 && pipeline->width == version->width &&
            pipeline->height == version->height)
            return true;
    }
    return false;
}

bool version_load_shader(struct version *version, struct device *device,
                         const struct job_shader *shader, struct loaded_shader *loaded,
                         struct error *error)
{
    struct job_shader wanted = *shader;

    while (version->shaders.count <= shader->id)
        array_push(&version->arena, &version->shaders, (struct version_shader){0});
    struct version_shader *kept = &version->shaders.items[shader->id];
    if (!wanted.program)
        wanted.program = kept->program;
    if (!job_load_shader(&version->arena, device, &wanted, loaded, error))
        return false;
    *kept = (struct version_shader){shader->name, loaded->program, loaded->code,
                                    covers_picture(version, shader->name)};
    version->is_animated |=
        loaded->kernel->push_constant_bytes > offsetof(struct frame_constants, time);
    return true;
}

const struct version_shader *version_shader_at(const struct version *version, uint64_t address)
{
    array_foreach (shader, &version->shaders) {
        if (shader->code && address - shader->code < shader->program->image_size)
            return shader;
    }
    return NULL;
}
