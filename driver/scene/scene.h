/* An AmberScript scene as it was read: resources, pipelines and the commands that use them.
 * Nothing here depends on a chip, and running a scene does not change it. */
#ifndef DRIVER_SCENE_SCENE_H
#define DRIVER_SCENE_SCENE_H

#include "compiler/compiler.h"
#include "driver/draw_call.h"
#include "driver/scene/data_type.h"

#define MAX_SCENE_BYTES (UINT64_C(1) << 31)
#define WHOLE_BUFFER UINT64_MAX

enum { MAX_VERTEX_INPUTS = 32, STAGE_COUNT = STAGE_FRAGMENT + 1 };

/* A buffer or an image. Its size is that of level 0. */
struct scene_buffer {
    const char *name;
    uint32_t index; /* in scene.buffers */
    const struct data_type *type;
    uint64_t count;                /* of elements */
    uint32_t width, height, depth; /* zeros unless it is an image */
    uint32_t levels;
    enum image_type image_type;
    struct bytes initial; /* what lies past these bytes starts as zero */
    const char *output_path;
    struct declared_type { /* of a lone shader's bytes, if `is_given` */
        bool is_given;
        const struct data_type *header, *element; /* as in struct job_output */
    } declared;
};

struct scene_sampler {
    const char *name;
    struct sampler_descriptor state;
    bool compares, has_integer_border; /* GCN learns these from the instruction and the image */
};

/* Source, a code object, or GCN assembly. */
struct scene_shader {
    const char *name;
    struct shader_source source;
    const struct program *program;
    bool is_bare, is_raw; /* source.code holds assembly or, with both, machine words */
    bool is_shadertoy;
};

/* What a scene says is in a run of user SGPRs. */
struct sgpr_source {
    enum { SGPR_USER_DATA, SGPR_VALUE, SGPR_DESCRIPTOR, SGPR_SAMPLER, SGPR_VERTEX_DATA } from;
    struct user_data data; /* `index` is the value, binding or location where there is one */
    uint32_t set;
};

/* What a GCN shader's code does not tell. Whatever is left out is kept from its code object. */
struct machine_interface {
    ARRAY(struct sgpr_source) sgprs;
    ARRAY(struct varying) varyings;
    enum export_format color_formats[MAX_COLOR_TARGETS];
    uint32_t group_size[3];
};

struct pipeline_stage {
    const struct scene_shader *shader; /* NULL if none is attached */
    enum stage stage;
    const char *entry_point;
    ARRAY(struct specialization) specializations;
    struct machine_interface interface;
};

enum resource_use {
    USE_UNIFORM,
    USE_STORAGE,
    USE_UNIFORM_TEXELS,
    USE_STORAGE_TEXELS,
    USE_SAMPLED_IMAGE,
    USE_STORAGE_IMAGE,
    USE_IMAGE_SAMPLER,
    USE_SAMPLER,
};

static inline bool use_is_image(enum resource_use use)
{
    return use == USE_SAMPLED_IMAGE || use == USE_STORAGE_IMAGE || use == USE_IMAGE_SAMPLER;
}

struct resource {
    const struct scene_buffer *buffer;
    const struct scene_sampler *sampler;
    uint64_t offset, range; /* a dynamic offset is included */
    uint32_t base_level;
};

struct scene_binding {
    enum resource_use use;
    uint32_t set, binding;
    ARRAY(struct resource) elements;
};

struct attachment {
    struct scene_buffer *buffer; /* NULL if there is none */
    uint32_t level;
};

struct vertex_input {
    const struct scene_buffer *buffer; /* NULL if there is none */
    const struct data_type *type;
    uint32_t offset, stride;
    bool per_instance;
};

/* The states have no surfaces yet. `blend` is for every colour attachment. */
struct pipeline {
    const char *name;
    uint32_t index; /* in scene.pipelines */
    bool is_compute;
    struct pipeline_stage stages[STAGE_COUNT];
    ARRAY(struct scene_binding) bindings;
    const struct scene_buffer *push_constants, *indices;
    struct vertex_input inputs[MAX_VERTEX_INPUTS];

    uint32_t width, height;
    struct attachment colors[MAX_COLOR_TARGETS], depth_stencil;
    bool has_viewport;
    struct raster_state raster;
    struct depth_state depth;
    struct stencil_state stencil;
    struct color_target blend;
};

struct expectation {
    enum { EXPECT_VALUES, EXPECT_PIXELS, EXPECT_SAME, EXPECT_RMSE, EXPECT_HISTOGRAM } kind;
    const struct scene_buffer *buffer, *other;
    struct tolerance {
        double amount;
        bool is_percent;
    } tolerances[TEXEL_CHANNELS];
    bool has_tolerance;

    uint32_t offset; /* in bytes */
    enum compare_op compare;
    ARRAY(uint64_t) values; /* an integer's bits, or a double's */

    struct rectangle area;
    double color[TEXEL_CHANNELS]; /* from 0 to 255 */
    uint32_t channel_count;
};

/* Which frame of an animation a draw is, if that is not the one of the job's time. */
struct frame_time {
    bool is_given;
    int32_t number;
    float seconds;
};

struct draw_command {
    enum primitive_type topology;
    bool indexed;
    uint32_t first, count, first_instance, instances;
    const struct scene_buffer *positions; /* of a rectangle or grid: the only vertex input */
    struct frame_time frame;
};

struct dispatch_command {
    uint32_t size[3];
    bool counts_items; /* rather than workgroups */
};

struct clear_values {
    float color[TEXEL_CHANNELS], depth;
    uint8_t stencil;
};

enum command_kind {
    COMMAND_DISPATCH,
    COMMAND_DRAW,
    COMMAND_CLEAR,
    COMMAND_CLEAR_COLOR,
    COMMAND_CLEAR_DEPTH,
    COMMAND_CLEAR_STENCIL,
    COMMAND_COPY,
    COMMAND_EXPECT,
    COMMAND_REPEAT,
};

struct scene_command {
    enum command_kind kind;
    uint32_t line;
    const struct pipeline *pipeline;
    union {
        struct dispatch_command dispatch;
        struct draw_command draw;
        struct clear_values clear; /* the one that the command sets */
        struct {
            const struct scene_buffer *from, *to;
        } copy;
        const struct expectation *expectation;
        struct {
            uint32_t times, length; /* it repeats the `length` commands after it */
        } repeat;
    };
};

/* A feature that only some generations have. */
struct requirement {
    const char *name;
    uint32_t line;
    enum gfx_level since;
};

struct scene {
    const char *path;
    const char *options; /* what follows "# gcnsim:", or NULL */
    uint32_t options_line;
    const struct program *code_object; /* the first that a GCN shader names, or NULL */
    struct path_list files;            /* that it names, and that its shaders include */
    ARRAY(const char *) warnings;      /* each with its file and line */
    ARRAY(struct requirement) requirements;
    ARRAY(struct scene_buffer *) buffers; /* those that the script did not declare have no name */
    ARRAY(struct scene_shader *) shaders; /* those to compile; job_create prepares their source */
    ARRAY(struct pipeline *) pipelines;
    ARRAY(struct scene_command) commands;
    const struct scene_buffer *picture; /* the image that is drawn last, or NULL */
};

/* `path` is for messages, and for the files that the script names. */
struct scene *scene_parse(struct arena *arena, const char *path, const char *text,
                          struct error *error);

struct scene_buffer *scene_add_buffer(struct arena *arena, struct scene *scene, const char *name,
                                      const struct data_type *type);

/* Adds the buffer's size to a total, and fails if that is over MAX_SCENE_BYTES. */
bool buffer_add_size(const struct scene_buffer *buffer, uint64_t *total, struct error *error);

/* Fails if the buffers together are over MAX_SCENE_BYTES. */
bool scene_check_size(const struct scene *scene, struct error *error);

/* With Amber's default state. */
struct pipeline *scene_add_pipeline(struct arena *arena, struct scene *scene, const char *name);

/* Gives the attachments, the scissor and a missing viewport the size of the frame. */
void pipeline_fit_frame(struct pipeline *pipeline);

/* NULL if nothing is bound there. */
struct scene_binding *pipeline_find_binding(const struct pipeline *pipeline, uint32_t set,
                                            uint32_t binding);

/* Whether it can read the buffer other than as an attachment. */
bool pipeline_reads(const struct pipeline *pipeline, const struct scene_buffer *buffer);

/* Whether a shader or a COPY can read the buffer. */
bool scene_reads(const struct scene *scene, const struct scene_buffer *buffer);

/* What the draw reads at a location. */
struct vertex_input draw_vertex_input(const struct scene_command *command, uint32_t location);

/* Calls `visit` with each command in the order of execution, until it returns false. */
bool scene_foreach_command(const struct scene *scene,
                           bool (*visit)(void *context, const struct scene_command *command),
                           void *context);

/* One for each pipeline, with the defaults. */
struct clear_values *clear_values_create(struct arena *arena, const struct scene *scene);

/* Applies CLEAR_COLOR, CLEAR_DEPTH or CLEAR_STENCIL. */
void clear_values_update(struct clear_values *all, const struct scene_command *command);

void buffer_set_extent(struct scene_buffer *buffer, uint32_t width, uint32_t height,
                       uint32_t depth);

static inline uint64_t buffer_size(const struct scene_buffer *buffer)
{
    return buffer->count * buffer->type->size;
}

#endif
