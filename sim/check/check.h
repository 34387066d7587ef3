/* The checkers. They follow the program's order and not its timing, so they fire even when the
 * values come out right. The accurate engine calls them if gpu->checker is set. */
#ifndef SIM_CHECK_CHECK_H
#define SIM_CHECK_CHECK_H

#include "sim/check/summary.h"
#include "sim/exec/memory/access.h"

enum finding_kind {
    FINDING_MISSING_WAITCNT,
    FINDING_MISSING_WAIT_STATES,
    FINDING_STALE_READ,
    FINDING_LDS_RACE,
    FINDING_UNDEFINED_VALUE,
    FINDING_MISALIGNED_ATOMIC,
    FINDING_MISSING_EXPORT,
    FINDING_UNALLOCATED_REGISTER,
    FINDING_UNALLOCATED_LDS,
    FINDING_BUFFER_OVERRUN,
    FINDING_RING_OVERRUN,
    FINDING_MISSING_BARRIER,
    FINDING_ILLEGAL_INSTRUCTION,
    FINDING_ERRATUM,
    FINDING_UNALLOCATED_SCRATCH,
    FINDING_UNORDERED_ACCESS,
    FINDING_MISSING_WRITE_BACK,
    FINDING_KIND_COUNT,
};

/* Repeats of one kind at one instruction are folded into the first. */
struct finding {
    enum finding_kind kind;
    enum hardware_stage stage;
    struct launch_place place;
    uint64_t pc, address; /* in its image, and in GPU memory */
    const char *disassembly, *message;
    bool has_no_wave; /* a fixed-function block made it, and `disassembly` names that */
    uint64_t wave;
    int32_t lane; /* or NO_LANE */
    uint64_t count;
    struct finding_access { /* of a race or a stale read */
        bool is_known, writes;
        uint64_t address;
    } access;
    const char *source; /* such as "blur.cl:12 in blur", or NULL */
};

struct finding_info {
    const char *name; /* "missing-waitcnt": the JSON's kind */
    const char *rule, *fix;
};

const struct finding_info *finding_info(enum finding_kind kind);

/* All so far, in the order found; none without checkers. */
uint32_t gpu_finding_count(const struct gpu *gpu);
const struct finding *gpu_finding(const struct gpu *gpu, uint32_t index);

struct checker *checker_create(void);
void checker_destroy(struct checker *checker);

/* Once after group_create, with the same arena. */
void check_attach(struct arena *arena, struct group *group, uint32_t waves_per_group);
/* After the workload has started the group. */
void check_group_start(struct group *group);
/* When the group's waves leave a barrier. */
void check_barrier(struct group *group);

struct access_place {
    uint32_t launch, cu;
};

/* Where an access lies in LDS. */
struct lds_footprint {
    uint32_t start, end;
    bool is_array; /* each lane starts where the one before ends */
    /* Unless `offsets` is NULL, it lasts as long as the launch, and gives each lane's address. */
    uint16_t base;
    const uint16_t *offsets;
};

/* From the port's access, command and note_shared. */
void check_global_access(struct wave *wave, const struct op *op, const struct access *access,
                         const struct check_summary *summary, struct access_place place);
void check_cache_command(struct wave *wave, enum cache_command command);
void check_shared_access(struct wave *wave, const struct op *op, const struct access *access,
                         const struct lds_footprint *footprint);

/* From handlers, if the wave has `check`, for a scalar or LDS access that is out of range. */
void check_scalar_overfetch(struct wave *wave, const struct op *op, uint64_t address);
void check_lds_bounds(struct wave *wave, const struct op *op, uint32_t lane, uint32_t address,
                      uint32_t bytes);

/* For an access that left the vector code. The fast engine makes this check too. */
void check_overrun(struct wave *wave, const struct op *op, const struct access *access);

/* From the command processor, before a launch whose packet may break a row of the errata. */
void check_packet(struct gpu *gpu, enum quirk quirk, bool breaks);

/* Records a finding, such as the caches' stale reads. Returns NULL unless it is a new one. */
struct finding *check_report(struct wave *wave, const struct op *op, enum finding_kind kind,
                             int32_t lane, const char *format, ...) PRINTF_LIKE(5);
/* Likewise for a block that runs no code. Its repeats are folded by `block`, a constant string. */
void check_report_block(struct gpu *gpu, enum finding_kind kind, const char *block, uint64_t launch,
                        const char *message);

/* The same from a handler, which the fast engine runs on many threads. */
void check_report_from_thread(struct wave *wave, const struct op *op, enum finding_kind kind,
                              uint32_t lane, const char *message);

#endif
