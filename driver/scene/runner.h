/* What the parts of the scene runner share. */
#ifndef DRIVER_SCENE_RUNNER_H
#define DRIVER_SCENE_RUNNER_H

#include "driver/job.h"
#include "driver/scene/scene.h"

enum buffer_form { FORM_PLAIN = 1, FORM_TILED = 2 };

struct tiled_image {
    uint64_t allocation;     /* which starts before the surface, for its alignment */
    uint64_t stencil_offset; /* from the surface to the plane beside a depth image, or 0 */
    struct surface surface;
    struct surface_layout layout;
};

/* Where a scene's buffer is in the GPU's memory. Reach it through driver/scene/images.h. */
struct placement {
    uint64_t address, size;    /* of the plain form, with every level */
    struct tiled_image *image; /* NULL until it is used as an image */
    uint8_t stale, written; /* enum buffer_form: out of date, and written by the current command */
};

/* A shader with all that its code depends on, and that code. */
struct variant {
    struct job_shader request;
    const struct scene_shader *shader;
    struct loaded_shader loaded;
};

struct runner {
    struct job_run *run;
    struct device *device;
    struct memory *memory;
    const struct scene *scene;
    struct placement *placements;              /* by buffer */
    struct clear_values *clears;               /* by pipeline */
    const struct scene_command *last_dispatch; /* NULL if it repeats */
    bool *has_failed;                          /* by command */
    bool has_uniform[MAX_OPTION_USES];         /* by --uniform: some shader has taken it */
    ARRAY(struct variant) variants;
    ARRAY(const struct scene_buffer *) written; /* by the current command */
    ARRAY(uint64_t) temporaries;                /* allocations that last for one command */
    struct arena arena, command_arena;
    struct error *error;
};

/* One stage of a launch. The kernel is a copy, which a GCN_INTERFACE may have changed. */
struct prepared_stage {
    struct kernel kernel;
    uint64_t code;
    const struct machine_interface *interface;
};

/* Compiles or assembles the shader, unless this run has done so already. */
bool runner_prepare(struct runner *runner, const struct pipeline *pipeline,
                    const struct pipeline_stage *stage, const struct pipeline_key *key,
                    struct prepared_stage *prepared);

/* Fills in what a foreign or hand-written kernel leaves unsaid: from the scene, or its code. */
bool runner_complete_interface(struct arena *arena, const struct device *device,
                               const struct program *program, const struct pipeline *pipeline,
                               struct prepared_stage *stage, struct error *error);

/* Returns the address of zeros that last until the command ends, or 0. */
uint64_t runner_allocate(struct runner *runner, uint64_t size, const char *name, uint8_t **bytes);

/* Builds the resource table that the kernel describes. Returns its address, or 0. */
uint64_t runner_resource_table(struct runner *runner, const struct scene_command *command,
                               const struct kernel *kernel);

/* Both put the command's file and line before the error, if it has a line, and return false. */
bool runner_fail(struct runner *runner, const struct scene_command *command, const char *cause);
bool runner_place_error(struct runner *runner, const struct scene_command *command);

bool runner_dispatch(struct runner *runner, const struct scene_command *command);
bool runner_draw(struct runner *runner, const struct scene_command *command);
bool runner_clear(struct runner *runner, const struct pipeline *pipeline);

#endif
