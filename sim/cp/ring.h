/* The command processor, which is the way into the GPU. A ring executes indirect buffers of PM4
 * packets, one packet at a time and each to its end, against a register file of its own. */
#ifndef SIM_CP_RING_H
#define SIM_CP_RING_H

#include "sim/gpu.h"
#include "util/file.h"

struct ring;

/* A compute ring cannot draw. */
enum ring_kind { RING_GRAPHICS, RING_COMPUTE };

enum ring_state {
    RING_IDLE,
    RING_WAITING,   /* at a WAIT_REG_MEM, until the host or another ring writes memory */
    RING_FAULTED,   /* the rest of its buffer is dropped */
    RING_AT_LAUNCH, /* see launch.h */
};

/* Its registers start as CLEAR_STATE leaves them. */
struct ring *ring_create(struct gpu *gpu, enum ring_kind kind);
void ring_destroy(struct ring *ring);

/* For a driver that ends every launch with a full barrier, and so has none to miss. */
void ring_skip_barrier_checks(struct ring *ring);

/* Gives the ring an indirect buffer, in place of whatever it had left. */
void ring_start(struct ring *ring, uint64_t address, uint32_t dwords);

/* Executes packets for as long as it can. The error is set with RING_FAULTED, and with RING_WAITING
 * it says what the ring waits for, as the fault to report if that never comes. */
enum ring_state ring_run(struct ring *ring, struct error *error);

/* What an idle ring keeps from one buffer to the next. Restoring fails on other bytes. */
struct bytes ring_save(struct arena *arena, const struct ring *ring);
bool ring_restore(struct ring *ring, struct bytes saved);

#endif
