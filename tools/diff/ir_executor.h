/* The IR interpreter, standing in for a shader's code inside a real draw or dispatch. */
#ifndef TOOLS_DIFF_IR_EXECUTOR_H
#define TOOLS_DIFF_IR_EXECUTOR_H

#include "compiler/compilation.h"
#include "compiler/interpreter/interpreter.h"
#include "driver/job.h"
#include "sim/core/workload.h"

struct stand_in {
    struct kernel kernel; /* asks the launch for every input that the IR can name */
    uint64_t code;        /* never runs: its address tells an executor whose waves these are */
    const struct ir_shader *shader;
    struct ir_interpreter *interpreter;
    uint32_t instanced_inputs;
    struct ir_perturbation perturbation;
};

/* The compilation must not have reached machine IR. */
bool stand_in_load(struct arena *arena, struct gpu *gpu, const struct compilation *compilation,
                   struct stand_in *stand_in, struct error *error);

/* Runs one group after another, on flat memory. With a seed, several take short turns. */
bool stand_in_run(const struct stand_in *stand_in, struct gpu *gpu, const struct workload *workload,
                  uint32_t order_seed, struct error *error);

#endif
