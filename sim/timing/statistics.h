/* What the accurate engine measures. */
#ifndef SIM_TIMING_STATISTICS_H
#define SIM_TIMING_STATISTICS_H

#include "isa/hardware_stage.h"
#include "isa/inst.h"

/* Counted in cache lines: an instruction asks once for each line that its lanes touch. */
struct hit_counts {
    uint64_t hits, misses;
};

enum occupancy_limiter {
    LIMITER_WAVE_SLOTS,
    LIMITER_VGPRS,
    LIMITER_SGPRS,
    LIMITER_LDS,
    LIMITER_BARRIERS,
    LIMITER_GROUP_SIZE,
    LIMITER_SCRATCH,
};

/* How many waves of a shader fit on the chip at once, and what keeps out more. */
struct occupancy {
    uint32_t waves_per_simd, groups_per_cu;
    enum occupancy_limiter limiter;
};

/* What cycles are put down to. */
enum cause {
    /* Resources, whose throughput can bound a launch: a CU's, and then those that CUs share. */
    CAUSE_VALU,
    CAUSE_SALU,
    CAUSE_LDS,
    CAUSE_L1,
    CAUSE_SCALAR_CACHE,
    CAUSE_L2,
    CAUSE_DRAM,
    CAUSE_EXPORT,
    CAUSE_DISPATCH,
    CAUSE_SETUP,
    CAUSE_RASTERIZER,
    CAUSE_DEPTH,
    CAUSE_COLOR,
    /* What leaves them idle. */
    CAUSE_MEMORY_LATENCY,
    CAUSE_LGKM_LATENCY,
    CAUSE_EXPORT_LATENCY,
    CAUSE_BARRIERS,
    CAUSE_FETCH,
    CAUSE_FEW_WAVES,
    CAUSE_IMBALANCE,
    CAUSE_OVERHEAD,
    CAUSE_COUNT,
    FIRST_SHARED_RESOURCE = CAUSE_SCALAR_CACHE,
    RESOURCE_COUNT = CAUSE_MEMORY_LATENCY,
};

/* Why a wave could not issue its next instruction. */
enum stall {
    STALL_UNIT, /* the unit was serving other waves, or its queue was full */
    STALL_VMCNT,
    STALL_LGKMCNT,
    STALL_EXPCNT,
    STALL_BARRIER,
    STALL_FETCH,
    STALL_DEPENDENCY, /* a scalar instruction or a branch waited for the VALU's result */
    STALL_COUNT,
};

struct statistics {
    uint64_t launches;
    uint64_t cycles;
    uint64_t breakdown[CAUSE_COUNT]; /* of `cycles` */
    double seconds;
    struct hit_counts l1, l2, scalar_cache, instruction_cache;
    uint64_t dram_read_bytes, dram_written_bytes;
    uint64_t lds_conflict_cycles;
    struct occupancy occupancy; /* of the longest launch */
};

/* One instruction's totals over all waves. */
struct op_profile {
    uint64_t issues;
    uint64_t cycles;              /* spent issuing it */
    uint64_t stalls[STALL_COUNT]; /* spent waiting to issue it */
    uint64_t l1_misses;           /* in the scalar cache for a scalar load */
    uint64_t l2_misses, lds_conflict_cycles;
    uint64_t pc;
    uint64_t encoding; /* tells apart the instructions that have been at one PC */
    struct inst inst;
};

struct profile {
    uint64_t base;                /* of the image, or else the address at which the code starts */
    enum hardware_stage stage;    /* of its first launch */
    ARRAY(struct op_profile) ops; /* those that have issued, by PC */
    /* Other code than an image is told apart by its bytes, as drivers reuse addresses. */
    const uint8_t *bytes;
    uint64_t size;
};

/* Short phrases for reports: "VGPRs", "vector ALU", "vmcnt". */
const char *limiter_name(enum occupancy_limiter limiter);
const char *cause_name(enum cause cause);
const char *stall_name(enum stall stall);

/* Lists the causes that have cycles, the most first, and returns their number. */
uint32_t statistics_causes(const struct statistics *statistics, enum cause causes[CAUSE_COUNT]);
/* The name of the first of them. */
const char *statistics_bottleneck(const struct statistics *statistics);

#endif
