/* The GPU's rings, and the packets that the kernel puts round each job (amdgpu_ib_schedule, and
 * the emit_mem_sync and emit_fence functions of gfx_v6_0.c to gfx_v9_0.c). */
#include <string.h>

#include "frontend/drm/node.h"
#include "isa/pm4/packets.h"
#include "sim/cp/sdma.h"

enum { EVENT_INDEX_EOP = 5, POLL_INTERVAL = 10 };

/* A job keeps its engine from its first packet to its last, so a wait holds up the whole ring. */
struct engine {
    struct ring *ring; /* made at first use; SDMA has none */
    struct sdma sdma;
    bool is_busy;
    struct error wait; /* what it last waited for */
};

static struct engine engines[ENGINE_KINDS][MAX_QUEUES];

/* In the kernel's own page. */
static struct command_buffer memory_sync, fence, write_back_fence;

static void emit_memory_sync(struct pm4_stream *stream)
{
    const uint32_t actions = CP_COHER_CNTL_TCL1_ACTION_ENA | CP_COHER_CNTL_TC_ACTION_ENA |
                             CP_COHER_CNTL_SH_KCACHE_ACTION_ENA |
                             CP_COHER_CNTL_SH_ICACHE_ACTION_ENA |
                             (stream->gfx >= GFX8 ? CP_COHER_CNTL_TC_WB_ACTION_ENA : 0);

    if (stream->gfx == GFX6)
        PM4_EMIT(stream, SURFACE_SYNC, actions, UINT32_MAX, 0, POLL_INTERVAL);
    else
        PM4_EMIT(stream, ACQUIRE_MEM, actions, UINT32_MAX, UINT8_MAX, 0, 0, POLL_INTERVAL);
}

/* It writes no sequence number: the scheduler knows when a ring has ended. */
static void emit_end_of_pipe(struct pm4_stream *stream, uint32_t actions)
{
    const uint32_t event =
        EVENT_CACHE_FLUSH_AND_INV_TS | field_put(EVENT_INDEX_EOP, EVENT_WRITE_INDEX) | actions;

    if (stream->gfx == GFX9)
        PM4_EMIT(stream, RELEASE_MEM, event, 0, 0, 0, 0, 0, 0);
    else
        PM4_EMIT(stream, EVENT_WRITE_EOP, event, 0, 0, 0, 0);
}

static void emit_fence(struct pm4_stream *stream)
{
    if (stream->gfx == GFX6) {
        emit_memory_sync(stream);
        emit_end_of_pipe(stream, 0);
    } else {
        emit_end_of_pipe(stream, RELEASE_MEM_TCL1_ACTION_ENA | RELEASE_MEM_TC_ACTION_ENA |
                                     (stream->gfx >= GFX8 ? RELEASE_MEM_TC_WB_ACTION_ENA : 0));
    }
}

/* Only gfx9's kernel driver heeds AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE. */
static void emit_write_back_fence(struct pm4_stream *stream)
{
    if (stream->gfx == GFX9)
        emit_end_of_pipe(stream, RELEASE_MEM_TC_WB_ACTION_ENA | RELEASE_MEM_TC_NC_ACTION_ENA);
    else
        emit_fence(stream);
}

static struct command_buffer append(struct pm4_stream *stream, void (*emit)(struct pm4_stream *))
{
    const uint32_t first = stream->words.count;

    emit(stream);
    return (struct command_buffer){vm_kernel_address() + 4 * first, stream->words.count - first};
}

bool engines_start(struct error *error)
{
    static _Alignas(PAGE_BYTES) uint8_t page[PAGE_BYTES];
    struct arena arena = {0};
    struct pm4_stream stream = {&arena, node.target->gfx};

    memory_sync = append(&stream, emit_memory_sync);
    fence = append(&stream, emit_fence);
    write_back_fence = append(&stream, emit_write_back_fence);
    memcpy(page, stream.words.items, 4 * stream.words.count);
    arena_free(&arena);
    return memory_map_host(&node.gpu->memory, vm_kernel_address(), sizeof page, page,
                           MAPPING_READ_ONLY, "the kernel's packets", error);
}

static struct engine *take_engine(uint32_t kind)
{
    for (uint32_t i = 0; i < card_queue_count(kind); i++) {
        struct engine *engine = &engines[kind][i];
        if (engine->is_busy)
            continue;
        if (!engine->ring && kind != AMDGPU_HW_IP_DMA)
            engine->ring =
                ring_create(node.gpu, kind == AMDGPU_HW_IP_GFX ? RING_GRAPHICS : RING_COMPUTE);
        engine->is_busy = true;
        return engine;
    }
    return NULL;
}

static uint32_t step_count(const struct job *job)
{
    return job->buffers.count ? job->buffers.count + 2 : 0;
}

static struct command_buffer step_buffer(const struct job *job)
{
    const struct command_buffer nothing = {0};

    if (job->step > 0 && job->step <= job->buffers.count)
        return job->buffers.items[job->step - 1];
    if (!job->engine->ring) /* SDMA has no caches */
        return nothing;
    if (job->step == 0)
        return job->first_flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC ? memory_sync : nothing;
    return job->last_flags & AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE ? write_back_fence : fence;
}

static struct record_queue queue_of(const struct engine *engine)
{
    static const enum queue_kind kinds[ENGINE_KINDS] = {QUEUE_GRAPHICS, QUEUE_COMPUTE, QUEUE_SDMA};
    const uint32_t number = ((uintptr_t)engine - (uintptr_t)engines) / sizeof *engine;

    return (struct record_queue){number, kinds[number / MAX_QUEUES]};
}

static void start_step(const struct job *job)
{
    const struct command_buffer buffer = step_buffer(job);
    struct engine *engine = job->engine;

    engine->wait.message[0] = '\0';
    capture_start(node.capture, queue_of(engine), engine->ring, buffer.address, buffer.dwords);
    if (engine->ring)
        ring_start(engine->ring, buffer.address, buffer.dwords);
    else
        engine->sdma = (struct sdma){node.gpu, buffer.address, buffer.dwords};
}

enum job_state engine_run(struct job *job, uint32_t kind, struct error *error)
{
    if (job->step == step_count(job))
        return JOB_DONE;
    if (!job->engine) {
        if (!(job->engine = take_engine(kind)))
            return JOB_WAITING;
        start_step(job);
    }
    for (struct engine *engine = job->engine;; start_step(job)) {
        capture_run(node.capture, queue_of(engine));
        const enum ring_state state =
            engine->ring ? ring_run(engine->ring, error) : sdma_run(&engine->sdma, error);
        if (state == RING_FAULTED)
            return JOB_FAULTED;
        if (state == RING_WAITING) {
            const bool is_same = strcmp(engine->wait.message, error->message) == 0;
            engine->wait = *error;
            return is_same ? JOB_WAITING : JOB_MOVED_ON;
        }
        capture_idle(node.capture, queue_of(engine));
        if (++job->step == step_count(job))
            break;
    }
    engine_release(job);
    return JOB_DONE;
}

void engine_release(struct job *job)
{
    if (job->engine)
        job->engine->is_busy = false;
    job->engine = NULL;
}

void engines_reset(void)
{
    for (uint32_t kind = 0; kind < ENGINE_KINDS; kind++) {
        for (uint32_t i = 0; i < MAX_QUEUES; i++) {
            ring_destroy(engines[kind][i].ring);
            engines[kind][i].ring = NULL;
        }
    }
    gpu_cache_action(node.gpu, CACHES_FLUSH_ALL);
}
