/* Which numbers of a result the order of waves decides. Only the reference is asked: a program
 * under test that depends on the order where the reference does not has a race of its own. */
#ifndef TOOLS_DIFF_WAVE_ORDER_H
#define TOOLS_DIFF_WAVE_ORDER_H

#include "tools/diff/compare.h"
#include "tools/diff/stages.h"

struct order_study {
    struct arena *arena;
    const struct diff_subject *subject; /* the reference, if it is a finished job */
    const struct diff_walk *walk;       /* or else its first stage is */
    ARRAY(struct diff_run) runs;        /* in different orders; made as they are needed */
};

/* `sites` are where `actual` differs from `expected`. Moves those that the order of waves explains
 * to `excused`. */
bool order_excuse(struct order_study *study, const struct job_result *expected,
                  const struct job_result *actual, struct sites *sites, struct sites *excused,
                  struct error *error);

#endif
