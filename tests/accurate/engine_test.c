/* The engine as a whole: the same bits as flat memory, the same cycles every time, what observers
 * see, and how it ends when the program does not. */
#include "tests/accurate/support.h"
#include "util/random.h"
#include "util/text.h"

enum { GROUPS = 24, WAVES = 2, REGION_BYTES = 1000, TOTAL_BYTES = GROUPS * WAVES * REGION_BYTES };

/* Each wave makes overlapping accesses of every size and alignment in a region of its own, which
 * shares its first and last lines with other waves'. */
static const char *random_accesses(struct random *random)
{
    static const char *const accesses[] = {
        "load_ubyte v2",        "load_sshort v3",       "load_dword v4",
        "load_dwordx2 v[2:3]",  "load_dwordx3 v[3:5]",  "load_dwordx4 v[2:5]",
        "store_byte v6",        "store_short v6",       "store_dword v6",
        "store_dwordx2 v[5:6]", "store_dwordx3 v[4:6]", "store_dwordx4 v[3:6]",
    };
    static const char *const policies[] = {"", "", "", "glc", "slc"};
    struct text code = {.arena = test_arena()};

    text_printf(&code,
                "s_mul_i32 s20, s99, %d; s_add_u32 s20, s20, s100; s_mul_i32 s20, s20, %d;"
                "v_mov_b32 v6, v0;",
                WAVES, REGION_BYTES);
    for (uint32_t i = 0; i < 40; i++) {
        text_printf(&code,
                    "v_mul_u32_u24 v1, %u, v0; buffer_%s, v1, s[4:7], s20 offen offset:%u %s;",
                    random_below(random, 14), accesses[random_below(random, COUNT_OF(accesses))],
                    random_below(random, 160), policies[random_below(random, COUNT_OF(policies))]);
        text_printf(&code, "s_waitcnt 0; v_mad_u32_u24 v6, v6, 33, v%u;", 2 + i % 4);
    }
    text_append(&code, "v_lshlrev_b32 v1, 2, v0; buffer_atomic_add v6, v1, s[12:15], 0 offen");
    return text_string(&code);
}

struct outcome {
    uint32_t memory[TOTAL_BYTES / 4 + 64], sums[WAVE_LANES];
    uint64_t cycles, instructions;
};

static struct outcome *run_random(const char *chip, struct gpu_options options, uint64_t seed)
{
    struct outcome *outcome = arena_new(test_arena(), struct outcome);
    struct rig *rig = rig_create_with(chip, options);
    struct random random = {seed};
    uint32_t *memory = bind_buffer(rig, 0, sizeof outcome->memory, (struct memory_type){0});
    uint32_t *sums = bind_buffer(rig, 8, sizeof outcome->sums, (struct memory_type){0});

    for (uint32_t i = 0; i < COUNT_OF(outcome->memory); i++)
        memory[i] = (uint32_t)random_next(&random);
    rig_ramp(rig, 0, 0, 1);
    rig->waves = WAVES;
    run_groups(rig, GROUPS, "%s", random_accesses(&random));

    memcpy(outcome->memory, memory, sizeof outcome->memory);
    memcpy(outcome->sums, sums, sizeof outcome->sums);
    outcome->instructions = rig->gpu->counts.instructions;
    outcome->cycles = options.fast ? 0 : accurate_statistics(rig->gpu)->cycles;
    CHECK(!finding_of(rig, FINDING_STALE_READ), "%s",
          finding_of(rig, FINDING_STALE_READ) ? finding_of(rig, FINDING_STALE_READ)->message : "");
    rig_destroy(rig);
    return outcome;
}

TEST(both_engines_give_the_same_bits)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const char *chip = seed % 2 ? "hawaii,cus=3" : "vega10";
        struct outcome *fast = run_random(chip, (struct gpu_options){.fast = true}, seed);
        struct outcome *timed = run_random(chip, (struct gpu_options){0}, seed);
        CHECK(!memcmp(fast->memory, timed->memory, sizeof fast->memory), "seed %d", (int)seed);
        CHECK(!memcmp(fast->sums, timed->sums, sizeof fast->sums), "seed %d", (int)seed);
        CHECK_EQUAL(timed->instructions, fast->instructions);
    }
}

struct tally {
    uint64_t starts, ends, before, after, last_cycle;
};

static void count_start(void *context, const struct wave_event *event)
{
    ((struct tally *)context)->starts += event->wave->executed == 0;
}

static void count_end(void *context, const struct wave_event *event)
{
    ((struct tally *)context)->ends += event->cycle > event->start_cycle;
}

static void count_before(void *context, const struct wave_event *event, const struct op *op)
{
    ((struct tally *)context)->before += event->wave->op == op;
}

static void count_after(void *context, const struct wave_event *event, const struct op *op)
{
    struct tally *tally = context;
    tally->after += op->valid;
    if (event->wave->number == 0) {
        CHECK(event->cycle >= tally->last_cycle + 4, "a wave issued twice in a turn");
        tally->last_cycle = event->cycle;
    }
}

TEST(cycles_depend_on_neither_the_run_nor_checkers_nor_observers)
{
    struct tally tally = {0};
    const struct observer observer = {&tally, .wave_start = count_start, .wave_end = count_end,
                                      .before_op = count_before, .after_op = count_after};
    const struct gpu_options variants[] = {
        {.fast = false}, {.no_checkers = true}, {.observer = &observer}};
    const struct outcome *first = run_random("fiji,cus=5", variants[0], 1);

    for (uint32_t i = 0; i < COUNT_OF(variants); i++)
        CHECK_EQUAL(run_random("fiji,cus=5", variants[i], 1)->cycles, first->cycles);
    CHECK_EQUAL(tally.starts, GROUPS * WAVES);
    CHECK_EQUAL(tally.ends, GROUPS * WAVES);
    CHECK_EQUAL(tally.before, first->instructions);
    CHECK_EQUAL(tally.after, first->instructions);
}

static uint64_t cycles_of_long_launch(const struct observer *observer)
{
    struct rig *rig = rig_create_with("fiji,cus=6", (struct gpu_options){.observer = observer});

    use_few_registers(rig);
    bind_buffer(rig, 0, 1 << 22, (struct memory_type){0});
    rig->waves = 4;
    rig_ramp(rig, 0, 0, 64);
    run_groups(rig, 96,
               "s_lshl_b32 s9, s99, 15; s_mov_b32 s8, 6; again: %s"
               "buffer_load_dword v1, v0, s[4:7], s9 offen; s_add_u32 s9, s9, 4096;"
               "s_waitcnt vmcnt(0); s_barrier; s_sub_u32 s8, s8, 1; s_cbranch_scc0 again",
               repeated("v_add_f32 v2, v1, v1; s_add_u32 s10, s8, 1;", 50));
    const uint64_t cycles = accurate_statistics(rig->gpu)->cycles;
    rig_destroy(rig);
    return cycles;
}

/* The engine looks up from its work after so many instructions, which run-ahead counts early. */
TEST(nor_do_those_of_a_long_launch)
{
    struct tally tally = {0};
    const struct observer observer = {&tally, .before_op = count_before};

    CHECK_EQUAL(cycles_of_long_launch(&observer), cycles_of_long_launch(NULL));
}

TEST(the_step_limit_holds_where_each_run_ahead_ends_at_a_barrier)
{
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){.step_limit = 100});

    rig->waves = 2;
    CHECK(!rig_try(rig, "s_mov_b32 s0, 50; again: s_barrier; s_sub_u32 s0, s0, 1;"
                        "s_cbranch_scc0 again"),
          "the waves ended");
    CHECK_CONTAINS(rig->error.message, "step limit");
    rig_destroy(rig);
}

struct look {
    uint64_t address;
    struct line_view *views;
    uint32_t count;
    struct wait_counts waits;
};

static void look_at_nop(void *context, const struct wave_event *event, const struct op *op)
{
    struct look *look = context;
    if (op->inst.opcode != OP_s_nop)
        return;
    look->count =
        accurate_view_line(event->wave->group->gpu, look->address, test_arena(), &look->views);
    look->waits = accurate_wait_counts(event->wave);
}

TEST(each_level_holds_its_own_bytes)
{
    struct look look = {0};
    struct observer observer = {&look, .before_op = look_at_nop};
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){.observer = &observer});

    *bind_buffer(rig, 0, 64, (struct memory_type){1}) = 7;
    look.address = rig->sgpr[0] | (uint64_t)rig->sgpr[1] << 32;
    rig_run(rig, "s_load_dword s20, s[0:1], 0; buffer_load_dword v2, off, s[4:7], 0;"
                 "v_mov_b32 v1, 42; buffer_store_byte v1, off, s[4:7], 0; s_nop 0");

    static const uint8_t wanted[] = {
        [LEVEL_MEMORY] = 7, [LEVEL_L2] = 42, [LEVEL_VECTOR_L1] = 42, [LEVEL_SCALAR_CACHE] = 7};
    REQUIRE(look.count == COUNT_OF(wanted), "%u copies", look.count);
    for (uint32_t level = 0; level < look.count; level++) {
        CHECK_EQUAL(look.views[level].level, level);
        CHECK_EQUAL(look.views[level].bytes[0], wanted[level]);
        CHECK_EQUAL(look.views[level].dirty, level == LEVEL_L2);
        CHECK_EQUAL(look.views[level].is_volatile, level == LEVEL_VECTOR_L1);
    }
    CHECK_EQUAL(look.waits.vm, 2);
    CHECK_EQUAL(look.waits.lgkm, 1);
    rig_destroy(rig);
}

TEST(a_barrier_waits_for_the_slowest_wave_but_not_for_one_that_ended)
{
    struct rig *rig = rig_create("fiji", RIG_ACCURATE);
    rig->waves = 3;
    rig_run(rig, "s_cmp_eq_u32 s100, 0; s_cbranch_scc1 meet; s_sleep 50;"
                 "s_cmp_eq_u32 s100, 1; s_cbranch_scc1 work; s_sleep 50; s_endpgm;"
                 "work: v_mov_b32 v1, 42; ds_write_b32 v0, v1; s_waitcnt 0;"
                 "meet: s_barrier; ds_read_b32 v2, v0; s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[2][0], 42);
    rig_destroy(rig);
}

TEST(spinning_waves_do_not_starve_a_younger_one)
{
    struct rig *rig = rig_create_with("fiji,cus=1", (struct gpu_options){.step_limit = 10000});
    use_few_registers(rig);
    bind_buffer(rig, 0, 4096, (struct memory_type){0});
    run_groups(rig, 40,
               "s_cmp_eq_u32 s99, 39; s_cbranch_scc0 spin;"
               "v_mov_b32 v4, 1; buffer_store_dword v4, off, s[4:7], 0;"
               "spin: buffer_load_dwordx4 v[0:3], off, s[4:7], 0 glc; s_waitcnt 0;"
               "v_cmp_eq_u32 vcc, 0, v0; s_cbranch_vccnz spin");
    rig_destroy(rig);
}

TEST(an_endless_loop_on_a_full_chip_ends_without_every_wave_reaching_the_limit)
{
    enum { STEP_LIMIT = 2000000 };
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){.step_limit = STEP_LIMIT});
    use_few_registers(rig);
    CHECK(!try_groups(rig, 2560, "again: s_add_u32 s20, s20, 1; s_branch again"), "it ended");
    CHECK_EQUAL(rig->error.status, STATUS_FAULT);
    CHECK_CONTAINS(rig->error.message, "step limit");
    CHECK(rig->gpu->counts.instructions < 4 * STEP_LIMIT, "it ran too long");
    rig_run(rig, "s_nop 0");
    rig_destroy(rig);
}

TEST(a_long_loop_that_ends_is_not_taken_for_a_hang)
{
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){.step_limit = 1200000});
    rig->waves = 4;
    rig_run(rig, "again: s_add_u32 s20, s20, 1; s_cmp_lt_u32 s20, 390000; s_cbranch_scc1 again");
    CHECK_EQUAL(rig->sgpr[20], 390000);
    rig_destroy(rig);
}

enum { STREAM_GROUPS = 12 };

struct order {
    uint32_t retired, overtaken;
};

/* Each group sleeps for less time than the one before. */
static bool start_sleeper(void *context, struct stream *stream, struct group *group)
{
    (void)context;
    if (stream->groups_started == STREAM_GROUPS)
        return false;
    group_start(group, 1, stream->groups_started);
    group->waves->sgpr[0] = STREAM_GROUPS - (uint32_t)stream->groups_started;
    return true;
}

static void end_sleeper(void *context, const struct wave_event *event)
{
    struct order *order = context;
    order->overtaken += event->wave->number > order->retired;
}

static void retire_sleeper(void *context, struct group *group)
{
    struct order *order = context;
    CHECK_EQUAL(group->waves->number, order->retired++);
}

TEST(a_streams_groups_retire_in_order_although_they_end_out_of_order)
{
    struct order order = {0};
    struct observer observer = {&order, .wave_end = end_sleeper};
    struct rig *rig = rig_create_with("fiji,cus=2", (struct gpu_options){.observer = &observer});
    const uint64_t code =
        rig_load(rig, "again: s_sleep 5; s_sub_u32 s0, s0, 1; s_cbranch_scc0 again; s_endpgm");
    struct workload workload = {&rig->shader,
                                1,
                                1,
                                .context = &order,
                                .next_group = start_sleeper,
                                .retire_group = retire_sleeper};

    rig->shader.entry = code;
    CHECK(gpu_run(rig->gpu, &workload, &rig->error), "%s", rig->error.message);
    CHECK_EQUAL(order.retired, STREAM_GROUPS);
    CHECK(order.overtaken > 0, "the groups ended in order");
    memory_release(&rig->gpu->memory, code);
    rig_destroy(rig);
}
