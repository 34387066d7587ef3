/* Each parser, and the simulator, as a function that must survive any bytes at all. */
#ifndef TESTS_HOSTILE_TARGETS_H
#define TESTS_HOSTILE_TARGETS_H

#include "util/file.h"

/* What the input is made of, for whoever mutates it. Code is followed by up to three bytes, whose
 * number chooses the chip. */
enum input_shape { SHAPE_BYTES, SHAPE_TEXT, SHAPE_CODE, SHAPE_SPIRV };

struct hostile_target {
    const char *name;
    enum input_shape shape;
    /* The input has a NUL after it. Returns whether it was accepted. */
    bool (*run)(struct arena *arena, struct bytes input, struct error *error);
};

/* NULL past the last. */
const struct hostile_target *hostile_target_at(uint32_t index);

/* Aborts if the target refuses the input without saying why. */
bool hostile_run(const struct hostile_target *target, const uint8_t *data, size_t size);

#endif
