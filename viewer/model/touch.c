/* A pixel's waves are known as they start, and are traced at once. A store shows its lane only when
 * it happens, so that takes a second run. */
#include "driver/scene/scene.h"
#include "tools/diff/workloads.h"
#include "tools/launches.h"
#include "viewer/model/recorder.h"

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
    *spot = spot_in_image(image, layout,
                          surface_offset(layout, 0, quarry->x, quarry->y, surface->view_layer, 0));
    recorder->touches.list.count = recorder->traced = 0;
}

static bool are_one_view(const struct target_image *a, const struct target_image *b)
{
    const struct surface *x = &a->surface, *y = &b->surface;

    return x->address == y->address && x->view_level == y->view_level &&
           x->view_layer == y->view_layer && x->pitch == y->pitch && x->tiling == y->tiling &&
           a->number == b->number && a->width == b->width && a->height == b->height &&
           a->layers == b->layers && memcmp(&a->format, &b->format, sizeof a->format) == 0;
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
    if (located->spot.address != spot->address || !are_one_view(&located->image, image)) {
        located->image = *image;
        located->is_inside = spot_find_pixel(spot, image, &layout, &located->x, &located->y);
        /* Whoever read it may have taken it for plain bits, as a copy does. */
        located->spot = format_bytes(image->format) == spot_bytes(spot)
                            ? spot_in_image(image, &layout, offset)
                            : *spot;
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
        recorder_add_touch(recorder, otherwise, (struct lane_name){recorder->launch});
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

static void before_copy(void *context, uint64_t to, uint64_t from, uint64_t size)
{
    struct recorder *recorder = context;
    const uint64_t offset = recorder->touches.spot.address - to;

    if (offset < size && !recorder->is_second_run)
        recorder->copied_from = from + offset;
}

/* Notes what has happened to the spot since the last launch. */
static void settle_gap(struct recorder *recorder, const struct gpu *gpu)
{
    const struct spot *spot = &recorder->touches.spot;
    const uint32_t first = recorder->touches.list.count;

    if (recorder->copied_from) {
        struct touch *copy =
            recorder_add_touch(recorder, TOUCH_OUTSIDE, (struct lane_name){recorder->launch});
        copy->source = *spot;
        copy->source.address = recorder->copied_from;
        copy->source.last_launch = recorder->launch - 1;
        copy->source.is_read = true;
        copy->source.frame = recorder->launch > spot->last_launch ? spot->frame : 0;
    }
    recorder->copied_from = 0;
    settle_values(recorder, gpu, first, TOUCH_OUTSIDE);
}

static void look_in_targets(struct recorder *recorder, const struct moment *moment)
{
    const struct ring_launch *launch = moment->launch;
    struct draw_targets targets = {0};
    struct error told_by_the_draw;

    if (launch->is_draw && !recorder->quarry.lane.launch && !recorder->is_second_run)
        draw_find_targets(moment->gpu, launch->registers, &launch->draw, &targets,
                          &told_by_the_draw);
    for (uint32_t i = 0; i < targets.count && !recorder->has_pixel; i++)
        look_in_target(recorder, moment->gpu, &targets.items[i]);
}

static bool traces_launch(const struct recorder *recorder)
{
    if (recorder->is_second_run)
        return awaits_trace(recorder);
    return (recorder->has_pixel && recorder->traced < MAX_TRACES) || recorder->matches_items ||
           recorder->quarry.lane.launch == recorder->launch;
}

static const struct observer *before_launch(void *context, const struct moment *moment)
{
    struct recorder *recorder = context;
    const struct spot *spot = &recorder->quarry.spot;
    const struct launch_shape shape = launch_shape(moment->launch);
    const bool is_reader = spot->is_read && moment->launches > spot->last_launch;

    recorder->launch = moment->launches;
    recorder->runs = 0;
    recorder->has_pixel = false;
    recorder->may_be_drivers = !shape.is_draw || launch_is_drivers_draw(&shape);
    if (!is_reader)
        look_in_targets(recorder, moment);
    settle_gap(recorder, moment->gpu);
    if (is_reader) {
        recorder->stop = true;
        return NULL;
    }
    recorder->first_touch = recorder->touches.list.count;
    if (!recorder->recordings)
        recorder->recordings =
            arena_array(&recorder->playback.arena, struct touch *, gpu_wave_slots(moment->gpu));
    moment->gpu->options.executor =
        (struct executor){recorder->launch == recorder->solo_launch ? run_solo : NULL, recorder};
    return recorder_watch(recorder, traces_launch(recorder));
}

static void at_frame(void *context, const struct moment *moment, const struct target_image *frame)
{
    struct recorder *recorder = context;

    (void)frame;
    if (moment->frames != recorder->quarry.spot.frame)
        return;
    recorder->launch = moment->launches + 1;
    recorder->has_pixel = false;
    settle_gap(recorder, moment->gpu);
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
    const struct observer copies = {recorder, .before_copy = before_copy};
    struct playback *playback = &recorder->playback;
    struct error error;

    *playback = (struct playback){model->version,
                                  model->options,
                                  true,
                                  &recorder->stop,
                                  {recorder, before_launch, after_launch, at_frame, &copies},
                                  .last = {quarry->lane.launch
                                               ? quarry->lane.launch
                                               : quarry->spot.last_launch + quarry->spot.is_read,
                                           quarry->spot.frame}};
    if (!quarry->spot.address && !quarry->lane.launch)
        playback->options.region = tile_around(quarry->x, quarry->y);
    recorder->recordings = NULL;
    recorder->copied_from = 0;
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
    struct recorder recorder = {arena, quarry,
                                .matches_items = is_result && !draws(model->version->job),
                                .cancel = model->cancel};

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
        recorder.quarry.spot.is_read = false;
        recorder.quarry.spot.frame = 0;
        start_afresh(&recorder, model);
        recorder.touches.fault = fault;
    }
    recorder.launch = 0;
    if (!recorder.is_cut && !*recorder.cancel && awaits_trace(&recorder)) {
        const char *fault = recorder.touches.fault;
        recorder.is_second_run = true;
        run(&recorder, model);
        recorder.touches.fault = fault;
    }
    return recorder.touches;
}
