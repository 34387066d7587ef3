/* A pixel's waves are known as they start, and are traced at once. A store shows its lane only when
 * it happens, so that takes a second run. */
#include "viewer/model/touch.h"

#include "driver/scene/scene.h"
#include "sim/core/dispatch.h"
#include "sim/exec/memory/access.h"
#include "sim/graphics/lane_pixel.h"
#include "tools/diff/locate.h"
#include "tools/diff/workloads.h"
#include "viewer/model/tap.h"

enum { MAX_TOUCHES = 1 << 16 };

/* The target in which the spot was last sought. */
struct located_pixel {
    struct target_image image;
    struct spot spot; /* in that target's format */
    bool is_inside;
    uint32_t x, y;
};

struct recorder {
    struct arena *arena;
    struct quarry quarry;
    struct touches touches;
    bool matches_items; /* a pixel stands for the work-item of its place */
    bool is_second_run;   /* the touches are known, and some lack their traces */
    uint32_t solo_launch; /* it faulted, so only the pixel's own waves run in it */
    uint32_t traced;

    struct playback playback;
    const atomic_bool *cancel; /* the worker's */
    atomic_bool stop;          /* the run's: set when cancelled, and when enough has been seen */
    struct observer observer;
    struct touch **recordings; /* by wave slot */
    struct located_pixel located;
    uint64_t result_address;
    uint8_t value[MAX_ELEMENT_BYTES];

    /* Of the launch that is running. */
    uint32_t launch, runs, first_touch;
    const struct workload *workload;
    bool has_pixel; /* a target holds the spot, at `located` */
};

static struct touch *add_touch(struct recorder *recorder, enum touch_kind kind,
                               struct lane_name name)
{
    struct touch *touch = arena_new(recorder->arena, struct touch);

    *touch = (struct touch){kind,
                            name,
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
        add_touch(recorder, TOUCH_LANE, name_lane(recorder, wave, wanted->lane));
    for (uint32_t lane = 0; lane < WAVE_LANES && (recorder->has_pixel || recorder->matches_items);
         lane++) {
        struct lane_pixel pixel;
        if (recorder->touches.list.count >= MAX_TOUCHES || !lane_is_at_pixel(recorder, wave, lane))
            continue;
        if (draw_lane_pixel(wave, lane, &pixel))
            add_touch(recorder, TOUCH_SHADED, name_lane(recorder, wave, lane))->primitive =
                pixel.primitive;
        else
            add_touch(recorder, TOUCH_LANE, name_lane(recorder, wave, lane));
    }
}

static bool has_lane(const struct touch *touch)
{
    return touch->kind == TOUCH_SHADED || touch->kind == TOUCH_LANE;
}

/* The first of the last MAX_TRACES. */
static uint32_t first_traced(const struct touches *touches)
{
    return touches->list.count - MIN(touches->list.count, MAX_TRACES);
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
            recorder->stop = true;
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
            add_touch(recorder, TOUCH_LANE, name);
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

/* A scene's allocations have its buffers' names. */
static bool holds_result(const struct job *job, const struct gpu *gpu,
                         const struct target_image *image)
{
    const char *name = job->scene && job->scene->picture ? job->scene->picture->name
                       : job->kind == JOB_FRAME          ? "frame"
                                                         : NULL;
    const struct allocation *allocation = memory_nearest(&gpu->memory, image->surface.address);

    return name ? strncmp(allocation->name, name, sizeof allocation->name - 1) == 0
                : !image->number;
}

/* The result is whichever of those targets is drawn to last. */
static void follow_result(struct recorder *recorder, const struct target_image *image,
                          const struct surface_layout *layout)
{
    const struct quarry *quarry = &recorder->quarry;
    const struct surface *surface = &image->surface;
    struct spot *spot = &recorder->touches.spot;

    if (quarry->x >= image->width || quarry->y >= image->height || surface->view_level ||
        layout->address == recorder->result_address)
        return;
    recorder->result_address = layout->address;
    *spot = spot_in_image(image, layout, surface_offset(layout, 0, quarry->x, quarry->y, surface->view_layer, 0));
    recorder->touches.list.count = recorder->traced = 0;
}

static void look_in_target(struct recorder *recorder, const struct gpu *gpu,
                           const struct target_image *image)
{
    const struct spot *spot = &recorder->touches.spot;
    struct located_pixel *located = &recorder->located;
    struct surface_layout layout;
    struct error told_by_the_draw;

    if (!surface_lay_out(&gpu->options.target, &image->surface, &layout, &told_by_the_draw))
        return;
    if (!recorder->quarry.spot.address && holds_result(recorder->playback.version->job, gpu, image))
        follow_result(recorder, image, &layout);
    const uint64_t offset = spot->address - canonical_address(layout.address);
    if (offset >= layout.size)
        return;
    if (located->spot.address != spot->address || memcmp(&located->image, image, sizeof *image) != 0) {
        memcpy(&located->image, image, sizeof *image);
        located->is_inside = spot_find_pixel(spot, image, &layout, &located->x, &located->y);
        /* Whoever read it may have taken it for plain bits, as a copy does. */
        located->spot = format_bytes(image->format) == spot_bytes(spot) ? spot_in_image(image, &layout, offset) : *spot;
    }
    recorder->has_pixel = located->is_inside;
}

/* Reads the spot again. Returns whether it has changed. */
static bool refresh_value(struct recorder *recorder, const struct gpu *gpu)
{
    const struct spot *spot = &recorder->touches.spot;
    uint8_t old[MAX_ELEMENT_BYTES];

    memcpy(old, recorder->value, sizeof old);
    memory_load(&gpu->memory, spot->address, recorder->value, spot_bytes(spot));
    return memcmp(old, recorder->value, sizeof old) != 0;
}

/* Gives the touches from `first` on the spot's values. If it has changed with none, adds one. */
static void settle_values(struct recorder *recorder, const struct gpu *gpu, uint32_t first,
                          enum touch_kind otherwise)
{
    uint8_t before[MAX_ELEMENT_BYTES];

    if (!recorder->touches.spot.address || recorder->is_second_run)
        return;
    memcpy(before, recorder->value, sizeof before);
    if (refresh_value(recorder, gpu) && first == recorder->touches.list.count)
        add_touch(recorder, otherwise, (struct lane_name){recorder->launch});
    for (uint32_t i = first; i < recorder->touches.list.count; i++) {
        struct touch *touch = recorder->touches.list.items[i];
        touch->has_values = true;
        touch->spot = recorder->has_pixel ? recorder->located.spot : recorder->touches.spot;
        memcpy(touch->before, before, sizeof before);
        memcpy(touch->after, recorder->value, sizeof before);
    }
}

static bool run_solo(void *context, struct gpu *gpu, const struct workload *workload,
                     struct error *error)
{
    struct recorder *recorder = context;
    const size_t count = (size_t)(recorder->located.x + 1) * (recorder->located.y + 1);
    const struct pixel_set pixel = {recorder->located.x + 1, recorder->located.y + 1,
                                    arena_array(&recorder->playback.arena, bool, count)};
    struct altered_workload altered = {workload, workload->shader->stage == HW_PS ? &pixel : NULL};
    const struct workload part = workload_alter(&altered);

    pixel.has[count - 1] = true;
    return gpu_run_engine(gpu, &part, error);
}

static bool awaits_trace(const struct recorder *recorder)
{
    const struct touches *touches = &recorder->touches;

    for (uint32_t i = first_traced(touches); i < touches->list.count; i++) {
        const struct touch *touch = touches->list.items[i];
        if (has_lane(touch) && !touch->trace &&
            (!recorder->launch || touch->name.launch == recorder->launch))
            return true;
    }
    return false;
}

/* Watching each instruction slows the engine, so that is kept to the launches that need it. */
static const struct observer *before_launch(void *context, const struct moment *moment)
{
    struct recorder *recorder = context;
    const struct ring_launch *launch = moment->launch;
    struct draw_targets targets = {0};
    struct error told_by_the_draw;

    recorder->launch = moment->launches;
    recorder->runs = 0;
    recorder->has_pixel = false;
    if (!recorder->recordings)
        recorder->recordings =
            arena_array(&recorder->playback.arena, struct touch *, gpu_wave_slots(moment->gpu));
    if (launch->is_draw && !recorder->quarry.lane.launch && !recorder->is_second_run)
        draw_find_targets(moment->gpu, launch->registers, &launch->draw, &targets,
                          &told_by_the_draw);
    for (uint32_t i = 0; i < targets.count && !recorder->has_pixel; i++)
        look_in_target(recorder, moment->gpu, &targets.items[i]);
    settle_values(recorder, moment->gpu, recorder->touches.list.count, TOUCH_OUTSIDE);
    recorder->first_touch = recorder->touches.list.count;

    const bool traces = recorder->is_second_run
                            ? awaits_trace(recorder)
                            : (recorder->has_pixel && recorder->traced < MAX_TRACES) ||
                                  recorder->matches_items ||
                                  recorder->quarry.lane.launch == recorder->launch;
    recorder->observer.before_op = traces ? before_op : NULL;
    recorder->observer.after_op = traces ? after_op : NULL;
    moment->gpu->options.executor =
        (struct executor){recorder->launch == recorder->solo_launch ? run_solo : NULL, recorder};
    return &recorder->observer;
}

static void after_launch(void *context, const struct moment *moment)
{
    struct recorder *recorder = context;

    if (*recorder->cancel)
        recorder->stop = true;
    if (!recorder->stop)
        settle_values(recorder, moment->gpu, recorder->first_touch, TOUCH_UNSHADED);
}

static void run(struct recorder *recorder, const struct playback *model)
{
    const struct quarry *quarry = &recorder->quarry;
    struct playback *playback = &recorder->playback;
    struct error error;

    *playback = (struct playback){
        model->version,
        model->options,
        true,
        &recorder->stop,
        {recorder, before_launch, after_launch},
        .last = {quarry->lane.launch ? quarry->lane.launch : quarry->spot.last_launch}};
    if (!quarry->spot.address && !quarry->lane.launch)
        playback->options.region = tile_around(quarry->x, quarry->y);
    recorder->recordings = NULL;
    recorder->stop = *recorder->cancel;
    const bool has_faulted = !playback_run(playback, &error) && !recorder->stop;
    recorder->touches.fault = has_faulted ? arena_strdup(recorder->arena, error.message) : NULL;
    playback_end(playback);
}

static bool draws(const struct job *job)
{
    for (uint32_t i = 0; job->scene && i < job->scene->commands.count; i++) {
        if (job->scene->commands.items[i].kind == COMMAND_DRAW)
            return true;
    }
    return job->kind == JOB_FRAME || job->kind == JOB_STATE;
}

static void start_afresh(struct recorder *recorder, const struct playback *model)
{
    recorder->touches = (struct touches){.spot = recorder->quarry.spot};
    recorder->traced = recorder->result_address = 0;
    memset(recorder->value, 0, sizeof recorder->value);
    run(recorder, model);
}

struct touches touches_record(struct arena *arena, const struct playback *model,
                              struct quarry quarry)
{
    const bool is_result = !quarry.spot.address && !quarry.lane.launch;
    struct recorder recorder = {
        arena, quarry, .matches_items = is_result && !draws(model->version->job),
        .cancel = model->cancel,
        .observer = {&recorder, launch_start, .wave_start = wave_start, .progress = note_progress,
                     .before_access = before_access}};

    if (quarry.spot.address && !quarry.spot.last_launch)
        return (struct touches){.spot = quarry.spot};
    start_afresh(&recorder, model);
    if (is_result && !recorder.matches_items && !recorder.touches.spot.address &&
        !recorder.touches.fault) {
        recorder.matches_items = true;
        start_afresh(&recorder, model);
    }
    /* Another wave's fault or hang is not to cut this pixel's history short. */
    if (recorder.touches.fault && recorder.has_pixel) {
        const char *fault = recorder.touches.fault;
        recorder.solo_launch = recorder.launch;
        recorder.quarry.spot.last_launch = recorder.launch;
        start_afresh(&recorder, model);
        recorder.touches.fault = fault;
    }
    recorder.launch = 0;
    if (!recorder.stop && awaits_trace(&recorder)) {
        const char *fault = recorder.touches.fault;
        recorder.is_second_run = true;
        run(&recorder, model);
        recorder.touches.fault = fault;
    }
    return recorder.touches;
}
