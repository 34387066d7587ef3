/* Caches from one launch to the next. */
#include "tests/accurate/support.h"

static const char vector_load[] = "buffer_load_dword v1, off, s[4:7], 0; s_waitcnt 0";
static const char scalar_load[] = "s_load_dword s8, s[0:1], 0; s_waitcnt 0; v_mov_b32 v1, s8";

/* Each writes 7 over a 0, by way of the other's cache. */
static const char vector_store[] = "v_mov_b32 v1, 7; buffer_store_dword v1, off, s[4:7], 0";
static const char scalar_store[] = "s_mov_b32 s8, 7; s_store_dword s8, s[0:1], 0 glc";

static struct rig *create(struct memory_type type)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);

    rig->keeps_caches = true;
    bind_buffer(rig, 0, GPU_PAGE_BYTES, type);
    return rig;
}

static uint64_t buffer_of(const struct rig *rig)
{
    return (uint64_t)rig->sgpr[1] << 32 | rig->sgpr[0];
}

/* `writer` is NULL where the load should see the 7. */
static void expect_load(struct rig *rig, const char *load, const char *writer)
{
    rig_run(rig, "%s", load);
    const struct finding *finding = finding_of(rig, FINDING_STALE_READ);

    CHECK_EQUAL(rig->vgpr[1][0], writer ? 0 : 7);
    CHECK(!finding == !writer, "%s", finding ? finding->message : "no finding");
    if (finding && writer)
        CHECK_CONTAINS(finding->message, writer);
    rig_destroy(rig);
}

TEST(only_the_right_action_shows_one_launch_what_another_wrote)
{
    static const struct {
        const char *load, *store;
        uint32_t actions;
        uint8_t mtype;
        const char *writer;
    } cases[] = {
        {vector_load, scalar_store, 0, 0, "s_store_dword at PC 0x4, 1 launch earlier"},
        {vector_load, scalar_store, CACHES_FLUSH_ALL & ~CACHES_INVALIDATE_L1, 0, "s_store_dword"},
        {vector_load, scalar_store, CACHES_INVALIDATE_L1},
        {vector_load, scalar_store, CACHES_INVALIDATE_L1_VOLATILE, 0, "s_store_dword"},
        {vector_load, scalar_store, CACHES_INVALIDATE_L1_VOLATILE, 1},
        {vector_load, "s_mov_b32 s8, 7; s_store_dword s8, s[0:1], 0", CACHES_WRITE_BACK_SCALAR, 0,
         "a scalar cache wrote back"},
        {scalar_load, vector_store, CACHES_FLUSH_ALL & ~CACHES_INVALIDATE_SCALAR, 0,
         "buffer_store"},
        {scalar_load, vector_store, CACHES_WRITE_BACK_SCALAR, 0, "buffer_store"},
        {scalar_load, vector_store, CACHES_INVALIDATE_SCALAR},
        {scalar_load, "v_mov_b32 v1, 7; buffer_atomic_swap v1, off, s[4:7], 0", 0, 0,
         "buffer_atomic_swap"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rig *rig = create((struct memory_type){cases[i].mtype});
        rig_run(rig, "%s", cases[i].load);
        rig_run(rig, "%s", cases[i].store);
        gpu_cache_action(rig->gpu, cases[i].actions);
        expect_load(rig, cases[i].load, cases[i].writer);
    }
}

TEST(a_write_by_the_command_processor_leaves_stale_lines)
{
    const uint32_t seven = 7;

    for (uint32_t invalidates = 0; invalidates < 2; invalidates++) {
        struct rig *rig = create((struct memory_type){0});
        rig_run(rig, "%s", vector_load);
        CU_ASSERT_TRUE(gpu_write(rig->gpu, buffer_of(rig), &seven, sizeof seven));
        gpu_cache_action(rig->gpu, invalidates ? CACHES_INVALIDATE_L1 : 0);
        expect_load(rig, vector_load, invalidates ? NULL : "the command processor");
    }
}

/* The other lanes miss, and at some of these strides they all fall in the first lane's set. */
TEST(a_stale_line_is_read_before_the_same_load_evicts_it)
{
    const uint32_t seven = 7;

    for (uint32_t stride = 4096; stride <= 4096 + 128; stride += 64) {
        struct rig *rig = rig_create("fiji", RIG_ACCURATE);
        rig->keeps_caches = true;
        bind_buffer(rig, 0, WAVE_LANES * stride, (struct memory_type){0});
        rig_run(rig, "%s", vector_load);
        CU_ASSERT_TRUE(gpu_write(rig->gpu, buffer_of(rig), &seven, sizeof seven));
        rig_ramp(rig, 2, 0, stride);
        expect_load(rig, "buffer_load_dword v1, v2, s[4:7], 0 offen; s_waitcnt 0",
                    "the command processor");
    }
}

TEST(stale_and_dirty_lines_go_with_their_mapping)
{
    struct rig *rig = create((struct memory_type){0});
    struct memory *memory = &rig->gpu->memory;
    const uint32_t seven = 7;

    rig_run(rig, "%s; %s; s_store_dword s0, s[0:1], 0", vector_load, scalar_store);
    memory_release(memory, buffer_of(rig));
    CU_ASSERT_TRUE(memory_map(memory, buffer_of(rig), GPU_PAGE_BYTES, "another", &rig->error));
    CU_ASSERT_TRUE(memory_write(memory, buffer_of(rig), &seven, sizeof seven));
    gpu_cache_action(rig->gpu, CACHES_WRITE_BACK_SCALAR);
    expect_load(rig, vector_load, NULL);
}

TEST(code_that_an_earlier_launch_rewrote_needs_the_instruction_caches_invalidated)
{
    for (uint32_t invalidates = 0; invalidates < 2; invalidates++) {
        struct rig *rig = create((struct memory_type){0});
        const uint32_t nop_and_end[] = {0xbf800000, 0xbf810000};

        memory_write(&rig->gpu->memory, buffer_of(rig), nop_and_end, sizeof nop_and_end);
        rig_run(rig, "s_setpc_b64 s[0:1]");
        rig_run(rig, "v_mov_b32 v1, 0xbf800001; buffer_store_dword v1, off, s[4:7], 0");
        gpu_cache_action(rig->gpu, invalidates ? CACHES_INVALIDATE_INSTRUCTIONS : 0);
        rig_run(rig, "s_setpc_b64 s[0:1]");
        CHECK_EQUAL(gpu_finding_count(rig->gpu), !invalidates);
        rig_destroy(rig);
    }
}

TEST(l2_keeps_its_lines_and_a_write_back_takes_time)
{
    struct rig *rig = create((struct memory_type){0});
    const struct statistics *statistics = accurate_statistics(rig->gpu);

    rig_ramp(rig, 0, 0, CACHE_LINE_BYTES);
    rig_run(rig, "%s; buffer_store_dword v1, v0, s[4:7], 0 offen", vector_load);
    const uint64_t cycles = statistics->cycles;
    CHECK_EQUAL(statistics->dram_written_bytes, 0);
    gpu_cache_action(rig->gpu, CACHES_WRITE_BACK_L2 | CACHES_INVALIDATE_L1);
    CHECK_EQUAL(statistics->dram_written_bytes, GPU_PAGE_BYTES);
    CHECK(statistics->cycles > cycles, "the write-back was free");

    /* Each run also fetches a line of new code. */
    for (uint64_t lines = 1; lines <= 2; lines++) {
        const uint64_t read = statistics->dram_read_bytes;
        rig_run(rig, "%s", vector_load);
        CHECK_EQUAL(statistics->dram_read_bytes - read, lines * CACHE_LINE_BYTES);
        gpu_cache_action(rig->gpu, CACHES_INVALIDATE_L2 | CACHES_INVALIDATE_L1);
    }
    rig_destroy(rig);
}
