/* A capture as a job. Its picture is the last frame, or else the last colour target. */
#ifndef DRIVER_CAPTURE_JOB_H
#define DRIVER_CAPTURE_JOB_H

#include "driver/job.h"

/* Chooses the capture's chip if none is chosen; fails if another is. */
bool capture_job_open(struct arena *arena, struct job *job, struct settings *settings,
                      struct error *error);
bool capture_job_execute(struct job_run *run, struct error *error);

#endif
