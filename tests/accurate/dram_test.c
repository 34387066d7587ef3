/* DRAM against the cards' peak rates and the data sheets' activation limits. */
#include "sim/cache/dram.h"
#include "sim/memory.h"
#include "tests/support/test.h"
#include "util/bits.h"
#include "util/random.h"

enum { LINES = 1 << 16 };

enum pattern { STREAM, SCATTERED, PAGE_APART, ONE_BANK };

/* In percent of the peak. */
static uint32_t rate(const char *chip, enum pattern pattern, bool writes)
{
    struct random random = {1};
    struct target target;
    struct error error;
    struct dram dram;

    REQUIRE(target_parse(chip, &target, &error), "%s", error.message);
    dram_init(&dram, test_arena(), &target);
    for (uint64_t line = 0; line < LINES; line++) {
        const uint64_t addresses[] = {[STREAM] = line * CACHE_LINE_BYTES,
                                      [SCATTERED] = (uint64_t)random_below(&random, 1 << 24) *
                                                    CACHE_LINE_BYTES,
                                      [PAGE_APART] = line * 4096,
                                      [ONE_BANK] = line << 24};
        (writes ? dram_write : dram_read)(&dram, addresses[pattern], 0);
    }
    const double nanoseconds = (double)dram_idle_cycle(&dram) * 1000 / target.mhz;
    return (uint32_t)(100.0 * LINES * CACHE_LINE_BYTES / nanoseconds / target.mem_gbps);
}

TEST(streams_beat_scattered_lines_and_reads_beat_writes)
{
    static const char *const chips[] = {"tahiti", "hawaii", "polaris10", "fiji", "vega10"};

    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        const uint32_t stream = rate(chips[i], STREAM, false);
        const uint32_t scattered = rate(chips[i], SCATTERED, false);
        CHECK(stream >= 70 && stream < 100, "%s streams at %u%%", chips[i], stream);
        CHECK(scattered < stream * 0.55 && scattered > 20, "%s: %u%%", chips[i], scattered);
        CHECK(rate(chips[i], STREAM, true) < stream, "%s writes as fast as it reads", chips[i]);
    }
}

TEST(a_stride_of_4_kib_keeps_to_two_of_tahitis_channels_but_spreads_on_later_chips)
{
    CHECK(rate("tahiti", PAGE_APART, false) <= 100 * 2 / 12, "it spreads");
    CHECK(rate("hawaii", PAGE_APART, false) > rate("hawaii", SCATTERED, false) * 0.8, "it camps");
    CHECK(rate("vega10", PAGE_APART, false) > rate("vega10", SCATTERED, false) * 0.8, "it camps");
}

/* A line in each row cycle of 40 ns is 1.6 GB/s, or 1% of Pitcairn's 154. */
TEST(rows_of_one_bank_take_turns)
{
    CHECK_EQUAL(rate("pitcairn", ONE_BANK, false), 1);
}
