#include "viewer/model/playback.h"

static const atomic_bool always = true;

static void before_launch(void *context, const struct gpu *gpu, const struct ring_launch *launch)
{
    struct playback *playback = context;
    const struct visitor *visitor = &playback->visitor;
    struct moment *moment = &playback->moment;

    (void)gpu;
    moment->launches++;
    moment->launch = launch;
    /* A scene cannot be stopped in any other way. */
    moment->gpu->options.cancel = playback->has_passed_last ? &always : playback->cancel;
    moment->gpu->options.observer = !playback->has_passed_last && visitor->before_launch
                                        ? visitor->before_launch(visitor->context, moment)
                                        : NULL;
}

static void after_launch(void *context, const struct gpu *gpu, const struct ring_launch *launch)
{
    struct playback *playback = context;
    const struct visitor *visitor = &playback->visitor;
    struct moment *moment = &playback->moment;

    (void)gpu, (void)launch;
    moment->gpu->options.observer = visitor->between_launches;
    if (!playback->has_passed_last && visitor->after_launch)
        visitor->after_launch(visitor->context, moment);
    playback->has_passed_last |= events_equal(playback->last, (struct event_id){moment->launches});
    if (version_is_capture(playback->version))
        moment->gpu->options.cancel = NULL;
}

static void attach(struct playback *playback, struct gpu *gpu)
{
    playback->moment.gpu = gpu;
    gpu->options.observer = playback->visitor.between_launches;
    gpu->options.executor = (struct executor){0};
    gpu->options.before_launch = (struct launch_hook){before_launch, playback};
    gpu->options.after_launch = (struct launch_hook){after_launch, playback};
}

static struct device *create_device(const struct playback *playback, struct error *error)
{
    struct settings settings = playback->version->settings;

    settings.gpu.fast = !playback->is_accurate;
    settings.gpu.no_checkers |= version_is_capture(playback->version); /* its outline has them */
    return device_create(&settings, error);
}

static bool load_shader(void *context, const struct job_shader *shader,
                        struct loaded_shader *loaded, struct error *error)
{
    const struct playback *playback = context;

    return version_load_shader(playback->version, playback->job.device, shader, loaded, error);
}

static bool run_job(struct playback *playback, struct error *error)
{
    struct job_run *run = &playback->job;

    array_foreach (shader, &playback->version->shaders)
        shader->code = 0;
    *run = (struct job_run){&playback->arena,        playback->version->job,
                            playback->options,       create_device(playback, error),
                            {load_shader, playback}, .lends_outputs = true};
    if (!run->device)
        return false;
    attach(playback, run->device->gpu);
    return job_execute(run, error) ||
           (playback->has_passed_last && playback->moment.launches > playback->last.launch);
}

static void pass_frame(struct playback *playback, const struct replay *replay)
{
    const struct visitor *visitor = &playback->visitor;
    struct moment *moment = &playback->moment;
    struct target_image frame;

    moment->frames++;
    moment->launch = NULL;
    if (visitor->at_frame)
        visitor->at_frame(visitor->context, moment, replay_frame(replay, &frame) ? &frame : NULL);
    playback->has_passed_last = moment->frames == playback->last.frame;
}

/* Its packets are not cancelled, and nor is a short launch, so it can mostly go on another time. */
static bool advance(struct playback *playback, struct replay *replay, struct error *error)
{
    enum replay_event event = REPLAY_YIELD;

    while (!playback->has_passed_last && event != REPLAY_END && !*playback->cancel) {
        if (!replay_next(replay, &event, error) ||
            (event == REPLAY_LAUNCH && !replay_execute(replay, error)))
            return false;
        if (event == REPLAY_FRAME)
            pass_frame(playback, replay);
    }
    return true;
}

static bool run_capture(struct playback *playback, struct error *error)
{
    struct cursor *cursor = &playback->version->cursors[playback->is_accurate];
    const uint32_t last_frame = playback->last.frame;

    if (cursor->launches >= playback->first_launch || (last_frame && cursor->frames >= last_frame))
        cursor_close(cursor);
    if (!cursor->replay) {
        if (!(cursor->device = create_device(playback, error)))
            return false;
        cursor->replay = replay_create(playback->version->job->input.capture, cursor->device->gpu);
    }
    playback->moment = (struct moment){NULL, cursor->launches, cursor->frames};
    attach(playback, cursor->device->gpu);
    const bool played = advance(playback, cursor->replay, error);
    /* After a fault the cursor is good for nothing, and so lies beyond every launch. */
    cursor->launches = played ? playback->moment.launches : UINT32_MAX;
    cursor->frames = playback->moment.frames;
    return played && (!*playback->cancel || fail(error, STATUS_FAULT, "cancelled"));
}

bool playback_run(struct playback *playback, struct error *error)
{
    return (version_is_capture(playback->version) ? run_capture : run_job)(playback, error);
}

void playback_end(struct playback *playback)
{
    device_destroy(playback->job.device);
    arena_free(&playback->arena);
}
