/* Draws that one block bounds by construction, against the rates that AMD publishes. */
#include <jansson.h>

#include "tests/support/test.h"

struct draw {
    const char *chip, *format, *state;
    const char *size; /* of a square, as GLSL; 1.0 fills the frame of 256x256 */
    uint32_t squares;
};

struct timing {
    json_int_t cycles, read_bytes, written_bytes;
    const char *bottleneck;
};

static const char blend[] = "BLEND\nSRC_COLOR_FACTOR one\nDST_COLOR_FACTOR one\nEND";
static const char depth[] = "BIND BUFFER depth AS depth_stencil\n"
                            "DEPTH\nTEST on\nWRITE on\nCOMPARE_OP less\nEND";

#define PIXELS (256.0 * 256)

static struct timing run(struct draw draw)
{
    const char *scene = arena_printf(
        test_arena(),
        "#!amber\nSHADER vertex v GLSL\n#version 450\nvoid main() { gl_Position = vec4(%s * "
        "(2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1.0), 0.5, 1); }\nEND\n"
        "SHADER fragment f GLSL\n#version 450\nlayout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(0.25); }\nEND\n"
        "BUFFER frame FORMAT %s\nBUFFER depth FORMAT D32_SFLOAT\n"
        "PIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 256 256\n"
        "BIND BUFFER frame AS color LOCATION 0\n%s\nEND\nCLEAR p\n"
        "RUN p DRAW_ARRAY AS TRIANGLE_STRIP START_IDX 0 COUNT 4 INSTANCE_COUNT %u\n",
        draw.size, draw.format, draw.state, draw.squares);
    const char *path = test_path("report.json");
    const struct test_output output =
        test_shell("gcnsim run '%s' --gpu %s --no-checkers --json '%s' -o '%s'",
                   test_file("draw.amber", scene), draw.chip, path, test_path("draw.png"));
    json_t *report = json_load_file(path, 0, NULL);
    struct timing timing = {0};

    REQUIRE(!json_unpack(report, "{sI s{sI sI} ss}", "cycles", &timing.cycles, "dram", "read_bytes",
                         &timing.read_bytes, "written_bytes", &timing.written_bytes, "bottleneck",
                         &timing.bottleneck),
            "%s", output.text);
    timing.bottleneck = arena_strdup(test_arena(), timing.bottleneck);
    json_decref(report);
    return timing;
}

static void check_rate(struct draw draw, double least, double most, const char *bottleneck)
{
    const struct timing few = run(draw);
    const uint32_t added = draw.squares;

    draw.squares *= 2;
    const struct timing many = run(draw);
    const double each = (double)(many.cycles - few.cycles) / added;
    CHECK(each >= least && each <= most, "%s on %s: %f cycles for each square, not %f to %f",
          draw.format, draw.chip, each, least, most);
    CHECK_STRING(many.bottleneck, bottleneck);
}

TEST(a_back_end_writes_four_pixels_in_a_cycle_or_two_of_128_bits)
{
    check_rate((struct draw){"polaris10", "R8G8B8A8_UNORM", "", "1.0", 6}, PIXELS / 32, PIXELS / 31,
               "fill rate");
    check_rate((struct draw){"tonga,mem-gbps=2000", "R32G32B32A32_SFLOAT", "", "1.0", 4},
               PIXELS / 16, PIXELS / 14, "fill rate");
}

/* Tahiti moves 285 bytes in a cycle at its peak. */
TEST(blending_reads_and_writes_each_layer_that_outgrows_the_colour_caches)
{
    const struct draw large = {"tahiti", "R16G16B16A16_SFLOAT", blend, "1.0", 4};
    const struct timing small = run((struct draw){"tahiti", large.format, blend, "0.25", 8});

    check_rate(large, 16 * PIXELS / 285, 16 * PIXELS / 200, "DRAM bandwidth");
    CHECK_EQUAL(small.written_bytes, 8 * PIXELS / 16);
}

TEST(gfx9_keeps_a_small_target_in_l2)
{
    const struct timing timing =
        run((struct draw){"vega10", "R32G32B32A32_SFLOAT", blend, "1.0", 3});

    CHECK_EQUAL(timing.written_bytes, 16 * PIXELS);
}

/* An engine takes a vertex in a cycle, so the square's two triangles are set up meanwhile. */
TEST(vertices_and_primitives_overlap)
{
    check_rate((struct draw){"tahiti", "R8G8B8A8_UNORM", "", "0.0001", 16384}, 2, 2.5,
               "wave launch rate");
}

TEST(hidden_layers_are_rejected_a_block_at_a_time)
{
    check_rate((struct draw){"tahiti", "R8G8B8A8_UNORM", depth, "1.0", 32}, PIXELS / 64 / 2,
               PIXELS / 64 / 2 * 1.1, "rasteriser rate");
}
