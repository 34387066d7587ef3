#include "tests/cp/streamed.h"

/* The first convention's order is Vulkan's, and the last's OpenGL's. */
TEST(it_keeps_the_provoking_vertex)
{
    static const struct {
        uint32_t topology, last_provokes;
        const char *wanted;
    } cases[] = {{STRIP, 0, "0 1 2 1 3 2 2 3 4"},
                 {STRIP, 1, "0 1 2 2 1 3 2 3 4"},
                 {FAN, 0, "1 2 0 2 3 0 3 4 0"},
                 {FAN, 1, "0 1 2 0 2 3 0 3 4"},
                 {LINE_STRIP, 0, "0 1 1 2 2 3 3 4"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bench bench = open_bench("fiji", RIG_ACCURATE, cases[i].topology);
        RUN(&bench, SET_CONTEXT(0x28814, cases[i].last_provokes << 19), DRAW(5));
        CHECK_STRING(streamed(&bench), cases[i].wanted);
        close_bench(&bench, NULL, NULL);
    }
}

TEST(it_stops_at_the_last_whole_primitive)
{
    for (uint32_t overflows = 0; overflows < 2; overflows++) {
        struct bench bench = open_bench("vega10", RIG_FAST, STRIP);
        RUN(&bench, SET_CONTEXT(0x28ad0, 102 - overflows), PKT3(0x34, 0, 0, 0, 3, 0),
            SAMPLE(&bench, 32, QUERY), DRAW(35), SAMPLE(&bench, 32, QUERY + 4),
            PKT3(0x20, 2 << 16 | 1 << 8, PM4_ADDRESS(bench.address + 4 * QUERY)),
            PREDICATED(WRITE_DWORDS(bench.address, 7)));
        CHECK_EQUAL(filled_dwords(&bench), overflows ? 99 : 102);
        CHECK_EQUAL(bench.data[101], overflows ? 0 : 34);
        CHECK_EQUAL(bench.data[QUERY + 4], 33);
        CHECK_EQUAL(bench.data[QUERY + 6], 33 - overflows);
        CHECK_EQUAL(bench.data[QUERY + 7], 1u << 31);
        CHECK_EQUAL(bench.data[0], overflows ? 0 : 7);
        close_bench(&bench, NULL, NULL);
    }
}

TEST(its_counts_stop_with_the_pipeline_statistics)
{
    struct bench bench = open_bench("fiji", RIG_FAST, POINTS);

    RUN(&bench, DRAW(2), PKT3(0x46, 26), DRAW(3), SAMPLE(&bench, 32, QUERY));
    CHECK_STRING(streamed(&bench), "0 1 0 1 2");
    CHECK_EQUAL(bench.data[QUERY], 2);
    CHECK_EQUAL(bench.data[QUERY + 2], 2);
    close_bench(&bench, NULL, NULL);
}

TEST(a_filled_size_resumes_a_buffer_and_counts_a_draw)
{
    const uint32_t in_bytes = 1 << 7;
    struct bench bench = open_bench("fiji", RIG_FAST, POINTS);
    const uint64_t filled = bench.address + 4 * FILLED;

    RUN(&bench, DRAW(4), PKT3(0x34, in_bytes | 1, PM4_ADDRESS(filled), 0, 0));
    CHECK_EQUAL(bench.data[FILLED], 16);
    RUN(&bench, PKT3(0x34, in_bytes | 2 << 1, 0, 0, PM4_ADDRESS(filled)),
        SET_CONTEXT(0x28b28, 4, bench.data[FILLED], 4), PKT3(0x2d, 0, 2 | 1 << 6), PKT3(0x46, 31),
        PKT3(0x3c, 3, 0x300fc / 4, 0, 1, 1, 4));
    CHECK_STRING(streamed(&bench), "0 1 2 3 0 1 2");
    RUN(&bench, SET_CONTEXT(0x28adc, 2), DRAW(2));
    CHECK_STRING(streamed(&bench), "0 1 0 1");
    close_bench(&bench, NULL, NULL);
}
