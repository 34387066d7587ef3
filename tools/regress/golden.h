/* Visual regression: a shader or scene against its golden image, FILE.png. */
#ifndef TOOLS_REGRESS_GOLDEN_H
#define TOOLS_REGRESS_GOLDEN_H

#include "driver/job.h"
#include "tools/regress/results.h"

/* FILE.json overrides these for one file. */
struct golden_options {
    struct settings settings;
    struct job_options job; /* with no size, a lone shader takes its golden image's */
    uint32_t tolerance;     /* in each channel, out of 255 */
    uint64_t max_cycles;    /* 0 for no budget */
    bool update;
};

/* Whatever goes wrong is in the result, which lives in the arena. */
struct test_result golden_test(struct arena *arena, const char *path,
                               struct golden_options options);

struct test_paths {
    ARRAY(const char *) paths;
};

/* Adds a file itself, or a folder's shaders and scenes at any depth, in order of name. */
bool golden_find_tests(struct arena *arena, const char *path, struct test_paths *found,
                       struct error *error);

#endif
