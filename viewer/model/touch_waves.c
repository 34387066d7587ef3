/* Finds the lanes that touch the spot in one launch, and traces them. */
#include "sim/core/dispatch.h"
#include "sim/exec/memory/access.h"
#include "sim/graphics/lane_pixel.h"
#include "viewer/model/recorder.h"
#include "viewer/model/tap.h"

enum { MAX_TOUCHES = 1 << 16 };

struct touch *recorder_add_touch(struct recorder *recorder, enum touch_kind kind,
                                 struct lane_name name)
{
    struct touch *touch = arena_new(recorder->arena, struct touch);

    *touch = (struct touch){kind,
                            name,
                            .may_be_drivers = recorder->may_be_drivers,
                            .has_pixel = recorder->has_pixel,
                            recorder->located.image.number,
                            recorder->located.x,
                            recorder->located.y};
    array_push(recorder->arena, &recorder->touches.list, touch);
    return touch;
}

static struct lane_name name_lane(const struct recorder *recorder, const struct wave *wave,
                                  uint32_t lane)
{
    return (struct lane_name){recorder->launch, recorder->runs - 1, wave->group->shader->stage,
                              lane, wave->number};
}

static bool is_in_wave(const struct lane_name *name, struct lane_name wave)
{
    return name->launch == wave.launch && name->stage == wave.stage && name->wave == wave.wave &&
           (name->run == wave.run || name->run == ANY_RUN);
}

static bool lane_is_at_pixel(const struct recorder *recorder, const struct wave *wave,
                             uint32_t lane)
{
    uint32_t id[3];

    if (recorder->matches_items)
        return dispatch_lane_item(recorder->workload, wave, lane, id) &&
               id[0] == recorder->quarry.x && id[1] == recorder->quarry.y;
    return lane_shades_pixel(wave, lane, recorder->located.x, recorder->located.y);
}

/* A wave may shade one pixel for several primitives. */
static void find_lanes(struct recorder *recorder, const struct wave *wave)
{
    const struct lane_name *wanted = &recorder->quarry.lane;

    if (is_in_wave(wanted, name_lane(recorder, wave, 0)))
        recorder_add_touch(recorder, TOUCH_LANE, name_lane(recorder, wave, wanted->lane));
    for (uint32_t lane = 0; lane < WAVE_LANES && (recorder->has_pixel || recorder->matches_items);
         lane++) {
        struct lane_pixel pixel;
        if (recorder->touches.list.count >= MAX_TOUCHES || !lane_is_at_pixel(recorder, wave, lane))
            continue;
        if (draw_lane_pixel(wave, lane, &pixel))
            recorder_add_touch(recorder, TOUCH_SHADED, name_lane(recorder, wave, lane))->primitive =
                pixel.primitive;
        else
            recorder_add_touch(recorder, TOUCH_LANE, name_lane(recorder, wave, lane));
    }
}

static const struct program *wave_program(const struct recorder *recorder, const struct wave *wave)
{
    const struct version *version = recorder->playback.version;
    const struct version_shader *shader = version_shader_at(version, wave->group->shader->entry);

    return shader ? shader->program : version->job->input.program; /* a kernel is the job's own */
}

static void start_trace(struct recorder *recorder, struct touch *touch, const struct wave *wave)
{
    const struct version *version = recorder->playback.version;
    const struct shader_state *state = wave->group->shader;
    const struct version_shader *shader = version_shader_at(version, state->entry);
    const struct code *code = recorder->workload->code;

    touch->trace = lane_trace_create(recorder->arena, touch->name.lane);
    touch->first_pc = code_origin(code, state) - code->base;
    touch->shader_name =
        version_is_capture(version)
            ? arena_printf(recorder->arena, "%s shader", hardware_stage_name(state->stage))
            : arena_printf(recorder->arena, "shader '%s'",
                           basename(shader ? shader->name : version->job->input.path));
    touch->next_in_wave = recorder->recordings[wave->slot];
    recorder->recordings[wave->slot] = touch;
}

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct recorder *recorder = context;

    (void)cycle;
    recorder->workload = workload;
    recorder->runs++;
}

static void wave_start(void *context, const struct wave_event *event)
{
    struct recorder *recorder = context;
    const struct wave *wave = event->wave;
    const struct touches *touches = &recorder->touches;
    const uint32_t known = touches->list.count;

    recorder->recordings[wave->slot] = NULL;
    if (!recorder->is_second_run)
        find_lanes(recorder, wave);
    for (uint32_t i = recorder->is_second_run ? first_traced(touches) : known;
         i < touches->list.count; i++) {
        struct touch *touch = touches->list.items[i];
        if (has_lane(touch) && !touch->trace &&
            is_in_wave(&touch->name, name_lane(recorder, wave, 0)) &&
            (recorder->is_second_run || recorder->traced++ < MAX_TRACES))
            start_trace(recorder, touch, wave);
    }
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    struct recorder *recorder = context;

    for (struct touch *touch = recorder->recordings[event->wave->slot]; touch;
         touch = touch->next_in_wave) {
        trace_begin_step(recorder->arena, touch->trace, event->wave, op,
                         wave_program(recorder, event->wave));
        if (touch->trace->is_cut)
            recorder->stop = recorder->is_cut = true;
    }
    if (*recorder->cancel)
        recorder->stop = true;
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct recorder *recorder = context;

    for (struct touch *touch = recorder->recordings[event->wave->slot]; touch;
         touch = touch->next_in_wave)
        trace_end_step(touch->trace, event->wave, op);
}

static void note_progress(void *context, const struct progress *progress)
{
    struct recorder *recorder = context;

    (void)progress;
    if (*recorder->cancel)
        recorder->stop = true;
}

static void note_store(struct recorder *recorder, const struct wave *wave,
                       const struct access *access)
{
    const struct spot *spot = &recorder->touches.spot;
    const struct touches *touches = &recorder->touches;

    foreach_lane (lane, access->lanes) {
        const uint64_t address = canonical_address(access_address(access, lane));
        if (address >= spot->address + spot_bytes(spot) || address + access->bytes <= spot->address)
            continue;
        const struct lane_name name =
            name_lane(recorder, wave, access->path == PATH_SCALAR ? 0 : lane);
        const struct touch *last = touches->list.count ? *array_last(&touches->list) : NULL;
        if (touches->list.count < MAX_TOUCHES &&
            !(last && has_lane(last) && is_in_wave(&last->name, name) &&
              last->name.lane == name.lane))
            recorder_add_touch(recorder, TOUCH_LANE, name);
    }
}

static void before_access(void *context, const struct wave *wave, const struct op *op,
                          const struct access *access)
{
    struct recorder *recorder = context;

    if (access->kind != ACCESS_LOAD) {
        if (recorder->touches.spot.address && !recorder->is_second_run)
            note_store(recorder, wave, access);
        return;
    }
    for (struct touch *touch = recorder->recordings[wave->slot]; touch;
         touch = touch->next_in_wave) {
        if (!touch->trace->is_cut && !access->policy.is_scratch)
            taps_record(recorder->arena, touch, wave, op, access);
    }
}

const struct observer *recorder_watch(struct recorder *recorder, bool traces)
{
    recorder->observer = (struct observer){recorder,
                                           launch_start,
                                           .wave_start = wave_start,
                                           .before_op = traces ? before_op : NULL,
                                           .after_op = traces ? after_op : NULL,
                                           .progress = note_progress,
                                           .before_access = before_access};
    return &recorder->observer;
}
