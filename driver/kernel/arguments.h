/* A kernel as a job: its parameters are matched with --arg, and its buffers are the outputs. */
#ifndef DRIVER_KERNEL_ARGUMENTS_H
#define DRIVER_KERNEL_ARGUMENTS_H

#include "driver/job.h"

bool kernel_job_execute(struct job_run *run, struct error *error);

#endif
