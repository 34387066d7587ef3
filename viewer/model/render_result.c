/* The picture that a job leaves: in bands if it is slow, and at any stage of compilation. */
#include "tools/diff/diff.h"
#include "util/clock.h"
#include "viewer/model/renderer.h"

enum {
    BAND_ROWS = 32,
    MAX_SCENE_BANDS = 6, /* each repeats whatever the scene does besides shading its picture */
};

/* Takes the band's rows from a run's picture, if it has one. A state's size is known only then. */
static bool keep_band(struct renderer *renderer, enum side side, const struct job_output *output,
                      struct rectangle band)
{
    struct rendering *rendering = renderer->rendering;
    struct picture *picture = &rendering->pictures[side];

    if (!output)
        return true;
    if (!rendering->width) {
        rendering->width = output->width;
        rendering->height = rendering->rows_drawn = output->height;
    }
    if (output->width != rendering->width || output->height != rendering->height)
        return fail(renderer->error, STATUS_BAD_INPUT,
                    "one file draws %ux%u pixels, and the other %ux%u", rendering->width,
                    rendering->height, output->width, output->height);
    if (!picture->texels)
        *picture =
            picture_create(&rendering->answer.arena, output->width, output->height, *output->type);

    const size_t row_bytes = (size_t)output->width * output->type->size;
    struct job_output rows = *output;
    rows.bytes.data += band.top * row_bytes;
    rows.height = band.bottom ? (uint32_t)(band.bottom - band.top) : output->height;
    memcpy(picture->texels + band.top * row_bytes, rows.bytes.data, rows.height * row_bytes);
    job_output_pixels(&rows, image_pixel(&picture->image, 0, band.top));
    return true;
}

/* The accurate engine surveys the actual version. A draft only lists its launches, once. */
static bool draw_band(struct renderer *renderer, enum side side, struct rectangle band,
                      bool is_accurate)
{
    const struct rendering *rendering = renderer->rendering;
    const struct outline *outline = renderer->versions->outline;
    const struct survey_plan plan = {.inspected = outline ? outline->launch_count : 0,
                                     rendering->width,
                                     rendering->height,
                                     true,
                                     renderer_report_progress,
                                     renderer};
    struct playback playback = renderer_playback(renderer, side, is_accurate);

    playback.options.region = band;
    const bool drawn =
        (side == SIDE_ACTUAL && (is_accurate || !outline)
             ? renderer_keep_survey(renderer, side, survey_run(renderer->request, &playback, &plan))
             : playback_run(&playback, renderer->error)) &&
        keep_band(renderer, side, playback.job.result.picture, band);
    playback_end(&playback);
    return drawn;
}

static bool draw_staged_band(struct renderer *renderer, struct rectangle band, bool is_accurate)
{
    struct diff_walk walk = *renderer->versions->walk;
    struct arena arena = {0};
    struct diff_run run;

    walk.subject.options = renderer->request->options;
    walk.subject.options.region = band;
    walk.subject.settings.gpu.fast = !is_accurate;
    const bool drawn =
        diff_run_stage(&arena, &walk, renderer->rendering->stage, &run, renderer->error) &&
        (!run.fault || fail(renderer->error, STATUS_FAULT, "%s", run.fault)) &&
        keep_band(renderer, SIDE_ACTUAL, run.result.picture, band);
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
        rendering->rows_drawn = MAX(rendering->rows_drawn, bottom);
        if (rendering->rows_drawn < rendering->height && renderer_answer_is_due(renderer))
            renderer_publish(renderer, (float)bottom / (float)rendering->height, draws_actual);
    } while (rendering->rows_drawn < rendering->height);
    if (!renderer->is_staged)
        renderer->versions->is_quick = clock_seconds() - start < 2 * SECONDS_BETWEEN_ANSWERS;
    return true;
}

/* The whole frame is one run, since bands would start with cold caches. */
static bool draw_accurately(struct renderer *renderer, bool draws_reference)
{
    struct rendering *rendering = renderer->rendering;
    const struct rectangle whole = {0, 0, (int32_t)rendering->width, (int32_t)rendering->height};

    if (!renderer->is_staged && !draw_band(renderer, SIDE_ACTUAL, whole, true))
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

/* Listing the stages costs a compilation, so it waits until there is a picture to look at. */
static bool count_stages(struct renderer *renderer)
{
    if (renderer->versions->walk || renderer_is_moving(renderer))
        return true;
    renderer_publish(renderer, 1, true);
    return open_walk(renderer) && choose_stage(renderer);
}

bool render_result(struct renderer *renderer)
{
    const struct request *request = renderer->request;
    const struct version *actual = &renderer->versions->sides[SIDE_ACTUAL];
    struct rendering *rendering = renderer->rendering;

    if ((request->stages_back && !open_walk(renderer)) || !choose_stage(renderer))
        return false;
    rendering->has_pictures = true;
    rendering->are_same = renderer->versions->are_same && !renderer->is_staged;
    rendering->width = actual->width;
    rendering->height = actual->height;

    /* In motion, a draft would flicker against a picture that depends on timing. */
    const bool may_draw = actual->height || actual->job->kind == JOB_STATE;
    const bool surveys = !renderer->is_staged && request->wants_survey;
    const bool drafts = !surveys || (!renderer_is_moving(renderer) && may_draw);
    const bool has_draft = drafts && draw_bands(renderer, true);
    renderer_describe(renderer, rendering);
    const bool is_accurate = surveys || !renderer_is_moving(renderer);
    /* A draft that faults is given up, since the accurate engine may know the cause. */
    if (!has_draft && (!is_accurate || renderer->is_staged || !draw_bands(renderer, false)))
        return false;
    if (is_accurate && has_draft)
        renderer_publish(renderer, 0, true);
    if (is_accurate &&
        !draw_accurately(renderer, !rendering->are_same && !renderer_is_moving(renderer)))
        return false;
    renderer_describe(renderer, rendering);
    return count_stages(renderer);
}
