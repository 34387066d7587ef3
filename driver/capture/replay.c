#include "driver/capture/replay.h"

#include "isa/descriptor.h"
#include "sim/cp/sdma.h"

struct queue {
    struct ring *ring; /* NULL for SDMA */
    struct sdma sdma;
    bool is_waiting;
    uint64_t polled; /* the address */
    struct error wait;
};

struct replay {
    const struct capture *capture;
    struct gpu *gpu;
    struct capture_reader *reader;
    struct replay_memory memory;
    struct queue queues[CAPTURE_QUEUES];
    struct queue *running; /* or NULL */
    bool launch_is_due;
    struct replay_position position;
    struct record_frame frame;
    char name[256];
    struct arena arena;
};

static void on_poll(void *context, uint64_t address, uint32_t value, bool is_over)
{
    const struct replay *replay = context;

    (void)value, (void)is_over;
    replay->running->polled = address;
}

struct replay *replay_create(const struct capture *capture, struct gpu *gpu)
{
    struct replay *replay = arena_new_owner(struct replay, arena);

    replay->capture = capture;
    replay->gpu = replay->memory.gpu = gpu;
    replay->reader = capture_reader_create(capture);
    replay->position.name = replay->name;
    gpu->options.on_poll = (struct poll_hook){on_poll, replay};
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    for (size_t i = 0; i < COUNT_OF(replay->queues); i++)
        ring_destroy(replay->queues[i].ring);
    replay->gpu->options.on_poll = (struct poll_hook){0};
    replay_memory_free(&replay->memory);
    capture_reader_destroy(replay->reader);
    arena_free(&replay->arena);
}

void replay_note_host_writes(struct replay *replay, struct host_writes *writes)
{
    replay->memory.noted = writes;
}

void replay_obey_host_writes(struct replay *replay, const struct host_writes *writes)
{
    replay->memory.obeyed = writes;
}

struct replay_position replay_position(const struct replay *replay)
{
    return replay->position;
}

const struct ring_launch *replay_launch(const struct replay *replay)
{
    return ring_launch(replay->running->ring);
}

bool replay_execute(struct replay *replay, struct error *error)
{
    replay->launch_is_due = false;
    return ring_execute_launch(replay->running->ring, error) || fail_in(error, "%s", replay->name);
}

bool replay_frame(const struct replay *replay, struct target_image *frame)
{
    const struct record_frame *record = &replay->frame;

    *frame = (struct target_image){
        .surface = {record->address, record->width, record->height, 1, record->pitch,
                    record->pixel_bytes, .tiling = record->tiling,
                    .has_tile_mode = record->has_tile_mode, .tile_mode = record->tile_mode},
        .format = {record->pixel_bytes == 2 ? DFMT_5_6_5 : DFMT_8_8_8_8},
        .select = {SELECT_Z, SELECT_Y, SELECT_X, SELECT_ONE},
        .width = record->width,
        .height = record->height,
        .layers = 1,
    };
    return record->address;
}

/* Each field fits the register, or the tiling flags, that it would come from. */
static bool frame_is_sound(const struct record_frame *frame)
{
    const struct tile_mode *mode = &frame->tile_mode;

    return !frame->address ||
           (MIN(frame->width, frame->height) &&
            MAX(frame->width, frame->height) <= MAX_IMAGE_SIZE &&
            frame->pitch <= 4 * MAX_IMAGE_SIZE && frame->tiling < 32 &&
            (frame->pixel_bytes == 2 || frame->pixel_bytes == 4) && mode->array_mode < 16 &&
            (mode->micro_mode | mode->tile_split) < 8 && mode->pipe_config < 32 &&
            (mode->bank_width | mode->bank_height | mode->macro_tile_aspect | mode->num_banks) < 4);
}

static struct queue *take_queue(struct replay *replay, struct bytes *body, enum queue_kind *kind)
{
    struct record_queue record;

    if (!record_take(body, &record, sizeof record) || record.number >= CAPTURE_QUEUES ||
        record.kind > QUEUE_SDMA)
        return NULL;
    *kind = record.kind;
    return &replay->queues[record.number];
}

static bool create_ring(struct replay *replay, struct queue *queue, enum queue_kind kind,
                        struct bytes state)
{
    if (queue->ring || kind == QUEUE_SDMA)
        return false;
    queue->ring = ring_create(replay->gpu, kind == QUEUE_GRAPHICS ? RING_GRAPHICS : RING_COMPUTE);
    ring_stop_at_launches(queue->ring);
    return ring_restore(queue->ring, state);
}

static bool start_queue(struct replay *replay, struct queue *queue, enum queue_kind kind,
                        struct bytes body)
{
    struct record_range buffer;

    queue->is_waiting = false;
    if (!record_take(&body, &buffer, sizeof buffer) || buffer.size > UINT32_MAX ||
        (kind == QUEUE_SDMA) != !queue->ring)
        return false;
    if (queue->ring)
        ring_start(queue->ring, buffer.start, buffer.size);
    else
        queue->sdma = (struct sdma){replay->gpu, buffer.start, buffer.size};
    return true;
}

/* A queue that is not held up there has passed the wait by itself. */
static bool wake_queue(struct replay *replay, struct queue *queue, struct bytes body)
{
    struct {
        uint64_t address, value;
    } wake;

    if (!record_take(&body, &wake, sizeof wake))
        return false;
    if (queue->is_waiting && queue->polled == wake.address) {
        memory_write(&replay->gpu->memory, wake.address, &wake.value, sizeof(uint32_t));
        replay->running = queue;
    }
    return true;
}

/* False if the record makes no sense. */
static bool apply_to_queue(struct replay *replay, enum capture_record record, struct bytes body)
{
    enum queue_kind kind;
    struct queue *queue = take_queue(replay, &body, &kind);

    if (!queue)
        return false;
    if (record == CAPTURE_RING)
        return create_ring(replay, queue, kind, body);
    if (record == CAPTURE_START)
        return start_queue(replay, queue, kind, body);
    if (record == CAPTURE_WAKE)
        return wake_queue(replay, queue, body);
    replay->running = queue;
    return queue->ring || queue->sdma.gpu;
}

static bool begin_turn(struct replay *replay, struct bytes body)
{
    struct record_turn turn;

    if (!record_take(&body, &turn, sizeof turn))
        return false;
    replay->gpu->place = (struct launch_place){turn.submission, turn.launches};
    record_take_name(body, replay->name, sizeof replay->name);
    return true;
}

static bool apply(struct replay *replay, enum capture_record record, struct bytes body)
{
    switch (record) {
    case CAPTURE_CHIP:
    case CAPTURE_YIELD:
    case CAPTURE_END:
        return true;
    case CAPTURE_RING:
    case CAPTURE_START:
    case CAPTURE_RUN:
    case CAPTURE_WAKE:
        return apply_to_queue(replay, record, body);
    case CAPTURE_TURN:
        return begin_turn(replay, body);
    case CAPTURE_FRAME:
        if (!record_take(&body, &replay->frame, sizeof replay->frame))
            return false;
        replay->position.frame = replay->frame.number;
        return frame_is_sound(&replay->frame);
    default:
        return replay_memory_apply(&replay->memory, record, body);
    }
}

/* The replay has come through what stopped the captured GPU, which was a wait or a lower limit. */
static bool fail_at_reset(const struct replay *replay, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(replay->queues); i++) {
        if (replay->queues[i].is_waiting) {
            *error = replay->queues[i].wait;
            return fail_in(error, "%s", replay->name);
        }
    }
    return fail(error, STATUS_FAULT, "%s: the captured GPU faulted or hung here, and was reset",
                replay->name);
}

/* Leaves replay->running set if that has stopped at a launch. */
static bool run_queue(struct replay *replay, struct error *error)
{
    struct queue *queue = replay->running;
    const enum ring_state state =
        queue->ring ? ring_run(queue->ring, error) : sdma_run(&queue->sdma, error);

    queue->is_waiting = state == RING_WAITING;
    if (queue->is_waiting)
        queue->wait = *error;
    if (state != RING_AT_LAUNCH)
        replay->running = NULL;
    return state != RING_FAULTED || fail_in(error, "%s", replay->name);
}

bool replay_next(struct replay *replay, enum replay_event *event, struct error *error)
{
    enum capture_record record;
    struct bytes body;

    if (replay->launch_is_due && !replay_execute(replay, error))
        return false;
    do {
        if (replay->running && !run_queue(replay, error))
            return false;
        if (replay->running) {
            replay->launch_is_due = true;
            replay->position.launches++;
            *event = REPLAY_LAUNCH;
            return true;
        }
        if (!capture_reader_next(replay->reader, &record, &body, error))
            return false;
        if (record == CAPTURE_RESET)
            return fail_at_reset(replay, error);
        if (!apply(replay, record, body))
            return capture_fail_damaged(replay->capture, "a record makes no sense", error);
    } while (record != CAPTURE_YIELD && record != CAPTURE_FRAME && record != CAPTURE_END);
    *event = record == CAPTURE_YIELD   ? REPLAY_YIELD
             : record == CAPTURE_FRAME ? REPLAY_FRAME
                                       : REPLAY_END;
    return true;
}
