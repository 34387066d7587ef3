/* Runs compute shaders in the IR interpreter, with two storage buffers: binding 0 is the input and
 * binding 1 the output. */
#ifndef TESTS_COMPILER_HARNESS_H
#define TESTS_COMPILER_HARNESS_H

#include "compiler/compilation.h"
#include "compiler/interpreter/interpreter.h"
#include "tests/support/test.h"
#include "util/random.h"

enum { BUFFER_WORDS = 1024 };

/* Where the buffers are, for physical pointers. The push constants are the start of the input. */
#define INPUT_ADDRESS UINT64_C(0x12300000000)
#define OUTPUT_ADDRESS (INPUT_ADDRESS + 4 * BUFFER_WORDS)

struct buffers {
    uint32_t input[BUFFER_WORDS], output[BUFFER_WORDS];
};

/* One workgroup. */
bool harness_run(const struct ir_shader *shader, struct buffers *buffers,
                 uint64_t perturbation_seed, struct error *error);

struct ir_shader *harness_parse(const char *path, const char *text);
const char *harness_print(const struct ir_shader *shader);

/* Validates the result, and returns the pass's progress. */
bool harness_run_pass(struct ir_shader *shader, const char *name, const char *gpu);

/* Random, but often a boundary value of an integer or a float of that size. */
uint64_t harness_awkward_value(struct random *random, uint32_t bit_size);

struct shader_test {
    const char *source; /* GLSL that follows the buffers' declarations, or else SPIR-V assembly */
    const char *extensions;
    enum language language;
    struct buffers buffers; /* the input, and the output that is wanted */
    double tolerance;       /* if set, outputs are floats with this error relative to 1 + |x| */
    struct pipeline_key key;
};

/* A whole shader, and one that is completed as struct shader_test says. */
struct shader_source harness_text(enum language language, enum stage stage, const char *text);
struct shader_source harness_source(const struct shader_test *test);

/* Compiles, with and without optimisation, and runs the IR after each pass that changes it. Each
 * stage must also survive being printed and parsed. */
void harness_check_stages(const struct shader_test *test);

/* Compiles what must fail, and returns the error. */
struct error harness_refusal(enum language language, enum stage stage, const char *source);

#endif
