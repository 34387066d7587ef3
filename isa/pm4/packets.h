/* PM4, the language of the command processor: reading, writing and printing packets. */
#ifndef ISA_PM4_PACKETS_H
#define ISA_PM4_PACKETS_H

#include "isa/pm4/registers.h"
#include "util/array.h"
#include "util/file.h"
#include "util/text.h"

enum { MAX_PACKET_DWORDS = 0x4000 /* of a body */ };

enum packet_kind {
#define PACKET(name, ...) PM4_##name,
#define BITS(...)
#include "isa/pm4/packets.def"
    PM4_TYPE0, /* writes consecutive registers, from the one in its header */
    PM4_UNKNOWN,
};

enum {
#define PACKET(...)
#define BITS(packet, word, name, high, low) packet##_##name = FIELD_MASK(high, low),
#include "isa/pm4/packets.def"
};

enum event {
#define EVENT(name, number) EVENT_##name = (number),
#include "isa/pm4/events.def"
};

enum { EVENT_INDEX_PARTIAL_FLUSH = 4 };

/* What WRITE_DATA and COPY_DATA move data from or to. */
enum data_place {
    DATA_REGISTER,
    DATA_MEMORY_SYNCHRONOUS,
    DATA_L2,
    DATA_GDS,
    DATA_MEMORY = 5,    /* as a destination */
    DATA_IMMEDIATE = 5, /* as a source */
    DATA_TIMESTAMP = 9,
};

/* The same for DMA_DATA. */
enum dma_place { DMA_MEMORY, DMA_GDS, DMA_IMMEDIATE, DMA_NOWHERE = 2, DMA_L2 };

/* What an end-of-pipe event writes. */
enum release_data { RELEASE_NOTHING, RELEASE_DWORD, RELEASE_QWORD, RELEASE_TIMESTAMP };

enum predicate_op {
    PREDICATE_CLEAR,
    PREDICATE_ZPASS,
    PREDICATE_PRIMITIVE_COUNT,
    PREDICATE_QWORD,
    PREDICATE_DWORD,
};

struct packet {
    enum packet_kind kind;
    uint32_t header;
    uint32_t dwords; /* of its body */
    bool is_predicated;
    const uint32_t *body; /* for whoever has read it to fill in */
};

/* Fails if the header is malformed, or the body is too short for its packet or longer than the
 * `available` dwords that follow. An opcode that this level lacks gives PM4_UNKNOWN. */
bool packet_decode(enum gfx_level gfx, uint32_t header, uint64_t available, struct packet *packet,
                   struct error *error);

const char *packet_name(enum packet_kind kind);
uint32_t packet_opcode(const struct packet *packet);

/* The names of the body's words, separated by spaces. */
const char *packet_word_names(enum packet_kind kind);

/* NULL for a number that is not in events.def. */
const char *event_name(uint32_t event);

/* The values that a packet gives to consecutive registers; no values for other packets. */
struct register_run {
    uint32_t address, count;
    const uint32_t *values;
};

struct register_run packet_registers(const struct packet *packet);

/* A command stream that is being written: struct pm4_stream stream = {arena, gfx}. */
struct pm4_stream {
    struct arena *arena;
    enum gfx_level gfx;
    ARRAY(uint32_t) words;
    uint32_t open_packet, next_address; /* where a write to that register can be appended */
};

void pm4_emit(struct pm4_stream *stream, enum packet_kind kind, const uint32_t *body,
              uint32_t dwords);

#define PM4_EMIT(stream, name, ...)                               \
    pm4_emit(stream, PM4_##name, (const uint32_t[]){__VA_ARGS__}, \
             sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* The two words of an address, for PM4_EMIT. */
#define PM4_ADDRESS(address) (uint32_t)(address), (uint32_t)((uint64_t)(address) >> 32)

/* These do nothing if the stream's level lacks the register. */
void pm4_set(struct pm4_stream *stream, enum register_id id, uint32_t value);
void pm4_set_float(struct pm4_stream *stream, enum register_id id, float value);
void pm4_set_base(struct pm4_stream *stream, enum register_id low, enum register_id high,
                  uint64_t address);

/* Its name, its value, and those of its fields that are not zero. */
void register_print(enum gfx_level gfx, enum register_id id, uint32_t value, struct text *text);

/* Lists the packets with their registers and fields by name, as far as they are well formed.
 * `first_offset` is the place of the first in its file. */
bool pm4_print(enum gfx_level gfx, struct bytes stream, uint64_t first_offset, struct text *text,
               struct error *error);

#endif
