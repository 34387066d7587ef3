/* A debugger of waves, with gdb's habits. docs/debugger.md lists its commands. */
#ifndef TOOLS_DEBUG_DEBUGGER_H
#define TOOLS_DEBUG_DEBUGGER_H

#include "driver/job.h"

struct console {
    /* The next command, valid until the one after is read, or NULL at the end of the input. */
    const char *(*read)(void *context);
    void (*write)(void *context, const char *text);
    /* Told of a command that failed. Returns whether to go on. */
    bool (*complain)(void *context, const struct error *error);
    void *context;
    atomic_bool *interrupt; /* setting it stops a running GPU at its next instruction */
};

/* Obeys commands until they end. The job runs in the accurate engine, as often as asked. */
void debugger_run(const struct job *job, const struct job_options *options,
                  const struct settings *settings, const struct console *console);

#endif
