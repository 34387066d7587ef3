/* What the command processor tells the accurate engine's clock. With the fast engine these do
 * nothing. */
#ifndef SIM_ENGINE_ACCURATE_COMMANDS_H
#define SIM_ENGINE_ACCURATE_COMMANDS_H

#include "sim/gpu.h"

/* It follows all earlier work. */
void time_submission(struct gpu *gpu);
void time_packet(struct gpu *gpu, uint32_t dwords);
/* Until the blocks are idle; a bit for each enum block. */
void time_wait(struct gpu *gpu, uint32_t blocks);
/* After the gpu_cache_action of a packet that waits for its end. */
void time_acquire(struct gpu *gpu, bool awaits_l2);

#endif
