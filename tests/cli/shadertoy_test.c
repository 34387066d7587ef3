/* Shadertoy's form: its channels, buffers and names. */
#include "tests/cli/picture.h"

#define IMAGE(body) "void mainImage(out vec4 c, in vec2 p) { " body " }\n"
#define FETCH(n) "texelFetch(iChannel" #n ", ivec2(p), 0)"
#define SHOW IMAGE("c = texture(iChannel0, p / iResolution.xy);")

TEST(a_picture_is_upright_with_t_from_its_bottom)
{
    write_quarters("q.png");
    test_file("a.frag", SHOW);
    CHECK_STRING(pixels_of("a.frag --size 2x2 --channel 0=q.png"), QUARTERS);
    CHECK_STRING(pixels_of("a.frag --size 2x2 --channel 0=q.png,nearest,noflip"),
                 QUARTERS_TURNED_OVER);
    CHECK_STRING(pixels_of("a.frag --size 1x1 --channel 0=q.png"), "808080");
    expect_status(STATUS_OK, "gcnsim compile a.frag -o a.bin");
    CHECK_STRING(pixels_of("a.bin --size 2x2 --channel 0=q.png"), QUARTERS);

    test_file("b.frag",
              IMAGE("c = textureLod(iChannel2, vec2(2.5, 0.5) / iChannelResolution[2].xy, 0.);"));
    CHECK_STRING(pixels_of("b.frag --size 1x1 --channel 2=q.png"), "0000ff");
    CHECK_STRING(pixels_of("b.frag --size 1x1 --channel 2=q.png,clamp"), "ffffff");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --channel 0=absent.png", "absent.png");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --channel 0=q.png -o q.png", "q.png");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --channel q.png", "N=FILE");
}

TEST(a_picture_may_be_a_jpeg)
{
    test_file("a.frag", SHOW);
    /* A baseline JPEG of one block, whose coefficients are all zero: mid grey. */
    test_file("make.py",
              "z = bytes(15)\n"
              "open('grey.jpg', 'wb').write(bytes.fromhex('ffd8ffdb004300' + '01' * 64 + "
              "'ffc0000b080008000801011100' + 'ffc400140001' + z.hex() + '00' + 'ffc400141001' + "
              "z.hex() + '00' + 'ffda0008010100003f003fffd9'))\n");
    expect_status(STATUS_OK, "python3 make.py");
    CHECK_STRING(pixels_of("a.frag --size 1x1 --channel 0=grey.jpg"), "808080");
    expect_error(STATUS_BAD_INPUT,
                 "head -c 90 grey.jpg >cut.jpg; gcnsim run a.frag --channel 0=cut.jpg", "as JPEG");
}

TEST(a_buffer_sees_its_last_frame)
{
    test_file("a.frag", IMAGE("c = " FETCH(0) " / 255.0;"));
    test_file("count.glsl",
              IMAGE("c = " FETCH(0) "; c.r += c.a + 1.0; c.g = float(iFrame); c.b = p.y * 2.0;"));
    CHECK_STRING(pixels_of("a.frag --size 1x2 --channel 0=count.glsl --frame-count 5"),
                 "050403 050401");
    CHECK_STRING(pixels_of("a.frag --size 1x1 --channel 0=count.glsl --time 0.1 --fast"), "070601");
    expect_output(STATUS_OK, "gcnsim diff a.frag --size 4x4 --channel 0=count.glsl --frame-count 3",
                  "no difference");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --channel 0=count.glsl --time 1e9", "frames");

    test_file("own.frag", "#iChannel1 \"self\"\n" IMAGE("c = " FETCH(1) " + 1.0 / 255.0;"));
    CHECK_STRING(pixels_of("own.frag --size 1x1 --frame-count 3"), "040404");
}

TEST(buffers_run_in_order)
{
    test_file("common.glsl", "#define STEP 1.0\n");
    test_file("a.frag", IMAGE("c = " FETCH(0) " / 255.0;"));
    test_file("A.frag", IMAGE("c = " FETCH(1) " + STEP;"));
    test_file("B.frag", IMAGE("c = " FETCH(0) " * 2.0;"));
    test_file("C.frag", IMAGE("c = vec4(8.0 * STEP);"));
    const char *const start = "a.frag --size 1x1 --common common.glsl --channel 0=A.frag ";
    /* A is 1, 3, 7 and B is 2, 6, 14. */
    CHECK_STRING(
        pixels_of(arena_printf(test_arena(), "%s --channel 1=B.frag --frame-count 3", start)),
        "070707");
    CHECK_STRING(pixels_of(arena_printf(test_arena(), "%s --channel A.frag:1=C.frag", start)),
                 "090909");
    test_file("common.glsl", "\nnonsense x;\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag --common common.glsl", "common.glsl:2: ");
}

TEST(a_channel_that_is_not_given_gets_a_texture_of_its_shape)
{
    static const struct {
        const char *source, *name;
    } cases[] = {
        {SHOW, "'pebbles'"},
        {IMAGE("c = texture(iChannel1, p / 256.0);"), "'noise'"},
        {IMAGE("c = texture(iChannel0, p) * texture(iChannel3, p.xyx);"),
         "iChannel3, so it is the built-in 'cube'"},
        {IMAGE("c = texelFetch(iChannel0, ivec3(p, 1), 0);"), "'volume'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_file("a.frag", cases[i].source);
        expect_output(STATUS_OK, "gcnsim run a.frag --size 2x2", cases[i].name);
        CHECK(!strstr(pixels_of("a.frag --size 2x1"), "000000"), "%s is black", cases[i].name);
    }
    test_file("a.frag", IMAGE("vec4 a = " FETCH(0) "; p += vec2(37, 17); c = vec4(a.xz == " FETCH(
                            0) ".yw);"));
    CHECK_STRING(pixels_of("a.frag --size 2x1 --channel 0=noise"), "ffffff ffffff");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --channel 0=cube", "cannot sample");
    test_file("a.frag", IMAGE("c = texture(iChannel0, p.xyx);\nc = absent(p);"));
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag", "a.frag:2: 'absent'");
}

TEST(a_sample_in_divergent_control_flow_is_no_miscompile)
{
    test_file("a.frag", IMAGE("vec2 uv = p / 64.0; c = vec4(0);\n"
                              "if (p.x + p.y < 9.0) { uv *= 1.5; c = texture(iChannel0, uv); }\n"
                              "c.a = clamp(p.x * 0.3 + 0.5, 0.0, 1.0) * 0.2; c.b = c.a;"));
    expect_output(STATUS_OK, "gcnsim diff a.frag --size 8x8", "unspecified");
    expect_output(STATUS_MISMATCH, "gcnsim diff a.frag --size 8x8 --inject lost-clamp",
                  "mac-to-mad");
}

TEST(the_habits_of_its_authors_are_understood)
{
    static const char *const white[] = {
        IMAGE("vec2 main = p / iResolution.xy; c = vec4(main.x * 2.0);"),
        IMAGE(
            "float sample = 1., buffer = iGlobalTime, filter = 1.; c += sample * buffer * filter;"),
        IMAGE("vec4 texture = texture2D(iChannel0, p); c = texture + iChannelTime[1];"),
        IMAGE("int KEY_UP = 38; c = 1.0 - texelFetch(iChannel1, ivec2(KEY_UP, 0), 0);"),
        "#define mainImage(O, U) O += U.x * 2.\n",
        "float tanh(float x) { return 1.; } float noise2(vec2 p) { return 1.; }\n" IMAGE(
            "c = vec4(tanh(0.) * noise2(p));"),
        "#if defined GL_ES && __VERSION__ == 300 && HW_PERFORMANCE\n" IMAGE(
            "c = vec4(1);") "#endif\n",
        "uniform vec2 iResolution; uniform float iTime;\n" IMAGE(
            "c = vec4(iResolution.x * iTime);"),
        IMAGE("c = vec4(iTime);") "#ifdef SANDBOX\nvoid main() {}\n#endif\n",
    };

    for (size_t i = 0; i < COUNT_OF(white); i++) {
        test_file("a.frag", white[i]);
        CHECK(strcmp(pixels_of("a.frag --size 1x1 --time 1"), "ffffff") == 0, "%s", white[i]);
    }
}

TEST(a_scene_draws_the_form_as_it_is_drawn_alone)
{
    const char *const scene =
        "#!amber\nSHADER vertex cover PASSTHROUGH\nSHADER fragment toy GLSL FILE a.frag\n"
        "BUFFER q FORMAT R8G8B8A8_UNORM FILE PNG q.png\nSAMPLER s\n"
        "BUFFER frame FORMAT B8G8R8A8_UNORM\n"
        "PIPELINE graphics p\nATTACH cover\nATTACH toy\nFRAMEBUFFER_SIZE 2 2\n"
        "BIND BUFFER q AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 1\n"
        "BIND BUFFER frame AS color LOCATION 0\nEND\nRUN p DRAW_RECT POS 0 0 SIZE 2 2\n";

    write_quarters("q.png");
    test_file("a.amber", scene);
    test_file("a.frag",
              IMAGE("c = " FETCH(1) " * step(0.01, " FETCH(0) ") * (p.y > 1.0 ? 1.0 : 0.2);"));
    CHECK_STRING(pixels_of("a.amber"), "ff0000 00ff00 000033 333333");
    CHECK_STRING(pixels_of("a.frag --size 2x2 --channel 1=q.png"), "ff0000 00ff00 000033 333333");
}
