/* The simulated GPU as a driver sees it: memory, code and launches. */
#ifndef SIM_GPU_H
#define SIM_GPU_H

#include <stdatomic.h>

#include "isa/hardware_stage.h"
#include "sim/core/queries.h"
#include "sim/host.h"
#include "sim/memory.h"
#include "util/transcendental.h"

struct accurate;
struct barriers;
struct checker;
struct code_cache;
struct gpu;
struct gws;
struct image_views;
struct jit;
struct observer;
struct ring_launch;
struct workload;

enum { GDS_BYTES = 64 * 1024 };

/* FLAT reaches LDS and scratch through these 4 GiB windows of the address space. */
#define SHARED_APERTURE UINT64_C(0x0001000000000000)
#define PRIVATE_APERTURE UINT64_C(0x0002000000000000)

#define DEFAULT_STEP_LIMIT UINT64_C(100000000)

/* Stands in for the engine, for whoever executes waves by other means. A dispatch makes one call,
 * and a draw may make many for each of its stages. */
struct executor {
    bool (*run)(void *context, struct gpu *gpu, const struct workload *workload,
                struct error *error);
    void *context;
};

/* Hears of each draw and dispatch as it begins, or as it ends, even by a fault. */
struct launch_hook {
    void (*run)(void *context, const struct gpu *gpu, const struct ring_launch *launch);
    void *context;
};

/* Hears each time that a ring or SDMA polls memory, before it goes on or gives way. */
struct poll_hook {
    void (*run)(void *context, uint64_t address, uint32_t value, bool is_over);
    void *context;
};

/* When hot code is translated to host code. */
enum jit_use { JIT_AUTO, JIT_ALWAYS, JIT_NEVER, JIT_USE_COUNT };

struct gpu_options {
    struct target target;
    bool fast;           /* flat memory on all host cores; no caches, cycles or checkers */
    bool no_checkers;    /* for the accurate engine */
    uint32_t silenced;   /* a bit for each enum finding_kind that is not to be reported */
    uint32_t threads;    /* for the fast engine; 0 for one on each host core */
    uint64_t step_limit; /* instructions before a wave counts as hung; 0 for the default */
    enum host_path host_path;
    enum jit_use jit;
    enum approximation approximation;
    const atomic_bool *cancel;       /* may be NULL; when set, the launch ends in an error */
    const struct observer *observer; /* may be NULL; sees the accurate engine's every step */
    struct executor executor;        /* zeros for the GPU's own engine */
    bool profile;                    /* the accurate engine keeps totals for each instruction */
    struct launch_hook before_launch, after_launch; /* zeros for none, like the next */
    struct poll_hook on_poll;
};

/* Totals over every launch so far. */
struct gpu_counts {
    uint64_t instructions; /* executed, each counted once for its wave */
    uint64_t waves;
    uint64_t out_of_range;      /* lanes that failed a buffer's range check, which is legal */
    uint64_t draws, dispatches; /* that have begun */
};

/* Where the GPU is in a program's work. Both count from 1. */
struct launch_place {
    uint64_t submission; /* for whoever submits to set, or else 0 */
    uint64_t launch;     /* draws and dispatches together, within the submission */
};

struct gpu {
    struct gpu_options options;
    struct memory memory;
    struct code_cache *code_cache;
    struct jit *jit; /* NULL if nothing will be translated */
    struct thread_pool *threads;
    const struct host_routines *host;
    struct gpu_counts counts;
    struct launch_place place;
    struct accurate *accurate; /* NULL with the fast engine */
    struct checker *checker;   /* NULL without checkers */
    struct barriers *barriers; /* of the ring that is running, if it has them checked */
    uint8_t *gds;
    struct gws *gws;
    struct image_views *image_views;
    struct kept_surfaces *kept_surfaces; /* the targets of recent draws; NULL before the first */
    struct query_counters queries;
    uint64_t timestamps; /* that have been read */
    /* The entry point of a shader that the driver adds to its user's. It takes no time, and no
     * count, observer or executor sees it. */
    uint64_t unmeasured_entry;
    struct arena arena;
};

/* How closely the caller looks at a wave, which limits the work that the fast engine leaves out. */
enum code_use {
    CODE_LAUNCHED, /* only at what it stores and exports */
    CODE_DUMPED,   /* at its final registers too */
    CODE_STEPPED,  /* after each op, which the caller runs itself */
};

/* TMPRING_SIZE. The ring is the driver's, and each running wave gets the offset of a part of it. */
struct scratch_ring {
    uint32_t wave_bytes; /* 0 without scratch */
    uint32_t waves;      /* that can have a part at once */
    uint64_t flat_base;  /* before gfx9, the address from which FLAT_SCRATCH counts */
};

/* The registers that set up one shader stage. */
struct shader_state {
    uint64_t entry; /* an address; 0 for a stage without a shader */
    enum hardware_stage stage;
    bool exports_nothing; /* a copy shader, for a stream that is not rasterised */
    uint32_t rsrc1, rsrc2;
    uint32_t user_sgprs[MAX_GFX9_USER_SGPRS];
    uint32_t lds_bytes; /* per workgroup; rounded up to the chip's granule */
    struct scratch_ring scratch;
    uint64_t border_colors; /* TA_BC_BASE_ADDR: the table that samplers may choose from */
    uint32_t default_mtype; /* SH_MEM_CONFIG: the type of FLAT and scalar pointer accesses */
    enum code_use use;
};

uint32_t shader_user_sgprs(const struct shader_state *shader);

/* Work reaches it through a ring: see sim/cp/ring.h. */
struct gpu *gpu_create(const struct gpu_options *options, struct error *error);
void gpu_destroy(struct gpu *gpu);

/* Each acts on every cache of its kind. A dirty line is written back before it is dropped. */
enum cache_action {
    CACHES_INVALIDATE_L1 = 1 << 0,
    CACHES_INVALIDATE_L1_VOLATILE = 1 << 1,
    CACHES_INVALIDATE_SCALAR = 1 << 2,
    CACHES_INVALIDATE_SCALAR_VOLATILE = 1 << 3,
    CACHES_WRITE_BACK_SCALAR = 1 << 4,
    CACHES_INVALIDATE_INSTRUCTIONS = 1 << 5,
    CACHES_WRITE_BACK_L2 = 1 << 6,
    CACHES_INVALIDATE_L2 = 1 << 7,
    CACHES_FLUSH_ALL = CACHES_INVALIDATE_L1 | CACHES_INVALIDATE_SCALAR |
                       CACHES_INVALIDATE_INSTRUCTIONS | CACHES_INVALIDATE_L2,
};

/* Between launches, which flush nothing themselves. Takes the actions in the order above, and adds
 * the time of the write-backs to the cycles. */
void gpu_cache_action(struct gpu *gpu, uint32_t actions);

/* As memory_write, between launches, but the caches above L2 keep the old bytes of their lines. */
bool gpu_write(struct gpu *gpu, uint64_t address, const void *data, uint64_t size);

/* The 100 MHz clock of the packets' timestamps. No two readings are the same. */
uint64_t gpu_timestamp(struct gpu *gpu);

/* How many waves can run at once. */
uint32_t gpu_wave_slots(const struct gpu *gpu);

#endif
