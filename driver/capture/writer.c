/* The records of submissions and frames, and the choice of those that are in the range. */
#include "driver/capture/recording.h"
#include "driver/device.h"
#include "util/number.h"

enum { SEND_BYTES = 1 << 20, LONGEST_NAME = 255 };

bool capture_range_parse(const char *text, struct capture_range *range, struct error *error)
{
    char copy[64] = "", *last = copy;

    *range = (struct capture_range){1, UINT64_MAX};
    if (!text)
        return true;
    if (strlen(text) < sizeof copy)
        memcpy(copy, text, strlen(text) + 1);
    const char *first = strsep(&last, "-");
    if (number_parse_u64(first, 1, UINT64_MAX, &range->first, error) &&
        ((last && !*last) ||
         number_parse_u64(last ? last : first, range->first, UINT64_MAX, &range->last, error)))
        return true;
    return fail(error, STATUS_BAD_INPUT, "'%s' is not N, N-M or N-, counting from 1", text);
}

static void on_poll(void *context, uint64_t address, uint32_t value, bool is_over);

struct capture_writer *capture_writer_create(const struct device *device,
                                             const struct capture_options *options)
{
    struct capture_writer *writer = arena_new_owner(struct capture_writer, arena);

    writer->device = device;
    writer->options = *options;
    writer->name = "";
    device->gpu->options.on_poll = (struct poll_hook){on_poll, writer};
    writer->records.arena = &writer->arena;
    return writer;
}

void capture_writer_destroy(struct capture_writer *writer)
{
    if (!writer)
        return;
    recording_free_memory(writer);
    arena_free(&writer->arena);
}

void capture_set_finder(struct capture_writer *writer, capture_buffer_finder *finder)
{
    if (writer)
        writer->finder = finder;
}

void capture_set_name(struct capture_writer *writer, const char *name)
{
    if (writer)
        writer->name = name;
}

static bool is_recording(const struct capture_writer *writer)
{
    return writer && writer->state == IN_RANGE;
}

static void send_records(struct capture_writer *writer)
{
    struct text *records = &writer->records;

    writer->options.send(writer->options.context,
                         (struct bytes){(const uint8_t *)records->chars, records->length});
    text_clear(records);
}

uint8_t *recording_add(struct capture_writer *writer, enum capture_record kind, const void *body,
                       size_t size, size_t extra)
{
    const struct record_header header = {kind, size + extra};
    struct text *records = &writer->records;

    if (records->length >= SEND_BYTES)
        send_records(writer);
    text_append_bytes(records, (const char *)&header, sizeof header);
    text_append_bytes(records, size ? body : "", size);
    text_reserve(records, extra);
    records->length += extra;
    return (uint8_t *)records->chars + records->length - extra;
}

static void enter_range(struct capture_writer *writer)
{
    const struct gpu *gpu = writer->device->gpu;
    char spec[TARGET_SPEC_BYTES];

    target_write_spec(&gpu->options.target, spec);
    recording_add(writer, CAPTURE_CHIP, spec, strlen(spec), 0);
    if (gpu->gds[0] || memcmp(gpu->gds, gpu->gds + 1, GDS_BYTES - 1) != 0)
        recording_add(writer, CAPTURE_GDS, gpu->gds, GDS_BYTES, 0);
    writer->state = IN_RANGE;
}

/* A capture neither begins nor ends while a ring waits in the middle of a buffer. */
static void follow_range(struct capture_writer *writer)
{
    const struct capture_options *options = &writer->options;

    if (writer->open_queues)
        return;
    if (writer->frames >= options->frames.last || writer->submission > options->submissions.last)
        writer->state = AFTER_RANGE;
    else if (writer->state == BEFORE_RANGE && writer->frames + 1 >= options->frames.first &&
             writer->submission >= options->submissions.first)
        enter_range(writer);
}

void capture_begin_turn(struct capture_writer *writer, struct launch_place place)
{
    if (!writer)
        return;
    writer->submission = place.submission ? place.submission : writer->submission + 1;
    follow_range(writer);
    if (!is_recording(writer))
        return;
    const struct record_turn turn = {writer->submission, place.launch};
    const size_t length = strnlen(writer->name, LONGEST_NAME);
    recording_update_memory(writer);
    memcpy(recording_add(writer, CAPTURE_TURN, &turn, sizeof turn, length), writer->name, length);
}

void capture_end_turn(struct capture_writer *writer)
{
    if (!is_recording(writer))
        return;
    recording_note_results(writer);
    recording_add(writer, CAPTURE_YIELD, NULL, 0, 0);
    send_records(writer);
}

void capture_start(struct capture_writer *writer, struct record_queue queue,
                   const struct ring *ring, uint64_t address, uint32_t dwords)
{
    const struct record_start start = {queue, address, dwords};

    if (writer) {
        writer->open_queues |= 1u << queue.number;
        writer->waiting_queues &= ~(1u << queue.number);
    }
    if (!is_recording(writer))
        return;
    if (ring && !get_bit(writer->known_queues, queue.number)) {
        struct arena arena = {0};
        const struct bytes state = ring_save(&arena, ring);
        memcpy(recording_add(writer, CAPTURE_RING, &queue, sizeof queue, state.size), state.data,
               state.size);
        writer->known_queues |= 1u << queue.number;
        arena_free(&arena);
    }
    recording_add(writer, CAPTURE_START, &start, sizeof start, 0);
}

/* The records go first, since the program may be killed while the GPU works. */
void capture_run(struct capture_writer *writer, struct record_queue queue)
{
    if (writer)
        writer->running = queue;
    if (!is_recording(writer) || get_bit(writer->waiting_queues, queue.number))
        return;
    recording_add(writer, CAPTURE_RUN, &queue, sizeof queue, 0);
    send_records(writer);
}

/* The host may end a wait at any moment, having first written what the ring is to read. */
static void on_poll(void *context, uint64_t address, uint32_t value, bool is_over)
{
    struct capture_writer *writer = context;
    const struct record_wake wake = {writer->running, address, value};
    const uint32_t queue = 1u << writer->running.number;
    const bool has_waited = writer->waiting_queues & queue;

    if (!is_recording(writer))
        return;
    writer->waiting_queues = (writer->waiting_queues & ~queue) | (is_over ? 0 : queue);
    if (!is_over)
        return;
    if (has_waited) {
        recording_note_results(writer);
        recording_update_memory(writer);
    }
    recording_add(writer, CAPTURE_WAKE, &wake, sizeof wake, 0);
    if (has_waited)
        send_records(writer);
}

void capture_idle(struct capture_writer *writer, struct record_queue queue)
{
    if (writer)
        writer->open_queues &= ~(1u << queue.number);
}

void capture_reset(struct capture_writer *writer)
{
    if (writer)
        writer->open_queues = 0;
    if (!is_recording(writer))
        return;
    recording_add(writer, CAPTURE_RESET, NULL, 0, 0);
    send_records(writer);
    writer->state = AFTER_RANGE;
}

void capture_frame(struct capture_writer *writer, const struct surface *picture)
{
    if (!writer)
        return;
    const struct record_frame frame = {
        ++writer->frames, picture->address,       picture->width,
        picture->height,  picture->pitch,         picture->element_bytes,
        picture->tiling,  picture->has_tile_mode, picture->tile_mode};

    if (!is_recording(writer) || frame.number > writer->options.frames.last)
        return;
    recording_add(writer, CAPTURE_FRAME, &frame, sizeof frame, 0);
    send_records(writer);
}
