/* Compiled shaders give the same bytes, counts and cycles whether or not they are translated. */
#include <glob.h>

#include "driver/job.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/jit/jit.h"
#include "tests/jit/rounds.h"
#include "tests/support/test.h"
#include "tools/fuzz/fuzz.h"

enum { PROGRAMS_IN_ONE_ROUND = 20, PROGRAMS_PER_ROUND = 500 };

struct outcome {
    struct job_result result;
    struct gpu_counts counts;
    uint64_t cycles;
};

static struct outcome run(struct job_run run, struct settings settings, const char *path,
                          enum jit_use jit)
{
    const bool fast = settings.gpu.fast;
    struct error error;

    settings.gpu.jit = jit;
    run.device = device_create(&settings, &error);
    REQUIRE(run.device && job_execute(&run, &error), "%s", error.message);

    const struct gpu *gpu = run.device->gpu;
    const struct jit_counts counts = jit_counts(gpu->jit);
    const struct outcome outcome = {run.result, gpu->counts,
                                    fast ? 0 : accurate_statistics(gpu)->cycles};
    CHECK(!gpu->jit || (counts.ready && !counts.failed), "%s was not translated", path);
    device_destroy(run.device);
    return outcome;
}

static void compare(const char *path, bool fast)
{
    struct arena arena = {0};
    const struct job_options options = {.width = 96, .height = 54};
    struct settings settings = {.gpu = {.fast = fast, .threads = 1}};
    struct error error;
    const struct job_run job = {&arena, job_open(&arena, path, &options, &settings, &error),
                                options};

    REQUIRE(job.job, "%s", error.message);
    settings.gpu.fast = fast;
    const struct outcome wanted = run(job, settings, path, JIT_NEVER);
    const struct outcome got = run(job, settings, path, JIT_ALWAYS);
    bool same = got.cycles == wanted.cycles && wanted.result.outputs.count &&
                memcmp(&got.counts, &wanted.counts, sizeof got.counts) == 0;

    for (uint32_t i = 0; i < wanted.result.outputs.count; i++) {
        const struct bytes bytes = wanted.result.outputs.items[i].bytes;
        same &= memcmp(got.result.outputs.items[i].bytes.data, bytes.data, bytes.size) == 0;
    }
    CHECK(same, "%s differs in the %s engine", path, fast ? "fast" : "accurate");
    arena_free(&arena);
}

/* In one round, the engines take turns. */
TEST(the_gallery)
{
    glob_t found;

    setenv("GCNSIM_CACHE", "", true);
    REQUIRE(glob("shaders/*.{frag,amber}", GLOB_BRACE, NULL, &found) == 0, "no gallery");
    for (size_t i = 0; i < found.gl_pathc * MIN(test_rounds(), 2); i++)
        compare(found.gl_pathv[i % found.gl_pathc], (i % found.gl_pathc + i / found.gl_pathc) % 2);
    globfree(&found);
}

/* One in eight has the accurate engine. */
TEST(fuzzed_programs)
{
    const uint64_t count =
        test_rounds() == 1 ? PROGRAMS_IN_ONE_ROUND : test_rounds() * PROGRAMS_PER_ROUND;

    setenv("GCNSIM_CACHE", "", true);
    for (uint64_t seed = 1; seed <= count; seed++) {
        struct arena arena = {0};
        const char *name = arena_printf(&arena, "fuzz-%ju.amber", (uintmax_t)seed);

        compare(test_file(name, fuzz_seed_scene(&arena, seed)), seed % 8);
        arena_free(&arena);
    }
}
