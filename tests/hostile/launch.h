/* Runs what a parser accepted, or bare code, for a moment on one of the two engines. */
#ifndef TESTS_HOSTILE_LAUNCH_H
#define TESTS_HOSTILE_LAUNCH_H

#include "sim/gpu.h"

/* A small chip of each generation in turn. */
struct target hostile_chip(uint64_t choice);

/* An executor that refuses a launch that is large, or one too many. `context` is a uint32_t. */
bool hostile_run_if_small(void *context, struct gpu *gpu, const struct workload *workload,
                          struct error *error);

/* Returns whether two waves got to their end. */
bool hostile_launch_code(const struct program *program, bool fast, struct error *error);

/* Launches the first kernel, if there is one, as `gcnsim run` would. */
void hostile_launch_program(struct arena *arena, struct program *program, bool fast);

/* Returns whether the scene could be read, however its run ended. */
bool hostile_launch_scene(struct arena *arena, const char *script, struct target target, bool fast,
                          struct error *error);

#endif
