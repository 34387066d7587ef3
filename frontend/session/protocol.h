/* What the processes of a program tell `gcnsim exec`.
 *
 * All write to one pipe, which they open by its path under /proc. Each tells only what is new, and
 * does so after every launch, so that nothing depends on how it ends. Both ends are of one build,
 * so structs go as they are. */
#ifndef FRONTEND_SESSION_PROTOCOL_H
#define FRONTEND_SESSION_PROTOCOL_H

#include <limits.h>

#include "sim/check/check.h"
#include "sim/timing/statistics.h"

/* Settings, as on a scene's "# gcnsim:" line. */
#define OPTIONS_VARIABLE "GCNSIM_OPTIONS"

#define PIPE_VARIABLE "GCNSIM_SESSION"
/* A file to which each process appends a byte, whose offset is then its number. */
#define ROLL_VARIABLE "GCNSIM_SESSION_ROLL"
/* The reports that were asked for: a sum of enum wanted. */
#define WANTED_VARIABLE "GCNSIM_SESSION_WANTS"
/* With WANT_CAPTURE, the ranges as capture_range_parse takes them. */
#define FRAMES_VARIABLE "GCNSIM_SESSION_FRAMES"
#define SUBMISSIONS_VARIABLE "GCNSIM_SESSION_SUBMISSIONS"

enum wanted {
    WANT_TOTALS = 1,
    WANT_PROFILE = 2,
    WANT_TRACE = 4,
    WANT_TIMELINE = 8,
    WANT_CAPTURE = 16
};

enum message_kind {
    MESSAGE_SETTINGS, /* a process's first: its OPTIONS_VARIABLE */
    MESSAGE_STATUS,   /* an enum status */
    MESSAGE_FINDING,
    MESSAGE_TOTALS,
    MESSAGE_PROFILE,
    MESSAGE_TRACE, /* these two are text, in the order of enum record_kind */
    MESSAGE_TIMELINE,
    MESSAGE_CAPTURE, /* whole records */
};

/* A write of up to PIPE_BUF bytes is atomic, so a message goes in frames of at most that size. */
struct frame_header {
    uint32_t process;
    uint16_t length;
    uint8_t kind;
    uint8_t is_last;
};

enum { FRAME_PAYLOAD_BYTES = PIPE_BUF - sizeof(struct frame_header) };

/* The instruction and the message follow, each with its NUL. The count is of new occurrences. */
struct finding_message {
    uint32_t index; /* in the process */
    struct finding finding;
};

struct totals_message {
    struct gpu_counts counts;
    struct statistics statistics;
};

/* A struct op_profile follows for each op that ran, by PC. */
struct profile_message {
    uint32_t index; /* in the process */
    uint64_t base;
    enum hardware_stage stage;
};

/* Adds `part` times `sign`, which is 1 or -1. Leaves seconds and occupancy alone. */
void totals_add(struct totals_message *sum, const struct totals_message *part, int sign);

#endif
