/* The packets that draw and dispatch, directly or with arguments from memory. */
#include <inttypes.h>

#include "isa/pm4/values.h"
#include "sim/check/check.h"
#include "sim/core/dispatch.h"
#include "sim/cp/processor.h"
#include "sim/graphics/draw.h"

enum { BASE_OF_INDIRECT_ARGUMENTS = 1, SGPR_LOCATION = UINT16_MAX };

/* A launch's number means something only within a submission. */
static bool fail_in_launch(const struct ring *ring, const char *kind)
{
    const struct launch_place *place = &ring->gpu->place;

    return place->submission && fail_in(ring->error, "%s %" PRIu64, kind, place->launch);
}

void ring_stop_at_launches(struct ring *ring)
{
    ring->stops_at_launches = true;
}

const struct ring_launch *ring_launch(const struct ring *ring)
{
    return &ring->launch;
}

static void call_hook(const struct ring *ring, struct launch_hook hook)
{
    if (hook.run)
        hook.run(hook.context, ring->gpu, &ring->launch);
}

bool ring_execute_launch(struct ring *ring, struct error *error)
{
    const struct ring_launch *launch = &ring->launch;
    struct barriers *outer = ring->gpu->barriers;

    call_hook(ring, ring->gpu->options.before_launch);
    ring->gpu->barriers = ring->barriers;
    const bool ran = launch->is_draw
                         ? draw_execute(ring->gpu, &ring->registers, &launch->draw, error)
                         : dispatch_execute(ring->gpu, &ring->registers, launch->groups, error);

    ring->gpu->barriers = outer;
    ring->error = error;
    call_hook(ring, ring->gpu->options.after_launch);
    return ran || fail_in_launch(ring, launch->is_draw ? "draw" : "dispatch");
}

static bool launch(struct ring *ring, struct ring_launch due)
{
    ring->launch = due;
    ring->gpu->place.launch++;
    ring->is_at_launch = ring->stops_at_launches;
    return ring->is_at_launch || ring_execute_launch(ring, ring->error);
}

static bool draw(struct ring *ring, uint32_t initiator, const struct draw_packet *packet)
{
    if (ring->kind != RING_GRAPHICS)
        return ring_fail(ring, STATUS_FAULT, "a compute ring cannot draw");
    ring->registers.values[REG_VGT_DRAW_INITIATOR] = initiator;
    ring->gpu->counts.draws++;
    check_packet(ring->gpu, QUIRK_NULL_INDEX_BUFFER,
                 REGISTER_FIELD(&ring->registers, VGT_DRAW_INITIATOR, SOURCE_SELECT) ==
                         INDICES_FROM_MEMORY &&
                     packet->count && !packet->index_address);
    return launch(ring, (struct ring_launch){&ring->registers, true, *packet});
}

/* From the index buffer that INDEX_BASE set. */
static struct draw_packet bound_indices(const struct ring *ring, uint32_t first, uint32_t count)
{
    return (struct draw_packet){
        count, ring->index_base + (uint64_t)first * draw_index_bytes(&ring->registers),
        ring->index_limit - MIN(first, ring->index_limit)};
}

/* An indirect draw leaves its bases to the shader, in the user SGPRs that the packet names. */
static bool give_to_shader(struct ring *ring, uint32_t location, uint32_t value)
{
    return !(location & SGPR_LOCATION) ||
           ring_set_register(ring, SH_SPACE + 4 * (location & SGPR_LOCATION), value);
}

/* The arguments are the count, the instances, the first index if there are indices, the base
 * vertex and the base instance. */
static bool draw_indirect(struct ring *ring, uint64_t offset, bool indexed, uint32_t initiator)
{
    const uint32_t *body = ring->packet.body;
    uint32_t arguments[5];

    if (!ring_read_as(ring, BLOCK_ARGUMENTS, ring->indirect_base + offset, arguments,
                      4 * (4 + (uint64_t)indexed)) ||
        !give_to_shader(ring, body[1], arguments[2 + indexed]) ||
        !give_to_shader(ring, body[2], arguments[3 + indexed]))
        return false;
    ring->registers.values[REG_VGT_NUM_INSTANCES] = arguments[1];

    const struct draw_packet packet = bound_indices(ring, indexed ? arguments[2] : 0, arguments[0]);
    return !arguments[1] || draw(ring, initiator, &packet);
}

static bool draw_many(struct ring *ring, bool indexed)
{
    const uint32_t *body = ring->packet.body;
    const uint32_t control = body[3], stride = body[7];
    uint32_t count = body[4];

    if (control & DRAW_INDIRECT_MULTI_COUNT_INDIRECT_ENABLE &&
        !ring_read_as(ring, BLOCK_ARGUMENTS, packet_address_at(&ring->packet, 5), &count,
                      sizeof count))
        return false;
    uint32_t n = ring->next_draw;
    for (; n < MIN(count, body[4]) && !ring->is_at_launch; n++) {
        if (control & DRAW_INDIRECT_MULTI_DRAW_INDEX_ENABLE && !give_to_shader(ring, control, n))
            return false;
        if (!ring_count_step(ring) ||
            !draw_indirect(ring, body[0] + (uint64_t)n * stride, indexed, body[8]))
            return false;
    }
    ring->next_draw = n < MIN(count, body[4]) ? n : 0;
    return true;
}

static void check_dispatch(struct ring *ring, const uint32_t size[3], uint32_t initiator)
{
    uint64_t group_size = 1;

    for (uint32_t axis = 0; axis < 3; axis++)
        group_size *=
            REGISTER_FIELD_AT(&ring->registers, COMPUTE_NUM_THREAD, axis, NUM_THREAD_FULL);
    check_packet(ring->gpu, QUIRK_LARGE_GROUP_HANG,
                 barriers_overlaps_large_groups(ring->barriers, group_size > 256));
    check_packet(ring->gpu, QUIRK_ASYNC_COMPUTE_GROUPS,
                 ring->kind == RING_COMPUTE && (double)size[0] * size[1] * size[2] > 4096 &&
                     !(initiator & COMPUTE_DISPATCH_INITIATOR_USE_THREAD_DIMENSIONS));
}

static bool dispatch(struct ring *ring, const uint32_t size[3], uint32_t initiator)
{
    ring->registers.values[REG_COMPUTE_DISPATCH_INITIATOR] = initiator;
    ring->gpu->counts.dispatches++;
    check_dispatch(ring, size, initiator);
    return launch(ring,
                  (struct ring_launch){&ring->registers, .groups = {size[0], size[1], size[2]}});
}

/* A compute ring's packet has an address in place of the offset. */
static bool dispatch_indirect(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint64_t address =
        packet->dwords > 2 ? packet_address_at(packet, 0) : ring->indirect_base + packet->body[0];
    uint32_t size[3];

    check_packet(ring->gpu, QUIRK_ASYNC_COMPUTE_ALIGNMENT,
                 ring->kind == RING_COMPUTE && address % 32);
    return ring_read_as(ring, BLOCK_ARGUMENTS, address, size, sizeof size) &&
           dispatch(ring, size, packet->body[packet->dwords > 2 ? 2 : 1]);
}

static enum packet_result set_draw_state(struct ring *ring)
{
    const struct packet *packet = &ring->packet;

    switch (packet->kind) {
    case PM4_SET_BASE:
        if (packet->body[0] % 16 != BASE_OF_INDIRECT_ARGUMENTS)
            return ring_fail(ring, STATUS_UNSUPPORTED, "base %u is not supported", packet->body[0]);
        ring->indirect_base = packet_address_at(packet, 1);
        return PACKET_DONE;
    case PM4_INDEX_BASE:
        ring->index_base = packet_address_at(packet, 0);
        return PACKET_DONE;
    case PM4_INDEX_BUFFER_SIZE:
        ring->index_limit = packet->body[0];
        return PACKET_DONE;
    case PM4_INDEX_TYPE:
        ring->registers.values[REG_VGT_INDEX_TYPE] = packet->body[0];
        return PACKET_DONE;
    case PM4_STRMOUT_BUFFER_UPDATE:
        return update_stream_out_buffer(ring);
    case PM4_NUM_INSTANCES:
        ring->registers.values[REG_VGT_NUM_INSTANCES] = packet->body[0];
        return PACKET_DONE;
    default:
        return PACKET_NOT_MINE;
    }
}

enum packet_result execute_launch_packet(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t *body = packet->body;
    struct draw_packet drawn;

    switch (packet->kind) {
    case PM4_DRAW_INDEX_AUTO:
        return draw(ring, body[1], &(struct draw_packet){body[0]});
    case PM4_DRAW_INDEX_2:
        drawn = (struct draw_packet){body[3], packet_address_at(packet, 1), body[0]};
        return draw(ring, body[4], &drawn);
    case PM4_DRAW_INDEX_OFFSET_2:
        ring->index_limit = body[0];
        drawn = bound_indices(ring, body[1], body[2]);
        return draw(ring, body[3], &drawn);
    case PM4_DRAW_INDIRECT:
    case PM4_DRAW_INDEX_INDIRECT:
        return draw_indirect(ring, body[0], packet->kind == PM4_DRAW_INDEX_INDIRECT, body[3]);
    case PM4_DRAW_INDIRECT_MULTI:
    case PM4_DRAW_INDEX_INDIRECT_MULTI:
        return draw_many(ring, packet->kind == PM4_DRAW_INDEX_INDIRECT_MULTI);
    case PM4_DISPATCH_DIRECT:
        return dispatch(ring, body, body[3]);
    case PM4_DISPATCH_INDIRECT:
        return dispatch_indirect(ring);
    default:
        return set_draw_state(ring);
    }
}
