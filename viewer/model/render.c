/* The service behind the pictures. The fast engine draws first. At rest the accurate engine's
 * pictures then replace that draft, since only they show what depends on timing and caches. */
#include "viewer/model/render.h"

#include "driver/scene/scene.h"
#include "tools/diff/compare.h"
#include "util/clock.h"

enum {
    BAND_ROWS = 32,
    MAX_SCENE_BANDS = 6, /* each repeats whatever the scene does besides shading its picture */
    LEAST_GAIN = 4,
};

#define SECONDS_BETWEEN_ANSWERS 0.15

struct renderer {
    struct worker *worker;
    const struct request *request;
    struct versions *versions;
    struct rendering *rendering; /* the final answer, as it grows */
    struct error *error;
    bool is_staged; /* the actual picture is that of an earlier stage */
    double last_answer_time;
};

static const char *copy_string(struct arena *arena, const char *string)
{
    return string ? arena_strdup(arena, string) : NULL;
}

static void list_sources(struct arena *arena, const struct scene *scene,
                         struct description *description)
{
    array_foreach (pipeline, &scene->pipelines) {
        for (enum stage stage = 0; stage <= STAGE_FRAGMENT; stage++) {
            const struct scene_shader *shader = (*pipeline)->stages[stage].shader;
            if (shader && shader->source.path)
                array_push(arena, &description->sources, arena_strdup(arena, shader->source.path));
        }
    }
}

static void describe(const struct versions *versions, struct rendering *rendering)
{
    const struct settings *settings = &versions->sides[SIDE_ACTUAL].settings;
    struct arena *arena = &rendering->answer.arena;
    struct description *description = &rendering->description;

    *description =
        (struct description){settings_target(settings)->name,
                             copy_string(arena, settings->injected_bug), versions->disabled_passes};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct version *version = &versions->sides[side];
        description->is_animated |= version->is_animated;
        if (version->job->scene)
            list_sources(arena, version->job->scene, description);
    }
}

static struct job_output as_output(const struct picture *picture)
{
    return (struct job_output){
        .bytes = {picture->texels}, picture->image.width, picture->image.height, &picture->type};
}

/* By the texels, since what a screen shows has no alpha and only 8 bits. */
static void compare(struct rendering *rendering)
{
    const struct job_output reference = as_output(&rendering->pictures[SIDE_REFERENCE]);
    const struct job_output actual = as_output(&rendering->pictures[SIDE_ACTUAL]);
    struct arena *arena = &rendering->answer.arena;

    if (rendering->are_same || !actual.bytes.data) {
        rendering->pictures[SIDE_REFERENCE] = rendering->pictures[SIDE_ACTUAL];
        return;
    }
    const struct image distance = outputs_distance(arena, &reference, &actual);
    const struct image none = image_create(arena, distance.width, distance.height);
    rendering->comparison = image_compare(&distance, &none, 0);
    rendering->gain = MAX(UINT8_MAX / MAX(rendering->comparison.largest, 1), LEAST_GAIN);
    rendering->difference = image_subtract(arena, &distance, &none, rendering->gain);
}

static struct picture copy_picture(struct arena *arena, struct picture picture)
{
    const size_t count = (size_t)picture.image.width * picture.image.height;

    if (count) {
        picture.image.pixels = arena_copy(arena, picture.image.pixels, count * IMAGE_CHANNELS);
        picture.texels = arena_copy(arena, picture.texels, count * picture.type.size);
    }
    return picture;
}

/* Publishes how far the work has come, and a copy of the pictures if they are news. */
static void publish_progress(struct renderer *renderer, float progress, bool with_pictures)
{
    struct rendering *copy = answer_create(sizeof *copy, renderer->request);
    const struct answer answer = copy->answer;
    struct arena *arena = &copy->answer.arena;

    if (with_pictures) {
        *copy = *renderer->rendering;
        copy->answer = answer;
        copy->has_survey = false;
        copy->stage_text = copy_string(arena, copy->stage_text);
        copy->shader_name = copy_string(arena, copy->shader_name);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            copy->pictures[side] = copy_picture(arena, copy->pictures[side]);
        compare(copy);
    }
    describe(renderer->versions, copy);
    copy->progress = progress;
    worker_publish(renderer->worker, &copy->answer);
    renderer->last_answer_time = clock_seconds();
}

static bool answer_is_due(const struct renderer *renderer)
{
    return clock_seconds() - renderer->last_answer_time > SECONDS_BETWEEN_ANSWERS;
}

/* Takes the band's rows from a run's picture, if it has one. */
static void keep_band(struct rendering *rendering, enum side side, const struct job_output *output,
                      struct rectangle band)
{
    struct picture *picture = &rendering->pictures[side];
    struct arena *arena = &rendering->answer.arena;

    if (!output || !rendering->width)
        return;
    const size_t row_bytes = (size_t)output->width * output->type->size;
    if (!picture->texels) {
        *picture = (struct picture){image_create(arena, output->width, output->height),
                                    arena_alloc(arena, row_bytes * output->height),
                                    {.size = output->type->size}};
        memcpy(picture->type.channels, output->type->channels, sizeof picture->type.channels);
    }
    struct job_output rows = *output;
    rows.bytes.data += band.top * row_bytes;
    rows.height = band.bottom - band.top;
    memcpy(picture->texels + band.top * row_bytes, rows.bytes.data, rows.height * row_bytes);
    job_output_pixels(&rows, image_pixel(&picture->image, 0, band.top));
}

static struct version_run plan_run(const struct renderer *renderer, enum side side,
                                   struct rectangle band)
{
    struct version_run run = {&renderer->versions->sides[side], renderer->request->options,
                              .cancel = worker_cancel_flag(renderer->worker)};
    run.options.region = band;
    return run;
}

static bool draw_band(struct renderer *renderer, enum side side, struct rectangle band,
                      bool is_accurate)
{
    struct version_run run = plan_run(renderer, side, band);
    run.is_accurate = is_accurate;
    const bool drawn = version_run(&run, renderer->error);

    if (drawn)
        keep_band(renderer->rendering, side, run.job.result.picture, band);
    version_run_end(&run);
    return drawn;
}

static bool draw_staged_band(struct renderer *renderer, struct rectangle band, bool is_accurate)
{
    struct diff_walk walk = *renderer->versions->walk;
    struct arena arena = {0};
    struct diff_run run;

    walk.subject.options = plan_run(renderer, SIDE_ACTUAL, band).options;
    walk.subject.settings.gpu.fast = !is_accurate;
    const bool drawn =
        diff_run_stage(&arena, &walk, renderer->rendering->stage, &run, renderer->error) &&
        (!run.fault || fail(renderer->error, STATUS_FAULT, "%s", run.fault));
    if (drawn)
        keep_band(renderer->rendering, SIDE_ACTUAL, run.result.picture, band);
    arena_free(&arena);
    return drawn;
}

static uint32_t band_rows(const struct renderer *renderer)
{
    const uint32_t height = MAX(renderer->rendering->height, 1);

    if (renderer->versions->is_quick && !renderer->is_staged)
        return height;
    if (!renderer->versions->sides[SIDE_ACTUAL].job->scene)
        return BAND_ROWS;
    return align_up(divide_up(height, MAX_SCENE_BANDS), BAND_ROWS);
}

static bool draw_bands(struct renderer *renderer, bool draws_actual)
{
    struct rendering *rendering = renderer->rendering;
    const uint32_t rows = band_rows(renderer);
    const double start = clock_seconds();

    do {
        const uint32_t bottom = MIN(rendering->rows_drawn + rows, rendering->height);
        const struct rectangle band = {0, (int32_t)rendering->rows_drawn, (int32_t)rendering->width,
                                       (int32_t)bottom};
        if (!rendering->are_same && !draw_band(renderer, SIDE_REFERENCE, band, false))
            return false;
        if (draws_actual && !(renderer->is_staged ? draw_staged_band(renderer, band, false)
                                                  : draw_band(renderer, SIDE_ACTUAL, band, false)))
            return false;
        rendering->rows_drawn = bottom;
        if (bottom < rendering->height && answer_is_due(renderer))
            publish_progress(renderer, (float)bottom / (float)rendering->height, draws_actual);
    } while (rendering->rows_drawn < rendering->height);
    if (!renderer->is_staged)
        renderer->versions->is_quick = clock_seconds() - start < 2 * SECONDS_BETWEEN_ANSWERS;
    return true;
}

static void report_survey_progress(void *context, float fraction)
{
    if (answer_is_due(context))
        publish_progress(context, fraction, false);
}

static bool draw_surveyed(struct renderer *renderer, struct rectangle whole)
{
    struct rendering *rendering = renderer->rendering;
    struct version_run run = plan_run(renderer, SIDE_ACTUAL, whole);
    const bool drawn = survey_run(&rendering->answer.arena, &run,
                                  (struct survey_progress){report_survey_progress, renderer},
                                  &rendering->survey, renderer->error);

    rendering->has_survey = true;
    if (drawn)
        keep_band(rendering, SIDE_ACTUAL, run.job.result.picture, whole);
    version_run_end(&run);
    return drawn;
}

/* The whole frame is one run, since bands would start with cold caches. */
static bool draw_accurately(struct renderer *renderer, bool draws_reference)
{
    struct rendering *rendering = renderer->rendering;
    const struct rectangle whole = {0, 0, (int32_t)rendering->width, (int32_t)rendering->height};

    if (!renderer->is_staged && !draw_surveyed(renderer, whole))
        return false;
    if (renderer->is_staged &&
        renderer->versions->walk->stages.items[rendering->stage].is_machine &&
        !draw_staged_band(renderer, whole, true))
        return false;
    return !draws_reference || draw_band(renderer, SIDE_REFERENCE, whole, true);
}

static bool open_walk(struct renderer *renderer)
{
    struct versions *versions = renderer->versions;
    struct version *actual = &versions->sides[SIDE_ACTUAL];
    struct diff_subject subject = {actual->job, renderer->request->options, actual->settings};

    subject.settings.gpu.fast = true;
    subject.settings.gpu.cancel = worker_cancel_flag(renderer->worker);
    if (!versions->walk)
        versions->walk = diff_walk_open(&actual->arena, &subject, renderer->error);
    return versions->walk;
}

static bool choose_stage(struct renderer *renderer)
{
    const struct diff_walk *walk = renderer->versions->walk;
    struct rendering *rendering = renderer->rendering;
    struct arena *arena = &rendering->answer.arena;

    if (!walk || !walk->stages.count)
        return true;
    const uint32_t last = walk->stages.count - 1;
    rendering->stage_count = walk->stages.count;
    rendering->stage = last - MIN(renderer->request->stages_back, last);
    renderer->is_staged = rendering->stage != last;
    if (!renderer->is_staged)
        return true;
    rendering->pass = walk->stages.items[rendering->stage].pass;
    rendering->shader_name = arena_strdup(arena, walk->stages.items[rendering->stage].shader_name);
    rendering->stage_text = diff_stage_text(arena, walk, rendering->stage, renderer->error);
    return rendering->stage_text;
}

static bool is_moving(const struct renderer *renderer)
{
    return renderer->request->is_playing && renderer->rendering->description.is_animated;
}

/* Listing the stages costs a compilation, so it waits until there is a picture to look at. */
static bool count_stages(struct renderer *renderer)
{
    if (renderer->versions->walk || is_moving(renderer))
        return true;
    publish_progress(renderer, 1, true);
    return open_walk(renderer) && choose_stage(renderer);
}

static bool render(struct renderer *renderer)
{
    const struct request *request = renderer->request;
    const struct version *actual = &renderer->versions->sides[SIDE_ACTUAL];
    struct rendering *rendering = renderer->rendering;

    describe(renderer->versions, rendering);
    if (!actual->shaders.count)
        publish_progress(renderer, 0, false);
    if ((request->stages_back && !open_walk(renderer)) || !choose_stage(renderer))
        return false;
    rendering->has_pictures = true;
    rendering->are_same = renderer->versions->are_same && !renderer->is_staged;
    rendering->width = actual->width;
    rendering->height = actual->height;

    /* In motion, a draft would flicker against a picture that depends on timing. */
    const bool surveys = !renderer->is_staged && request->wants_survey;
    const bool drafts = !surveys || (!is_moving(renderer) && actual->height);
    const bool has_draft = drafts && draw_bands(renderer, true);
    describe(renderer->versions, rendering);
    const bool is_accurate = surveys || !is_moving(renderer);
    /* A draft that faults is given up, since the accurate engine may know the cause. */
    if (!has_draft && (!is_accurate || renderer->is_staged || !draw_bands(renderer, false)))
        return false;
    if (is_accurate && has_draft)
        publish_progress(renderer, 0, true);
    if (is_accurate && !draw_accurately(renderer, !rendering->are_same && !is_moving(renderer)))
        return false;
    describe(renderer->versions, rendering);
    return count_stages(renderer);
}

void render_serve(struct worker *worker, const struct request *request)
{
    struct rendering *rendering = answer_create(sizeof *rendering, request);
    struct error error;
    struct renderer renderer = {worker,    request, worker_versions(worker),
                                rendering, &error,  .last_answer_time = clock_seconds()};

    rendering->time = request->options.time;
    rendering->has_pictures =
        versions_open(renderer.versions, request, &error) && render(&renderer);
    if (rendering->has_pictures)
        compare(rendering);
    else
        rendering->answer.error = error;
    rendering->answer.is_final = true;
    worker_publish(worker, &rendering->answer);
}
