/* A job is what the graphics driver can run: a lone fragment or compute shader, or an AmberScript
 * scene. It is loaded once, and can then be run any number of times, on any device. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "compiler/compiler.h"
#include "driver/image.h"

struct code;
struct data_type;
struct device;
struct scene;

enum { DEFAULT_FRAME_WIDTH = 640, DEFAULT_FRAME_HEIGHT = 360 };

enum job_kind { JOB_FRAME, JOB_COMPUTE, JOB_SCENE };

/* A shader as its author gave it. */
struct job_shader {
    const char *name;
    const struct program *program; /* machine code; if NULL, `source` is to be compiled */
    struct shader_source source;
    struct pipeline_key key;
    uint32_t id; /* the same in every run of the job, and different for each of its shaders */
};

struct job {
    enum job_kind kind;
    const char *path;
    const char *options; /* what follows "# gcnsim:" in a scene, or NULL */
    uint32_t options_line;
    struct job_shader lone; /* unless it is a scene */
    const struct scene *scene;
};

/* Zeros give the defaults. */
struct job_inputs {
    uint32_t width, height; /* of a lone fragment shader's frame */
    float time;             /* in seconds */
    float mouse[4];

    /* For a lone compute shader. */
    uint32_t grid[3];            /* in work-items */
    const struct bytes *buffers; /* their first contents, in order of set and binding */
    uint32_t buffer_count;
    struct bytes push_constants;
};

/* A shader that is ready to launch. */
struct loaded_shader {
    const struct kernel *kernel;
    const struct code *code;
};

/* Lets the caller compile, replace or keep each shader, which then stays the caller's. It is asked
 * once in a run for each one that is used, but not for the driver's own vertex shaders. */
struct shader_hook {
    bool (*load)(void *context, const struct job_shader *shader, struct loaded_shader *loaded,
                 struct error *error);
    void *context;
};

/* A buffer or image, as the run left it. */
struct job_output {
    const char *name;
    struct bytes bytes;
    uint32_t width, height;       /* zeros unless it is an image */
    const struct data_type *type; /* of each element: see driver/scene/data_type.h */
};

struct job_result {
    ARRAY(struct job_output) outputs; /* in order of declaration, or of job_inputs.buffers */
    const struct job_output *picture; /* the image that was drawn last, or NULL */
    uint32_t expectations;            /* how many were checked */
    ARRAY(const char *) failures;     /* of those: each with file, line, place and values */
};

/* Reads GLSL (.vert, .frag, .comp) or SPIR-V (.spv, .spvasm), ready for compile_shader. A fragment
 * shader in Shadertoy's form gets its wrapper. */
bool job_read_source(struct arena *arena, const char *path, struct shader_source *source,
                     struct error *error);

/* Reads a scene (.amber), shader source, or a code object that holds a shader. */
struct job *job_load(struct arena *arena, const char *path, struct error *error);

/* Takes a fragment or compute shader that is already machine code. */
struct job *job_from_program(struct arena *arena, const char *path, const struct program *program,
                             struct error *error);

/* Without a hook, shaders are compiled as the device's settings say. A failed expectation is not
 * an error. The result lives in the arena, and the job's buffers leave the device's memory. */
bool job_run(struct arena *arena, const struct job *job, const struct job_inputs *inputs,
             struct device *device, const struct shader_hook *hook, struct job_result *result,
             struct error *error);

/* An image output as a screen shows it: clamped to 0..1, and opaque. */
struct image job_output_image(struct arena *arena, const struct job_output *output);

#endif
