/* The passes that an llc runs on a source, and the code between them. It asks only for what every
 * build of llc has: -debug-pass, -print-after-all, -opt-bisect-limit, -stop-after, -start-after. */
#ifndef TOOLS_LLVM_PIPELINE_H
#define TOOLS_LLVM_PIPELINE_H

#include "tools/llvm/build.h"

struct llc_pass {
    const char *name;  /* as -stop-after takes it */
    uint32_t instance; /* among those of that name, from 0 */
};

struct llc_pipeline {
    const struct workshop *workshop;
    struct llc llc;
    struct llvm_source source;
    ARRAY(struct llc_pass) passes;
    uint32_t selector;        /* the first pass that makes machine code */
    ARRAY(uint32_t) numbered; /* the pass behind each number of -opt-bisect-limit, from 1 */
    const char **texts;       /* of pipeline_text, as far as they are known */
};

/* False if llc does not tell. */
bool pipeline_open(const struct workshop *workshop, const struct llc *llc,
                   const struct llvm_source *source, struct llc_pipeline *pipeline);

/* The same passes, with one more flag for llc. */
struct llc_pipeline pipeline_with(const struct llc_pipeline *pipeline, const char *flag);

/* The IR or the MIR after a pass, or NULL if llc cannot stop there. */
const char *pipeline_text(const struct llc_pipeline *pipeline, uint32_t pass);

/* Compiles such a text with the passes that are left. */
bool pipeline_finish(const struct llc_pipeline *pipeline, uint32_t pass, const char *text,
                     struct build *build);

/* The number of the last pass with the name, or the count of passes. */
uint32_t pipeline_find(const struct llc_pipeline *pipeline, const char *name);

#endif
