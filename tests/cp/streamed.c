#include "tests/cp/streamed.h"

#include "sim/check/check.h"
#include "util/random.h"

const struct machine machines[4] = {
    {"hawaii", RIG_ACCURATE}, {"fiji", RIG_FAST}, {"vega20", RIG_ACCURATE}, {"vega20", RIG_FAST}};

bool is_merged(const struct bench *bench)
{
    return bench->rig->gpu->options.target.gfx == GFX9;
}

static struct buffer_descriptor plain_buffer(uint64_t address, uint32_t bytes)
{
    return (struct buffer_descriptor){address, .num_records = bytes,
                                      .format = {DFMT_32, NFMT_FLOAT}};
}

/* What follows it is mapped too, as it mostly is on a card. */
struct buffer_descriptor new_ring(struct bench *bench, uint32_t bytes)
{
    uint64_t address;

    rig_memory(bench->rig, 2 * (uint64_t)bytes, &address);
    return plain_buffer(address, bytes);
}

void set_code(struct bench *bench, uint32_t stage, const char *source)
{
    const uint64_t code = rig_load(bench->rig, arena_printf(test_arena(), "%s; s_endpgm", source));

    RUN(bench, SET_SH(stage, (uint32_t)(code >> 8), (uint32_t)(code >> 40)));
}

void set_buffer(struct bench *bench, uint32_t stage, uint32_t sgpr, struct buffer_descriptor buffer)
{
    uint32_t words[BUFFER_DESCRIPTOR_DWORDS];

    buffer_descriptor_pack(bench->rig->gpu->options.target.gfx, &buffer, words);
    RUN(bench, SET_SH(stage + 0x10 + 4 * sgpr, words[0], words[1], words[2], words[3]));
}

struct bench open_bench(const char *chip, enum rig_engine engine, uint32_t topology)
{
    struct bench bench = bench_create(chip, engine);

    RUN(&bench, SET_CONTEXT(0x28810, 1 << 22), SET_CONTEXT(0x28238, 0),
        SET_UCONFIG(0x30908, topology), SET_CONTEXT(0x28b94, 1, 1),
        SET_CONTEXT(0x28ad0, BUFFER_DWORDS, 1), PKT3(0x46, 25),
        SET_SH(PGM_VS + 8, RSRC1 | VGPR_COMP_CNT, USER_SGPRS | SO_EN | SO_BASE0_EN));
    set_code(&bench, PGM_VS, STREAM_OUT);
    set_buffer(&bench, PGM_VS, 0, plain_buffer(bench.address, 4 * BUFFER_DWORDS));
    return bench;
}

void close_bench(struct bench *bench, const char *kind, const char *message)
{
    const struct gpu *gpu = bench->rig->gpu;

    CHECK(gpu_finding_count(gpu) == (kind != NULL), "%u findings: %s", gpu_finding_count(gpu),
          gpu_finding_count(gpu) ? gpu_finding(gpu, 0)->message : kind);
    if (kind && gpu_finding_count(gpu)) {
        CHECK_STRING(finding_info(gpu_finding(gpu, 0)->kind)->name, kind);
        CHECK_CONTAINS(arena_printf(test_arena(), "%s: %s",
                                    hardware_stage_name(gpu_finding(gpu, 0)->stage),
                                    gpu_finding(gpu, 0)->message),
                       message);
    }
    bench_destroy(bench);
}

uint32_t filled_dwords(struct bench *bench)
{
    RUN(bench, PKT3(0x34, 1 | 3 << 1, PM4_ADDRESS(bench->address + 4 * FILLED), 0, 0));
    return bench->data[FILLED];
}

const char *streamed(struct bench *bench)
{
    const char *text = "";

    for (uint32_t n = 0, count = filled_dwords(bench); n < count; n++)
        text = arena_printf(test_arena(), "%s%s%x", text, n ? " " : "", bench->data[n]);
    return text;
}

void draw_with_random_registers(struct bench *bench, const uint32_t *addresses, uint32_t count)
{
    enum { TRIALS = 30 };
    struct random random = {count};
    uint32_t refused = 0;

    for (uint32_t n = 0; n < TRIALS * count; n++) {
        const uint32_t address = addresses[n % count];
        const uint32_t change = (uint32_t)random_next(&random) >> random_below(&random, 32);
        RUN(bench, PKT3(0x40, 5 << 8, address / 4, 0, PM4_ADDRESS(bench->address + 4 * FILLED)));
        const uint32_t original = bench->data[FILLED];

        bench->rig->error = (struct error){0};
        if (bench_run(bench, WORDS(SET_CONTEXT(address, original ^ change), DRAW(200))) !=
            RING_IDLE) {
            CHECK(*bench->rig->error.message, "no reason for 0x%x at 0x%x", change, address);
            refused++;
        }
        RUN(bench, SET_CONTEXT(address, original));
    }
    CHECK(refused && refused < TRIALS * count, "%u draws were refused", refused);
    bench_destroy(bench);
}
