/* Runs a shader twice with the same inputs: with our compiler and driver, and through Vulkan, which
 * under `gcnsim exec` is RADV. compare.py runs it, and reads its two lines: the stage and our
 * cycles; and the share of results that differ, with the number of images that were read back. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/entry_point.h"
#include "sim/engine/accurate/observer.h"
#include "tests/bench/cycles/scene.h"
#include "tests/witness/lavapipe/witness.h"
#include "tools/record/profile.h"
#include "util/half.h"
#include "util/number.h"

enum { PIXEL_TOLERANCE = 2 };

/* Of the last launch of a stage. */
struct span {
    enum hardware_stage stage;
    uint64_t start, end;
};

static void note_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct span *span = context;

    if (workload->shader->stage == span->stage)
        span->start = cycle;
}

static void note_end(void *context, const struct workload *workload, uint64_t cycle)
{
    struct span *span = context;

    if (workload->shader->stage == span->stage)
        span->end = cycle;
}

static bool floats_agree(float x, float y)
{
    const float tolerance = 0.01F;

    return fabsf(x - y) <= tolerance * fmaxf(fabsf(x), 1) || (!isfinite(x) && !isfinite(y));
}

/* As the bytes of a pixel, or else as a float or two halves: a buffer's type is not always known.
 */
static bool words_agree(uint32_t x, uint32_t y, bool is_pixel)
{
    bool agree = true;

    for (uint32_t shift = 0; shift < 32; shift += is_pixel ? 8 : 16) {
        agree &= is_pixel ? abs((uint8_t)(x >> shift) - (uint8_t)(y >> shift)) <= PIXEL_TOLERANCE
                          : floats_agree(half_to_float((uint16_t)(x >> shift)),
                                         half_to_float((uint16_t)(y >> shift)));
    }
    return agree || (!is_pixel && isnormal(f32_from_bits(x)) &&
                     floats_agree(f32_from_bits(x), f32_from_bits(y)));
}

/* The outputs are the scene's named buffers, in their order. Prints the worst one's share. */
static void compare_results(struct witness *witness, const struct job_result *result,
                            enum stage stage)
{
    const struct job_output *output = result->outputs.items;
    uint32_t images = 0;
    double worst = 0;

    array_foreach (buffer, &witness->scene->buffers) {
        if (!(*buffer)->name || !witness->mirrors[(*buffer)->index].buffer)
            continue;
        const uint32_t *ours = (const uint32_t *)output->bytes.data;
        const uint32_t *theirs = (const uint32_t *)mirror_as_bytes(witness, *buffer);
        const uint64_t words = (output++)->bytes.size / sizeof *ours;
        const bool is_picture = stage == STAGE_FRAGMENT && *buffer == witness->scene->picture;
        uint64_t different = 0;
        for (uint64_t i = 0; i < words; i++)
            different += ours[i] != theirs[i] && !words_agree(ours[i], theirs[i], is_picture);
        worst = fmax(worst, (double)different / (double)MAX(words, 1));
        images += (*buffer)->width > 0;
    }
    printf("%f %u\n", worst, images);
}

int main(int count, char **arguments)
{
    struct arena arena = {0};
    struct span span = {0};
    const struct observer observer = {&span, .launch_start = note_start, .launch_end = note_end};
    struct settings settings = {
        .gpu = {.no_checkers = true, .observer = &observer, .profile = count == 6}};
    struct job job = {JOB_SCENE};
    struct error error;
    uint64_t size;

    if (count != 5 && (count != 6 || strcmp(arguments[5], "--profile") != 0))
        die_saying(STATUS_BAD_INPUT, "usage: cycles_bench FILE CHIP MAX-STEPS SIZE [--profile]");
    if (!settings_set(&settings, "gpu", arguments[2], &error) ||
        !settings_set(&settings, "max-steps", arguments[3], &error) ||
        !number_parse_bits(arguments[4], 32, &size, &error) ||
        !input_read(&arena, arguments[1], &settings, &job.input, &error))
        die(&error);
    if (job.input.kind != INPUT_SOURCE)
        die_saying(STATUS_BAD_INPUT, "%s is no shader", arguments[1]);
    if (!entry_point_choose(&arena, &job.input.source, NULL, &error))
        die(&error);
    span.stage = hardware_stage_for(job.input.source.stage);
    job.scene = make_bench_scene(&arena, &job.input, &settings, (uint32_t)size);

    struct job_run run = {&arena, &job, .device = device_create(&settings, &error)};
    struct text profile = {.arena = &arena};
    if (!run.device || !job_execute(&run, &error))
        die(&error);
    profile_print(run.device->gpu, run.device, &profile);
    fputs(text_string(&profile), stderr);
    printf("%s %" PRIu64 "\n", hardware_stage_name(span.stage), span.end - span.start);

    struct witness witness = {&arena, job.scene, &run.options};
    witness_open(&witness, "RADV");
    witness_run(&witness);
    compare_results(&witness, &run.result, job.input.source.stage);
    return STATUS_OK;
}
