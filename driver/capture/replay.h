/* Plays a capture back on a GPU, and stops before each launch and at each frame:
 *
 *     while (replay_next(replay, &event, error) && event != REPLAY_END) {
 *         if (event == REPLAY_LAUNCH && replay_execute(replay, error))
 *             look at replay_launch(replay), and at gpu->memory;
 *     }
 *
 * sim/cp/launch.h tells a launch's shaders and targets, and picture.h reads them. To go back, start
 * a new replay; any number can share a capture. */
#ifndef DRIVER_CAPTURE_REPLAY_H
#define DRIVER_CAPTURE_REPLAY_H

#include "driver/capture/file.h"
#include "driver/capture/picture.h"
#include "driver/capture/replay_memory.h"
#include "sim/cp/launch.h"

enum replay_event {
    REPLAY_LAUNCH, /* one is about to run */
    REPLAY_YIELD,  /* a submission has ended or must wait; the host may now change memory */
    REPLAY_FRAME,  /* the program has presented one */
    REPLAY_END,
};

struct replay_position {
    uint64_t launches; /* that have been reached; the latest has this index, counting from 1 */
    uint64_t frame;    /* the number of the last that was presented, or 0 */
    const char *name;  /* of the submission: "submission 3" or "kernel blur" */
};

/* The GPU is of the capture's chip, with either engine, and has nothing mapped. */
struct replay *replay_create(const struct capture *capture, struct gpu *gpu);

/* Unmaps all that it mapped. */
void replay_destroy(struct replay *replay);

/* For a caller who changes what launches write, and does not want the captured results back: one
 * replay notes what the host wrote, and a later one writes only that. Call them first. */
void replay_note_host_writes(struct replay *replay, struct host_writes *writes);
void replay_obey_host_writes(struct replay *replay, const struct host_writes *writes);

/* Runs to the next event, beginning with a launch that the caller has not executed. After an error
 * the replay cannot go on. */
bool replay_next(struct replay *replay, enum replay_event *event, struct error *error);

struct replay_position replay_position(const struct replay *replay);

/* From REPLAY_LAUNCH until the next call of replay_next. */
const struct ring_launch *replay_launch(const struct replay *replay);

/* Runs that launch. It may be run again, by whoever has put back the memory that it changed. */
bool replay_execute(struct replay *replay, struct error *error);

/* After REPLAY_FRAME: where the frame lies. False if the GPU could not see it. */
bool replay_frame(const struct replay *replay, struct target_image *frame);

#endif
