#include "driver/capture/job.h"

#include "driver/capture/replay.h"
#include "driver/scene/data_type.h"

bool capture_job_open(struct arena *arena, struct job *job, struct settings *settings,
                      struct error *error)
{
    const struct capture *capture = job->input.capture;

    job->kind = JOB_CAPTURE;
    if (capture->is_cut_short) {
        const char *warning =
            arena_printf(arena, "%s was cut short, and is read up to there", capture->path);
        job->warnings = arena_copy(arena, (const void *)&warning, sizeof warning);
        job->warning_count = 1;
    }
    if (!settings_has_target(settings))
        settings->gpu.target = capture->target;
    return settings->gpu.target.chip == capture->target.chip ||
           fail(error, STATUS_BAD_INPUT, "%s was captured on %s, and does not run on %s",
                capture->path, capture->target.name, settings->gpu.target.name);
}

struct last_picture {
    struct target_image target; /* that the submission has drawn to last; no width if none */
    struct frame_hook hook;
    struct texels texels;
    uint64_t frame; /* its number; 0 for a target */
    struct arena arena;
};

/* One that memory no longer holds leaves the picture as it was. */
static void keep_picture(struct last_picture *last, const struct gpu *gpu,
                         const struct target_image *image, uint64_t frame)
{
    struct last_picture next = {.hook = last->hook, .frame = frame};
    struct error unreadable;

    if (!texels_read(&next.arena, gpu, image, 0, &next.texels, &unreadable))
        return;
    if (last->frame && last->hook.run)
        last->hook.run(last->hook.context, last->frame, &last->texels);
    arena_free(&last->arena);
    *last = next;
}

/* What is wrong with a draw is told when it runs. */
void launch_color_target(struct gpu *gpu, const struct ring_launch *launch,
                         struct target_image *image)
{
    struct draw_targets targets;
    struct error told_later;

    if (launch->is_draw &&
        draw_find_targets(gpu, launch->registers, &launch->draw, &targets, &told_later) &&
        targets.count && targets.items[0].number < MAX_COLOR_TARGETS)
        *image = targets.items[0];
}

static bool play(struct replay *replay, struct job_run *run, struct last_picture *last,
                 struct error *error)
{
    struct gpu *gpu = run->device->gpu;
    enum replay_event event;
    struct target_image frame;

    do {
        if (!replay_next(replay, &event, error))
            return false;
        if (event == REPLAY_FRAME) {
            if (replay_frame(replay, &frame))
                keep_picture(last, gpu, &frame, MAX(replay_position(replay).frame, 1));
        } else if (event == REPLAY_LAUNCH) {
            if (!last->frame)
                launch_color_target(gpu, replay_launch(replay), &last->target);
        } else if (last->target.width) {
            keep_picture(last, gpu, &last->target, 0);
        }
    } while (event != REPLAY_END);
    return true;
}

void job_give_picture(struct job_run *run, const char *name, const struct texels *texels)
{
    const struct image picture = texels_picture(run->arena, texels);
    const struct job_output output = {
        name,
        .bytes = {picture.pixels, (size_t)picture.width * picture.height * IMAGE_CHANNELS},
        .width = picture.width,
        .height = picture.height,
        .type = data_type_from_format(run->arena, "R8G8B8A8_UNORM"),
    };

    array_push(run->arena, &run->result.outputs, output);
    run->result.picture = array_last(&run->result.outputs);
}

bool capture_job_play(struct job_run *run, struct frame_hook hook, struct error *error)
{
    struct replay *replay = replay_create(run->job->input.capture, run->device->gpu);
    struct last_picture last = {.hook = hook};
    const bool played = play(replay, run, &last, error);

    if (played && last.texels.bytes)
        job_give_picture(run, last.frame ? "frame" : "target", &last.texels);
    arena_free(&last.arena);
    replay_destroy(replay);
    return played;
}

bool capture_job_execute(struct job_run *run, struct error *error)
{
    return capture_job_play(run, (struct frame_hook){0}, error);
}
