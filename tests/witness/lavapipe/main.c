/* The lavapipe command: draws a fragment shader or a scene, times it, and compares it with gcnsim.
 */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/frame.h"
#include "driver/shadertoy.h"
#include "tests/witness/lavapipe/witness.h"
#include "util/clock.h"
#include "util/number.h"

enum { TOLERANCE = 2, DIFFERENCE_GAIN = 32 };

#define LEAST_MATCH_PERCENT 99.5

static const char usage[] =
    "usage: lavapipe FILE [--size WxH] [--time SECONDS] [-o OUT.png]\n"
    "         [--frames N]   print the CPU time of the best of N frames after the first\n"
    "         [--device NAME]         another Vulkan device, such as RADV\n"
    "         [--compare]    fail unless gcnsim has 99.5% of the pixels within 2/255\n"
    "         [--with 'OPTIONS']      gcnsim's options, such as '--gpu vega10 --fast'\n"
    "         [--difference OUT.png]  where the two differ";

struct request {
    const char *path, *output, *difference, *device;
    struct job_options options;
    struct settings settings;
    uint32_t frames;
    bool compares;
};

static bool apply_option(struct arena *arena, struct request *request, int letter,
                         struct error *error)
{
    uint32_t size[2];
    switch (letter) {
    case 's':
        if (!number_parse_extent(optarg, 'x', size, COUNT_OF(size), error))
            return false;
        request->options.width = size[0];
        request->options.height = size[1];
        return true;
    case 't':
        request->options.time = strtof(optarg, NULL);
        return true;
    case 'f':
        return number_parse_u32(optarg, 1, UINT32_MAX, &request->frames, error);
    case 'w':
        return settings_read_line(arena, &request->settings, optarg, error);
    case 'v':
        request->device = optarg;
        return true;
    case 'o':
        request->output = optarg;
        return true;
    case 'd':
        request->difference = optarg;
        request->compares = true;
        return true;
    case 'c':
        request->compares = true;
        return true;
    default:
        return fail(error, STATUS_BAD_INPUT, "%s", usage);
    }
}

static struct request parse_arguments(struct arena *arena, int count, char **arguments)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},       {"time", required_argument, NULL, 't'},
        {"frames", required_argument, NULL, 'f'},     {"with", required_argument, NULL, 'w'},
        {"device", required_argument, NULL, 'v'},     {"compare", no_argument, NULL, 'c'},
        {"difference", required_argument, NULL, 'd'}, {0}};

    struct request request = {0};
    struct error error;
    for (int letter; (letter = getopt_long(count, arguments, "o:", options, NULL)) != -1;) {
        if (!apply_option(arena, &request, letter, &error))
            die(&error);
    }
    if (optind != count - 1)
        die_saying(STATUS_BAD_INPUT, "%s", usage);
    request.path = arguments[optind];
    return request;
}

static void time_frames(struct witness *witness, uint32_t frames)
{
    double best = INFINITY;
    while (frames--) {
        double start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
        witness_run(witness);
        best = fmin(best, clock_read(CLOCK_PROCESS_CPUTIME_ID) - start);
    }
    printf("%.3f ms of CPU time per frame\n", 1e3 * best);
}

static struct image take_picture(struct witness *witness)
{
    const struct scene_buffer *buffer = witness->scene->picture;
    if (!buffer)
        die_saying(STATUS_BAD_INPUT, "the scene draws no picture");
    const struct job_output output = {
        .bytes = {mirror_as_bytes(witness, buffer), buffer_size(buffer)},
        .width = buffer->width,
        .height = buffer->height,
        .type = buffer->type};
    return job_output_image(witness->arena, &output);
}

static void save(const struct image *image, const char *path)
{
    struct error error;
    if (path && !image_write(image, path, &error))
        die(&error);
}

static bool gcnsim_matches(struct arena *arena, const struct request *request,
                           const struct job *job, const struct image *reference)
{
    struct error error;
    struct job_run run = {arena, job, request->options, device_create(&request->settings, &error)};
    if (!run.device || !job_execute(&run, &error))
        die(&error);
    struct image ours = job_output_image(arena, run.result.picture);
    device_destroy(run.device);

    struct image_difference difference = image_compare(reference, &ours, TOLERANCE);
    double percent = 100 - 100.0 * (double)difference.pixels / ours.width / ours.height;
    printf("%s: %.2f%% of pixels are within %d/255 of lavapipe; the worst, %u, %u, is off by %u\n",
           request->path, percent, TOLERANCE, difference.worst_x, difference.worst_y,
           difference.largest);
    struct image shown = image_subtract(arena, reference, &ours, DIFFERENCE_GAIN);
    save(&shown, request->difference);
    return percent >= LEAST_MATCH_PERCENT;
}

static const struct kernel *compile_kernel(void *arena, const struct pipeline *pipeline)
{
    const struct compile_options options = settings_compile_options(&(struct settings){0});
    struct error error;
    const struct program *program = compile_shader(
        arena, &pipeline->stages[STAGE_FRAGMENT].shader->source, &options, NULL, &error);

    if (!program)
        die(&error);
    return program->kernels.items;
}

static const struct scene *scene_of(struct arena *arena, const struct job *job,
                                    const struct job_options *options, struct error *error)
{
    if (job->kind == JOB_SCENE)
        return job->scene;
    if (job->kind != JOB_FRAME) {
        fail(error, STATUS_BAD_INPUT, "%s is not a fragment shader or a scene", job->input.path);
        return NULL;
    }
    struct scene *scene = frame_scene(arena, job, options, error);
    return scene && shadertoy_add_passes(&(struct job_run){arena, job, *options}, scene,
                                         (struct kernel_finder){compile_kernel, arena}, error)
               ? scene
               : NULL;
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct error error;
    struct request request = parse_arguments(&arena, count, arguments);
    const struct job *job =
        job_open(&arena, request.path, &request.options, &request.settings, &error);
    const struct scene *scene = job ? scene_of(&arena, job, &request.options, &error) : NULL;
    if (!scene)
        die(&error);

    struct witness witness = {&arena, scene, &request.options};
    if (!request.device)
        setenv("VK_LOADER_DRIVERS_SELECT", "*lvp*", false);
    setenv("LP_NUM_THREADS", "1", false);
    witness_open(&witness, request.device ? request.device : "llvmpipe");
    witness_run(&witness);
    bool passed = witness.failed_expectations == 0;

    if (request.frames)
        time_frames(&witness, request.frames);

    if (request.output || request.compares) {
        struct image picture = take_picture(&witness);
        save(&picture, request.output);
        passed &= !request.compares || gcnsim_matches(&arena, &request, job, &picture);
    }
    return passed ? STATUS_OK : STATUS_MISMATCH;
}
