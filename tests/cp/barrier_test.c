/* The barrier checker, with the packets that Mesa's si_emit_cache_flush sends. */
#include "tests/cp/stream.h"

#define DISPATCH(b, code)                                                           \
    SET_SH(0xb830, (uint32_t)((code) >> 8), (uint32_t)((code) >> 40)),              \
        SET_SH(0xb848, 0x2c00c3, 2 << 1), SET_SH(0xb900, PM4_ADDRESS((b).address)), \
        SET_SH(0xb81c, 1, 1, 1), PKT3(0x15, 1, 1, 1, 1)
#define EVENT(type) PKT3(0x46, (type) | 4 << 8)
#define ACQUIRE(actions) PKT3(0x58, actions, UINT32_MAX, 0xff, 0, 0, 10)
#define NOTHING PKT3(0x10, 0)

enum { CS_PARTIAL_FLUSH = 7, PS_PARTIAL_FLUSH = 16, BOTTOM_OF_PIPE = 40, WRITE_BACK_L2 = 1 << 18 };

#define STORE "flat_store_dword v[2:3], v1"
#define ATOMIC "flat_atomic_add v[2:3], v1"
#define LOAD "flat_load_dword v1, v[2:3]"

static uint64_t load_kernel(const struct bench *b, const char *access)
{
    return rig_load(b->rig, arena_printf(test_arena(),
                                         "v_mov_b32 v1, 1; v_mov_b32 v2, s0; v_mov_b32 v3, s1;"
                                         "%s; s_endpgm",
                                         access));
}

#define EXPECT_PAIR(first, second, clue, ...)                                             \
    do {                                                                                  \
        struct bench b = bench_create("fiji", RIG_ACCURATE);                              \
        const uint64_t writer = load_kernel(&b, first), reader = load_kernel(&b, second); \
        RUN(&b, DISPATCH(b, writer), __VA_ARGS__, DISPATCH(b, reader));                   \
        bench_expect_barrier_finding(&b, clue);                                           \
    } while (0)

TEST(a_dispatch_needs_a_wait_for_its_own_stage)
{
    EXPECT_PAIR(STORE, LOAD, "wrote in dispatch 1, without a wait", NOTHING);
    EXPECT_PAIR(STORE, "s_load_dword s2, s[0:1], 0", "CS_PARTIAL_FLUSH", NOTHING);
    EXPECT_PAIR(STORE, LOAD, "CS_PARTIAL_FLUSH", EVENT(PS_PARTIAL_FLUSH), ACQUIRE(3 << 22));
    EXPECT_PAIR(STORE, LOAD, NULL, EVENT(CS_PARTIAL_FLUSH));
}

TEST(only_the_bytes_that_were_written_count)
{
    EXPECT_PAIR("flat_store_byte v[2:3], v1", "v_or_b32 v2, 1, v2; flat_load_ubyte v1, v[2:3]",
                NULL, NOTHING);
    EXPECT_PAIR(STORE, "v_or_b32 v2, 4, v2;" STORE "; v_mov_b32 v2, s0;" LOAD, "a wait", NOTHING);
    EXPECT_PAIR(STORE, LOAD, NULL, WRITE_DWORDS(b.address, 5));
}

TEST(atomics_may_follow_atomics)
{
    EXPECT_PAIR(ATOMIC, ATOMIC, NULL, NOTHING);
    EXPECT_PAIR(STORE, ATOMIC, "a wait", NOTHING);
    EXPECT_PAIR(ATOMIC, LOAD, "a wait", NOTHING);
}

#define SIGNAL(address)                                      \
    PKT3(0x47, BOTTOM_OF_PIPE | 5 << 8, (uint32_t)(address), \
         (uint32_t)((address) >> 32) | 1 << 29, 9, 0)
#define AWAIT(address, value) PKT3(0x3c, 3 | 1 << 4, PM4_ADDRESS(address), value, UINT32_MAX, 4)

TEST(an_event_orders_nothing_until_it_is_awaited)
{
    EXPECT_PAIR(STORE, LOAD, "a wait", SIGNAL(b.address + 256));
    EXPECT_PAIR(STORE, LOAD, "a wait", SIGNAL(b.address + 256), AWAIT(b.address + 512, 0));
    EXPECT_PAIR(STORE, LOAD, NULL, SIGNAL(b.address + 256), AWAIT(b.address + 256, 9));
}

static void expect_indirect(const char *chip, uint32_t event, uint32_t actions, const char *clue)
{
    struct bench b = bench_create(chip, RIG_ACCURATE);
    const uint64_t writer = load_kernel(&b, STORE);

    RUN(&b, DISPATCH(b, writer), EVENT(event), ACQUIRE(actions),
        PKT3(0x11, 1, PM4_ADDRESS(b.address)), PKT3(0x16, 0, 1));
    bench_expect_barrier_finding(&b, clue);
}

TEST(indirect_arguments_bypass_l2_before_gfx9)
{
    expect_indirect("fiji", CS_PARTIAL_FLUSH, 0, "a write-back of L2");
    expect_indirect("fiji", CS_PARTIAL_FLUSH, WRITE_BACK_L2, NULL);
    expect_indirect("vega10", CS_PARTIAL_FLUSH, 0, NULL);
    expect_indirect("vega10", PS_PARTIAL_FLUSH, WRITE_BACK_L2, "a wait");
}

TEST(an_earlier_submission_is_complete)
{
    struct bench b = bench_create("fiji", RIG_ACCURATE);
    const uint64_t writer = load_kernel(&b, STORE), reader = load_kernel(&b, LOAD);

    b.rig->gpu->place = (struct launch_place){1};
    RUN(&b, DISPATCH(b, writer));
    b.rig->gpu->place = (struct launch_place){2, 1};
    RUN(&b, DISPATCH(b, reader));
    bench_expect_barrier_finding(&b, NULL);
}
