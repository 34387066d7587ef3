/* A random program: a tree of the grammar's rules, and how it is to be run. */
#ifndef TOOLS_FUZZ_PROGRAM_H
#define TOOLS_FUZZ_PROGRAM_H

#include "tools/fuzz/grammar.h"
#include "util/array.h"

struct fuzz_node {
    const struct fuzz_rule *rule;
    ARRAY(struct fuzz_node) holes;
};

/* At most 128 invocations. */
struct fuzz_launch {
    uint32_t weight, themes;
    uint32_t group_size, groups; /* of a compute shader */
};

struct fuzz_program {
    uint64_t seed;
    uint32_t themes;
    const struct fuzz_launch *launch;
    const char *options; /* for the scene's "# gcnsim:" line */
    struct fuzz_node body;
};

/* A seed gives the same program on every host. */
struct fuzz_program fuzz_generate(struct arena *arena, uint64_t seed);

struct fuzz_node fuzz_simplest(char symbol);

/* The program in AmberScript, with only the declarations that it uses. */
const char *fuzz_scene(struct arena *arena, const struct fuzz_program *program);

/* Shrinks the program until no single step leaves one for which `still_fails` holds. */
void fuzz_reduce(struct fuzz_program *program,
                 bool (*still_fails)(void *context, const struct fuzz_program *program),
                 void *context);

#endif
