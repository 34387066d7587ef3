/* What the viewer shows, without a window: pictures, heat maps, findings and histories. */
#include "tests/viewer/sitting.h"

#define HEADER "#version 450\nlayout(location = 0) out vec4 color;\n"

static void check_bands_give_the_whole(const char *path)
{
    struct error error;
    const struct rendering *shown = open_files(path, NULL, (struct settings){0});
    struct settings settings = {.gpu.fast = true};
    struct job_run run = {test_arena(),
                          job_open(test_arena(), path, &session.request.options, &settings, &error),
                          session.request.options, device_create(&settings, &error)};

    REQUIRE(shown && job_execute(&run, &error), "%s cannot be drawn", path);
    const struct image whole = job_output_image(test_arena(), run.result.picture);
    CHECK_EQUAL(image_compare(&whole, &shown->pictures[SIDE_ACTUAL].image, 0).pixels, 0);
    device_destroy(run.device);
    session_end(&session);
}

/* The second scene mirrors its own picture, so its first draw cannot keep to a band. */
TEST(bands_add_up_to_the_whole_picture)
{
    check_bands_give_the_whole("shaders/weave.frag");
    check_bands_give_the_whole(test_file(
        "mirror.amber",
        "#!amber\nSHADER vertex cover PASSTHROUGH\n"
        "SHADER fragment ramp GLSL\n" HEADER "void main() { color = gl_FragCoord / 96.0; }\nEND\n"
        "SHADER fragment mirror GLSL\n" HEADER
        "layout(binding = 0, rgba8) uniform readonly image2D old;\n"
        "void main() { color = imageLoad(old, ivec2(gl_FragCoord.x, 96.0 - gl_FragCoord.y)); }\nEND\n"
        "BUFFER frame FORMAT R8G8B8A8_UNORM\n"
        "PIPELINE graphics first\nATTACH cover\nATTACH ramp\nFRAMEBUFFER_SIZE 8 96\n"
        "BIND BUFFER frame AS color LOCATION 0\nEND\n"
        "PIPELINE graphics second\nATTACH cover\nATTACH mirror\nFRAMEBUFFER_SIZE 8 96\n"
        "BIND BUFFER frame AS color LOCATION 0\n"
        "BIND BUFFER frame AS storage_image DESCRIPTOR_SET 0 BINDING 0\nEND\n"
        "RUN first DRAW_RECT POS 0 0 SIZE 8 96\nRUN second DRAW_RECT POS 0 0 SIZE 8 32\n"));
}

TEST(a_history_has_the_lanes_values_and_lines)
{
    open_shaders(HEADER "void main() {\n"
                        "    float x = gl_FragCoord.x * gl_FragCoord.y;\n"
                        "    color = vec4(sqrt(x));\n}\n",
                 NULL);
    const struct lane_trace *trace = follow((struct focus){FOCUS_PIXEL, 5, 66})->trace;
    uint32_t line = 0;

    array_foreach (step, &trace->steps) {
        if (step->value.kind == VALUE_FLOAT && step->value.words[0] == f32_bits(5.5F * 66.5F))
            line = step->instruction->line;
    }
    CHECK_EQUAL(line, 4);
    CHECK_EQUAL(array_last(&trace->steps)->instruction->inst.opcode, OP_s_endpgm);
    session_end(&session);
}

#define TWO_STEPS(first, second)                                \
    HEADER "void main() {\n"                                    \
           "    float a = floor(gl_FragCoord.x * " first ");\n" \
           "    float b = sqrt(gl_FragCoord.y + " second ");\n" \
           "    color = vec4(min(a, 3.0) + b) / 16.0;\n}\n"

TEST(a_difference_that_dies_out_is_not_the_parting)
{
    open_shaders(TWO_STEPS("5.0", "7.0"), TWO_STEPS("6.0", "19.0"));
    CHECK_EQUAL(parting_at(10, 3)->line, 5);
    CHECK_EQUAL(parting_at(0, 3)->line, 4);
    session_end(&session);

    open_shaders(TWO_STEPS("5.0", "7.0"), TWO_STEPS("6.0", "7.0"));
    CHECK_EQUAL(follow((struct focus){FOCUS_PIXEL, 10, 3})->trace->parting, NO_STEP);
    session_end(&session);
}

#define LOOP(limit)                                                         \
    HEADER "void main() {\n"                                                \
           "    float x = 0.3;\n"                                           \
           "    for (float i = 0.0; i < gl_FragCoord.x + " limit "; i++)\n" \
           "        x = cos(x * 2.3);\n"                                    \
           "    color = vec4(abs(x));\n}\n"

TEST(a_longer_loop_parts_at_its_limit)
{
    open_shaders(LOOP("3.0"), LOOP("45.0"));
    CHECK_EQUAL(parting_at(2, 2)->line, 5);
    session_end(&session);
}

TEST(heat_maps_show_where_lanes_wait)
{
    open_shaders(LOOP("3.0"), NULL);
    session_want_survey(&session, true);
    settle();
    const struct heat_map *maps = rendering_heat(session.shown, 0);

    CHECK(maps[HEAT_CYCLES].values[23] > maps[HEAT_CYCLES].values[0],
          "the longest loop took no longer");
    CHECK(maps[HEAT_DIVERGENCE].values[0] > 10, "the shortest loop's lane never waits");
    CHECK(maps[HEAT_DIVERGENCE].values[23] < maps[HEAT_DIVERGENCE].values[0] / 2,
          "the longest loop's lane waits");
    CHECK(maps[HEAT_MISSES].largest == 0, "a shader that reads nothing misses");
    session_end(&session);
}

TEST(a_finding_leads_to_its_instruction)
{
    open_files("shaders/bugs/wbinvl1-vol.amber", NULL,
               (struct settings){.injected_bug = "wbinvl1-vol"});
    const struct outline *outline = session_checked(&session);

    REQUIRE(outline && outline->findings.count, "nothing was found");
    CHECK_EQUAL(outline->findings.items->finding.kind, FINDING_STALE_READ);
    const struct lane_trace *trace = follow(outline->findings.items->focus)->trace;
    CHECK_STRING(trace->steps.items[session.history->step].instruction->text,
                 session_checked(&session)->findings.items->finding.disassembly);
    session_end(&session);
}

TEST(a_difference_in_alpha_alone_is_shown)
{
    const struct rendering *shown = open_shaders(HEADER "void main() { color = vec4(1); }\n", HEADER
                                                 "void main() { color = vec4(1, 1, 1, 0.8); }\n");
    CHECK_EQUAL(shown->comparison.pixels, 24 * 72);
    CHECK_EQUAL(shown->comparison.largest, 51);
    CHECK(image_pixel(&shown->difference, 3, 3)[0], "the difference is black");
    session_end(&session);
}

/* In a binary nothing says that the missing wait was injected. */
TEST(a_real_missing_wait_shows_at_rest_on_either_side)
{
    const char *source =
        test_file("a.frag", HEADER "layout(binding = 0) uniform sampler2D t;\n"
                                   "void main() { color = texture(t, gl_FragCoord.xy); }\n");
    const char *binary = test_path("a.bin");

    CHECK_EQUAL(
        test_shell("gcnsim compile '%s' --inject missing-waitcnt -o '%s'", source, binary).status,
        0);
    CHECK(open_files(source, binary, (struct settings){0})->comparison.pixels, "no pixel differs");
    CHECK(session_checked(&session)->findings.count, "nothing was found");
    session_end(&session);
    CHECK(open_files(binary, source, (struct settings){0})->comparison.pixels, "no pixel differs");
    session_end(&session);
}

#define GUILTY_SHADER                        \
    HEADER "void main() {\n"                 \
           "    vec2 p = gl_FragCoord.xy;\n" \
           "    color = vec4(0.1 * clamp(p.x * p.x + p.y, 0.0, 1.0), p.y / 99.0, 0, 1);\n}\n"

TEST(the_picture_goes_wrong_at_the_guilty_pass)
{
    const char *path = test_file("a.frag", GUILTY_SHADER);
    const char *guilty = NULL;

    open_files(path, NULL, (struct settings){.injected_bug = "lost-clamp"});
    for (uint32_t back = 1; session.shown->comparison.pixels && back < session.shown->stage_count;
         back++) {
        guilty = session.shown->pass ? arena_strdup(test_arena(), session.shown->pass) : NULL;
        session_choose_stage(&session, back);
        settle();
    }
    CHECK_STRING(guilty ? guilty : "none", "mac-to-mad");
    session_end(&session);
}

TEST(an_endless_wave_has_the_start_of_a_history)
{
    open_shaders(LOOP("3.0"), NULL);
    test_file("a.frag", LOOP("1e30"));
    session_reload(&session);
    session_cancel(&session);
    const struct lane_trace *trace = follow((struct focus){FOCUS_PIXEL, 1, 65})->trace;
    CHECK(trace->is_cut, "the trace is whole");
    session_end(&session);
}

TEST(only_what_reads_the_time_plays)
{
    CHECK(open_files("shaders/ripples.amber", NULL, (struct settings){0})->description.is_animated,
          "assembly stands still");
    session_end(&session);
    CHECK(!open_shaders(LOOP("3.0"), NULL)->description.is_animated, "a still shader plays");
    session_end(&session);
}

TEST(another_file_replaces_a_comparison)
{
    CHECK_EQUAL(open_shaders(HEADER "void main() { color = vec4(0); }",
                             HEADER "void main() { color = vec4(1); }")
                    ->comparison.pixels,
                24 * 72);
    session_open(&session, test_path("b.frag"), NULL);
    settle();
    CHECK(session.shown->are_same, "it still compares");
    CHECK_EQUAL(*image_pixel(&session.shown->pictures[SIDE_REFERENCE].image, 0, 0), UINT8_MAX);
    session_end(&session);
}

TEST(equal_work_has_equal_cycles_wherever_it_is)
{
    const struct heat_map *map = rendering_heat(
        open_shaders(HEADER "void main() { color = sin(gl_FragCoord); }", NULL), HEAT_CYCLES);

    CHECK(map->largest >= 4 * 16, "four sines take %g cycles", (double)map->largest);
    for (uint32_t i = 0; i < 24 * 72; i++)
        REQUIRE(map->values[i] == map->largest, "pixel %u takes %g cycles", i,
                (double)map->values[i]);
    session_end(&session);
}

static struct target one_cu(void)
{
    struct target target;
    struct error error;

    REQUIRE(target_parse("fiji,cus=1", &target, &error), "%s", error.message);
    return target;
}

/* The first waves hang long before the last is through its own, finite loop. */
TEST(another_waves_hang_does_not_cut_a_history_short)
{
    open_files(
        test_file("a.frag", HEADER
                  "void main() {\n"
                  "    float x = 0.3;\n"
                  "    for (float i = 0.0; i < (gl_FragCoord.y > 32.0 ? 300.0 : 1e30); i++)\n"
                  "        x = cos(x * 2.3);\n"
                  "    color = vec4(x);\n}\n"),
        NULL, (struct settings){.gpu = {.target = one_cu(), .step_limit = 4000}});
    const struct lane_trace *trace = follow((struct focus){FOCUS_PIXEL, 23, 63})->trace;
    CHECK_EQUAL(array_last(&trace->steps)->instruction->inst.opcode, OP_s_endpgm);
    CHECK_CONTAINS(session.history->fault, "hung");
    session_end(&session);
}

TEST(an_included_file_has_its_own_lines_and_is_watched)
{
    const char *library =
        test_file("lib.glsl", "\n\n\n\n\n\nfloat f(float x) {\n    return sqrt(x);\n}\n");
    bool has_root = false, is_watched = false;

    open_shaders(HEADER "#include \"lib.glsl\"\nvoid main() { color = vec4(f(gl_FragCoord.x)); }\n",
                 NULL);
    const struct lane_trace *trace = follow((struct focus){FOCUS_PIXEL, 1, 1})->trace;
    array_foreach (step, &trace->steps) {
        const struct source_line *origin = &step->instruction->origin;
        if (step->instruction->inst.opcode == OP_v_sqrt_f32)
            has_root = origin->line == 8 && strcmp(origin->path, library) == 0;
        if (step->instruction->inst.opcode == OP_exp)
            CHECK_STRING(origin->path, test_path("a.frag"));
    }
    array_foreach (file, &session.watch.files)
        is_watched |= strcmp(file->path, library) == 0;
    CHECK(has_root, "the root is not at lib.glsl:8");
    CHECK(is_watched, "lib.glsl is not watched");
    session_end(&session);
}

#define THIRDS(third, other)                                    \
    HEADER "void main() {\n"                                    \
           "    float a = gl_FragCoord.x * " third " / 64.0;\n" \
           "    color = vec4(a, sqrt(gl_FragCoord.y + " other ") / 16.0, 0, 1);\n}\n"

TEST(the_parting_skips_rounding)
{
    open_shaders(THIRDS("0.3333333", "1.0"), THIRDS("0.3333334", "90.0"));
    CHECK_EQUAL(parting_at(10, 3)->line, 5);
    session_end(&session);

    open_shaders(THIRDS("0.3333333", "1.0"), THIRDS("0.3333334", "1.0"));
    const struct touch *touch = follow((struct focus){FOCUS_PIXEL, 10, 3});
    CHECK(touch->trace->is_rounding && !touch_parts(touch), "rounding counts as a difference");
    session_end(&session);
}

TEST(the_verdict_names_the_pass_and_its_change)
{
    open_files(test_file("a.frag", GUILTY_SHADER), NULL,
               (struct settings){.injected_bug = "lost-clamp"});
    session_judge(&session);
    settle();
    CHECK_STRING(session.verdict->headline, "first bad pass mac-to-mad");
    CHECK_CONTAINS(session.verdict->result.change, "clamp");
    session_choose_bug(&session, NULL);
    CHECK(!session.verdict, "the verdict outlives its bug");
    session_end(&session);
}
