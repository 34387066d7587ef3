/* Child processes, with no shell. Their standard streams are in memory, so they leave nothing
 * behind however a process ends. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include <pthread.h>
#include <sys/types.h>

#include "util/file.h"

struct process_result {
    struct bytes output, log; /* standard output and standard error, each with a NUL after it */
    /* Both are 0 after success, and also if the host ignores SIGCHLD or reaps the child itself. So
     * look at the output too. */
    int exit_status, signal;
};

/* Runs argv[0], which is searched for in PATH, and waits for it. Fails with STATUS_UNSUPPORTED if
 * it cannot be started; how it ended is for the caller to judge. */
bool process_run(struct arena *arena, const char *const *argv, struct bytes input,
                 struct process_result *result, struct error *error);

/* The same in steps, for a caller with other work. Each process that has started must be finished.
 */
struct process {
    pid_t id;
    int streams[3];
};

bool process_start(struct process *process, const char *const *argv, struct bytes input,
                   struct error *error);
bool process_is_running(const struct process *process);
void process_kill(const struct process *process);
/* Ends it with SIGXCPU once it has had this much CPU time. A lower limit stays. */
void process_limit(const struct process *process, uint32_t seconds);
bool process_finish(struct arena *arena, struct process *process, struct process_result *result,
                    struct error *error);

/* A function to call in a fork of this process, where a crash harms nobody. It is called
 * again if it blocks. */
struct isolated_call {
    void (*function)(
        void *context); /* answers with process_reply; exits with ENOMEM if that ran out */
    void *context;
    pthread_mutex_t *lock; /* held for the fork, so that no thread is within what it guards */
};

bool process_call(struct arena *arena, const struct isolated_call *call,
                  struct process_result *result, struct error *error);

/* For that function: appends to the output. */
void process_reply(const void *data, size_t size);

/* For that function: ends it with SIGPROF after this much more CPU time. */
void process_limit_time(uint32_t seconds);

/* The file that process_run would start, or NULL. */
const char *process_find_program(struct arena *arena, const char *name);

/* The program or shared library that holds this code, or NULL. */
const char *process_own_file(struct arena *arena);

#endif
