#include "tools/capture/watched.h"

#include <zlib.h>

#include "isa/descriptor.h"
#include "sim/exec/memory/access.h"

struct saved_chunk {
    uint8_t *place;
    const uint8_t *bytes;
    size_t size;
};

static void save_chunk(struct watched *watched, struct launch_output *output, uint64_t offset)
{
    const uint64_t start = offset - offset % CHUNK_BYTES;
    const size_t size = MIN(output->size - start, CHUNK_BYTES);
    uint8_t **chunk = &output->old_chunks[offset / CHUNK_BYTES];

    if (*chunk)
        return;
    *chunk = memcpy(arena_alloc(&watched->arena, CHUNK_BYTES), output->bytes + start, size);
    array_push(&watched->arena, &watched->saved,
               (struct saved_chunk){output->bytes + start, *chunk, size});
}

/* NULL unless its memory is writable and in one piece. */
static struct launch_output *add_output(struct watched *watched, struct launch_output model)
{
    struct arena *arena = &watched->arena;

    if (!(model.bytes = memory_bytes(&watched->gpu->memory, model.address, model.size)))
        return NULL;
    model.old_chunks = arena_array(arena, uint8_t *, model.size / CHUNK_BYTES + 1);
    array_push(arena, &watched->outputs, arena_copy(arena, &model, sizeof model));
    return *array_last(&watched->outputs);
}

static struct launch_output *add_image(struct watched *watched, enum output_kind kind,
                                       const struct target_image *image, struct rectangle area)
{
    struct surface_layout *layout = arena_new(&watched->arena, struct surface_layout);
    struct error told_later;

    if (!surface_lay_out(&watched->gpu->options.target, &image->surface, layout, &told_later))
        return NULL;
    return add_output(watched,
                      (struct launch_output){kind, canonical_address(layout->address), layout->size,
                                             .image = *image, .layout = layout, .area = area});
}

static struct launch_output *find_image(struct watched *watched, const uint32_t *words)
{
    const enum gfx_level gfx = watched->gpu->options.target.gfx;
    const struct image_descriptor view = image_descriptor_unpack(gfx, words);

    if (!format_is_supported(view.format) || CHUNK_BYTES % format_bytes(view.format))
        return NULL;
    struct target_image image = descriptor_image(gfx, &view);
    const struct surface *surface = &image.surface;
    array_foreach (output, &watched->outputs) {
        const struct surface *known = &(*output)->image.surface;
        if ((*output)->kind == OUTPUT_IMAGE && known->address == surface->address &&
            known->view_level == surface->view_level)
            return *output;
    }
    return add_image(watched, OUTPUT_IMAGE, &image,
                     (struct rectangle){0, 0, (int32_t)image.width, (int32_t)image.height});
}

/* Offsets count from the descriptor's base, or without one from the mapping's. */
static struct launch_output *find_buffer(struct watched *watched,
                                         const struct buffer_descriptor *buffer, uint64_t address)
{
    const struct allocation *mapping = memory_nearest(&watched->gpu->memory, address);

    if (!mapping || address >= mapping->end)
        return NULL;
    const uint64_t base =
        buffer->address <= address ? MAX(buffer->address, mapping->address) : mapping->address;
    array_foreach (output, &watched->outputs) {
        if ((*output)->kind == OUTPUT_BUFFER && (*output)->address == base)
            return *output;
    }
    return add_output(watched, (struct launch_output){OUTPUT_BUFFER, base, mapping->end - base,
                                                      .declared_size = buffer->num_records});
}

static void note_origin(struct watched *watched, const struct wave *wave, uint32_t lane)
{
    watched->origin = (struct store_origin){true, wave->group->shader->stage, watched->runs - 1,
                                            lane, wave->number};
}

static void before_store(struct watched *watched, const struct wave *wave, const struct op *op,
                         const struct access *access)
{
    const enum format format = opcode_info(op->inst.opcode)->format;
    const enum hardware_stage stage = wave->group->shader->stage;
    const bool has_descriptor = format == FORMAT_MUBUF || format == FORMAT_MTBUF;
    const uint32_t *words =
        has_descriptor || format == FORMAT_MIMG ? &wave->sgpr[op->inst.src[2].value] : NULL;
    const struct buffer_descriptor buffer =
        has_descriptor ? buffer_descriptor_unpack(wave_target(wave)->gfx, words)
                       : (struct buffer_descriptor){0};

    /* Scratch and the rings between stages are the compiler's own. */
    if (access->policy.is_scratch || buffer.swizzle ||
        (stage != HW_CS && !hardware_stage_exports(stage)))
        return;
    struct launch_output *output = format == FORMAT_MIMG ? find_image(watched, words) : NULL;
    foreach_lane (lane, access->lanes) {
        const uint64_t address = canonical_address(access_address(access, lane));
        if (!output || address - output->address >= output->size)
            output = find_buffer(watched, &buffer, address);
        if (!output || address < output->address)
            continue;
        const uint64_t offset = address - output->address;
        save_chunk(watched, output, offset);
        save_chunk(watched, output, MIN(offset + access->bytes, output->size) - 1);
        if ((uintptr_t)watched->sought - (uintptr_t)(output->bytes + offset) < access->bytes)
            note_origin(watched, wave, lane);
    }
}

static void before_access(void *context, const struct wave *wave, const struct op *op,
                          const struct access *access)
{
    if (access->kind != ACCESS_LOAD)
        before_store(context, wave, op, access);
}

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct watched *watched = context;
    const struct code *code = workload->code;
    const enum hardware_stage stage = workload->shader->stage;

    watched->runs++;
    if (!watched->entries[stage] && code->bytes)
        watched->code_sums[stage] = crc32_z(0, code->bytes, code->end - code->start);
    watched->entries[stage] = code->start;
    if (watched->guest->launch_start)
        watched->guest->launch_start(watched->guest->context, workload, cycle);
}

static void wave_start(void *context, const struct wave_event *event)
{
    const struct observer *guest = ((const struct watched *)context)->guest;
    guest->wave_start(guest->context, event);
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct observer *guest = ((const struct watched *)context)->guest;
    guest->before_op(guest->context, event, op);
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct observer *guest = ((const struct watched *)context)->guest;
    guest->after_op(guest->context, event, op);
}

static bool execute(struct watched *watched, const struct observer *guest, struct error *error)
{
    const struct observer observer = {
        watched,
        launch_start,
        .wave_start = guest->wave_start ? wave_start : NULL,
        .before_op = guest->before_op ? before_op : NULL,
        .after_op = guest->after_op ? after_op : NULL,
        .before_access = before_access,
    };

    watched->guest = guest;
    watched->runs = 0;
    watched->gpu->options.observer = &observer;
    const bool ran = replay_execute(watched->replay, error);
    watched->gpu->options.observer = NULL;
    watched->guest = NULL;
    return ran;
}

static bool save_targets(struct watched *watched, struct error *error)
{
    const struct ring_launch *launch = replay_launch(watched->replay);
    struct draw_targets targets = {0};

    if (launch->is_draw &&
        !draw_find_targets(watched->gpu, launch->registers, &launch->draw, &targets, error))
        return false;
    for (uint32_t i = 0; i < targets.count; i++) {
        struct launch_output *output =
            add_image(watched, OUTPUT_TARGET, &targets.items[i], targets.scissor);
        if (!output)
            return fail(error, STATUS_UNSUPPORTED, "a target that is only partly mapped");
        for (uint64_t offset = 0; offset < output->size; offset += CHUNK_BYTES)
            save_chunk(watched, output, offset);
    }
    return true;
}

bool watched_run(struct watched *watched, struct replay *replay, struct gpu *gpu,
                 struct error *error)
{
    *watched = (struct watched){replay, gpu};
    memcpy(&watched->queries, &gpu->queries, sizeof gpu->queries);
    watched->gds = arena_copy(&watched->arena, gpu->gds, GDS_BYTES);
    const bool ran = save_targets(watched, error) && execute(watched, &(struct observer){0}, error);
    watched->first_outputs = watched->outputs.count;
    return ran;
}

uint32_t stages_that_differ(const struct watched launches[2])
{
    uint32_t stages = 0;

    for (enum hardware_stage stage = 0; stage < HW_STAGE_COUNT; stage++)
        stages |= (uint32_t)(launches[0].code_sums[stage] != launches[1].code_sums[stage]) << stage;
    return stages;
}

void watched_free(struct watched *watched)
{
    arena_free(&watched->arena);
}

/* Outputs may overlap, so the chunk that was saved first is put back last. */
bool watched_rerun(struct watched *watched, const struct observer *observer)
{
    struct gpu *gpu = watched->gpu;
    struct error error;

    gpu_cache_action(gpu, CACHES_FLUSH_ALL);
    for (uint32_t i = watched->saved.count; i-- > 0;) {
        const struct saved_chunk *chunk = &watched->saved.items[i];
        memcpy(chunk->place, chunk->bytes, chunk->size);
    }
    memcpy(&gpu->queries, &watched->queries, sizeof gpu->queries);
    memcpy(gpu->gds, watched->gds, GDS_BYTES);
    return execute(watched, observer ? observer : &(struct observer){0}, &error);
}
