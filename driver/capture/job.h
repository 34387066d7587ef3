/* A capture as a job. Its picture is the last frame, or else the last colour target. */
#ifndef DRIVER_CAPTURE_JOB_H
#define DRIVER_CAPTURE_JOB_H

#include "driver/capture/picture.h"
#include "driver/job.h"

/* Chooses the capture's chip if none is chosen; fails if another is. */
bool capture_job_open(struct arena *arena, struct job *job, struct settings *settings,
                      struct error *error);
bool capture_job_execute(struct job_run *run, struct error *error);

/* Hears of each frame before the one that becomes the picture, by the program's number for it. */
struct frame_hook {
    void (*run)(void *context, uint64_t number, const struct texels *frame);
    void *context;
};

bool capture_job_play(struct job_run *run, struct frame_hook hook, struct error *error);

/* Sets the image to the launch's first colour target, if it has one. */
void launch_color_target(struct gpu *gpu, const struct ring_launch *launch,
                         struct target_image *image);

/* Makes the texels the run's picture, and its last output. */
void job_give_picture(struct job_run *run, const char *name, const struct texels *texels);

#endif
