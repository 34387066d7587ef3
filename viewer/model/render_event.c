/* The images of a launch or a frame, in both versions. */
#include "viewer/model/renderer.h"

enum {
    MAX_KEPT_BYTES = 256 << 20,
    LOOK_BACK = 24, /* launches that are kept on the way to one that lies behind the replay */
};

static struct survey *find_kept(const struct version *version, struct event_id event,
                                bool is_accurate, bool has_heat)
{
    for (size_t i = 0; i < KEPT_SURVEYS && version->surveys[i]; i++) {
        struct survey *survey = version->surveys[i];
        if (events_equal(survey->event, event) && survey->is_accurate >= is_accurate &&
            survey->has_heat >= has_heat)
            return survey;
    }
    return NULL;
}

static uint64_t survey_bytes(const struct survey *survey)
{
    const struct image *map = &survey->maps->image;

    return survey->inspection.bytes +
           (uint64_t)map->width * map->height * HEAT_KIND_COUNT * (sizeof(float) + IMAGE_CHANNELS);
}

static void keep(struct version *version, struct survey *survey)
{
    struct survey **kept = version->surveys;
    uint64_t bytes = 0;

    answer_free(kept[KEPT_SURVEYS - 1]);
    memmove((void *)(kept + 1), (void *)kept, (KEPT_SURVEYS - 1) * sizeof(struct survey *));
    kept[0] = answer_share(survey);
    for (size_t i = 1; i < KEPT_SURVEYS && kept[i]; i++) {
        bytes += survey_bytes(kept[i]);
        if (bytes > MAX_KEPT_BYTES) {
            answer_free(kept[i]);
            kept[i] = NULL;
        }
    }
}

static struct event_id event_of(const struct renderer *renderer, enum side side,
                                struct event_id event)
{
    if (side == SIDE_ACTUAL || event.frame)
        return event;
    return (struct event_id){partner_launch(renderer->request->partners, event.launch)};
}

static bool wants_heat(const struct renderer *renderer, enum side side)
{
    return side == SIDE_ACTUAL &&
           (renderer->request->wants_survey || !version_is_capture(renderer->versions->sides));
}

/* A frame's heat maps have the size of its draft. */
static struct survey_plan plan_survey(struct renderer *renderer, enum side side,
                                      struct event_id event, bool is_accurate)
{
    const struct survey *draft = renderer->surveys[side];
    const struct image_resource *frame =
        draft && event.frame ? inspection_resource(&draft->inspection, 0) : NULL;
    struct survey_plan plan = {event, event.frame ? 0 : event.launch,
                               .report = renderer_report_progress, renderer};

    if (is_accurate && wants_heat(renderer, side)) {
        plan.width = frame ? frame->image.width : 1;
        plan.height = frame ? frame->image.height : 1;
    }
    plan.lists = side == SIDE_ACTUAL && !version_is_capture(renderer->versions->sides) &&
                 (is_accurate || !renderer->versions->outline);
    return plan;
}

/* NULL if the version has no such event. */
static struct survey *survey_event(struct renderer *renderer, enum side side,
                                   struct event_id chosen, bool is_accurate)
{
    struct playback playback = renderer_playback(renderer, side, is_accurate);
    struct version *version = playback.version;
    const struct event_id event = event_of(renderer, side, chosen);
    const struct survey_plan plan = plan_survey(renderer, side, event, is_accurate);
    struct survey *survey = answer_share(find_kept(version, event, is_accurate, plan.width));

    if (survey || event_is_result(event))
        return survey;
    survey = survey_run(renderer->request, &playback, &plan);
    playback_end(&playback);
    if (version_is_capture(version) && survey->was_reached && !survey->answer.error.status)
        keep(version, survey);
    return survey;
}

/* Whoever steps back once is likely to do so again, and the replay passes those launches anyway. */
static void look_back(struct renderer *renderer, enum side side)
{
    const struct version *version = &renderer->versions->sides[side];
    const struct event_id chosen = renderer->request->selection.event;
    const struct event_id event = event_of(renderer, side, chosen);

    if (!event_is_launch(event) || !version->surveys[0] ||
        version->cursors[0].launches < event.launch || find_kept(version, event, false, false))
        return;
    const uint32_t count =
        MIN(LOOK_BACK, MAX_KEPT_BYTES / 2 / MAX(survey_bytes(version->surveys[0]), 1));
    for (uint32_t launch = chosen.launch - MIN(count, chosen.launch - 1);
         launch < chosen.launch && !*worker_cancel_flag(renderer->worker); launch++)
        answer_free(survey_event(renderer, side, (struct event_id){launch}, false));
}

static bool survey_both(struct renderer *renderer, bool is_accurate)
{
    const struct event_id event = renderer->request->selection.event;
    bool ran = true;

    for (enum side side = renderer->versions->are_same; side < SIDE_COUNT; side++) {
        if (!is_accurate)
            look_back(renderer, side);
        ran &=
            renderer_keep_survey(renderer, side, survey_event(renderer, side, event, is_accurate));
    }
    renderer->rendering->has_pictures = renderer->surveys[SIDE_ACTUAL]->was_reached;
    renderer_describe(renderer, renderer->rendering);
    return ran;
}

/* The fast engine sees only targets, so a draft of anything else would be of the wrong image. */
static bool is_draft_useful(const struct renderer *renderer)
{
    const struct survey *survey = renderer->surveys[SIDE_ACTUAL];

    return survey->is_accurate || (survey->inspection.resources.count &&
                                   renderer->request->selection.slot < FIRST_STORED_SLOT);
}

bool render_event(struct renderer *renderer)
{
    renderer->rendering->are_same = renderer->versions->are_same;
    const bool has_draft = survey_both(renderer, false) && is_draft_useful(renderer);

    if (*worker_cancel_flag(renderer->worker) ||
        (has_draft && renderer_is_moving(renderer) && !renderer->request->wants_survey))
        return has_draft;
    if (has_draft)
        renderer_publish(renderer, 0, true);
    return survey_both(renderer, true);
}

static bool are_alike(const struct image_resource *a, const struct image_resource *b)
{
    return a->image.width == b->image.width && a->image.height == b->image.height &&
           a->levels == b->levels && a->image.layers == b->image.layers &&
           format_is_block(a->image.format) == format_is_block(b->image.format);
}

/* Two compilers may use textures in different orders. */
static const struct image_resource *find_counterpart(const struct survey *reference,
                                                     const struct image_resource *actual)
{
    const struct image_resource *found = NULL;

    array_foreach (entry, &reference->inspection.resources) {
        const struct image_resource *resource = *entry;
        const bool may_move = MIN(resource->slot, actual->slot) >= FIRST_TEXTURE_SLOT;
        if (are_alike(resource, actual) && (resource->slot == actual->slot || (may_move && !found)))
            found = resource;
    }
    return found;
}

void take_event_pictures(struct rendering *rendering)
{
    const struct survey *reference = rendering->surveys[SIDE_REFERENCE];
    const struct image_resource *actual = inspection_resource(
        &rendering->surveys[SIDE_ACTUAL]->inspection, rendering->selection.slot);

    if (!actual)
        return;
    const struct subresource part = resource_part(actual, &rendering->selection);
    rendering->width = part.width;
    rendering->height = rendering->rows_drawn = part.height;
    rendering->resources[SIDE_ACTUAL] = actual;
    rendering->resources[SIDE_REFERENCE] = reference ? find_counterpart(reference, actual) : NULL;
    rendering->lacks_reference = !rendering->are_same && !rendering->resources[SIDE_REFERENCE];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (rendering->resources[side])
            rendering->pictures[side] =
                resource_picture(&rendering->answer.arena, rendering->resources[side], part);
    }
}
