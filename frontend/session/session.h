/* The simulated GPU of one process, for a front end that is loaded into a user's program. It takes
 * its settings from the environment, prints findings and faults, and under `gcnsim exec` sends what
 * ran to the collector. A forked child goes on as a process of its own.
 *
 * One thread at a time may call, with util/host_state.h's defaults. */
#ifndef FRONTEND_SESSION_SESSION_H
#define FRONTEND_SESSION_SESSION_H

#include "driver/capture/writer.h"
#include "driver/device.h"

struct session;

/* If it cannot, it says why and returns NULL. A session lasts as long as its process. */
struct session *session_open(void);
struct device *session_device(const struct session *session);

/* NULL without `exec --capture`. The device's own launches reach it by themselves. */
struct capture_writer *session_capture(const struct session *session);

/* Every use of the GPU goes through this. `name` is for messages: "kernel blur". After a lack of
 * memory the GPU's state is unknown, so all later work fails. */
bool session_run(struct session *session, const char *name,
                 bool (*work)(struct device *device, void *context, struct error *error),
                 void *context, struct error *error);

#endif
