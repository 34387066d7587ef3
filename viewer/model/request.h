/* What the window asks of a worker. It is copied whole, so that the threads share nothing. */
#ifndef VIEWER_MODEL_REQUEST_H
#define VIEWER_MODEL_REQUEST_H

#include "compiler/compilation.h"
#include "driver/job.h"
#include "viewer/model/spot.h"

enum side { SIDE_REFERENCE, SIDE_ACTUAL, SIDE_COUNT };

/* The files, and how they are compiled. What is chosen in the window overrides both the command
 * line and a scene's own options. */
struct recipe {
    uint64_t revision;             /* rises with every change, also of the files' contents */
    const char *paths[SIDE_COUNT]; /* one pointer twice, unless two files are compared */
    struct settings settings;
    bool overrides_bug;      /* settings.injected_bug holds, even if it is NULL */
    uint64_t toggled_passes; /* a bit for each optional pass */
};

/* A launch or a presented frame; both count from 1. Zeros stand for the job's result. */
struct event_id {
    uint32_t launch; /* of a frame: the first that led to it */
    uint32_t frame;
};

static inline bool event_is_launch(struct event_id event)
{
    return event.launch && !event.frame;
}

static inline bool event_is_result(struct event_id event)
{
    return !event.launch && !event.frame;
}

static inline bool events_equal(struct event_id a, struct event_id b)
{
    return a.frame == b.frame && (a.frame || a.launch == b.launch);
}

/* For each launch of the actual capture, the reference's, or 0. It never changes. */
struct partners {
    const uint32_t *launches; /* from launch 0; NULL pairs equal numbers */
    uint32_t count;
};

static inline uint32_t partner_launch(struct partners partners, uint32_t launch)
{
    return !partners.launches ? launch : launch < partners.count ? partners.launches[launch] : 0;
}

enum shown_channels { SHOW_RGB, SHOW_RED, SHOW_GREEN, SHOW_BLUE, SHOW_ALPHA, SHOW_COUNT };

/* Which image is shown, and how. */
struct selection {
    struct event_id event;
    uint32_t slot;         /* of a resource; the event's first one stands in if it has no such */
    uint32_t level, layer; /* from the first of its view, going round */
    enum shown_channels channels;
    bool toggles_range; /* depth is fitted to its range unless this is set, and the rest if it is */
};

/* What a history is wanted of. */
struct focus {
    enum { FOCUS_NONE, FOCUS_PIXEL, FOCUS_FINDING, FOCUS_MEMORY } kind;
    uint32_t x, y;
    /* Of FOCUS_MEMORY. The session fills in a pixel's, once it has seen the picture. */
    struct spot spots[SIDE_COUNT];
    uint32_t launch, lane; /* of a finding */
    enum hardware_stage stage;
    uint64_t wave, pc;
};

struct request {
    uint64_t serial;
    struct recipe recipe;
    struct job_options options;
    struct selection selection;
    struct partners partners; /* set once a capture's launches are known */
    uint32_t stages_back;     /* from the last stage of compilation, for the actual picture */
    bool is_playing;
    bool wants_survey; /* use the accurate engine even in motion, and map a capture's costs */
    struct focus focus;
};

/* The passes that can be switched off; NULL past the last. */
const struct pass *optional_pass_at(uint32_t index);

/* Whether the settings compile a file otherwise than the reference is compiled. */
bool differs_from_reference(const struct settings *settings);

#endif
