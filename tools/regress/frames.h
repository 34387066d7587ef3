/* A capture's frames before its last, each against a golden image of its own. */
#ifndef TOOLS_REGRESS_FRAMES_H
#define TOOLS_REGRESS_FRAMES_H

#include "driver/capture/job.h"
#include "tools/regress/golden.h"

/* The caller fills in the first line, and zeros the rest. */
struct frame_trial {
    struct arena *arena;
    const char *test_path;
    const struct golden_options *options;

    uint32_t compared, mismatches;
    const char *complaint;                   /* about the first mismatch */
    struct image golden, actual, difference; /* of that */
    ARRAY(struct pending_golden) pending;    /* for an update */
};

/* For a frame_hook, whose context is the trial. */
void frames_compare(void *context, uint64_t number, const struct texels *frame);

/* Writes the golden images that were missing or differed. */
bool frames_update(const struct frame_trial *trial, struct error *error);

/* Returns why the pictures do not match, or NULL. `golden` has no pixels if `path` is missing. */
const char *golden_mismatch(struct arena *arena, const char *path, const struct image *golden,
                            const struct image *actual, uint32_t tolerance,
                            struct image *difference);

#endif
