/* The scene that stands for a lone shader: one frame of a fragment shader, or one grid of a compute
 * shader. */
#ifndef DRIVER_FRAME_H
#define DRIVER_FRAME_H

#include "driver/job.h"
#include "driver/scene/scene.h"

/* The push constants of a frame. The first two members are all that a plain shader needs; the rest
 * are for Shadertoy's form. compiler/glsl/built_ins.c declares them to shaders. */
struct frame_constants {
    float resolution[2];
    float time;
    int32_t frame;
    float mouse[4];
    float date[4];
    float resolution_and_aspect[3];
    float time_step;
    float frame_rate;
};

enum { FRAMES_PER_SECOND = 60 };

struct frame_constants frame_constants(const struct job_options *options,
                                       const struct pipeline *pipeline);

/* The same for a command, which may be of an earlier frame. */
struct frame_constants command_frame_constants(const struct job_options *options,
                                               const struct scene_command *command);

/* A scene with one pipeline and one command, and as yet no arguments. */
struct scene *frame_scene(struct arena *arena, const struct job *job,
                          const struct job_options *options, struct error *error);

/* Binds buffer arguments in the order of the kernel's bindings, and packs values into the push
 * constants. In a comparison, what is left holds test data. Otherwise a compute shader must get all
 * that it needs, and what a fragment shader lacks reads as zeros and is listed in the result. */
bool frame_bind_arguments(struct job_run *run, struct scene *scene, const struct kernel *kernel,
                          struct error *error);

#endif
