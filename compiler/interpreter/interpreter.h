/* Runs the IR of any stage, from just after the reader on, for a group of 64-lane waves. It is an
 * independent witness: it shares no arithmetic with the simulator but util/transcendental.h.
 *
 * Every stage meets the same environment, which is that of the lowered shader: resources are found
 * through the resource table, inputs and outputs through their slots. */
#ifndef COMPILER_INTERPRETER_INTERPRETER_H
#define COMPILER_INTERPRETER_INTERPRETER_H

#include <stdatomic.h>

#include "compiler/ir/ir.h"
#include "isa/descriptor.h"
#include "util/file.h"

struct ir_wave {
    /* The lanes that are real invocations; afterwards, those that were not discarded. The rest of
     * their quads run as helpers if a fragment shader needs them. */
    uint64_t lanes;
    uint32_t system[IR_SYSTEM_COUNT][WAVE_LANES];
};

/* An image op, or a vertex fetch, for lanes that share their descriptors. */
struct ir_image_request {
    enum ir_op op;
    struct ir_image image;
    uint64_t lanes;
    uint32_t descriptor[IMAGE_DESCRIPTOR_DWORDS], sampler[SAMPLER_DESCRIPTOR_DWORDS];
    uint32_t address[IR_MAX_COMPONENTS][WAVE_LANES];
    uint32_t data[IR_CHANNELS]
                 [WAVE_LANES]; /* a comparand follows its data; the result replaces it */
};

/* A channel of an attribute at a primitive's first vertex, and its differences to the other two. */
struct ir_attribute {
    uint32_t p0, p10, p20;
};

/* A seed other than 0 varies what the shader leaves open: undefined values, the turns of long
 * waves, NaNs, and the sign of zero under IR_NSZ. Each float result that was rounded or
 * approximated, and is not `precise`, also moves by up to `ulps`. */
struct ir_perturbation {
    uint64_t seed;
    uint32_t ulps;
};

/* `wave` is an index into the group. A callback may be NULL if the shader has no use for it. */
struct ir_environment {
    void *context;
    struct bytes push_constants, table; /* both read as zero beyond their end */
    uint32_t instanced_inputs;          /* as in struct pipeline_key */

    /* The host's copy of up to 8 bytes of device memory, or NULL if there is none: a fault. */
    void *(*memory)(void *context, uint64_t address, uint32_t bytes);
    bool (*image)(void *context, struct ir_image_request *request, struct error *error);
    struct ir_attribute (*attribute)(void *context, uint32_t wave, uint32_t lane,
                                     struct ir_slot slot);
    /* Colours are not packed, whatever their format. */
    void (*export)(void *context, uint32_t wave, struct ir_export export, uint64_t lanes,
                   const uint32_t values[IR_CHANNELS][WAVE_LANES]);

    struct ir_perturbation perturbation;
    uint64_t turn_seed;        /* unless it is 0, waves give way at random before they use memory */
    uint64_t step_limit;       /* instructions for each wave; 0 for none */
    const atomic_bool *cancel; /* may be NULL; when set, the run ends in a fault */
};

struct ir_interpreter;

/* Lives in the arena, and is good until the shader changes. One thread may use it at a time. */
struct ir_interpreter *ir_interpreter_create(struct arena *arena, const struct ir_shader *shader);

/* Runs the waves, which share their LDS and barriers, to the end. A wild address or the step limit
 * gives STATUS_FAULT. */
bool ir_interpret(struct ir_interpreter *interpreter, const struct ir_environment *environment,
                  struct ir_wave *waves, uint32_t wave_count, struct error *error);

/* The same in steps, so that several groups can take turns. A round gives each wave one turn. */
bool ir_interpret_start(struct ir_interpreter *interpreter,
                        const struct ir_environment *environment, struct ir_wave *waves,
                        uint32_t wave_count, struct error *error);
bool ir_interpret_round(struct ir_interpreter *interpreter, bool *has_ended);

/* Sets the lanes and system values of wave `index` of a compute shader's workgroup. */
void ir_start_compute_wave(const struct kernel *kernel, const uint32_t group[3],
                           const uint32_t group_count[3], uint32_t index, struct ir_wave *wave);

#endif
