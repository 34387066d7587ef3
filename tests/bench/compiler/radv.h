/* ACO, through RADV's null device, which compiles for any chip with no GPU present. */
#ifndef TESTS_BENCH_COMPILER_RADV_H
#define TESTS_BENCH_COMPILER_RADV_H

#include <vulkan/vulkan.h>

#include "compiler/spirv/spirv.h"

struct radv {
    VkInstance instance;
    VkDevice device;
    VkRenderPass render_pass;
};

struct figures {
    uint32_t instructions, vgprs;
    double seconds; /* of CPU time, from SPIR-V to machine code for all stages */
    double validator_seconds;
};

/* One stage of a pipeline. Our own compiler's kernel tells the layout that it needs. */
struct pipeline_stage {
    struct spirv_module module;
    const struct kernel *kernel;
    struct figures figures; /* ours */
};

/* A compute shader, or a vertex and a fragment shader. */
struct bench_pipeline {
    struct pipeline_stage stages[2];
    uint32_t count;
    uint32_t measured; /* the stage that the figures are about; the other only completes it */
};

double cpu_seconds(void);

bool radv_open(struct radv *radv, const struct target *target, struct error *error);
void radv_close(struct radv *radv);

/* Times one compilation. If `listing` is not NULL, appends the assembly, which takes longer. */
bool radv_compile(const struct radv *radv, const struct bench_pipeline *pipeline,
                  struct figures *figures, struct text *listing, struct error *error);

#endif
