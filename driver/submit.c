#include "driver/submit.h"

#include "driver/capture/writer.h"
#include "isa/assembler.h"
#include "sim/core/stage_registers.h"
#include "sim/cp/ring.h"

/* The driver's own memory lies apart, so that it moves none of the user's. */
#define OWN_ADDRESS UINT64_C(0x7fff00000000)
enum { COMMAND_BYTES = 16 * 1024, OWN_SPACING = 1 << 20, POLL_INTERVAL = 10 };

struct submitter {
    struct gpu *gpu;
    struct ring *ring;
    struct capture_writer *capture;      /* may be NULL */
    uint64_t commands, rectangle_shader; /* 0 until they are needed */
    uint64_t next_address;
    bool has_warm_caches;
    struct pm4_stream stream;
    struct arena arena;
};

/* Vertices 0, 1 and 2 are the top left, top right and bottom left corners. */
static const char rectangle_source[] = "v_and_b32 v1, 1, v0\n"
                                       "v_lshrrev_b32 v2, 1, v0\n"
                                       "v_cvt_f32_u32 v1, v1\n"
                                       "v_cvt_f32_u32 v2, v2\n"
                                       "v_mad_f32 v3, v1, 2.0, -1.0\n"
                                       "v_mad_f32 v4, v2, 2.0, -1.0\n"
                                       "v_mov_b32 v5, 0\n"
                                       "v_mov_b32 v6, 1.0\n"
                                       "exp pos0 v3, v4, v5, v6 done\n"
                                       "exp param0 v1, v2, v5, v6\n"
                                       "s_endpgm\n";
enum { RECTANGLE_VGPRS = 7, RECTANGLE_VERTICES = 3 };

struct submitter *submitter_create(struct gpu *gpu)
{
    struct submitter *submitter = arena_new_owner(struct submitter, arena);

    submitter->gpu = gpu;
    submitter->ring = ring_create(gpu, RING_GRAPHICS);
    ring_skip_barrier_checks(submitter->ring);
    submitter->next_address = OWN_ADDRESS;
    submitter->stream = (struct pm4_stream){&submitter->arena, gpu->options.target.gfx};
    return submitter;
}

void submitter_destroy(struct submitter *submitter)
{
    ring_destroy(submitter->ring);
    arena_free(&submitter->arena);
}

void submitter_capture(struct submitter *submitter, struct capture_writer *writer)
{
    submitter->capture = writer;
}

static bool run_commands(struct submitter *submitter, uint32_t dwords, struct error *error)
{
    const struct record_queue queue = {.kind = QUEUE_GRAPHICS};
    struct capture_writer *capture = submitter->capture;

    capture_begin_turn(capture, (struct launch_place){0});
    capture_start(capture, queue, submitter->ring, submitter->commands, dwords);
    capture_run(capture, queue);
    ring_start(submitter->ring, submitter->commands, dwords);
    if (ring_run(submitter->ring, error) != RING_IDLE) {
        capture_reset(capture);
        return false;
    }
    capture_idle(capture, queue);
    capture_end_turn(capture);
    return true;
}

static uint64_t map_own(struct submitter *submitter, uint64_t size, const char *name,
                        struct error *error)
{
    const uint64_t address = submitter->next_address;

    submitter->next_address += OWN_SPACING;
    return memory_map(&submitter->gpu->memory, address, size, name, error) ? address : 0;
}

bool submit_stream(struct submitter *submitter, const struct pm4_stream *stream,
                   struct error *error)
{
    const size_t size = stream->words.count * sizeof *stream->words.items;

    if (!submitter->commands &&
        !(submitter->commands = map_own(submitter, COMMAND_BYTES, "the command buffer", error)))
        return false;
    if (!memory_write(&submitter->gpu->memory, submitter->commands, stream->words.items, size))
        return fail(error, STATUS_BAD_INPUT, "a command buffer is limited to %d bytes",
                    COMMAND_BYTES);
    if (run_commands(submitter, stream->words.count, error))
        return true;
    gpu_cache_action(submitter->gpu, CACHES_FLUSH_ALL); /* as the reset after a fault does */
    return false;
}

static struct pm4_stream *start_stream(struct submitter *submitter)
{
    submitter->stream.words.count = submitter->stream.next_address = 0;
    return &submitter->stream;
}

static void emit_acquire(struct pm4_stream *stream, enum event wait, uint32_t actions)
{
    actions |= CP_COHER_CNTL_TCL1_ACTION_ENA | CP_COHER_CNTL_SH_KCACHE_ACTION_ENA;
    PM4_EMIT(stream, EVENT_WRITE, wait | field_put(EVENT_INDEX_PARTIAL_FLUSH, EVENT_WRITE_INDEX));
    if (stream->gfx == GFX6)
        PM4_EMIT(stream, SURFACE_SYNC, actions, UINT32_MAX, 0, POLL_INTERVAL);
    else
        PM4_EMIT(stream, ACQUIRE_MEM, actions, UINT32_MAX, UINT8_MAX, 0, 0, POLL_INTERVAL);
}

void emit_barrier(struct pm4_stream *stream, enum event wait)
{
    const uint32_t targets = CP_COHER_CNTL_CB_ACTION_ENA | CP_COHER_CNTL_DB_ACTION_ENA;

    if (wait == EVENT_PS_PARTIAL_FLUSH)
        PM4_EMIT(stream, EVENT_WRITE, EVENT_CACHE_FLUSH_AND_INV);
    emit_acquire(stream, wait,
                 CP_COHER_CNTL_TC_ACTION_ENA | CP_COHER_CNTL_TC_WB_ACTION_ENA |
                     CP_COHER_CNTL_SH_ICACHE_ACTION_ENA |
                     (wait == EVENT_PS_PARTIAL_FLUSH ? targets : 0));
}

bool submitter_has_warm_caches(const struct submitter *submitter)
{
    return submitter->has_warm_caches;
}

bool submit_flush(struct submitter *submitter, struct error *error)
{
    if (!submitter->has_warm_caches)
        return true;
    submitter->has_warm_caches = false;
    emit_barrier(start_stream(submitter), EVENT_CS_PARTIAL_FLUSH);
    return submit_stream(submitter, &submitter->stream, error);
}

static uint32_t replace_field(uint32_t word, uint32_t mask, uint64_t value)
{
    return mask ? (word & ~mask) | field_put(MIN(value, field_get(mask, mask)), mask) : word;
}

static void emit_shader(struct pm4_stream *stream, const struct target *target,
                        const struct shader_state *shader)
{
    const struct stage_registers *ids = stage_registers(target, shader->stage);
    const uint32_t granules = divide_up(shader->lds_bytes, target->lds_granule);

    pm4_set_base(stream, ids->program, ids->program_high, shader->entry);
    pm4_set(stream, ids->rsrc1, shader->rsrc1);
    pm4_set(stream, ids->rsrc2, replace_field(shader->rsrc2, ids->lds_size, granules));
    for (uint32_t n = 0; n < MIN(shader_user_sgprs(shader), register_info(ids->user_data)->count);
         n++)
        pm4_set(stream, ids->user_data + n, shader->user_sgprs[n]);
}

/* What the stages of one launch share. */
static void emit_memory_state(struct pm4_stream *stream, const struct shader_state *shader,
                              const struct scratch_ring *scratch)
{
    pm4_set(stream, shader->stage == HW_CS ? REG_COMPUTE_TMPRING_SIZE : REG_SPI_TMPRING_SIZE,
            field_put(scratch->waves, SPI_TMPRING_SIZE_WAVES) |
                field_put(scratch->wave_bytes / SCRATCH_WAVE_GRANULE, SPI_TMPRING_SIZE_WAVESIZE));
    pm4_set(stream, REG_SH_HIDDEN_PRIVATE_BASE_VMID, scratch->flat_base / PRIVATE_BASE_ALIGNMENT);
    pm4_set(stream, REG_SH_MEM_CONFIG,
            field_put(shader->default_mtype, default_mtype_field(stream->gfx)));
}

void emit_dispatch(struct pm4_stream *stream, const struct target *target,
                   const struct dispatch_call *dispatch)
{
    uint32_t groups[3];

    emit_shader(stream, target, &dispatch->shader);
    emit_memory_state(stream, &dispatch->shader, &dispatch->shader.scratch);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t size = MAX(dispatch->group[axis], 1), rest = dispatch->grid[axis] % size;
        groups[axis] = (uint32_t)divide_up(dispatch->grid[axis], size);
        pm4_set(stream, REG_COMPUTE_NUM_THREAD + axis,
                replace_field(field_put(rest ? rest : size, COMPUTE_NUM_THREAD_NUM_THREAD_PARTIAL),
                              COMPUTE_NUM_THREAD_NUM_THREAD_FULL, dispatch->group[axis]));
    }
    PM4_EMIT(stream, DISPATCH_DIRECT, groups[0], groups[1], groups[2],
             COMPUTE_DISPATCH_INITIATOR_COMPUTE_SHADER_EN |
                 COMPUTE_DISPATCH_INITIATOR_PARTIAL_TG_EN |
                 COMPUTE_DISPATCH_INITIATOR_FORCE_START_AT_000);
}

bool submit_dispatch(struct submitter *submitter, const struct dispatch_call *dispatch,
                     struct error *error)
{
    struct pm4_stream *stream = start_stream(submitter);

    emit_dispatch(stream, &submitter->gpu->options.target, dispatch);
    if (dispatch->keeps_caches)
        emit_acquire(stream, EVENT_CS_PARTIAL_FLUSH, 0);
    else
        emit_barrier(stream, EVENT_CS_PARTIAL_FLUSH);
    submitter->has_warm_caches = dispatch->keeps_caches;
    return submit_stream(submitter, stream, error);
}

static bool load_rectangle_shader(struct submitter *submitter, struct error *error)
{
    struct gpu *gpu = submitter->gpu;
    struct bytes code;

    if (submitter->rectangle_shader)
        return true;
    if (!isa_assemble_words(&submitter->arena, &gpu->options.target, rectangle_source, &code,
                            error))
        return false;
    submitter->rectangle_shader = map_own(submitter, code.size, "the rectangle's shader", error);
    gpu->unmeasured_entry = submitter->rectangle_shader;
    return submitter->rectangle_shader &&
           memory_write(&gpu->memory, submitter->rectangle_shader, code.data, code.size);
}

static void emit_geometry(struct pm4_stream *stream, const struct geometry *geometry)
{
    const uint32_t bytes = geometry->index_bytes;

    pm4_set(stream, REG_VGT_PRIMITIVE_TYPE, geometry->topology);
    pm4_set(stream, REG_VGT_INSTANCE_STEP_RATE_0, 1);
    pm4_set(stream, REG_VGT_MULTI_PRIM_IB_RESET_EN, geometry->primitive_restart);
    pm4_set(stream, REG_VGT_MULTI_PRIM_IB_RESET_INDX, low_mask(8 * bytes));
    PM4_EMIT(stream, NUM_INSTANCES, geometry->instances);
    if (!bytes) {
        PM4_EMIT(stream, DRAW_INDEX_AUTO, geometry->count, INDICES_AUTOMATIC);
        return;
    }
    PM4_EMIT(stream, INDEX_TYPE, bytes == 1 ? INDEX_8 : bytes == 2 ? INDEX_16 : INDEX_32);
    PM4_EMIT(stream, DRAW_INDEX_2, geometry->count, PM4_ADDRESS(geometry->index_address),
             geometry->count, INDICES_FROM_MEMORY);
}

static bool submit_geometry(struct submitter *submitter, const struct draw_call *draw,
                            const struct shader_state *vertex, const struct geometry *geometry,
                            struct error *error)
{
    const struct target *target = &submitter->gpu->options.target;
    const struct shader_state *pixel = draw->pixel_shader.entry ? &draw->pixel_shader : vertex;
    struct pm4_stream *stream = start_stream(submitter);

    if (submitter->has_warm_caches) /* the index fetcher and the back ends may go past L2 */
        emit_barrier(stream, EVENT_CS_PARTIAL_FLUSH);
    submitter->has_warm_caches = false;
    PM4_EMIT(stream, CLEAR_STATE, 0);
    if (!draw_emit_state(stream, target, draw, error))
        return false;
    emit_shader(stream, target, vertex);
    if (pixel != vertex)
        emit_shader(stream, target, pixel);
    emit_memory_state(stream, pixel,
                      vertex->scratch.wave_bytes > pixel->scratch.wave_bytes ? &vertex->scratch
                                                                             : &pixel->scratch);
    if (geometry->instances)
        emit_geometry(stream, geometry);
    emit_barrier(stream, EVENT_PS_PARTIAL_FLUSH);
    return submit_stream(submitter, stream, error);
}

/* Chips before gfx8 have no 8-bit indices, so they get a wider copy. */
static bool submit_widened(struct submitter *submitter, const struct draw_call *draw,
                           struct error *error)
{
    struct memory *memory = &submitter->gpu->memory;
    struct geometry wide = draw->geometry;
    const uint64_t size = (uint64_t)wide.count * sizeof(uint16_t);
    const uint8_t *narrow = memory_bytes(memory, wide.index_address, wide.count);

    if (!narrow)
        return fail(error, STATUS_FAULT, "the index buffer does not hold the draw's %u indices",
                    wide.count);
    wide.index_bytes = sizeof(uint16_t);
    wide.index_address = memory_allocate(memory, size, "widened indices", error);
    if (!wide.index_address)
        return false;

    uint16_t *indices = (void *)memory_bytes(memory, wide.index_address, size);
    for (uint32_t n = 0; n < wide.count; n++)
        indices[n] = wide.primitive_restart && narrow[n] == UINT8_MAX ? UINT16_MAX : narrow[n];
    bool drawn = submit_geometry(submitter, draw, &draw->vertex_shader, &wide, error);
    memory_release(memory, wide.index_address);
    return drawn;
}

static bool submit_rectangle(struct submitter *submitter, const struct draw_call *draw,
                             struct error *error)
{
    if (!load_rectangle_shader(submitter, error))
        return false;

    const struct geometry corners = {PRIMITIVE_RECTANGLE_LIST, RECTANGLE_VERTICES, 1};
    const struct shader_state shader = {
        .entry = submitter->rectangle_shader,
        .stage = HW_VS,
        .rsrc1 = rsrc1_pack(RECTANGLE_VGPRS, SGPR_INIT_COUNT, MODE_GRAPHICS_DEFAULT),
    };
    return submit_geometry(submitter, draw, &shader, &corners, error);
}

bool submit_draw(struct submitter *submitter, const struct draw_call *draw, struct error *error)
{
    const struct geometry *geometry = &draw->geometry;

    if (!draw->vertex_shader.entry)
        return submit_rectangle(submitter, draw, error);
    if (geometry->index_bytes == 1 && geometry->count && submitter->stream.gfx < GFX8)
        return submit_widened(submitter, draw, error);
    return submit_geometry(submitter, draw, &draw->vertex_shader, geometry, error);
}
