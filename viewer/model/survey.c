#include "viewer/model/survey.h"

#include "sim/core/stage_registers.h"

struct surveyor {
    struct playback *playback;
    const struct survey_plan *plan;
    struct survey *survey;
    struct observer observer;

    struct heat_gauge *gauge;
    bool gauges_launch, gauges_waves;
    struct bindings *bindings; /* during the inspected launch */

    struct launch_hook collector;
    ARRAY(const char *) names;
};

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct surveyor *surveyor = context;

    (void)cycle;
    surveyor->gauges_waves = surveyor->gauges_launch && workload->shader->stage == HW_PS;
}

static void wave_start(void *context, const struct wave_event *event)
{
    const struct surveyor *surveyor = context;

    if (surveyor->gauges_waves)
        heat_start_wave(surveyor->gauge, event->wave);
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct surveyor *surveyor = context;

    if (op->valid && surveyor->gauges_waves)
        heat_count_op(surveyor->gauge, event->wave, op);
    if (op->valid && surveyor->bindings)
        bindings_note_op(surveyor->bindings, event->wave, op);
}

static void wave_end(void *context, const struct wave_event *event)
{
    const struct surveyor *surveyor = context;

    if (surveyor->gauges_waves)
        heat_end_wave(surveyor->gauge, event);
}

static void note_progress(void *context, const struct progress *progress)
{
    const struct survey_plan *plan = ((const struct surveyor *)context)->plan;

    if (plan->report)
        plan->report(plan->context,
                     (float)progress->streams_started / (float)MAX(progress->stream_count, 1));
}

static const struct version_shader *main_shader(const struct surveyor *surveyor,
                                                const struct moment *moment)
{
    const struct ring_launch *launch = moment->launch;

    return version_shader_at(surveyor->playback->version,
                             stage_decode(&moment->gpu->options.target, launch->registers,
                                          launch->is_draw ? HW_PS : HW_CS)
                                 .entry);
}

/* A frame counts those of its draws that have its size, unlike a shadow map's. */
static void choose_gauge(struct surveyor *surveyor, const struct moment *moment)
{
    const struct survey_plan *plan = surveyor->plan;
    const struct ring_launch *launch = moment->launch;
    const bool is_alone = event_is_launch(plan->event);
    struct draw_targets targets;
    struct error told_by_the_draw;

    if (!plan->width || !launch->is_draw || moment->launches < plan->event.launch ||
        (is_alone && moment->launches > plan->event.launch) ||
        !draw_find_targets(moment->gpu, launch->registers, &launch->draw, &targets,
                           &told_by_the_draw) ||
        !targets.count)
        return;
    const struct version_shader *shader = main_shader(surveyor, moment);
    const struct target_image *target = targets.items;
    surveyor->gauges_launch =
        is_alone || (shader ? shader->covers_picture
                            : target->width == plan->width && target->height == plan->height);
    if (surveyor->gauges_launch && !surveyor->gauge)
        surveyor->gauge = heat_gauge_create(&surveyor->survey->answer.arena,
                                            &surveyor->playback->arena, surveyor->survey->maps,
                                            moment->gpu, is_alone ? target->width : plan->width,
                                            is_alone ? target->height : plan->height);
}

static const struct observer *before_launch(void *context, const struct moment *moment)
{
    struct surveyor *surveyor = context;
    struct playback *playback = surveyor->playback;

    if (!playback->is_accurate)
        return NULL;
    surveyor->gauges_launch = false;
    choose_gauge(surveyor, moment);
    surveyor->bindings = moment->launches == surveyor->plan->inspected
                             ? bindings_create(&playback->arena, playback->version)
                             : NULL;
    surveyor->observer.before_op = surveyor->bindings || surveyor->gauges_launch ? before_op : NULL;
    return &surveyor->observer;
}

static void after_launch(void *context, const struct moment *moment)
{
    struct surveyor *surveyor = context;
    struct playback *playback = surveyor->playback;
    struct survey *survey = surveyor->survey;

    if (surveyor->plan->lists) {
        const struct version_shader *shader = main_shader(surveyor, moment);
        surveyor->collector.run(surveyor->collector.context, moment->gpu, moment->launch);
        array_push(&playback->arena, &surveyor->names, shader ? shader->name : NULL);
    }
    if (moment->launches != surveyor->plan->inspected)
        return;
    survey->inspection =
        inspect_launch(&survey->answer.arena, playback->version, moment, surveyor->bindings);
    survey->last_launch = moment->launches;
    survey->was_reached = true;
}

static void at_frame(void *context, const struct moment *moment, const struct target_image *frame)
{
    struct survey *survey = ((struct surveyor *)context)->survey;

    if (moment->frames != survey->event.frame)
        return;
    survey->inspection = inspect_frame(&survey->answer.arena, moment->gpu, frame);
    survey->last_launch = moment->launches;
    survey->was_reached = true;
}

struct survey *survey_run(const struct request *request, struct playback *playback,
                          const struct survey_plan *plan)
{
    struct survey *survey = answer_create(sizeof *survey, request);
    struct surveyor surveyor = {playback,
                                plan,
                                survey,
                                {&surveyor, launch_start, .wave_start = wave_start,
                                 .wave_end = wave_end, .progress = note_progress},
                                .collector = launches_collect(&playback->arena)};
    struct error error;

    survey->event = plan->event;
    survey->is_accurate = playback->is_accurate;
    survey->has_heat = playback->is_accurate && plan->width;
    playback->visitor = (struct visitor){&surveyor, before_launch, after_launch, at_frame};
    playback->first_launch =
        plan->event.frame && !survey->has_heat ? UINT32_MAX : plan->event.launch;
    playback->last = plan->lists ? (struct event_id){0} : plan->event;
    if (!playback_run(playback, &error))
        survey->answer.error = error;
    if (surveyor.gauge)
        heat_finish(surveyor.gauge);
    if (plan->lists && playback->moment.gpu) {
        survey->outline = outline_of_run(request, playback->moment.gpu, surveyor.collector.context,
                                         surveyor.names.items);
        survey->answer.parts[0] = &survey->outline->answer;
        if (event_is_launch(plan->event) && playback->moment.launches > plan->event.launch) {
            survey->outline->answer.error = survey->answer.error; /* it is a later launch's */
            survey->answer.error = (struct error){0};
        }
    }
    return survey;
}
