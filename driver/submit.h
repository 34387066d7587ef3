/* Launches as PM4 command buffers. Each ends with the barrier that lets the next launch see all
 * that it wrote, and by default the host too. */
#ifndef DRIVER_SUBMIT_H
#define DRIVER_SUBMIT_H

#include "driver/draw_call.h"

struct capture_writer;
struct submitter;

struct dispatch_call {
    struct shader_state shader;
    uint32_t grid[3]; /* in work-items; the last group on an axis may be partial */
    uint32_t group[3];
    bool keeps_caches; /* L2 and the instruction caches stay warm, for the next dispatch */
};

struct submitter *submitter_create(struct gpu *gpu);
void submitter_destroy(struct submitter *submitter);

/* Each command buffer is then a submission of the capture. */
void submitter_capture(struct submitter *submitter, struct capture_writer *writer);

/* Both run the launch to its end. */
bool submit_dispatch(struct submitter *submitter, const struct dispatch_call *dispatch,
                     struct error *error);
bool submit_draw(struct submitter *submitter, const struct draw_call *draw, struct error *error);

/* Writes back and empties the caches, if a dispatch has kept them. */
bool submit_flush(struct submitter *submitter, struct error *error);
bool submitter_has_warm_caches(const struct submitter *submitter);

/* The parts of those command buffers, for whoever makes one of their own. */
void emit_dispatch(struct pm4_stream *stream, const struct target *target,
                   const struct dispatch_call *dispatch);
void emit_barrier(struct pm4_stream *stream, enum event wait);
bool submit_stream(struct submitter *submitter, const struct pm4_stream *stream,
                   struct error *error);

#endif
