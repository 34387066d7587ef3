#include "util/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/bits.h"
#include "util/text.h"
#include "util/trap.h"

/* A forked child has a copy of what the host has buffered for standard output, and might flush it.
 * So its reply has a descriptor of its own. */
enum { STREAM_COUNT = STDERR_FILENO + 1, REPLY_FILENO = STREAM_COUNT };

enum { STALL_MILLISECONDS = 1000, MAX_FORKS = 5 };

static void close_streams(const struct process *process)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (process->streams[i] >= 0)
            close(process->streams[i]);
    }
}

/* Above the numbers that the child will use, which are free if the host closed its own streams. */
static int open_stream(void)
{
    const int first = memfd_create("child", MFD_CLOEXEC);

    if (first < 0 || first > REPLY_FILENO)
        return first;
    const int moved = fcntl(first, F_DUPFD_CLOEXEC, REPLY_FILENO + 1);
    close(first);
    return moved;
}

static bool open_streams(struct process *process, struct bytes input, struct error *error)
{
    bool opened = true;

    for (int i = 0; i < STREAM_COUNT; i++) {
        process->streams[i] = open_stream();
        opened &= process->streams[i] >= 0;
    }
    return (opened && (!input.size || pwrite(process->streams[STDIN_FILENO], input.data, input.size,
                                             0) == (ssize_t)input.size)) ||
           fail(error, STATUS_BAD_INPUT, "cannot make a file in memory: %s", strerror(errno));
}

static bool read_stream(struct arena *arena, int file, struct bytes *contents, struct error *error)
{
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    uint8_t *data = arena_alloc(arena, size + 1);

    *contents = (struct bytes){data, size};
    return pread(file, data, size, 0) == (ssize_t)size ||
           fail(error, STATUS_BAD_INPUT, "cannot read the %zu bytes that a child process wrote",
                size);
}

static bool collect(struct arena *arena, const struct process *process,
                    struct process_result *result, struct error *error)
{
    int how = 0;

    while (waitpid(process->id, &how, 0) < 0 && errno == EINTR)
        continue;
    result->exit_status = WIFEXITED(how) ? WEXITSTATUS(how) : 0;
    result->signal = WIFSIGNALED(how) ? WTERMSIG(how) : 0;
    return read_stream(arena, process->streams[STDERR_FILENO], &result->log, error);
}

static bool spawn(struct process *process, const char *const *argv, struct error *error)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, process->streams[i], i);
    const int code =
        posix_spawnp(&process->id, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !code || fail(error, STATUS_UNSUPPORTED, "cannot run %s: %s", argv[0], strerror(code));
}

bool process_start(struct process *process, const char *const *argv, struct bytes input,
                   struct error *error)
{
    const bool started = open_streams(process, input, error) && spawn(process, argv, error);

    if (!started)
        close_streams(process);
    return started;
}

bool process_is_running(const struct process *process)
{
    siginfo_t ended = {0};

    return waitid(P_PID, (id_t)process->id, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ended.si_pid;
}

/* Once the host has reaped the child, its number may be another's. */
void process_kill(const struct process *process)
{
    if (process_is_running(process))
        kill(process->id, SIGKILL);
}

/* The hard limit leaves a handler the time to say where it was. */
void process_limit(const struct process *process, uint32_t seconds)
{
    struct rlimit limit;

    if (!process_is_running(process) || prlimit(process->id, RLIMIT_CPU, NULL, &limit) != 0)
        return;
    limit.rlim_cur = MIN(limit.rlim_cur, seconds);
    limit.rlim_max = MIN(limit.rlim_max, 2 * (rlim_t)seconds);
    prlimit(process->id, RLIMIT_CPU, &limit, NULL);
}

bool process_finish(struct arena *arena, struct process *process, struct process_result *result,
                    struct error *error)
{
    const bool finished =
        collect(arena, process, result, error) &&
        read_stream(arena, process->streams[STDOUT_FILENO], &result->output, error);

    close_streams(process);
    return finished;
}

bool process_run(struct arena *arena, const char *const *argv, struct bytes input,
                 struct process_result *result, struct error *error)
{
    struct process process;

    return process_start(&process, argv, input, error) &&
           process_finish(arena, &process, result, error);
}

/* None of the host's handlers may run here: a crash reporter would take this for the host. */
static void use_default_signals(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        signal(fatal[i], SIG_DFL);
        sigdelset(&blocked, fatal[i]);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static _Noreturn void be_child(const struct isolated_call *call, const struct process *process,
                               int reply)
{
    use_default_signals();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0); /* no core file */
    dup2(reply, REPLY_FILENO);
    dup2(process->streams[STDERR_FILENO], STDOUT_FILENO);
    dup2(process->streams[STDERR_FILENO], STDERR_FILENO);
    SET_TRAP;
    if (TRAP_SPRUNG)
        _exit(ENOMEM);
    call->function(call->context);
    _exit(EXIT_SUCCESS);
}

/* The reply goes through a pipe, to which no limit on the size of files applies. Its writing end
 * is made and closed under the lock, so that no other call's child holds it open. */
static pid_t start_call(const struct isolated_call *call, struct process *process)
{
    int reply[2];
    pid_t child = -1;

    pthread_mutex_lock(call->lock);
    if (pipe2(reply, O_CLOEXEC) == 0) {
        child = fork();
        if (child == 0)
            be_child(call, process, reply[1]);
        close(reply[1]);
        close(process->streams[STDOUT_FILENO]);
        process->streams[STDOUT_FILENO] = reply[0];
    }
    pthread_mutex_unlock(call->lock);
    return child;
}

/* Whether the child stops using the CPU before it replies. */
static bool stalls(pid_t child, int reply)
{
    struct timespec before = {0}, now = {0};
    clockid_t clock;

    while (poll(&(struct pollfd){reply, POLLIN}, 1, STALL_MILLISECONDS) == 0 &&
           clock_getcpuclockid(child, &clock) == 0 && clock_gettime(clock, &now) == 0) {
        if ((now.tv_sec || now.tv_nsec) && now.tv_sec == before.tv_sec &&
            now.tv_nsec == before.tv_nsec)
            return true;
        before = now;
    }
    return false;
}

/* A fork inherits the locks that other threads held. glibc's allocator frees its own, but one such
 * as GCC 12's ASan does not, and then the child sleeps for ever. */
static pid_t start_call_until_it_runs(const struct isolated_call *call, struct process *process)
{
    pid_t child = start_call(call, process);

    for (int tries = 1;
         tries < MAX_FORKS && child > 0 && stalls(child, process->streams[STDOUT_FILENO]);
         tries++) {
        kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
        child = start_call(call, process);
    }
    return child;
}

static struct bytes read_pipe(struct arena *arena, int file)
{
    struct text text = {.arena = arena};
    char block[PIPE_BUF];

    text_reserve(&text, 0);
    for (ssize_t size; (size = read(file, block, sizeof block)) != 0;) {
        if (size > 0)
            text_append_bytes(&text, block, (size_t)size);
        else if (errno != EINTR)
            break;
    }
    return (struct bytes){(const uint8_t *)text.chars, text.length};
}

bool process_call(struct arena *arena, const struct isolated_call *call,
                  struct process_result *result, struct error *error)
{
    __attribute__((cleanup(close_streams))) struct process process;

    if (!open_streams(&process, (struct bytes){0}, error))
        return false;
    process.id = start_call_until_it_runs(call, &process);
    if (process.id < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot start a process: %s", strerror(errno));
    result->output = read_pipe(arena, process.streams[STDOUT_FILENO]);
    return collect(arena, &process, result, error);
}

void process_reply(const void *data, size_t size)
{
    if (size && write(REPLY_FILENO, data, size) != (ssize_t)size)
        _exit(ENOMEM);
}

void process_limit_time(uint32_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

const char *process_find_program(struct arena *arena, const char *name)
{
    const char *search = getenv("PATH");
    struct stat status;

    if (strchr(name, '/'))
        return name;
    for (char *rest = arena_strdup(arena, search ? search : "/bin:/usr/bin"), *folder;
         (folder = strsep(&rest, ":"));) {
        const char *path = arena_printf(arena, "%s/%s", *folder ? folder : ".", name);
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return NULL;
}

const char *process_own_file(struct arena *arena)
{
    static const char anchor;
    const struct link_map *module;
    Dl_info info;
    char path[PATH_MAX];

    return dladdr1(&anchor, &info, (void **)&module, RTLD_DL_LINKMAP) &&
                   realpath(*module->l_name ? module->l_name : "/proc/self/exe", path)
               ? arena_strdup(arena, path)
               : NULL;
}
