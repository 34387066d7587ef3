/* What one run shows of an event besides the job's own picture. */
#ifndef VIEWER_MODEL_SURVEY_H
#define VIEWER_MODEL_SURVEY_H

#include "viewer/model/heat.h"
#include "viewer/model/inspection.h"
#include "viewer/model/outline.h"

struct survey_plan {
    struct event_id event;
    uint32_t inspected;     /* a launch, or 0: the result may be shown with its last one */
    uint32_t width, height; /* of the heat maps; zeros for none. A launch's own size replaces it */
    bool lists;             /* the run is a scene's, and goes on to its end for the outline */
    void (*report)(void *context, float fraction); /* of the launch that is running; may be NULL */
    void *context;
};

struct survey {
    struct answer answer; /* with the error of its run, if any */
    struct event_id event;
    bool is_accurate, has_heat;
    bool was_reached;
    uint32_t last_launch; /* up to the event */
    struct inspection inspection;
    struct heat_map maps[HEAT_KIND_COUNT];
    struct outline *outline; /* or NULL */
};

/* Runs the playback, which the caller then ends. */
struct survey *survey_run(const struct request *request, struct playback *playback,
                          const struct survey_plan *plan);

#endif
