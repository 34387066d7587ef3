/* What the hunt needs of a walk, beyond diff.h. */
#ifndef TOOLS_DIFF_STAGES_H
#define TOOLS_DIFF_STAGES_H

#include "compiler/interpreter/interpreter.h"
#include "compiler/spirv/spirv.h"
#include "tools/diff/diff.h"
#include "tools/diff/workloads.h"

struct walked_shader {
    struct job_shader request;
    struct spirv_module module;
    struct compile_options options;
    const struct compilation *as_read, *finished;
    ARRAY(struct diff_stage) stages;
    uint32_t passes_run;
};

/* Zeros run a job as it is. */
struct run_variation {
    bool in_order;                  /* one group after another, on flat memory */
    uint32_t order_seed;            /* see workloads.h; interpreted groups then also take turns */
    const struct pixel_set *pixels; /* unless NULL, only these need be right */
    struct ir_perturbation perturbation; /* of the stage's own shader, if that is interpreted */
    const struct observer *observer;     /* unless NULL, the accurate engine runs under it */
};

bool walk_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct run_variation variation, struct diff_run *run, struct error *error);

/* Runs a job's finished code, and keeps every finding. */
bool walk_run_finished(struct arena *arena, const struct diff_subject *subject,
                       struct run_variation variation, struct diff_run *run, struct error *error);

/* The stage's shader, compiled that far. */
const struct compilation *walk_compile(struct arena *arena, const struct diff_walk *walk,
                                       uint32_t stage, struct error *error);

#endif
