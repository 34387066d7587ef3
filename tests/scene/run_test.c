/* Scenes through the command line. The scripts' expected values are checked on lavapipe too. */
#include <string.h>

#include "tests/support/test.h"
#include "util/array.h"
#include "util/file.h"

static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10"};

static void check_on_every_generation(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct test_output run = test_shell("gcnsim run '%s' --gpu %s", path, chips[i]);
        CHECK(run.status == 0, "%s on %s: %s", path, chips[i], run.text);
    }
}

static struct test_output run_script(const char *text, const char *options)
{
    return test_shell("gcnsim run '%s' %s", test_file("s.amber", text), options);
}

TEST(descriptors)
{
    check_on_every_generation("tests/scene/scripts/descriptors.amber");
}

TEST(a_buffer_and_its_image_keep_in_step)
{
    check_on_every_generation("tests/scene/forms.amber");
}

/* The first block is red but for one blue texel, and the second transparent black. */
TEST(an_image_may_be_blocks_of_bc1)
{
    static const char script[] =
        "#!amber\nSHADER compute fetch GLSL\n#version 450\n"
        "layout(binding = 0) uniform sampler2D s; layout(binding = 1) buffer B { vec4 v[]; };\n"
        "void main() { uint i = gl_WorkGroupID.x; v[i] = texelFetch(s, ivec2(2 + i, 1), 0); }\nEND\n"
        "IMAGE t FORMAT %s DIM_2D WIDTH 5 HEIGHT 2 DATA\n"
        "0 248 31 0 0 64 0 0  0 0 0 0 255 255 255 255\nEND\nSAMPLER s\n"
        "BUFFER v DATA_TYPE float SIZE 12 FILL 9\nPIPELINE compute p\nATTACH fetch\n"
        "BIND BUFFER t AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 0\n"
        "BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 1\nEND\nRUN p 3 1 1\n"
        "EXPECT v IDX 0 EQ 1 0 0 1  0 0 1 1  0 0 0 %d\n";

    for (int opaque = 0; opaque < 2; opaque++)
        check_on_every_generation(test_file(
            "bc1.amber",
            arena_printf(test_arena(), script,
                         opaque ? "BC1_RGB_UNORM_BLOCK" : "BC1_RGBA_UNORM_BLOCK", opaque)));
}

TEST(depth_and_stencil)
{
    check_on_every_generation("tests/scene/scripts/depth_stencil.amber");
}

TEST(copy_takes_the_stencil_too)
{
    static const char script[] =
        "#!amber\nSHADER vertex plain PASSTHROUGH\nSHADER fragment red GLSL\n#version 450\n"
        "layout(location = 0) out vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }\nEND\n"
        "BUFFER frame FORMAT R8G8B8A8_UNORM\nBUFFER cleared FORMAT D32_SFLOAT_S8_UINT\n"
        "BUFFER copied FORMAT D32_SFLOAT_S8_UINT\n"
        "PIPELINE graphics clear\nATTACH plain\nATTACH red\nFRAMEBUFFER_SIZE 4 4\n"
        "BIND BUFFER cleared AS depth_stencil\nEND\n"
        "PIPELINE graphics draw\nATTACH plain\nATTACH red\nFRAMEBUFFER_SIZE 4 4\n"
        "BIND BUFFER frame AS color LOCATION 0\nBIND BUFFER copied AS depth_stencil\n"
        "STENCIL front_and_back\nTEST on\nCOMPARE_OP equal\nREFERENCE 7\nEND\nEND\n"
        "CLEAR_STENCIL clear 7\nCLEAR clear\nCOPY cleared TO copied\n"
        "RUN draw DRAW_RECT POS 0 0 SIZE 4 4\nEXPECT frame IDX 0 0 SIZE 4 4 EQ_RGBA 255 0 0 255\n";
    const struct test_output run = run_script(script, "");

    CHECK(run.status == 0, "%s", run.text);
}

TEST(images)
{
    check_on_every_generation("tests/scene/scripts/images.amber");
}

TEST(vertices)
{
    check_on_every_generation("tests/scene/scripts/vertices.amber");
}

TEST(doubles_as_vertex_data)
{
    check_on_every_generation("tests/scene/gcn_only/doubles.amber");
}

TEST(hand_written_shaders_get_what_their_interface_says)
{
    check_on_every_generation("tests/scene/gcn_only/assembly.amber");
}

TEST(a_byte_order_mark_crlf_tabs_and_spaces_in_the_path_change_nothing)
{
    const char *source = "tests/scene/scripts/descriptors.amber",
               *copy = test_path("my scene.amber");
    struct test_output plain = test_shell("gcnsim run %s", source);
    struct test_output saved = test_shell(
        "{ printf '\\357\\273\\277'; sed '/gather all/!s/ /\\t/g; s/$/\\r/' %s; } >'%s' && "
        "gcnsim run '%s'",
        source, copy, copy);
    CHECK_EQUAL(saved.status, 0);
    CHECK_STRING(saved.text, plain.text);
}

#define COUNTER(statement)                                                           \
    "#!amber\nSHADER compute s GLSL\n#version 450\n"                                 \
    "layout(binding = 0) buffer B { int n; };\nvoid main() { " statement " }\nEND\n" \
    "BUFFER b DATA_TYPE int32 DATA 1 END\nPIPELINE compute p\nATTACH s\n"
#define BIND_AND_RUN "BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n"

TEST(every_failed_expectation_is_reported)
{
    struct test_output run =
        run_script(COUNTER("n++;") BIND_AND_RUN "EXPECT b IDX 0 EQ 3\nEXPECT b IDX 0 LT 2\n", "");
    CHECK_EQUAL(run.status, STATUS_MISMATCH);
    CHECK_CONTAINS(run.text, "s.amber:13: b at byte 0: wanted 3, got 2");
    CHECK_CONTAINS(run.text, "s.amber:14: b at byte 0: wanted less than 2, got 2");
}

TEST(a_repeated_expectation_fails_once)
{
    struct test_output run = run_script(
        COUNTER("n++;") BIND_AND_RUN "REPEAT 9\nRUN p 1 1 1\nEXPECT b IDX 0 LT 5\nEND\n", "");
    CHECK_CONTAINS(run.text, "wanted less than 5, got 5\ngcnsim: 1 failed expectation");
}

TEST(attachments_count_towards_the_limit_on_size)
{
    struct test_output run = run_script(
        "#!amber\nSHADER vertex v PASSTHROUGH\nBUFFER b FORMAT R32G32B32A32_UINT\n"
        "PIPELINE graphics p\nATTACH v\nFRAMEBUFFER_SIZE 16384 16384\nBIND BUFFER b AS color LOCATION 0\nEND\n",
        "");
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "s.amber: the buffers take more than the limit of 2 GiB");
}

TEST(errors_in_shaders_have_the_scripts_line)
{
    struct test_output run = run_script(COUNTER("m++;") BIND_AND_RUN, "");
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "s.amber:5:");

    run = run_script("#!amber\nSHADER compute s GCN\ns_nop 0\nv_nothing v0\nEND\n"
                     "PIPELINE compute p\nATTACH s\nEND\nRUN p 1 1 1\n",
                     "");
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "s.amber:4:");
}

TEST(a_binding_of_the_wrong_kind_is_named)
{
    struct test_output run = run_script(
        COUNTER(
            "n++;") "BIND BUFFER b AS storage_image DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n",
        "");
    CHECK_EQUAL(run.status, STATUS_BAD_INPUT);
    CHECK_CONTAINS(run.text, "s.amber:12: the shader has a storage buffer at set 0, binding 0");
}

TEST(the_scene_chooses_its_chip_unless_the_command_does)
{
    static const char script[] =
        "#!amber\n# gcnsim: --gpu hawaii\nDEVICE_FEATURE Float16Int8Features.shaderFloat16\n";
    struct test_output run = run_script(script, "");
    CHECK_EQUAL(run.status, STATUS_UNSUPPORTED);
    CHECK_CONTAINS(run.text,
                   "s.amber:3: Float16Int8Features.shaderFloat16 is not supported: hawaii");
    CHECK_EQUAL(run_script(script, "--gpu vega10").status, 0);
}

TEST(spirv_is_read_as_binary_and_as_hex)
{
    const char *glsl =
        test_file("n.comp", "#version 450\nlayout(binding = 0) buffer B { int n; };\n"
                            "void main() { n *= 6; }\n");
    struct test_output hex =
        test_shell("glslangValidator -V '%s' -o '%s' >/dev/null && od -An -v -tx1 '%s'", glsl,
                   test_path("n.spv"), test_path("n.spv"));
    REQUIRE(hex.status == 0, "%s", hex.text);
    const char *script = arena_printf(
        test_arena(),
        "#!amber\nSHADER compute s SPIRV-HEX\n%sEND\nSHADER compute t SPIRV-BIN FILE n.spv\n"
        "BUFFER b DATA_TYPE int32 DATA 1 END\nPIPELINE compute p\nATTACH s\n" BIND_AND_RUN
        "DERIVE_PIPELINE q FROM p\nATTACH t\nEND\nRUN q 1 1 1\nEXPECT b IDX 0 EQ 36\n",
        hex.text);
    struct test_output run = run_script(script, "");
    CHECK(run.status == 0, "%s", run.text);
}
