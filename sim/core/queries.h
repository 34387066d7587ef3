/* The counters that occlusion, pipeline statistics and stream-out queries sample. */
#ifndef SIM_CORE_QUERIES_H
#define SIM_CORE_QUERIES_H

#include <stdatomic.h>

#include "isa/program.h"

/* In the order in which SAMPLE_PIPELINESTAT writes them. */
enum statistic {
    STATISTIC_PIXELS,
    STATISTIC_CLIPPER_OUTPUTS,
    STATISTIC_CLIPPER_INPUTS,
    STATISTIC_VERTICES,
    STATISTIC_GEOMETRY_INVOCATIONS,
    STATISTIC_GEOMETRY_PRIMITIVES,
    STATISTIC_INPUT_PRIMITIVES,
    STATISTIC_INPUT_VERTICES,
    STATISTIC_PATCHES,
    STATISTIC_DOMAIN_POINTS,
    STATISTIC_WORK_ITEMS,
    STATISTIC_COUNT,
};

struct stream_out_counters {
    uint64_t needed[MAX_VERTEX_STREAMS], written[MAX_VERTEX_STREAMS]; /* primitives */
    uint32_t offsets[STREAM_OUT_BUFFERS];                             /* in dwords */
};

struct query_counters {
    struct stream_out_counters stream_out;
    _Atomic uint64_t samples_passed;
    _Atomic uint64_t statistics[STATISTIC_COUNT];
    bool counts_statistics;
};

static inline void query_count(struct query_counters *counters, enum statistic which,
                               uint64_t amount)
{
    if (counters->counts_statistics)
        counters->statistics[which] += amount;
}

#endif
