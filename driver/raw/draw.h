/* States that draw a frame. Their memory is mapped, and the frame becomes the run's picture. */
#ifndef DRIVER_RAW_DRAW_H
#define DRIVER_RAW_DRAW_H

#include "driver/raw/state.h"

/* Runs the job's bytes as a command buffer. The picture is its last colour target, if it has one.
 */
bool state_run_commands(struct job_run *run, struct error *error);

/* Draws the loaded pixel shader over a frame of the run's size. */
bool state_draw_frame(struct job_run *run, const struct raw_state *state,
                      const struct shader_state *shader, struct error *error);

#endif
