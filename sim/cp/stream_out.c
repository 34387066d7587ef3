/* The packets that set and save how full the stream-out buffers are, and that sample its counts. */
#include "sim/cp/processor.h"

enum offset_source { OFFSET_FROM_PACKET, OFFSET_FROM_FILLED_SIZE, OFFSET_FROM_MEMORY, OFFSET_KEPT };

/* A query has one of these from its start, and then one from its end. */
struct stream_sample {
    uint64_t needed, written;
};

/* The packet's own offset is in dwords. DATA_IN_BYTES is for the one in memory. */
bool update_stream_out_buffer(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t control = packet->body[0];
    const uint32_t unit = control & STRMOUT_BUFFER_UPDATE_DATA_IN_BYTES ? 4 : 1;
    const enum offset_source source = field_get(control, STRMOUT_BUFFER_UPDATE_OFFSET_SOURCE);
    uint32_t *offset =
        &ring->gpu->queries.stream_out.offsets[field_get(control, STRMOUT_BUFFER_UPDATE_BUFFER)];
    uint32_t filled = *offset * unit;

    if (control & STRMOUT_BUFFER_UPDATE_STORE_FILLED_SIZE &&
        !ring_write(ring, packet_address_at(packet, 1), &filled, sizeof filled))
        return false;
    if (source == OFFSET_FROM_MEMORY &&
        !ring_read(ring, packet_address_at(packet, 3), &filled, sizeof filled))
        return false;
    if (source == OFFSET_FROM_PACKET || source == OFFSET_FROM_MEMORY)
        *offset = source == OFFSET_FROM_PACKET ? packet->body[3] : filled / unit;
    return true;
}

bool write_stream_out_counts(struct ring *ring, uint32_t stream, uint64_t address)
{
    const struct stream_out_counters *counters = &ring->gpu->queries.stream_out;
    const struct stream_sample sample = {COUNT_IS_VALID | counters->needed[stream],
                                         COUNT_IS_VALID | counters->written[stream]};

    return ring_write(ring, address, &sample, sizeof sample);
}

bool read_stream_overflow(struct ring *ring, uint64_t address, bool *overflowed)
{
    struct stream_sample samples[2];

    if (!ring_read(ring, address, samples, sizeof samples))
        return false;
    *overflowed |= samples[1].needed - samples[0].needed != samples[1].written - samples[0].written;
    return true;
}
