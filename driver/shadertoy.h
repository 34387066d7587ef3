/* Fragment shaders in the form of Shadertoy. */
#ifndef DRIVER_SHADERTOY_H
#define DRIVER_SHADERTOY_H

#include "compiler/compiler.h"

/* Gives a GLSL fragment shader that has mainImage and no main what Shadertoy would put around it,
 * keeping its line numbers. Any other source is left as it is. */
void shadertoy_wrap(struct arena *arena, struct shader_source *source);

#endif
