/* Records a lane's waves in the accurate engine, in both versions. */
#include "viewer/model/history.h"

#include "driver/scene/scene.h"
#include "isa/program.h"
#include "sim/core/dispatch.h"
#include "sim/engine/accurate/observer.h"
#include "tools/diff/locate.h"
#include "viewer/model/version.h"

struct tracer {
    struct history *history;
    const struct focus *focus;
    struct version_run run;
    const atomic_bool *cancel; /* the worker's */
    atomic_bool stop;          /* the run's: set when cancelled, and when enough has been seen */
    const struct workload *workload;
    bool matches_items; /* nothing is drawn, so a pixel stands for the work-item of its place */
    struct lane_trace **recordings; /* by wave slot */
};

static bool lane_is_at_pixel(const struct tracer *tracer, const struct wave *wave, uint32_t lane)
{
    const struct focus *focus = tracer->focus;
    uint32_t id[3];

    if (tracer->matches_items)
        return dispatch_lane_item(tracer->workload, wave, lane, id) && id[0] == focus->x &&
               id[1] == focus->y;
    return lane_shades_pixel(wave, lane, focus->x, focus->y);
}

static int32_t focused_lane(const struct tracer *tracer, const struct wave *wave,
                            const struct version_shader *shader, uint32_t shader_id)
{
    const struct focus *focus = tracer->focus;

    if (focus->kind == FOCUS_FINDING)
        return shader_id == focus->shader && wave->number == focus->wave ? (int32_t)focus->lane
                                                                         : NO_LANE;
    if (!tracer->matches_items && shader && !shader->covers_picture)
        return NO_LANE;
    for (int32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (lane_is_at_pixel(tracer, wave, (uint32_t)lane))
            return lane;
    }
    return NO_LANE;
}

/* A kernel's program is the job's own, and not one of its shaders. */
static const struct program *wave_program(const struct tracer *tracer, const struct wave *wave)
{
    const struct version *version = tracer->run.version;
    const struct version_shader *shader = version_shader_at(version, wave->group->shader->entry);

    return shader ? shader->program : version->job->input.program;
}

static void read_source(struct arena *arena, const struct program *program,
                        struct lane_trace *trace)
{
    struct error unreadable;

    if (!program || !program->source_path || !program->lines.count)
        return;
    trace->source_path = arena_strdup(arena, program->source_path);
    trace->source = file_read_text(arena, program->source_path, &unreadable);
}

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct tracer *tracer = context;

    (void)cycle;
    tracer->workload = workload;
    if (!tracer->recordings)
        tracer->recordings = arena_array(&tracer->run.arena, struct lane_trace *,
                                         gpu_wave_slots(tracer->run.job.device->gpu));
}

static void wave_start(void *context, const struct wave_event *event)
{
    struct tracer *tracer = context;
    struct history *history = tracer->history;
    struct arena *arena = &history->answer.arena;
    const struct wave *wave = event->wave;
    const struct version *version = tracer->run.version;
    const struct version_shader *shader = version_shader_at(version, wave->group->shader->entry);
    const uint32_t shader_id = shader ? shader - version->shaders.items : 0;
    const int32_t lane = focused_lane(tracer, wave, shader, shader_id);

    tracer->recordings[wave->slot] = NULL;
    if (lane == NO_LANE || history->traces.count == MAX_TRACES)
        return;
    struct lane_trace *trace = lane_trace_create(arena, (uint32_t)lane);
    trace->shader_name =
        arena_strdup(arena, basename(shader ? shader->name : version->job->input.path));
    trace->shader = shader_id;
    read_source(arena, wave_program(tracer, wave), trace);
    array_push(arena, &history->traces, trace);
    tracer->recordings[wave->slot] = trace;
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    struct tracer *tracer = context;
    struct lane_trace *trace = tracer->recordings[event->wave->slot];

    if (trace)
        trace_begin_step(&tracer->history->answer.arena, trace, event->wave, op,
                         wave_program(tracer, event->wave));
    if (*tracer->cancel || (trace && trace->is_cut))
        tracer->stop = true;
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct tracer *tracer = context;

    if (tracer->recordings[event->wave->slot])
        trace_end_step(tracer->recordings[event->wave->slot], event->wave, op);
}

static bool draws(const struct job *job)
{
    for (uint32_t i = 0; job->scene && i < job->scene->commands.count; i++) {
        if (job->scene->commands.items[i].kind == COMMAND_DRAW)
            return true;
    }
    return job->kind == JOB_FRAME;
}

/* Adds the version's traces to the history's. */
static void record(struct worker *worker, const struct request *request, enum side side,
                   struct history *history)
{
    const struct focus *focus = &request->focus;
    struct version *version = &worker_versions(worker)->sides[side];
    struct tracer tracer = {history, focus, .cancel = worker_cancel_flag(worker),
                            .matches_items = !draws(version->job)};
    const struct observer observer = {&tracer, launch_start, .wave_start = wave_start,
                                      .before_op = before_op, .after_op = after_op};
    struct error error;

    tracer.run = (struct version_run){version, request->options, true, &tracer.stop, &observer};
    if (focus->kind == FOCUS_PIXEL)
        tracer.run.options.region = tile_around(focus->x, focus->y);
    if (!version_run(&tracer.run, &error) && !tracer.stop)
        history->fault = arena_strdup(&history->answer.arena, error.message);
    version_run_end(&tracer.run);
}

static uint32_t find_pc(const struct lane_trace *trace, uint64_t pc)
{
    array_foreach (step, &trace->steps) {
        if (step->instruction->pc == pc)
            return step - trace->steps.items;
    }
    return NO_STEP;
}

/* That is the finding's instruction, or else the first parting, or else the last wave's start. */
static void choose_place(struct history *history, const struct focus *focus)
{
    for (uint32_t i = 0; i < history->traces.count; i++) {
        const struct lane_trace *trace = history->traces.items[i];
        const uint32_t step =
            focus->kind == FOCUS_FINDING ? find_pc(trace, focus->pc) : trace->parting;
        history->trace = i;
        if (step != NO_STEP) {
            history->step = step;
            return;
        }
    }
}

static void record_both(struct worker *worker, const struct request *request,
                        struct history *history)
{
    if (!worker_versions(worker)->are_same)
        record(worker, request, SIDE_REFERENCE, history);
    struct lane_trace *const *references = history->traces.items;
    const uint32_t reference_count = history->traces.count;

    memset(&history->traces, 0, sizeof history->traces);
    record(worker, request, SIDE_ACTUAL, history);
    for (uint32_t i = 0; i < MIN(history->traces.count, reference_count); i++) {
        if (history->traces.items[i]->shader == references[i]->shader)
            trace_compare(history->traces.items[i], references[i], NULL);
    }
    choose_place(history, &request->focus);
}

void history_serve(struct worker *worker, const struct request *request)
{
    struct history *history = answer_create(sizeof *history, request);
    struct error error;

    if (versions_open(worker_versions(worker), request, &error))
        record_both(worker, request, history);
    else
        history->answer.error = error;
    history->answer.is_final = true;
    worker_publish(worker, &history->answer);
}
