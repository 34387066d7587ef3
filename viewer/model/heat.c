/* A wave's lifetime would mostly tell how many others ran beside it, so the cycles are those of its
 * own instructions. */
#include "viewer/model/heat.h"

#include "sim/engine/accurate/accurate.h"
#include "sim/graphics/lane_pixel.h"

struct cost_count {
    uint64_t cycles, vector_ops;
};

/* Instructions are counted in runs with one EXEC, which seldom changes. */
struct wave_tally {
    uint64_t exec;
    struct cost_count run, total;
    struct cost_count idle[WAVE_LANES];
};

struct heat_gauge {
    struct heat_map *maps;
    struct wave_tally *tallies; /* by wave slot */
    float *vector_ops;          /* by pixel: what its divergence is a share of */
};

struct heat_gauge *heat_gauge_create(struct arena *arena, struct arena *scratch,
                                     struct heat_map maps[HEAT_KIND_COUNT], const struct gpu *gpu,
                                     uint32_t width, uint32_t height)
{
    const size_t count = (size_t)width * height;
    const struct heat_gauge gauge = {maps,
                                     arena_array(scratch, struct wave_tally, gpu_wave_slots(gpu)),
                                     arena_array(scratch, float, count)};

    for (enum heat_kind kind = 0; kind < HEAT_KIND_COUNT; kind++)
        maps[kind] = (struct heat_map){arena_array(arena, float, count),
                                       .image = image_create(arena, width, height)};
    return arena_copy(scratch, &gauge, sizeof gauge);
}

static void add_cost(struct cost_count *sum, struct cost_count more)
{
    sum->cycles += more.cycles;
    sum->vector_ops += more.vector_ops;
}

static void end_run_of_exec(struct wave_tally *tally)
{
    foreach_lane (lane, ~tally->exec)
        add_cost(&tally->idle[lane], tally->run);
    add_cost(&tally->total, tally->run);
    tally->run = (struct cost_count){0};
}

void heat_start_wave(struct heat_gauge *gauge, const struct wave *wave)
{
    gauge->tallies[wave->slot] = (struct wave_tally){.exec = wave_exec(wave)};
}

void heat_count_op(struct heat_gauge *gauge, const struct wave *wave, const struct op *op)
{
    struct wave_tally *tally = &gauge->tallies[wave->slot];

    if (tally->exec != wave_exec(wave)) {
        end_run_of_exec(tally);
        tally->exec = wave_exec(wave);
    }
    add_cost(&tally->run,
             (struct cost_count){inst_issue_cycles(wave_target(wave), &op->inst),
                                 format_is_valu(opcode_info(op->inst.opcode)->format)});
}

void heat_end_wave(struct heat_gauge *gauge, const struct wave_event *event)
{
    struct wave_tally *tally = &gauge->tallies[event->wave->slot];
    const struct heat_map *maps = gauge->maps;

    end_run_of_exec(tally);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        struct lane_pixel pixel;
        if (!draw_lane_pixel(event->wave, lane, &pixel) || pixel.helper ||
            pixel.x >= maps->image.width || pixel.y >= maps->image.height)
            continue;
        const size_t index = (size_t)pixel.y * maps->image.width + pixel.x;
        maps[HEAT_CYCLES].values[index] += (float)(tally->total.cycles - tally->idle[lane].cycles);
        maps[HEAT_MISSES].values[index] += (float)event->l1_misses;
        maps[HEAT_DIVERGENCE].values[index] += (float)tally->idle[lane].vector_ops;
        gauge->vector_ops[index] += (float)tally->total.vector_ops;
    }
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

void heat_finish(struct heat_gauge *gauge)
{
    const struct heat_map *divergence = &gauge->maps[HEAT_DIVERGENCE];

    for (size_t i = 0; i < (size_t)divergence->image.width * divergence->image.height; i++)
        divergence->values[i] *= 100 / MAX(gauge->vector_ops[i], 1);
    for (enum heat_kind kind = 0; kind < HEAT_KIND_COUNT; kind++)
        paint_map(&gauge->maps[kind]);
}
