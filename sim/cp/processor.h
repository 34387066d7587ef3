/* What the parts of the command processor share. */
#ifndef SIM_CP_PROCESSOR_H
#define SIM_CP_PROCESSOR_H

#include "isa/pm4/packets.h"
#include "sim/check/barriers.h"
#include "sim/cp/launch.h"

/* The submitted buffer may call others, which may only chain. */
enum { INDIRECT_LEVELS = 2 };

/* What is left of one. */
struct indirect_buffer {
    uint64_t address;
    uint32_t dwords;
};

struct ring {
    struct gpu *gpu;
    enum ring_kind kind;
    enum gfx_level gfx;
    struct register_file registers;
    struct barriers *barriers; /* may be NULL */

    struct indirect_buffer buffers[INDIRECT_LEVELS];
    uint32_t depth;   /* how many of them are open */
    uint64_t packets; /* since ring_start */
    uint64_t packet_address;
    struct packet packet; /* the one that is executing */
    bool is_waiting;      /* it is to be tried again */
    struct error *error;

    struct ring_launch launch;
    bool stops_at_launches, is_at_launch;
    uint32_t next_draw; /* not 0 if it has stopped within a packet of several */

    uint64_t indirect_base, index_base;
    uint32_t index_limit;
    bool is_visible, skips_predicated;

    struct arena arena;
    struct register_map map;
    uint32_t body[MAX_PACKET_DWORDS];
};

static inline uint64_t packet_address_at(const struct packet *packet, uint32_t word)
{
    return packet->body[word] | (uint64_t)(packet->body[word + 1] & UINT16_MAX) << 32;
}

/* The functions below that return bool have set ring->error when they return false. */

/* ring.c */
/* Puts the packet's name and address before the message. */
bool ring_fail(struct ring *ring, enum status status, const char *format, ...) PRINTF_LIKE(3);
/* Counts a packet, or one of its draws, against the step limit. */
bool ring_count_step(struct ring *ring);
bool ring_read(struct ring *ring, uint64_t address, void *data, uint64_t size);
bool ring_read_as(struct ring *ring, enum block reader, uint64_t address, void *data,
                  uint64_t size);
/* A read that needs no barrier, because it is repeated until the value has come. */
bool ring_poll(struct ring *ring, uint64_t address, void *data, uint64_t size);
bool ring_write(struct ring *ring, uint64_t address, const void *data, uint64_t size);

/* set_registers.c */
void ring_reset_registers(struct ring *ring);
/* By byte address. */
bool ring_set_register(struct ring *ring, uint64_t address, uint32_t value);
bool ring_get_register(struct ring *ring, uint64_t address, uint32_t *value);

/* Each of these executes ring->packet, if it is of its family. */
enum packet_result { PACKET_FAILED, PACKET_DONE, PACKET_NOT_MINE };

enum packet_result execute_register_packet(struct ring *ring); /* set_registers.c */
enum packet_result execute_launch_packet(struct ring *ring);   /* launch.c */
enum packet_result execute_data_packet(struct ring *ring);     /* data.c */
enum packet_result execute_sync_packet(struct ring *ring);     /* sync.c */

/* sync.c: the comparison of WAIT_REG_MEM, which SDMA has too. */
bool wait_is_over(uint32_t function, uint32_t value, uint32_t reference);
/* Tells the GPU's hook, and returns `is_over`. */
bool note_poll(const struct gpu *gpu, uint64_t address, uint32_t value, bool is_over);

/* data.c: tells the observer. */
void note_copy(const struct gpu *gpu, uint64_t to, uint64_t from, uint64_t size);

/* stream_out.c */
bool update_stream_out_buffer(struct ring *ring);
bool write_stream_out_counts(struct ring *ring, uint32_t stream, uint64_t address);
/* Sets *overflowed if the query at the address saw primitives that found no room. */
bool read_stream_overflow(struct ring *ring, uint64_t address, bool *overflowed);

/* queries.c */
#define COUNT_IS_VALID (UINT64_C(1) << 63)

bool write_occlusion_counts(struct ring *ring, uint64_t address);
bool write_pipeline_statistics(struct ring *ring, uint64_t address);
bool set_predication(struct ring *ring, uint32_t control, uint64_t address);

#endif
