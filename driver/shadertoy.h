/* Puts a fragment shader's channels into its scene: textures, and the draws of its buffers. */
#ifndef DRIVER_SHADERTOY_H
#define DRIVER_SHADERTOY_H

#include "driver/job.h"
#include "driver/scene/scene.h"

/* Gives the kernel of a pipeline's fragment shader, or NULL after an error. */
struct kernel_finder {
    const struct kernel *(*find)(void *context, const struct pipeline *pipeline);
    void *context;
};

/* For a scene from frame_scene. The run's result gets a note for each built-in texture that nobody
 * asked for. */
bool shadertoy_add_passes(struct job_run *run, struct scene *scene, struct kernel_finder finder,
                          struct error *error);

/* Gives built-in textures to the channels that a scene's own pipelines leave unbound. */
void shadertoy_complete_scene(struct arena *arena, struct scene *scene,
                              const struct settings *settings);

#endif
