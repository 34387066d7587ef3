/* Draws a fragment shader twice with the same inputs: with our compiler and driver, and through
 * Vulkan, which under `gcnsim exec` is RADV. compare.py runs it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/frame.h"
#include "driver/test_data.h"
#include "driver/texture.h"
#include "sim/engine/accurate/observer.h"
#include "tests/witness/lavapipe/witness.h"
#include "util/random.h"

enum { SIDE = 128, TOLERANCE = 2 };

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

    const struct scene_shader shader = {"cover",
                                        {LANGUAGE_GLSL,
                                         {(const uint8_t *)text.chars, text.length},
                                         "cover",
                                         .stage = STAGE_VERTEX}};
    return arena_copy(arena, &shader, sizeof shader);
}

static const struct scene_buffer *make_push_constants(struct arena *arena, struct scene *scene)
{
    float *values = arena_alloc(arena, PUSH_CONSTANT_BYTES);
    struct scene_buffer *buffer = scene_add_buffer(arena, scene, NULL, argument_type(arena, "f32"));
    struct random random = {0};

    buffer->count = PUSH_CONSTANT_BYTES / sizeof *values;
    for (uint32_t i = 0; i < buffer->count; i++)
        values[i] = (float)(16 + random_below(&random, 64)) / 64;
    buffer->initial = (struct bytes){(const uint8_t *)values, PUSH_CONSTANT_BYTES};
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

static struct scene *make_scene(struct arena *arena, const struct job *job,
                                const struct job_options *options, const struct settings *settings)
{
    struct error error;
    const struct program *program = input_program(arena, &job->input, settings, &error);
    struct scene *scene = program ? frame_scene(arena, job, options, &error) : NULL;

    if (!scene)
        die(&error);
    const struct kernel *kernel = program->kernels.items;
    struct pipeline *pipeline = scene->pipelines.items[0];
    if (kernel->stage != STAGE_FRAGMENT || kernel->push_constant_bytes > PUSH_CONSTANT_BYTES)
        die_saying(STATUS_UNSUPPORTED, "it is no fragment shader, or has too many push constants");
    test_data_bind(arena, scene, kernel, options);
    bind_usual_textures(arena, scene, pipeline);
    for (uint32_t i = 1; i < MAX_COLOR_TARGETS; i++) {
        if (kernel->pixel.color_formats[i] != EXPORT_FORMAT_NONE)
            pipeline->colors[i].buffer = scene_add_buffer(arena, scene, NULL, scene->picture->type);
    }
    pipeline_fit_frame(pipeline);
    pipeline->push_constants = make_push_constants(arena, scene);
    pipeline->stages[STAGE_VERTEX] =
        (struct pipeline_stage){make_vertex_shader(arena, kernel), STAGE_VERTEX};
    scene->commands.items->draw =
        (struct draw_command){PRIMITIVE_TRIANGLE_LIST, .count = 3, .instances = 1};
    return scene;
}

/* The pixel shader's is the last launch. */
struct span {
    uint64_t start, end;
};

static void note_start(void *span, const struct workload *workload, uint64_t cycle)
{
    (void)workload;
    ((struct span *)span)->start = cycle;
}

static void note_end(void *span, const struct workload *workload, uint64_t cycle)
{
    (void)workload;
    ((struct span *)span)->end = cycle;
}

int main(int count, char **arguments)
{
    const struct job_options options = {SIDE, SIDE, .comparison = COMPARISON_DECLARED};
    struct arena arena = {0};
    struct span span = {0};
    const struct observer observer = {&span, .launch_start = note_start, .launch_end = note_end};
    struct settings settings = {.gpu.no_checkers = true, .gpu.observer = &observer};
    struct error error;

    if (count != 4)
        die_saying(STATUS_BAD_INPUT, "usage: cycles_bench FILE CHIP MAX-STEPS");
    struct job *job = settings_set(&settings, "gpu", arguments[2], &error) &&
                              settings_set(&settings, "max-steps", arguments[3], &error)
                          ? job_open(&arena, arguments[1], &options, &settings, &error)
                          : NULL;
    if (!job)
        die(&error);
    job->scene = make_scene(&arena, job, &options, &settings);
    job->kind = JOB_SCENE;

    struct job_run run = {&arena, job, options, device_create(&settings, &error)};
    if (!run.device || !job_execute(&run, &error))
        die(&error);
    struct witness witness = {&arena, job->scene, &options};
    witness_open(&witness, "RADV");
    witness_run(&witness);

    const struct image ours = job_output_image(&arena, run.result.picture);
    const struct image theirs = {SIDE, SIDE, mirror_as_bytes(&witness, job->scene->picture)};
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        image_pixel(&theirs, i, 0)[IMAGE_ALPHA] = UINT8_MAX;
    printf("%" PRIu64 " %f\n", span.end - span.start,
           (double)image_compare(&ours, &theirs, TOLERANCE).pixels / (SIDE * SIDE));
    return STATUS_OK;
}
