#include "tests/cp/stream.h"

#include "sim/check/check.h"

struct bench bench_create(const char *chip, enum rig_engine engine)
{
    const struct gpu_options options = {
        .fast = engine == RIG_FAST, .threads = 2, .step_limit = 10000};
    struct bench bench = {rig_create_with(chip, options)};

    bench.ring = ring_create(bench.rig->gpu, RING_GRAPHICS);
    bench.data = rig_memory(bench.rig, BENCH_DWORDS * sizeof *bench.data, &bench.address);
    return bench;
}

void bench_destroy(struct bench *bench)
{
    ring_destroy(bench->ring);
    rig_destroy(bench->rig);
}

uint64_t bench_upload(struct bench *bench, const uint32_t *words, uint32_t count)
{
    return memory_upload(&bench->rig->gpu->memory, words, count * sizeof *words, "commands",
                         &bench->rig->error);
}

enum ring_state bench_run(struct bench *bench, const uint32_t *words, uint32_t count)
{
    ring_start(bench->ring, bench_upload(bench, words, count), count);
    return ring_run(bench->ring, &bench->rig->error);
}

void bench_expect_barrier_finding(struct bench *bench, const char *clue)
{
    const uint32_t count = gpu_finding_count(bench->rig->gpu);

    CHECK(count == (clue != NULL), "%u findings where \"%s\" was wanted", count, clue ? clue : "");
    if (count && clue) {
        CHECK_EQUAL(gpu_finding(bench->rig->gpu, 0)->kind, FINDING_MISSING_BARRIER);
        CHECK_CONTAINS(gpu_finding(bench->rig->gpu, 0)->message, clue);
    }
    bench_destroy(bench);
}

void bench_expect_fault(struct bench *bench, enum status status, const char *cause,
                        const uint32_t *words, uint32_t count)
{
    CHECK(bench_run(bench, words, count) == RING_FAULTED, "no fault for %s", cause);
    CHECK_EQUAL(bench->rig->error.status, status);
    CHECK_CONTAINS(bench->rig->error.message, cause);
}
