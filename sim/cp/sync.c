/* The packets that wait, signal and flush. A launch is executed before the next packet, so the
 * waits for the pipeline and the flushes of its targets matter only to the barrier checker and the
 * clock. */
#include <inttypes.h>

#include "isa/descriptor.h"
#include "sim/cp/processor.h"
#include "sim/engine/accurate/commands.h"

enum {
    EOS_DATA_DWORD = 2,
    /* One for each of the eight colour targets, and one for depth. */
    DEST_BASE_BITS = 2 * CP_COHER_CNTL_DB_DEST_BASE_ENA - CP_COHER_CNTL_CB0_DEST_BASE_ENA,
};

static uint32_t actions_if(uint32_t enabled, uint32_t actions)
{
    return enabled ? actions : 0;
}

/* An action that is limited to L2's metadata leaves the data where it is. */
static uint32_t l2_actions(bool invalidates, bool writes_back, bool only_metadata)
{
    return actions_if(invalidates && !only_metadata, CACHES_WRITE_BACK_L2 | CACHES_INVALIDATE_L2) |
           actions_if(writes_back, CACHES_WRITE_BACK_L2);
}

static void wait_for_blocks(struct ring *ring, uint32_t blocks)
{
    barriers_wait(ring->barriers, blocks);
    time_wait(ring->gpu, blocks);
}

/* The packet's address range is taken to be all of memory, as drivers make it. */
static void acquire(struct ring *ring, uint32_t control)
{
    const uint32_t scalar = CP_COHER_CNTL_SH_KCACHE_ACTION_ENA;
    const uint32_t instructions = CP_COHER_CNTL_SH_ICACHE_ACTION_ENA;

    /* gfx6 invalidates both for either (Mesa, si_gfx_cs.c). */
    if (ring->gfx == GFX6 && control & (scalar | instructions))
        control |= scalar | instructions;
    barriers_flush(ring->barriers,
                   actions_if(control & CP_COHER_CNTL_CB_ACTION_ENA, 1 << BLOCK_COLOR) |
                       actions_if(control & CP_COHER_CNTL_DB_ACTION_ENA, 1 << BLOCK_DEPTH));
    if (control & DEST_BASE_BITS &&
        target_has(&ring->gpu->options.target, QUIRK_SURFACE_SYNC_WAITS))
        wait_for_blocks(ring, BLOCKS_OF_DRAWS);
    gpu_cache_action(
        ring->gpu,
        actions_if(control & CP_COHER_CNTL_TCL1_ACTION_ENA,
                   control & CP_COHER_CNTL_TCL1_VOL_ACTION_ENA ? CACHES_INVALIDATE_L1_VOLATILE
                                                               : CACHES_INVALIDATE_L1) |
            actions_if(control & scalar, CACHES_INVALIDATE_SCALAR) |
            actions_if(control & CP_COHER_CNTL_SH_KCACHE_WB_ACTION_ENA, CACHES_WRITE_BACK_SCALAR) |
            actions_if(control & instructions, CACHES_INVALIDATE_INSTRUCTIONS) |
            l2_actions(control & CP_COHER_CNTL_TC_ACTION_ENA,
                       control & CP_COHER_CNTL_TC_WB_ACTION_ENA,
                       control & CP_COHER_CNTL_TC_INV_METADATA_ACTION_ENA));
    time_acquire(ring->gpu,
                 control & (CP_COHER_CNTL_TC_ACTION_ENA | CP_COHER_CNTL_TC_WB_ACTION_ENA));
}

static uint32_t blocks_flushed(enum event event)
{
    switch (event) {
    case EVENT_CACHE_FLUSH:
    case EVENT_CACHE_FLUSH_TS:
    case EVENT_CACHE_FLUSH_AND_INV:
    case EVENT_CACHE_FLUSH_AND_INV_TS:
        return BLOCKS_OF_TARGETS;
    case EVENT_FLUSH_AND_INV_CB_DATA_TS:
    case EVENT_FLUSH_AND_INV_CB_PIXEL_DATA:
        return 1 << BLOCK_COLOR;
    case EVENT_FLUSH_AND_INV_DB_DATA_TS:
    case EVENT_DB_CACHE_FLUSH_AND_INV:
        return 1 << BLOCK_DEPTH;
    default:
        return 0;
    }
}

/* Those that are idle once the event has happened. */
static uint32_t blocks_awaited(enum event event, uint32_t otherwise)
{
    switch (event) {
    case EVENT_VS_PARTIAL_FLUSH:
        return 1 << BLOCK_GEOMETRY;
    case EVENT_PS_PARTIAL_FLUSH:
    case EVENT_PS_DONE:
        return BLOCKS_OF_DRAWS;
    case EVENT_CS_PARTIAL_FLUSH:
    case EVENT_CS_DONE:
        return 1 << BLOCK_COMPUTE;
    default:
        return otherwise;
    }
}

static bool send_event(struct ring *ring, uint32_t event)
{
    const uint32_t type = field_get(event, EVENT_WRITE_TYPE);

    barriers_flush(ring->barriers, blocks_flushed(type));
    return event_name(type) ||
           ring_fail(ring, STATUS_UNSUPPORTED, "event %u is not supported", type);
}

/* An event at the end of the pipeline. On gfx9, writing back and invalidating L2 takes L1 with it
 * (Mesa, si_gfx_cs.c). */
static bool release(struct ring *ring, uint32_t event, enum release_data what, uint64_t address,
                    const uint32_t data[2])
{
    const uint32_t both = RELEASE_MEM_TC_ACTION_ENA | RELEASE_MEM_TC_WB_ACTION_ENA;

    if (!send_event(ring, event))
        return false;
    if (what != RELEASE_NOTHING)
        barriers_signal(ring->barriers, address,
                        blocks_awaited(field_get(event, EVENT_WRITE_TYPE), BLOCKS_OF_LAUNCHES));
    gpu_cache_action(
        ring->gpu,
        actions_if(event & RELEASE_MEM_TCL1_ACTION_ENA, event & RELEASE_MEM_TCL1_VOL_ACTION_ENA
                                                            ? CACHES_INVALIDATE_L1_VOLATILE
                                                            : CACHES_INVALIDATE_L1) |
            actions_if(ring->gfx >= GFX9 && (event & both) == both, CACHES_INVALIDATE_L1) |
            l2_actions(event & RELEASE_MEM_TC_ACTION_ENA, event & RELEASE_MEM_TC_WB_ACTION_ENA,
                       event & RELEASE_MEM_TC_MD_ACTION_ENA));
    switch (what) {
    case RELEASE_NOTHING:
        return true;
    case RELEASE_DWORD:
    case RELEASE_QWORD:
        return ring_write(ring, address, data, what == RELEASE_QWORD ? 8 : 4);
    case RELEASE_TIMESTAMP:
        return ring_write(ring, address, &(uint64_t){gpu_timestamp(ring->gpu)}, sizeof(uint64_t));
    default:
        return ring_fail(ring, STATUS_UNSUPPORTED, "DATA_SEL = %u is not supported", what);
    }
}

static bool sample_counters(struct ring *ring, enum event event)
{
    if (ring->packet.dwords < 3)
        return ring_fail(ring, STATUS_FAULT, "%s needs an address", event_name(event));
    const uint64_t address = packet_address_at(&ring->packet, 1);

    if (event == EVENT_ZPASS_DONE)
        return write_occlusion_counts(ring, address);
    if (event == EVENT_SAMPLE_PIPELINESTAT)
        return write_pipeline_statistics(ring, address);
    /* The other streams' events are numbered as their streams. */
    return write_stream_out_counts(ring, event == EVENT_SAMPLE_STREAMOUTSTATS ? 0 : event, address);
}

static bool write_event(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const enum event event = field_get(packet->body[0], EVENT_WRITE_TYPE);

    switch (event) {
    case EVENT_PIPELINESTAT_START:
    case EVENT_PIPELINESTAT_STOP:
        ring->gpu->queries.counts_statistics = event == EVENT_PIPELINESTAT_START;
        return true;
    case EVENT_ZPASS_DONE:
    case EVENT_SAMPLE_PIPELINESTAT:
    case EVENT_SAMPLE_STREAMOUTSTATS:
    case EVENT_SAMPLE_STREAMOUTSTATS1:
    case EVENT_SAMPLE_STREAMOUTSTATS2:
    case EVENT_SAMPLE_STREAMOUTSTATS3:
        return sample_counters(ring, event);
    case EVENT_SO_VGTSTREAMOUT_FLUSH:
        ring->registers.values[REG_CP_STRMOUT_CNTL] |= CP_STRMOUT_CNTL_OFFSET_UPDATE_DONE;
        return true;
    default:
        wait_for_blocks(ring, blocks_awaited(event, 0));
        return send_event(ring, event);
    }
}

bool wait_is_over(uint32_t function, uint32_t value, uint32_t reference)
{
    static const enum compare_op ops[] = {COMPARE_ALWAYS,  COMPARE_LESS,      COMPARE_LESS_EQUAL,
                                          COMPARE_EQUAL,   COMPARE_NOT_EQUAL, COMPARE_GREATER_EQUAL,
                                          COMPARE_GREATER, COMPARE_NEVER};

    return ops[function] & (value < reference    ? COMPARE_LESS
                            : value == reference ? COMPARE_EQUAL
                                                 : COMPARE_GREATER);
}

bool note_poll(const struct gpu *gpu, uint64_t address, uint32_t value, bool is_over)
{
    const struct poll_hook *hook = &gpu->options.on_poll;

    if (hook->run)
        hook->run(hook->context, canonical_address(address), value, is_over);
    return is_over;
}

static bool wait_for_value(struct ring *ring)
{
    const uint32_t *body = ring->packet.body;
    const uint64_t address = packet_address_at(&ring->packet, 1);
    uint32_t value;

    if (body[0] & WAIT_REG_MEM_OPERATION)
        return ring_fail(ring, STATUS_UNSUPPORTED, "a wait that also writes is not supported");
    if (body[0] & WAIT_REG_MEM_IN_MEMORY ? !ring_poll(ring, address, &value, sizeof value)
                                         : !ring_get_register(ring, 4 * (uint64_t)body[1], &value))
        return false;
    const bool is_over =
        wait_is_over(field_get(body[0], WAIT_REG_MEM_FUNCTION), value & body[4], body[3]);
    if (body[0] & WAIT_REG_MEM_IN_MEMORY ? note_poll(ring->gpu, address, value, is_over)
                                         : is_over) {
        barriers_await(ring->barriers, address);
        time_wait(ring->gpu, body[0] & WAIT_REG_MEM_IN_MEMORY ? BLOCKS_OF_LAUNCHES : 0);
        return true;
    }
    barriers_await_all(ring->barriers);
    ring->is_waiting = body[0] & WAIT_REG_MEM_IN_MEMORY;
    return ring_fail(ring, STATUS_FAULT,
                     "the command stream hung: it waits for 0x%x at 0x%" PRIx64
                     ", which holds 0x%x",
                     body[3], address, value);
}

enum packet_result execute_sync_packet(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t *body = packet->body;

    switch (packet->kind) {
    case PM4_PFP_SYNC_ME:
        return PACKET_DONE;
    case PM4_SURFACE_SYNC:
    case PM4_ACQUIRE_MEM:
        acquire(ring, body[0]);
        return PACKET_DONE;
    case PM4_WAIT_REG_MEM:
        return wait_for_value(ring);
    case PM4_EVENT_WRITE:
        return write_event(ring);
    case PM4_EVENT_WRITE_EOP:
        return release(ring, body[0], field_get(body[2], RELEASE_MEM_DATA_SEL),
                       packet_address_at(packet, 1), &body[3]);
    case PM4_EVENT_WRITE_EOS:
        if (field_get(body[2], RELEASE_MEM_DATA_SEL) != EOS_DATA_DWORD)
            return ring_fail(ring, STATUS_UNSUPPORTED, "storing from GDS is not supported");
        return release(ring, body[0], RELEASE_DWORD, packet_address_at(packet, 1), &body[3]);
    case PM4_RELEASE_MEM:
        return release(ring, body[0], field_get(body[1], RELEASE_MEM_DATA_SEL),
                       packet_address_at(packet, 2), &body[4]);
    default:
        return PACKET_NOT_MINE;
    }
}
