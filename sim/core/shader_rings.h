/* What ties a wave to the stages before and after it: its parts of the rings that carry their
 * data, and what a geometry wave tells the vertex grouper with s_sendmsg. */
#ifndef SIM_CORE_SHADER_RINGS_H
#define SIM_CORE_SHADER_RINGS_H

#include <stdatomic.h>

#include "isa/program.h"

enum shader_ring { ESGS_RING, GSVS_RING, FACTOR_RING, OFFCHIP_RING, SHADER_RING_COUNT };

/* In bytes from the start of a ring. */
struct ring_part {
    uint32_t offset, bytes;
};

struct emissions {
    uint16_t counts[MAX_VERTEX_STREAMS][WAVE_LANES];
    uint64_t *cuts; /* see emission_cuts */
    uint64_t lanes; /* that have a primitive */
    uint32_t max_vertices, wave_id;
    bool is_done;
};

/* Entry n has the lanes whose strip ends before their vertex n. */
static inline uint64_t *emission_cuts(const struct emissions *emissions, uint32_t stream)
{
    return &emissions->cuts[stream * (emissions->max_vertices + 1)];
}

struct wave_rings {
    /* Those whose offsets the wave was given in SGPRs; zeros for the rest. */
    struct ring_part parts[SHADER_RING_COUNT];
    /* Of the ESGS or GSVS ring, which a wave reads by offsets in VGPRs; zeros if it reads neither.
     */
    struct ring_part input;
    /* The draw's, for each ring. Only descriptors say where most of them are, so these are
     * UNKNOWN_RING_BASE until a wave has stored there. */
    _Atomic uint64_t *bases;
    struct emissions *emissions; /* NULL unless it is a geometry wave */
};

#define UNKNOWN_RING_BASE UINT64_MAX

#endif
