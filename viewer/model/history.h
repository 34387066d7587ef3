/* The history of a pixel: the launches that wrote it, each instruction of their lanes in both
 * versions, and the trail from a wrong value back to the place where the two part. */
#ifndef VIEWER_MODEL_HISTORY_H
#define VIEWER_MODEL_HISTORY_H

#include "viewer/model/counterpart.h"
#include "viewer/model/tap.h"
#include "viewer/model/worker.h"

struct source_file {
    const char *path, *text; /* the text is NULL if it cannot be read */
};

struct history {
    struct answer answer;
    /* The actual version's, hop by hop. The first hop is the focus, and each other is what the one
     * before it read. */
    ARRAY(struct touch *) touches;
    ARRAY(const char *) hops; /* their titles */
    uint32_t touch, step;     /* the most telling place */
    bool compares;
    ARRAY(struct source_file) sources;
    const char *fault; /* that ended a run, or NULL */
};

worker_service history_serve;

#endif
