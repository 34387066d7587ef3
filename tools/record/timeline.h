/* The timeline of --timeline: launches, and each wave in its slot, in the Trace Event format that
 * Perfetto and Chromium open. */
#ifndef TOOLS_RECORD_TIMELINE_H
#define TOOLS_RECORD_TIMELINE_H

#include "sim/engine/accurate/observer.h"
#include "util/text.h"

#define TIMELINE_HEADER                                              \
    "{\"otherData\":{\"format\":\"gcnsim-timeline\",\"version\":1}," \
    "\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"                 \
    "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"Launches\"}}"
#define TIMELINE_FOOTER "\n]}\n"

/* Appends its events to `events`. `process` is 0 but for the later processes of a program. */
struct timeline *timeline_create(struct text *events, uint32_t process);

void timeline_launch_start(struct timeline *timeline, const struct workload *workload,
                           uint64_t cycle);
void timeline_launch_end(struct timeline *timeline, const struct workload *workload,
                         uint64_t cycle);
void timeline_wave_end(struct timeline *timeline, const struct wave_event *event);

#endif
