/* The environment in which a program finds the simulated GPU, and no other. */
#ifndef FRONTEND_CLI_DRIVERS_H
#define FRONTEND_CLI_DRIVERS_H

#include "util/arena.h"

/* Sets this process's variables for OpenCL, Vulkan and OpenGL. It says on standard error which of
 * the user's it drops. */
bool drivers_select(struct arena *arena, struct error *error);

#endif
