/* "No difference" is said of every pixel and word, and of inputs that hide nothing. */
#include <string.h>

#include "tests/support/command.h"

#define HEADER \
    "#version 450\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;\n"
#define CLAMPED "0.3 * clamp(uv.x * 7.0 + uv.y, 0.0, 1.0)"

static void check_caught(const char *file, const char *options)
{
    const char *command = arena_printf(test_arena(), "gcnsim diff %s %s", file, options);

    expect_status(STATUS_OK, command);
    CHECK_CONTAINS(expect_status(STATUS_MISMATCH,
                                 arena_printf(test_arena(), "%s --inject lost-clamp", command)),
                   "mac-to-mad");
}

TEST(one_wrong_pixel_of_a_costly_picture_is_found)
{
    test_file("a.frag",
              HEADER "void main() { float x = uv.x;\n"
                     "for (int i = 0; i < 600; i++) x = fract(x + 0.375);\n"
                     "color = vec4(ivec2(gl_FragCoord) == ivec2(77, 43) ? " CLAMPED " : x); }");
    check_caught("a.frag", "--json r.json");
    CHECK_CONTAINS(expect_status(STATUS_OK, "cat r.json"), "\"count\": 1,");
    CHECK_CONTAINS(expect_status(STATUS_OK, "cat r.json"), "\"row_sample\": 1");
}

#define PIPELINE(name, size) \
    "PIPELINE graphics " name "\nATTACH v\nATTACH " name "\nFRAMEBUFFER_SIZE " size "\n"

TEST(a_later_draw_sees_all_that_an_earlier_one_drew)
{
    test_file(
        "a.amber",
        "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment first GLSL\n#version 450\n"
        "layout(location = 0) out vec4 color;\nvoid main() { float x = gl_FragCoord.x / 128.0;\n"
        "for (int i = 0; i < 700; i++) x = fract(x + 0.375);\ncolor = vec4(x); }\nEND\n"
        "SHADER fragment second GLSL\n#version 450\nlayout(location = 0) out vec4 color;\n"
        "layout(binding = 0, rgba8) uniform readonly image2D old;\n"
        "void main() { vec4 t = imageLoad(old, ivec2(gl_FragCoord.x, 3));\n"
        "color = vec4(0.3 * clamp(t.x * 7.0 + t.y, 0.0, 1.0)); }\nEND\n"
        "BUFFER a FORMAT R8G8B8A8_UNORM\nBUFFER b FORMAT R8G8B8A8_UNORM\n" PIPELINE("first", "128 96") "BIND BUFFER a AS color LOCATION 0\nEND\n" PIPELINE(
            "second",
            "128 96") "BIND BUFFER b AS color LOCATION 0\n"
                      "BIND BUFFER a AS storage_image DESCRIPTOR_SET 0 BINDING 0\nEND\n"
                      "RUN first DRAW_RECT POS 0 0 SIZE 128 96\nRUN second DRAW_RECT POS 0 0 SIZE 128 96\n");
    check_caught("a.amber", "");
}

TEST(a_mip_level_is_an_output)
{
    test_file("a.amber",
              "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n#version 450\n"
              "layout(location = 0) out vec4 color;\n"
              "void main() { vec2 uv = gl_FragCoord.xy / 8.0; color = vec4(" CLAMPED "); }\nEND\n"
              "BUFFER a FORMAT R8G8B8A8_UNORM MIP_LEVELS 2\n" PIPELINE(
                  "f", "16 16") "BIND BUFFER a AS color LOCATION 0 BASE_MIP_LEVEL 1\nEND\n"
                                "RUN f DRAW_RECT POS 0 0 SIZE 16 16\n");
    check_caught("a.amber", "");
}

static void check_shader(const char *declaration, const char *statement)
{
    test_file("a.frag", arena_printf(test_arena(), HEADER "%s;\nvoid main() { %s; }\n", declaration,
                                     statement));
    check_caught("a.frag", "--size 12x8");
}

TEST(each_export_and_store_of_a_lone_shader_is_an_output)
{
    check_shader("layout(location = 2) out float other", "color = vec4(1); other = " CLAMPED);
    check_shader("const float one = 1", "color = vec4(one); gl_FragDepth = " CLAMPED);
    check_shader("layout(binding = 0, r32f) uniform image2D r",
                 "imageStore(r, ivec2(gl_FragCoord), vec4(" CLAMPED "))");
}

TEST(unbound_resources_hold_data_and_run_names_them)
{
    static const char *const resources[][2] = {
        {"uniform sampler1D r", "texture(r, uv.x).x"},
        {"uniform sampler2D r[3]", "textureLod(r[2], uv, 3.0).x"},
        {"uniform sampler3D r", "texture(r, uv.xyx).x"},
        {"uniform samplerCubeArray r", "texture(r, vec4(uv, -1, 2)).x"},
        {"uniform sampler2DArrayShadow r", "texture(r, vec4(uv, 1, 0.5))"},
        {"uniform usampler2D r", "float(texture(r, uv).x) / 16.0"},
        {"uniform samplerBuffer r", "texelFetch(r, 99).x"},
        {"uniform texture2D r; layout(binding = 1) uniform sampler s",
         "texture(sampler2D(r, s), uv).x"},
        {"layout(rgba8) uniform readonly image2D r", "imageLoad(r, ivec2(gl_FragCoord)).y"},
        {"uniform U { int n; mat2 m; } r", "(r.n < 9 ? r.m[1].y : 0.0)"},
        {"buffer B { uint n; vec2 v[]; } r", "abs(r.v[r.n].y)"},
    };

    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        check_shader(
            arena_printf(test_arena(), "layout(binding = 4) %s", resources[i][0]),
            arena_printf(test_arena(), "color = vec4(%s * (" CLAMPED "))", resources[i][1]));
        CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim run a.frag --size 4x4 --fast -o a.png"),
                       "nothing is bound to r (set 0, binding 4)");
    }
}

TEST(so_do_push_constants_beyond_the_frames)
{
    check_shader("layout(push_constant) uniform P { mat4 view; vec4 tint; }",
                 "color = vec4(tint.z * " CLAMPED ")");
}

TEST(run_is_silent_about_what_is_only_declared)
{
    test_file("a.frag", HEADER "layout(binding = 0) uniform sampler2D idle;\n"
                               "void main() { color = uv.xyxy; }\n");
    CHECK(!strstr(expect_status(STATUS_OK, "gcnsim run a.frag --size 4x4 -o a.png"), "idle"),
          "it is named");
}

TEST(a_source_and_its_binary_get_the_same_data)
{
    test_file("a.frag", HEADER "layout(binding = 0) uniform samplerCube sky;\n"
                               "void main() { color = texture(sky, vec3(uv, 1)); }\n");
    expect_status(STATUS_OK,
                  "gcnsim compile a.frag -o a.bin && gcnsim diff a.frag a.bin --size 8x8");
}

TEST(a_compute_shader_needs_no_buffers)
{
    test_file("a.comp", "#version 450\nlayout(local_size_x = 8) in;\n"
                        "layout(binding = 0) buffer B { vec2 v[]; };\n"
                        "void main() { vec2 uv = v[gl_LocalInvocationIndex];\n"
                        "v[gl_LocalInvocationIndex].x = " CLAMPED "; }\n");
    check_caught("a.comp", "--grid 8");
}
