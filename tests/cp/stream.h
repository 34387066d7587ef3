/* Command streams as bare words. Their numbers are those of AMD's guides and Mesa's sid.h, and do
 * not come from our own tables. */
#ifndef TESTS_CP_STREAM_H
#define TESTS_CP_STREAM_H

#include "isa/pm4/packets.h"
#include "sim/cp/ring.h"
#include "tests/sim/rig.h"

#define WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define COUNT_WORDS(...) (uint32_t)(sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

#define PKT3(opcode, ...) \
    (3U << 30 | (COUNT_WORDS(__VA_ARGS__) - 1) << 16 | (opcode) << 8), __VA_ARGS__
#define PREDICATED(...) 1 | __VA_ARGS__
#define SET_SH(address, ...) PKT3(0x76, ((address) - 0xb000) / 4, __VA_ARGS__)
#define SET_CONTEXT(address, ...) PKT3(0x69, ((address) - 0x28000) / 4, __VA_ARGS__)
#define WRITE_DWORDS(address, ...) PKT3(0x37, 5 << 8, PM4_ADDRESS(address), __VA_ARGS__)

struct bench {
    struct rig *rig;
    struct ring *ring;
    uint64_t address; /* of `data` */
    uint32_t *data;
};

enum { BENCH_DWORDS = 4096 };

struct bench bench_create(const char *chip, enum rig_engine engine);
void bench_destroy(struct bench *bench);
/* Ends the bench. `clue` is NULL if there must be no finding. */
void bench_expect_barrier_finding(struct bench *bench, const char *clue);

/* Puts the words in the GPU's memory, and returns their address. */
uint64_t bench_upload(struct bench *bench, const uint32_t *words, uint32_t count);
enum ring_state bench_run(struct bench *bench, const uint32_t *words, uint32_t count);

#define RUN(bench, ...) \
    CHECK(bench_run(bench, WORDS(__VA_ARGS__)) == RING_IDLE, "%s", (bench)->rig->error.message)

void bench_expect_fault(struct bench *bench, enum status status, const char *cause,
                        const uint32_t *words, uint32_t count);

#endif
