/* What counts as a miscompile, and what does not. */
#include <string.h>

#include "tests/diff/hunting.h"
#include "tests/support/command.h"
#include "tools/diff/change.h"
#include "tools/diff/tolerance.h"
#include "util/bits.h"

static const char *fragment_shader(const char *body)
{
    return test_file("test.frag", arena_printf(test_arena(),
                                               "#version 450\nlayout(location = 0) in vec2 uv;\n"
                                               "layout(location = 0) out vec4 color;\n"
                                               "void main() {\n%s\n}\n",
                                               body));
}

/* Four groups of four waves, with 1024 words in each of `a` and `b`. */
static const char *compute_scene(const char *body)
{
    return test_file(
        "test.amber",
        arena_printf(test_arena(),
                     "#!amber\nSHADER compute s GLSL\n#version 450\n"
                     "layout(local_size_x = 256) in;\nlayout(binding = 0) buffer A { uint a[]; };\n"
                     "layout(binding = 1) buffer B { uint b[]; };\nshared uint cell;\n"
                     "void main() { uint i = gl_GlobalInvocationID.x;\n%s\n}\nEND\n"
                     "BUFFER a DATA_TYPE uint32 SIZE 1024 FILL 0\n"
                     "BUFFER b DATA_TYPE uint32 SIZE 1024 FILL 0\nPIPELINE compute p\nATTACH s\n"
                     "BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                     "BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 1\nEND\nRUN p 4 1 1\n",
                     body));
}

static struct diff_result hunt_clean(const char *path)
{
    struct diff_result result = hunt_file(path, "", EFFORT_THOROUGH);
    check_clean(&result, path);
    CHECK_EQUAL(result.stages_run, result.stage_count);
    return result;
}

TEST(the_interpreter_sees_each_instance)
{
    hunt_clean(test_file(
        "instances.amber",
        "#!amber\nSHADER vertex v GLSL\n#version 450\nvoid main() { gl_PointSize = 1;\n"
        "gl_Position = vec4(0.5 * gl_InstanceIndex - 0.75, 0.25, 0, 1); }\nEND\n"
        "SHADER fragment f GLSL\n#version 450\nlayout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(1); }\nEND\nBUFFER frame FORMAT R8G8B8A8_UNORM\n"
        "PIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 4 4\n"
        "BIND BUFFER frame AS color LOCATION 0\nEND\n"
        "RUN p DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT 1 START_INSTANCE 0 INSTANCE_COUNT 4\n"));
}

TEST(folding_two_constants_is_rounding)
{
    test_file("fold.comp", "#version 450\nlayout(local_size_x = 8) in;\n"
                           "layout(binding = 0) buffer Sums { float sums[]; };\n"
                           "void main() { uint i = gl_LocalInvocationIndex;\n"
                           "sums[i] = (float(i) * 0.25 - 0.75) + 0.1819242; }\n");
    expect_output(STATUS_OK, "gcnsim diff fold.comp --grid 8 --arg out=sums.bin:32",
                  "no difference");
}

#define SINE_HASH "float noise = fract(sin(dot(uv / 0.37, vec2(12.9898, 78.233))) * 43758.5453);\n"

TEST(sine_hash_noise_is_ill_conditioned)
{
    struct diff_result result = hunt_clean(fragment_shader(SINE_HASH "color = vec4(noise);"));
    CHECK(result.ill_conditioned.count > 100, "too few pixels moved");
}

TEST(so_are_the_rare_stars_that_it_makes)
{
    struct diff_result result =
        hunt_clean(fragment_shader(SINE_HASH "color = vec4(step(0.98, noise));"));
    CHECK(result.ill_conditioned.count, "no star moved");
}

/* The rays graze a sphere whose radius is within rounding of their distance from its centre. */
TEST(so_are_a_raymarchers_edges)
{
    struct diff_result result = hunt_clean(fragment_shader(
        "vec3 p = vec3(cos(9.0 * uv.x) / 3.0, sin(9.0 * uv.x) / 3.0, -1.0 - uv.y);\n"
        "float gap = 1.0;\n"
        "for (int i = 0; i < 40 && gap > 0.0; i++) {\n"
        "    gap = length(p) - 1.0 / 3.0;\n"
        "    p.z += max(gap, -0.7 * p.z);\n"
        "}\ncolor = vec4(gap > 0.0);"));
    CHECK(result.ill_conditioned.count, "no pixel moved");
}

TEST(noise_does_not_hide_a_bug_beside_it)
{
    const char *path = fragment_shader(
        SINE_HASH "color = vec4(noise, 0.1 * clamp(uv.x * 3.0 + uv.y, 0.0, 1.0), 0, 1);");
    struct diff_result result = hunt_file(path, "--inject lost-clamp", EFFORT_QUICK);

    REQUIRE(result.first_bad_pass, "missed");
    CHECK_STRING(result.first_bad_pass, "mac-to-mad");
    CHECK(result.ill_conditioned.count, "the noise did not move");
    /* The first pixel of the top row where 3u + v passes 1 by half a level, in tenths of 255. */
    CHECK_EQUAL(result.wrong.y, 0);
    CHECK_EQUAL(result.wrong.x, 16);
}

TEST(the_sign_of_zero_matters_only_where_the_shader_says)
{
    static const char body[] = "%s float x = trunc(float(i) / -2048.0) * 2.0;\n"
                               "a[i] = floatBitsToUint(x);";
    const char *path = compute_scene(arena_printf(test_arena(), body, ""));
    CHECK(hunt_clean(path).unspecified.count, "omod did not change a zero");

    path = compute_scene(arena_printf(test_arena(), body, "precise"));
    CHECK_EQUAL(hunt_clean(path).unspecified.count, 0);
    struct diff_result result = hunt_file(path, "--inject omod-signed-zero", EFFORT_QUICK);
    REQUIRE(result.first_bad_pass, "missed");
    CHECK_STRING(result.wrong.reference, "2147483648 (0x80000000)");
    CHECK_STRING(result.wrong.actual, "0 (0x00000000)");
}

#define APPEND \
    "uint n = i;\nfor (uint k = i; k < 900; k += 7) n = n * n + k;\nb[atomicAdd(a[0], 1)] = n"

TEST(an_atomics_return_value_depends_on_wave_order)
{
    CHECK(hunt_clean(compute_scene(APPEND ";")).order_dependent.count, "the order did not change");
}

/* The first lanes to come get the few places, and no sample of orders has every wave first. */
TEST(a_list_of_limited_length_depends_on_wave_order)
{
    const char *path = test_file(
        "list.frag", "#version 450\nlayout(binding = 0) buffer List { uint count; };\n"
                     "layout(binding = 1, r32ui) uniform uimage2D heads;\n"
                     "void main() { uint n = atomicAdd(count, 1);\n"
                     "if (n < 40) imageStore(heads, ivec2(gl_FragCoord.xy), uvec4(100 + n)); }\n");
    const struct diff_result result = hunt_file(path, "", EFFORT_QUICK);

    check_clean(&result, path);
    CHECK(result.order_dependent.count, "the order did not change");
}

TEST(wave_order_does_not_hide_a_bug)
{
    const char *path = compute_scene(APPEND " + uint(clamp(float(i) * 0.3 + 0.5, 0.0, 1.0));");
    struct diff_result result = hunt_file(path, "--inject lost-clamp", EFFORT_QUICK);

    REQUIRE(result.first_bad_pass, "missed");
    CHECK_STRING(result.first_bad_pass, "mac-to-mad");
}

/* Waves that run one after another lose no update, but the source allows it. */
TEST(a_sum_that_the_source_leaves_unguarded_depends_on_wave_order)
{
    const char *path = compute_scene("if (i % 64 == 0) a[0] += 1;");
    CHECK(hunt_clean(path).order_dependent.count, "no update was lost");
}

TEST(a_race_in_the_source_is_its_own)
{
    struct diff_result result = hunt_clean(compute_scene("cell = i;\nb[i] = a[i];\na[i] = cell;"));
    REQUIRE(result.own_findings.count, "the race was not seen");
    CHECK_EQUAL(result.own_findings.items[0].kind, FINDING_LDS_RACE);
}

TEST(an_uninitialised_variable_may_hold_anything)
{
    hunt_clean(compute_scene("uint x;\nif (i > 500) x = 7 * i;\na[i] = x;"));
}

TEST(an_index_beyond_an_array_may_give_anything)
{
    const struct diff_result result = hunt_clean(
        compute_scene("uint x[3] = uint[](i, 2 * i, 3 * i), y = i + 9;\na[i] = x[i % 5] + y;"));
    CHECK(result.unspecified.count, "every stage read the same");
}

TEST(a_sample_in_a_partly_inactive_quad_may_take_any_level)
{
    const char *path = test_file(
        "levels.frag",
        "#version 450\nlayout(binding = 0) uniform sampler2D image;\n"
        "layout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(0);\nif (fract(7 * uv.x + 5 * uv.y) < 0.5)\n"
        "for (int i = 1; i < 4; i++) color += 0.004 * texture(image, sin(uv.yx * i)); }\n");
    const struct diff_result result = hunt_file(path, "", EFFORT_FITTED);

    check_clean(&result, path);
    CHECK(result.unspecified.count, "every stage took the same level");
}

TEST(terminated_lanes_do_not_vote)
{
    hunt_clean(test_file("vote.amber", "#!amber\nSHADER vertex v PASSTHROUGH\n"
                                       "SHADER fragment f GLSL TARGET_ENV spv1.3\n#version 450\n"
                                       "#extension GL_KHR_shader_subgroup_vote : require\n"
                                       "layout(location = 0) out vec4 color;\n"
                                       "void main() { bool odd = int(gl_FragCoord.x) % 2 == 1;\n"
                                       "if (odd) discard;\ncolor = vec4(subgroupAny(odd)); }\nEND\n"
                                       "BUFFER frame FORMAT R8G8B8A8_UNORM\nPIPELINE graphics p\n"
                                       "ATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 8 8\n"
                                       "BIND BUFFER frame AS color LOCATION 0\nEND\n"
                                       "RUN p DRAW_RECT POS 0 0 SIZE 8 8\n"));
}

TEST(a_hang_is_traced_to_its_pass)
{
    const char *path = compute_scene("float x = float(i);\n"
                                     "while (x > 1.0) x = clamp(x * x + 2.0, 0.0, 1.0);\n"
                                     "a[i] = uint(x);");
    struct diff_result result =
        hunt_file(path, "--inject lost-clamp --max-steps 9999", EFFORT_QUICK);

    REQUIRE(result.verdict == DIFF_FAULT, "no fault");
    CHECK_STRING(result.first_bad_pass, "mac-to-mad");
    CHECK_CONTAINS(result.fault, "hung");
}

static const struct job_result *float_result(float value)
{
    struct job_result *result = arena_new(test_arena(), struct job_result);
    struct job_output output = {"x", .bytes = {arena_copy(test_arena(), &value, 4), 4},
                                .type = data_type_from_name(test_arena(), "float", LAYOUT_STD430)};
    array_push(test_arena(), &result->outputs, output);
    return result;
}

static bool inexact_pass_may_give(float before, float perturbed, float after)
{
    struct spread spread =
        spread_start(test_arena(), float_result(before), float_result(after), false);
    spread_widen(&spread, BEFORE, float_result(perturbed));
    return !spread.unexplained;
}

TEST(an_inexact_pass_must_stay_near_the_spread)
{
    const uint32_t one = f32_bits(1);
    CHECK(inexact_pass_may_give(1, f32_from_bits(one + 1), f32_from_bits(one + 3)), "near");
    CHECK(!inexact_pass_may_give(1, f32_from_bits(one + 1), f32_from_bits(one + 4)), "far");
    CHECK(!inexact_pass_may_give(1, 1, f32_from_bits(one + 1)), "nothing was rounded");
    CHECK(!inexact_pass_may_give(1, 2, f32_from_bits(0x7fc00000)), "a NaN from nowhere");
}

TEST(the_change_is_cut_to_its_hunks)
{
    CHECK_STRING(change_describe(test_arena(),
                                 "a\n%1 = mac %2\nb\n%3 = mac %4\nc\n%5 = mac clamp\n",
                                 "a\n%1 = mad %2\nb\n%3 = mad %4\nc\n%5 = mad\nd\n"),
                 "@@ -2 +2 @@ and 1 more like it\n-%1 = mac %2\n+%1 = mad %2\n"
                 "@@ -6 +6 @@\n-%5 = mac clamp\n+%5 = mad\n+d\n");
    CHECK_STRING(change_describe(test_arena(), "a\n", "a\n"), "");
}
