/* The service behind the pictures. The fast engine draws first. At rest the accurate engine's
 * pictures then replace that draft, since only they show what depends on timing and caches. */
#include "tools/diff/compare.h"
#include "util/clock.h"
#include "viewer/model/renderer.h"

enum { LEAST_GAIN = 4 };

static const char *copy_string(struct arena *arena, const char *string)
{
    return string ? arena_strdup(arena, string) : NULL;
}

void renderer_describe(const struct renderer *renderer, struct rendering *rendering)
{
    const struct versions *versions = renderer->versions;
    const struct settings *settings = &versions->sides[SIDE_ACTUAL].settings;
    struct arena *arena = &rendering->answer.arena;
    struct description *description = &rendering->description;

    *description = (struct description){
        settings_target(settings)->name, copy_string(arena, settings->injected_bug),
        versions->disabled_passes, .is_capture = version_is_capture(versions->sides)};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct version *version = &versions->sides[side];
        description->is_animated |= version->is_animated;
        array_foreach (path, &version->job->input.other_files)
            array_push(arena, &description->sources, arena_strdup(arena, *path));
    }
}

bool renderer_is_moving(const struct renderer *renderer)
{
    return renderer->request->is_playing && renderer->rendering->description.is_animated;
}

struct playback renderer_playback(const struct renderer *renderer, enum side side, bool is_accurate)
{
    return (struct playback){&renderer->versions->sides[side], renderer->request->options,
                             is_accurate, worker_cancel_flag(renderer->worker)};
}

bool renderer_keep_survey(struct renderer *renderer, enum side side, struct survey *survey)
{
    struct versions *versions = renderer->versions;

    answer_free(renderer->surveys[side]);
    renderer->surveys[side] = survey;
    if (survey && survey->outline && !*worker_cancel_flag(renderer->worker)) {
        answer_free(versions->outline);
        versions->outline = answer_share(survey->outline);
    }
    if (!survey || !survey->answer.error.status)
        return true;
    *renderer->error = survey->answer.error;
    return false;
}

/* By the texels, since what a screen shows has no alpha and only 8 bits. */
static void compare(struct rendering *rendering)
{
    const struct job_output reference = picture_output(&rendering->pictures[SIDE_REFERENCE]);
    const struct job_output actual = picture_output(&rendering->pictures[SIDE_ACTUAL]);
    struct arena *arena = &rendering->answer.arena;
    const struct image distance = outputs_distance(arena, &reference, &actual);
    const struct image none = image_create(arena, distance.width, distance.height);

    rendering->comparison = image_compare(&distance, &none, 0);
    rendering->gain = MAX(UINT8_MAX / MAX(rendering->comparison.largest, 1), LEAST_GAIN);
    rendering->difference = image_subtract(arena, &distance, &none, rendering->gain);
}

/* The result's pictures have been painted plainly as their bands came. */
static void finish_pictures(struct rendering *rendering)
{
    const struct selection *selection = &rendering->selection;
    struct picture *pictures = rendering->pictures;

    if (!event_is_result(selection->event))
        take_event_pictures(rendering);
    const bool is_lone = !pictures[SIDE_REFERENCE].texels || !pictures[SIDE_ACTUAL].texels;
    if (!event_is_result(selection->event) || selection->channels || selection->toggles_range)
        rendering->range = pictures_paint(pictures + is_lone, SIDE_COUNT - is_lone, selection);
    if (is_lone)
        pictures[SIDE_REFERENCE] = pictures[SIDE_ACTUAL];
    else
        compare(rendering);
}

static void attach_facts(const struct renderer *renderer, struct rendering *rendering)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        rendering->surveys[side] = answer_hold(&rendering->answer, renderer->surveys[side]);
    rendering->outline = answer_hold(&rendering->answer, renderer->versions->outline);
    if (rendering->has_pictures)
        finish_pictures(rendering);
}

void renderer_publish(struct renderer *renderer, float progress, bool with_pictures)
{
    struct rendering *copy = answer_create(sizeof *copy, renderer->request);
    struct arena *arena = &copy->answer.arena;

    if (with_pictures) {
        const struct answer answer = copy->answer;
        *copy = *renderer->rendering;
        copy->answer = answer;
        copy->stage_text = copy_string(arena, copy->stage_text);
        copy->shader_name = copy_string(arena, copy->shader_name);
        for (enum side side = 0; side < SIDE_COUNT; side++)
            copy->pictures[side] = picture_copy(arena, copy->pictures[side]);
    }
    attach_facts(renderer, copy);
    renderer_describe(renderer, copy);
    copy->progress = progress;
    worker_publish(renderer->worker, &copy->answer);
    renderer->last_answer_time = clock_seconds();
}

bool renderer_answer_is_due(const struct renderer *renderer)
{
    return clock_seconds() - renderer->last_answer_time > SECONDS_BETWEEN_ANSWERS;
}

void renderer_report_progress(void *renderer, float fraction)
{
    if (renderer_answer_is_due(renderer))
        renderer_publish(renderer, fraction, false);
}

/* Nothing can be chosen in a capture until its launches are known. */
static bool render(struct renderer *renderer)
{
    const struct request *request = renderer->request;
    const struct version *actual = &renderer->versions->sides[SIDE_ACTUAL];
    const bool is_result = event_is_result(request->selection.event);

    renderer_describe(renderer, renderer->rendering);
    if (version_is_capture(actual))
        return !request->partners.launches || is_result || render_event(renderer);
    if (!actual->shaders.count)
        renderer_publish(renderer, 0, false);
    return is_result ? render_result(renderer) : render_event(renderer);
}

void render_serve(struct worker *worker, const struct request *request)
{
    struct rendering *rendering = answer_create(sizeof *rendering, request);
    struct error error;
    struct renderer renderer = {worker,    request,         worker_versions(worker),
                                rendering, .error = &error, .last_answer_time = clock_seconds()};

    rendering->time = request->options.time;
    rendering->selection = request->selection;
    if (!versions_open(renderer.versions, request, &error) || !render(&renderer)) {
        rendering->answer.error = error;
        rendering->has_pictures &= !event_is_result(request->selection.event);
    }
    rendering->has_pictures &= !*worker_cancel_flag(worker);
    attach_facts(&renderer, rendering);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        answer_free(renderer.surveys[side]);
    rendering->answer.is_final = true;
    worker_publish(worker, &rendering->answer);
}

const struct heat_map *rendering_heat(const struct rendering *rendering, enum heat_kind kind)
{
    const struct survey *survey = rendering->surveys[SIDE_ACTUAL];
    const struct heat_map *map = survey ? &survey->maps[kind] : NULL;

    return map && map->values && map->image.width == rendering->width &&
                   map->image.height == rendering->height
               ? map
               : NULL;
}

void rendering_spots(const struct rendering *rendering, uint32_t x, uint32_t y,
                     struct spot spots[SIDE_COUNT])
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct image_resource *resource = rendering->resources[side];
        spots[side] = (struct spot){0};
        if (!resource || x >= rendering->width || y >= rendering->height)
            continue;
        spots[side] = resource_spot(resource, resource_part(resource, &rendering->selection), x, y);
        spots[side].last_launch = rendering->surveys[side]->last_launch;
        spots[side].frame = rendering->selection.event.frame;
        spots[side].is_read = spots[side].frame;
    }
}
