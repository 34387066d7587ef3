/* A draw or dispatch as the command processor has it, for the tools that stop at each one. */
#ifndef SIM_CP_LAUNCH_H
#define SIM_CP_LAUNCH_H

#include "sim/cp/ring.h"
#include "sim/graphics/draw.h"

/* stage_decode gives its shaders, and draw_find_targets a draw's targets. */
struct ring_launch {
    const struct register_file *registers;
    bool is_draw;
    struct draw_packet draw;
    uint32_t groups[3]; /* of a dispatch */
};

/* From now on ring_run returns RING_AT_LAUNCH in place of running a launch, and goes on after it
 * when it is next called. */
void ring_stop_at_launches(struct ring *ring);

/* The latest. It may be executed any number of times. */
const struct ring_launch *ring_launch(const struct ring *ring);
bool ring_execute_launch(struct ring *ring, struct error *error);

#endif
