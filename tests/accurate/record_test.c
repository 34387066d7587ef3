/* The profile, the trace and the timeline. */
#include <jansson.h>

#include "tests/accurate/support.h"
#include "tools/record/profile.h"
#include "tools/record/recorder.h"

static const char program[] = "buffer_load_dword v1, v0, s[4:7], 0 offen; s_waitcnt vmcnt(0);"
                              "s_branch end; v_nop; end: v_or_b32 v2, 1, v0; s_mov_b32 s20, 17";

static struct rig *run_program(const struct observer *observer)
{
    struct rig *rig = rig_create_with("fiji", (struct gpu_options){.observer = observer});
    bind_buffer(rig, 0, 256, (struct memory_type){0});
    rig->gpu->options.profile = true;
    rig_ramp(rig, 0, 0, 4);
    run_groups(rig, 3, program);
    return rig;
}

static void record(struct recorder_options options)
{
    struct error error = {0};
    struct recorder *recorder = recorder_open(test_arena(), &options, &error);
    REQUIRE(recorder, "%s", error.message);
    rig_destroy(run_program(&recorder->observer));
    CHECK(recorder_close(recorder, &error), "%s", error.message);
}

TEST(the_profile_charges_misses_to_the_load_and_the_stall_to_the_wait)
{
    struct rig *rig = run_program(NULL);
    const struct op_profile *ops = accurate_profile(rig->gpu, 0)->ops.items;
    struct text text = {.arena = test_arena()};

    CHECK_EQUAL(ops[0].issues, 3);
    CHECK_EQUAL(ops[0].l1_misses, 3 * 4);
    CHECK_EQUAL(ops[0].l2_misses, 4);
    CHECK(ops[1].stalls[STALL_VMCNT] > 3 * 300, "DRAM answered too soon");

    profile_print(rig->gpu, NULL, &text);
    CHECK_CONTAINS(text_string(&text), "12        4            buffer_load_dword v1");
    CHECK_CONTAINS(text_string(&text), " vmcnt    ");
    CHECK(!strstr(text_string(&text), "v_nop"), "it lists what never ran");
    rig_destroy(rig);
}

TEST(the_trace_has_a_version_and_a_line_for_each_instruction)
{
    const char *path = test_path("trace.gz");
    record((struct recorder_options){.trace_path = path});

    CHECK_STRING(test_shell("zcat '%s' | head -n 1", path).text, "gcnsim-trace 1\n");
    CHECK_STRING(test_shell("zgrep -c ' 0x[0-9a-f]* ffffffffffffffff ' '%s'", path).text, "18\n");
    /* Python's zlib.crc32 gives this for the dwords 4n + 1. */
    CHECK_CONTAINS(test_shell("zcat '%s'", path).text,
                   "v_or_b32_e32 v2, 1, v0 = 00000001~c71fbc63\n");
    CHECK_CONTAINS(test_shell("zcat '%s'", path).text, "s_mov_b32 s20, 17 = 00000011\n");
}

TEST(the_timeline_has_each_wave_inside_its_launch)
{
    const char *path = test_path("timeline.json");
    record((struct recorder_options){.timeline_path = path});

    json_t *root = json_load_file(path, 0, NULL), *event;
    double waves_end = 0, launch_end = 0;
    size_t index, waves = 0;
    json_array_foreach (json_object_get(root, "traceEvents"), index, event) {
        double start, length;
        int process;
        if (json_unpack(event, "{sF sF si}", "ts", &start, "dur", &length, "pid", &process))
            continue;
        waves += process > 0;
        if (process)
            waves_end = MAX(waves_end, start + length);
        else
            launch_end = start + length;
    }
    CHECK_EQUAL(waves, 3);
    CHECK(0 < waves_end && waves_end < launch_end, "%f, %f", waves_end, launch_end);
    json_decref(root);
}

TEST(a_file_that_cannot_be_written_is_an_error)
{
    struct error error = {0};
    struct recorder_options options = {.trace_path = test_path("missing/trace.gz")};
    CHECK(!recorder_open(test_arena(), &options, &error), "it opened");
    CHECK_CONTAINS(error.message, "missing/trace.gz");

    options.trace_path = "/dev/full";
    struct recorder *recorder = recorder_open(test_arena(), &options, &error);
    CHECK(recorder && !recorder_close(recorder, &error), "a full disk went unnoticed");
}
