/* What passes from one launch to the next: time, and the caches' lines. */
#include "driver/submit.h"
#include "isa/fields.h"
#include "tests/accurate/support.h"

enum { LAUNCHES = 8 };

/* About 5,000 cycles of the vector ALU for each wave. */
static const char spin[] = "s_mov_b32 s20, 300; again: v_rcp_f64 v[2:3], v[2:3];"
                           "s_sub_u32 s20, s20, 4; s_cbranch_scc0 again; s_endpgm";

static struct dispatch_call dispatch_of(struct rig *rig, const char *source, uint32_t waves)
{
    use_few_registers(rig);
    struct dispatch_call call = {rig->shader, {waves * WAVE_LANES, 1, 1}, {WAVE_LANES, 1, 1}};

    call.shader.entry = rig_load(rig, source);
    call.shader.lds_bytes = 0;
    return call;
}

static uint64_t cycles_of(uint32_t launches, uint32_t waves, bool are_ordered)
{
    struct rig *rig = rig_create("fiji,cus=4", RIG_ACCURATE);
    const struct dispatch_call call = dispatch_of(rig, spin, waves);
    struct pm4_stream stream = {test_arena(), GFX8};

    for (uint32_t i = 0; i < launches; i++) {
        emit_dispatch(&stream, &rig->gpu->options.target, &call);
        if (are_ordered)
            emit_barrier(&stream, EVENT_CS_PARTIAL_FLUSH);
    }
    CHECK(submit_stream(rig->submitter, &stream, &rig->error), "%s", rig->error.message);
    const uint64_t cycles = accurate_statistics(rig->gpu)->cycles;
    rig_destroy(rig);
    return cycles;
}

TEST(launches_overlap_unless_a_packet_orders_them)
{
    const uint64_t alone = cycles_of(1, 1, false);

    CHECK(cycles_of(LAUNCHES, 1, false) < 1.2 * alone, "they did not overlap");
    CHECK(cycles_of(LAUNCHES, 1, true) > 0.9 * LAUNCHES * alone, "they overlapped");
}

TEST(launches_that_overlap_take_as_long_as_one_with_all_their_waves)
{
    const double ratio =
        (double)cycles_of(LAUNCHES, 16, false) / cycles_of(1, LAUNCHES * 16, false);

    CHECK(ratio > 0.95 && ratio < 1.05, "%f times as long", ratio);
}

TEST(a_dispatch_finds_l2_and_its_code_as_the_last_one_left_them)
{
    for (uint32_t keeps = 0; keeps < 2; keeps++) {
        struct rig *rig = rig_create("polaris10", RIG_ACCURATE);
        const struct statistics *statistics = accurate_statistics(rig->gpu);
        bind_buffer(rig, 0, 4096, (struct memory_type){0});
        struct dispatch_call call =
            dispatch_of(rig, "buffer_load_dword v1, v0, s[4:7], 0 offen; s_endpgm", 1);
        call.shader.rsrc2 = field_put(8, RSRC2_USER_SGPRS);
        memcpy(call.shader.user_sgprs, rig->sgpr, 8 * sizeof *rig->sgpr);
        call.keeps_caches = keeps;

        CHECK(submit_dispatch(rig->submitter, &call, &rig->error), "%s", rig->error.message);
        const struct statistics first = *statistics;
        CHECK(submit_dispatch(rig->submitter, &call, &rig->error), "%s", rig->error.message);
        CHECK_EQUAL(statistics->dram_read_bytes, first.dram_read_bytes * (2 - keeps));
        CHECK_EQUAL(statistics->instruction_cache.misses, 2 - keeps);
        CHECK_EQUAL(statistics->l1.misses, 2 * first.l1.misses);
        rig_destroy(rig);
    }
}

static uint64_t cold_cycles(const char *chip)
{
    struct rig *rig = rig_create(chip, RIG_ACCURATE);

    rig_run(rig, "%s", repeated("v_nop", 1024));
    const uint64_t cycles = accurate_statistics(rig->gpu)->cycles;
    rig_destroy(rig);
    return cycles;
}

TEST(polaris_prefetches_cold_code)
{
    CHECK(cold_cycles("polaris10,mhz=1000") < 0.6 * cold_cycles("tonga,mhz=1000"), "it does not");
}
