#include "frontend/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "frontend/session/protocol.h"
#include "sim/engine/accurate/accurate.h"
#include "tools/record/recorder.h"
#include "tools/report.h"
#include "util/trap.h"

struct session {
    struct device *device;
    const char *options;
    const char *work_name;
    bool is_lost;
    uint32_t findings_shown;

    /* Under `gcnsim exec`. The paths are copied, since a program may clear its environment. */
    const char *pipe_path, *roll_path;
    uint32_t wanted;
    pid_t process; /* that has the number */
    uint32_t number;
    struct recorder *recorder;
    struct capture_writer *capture;
    struct totals_message sent_totals;
    ARRAY(uint64_t) sent_counts; /* of each finding */

    struct text message;
    struct arena arena;
};

/* The pipe is opened anew, since the program may have closed a descriptor and reused its number. */
static void send_message(const struct session *session, enum message_kind kind, const void *data,
                         size_t size)
{
    const int pipe = session->pipe_path ? open(session->pipe_path, O_WRONLY | O_CLOEXEC) : -1;
    struct frame_header header = {.process = session->number, .kind = kind};

    if (pipe < 0)
        return;
    for (size_t sent = 0; !header.is_last; sent += header.length) {
        header.length = (uint16_t)MIN(size - sent, FRAME_PAYLOAD_BYTES);
        header.is_last = sent + header.length == size;
        const struct iovec parts[] = {{&header, sizeof header},
                                      {(char *)data + sent, header.length}};
        while (writev(pipe, parts, COUNT_OF(parts)) < 0 && errno == EINTR)
            continue;
    }
    close(pipe);
}

static void send_status(const struct session *session, enum status status)
{
    send_message(session, MESSAGE_STATUS, &status, sizeof status);
}

static void complain(const struct session *session, const struct error *error)
{
    fprintf(stderr, "gcnsim: %s\n", error->message);
    send_status(session, error->status);
}

static void send_events(void *context, enum record_kind kind, const struct text *events)
{
    send_message(context, MESSAGE_TRACE + kind, events->chars, events->length);
}

static void send_finding(struct session *session, uint32_t index)
{
    const struct finding *finding = gpu_finding(session->device->gpu, index);
    struct finding_message head = {index, *finding};
    struct text *message = &session->message;

    if (index == session->sent_counts.count)
        array_push(&session->arena, &session->sent_counts, 0);
    head.finding.count -= session->sent_counts.items[index];
    session->sent_counts.items[index] = finding->count;
    if (!head.finding.count)
        return;
    text_clear(message);
    text_append_bytes(message, (const char *)&head, sizeof head);
    text_append_bytes(message, finding->disassembly, strlen(finding->disassembly) + 1);
    text_append_bytes(message, finding->message, strlen(finding->message) + 1);
    send_message(session, MESSAGE_FINDING, message->chars, message->length);
}

static void publish_findings(struct session *session)
{
    const struct gpu *gpu = session->device->gpu;

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        send_finding(session, i);
    if (session->findings_shown == gpu_finding_count(gpu))
        return;
    text_clear(&session->message);
    report_findings(gpu, session->findings_shown, &session->message);
    session->findings_shown = gpu_finding_count(gpu);
    fprintf(stderr, "gcnsim: findings in %s:\n%s", session->work_name, session->message.chars);
}

/* A long launch may be killed before its end. */
static void on_progress(void *context, const struct progress *progress)
{
    (void)progress;
    publish_findings(context);
}

static void send_totals(struct session *session)
{
    const struct gpu *gpu = session->device->gpu;
    const struct statistics *statistics = accurate_statistics(gpu);
    const struct totals_message now = {gpu->counts,
                                       statistics ? *statistics : (struct statistics){0}};
    struct totals_message added = now;

    totals_add(&added, &session->sent_totals, -1);
    session->sent_totals = now;
    send_message(session, MESSAGE_TOTALS, &added, sizeof added);
}

static void send_profiles(struct session *session)
{
    struct text *message = &session->message;
    const struct profile *profile;

    for (uint32_t i = 0; (profile = accurate_profile(session->device->gpu, i)); i++) {
        const struct profile_message head = {i, profile->base, profile->stage};
        if (!profile->ops.count)
            continue;
        text_clear(message);
        text_append_bytes(message, (const char *)&head, sizeof head);
        text_append_bytes(message, (const char *)profile->ops.items,
                          profile->ops.count * sizeof *profile->ops.items);
        send_message(session, MESSAGE_PROFILE, message->chars, message->length);
    }
    accurate_clear_profiles(session->device->gpu);
}

/* The collector waits for whoever has the pipe open, so one descriptor is never closed. */
static bool take_number(struct session *session, struct error *error)
{
    const int roll = open(session->roll_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    const bool joined =
        roll >= 0 && write(roll, "", 1) == 1 && open(session->pipe_path, O_WRONLY | O_CLOEXEC) >= 0;

    if (joined)
        session->number = (uint32_t)lseek(roll, 0, SEEK_CUR) - 1;
    else
        fail(error, STATUS_BAD_INPUT, "cannot reach the gcnsim exec that started this program: %s",
             strerror(errno));
    if (roll >= 0)
        close(roll);
    return joined;
}

/* Does nothing unless this process is new to the session. */
static bool join(struct session *session, struct error *error)
{
    if (session->process == getpid())
        return true;
    if (session->pipe_path && !take_number(session, error))
        return false;
    session->process = getpid();
    send_message(session, MESSAGE_SETTINGS, session->options, strlen(session->options));

    const struct recorder_options recording = {
        .progress = on_progress,
        .context = session,
        .send = send_events,
        .sends = {session->wanted & WANT_TRACE, session->wanted & WANT_TIMELINE},
        .process = session->number,
    };
    session->recorder = recorder_open(&session->arena, &recording, error);
    if (session->device)
        session->device->gpu->options.observer = &session->recorder->observer;
    return true;
}

static const char *copy_variable(struct arena *arena, const char *name)
{
    const char *value = getenv(name);
    return arena_strdup(arena, value ? value : "");
}

static void send_capture(void *context, struct bytes records)
{
    send_message(context, MESSAGE_CAPTURE, records.data, records.size);
}

static bool start_capture(struct session *session, struct error *error)
{
    struct capture_options options = {.send = send_capture, .context = session};

    if (!capture_range_parse(getenv(FRAMES_VARIABLE), &options.frames, error) ||
        !capture_range_parse(getenv(SUBMISSIONS_VARIABLE), &options.submissions, error))
        return false;
    session->capture = capture_writer_create(session->device, &options);
    submitter_capture(session->device->submitter, session->capture);
    return true;
}

static bool start(struct session *session, struct error *error)
{
    struct arena *arena = &session->arena;
    struct settings settings = {0};

    session->message.arena = arena;
    session->options = copy_variable(arena, OPTIONS_VARIABLE);
    if (getenv(PIPE_VARIABLE)) {
        session->pipe_path = copy_variable(arena, PIPE_VARIABLE);
        session->roll_path = copy_variable(arena, ROLL_VARIABLE);
        session->wanted = (uint32_t)strtoul(copy_variable(arena, WANTED_VARIABLE), NULL, 10);
    }
    if (!join(session, error))
        return false;
    if (!settings_read_line(arena, &settings, session->options, error))
        return fail_in(error, OPTIONS_VARIABLE);
    settings.gpu.profile = session->wanted & WANT_PROFILE;
    settings.gpu.observer = &session->recorder->observer;
    session->device = device_create(&settings, error);
    return session->device && (!(session->wanted & WANT_CAPTURE) || start_capture(session, error));
}

struct session *session_open(void)
{
    struct session *session = arena_new_owner(struct session, arena);
    struct error error;

    if (start(session, &error))
        return session;
    complain(session, &error);
    arena_free(&session->arena);
    return NULL;
}

struct device *session_device(const struct session *session)
{
    return session->device;
}

struct capture_writer *session_capture(const struct session *session)
{
    return session->capture;
}

static void publish(struct session *session)
{
    publish_findings(session);
    if (session->wanted & WANT_TOTALS)
        send_totals(session);
    if (session->wanted & WANT_PROFILE)
        send_profiles(session);
}

bool session_run(struct session *session, const char *name,
                 bool (*work)(struct device *device, void *context, struct error *error),
                 void *context, struct error *error)
{
    bool ran = false;

    session->work_name = name;
    capture_set_name(session->capture, name);
    SET_TRAP;
    if (TRAP_SPRUNG)
        session->is_lost = true;
    if (session->is_lost) {
        fail_out_of_memory(error);
    } else if (join(session, error)) {
        ran = work(session->device, context, error);
        publish(session);
    }
    if (ran && !session->is_lost)
        return true;
    fail_in(error, "%s", name);
    complain(session, error);
    return false;
}
