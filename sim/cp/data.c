/* The packets that move data between memory, GDS, registers and the packets themselves. */
#include <inttypes.h>

#include "sim/cp/processor.h"
#include "sim/engine/accurate/observer.h"

enum { DMA_PIECE_BYTES = 4096 };

static uint8_t *gds_bytes(struct ring *ring, uint64_t offset, uint64_t size)
{
    if (offset <= GDS_BYTES && size <= GDS_BYTES - offset)
        return ring->gpu->gds + offset;
    ring_fail(ring, STATUS_FAULT, "%" PRIu64 " bytes at 0x%" PRIx64 " lie beyond GDS", size,
              offset);
    return NULL;
}

/* A register's address counts dwords. */
static bool put_data(struct ring *ring, enum data_place place, uint64_t address,
                     const uint32_t *data, uint32_t size)
{
    uint8_t *gds;

    switch (place) {
    case DATA_REGISTER:
        for (uint32_t n = 0; n < size / 4; n++) {
            if (!ring_set_register(ring, 4 * (address + n), data[n]))
                return false;
        }
        return true;
    case DATA_GDS:
        return (gds = gds_bytes(ring, address, size)) && memcpy(gds, data, size);
    case DATA_MEMORY_SYNCHRONOUS:
    case DATA_L2:
    case DATA_MEMORY:
        return ring_write(ring, address, data, size);
    default:
        return ring_fail(ring, STATUS_UNSUPPORTED, "DST_SEL = %u is not supported", place);
    }
}

static bool get_data(struct ring *ring, enum data_place place, uint64_t address, uint32_t *data,
                     uint32_t size)
{
    const uint8_t *gds;

    switch (place) {
    case DATA_REGISTER:
        for (uint32_t n = 0; n < size / 4; n++) {
            if (!ring_get_register(ring, 4 * (address + n), &data[n]))
                return false;
        }
        return true;
    case DATA_GDS:
        return (gds = gds_bytes(ring, address, size)) && memcpy(data, gds, size);
    case DATA_MEMORY_SYNCHRONOUS:
    case DATA_L2:
        return ring_read(ring, address, data, size);
    default:
        return ring_fail(ring, STATUS_UNSUPPORTED, "SRC_SEL = %u is not supported", place);
    }
}

static bool write_data(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t first = packet->body[0] & WRITE_DATA_ONE_ADDRESS ? packet->dwords - 1 : 3;

    return put_data(ring, field_get(packet->body[0], WRITE_DATA_DST_SEL),
                    packet_address_at(packet, 1), packet->body + first,
                    4 * (packet->dwords - first));
}

static bool copy_data(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const enum data_place source = field_get(packet->body[0], COPY_DATA_SRC_SEL);
    const uint32_t size = packet->body[0] & COPY_DATA_QWORD ? 8 : 4;
    uint32_t data[2] = {packet->body[1], packet->body[2]};

    if (source == DATA_TIMESTAMP)
        memcpy(data, &(uint64_t){gpu_timestamp(ring->gpu)}, sizeof data);
    else if (source != DATA_IMMEDIATE &&
             !get_data(ring, source, packet_address_at(packet, 1), data, size))
        return false;
    return put_data(ring, field_get(packet->body[0], COPY_DATA_DST_SEL),
                    packet_address_at(packet, 3), data, size);
}

void note_copy(const struct gpu *gpu, uint64_t to, uint64_t from, uint64_t size)
{
    const struct observer *observer = gpu->options.observer;

    if (observer && observer->before_copy)
        observer->before_copy(observer->context, canonical_address(to), canonical_address(from),
                              size);
}

static enum data_place dma_data_place(enum dma_place place)
{
    return place == DMA_GDS ? DATA_GDS : DATA_L2;
}

/* CP_DMA and DMA_DATA have their control and command fields in the same bits. */
static bool run_dma(struct ring *ring, uint32_t control, uint64_t from, uint64_t to,
                    uint32_t command)
{
    const enum dma_place source = field_get(control, DMA_DATA_SRC_SEL);
    const enum dma_place destination = field_get(control, DMA_DATA_DST_SEL);
    const uint32_t size =
        command & (DMA_DATA_BYTES | (ring->gfx >= GFX9 ? DMA_DATA_HIGH_BYTES_OR_SWAPS : 0));
    const bool swaps = ring->gfx < GFX9 && field_get(command, DMA_DATA_HIGH_BYTES_OR_SWAPS) > 1;
    const bool uses_gds = source == DMA_GDS || destination == DMA_GDS; /* it counts for itself */
    uint32_t piece[DMA_PIECE_BYTES / 4];

    if (swaps || (command & DMA_DATA_REGISTERS_OR_FIXED_ADDRESSES && !uses_gds))
        return ring_fail(ring, STATUS_UNSUPPORTED,
                         "swapped bytes, registers and fixed addresses are not supported");
    /* These only prefetch into L2. */
    if (destination == DMA_NOWHERE || (source != DMA_IMMEDIATE && !uses_gds && from == to))
        return true;
    if (source != DMA_IMMEDIATE && !uses_gds)
        note_copy(ring->gpu, to, from, size);
    for (uint32_t n = 0; source == DMA_IMMEDIATE && n < MIN(divide_up(size, 4), COUNT_OF(piece));
         n++)
        piece[n] = (uint32_t)from;
    for (uint32_t done = 0; done < size; done += sizeof piece) {
        const uint32_t bytes = MIN(size - done, sizeof piece);
        if ((source != DMA_IMMEDIATE &&
             !get_data(ring, dma_data_place(source), from + done, piece, bytes)) ||
            !put_data(ring, dma_data_place(destination), to + done, piece, bytes))
            return false;
    }
    return true;
}

enum packet_result execute_data_packet(struct ring *ring)
{
    const struct packet *packet = &ring->packet;
    const uint32_t *body = packet->body;

    switch (packet->kind) {
    case PM4_WRITE_DATA:
        return write_data(ring);
    case PM4_COPY_DATA:
        return copy_data(ring);
    case PM4_CP_DMA:
        return run_dma(ring, body[1], packet_address_at(packet, 0), packet_address_at(packet, 2),
                       body[4]);
    case PM4_DMA_DATA:
        return run_dma(ring, body[0], packet_address_at(packet, 1), packet_address_at(packet, 3),
                       body[5]);
    default:
        return PACKET_NOT_MINE;
    }
}
