/* Fuzzing: random shaders through the differential tester. docs/fuzzing.md describes them. */
#ifndef TOOLS_FUZZ_FUZZ_H
#define TOOLS_FUZZ_FUZZ_H

#include "driver/settings.h"

struct fuzz_failure {
    enum status status;  /* what `gcnsim diff` exits with */
    const char *pass;    /* the first bad one; NULL if an error kept the hunt from ending */
    const char *message; /* whole lines */
    const char *scene;
};

/* Tries a shader that does nothing, so an error is the settings' own. */
bool fuzz_check_settings(const struct settings *settings, struct error *error);

/* The seed's program, in AmberScript. */
const char *fuzz_seed_scene(struct arena *arena, uint64_t seed);

/* NULL if the seed's program passes, and otherwise the smallest form of it that fails in the same
 * way. What `settings` has chosen overrides the program's own choice. It is thread safe. */
const struct fuzz_failure *fuzz_seed(struct arena *arena, uint64_t seed,
                                     const struct settings *settings);

#endif
