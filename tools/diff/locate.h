/* From a wrong output of two runs to the first instruction that differs. */
#ifndef TOOLS_DIFF_LOCATE_H
#define TOOLS_DIFF_LOCATE_H

#include "sim/engine/accurate/observer.h"
#include "tools/diff/diff.h"
#include "tools/diff/first_difference.h"

enum {
    MAX_TRACES = 64,                     /* of one pixel */
    MAX_LOCATED_INSTRUCTIONS = 20000000, /* a longer job is not worth four more runs */
};

struct locator {
    /* Runs the reference (0) or the actual code (1) again, in the accurate engine. */
    void (*run)(void *context, uint32_t side, const struct observer *observer);
    void *context;
    bool has_reference; /* if not, the word's right_words stand for it */
    struct wrong_word wrong;

    /* An unknown lane is found by what it stores, which takes two more runs. So is one of a pixel
     * that nothing draws. */
    enum { LANE_UNKNOWN, LANE_AT_PIXEL, LANE_GIVEN } choice;
    uint32_t x, y;
    uint32_t launch, lane;
    uint64_t wave;
    bool has_own_addresses; /* the two sides have different drivers, which place things as they like
                             */
    const struct program *program; /* the actual one, for its source lines; may be NULL */
};

/* NULL if none is found, as when the stage before a pixel shader made the difference. */
struct diff_instruction *locate_instruction(struct arena *arena, const struct locator *locator);

/* The rasteriser's tile. Drawing only that packs its waves as the whole frame does. */
struct rectangle tile_around(uint32_t x, uint32_t y);

#endif
