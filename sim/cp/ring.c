/* Fetches packets, and follows those that lead from one indirect buffer to another. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/cp/processor.h"
#include "sim/engine/accurate/commands.h"

struct ring *ring_create(struct gpu *gpu, enum ring_kind kind)
{
    struct ring *ring = arena_new_owner(struct ring, arena);

    ring->gpu = gpu;
    ring->kind = kind;
    ring->gfx = gpu->options.target.gfx;
    ring->barriers = gpu->accurate && gpu->checker ? barriers_create(gpu) : NULL;
    register_map_init(&ring->map, ring->gfx);
    ring_reset_registers(ring);
    return ring;
}

void ring_destroy(struct ring *ring)
{
    if (ring) {
        barriers_destroy(ring->barriers);
        arena_free(&ring->arena);
    }
}

void ring_skip_barrier_checks(struct ring *ring)
{
    barriers_destroy(ring->barriers);
    ring->barriers = NULL;
}

void ring_start(struct ring *ring, uint64_t address, uint32_t dwords)
{
    ring->buffers[0] = (struct indirect_buffer){address, dwords};
    ring->depth = 1;
    ring->packets = ring->next_draw = 0;
    ring->is_at_launch = false;
    time_submission(ring->gpu);
}

bool ring_fail(struct ring *ring, enum status status, const char *format, ...)
{
    va_list args;

    ring->error->status = status;
    va_start(args, format);
    vsnprintf(ring->error->message, sizeof ring->error->message, format, args);
    va_end(args);
    return fail_in(ring->error, "the %s packet at 0x%" PRIx64, packet_name(ring->packet.kind),
                   ring->packet_address);
}

bool ring_read(struct ring *ring, uint64_t address, void *data, uint64_t size)
{
    return ring_read_as(ring, BLOCK_PACKETS, address, data, size);
}

bool ring_read_as(struct ring *ring, enum block reader, uint64_t address, void *data, uint64_t size)
{
    barriers_read(ring->barriers, reader, address, size);
    return ring_poll(ring, address, data, size);
}

bool ring_poll(struct ring *ring, uint64_t address, void *data, uint64_t size)
{
    return memory_read(&ring->gpu->memory, address, data, size) ||
           ring_fail(ring, STATUS_FAULT, "memory fault: a read of %" PRIu64 " bytes at 0x%" PRIx64,
                     size, address);
}

bool ring_write(struct ring *ring, uint64_t address, const void *data, uint64_t size)
{
    return gpu_write(ring->gpu, address, data, size) ||
           ring_fail(ring, STATUS_FAULT, "memory fault: a write of %" PRIu64 " bytes at 0x%" PRIx64,
                     size, address);
}

static bool skip_dwords(struct ring *ring, uint32_t dwords)
{
    struct indirect_buffer *buffer = &ring->buffers[ring->depth - 1];

    if (dwords > buffer->dwords)
        return ring_fail(ring, STATUS_FAULT, "it skips past its buffer's end");
    buffer->address += 4 * (uint64_t)dwords;
    buffer->dwords -= dwords;
    return true;
}

static bool enter_buffer(struct ring *ring)
{
    const uint32_t control = ring->packet.body[2];

    if (!(control & INDIRECT_BUFFER_CHAIN)) {
        if (ring->depth == INDIRECT_LEVELS)
            return ring_fail(ring, STATUS_FAULT, "a buffer that was called cannot call another");
        ring->depth++;
    }
    ring->buffers[ring->depth - 1] = (struct indirect_buffer){
        packet_address_at(&ring->packet, 0) & ~UINT64_C(3), control & INDIRECT_BUFFER_DWORDS};
    return true;
}

static bool skip_unless_set(struct ring *ring, uint32_t dwords)
{
    uint32_t condition;

    return ring_read(ring, packet_address_at(&ring->packet, 0), &condition, sizeof condition) &&
           (condition || skip_dwords(ring, dwords & (MAX_PACKET_DWORDS - 1)));
}

static enum packet_result execute_flow_packet(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t *body = packet->body;

    switch (packet->kind) {
    case PM4_NOP:
        return PACKET_DONE;
    case PM4_INDIRECT_BUFFER:
    case PM4_INDIRECT_BUFFER_GFX6:
        return enter_buffer(ring);
    case PM4_COND_EXEC:
        return skip_unless_set(ring, body[3]);
    case PM4_COND_EXEC_GFX6:
        return skip_unless_set(ring, body[2]);
    case PM4_SET_PREDICATION:
        return set_predication(ring, body[0], packet_address_at(packet, 1));
    case PM4_SET_PREDICATION_GFX6:
        return set_predication(ring, body[1], body[0] | (uint64_t)(body[1] & UINT8_MAX) << 32);
    default:
        return PACKET_NOT_MINE;
    }
}

static bool execute_packet(struct ring *ring)
{
    static enum packet_result (*const families[])(struct ring *) = {
        execute_register_packet, execute_flow_packet, execute_launch_packet, execute_sync_packet,
        execute_data_packet};

    if (ring->packet.kind != PM4_WAIT_REG_MEM) /* how often that is tried depends on the host */
        time_packet(ring->gpu, ring->packet.dwords);
    if (ring->packet.is_predicated && ring->skips_predicated)
        return true;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const enum packet_result result = families[i](ring);
        if (result != PACKET_NOT_MINE)
            return result == PACKET_DONE;
    }
    return ring_fail(ring, STATUS_UNSUPPORTED, "PM4 opcode 0x%02x is not supported on %s",
                     packet_opcode(&ring->packet), ring->gpu->options.target.name);
}

static bool fetch_packet(struct ring *ring)
{
    const struct indirect_buffer *buffer = &ring->buffers[ring->depth - 1];
    struct packet *packet = &ring->packet;
    uint32_t header;

    ring->packet_address = buffer->address;
    if (!memory_read(&ring->gpu->memory, buffer->address, &header, sizeof header))
        return fail(ring->error, STATUS_FAULT, "memory fault: no packet is mapped at 0x%" PRIx64,
                    buffer->address);
    if (!packet_decode(ring->gfx, header, buffer->dwords - 1, packet, ring->error)) {
        ring->error->status = STATUS_FAULT;
        return fail_in(ring->error, "a malformed packet at 0x%" PRIx64, buffer->address);
    }
    packet->body = ring->body;
    return (packet->kind == PM4_NOP ||
            ring_read(ring, buffer->address + 4, ring->body, 4 * (uint64_t)packet->dwords)) &&
           skip_dwords(ring, 1 + packet->dwords);
}

bool ring_count_step(struct ring *ring)
{
    const struct gpu_options *options = &ring->gpu->options;

    if (options->cancel && *options->cancel)
        return ring_fail(ring, STATUS_FAULT, "the run was cancelled");
    return ++ring->packets <= options->step_limit ||
           ring_fail(ring, STATUS_FAULT, "the command stream hung: it ran %" PRIu64 " packets",
                     options->step_limit);
}

static enum ring_state run_packets(struct ring *ring)
{
    while (ring->depth) {
        struct indirect_buffer *buffer = &ring->buffers[ring->depth - 1];
        const struct indirect_buffer before = *buffer;
        if (!buffer->dwords) {
            ring->depth--;
        } else if (!fetch_packet(ring) || !ring_count_step(ring) || !execute_packet(ring)) {
            *buffer = before;
            ring->packets -= ring->is_waiting;
            ring->depth = ring->is_waiting ? ring->depth : 0;
            return ring->is_waiting ? RING_WAITING : RING_FAULTED;
        } else if (ring->is_at_launch) {
            *buffer = ring->next_draw ? before : *buffer;
            return RING_AT_LAUNCH;
        }
    }
    return RING_IDLE;
}

enum ring_state ring_run(struct ring *ring, struct error *error)
{
    ring->error = error;
    if (!ring->is_at_launch)
        barriers_resume(ring->barriers);
    ring->is_waiting = ring->is_at_launch = false;
    ring->gpu->barriers = ring->barriers;
    const enum ring_state state = run_packets(ring);
    ring->gpu->barriers = NULL;
    return state;
}
