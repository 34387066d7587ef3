/* The side of `gcnsim exec`: it runs a program, and gathers what the sessions in it report. */
#ifndef FRONTEND_SESSION_COLLECTOR_H
#define FRONTEND_SESSION_COLLECTOR_H

#include "frontend/session/merge.h"

/* Runs the program in this process's environment, waits for it and for the processes that it left
 * running, and writes the reports. `options` are the settings as a line. The status is that of the
 * worst fault or finding, or else the program's as a shell gives it.
 *
 * A signal that stops the program's run is raised again once the reports are written. */
bool collector_run(struct arena *arena, char **argv, const char *options,
                   const struct report_requests *requests, int *status, struct error *error);

#endif
