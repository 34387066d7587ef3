/* Draws a fragment shader or a scene several times, and prints the CPU seconds and the elapsed
 * seconds of the best frame. Shaders are compiled in a first frame that is not counted.
 * The last frame's picture can be saved. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/job.h"
#include "util/clock.h"
#include "util/number.h"

struct kept_shader {
    uint32_t id;
    struct loaded_shader loaded;
};

struct bench {
    struct arena arena;
    const struct job *job;
    struct job_options options;
    struct device *device;
    struct arena frame_arena; /* holds the last frame */
    const struct job_output *picture;
    ARRAY(struct kept_shader) shaders;
};

static bool load_once(void *context, const struct job_shader *shader, struct loaded_shader *loaded,
                      struct error *error)
{
    struct bench *bench = context;

    array_foreach (kept, &bench->shaders) {
        if (kept->id == shader->id) {
            *loaded = kept->loaded;
            return true;
        }
    }
    if (!job_load_shader(&bench->arena, bench->device, shader, loaded, error))
        return false;
    array_push(&bench->arena, &bench->shaders, (struct kept_shader){shader->id, *loaded});
    return true;
}

static bool draw(struct bench *bench, struct error *error)
{
    arena_free(&bench->frame_arena);
    struct job_run run = {
        &bench->frame_arena, bench->job, bench->options, bench->device, {load_once, bench}};
    bool drawn = job_execute(&run, error);
    bench->picture = run.result.picture;
    return drawn;
}

static bool save_picture(struct bench *bench, const char *path, struct error *error)
{
    if (!bench->picture)
        return fail(error, STATUS_BAD_INPUT, "the scene draws no picture");
    struct image image = job_output_image(&bench->arena, bench->picture);
    return image_write(&image, path, error);
}

static bool time_frames(struct bench *bench, uint32_t frames, struct error *error)
{
    double best_cpu = INFINITY, best_elapsed = INFINITY;

    if (!draw(bench, error))
        return false;
    while (frames--) {
        double cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID), start = clock_seconds();
        if (!draw(bench, error))
            return false;
        best_cpu = fmin(best_cpu, clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu);
        best_elapsed = fmin(best_elapsed, clock_seconds() - start);
    }
    printf("%.6f %.6f\n", best_cpu, best_elapsed);
    return true;
}

static bool run(struct bench *bench, char **arguments, struct error *error)
{
    struct settings settings = {0};
    uint32_t size[2], frames;

    if (!number_parse_extent(arguments[2], 'x', size, COUNT_OF(size), error) ||
        !number_parse_u32(arguments[3], 1, UINT32_MAX, &frames, error) ||
        !settings_read_line(&bench->arena, &settings, arguments[4], error))
        return false;
    bench->options = (struct job_options){.width = size[0], .height = size[1]};
    bench->job = job_open(&bench->arena, arguments[1], &bench->options, &settings, error);
    bench->device = bench->job ? device_create(&settings, error) : NULL;
    if (!bench->device)
        return false;

    bool timed = time_frames(bench, frames, error) &&
                 (!arguments[5] || save_picture(bench, arguments[5], error));
    device_destroy(bench->device);
    return timed;
}

int main(int count, char **arguments)
{
    struct bench bench = {0};
    struct error error = {STATUS_BAD_INPUT,
                          "usage: frame_time FILE WxH FRAMES 'OPTIONS' [OUT.ppm]"};
    bool succeeded = (count == 5 || count == 6) && run(&bench, arguments, &error);

    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&bench.frame_arena);
    arena_free(&bench.arena);
    return succeeded ? EXIT_SUCCESS : (int)error.status;
}
