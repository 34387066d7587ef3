/* The state of a wave and of its workgroup. */
#ifndef SIM_CORE_WAVE_H
#define SIM_CORE_WAVE_H

#include "sim/core/code.h"
#include "util/bits.h"

#define foreach_lane(lane, mask) foreach_bit (lane, mask)

enum { VGPR_BYTES = 4 * WAVE_LANES, HIDDEN_VGPRS = 2 };
enum { NO_LANE = -1, PREFETCHED_OPS = 4 };
/* Places in group.recent. Stores have their own, which never hold a read-only mapping. */
enum { RECENT_LOADS = 64, RECENT_STORES = 32, RECENT_PLACES = RECENT_LOADS + RECENT_STORES };

enum wave_state { WAVE_RUNNING, WAVE_AT_BARRIER, WAVE_ENDED, WAVE_FAULTED };

struct export_slot {
    _Alignas(64) uint32_t values[4][WAVE_LANES]; /* with compr, two registers of packed halves */
    uint64_t lanes;
    uint8_t enable;
    bool compr;
};

/* What a wave has exported. A slot's fields are meaningful only if its bit is in `written`. */
struct exports {
    struct export_slot *slots; /* by target, up to the highest that the stage or the code has */
    uint32_t count;
    uint64_t written;
    uint64_t valid_lanes; /* EXEC at the last export with VM set */
    bool has_valid_mask, done;
};

struct wave {
    /* Aligned to 64 bytes, with 4 to spare after the last, and HIDDEN_VGPRS before v0 that a
     * handler may use as it likes. */
    uint32_t (*vgpr)[WAVE_LANES];
    uint32_t *sgpr; /* by operand code, so with VCC, M0 and EXEC */
    bool scc;
    struct alu_state alu;
    uint32_t mode;
    uint32_t trap_status, priority;

    enum wave_state state;
    const struct op *op; /* the next to run, while no handler is running */
    uint64_t executed, out_of_range;
    uint64_t turn_end;   /* the count at which translated code leaves its loops */
    uint32_t gws_ticket; /* not 0 while the wave is queued at a global wave sync resource */
    uint64_t clock;      /* what s_memtime reads; the accurate engine keeps it */

    struct group *group;
    struct memory_port *port;
    struct exports *exports;  /* NULL if the code has no export */
    struct wave_rings *rings; /* NULL outside a draw's stages before the rasteriser */
    uint64_t number;          /* in the launch, for reports */
    uint32_t index;           /* in the group */
    uint32_t slot;            /* unique among running waves: it selects the wave's scratch */
    uint32_t hardware_id;     /* the HW_ID register */

    uint32_t vgpr_count;      /* of `vgpr`, which wave_jump may grow to group->code->vgpr_count */
    struct wave_check *check; /* the checkers' shadow of this wave, or NULL */

    /* The last partial EXEC that the VALU met, and the same with a whole dword for each lane. */
    uint64_t spread_exec;
    _Alignas(64) uint32_t exec_row[WAVE_LANES];
};

/* Of an allocation, as far as vector code may go; empty if zeroed. */
struct host_range {
    uint64_t address, size;
    uint8_t *bytes;
};

/* What each wave of a launch starts from. */
struct wave_origin {
    uint32_t user_sgprs[MAX_GFX9_USER_SGPRS];
    uint32_t mode;
    uint32_t stale_vgprs; /* how many an earlier wave may have left a value in */
    /* A grid's local ids, for its first VGPRs: each axis has a value for each work-item. */
    uint32_t (*local_ids)[MAX_GROUP_SIZE];
    uint32_t id_vgprs;
};

struct group {
    struct gpu *gpu;
    struct jump_cache *jumps;
    const struct shader_state *shader;
    const struct code *code; /* at the entry point; it gives the sizes of the register files */
    struct wave_origin origin;
    struct wave *waves;
    uint32_t wave_count;
    uint32_t id[3];
    bool is_alone; /* its launch has one host thread */
    /* How many registers and bytes, from the first, the launch gave a value. The checkers take the
     * rest as undefined. group_start says that all have one. */
    uint32_t defined_sgprs, defined_vgprs, defined_lds_bytes;
    uint8_t *lds;
    uint32_t lds_bytes;
    /* What recent instructions found in GPU memory: see wave_allocation. */
    struct host_range recent[RECENT_PLACES];
    /* By the same places, what image ops have kept in the arena. A thread's groups may share it. */
    struct op_memo **memos;
    void *data; /* workload.group_bytes of the workload's own */
    struct arena *arena;
    struct error *error;
    struct group_check *check;
};

static inline uint64_t wave_sgpr64(const struct wave *wave, uint32_t number)
{
    uint64_t value;
    memcpy(&value, &wave->sgpr[number], sizeof value);
    return value;
}

static inline void wave_set_sgpr64(struct wave *wave, uint32_t number, uint64_t value)
{
    memcpy(&wave->sgpr[number], &value, sizeof value);
}

static inline uint64_t wave_exec(const struct wave *wave)
{
    return wave_sgpr64(wave, SGPR_EXEC);
}

static inline const struct target *wave_target(const struct wave *wave)
{
    return &wave->group->gpu->options.target;
}

/* As alu_enter, but keeps the host's controls if it can. `previous` is NULL, or the wave whose
 * handler ran last. */
static inline void wave_take_over(struct wave *wave, const struct wave *previous)
{
    if (previous && previous->mode == wave->mode)
        wave->alu = previous->alu;
    else
        alu_enter(wave);
}

/* Ends a common handler in place of op + 1. In the fast engine it jumps straight to the next
 * handler, which costs the host half as much as a return and a call. */
static inline const struct op *op_continue(struct wave *wave, const struct op *op)
{
    if (!op->then)
        return op + 1;
    /* A large shader's ops overflow the host's first cache. Each has two busy lines. */
    __builtin_prefetch(op + PREFETCHED_OPS);
    __builtin_prefetch((const char *)(op + PREFETCHED_OPS) + CACHE_LINE_BYTES);
    wave->executed += op->steps;
    return op->then(wave, op->next);
}

/* Ends the wave, or parks it at a barrier, after `op`. Returns NULL. */
static inline const struct op *wave_stop(struct wave *wave, const struct op *op,
                                         enum wave_state state)
{
    wave->state = state;
    wave->op = op + 1;
    return NULL;
}

/* Gives the wave that many VGPRs, and keeps the values of those that it had. */
void wave_grow_vgprs(struct wave *wave, struct arena *arena, uint32_t count);

/* For the handler of `op`: the op at any address. Returns NULL if the wave has faulted. */
const struct op *wave_jump(struct wave *wave, const struct op *op, uint64_t address);

/* For engines, as a wave starts or leaves a barrier: moves it to the new code if another wave has
 * rewritten its own and invalidated the instruction cache. The wave may fault. */
void wave_leave_outdated_code(struct wave *wave);

/* Ends the launch with an error that gives the cause, then PC, instruction, wave and lane (or
 * NO_LANE). Returns NULL. */
const struct op *wave_fault(struct wave *wave, const struct op *op, enum status status,
                            int32_t lane, const char *format, ...) PRINTF_LIKE(5);

/* The fault of a wave that passed the step limit, or whose launch was cancelled. True if so. */
bool wave_must_stop(struct wave *wave);

/* The SGPR that TG_SIZE_EN asks for: the first wave in bit 31, the ordered-append term from bit 6,
 * and the group's waves. */
static inline uint32_t wave_group_info(const struct wave *wave)
{
    return (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | wave->group->wave_count;
}

/* The wave's byte offset in scratch memory. */
uint32_t wave_scratch_offset(const struct wave *wave);

/* Where FLAT and SCRATCH instructions find the wave's scratch. */
uint64_t wave_flat_scratch(const struct wave *wave);

/* How many VGPRs each wave is granted. */
uint32_t shader_allocated_vgprs(const struct shader_state *shader, const struct code *code);

/* Likewise SGPRs, by RSRC1 alone. */
uint32_t shader_allocated_sgprs(const struct shader_state *shader, const struct target *target);

#endif
