#include "frontend/session/collector.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"

enum { SIGNAL_STATUS_BASE = 128, PIPE_BYTES = 1 << 20, FRAMES_AT_ONCE = 512 };

/* Nothing tells us when a process leaves our group to be a daemon, so we also look this often. */
static const struct timespec poll_interval = {.tv_nsec = 100 * 1000 * 1000};
static const double seconds_before_note = 2;

static const int watched_signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught[NSIG];

struct collector {
    const char *name;
    struct merge *merge;
    int pipe[2], roll; /* our writing end is open while processes may yet join */
    pid_t program;     /* 0 once it has ended */
    int how;           /* it ended, as waitpid says */
    double note_time;  /* when to say what we wait for; 0 for never */
    sigset_t mask;     /* this and `actions` are what we started with */
    struct sigaction actions[COUNT_OF(watched_signals)];
};

static void note_signal(int number)
{
    caught[number] = true;
}

/* They are blocked except within ppoll, so that none is missed. */
static void watch_signals(struct collector *collector)
{
    sigset_t watched;

    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(watched_signals); i++)
        sigaddset(&watched, watched_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &collector->mask);
    for (size_t i = 0; i < COUNT_OF(watched_signals); i++) {
        sigaction(watched_signals[i], NULL, &collector->actions[i]);
        if (watched_signals[i] == SIGCHLD || collector->actions[i].sa_handler != SIG_IGN)
            sigaction(watched_signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

static void restore_signals(const struct collector *collector)
{
    for (size_t i = 0; i < COUNT_OF(watched_signals); i++)
        sigaction(watched_signals[i], &collector->actions[i], NULL);
    sigprocmask(SIG_SETMASK, &collector->mask, NULL);
}

static void export_file(struct arena *arena, const char *variable, int file)
{
    setenv(variable, arena_printf(arena, "/proc/%d/fd/%d", getpid(), file), true);
}

/* Files with no name leave nothing behind, however the program ends. */
static bool open_channel(struct arena *arena, struct collector *collector,
                         const struct report_requests *requests, struct error *error)
{
    const uint32_t wanted = (requests->json_path ? WANT_TOTALS : 0) |
                            (requests->profile ? WANT_TOTALS | WANT_PROFILE : 0) |
                            (requests->record_paths[RECORD_TRACE] ? WANT_TRACE : 0) |
                            (requests->record_paths[RECORD_TIMELINE] ? WANT_TIMELINE : 0) |
                            (requests->capture_path ? WANT_CAPTURE : 0);

    collector->roll = memfd_create("roll", MFD_CLOEXEC);
    if (collector->roll < 0 || pipe2(collector->pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail(error, STATUS_BAD_INPUT, "cannot make a file: %s", strerror(errno));
    fcntl(collector->pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
    export_file(arena, PIPE_VARIABLE, collector->pipe[0]);
    export_file(arena, ROLL_VARIABLE, collector->roll);
    setenv(WANTED_VARIABLE, arena_printf(arena, "%u", wanted), true);
    setenv(FRAMES_VARIABLE, requests->frames ? requests->frames : "1-", true);
    setenv(SUBMISSIONS_VARIABLE, requests->submissions ? requests->submissions : "1-", true);
    return true;
}

static bool start_program(struct collector *collector, char **argv, struct error *error)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* its orphans become our children */
    collector->program = fork();
    if (collector->program < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot run %s: %s", argv[0], strerror(errno));
    if (collector->program > 0)
        return true;
    restore_signals(collector);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* whoever stops gcnsim means to stop the program too */
    execvp(argv[0], argv);
    fprintf(stderr, "gcnsim: cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(STATUS_BAD_INPUT);
}

enum reading { READ_SOME, READ_ALL_SO_FAR, READ_ALL };

static enum reading read_frames(struct collector *collector)
{
    struct frame_header header;
    char payload[UINT16_MAX];

    for (uint32_t i = 0; i < FRAMES_AT_ONCE; i++) {
        const ssize_t size = read(collector->pipe[0], &header, sizeof header);
        if (size != sizeof header)
            return size ? READ_ALL_SO_FAR : READ_ALL;
        if (read(collector->pipe[0], payload, header.length) == header.length)
            merge_frame(collector->merge, &header, payload);
    }
    return READ_SOME;
}

/* Returns whether any process is left in our group. A daemon is not, and counts only if it has a
 * session. */
static bool reap_children(struct collector *collector)
{
    int how = 0;

    for (pid_t child; (child = waitpid(-1, &how, WNOHANG)) > 0;) {
        if (child == collector->program) {
            collector->program = 0;
            collector->how = how;
            collector->note_time = clock_seconds() + seconds_before_note;
            caught[SIGINT] = false;
        }
    }
    return collector->program ||
           waitid(P_PGID, (id_t)getpgrp(), &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Ctrl-C reaches the program too, which decides what it means. */
static int stopping_signal(const struct collector *collector)
{
    const bool interrupted =
        caught[SIGINT] || (WIFSIGNALED(collector->how) && WTERMSIG(collector->how) == SIGINT);

    if (caught[SIGTERM] || caught[SIGHUP])
        return caught[SIGTERM] ? SIGTERM : SIGHUP;
    return !collector->program && interrupted ? SIGINT : 0;
}

static void gather(struct collector *collector)
{
    while (!stopping_signal(collector)) {
        ppoll(&(struct pollfd){collector->pipe[0], POLLIN}, 1, &poll_interval, &collector->mask);
        if (!reap_children(collector) && collector->pipe[1] >= 0) {
            close(collector->pipe[1]);
            collector->pipe[1] = -1;
        }
        if (read_frames(collector) == READ_ALL)
            return;
        if (collector->note_time > 0 && clock_seconds() > collector->note_time) {
            fprintf(stderr, "gcnsim: waiting for the processes that %s left running\n",
                    collector->name);
            collector->note_time = 0;
        }
    }
    if (collector->program)
        kill(collector->program, SIGKILL);
    while (read_frames(collector) == READ_SOME)
        continue;
}

static int final_status(const struct collector *collector)
{
    const int how = collector->how;

    if (WIFSIGNALED(how))
        fprintf(stderr, "gcnsim: %s was killed: %s\n", collector->name, strsignal(WTERMSIG(how)));
    if (merge_status(collector->merge))
        return (int)merge_status(collector->merge);
    return WIFSIGNALED(how) ? SIGNAL_STATUS_BASE + WTERMSIG(how) : WEXITSTATUS(how);
}

bool collector_run(struct arena *arena, char **argv, const char *options,
                   const struct report_requests *requests, int *status, struct error *error)
{
    struct collector collector = {.name = argv[0]};
    struct settings settings = {0};

    setenv(OPTIONS_VARIABLE, options, true);
    if (!settings_read_line(arena, &settings, options, error) ||
        !open_channel(arena, &collector, requests, error) ||
        !(collector.merge = merge_open(arena, requests, &settings, error)))
        return false;
    watch_signals(&collector);
    const bool started = start_program(&collector, argv, error);
    if (started)
        gather(&collector);
    close(collector.roll); /* whoever comes now is refused a GPU */
    restore_signals(&collector);
    const bool written = merge_close(collector.merge, error);
    if (stopping_signal(&collector))
        raise(stopping_signal(&collector));
    *status = final_status(&collector);
    return started && written;
}
