/* The timeline of --timeline: launches, and each wave in its slot, in the Trace Event format that
 * Perfetto and Chromium open. */
#ifndef TOOLS_RECORD_TIMELINE_H
#define TOOLS_RECORD_TIMELINE_H

#include "sim/engine/accurate/observer.h"

struct timeline;

struct timeline *timeline_open(struct arena *arena, const char *path, struct error *error);
bool timeline_close(struct timeline *timeline, struct error *error);

void timeline_launch_start(struct timeline *timeline, const struct workload *workload,
                           uint64_t cycle);
void timeline_launch_end(struct timeline *timeline, const struct workload *workload,
                         uint64_t cycle);
void timeline_wave_end(struct timeline *timeline, const struct wave_event *event);

#endif
