/* Fragment shaders in the form of Shadertoy, and the push constants that they read. */
#ifndef DRIVER_SHADERTOY_H
#define DRIVER_SHADERTOY_H

#include "compiler/compiler.h"

/* The push constants of a frame. The first two members are all that a plain shader needs; the rest
 * are for Shadertoy's form. */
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

/* Gives a GLSL fragment shader that has mainImage and no main what Shadertoy would put around it,
 * keeping its line numbers. Any other source is left as it is. */
void shadertoy_wrap(struct arena *arena, struct shader_source *source);

#endif
