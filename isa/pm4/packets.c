/* The packet table as data, and the encoding of packets' headers. */
#include "isa/pm4/packets.h"

#include <assert.h>

#include "isa/pm4/table.h"

enum {
    HEADER_TYPE = FIELD_MASK(31, 30),
    HEADER_COUNT = FIELD_MASK(29, 16), /* the body's dwords, less one */
    HEADER_OPCODE = FIELD_MASK(15, 8),
    HEADER_COMPUTE = 1 << 1,
    HEADER_PREDICATE = 1 << 0,
    REGISTER_OFFSET = FIELD_MASK(15, 0), /* in a type 0 header, or the first word of SET_*_REG */
};

enum { TYPE_REGISTERS, TYPE_FILLER = 2, TYPE_COMMAND };

static const struct {
    const char *name;
    uint8_t opcode, levels, dwords;
    const char *words;
} packets[] = {
#define PACKET(name, ...) {#name, __VA_ARGS__},
#define BITS(...)
#include "isa/pm4/packets.def"
    [PM4_TYPE0] = {"type 0", .words = ""},
    [PM4_UNKNOWN] = {"unknown", .words = ""},
};

static enum packet_kind find_packet(enum gfx_level gfx, uint32_t opcode)
{
    for (enum packet_kind kind = 0; kind < PM4_TYPE0; kind++) {
        if (packets[kind].opcode == opcode && get_bit(packets[kind].levels, gfx))
            return kind;
    }
    return PM4_UNKNOWN;
}

bool packet_decode(enum gfx_level gfx, uint32_t header, uint64_t available, struct packet *packet,
                   struct error *error)
{
    const uint32_t type = field_get(header, HEADER_TYPE);

    *packet = (struct packet){PM4_TYPE0, header, field_get(header, HEADER_COUNT) + 1};
    if (type == TYPE_COMMAND) {
        packet->kind = find_packet(gfx, packet_opcode(packet));
        packet->is_predicated = header & HEADER_PREDICATE;
    } else if (type != TYPE_REGISTERS && type != TYPE_FILLER) {
        return fail(error, STATUS_BAD_INPUT, "0x%08x is the header of no packet", header);
    }
    if (type == TYPE_FILLER || (packet->kind == PM4_NOP && packet->dwords == MAX_PACKET_DWORDS))
        *packet = (struct packet){PM4_NOP, header};

    if (packet->dwords > available)
        return fail(error, STATUS_BAD_INPUT,
                    "the %s packet of %u dwords runs past its buffer's end",
                    packet_name(packet->kind), packet->dwords + 1);
    if (packet->dwords < packets[packet->kind].dwords)
        return fail(error, STATUS_BAD_INPUT, "%s has a body of %u dwords, and needs %u",
                    packet_name(packet->kind), packet->dwords, packets[packet->kind].dwords);
    return true;
}

const char *packet_name(enum packet_kind kind)
{
    return packets[kind].name;
}

uint32_t packet_opcode(const struct packet *packet)
{
    return field_get(packet->header, HEADER_OPCODE);
}

const char *packet_word_names(enum packet_kind kind)
{
    return packets[kind].words;
}

const char *event_name(uint32_t event)
{
    static const char *const names[] = {
#define EVENT(name, number) [number] = #name,
#include "isa/pm4/events.def"
    };
    return event < COUNT_OF(names) ? names[event] : NULL;
}

static uint32_t register_space(enum packet_kind kind)
{
    switch (kind) {
    case PM4_SET_CONFIG_REG:
        return CONFIG_SPACE;
    case PM4_SET_SH_REG:
        return SH_SPACE;
    case PM4_SET_CONTEXT_REG:
        return CONTEXT_SPACE;
    case PM4_SET_UCONFIG_REG:
    case PM4_SET_UCONFIG_REG_INDEX:
        return UCONFIG_SPACE;
    default:
        return 0;
    }
}

struct register_run packet_registers(const struct packet *packet)
{
    const uint32_t space = register_space(packet->kind);

    if (packet->kind == PM4_TYPE0)
        return (struct register_run){4 * field_get(packet->header, REGISTER_OFFSET), packet->dwords,
                                     packet->body};
    if (!space)
        return (struct register_run){0};
    return (struct register_run){space + 4 * field_get(packet->body[0], REGISTER_OFFSET),
                                 packet->dwords - 1, packet->body + 1};
}

void pm4_emit(struct pm4_stream *stream, enum packet_kind kind, const uint32_t *body,
              uint32_t dwords)
{
    const bool is_compute = kind == PM4_DISPATCH_DIRECT || kind == PM4_DISPATCH_INDIRECT;

    assert(get_bit(packets[kind].levels, stream->gfx) && dwords >= packets[kind].dwords);
    stream->open_packet = stream->words.count;
    stream->next_address = 0;
    array_push(stream->arena, &stream->words,
               field_put(TYPE_COMMAND, HEADER_TYPE) | field_put(dwords - 1, HEADER_COUNT) |
                   field_put(packets[kind].opcode, HEADER_OPCODE) |
                   field_put(is_compute, HEADER_COMPUTE));
    for (uint32_t i = 0; i < dwords; i++)
        array_push(stream->arena, &stream->words, body[i]);
}

void pm4_set(struct pm4_stream *stream, enum register_id id, uint32_t value)
{
    const uint32_t address = register_address(id, stream->gfx);
    const enum packet_kind kind = address >= UCONFIG_SPACE   ? PM4_SET_UCONFIG_REG
                                  : address >= CONTEXT_SPACE ? PM4_SET_CONTEXT_REG
                                  : address >= SH_SPACE      ? PM4_SET_SH_REG
                                                             : PM4_SET_CONFIG_REG;

    if (!address)
        return;
    if (address == stream->next_address) {
        stream->words.items[stream->open_packet] += field_put(1, HEADER_COUNT);
        array_push(stream->arena, &stream->words, value);
    } else {
        pm4_emit(stream, kind, (const uint32_t[]){(address - register_space(kind)) / 4, value}, 2);
    }
    stream->next_address = address + 4;
}

void pm4_set_float(struct pm4_stream *stream, enum register_id id, float value)
{
    pm4_set(stream, id, f32_bits(value));
}

void pm4_set_base(struct pm4_stream *stream, enum register_id low, enum register_id high,
                  uint64_t address)
{
    pm4_set(stream, low, (uint32_t)(address >> 8));
    pm4_set(stream, high, get_bits(address, 47, 40));
}
