/* Runs a scene, or a lone shader as the scene that it stands for. */
#ifndef DRIVER_SCENE_RUN_H
#define DRIVER_SCENE_RUN_H

#include "driver/job.h"

/* For JOB_FRAME, JOB_COMPUTE and JOB_SCENE. */
bool scene_job_execute(struct job_run *run, struct error *error);

#endif
