/* OpenGL's plain uniforms, and the options that set them. */
#ifndef DRIVER_UNIFORMS_H
#define DRIVER_UNIFORMS_H

#include "compiler/compiler.h"

static inline bool binding_holds_plain_uniforms(const struct binding *binding)
{
    return binding->set == PLAIN_UNIFORM_SET && binding->binding <= STAGE_FRAGMENT;
}

bool kernel_is_opengl(const struct kernel *kernel);

/* Stores each setting that names something in the block, and marks it in `is_used`. OpenGL's own
 * matrices are the identity unless they are set. */
bool uniforms_store(struct arena *arena, const struct resource_shape *block,
                    const struct option_values *settings, uint8_t *bytes, bool *is_used,
                    struct error *error);

/* The names of those that stay zero, with commas between; or NULL. */
const char *uniforms_left_unset(struct arena *arena, const struct resource_shape *block,
                                const struct option_values *settings);

#endif
