/* A kernel as a job: its parameters are matched with --arg, and its buffers are the outputs. */
#ifndef DRIVER_KERNEL_ARGUMENTS_H
#define DRIVER_KERNEL_ARGUMENTS_H

#include "driver/job.h"

bool kernel_job_execute(struct job_run *run, struct error *error);

/* A parameter as messages show it, and an --arg for the user to complete. */
const char *kernel_parameter_name(struct arena *arena, const struct kernel *kernel, uint32_t index);
const char *kernel_parameter_type(struct arena *arena, const struct kernel_arg *arg);
const char *kernel_suggest_argument(struct arena *arena, const struct kernel *kernel,
                                    uint32_t index);

#endif
