/* A version's launches and frames, with their cycles and findings. */
#ifndef VIEWER_MODEL_OUTLINE_H
#define VIEWER_MODEL_OUTLINE_H

#include "tools/capture/summary.h"
#include "viewer/model/worker.h"

struct listed_event {
    struct event_id event;
    const char *label; /* short */
    const char *text;  /* in full */
    struct launch_totals totals;
    bool is_drivers; /* it clears or copies */
};

struct located_finding {
    struct finding finding;
    struct focus focus; /* leads to its instruction */
};

struct outline {
    struct answer answer;
    ARRAY(struct listed_event) events; /* a scene's last is its result */
    uint32_t launch_count;
    uint64_t first_frame; /* as the program counted it */
    struct event_id end;  /* what the job's picture is of */
    struct partners partners;

    bool is_checked; /* by the accurate engine, which alone gives these: */
    uint64_t cycles;
    ARRAY(struct located_finding) findings;
};

/* An outline's error is the one at which its list ends. */

/* Of a scene. Each launch is named after its shader, unless that name is NULL. */
struct outline *outline_of_run(const struct request *request, const struct gpu *gpu,
                               const struct launch_list *launches, const char *const *names);

/* Of a capture: first from the fast engine, and then from the accurate one. */
worker_service outline_serve;

/* The event's place in the list, or else the list's length. */
uint32_t outline_find(const struct outline *outline, struct event_id event);

#endif
