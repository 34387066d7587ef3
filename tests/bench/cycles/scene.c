/* The benchmark's scenes: a full frame, a soup of small triangles, or a dispatch. */
#include "tests/bench/cycles/scene.h"

#include <spirv/unified1/spirv.h>

#include "compiler/spirv/spirv.h"
#include "driver/frame.h"
#include "driver/test_data.h"
#include "driver/texture.h"
#include "tests/witness/lavapipe/witness.h"
#include "util/random.h"

enum { SIDE = 128, WAVES = SIDE * SIDE / WAVE_LANES, VERTICES = SIDE * SIDE / 3 * 3 };

/* A vertex shader's frame is tiny, so that its pixels cost next to nothing. */
enum { SOUP_SIDE = 4 };

static const struct scene_shader *glsl_shader(const struct text *text, enum stage stage)
{
    const struct scene_shader shader = {
        "partner",
        {LANGUAGE_GLSL, {(const uint8_t *)text->chars, text->length}, "partner", .stage = stage}};
    return arena_copy(text->arena, &shader, sizeof shader);
}

/* One triangle over the frame. Each varying is a gradient of its own, since RADV would merge equal
 * ones when it links the stages. */
static const struct scene_shader *make_vertex_shader(struct arena *arena,
                                                     const struct kernel *pixel)
{
    struct text text = {.arena = arena};

    text_append(&text, "#version 450\n");
    array_foreach (varying, &pixel->varyings) {
        if (varying->location >= MAX_PARAMETERS)
            die_saying(STATUS_UNSUPPORTED, "the shader reads a built-in varying");
        text_printf(&text, "layout(location = %u) out vec4 v%u;\n", varying->location,
                    varying->location);
    }
    text_append(&text,
                "void main() {\nvec2 uv = vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2);\n"
                "gl_Position = vec4(uv * 2 - 1, 0, 1);\n");
    array_foreach (varying, &pixel->varyings)
        text_printf(&text, "v%u = %s * (1 - %u / 64.0);\n", varying->location,
                    varying->flat ? "vec4(gl_VertexIndex >> 2)" : "vec4(uv, 0.25 + 0.5 * uv.yx)",
                    varying->location);
    text_append(&text, "}\n");
    return glsl_shader(&text, STAGE_VERTEX);
}

/* It sums every varying, or RADV would remove them when it links the stages. */
static const struct scene_shader *make_fragment_shader(struct arena *arena,
                                                       const struct kernel *vertex)
{
    struct text text = {.arena = arena}, sum = {.arena = arena};

    text_append(&text, "#version 450\nlayout(location = 0) out vec4 color;\n");
    array_foreach (varying, &vertex->varyings) {
        if (varying->location >= MAX_PARAMETERS)
            continue;
        text_printf(&text, "layout(location = %1$u) flat in vec4 v%1$u;\n", varying->location);
        text_printf(&sum, " + v%u", varying->location);
    }
    text_printf(&text, "void main() { color = vec4(1)%s; }\n", text_string(&sum));
    return glsl_shader(&text, STAGE_FRAGMENT);
}

/* Floats from `least` to one more. */
static struct scene_buffer *make_floats(struct arena *arena, struct scene *scene, const char *type,
                                        uint32_t count, float least)
{
    struct scene_buffer *buffer =
        scene_add_buffer(arena, scene, NULL, data_type_from_format(arena, type));
    struct random random = {0};

    buffer->count = count;
    float *values = arena_alloc(arena, buffer_size(buffer));
    for (uint32_t i = 0; i < buffer_size(buffer) / sizeof *values; i++)
        values[i] = least + (float)random_below(&random, 64) / 64;
    buffer->initial = (struct bytes){(const uint8_t *)values, buffer_size(buffer)};
    return buffer;
}

/* The test data's textures hold 32-bit floats, whose filtering would hide what the code costs.
 * Only the images of other shapes and types keep them. */
static void bind_usual_textures(struct arena *arena, struct scene *scene, struct pipeline *pipeline)
{
    const struct scene_buffer *texture = texture_add_built_in(arena, scene, TEXTURE_PEBBLES);

    array_foreach (binding, &pipeline->bindings) {
        array_foreach (element, &binding->elements) {
            if (use_is_image(binding->use) && binding->use != USE_STORAGE_IMAGE &&
                element->buffer->image_type == IMAGE_2D &&
                scalar_is_float(element->buffer->type->channels))
                element->buffer = texture;
        }
    }
}

static void cover_frame(struct arena *arena, struct scene *scene, const struct kernel *kernel)
{
    struct pipeline *pipeline = scene->pipelines.items[0];

    for (uint32_t i = 1; i < MAX_COLOR_TARGETS; i++) {
        if (kernel->pixel.color_formats[i] != EXPORT_FORMAT_NONE)
            pipeline->colors[i].buffer = scene_add_buffer(arena, scene, NULL, scene->picture->type);
    }
    pipeline_fit_frame(pipeline);
    pipeline->stages[STAGE_VERTEX] =
        (struct pipeline_stage){make_vertex_shader(arena, kernel), STAGE_VERTEX};
    scene->commands.items->draw =
        (struct draw_command){PRIMITIVE_TRIANGLE_LIST, .count = 3, .instances = 1};
}

/* The picture is the sum of all triangles. frame_scene() has taken the shader for a fragment one.
 */
static void draw_soup(struct arena *arena, struct scene *scene, const struct kernel *kernel)
{
    const struct blend_equation add = {BLEND_ONE, BLEND_ONE, BLEND_ADD};
    struct pipeline *pipeline = scene->pipelines.items[0];

    pipeline->stages[STAGE_VERTEX] = pipeline->stages[STAGE_FRAGMENT];
    pipeline->stages[STAGE_VERTEX].stage = STAGE_VERTEX;
    pipeline->stages[STAGE_FRAGMENT] =
        (struct pipeline_stage){make_fragment_shader(arena, kernel), STAGE_FRAGMENT};
    pipeline->colors[0].buffer->type = data_type_from_format(arena, "R32_SFLOAT");
    pipeline->blend.blend = true;
    pipeline->blend.color = pipeline->blend.alpha = add;
    array_foreach (binding, &kernel->bindings) {
        if (binding->kind != BINDING_VERTEX_INPUT)
            continue;
        const struct scene_buffer *buffer =
            make_floats(arena, scene, "R32G32B32A32_SFLOAT", VERTICES, -0.5F);
        pipeline->inputs[binding->binding] =
            (struct vertex_input){buffer, buffer->type, .stride = buffer->type->size};
    }
    scene->commands.items->draw =
        (struct draw_command){PRIMITIVE_TRIANGLE_LIST, .count = VERTICES, .instances = 1};
}

/* The declaration of an id, or with SpvOpVariable the push constants. NULL if there is none. */
static const uint32_t *find_declaration(struct spirv_module module, SpvOp op, uint32_t id)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < module.count; at += spirv_length_at(module, at)) {
        const uint32_t *words = module.words + at;
        if ((words[0] & SpvOpCodeMask) == op &&
            (op == SpvOpVariable ? words[3] == SpvStorageClassPushConstant : words[1] == id))
            return words;
    }
    return NULL;
}

/* Only a block's own scalars are looked at. */
static void size_push_constants(struct spirv_module module, uint8_t *bytes, uint32_t size)
{
    const uint32_t *variable = find_declaration(module, SpvOpVariable, 0);
    const uint32_t *block =
        variable ? find_declaration(module, SpvOpTypeStruct,
                                    find_declaration(module, SpvOpTypePointer, variable[1])[3])
                 : NULL;

    for (size_t at = SPIRV_HEADER_WORDS; block && at < module.count;
         at += spirv_length_at(module, at)) {
        const uint32_t *words = module.words + at;
        if ((words[0] & SpvOpCodeMask) == SpvOpMemberDecorate && words[1] == block[1] &&
            words[3] == SpvDecorationOffset && words[4] + sizeof size <= PUSH_CONSTANT_BYTES &&
            find_declaration(module, SpvOpTypeInt, block[2 + words[2]]))
            memcpy(bytes + words[4], &size, sizeof size);
    }
}

static void size_uniforms(const struct scene_buffer *buffer, uint32_t size)
{
    if (!buffer->declared.header)
        return;
    array_foreach (scalar, &buffer->declared.header->values) {
        if (scalar_is_integer(scalar))
            scalar_store(scalar, (uint8_t *)buffer->initial.data, size);
    }
}

static void size_work(struct arena *arena, const struct pipeline *pipeline, uint32_t size)
{
    struct spirv_module module;
    struct error error;

    if (!spirv_from_source(arena, &pipeline->stages[STAGE_COMPUTE].shader->source, &module, &error))
        die(&error);
    size_push_constants(module, (uint8_t *)pipeline->push_constants->initial.data, size);
    array_foreach (binding, &pipeline->bindings) {
        if (binding->use == USE_UNIFORM)
            size_uniforms(binding->elements.items->buffer, size);
    }
}

/* A square of groups if they are flat themselves, and else a row. */
static struct dispatch_command choose_groups(const struct kernel *kernel)
{
    const uint32_t groups = WAVES / (uint32_t)divide_up(kernel->max_group_size, WAVE_LANES);
    const uint32_t rows = kernel->group_size[1] > 1 ? 1U << highest_bit(groups) / 2 : 1;

    return (struct dispatch_command){{groups / rows, rows, 1}};
}

struct scene *make_bench_scene(struct arena *arena, const struct input *input,
                               const struct settings *settings, uint32_t size)
{
    const enum stage stage = input->source.stage;
    const uint32_t side = stage == STAGE_VERTEX ? SOUP_SIDE : SIDE;
    const struct job job = {stage == STAGE_COMPUTE ? JOB_COMPUTE : JOB_FRAME, *input};
    const struct job_options options = {side, side, .comparison = COMPARISON_DECLARED,
                                        .grid = {SIDE, SIDE, 1}};
    struct error error;
    const struct program *program = input_program(arena, input, settings, &error);
    struct scene *scene = program ? frame_scene(arena, &job, &options, &error) : NULL;

    if (!scene)
        die(&error);
    const struct kernel *kernel = program->kernels.items;
    struct pipeline *pipeline = scene->pipelines.items[0];
    if (kernel->push_constant_bytes > PUSH_CONSTANT_BYTES)
        die_saying(STATUS_UNSUPPORTED, "it has too many push constants");
    test_data_bind(arena, scene, kernel, &options);
    bind_usual_textures(arena, scene, pipeline);
    pipeline->push_constants =
        make_floats(arena, scene, "R32_SFLOAT", PUSH_CONSTANT_BYTES / sizeof(float), 0.25F);
    if (stage == STAGE_COMPUTE) {
        size_work(arena, pipeline, size);
        scene->commands.items->dispatch = choose_groups(kernel);
    } else {
        (stage == STAGE_VERTEX ? draw_soup : cover_frame)(arena, scene, kernel);
    }
    return scene;
}
