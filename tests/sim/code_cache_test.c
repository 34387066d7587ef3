/* Code that is found by its address: jumps between mappings, rewriting, and the cache's bound. */
#include "driver/submit.h"
#include "isa/assembler.h"
#include "isa/fields.h"
#include "sim/check/check.h"
#include "sim/engine/accurate/accurate.h"
#include "tests/sim/rig.h"

#define FOREIGN UINT64_C(0xffff800000200000)

/* gfx8's encoding of s_mov_b32 s20, 7. */
#define MOVE_7 "0xbe940087"

static struct rig *create(enum rig_engine engine)
{
    struct rig *rig = rig_create_with(
        "fiji", (struct gpu_options){.fast = engine == RIG_FAST, .threads = 4, .profile = true});

    REQUIRE(memory_map(&rig->gpu->memory, FOREIGN, 1 << 20, "shaders", &rig->error), "%s",
            rig->error.message);
    rig_set_sgpr64(rig, 0, FOREIGN);
    return rig;
}

static void on_both_engines(void (*test)(struct rig *rig))
{
    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct rig *rig = create(engine);
        test(rig);
        rig_destroy(rig);
    }
}

/* As a host that has its own mapping, and tells the GPU nothing. */
static void put_code(struct rig *rig, uint64_t address, const char *source)
{
    struct bytes words;

    REQUIRE(
        isa_assemble_words(test_arena(), &rig->gpu->options.target, source, &words, &rig->error),
        "%s", rig->error.message);
    memcpy(memory_bytes(&rig->gpu->memory, address, words.size), words.data, words.size);
}

static void launch(struct rig *rig, uint64_t entry, uint32_t groups)
{
    struct dispatch_call dispatch = {rig->shader, {groups * WAVE_LANES, 1, 1}, {WAVE_LANES, 1, 1}};

    dispatch.shader.entry = entry;
    dispatch.shader.rsrc2 = field_put(4, RSRC2_USER_SGPRS);
    memcpy(dispatch.shader.user_sgprs, rig->sgpr, 4 * sizeof *rig->sgpr);
    CHECK(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
}

static void call_from_many_groups(struct rig *rig)
{
    enum { GROUPS = 200 };
    uint64_t address;
    const uint32_t *sum = rig_memory(rig, sizeof *sum, &address);

    rig_set_sgpr64(rig, 2, address);
    put_code(rig, FOREIGN, "v_mov_b32 v200, 3; v_mov_b32 v3, v200; s_setpc_b64 s[4:5]");
    put_code(rig, FOREIGN + 0x1000,
             "s_swappc_b64 s[4:5], s[0:1]; v_mov_b32 v0, s2; v_mov_b32 v1, s3\n"
             "flat_atomic_add v[0:1], v3; s_endpgm\n.long 0xbf9f0000");
    launch(rig, FOREIGN + 0x1000, GROUPS);
    CHECK_EQUAL(*sum, 3 * GROUPS * WAVE_LANES);
    CHECK_EQUAL(gpu_finding_count(rig->gpu), 0);
}

TEST(registers_survive_a_jump_to_code_that_exceeds_the_allocation)
{
    struct rig *rig = create(RIG_ACCURATE);

    rig->shader.use = CODE_LAUNCHED;
    rig->shader.rsrc1 = rsrc1_pack(8, 16, rig->mode);
    put_code(rig, FOREIGN, "v_mov_b32 v250, v1; v_add_u32 v1, vcc, 1, v250; s_endpgm");
    rig_run(rig, "v_mov_b32 v1, 41; s_setpc_b64 s[0:1]");
    CHECK_EQUAL(rig->vgpr[1][63], 42);
    REQUIRE(gpu_finding_count(rig->gpu), "no finding");
    CHECK_EQUAL(gpu_finding(rig->gpu, 0)->kind, FINDING_UNALLOCATED_REGISTER);
    rig_destroy(rig);
}

TEST(a_wave_calls_code_that_needs_more_registers)
{
    on_both_engines(call_from_many_groups);
}

static void branch_over_data(struct rig *rig)
{
    /* The data looks like the first half of a v_mov_b32 with a literal. */
    rig_run(rig, "s_branch 1\n.long 0x7e0002ff\ns_mov_b32 s20, 5; s_mov_b32 s21, 6");
    CHECK(rig->sgpr[20] == 5 && rig->sgpr[21] == 6, "the branch's target did not run");
}

TEST(data_among_the_code_hides_nothing)
{
    on_both_engines(branch_over_data);
}

static void rewrite_from_the_host(struct rig *rig)
{
    for (uint32_t value = 1; value <= 3; value++) {
        put_code(rig, FOREIGN, arena_printf(test_arena(), "s_mov_b32 s20, %u; s_endpgm", value));
        rig_run(rig, "s_setpc_b64 s[0:1]");
        CHECK_EQUAL(rig->sgpr[20], value);
    }
    memory_release(&rig->gpu->memory, FOREIGN);
    CHECK_EQUAL(code_cache_weight(rig->gpu), 0);
    CHECK(!rig_try(rig, "s_setpc_b64 s[0:1]"), "unmapped code ran");
}

TEST(the_host_may_rewrite_and_unmap_code_between_launches)
{
    on_both_engines(rewrite_from_the_host);
}

/* The first wave turns the last instruction's 1 into 7. */
static bool try_rewriting(struct rig *rig, const char *then)
{
    return rig_try(rig,
                   "s_cmp_eq_u32 s100, 0; s_cbranch_scc0 written; s_getpc_b64 s[2:3]\n"
                   "here: s_add_u32 s2, s2, patched - here; v_mov_b32 v0, s2; v_mov_b32 v1, s3\n"
                   "v_mov_b32 v2, " MOVE_7 "; flat_store_dword v[0:1], v2; s_waitcnt 0\n"
                   "%s\nwritten: s_barrier\npatched: s_mov_b32 s20, 1\n"
                   "v_mov_b32 v0, 0; v_mov_b32 v1, s20; ds_add_u32 v0, v1",
                   then);
}

static void rewrite_and_invalidate(struct rig *rig)
{
    uint32_t sum;

    rig->waves = 2;
    CHECK(try_rewriting(rig, "s_icache_inv"), "%s", rig->error.message);
    memcpy(&sum, rig->lds, sizeof sum);
    CHECK_EQUAL(sum, 7 * 2 * WAVE_LANES);
    CHECK_EQUAL(gpu_finding_count(rig->gpu), 0);
}

TEST(rewritten_code_runs_after_s_icache_inv_in_the_whole_group)
{
    on_both_engines(rewrite_and_invalidate);
}

TEST(rewritten_code_without_s_icache_inv_is_reported)
{
    struct rig *rig = create(RIG_ACCURATE);

    CHECK(try_rewriting(rig, "s_nop 0"), "%s", rig->error.message);
    REQUIRE(gpu_finding_count(rig->gpu) == 1, "%u findings", gpu_finding_count(rig->gpu));
    CHECK_CONTAINS(gpu_finding(rig->gpu, 0)->message, "s_icache_inv");
    CHECK_STRING(gpu_finding(rig->gpu, 0)->disassembly, "s_mov_b32 s20, 1");
    rig_destroy(rig);

    rig = rig_create_with("fiji", (struct gpu_options){.no_checkers = true});
    CHECK(!try_rewriting(rig, "s_nop 0"), "it passed without checkers");
    CHECK_CONTAINS(rig->error.message, "s_icache_inv");
    rig_destroy(rig);
}

TEST(the_checkers_follow_a_jump_and_tell_apart_code_at_one_address)
{
    struct rig *rig = create(RIG_ACCURATE);

    for (uint32_t i = 0; i < 2; i++) {
        put_code(rig, FOREIGN, arena_printf(test_arena(), "s_mov_b32 s2%u, s8; s_endpgm", i));
        rig_run(rig, "s_load_dword s8, s[0:1], 0; s_setpc_b64 s[0:1]");
        REQUIRE(gpu_finding_count(rig->gpu) == i + 1, "%u findings", gpu_finding_count(rig->gpu));
        CHECK_EQUAL(gpu_finding(rig->gpu, i)->kind, FINDING_MISSING_WAITCNT);
        CHECK_EQUAL(gpu_finding(rig->gpu, i)->pc, canonical_address(FOREIGN));
    }
    rig_destroy(rig);
}

TEST(the_cache_is_bounded_and_profiles_outlast_it)
{
    enum { SHADERS = 1500, ROUNDS = 2 };
    struct rig *rig = create(RIG_ACCURATE);

    for (uint64_t i = 0; i < (uint64_t)ROUNDS * SHADERS; i++) {
        put_code(rig, FOREIGN + i % SHADERS * 256, "s_nop 0; s_endpgm");
        launch(rig, FOREIGN + i % SHADERS * 256, 1);
    }
    CHECK(code_cache_weight(rig->gpu) <= CODE_CACHE_OPS, "the cache is not bounded");
    CHECK(code_cache_weight(rig->gpu) > CODE_CACHE_OPS * 0.99, "the cache was never full");
    CU_ASSERT_PTR_NULL(accurate_profile(rig->gpu, SHADERS));
    for (uint32_t i = 0; i < SHADERS; i++) {
        const struct profile *profile = accurate_profile(rig->gpu, i);
        REQUIRE(profile && profile->ops.count == 2 && profile->ops.items[1].issues == ROUNDS,
                "profile %u is not whole", i);
    }
    rig_destroy(rig);
}
