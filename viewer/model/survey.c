/* Watches the accurate engine, and charges each wave's costs to the pixels that it shades. */
#include "viewer/model/survey.h"

#include "sim/engine/accurate/accurate.h"
#include "sim/graphics/lane_pixel.h"
#include "tools/report.h"

/* Vector instructions are counted in runs with one EXEC, which seldom changes. */
struct wave_tally {
    uint64_t exec, run_length, total;
    uint64_t idle[WAVE_LANES];
};

struct surveyor {
    struct version_run *run;
    struct survey *survey;
    struct survey_progress progress;
    struct wave_tally *tallies; /* by wave slot */
    float *instructions;        /* by pixel: what its divergence is a share of */
};

static void end_run_of_exec(struct wave_tally *tally)
{
    foreach_lane (lane, ~tally->exec)
        tally->idle[lane] += tally->run_length;
    tally->total += tally->run_length;
    tally->run_length = 0;
}

static void wave_start(void *context, const struct wave_event *event)
{
    struct surveyor *surveyor = context;

    if (!surveyor->tallies)
        surveyor->tallies = arena_array(&surveyor->run->arena, struct wave_tally,
                                        gpu_wave_slots(event->wave->group->gpu));
    surveyor->tallies[event->wave->slot] = (struct wave_tally){.exec = wave_exec(event->wave)};
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    const struct surveyor *surveyor = context;
    struct wave_tally *tally = &surveyor->tallies[event->wave->slot];

    if (!format_is_valu(opcode_info(op->inst.opcode)->format))
        return;
    if (tally->exec != wave_exec(event->wave)) {
        end_run_of_exec(tally);
        tally->exec = wave_exec(event->wave);
    }
    tally->run_length++;
}

static void wave_end(void *context, const struct wave_event *event)
{
    const struct surveyor *surveyor = context;
    const struct version *version = surveyor->run->version;
    const struct version_shader *shader =
        version_shader_at(version, event->wave->group->shader->entry);
    struct wave_tally *tally = &surveyor->tallies[event->wave->slot];
    const struct heat_map *maps = surveyor->survey->maps;

    end_run_of_exec(tally);
    for (uint32_t lane = 0; shader && shader->covers_picture && lane < WAVE_LANES; lane++) {
        struct lane_pixel pixel;
        if (!draw_lane_pixel(event->wave, lane, &pixel) || pixel.helper ||
            pixel.x >= version->width || pixel.y >= version->height)
            continue;
        const size_t index = (size_t)pixel.y * version->width + pixel.x;
        maps[HEAT_CYCLES].values[index] += (float)(event->cycle - event->start_cycle);
        maps[HEAT_MISSES].values[index] += (float)event->l1_misses;
        maps[HEAT_DIVERGENCE].values[index] += (float)tally->idle[lane];
        surveyor->instructions[index] += (float)tally->total;
    }
}

static void note_progress(void *context, const struct progress *progress)
{
    const struct surveyor *surveyor = context;

    surveyor->progress.report(surveyor->progress.context,
                              (float)progress->streams_started /
                                  (float)MAX(progress->stream_count, 1));
}

uint32_t heat_color(float level)
{
    /* Lightness rises all the way, so the order can be read without telling hues apart. */
    static const uint32_t stops[] = {0x0b0a1e, 0x38126b, 0x86267f, 0xd0466a, 0xf9884f, 0xfcf1a8};
    const uint32_t spans = COUNT_OF(stops) - 1;
    const float place = CLAMP(level, 0, 1) * (float)spans;
    const uint32_t span = MIN((uint32_t)place, spans - 1);
    uint32_t color = 0;

    for (uint32_t low = 0; low < 24; low += 8) {
        const float from = (float)get_bits(stops[span], low + 7, low);
        const float to = (float)get_bits(stops[span + 1], low + 7, low);
        color |= (uint32_t)(from + (to - from) * (place - (float)span)) << low;
    }
    return color;
}

static void paint_map(struct heat_map *map)
{
    const size_t count = (size_t)map->image.width * map->image.height;

    for (size_t i = 0; i < count; i++)
        map->largest = MAX(map->largest, map->values[i]);
    for (size_t i = 0; i < count; i++)
        pixel_set_color(map->image.pixels + i * IMAGE_CHANNELS,
                        heat_color(map->largest > 0 ? map->values[i] / map->largest : 0));
}

static void list_findings(struct arena *arena, const struct version_run *run, struct survey *survey)
{
    const struct gpu *gpu = run->job.device->gpu;

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++) {
        const struct finding finding = finding_copy(arena, gpu_finding(gpu, i));
        const struct version_shader *shader = version_shader_at(run->version, finding.address);
        const struct focus focus = {
            FOCUS_FINDING, .shader = shader ? shader - run->version->shaders.items : 0,
            .lane = MAX(finding.lane, 0), .wave = finding.wave, .pc = finding.pc};
        array_push(arena, &survey->findings, (struct located_finding){finding, focus});
    }
}

bool survey_run(struct arena *arena, struct version_run *run, struct survey_progress progress,
                struct survey *survey, struct error *error)
{
    const uint32_t width = run->version->width, height = run->version->height;
    const size_t count = (size_t)width * height;
    struct surveyor surveyor = {run, survey, progress,
                                .instructions = arena_array(&run->arena, float, count)};
    const struct observer observer = {&surveyor, .wave_start = wave_start, .wave_end = wave_end,
                                      .before_op = before_op, .progress = note_progress};

    *survey = (struct survey){0};
    for (enum heat_kind kind = 0; kind < HEAT_KIND_COUNT && count; kind++)
        survey->maps[kind] = (struct heat_map){arena_array(arena, float, count),
                                               .image = image_create(arena, width, height)};
    run->is_accurate = true;
    run->observer = &observer;
    const bool finished = version_run(run, error);
    run->observer = NULL;
    if (!run->job.device)
        return false;

    for (size_t i = 0; i < count; i++)
        survey->maps[HEAT_DIVERGENCE].values[i] *= 100 / MAX(surveyor.instructions[i], 1);
    for (enum heat_kind kind = 0; kind < HEAT_KIND_COUNT; kind++)
        paint_map(&survey->maps[kind]);
    survey->cycles = accurate_statistics(run->job.device->gpu)->cycles;
    list_findings(arena, run, survey);
    return finished;
}
