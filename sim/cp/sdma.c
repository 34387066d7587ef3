/* The packets' layouts are those that Mesa writes (radv_sdma.c, radv_cs.h and sid.h). */
#include "sim/cp/sdma.h"

#include <inttypes.h>
#include <string.h>

#include "isa/surface.h"
#include "sim/cp/processor.h"

enum { MAX_FIXED_DWORDS = 15, CHUNK_BYTES = 4096, DIMENSION_3D = 2 };

struct command {
    struct gpu *gpu;
    uint32_t words[MAX_FIXED_DWORDS];
    uint64_t tail; /* the address of the data that follows them */
    bool is_waiting;
    struct error *error;
};

/* A box within a linear or tiled surface, from which or to which elements are copied. */
struct window {
    uint64_t address;
    uint32_t origin[3], element_bytes;
    uint64_t pitch, slice_pitch; /* of a linear one, in elements */
    uint32_t level;
    const struct surface_layout *layout; /* of a tiled one */
};

static uint64_t address_in(const uint32_t *words)
{
    return words[0] | (uint64_t)(words[1] & UINT16_MAX) << 32;
}

static bool fault(const struct command *command, const char *what, uint64_t address, uint64_t size)
{
    return fail(command->error, STATUS_FAULT,
                "memory fault: a %s of %" PRIu64 " bytes at 0x%" PRIx64, what, size, address);
}

static bool load(const struct command *command, uint64_t address, void *data, uint64_t size)
{
    return memory_read(&command->gpu->memory, address, data, size) ||
           fault(command, "read", address, size);
}

static bool store(const struct command *command, uint64_t address, const void *data, uint64_t size)
{
    return memory_write(&command->gpu->memory, address, data, size) ||
           fault(command, "write", address, size);
}

static bool copy_bytes(const struct command *command, uint64_t to, uint64_t from, uint64_t size)
{
    uint8_t chunk[CHUNK_BYTES];

    note_copy(command->gpu, to, from, size);
    for (uint64_t done = 0; done < size; done += sizeof chunk) {
        const uint64_t part = MIN(size - done, sizeof chunk);
        if (!load(command, from + done, chunk, part) || !store(command, to + done, chunk, part))
            return false;
    }
    return true;
}

static uint32_t byte_count(uint32_t word)
{
    return get_bits(word, 21, 0) + 1;
}

static bool run_nop(struct command *command)
{
    (void)command;
    return true;
}

static bool run_linear_copy(struct command *command)
{
    const uint32_t *words = command->words;

    if (words[2] & 0x03030000 || get_bit(words[0], 27))
        return fail(command->error, STATUS_UNSUPPORTED,
                    "byte swapping and broadcasting are not supported");
    return copy_bytes(command, address_in(&words[5]), address_in(&words[3]), byte_count(words[1]));
}

static uint32_t write_dwords(const uint32_t *words)
{
    return get_bits(words[3], 19, 0) + 1;
}

static bool run_write(struct command *command)
{
    return copy_bytes(command, address_in(&command->words[1]), command->tail,
                      4 * (uint64_t)write_dwords(command->words));
}

static bool run_fence(struct command *command)
{
    return store(command, address_in(&command->words[1]), &command->words[3], sizeof(uint32_t));
}

static bool run_timestamp(struct command *command)
{
    return store(command, address_in(&command->words[1]), &(uint64_t){gpu_timestamp(command->gpu)},
                 sizeof(uint64_t));
}

static bool run_fill(struct command *command)
{
    const uint32_t *words = command->words;
    const uint32_t unit = 1U << MIN(get_bits(words[0], 31, 30), 2);
    const uint32_t size = align_up(byte_count(words[4]), unit);
    uint8_t chunk[CHUNK_BYTES];

    for (uint32_t i = 0; i < sizeof chunk; i += unit)
        memcpy(&chunk[i], &words[3], unit);
    for (uint32_t done = 0; done < size; done += sizeof chunk)
        if (!store(command, address_in(&words[1]) + done, chunk, MIN(size - done, sizeof chunk)))
            return false;
    return true;
}

static bool run_poll(struct command *command)
{
    const uint32_t *words = command->words;
    uint32_t value;

    if (!get_bit(words[0], 31))
        return fail(command->error, STATUS_UNSUPPORTED, "polling a register is not supported");
    if (!load(command, address_in(&words[1]), &value, sizeof value))
        return false;
    if (note_poll(command->gpu, address_in(&words[1]), value,
                  wait_is_over(get_bits(words[0], 30, 28), value & words[4], words[3])))
        return true;
    command->is_waiting = true;
    return fail(command->error, STATUS_FAULT,
                "the engine hung: it waits for 0x%x at 0x%" PRIx64 ", which holds 0x%x", words[3],
                address_in(&words[1]), value);
}

/* Both kinds start with an address, x and y, and z. */
static struct window read_window(const uint32_t *words, uint32_t element_log2)
{
    return (struct window){
        address_in(words),
        {get_bits(words[2], 13, 0), get_bits(words[2], 29, 16), get_bits(words[3], 10, 0)},
        1U << element_log2};
}

static struct window linear_window(const uint32_t *words, uint32_t element_log2, uint32_t pitch_bit)
{
    struct window window = read_window(words, element_log2);

    window.pitch = (words[3] >> pitch_bit) + 1;
    window.slice_pitch = get_bits(words[4], 27, 0) + 1;
    return window;
}

static bool tiled_window(const struct command *command, const uint32_t *words,
                         struct surface_layout *layout, struct window *window)
{
    const uint32_t header = command->words[0];

    *window = read_window(words, get_bits(words[5], 2, 0));
    window->level = get_bits(header, 27, 24);
    window->layout = layout;
    const struct surface surface = {
        .address = window->address,
        .width = get_bits(words[3], 29, 16) + 1,
        .height = get_bits(words[4], 13, 0) + 1,
        .depth = get_bits(words[4], 26, 16) + 1,
        .pitch = get_bits(words[5], 31, 16) + 1,
        .element_bytes = window->element_bytes,
        .last_level = get_bits(header, 23, 20),
        .tiling = get_bits(words[5], 7, 3),
        .is_3d = get_bits(words[5], 10, 9) == DIMENSION_3D,
    };
    if (window->element_bytes > 16 || window->level > surface.last_level)
        return fail(command->error, STATUS_FAULT, "its element size or mip level is not valid");
    return surface_lay_out(&command->gpu->options.target, &surface, layout, command->error);
}

static uint64_t element_address(const struct window *window, uint32_t x, uint32_t y, uint32_t z)
{
    x += window->origin[0], y += window->origin[1], z += window->origin[2];
    if (window->layout)
        return window->layout->address + surface_offset(window->layout, window->level, x, y, z, 0);
    return window->address +
           (z * window->slice_pitch + y * window->pitch + x) * window->element_bytes;
}

/* Copies each run of elements that lie together on both sides. */
static bool copy_row(const struct command *command, const struct window *to,
                     const struct window *from, uint32_t width, uint32_t y, uint32_t z)
{
    uint64_t target = element_address(to, 0, y, z), source = element_address(from, 0, y, z);
    uint64_t run = 0;

    for (uint32_t x = 0; x < width; x++, run += from->element_bytes) {
        const uint64_t next_target = element_address(to, x, y, z);
        const uint64_t next_source = element_address(from, x, y, z);
        if (next_target == target + run && next_source == source + run)
            continue;
        if (!copy_bytes(command, target, source, run))
            return false;
        target = next_target, source = next_source, run = 0;
    }
    return copy_bytes(command, target, source, run);
}

/* The box's size is in the two words. */
static bool copy_box(const struct command *command, const struct window *to,
                     const struct window *from, const uint32_t *size)
{
    const uint32_t width = get_bits(size[0], 13, 0) + 1, height = get_bits(size[0], 29, 16) + 1;
    const uint32_t depth = get_bits(size[1], 10, 0) + 1;

    if (to->element_bytes != from->element_bytes)
        return fail(command->error, STATUS_FAULT, "its surfaces' elements differ in size");
    if ((uint64_t)width * height * depth * from->element_bytes > UINT32_MAX)
        return fail(command->error, STATUS_UNSUPPORTED, "a copy of 4 GiB is not supported");
    for (uint32_t z = 0; z < depth; z++)
        for (uint32_t y = 0; y < height; y++)
            if (!copy_row(command, to, from, width, y, z))
                return false;
    return true;
}

static bool run_linear_window_copy(struct command *command)
{
    const uint32_t *words = command->words;
    const struct window from = linear_window(&words[1], get_bits(words[0], 31, 29), 13);
    const struct window to = linear_window(&words[6], get_bits(words[0], 31, 29), 13);

    return copy_box(command, &to, &from, &words[11]);
}

static bool run_tiled_window_copy(struct command *command)
{
    const uint32_t *words = command->words;
    const struct window linear = linear_window(&words[7], get_bits(words[6], 2, 0), 16);
    const bool untiles = get_bit(words[0], 31);
    struct surface_layout layout;
    struct window tiled;

    return tiled_window(command, &words[1], &layout, &tiled) &&
           copy_box(command, untiles ? &linear : &tiled, untiles ? &tiled : &linear, &words[12]);
}

static bool run_tiled_to_tiled_copy(struct command *command)
{
    const uint32_t *words = command->words;
    struct surface_layout layouts[2];
    struct window from, to;

    return tiled_window(command, &words[1], &layouts[0], &from) &&
           tiled_window(command, &words[7], &layouts[1], &to) &&
           copy_box(command, &to, &from, &words[13]);
}

static uint32_t nop_dwords(const uint32_t *words)
{
    return get_bits(words[0], 29, 16);
}

static const struct packet_row {
    const char *name;
    uint8_t opcode, sub_opcode, dwords;
    bool (*run)(struct command *command);
    uint32_t (*tail_dwords)(const uint32_t *words);
} packet_rows[] = {
    {"NOP", 0x0, 0, 1, run_nop, nop_dwords},
    {"COPY_LINEAR", 0x1, 0, 7, run_linear_copy},
    {"COPY_LINEAR_SUB_WINDOW", 0x1, 4, 13, run_linear_window_copy},
    {"COPY_TILED_SUB_WINDOW", 0x1, 5, 14, run_tiled_window_copy},
    {"COPY_T2T_SUB_WINDOW", 0x1, 6, 15, run_tiled_to_tiled_copy},
    {"WRITE_LINEAR", 0x2, 0, 4, run_write, write_dwords},
    {"FENCE", 0x5, 0, 4, run_fence},
    {"TRAP", 0x6, 0, 2, run_nop},
    {"POLL_REGMEM", 0x8, 0, 6, run_poll},
    {"CONSTANT_FILL", 0xb, 0, 5, run_fill},
    {"TIMESTAMP_GET_GLOBAL", 0xd, 2, 3, run_timestamp},
};

static bool run_packet(struct sdma *sdma, const struct packet_row *row, struct command *command)
{
    if (row->dwords <= sdma->dwords &&
        !load(command, sdma->address, command->words, 4 * row->dwords))
        return false;
    const uint32_t dwords = row->dwords + (row->tail_dwords ? row->tail_dwords(command->words) : 0);
    if (dwords > sdma->dwords)
        return fail(command->error, STATUS_FAULT, "it runs past its buffer's end");
    command->tail = sdma->address + 4 * row->dwords;
    if (!row->run(command))
        return false;
    sdma->address += 4 * dwords;
    sdma->dwords -= dwords;
    return true;
}

static bool run_next_packet(struct sdma *sdma, struct command *command)
{
    if (!load(command, sdma->address, command->words, sizeof(uint32_t)))
        return fail_in(command->error, "fetching an SDMA packet");
    const uint32_t opcode = get_bits(command->words[0], 7, 0);
    const uint32_t sub_opcode = get_bits(command->words[0], 15, 8);

    for (const struct packet_row *row = packet_rows; row < packet_rows + COUNT_OF(packet_rows);
         row++)
        if (row->opcode == opcode && row->sub_opcode == sub_opcode)
            return run_packet(sdma, row, command) ||
                   fail_in(command->error, "the SDMA %s packet at 0x%" PRIx64, row->name,
                           sdma->address);
    return fail(command->error, STATUS_UNSUPPORTED,
                "the SDMA packet at 0x%" PRIx64 ": opcode %u.%u is not supported", sdma->address,
                opcode, sub_opcode);
}

enum ring_state sdma_run(struct sdma *sdma, struct error *error)
{
    while (sdma->dwords) {
        struct command command = {.gpu = sdma->gpu, .error = error};
        if (run_next_packet(sdma, &command))
            continue;
        if (command.is_waiting)
            return RING_WAITING;
        sdma->dwords = 0;
        return RING_FAULTED;
    }
    return RING_IDLE;
}
