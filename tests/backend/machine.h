/* Runs what the back end makes on one workgroup, with every checker on. A shader reads binding 0
 * and writes binding 1, whose addresses are its push constants; machine IR finds their descriptors
 * in s[4:7] and s[8:11]. */
#ifndef TESTS_BACKEND_MACHINE_H
#define TESTS_BACKEND_MACHINE_H

#include "compiler/gcn/listing.h"
#include "tests/support/test.h"

enum { INPUT_WORDS = 4096, OUTPUT_WORDS = 1024, CHIP_COUNT = 4 };

/* One of each generation. */
extern const char *const test_chips[CHIP_COUNT];

struct outcome {
    uint32_t words[OUTPUT_WORDS];
    bool clean; /* no fault and no finding */
};

/* Word n of the input. Memory goes on past its end, with words that are not zero. */
uint32_t input_word(uint32_t n);

struct compile_options test_options(const char *chip);

struct outcome run_listing(const struct target *target, const struct listing *listing);
struct outcome run_program(const struct program *program);

/* A compute shader of one workgroup. Its text sees `uint src[]`, `uint dst[]` and the invocation's
 * index `i`; `wanted` fills in the output, which starts as zeros. */
struct shader_case {
    const char *declarations, *body;
    uint32_t lanes; /* 0 for one wave */
    void (*wanted)(uint32_t *dst);
};

const struct program *compile_case(const struct shader_case *shader,
                                   const struct compile_options *options,
                                   struct compile_stats *stats);
bool gives_wanted(const struct shader_case *shader, const struct outcome *outcome);

/* Runs the code after every machine pass that changes it, and then the finished program. */
struct compile_stats check_every_stage(const struct shader_case *shader,
                                       struct compile_options options);

/* The same on each generation: optimised, at -O0, and with few registers. */
void check_everywhere(const struct shader_case *shader);

#endif
