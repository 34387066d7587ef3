/* The reports of all of a program's processes, as those of one. */
#ifndef FRONTEND_SESSION_MERGE_H
#define FRONTEND_SESSION_MERGE_H

#include "driver/settings.h"
#include "frontend/session/protocol.h"
#include "tools/record/record_file.h"

/* The paths may be NULL. */
struct report_requests {
    const char *json_path;
    const char *record_paths[RECORD_KINDS];
    const char *capture_path, *frames, *submissions;
    bool profile; /* goes to standard error */
};

/* `settings` name the chip and engine if no process says otherwise. */
struct merge *merge_open(struct arena *arena, const struct report_requests *requests,
                         const struct settings *settings, struct error *error);

/* A message counts once its last frame has come, so one that was cut short does not. */
void merge_frame(struct merge *merge, const struct frame_header *header, const char *payload);

/* The worst of any fault or finding. */
enum status merge_status(const struct merge *merge);

/* Writes the reports. */
bool merge_close(struct merge *merge, struct error *error);

#endif
