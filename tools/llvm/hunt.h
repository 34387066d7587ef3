/* The hunt in LLVM: from a file of IR to an input that goes wrong, an instruction and a pass.
 * docs/llvm-miscompiles.md says how results are judged. */
#ifndef TOOLS_LLVM_HUNT_H
#define TOOLS_LLVM_HUNT_H

#include "tools/diff/diff.h"

struct llvm_hunt {
    const struct input *input; /* as the llc under test compiles it */
    struct settings settings;
    struct job_options options; /* may name an entry point, and give its inputs */
    const char *reference_llc;  /* a command, or NULL */
    uint64_t seed;
    bool is_thorough; /* ten times the runs, all with checkers */
    bool skips_blame; /* no search for the pass */
};

/* The verdict is DIFF_SKIPPED if no entry point could be judged. */
bool llvm_hunt(struct arena *arena, const struct llvm_hunt *hunt, struct diff_result *result,
               struct error *error);

#endif
