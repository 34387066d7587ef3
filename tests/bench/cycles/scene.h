/* A scene that gives a lone shader of any stage about 256 waves of work, on seeded inputs. */
#ifndef TESTS_BENCH_CYCLES_SCENE_H
#define TESTS_BENCH_CYCLES_SCENE_H

#include "driver/job.h"

/* Each integer in a compute shader's uniforms and push constants is `size`, since most of them
 * bound its work. Any failure ends the program. */
struct scene *make_bench_scene(struct arena *arena, const struct input *input,
                               const struct settings *settings, uint32_t size);

#endif
