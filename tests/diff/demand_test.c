/* Which draws a perturbed run may cut short. */
#include "tests/diff/hunting.h"
#include "tests/support/command.h"
#include "tools/diff/demand.h"

#define FRAGMENT(name, declarations, color)                                    \
    "SHADER fragment " name                                                    \
    " GLSL\n#version 450\nlayout(location = 0) out vec4 color;\n" declarations \
    "\nvoid main() { color = " color "; }\nEND\n"
#define PIPELINE(name, target, rest)                                                  \
    "PIPELINE graphics " name "\nATTACH v\nATTACH " name "\nFRAMEBUFFER_SIZE 16 16\n" \
    "BIND BUFFER " target " AS color LOCATION 0\n" rest "END\nRUN " name              \
    " DRAW_RECT POS 0 0 SIZE 16 16\n"
#define BUFFER(name) "BUFFER " name " FORMAT R32G32B32A32_SFLOAT\n"
#define DEPTH "BIND BUFFER z AS depth_stencil\nDEPTH\nTEST on\nWRITE on\nEND\n"

/* `prepass` shares its depth with `first`, whose picture `second` reads. That one is copied. */
/* clang-format off */
static const char scene[] =
    "#!amber\nSHADER vertex v PASSTHROUGH\n"
    FRAGMENT("prepass", "", "vec4(0)")
    FRAGMENT("first", "", "gl_FragCoord")
    FRAGMENT("second", "layout(binding = 0, rgba32f) uniform readonly image2D old;",
             "imageLoad(old, ivec2(3))")
    BUFFER("a") BUFFER("b") BUFFER("c") "BUFFER z FORMAT D32_SFLOAT\n"
    "IMAGE d FORMAT R32G32B32A32_SFLOAT DIM_2D WIDTH 16 HEIGHT 16 FILL 0\n"
    PIPELINE("prepass", "a", DEPTH)
    PIPELINE("first", "b", DEPTH)
    PIPELINE("second", "c", "BIND BUFFER b AS storage_image DESCRIPTOR_SET 0 BINDING 0\n")
    "COPY c TO d\n";
/* clang-format on */

TEST(a_draw_is_whole_only_if_what_is_compared_reads_it)
{
    static const struct {
        const char *output;
        enum demand prepass, first, second;
    } cases[] = {
        {"a", DEMAND_PIXELS, DEMAND_PIXELS, DEMAND_NONE},
        {"b", DEMAND_PIXELS, DEMAND_PIXELS, DEMAND_NONE},
        {"c", DEMAND_WHOLE, DEMAND_WHOLE, DEMAND_PIXELS},
        {"d", DEMAND_WHOLE, DEMAND_WHOLE, DEMAND_WHOLE},
        {"unknown", DEMAND_WHOLE, DEMAND_WHOLE, DEMAND_WHOLE},
    };
    const struct diff_subject subject = open_subject(test_file("a.amber", scene), "");
    struct error error = {0};
    const struct diff_walk *walk = diff_walk_open(test_arena(), &subject, &error);

    REQUIRE(walk, "%s", error.message);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pixel_set pixels = {0};
        array_push(test_arena(), &pixels.outputs, cases[i].output);
        CHECK_EQUAL(shader_demand(walk, &pixels, "prepass"), cases[i].prepass);
        CHECK_EQUAL(shader_demand(walk, &pixels, "first"), cases[i].first);
        CHECK_EQUAL(shader_demand(walk, &pixels, "second"), cases[i].second);
        CHECK_EQUAL(shader_demand(walk, &pixels, "unknown"), DEMAND_WHOLE);
    }
}

/* Only a corner is wrong, and it reads the opposite corner of a buffer. */
TEST(a_miscompile_is_not_excused_by_texels_that_were_skipped)
{
    test_file("buffer.frag",
              "void mainImage(out vec4 c, vec2 p) { c = vec4(3.0 + p.x / 64.0, 0.5, 0, 1); }\n");
    const char *image = test_file(
        "image.frag", "#iChannel0 \"file://buffer.frag\"\n"
                      "void mainImage(out vec4 c, vec2 p) {\n"
                      "    vec4 t = texelFetch(iChannel0, ivec2(iResolution.xy - p), 0);\n"
                      "    float v = clamp(t.x * t.y + p.x * 0.001, 0.0, 1.0);\n"
                      "    c = vec4(max(p.x, p.y) < 8.0 ? v * 0.3 : 0.0, 0, 0, 1);\n}\n");
    const struct diff_result result = hunt_file(image, "--inject lost-clamp", EFFORT_FITTED);

    CHECK_STRING(result.first_bad_pass, "mac-to-mad");
}
