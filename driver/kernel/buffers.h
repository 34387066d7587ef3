/* The memory behind a run's arguments: buffers, what pointers in them point to, and variables. */
#ifndef DRIVER_KERNEL_BUFFERS_H
#define DRIVER_KERNEL_BUFFERS_H

#include "driver/job.h"
#include "driver/kernel/launch.h"

struct placed_buffer {
    const struct argument *argument;
    enum address_space space; /* GLOBAL for every space of 64 bits */
    const char *name;
    uint64_t address;
    uint8_t *contents; /* in LDS and private memory, which a call fills and reads back itself */
};

struct buffers {
    struct job_run *run;
    ARRAY(struct placed_buffer) placed;
    uint64_t lds_end, private_end, constant32_end;
    uint64_t code; /* the address of the program's image, once it is loaded */
};

/* What is in LDS goes from `lds_start` on. */
struct buffers buffers_start(struct job_run *run, uint32_t lds_start);

/* A value of `size` bytes that starts with a pointer to the target. */
struct argument *buffers_point_to(struct arena *arena, const struct argument *target,
                                  enum address_space space, uint64_t size);

/* Places all that the argument points to, and returns a copy of its data with their addresses. */
uint8_t *buffers_resolve(struct buffers *buffers, const struct argument *argument, const char *name,
                         struct error *error);

/* Loads the job's program, sets its variables, and runs the launch. The code comes after the
 * buffers, whose addresses are thus the same for every build of it. */
bool buffers_launch(struct buffers *buffers, struct launch *launch, struct error *error);

/* Makes the buffers and the variables the run's outputs, and unloads the program. */
void buffers_finish(struct buffers *buffers);

/* The bytes of a private buffer that each lane has. */
static inline uint64_t private_bytes(const struct argument *argument)
{
    return argument->size / (argument->lane_count ? argument->lane_count : 1);
}

#endif
