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
        bool prepass, first, second;
    } cases[] = {
        {"a", true, true, true},
        {"b", true, true, true},
        {"c", false, false, true},
        {"d", false, false, false},
    };
    const struct diff_subject subject = open_subject(test_file("a.amber", scene), "");
    struct error error = {0};
    const struct diff_walk *walk = diff_walk_open(test_arena(), &subject, &error);

    REQUIRE(walk, "%s", error.message);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pixel_set pixels = {0};
        array_push(test_arena(), &pixels.outputs, cases[i].output);
        CHECK_EQUAL(may_skip_pixels(walk, &pixels, "prepass"), cases[i].prepass);
        CHECK_EQUAL(may_skip_pixels(walk, &pixels, "first"), cases[i].first);
        CHECK_EQUAL(may_skip_pixels(walk, &pixels, "second"), cases[i].second);
    }
}
