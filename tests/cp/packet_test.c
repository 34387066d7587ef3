/* Flow of control, moving data, waiting, and what becomes of a stream that is wrong. */
#include "tests/cp/stream.h"

TEST(padding_of_every_kind_is_passed_over)
{
    struct bench b = bench_create("tahiti", RIG_FAST);

    RUN(&b, 0x80000000, 0xffff1000, PKT3(0x10, WRITE_DWORDS(b.address, 1)),
        WRITE_DWORDS(b.address + 4, 2, 3));
    CHECK(b.data[0] == 0 && b.data[1] == 2 && b.data[2] == 3, "%u %u", b.data[0], b.data[1]);
    bench_destroy(&b);
}

TEST(a_called_buffer_returns_and_a_chained_one_does_not)
{
    struct bench b = bench_create("hawaii", RIG_FAST);
    const uint64_t last = bench_upload(&b, WORDS(WRITE_DWORDS(b.address, 1)));
    const uint64_t chains = bench_upload(
        &b, WORDS(PKT3(0x3f, PM4_ADDRESS(last), 5 | 1 << 20), WRITE_DWORDS(b.address + 4, 2)));
    const uint64_t calls = bench_upload(&b, WORDS(PKT3(0x3f, PM4_ADDRESS(last), 5)));

    RUN(&b, PKT3(0x3f, PM4_ADDRESS(chains), 9), WRITE_DWORDS(b.address + 8, 3));
    CHECK(b.data[0] == 1 && b.data[1] == 0 && b.data[2] == 3, "%u %u", b.data[0], b.data[1]);
    bench_expect_fault(&b, STATUS_FAULT, "cannot call another",
                       WORDS(PKT3(0x3f, PM4_ADDRESS(calls), 4)));
    bench_destroy(&b);
}

TEST(a_buffer_that_chains_to_itself_is_a_hang)
{
    struct bench b = bench_create("fiji", RIG_FAST);
    const uint32_t loop[] = {PKT3(0x3f, PM4_ADDRESS(b.address), 4 | 1 << 20)};

    memcpy(b.data, loop, sizeof loop);
    bench_expect_fault(&b, STATUS_FAULT, "hung", loop, COUNT_OF(loop));
    bench_destroy(&b);
}

TEST(predication_and_cond_exec_skip_packets)
{
    struct bench b = bench_create("vega10", RIG_FAST);
    const uint64_t zero = b.address + 64, one = b.address + 72;

    b.data[18] = 1;
    RUN(&b, PKT3(0x20, 3 << 16 | 1 << 8, PM4_ADDRESS(zero)), PREDICATED(WRITE_DWORDS(b.address, 1)),
        WRITE_DWORDS(b.address + 4, 1), PKT3(0x20, 3 << 16, PM4_ADDRESS(zero)),
        PREDICATED(WRITE_DWORDS(b.address + 8, 1)), PKT3(0x22, PM4_ADDRESS(zero), 0, 5),
        WRITE_DWORDS(b.address + 12, 1), PKT3(0x22, PM4_ADDRESS(one), 0, 5),
        WRITE_DWORDS(b.address + 16, 1));
    CHECK(!memcmp(b.data, (uint32_t[]){0, 1, 1, 0, 1}, 20), "the wrong ones were skipped");
    bench_destroy(&b);
}

TEST(data_moves_between_memory_registers_and_gds)
{
    struct bench b = bench_create("fiji", RIG_FAST);
    const uint32_t clear_word = 0x28c8c;

    b.data[0] = 0x1234;
    RUN(&b, PKT3(0x9f, PM4_ADDRESS(b.address), (clear_word - 0x28000) / 4, 1),
        PKT3(0x40, 0 | 5 << 8, clear_word / 4, 0, PM4_ADDRESS(b.address + 4)),
        PKT3(0x40, 5 | 3 << 8 | 1 << 16, 7, 8, 256, 0),
        PKT3(0x40, 3 | 5 << 8 | 1 << 16, 256, 0, PM4_ADDRESS(b.address + 8)));
    CHECK(b.data[1] == 0x1234 && b.data[2] == 7 && b.data[3] == 8, "%x %x", b.data[1], b.data[2]);
    bench_destroy(&b);
}

TEST(dma_fills_and_copies_on_every_generation)
{
    enum { BYTES = 5000 };
    struct bench old = bench_create("tahiti", RIG_FAST), b = bench_create("vega10", RIG_ACCURATE);

    RUN(&old, PKT3(0x41, 0xabcd, 2 << 29, PM4_ADDRESS(old.address), BYTES),
        PKT3(0x41, PM4_ADDRESS(old.address), PM4_ADDRESS(old.address + 8192), BYTES + 4));
    RUN(&b, PKT3(0x50, 2 << 29, 0xabcd, 0, PM4_ADDRESS(b.address), BYTES),
        PKT3(0x50, 3 << 29 | 3 << 20, PM4_ADDRESS(b.address), PM4_ADDRESS(b.address + 8192),
             BYTES + 4),
        PKT3(0x50, 2 << 20, PM4_ADDRESS(b.address), 0, 0, BYTES));
    for (uint32_t n = 0; n < BENCH_DWORDS; n++) {
        CHECK_EQUAL(old.data[n], n % 2048 < BYTES / 4 ? 0xabcd : 0);
        CHECK_EQUAL(b.data[n], old.data[n]);
    }
    bench_destroy(&old);
    bench_destroy(&b);
}

TEST(a_wait_goes_on_once_memory_has_changed)
{
    struct bench b = bench_create("vega10", RIG_FAST);

    CHECK_EQUAL(
        bench_run(&b, WORDS(PKT3(0x49, 40 | 5 << 8, 1 << 29, PM4_ADDRESS(b.address + 4), 9, 0, 0),
                            PKT3(0x3c, 5 | 1 << 4, PM4_ADDRESS(b.address), 3, 0xff, 4),
                            WRITE_DWORDS(b.address + 8, 1))),
        RING_WAITING);
    CHECK(b.data[1] == 9 && b.data[2] == 0, "it did not stop at the wait");
    b.data[0] = 0x102;
    CHECK_EQUAL(ring_run(b.ring, &b.rig->error), RING_WAITING);
    CHECK_CONTAINS(b.rig->error.message, "waits for 0x3");
    b.data[0] = 4;
    CHECK_EQUAL(ring_run(b.ring, &b.rig->error), RING_IDLE);
    CHECK_EQUAL(b.data[2], 1);
    bench_destroy(&b);
}

TEST(timestamps_rise)
{
    struct bench b = bench_create("fiji", RIG_ACCURATE);

    RUN(&b, PKT3(0x40, 9 | 5 << 8 | 1 << 16, 0, 0, PM4_ADDRESS(b.address)),
        PKT3(0x47, 40 | 5 << 8, (uint32_t)b.address + 8, (uint32_t)(b.address >> 32) | 3 << 29, 0,
             0));
    CHECK(b.data[0] && b.data[2] > b.data[0], "%u, then %u", b.data[0], b.data[2]);
    bench_destroy(&b);
}

TEST(what_is_malformed_or_unmodelled_is_named)
{
    struct bench b = bench_create("fiji", RIG_FAST);

    bench_expect_fault(&b, STATUS_FAULT, "header of no packet", WORDS(0x40000000));
    bench_expect_fault(&b, STATUS_FAULT, "WRITE_DATA packet of 6 dwords runs past",
                       WORDS(0xc0043700, 0));
    bench_expect_fault(&b, STATUS_FAULT, "DRAW_INDEX_2 has a body of 2", WORDS(PKT3(0x27, 0, 0)));
    bench_expect_fault(&b, STATUS_FAULT, "write of 4 bytes at 0x40", WORDS(WRITE_DWORDS(64, 1)));
    bench_expect_fault(&b, STATUS_UNSUPPORTED, "opcode 0x81", WORDS(PKT3(0x81, 0, 0)));
    bench_expect_fault(&b, STATUS_UNSUPPORTED, "register 0x28ffc", WORDS(SET_CONTEXT(0x28ffc, 1)));
    bench_expect_fault(&b, STATUS_UNSUPPORTED, "event 51", WORDS(PKT3(0x46, 51)));
    bench_expect_fault(&b, STATUS_UNSUPPORTED, "VGT_PRIMITIVE_TYPE = 7",
                       WORDS(PKT3(0x79, 0x908 / 4, 7), PKT3(0x2d, 3, 2)));
    bench_expect_fault(&b, STATUS_UNSUPPORTED, "PA_SC_WINDOW_OFFSET.WINDOW_Y_OFFSET = 5",
                       WORDS(SET_CONTEXT(0x28200, 5 << 16), PKT3(0x2d, 3, 2)));
    ring_destroy(b.ring);
    b.ring = ring_create(b.rig->gpu, RING_COMPUTE);
    bench_expect_fault(&b, STATUS_FAULT, "cannot draw", WORDS(PKT3(0x2d, 3, 2)));
    bench_destroy(&b);
}

TEST(no_two_registers_share_an_address)
{
    for (enum gfx_level gfx = GFX6; gfx <= GFX9; gfx++) {
        struct register_map *map = arena_new(test_arena(), struct register_map);
        register_map_init(map, gfx);
        for (enum register_id id = REG_NONE + 1; id < REGISTER_COUNT; id++) {
            const uint32_t address = register_address(id, gfx);
            CHECK(!address || register_map_find(map, address) == id, "%s on gfx%d",
                  register_info(register_row(id))->name, 6 + gfx);
        }
    }
}
