/* Visual regression: a shader or scene against its golden image, FILE.png. */
#ifndef TOOLS_REGRESS_GOLDEN_H
#define TOOLS_REGRESS_GOLDEN_H

#include "driver/job.h"
#include "tools/regress/results.h"

/* FILE.json overrides these for one file. */
struct golden_options {
    struct settings settings;
    struct job_options job; /* with no size, a lone shader takes its golden image's */
    json_t *flags;          /* those given that a golden image remembers; see flags_append */
    uint32_t tolerance;     /* in each channel, out of 255 */
    uint64_t max_cycles;    /* 0 for no budget */
    bool update;
};

enum test_kind {
    TEST_REQUIRED,
    TEST_OPTIONAL, /* a shader file with no golden image, which may be a part of something else */
    TEST_ORPHAN,   /* only its golden image is there */
};

struct found_test {
    const char *path;
    enum test_kind kind;
};

struct found_tests {
    ARRAY(struct found_test) tests;
};

/* Adds a file itself, or a folder's shaders and scenes at any depth, in order of name. */
bool golden_find_tests(struct arena *arena, const char *path, struct found_tests *found,
                       struct error *error);

/* The files that go with a test. */
const char *golden_path(struct arena *arena, const char *test_path);
const char *golden_frame_path(struct arena *arena, const char *test_path, uint64_t frame);
const char *golden_settings_path(struct arena *arena, const char *test_path);

/* Whether the path leads to a golden image that exists. */
bool golden_is_at(const char *path);

/* Whatever goes wrong is in the result, which lives in the arena. */
struct test_result golden_test(struct arena *arena, struct found_test test,
                               struct golden_options options);

#endif
