/* What frame_time does for a fragment shader, but through the C API, and with whichever libgcnsim
 * the dynamic loader finds. */
#include <gcnsim.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/clock.h"
#include "util/image.h"
#include "util/number.h"

static bool time_frames(gcnsim_program *program, const struct image *image, uint32_t frames,
                        gcnsim_error *error)
{
    double best_cpu = INFINITY, best_elapsed = INFINITY;

    for (uint32_t frame = 0; frame <= frames; frame++) {
        double cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID), start = clock_seconds();
        if (!gcnsim_draw(program, image->width, image->height, 0, image->pixels, error))
            return false;
        if (frame > 0) {
            best_cpu = fmin(best_cpu, clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu);
            best_elapsed = fmin(best_elapsed, clock_seconds() - start);
        }
    }
    printf("%.6f %.6f\n", best_cpu, best_elapsed);
    return true;
}

static bool run(struct arena *arena, char **arguments, struct error *error)
{
    uint32_t size[2], frames;
    gcnsim_error api_error;

    if (!number_parse_extent(arguments[2], 'x', size, COUNT_OF(size), error) ||
        !number_parse_u32(arguments[3], 1, UINT32_MAX - 1, &frames, error))
        return false;
    struct image image = image_create(arena, size[0], size[1]);
    gcnsim_gpu *gpu = gcnsim_gpu_create(arguments[4], &api_error);
    gcnsim_program *program = gpu ? gcnsim_program_load(gpu, arguments[1], &api_error) : NULL;
    bool timed = program && time_frames(program, &image, frames, &api_error);

    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
    if (!timed)
        return fail(error, (enum status)api_error.status, "%s", api_error.message);
    return !arguments[5] || image_write(&image, arguments[5], error);
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct error error = {STATUS_BAD_INPUT, "usage: api_time FILE WxH FRAMES 'OPTIONS' [OUT.ppm]"};
    bool succeeded = (count == 5 || count == 6) && run(&arena, arguments, &error);

    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return succeeded ? EXIT_SUCCESS : (int)error.status;
}
