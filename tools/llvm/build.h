/* The module as one llc compiles it. */
#ifndef TOOLS_LLVM_BUILD_H
#define TOOLS_LLVM_BUILD_H

#include "tools/llvm/trial.h"

/* What all the builds of one file share. */
struct workshop {
    struct arena *arena;
    struct settings settings;
    const struct input *input; /* with the llc that is under test */
    struct ll_module ir;
};

struct build {
    struct llc llc;
    struct input input;    /* has no program if it failed */
    const struct job *job; /* of the entry point that ran last */
};

/* Takes a program that is compiled already. A function that the IR only declares, and that nothing
 * defines, becomes one that only returns zeros. */
bool build_adopt(const struct workshop *workshop, struct build *build, const struct input *input,
                 struct error *error);

/* `source` is the module's, or a later stage of it. */
bool build_compile(const struct workshop *workshop, struct build *build, const struct llc *llc,
                   const struct llvm_source *source, struct error *error);

/* Makes build->job that of the entry point. */
bool build_select(const struct workshop *workshop, struct build *build,
                  const struct llvm_entry *entry, struct error *error);

/* Runs the trial's entry point. With checkers or an observer, that is in the accurate engine. */
bool build_run(struct arena *arena, const struct workshop *workshop, struct build *build,
               const struct trial *trial, bool checks, const struct observer *observer,
               struct observed *observed, struct error *error);

const char *llc_command(struct arena *arena, const struct llc *llc);

/* As llc_with, but drops the options whose names begin with `start`. */
struct llc llc_without(struct arena *arena, const struct llc *llc, const char *start,
                       const char *const *flags);

/* Whether it uses GlobalISel. */
bool llc_is_global(const struct llc *llc);

#endif
