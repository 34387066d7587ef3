/* Runs a function or a shader as one wave, as its caller or the hardware would start it. */
#ifndef DRIVER_LLVM_CALL_H
#define DRIVER_LLVM_CALL_H

#include "driver/job.h"
#include "driver/llvm/convention.h"

/* The epilog sets this register, which no result is in, to tell a return from an s_endpgm. */
enum { RETURN_MARK_SGPR = SGPR_VCC, RETURN_MARK = -7 };

struct callee {
    struct call_layout layout;
    struct kernel kernel; /* launches it, and asks for all that any convention needs */
    uint64_t epilog;      /* in the image: where it returns to */
    bool is_shader_part;  /* it returns values, and leaves the exports to what follows it */
    bool marks_return;    /* false if the epilog had room only for s_endpgm */
    bool has_table;       /* it reaches scratch through PAL's or Mesa's table */
    bool must_save_registers;
};

/* Whether a shader runs off its end, as one that returns values does. */
bool kernel_returns(const struct program *program, const struct kernel *kernel);

/* Makes a JOB_CALL, whose program becomes a copy with an epilog. With `for_state`, only gives a
 * JOB_STATE that program. */
bool callee_open(struct arena *arena, struct job *job, const char *name,
                 const struct job_options *options, bool for_state, struct error *error);

/* Just before the code is loaded. */
bool callee_make_room(struct job_run *run, const struct kernel *kernel, struct error *error);

bool call_job_execute(struct job_run *run, struct error *error);

#endif
