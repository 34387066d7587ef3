/* Differential testing: a job as it stands after each pass of the compiler, and the hunt for the
 * first pass that changes its result. docs/miscompiles.md says how results are judged. */
#ifndef TOOLS_DIFF_DIFF_H
#define TOOLS_DIFF_DIFF_H

#include "driver/job.h"
#include "sim/check/check.h"

/* The command runs a lone shader many times, and draws it at this size. */
enum { DIFF_FRAME_WIDTH = 160, DIFF_FRAME_HEIGHT = 90 };

struct diff_subject {
    const struct job *job;
    struct job_options options;
    struct settings settings;
};

/* The job's shaders take turns. At a stage one of them has been through `pass`; those before it are
 * finished code, and those after it are interpreted as they were read. */
struct diff_stage {
    const char *pass, *shader_name;
    uint32_t shader; /* counted in the order of turns */
    uint32_t step;   /* passes that have run: 0 for the shader as read */
    bool is_machine, is_exact;
};

/* A pass that changed nothing has no stage, unless it brings in a rule of the hardware. The
 * options' time and size may be changed between runs, and threads may run stages at once. */
struct diff_walk {
    struct diff_subject subject;
    ARRAY(struct diff_stage) stages;
    ARRAY(struct walked_shader *) shaders;
};

struct placed_finding {
    struct finding finding;
    uint32_t line; /* in the source; 0 if unknown */
};

struct placed_findings {
    struct placed_finding *items;
    uint32_t count, capacity;
};

struct diff_run {
    struct job_result result;        /* empty after a fault */
    const char *fault;               /* or NULL */
    struct placed_findings findings; /* at a stage, only those in its own shader */
    bool has_any_finding;            /* in whichever shader */
    uint64_t instructions;           /* of machine code */
};

/* Compiles the job's shaders, and lists its stages: none if it has no source. */
struct diff_walk *diff_walk_open(struct arena *arena, const struct diff_subject *subject,
                                 struct error *error);

/* Runs the job on a device of its own: a machine stage in the engine that the settings choose, and
 * an IR stage in the interpreter. A fault is a result and not an error. */
bool diff_run_stage(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                    struct diff_run *run, struct error *error);

/* The stage's shader in either IR. */
const char *diff_stage_text(struct arena *arena, const struct diff_walk *walk, uint32_t stage,
                            struct error *error);

enum diff_verdict { DIFF_SAME, DIFF_VALUES, DIFF_FINDING, DIFF_FAULT, DIFF_SKIPPED };

/* Some pixels or buffer elements, and the first of them. */
struct diff_places {
    uint64_t count;
    const char *output;
    bool is_pixel;
    uint32_t x, y;
    uint64_t offset; /* in bytes */
    const char *reference, *actual;
};

/* The first instruction whose differing result reaches the wrong output. */
struct diff_instruction {
    uint64_t pc;
    uint32_t line, lane;   /* the line is 0 if unknown */
    const char *mnemonic;  /* as on gfx9 */
    const char *texts[2];  /* the reference's, which may be NULL, and the actual one */
    const char *values[2]; /* what they left in the lane; may be NULL */
};

/* What became of one entry point of LLVM IR. */
struct diff_entry {
    const char *name;
    enum diff_verdict verdict;
    const char *reason; /* why it was skipped, or what is wrong; else NULL */
    uint32_t trials;
    uint64_t by_ir, by_builds; /* bytes of results that were judged, and against what */
};

struct diff_result {
    enum diff_verdict verdict;
    const char *first_bad_pass, *shader_name; /* NULL unless a hunt found one */
    uint32_t stage;

    struct diff_places wrong; /* may be none with a finding or a fault */
    bool lacks_type;          /* the first of them is in plain words, so no tolerance applied */
    enum approximation approximation; /* if it took another than was asked for to show that */
    const struct finding *finding;    /* or NULL */
    const char *fault;                /* or NULL */
    const char *before, *after;       /* the whole IR around the pass */
    const char *change;               /* the same, cut to what changed, as a unified diff */
    struct image reference, actual, difference; /* without pixels if there is no picture */

    /* What is no miscompile. Each is the most that any one pass showed. */
    struct diff_places ill_conditioned, unspecified, order_dependent;
    ARRAY(struct finding) own_findings; /* of the shader as it was written */

    uint32_t stage_count, stages_run;

    const struct diff_instruction *instruction; /* or NULL */

    /* Of two captures. The launch counts from 1 in the second, unless only the first has it. */
    uint32_t first_bad_launch;   /* 0 if none is named */
    const char *launch_names[2]; /* these may all be NULL */
    const char *stage_name, *coverage;

    /* Of LLVM IR. The fields above are about the first entry point that is wrong. */
    ARRAY(struct diff_entry) entries;
    ARRAY(const char *) suspects; /* the passes that the evidence leaves, if it names none */
    const char *evidence;         /* for the pass or the suspects; may be NULL */
    const char *reference_name;   /* what says that the result is wrong */
    ARRAY(const char *) inputs;   /* that the wrong work-item read */
    ARRAY(const char *) notes;
};

/* With each, the finished code is judged on every pixel and word. */
enum diff_effort {
    EFFORT_FITTED,   /* thorough for a small job, and else quick */
    EFFORT_QUICK,    /* does not run the stages between two with equal results */
    EFFORT_THOROUGH, /* every stage, also in the accurate engine */
};

/* Finds the first pass that changes the result. A miscompile is a verdict and not an error; it is
 * STATUS_FAULT if the shaders fault as they were written. */
bool diff_hunt(struct arena *arena, const struct diff_subject *subject, enum diff_effort effort,
               struct diff_result *result, struct error *error);

/* Compares two finished jobs, of which the first is the reference. Numbers other than integers
 * may differ by `tolerance` units in their last place. */
bool diff_pair(struct arena *arena, const struct diff_subject given[2], uint32_t tolerance,
               struct diff_result *result, struct error *error);

#endif
