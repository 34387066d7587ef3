/* What `gcnsim diff` says of the versions: the first bad pass, or of captures the first bad launch.
 */
#ifndef VIEWER_MODEL_VERDICT_H
#define VIEWER_MODEL_VERDICT_H

#include "tools/diff/diff.h"
#include "viewer/model/worker.h"

struct verdict {
    struct answer answer;
    struct diff_result result;
    const char *headline;
    const char *text; /* with the pass's change to the IR */
};

worker_service verdict_serve;

#endif
