/* A command stream as text: a line for each packet, and below it one for each word of its body. */
#include <inttypes.h>

#include "isa/pm4/packets.h"

static const struct {
    const char *name;
    uint32_t mask;
    uint8_t packet, word;
} packet_fields[] = {
#define PACKET(...)
#define BITS(packet, word, name, high, low) {#name, (uint32_t)packet##_##name, PM4_##packet, word},
#include "isa/pm4/packets.def"
};

struct printer {
    enum gfx_level gfx;
    struct text *text;
    struct register_map map;
    uint32_t body[MAX_PACKET_DWORDS];
};

/* Fields that are zero are left out. */
static void print_field(struct text *text, const char *name, uint32_t mask, uint32_t word)
{
    if (word & mask)
        text_printf(text, is_power_of_two(mask) ? " %s" : " %s=%u", name, field_get(word, mask));
}

void register_print(enum gfx_level gfx, enum register_id id, uint32_t value, struct text *text)
{
    const enum register_id row = register_row(id);
    const struct register_info *info = register_info(row);
    const struct register_field *field;

    text_printf(text, info->count > 1 ? "%s[%u]" : "%s", info->name, id - row);
    text_printf(text, " = 0x%08x", value);
    for (uint32_t i = 0; (field = register_field_at(i)); i++) {
        if (field->owner == row && get_bit(field->levels, gfx))
            print_field(text, field->name, field->mask, value);
    }
}

static void print_register(struct printer *printer, enum register_id id, uint32_t value)
{
    text_append(printer->text, "    ");
    register_print(printer->gfx, id, value, printer->text);
    text_append(printer->text, "\n");
}

static void print_register_run(struct printer *printer, struct register_run run)
{
    for (uint32_t i = 0; i < run.count; i++) {
        const uint32_t address = run.address + 4 * i;
        const enum register_id id = register_map_find(&printer->map, address);
        if (id)
            print_register(printer, id, run.values[i]);
        else
            text_printf(printer->text, "    register 0x%05x = 0x%08x\n", address, run.values[i]);
    }
}

static enum register_id register_named(const char *name, size_t length)
{
    for (enum register_id row = REG_NONE + 1; row < REGISTER_COUNT;
         row += register_info(row)->count) {
        const char *other = register_info(row)->name;
        if (strncmp(other, name, length) == 0 && !other[length])
            return row;
    }
    return REG_NONE;
}

static void print_word(struct printer *printer, const struct packet *packet, uint32_t word,
                       const char *name, size_t length)
{
    const uint32_t value = packet->body[word];
    const char *event = event_name(field_get(value, EVENT_WRITE_TYPE));

    if (length)
        text_printf(printer->text, "    %.*s = 0x%08x", (int)length, name, value);
    else
        text_printf(printer->text, "    0x%08x", value);
    if (event && strncmp(name, "event ", strlen("event ")) == 0)
        text_printf(printer->text, " %s", event);
    for (size_t i = 0; i < COUNT_OF(packet_fields); i++) {
        if (packet_fields[i].packet == packet->kind && packet_fields[i].word == word)
            print_field(printer->text, packet_fields[i].name, packet_fields[i].mask, value);
    }
    text_append(printer->text, "\n");
}

static void print_body(struct printer *printer, const struct packet *packet)
{
    const char *names = packet_word_names(packet->kind);

    for (uint32_t word = 0; word < packet->dwords; word++) {
        const size_t length = strcspn(names, " ");
        const enum register_id id = length ? register_named(names, length) : REG_NONE;
        if (id)
            print_register(printer, id, packet->body[word]);
        else
            print_word(printer, packet, word, names, length);
        names += length + (names[length] == ' ');
    }
}

static void print_packet(struct printer *printer, const struct packet *packet, uint64_t offset)
{
    const struct register_run run = packet_registers(packet);

    text_printf(printer->text, "%06" PRIx64 ": %s", offset, packet_name(packet->kind));
    if (packet->kind == PM4_UNKNOWN)
        text_printf(printer->text, " opcode 0x%02x", packet_opcode(packet));
    text_append(printer->text, packet->is_predicated ? " (predicated)\n" : "\n");
    if (run.count)
        print_register_run(printer, run);
    else
        print_body(printer, packet);
}

static bool print_packets(struct printer *printer, struct bytes stream, uint64_t first_offset,
                          struct error *error)
{
    struct packet packet;

    for (uint64_t at = 0; at < stream.size; at += 4 * (packet.dwords + 1)) {
        uint32_t header;
        if (stream.size - at < sizeof header)
            return fail(error, STATUS_BAD_INPUT, "the stream ends within a dword");
        memcpy(&header, stream.data + at, sizeof header);
        if (!packet_decode(printer->gfx, header, (stream.size - at) / 4 - 1, &packet, error))
            return fail_in(error, "at byte 0x%" PRIx64, first_offset + at);
        packet.body = memcpy(printer->body, stream.data + at + 4, 4 * (size_t)packet.dwords);
        print_packet(printer, &packet, first_offset + at);
    }
    return true;
}

bool pm4_print(enum gfx_level gfx, struct bytes stream, uint64_t first_offset, struct text *text,
               struct error *error)
{
    struct printer *printer = arena_new(text->arena, struct printer);

    printer->gfx = gfx;
    printer->text = text;
    register_map_init(&printer->map, gfx);
    return print_packets(printer, stream, first_offset, error);
}
