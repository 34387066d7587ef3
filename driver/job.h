/* A job is anything that can be run: a lone shader, a scene, a kernel, raw code or a capture. It is
 * opened once, and can then be run any number of times, on any device. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "driver/argument.h"
#include "driver/device.h"
#include "driver/input.h"
#include "util/image.h"
#include "util/rectangle.h"
#include "util/text.h"

struct callee;
struct data_type;
struct llvm_entry;
struct shader_passes;
struct scene;

enum { DEFAULT_FRAME_WIDTH = 640, DEFAULT_FRAME_HEIGHT = 360 };

enum job_kind { JOB_FRAME, JOB_COMPUTE, JOB_SCENE, JOB_KERNEL, JOB_STATE, JOB_CALL, JOB_CAPTURE };

/* A shader as its author gave it. */
struct job_shader {
    const char *name;
    const struct program *program; /* machine code; if NULL, `source` is to be compiled */
    struct shader_source source;
    struct pipeline_key key;
    uint32_t id; /* the same in every run of the job, and different for each of its shaders */
};

/* A run whose result is to be compared hides nothing: a lone shader's unbound resources hold seeded
 * data, each of its exports has a target, and stencil planes and mip levels are outputs too. */
enum comparison {
    COMPARISON_NONE,
    COMPARISON_DECLARED,   /* the data has the types and shapes that the source declares */
    COMPARISON_UNDECLARED, /* floats and 2D images, whatever it declares */
};

/* Zeros give the defaults. */
struct job_options {
    uint32_t width, height; /* of a lone fragment shader's frame */
    float time;             /* in seconds */
    float mouse[4];
    struct rectangle region; /* unless it is empty, the only part of the picture that is wanted */

    enum comparison comparison;

    const char *kernel_name;
    const char *call_name;      /* any entry point; a shader is then called, and draws nothing */
    const char *result_types;   /* of a call of code that has no signature: "f32,i32" */
    uint32_t grid[3], group[3]; /* in work-items; a call's grid is its lanes */
    const struct argument *arguments, *variables;
    uint32_t argument_count, variable_count;
    uint32_t lds_bytes; /* dynamic LDS */
    struct bytes
        called_lds; /* the start of the LDS in a call, where interpolation finds attributes */
    const char *state_path, *dump_state_path;

    const char *command; /* such as "diff": the one that messages suggest, rather than "run" */
};

struct job {
    enum job_kind kind;
    struct input input;
    const struct scene *scene;          /* of JOB_SCENE */
    const struct shader_passes *passes; /* of JOB_FRAME */
    const struct kernel *kernel;    /* in input.program; NULL for source, a scene or bare code */
    const struct llvm_entry *entry; /* its signature, if the input has IR or the job is a call */
    const struct callee *callee;    /* of JOB_CALL, and of a state that runs code which returns */
    const char *const *warnings;    /* about the file, each with its line */
    uint32_t warning_count;
};

/* A shader that is ready to launch. */
struct loaded_shader {
    const struct kernel *kernel;
    uint64_t code;                 /* the address of its image */
    const struct program *program; /* for its source lines; may be NULL */
};

/* Lets the caller compile, replace or keep each shader; the code stays the caller's. It is asked
 * once in a run for each one that is used. */
struct shader_hook {
    bool (*load)(void *context, const struct job_shader *shader, struct loaded_shader *loaded,
                 struct error *error);
    void *context;
};

/* A buffer or image, as the run left it. */
struct job_output {
    const char *name;
    const char *path; /* where an argument asked for it to be saved, or NULL */
    struct bytes bytes;
    uint32_t width, height;         /* zeros unless it is an image */
    const struct data_type *type;   /* of each element; NULL for plain bytes */
    const struct data_type *header; /* what comes before the elements, or NULL */
};

struct job_result {
    ARRAY(struct job_output) outputs; /* in order of declaration, or of the arguments */
    const struct job_output *picture; /* the image that was drawn last, or NULL */
    /* A call's result is the output of this name, with an element for each lane. */
    const struct job_output *returned; /* NULL for void */
    uint64_t returned_lanes;      /* the others were killed or ended the program, and have zeros */
    const char *printed;          /* by a kernel's printf; may be NULL */
    ARRAY(const char *) unbound;  /* a lone shader's resources that read as zeros */
    ARRAY(const char *) notes;    /* on inputs that nobody gave */
    uint32_t expectations;        /* how many were checked */
    ARRAY(const char *) failures; /* of those: each with file, line, place and values */
};

/* One run of a job. Its result lives in the arena. */
struct job_run {
    struct arena *arena;
    const struct job *job;
    struct job_options options;
    struct device *device;
    struct shader_hook hook; /* if unset, shaders are compiled as the device's settings say */
    bool lends_outputs; /* they may stay in the device's memory, and then last only as long as it */
    bool spends_inputs; /* its buffers' first contents may be destroyed, so it cannot run again */
    struct job_result result;
};

/* Takes what arguments_parse gave. */
void job_set_arguments(struct job_options *options, const struct argument *arguments,
                       uint32_t count);

/* Reads the file. A binary's own chip and a scene's "# gcnsim:" line go into `settings`, where
 * nothing has been chosen yet. */
struct job *job_open(struct arena *arena, const char *path, const struct job_options *options,
                     struct settings *settings, struct error *error);

/* The same for an input that has been read. */
struct job *job_create(struct arena *arena, const struct input *input,
                       const struct job_options *options, struct settings *settings,
                       struct error *error);

/* A failed expectation is not an error. The job's buffers leave the device's memory. */
bool job_execute(struct job_run *run, struct error *error);

/* What a run does with a shader if there is no hook. The program goes in the arena. */
bool job_load_shader(struct arena *arena, struct device *device, const struct job_shader *shader,
                     struct loaded_shader *loaded, struct error *error);

/* Unless the result has it already. */
void job_add_note(struct job_run *run, const char *note);

/* Gives the allocation at `address` its first contents. */
void job_give_input(const struct job_run *run, uint64_t address, struct bytes contents);

/* Makes an allocation one of the run's outputs, and releases it unless the run lends them. */
void job_take_output(struct job_run *run, const char *name, const char *path, uint64_t address,
                     uint64_t size);

/* A command that a message suggests starts with "gcnsim run FILE". If FILE looks like an option,
 * the command instead ends with "-- FILE". */
void job_append_command(struct text *text, const char *path, const struct job_options *options);
void job_end_command(struct text *text, const char *path);

/* An image output as a screen shows it: clamped to 0..1, and opaque. `pixels` may be the
 * output's own bytes, if its texels are no smaller. */
struct image job_output_image(struct arena *arena, const struct job_output *output);
void job_output_pixels(const struct job_output *output, uint8_t *pixels);

/* The same with the output's alpha, if it has one. */
struct image job_output_image_with_alpha(struct arena *arena, const struct job_output *output);

#endif
