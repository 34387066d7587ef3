/* The history of one lane: each instruction of its wave with the value that it left there, in both
 * versions, and the place where the two part. */
#ifndef VIEWER_MODEL_HISTORY_H
#define VIEWER_MODEL_HISTORY_H

#include "tools/diff/first_difference.h"
#include "viewer/model/worker.h"

struct history {
    struct answer answer;
    ARRAY(struct lane_trace *) traces; /* of the actual version, in order */
    uint32_t trace, step;              /* the most telling place */
    const char *fault;                 /* that ended the run, or NULL */
};

worker_service history_serve;

#endif
