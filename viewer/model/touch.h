/* What each launch did to one spot of memory, with the trace of the lane that did it. */
#ifndef VIEWER_MODEL_TOUCH_H
#define VIEWER_MODEL_TOUCH_H

#include "tools/diff/lane_trace.h"
#include "viewer/model/playback.h"

#define ANY_RUN UINT32_MAX

/* The accurate engine gives the same work to the same lane in every run. */
struct lane_name {
    uint32_t launch;
    uint32_t run; /* counts the launch's workloads from 0; or ANY_RUN */
    enum hardware_stage stage;
    uint32_t lane;
    uint64_t wave;
};

/* What a load found at one of its addresses. */
struct tap {
    uint32_t step;
    struct spot spot;
    uint8_t bytes[MAX_ELEMENT_BYTES];
};

enum touch_kind {
    TOUCH_SHADED,   /* by a pixel shader's lane */
    TOUCH_LANE,     /* by a store; or else the lane was asked for */
    TOUCH_UNSHADED, /* by a draw that ran no shader there */
    TOUCH_OUTSIDE,  /* before the launch: by a clear, a copy or the host */
    TOUCH_MISSED,   /* only the reference has one */
};

struct touch {
    enum touch_kind kind;
    struct lane_name name;
    uint32_t primitive;
    bool may_be_drivers; /* its launch is a rectangle or a dispatch */
    struct spot source;  /* of a copy between launches; else without an address */
    bool has_pixel;      /* the spot is in one of the launch's targets */
    uint32_t target, x, y;

    bool has_values; /* around the whole launch */
    struct spot spot;
    uint8_t before[MAX_ELEMENT_BYTES], after[MAX_ELEMENT_BYTES];

    struct lane_trace *trace; /* NULL without a lane, and for all but the last MAX_TRACES */
    const char *shader_name;
    uint64_t first_pc; /* to be taken off the trace's PCs */
    ARRAY(struct tap) taps;
    struct touch *next_in_wave; /* while it is traced */

    const struct touch *reference; /* these two are the history's */
    uint32_t hop;
};

struct touches {
    ARRAY(struct touch *) list; /* in order */
    struct spot spot;
    const char *fault; /* that ended the run, or NULL */
};

/* One of: a spot with an address; a lane with a launch; or else a pixel of the job's result. */
struct quarry {
    struct spot spot;
    struct lane_name lane;
    uint32_t x, y;
};

/* Runs the playback's version once, or a few times. */
struct touches touches_record(struct arena *arena, const struct playback *model,
                              struct quarry quarry);

static inline const struct step *touch_step(const struct touch *touch, uint32_t step)
{
    return &touch->trace->steps.items[step];
}

static inline enum format step_format(const struct step *step)
{
    return opcode_info(step->instruction->inst.opcode)->format;
}

#endif
