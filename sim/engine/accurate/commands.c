/* The time of the command processor's own work. */
#include "sim/engine/accurate/commands.h"

#include "sim/check/barriers.h"
#include "sim/engine/accurate/engine.h"

static uint32_t stages_of(uint32_t blocks)
{
    const uint32_t geometry = ALL_STAGES & ~(1u << HW_CS | 1u << HW_PS);

    return (blocks & BLOCKS_OF_DRAWS ? geometry : 0) |
           (blocks & (1 << BLOCK_PIXEL | BLOCKS_OF_TARGETS) ? 1u << HW_PS : 0) |
           (blocks & 1 << BLOCK_COMPUTE ? 1u << HW_CS : 0);
}

void time_submission(struct gpu *gpu)
{
    struct accurate *accurate = gpu->accurate;

    if (!accurate)
        return;
    const struct latencies *latencies = &accurate->latencies;
    overlap_wait(&accurate->overlap, ALL_STAGES);
    accurate_spend(accurate,
                   latencies->submit + (accurate->statistics.cycles ? latencies->resubmit : 0));
}

void time_packet(struct gpu *gpu, uint32_t dwords)
{
    if (gpu->accurate)
        accurate_spend(gpu->accurate, gpu->accurate->latencies.packet + dwords);
}

void time_wait(struct gpu *gpu, uint32_t blocks)
{
    if (gpu->accurate) {
        overlap_wait(&gpu->accurate->overlap, stages_of(blocks));
        accurate_spend(gpu->accurate, 0);
    }
}

void time_acquire(struct gpu *gpu, bool awaits_l2)
{
    struct accurate *accurate = gpu->accurate;

    if (accurate) {
        const struct overlap *overlap = &accurate->overlap;
        const uint64_t rest = awaits_l2 ? MAX(overlap->idle, overlap->now) - overlap->now : 0;
        accurate_spend(accurate, rest + accurate->latencies.cache_action);
    }
}
