#include "driver/shadertoy.h"

#include <stdlib.h>

#include "driver/channel.h"
#include "driver/frame.h"
#include "driver/uniforms.h"

/* A buffer draws into one of its two images in even frames and into the other in odd ones. */
enum { PARITIES = 2 };

struct buffer_state {
    struct pipeline *pipelines[PARITIES];
};

struct placed_picture {
    const struct channel *channel;
    struct scene_buffer *image;
};

struct builder {
    struct arena *arena;
    struct scene *scene;
    struct job_run *run; /* NULL for a scene of the user's */
    struct buffer_state *buffers;
    struct scene_buffer *built_ins[TEXTURE_VOLUME + 1];
    ARRAY(struct placed_picture) pictures;
    struct error *error;
};

/* A sampler of one pass, and what it is given. */
struct port {
    const struct binding *binding;
    struct resource_shape shape;
    const struct channel *channel;
    const char *text; /* of the shader */
    bool y_runs_up;
};

static bool is_shadertoy_channel(const struct binding *binding)
{
    return strncmp(binding->name, "iChannel", strlen("iChannel")) == 0;
}

static bool is_texture(const struct binding *binding)
{
    return binding->kind == BINDING_IMAGE_SAMPLER || binding->kind == BINDING_SAMPLED_IMAGE;
}

/* A number is that of an iChannel, or else counts the other textures. */
static const struct channel *find_channel(struct arena *arena, const struct shader_pass *pass,
                                          const struct binding *binding, uint32_t index)
{
    const char *number = is_shadertoy_channel(binding) ? binding->name + strlen("iChannel")
                                                       : arena_printf(arena, "%u", index);
    const struct channel *found = NULL;

    array_foreach (channel, &pass->channels) {
        if (strcmp(channel->name, binding->name) == 0 ||
            (!found && strcmp(channel->name, number) == 0))
            found = channel;
    }
    return found;
}

static bool shares_a_line(struct arena *arena, const struct port *port, const char *word)
{
    for (char *text = arena_strdup(arena, port->text); text;) {
        const char *line = strsep(&text, "\n");
        if (strstr(line, port->binding->name) && strcasestr(line, word))
            return true;
    }
    return false;
}

/* Shadertoy's keyboard is a texture, black while no key is down, and its noise has 256 texels. */
static enum built_in_texture suitable_texture(struct arena *arena, const struct port *port)
{
    if (port->shape.is_cube)
        return TEXTURE_CUBE;
    if (port->shape.dimensions == 3)
        return TEXTURE_VOLUME;
    if (shares_a_line(arena, port, "key"))
        return TEXTURE_BLACK;
    return shares_a_line(arena, port, "256") ? TEXTURE_NOISE : TEXTURE_PEBBLES;
}

static const struct scene_buffer *built_in_image(struct builder *builder, const struct port *port)
{
    const bool is_given = port->channel->built_in;
    const enum built_in_texture texture =
        is_given ? port->channel->built_in : suitable_texture(builder->arena, port);

    if (!builder->built_ins[texture])
        builder->built_ins[texture] = texture_add_built_in(builder->arena, builder->scene, texture);
    if (!is_given && builder->run)
        job_add_note(builder->run,
                     arena_printf(builder->arena,
                                  "no --channel gives %s, so it is the built-in '%s'",
                                  port->binding->name, built_in_texture_name(texture)));
    return builder->built_ins[texture];
}

static const struct scene_buffer *picture_image(struct builder *builder, const struct port *port)
{
    const struct image *picture = &port->channel->picture;
    const bool is_cube = port->shape.is_cube && picture->width == CUBE_FACES * picture->height;

    array_foreach (placed, &builder->pictures) {
        if (placed->channel == port->channel)
            return placed->image;
    }
    struct scene_buffer *image =
        texture_add_picture(builder->arena, builder->scene, picture, is_cube);
    if (port->y_runs_up && !port->channel->keeps_rows && !is_cube)
        texture_turn_over(image, IMAGE_CHANNELS, (uint8_t *)image->initial.data);
    array_push(builder->arena, &builder->pictures, (struct placed_picture){port->channel, image});
    return image;
}

/* As on Shadertoy, a buffer is filtered and clamped, and any other has mipmaps and repeats. */
static const struct scene_sampler *make_sampler(struct arena *arena, const struct port *port)
{
    const struct channel *channel = port->channel;
    const bool is_plain = channel->buffer || port->shape.is_rectangle;
    const bool clamps =
        channel->wrap ? channel->wrap == CHANNEL_CLAMP : is_plain || port->shape.is_cube;
    const bool has_mipmaps = channel->filter ? channel->filter == CHANNEL_MIPMAP : !is_plain;
    const enum filter filter = channel->filter == CHANNEL_NEAREST ? FILTER_POINT : FILTER_LINEAR;
    const enum wrap_mode wrap = clamps ? WRAP_EDGE : WRAP_REPEAT;
    const struct scene_sampler sampler = {
        .state = {.wrap = {wrap, wrap, wrap},
                  .mag_filter = filter,
                  .min_filter = filter,
                  .mip_filter = has_mipmaps ? MIP_LINEAR : MIP_NONE,
                  .compare = COMPARE_LESS,
                  .max_lod = has_mipmaps ? (int32_t)highest_bit(MAX_IMAGE_SIZE) * LOD_ONE : 0}};

    return arena_copy(arena, &sampler, sizeof sampler);
}

static bool fits(const struct resource_shape *shape, const struct scene_buffer *image)
{
    return !shape->dimensions || (shape->texel_kind == NUMBER_FLOAT && !shape->is_array &&
                                  image->image_type == (shape->is_cube           ? IMAGE_CUBE
                                                        : shape->dimensions == 3 ? IMAGE_3D
                                                        : shape->dimensions == 2 ? IMAGE_2D
                                                                                 : IMAGE_1D));
}

static void bind(struct arena *arena, struct pipeline *pipeline, const struct binding *binding,
                 enum resource_use use, struct resource resource)
{
    if (pipeline_find_binding(pipeline, binding->set, binding->binding))
        return;
    array_push(arena, &pipeline->bindings,
               (struct scene_binding){use, binding->set, binding->binding});
    array_push(arena, &array_last(&pipeline->bindings)->elements, resource);
}

/* A pass that runs at `order` sees this frame of the buffers before it, and the last of the rest.
 */
static bool bind_port(struct builder *builder, struct pipeline *pipeline, const struct port *port,
                      uint32_t order, uint32_t parity)
{
    const struct channel *channel = port->channel;
    struct resource resource = {.sampler = make_sampler(builder->arena, port)};

    if (channel->buffer) {
        const uint32_t from = channel->buffer->order;
        resource.buffer =
            builder->buffers[from].pipelines[parity ^ (from >= order)]->colors[0].buffer;
    } else {
        resource.buffer = (channel->picture.pixels ? picture_image : built_in_image)(builder, port);
    }
    bind(builder->arena, pipeline, port->binding, USE_IMAGE_SAMPLER, resource);
    return fits(&port->shape, resource.buffer) ||
           fail(builder->error, STATUS_BAD_INPUT, "%s: %s cannot sample %s%s", pipeline->name,
                port->binding->name, channel->path ? channel->path : "a built-in texture",
                port->shape.is_cube ? ": a cube's picture is a row of six squares" : "");
}

static bool bind_pass(struct builder *builder, const struct shader_pass *pass,
                      struct pipeline *pipeline, const struct kernel *kernel, uint32_t parity)
{
    const struct shader_source *source = &pipeline->stages[STAGE_FRAGMENT].shader->source;
    const bool ignores_shapes =
        builder->run && builder->run->options.comparison == COMPARISON_UNDECLARED;
    const struct channel none = {0};
    const struct scene_sampler *sampler = NULL;
    uint32_t index = 0;

    array_foreach (binding, &kernel->bindings) {
        if (!is_texture(binding))
            continue;
        struct port port = {binding,
                            .channel = find_channel(builder->arena, pass, binding, index++),
                            .text = source->code.data ? (const char *)source->code.data : "",
                            .y_runs_up = is_shadertoy_channel(binding) || kernel_is_opengl(kernel)};
        if ((!port.channel && !is_shadertoy_channel(binding)) ||
            pipeline_find_binding(pipeline, binding->set, binding->binding))
            continue;
        port.channel = port.channel ? port.channel : &none;
        if (binding->declaration && !ignores_shapes)
            port.shape = *binding->declaration;
        if (!bind_port(builder, pipeline, &port, pass->order, parity))
            return false;
        sampler = sampler ? sampler : array_last(&pipeline->bindings)->elements.items->sampler;
    }
    array_foreach (binding, &kernel->bindings) {
        if (binding->kind == BINDING_SAMPLER && sampler)
            bind(builder->arena, pipeline, binding, USE_SAMPLER,
                 (struct resource){.sampler = sampler});
    }
    return true;
}

static void add_buffer(struct builder *builder, const struct shader_pass *pass)
{
    struct arena *arena = builder->arena;
    const struct pipeline *image = builder->scene->pipelines.items[0];
    struct scene_shader *shader = arena_new(arena, struct scene_shader);

    *shader = (struct scene_shader){pass->input.path, pass->input.source};
    for (uint32_t parity = 0; parity < PARITIES; parity++) {
        struct pipeline *pipeline = scene_add_pipeline(arena, builder->scene, shader->name);
        pipeline->stages[STAGE_FRAGMENT] = (struct pipeline_stage){shader, STAGE_FRAGMENT};
        pipeline->colors[0].buffer = scene_add_buffer(
            arena, builder->scene,
            arena_printf(arena, "%s, %s frames", basename(shader->name), parity ? "odd" : "even"),
            data_type_from_format(arena, "R32G32B32A32_SFLOAT"));
        pipeline->width = image->width;
        pipeline->height = image->height;
        pipeline_fit_frame(pipeline);
        builder->buffers[pass->order].pipelines[parity] = pipeline;
    }
}

/* With feedback, a frame depends on all before it. The image is drawn only in the last. */
static bool add_draws(struct builder *builder, const struct shader_passes *passes,
                      uint32_t *last_parity)
{
    const struct job_options *options = &builder->run->options;
    struct scene_command draw = array_pop(&builder->scene->commands);
    const struct pipeline *image = draw.pipeline;
    const int32_t last =
        passes->frames ? (int32_t)passes->frames - 1 : frame_constants(options, image).frame;
    const int32_t first = passes->has_feedback ? 0 : last;

    if (last - first >= MAX_FRAMES)
        return fail(builder->error, STATUS_BAD_INPUT, "%s: feedback runs for at most %d frames",
                    image->name, MAX_FRAMES);
    for (int64_t frame = first; frame <= last; frame++) {
        draw.draw.frame = (struct frame_time){
            true, (int32_t)frame,
            options->time + (float)(passes->frames ? frame : frame - last) / FRAMES_PER_SECOND};
        for (uint32_t i = 0; i < passes->buffers.count; i++) {
            draw.pipeline = builder->buffers[i].pipelines[frame % PARITIES];
            array_push(builder->arena, &builder->scene->commands, draw);
        }
    }
    draw.pipeline = image;
    array_push(builder->arena, &builder->scene->commands, draw);
    *last_parity = last % PARITIES;
    return true;
}

bool shadertoy_add_passes(struct job_run *run, struct scene *scene, struct kernel_finder finder,
                          struct error *error)
{
    const struct shader_passes *passes = run->job->passes;
    struct builder builder = {run->arena, scene, run,
                              arena_array(run->arena, struct buffer_state, passes->buffers.count),
                              .error = error};
    struct pipeline *image = scene->pipelines.items[0];
    const struct kernel *kernel = finder.find(finder.context, image);
    uint32_t parity = 0;

    if (!kernel)
        return false;
    array_foreach (pass, &passes->buffers)
        add_buffer(&builder, *pass);
    if (!add_draws(&builder, passes, &parity) ||
        !bind_pass(&builder, &passes->image, image, kernel, parity))
        return false;
    if (kernel_is_opengl(kernel)) /* so that v runs upwards */
        image->raster.viewport = (struct viewport){
            0, (float)image->height, (float)image->width, -(float)image->height, 0, 1};
    image->has_viewport = true;
    array_foreach (pass, &passes->buffers) {
        struct pipeline **pipelines = builder.buffers[(*pass)->order].pipelines;
        kernel = finder.find(finder.context, pipelines[0]);
        if (!kernel || !bind_pass(&builder, *pass, pipelines[0], kernel, 0) ||
            !bind_pass(&builder, *pass, pipelines[1], kernel, 1))
            return false;
    }
    return true;
}

/* A shader that does not compile is reported when it runs. */
void shadertoy_complete_scene(struct arena *arena, struct scene *scene,
                              const struct settings *settings)
{
    struct error told_later;
    struct builder builder = {arena, scene, .error = &told_later};
    const struct compile_options options = settings_compile_options(settings);

    array_foreach (pipeline, &scene->pipelines) {
        const struct scene_shader *shader = (*pipeline)->stages[STAGE_FRAGMENT].shader;
        if (!shader || !shader->is_shadertoy ||
            !strstr((const char *)shader->source.code.data, "iChannel"))
            continue;
        const struct program *program =
            compile_shader(arena, &shader->source, &options, NULL, &told_later);
        if (program)
            bind_pass(&builder, &(struct shader_pass){0}, *pipeline, program->kernels.items, 0);
    }
}
